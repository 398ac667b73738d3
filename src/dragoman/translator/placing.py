"""Puts a source's tags into a translation that lacks them, around the words that came from theirs."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise

import numpy as np
import regex

from dragoman.backends import Backend, Candidate, Request
from dragoman.backends.base import Pair
from dragoman.checks.codes import BROKEN_TAGS, has_sound_tags
from dragoman.checks.terms import find_term
from dragoman.content import MARKER, Code, Content, Problem, Range
from dragoman.languages import UNSPACED, Language
from dragoman.text.sentences import QUOTES
from dragoman.text.words import WORD, best_run, folded
from dragoman.translator.choosing import ask_and_choose
from dragoman.translator.segments import Part, Segment

GUESSED_TAGS = Problem(
    "guessed-tags", "the model lost the tags; put them back by their places, which may be wrong", "warning", 0.75
)
TAGS_LEFT_BEHIND = Problem(
    "tags-left-behind",
    "the tags could not follow their words; translated the text between them piece by piece",
    "warning",
)

SURE = 10.0  # the weight of a word whose source is certain, as a code's is. It outvotes any guess at its neighbours.

_BOUNDARY = regex.compile(rf"\s(?=[^\s?!:;»])|[{UNSPACED}、]\p{{M}}*(?=[{UNSPACED}])")


def place_tags(segments: Sequence[Segment], backend: Backend, beam: int | None) -> list[Segment]:
    """The segments with every tag in each of their candidates."""
    parts = [part for segment in segments for part in segment.parts if part.source.has_formatting]
    pairs = [
        Pair(part.source, found)
        for part in parts
        for found in part.candidates
        if not _has_tags(part.source, found.content)
    ]
    if not pairs:
        return list(segments)
    bare = [Pair(source, replace(target, content=target.content.without_formatting())) for source, target in pairs]
    placed = {}
    for (_, candidate), (source, target), links in zip(pairs, bare, backend.align(bare), strict=True):
        issues = tuple(issue for issue in target.issues if issue.problem is not BROKEN_TAGS)
        issues += (GUESSED_TAGS.at((0, len(source.text))),) * (links is None and backend.keeps_tags)
        content = with_tags(source, target.content, links, backend.languages.target)
        is_sound = _has_tags(source, content)
        placed[id(candidate)] = (
            replace(target, content=content, issues=issues) if is_sound else _between_tags(source, backend, beam)
        )

    def with_placed(part: Part) -> Part:
        return replace(part, candidates=tuple(placed.get(id(found), found) for found in part.candidates))

    return [replace(segment, parts=tuple(map(with_placed, segment.parts))) for segment in segments]


def word_links(
    source: Content, target: Content, links: np.ndarray | None, language: Language
) -> tuple[np.ndarray, np.ndarray]:
    """A backend's links made sure where they can be, and the weight of each target word.

    A code or a number that stands once in each comes from itself, and a term's translation from the term.
    """
    sources, targets = (WORD.findall(content.text) for content in (source, target))
    sure, weights = np.zeros((len(targets), len(sources))), np.ones(len(targets))
    counts = Counter(sources), Counter(targets)
    for row, word in enumerate(targets):
        if (MARKER.match(word) or any(map(str.isdigit, word))) and counts[0][word] == counts[1][word] == 1:
            sure[row, sources.index(word)], weights[row] = 1, SURE
    translations = Counter(term.translation for term in source.terms)
    for term in (term for term in source.terms if translations[term.translation] == 1):
        columns = np.array([term.start <= word.start() < term.end for word in WORD.finditer(source.text)])
        if len(places := find_term(term, target.text, language)) == 1 and columns.any():
            rows = [places[0][0] <= word.start() < places[0][1] for word in WORD.finditer(target.text)]
            sure[rows] = columns / columns.sum()
    links = _guessed_links(sources, targets, sure.sum(0) > 0) if links is None else links
    return np.where(sure.any(1, keepdims=True), sure, links), weights


def _guessed_links(sources: Sequence[str], targets: Sequence[str], is_taken: np.ndarray) -> np.ndarray:
    """Each word comes from one that is spelt alike, or else from a free one that is as far through its sentence."""
    rows, columns = ((np.arange(len(words)) + 0.5) / max(len(words), 1) for words in (targets, sources))
    links = np.exp(-2 * len(sources) * np.abs(rows[:, None] - columns))
    stems = np.array([folded(word)[:5] * (len(word) > 3) for word in sources], dtype=str)
    for row, word in zip(links, targets, strict=True):
        row += 10 * (len(word) > 3) * (stems == folded(word)[:5])
    links *= ~is_taken
    return np.asarray(links / (links.sum(1, keepdims=True) + 1e-9))


def with_tags(source: Content, target: Content, links: np.ndarray | None, language: Language) -> Content:
    """The translation with the source's formatting. `links` are as `Backend.align` gives them."""
    placed = list(
        _Placer(source, target, *word_links(source, target, links, language)).place(_tree(source), 0, len(target.text))
    )
    # The sort is stable, so that a word follows the formatting at its offset.
    return Content(target.text, tuple(sorted([*placed, *target.codes], key=lambda entry: entry[0])))


def _has_tags(source: Content, target: Content) -> bool:
    """Whether it has all the formatting, soundly. A person's translation may have left an inline code out."""
    counts = Counter(code for _, code in target.codes)
    before, after = (
        Content(codes=tuple(entry for entry in content.codes if entry[1].is_formatting or counts[entry[1]] == 1))
        for content in (source, target)
    )
    return has_sound_tags(before, after)


def _between_tags(source: Content, backend: Backend, beam: int | None) -> Candidate:
    """The repair that cannot fail: a translation of each stretch between the tags, which stay as they stand."""
    edges = sorted({0, len(source.text), *(at for at, code in source.codes if code.is_formatting)})
    stretches = (regex.match(r"\s*(.*?)\s*$", source.text, regex.DOTALL, pos=a, endpos=b) for a, b in pairwise(edges))
    places = [found.span(1) for found in stretches if found[1]]
    answers = ask_and_choose(backend, [Request(source.slice(place), beam=beam) for place in places])
    texts = [candidates[0].content.without_formatting() for candidates, _ in answers]
    pieces = [piece for pair in zip(source.gaps(places), [*texts, Content()], strict=True) for piece in pair]
    return Candidate(Content.join(pieces), issues=(TAGS_LEFT_BEHIND.at((0, len(source.text))),))


@dataclass
class _Node:
    """A mark, or a pair of tags with the nodes inside it. A pair may begin or end in another sentence."""

    opening: Code | None
    closing: Code | None
    start: int
    end: int
    children: list["_Node"] = field(default_factory=list)

    @property
    def is_mark(self) -> bool:
        return self.opening is not None and self.opening.kind == "mark"


def _tree(source: Content) -> list[_Node]:
    stack = [_Node(None, None, 0, 0)]
    for offset, code in source.codes:
        if code.kind == "close" and len(stack) == 1:
            stack[0].children = [_Node(None, code, 0, offset, stack[0].children)]
        elif code.kind == "close":
            node = stack.pop()
            node.closing, node.end = code, offset
        elif code.is_formatting:
            stack[-1].children.append(
                node := _Node(code, None, offset, len(source.text) if code.kind == "open" else offset)
            )
            stack += [node] * (code.kind == "open")
    return stack[0].children


class _Placer:
    """The words of one source and of its translation, and the links between them."""

    def __init__(self, source: Content, target: Content, links: np.ndarray, weights: np.ndarray) -> None:
        self._source, self._target = source.text, target.text
        self._sources, self._targets = (
            [word.span() for word in WORD.finditer(content.text)] for content in (source, target)
        )
        self._links, self._weights = links, weights

    def place(self, nodes: list[_Node], low: int, high: int) -> Iterator[tuple[int, Code]]:
        """Siblings share out the translation between `low` and `high`, without overlap. The surest choose first."""
        taken: dict[int, Range] = {}
        fits = {index: self._fit(node, [(low, high)]) for index, node in enumerate(nodes)}
        for index in sorted(fits, key=lambda index: -fits[index][0]):
            start, end = fits[index][1]
            if any(start < other_end and other_start < end for other_start, other_end in taken.values()):
                edges = [low, *(edge for used in sorted(taken.values()) for edge in used), high]
                start, end = self._fit(nodes[index], list(zip(edges[::2], edges[1::2], strict=True)))[1]
            taken[index] = start, end
        marks = [index for index, node in enumerate(nodes) if node.is_mark]
        taken |= zip(marks, sorted(taken[index] for index in marks), strict=True)  # Marks keep their order.
        for index in sorted(taken, key=lambda index: (taken[index], index)):
            node, (start, end) = nodes[index], taken[index]
            yield from [(start, node.opening)] if node.opening else ()
            yield from self.place(node.children, start, end)
            yield from [(end, node.closing)] if node.closing else ()

    def _fit(self, node: _Node, free: list[Range]) -> tuple[float, Range]:
        """How sure the best place for a node is, and that place, within one of the free ranges."""
        if node.opening is None:
            return float("inf"), (free[0][0], _nearest(self._point(node.end), free[:1]))
        if node.closing is None and not node.is_mark:
            return float("inf"), (_nearest(self._point(node.start), free[-1:]), free[-1][1])
        if found := node.start < node.end and (self._best_run(node, free) or self._same_signs(node, free)):
            return found
        point = _nearest(self._point(node.start), free)
        return float("-inf"), (point, point)

    def _best_run(self, node: _Node, free: list[Range]) -> tuple[float, Range] | None:
        """The run of the translation's words that most clearly comes from the node's words."""
        columns = [at for at, (start, end) in enumerate(self._sources) if start < node.end and node.start < end]
        shares, runs = self._links[:, columns].sum(1), []
        for low, high in free if columns else ():
            if rows := [at for at, (start, end) in enumerate(self._targets) if low <= start and end <= high]:
                total, first, last = best_run(shares[rows].tolist(), self._weights[rows].tolist())
                runs.append((total, (self._targets[rows[first]][0], self._targets[rows[last]][1]), (low, high)))
        if not runs:
            return None
        total, place, room = max(runs, key=lambda run: run[0])
        return total, self._with_edges(place, room, node, (self._sources[columns[0]][0], self._sources[columns[-1]][1]))

    def _with_edges(self, place: Range, room: Range, node: _Node, words: Range) -> Range:
        """The run with the node's signs around its `words`, as in "5%"; or less what it lacks of them, as in H₂O."""
        (start, end), text = place, self._target
        before, after = self._source[node.start : words[0]].strip(), self._source[words[1] : node.end].strip()
        money = "".join(regex.findall(r"\p{Sc}", before + after))  # It may have changed sides.
        if before or money:
            start = regex.match(
                rf"(?r)(?:{_like(before + money)}\s?){{0,{len(before + money)}}}", text, pos=room[0], endpos=start
            ).start()
        if after or money:
            end = regex.match(
                rf"(?:\s?{_like(after + money)}){{0,{len(after + money)}}}", text, pos=end, endpos=room[1]
            ).end()
        head, tail, inside = (
            self._source[words[0] : node.start],
            self._source[node.end : words[1]],
            self._source[node.start : node.end],
        )
        if head and text.startswith(head, start, end - 1):
            start += len(head)
        elif head and text.endswith(inside, start, end):
            start = end - len(inside)
        return start, end - len(tail) * bool(tail and text.endswith(tail, start + 1, end))

    def _same_signs(self, node: _Node, free: list[Range]) -> tuple[float, Range] | None:
        """For a pair that holds no word: the same signs in the translation, nearest to where they would be."""
        signs, aim = self._source[node.start : node.end].strip(), self._point(node.start)
        found = (
            match.span()
            for low, high in free
            for match in regex.finditer(regex.escape(signs), self._target, pos=low, endpos=high)
        )
        place = min(found, key=lambda place: abs(place[0] - aim), default=None) if signs else None
        return (0.0, place) if place else None

    def _point(self, offset: int) -> int:
        """A word boundary about as far through the translation as the offset is in its source, that few links cross."""
        length = len(self._target)
        if not WORD.search(self._source, offset) or not offset:
            return length if offset else 0
        aim = offset * length / len(self._source)
        before = self._links[:, [start < offset for start, _ in self._sources]].sum(1)
        starts = np.array([start for start, _ in self._targets])

        def cost(place: int) -> float:
            crossing = np.where(starts < place, 1 - before, before) @ self._weights
            return float(crossing + abs(place - aim) * len(starts) / length)

        return min((found.end() for found in _BOUNDARY.finditer(self._target)), key=cost, default=length)


def _like(signs: str) -> str:
    """A pattern for one of those signs. Any quotation mark stands for another."""
    return f"[{regex.escape(signs + QUOTES * any(sign in QUOTES for sign in signs), special_only=False)}]"


def _nearest(point: int, free: list[Range]) -> int:
    return min((min(max(point, low), high) for low, high in free), key=lambda allowed: abs(allowed - point))
