"""`Document`: a file as units to translate, which can be written again with their targets."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from dragoman.content.units import Unit
from dragoman.formats.markup_unit import MarkupUnit

PASSAGE = "passage"  # the kind of a string that is one unit, spelt as `content.serialiser.to_stored` does


@dataclass(eq=False)
class DocumentString:
    """A value, a message or a paragraph with all its markup, as the file spells it. It may hold several units.

    A project remembers a document by its strings. Where it sets a `target`, that is written as it stands, and the
    units are never read. So a person's edit can have markup that its source lacks.
    """

    source: str
    key: str | None = None
    kind: str = ""  # Where a format spells text in several ways, as in a heading and in a cell, which of them it is.
    target: str | None = None
    text: str = ""  # Of a string with a key: as its program gets it, with no escapes.
    is_setting: bool = False  # It is not for the machine, and has no units. A person may change it.
    read: Callable[[], Iterable[Unit]] = list
    spell: Callable[[], str] | None = None  # from the targets of its units

    @property
    def units(self) -> list[Unit]:
        """Those that have something to translate."""
        return _worded(self.read())

    @property
    def is_translated(self) -> bool:
        return self.target is not None or all(unit.target is not None for unit in self.units)

    def written(self) -> str:
        """Its translation as the file spells it, which is what would be read from the translated file."""
        if self.target is None:
            self.target = self.spell() if self.spell else self.source
        return self.target


class Document:
    """Give its `units` their targets, do the same for those of `reread`, and then `write` it, once."""

    def __init__(
        self,
        write: Callable[[], bytes],
        units: Iterable[MarkupUnit[Any]] = (),
        strings: Sequence[DocumentString] = (),
        reread: Callable[[], Iterable[Unit]] = list,
        languages: Sequence[tuple[str | None, str | None]] = (),
        size: int = 0,
    ) -> None:
        """A format gives `strings` if it can write any spelling of one in its place, and otherwise just `units`."""
        self._write, self._units, self._strings, self._reread = write, _worded(units), strings, reread
        self.languages = languages
        """Of a bilingual file: each pair of a source and a target language that it declares."""
        self.size = size
        """Of a part of a file: about how many of the file's bytes it has."""

    @property
    def units(self) -> list[Unit]:
        """In the file's order. In a bilingual file, some have their targets already."""
        return [*self._units, *(unit for string in self._strings for unit in string.units)]

    @cached_property
    def strings(self) -> Sequence[DocumentString]:
        return self._strings or list(map(_string_of, self._units))

    def reread(self) -> list[Unit]:
        """New units in the place of those whose targets cannot be written, such as one that left a line empty.

        They are cut finer, so that any translation of them can be.
        """
        read = (unit for string in self._strings if string.target is None for unit in string.units)
        split = [
            unit for unit in (*self._units, *read) if isinstance(unit, MarkupUnit) and unit.split_if_line_is_lost()
        ]
        return list(dict.fromkeys([*_worded(self._reread()), *split]))

    def write(self) -> bytes:
        """The file with its targets. A unit that has none stays as it was."""
        if self._units and "strings" in vars(self):
            for string, unit in zip(self.strings, self._units, strict=True):
                if string.target is not None:
                    unit.restore(string.target)
        return self._write()


def _string_of(unit: MarkupUnit[Any]) -> DocumentString:
    return DocumentString(unit.stored_source(), kind=PASSAGE, read=lambda: [unit], spell=unit.stored_target)


def _worded(units: Iterable[Any]) -> list[Any]:
    return [unit for unit in units if not isinstance(unit, MarkupUnit) or unit.has_letters]
