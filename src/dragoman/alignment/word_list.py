"""A word list learnt from the very sentences that it is to judge, by IBM Model 1 in both directions at once.

A pair must not vouch for itself, or two rare words that met by mistake would prove the mistake right. So each sentence
is judged by what the other pairs taught (leaving one out), both while learning and afterwards.

A bead is a row (first source, end of sources, first target, end of targets), in sentences.
"""

from dataclasses import dataclass

import numpy as np

from dragoman.alignment.bags import Bags
from dragoman.text.word_alignment import Links, align, normalised, spread

ROUNDS = 6
MOST_MEETINGS = 3_000_000  # of a source word with a target word. Of more, an even sample is learnt from.
SMOOTHING = 1.2  # Each word counts as met so many more times,
COGNATE = 0.8  # and so many of those with its own spelling, if the other language has that.
NO_SOURCE = 0.3  # the prior for a word that translates nothing
TENSION = 2.0  # how sharply the prior for a link falls with its distance from the diagonal
LEAST = 0.01  # Less likely translations are forgotten.
FLOOR = 0.2  # However well its source is known, a translation has this share of unforeseen words.


@dataclass(frozen=True)
class ExpectedWords:
    """The words to be expected in each sentence's translation: `chances[n]` of `words[n]` in that of `sentences[n]`."""

    source: Bags  # the sentences to be translated, in whichever language
    target: Bags
    sentences: np.ndarray  # sorted
    words: np.ndarray
    chances: np.ndarray

    def fit(self, rows: range, columns: range, widest: int = 1) -> np.ndarray:
        """(widest, rows, columns): the log-likelihood ratio of a column's sentence, as a translation or by chance.

        At [k, row, column], its source is the k + 1 sentences that end with that row, as far as they are among `rows`.
        """
        starts = self.target.starts[columns.start : columns.stop + 1]
        words, places = np.unique(self.target.ids[starts[0] : starts[-1]], return_inverse=True)
        entries = slice(*np.searchsorted(self.sentences, [rows.start, rows.stop]))
        sentences, chances = self.sentences[entries] - rows.start, self.chances[entries]
        found = np.searchsorted(words, self.words[entries]).clip(max=len(words) - 1)
        present = chances * (words[found] == self.words[entries])
        expected = np.bincount(sentences * len(words) + found, present, len(rows) * len(words)).reshape(len(rows), -1)
        sizes = self.source.sizes[rows.start : rows.stop, None].astype(np.float32)
        # What is not known of a source word's translation may be any word, by its share.
        unknown = sizes - np.bincount(sentences, chances, len(rows))[:, None]
        ratios = (expected.clip(min=0) / self.target.shares[words] + unknown.clip(min=0)).astype(np.float32)
        fits = np.empty((widest, len(rows), len(columns)), np.float32)
        total, size = np.zeros_like(ratios), np.zeros_like(sizes)
        for back in range(widest):
            total[back:] += ratios[: max(len(rows) - back, 0)]
            size[back:] += sizes[: max(len(rows) - back, 0)]
            logs = np.log(FLOOR + total * ((1 - FLOOR) / size))
            fits[back] = np.add.reduceat(logs[:, places], starts[:-1] - starts[0], axis=1)
        return fits


def learn_expected_words(
    source: Bags, target: Bags, beads: np.ndarray, most_meetings: int = MOST_MEETINGS
) -> tuple[ExpectedWords, ExpectedWords]:
    """The words expected from the source's sentences, and from the target's. With no beads, only cognates are."""
    meetings = np.diff(source.starts[beads[:, :2]]) * np.diff(target.starts[beads[:, 2:]])
    if meetings.sum() > most_meetings:
        beads = beads[np.linspace(0, len(beads), len(beads) * most_meetings // meetings.sum(), False, dtype=int)]
    sources, targets = source.merged(beads[:, 0], beads[:, 1]), target.merged(beads[:, 2], beads[:, 3])
    links = Links(sources, targets)
    weights = _weigh(links)
    kept = np.flatnonzero(weights > LEAST)
    left, right, weights = links.sources[kept], links.targets[kept], weights[kept]
    return (
        _expect(source, target, beads[:, :2], sources, left, targets.ids[right], weights),
        _expect(target, source, beads[:, 2:], targets, right, sources.ids[left], weights),
    )


def _weigh(links: Links) -> np.ndarray:
    """The probability of each link, by its place, its spelling and what the other beads have taught."""
    source, target, nearness = links.source.ids[links.sources], links.target.ids[links.targets], links.nearness(TENSION)
    priors = [
        normalised(nearness, links.targets) / (links.source.counts - 1 + SMOOTHING).astype(np.float32)[source],
        normalised(nearness, links.sources) / (links.target.counts - 1 + SMOOTHING).astype(np.float32)[target],
    ]
    cognates = np.where(source == target, np.float32(COGNATE), np.float32(0))
    pseudo_counts = [cognates + SMOOTHING * it for it in (links.target.shares[target], links.source.shares[source])]
    return align(links, priors, NO_SOURCE, ROUNDS, leave_one_out=pseudo_counts).weights


def _expect(
    source: Bags, target: Bags, ranges: np.ndarray, met: Bags, ends: np.ndarray, linked: np.ndarray, weights: np.ndarray
) -> ExpectedWords:
    """`met` has a bag for each of the beads' source `ranges`. Its token `ends[n]` is linked to the word `linked[n]`."""
    size = source.vocabulary
    keys, places = np.unique(met.ids[ends] * size + linked, return_inverse=True)
    counts = np.bincount(places, weights)
    kept = counts > LEAST * (met.counts[keys // size] + SMOOTHING)
    ends, linked, weights = (column[kept[places]] for column in (ends, linked, weights))
    bead_of = np.full(len(source), -1)
    numbers, sentences = spread(ranges[:, 0], ranges[:, 1])
    bead_of[sentences] = numbers
    beads = bead_of[source.sentences]

    # Each word brings all its links, less those of its own bead, and its cognate.
    takers, found = _matches(source.ids, keys[kept] // size)
    givers, given = _matches(beads * size + source.ids, met.sentences[ends] * size + met.ids[ends])
    cognates = np.flatnonzero(target.counts[source.ids])
    tokens = np.concatenate([takers, givers, cognates])
    words = np.concatenate([keys[kept][found] % size, linked[given], source.ids[cognates]])
    weights = np.concatenate([counts[kept][found], -weights[given], np.full(len(cognates), COGNATE)])
    chances = (weights / (met.counts[source.ids] - (beads >= 0) + SMOOTHING)[tokens]).astype(np.float32)
    order = np.argsort(tokens, kind="stable")
    return ExpectedWords(source, target, source.sentences[tokens[order]], words[order], chances[order])


def _matches(wanted: np.ndarray, keys: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The places in both, wherever they hold the same."""
    order = np.argsort(keys, kind="stable")
    owners, places = spread(np.searchsorted(keys[order], wanted), np.searchsorted(keys[order], wanted, "right"))
    return owners, order[places]
