"""Puts inline tags back into a translation, around the words that match the ones they enclosed."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import regex

from dragoman.languages import UNSPACED
from dragoman.text.markup import Passage, Tag
from dragoman.text.words import Range

ENOUGH = 0.55  # of a word's links, for it to belong inside a pair of tags

_BOUNDARY = regex.compile(rf"\s(?=[^\s?!:;»])|[{UNSPACED}、]\p{{M}}*(?=[{UNSPACED}])")


class Block(NamedTuple):
    """A stretch of the source, and the stretch of the output that it became."""

    source: Range
    output: Range
    copied: bool


class Word(NamedTuple):
    """A word of the output, and where in the source it comes from: (offset, share), the shares summing to one."""

    output: Range
    origins: list[tuple[int, float]]
    weight: float = 1.0


@dataclass
class Alignment:
    """How an output's characters relate to its source's."""

    source: str
    text: str
    blocks: list[Block]  # sentences and the gaps between them, covering the source in order
    spans: list[Block]
    words: list[Word]  # in the output's order


@dataclass
class _Node:
    """A mark, or a pair of tags with the nodes inside it."""

    tag: Tag
    start: int
    end: int = 0
    children: list["_Node"] = field(default_factory=list)


def place_tags(tags: Sequence[tuple[int, Tag]], alignment: Alignment) -> list[tuple[int, Tag]]:
    """From each open, close and mark with its offset in the source, to each with its offset in the output."""
    stack = [_Node(Tag("open", -1), 0)]
    for offset, tag in tags:
        if tag.kind == "close":
            stack.pop().end = offset
            continue
        stack[-1].children.append(node := _Node(tag, offset, offset))
        if tag.kind == "open":
            stack.append(node)
    return _Placer(alignment).place(stack[0].children, 0, len(alignment.text))


def same_structure(before: Passage, after: Passage) -> bool:
    """Whether every tag is inside the same pair as before, and the marks are in the same order."""

    def describe(passage: Passage) -> tuple[dict[Tag, Tag | None], list[Tag]]:
        parents: dict[Tag, Tag | None] = {}
        stack: list[Tag | None] = [None]
        for tag in (piece for piece in passage if isinstance(piece, Tag)):
            if tag.kind == "close":
                stack.pop()
            parents[tag] = stack[-1]
            if tag.kind == "open":
                stack.append(tag)
        return parents, [tag for tag in parents if tag.kind == "mark"]

    return describe(before) == describe(after)


def best_run(shares: Sequence[float], weights: Sequence[float] | None = None) -> tuple[float, int, int]:
    """Given how much of each word comes from a phrase: the merit, first word and last word of the phrase's best place.

    It is a maximum-sum subarray, where a word counts against a run unless enough of it comes from the phrase.
    """
    runs, total, first = [], 0.0, 0
    for index, share in enumerate(shares):
        if total <= 0:
            total, first = 0.0, index
        total += (weights[index] if weights else 1) * (share - ENOUGH)
        runs.append((total, first, index))
    return max(runs, key=lambda run: run[0])


class _Placer:
    def __init__(self, alignment: Alignment) -> None:
        self.alignment = alignment
        self.block_starts = [block.source[0] for block in alignment.blocks]
        self.span_starts = [span.source[0] for span in alignment.spans]
        self.word_starts = [word.output[0] for word in alignment.words]

    def place(self, nodes: list[_Node], low: int, high: int) -> list[tuple[int, Tag]]:
        """Siblings share out the output between `low` and `high`, without overlap. The surest choose first."""
        taken: dict[int, Range] = {}
        fits = {index: self._fit(node, [(low, high)]) for index, node in enumerate(nodes)}
        for index in sorted(fits, key=lambda index: -fits[index][0]):
            start, end = fits[index][1]
            if any(start < other_end and other_start < end for other_start, other_end in taken.values()):
                edges = [low, *(edge for used in sorted(taken.values()) for edge in used), high]
                start, end = self._fit(nodes[index], list(zip(edges[::2], edges[1::2], strict=True)))[1]
            taken[index] = start, end
        marks = [index for index, node in enumerate(nodes) if node.tag.kind == "mark"]
        taken |= zip(marks, sorted(taken[index] for index in marks), strict=True)  # Marks keep their order.
        placed = []
        for index in sorted(taken, key=lambda index: (taken[index], index)):
            node, (start, end) = nodes[index], taken[index]
            placed.append((start, node.tag))
            if node.tag.kind == "open":
                placed += [*self.place(node.children, start, end), (end, Tag("close", node.tag.key))]
        return placed

    def _fit(self, node: _Node, free: list[Range]) -> tuple[float, Range]:
        """How sure the best place for a node is, and that place, within one of the free ranges."""
        first, last = self._block(node.start), self._block(max(node.start, node.end - 1))
        if (part := self._part_of_changed_span(node)) and _within(free, *part):
            return float("inf"), part
        if node.start < node.end:
            start, end = self._exact(node.start, first, opening=True), self._exact(node.end, last, opening=False)
            # Within one sentence, words may have moved in between the two ends, unless the pair holds it all.
            certain = first != last or first.copied or first.source == (node.start, node.end) or self._one_span(node)
            if start is not None and end is not None and certain and _within(free, start, end):
                return float("inf"), (start, end)
            if found := self._best_run(node, free, (first.output[0], last.output[1])):
                sureness, (run_start, run_end) = found
                if first != last:  # Sentences keep their order, so an end that is known exactly can be trusted.
                    wider = run_start if start is None else start, run_end if end is None else end
                    if _within(free, *wider):
                        return sureness, wider
                return found
        point = self._point(node.start, first)
        point = min((min(max(point, low), high) for low, high in free), key=lambda allowed: abs(allowed - point))
        return float("-inf"), (point, point)

    def _block(self, offset: int) -> Block:
        return self.alignment.blocks[bisect_right(self.block_starts, offset) - 1]

    def _one_span(self, node: _Node) -> bool:
        index = bisect_right(self.span_starts, node.start) - 1
        return index >= 0 and node.end <= self.alignment.spans[index].source[1]

    def _part_of_changed_span(self, node: _Node) -> Range | None:
        """The 5.50 of $5.50, once that has become 5,50 $: the same digits, or else what stands beside them."""
        if node.start == node.end or not self._one_span(node):
            return None
        span = self.alignment.spans[bisect_right(self.span_starts, node.start) - 1]
        if span.copied or span.source == (node.start, node.end):
            return None
        written = [at for at in range(*span.output) if self.alignment.text[at].isdigit()]
        read = [at for at in range(*span.source) if self.alignment.source[at].isdigit()]
        if inside := [to for at, to in zip(read, written, strict=False) if node.start <= at < node.end]:
            return inside[0], inside[-1] + 1
        if written and written[0] == span.output[0]:
            return written[-1] + 1, span.output[1]
        return span.output[0], written[0] if written else span.output[1]

    def _exact(self, offset: int, block: Block, opening: bool) -> int | None:
        """The same place in the output, where that is certain: in copied text, or at the edge of a sentence or span."""
        index = bisect_right(self.span_starts, offset - (not opening)) - 1
        for (start, end), output, copied in [block, *self.alignment.spans[max(index, 0) : index + 1]]:
            if offset == (start if opening else end):
                return output[0 if opening else 1]
            if copied and start <= offset <= end - opening:
                return output[0] + offset - start
        return None

    def _best_run(self, node: _Node, free: list[Range], within: Range) -> tuple[float, Range] | None:
        """The run of output words that most clearly comes from the node's words."""
        runs = []
        for low, high in free:
            low, high = max(low, within[0]), min(high, within[1])
            if words := [word for word in self._words_from(low, high) if word.output[1] <= high]:
                inside = [sum(share for at, share in word.origins if node.start <= at < node.end) for word in words]
                total, first, last = best_run(inside, [word.weight for word in words])
                runs.append((total, (words[first].output[0], words[last].output[1])))
        return max(runs, key=lambda run: run[0], default=None)

    def _point(self, offset: int, block: Block) -> int:
        """A word boundary about as far through the output as the offset is through its source, and crossed by few."""
        (start, end), (low, high) = block.source, block.output
        if offset in (start, end) or block.copied:
            return high if offset == end else low + offset - start
        aim = low + (offset - start) * (high - low) / (end - start)
        boundaries = [found.end() for found in _BOUNDARY.finditer(self.alignment.text, low, high)]
        in_span = [span.output for span in self.alignment.spans if low <= span.output[0] < high]
        places = [at for at in boundaries if not any(first < at < last for first, last in in_span)]
        words = self._words_from(low, high)
        before = [sum(share for origin, share in word.origins if origin < offset) for word in words]

        def cost(place: int) -> float:
            crossing = sum(1 - s if word.output[0] < place else s for word, s in zip(words, before, strict=True))
            return crossing + abs(place - aim) * len(words) / (high - low)

        return min(places, key=cost, default=high)

    def _words_from(self, low: int, high: int) -> list[Word]:
        return self.alignment.words[bisect_left(self.word_starts, low) : bisect_left(self.word_starts, high)]


def _within(free: list[Range], start: int, end: int) -> bool:
    return any(low <= start <= end <= high for low, high in free)
