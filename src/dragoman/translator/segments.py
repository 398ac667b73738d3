"""Segments, which are the sentences that a reader sees, and their parts, which are what a model is asked for.

A backend may cut finer than sentences: at clauses and at quotation marks.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from typing import Self

import regex

from dragoman.backends import Candidate
from dragoman.checks import formality
from dragoman.content import Content, Issue, Problem, Range
from dragoman.content.passages import Formality, Match
from dragoman.languages import LanguagePair
from dragoman.memory.index import StoredUnit
from dragoman.text import icu
from dragoman.text.sentences import LINE
from dragoman.text.words import LETTERS

COPIED_CHOICE = Problem(
    "copied-choice",
    "copied an ICU plural or choice untranslated; those of a PO, XLIFF or app file are translated",
    "warning",
)

LONGEST_PARAGRAPH = 2000  # characters; a longer line is asked for in several runs of sentences
MOST_EXAMPLES = 3

_ENDING = regex.compile(r"(?r)\p{Sentence_Terminal}++[^\p{L}\p{N}\p{Co}]*")
_GOES_ON = regex.compile(r"""\.\.|[\p{Pe}\p{Pf}"'“«,]""")  # if a small letter follows, as in "Why?" he asked.
_BEFORE = regex.compile(r"(?r)(?:«\s)?\S*")
_AFTER = regex.compile(r"(?:[^\s“「（]|(?<=„[^“”]*)“)*(?:\s[»:;?!]+)*|(?=\S)")  # In German, “ closes a quotation.


@dataclass(frozen=True)
class Part:
    """A stretch of a segment that is translated by itself."""

    range: Range  # in the segment
    source: Content
    candidates: tuple[Candidate, ...] = ()  # the best first; none until it is answered
    match: Match | None = None
    repairs: tuple[str, ...] = ()  # what was done about the model's first answer

    def shifted(self, by: int) -> "Part":
        """The same part, in a segment that begins so much earlier."""
        return replace(self, range=(self.range[0] + by, self.range[1] + by))

    def at_rank(self, rank: int) -> Candidate:
        """Its candidate of that rank, or else its last."""
        return self.candidates[min(rank, len(self.candidates) - 1)]

    @property
    def is_remembered(self) -> bool:
        """Whether its best candidate has the memory's words."""
        return self.match is not None and self.match.kind != "offered"


@dataclass(frozen=True)
class Segment:
    """A sentence with the signs that touch it, or several that are translated as one."""

    range: Range  # in the passage
    source: Content
    parts: tuple[Part, ...]
    issues: tuple[Issue, ...] = ()  # that are no one candidate's
    nearest: tuple[StoredUnit, ...] = ()  # the memory's near matches
    context: str = ""

    @classmethod
    def of(cls, content: Content, place: Range, parts: Iterable[Range] | None = None) -> Self:
        """The segment at that range of a passage. Its `parts` are ranges of the passage too; by default it has one."""
        source, start = content.slice(place), place[0]
        ranges = [(first - start, last - start) for first, last in ([place] if parts is None else parts)]
        return cls(place, source, tuple(_part(source, inside) for inside in ranges))

    @property
    def examples(self) -> tuple[tuple[str, str], ...]:
        return tuple((unit.source, unit.target) for unit in self.nearest[:MOST_EXAMPLES])

    @property
    def match(self) -> Match | None:
        """The weakest of its parts' matches. It was only offered, unless the memory has translated every part."""
        worded = [part for part in self.parts if part.match or LETTERS.search(part.source.text)]
        matched = [(part.match.percentage, at, part.match) for at, part in enumerate(worded) if part.match]
        if not matched:
            return None
        percentage, at, weakest = min(matched)
        if weakest.kind == "offered" or all(part.is_remembered for part in worded):
            return weakest
        share = len(worded[at].source.text) / sum(len(part.source.text) for part in worded)
        return weakest._replace(percentage=int(percentage * share), kind="offered")

    def answered(self, candidates: Sequence[Candidate], match: Match) -> Self:
        """The segment as one part, which has those candidates."""
        return replace(self, parts=(Part((0, len(self.source.text)), self.source, tuple(candidates), match),))


def find_segments(content: Content, parts: Sequence[Range], issues: Sequence[Issue]) -> list[Segment]:
    """Groups a backend's parts into sentences. Only those with a letter count. Each takes the issues inside it."""
    text, marks = content.text, {at for at, code in content.codes if code.kind == "mark"}
    groups: list[list[Range]] = []
    for part in parts:
        if groups and not _are_apart(text, groups[-1][-1], part, marks):
            groups[-1].append(part)
        else:
            groups.append([part])
    choices = (
        COPIED_CHOICE.at((at, at + 1))
        for at, code in content.codes
        if code.is_inline and icu.CHOICE.match(code.spelling)
    )
    issues = sorted([*issues, *choices], key=lambda issue: issue.range)
    starts, segments, end = [issue.range[0] for issue in issues], [], 0
    for group, limit in zip(groups, [*(group[0][0] for group in groups[1:]), len(text)], strict=False):
        start, end = _BEFORE.match(text, end, group[0][0]).start(), _AFTER.match(text, group[-1][1], limit).end()
        segment = Segment.of(content, (start, end), group)
        if LETTERS.search(str(segment.source)):
            inside = tuple(
                issue.shifted(-start) for issue in issues[bisect_left(starts, start) : bisect_left(starts, end)]
            )
            segments.append(replace(segment, issues=inside) if inside else segment)
    return segments


def by_line(segments: Sequence[Segment], text: str) -> Iterator[tuple[Range, list[Segment]]]:
    """The range of each line that has segments, less the white space around it, and those segments."""
    lines = [
        (line.end() - len(line[0].lstrip()), line.start() + len(line[0].rstrip()))
        for line in LINE.finditer(text)
        if line[0].strip()
    ]
    reached = 0  # A sentence from the memory may run on into the next line.
    for number, group in groupby(segments, lambda segment: bisect_right(lines, (segment.range[0], len(text))) - 1):
        (start, end), inside = lines[number], list(group)
        yield (start if reached <= start else inside[0].range[0], end), inside
        reached = inside[-1].range[1]


def joined(segments: Sequence[Segment], content: Content, place: Range) -> Segment:
    """Neighbouring segments as one at that range, which has a single part and all their issues and near matches."""
    issues = tuple(issue.shifted(segment.range[0] - place[0]) for segment in segments for issue in segment.issues)
    nearest = dict.fromkeys(
        [*(unit for s in segments for unit in s.nearest[:1]), *(unit for s in segments for unit in s.nearest)]
    )
    return replace(Segment.of(content, place), issues=issues, nearest=tuple(nearest), context=segments[0].context)


def as_paragraphs(segments: Sequence[Segment], content: Content) -> list[Segment]:
    """With each line as one segment, or each run of its sentences that the memory has not answered."""
    paragraphs = []
    for line, inside in by_line(segments, content.text):
        for run in (runs := runs_of(inside)):
            place = line if len(runs) == 1 else (run[0].range[0], run[-1].range[1])
            paragraphs.append(run[0] if _is_remembered(run[0]) else joined(run, content, place))
    return paragraphs


def runs_of(sentences: Sequence[Segment]) -> list[list[Segment]]:
    """A line's sentences as a language model is asked for them. One that the memory has answered stands alone."""
    runs: list[list[Segment]] = []
    for segment in sentences:
        is_open = runs and not _is_remembered(runs[-1][0]) and not _is_remembered(segment)
        if is_open and segment.range[1] - runs[-1][0].range[0] <= LONGEST_PARAGRAPH:
            runs[-1].append(segment)
        else:
            runs.append([segment])
    return runs


def with_answers(
    segments: Sequence[Segment], answers: Iterable[tuple[tuple[Candidate, ...], tuple[str, ...]]]
) -> list[Segment]:
    """The segments with the next candidates and repairs for each part that has none."""
    waiting = iter(answers)

    def answered(part: Part) -> Part:
        candidates, repairs = next(waiting)
        return Part(part.range, part.source, candidates, part.match, repairs)

    return [replace(s, parts=tuple(part if part.candidates else answered(part) for part in s.parts)) for s in segments]


def with_register_checked(segment: Segment, wanted: Formality | None, languages: LanguagePair) -> Segment:
    """The segment with an issue if the memory's words are in another register. They are a person's, so they stay."""
    found = (
        issue.shifted(part.range[0])
        for part in segment.parts
        if wanted and part.is_remembered
        for issue in formality.check(part.source, part.candidates[0].content, languages, wanted)
    )
    return replace(segment, issues=(*segment.issues, *found))


def is_worded(content: Content) -> bool:
    """Whether it has a letter outside its codes and terms, and so needs a model."""
    edges = [0, *(edge for term in content.terms for edge in term[:2]), len(content.text)]
    return any(LETTERS.search(content.text, start, end) for start, end in zip(edges[::2], edges[1::2], strict=True))


def _part(source: Content, place: Range) -> Part:
    return Part(place, source if place == (0, len(source.text)) else source.slice(place))


def _is_remembered(segment: Segment) -> bool:
    return any(part.is_remembered for part in segment.parts)


def _are_apart(text: str, first: Range, second: Range, marks: set[int]) -> bool:
    if first[1] < second[0] and not LINE.fullmatch(text, first[1], second[0]):
        return True
    is_small = text[second[0]].islower()
    if ending := _ENDING.match(text, first[0], second[0]):
        return not (is_small and _GOES_ON.search(ending[0]))
    return not is_small and any(at in marks for at in range(first[1], second[0] + 1))
