"""Near matches steer the translation: their phrases and the model's are recombined, and the model has the last word."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from statistics import fmean
from typing import NamedTuple

from dragoman.memory.repair import Proposal
from dragoman.memory.tokens import join
from dragoman.translator.draft import Draft
from dragoman.translator.forcing import ForcedPair, forced_links, forced_scores
from dragoman.translator.lookup import has_same_slots
from dragoman.translator.sentence import Candidate, CheckedSearch
from dragoman.translator.stretch import Stretch

AT_ONCE = 256  # stretches
ATTENDED = 2  # matches that the model's attention helps to align

# These are in the units of the search's score, and were chosen on validation data.
OWN_LEAD = -2.0, 6.0  # of the model's own translation, where the match is whole and where nothing of it is left
REACH = 6.0  # A proposal further below the best is not worth the model's time.
LIKELIHOOD = 0.5  # the weight of the model's log-probability. It costs some BLEU, and saves much grammar.
USUAL_TOKEN = -0.8  # A log-probability that counts as nothing, lest the shortest win.
DOUBT = 1.5  # in log-probability: how much better a repair may fit the match's source than its own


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
        repair, vouched = stretch.repair, {both for pair in pairs[1:] for both in pairwise([-1, *pair.target, -1])}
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
    scored = zip(rivals, forced_scores([rival.pair for rival in rivals], search), strict=True)
    best = {rival.stretch: (rival, scores) for rival, scores in sorted(scored, key=lambda entry: _merit(*entry))}
    changed = [(rival, scores) for rival, scores in best.values() if join(rival.proposal.tokens) != rival.stretch.own]
    # What translates the match's source better than its own has kept a word of that, or lacks a new one.
    olds = [ForcedPair(rival.stretch.repair.old_sentence, rival.proposal.tokens, search) for rival, _ in changed]
    for ((stretch, proposal, pair, _), scores), old in zip(changed, forced_scores(olds, search), strict=True):
        if proposal.is_own or sum(old) - sum(scores) < DOUBT:
            stretch.accept(Candidate(join(proposal.tokens), fmean(scores), pair.target, []), pair.sentence.tokens)


def _merit(rival: _Rival, scores: Sequence[float]) -> float:
    """The model judges only what is new. A translator's own wording is unlikely to it, and right all the same."""
    tokens = pairwise([-1, *rival.pair.target, -1])
    new = (score - USUAL_TOKEN for score, both in zip(scores, tokens, strict=True) if both not in rival.vouched)
    return rival.proposal.score + LIKELIHOOD * sum(new)
