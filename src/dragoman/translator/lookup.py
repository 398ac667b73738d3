"""What the memory has for the lines and sentences of one text."""

from bisect import bisect_left
from collections.abc import Callable, Sequence
from itertools import pairwise

import regex

from dragoman.bundle import Bundle
from dragoman.memory import Match, MatchKind, Memory
from dragoman.memory.index import StoredUnit
from dragoman.memory.tokens import similarity, tokenize
from dragoman.text.spans import SLOTS, TAG, Span, mask
from dragoman.text.words import Range

_PRIVATE = regex.compile(rf"[{TAG}\p{{Co}}]")
_SENTENCE_END = regex.compile(r"\p{Sentence_Terminal}")
_LIKE_A_SLOT = regex.compile(f"[{TAG}{SLOTS}]")


class Lookup:
    def __init__(
        self, text: str, spans: Sequence[Span], bundle: Bundle, memory: Memory, context: str, local_numbers: bool
    ) -> None:
        self.text, self.memory, self._spans, self._context = text, memory, spans, context
        self._bundle, self._local_numbers = bundle, local_numbers
        self.matches: dict[int, Match] = {}  # of the answers, by their starts
        self.nearest: dict[Range, list[StoredUnit]] = {}  # for the stretches that have no answer

    def answer(self, start: int, end: int) -> Span | None:
        """An exact or an adapted match for that stretch, less the white space around it."""
        written = self.text[start:end]
        start, end = trimmed(self.text, start, end)
        if start >= end or (start, end) in self.nearest:
            return None
        if match := self.memory.exact(written, self._context):
            self.matches[start] = match
            return Span(start, end, "memory", match.target)
        spans = self.spans_in(start, end)
        if len(tag_spans(spans)) > len(SLOTS):
            return None
        self.nearest[start, end] = self.memory.nearest(written, self._context)
        names = {
            word
            for span in spans
            if span.kind == "name" and self.text[span.start : span.end] == span.fill
            for word in span.fill.split()
        }
        if adapted := self.adapted(start, end, names.__contains__):
            del self.nearest[start, end]
            self.matches[start] = adapted[1]
            return Span(start, end, "memory", adapted[0])
        return None

    def adapted(self, start: int, end: int, is_name: Callable[[str], bool]) -> tuple[str, Match] | None:
        """It has slots for the stretch's `tag_spans`."""
        from dragoman.memory.adaptation import Adapter

        adapter = Adapter(self._bundle.direction[:2], self._bundle.target_orthography, self._local_numbers)
        source = self.source(start, end)
        for unit in self.nearest[start, end]:
            text = adapter.adapt(source, unit.source, unit.target, is_name)
            if text and has_same_slots(source, text):
                return text, self.match(start, end, "adapted", unit)
        return None

    def concordance(self, start: int, end: int) -> list[StoredUnit]:
        return self.memory.concordance(self.text[start:end], self.nearest[start, end], self._context)

    def best_places(self, line: Range, parts: Sequence[Range]) -> list[Range]:
        """The line, if it is one sentence or has a nearer match than any of its parts; or else those with one."""

        def percentage(place: Range) -> int:
            return self.match(*place, "offered").percentage if self.nearest.get(place) else 0

        has_bullet = bool(parts) and self.text[line[0] : parts[0][0]].endswith(" ")
        is_one = not any(_SENTENCE_END.search(self.text, end - 1, start) for (_, end), (start, _) in pairwise(parts))
        if self.nearest.get(line) and not has_bullet and (is_one or percentage(line) > max(map(percentage, parts))):
            return [line]
        return [place for place in parts if self.nearest.get(place)]

    def match(self, start: int, end: int, kind: MatchKind, unit: StoredUnit | None = None) -> Match:
        """The nearest, unless another is named."""
        unit = unit or self.nearest[start, end][0]
        share = similarity(tokenize(self.source(start, end)), tokenize(unit.source))
        return Match(unit.source, unit.target, min(int(100 * share + 1e-6), 99), kind)

    def source(self, start: int, end: int) -> str:
        """A slot for each tag tells one from another, wherever a translation puts them."""
        return mask(self.text, tag_spans(self.spans_in(start, end)), start, end)

    def spans_in(self, start: int, end: int) -> Sequence[Span]:
        first, last = (bisect_left(self._spans, at, key=lambda span: span.start) for at in (start, end))
        return self._spans[first:last]


def trimmed(text: str, start: int, end: int) -> Range:
    return end - len(text[start:end].lstrip()), start + len(text[start:end].rstrip())


def tag_spans(spans: Sequence[Span]) -> list[Span]:
    """A document's tags that are words, and any text that could be taken for a slot."""
    return [span for span in spans if _PRIVATE.search(span.fill)]


def has_same_slots(source: str, translation: str) -> bool:
    return sorted(_LIKE_A_SLOT.findall(source)) == sorted(_LIKE_A_SLOT.findall(translation))
