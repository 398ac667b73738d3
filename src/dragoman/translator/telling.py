"""From results to what the caller is told: translations, warnings, confidence and reasons, and which word is which."""

import math
from collections.abc import Iterator, Sequence
from functools import cache
from statistics import fmean

import numpy as np

from dragoman.backends import Backend
from dragoman.backends.base import Judgement, Pair
from dragoman.content import Content, Issue, Problem, Range
from dragoman.content.passages import Passage, TranslatedSentence
from dragoman.content.serialiser import Labels
from dragoman.memory.tokens import marked_differences
from dragoman.text.words import WORD
from dragoman.translator.lookup import comparable
from dragoman.translator.placing import word_links
from dragoman.translator.restoring import Result, in_plain_text
from dragoman.translator.segments import Segment, is_worded
from dragoman.translator.translation import Query, Translation, WordLink, links_of

NOTHING_TO_TRANSLATE = Problem("nothing", "there was nothing for the model to translate", "remark", 0.8)
RECOMBINED = Problem("recombined", "the words that differ from a match of {0}% were translated anew", "remark", 0.95)
OFFERED = Problem("offered", "the memory has a match of {0}%, which differs in the marked words: {1}", "remark", 1.0)

ADAPTED = 0.95  # the confidence in an adapted match
UNJUDGED = 0.8  # that in a translation which passes the checks, by a model that cannot judge it
FAILED = 0.2  # An issue that leaves no more confidence than this shows that there is no translation.
ASSESSED_TOGETHER = 256  # texts: enough to fill the model's batches, and few enough to wait for
NOTABLE = 0.3  # the share of a word's links that makes a second source word worth naming


def translations(
    queries: Sequence[Query], results: Sequence[Result], backend: Backend, explain: bool
) -> list[Translation]:
    """One for each result. The model judges their sentences when the first of a batch is asked for its confidence."""

    @cache
    def batch(first: int, rank: int) -> list[list[TranslatedSentence]]:
        return assess(results[first : first + ASSESSED_TOGETHER], rank, backend)

    @cache
    def scores(first: int, rank: int) -> list[float]:
        return _scores(results[first : first + ASSESSED_TOGETHER], rank, backend)

    def translation(index: int, rank: int) -> Translation:
        made, place = Translation(str(results[index].outputs[rank].content)), index % ASSESSED_TOGETHER
        made._assess = lambda: batch(index - place, rank)[place]
        made._score = lambda: scores(index - place, rank)[place]
        return made

    ranked = [[translation(at, rank) for rank in range(len(result.outputs))] for at, result in enumerate(results)]
    for rank in range(max(map(len, ranked), default=0)):
        judged, aligned = (
            [at for at, query in enumerate(queries) if getattr(query, wish) and rank < len(ranked[at])]
            for wish in ("assess", "align")
        )
        for at, found in zip(judged, assess([results[at] for at in judged], rank, backend), strict=True):
            ranked[at][rank].sentences = found
        for at, links in zip(aligned, _links([results[at] for at in aligned], rank, backend), strict=True):
            links_of(ranked[at][rank]).extend(links)
    asked = [[pair for s in result.segments for pair in _models_pairs(s, 0)] for result in results if explain]
    explanations = iter(backend.explain([pair for pairs in asked for pair in pairs]) if explain else ())
    for at, (best, *others) in enumerate(ranked):
        best.alternatives, best.warnings = others, warnings_of(results[at])
        best.repairs = [repair for segment in results[at].segments for part in segment.parts for repair in part.repairs]
        best.explanation = [next(explanations) for _ in asked[at]] if explain else []
    return [best for best, *_ in ranked]


def passages(results: Sequence[Result], backend: Backend, judge: bool, has_memory: bool) -> list[Passage]:
    """One for each result."""
    sentences = assess(results, 0, backend) if judge else [[] for _ in results]
    return [
        Passage(
            result.outputs[0].content,
            matches=[segment.match for segment in result.segments] * has_memory,
            sentences=judged,
            warnings=[f"{result.source.spelt((0, 200)).strip()[:40]!r}: {warning}" for warning in warnings_of(result)],
            has_failed=any(issue.problem.confidence <= FAILED for issue in _warned_of(result)),
        )
        for result, judged in zip(results, sentences, strict=True)
    ]


def warnings_of(result: Result) -> list[str]:
    """The warnings and errors that are left in its best translation, in words."""
    return list(dict.fromkeys(issue.worded("page") for issue in _warned_of(result)))


def _warned_of(result: Result) -> Iterator[Issue]:
    issues = (issue for segment in result.segments for issue in result.issues(segment))
    return (issue for issue in issues if issue.problem.severity in ("warning", "error"))


def assess(results: Sequence[Result], rank: int, backend: Backend) -> list[list[TranslatedSentence]]:
    """The sentences of each result's translation of that rank, each with its confidence and its reasons for doubt."""
    asked = [_models_pairs(segment, rank) for result in results for segment in result.segments]
    judgements = iter(backend.judge(worded) if (worded := [pairs for pairs in asked if pairs]) else ())
    judged = iter([next(judgements) or Judgement(UNJUDGED) if pairs else None for pairs in asked])
    assessed = []
    for result in results:
        content, places = result.outputs[min(rank, len(result.outputs) - 1)]
        sources = _with_tags(result.source, [segment.range for segment in result.segments])
        sentences = []
        targets = _with_tags(content, places)
        for segment, place, read, written in zip(result.segments, places, sources, targets, strict=True):
            labels = Labels(segment.source)
            confidence, issues, features, origin = _judgement(segment, next(judged), result.issues(segment, rank))
            repairs = [repair for part in segment.parts for repair in part.repairs]
            reasons = list(dict.fromkeys([*(issue.worded("page") for issue in issues), *repairs]))
            texts = labels.spell(segment.source), labels.spell(_as_the_source(content, place, segment.source))
            sentences.append(
                TranslatedSentence(*texts, *written, *read, confidence, reasons, segment.match, origin, features)
            )
        assessed.append(sentences)
    return assessed


def _scores(results: Sequence[Result], rank: int, backend: Backend) -> list[float]:
    """The mean score of each result's parts. The backend now scores those that it left unscored as it wrote them."""
    parts = [[pair for segment in result.segments for pair in _models_pairs(segment, rank)] for result in results]
    unscored = [pair for pairs in parts for pair in pairs if math.isnan(pair.target.score)]
    forced = iter(backend.score(unscored) if unscored else ())

    def score_of(pair: Pair) -> float:
        if not math.isnan(pair.target.score):
            return pair.target.score
        return fmean([token.log_probability for token in next(forced) or ()] or [0.0])

    return [fmean([*map(score_of, pairs)] or [0.0]) for pairs in parts]


def _models_pairs(segment: Segment, rank: int) -> list[Pair]:
    """The parts whose words the model chose, with their candidates: not exact or adapted matches, terms and codes."""
    return [
        Pair(part.source, part.at_rank(rank))
        for part in segment.parts
        if is_worded(part.source) and not (part.match and part.match.kind in ("exact", "adapted"))
    ]


def _judgement(segment: Segment, judged: Judgement | None, issues: list[Issue]) -> Judgement:
    """The model's judgement, if it wrote the segment, held down by the gravest of all the issues, which comes first."""
    match, whole = segment.match, segment.range
    if judged is None and match:
        judged = Judgement(1.0, origin="memory") if match.kind == "exact" else Judgement(ADAPTED, origin="near match")
    elif judged is None:
        judged = (
            Judgement(1.0, origin="glossary")
            if segment.source.terms
            else Judgement(1.0, (NOTHING_TO_TRANSLATE.at(whole),), origin="copied")
        )
    elif match and match.kind == "repaired":
        judged = judged._replace(
            issues=(RECOMBINED.at(whole, match.percentage), *judged.issues), origin="near match", features={}
        )
    elif match:
        marked = marked_differences(match.source, comparable(segment.source))
        judged = judged._replace(issues=(*judged.issues, OFFERED.at(whole, match.percentage, marked)))
    ordered = sorted([*issues, *judged.issues], key=lambda issue: issue.problem.confidence)
    confidence = min([judged.confidence, *(issue.problem.confidence for issue in ordered)])
    return judged._replace(confidence=confidence, issues=tuple(ordered))


def _as_the_source(content: Content, place: Range, source: Content) -> Content:
    """A segment's translation, with just the formatting that its source has, wherever at its edges that has gone."""
    if not content.codes:
        return content.slice(place)
    wanted = {code for _, code in source.codes}
    codes = (
        (at - place[0], code)
        for at, code in content.codes_at(place)
        if code in wanted or (code.kind == "word" and at < place[1])
    )
    return Content(content.text[place[0] : place[1]], tuple(codes))


def _with_tags(content: Content, places: Sequence[Range]) -> list[Range]:
    """The ranges in plain text, each with the inline tags at its edges that its slice has."""
    plain = in_plain_text(content, places)
    if not content.has_formatting:
        return plain
    widened = []
    for (start, end), place in zip(plain, places, strict=True):
        tags = [
            (at, len(code.spelling)) for at, code in content.slice(place).codes if code.is_inline and code.is_formatting
        ]
        widened.append(
            (start - sum(n for at, n in tags if not at), end + sum(n for at, n in tags if at == place[1] - place[0]))
        )
    return widened


def _links(results: Sequence[Result], rank: int, backend: Backend) -> Iterator[list[WordLink]]:
    """For each result, which word of its translation comes from which word of its source."""
    parts = [part for result in results for segment in result.segments for part in segment.parts]
    pairs = [Pair(part.source.without_formatting(), part.at_rank(rank)) for part in parts]
    aligned = iter(backend.align(pairs) if pairs else ())
    for result in results:
        content, places = result.outputs[rank]
        found: list[tuple[Range, Range]] = []
        for segment, place in zip(result.segments, places, strict=True):
            # Typography changes the signs between words, so the words are found again by counting.
            words = [word.span() for word in WORD.finditer(content.text, *place)]
            gaps, row = segment.source.gaps([part.range for part in segment.parts]), 0
            for part, gap in zip(segment.parts, gaps, strict=False):
                row += len(WORD.findall(gap.text))
                start = segment.range[0] + part.range[0]
                sources = [(start + word.start(), start + word.end()) for word in WORD.finditer(part.source.text)]
                links, _ = word_links(part.source, part.at_rank(rank).content, next(aligned), backend.languages.target)
                for target, shares in zip(words[row:], links, strict=False):
                    notable = np.flatnonzero((shares >= min(shares.max(initial=0), NOTABLE)) & (shares > 0))
                    found += ((sources[column], target) for column in notable)
                row += len(links)
        sides = (
            in_plain_text(result.source, [link[0] for link in found]),
            in_plain_text(content, [link[1] for link in found]),
        )
        yield list(map(WordLink, *sides))
