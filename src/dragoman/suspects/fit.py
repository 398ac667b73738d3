"""Whether each row's sides translate each other, or those of a row nearby.

The corpus itself shows how much each sign is worth in its languages: a classifier learns to tell its pairs from the
same sentences paired at random.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

import numpy as np

from dragoman.alignment.bags import Bags
from dragoman.alignment.evidence import BeadBlock, BoundaryEvidence, LengthEvidence
from dragoman.alignment.sentences import JOINING_PAST_ENDINGS, DocumentSentence, endings
from dragoman.alignment.word_list import Forecast, learn_forecasts
from dragoman.suspects.doubt import Columns, Doubt

REACH = 5  # rows, by which a run may be out of step
BLOCK_ROWS = 24
MISMATCHED = -0.7  # log-odds beforehand
RUN_STARTS, RUN_GOES_ON = -4.5, -0.5  # log-probabilities; its end costs as much as its start
SHARED = 0.8  # the weight of the corpus and of a model, which tell partly the same
BEST_FIT = 3.0  # Of two rows that say much the same, either translation will do.

ForcedScores = Callable[[Sequence[str], Sequence[str]], Sequence[float]]
"""A model's log-probability of each target, given its source."""


def beads_of(sources: np.ndarray, targets: np.ndarray) -> BeadBlock:
    return BeadBlock(sources, sources + 1, targets, targets + 1)


def measure_fits(
    columns: Columns, bags: Sequence[Bags], lengths: LengthEvidence, forced: ForcedScores | None
) -> np.ndarray:
    """(rows, 2 * REACH + 1): the log-likelihood ratio that each source is translated in the rows around it."""
    rows = np.arange(len(columns[0]))
    distinct = np.array(sorted({pair: row for row, pair in enumerate(zip(*columns, strict=True))}.values()))
    beads = np.column_stack(beads_of(distinct, distinct))
    kinds = ([endings([DocumentSentence(cell, 0)])[0] for cell in column] for column in columns)
    signs = BoundaryEvidence(*kinds, joining=JOINING_PAST_ENDINGS)
    signs.learn(beads)
    forecasts = learn_forecasts(*bags, beads)

    def features(partners: np.ndarray, forward: np.ndarray, backward: np.ndarray) -> np.ndarray:
        block = beads_of(rows[:, None], partners)
        sizes = bags[1].sizes[partners], bags[0].sizes[:, None]
        words = [forward, backward, forward / sizes[0] ** 0.5, backward / sizes[1] ** 0.5]
        return np.stack([*words, lengths.score(block), signs.score(block), np.ones(partners.shape)], -1)

    near = (rows[:, None] + np.arange(-REACH, REACH + 1)).clip(0, rows[-1])
    forward, backward = (_fits_nearby(forecast, REACH) for forecast in forecasts)
    nearby = features(near, forward, backward[near, REACH + rows[:, None] - near])
    shuffled = np.random.default_rng(0).permutation(rows)
    forward, backward = (
        _fits_nearby(replace(forecast, other=forecast.other.merged(order, order + 1)), 0)
        for forecast, order in zip(forecasts, (shuffled, np.argsort(shuffled)), strict=True)
    )
    real, random = nearby[:, REACH], features(shuffled[:, None], forward, backward[shuffled])[:, 0]
    fits = nearby @ _logistic_regression(real, random)
    if forced:
        fits[:, REACH] = SHARED * (fits[:, REACH] + _model_fits(columns, shuffled, forced))
    return np.asarray(fits)


def check_fit(fits: np.ndarray) -> Iterator[Doubt]:
    shifts = _likeliest_shifts(fits)
    for row in np.flatnonzero(shifts):
        shift = int(shifts[row])
        where = f"{abs(shift)} row{'s' * (abs(shift) > 1)} {'down' if shift > 0 else 'up'}"
        yield Doubt(row, 4 + max(-fits[row, REACH], 0), f"out of step: its translation seems to be {where}", True)
    for row in np.flatnonzero((fits[:, REACH] < MISMATCHED) & (shifts == 0)):
        yield Doubt(row, MISMATCHED - fits[row, REACH], "the sides do not seem to translate each other")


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


def _fits_nearby(forecast: Forecast, reach: int) -> np.ndarray:
    """(rows, 2 * reach + 1): of each row's sentence with the other side of the rows around it."""
    count, parts = len(forecast.own), []
    for first in range(0, count, BLOCK_ROWS):
        rows = range(first, min(first + BLOCK_ROWS, count))
        columns = range(max(first - reach, 0), min(rows.stop + reach, count))
        near = (np.array(rows)[:, None] + np.arange(-reach, reach + 1)).clip(0, count - 1)
        parts.append(np.take_along_axis(forecast.fit(rows, columns)[0], near - columns.start, 1))
    return np.concatenate(parts)


def _logistic_regression(positive: np.ndarray, negative: np.ndarray) -> np.ndarray:
    """Its weights, by Newton's method."""
    examples = np.concatenate([positive, -negative])
    weights = np.zeros(examples.shape[1])
    for _ in range(10):
        misses = 1 / (1 + np.exp((examples @ weights).clip(-30, 30)))
        curvature = examples.T @ (examples * (misses * (1 - misses))[:, None]) + np.eye(len(weights))
        weights += np.linalg.solve(curvature, examples.T @ misses - weights)
    return weights


def _likeliest_shifts(fits: np.ndarray) -> np.ndarray:
    """For each row, how many rows down its translation stands, by the Viterbi algorithm."""
    scores = np.logaddexp(fits.clip(max=BEST_FIT), -3) + RUN_GOES_ON * (np.arange(fits.shape[1]) != REACH)
    totals = np.empty_like(scores)
    best = np.where(np.arange(fits.shape[1]) == REACH, 0, RUN_STARTS)
    for row, own in enumerate(scores):
        totals[row] = best + own
        best = np.maximum(totals[row], totals[row].max() + RUN_STARTS)
    shifts, state = np.empty(len(fits), int), REACH
    for row in reversed(range(len(fits))):
        if totals[row, state] < totals[row].max() + RUN_STARTS:
            state = totals[row].argmax()
        shifts[row] = state - REACH
    return shifts
