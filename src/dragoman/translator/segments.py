"""The sentences that a reader sees. A draft cuts finer: at clauses and quotation marks, and around what it copies."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import NamedTuple

import regex

from dragoman.memory import Match
from dragoman.text.sentences import LINE
from dragoman.text.spans import TAG, Span
from dragoman.text.tags import Alignment
from dragoman.text.words import LETTERS, Range
from dragoman.translator.draft import Draft
from dragoman.translator.sentence import Sentence

_ENDING = regex.compile(r"(?r)\p{Sentence_Terminal}++[^\p{L}\p{N}]*")
_GOES_ON = regex.compile(r"""\.\.|[\p{Pe}\p{Pf}"'“«,]""")  # if a small letter follows, as in "Why?" he asked.
_BEFORE, _AFTER = regex.compile(r"(?r)(?:«\s)?\S*"), regex.compile(r"\S*(?:\s[»:;?!]+)*")
_QUOTED = regex.compile(r" '(.+)'[;,]")
_INK = regex.compile(r"\S")


class Clause(NamedTuple):
    """A stretch that the model translates, or a span that stands by itself."""

    source: Range
    content: Sentence | Span
    match: Match | None = None

    @property
    def is_remembered(self) -> bool:
        """Whether its words are the memory's."""
        return self.match is not None and self.match.kind != "offered"

    @property
    def is_worded(self) -> bool:
        """As a number or an address is not, which needs no translation."""
        return isinstance(self.content, Sentence) or self.content.kind in ("memory", "name", "foreign", "term")


class Segment(NamedTuple):
    source: Range  # with the signs that touch it
    clauses: list[Clause]
    warnings: Sequence[str] = ()  # about its names

    @property
    def match(self) -> Match | None:
        """The weakest. It was only offered, unless the memory has translated every clause."""
        worded = [clause for clause in self.clauses if clause.is_worded]
        weakest = min((clause.match for clause in worded if clause.match), key=lambda own: own.percentage, default=None)
        if weakest is None or weakest.kind == "offered" or all(clause.is_remembered for clause in worded):
            return weakest
        share = max(end - start for (start, end), _, match in worded if match is weakest) / sum(
            end - start for (start, end), _, _ in worded
        )
        return weakest._replace(percentage=int(weakest.percentage * share), kind="offered")


def find_segments(draft: Draft, matches: Mapping[int, Match | None], breaks: Collection[int]) -> list[Segment]:
    """Those that have a letter. `matches` go by their starts. `breaks` are the offsets of marks, such as a <br>."""
    text = draft.text
    groups: list[list[Clause]] = []
    for clause in _clauses(draft, matches):
        if groups and not _are_apart(text, groups[-1][-1].source, clause.source, breaks):
            groups[-1].append(clause)
        else:
            groups.append([clause])
    segments, end = [], 0
    for group, limit in zip(groups, [*(group[0].source[0] for group in groups[1:]), len(text)], strict=False):
        start = _BEFORE.match(text, end, group[0].source[0]).start()
        end = _AFTER.match(text, group[-1].source[1], limit).end()
        if LETTERS.search(text, start, end):
            segments.append(Segment((start, end), group))
    return segments


def with_warnings(segments: Sequence[Segment], draft: Draft) -> list[Segment]:
    """Each takes those of the draft's warnings that quote one of its words."""
    warnings = {quoted[1]: own for own in draft.warnings + draft.doubtful_names() if (quoted := _QUOTED.search(own))}
    if not warnings:
        return list(segments)
    pattern = regex.compile(r"\b\L<words>\b", words=warnings)
    found = (dict.fromkeys(pattern.findall(draft.text, *segment.source)) for segment in segments)
    return [
        own._replace(warnings=[warnings[word] for word in words]) for own, words in zip(segments, found, strict=True)
    ]


def output_ranges(segments: Sequence[Segment], alignment: Alignment) -> list[Range]:
    """The signs around a sentence are copied one for one, though a French quotation mark brings a space."""
    blocks, spans = ({own.source: own.output for own in some} for some in (alignment.blocks, alignment.spans))
    source, text, ranges = alignment.source, alignment.text, []
    for (before, after), clauses, _ in segments:
        first, last = (
            (spans if isinstance(clause.content, Span) else blocks)[clause.source]
            for clause in (clauses[0], clauses[-1])
        )
        start, end = first[0], last[1]
        for _ in _INK.finditer(source, before, clauses[0].source[0]):
            start = next((at for at in range(start - 1, -1, -1) if not text[at].isspace()), start)
        for _ in _INK.finditer(source, clauses[-1].source[1], after):
            end = next((at + 1 for at in range(end, len(text)) if not text[at].isspace()), end)
        ranges.append((start, end))
    return ranges


def _clauses(draft: Draft, matches: Mapping[int, Match | None]) -> Iterator[Clause]:
    for source, sentence, spans in draft.parts:
        if sentence:
            yield Clause(source, sentence, sentence.match or matches.get(source[0]))
        else:
            worded = (span for span in spans if span.kind not in ("emoji", "symbol") or TAG in span.fill)
            yield from (Clause((span.start, span.end), span, matches.get(span.start)) for span in worded)


def _are_apart(text: str, first: Range, second: Range, breaks: Collection[int]) -> bool:
    if first[1] < second[0] and not LINE.fullmatch(text, first[1], second[0]):
        return True
    is_small = text[second[0]].islower()
    if ending := _ENDING.match(text, first[0], second[0]):
        return not (is_small and _GOES_ON.search(ending[0]))
    return not is_small and any(at in breaks for at in range(first[1], second[0] + 1))
