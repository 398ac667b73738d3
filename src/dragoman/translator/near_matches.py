"""Near matches steer a translation: their phrases and the model's are recombined, and the model has the last word.

Where no recombination is safe, or the model cannot score one, the match is only offered.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from statistics import fmean
from typing import NamedTuple

import numpy as np

from dragoman.backends import Backend, Candidate
from dragoman.backends.base import Pair, ScoredToken
from dragoman.checks import find_issues
from dragoman.checks.terms import find_term
from dragoman.content import Content
from dragoman.content.issues import has_error
from dragoman.content.serialiser import Labels
from dragoman.memory import Memory
from dragoman.memory.repair import Proposal, Repair
from dragoman.memory.tokens import Tokens, join
from dragoman.text.words import WORD
from dragoman.translator.lookup import NEAR_ENOUGH, UNUSABLE_MATCH, comparable, near_match
from dragoman.translator.restoring import translation_of
from dragoman.translator.segments import Segment, is_worded

AT_ONCE = 256  # segments
ATTENDED = 2  # matches that the model's attention helps to align
EDGE = ""  # as a token

# These are in the units of the search's score, and were chosen on validation data.
MODEL_LEAD = -2.0, 6.0  # of the model's own translation, where the match is whole and where nothing of it is left
REACH = 8.0  # A proposal further below the best is not worth the model's time.
LIKELIHOOD = 0.8  # the weight of the model's log-probability. It costs some BLEU, and saves much grammar.
USUAL_TOKEN = -0.8  # A log-probability that counts as nothing, lest the shortest win.
LEAST_OF_WORDING = -3.0  # the lowest that counts, where the match's wording is taken up again
DOUBT, STALE = 1.5, 3.0  # how much likelier a repair may be given the match's source: in all, and in one token
MOST_SURPRISE = 12.0  # the most that the model may find against the places where a proposal's phrases meet


class _Rival(NamedTuple):
    """A proposal for one segment, as a candidate."""

    segment: int  # its place among all
    repair: Repair
    proposal: Proposal
    pair: Pair
    vouched: set[tuple[str, str]]  # the neighbouring tokens in the matches' targets


def use_near_matches(segments: Sequence[Segment], memory: Memory, backend: Backend) -> list[Segment]:
    """The segments, each with the match that is offered, or with a recombination before the model's candidates."""
    done = [_with_offer(segment) for segment in segments]
    near = [at for at, segment in enumerate(done) if segment.nearest and _is_the_models(segment)]
    for first in range(0, len(near), AT_ONCE):
        repairs = {at: _repair(done[at], backend) for at in near[first : first + AT_ONCE]}
        repairs = {
            at: repair for at, repair in repairs.items() if repair.is_possible and repair.similarity >= NEAR_ENOUGH
        }
        for rival, scores in _winners(list(_rivals(repairs, done, memory, backend)), backend):
            segment = done[rival.segment]
            best = replace(rival.pair.target, score=fmean(token.log_probability for token in scores))
            ranks = range(max(len(part.candidates) for part in segment.parts))
            others = (
                Candidate(translation_of(segment, rank).content, fmean(p.at_rank(rank).score for p in segment.parts))
                for rank in ranks
            )
            match = near_match(segment.source, rival.repair.matches[0], "repaired")
            kept = tuple(issue for issue in segment.issues if issue.problem is UNUSABLE_MATCH)
            done[rival.segment] = replace(segment.answered([best, *others], match), issues=kept)
    return done


def _is_the_models(segment: Segment) -> bool:
    return is_worded(segment.source) and not any(part.is_remembered for part in segment.parts)


def _with_offer(segment: Segment) -> Segment:
    match = segment.nearest and _is_the_models(segment) and near_match(segment.source, segment.nearest[0], "offered")
    if not match or match.percentage < 100 * NEAR_ENOUGH:
        return segment
    return replace(segment, parts=tuple(replace(part, match=match) for part in segment.parts))


def _repair(segment: Segment, backend: Backend) -> Repair:
    source, translation = segment.source, translation_of(segment, 0).content
    found = ((term, find_term(term, translation.text, backend.languages.target)) for term in source.terms)
    terms = {source.spelt(term[:2]): translation.spelt(places[0]) for term, places in found if places}
    return Repair(comparable(source), comparable(translation), segment.nearest, terms, backend.languages)


def _pair(source: Tokens, target: Tokens, codes: Content) -> Pair:
    """Two rows of the memory's tokens as a backend takes them. `codes` is a content that has any markers in them."""
    return Pair(codes.with_text(join(source)), Candidate(codes.with_text(join(target))))


def _rivals(
    repairs: dict[int, Repair], segments: Sequence[Segment], memory: Memory, backend: Backend
) -> Iterator[_Rival]:
    rows = {at: repair.pairs[: 1 + ATTENDED] for at, repair in repairs.items()}
    matches = [_pair(*pair, segments[at].source) for at, pairs in rows.items() for pair in pairs[1:]]
    scored = backend.score(matches) if matches else ()
    if not any(scored):
        return
    scores = iter(scored)
    links = iter(backend.align([_pair(*pair, segments[at].source) for at, pairs in rows.items() for pair in pairs]))
    for at, repair in repairs.items():
        segment, source = segments[at], segments[at].source.without_formatting()
        vouched = {
            both for _ in rows[at][1:] for both in pairwise([EDGE, *(token.text for token in next(scores) or ())])
        }
        attention = [_between_tokens(next(links), *pair) for pair in rows[at]]
        concordance = memory.concordance(comparable(source), segment.nearest, segment.context)
        models, *others = repair.propose(concordance, attention)
        lead = MODEL_LEAD[0] * repair.similarity + MODEL_LEAD[1] * (1 - repair.similarity)
        found = [models._replace(score=models.score + lead), *others]
        least, labels = max(proposal.score for proposal in found) - REACH, Labels(source)
        rivals = []
        for proposal in (proposal for proposal in found if proposal.score > least):
            content = labels.parse(join(proposal.tokens))
            issues = find_issues(source, content, backend.languages)
            if proposal.is_models or not has_error(issues):
                pair = Pair(source, Candidate(content, issues=issues))
                rivals.append(_Rival(at, repair, proposal, pair, vouched))
        yield from rivals if any(map(_is_new, rivals)) else ()


def _winners(rivals: Sequence[_Rival], backend: Backend) -> Iterator[tuple[_Rival, list[ScoredToken]]]:
    """For each segment, the best rival that is safe, unless that is the model's translation as it stands."""

    def scores_of(pairs: Sequence[tuple[_Rival, Tokens]]) -> list[list[ScoredToken]]:
        asked = [_pair(source, rival.proposal.tokens, rival.pair.source) for rival, source in pairs]
        return [scores or [] for scores in (backend.score(asked) if asked else ())]

    scored = zip(rivals, scores_of([(rival, rival.repair.sentence) for rival in rivals]), strict=True)
    fluent = [
        (rival, scores)
        for rival, scores in scored
        if rival.proposal.is_models or _surprise(rival, scores) <= MOST_SURPRISE
    ]
    left = sorted(fluent, key=lambda entry: _merit(*entry))
    while left:
        best = {entry[0].segment: entry for entry in left}
        changed = [entry for entry in best.values() if _is_new(entry[0])]
        undecided = set()
        given_the_old = scores_of([(rival, rival.repair.old_sentence) for rival, _ in changed])
        for (rival, scores), old in zip(changed, given_the_old, strict=True):
            if rival.proposal.is_models or not _fits_the_old_source(scores, old, {token for token, _ in rival.vouched}):
                if not has_error(rival.pair.target.issues):
                    yield rival, scores
            else:
                undecided.add(rival.segment)
        left = [entry for entry in left if entry[0].segment in undecided and entry is not best[entry[0].segment]]


def _is_new(rival: _Rival) -> bool:
    return join(rival.proposal.tokens) != join(rival.repair.pairs[0][1])


def _unvouched(rival: _Rival, scores: Sequence[ScoredToken]) -> Iterator[tuple[float, bool]]:
    """For each token that is new in its place: its log-probability, and whether a match's wording opens with it."""
    tokens = [EDGE, *(token.text for token in scores), EDGE]
    for at, (_, log_probability) in enumerate(scores):
        if (tokens[at], tokens[at + 1]) not in rival.vouched:
            yield log_probability, (tokens[at + 1], tokens[at + 2]) in rival.vouched


def _merit(rival: _Rival, scores: Sequence[ScoredToken]) -> float:
    """The model judges only what is new. A translator's own wording is unlikely to it, and right all the same."""
    logs = (max(log, LEAST_OF_WORDING) if opens_wording else log for log, opens_wording in _unvouched(rival, scores))
    return rival.proposal.score + LIKELIHOOD * sum(log - USUAL_TOKEN for log in logs)


def _surprise(rival: _Rival, scores: Sequence[ScoredToken]) -> float:
    """How far the new tokens fall below those of a fluent sentence, in all. Word salad has several that fall far."""
    return sum(max(LEAST_OF_WORDING - log, 0) for log, _ in _unvouched(rival, scores))


def _fits_the_old_source(new: Sequence[ScoredToken], old: Sequence[ScoredToken], of_matches: set[str]) -> bool:
    """Whether it fits that better than its own: as a whole, since it lacks a new word, or in a token of an old one."""
    if len(old) != len(new):  # The two sources gave their codes different stand-ins.
        return sum(token.log_probability for token in old) - sum(token.log_probability for token in new) > DOUBT
    gains = [(before.log_probability - now.log_probability, now.text) for before, now in zip(old, new, strict=True)]
    return sum(gain for gain, _ in gains) > DOUBT or any(gain > STALE for gain, text in gains if text in of_matches)


def _between_tokens(links: np.ndarray | None, source: Tokens, target: Tokens) -> np.ndarray:
    """Links between words as links between the memory's tokens, (target, source). All are 0 if there are none."""
    of_source, of_target = map(_words_in_tokens, (source, target))
    if links is None or links.shape != (len(of_target), len(of_source)):
        return np.zeros((len(target), len(source)))
    return np.asarray((of_target.T @ links @ of_source).clip(max=1))


def _words_in_tokens(tokens: Tokens) -> np.ndarray:
    """(words, tokens)"""
    owners = [at for at, token in enumerate(tokens) for _ in token.space + token.text]
    words = list(WORD.finditer("".join(token.space + token.text for token in tokens)))
    belongs = np.zeros((len(words), len(tokens)))
    for row, word in zip(belongs, words, strict=True):
        row[owners[word.start() : word.end()]] = 1
    return belongs
