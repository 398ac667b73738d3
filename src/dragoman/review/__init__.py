"""A document's sentences beside their translations, for a person to correct. The file is a corpus, and so a memory.

Written again, a review keeps every row that a person has worked on.
"""

import importlib
import io
from collections.abc import Callable, Iterable
from pathlib import Path
from types import ModuleType

from dragoman.content.passages import TranslatedSentence
from dragoman.content.units import Unit, is_vouched_for
from dragoman.corpus.entry import Entry
from dragoman.corpus.request import Request
from dragoman.errors import DragomanError
from dragoman.files import File, check_output, read_bytes, write_bytes
from dragoman.review.rows import NewRow, Row, RowKey, StoredRow, key_of

FORMATS = {".xlsx": "sheet", ".xliff": "xliff", ".xlf": "xliff"}  # Each module has `read` and `write`.

Correction = tuple[str, str, str]
"""A source, a person's translation of it, and its context."""


class Review:
    """The review that is at a path, or is yet to be written there."""

    def __init__(self, path: Path, languages: tuple[str, str], notify: Callable[[str], None] | None = None) -> None:
        """Refuses a file that is no review of these languages, since saving would destroy it."""
        self.path, self._request = path, Request(*languages, notify=notify)
        self._rows: dict[RowKey, Row] = {}
        self._read = self._content()
        self.stored = self._stored_rows()

    @property
    def corrections(self) -> list[Correction]:
        """The rows that a person has changed or approved."""
        rows = (row for row in self.stored.values() if row.author == "person" and is_vouched_for(row.state, row.author))
        return [(row.source, row.target, row.context) for row in rows]

    @property
    def sentences(self) -> list[TranslatedSentence]:
        """Those that have been added."""
        return [row.sentence for row in self._rows.values() if isinstance(row, NewRow)]

    def add(
        self, sentences: Iterable[TranslatedSentence], context: str = "", document: str = "", checksum: str = ""
    ) -> list[RowKey]:
        """Gives the keys of their rows."""
        keys = []
        for sentence in sentences:
            keys.append(key_of(sentence.source, context))
            if not isinstance(self._rows.get(keys[-1]), NewRow):
                self._rows[keys[-1]] = NewRow(sentence, context, document, checksum)
        return keys

    def add_units(self, units: Iterable[Unit], document: str = "", checksum: str = "") -> list[RowKey]:
        """Adds their sentences, and gives the keys of those rows."""
        return [key for unit in units for key in self.add(unit.sentences, unit.context, document, checksum)]

    def keep(self, keys: Iterable[RowKey]) -> None:
        """Those rows of the file still hold, though their sentences have not been translated again."""
        for key in keys:
            self._rows.setdefault(key, self.stored[key])

    def save(self) -> None:
        """The file is left alone if it has just these rows already, so that it keeps a person's colours and order."""
        if self._content() != self._read:  # It was saved while the document was being translated.
            self.stored |= self._stored_rows()
        rows = {key: _better(self.stored.get(key), row) for key, row in self._rows.items()}
        rows |= {key: row for key, row in self.stored.items() if key not in rows and _may_hold_work(row)}
        if rows != self.stored or not self._read:
            self._format.write(list(rows.values()), self._request, stream := io.BytesIO())
            write_bytes(self.path, stream.getvalue())

    @property
    def _format(self) -> ModuleType:
        return importlib.import_module(f"{__name__}.{FORMATS[self.path.suffix.lower()]}")

    def _content(self) -> bytes:
        return read_bytes(self.path) if self.path.is_file() else b""

    def _stored_rows(self) -> dict[RowKey, StoredRow]:
        content = self._content()
        rows = self._format.read(Entry.in_memory(content, self.path), self._request) if content else []
        if rows is None:
            raise DragomanError(
                f"{self.path} holds more than a review from {' into '.join(self._request.languages)}, and would be "
                "overwritten; give --review another name"
            )
        rows.sort(key=_may_hold_work)  # Of a row and a copy of it, the one that was worked on counts.
        return {key_of(row.source, row.context): row for row in rows}


def check_review(path: Path, output: File | None, inputs: Iterable[File], needs_folder: bool = True) -> None:
    """Before the work, so that a refusal costs none."""
    if path.suffix.lower() not in FORMATS or path.is_dir():
        raise DragomanError(f"--review {path}: name a file that ends in .xlsx or .xliff")
    if isinstance(output, Path) and path.resolve() == output.resolve():
        raise DragomanError(f"--review {path} is the translation's name too; give the review another")
    if needs_folder and not path.parent.is_dir():
        raise DragomanError(f"cannot write {path}: there is no folder {path.parent}")
    check_output(path, [*inputs, *filter(None, [output])])


def _may_hold_work(row: StoredRow) -> bool:
    return row.has_remarks or (row.state != "new" and row.author != "machine")


def _better(stored: StoredRow | None, row: Row) -> Row:
    """A person's row beats the machine's. A row of version 1, which has no draft, gives way to an equal draft."""
    if stored is None or not isinstance(row, NewRow):
        return stored or row
    is_same = stored.target.split() == row.sentence.text.split()
    if stored.author is None and not stored.has_remarks:
        return row if is_same or stored.state == "new" else stored
    return stored if is_same or _may_hold_work(stored) else row
