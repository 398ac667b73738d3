"""The new state of one translated document, from its source, its record and what now stands in its place."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import Any

from dragoman.content.units import Unit
from dragoman.documents import Progress
from dragoman.errors import DragomanError
from dragoman.formats.bilingual.merging import Carried, MergeError
from dragoman.formats.options import ignore
from dragoman.formats.table import NoStringsError
from dragoman.projects.checksums import checksum
from dragoman.projects.drafting import Drafter
from dragoman.projects.edits import Edits, find_edits
from dragoman.projects.history import with_history
from dragoman.projects.matching import follow, match
from dragoman.projects.outline import Outline, ProjectFile
from dragoman.projects.state import UNKNOWN_SOURCE, FileRecord, StringRecord
from dragoman.projects.wording import quoted, squeezed

Known = list[StringRecord | None]
"""For each string of the source, the translation that it keeps, if any."""


@dataclass(frozen=True)
class Change:
    record: FileRecord
    data: bytes | None = None  # None leaves the file as it is.
    edits: Edits = field(default_factory=lambda: Edits([], []))


@dataclass
class Update:
    source: ProjectFile
    output: ProjectFile  # It has no data where there is no file.
    old: FileRecord | None
    new: FileRecord  # It says all that is known of the source, and nothing yet of the output.
    accept: bool = False  # Whether a person has said that the outdated translations are right as they stand.

    def change(self, drafter: Drafter, progress: Progress = ignore) -> Change:
        try:
            record, data = self._keep(self.edits.obstacle) if self.edits.obstacle else self._rewrite(drafter, progress)
        except MergeError as error:
            record, data = self._keep(str(error))
        record = with_history(record.keeping_text_of(self.old), self.old)
        return Change(record, data, self.edits)

    @cached_property
    def edits(self) -> Edits:
        old = self.old or self.new
        if not self.output.data:  # The machine translates anew, and a person's strings return.
            return Edits([], [] if old.kept else old.strings)
        if old.output_checksum == checksum(self.output.data) and not old.kept:
            return Edits(old.strings, old.strings)
        edits = find_edits(self._found, self.source.outline, old, self.source.is_bilingual)
        if not old.strings and old.source_checksum != self.new.source_checksum:  # Format 1 had none for a kept file.
            edits.held = edits.merged = [it.changed(outdated=UNKNOWN_SOURCE) if it.source else it for it in edits.held]
        return edits

    def _rewrite(self, drafter: Drafter, progress: Progress) -> tuple[FileRecord, bytes | None]:
        old, source = self.old or self.new, self.source.outline
        known, removed, obstacle = match(self.edits.merged, old.removed, source.strings, self.source.is_bilingual)
        if obstacle:
            raise MergeError(obstacle)
        known = [it if it is None or it.is_persons or self.output.data else None for it in known]
        if self.accept:
            known = [string and string.changed(outdated=None) for string in known]
        removed = self._with_entries([*removed, *self.edits.homeless])
        write = self._write_bilingual if self.source.is_bilingual else self._write
        strings, data = write(known, removed, drafter, progress)
        written = replace(self.output, data=data) if data else self.output
        needs_reading = (
            data and not self.source.is_bilingual and not (source.has_keys and not any(it.is_persons for it in strings))
        )
        if needs_reading:
            _require_edits(self._outline_of(written), strings)
        record = self.new.changed(
            output_checksum=checksum(written.data),
            structure_checksum=(written.outline if needs_reading else source).checksum
            if data
            else self._structure_as_it_stands,
            source_structure=source.checksum,
            tables=drafter.tables.checksum,
            strings=strings,
            removed=removed,
        )
        return record, None if self.output.data and record.output_checksum == checksum(self.output.data) else data

    def _write(
        self, known: Known, _: object, drafter: Drafter, progress: Progress
    ) -> tuple[list[StringRecord], bytes | None]:
        document, tables = self.source.read(), (self.old or self.new).tables
        strings = list(document.strings)
        known = [
            it and (None if drafter.is_stale(it, partial(getattr, string, "units"), tables) else it)
            for it, string in zip(known, strings, strict=True)
        ]
        if self._is_as_it_should_be(known):
            return [record for record in known if record], None
        for string, record in zip(strings, known, strict=True):
            string.target = record.translation if record else None
        drafter.translate(
            document, [unit for string in strings if string.target is None for unit in string.units], progress
        )
        data = document.write()
        return [
            record
            or StringRecord(
                key=it.key,
                kind=it.kind,
                source=it.source,
                translation=it.written(),
                **self._provenance(drafter, it.units),
            )
            for it, record in zip(strings, known, strict=True)
        ], data

    def _write_bilingual(
        self, known: Known, removed: Sequence[StringRecord], drafter: Drafter, progress: Progress
    ) -> tuple[list[StringRecord], bytes | None]:
        source, tables = self.source.read_bilingual(), (self.old or self.new).tables
        held = {string.key: string.translation for string in self.edits.held}
        kept = {
            string.key or "": string
            for string in self._with_entries([string for string in known if string])
            if (string.entry or held.get(string.key) == string.translation)
            and not drafter.is_stale(string, partial(self._units_of_entry, string.key), tables)
        }
        carried = [*kept.values(), *(it for it in removed if source.keeps_removed and it.key in held)]
        texts = {
            it.key or "": Carried(it.is_persons, None if held.get(it.key) == it.translation else it.entry)
            for it in carried
        }
        merged = source.merged(self.output.read_bilingual() if self.output.data else None, texts)
        document = replace(self.source, data=merged, options=replace(self.source.options, encoding="utf-8")).read()
        drafter.translate(document, gaps := [unit for unit in document.units if unit.target is None], progress)
        drafts = _by_key(unit for unit in document.units if unit.author == "machine" and unit.key not in kept)
        data = source.finished(document.write())
        is_same = (
            self._source_is_as_it_was
            and not gaps
            and kept.keys() == held.keys()
            and not any(it.text for it in texts.values())
        )
        written = self.output if self.output.data and is_same else replace(self.output, data=data)
        sources, strings = {string.key: string.text for string in self.source.outline.strings}, []
        for key, _, text, *_ in written.outline.strings:
            record = kept.get(key or "") or StringRecord(
                key=key, source=sources.get(key, ""), translation=text, **self._provenance(drafter, drafts[key])
            )
            strings.append(record.changed(translation=text))
        return strings, written.data

    def _keep(self, reason: str) -> tuple[FileRecord, None]:
        """The file stays. It is out of date until a person has seen to each string whose source has changed."""
        old, source = self.old or self.new, self.source.outline
        strings = follow(self.edits.held, source.strings, self.source.is_bilingual or source.has_keys)
        has_moved = not source.has_keys and old.source_structure not in ("", source.checksum)
        behind = self._found.checksum if has_moved or old.outdated == self._found.checksum else ""
        if self.accept:
            strings, behind = [string.changed(outdated=None) for string in strings], ""
        record = self.new.changed(output_checksum=checksum(self.output.data), structure_checksum=old.structure_checksum)
        fields = {"source_structure": source.checksum, "kept": reason, "outdated": behind, "removed": old.removed}
        return record.changed(strings=self._with_entries(strings), **fields), None

    def _is_as_it_should_be(self, known: Known) -> bool:
        """Whether the file has every string already. It then keeps the layout that a person has given it."""
        if (
            not self.output.data
            or not self._source_is_as_it_was
            or self.edits.is_old_copy
            or (self.old and self.old.kept)
        ):
            return False
        held = {(string.key, string.translation) for string in self.edits.held}
        return len(known) == len(self.edits.held) and all(it and (it.key, it.translation) in held for it in known)

    def _with_entries(self, strings: Sequence[StringRecord]) -> list[StringRecord]:
        """A person's strings in a bilingual file, each with the whole entry that the file has for it."""
        if not (self.source.is_bilingual and self.output.data and any(string.is_persons for string in strings)):
            return list(strings)
        file = self.output.read_bilingual()
        present = {(entry.key, entry.translation) for entry in file.entries}
        has_entry = (it.is_persons and (it.key, it.translation) in present for it in strings)
        return [
            it.changed(entry=file.text_of(it.key or "")) if has else it
            for it, has in zip(strings, has_entry, strict=True)
        ]

    def _provenance(self, drafter: Drafter, units: Sequence[Unit]) -> dict[str, Any]:
        return drafter.provenance(units, self.new.source)

    def _units_of_entry(self, key: str | None) -> list[Unit]:
        return self._units_by_key[key]

    @cached_property
    def _units_by_key(self) -> Mapping[str | None, list[Unit]]:
        """Those of a bilingual source, as they are when it has no translation."""
        emptied = self.source.read_bilingual().merged(None, {})
        return _by_key(
            replace(self.source, data=emptied, options=replace(self.source.options, encoding="utf-8"))
            .read(quietly=True)
            .units
        )

    @property
    def _structure_as_it_stands(self) -> str:
        is_unchanged = self.old and self.old.output_checksum == checksum(self.output.data)
        return self.old.structure_checksum if self.old and is_unchanged else self._found.checksum

    @property
    def _source_is_as_it_was(self) -> bool:
        """A translation that was there before the first run is taken to be of the source as it then stood."""
        old, new = self.old, self.new
        return old is None or (old.source_checksum, old.anchors) == (new.source_checksum, new.anchors)

    @property
    def _found(self) -> Outline:
        return self._outline_of(self.output)

    def _outline_of(self, translation: ProjectFile) -> Outline:
        try:
            return translation.outline
        except NoStringsError as error:
            _ = self.source.outline  # If the source has none either, it is a file to copy.
            raise DragomanError(str(error)) from None


def _by_key(units: Any) -> Mapping[str | None, list[Unit]]:
    grouped = defaultdict(list)
    for unit in units:
        grouped[unit.key].append(unit)
    return grouped


def _require_edits(written: Outline, strings: Sequence[StringRecord]) -> None:
    """The last check before a file is replaced: every edit can be read back from the new one."""
    present = {squeezed(string.text) for string in written.strings}
    for string in strings:
        if string.is_persons and squeezed(string.translation) not in present:
            raise MergeError(f"has {quoted(string.translation)}, which does not fit into the new source")
