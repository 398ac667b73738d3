"""The new state of one translated document, from its source, its record and what now stands in its place."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from dragoman.content.passages import Passage
from dragoman.errors import DragomanError
from dragoman.formats.table import NoStringsError
from dragoman.projects import edits
from dragoman.projects.bilingual import BILINGUAL, read_bilingual
from dragoman.projects.checksums import checksum
from dragoman.projects.document import Document, Outline, record_of
from dragoman.projects.edits import UnmatchedEditError
from dragoman.projects.matching import Matching
from dragoman.projects.state import FileRecord, StringRecord


@dataclass(frozen=True)
class Change:
    record: FileRecord
    data: bytes | None = None  # None leaves the file as it is.
    kept: str = ""  # Why the file cannot be written anew.
    is_outdated: bool = False


@dataclass
class Update:
    source: Document
    output: Document  # It has no data where there is no file yet.
    old: FileRecord | None
    new: FileRecord  # It says all that is known of the source, and nothing yet of the output.

    def change(self) -> Change:
        try:
            return self._merge() if self.source.format in BILINGUAL else self._rewrite()
        except UnmatchedEditError as error:
            return self._keep(str(error))

    def _rewrite(self) -> Change:
        strings, record = self._strings_in_output(), self.old or self.new
        known: Sequence[StringRecord] = ()
        removed = record.removed
        if self.output.data:
            matching = Matching(strings, self._source.strings, removed)
            known, removed = [string for string in matching.translations if string], matching.removed
            if self._source_is_as_it_was and len(known) == len(matching.translations):
                return Change(self._with_edits(known, removed))
        data, strings = self.source.translate(known)
        if self._source.has_keys and not any(string.edited for string in strings):
            outline = self._source  # which saves reading the file back
        else:
            outline = self._read(replace(self.output, data=data))
            edits.require_edits(outline, strings)
        return self._written(data, structure_checksum=outline.checksum, strings=strings, removed=removed)

    def _strings_in_output(self) -> Sequence[StringRecord]:
        old = self.old
        if not self.output.data:
            return []
        if old and old.output_checksum == checksum(self.output.data):
            return old.strings
        if self._source.has_keys or self._found.has_keys:
            return edits.edits_by_key(self._found, self._source, old)
        if old and old.structure_checksum and self._found.checksum == old.structure_checksum:
            return edits.edits_in_order(self._found, old.strings, old.structure_checksum)
        if self._source_is_as_it_was or self._has_caught_up:
            return edits.adopted(self._found, self._source, old.strings if old else [])
        raise UnmatchedEditError(edits.OTHER_STRUCTURE)

    def _merge(self) -> Change:
        source = read_bilingual(self.source)
        found = read_bilingual(self.output) if self.output.data else None
        wanted = {string.key: string.source for string in source.strings}
        kept, removed = {}, list(self.old.removed if self.old else ())
        for string in edits.edits_beside_sources(found.strings if found else [], wanted, self.old):
            if string.key not in wanted and string.edited and not source.keeps_removed:
                if not self.old or string.key not in (earlier.key for earlier in self.old.strings):
                    raise UnmatchedEditError(f"has the key {string.key}, which its source lacks")
                removed.append(string)
            elif string.edited or string.source == wanted.get(string.key):
                kept[string.key or ""] = edits.for_source(string, wanted.get(string.key, string.source))

        asked: list[Passage] = []

        def translate(passages: Sequence[Passage]) -> list[Passage]:
            asked.extend(passages)
            return self.source.job.translator(passages)

        def fill(data: bytes) -> bytes:
            return replace(self.source, data=data).run(replace(self.source.job, translator=translate, encoding="utf-8"))

        data = source.merged(found, {key: string.edited for key, string in kept.items()}, fill)
        if found and self._source_is_as_it_was and not asked:
            data = self.output.data
        strings = []
        for entry in read_bilingual(replace(self.output, data=data)).strings:
            if entry.target is not None:
                record = kept.get(entry.key or "") or record_of(replace(entry, source=wanted.get(entry.key, "")))
                strings.append(record.model_copy(update={"translation": entry.target}))
        return self._written(data, strings=strings, removed=removed)

    def _keep(self, reason: str) -> Change:
        """The file stays. It is out of date from when its source changes until a person changes it too."""
        if self.source.format in BILINGUAL or self._source.has_keys:
            is_behind = not self._source_is_as_it_was or self._lacks_keys()
            return Change(self.old or self.new, kept=reason, is_outdated=is_behind)
        if self.old is None or self._has_caught_up:
            return Change(self.new, kept=reason)
        if self.old.source_checksum == self.new.source_checksum:
            return Change(self.old.model_copy(update={"outdated": ""}), kept=reason)
        record = self.old.model_copy(update={"outdated": checksum(self.output.data)})
        return Change(record, kept=reason, is_outdated=True)

    def _lacks_keys(self) -> bool:
        if self.source.format in BILINGUAL:
            translated = {string.key for string in read_bilingual(self.output).strings if string.target}
            return any(string.key not in translated for string in read_bilingual(self.source).strings)
        return not {string.key for string in self._source.strings} <= {string.key for string in self._found.strings}

    def _with_edits(self, strings: Sequence[StringRecord], removed: Sequence[StringRecord]) -> FileRecord:
        """The record of a file that stays. Its checksum is noted only if the strings say all that is its own."""
        structure = self._found.checksum
        if structure not in (self._source.checksum, self.old and self.old.structure_checksum):
            structure = ""
        return self._record(
            output_checksum=checksum(self.output.data) if structure else "",
            structure_checksum=structure or (self.old.structure_checksum if self.old else ""),
            strings=list(strings),
            removed=list(removed),
        )

    def _written(self, data: bytes, **fields: Any) -> Change:
        record = self._record(output_checksum=checksum(data), **fields)
        is_same = bool(self.output.data) and record.output_checksum == checksum(self.output.data)
        return Change(record, None if is_same else data)

    def _record(self, **fields: Any) -> FileRecord:
        return self.new.model_copy(update=fields)

    @property
    def _source_is_as_it_was(self) -> bool:
        """A translation that was there before the first run is taken to be of the source as it then stood."""
        old, new = self.old, self.new
        return old is None or (old.source_checksum, old.anchors) == (new.source_checksum, new.anchors)

    @property
    def _has_caught_up(self) -> bool:
        return self.old is not None and self.old.outdated not in ("", checksum(self.output.data))

    @cached_property
    def _source(self) -> Outline:
        return self.source.outline()

    @cached_property
    def _found(self) -> Outline:
        return self._read(self.output)

    def _read(self, translation: Document) -> Outline:
        try:
            return translation.outline()
        except NoStringsError as error:
            self.source.outline()  # If the source has none either, it is a file to copy.
            raise DragomanError(str(error)) from None
