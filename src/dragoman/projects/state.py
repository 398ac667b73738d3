"""What a project remembers between runs. The file is committed, so every later release must be able to read it."""

import json
from collections.abc import Iterator
from pathlib import Path

from pydantic import BaseModel, ConfigDict, ValidationError

from dragoman.errors import DragomanError
from dragoman.files import read_bytes, write_bytes

FORMAT = 1
STATE_FILE = ".dragoman-state"  # With no suffix, a program that loads every `*.json` does not take it for a language.


class _Record(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)


class StringRecord(_Record):
    key: str | None = None
    kind: str = ""
    source: str
    translation: str
    edited: bool = False  # It is a person's.
    outdated: str | None = None  # The source that the person translated, if that has changed since.


class FileRecord(_Record):
    source: str  # relative to the state file
    source_lang: str = ""
    target_lang: str
    source_checksum: str
    output_checksum: str = ""  # of the output that `strings` describes, or of the copy
    structure_checksum: str = ""  # of all that is around the strings; empty while the whole file is a person's
    outdated: str = ""  # The checksum of a person's file, at the time when its source went on without it.
    anchors: list[str] = []  # that other files link to
    strings: list[StringRecord] = []
    removed: list[StringRecord] = []  # A person's translations of strings that are gone.

    def is_untouched(self, output_checksum: str) -> bool:
        """Whether the output holds no work of a person's."""
        return output_checksum == self.output_checksum and not any(string.edited for string in self.strings)


class _Contents(_Record):
    format: int
    files: dict[str, FileRecord]


class _JournalEntry(_Record):
    name: str
    record: FileRecord


class ProjectState:
    """A record for each output, by its path from the state file.

    An output without its record would pass for a person's. So each record goes into a journal before its file is
    written, and a run that was killed leaves the journal for the next.
    """

    def __init__(self, folder: Path) -> None:
        self.path = folder / STATE_FILE
        self.journal = folder / f"{STATE_FILE}.journal"
        self.files = self._read() if self.path.exists() else {}
        self._saved = dict(self.files)

    def languages(self) -> dict[str, str]:
        """Each target language, with its source language."""
        records = sorted(self.files.values(), key=lambda record: (record.target_lang, record.source_lang))
        return {record.target_lang: record.source_lang for record in records}

    def interrupted(self) -> Iterator[tuple[str, FileRecord]]:
        """The journal's records, in order. The file of the last one may not have been written."""
        for line in read_bytes(self.journal).splitlines() if self.journal.exists() else ():
            try:
                entry = _JournalEntry.model_validate_json(line)
            except ValidationError:  # It was cut short.
                return
            yield entry.name, entry.record

    def announce(self, name: str, record: FileRecord) -> None:
        self.journal.parent.mkdir(parents=True, exist_ok=True)
        with self.journal.open("ab") as stream:
            stream.write(
                _JournalEntry(name=name, record=record).model_dump_json(exclude_defaults=True).encode() + b"\n"
            )

    def save(self) -> None:
        if self.files != self._saved:
            files = ",\n".join(f"  {_json(name)}: {_spell(self.files[name])}" for name in sorted(self.files))
            self.path.parent.mkdir(parents=True, exist_ok=True)
            write_bytes(self.path, f'{{\n "format": {FORMAT},\n "files": {{\n{files}\n }}\n}}\n'.encode())
            self._saved = dict(self.files)
        self.journal.unlink(missing_ok=True)

    def _read(self) -> dict[str, FileRecord]:
        cure = "mend it, or restore it from version control"
        try:
            contents = json.loads(read_bytes(self.path))
            version = contents.get("format") if isinstance(contents, dict) else None
            if isinstance(version, int) and version > FORMAT:
                raise DragomanError(f"{self.path} was written by a later release; upgrade Dragoman")
            return _Contents.model_validate(contents).files
        except json.JSONDecodeError as error:
            raise DragomanError(f"{self.path}, line {error.lineno}: damaged, perhaps by a merge; {cure}") from None
        except ValidationError as error:
            place = ".".join(map(str, error.errors()[0]["loc"])) or "its start"
            raise DragomanError(f"{self.path} is damaged at {place}; {cure}") from None
        except (UnicodeError, RecursionError):
            raise DragomanError(f"{self.path} is damaged; {cure}") from None


def _spell(record: FileRecord) -> str:
    """A line for each string, so that a diff shows what has changed."""
    fields = []
    for name, value in record.model_dump(exclude_defaults=True).items():
        if name in ("strings", "removed"):
            fields.append(f'   "{name}": [\n' + ",\n".join(f"    {_json(string)}" for string in value) + "\n   ]")
        else:
            fields.append(f'   "{name}": {_json(value)}')
    return "{\n" + ",\n".join(fields) + "\n  }"


_json = json.JSONEncoder(ensure_ascii=False).encode
