"""Replaces the strings of a file where they stand, so that its comments, order and layout stay as they are."""

import re
from bisect import bisect_left
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial

from dragoman.content import Edit, edited
from dragoman.content.units import Unit
from dragoman.errors import DragomanError
from dragoman.formats.document import Document, DocumentString
from dragoman.formats.messages.access_keys import split_access_key, write_with_access_key
from dragoman.formats.messages.choices import PluralCount
from dragoman.formats.messages.codes import CodeTable
from dragoman.formats.messages.message import About, Message, MessageStyle, fault_of, reread
from dragoman.formats.messages.plurals import PluralForm, plural_forms
from dragoman.formats.options import Options

Part = str | DocumentString
"""A piece of the file that is to be written: text as it stands, or a string that is known once it is translated."""

_SURROGATE = re.compile("[\ud800-\udfff]")
_AFTER_ITEM = re.compile(r"\s*+,?\s*+")
# An integer of printf's, or the variable in which a library passes the count.
_COUNT = re.compile(
    r"%(?:\d+\$)?[,']?(?:ll|[lqz])?[diu]|%arg|%count%|\{\{-? *+(?:count|\.Count)\b[^{}]*+\}\}|%?\{count\}"
)


@dataclass(frozen=True)
class Value:
    """One string of a file."""

    start: int
    end: int
    string: str  # without its escapes
    spell: Callable[[str], str]  # writes another string as this one is written
    style: MessageStyle
    codes: CodeTable = field(default_factory=CodeTable)
    has_access_key: bool = False
    notes: Sequence[str] = ()  # for its translator

    @property
    def text(self) -> str:
        return self.codes.spell(self.string)


@dataclass(frozen=True)
class PluralItem:
    """One form of a plural: the stretch from its name to the end of its value."""

    start: int
    end: int
    category_at: int
    value: Value
    separator: str  # what would stand between it and another


class Rewriter:
    """A `key` is the identity of a string, which is the same in a file and in its translation."""

    def __init__(self, text: str, options: Options) -> None:
        self.text, self.options = text, options
        self._edits: list[tuple[int, int, Sequence[Part]]] = []
        self._fills: list[tuple[int, int, Sequence[Part]]] = []
        self._strings: list[DocumentString] = []
        self._messages: list[Message] = []
        self._has_strings = False
        self._line_ends = [found.start() for found in re.finditer("\n", self.text)]

    def line(self, position: int) -> int:
        return bisect_left(self._line_ends, position) + 1

    def error(self, position: int, message: str) -> DragomanError:
        return self.options.error(self.line(position), message)

    def warn(self, position: int, message: str) -> None:
        self.options.notify(f"{self.options.name}, line {self.line(position)}: {message}")

    def space_before(self, position: int) -> str:
        """The white space that would put something else under, or beside, what starts at `position`."""
        start = position
        while start and self.text[start - 1] in " \t":
            start -= 1
        return "\n" * (self.text[start - 1 : start] == "\n") + self.text[start:position]

    def replace(self, start: int, end: int, *parts: Part) -> None:
        self._edits.append((start, end, parts))

    def fill(self, start: int, end: int, *parts: Part) -> None:
        """Replaces the stretch only if all the strings among the parts get their translations."""
        self._fills.append((start, end, parts))

    def add(self, key: str, value: Value) -> None:
        """A string that is translated where it stands."""
        self.replace(value.start, value.end, self.translation(key, value))

    def keep(self, key: str, start: int, end: int) -> None:
        """A value that is not for the machine, such as a number. A person may change it, and a project notices that."""
        self._strings.append(string := DocumentString(self.text[start:end], key, is_setting=True))
        self.replace(start, end, string)

    def add_translated(self, units: Sequence[Unit]) -> None:
        """The translations that a bilingual file has already."""
        self._strings.append(DocumentString("", read=lambda: units))

    def translation(self, key: str, value: Value, count: PluralCount | None = None, entry: str = "") -> DocumentString:
        """A string whose place the caller chooses. `entry` is the key of what holds it, if that is not its own."""
        self._has_strings = True
        spelling, line = self.text[value.start : value.end], self.line(value.start)
        text, access_key = split_access_key(value.string) if value.has_access_key else (value.string, "")
        read: list[Message | None] = []  # It is read when first needed, which in a project may be never.

        def units() -> Sequence[Unit]:
            if not read and (fault := _fault(value)):
                self.warn(value.start, fault)
                read.append(None)
            elif not read:
                about = About(entry or key, key, value.notes)
                read.append(message := Message(text, value.style, value.codes, line, self.options, count, about))
                self._messages.append(message)
            return read[0].units if read[0] else ()

        def spell() -> str:
            """A string that comes back the same keeps its very escapes."""
            message = read[0] if read else None
            return value.spell(write_with_access_key(message, access_key)) if message and message.changed else spelling

        self._strings.append(string := DocumentString(spelling, key, text=value.text, read=units, spell=spell))
        return string

    def plural(
        self, key_of: Callable[[str], str], values: Mapping[str, Value], ordinal: bool = False, entry: str = ""
    ) -> dict[PluralForm, DocumentString]:
        """The forms of the target language, from the source's `values` by category, of which one is `other`."""
        spellings = count_spellings(values["other"].string)
        shows_count = {name: any(sign in value.string for sign in spellings) for name, value in values.items()}
        return {
            form: self.translation(
                key_of(form.category), values[form.source], PluralCount(spellings, form.sample), entry
            )
            for form in plural_forms(shows_count, self.options.source_lang, self.options.target_lang, ordinal=ordinal)
        }

    def add_plural(self, key_of: Callable[[str], str], items: Mapping[str, PluralItem], ordinal: bool = False) -> None:
        """New forms stand before `other`, and those that the target language lacks are taken out."""
        places: dict[str, list[Part]] = {category: [] for category in items}
        values = {category: item.value for category, item in items.items()}
        for form, translation in self.plural(key_of, values, ordinal).items():
            item, parts = items[form.source], places[form.category if form.category in items else "other"]
            parts += [items["other"].separator] * bool(parts)
            parts += [self.text[item.start : item.category_at], form.category]
            parts += [self.text[item.category_at + len(form.source) : item.value.start], translation]
            parts += [self.text[item.value.end : item.end]]
        # An item goes with the separator after it, and the last may have none.
        last = max(items, key=lambda category: items[category].start)
        if not places[last]:
            places[last], places["other"] = places["other"], []
        for category, item in items.items():
            gap = None if places[category] else _AFTER_ITEM.match(self.text, item.end)
            self.replace(item.start, gap.end() if gap else item.end, *places[category])

    def document(self, encode: Callable[[str], bytes], *languages: tuple[str | None, str | None]) -> Document:
        """All that has been added. A bilingual file gives the `languages` that it declares."""
        if not self._has_strings:
            self.options.notify(f"{self.options.name} has no string to translate")
        return Document(lambda: encode(self._write()), (), self._strings, partial(reread, self._messages), languages)

    def _write(self) -> str:
        filled = (edit for edit in self._fills if all(isinstance(it, str) or it.is_translated for it in edit[2]))
        edits = [
            Edit(start, end, "".join(part if isinstance(part, str) else part.written() for part in parts))
            for start, end, parts in sorted([*self._edits, *filled], key=lambda edit: edit[:2])
        ]
        return edited(self.text, edits)


def count_spellings(string: str) -> tuple[str, ...]:
    """The placeholder for the number in a plural form, unless there is doubt which it is."""
    found = tuple(dict.fromkeys(_COUNT.findall(string)))
    return found if len(found) == 1 else ()


def bracketed(key: str) -> Callable[[str], str]:
    """The keys of a plural's forms, such as `files[few]`."""
    return lambda category: f"{key}[{category}]"


def _fault(value: Value) -> str | None:
    if "\0" in value.string or _SURROGATE.search(value.string):
        return "a string is left untranslated, as it has a NUL or half of a surrogate pair; remove that"
    return fault_of(value.string)
