"""Making a translated file from its source, the translations that it keeps, and drafts for the rest."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial

from dragoman.content.units import Unit
from dragoman.documents import Progress
from dragoman.formats.bilingual.merging import Carried
from dragoman.formats.document import DocumentString
from dragoman.projects.drafting import Drafter
from dragoman.projects.outline import ProjectFile
from dragoman.projects.state import StringRecord

Known = list[StringRecord | None]
"""For each string of the source, the translation that it keeps, if any."""
Written = tuple[list[StringRecord], bytes | None]
"""The strings of the new file, and its bytes. None leaves the file as it is."""


@dataclass
class Writer:
    source: ProjectFile
    name: str  # of the source, for a review
    output: ProjectFile
    held: Sequence[StringRecord]  # the strings that the output has now
    may_stay: bool  # Whether the output keeps the layout that a person has given it, if it has every string.
    tables: str  # the checksum of the glossary and memories that the machine's strings were made with
    drafter: Drafter
    progress: Progress

    def write(self, known: Known, removed: Sequence[StringRecord]) -> Written:
        return self._write_bilingual(known, removed) if self.source.is_bilingual else self._write_monolingual(known)

    def _write_monolingual(self, known: Known) -> Written:
        document = self.source.read()
        strings = list(document.strings)
        known = [self._unless_stale(record, string) for record, string in zip(known, strings, strict=True)]
        if self.may_stay and self._holds(known):
            return [record for record in known if record], None
        for string, record in zip(strings, known, strict=True):
            string.target = record.translation if record else None
        gaps = [unit for string in strings if string.target is None for unit in string.units]
        self.drafter.translate(document, gaps, self.progress)
        data = document.write()
        return [record or self._drafted(string) for string, record in zip(strings, known, strict=True)], data

    def _unless_stale(self, record: StringRecord | None, string: DocumentString) -> StringRecord | None:
        return None if record and self.drafter.is_stale(record, lambda: string.units, self.tables) else record

    def _holds(self, known: Known) -> bool:
        held = {(string.key, string.translation) for string in self.held}
        return len(known) == len(self.held) and all(it and (it.key, it.translation) in held for it in known)

    def _drafted(self, string: DocumentString) -> StringRecord:
        record = StringRecord(key=string.key, kind=string.kind, source=string.source, translation=string.written())
        return record.changed(**self.drafter.provenance(string.units, self.name))

    def _write_bilingual(self, known: Known, removed: Sequence[StringRecord]) -> Written:
        source = self.source.read_bilingual()
        held = {string.key: string.translation for string in self.held}
        kept = {
            string.key: string
            for string in with_entries([string for string in known if string], self.output)
            if (string.entry or held.get(string.key) == string.translation)
            and not self.drafter.is_stale(string, partial(self._units_of_entry, string.key), self.tables)
        }
        carried = {
            it.key or "": Carried(it.is_persons, None if held.get(it.key) == it.translation else it.entry)
            for it in [*kept.values(), *(it for it in removed if source.keeps_removed and it.key in held)]
        }
        merged = source.merged(self.output.read_bilingual() if self.output.data else None, carried)
        document = self._source_as(merged).read()
        self.drafter.translate(document, gaps := [it for it in document.units if it.target is None], self.progress)
        drafts = _by_key(unit for unit in document.units if unit.author == "machine" and unit.key not in kept)
        is_same = not gaps and kept.keys() == held.keys() and not any(it.text for it in carried.values())
        data = self.output.data if self.may_stay and is_same else source.finished(document.write())
        sources, strings = {string.key: string.text for string in self.source.outline.strings}, []
        for string in (self.output if data is self.output.data else replace(self.output, data=data)).outline.strings:
            if (record := kept.get(string.key)) is None:
                record = StringRecord(key=string.key, source=sources.get(string.key, ""), translation="")
                record = record.changed(**self.drafter.provenance(drafts[string.key], self.name))
            strings.append(record.changed(translation=string.text))
        return strings, data

    def _units_of_entry(self, key: str | None) -> list[Unit]:
        return self._units_by_key[key]

    @cached_property
    def _units_by_key(self) -> Mapping[str | None, list[Unit]]:
        """Those of a bilingual source, as they are when it has no translation."""
        return _by_key(self._source_as(self.source.read_bilingual().merged(None, {})).read(quietly=True).units)

    def _source_as(self, merged: bytes) -> ProjectFile:
        return replace(self.source, data=merged, options=replace(self.source.options, encoding="utf-8"))


def with_entries(strings: Sequence[StringRecord], output: ProjectFile) -> list[StringRecord]:
    """A person's strings in a bilingual file, each with the whole entry that the file has for it."""
    if not (output.is_bilingual and output.data and any(string.is_persons for string in strings)):
        return list(strings)
    file = output.read_bilingual()
    present = {(entry.key, entry.translation) for entry in file.entries}
    return [
        it.changed(entry=file.text_of(it.key or "")) if it.is_persons and (it.key, it.translation) in present else it
        for it in strings
    ]


def _by_key(units: Iterable[Unit]) -> Mapping[str | None, list[Unit]]:
    grouped = defaultdict(list)
    for unit in units:
        grouped[unit.key].append(unit)
    return grouped
