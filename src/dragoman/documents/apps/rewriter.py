"""Replaces the strings of a file where they stand, so that its comments, order and layout stay as they are."""

import re
from bisect import bisect_left
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

from dragoman.documents.job import Job
from dragoman.documents.message import Message, MessageStyle, fault_of, translate_messages
from dragoman.documents.message_access_key import split_access_key, write_with_access_key
from dragoman.documents.message_choices import PluralCount
from dragoman.documents.message_codes import CodeTable
from dragoman.documents.message_plurals import PluralForm, plural_forms
from dragoman.errors import DragomanError

Deferred = Callable[[], str]
"""Text that is known only once the file has been translated."""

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

    def __init__(self, text: str, job: Job) -> None:
        self.text, self.job = text, job
        self._edits: list[tuple[int, int, Sequence[str | Deferred]]] = []
        self._messages: list[Message] = []
        self._has_strings = False
        self._line_ends = [found.start() for found in re.finditer("\n", self.text)]

    def line(self, position: int) -> int:
        return bisect_left(self._line_ends, position) + 1

    def error(self, position: int, message: str) -> DragomanError:
        return self.job.error(self.line(position), message)

    def warn(self, position: int, message: str) -> None:
        self.job.notify(f"{self.job.name}, line {self.line(position)}: {message}")

    def space_before(self, position: int) -> str:
        """The white space that would put something else under, or beside, what starts at `position`."""
        start = position
        while start and self.text[start - 1] in " \t":
            start -= 1
        return "\n" * (self.text[start - 1 : start] == "\n") + self.text[start:position]

    def replace(self, start: int, end: int, *parts: str | Deferred) -> None:
        self._edits.append((start, end, parts))

    def add(self, key: str, value: Value) -> None:
        self.replace(value.start, value.end, self.translation(key, value))

    def translation(self, key: str, value: Value, count: PluralCount | None = None) -> Deferred:
        """As the file is to spell it. A string that comes back the same keeps its very escapes."""
        self._has_strings = True
        known = self.job.string(self.text[value.start : value.end], key, text=value.text)
        if known.target is None and (fault := _fault(value)):
            self.warn(value.start, fault)
            known.target = known.source
        if (target := known.target) is not None:
            return lambda: target
        string, access_key = split_access_key(value.string) if value.has_access_key else (value.string, "")
        message = Message(string, value.style, value.codes, self.line(value.start), self.job, count, key)
        self._messages.append(message)

        def write() -> str:
            known.target = value.spell(write_with_access_key(message, access_key)) if message.changed else known.source
            return known.target

        return write

    def plural(
        self, key_of: Callable[[str], str], values: Mapping[str, Value], ordinal: bool = False
    ) -> dict[PluralForm, Deferred]:
        """The forms of the target language, from the source's `values` by category, of which one is `other`."""
        spellings = count_spellings(values["other"].string)
        shows_count = {name: any(sign in value.string for sign in spellings) for name, value in values.items()}
        return {
            form: self.translation(key_of(form.category), values[form.source], PluralCount(spellings, form.sample))
            for form in plural_forms(shows_count, self.job.source_lang, self.job.target_lang, ordinal=ordinal)
        }

    def add_plural(self, key_of: Callable[[str], str], items: Mapping[str, PluralItem], ordinal: bool = False) -> None:
        """New forms stand before `other`, and those that the target language lacks are taken out."""
        places: dict[str, list[str | Deferred]] = {category: [] for category in items}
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

    def translate(self) -> str:
        if not self._has_strings:
            self.job.notify(f"{self.job.name} has no string to translate")
        translate_messages(self._messages, self.job)
        pieces, position = [], 0
        for start, end, parts in sorted(self._edits, key=lambda edit: edit[:2]):
            pieces += [self.text[position:start], *(part if isinstance(part, str) else part() for part in parts)]
            position = end
        return "".join(pieces) + self.text[position:]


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
