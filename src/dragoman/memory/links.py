"""Which words translate which, in the few pairs that bear on one sentence.

Two IBM models, one for each direction, are trained to agree (Liang et al. 2006). So few pairs need help: from spelling,
from the links of the neighbouring words, and from the model's attention where it was asked.
"""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from dragoman.memory.tokens import Tokens
from dragoman.text.word_alignment import Links, Sentences, align

ROUNDS = 6
STEM = 6  # letters; the forms of a word count as one
TENSION = 2.0  # how sharply the prior falls with the distance from the diagonal
UNLINKED = 0.1  # the prior for a word that translates nothing
SAME, COGNATE, UNLIKE = 20.0, 5.0, 0.02  # factors of the prior, for two tokens' spellings and kinds
NEIGHBOUR, ATTENTION = 4.0, 25.0
LINKED = 0.4  # of the two directions' mean
_KINDS = {"word": 0, "punctuation": 1, "code": 2, "number": 2}


class LinkedPair(NamedTuple):
    source: Tokens
    target: Tokens
    links: list[list[int]]  # for each token of the target, those of the source
    source_fit: list[float]  # for each token: the log-probability of it, given what it is linked to, or given nothing
    target_fit: list[float]


class _Side:
    """The stems of one language, end to end. A compound is two, where its head is a word of another sentence."""

    def __init__(self, sentences: Sequence[Tokens], numbers: dict[str, int]) -> None:
        words = {token.key for sentence in sentences for token in sentence}
        parts = {word: _parts(word, words) for word in words}
        found = [
            (number, at, part if token.kind != "word" else part[:STEM], _KINDS[token.kind])
            for number, sentence in enumerate(sentences)
            for at, token in enumerate(sentence)
            for part in (parts[token.key] if token.kind == "word" else (token.key,))
        ]
        sentence, token, stems, kind = zip(*found, strict=True)
        self.tokens, self.sentence, self.token, self.kind = sentences, *map(np.array, (sentence, token, kind))
        self.ids = np.array([numbers.setdefault(stem, len(numbers)) for stem in stems])
        self.openings = np.array([numbers.setdefault(stem[:4], len(numbers)) for stem in stems])
        self.starts = np.searchsorted(self.sentence, np.arange(len(sentences) + 1))

    def fits(self, linked: np.ndarray, chances: np.ndarray) -> list[list[float]]:
        """Each token's log-probability: by the best of the `chances` where it is `linked`, else by how rarely it is."""
        best = np.zeros(len(self.ids))
        np.maximum.at(best, linked, chances)
        alone = np.bincount(self.ids, best == 0)[self.ids] / (np.bincount(self.ids)[self.ids] + 4)
        fits = [[0.0] * len(sentence) for sentence in self.tokens]
        logs = np.log(np.where(best > 0, best, alone).clip(1e-3))
        for number, at, fit in zip(self.sentence.tolist(), self.token.tolist(), logs.tolist(), strict=True):
            fits[number][at] += fit
        return fits


def link(pairs: Sequence[tuple[Tokens, Tokens]], attention: Mapping[int, np.ndarray]) -> list[LinkedPair]:
    """`attention` has (target tokens, source tokens) for some of the pairs."""
    numbers: dict[str, int] = {}
    source, target = (_Side(side, numbers) for side in zip(*pairs, strict=True))
    links = Links(*(Sentences(side.ids, side.starts, len(numbers)) for side in (source, target)))
    # A pair's links are a grid, with a row for each target stem. `following` is one down and one to the right.
    row, column, number = links.targets, links.sources, target.sentence[links.targets]
    inner = np.flatnonzero((column + 1 < source.starts[number + 1]) & (row + 1 < target.starts[number + 1]))
    following = inner + links.source.sizes[number[inner]] + 1

    def by_neighbours(weights: np.ndarray) -> np.ndarray:
        support = np.bincount(inner, weights[following], len(row)) + np.bincount(following, weights[inner], len(row))
        return np.asarray(1 + NEIGHBOUR * support)

    prior = _prior(source, target, links, attention)
    learnt = align(links, [prior, prior], UNLINKED, ROUNDS, reweigh=by_neighbours)
    kept = np.flatnonzero(np.add(*learnt.posteriors) > 2 * LINKED)
    forward, backward = (table[learnt.entries[kept]] for table in learnt.tables)
    source_fit, target_fit = source.fits(column[kept], backward), target.fits(row[kept], forward)
    found: list[list[list[int]]] = [[[] for _ in pair[1]] for pair in pairs]
    places = number[kept], target.token[row[kept]], source.token[column[kept]]
    for pair, at, linked in dict.fromkeys(zip(*(place.tolist() for place in places), strict=True)):
        found[pair][at].append(linked)
    return [LinkedPair(*pair, found[at], source_fit[at], target_fit[at]) for at, pair in enumerate(pairs)]


def _prior(source: _Side, target: _Side, links: Links, attention: Mapping[int, np.ndarray]) -> np.ndarray:
    row, column = links.targets, links.sources
    same, cognate = source.ids[column] == target.ids[row], source.openings[column] == target.openings[row]
    unlike = (source.kind[column] != target.kind[row]) | (source.kind[column] == _KINDS["code"])
    prior = links.nearness(TENSION) * np.select([same, unlike, cognate], [SAME, UNLIKE, COGNATE], 1.0)
    for number, shares in attention.items():
        cells = target.sentence[row] == number
        prior[cells] *= 1 + ATTENTION * shares[target.token[row[cells]], source.token[column[cells]]]
    return np.asarray(prior / np.sqrt(links.source.sizes * links.target.sizes)[target.sentence[row]])


def _parts(word: str, words: set[str]) -> tuple[str, ...]:
    cut = next((at for at in range(3, min(len(word), 40) - 3) if word[at:] in words), None)
    return (word[:cut], word[cut:]) if cut else (word,)
