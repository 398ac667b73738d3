"""In which order the words of a sentence are to be translated, as the examples suggest."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import pairwise
from statistics import fmean
from typing import NamedTuple

from dragoman.memory.phrases import LinkedExample, embeddings
from dragoman.memory.tokens import Tokens

Order = dict[int, float]  # for tokens of the sentence, where their translations stand


class Guide(NamedTuple):
    trust: float
    predecessors: list[int]  # for each token of the sentence, a bit for each that comes before it

    def before(self, covered: int) -> int:
        """The other tokens that come before any of these."""
        earlier = 0
        for at, own in enumerate(self.predecessors):
            earlier |= own * (covered >> at & 1)
        return earlier & ~covered


def guides(sentence: Tokens, examples: Sequence[LinkedExample]) -> list[Guide]:
    """The sentence itself, the model's translation, and the two nearest matches."""
    own = _order(sentence, next(example for example in examples if example.is_draft))
    orders = [(1.0, {at: float(at) for at in range(len(sentence))}), (1.0, own)]
    for match in [example for example in examples if example.is_match][:2]:
        orders.append((match.similarity, _with_the_rest(_order(sentence, match), own)))
    return [Guide(trust, _predecessors(order, len(sentence))) for trust, order in orders]


def _order(sentence: Tokens, example: LinkedExample) -> Order:
    """A word that the example has another for stands where that does."""
    places = defaultdict(list)
    for at, linked in enumerate(example.pair.links):
        for place in linked:
            places[place].append(at)
    shared = sorted(next(embeddings(sentence, example)).items())
    order = {at: fmean(places[place]) for place, at in shared if place in places}
    for (old_start, start), (old_end, end) in pairwise([(-1, -1), *shared, (len(example.pair.source), len(sentence))]):
        if replaced := [at for place in range(old_start + 1, old_end) for at in places.get(place, ())]:
            order |= dict.fromkeys(range(start + 1, end), fmean(replaced))
    return order


def _with_the_rest(order: Order, own: Order) -> Order:
    """A word that the match lacks goes before the one that it precedes in the model's translation."""
    whole, following = dict(order), max(order.values(), default=0.0) + 1
    for at in sorted(own, key=lambda at: -own[at]):
        following = whole.setdefault(at, following - 0.01)
    return whole


def _predecessors(order: Order, size: int) -> list[int]:
    return [sum(1 << other for other, place in order.items() if place < order.get(at, -9)) for at in range(size)]
