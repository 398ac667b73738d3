"""A file of any format as a list of strings and the structure around them."""

import io
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

from dragoman import formats
from dragoman.content import Code
from dragoman.content.serialiser import from_stored, to_stored
from dragoman.content.units import Author
from dragoman.formats.bilingual.merging import BilingualFile, read_bilingual
from dragoman.formats.document import PASSAGE
from dragoman.formats.options import ignore
from dragoman.formats.table import MERGERS
from dragoman.projects.checksums import checksum


class FileString(NamedTuple):
    """A string as a file spells it: in a source its source, and in a translated file its translation."""

    key: str | None
    kind: str
    text: str
    is_setting: bool = False  # It is not for the machine to translate, though a person may change it.
    beside: str | None = None  # In a translated bilingual file: the source that stands beside it.
    author: Author | None = None  # There too: who the file says wrote it.


@dataclass(frozen=True)
class Outline:
    strings: list[FileString]
    structure: bytes = b""  # the file, with a stand-in for each string

    @cached_property
    def checksum(self) -> str:
        """Of the structure. An editor may add or take away the white space at the ends of lines."""
        if b"\0" in self.structure:
            return checksum(self.structure)
        return checksum(b"\n".join(line.rstrip() for line in self.structure.rstrip().splitlines()))

    @cached_property
    def has_keys(self) -> bool:
        return bool(self.strings) and all(string.key is not None for string in self.strings)


@dataclass(frozen=True)
class ProjectFile:
    """A source or a translated file, with how it is to be read."""

    data: bytes
    options: formats.Options

    @property
    def is_bilingual(self) -> bool:
        return self.options.format in MERGERS

    def read(self, quietly: bool = False) -> formats.Document:
        return formats.read(io.BytesIO(self.data), replace(self.options, notify=ignore) if quietly else self.options)

    def read_bilingual(self) -> BilingualFile:
        return read_bilingual(self.data, replace(self.options, notify=ignore))

    @cached_property
    def outline(self) -> Outline:
        return self._bilingual_outline() if self.is_bilingual else self._outline()

    def _outline(self) -> Outline:
        document = formats.read(io.BytesIO(self.data), replace(self.options, notify=ignore, linked=None))
        strings = [FileString(it.key, it.kind, it.source, it.is_setting) for it in document.strings]
        for number, string in enumerate(document.strings, 1):
            string.target = _stand_in(string.source, number) if string.kind == PASSAGE else "x"
        return Outline(strings, document.write())

    def _bilingual_outline(self) -> Outline:
        entries = self.read_bilingual().entries
        if not self.options.is_translation:
            return Outline([FileString(entry.key, "", entry.source) for entry in entries])
        translated = ((entry, entry.translation) for entry in entries if entry.translation is not None)
        return Outline([FileString(it.key, "", text, beside=it.source, author=it.author) for it, text in translated])


def _stand_in(passage: str, number: int) -> str:
    """It has the passage's codes. An office file has equal passages once, and the number shows where they recur."""
    word, codes = f"x{number}", (piece for piece in from_stored(passage) if isinstance(piece, Code))
    return to_stored([word, *(piece for code in codes for piece in (code, word))])
