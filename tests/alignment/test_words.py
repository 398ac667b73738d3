"""The word aligner's arrays, against the textbook's loops."""

import random
from collections import Counter
from itertools import chain

import numpy as np
import pytest

from dragoman.text.word_alignment import SMOOTHING, Lexicon, Links, Sentences, align

SIZE, UNLINKED, ROUNDS, PSEUDO_COUNT = 12, 0.1, 4, 0.05
SOURCES = [random.Random(seed).choices(range(1, 6), k=1 + seed % 4) for seed in range(20)]
TARGETS = [[word + 5 for word in reversed(source)] + [11] * (at % 2) for at, source in enumerate(SOURCES)]
SIDES = SOURCES, TARGETS


def sentences(side):
    return Sentences(np.array([*chain(*side)]), np.cumsum([0, *map(len, side)]), SIZE)


def by_loops(directions, leave_one_out):
    """The weight of each link, under a flat prior."""
    links = [(n, i, j) for n, target in enumerate(TARGETS) for j in range(len(target)) for i in range(len(SOURCES[n]))]
    words = {(n, i, j): (SOURCES[n][i], TARGETS[n][j]) for n, i, j in links}
    shares = [{word: [*chain(*side)].count(word) / len([*chain(*side)]) for word in chain(*side)} for side in SIDES]
    weights = {}
    for _ in range(ROUNDS):
        counts, before, weights = Counter(), weights, dict.fromkeys(links, 1.0)
        for link, weight in before.items():
            counts[words[link]] += weight
        for given, explained in [(0, 1), (1, 0)][:directions]:
            likelihoods, totals = {}, Counter()
            for link, pair in words.items():
                total = sum(count for other, count in counts.items() if other[given] == pair[given])
                if leave_one_out:
                    likelihoods[link] = counts[pair] - before.get(link, 0) + PSEUDO_COUNT
                else:
                    likelihoods[link] = (
                        counts[pair] / (total + SMOOTHING) if before else shares[explained][pair[explained]]
                    )
                totals[link[0], link[1 + explained]] += likelihoods[link]
            for link, pair in words.items():
                total = totals[link[0], link[1 + explained]] + UNLINKED * shares[explained][pair[explained]]
                weights[link] *= (likelihoods[link] / total) ** (1 / directions)
    return list(weights.values())


@pytest.mark.parametrize("leave_one_out", [False, True])
@pytest.mark.parametrize("directions", [1, 2])
def test_it_gives_what_the_loops_give(directions, leave_one_out):
    links = Links(*map(sentences, SIDES))
    flat = [np.ones(len(links.sources))] * directions
    pseudo_counts = [PSEUDO_COUNT * ones for ones in flat if leave_one_out]
    weights = align(links, flat, UNLINKED, ROUNDS, leave_one_out=pseudo_counts).weights
    assert weights == pytest.approx(by_loops(directions, leave_one_out), abs=1e-5)


@pytest.mark.parametrize("size", [SIZE, 256_000])
def test_a_lexicon_takes_any_vocabulary_and_an_empty_batch(size):
    source = np.array([[1, 2], [2, 0], [1, 0]] * 5, np.int32) * (size // 4)
    lexicon = Lexicon.learn([(source, source)], size)
    assert lexicon.align(source[:1], source[:1, ::-1])[0].argmax(-1).tolist() == [1, 0]
    assert lexicon.align(source[:0], source[:0]).shape == (0, 2, 2)
