"""From the names that a user gives to one stream of pairs."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TypeVar

from dragoman.corpus import aligned, formats
from dragoman.corpus.entry import Entry
from dragoman.corpus.grouping import Bitext
from dragoman.corpus.lines import ENORMOUS, lines_or_gaps
from dragoman.corpus.locating import Corpus, files_of, locate
from dragoman.corpus.pair import Pair, tidy
from dragoman.corpus.request import (
    UNAPPROVED,
    UNTRANSLATED,
    NoPairsError,
    Part,
    Request,
    UnsuitableError,
    parse_columns,
)
from dragoman.corpus.review_columns import IN_ANOTHER_COLUMN
from dragoman.corpus.translation_unit import Place, Reading, TranslationUnit, as_date
from dragoman.errors import DragomanError

Read = TypeVar("Read", Pair, TranslationUnit)


def read_pairs(
    corpora: Sequence[str | Path],
    source_lang: str,
    target_lang: str,
    *,
    part: Part = "train",
    columns: str | None = None,
    encoding: str | None = None,
    notify: Callable[[str], None] | None = None,
    dropped: Counter[str] | None = None,
    files: list[Path] | None = None,
) -> Iterator[Pair]:
    """The pairs of every corpus in turn, before any cleaning, each side as one stripped line in NFC.

    `part` chooses among the parts of a folder, an archive or a named corpus. Warnings and credits go to `notify`.
    What is skipped while reading, such as an enormous line or an untranslated unit, is counted in `dropped`.
    The files that will be read are added to `files` at once, so that the caller can keep its output off them.
    """
    counts = Counter[str]() if dropped is None else dropped
    request = Request(source_lang, target_lang, part, parse_columns(columns), encoding, notify, counts)
    located = locate(corpora, request)
    if files is not None:
        files += files_of(located)
    return pairs_of(located)


def read_lines(path: str | Path, encoding: str | None = None, dropped: Counter[str] | None = None) -> Iterator[str]:
    """The lines of a text file, tidied as the sides of pairs are. An enormous one is refused, unless it is counted."""
    entry = Entry.on_disk(Path(path))
    for number, line in enumerate(lines_or_gaps(entry, Request("", "", encoding=encoding)), 1):
        if line is not None:
            yield tidy(line)
        elif dropped is not None:
            dropped[ENORMOUS] += 1
        else:
            raise DragomanError(f"{path}, line {number}: a {ENORMOUS}; put one sentence on each line")


def pairs_of(corpora: Iterable[Corpus]) -> Iterator[Pair]:
    return _each(corpora, _pairs)


def units_of(corpora: Iterable[Corpus]) -> Iterator[TranslationUnit]:
    """The same pairs, each with its place and whatever else its file says about it."""
    return _each((corpus._replace(request=replace(corpus.request, detailed=True)) for corpus in corpora), _units)


def _pairs(bitext: Bitext, request: Request) -> Iterator[Pair]:
    return (Pair(tidy(source), tidy(target)) for source, target, _, _ in _read(bitext, request))


def _units(bitext: Bitext, request: Request) -> Iterator[TranslationUnit]:
    for source, target, line, (counts, sheet, context, date, properties, author) in _read(bitext, request):
        place = Place(bitext[0].name, line, counts, sheet)
        yield TranslationUnit(
            tidy(source), tidy(target), context and tidy(context), date and as_date(date), properties, place, author
        )


def _each(corpora: Iterable[Corpus], read: Callable[[Bitext, Request], Iterator[Read]]) -> Iterator[Read]:
    for name, bitexts, request in corpora:
        dropped_before = request.dropped.copy()
        found = False
        for bitext in bitexts:
            try:
                for pair in read(bitext, request):
                    if pair.source or pair.target:
                        found = True
                        yield pair
                    else:
                        request.dropped["empty side"] += 1
            except UnsuitableError as error:
                if len(bitexts) == 1:
                    raise
                request.tell(f"skipped: {error}")
        if not found:
            dropped = request.dropped - dropped_before
            skipped = ", ".join(f"{reason}: {count}" for reason, count in dropped.items())
            is_unfinished = dropped.keys() <= {UNTRANSLATED, UNAPPROVED, IN_ANOTHER_COLUMN} and (
                dropped or len(bitexts) == 1
            )
            raise (NoPairsError if is_unfinished else DragomanError)(
                f"{name} holds no {request.direction} pairs ({skipped or 'it is empty, or every file was skipped'}); "
                "give a corpus with sentences and their translations"
            )


def _read(bitext: Bitext, request: Request) -> Iterator[Reading]:
    if len(bitext) == 2:
        return aligned.read(bitext[0], bitext[1], request)
    return formats.reader(bitext[0], request)(bitext[0], request)
