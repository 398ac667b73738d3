"""The memory that clients may add to, and what they add: a corrected text, or a corrected review sheet."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import cast

from dragoman.api.downloading import Tell
from dragoman.content.issues import worded_error
from dragoman.corpus.entry import Entry
from dragoman.corpus.locating import Corpus
from dragoman.corpus.request import Request
from dragoman.corpus.store import Learnt, Store, read_corrections
from dragoman.corpus.store_formats import is_own_store
from dragoman.corpus.translation_unit import TranslationUnit
from dragoman.errors import DragomanError
from dragoman.memory import Memory
from dragoman.review.identity import identity_of
from dragoman.server.access import Access
from dragoman.server.answers import Correction, CorrectionList, Identified, Saved
from dragoman.server.languages import ServedPair
from dragoman.server.refusals import invalid
from dragoman.text.placeholders import lost_placeholder
from dragoman.text.sentences import with_sentences
from dragoman.text.words import folded

Languages = tuple[str, str]
LISTED = 50  # corrections in one answer

_OWN_HEADER = re.compile(rb'.*[\t,]"?context"?[\t,]"?date"?\r?\n')  # A table has nowhere else to say what made it.


class Corrections:
    def __init__(self, path: Path, directions: Sequence[Languages]) -> None:
        """Makes the file if it is missing, and refuses one that none of the directions can add to."""
        self.path = path
        self._stores: dict[Languages, Store] = {}
        self._pivots: dict[ServedPair, ServedPair] = {}
        errors = []
        for direction in directions:
            try:
                self._store(direction)
                return
            except DragomanError as error:
                errors.append(error)
        raise errors[0]

    def add(self, units: Sequence[TranslationUnit], pair: ServedPair) -> Learnt:
        """It waits for other writers and for the disk."""
        return self._store((pair.source, pair.target)).add(units)

    def add_sheet(self, name: str, content: bytes, pair: ServedPair) -> Saved:
        """A table must name its two languages, since any other, with whatever it holds, would be shown to all users."""
        warnings: list[str] = []
        request = Request(pair.source, pair.target, notify=warnings.append, needs_header=True)
        learnt = self.add(_units_of_sheet(name, content, request), pair)
        warnings = [warning for warning in warnings if "--" not in warning]  # A page has no flags.
        skipped = {**request.dropped, "a row of an older sheet that would replace a correction": len(learnt.held_back)}
        warnings += [f"skipped {count:,}: {reason}" for reason, count in skipped.items() if count]
        return (
            Saved(success=True, saved=learnt.added, warnings=warnings)
            if warnings
            else Saved(success=True, saved=learnt.added)
        )

    def search(self, words: str, pair: ServedPair) -> CorrectionList:
        """Those that have all the words, whatever their case and accents."""
        wanted, units = folded(words).split(), self._store((pair.source, pair.target)).corrections()
        found = [unit for unit in units if all(word in folded(" ".join(unit[:3])) for word in wanted)]
        listed = [
            Correction(q=unit.source, s=unit.target, context=unit.context, date=unit.date) for unit in found[:LISTED]
        ]
        return CorrectionList(corrections=listed, found=len(found))

    def remove(self, source: str, context: str, pair: ServedPair) -> bool:
        """Says whether there was such a correction."""
        return self._store((pair.source, pair.target)).remove(source, context)

    def applied_to(self, pair: ServedPair) -> ServedPair:
        """A direct model has this file among its memories. Neither model of a pivot has both of its languages."""
        if pair.steps < 2:
            return pair
        if pair not in self._pivots:
            self._pivots[pair] = pair
            with suppress(DragomanError):  # It may be a table of other languages.
                memory = Memory.read([self.path], (pair.source, pair.target))
                self._pivots[pair] = replace(pair, pipeline=replace(pair.pipeline, memory=memory))
        return self._pivots[pair]

    def _store(self, direction: Languages) -> Store:
        if direction not in self._stores:
            self._stores[direction] = Store(self.path, direction)
        return self._stores[direction]


def open_corrections(
    memories: Sequence[str], wanted: bool | None, access: Access, directions: Sequence[Languages], tell: Tell
) -> Corrections | None:
    """The first of the memories, if it may be written to. `wanted` is what the user said of that, if anything."""
    if wanted and not memories:
        raise DragomanError("--suggestions needs a memory to write to; add --memory corrections.tmx")
    if not memories or wanted is False:
        return None
    name = memories[0]
    path = Path(name).expanduser() if name.startswith("~/") else Path(name)
    if not (wanted or _is_for_corrections(path)):
        tell(f"{name} is only read; to save corrections, give a new file as the first --memory, or --suggestions")
        return None
    is_new = not path.exists()
    try:
        # Off loopback the name of the host cannot be checked, so any web site could pass for the server's own page.
        if access.key is None and not access.loopback:
            raise DragomanError(f"anyone could write to {name}, since other machines are let in; set --api-key")
        corrections = Corrections(path, directions)
    except DragomanError as error:
        if wanted or is_new:
            raise
        tell(f"no corrections are saved: {error}")
        return None
    tell(f"corrections are saved to {name}{', which is new' if is_new else ''}")
    return corrections


def _is_for_corrections(path: Path) -> bool:
    """Whether a memory is yet to be made, or was made for corrections. Any other is the user's, and is only read."""
    try:
        if path.is_file():
            with path.open("rb") as file:
                opening = file.read(1000)
            return not opening or is_own_store(opening) or bool(_OWN_HEADER.match(opening))
        # What is no file may still be a corpus: a published one, a member of an archive, or the prefix of two files.
        is_corpus = re.search("[:*?]", path.name) or path.exists() or any(path.parent.glob(f"{path.name}.*"))
        return bool(path.suffix) and path.parent.is_dir() and not is_corpus
    except OSError:
        return False


def units_of_text(text: str, corrected: str, pair: ServedPair) -> list[TranslationUnit]:
    """Each line, since a memory is searched for no more than that, and its sentences where they pair off."""
    sources, targets = ([line for line in side.splitlines() if line.strip()] for side in (text, corrected))
    if len(sources) < 2:
        sources, targets = [text], [corrected]
    if len(sources) != len(targets):
        raise invalid(f"q has {len(sources)} lines and s has {len(targets)}; give each line its translation")
    languages = pair.source, pair.target
    pairs = (found for line in zip(sources, targets, strict=True) for found in with_sentences(*line, languages))
    lines = set(sources)  # A placeholder may well have gone into another sentence of its line.
    return [TranslationUnit(old, new) for old, new in pairs if old in lines or not lost_placeholder(old, new)]


def identify(name: str, content: bytes) -> Identified:
    """What a file says of itself, if it is a review sheet."""
    if (sheet := identity_of(Entry.in_memory(content, Path(name)))) is None:
        return Identified(isSheet=False)
    return cast(Identified, {"isSheet": True} | {key: value for key, value in sheet._asdict().items() if value})


def _units_of_sheet(name: str, content: bytes, request: Request) -> list[TranslationUnit]:
    """As `dragoman learn` reads it."""
    try:
        return read_corrections([Corpus(name, [(Entry.in_memory(content, Path(name)),)], request)], request)
    except DragomanError as error:
        raise DragomanError(worded_error(error, "page")) from None
