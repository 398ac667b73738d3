"""The machine's part in one language of a project: what it translates, with what, and what it must do again."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any

from dragoman import formats
from dragoman.content import Content
from dragoman.content.passages import Match, Passage
from dragoman.content.serialiser import from_stored
from dragoman.content.units import Unit
from dragoman.documents import Progress, UnitTranslator
from dragoman.formats.document import PASSAGE
from dragoman.formats.pieces import text_of
from dragoman.projects.history import digest
from dragoman.projects.model import Models, Tables
from dragoman.projects.state import UNCORRECTED, UNTRANSLATED, FileRecord, StringRecord
from dragoman.projects.wording import has_words

if TYPE_CHECKING:
    from dragoman.memory import Pairs
    from dragoman.review import Review


@dataclass
class Drafter:
    models: Models
    source_lang: str
    target_lang: str
    corrections: "Pairs"  # from the review, which come before all memories
    own_translations: Callable[[], "Pairs"]  # a person's in the project's files, which come after them
    review: "Review | None"
    check: bool
    redo: bool
    drafted: int = field(default=0, init=False)  # how many units it has translated or, in a check, would have to

    @cached_property
    def tables(self) -> Tables:
        return self.models.tables(self.source_lang, self.target_lang, self.corrections)

    def is_up_to(self, record: FileRecord) -> bool:
        """Whether none of the machine's strings in a file can need doing again, which the record alone shows."""
        if not (drafts := [string for string in record.strings if not string.is_persons]):
            return True
        is_wanted_anew = not record.kept and any(map(self._must_be_redone, drafts))
        return self.tables.checksum in ("", record.tables) and not is_wanted_anew

    def is_stale(self, string: StringRecord, units: Callable[[], Sequence[Unit]], tables: str) -> bool:
        """Whether a string is to be translated again. It was up to the `tables` that had that checksum.

        A new term or match makes it so. One that is gone does not, since its file may only have been left out.
        """
        if string.is_persons:
            return False
        if self._must_be_redone(string):
            return True
        if self.tables.checksum in ("", tables):
            return False
        terms, matches = self._given(units())
        return not (set(terms) <= set(string.terms) and set(matches) <= set(string.matches))

    def judged(self, string: StringRecord, units: Sequence[Unit]) -> StringRecord:
        """A string of a kept file. The machine's is outdated if it lacks a new term or exact match."""
        if string.is_persons or string.outdated is not None:
            return string
        found = [self.tables.find(Passage(unit.source, unit.context)) for unit in units]
        wanted = [it.partition(" = ")[2] for terms, _ in found for it in terms if it not in string.terms]
        matches = (it for _, matches in found for it in matches if it.kind == "exact")
        wanted += [it.target for it in matches if _match_name(it) not in string.matches]
        if all(has_words(string, text) for text in wanted):
            return string
        terms, names = self._given(units)
        return string.changed(outdated=UNCORRECTED, terms=terms, matches=names)

    def translate(self, document: formats.Document, units: Sequence[Unit], progress: Progress) -> None:
        self.drafted += len(units)
        in_context = bool(units) and not self.check and self.models.reads_context(self.source_lang, self.target_lang)
        translator = UnitTranslator(self._translate, self.source_lang, in_context)
        translator.translate(document, progress, units, among=_with_kept_strings(document) if in_context else None)

    def provenance(self, units: Sequence[Unit], document: str) -> dict[str, Any]:
        """The fields of a string's record that say how it was just translated. Its sentences go to the review."""
        if not units or self.check:
            return {"rows": ()} if self.review else {}
        terms, matches = self._given(units)
        rows = tuple(map(_row_name, self.review.add_units(units, document))) if self.review else None
        # Any but a language model gives the same answer again, and may be right to leave a name as it is.
        has_failed = any(it.has_failed for it in units) and self.models.reads_context(
            self.source_lang, self.target_lang
        )
        return {
            "outdated": UNTRANSLATED if has_failed else None,
            "model": self.models.name(self.source_lang, self.target_lang),
            "terms": terms,
            "matches": matches,
            "rows": rows,
        }

    def keep_rows_of(self, record: FileRecord) -> None:
        """The machine's strings that were not translated again stay in the review."""
        if self.review:
            names = (name for string in record.strings if not string.is_persons for name in string.rows or ())
            self.review.keep(self._stored_rows[name] for name in names if name in self._stored_rows)

    def _must_be_redone(self, string: StringRecord) -> bool:
        """Only the model that translates a sentence can judge it for a review."""
        if self.check:
            return self.redo
        return (
            self.redo
            or string.outdated == UNTRANSLATED
            or bool(self.review and (string.rows is None or not self._stored_rows.keys() >= set(string.rows)))
        )

    def _given(self, units: Iterable[Unit]) -> tuple[tuple[str, ...], tuple[str, ...]]:
        """The glossary's terms in those units, and checksums of the memory's matches for them."""
        found = [self.tables.find(Passage(unit.source, unit.context)) for unit in units] if self.tables.checksum else []
        terms = dict.fromkeys(term for terms, _ in found for term in terms)
        return tuple(terms), tuple(dict.fromkeys(_match_name(it) for _, matches in found for it in matches))

    def _translate(self, passages: Sequence[Passage]) -> list[Passage]:
        return list(passages) if self.check else self._translator(passages)

    @cached_property
    def _translator(self) -> Callable[[Sequence[Passage]], list[Passage]]:
        translate = self.models.translator(self.source_lang, self.target_lang, self.tables, self.own_translations())
        return partial(translate, assess=self.review is not None)

    @cached_property
    def _stored_rows(self) -> dict[str, tuple[str, str]]:
        return {_row_name(key): key for key in self.review.stored} if self.review else {}


def _with_kept_strings(document: formats.Document) -> list[Unit]:
    """The document's units. A string whose translation is kept stands as one unit, which has that as its target."""
    if all(string.target is None for string in document.strings):
        return document.units

    def content(spelt: str, kind: str) -> Content:
        return Content.of([text_of(from_stored(spelt)) if kind == PASSAGE else spelt])

    return [
        unit
        for it in document.strings
        for unit in (
            it.units
            if it.target is None
            else [Unit(content(it.source, it.kind), content(it.target, it.kind), key=it.key)]
        )
    ]


def _match_name(match: Match) -> str:
    return digest(f"{match.source}\t{match.target}")


def _row_name(key: tuple[str, str]) -> str:
    return digest("\t".join(key))
