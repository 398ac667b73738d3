"""Which pairs are held out for validation. Their content decides: not their order, their direction or a seed.

Each sentence draws a lot, its hash, and a pair has the lower of its two. Pairs with low lots are held out, unless they
share a sentence with one that is not. More pairs can only lower the limit and add to the sharing, so a pair that has
been trained on is not held out when the corpus grows.

Here a pair is the two hashes of `hash_pairs`, and a corpus an array of them for each target language.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Self

import numpy as np

from dragoman.bundle import TRAINING, VALID, Bundle
from dragoman.evaluation.overlap import hash_pairs, hash_sentences, read_learnt

MOST_HELD_OUT, FEWEST_TO_SPLIT = 1000, 20
SHARES = 0.05, 0.1, 0.2, 0.4  # of the pairs. Each is tried only if the one before holds none out.


@dataclass(frozen=True)
class History:
    """What an earlier run did with its pairs."""

    learnt: np.ndarray = field(default_factory=lambda: hash_sentences([]))  # sentences
    validated: np.ndarray = field(default_factory=lambda: hash_pairs([]))  # pairs

    @classmethod
    def of_base(cls, base: Bundle, corpus: np.ndarray, notify: Callable[[str], None]) -> Self:
        learnt, validated = read_learnt(base.folder), validated_by(base)
        if learnt is not None:
            return cls(learnt, validated)
        # It has no record of the rest, but if its validation pairs are here, then so are those that it learnt.
        kept = among(corpus, validated)
        if kept.sum() > max(1, len(validated) * min(1, len(corpus) / max(1, base.manifest.pairs)) / 2):
            return cls(corpus[~kept].ravel(), validated)
        if not base.settings.is_published:
            notify("The base has no record of its training pairs. If it learnt these, validation scores are too high.")
        return cls()

    def has_learnt(self, pairs: np.ndarray) -> np.ndarray:
        """Either side counts, since a model of one direction is a good start for the other."""
        return np.asarray(np.isin(pairs, self.learnt).any(axis=1))


def validated_by(model: Bundle) -> np.ndarray:
    ways = model.each_way() if (model.folder / TRAINING / VALID).exists() else []
    return np.unique(np.sort(hash_pairs(pair for way in ways for pair in way.valid_pairs())), axis=0)


def among(pairs: np.ndarray, others: np.ndarray) -> np.ndarray:
    """Which of the pairs are among the others, either way round."""
    return np.isin(pairs.sum(axis=1), others.sum(axis=1))


def hold_out(corpus: Sequence[np.ndarray], history: History) -> list[np.ndarray]:
    """For each pair, whether it is held out. No sentence is on both sides of the split, whatever it is paired with."""
    lots = [_lots(pairs, history) for pairs in corpus]
    everything, ends = np.concatenate(corpus), np.cumsum([len(pairs) for pairs in corpus])[:-1]
    unseen = ~history.has_learnt(everything)
    shares = [0] * len(corpus)
    while True:
        low = [own < _limit(own, SHARES[share]) for own, share in zip(lots, shares, strict=True)]
        held = np.split(_sharing_nothing(everything, np.concatenate(low) & unseen), ends)
        wider = [min(share + (not own.any()), len(SHARES) - 1) for own, share in zip(held, shares, strict=True)]
        if wider == shares:
            return held
        shares = wider


def _lots(pairs: np.ndarray, history: History) -> np.ndarray:
    """Spread evenly from 0 to 1, but for the pairs of an earlier validation, which come first."""
    lots = 1 - (1 - pairs.min(axis=1) / 2.0**64) ** 2
    again = among(pairs, history.validated)
    return np.asarray(lots - again if again.sum() <= SHARES[-1] * len(pairs) else lots)


def _limit(lots: np.ndarray, share: float) -> float:
    if len(lots) < FEWEST_TO_SPLIT:
        return -np.inf
    return min(share, float(np.partition(lots, MOST_HELD_OUT)[MOST_HELD_OUT])) if len(lots) > MOST_HELD_OUT else share


def _sharing_nothing(pairs: np.ndarray, held: np.ndarray) -> np.ndarray:
    """A pair that shares a sentence with a training pair becomes one, and may bring others along."""
    held, joined = held.copy(), ~held
    while joined.any():
        rows = np.flatnonzero(held)
        sharing = rows[np.isin(pairs[rows], pairs[joined]).any(axis=1)]
        joined = np.zeros_like(held)
        joined[sharing], held[sharing] = True, False
    return held
