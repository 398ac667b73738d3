"""Which words translate which, in the few pairs that bear on one sentence.

Two IBM models, one for each direction, are trained to agree (Liang et al. 2006). So few pairs need help: from spelling,
from the links of the neighbouring words, and from the model's attention where it was asked.
"""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from dragoman.memory.tokens import Tokens

ROUNDS = 6
STEM = 6  # letters; the forms of a word count as one
TENSION = 2.0  # how sharply the prior falls with the distance from the diagonal
UNLINKED = 0.1  # the prior for a word that translates nothing
SMOOTHING = 0.5
SAME, COGNATE, UNLIKE = 20.0, 5.0, 0.02  # factors of the prior, for two tokens' spellings and kinds
NEIGHBOUR, ATTENTION = 4.0, 25.0
LINKED = 0.4  # of the two directions' mean


class LinkedPair(NamedTuple):
    source: Tokens
    target: Tokens
    links: list[list[int]]  # for each token of the target, those of the source
    source_fit: list[float]  # for each token: the log-probability of it, given what it is linked to, or given nothing
    target_fit: list[float]


class _Side:
    """The tokens of one language, end to end. A compound is two, where its head is a word of another sentence."""

    def __init__(self, sentences: Sequence[Tokens]) -> None:
        words = {token.key for sentence in sentences for token in sentence}
        parts = {word: _parts(word, words) for word in words}
        found = [
            (number, at, part if token.kind != "word" else part[:STEM], _KINDS[token.kind])
            for number, sentence in enumerate(sentences)
            for at, token in enumerate(sentence)
            for part in (parts[token.key] if token.kind == "word" else (token.key,))
        ]
        sentence, token, self.stems, kind = zip(*found, strict=True)
        self.sentence, self.token, self.kind = np.array(sentence), np.array(token), np.array(kind)
        self.sizes = np.bincount(self.sentence)
        self.starts = np.cumsum(self.sizes) - self.sizes
        self.along = (np.arange(len(found)) - self.starts[self.sentence] + 0.5) / self.sizes[self.sentence]

    def numbered(self, numbers: dict[str, int], letters: int | None = None) -> np.ndarray:
        return np.array([numbers.setdefault(stem[:letters], len(numbers)) for stem in self.stems])


_KINDS = {"word": 0, "punctuation": 1, "code": 2, "number": 2}


def link(pairs: Sequence[tuple[Tokens, Tokens]], attention: Mapping[int, np.ndarray]) -> list[LinkedPair]:
    """`attention` has (target tokens, source tokens) for some of the pairs."""
    source, target = _Side([pair[0] for pair in pairs]), _Side([pair[1] for pair in pairs])
    # A cell for each target token (its row) with each source token of its sentence (its column).
    widths = source.sizes[target.sentence]
    row = np.repeat(np.arange(len(widths)), widths)
    column = np.arange(len(row)) - (np.cumsum(widths) - widths - source.starts[target.sentence])[row]
    numbers: dict[str, int] = {}
    s, t = source.numbered(numbers), target.numbered(numbers)
    meetings, meeting = np.unique(s[column] * len(numbers) + t[row], return_inverse=True)
    prior = _prior(source, target, row, column, s[column] == t[row], attention)
    # The cell one down and one to the right, where there is one.
    inner = np.flatnonzero(
        (column + 1 < (source.starts + source.sizes)[source.sentence][column])
        & (target.along[row] + 1 / target.sizes[target.sentence][row] < 1)
    )
    following = inner + widths[row[inner]] + 1

    of_source, of_target = np.bincount(s)[s] / len(s), np.bincount(t)[t] / len(t)
    forward, backward = of_target[row], of_source[column]
    support: np.ndarray = np.zeros(len(row))  # from the links of the cells diagonally beside each
    for _ in range(ROUNDS):
        weight = prior * (1 + NEIGHBOUR * support)
        by_target, by_source = (
            _posterior(weight, forward, row, of_target),
            _posterior(weight, backward, column, of_source),
        )
        agreed = np.sqrt(by_target * by_source)
        counts = np.bincount(meeting, agreed)
        forward, backward = (
            (counts / (np.bincount(given, counts)[given] + SMOOTHING))[meeting]
            for given in divmod(meetings, len(numbers))
        )
        support = np.bincount(inner, agreed[following], len(row)) + np.bincount(following, agreed[inner], len(row))

    cells = np.flatnonzero(by_target + by_source > 2 * LINKED)
    source_fit = _fits(source, s, column[cells], backward[cells], pairs, 0)
    target_fit = _fits(target, t, row[cells], forward[cells], pairs, 1)
    links: list[list[list[int]]] = [[[] for _ in pair[1]] for pair in pairs]
    places = target.sentence[row[cells]], target.token[row[cells]], source.token[column[cells]]
    for number, at, linked in dict.fromkeys(zip(*(place.tolist() for place in places), strict=True)):
        links[number][at].append(linked)
    return [LinkedPair(*pair, links[at], source_fit[at], target_fit[at]) for at, pair in enumerate(pairs)]


def _prior(
    source: _Side,
    target: _Side,
    row: np.ndarray,
    column: np.ndarray,
    same: np.ndarray,
    attention: Mapping[int, np.ndarray],
) -> np.ndarray:
    openings: dict[str, int] = {}
    cognate = source.numbered(openings, 4)[column] == target.numbered(openings, 4)[row]
    unlike = (source.kind[column] != target.kind[row]) | (source.kind[column] == _KINDS["code"])
    prior = np.exp(-TENSION * np.abs(target.along[row] - source.along[column]))
    prior *= np.select([same, unlike, cognate], [SAME, UNLIKE, COGNATE], 1.0)
    for number, shares in attention.items():
        cells = target.sentence[row] == number
        prior[cells] *= 1 + ATTENTION * shares[target.token[row[cells]], source.token[column[cells]]]
    return np.asarray(prior / np.sqrt(source.sizes * target.sizes)[target.sentence[row]])


def _posterior(prior: np.ndarray, likelihood: np.ndarray, token: np.ndarray, frequency: np.ndarray) -> np.ndarray:
    joint = prior * likelihood
    return np.asarray(joint / (np.bincount(token, joint) + UNLINKED * frequency)[token])


def _fits(
    side: _Side,
    words: np.ndarray,
    linked: np.ndarray,
    chances: np.ndarray,
    pairs: Sequence[tuple[Tokens, Tokens]],
    which: int,
) -> list[list[float]]:
    best = np.zeros(len(words))
    np.maximum.at(best, linked, chances)
    alone = np.bincount(words, best == 0)[words] / (np.bincount(words)[words] + 4)
    fits = [[0.0] * len(pair[which]) for pair in pairs]
    logs = np.log(np.where(best > 0, best, alone).clip(1e-3))
    for number, at, fit in zip(side.sentence.tolist(), side.token.tolist(), logs.tolist(), strict=True):
        fits[number][at] += fit
    return fits


def _parts(word: str, words: set[str]) -> tuple[str, ...]:
    cut = next((at for at in range(3, min(len(word), 40) - 3) if word[at:] in words), None)
    return (word[:cut], word[cut:]) if cut else (word,)
