"""Near matches steer the translation: their phrases and the model's are recombined, and the model has the last word."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from statistics import fmean
from typing import NamedTuple

from dragoman.engines.base import Tokens
from dragoman.memory.repair import Proposal
from dragoman.memory.tokens import join
from dragoman.translator.draft import Draft
from dragoman.translator.forcing import ForcedPair, forced_links, forced_scores
from dragoman.translator.lookup import has_same_slots
from dragoman.translator.sentence import Candidate, CheckedSearch
from dragoman.translator.stretch import Stretch

AT_ONCE = 256  # stretches
ATTENDED = 2  # matches that the model's attention helps to align
EDGE = -1  # as a token

# These are in the units of the search's score, and were chosen on validation data.
OWN_LEAD = -2.0, 6.0  # of the model's own translation, where the match is whole and where nothing of it is left
REACH = 8.0  # A proposal further below the best is not worth the model's time.
LIKELIHOOD = 0.8  # the weight of the model's log-probability. It costs some BLEU, and saves much grammar.
USUAL_TOKEN = -0.8  # A log-probability that counts as nothing, lest the shortest win.
LEAST_OF_WORDING = -3.0  # the lowest that counts, where the match's wording is taken up again
DOUBT, STALE = 1.5, 3.0  # how much likelier a repair may be given the match's source: in all, and in one token


class _Rival(NamedTuple):
    stretch: Stretch
    proposal: Proposal
    pair: ForcedPair
    vouched: set[tuple[int, int]]  # the pairs of tokens in the matches' targets


def steer(drafts: Sequence[Draft], search: CheckedSearch) -> None:
    """Once the model has translated them."""
    places = [(draft, place) for draft in drafts for place in draft.near_places()]
    for first in range(0, len(places), AT_ONCE):
        stretches = [Stretch(*own) for own in places[first : first + AT_ONCE]]
        stretches = [stretch for stretch in stretches if not stretch.adapt()]
        for stretch in stretches:
            stretch.offer()
        _choose(list(_rivals([stretch for stretch in stretches if stretch.can_be_repaired], search)), search)


def _rivals(stretches: Sequence[Stretch], search: CheckedSearch) -> Iterator[_Rival]:
    attended = [[ForcedPair(*pair, search) for pair in s.repair.pairs[: 1 + ATTENDED]] for s in stretches]
    links = iter(forced_links([pair for own in attended for pair in own], search))
    for stretch, pairs in zip(stretches, attended, strict=True):
        repair, vouched = stretch.repair, {both for pair in pairs[1:] for both in pairwise([EDGE, *pair.target, EDGE])}
        attention = [next(links) for _ in pairs]
        own, *others = repair.propose(stretch.concordance(), attention, search.bundle.direction[:2], search.orthography)
        lead = OWN_LEAD[0] * repair.similarity + OWN_LEAD[1] * (1 - repair.similarity)
        found = [
            own._replace(score=own.score + lead),
            *(p for p in others if has_same_slots(stretch.source, join(p.tokens))),
        ]
        least = max(proposal.score for proposal in found) - REACH
        found = [proposal for proposal in found if proposal.score > least]
        if any(join(proposal.tokens) != stretch.own for proposal in found):
            yield from (_Rival(stretch, p, ForcedPair(repair.sentence, p.tokens, search), vouched) for p in found)


def _choose(rivals: Sequence[_Rival], search: CheckedSearch) -> None:
    """For each stretch, the best that does not prove to be a translation of the match's source."""
    scored = zip(rivals, forced_scores([rival.pair for rival in rivals], search), strict=True)
    left = sorted(scored, key=lambda entry: _merit(*entry))
    while left:
        best = {entry[0].stretch: entry for entry in left}
        changed = [entry for stretch, entry in best.items() if join(entry[0].proposal.tokens) != stretch.own]
        olds = [ForcedPair(rival.stretch.repair.old_sentence, rival.proposal.tokens, search) for rival, _ in changed]
        undecided = set()
        for ((stretch, proposal, pair, vouched), scores), old in zip(changed, forced_scores(olds, search), strict=True):
            if proposal.is_own or not _fits_the_old_source(pair.target, scores, old, {token for token, _ in vouched}):
                stretch.accept(Candidate(join(proposal.tokens), fmean(scores), pair.target, []), pair.sentence.tokens)
            else:
                undecided.add(stretch)
        left = [entry for entry in left if entry[0].stretch in undecided and entry is not best[entry[0].stretch]]


def _merit(rival: _Rival, scores: Sequence[float]) -> float:
    """The model judges only what is new. A translator's own wording is unlikely to it, and right all the same."""
    tokens, likelihood = [EDGE, *rival.pair.target, EDGE, EDGE], 0.0
    for at, score in enumerate(scores):
        if (tokens[at], tokens[at + 1]) not in rival.vouched:
            opens_wording = (tokens[at + 1], tokens[at + 2]) in rival.vouched
            likelihood += (max(score, LEAST_OF_WORDING) if opens_wording else score) - USUAL_TOKEN
    return rival.proposal.score + LIKELIHOOD * likelihood


def _fits_the_old_source(tokens: Tokens, new: Sequence[float], old: Sequence[float], of_matches: set[int]) -> bool:
    """Better than its own: as a whole, since it lacks a new word, or in a token that is left of an old one."""
    if len(old) != len(new):  # The two sources gave their codes different stand-ins.
        return sum(old) - sum(new) > DOUBT
    gains = [before - now for before, now in zip(old, new, strict=True)]
    return sum(gains) > DOUBT or any(g > STALE for g, token in zip(gains, tokens, strict=False) if token in of_matches)
