"""A word list learnt from the very sentences that it is to judge, by IBM Model 1 in both directions at once.

A pair must not vouch for itself, or two rare words that met by mistake would prove the mistake right. So each sentence
is judged by what the other pairs taught (leaving one out), both while learning and afterwards.

A bead is a row (first source, end of sources, first target, end of targets), in sentences.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from dragoman.alignment.bags import Bags, spread

ROUNDS = 6
MOST_MEETINGS = 3_000_000  # of a source word with a target word. Of more, an even sample is learnt from.
SMOOTHING = 1.2  # Each word counts as met so many more times,
COGNATE = 0.8  # and so many of those with its own spelling, if the other language has that.
NO_SOURCE = 0.3  # the prior for a word that translates nothing
TENSION = 2.0  # how sharply the prior for a link falls with its distance from the diagonal
LEAST = 0.01  # Less likely translations are forgotten.
FLOOR = 0.2  # However well its source is known, a translation has this share of unforeseen words.


@dataclass(frozen=True)
class Forecast:
    """The words to be expected in each sentence's translation: `chances[n]` of `words[n]` in that of `sentences[n]`."""

    own: Bags
    other: Bags
    sentences: np.ndarray  # sorted
    words: np.ndarray
    chances: np.ndarray

    def fit(self, rows: range, columns: range, widest: int = 1) -> np.ndarray:
        """(widest, rows, columns): the log-likelihood ratio of a column's sentence, as a translation or by chance.

        At [k, row, column], its source is the k + 1 sentences that end with that row, as far as they are among `rows`.
        """
        starts = self.other.starts[columns.start : columns.stop + 1]
        words, places = np.unique(self.other.ids[starts[0] : starts[-1]], return_inverse=True)
        entries = slice(*np.searchsorted(self.sentences, [rows.start, rows.stop]))
        sentences, chances = self.sentences[entries] - rows.start, self.chances[entries]
        found = np.searchsorted(words, self.words[entries]).clip(max=len(words) - 1)
        present = chances * (words[found] == self.words[entries])
        expected = np.bincount(sentences * len(words) + found, present, len(rows) * len(words)).reshape(len(rows), -1)
        sizes = self.own.sizes[rows.start : rows.stop, None].astype(np.float32)
        # What is not known of a source word's translation may be any word, by its share.
        unknown = sizes - np.bincount(sentences, chances, len(rows))[:, None]
        ratios = (expected.clip(min=0) / self.other.shares[words] + unknown.clip(min=0)).astype(np.float32)
        fits = np.empty((widest, len(rows), len(columns)), np.float32)
        total, size = np.zeros_like(ratios), np.zeros_like(sizes)
        for back in range(widest):
            total[back:] += ratios[: max(len(rows) - back, 0)]
            size[back:] += sizes[: max(len(rows) - back, 0)]
            logs = np.log(FLOOR + total * ((1 - FLOOR) / size))
            fits[back] = np.add.reduceat(logs[:, places], starts[:-1] - starts[0], axis=1)
        return fits


class Links(NamedTuple):
    """In bead `beads[n]`, the word `own[n]` translates `other[n]` with the probability `weights[n]`."""

    beads: np.ndarray
    own: np.ndarray
    other: np.ndarray
    weights: np.ndarray


def learn_forecasts(
    source: Bags, target: Bags, beads: np.ndarray, most_meetings: int = MOST_MEETINGS
) -> tuple[Forecast, Forecast]:
    """Of the source's sentences and of the target's. With no beads, they have only cognates to go by."""
    meetings = np.diff(source.starts[beads[:, :2]]) * np.diff(target.starts[beads[:, 2:]])
    if meetings.sum() > most_meetings:
        beads = beads[np.linspace(0, len(beads), len(beads) * most_meetings // meetings.sum(), False, dtype=int)]
    sources, targets = source.merged(beads[:, 0], beads[:, 1]), target.merged(beads[:, 2], beads[:, 3])
    links = _link(sources, targets)
    return (
        _forecast(source, target, beads[:, :2], sources.counts, links),
        _forecast(target, source, beads[:, 2:], targets.counts, links._replace(own=links.other, other=links.own)),
    )


def _link(sources: Bags, targets: Bags) -> Links:
    """By expectation-maximisation. A link is as strong as the two directions agree on it (Liang et al. 2006)."""
    left, right = spread(targets.starts[sources.sentences], targets.starts[sources.sentences + 1])
    source, target = sources.ids[left], targets.ids[right]
    keys = np.unique(source * sources.vocabulary + target, return_inverse=True)[1]
    nearness = np.exp(-TENSION * np.abs(_along(sources)[left] - _along(targets)[right]))
    cognates = np.where(source == target, np.float32(COGNATE), np.float32(0))
    directions = []
    for own, other, givers, takers in (sources, targets, left, right), (targets, sources, right, left):
        prior = nearness / np.bincount(takers, nearness).astype(np.float32)[takers]
        prior /= (own.counts[own.ids] - 1 + SMOOTHING).astype(np.float32)[givers]
        shares = other.shares[other.ids]
        directions.append((takers, prior, cognates + SMOOTHING * shares[takers], NO_SOURCE * shares))
    weights = np.zeros(len(keys), np.float32)
    for _ in range(ROUNDS):
        elsewhere = (np.bincount(keys, weights).astype(np.float32)[keys] - weights).clip(min=0)
        agreement = np.ones_like(weights)
        for takers, prior, smoothing, unlinked in directions:
            joint = prior * (elsewhere + smoothing)
            agreement *= joint / (np.bincount(takers, joint) + unlinked).astype(np.float32)[takers]
        weights = np.sqrt(agreement)
    kept = weights > LEAST
    return Links(sources.sentences[left[kept]], source[kept], target[kept], weights[kept])


def _along(bags: Bags) -> np.ndarray:
    """Where each word stands in its sentence, from 0 to 1."""
    places = np.arange(len(bags.ids)) - bags.starts[bags.sentences]
    return ((places + 0.5) / bags.sizes[bags.sentences]).astype(np.float32)


def _forecast(own: Bags, other: Bags, ranges: np.ndarray, met: np.ndarray, links: Links) -> Forecast:
    size = own.vocabulary
    keys, places = np.unique(links.own * size + links.other, return_inverse=True)
    counts = np.bincount(places, links.weights)
    kept = counts > LEAST * (met[keys // size] + SMOOTHING)
    links = Links(*(column[kept[places]] for column in links))
    bead_of = np.full(len(own), -1)
    numbers, sentences = spread(ranges[:, 0], ranges[:, 1])
    bead_of[sentences] = numbers
    beads = bead_of[own.sentences]

    # Each word brings all its links, less those of its own bead, and its cognate.
    takers, found = _matches(own.ids, keys[kept] // size)
    givers, given = _matches(beads * size + own.ids, links.beads * size + links.own)
    cognates = np.flatnonzero(other.counts[own.ids])
    tokens = np.concatenate([takers, givers, cognates])
    words = np.concatenate([keys[kept][found] % size, links.other[given], own.ids[cognates]])
    weights = np.concatenate([counts[kept][found], -links.weights[given], np.full(len(cognates), COGNATE)])
    chances = weights / (met[own.ids] - (beads >= 0) + SMOOTHING)[tokens]
    order = np.argsort(tokens, kind="stable")
    return Forecast(own, other, own.sentences[tokens[order]], words[order], chances[order].astype(np.float32))


def _matches(wanted: np.ndarray, keys: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The places in both, wherever they hold the same."""
    order = np.argsort(keys, kind="stable")
    owners, places = spread(np.searchsorted(keys[order], wanted), np.searchsorted(keys[order], wanted, "right"))
    return owners, order[places]
