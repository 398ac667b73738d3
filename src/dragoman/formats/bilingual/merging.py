"""Bringing the translations of a bilingual file into a new version of its source. The format then fills the gaps."""

import io
from abc import ABC, abstractmethod
from collections.abc import Mapping
from pkgutil import resolve_name
from typing import Any, NamedTuple

from dragoman.content.units import Author
from dragoman.errors import DragomanError
from dragoman.formats.options import Options
from dragoman.formats.table import MERGERS
from dragoman.formats.text_file import TextFile


class MergeError(DragomanError):
    """A translation cannot be brought into the new source. The message is to follow the name of the translated file."""


class BilingualEntry(NamedTuple):
    """A message of a bilingual file, spelt so that two versions of it can be compared."""

    key: str
    source: str  # Empty where the key holds it.
    translation: str | None  # with all that a reviewer may change, such as its state and comments
    author: Author | None = None


class Carried(NamedTuple):
    """A translation that is to go into the new file."""

    is_persons: bool  # The machine's gives way to a translation that the new source brings.
    text: str | None = None  # of the whole entry, where it is not to be taken from the old file


class BilingualFile(ABC):
    entries: list[BilingualEntry]
    keeps_removed = False
    """Whether the file has a place for a translation whose source is gone."""

    @abstractmethod
    def text_of(self, key: str) -> str:
        """The whole entry, from which `merged` can restore it."""

    @abstractmethod
    def merged(self, old: Any, carried: Mapping[str, Carried]) -> bytes:
        """This source, with those translations. `old` is the translated file, of the same class, if there is one."""

    def finished(self, filled: bytes) -> bytes:
        """The translated file, given what `merged` gave once its gaps are filled."""
        return filled


def read_bilingual(data: bytes, options: Options) -> BilingualFile:
    file: BilingualFile = resolve_name(MERGERS[options.format])(TextFile.read(io.BytesIO(data), options), options)
    return file
