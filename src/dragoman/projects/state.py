"""What a project remembers between runs. The file is committed, so every later release must be able to read it."""

import json
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, Self

from pydantic import BaseModel, ConfigDict, ValidationError

from dragoman.content.units import Author
from dragoman.errors import DragomanError
from dragoman.files import read_bytes, write_bytes
from dragoman.projects.checksums import checksum_of_file

FORMAT = 2
STATE_FILE = ".dragoman-state"  # With no suffix, a program that loads every `*.json` does not take it for a language.
UNKNOWN_SOURCE = "(an earlier source)"
UNCORRECTED = "(an earlier glossary or memory)"  # what a kept file's string is from, if it lacks a term or a match
UNTRANSLATED = "(not translated)"  # and a string on which a language model failed


class _Record(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    def changed(self, **fields: Any) -> Self:
        """A copy with other values in those fields."""
        return self.model_copy(update=fields)


class StringRecord(_Record):
    """A string of the source, its translation, who wrote that, and from what."""

    key: str | None = None
    kind: str = ""
    source: str
    translation: str
    author: Author = "machine"
    outdated: str | None = None  # The source that the translation was made from, if that has changed since.
    model: str = ""
    terms: tuple[str, ...] = ()  # of the glossary, that the machine was given
    matches: tuple[str, ...] = ()  # Checksums of the memory's matches that it was given.
    rows: tuple[str, ...] | None = None  # Checksums of its rows in the review, if it has been in one.
    entry: str = ""  # Of a person's string in a bilingual file: the whole entry, from which it can be restored.

    @property
    def is_persons(self) -> bool:
        return self.author == "person"

    def for_source(self, source: str) -> Self:
        """The same translation, which is outdated unless this is the source that it was made from."""
        made_from = self.source if self.outdated is None else self.outdated
        return self.changed(source=source, outdated=None if made_from == source else made_from)


class Version(_Record):
    """An earlier state of an output, by which an old copy of it is known. It holds fingerprints, and no text."""

    structure: str
    changes: list[tuple[int, int, list[str]]]  # Each replaces a range of the next version's fingerprints.


class FileRecord(_Record):
    source: str  # relative to the state file
    source_lang: str = ""
    target_lang: str
    source_checksum: str
    output_checksum: str = ""  # of the output that `strings` describes, or of the copy
    structure_checksum: str = ""  # of all that was around the strings when the output last matched its source
    source_structure: str = ""  # the same of the source
    tables: str = ""  # A checksum of the glossaries, memories and corrections that the machine's strings are up to.
    kept: str = ""  # Why the output cannot be written anew, if it cannot.
    outdated: str = ""  # The structure of such an output at the time when that of its source went on without it.
    anchors: list[str] = []  # that other files link to
    strings: list[StringRecord] = []
    removed: list[StringRecord] = []  # A person's translations of strings that are gone. They return with those.
    replaced: list[StringRecord] = []  # A person's translations that have given way to others.
    earlier: list[Version] = []  # the latest first

    @property
    def persons_strings(self) -> list[StringRecord]:
        """All of a person's text that it holds."""
        return [string for string in (*self.strings, *self.removed, *self.replaced) if string.is_persons]

    def is_untouched(self, output_checksum: str) -> bool:
        """Whether the output holds no work of a person's."""
        is_edited = self.kept or any(string.is_persons for string in self.strings)
        return output_checksum == self.output_checksum and not is_edited

    def keeping_text_of(self, old: "FileRecord | None") -> Self:
        """The record, with any of a person's text that the old one has and it lacks added to `replaced`."""
        held = {(string.key, string.translation) for string in (*self.strings, *self.removed) if string.is_persons}
        texts = {string.translation for string in self.strings if string.is_persons}
        lacking = {(it.key, it.translation): it for it in (old.persons_strings if old else ()) if it.translation}
        moved = [it for key, it in lacking.items() if key not in held and it.translation not in texts]
        return self.changed(replaced=moved) if moved else self


class _Contents(_Record):
    format: int
    files: dict[str, FileRecord]
    corrections: dict[str, list[tuple[str, str, str]]] = {}


class ProjectState:
    """A record for each output, by its path from the state file; and for each language, the corrections of its review.

    An output without its record would pass for a person's. So each record goes into a journal before its file is
    written, and a run that was killed leaves the journal for the next.
    """

    def __init__(self, folder: Path) -> None:
        self.path = folder / STATE_FILE
        self.journal = folder / f"{STATE_FILE}.journal"
        contents = self._read() if self.path.exists() else _Contents(format=FORMAT, files={})
        self.files, self.corrections = contents.files, contents.corrections
        self._saved = dict(self.files), dict(self.corrections)

    def recover(self) -> None:
        """Takes up the journal's records, but for that of a file which was not written after all."""
        entries = list(self._interrupted())
        last = self.path.parent / entries[-1][0] if entries else None
        if last and not (last.is_file() and checksum_of_file(last) == entries[-1][1].output_checksum):
            entries.pop()
        self.files.update(entries)

    def announce(self, name: str, record: FileRecord) -> None:
        self.journal.parent.mkdir(parents=True, exist_ok=True)
        entry = {"format": FORMAT, "name": name, "record": record.model_dump(exclude_defaults=True)}
        with self.journal.open("ab") as stream:
            stream.write(f"{_json(entry)}\n".encode())

    def save(self) -> None:
        if (self.files, self.corrections) != self._saved:
            files = _lines((f"{_json(name)}: {_spell(self.files[name])}" for name in sorted(self.files)), "{}", 1)
            parts = [f'"format": {FORMAT}', f'"files": {files}']
            if self.corrections:
                lists = (
                    f"{_json(code)}: {_lines(map(_json, rows), '[]', 2)}" for code, rows in self.corrections.items()
                )
                parts.append(f'"corrections": {_lines(lists, "{}", 1)}')
            self.path.parent.mkdir(parents=True, exist_ok=True)
            write_bytes(self.path, f"{_lines(parts, '{}', 0)}\n".encode())
            self._saved = dict(self.files), dict(self.corrections)
        self.journal.unlink(missing_ok=True)

    def _interrupted(self) -> Iterator[tuple[str, FileRecord]]:
        for line in read_bytes(self.journal).splitlines() if self.journal.exists() else ():
            try:
                entry = json.loads(line)
                yield entry["name"], FileRecord.model_validate(_migrated(entry["record"], entry.get("format", 1)))
            except (ValueError, KeyError, TypeError, AttributeError):  # It was cut short.
                return

    def _read(self) -> _Contents:
        cure = "mend it, or restore it from version control"
        try:
            contents = json.loads(read_bytes(self.path))
            if contents["format"] > FORMAT:
                raise DragomanError(f"{self.path} was written by a later release; upgrade Dragoman")
            files = {name: _migrated(record, contents["format"]) for name, record in contents["files"].items()}
            return _Contents.model_validate(contents | {"files": files})
        except json.JSONDecodeError as error:
            raise DragomanError(f"{self.path}, line {error.lineno}: damaged, perhaps by a merge; {cure}") from None
        except ValidationError as error:
            place = ".".join(map(str, error.errors()[0]["loc"])) or "its start"
            raise DragomanError(f"{self.path} is damaged at {place}; {cure}") from None
        except (UnicodeError, RecursionError, KeyError, TypeError, AttributeError):
            raise DragomanError(f"{self.path} is damaged; {cure}") from None


def _migrated(record: dict[str, Any], version: int) -> dict[str, Any]:
    """A file's record in today's format. Format 1 called a person's string `edited`.

    Its `outdated` was a checksum of a whole file that was kept. The old `source_checksum` beside it says as much.
    """
    if version == 1:
        for string in *record.get("strings", ()), *record.get("removed", ()):
            string["author"] = "person" if string.pop("edited", False) else "machine"
        if record.pop("outdated", ""):
            record["output_checksum"] = ""
    return record


def _spell(record: FileRecord) -> str:
    """A line for each string, so that a diff shows what has changed."""
    fields = record.model_dump(exclude_defaults=True).items()
    is_long = ("strings", "removed", "replaced", "earlier").__contains__
    spelt = (
        f'"{name}": {_lines(map(_json, value), "[]", 3) if is_long(name) else _json(value)}' for name, value in fields
    )
    return _lines(spelt, "{}", 2)


def _lines(items: Iterable[str], brackets: str, depth: int) -> str:
    inside = ",\n".join(" " * (depth + 1) + item for item in items)
    return f"{brackets[0]}\n{inside}\n{' ' * depth}{brackets[1]}"


_json = json.JSONEncoder(ensure_ascii=False).encode
