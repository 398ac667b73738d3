"""Puts a passage together again from its segments' translations and whatever lay between them."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import regex

from dragoman.content import Content, Edit, Issue, Range, moved
from dragoman.content.passages import Passage
from dragoman.languages import UNSPACED, LanguagePair
from dragoman.text.words import has_curly_marks
from dragoman.translator.segments import Segment
from dragoman.translator.typography import is_unspaced_after, typeset

_OPENS_SPACED = regex.compile(rf"""["“„«(¿¡]?(?![{UNSPACED}])[\w\p{{Co}}]""")
_UNNUMBERED = re.compile(r"%[-+#0-9.]*(?:l{0,2}[diu]|[sfeEgGxXc@])"), re.compile(r"\{(?:[!:][^{}]*)?\}")


class Output(NamedTuple):
    """One translation of a passage."""

    content: Content
    places: list[Range]  # of each segment's translation


class Result(NamedTuple):
    """A passage with all that became of it."""

    source: Content
    segments: Sequence[Segment]
    outputs: list[Output]  # the best first

    def issues(self, segment: Segment, rank: int = 0) -> list[Issue]:
        """Those of one of its segments in the output of that rank, with their ranges in the passage."""
        of_parts = (issue.shifted(part.range[0]) for part in segment.parts for issue in part.at_rank(rank).issues)
        return [issue.shifted(segment.range[0]) for issue in (*segment.issues, *of_parts)]


def restore(passage: Passage, segments: Sequence[Segment], languages: LanguagePair, n_best: int) -> Result:
    """Up to `n_best` translations of the passage. The second has each part's second candidate, and so on."""
    source, outputs = passage.content, []
    is_curly = has_curly_marks(source.text) if passage.curly is None else passage.curly
    for rank in range(min(n_best, max((len(part.candidates) for s in segments for part in s.parts), default=1))):
        targets = [_typeset(segment, rank, source.text, languages, is_curly) for segment in segments]
        content, places = _replaced(source, [segment.range for segment in segments], targets)
        outputs.append(Output(_with_arguments_numbered(content, source), places))
    return Result(source, segments, outputs)


def translation_of(segment: Segment, rank: int) -> Output:
    """The segment with each part's candidate of that rank in its place, and where those stand."""
    parts = segment.parts
    return _replaced(segment.source, [part.range for part in parts], [part.at_rank(rank).content for part in parts])


def _typeset(segment: Segment, rank: int, passage: str, languages: LanguagePair, is_curly: bool) -> Content:
    """Its translation in the target's typography. What a person wrote for the very same source stays as it is."""
    content, places = translation_of(segment, rank)
    edits = typeset(content.text, segment.source.text, passage, languages, is_curly)
    for part, (start, end) in zip(segment.parts, places, strict=True) if edits else ():
        if part.match and part.match.kind == "exact":
            edits = [edit for edit in edits if edit.end <= start or end <= edit.start]
    return content.edited(edits)


def _replaced(source: Content, places: Sequence[Range], targets: Sequence[Content]) -> Output:
    """The source with the targets at those places. Between two, there is a space if their script has spaces."""
    if len(places) == 1 and places[0] == (0, len(source.text)) and not source.codes:
        return Output(targets[0], [(0, len(targets[0].text))])
    pieces, new, length = [], [], 0
    gaps = source.gaps(places)
    for at, (gap, target) in enumerate(zip(gaps, targets, strict=False)):
        before = targets[at - 1].text if at else ""
        if gap.text and not gap.text.strip(" ") and is_unspaced_after(before):
            gap = gap.edited([Edit(0, len(gap.text), "")])
        elif before and not gap.text and _OPENS_SPACED.match(target.text) and not is_unspaced_after(before):
            gap = Content.join([gap, Content(" ")])
        pieces += [gap, target]
        length += len(gap.text) + len(target.text)
        new.append((length - len(target.text), length))
    return Output(Content.join([*pieces, gaps[-1]]), new)


def _with_arguments_numbered(target: Content, source: Content) -> Content:
    """Inline placeholders that a program fills in their order get numbers if they have changed places: %2$s, {1}."""
    for first, pattern in zip((1, 0), _UNNUMBERED, strict=True) if len(target.codes) > 1 else ():
        before, after = (
            [code for _, code in c.codes if code.is_inline and pattern.fullmatch(code.spelling)]
            for c in (source, target)
        )
        if before != after and sorted(code.key for code in before) == sorted(code.key for code in after):
            numbered = {
                code: f"{code.spelling[0]}{number}{'$' * first}{code.spelling[1:]}"
                for number, code in enumerate(before, first)
            }
            codes = (
                (at, replace(code, spelling=numbered[code]) if code in numbered and code.is_inline else code)
                for at, code in target.codes
            )
            target = replace(target, codes=tuple(codes))
    return target


def in_plain_text(content: Content, places: Sequence[Range]) -> list[Range]:
    """Ranges of a content's text, as ranges of the plain text that spells its inline codes out."""
    move = moved(content.spelling_edits())
    return [(move(start, True), move(end, False)) for start, end in places]
