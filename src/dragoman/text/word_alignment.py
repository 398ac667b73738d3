"""Which words translate which, learnt from sentence pairs by IBM's expectation-maximisation (Brown et al. 1993).

A word is an entry of the vocabulary, a token is one occurrence of it, and a link joins a source token to a target token
of the same pair. Shapes: V words, N tokens, L links; B batch, S source, T target.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

SMOOTHING = 0.5  # It keeps a rare word from claiming every token of its few sentences.


def spread(starts: np.ndarray, ends: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each member of each range, after that range's number: [5, 2] to [7, 3] gives [0, 0, 1] and [5, 6, 2]."""
    sizes = ends - starts
    owners = np.repeat(np.arange(len(sizes)), sizes)
    return owners, np.arange(len(owners)) + (ends - np.cumsum(sizes))[owners]


def normalised(scores: np.ndarray, groups: np.ndarray, rest: np.ndarray | float = 0.0) -> np.ndarray:
    """Each score as a share of its group's total, to which `rest` is added."""
    return np.asarray(scores / (np.bincount(groups, scores, np.size(rest)) + rest).astype(np.float32)[groups])


@dataclass(frozen=True)
class Sentences:
    """The tokens of one language, end to end. Sentence i has the words `ids[starts[i]:starts[i + 1]]`."""

    ids: np.ndarray
    starts: np.ndarray
    vocabulary: int  # its size, which is the same for both languages

    def __len__(self) -> int:
        return len(self.starts) - 1

    @cached_property
    def sizes(self) -> np.ndarray:
        return np.diff(self.starts)

    @cached_property
    def sentences(self) -> np.ndarray:
        """(N): the sentence that each token is in."""
        return np.repeat(np.arange(len(self)), self.sizes)

    @cached_property
    def counts(self) -> np.ndarray:
        """(V): how often each word occurs."""
        return np.bincount(self.ids, minlength=self.vocabulary)

    @cached_property
    def shares(self) -> np.ndarray:
        """(V): each word's probability, when nothing is known of the sentence."""
        return (np.maximum(self.counts, 1) / max(len(self.ids), 1)).astype(np.float32)


class Links:
    """Every link that some pairs could have: token `sources[n]` to token `targets[n]`, in the order of the targets."""

    def __init__(self, source: Sentences, target: Sentences) -> None:
        self.source, self.target = source, target
        self.targets, self.sources = spread(source.starts[target.sentences], source.starts[target.sentences + 1])

    def keys(self) -> np.ndarray:
        """(L): one number for each link's two words. `divmod` by the size of the vocabulary gives them back."""
        size = self.source.vocabulary
        keys = (self.source.ids * size)[self.sources] + self.target.ids[self.targets]
        return np.asarray(keys, np.int32 if size**2 < 2**31 else np.int64)  # Sorting them takes most of the memory.

    def nearness(self, tension: float) -> np.ndarray:
        """(L): 1 on the diagonal of a pair. The greater the tension, the more sharply it falls away from there."""
        source, target = (
            ((np.arange(len(it.ids)) - it.starts[it.sentences] + 0.5) / it.sizes[it.sentences]).astype(np.float32)
            for it in (self.source, self.target)
        )
        return np.asarray(np.exp(-tension * np.abs(source[self.sources] - target[self.targets])))


class Alignment(NamedTuple):
    """What `align` has learnt. A list has an array for each direction, from source to target first."""

    keys: np.ndarray  # sorted: each two words that meet
    entries: np.ndarray  # (L): the place of each link's words among the keys
    tables: list[np.ndarray]  # for each key, the probability of one word given the other; empty if one was left out
    posteriors: list[np.ndarray]  # (L): the probability that each link is real
    weights: np.ndarray  # (L): the geometric mean of the posteriors


def align(
    links: Links,
    priors: Sequence[np.ndarray],
    unlinked: float,
    rounds: int,
    reweigh: Callable[[np.ndarray], np.ndarray] | None = None,
    leave_one_out: Sequence[np.ndarray] = (),
) -> Alignment:
    """Weighs the links by the probabilities so far, counts the weights for new probabilities, and repeats.

    `priors` has one array (L) for a model from source to target, or two for both directions, which are then trained to
    agree (Liang et al. 2006). `unlinked` is the prior for a token that translates nothing. `reweigh` turns one
    round's weights into factors for the next one's priors.

    `leave_one_out` gives each direction's pseudo-counts (L). A link is then judged by those and by the other links of
    its two words, as a bare count: it is for the prior to divide by how often the given word occurs elsewhere.
    """
    keys, entries = np.unique(links.keys(), return_inverse=True)
    directions = [(links.target, links.targets), (links.source, links.sources)][: len(priors)]
    given_words = np.divmod(keys, links.source.vocabulary)[: len(priors)]
    likelihoods = leave_one_out or [side.shares[side.ids][tokens] for side, tokens in directions]
    current, tables = priors, []
    for _ in range(rounds):
        # Expectation: each token is shared out among its links, and the chance that it has none.
        posteriors = [
            normalised(prior * likelihood, tokens, unlinked * side.shares[side.ids])
            for prior, likelihood, (side, tokens) in zip(current, likelihoods, directions, strict=True)
        ]
        weights = np.sqrt(posteriors[0] * posteriors[1]) if len(priors) > 1 else posteriors[0]
        # Maximisation: one word translates as another as often as the two were linked.
        counts = np.bincount(entries, weights).astype(np.float32)
        if leave_one_out:
            elsewhere = (counts[entries] - weights).clip(min=0)
            likelihoods = [elsewhere + pseudo_counts for pseudo_counts in leave_one_out]
        else:
            tables = [normalised(counts, words, SMOOTHING) for words in given_words]
            likelihoods = [table[entries] for table in tables]
        if reweigh:
            factors = reweigh(weights)
            current = [prior * factors for prior in priors]
    return Alignment(keys, entries, tables, posteriors, weights)


@dataclass(frozen=True)
class Lexicon:
    """A model of subwords with a prior for the diagonal (Dyer et al. 2013). It takes batches of ids, padded with 0."""

    ROUNDS, TENSION, UNLINKED = 5, 4.0, 0.08
    LEAST = 1e-3  # Less likely translations are forgotten.

    keys: np.ndarray  # sorted; each stands for a source word and a target word
    probabilities: np.ndarray  # for each key: of that target word, given that source word
    background: np.ndarray  # (V): of each target word, given none

    @classmethod
    def learn(cls, batches: Sequence[tuple[np.ndarray, np.ndarray]], size: int) -> Self:
        links, prior = cls._links_and_prior(batches, size)
        keys, _, (probabilities,), *_ = align(links, [prior], cls.UNLINKED, cls.ROUNDS)
        kept = probabilities >= min(cls.LEAST, probabilities.max())
        return cls(keys[kept], probabilities[kept], links.target.shares)

    def align(self, source: np.ndarray, target: np.ndarray) -> np.ndarray:
        """(B, T, S). What a row lacks of 1 is the chance that its token translates nothing, or that it is unknown."""
        links, prior = self._links_and_prior([(source, target)], len(self.background))
        places = np.searchsorted(self.keys, wanted := links.keys()).clip(max=len(self.keys) - 1)
        joint = prior * self.probabilities[places] * (self.keys[places] == wanted)
        real = (target > 0)[:, :, None] & (source > 0)[:, None]
        posteriors = np.zeros(real.shape, np.float32)
        posteriors[real] = normalised(joint, links.targets, self.UNLINKED * self.background[links.target.ids])
        return posteriors

    @classmethod
    def _links_and_prior(cls, batches: Sequence[tuple[np.ndarray, np.ndarray]], size: int) -> tuple[Links, np.ndarray]:
        def unpadded(*side: np.ndarray) -> Sentences:
            starts = np.concatenate([[0], *((batch > 0).sum(1) for batch in side)]).cumsum()
            return Sentences(np.concatenate([batch[batch > 0] for batch in side], dtype=np.int64), starts, size)

        links = Links(*map(unpadded, *batches))
        return links, (1 - cls.UNLINKED) * normalised(links.nearness(cls.TENSION), links.targets)
