"""Whether each row's sides translate each other, or those of a row nearby.

The corpus itself shows how much each sign is worth in its languages: a classifier learns to tell its pairs from the
same sentences paired at random.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from dragoman.alignment.bags import Bags
from dragoman.alignment.evidence import BeadBlock, BoundaryEvidence, LengthEvidence
from dragoman.alignment.sentences import JOINING_PAST_ENDINGS, DocumentSentence, endings
from dragoman.alignment.word_list import ExpectedWords, learn_expected_words
from dragoman.regression import fit_logistic
from dragoman.suspects.doubt import Columns, Doubt

REACH = 5  # rows, by which a run may be out of step
BLOCK_ROWS = 24
FOLDS = 4
MISMATCHED = -0.9  # log-odds beforehand
RUN_STARTS, RUN_CHANGES, RUN_GOES_ON = -4.5, -2.5, -0.5  # log-probabilities; its end costs as much as its start
SHARED = 0.8  # the weight of the corpus and of a model, which tell partly the same
CLEAR_FIT, SURE_RUN = 5.0, 12.0  # Greater log-odds, of a row and of a run, count for no more.

ForcedScores = Callable[[Sequence[str], Sequence[str]], Sequence[float]]
"""A model's log-probability of each target, given its source."""


class Fits(NamedTuple):
    """Log-likelihood ratios that a target translates a row's source."""

    own: np.ndarray  # (rows): its own target, against one from anywhere
    nearby: np.ndarray  # (rows, 2 * REACH + 1): each target around it, against any other of those


def beads_of(sources: np.ndarray, targets: np.ndarray) -> BeadBlock:
    return BeadBlock(sources, sources + 1, targets, targets + 1)


def measure_fits(columns: Columns, bags: Sequence[Bags], lengths: LengthEvidence, forced: ForcedScores | None) -> Fits:
    rows = np.arange(len(columns[0]))
    distinct = np.array(sorted({pair: row for row, pair in enumerate(zip(*columns, strict=True))}.values()))
    beads = np.column_stack(beads_of(distinct, distinct))
    kinds = [[endings([DocumentSentence(cell, 0)])[0] for cell in column] for column in columns]
    signs = BoundaryEvidence(kinds[0], kinds[1], JOINING_PAST_ENDINGS)
    signs.learn(beads)
    both_ways = _held_out_words(bags, beads)

    def features(partners: np.ndarray, forward: np.ndarray, backward: np.ndarray) -> np.ndarray:
        block = beads_of(rows[:, None], partners)
        sizes = bags[1].sizes[partners], bags[0].sizes[:, None]
        words = [forward, backward, forward / sizes[0] ** 0.5, backward / sizes[1] ** 0.5]
        return np.stack([*words, lengths.score(block), signs.score(block), np.ones(partners.shape)], -1)

    near = (rows[:, None] + np.arange(-REACH, REACH + 1)).clip(0, rows[-1])
    forward, backward = (_fits_nearby(expected, REACH) for expected in both_ways)
    nearby = features(near, forward, backward[near, REACH + rows[:, None] - near])
    shuffled = np.random.default_rng(0).permutation(rows)
    forward, backward = (
        _fits_nearby(replace(expected, target=expected.target.merged(order, order + 1)), 0)
        for expected, order in zip(both_ways, (shuffled, np.argsort(shuffled)), strict=True)
    )
    real, random = nearby[:, REACH], features(shuffled[:, None], forward, backward[shuffled])[:, 0]
    own = real @ _telling_apart(real, random)
    if forced:
        own = SHARED * (own + _model_fits(columns, shuffled, forced))
    # Neighbours often have one subject, so it takes more to tell a translation from them.
    neighbours = nearby[rows, (REACH + 1 + rows % (2 * REACH)) % (2 * REACH + 1)]
    return Fits(own, nearby @ _telling_apart(real, neighbours))


def check_fit(fits: Fits) -> Iterator[Doubt]:
    shifts, rows = _likeliest_shifts(fits.nearby), np.arange(len(fits.own))
    mismatched = MISMATCHED - fits.own
    # A row that is out of step has the evidence of its whole run.
    runs = np.cumsum(shifts == 0)
    gains = np.bincount(runs, (fits.nearby[rows, REACH + shifts].clip(max=CLEAR_FIT) + mismatched) * (shifts != 0))
    out_of_step = np.minimum(gains[runs] + 2 * RUN_STARTS, SURE_RUN)
    for row, shift in enumerate(shifts.tolist()):
        if shift and (odds := max(out_of_step[row], mismatched[row])) > 0:
            where = f"{abs(shift)} row{'s' * (abs(shift) > 1)} {'down' if shift > 0 else 'up'}"
            yield Doubt(row, odds, f"out of step: its translation seems to be {where}")
        elif mismatched[row] > 0:
            yield Doubt(row, mismatched[row], "the sides do not seem to translate each other")


def _held_out_words(bags: Sequence[Bags], beads: np.ndarray) -> list[ExpectedWords]:
    """The words expected from each row, in both directions, learnt without that row and a share of the others.

    Leaving one out is not enough to judge it: a wrong pair would still have lent weight to chance meetings elsewhere.
    """
    folds = [learn_expected_words(bags[0], bags[1], beads[beads[:, 0] % FOLDS != fold]) for fold in range(FOLDS)]
    merged = []
    for direction in zip(*folds, strict=True):
        kept = np.concatenate([expected.sentences % FOLDS == fold for fold, expected in enumerate(direction)])
        entries = [
            np.concatenate(parts)[kept]
            for parts in zip(*((it.sentences, it.words, it.chances) for it in direction), strict=True)
        ]
        order = np.argsort(entries[0], kind="stable")
        merged.append(ExpectedWords(direction[0].source, direction[0].target, *(column[order] for column in entries)))
    return merged


def _model_fits(columns: Columns, shuffled: np.ndarray, forced: ForcedScores) -> np.ndarray:
    """A rare sentence scores badly after any source. So what counts is its gain on a source taken at random.

    A wrong pair gains nothing. The ratio is that of two normal distributions, around nothing and around the usual gain.
    """
    sources, targets = columns
    gains = np.subtract(forced(sources, targets), forced([sources[row] for row in shuffled], targets))
    gains /= np.array(list(map(len, targets))) ** 0.75
    usual = np.median(gains)
    spread = 1.48 * np.median(np.abs(gains - usual)) + 1e-3
    return np.asarray(usual * (gains - usual / 2) / spread**2)


def _fits_nearby(expected: ExpectedWords, reach: int) -> np.ndarray:
    """(rows, 2 * reach + 1): of each row's sentence with the other side of the rows around it."""
    count, parts = len(expected.source), []
    for first in range(0, count, BLOCK_ROWS):
        rows = range(first, min(first + BLOCK_ROWS, count))
        columns = range(max(first - reach, 0), min(rows.stop + reach, count))
        near = (np.array(rows)[:, None] + np.arange(-reach, reach + 1)).clip(0, count - 1)
        parts.append(np.take_along_axis(expected.fit(rows, columns)[0], near - columns.start, 1))
    return np.concatenate(parts)


def _telling_apart(positive: np.ndarray, negative: np.ndarray) -> np.ndarray:
    """The weights that turn a row of features into the log-odds that it is one of the positive."""
    labels, width = np.repeat([1.0, 0.0], [len(positive), len(negative)]), positive.shape[1]
    return fit_logistic(np.concatenate([positive, negative]), labels, np.zeros(width), np.eye(width))


def _likeliest_shifts(fits: np.ndarray) -> np.ndarray:
    """For each row, how many rows down its translation stands, by the Viterbi algorithm."""
    is_shifted = np.arange(fits.shape[1]) != REACH
    # Of two rows that say much the same, either translation will do. So a fair fit with its own is as good as any.
    scores = np.where(is_shifted | (fits < 0), fits, 2 * fits).clip(-CLEAR_FIT, CLEAR_FIT) + RUN_GOES_ON * is_shifted
    changes = np.where(is_shifted & is_shifted[:, None], RUN_CHANGES, RUN_STARTS) * (1 - np.eye(len(is_shifted)))
    totals, best = np.empty_like(scores), changes[REACH]
    for row, own in enumerate(scores):
        totals[row] = best + own
        best = (totals[row] + changes).max(1)
    states = [REACH]
    for total in totals[::-1]:
        states.append((total + changes[states[-1]]).argmax())
    return np.array(states[:0:-1]) - REACH
