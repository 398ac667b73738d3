"""What the user asked to have read, as every reader needs to know it."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Literal

from dragoman.content.refusals import OTHER_LANGUAGES
from dragoman.content.units import Author, State, is_vouched_for
from dragoman.errors import DragomanError
from dragoman.languages import closeness

Part = Literal["train", "valid", "test"]
UNTRANSLATED, UNAPPROVED = "not translated", "a draft that nobody has changed or approved"


class UnsuitableError(DragomanError):
    """A sound file that does not hold the pairs asked for. Given alone it is refused; among others, skipped."""


class OneColumnError(UnsuitableError):
    """A table with no second column. That makes no corpus, but it may be a list of terms."""


class NoPairsError(DragomanError):
    """A corpus with nothing in it. That is of no use to train on, but a memory starts so."""


class NoTargetFileError(DragomanError):
    """A file in the source language with no translation beside it. That makes no corpus, but a teacher may take it."""


@dataclass(frozen=True)
class Request:
    source_lang: str
    target_lang: str
    part: Part = "train"
    columns: tuple[str, str] | None = None
    encoding: str | None = None
    notify: Callable[[str], None] | None = None
    dropped: Counter[str] = field(default_factory=Counter)
    detailed: bool = False  # whether contexts, dates and properties are wanted, which take time to read
    needs_header: bool = False  # whether a table is refused unless it names its two languages
    with_drafts: bool = False  # whether translations that nobody has changed or approved count too
    _told: set[str] = field(default_factory=set)

    @property
    def languages(self) -> tuple[str, str]:
        return self.source_lang, self.target_lang

    @property
    def direction(self) -> str:
        return f"{self.source_lang}-{self.target_lang}"

    def accepts(self, state: State, author: Author | None) -> bool:
        """Whether a translation in that state is to be read. One that is not is counted."""
        if not (is_wanted := self.with_drafts or is_vouched_for(state, author)):
            self.dropped[UNAPPROVED] += 1
        return is_wanted

    def tell(self, message: str, topic: str | None = None) -> None:
        """Notifies the user, once for each topic."""
        if self.notify and (topic or message) not in self._told:
            self._told.add(topic or message)
            self.notify(message)

    def is_reverse_of(self, source: str | None, target: str | None, name: str) -> bool:
        """Whether a file that declares these languages is to be read from its target to its source."""

        def fit(wanted_source: str, wanted_target: str) -> int:
            scores = [closeness(a, b) if a else 1 for a, b in ((source, wanted_source), (target, wanted_target))]
            return sum(scores) if all(scores) else 0

        forward, backward = fit(*self.languages), fit(*reversed(self.languages))
        if not forward and not backward:
            held = " ".join(f"{word} {code}" for word, code in (("from", source), ("into", target)) if code)
            raise OTHER_LANGUAGES.error(f"{name} translates {held}, not {self.direction}", kind=UnsuitableError)
        return backward > forward


def parse_columns(flag: str | None) -> tuple[str, str] | None:
    if flag is None:
        return None
    first, _, second = (column.strip() for column in flag.partition(","))
    if not first or not second or first == second or "," in second or "0" in (first, second):
        raise DragomanError(f"--columns {flag}: give two different columns, by name or counted from 1, such as 2,1")
    return first, second
