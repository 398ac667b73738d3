"""The new state of one translated document, from its source, its record and what now stands in its place."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

from dragoman.documents import Progress
from dragoman.errors import DragomanError
from dragoman.formats.bilingual.merging import MergeError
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
from dragoman.projects.writing import Writer, with_entries

Strays = Mapping[tuple[str | None, str, str], StringRecord]
"""A person's translations whose sources have left their files, by their keys, kinds and sources."""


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
    strays: Callable[[], Strays] = dict  # They may have come here from other files.

    def change(self, drafter: Drafter, progress: Progress = ignore) -> Change:
        try:
            if self.edits.obstacle:
                raise MergeError(self.edits.obstacle)
            record, data = self._rewrite(drafter, progress)
        except MergeError as error:
            record, data = self._keep(str(error), drafter), None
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
        had = {string.source for string in old.strings}
        known = [
            it or (None if string.text in had else self.strays().get(string[:3]))
            for it, string in zip(known, source.strings, strict=True)
        ]
        removed = with_entries([*removed, *self.edits.homeless], self.output)
        writer = Writer(
            self.source, self.new.source, self.output, self.edits.held, self._may_stay, old.tables, drafter, progress
        )
        strings, data = writer.write(known, removed)
        if self.accept:
            strings = [string.changed(outdated=None) for string in strings]
        record = self.new.changed(
            output_checksum=checksum(data or self.output.data),
            structure_checksum=self._verified_structure(data, strings) if data else self._structure_as_it_stands,
            source_structure=source.checksum,
            tables=drafter.tables.checksum,
            strings=strings,
            removed=removed,
        )
        return record, None if self.output.data and record.output_checksum == checksum(self.output.data) else data

    def _verified_structure(self, data: bytes, strings: Sequence[StringRecord]) -> str:
        """The checksum of a new file's structure, once every edit has been read back from that file."""
        edited = [string for string in strings if string.is_persons]
        if self.source.is_bilingual or (self.source.outline.has_keys and not edited):
            return self.source.outline.checksum
        written = self._outline_of(replace(self.output, data=data))
        present = {squeezed(string.text) for string in written.strings}
        for string in edited:
            if squeezed(string.translation) not in present:
                raise MergeError(f"has {quoted(string.translation)}, which does not fit into the new source")
        return written.checksum

    def _keep(self, reason: str, drafter: Drafter) -> FileRecord:
        """The file stays. It is out of date until a person has seen to each string that has fallen behind."""
        old, source = self.old or self.new, self.source.outline
        strings = follow(self.edits.held, source.strings, self.source.is_bilingual or source.has_keys)
        if drafter.tables.checksum not in ("", old.tables) and not self.source.is_bilingual:
            units = {(it.key, it.source): it.units for it in self.source.read(quietly=True).strings}
            strings = [drafter.judged(it, units.get((it.key, it.source), ())) for it in strings]
        has_moved = not source.has_keys and old.source_structure not in ("", source.checksum)
        behind = self._found.checksum if has_moved or old.outdated == self._found.checksum else ""
        if self.accept:
            strings, behind = [string.changed(outdated=None) for string in strings], ""
        record = self.new.changed(output_checksum=checksum(self.output.data), structure_checksum=old.structure_checksum)
        fields = {"source_structure": source.checksum, "kept": reason, "outdated": behind, "removed": old.removed}
        return record.changed(strings=with_entries(strings, self.output), tables=drafter.tables.checksum, **fields)

    @property
    def _may_stay(self) -> bool:
        """Whether a file that has every string needs no writing. One with no record is of the source as it stands."""
        old, new = self.old or self.new, self.new
        is_of_this_source = (old.source_checksum, old.anchors) == (new.source_checksum, new.anchors)
        return bool(self.output.data) and is_of_this_source and not self.edits.is_old_copy and not old.kept

    @property
    def _structure_as_it_stands(self) -> str:
        is_unchanged = self.old and self.old.output_checksum == checksum(self.output.data)
        return self.old.structure_checksum if self.old and is_unchanged else self._found.checksum

    @property
    def _found(self) -> Outline:
        return self._outline_of(self.output)

    def _outline_of(self, translation: ProjectFile) -> Outline:
        try:
            return translation.outline
        except NoStringsError as error:
            _ = self.source.outline  # If the source has none either, it is a file to copy.
            raise DragomanError(str(error)) from None
