"""What a model that reads context is told of each unit of a document, and when equal texts may share one answer."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from statistics import fmean

from dragoman.content.content import Content
from dragoman.content.passages import Surroundings
from dragoman.content.serialiser import Labels
from dragoman.content.units import Unit

MOST_ANSWERS = 10  # that one text gets in a document, in however many places it stands
SHORT = 40  # characters. What a longer text means seldom depends on its place, and it should read the same everywhere.
MOST_BYTES, KEPT_BYTES = 3000, 800  # of the earlier passages and their translations; bytes go as tokens do

_NUMBER = re.compile(r"\d+")


@dataclass
class History:
    """The latest passages of a document, with their translations.

    It grows until it is full and then drops most of them at once. If it dropped one at each step, no prompt would
    open as the last one did, and a server could take nothing from its cache.
    """

    pairs: list[tuple[str, str]] = field(default_factory=list)

    def add(self, source: Content, translation: Content | None) -> None:
        """A passage without words is left out, and so is one that repeats the last."""
        labels = Labels(source)
        pair = _one_line(labels.spell(source)), _one_line(labels.spell(translation)) if translation else ""
        if not any(map(str.isalpha, source.text)) or pair in self.pairs[-1:]:
            return
        self.pairs.append(pair)
        if self._bytes() > MOST_BYTES:
            while len(self.pairs) > 1 and self._bytes() > KEPT_BYTES:
                del self.pairs[0]

    def surroundings_of(self, unit: Unit, following: Unit | None) -> Surroundings:
        """Those of the unit that comes next. A subtitle is also told what follows it."""
        if unit.times is None:
            return Surroundings("text", tuple(self.pairs), notes=tuple(unit.notes))
        return Surroundings("subtitle", tuple(self.pairs), _one_line(following.as_text()) if following else "")

    def place_of(self, unit: Unit) -> str:
        """What must be equal too for a text that comes next to share the answer of an equal one."""
        return self.pairs[-1][0] if self.pairs and len(unit.source.text) <= SHORT else ""

    def _bytes(self) -> int:
        return sum(len(text.encode(errors="replace")) for pair in self.pairs for text in pair)


def is_running_text(units: Sequence[Unit]) -> bool:
    """Whether each unit follows on from the last. Those with keys do not, unless the keys only number long texts."""
    keys = {_NUMBER.sub("", unit.key) for unit in units if unit.key is not None}
    return not keys or (4 * len(keys) <= len(units) and fmean(len(unit.source.text) for unit in units) > SHORT)


def surroundings_of_strings(equal: Sequence[Unit]) -> list[Surroundings]:
    """Those of an app's strings that have one text. Strings that get equal surroundings share an answer.

    Keys that differ only in their numbers count as one. Past `MOST_ANSWERS`, a string is told of no key or comment.
    """
    told: dict[object, Surroundings] = {}
    found = []
    for unit in equal:
        meaning = _NUMBER.sub("", unit.context), *unit.notes
        if len(told) < MOST_ANSWERS - 1:
            told.setdefault(meaning, Surroundings("app string", key=unit.context, notes=tuple(unit.notes)))
        found.append(Surroundings() if unit.key is None else told.get(meaning, Surroundings("app string")))
    return found


def _one_line(text: str) -> str:
    return " ".join(text.split())
