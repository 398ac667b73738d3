"""Every way through two texts, and how probable each bead is among them all (the forward-backward algorithm).

Cell (i, j) stands after i source sentences and j target sentences. A bead of shape (a, b) leads to it from
(i - a, j - b); a sentence that is left out, from (i - 1, j) or (i, j - 1). Only a corridor of cells is kept.
"""

from bisect import bisect
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from dragoman.text.word_alignment import spread

# Log-probabilities. What is left out comes in stretches, such as a preface or the captions of some plates.
GAP_OPENS = -5.5
GAP_GOES_ON = -0.45
BLOCK_ROWS = 32  # are scored at once
LEAST_PROBABLE = 0.05
TEMPER = 2.5
MISFIT = -4.0  # log-odds
PAIRED = 0.4  # how probable it must be that a sentence is in any bead at all

Scorer = Callable[[np.ndarray, range, range], np.ndarray]
"""Given shapes, rows and columns: (shapes, rows, columns), the log-odds of the bead that ends in each cell."""


@dataclass(frozen=True)
class Corridor:
    """Row i has the columns from `lows[i]` to before `highs[i]`. Neither ever falls. Cells are numbered row by row."""

    lows: np.ndarray
    highs: np.ndarray

    @cached_property
    def starts(self) -> np.ndarray:
        return np.concatenate([[0], np.cumsum(self.highs - self.lows)])

    def cells(self, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
        """-1 for those outside."""
        inside = (rows >= 0) & (columns >= self.lows[rows.clip(0)]) & (columns < self.highs[rows.clip(0)])
        return np.where(inside, (self.starts[:-1] - self.lows)[rows.clip(0)] + columns, -1)

    def mirrored(self) -> "Corridor":
        """For both texts read from their ends. It has the same cells, in the opposite order."""
        return Corridor(self.highs[-1] - self.highs[::-1], self.highs[-1] - self.lows[::-1])


class BeadPath(NamedTuple):
    beads: np.ndarray  # in their order
    probabilities: np.ndarray  # of each, among all ways through the texts
    odds: np.ndarray  # the log-odds of each, by itself

    @property
    def scores(self) -> np.ndarray:
        """The probabilities, tempered, since the evidence is not as independent as it is taken to be.

        A bead between two sure ones is probable for want of a rival. Its own odds count too, so that it must also fit.
        """
        sure, unsure = (share ** (1 / TEMPER) for share in (self.probabilities, 1 - self.probabilities))
        return np.asarray(sure / (sure + unsure) / (1 + np.exp((MISFIT - self.odds).clip(max=30))))

    def part(self, chosen: slice | np.ndarray | list[int]) -> "BeadPath":
        return BeadPath(*(column[chosen] for column in self))


def likeliest_path(corridor: Corridor, shapes: np.ndarray, score: Scorer) -> BeadPath:
    scores, origins = _edges(corridor, shapes, score)
    before = _forward(corridor, scores, origins)
    after = _forward(corridor.mirrored(), *_turned(scores, origins))[-2::-1]
    found = []
    for (a, b), own_scores, own_origins in zip(shapes, scores, origins, strict=True):
        logs = before[own_origins] + own_scores + after - before[-2]
        cells = np.flatnonzero(logs > np.log(LEAST_PROBABLE))
        i = np.searchsorted(corridor.starts, cells, "right") - 1
        j = cells - corridor.starts[i] + corridor.lows[i]
        found.append((np.column_stack([i - a, i, j - b, j]), np.exp(logs[cells]).clip(max=1), own_scores[cells]))
    candidates = BeadPath(*map(np.concatenate, zip(*found, strict=True)))
    return candidates.part(_compatible(candidates.beads, candidates.probabilities))


def _edges(corridor: Corridor, shapes: np.ndarray, score: Scorer) -> tuple[np.ndarray, np.ndarray]:
    """Both (shapes, cells): the score of the bead that ends in each cell, and the cell where it starts."""
    scores = np.empty((len(shapes), corridor.starts[-1]), np.float32)
    origins = np.empty(scores.shape, np.int32)
    for first in range(0, len(corridor.lows), BLOCK_ROWS):
        rows = range(first, min(first + BLOCK_ROWS, len(corridor.lows)))
        columns = range(corridor.lows[first], corridor.highs[rows[-1]])
        i, j = spread(corridor.lows[rows], corridor.highs[rows])
        cells = slice(corridor.starts[first], corridor.starts[rows.stop])
        scores[:, cells] = score(shapes, rows, columns)[:, i, j - columns.start]
        origins[:, cells] = corridor.cells(first + i - shapes[:, :1], j - shapes[:, 1:])
    return scores, origins


def _turned(scores: np.ndarray, origins: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The same edges in the mirrored corridor."""
    last = scores.shape[1] - 1
    new_scores, new_origins = np.zeros_like(scores), np.full_like(origins, -1)
    for shape, own in enumerate(origins):
        ends = np.flatnonzero(own >= 0)
        new_scores[shape, last - own[ends]], new_origins[shape, last - own[ends]] = scores[shape, ends], last - ends
    return new_scores, new_origins


def _forward(corridor: Corridor, scores: np.ndarray, origins: np.ndarray) -> np.ndarray:
    """For each cell, the log of the summed odds of all ways to it. One more at the end, cell -1, has none."""
    total = np.full(scores.shape[1] + 1, -np.inf)
    # For each column: the ways that go on by leaving out the next source sentence.
    downward = np.full(corridor.highs[-1], -np.inf)
    slope = GAP_GOES_ON * np.arange(corridor.highs[-1])
    for low, high, start in zip(
        corridor.lows.tolist(), corridor.highs.tolist(), corridor.starts.tolist(), strict=False
    ):
        cells = slice(start, start + high - low)
        by_bead = _log_sum(total[origins[:, cells]] + scores[:, cells])
        if start == 0:
            by_bead[0] = 0
        here = np.logaddexp(by_bead, downward[low:high])
        downward[low:high] = np.logaddexp(by_bead + GAP_OPENS, downward[low:high] + GAP_GOES_ON)
        sideways = np.logaddexp.accumulate(here - slope[low:high]) + slope[low:high] + GAP_OPENS
        here[1:] = np.logaddexp(here[1:], sideways[:-1])
        total[cells] = here
    return total


def _log_sum(logs: np.ndarray) -> np.ndarray:
    """Of each column, several times faster than `np.logaddexp.reduce`. A column of no ways comes out very low."""
    logs = np.maximum(logs, -1e30)
    top = logs.max(0)
    return np.asarray(top + np.log(np.exp(np.maximum(logs - top, -30), dtype=np.float32).sum(0)))


def _compatible(beads: np.ndarray, probabilities: np.ndarray) -> list[int]:
    """The likeliest first, each if it crosses none so far, and if its sentences are not likelier to be left out."""
    paired = np.ones(len(beads))
    for side in beads[:, :2], beads[:, 2:]:
        owners, sentences = spread(side[:, 0], side[:, 1])
        np.minimum.at(paired, owners, np.bincount(sentences, probabilities[owners])[sentences])
    chosen: list[list[int]] = []
    for number in np.argsort(-probabilities, kind="stable"):
        bead = [*beads[number].tolist(), number]
        place = bisect(chosen, bead)
        follows = place == 0 or (chosen[place - 1][1] <= bead[0] and chosen[place - 1][3] <= bead[2])
        precedes = place == len(chosen) or (bead[1] <= chosen[place][0] and bead[3] <= chosen[place][2])
        if follows and precedes and paired[number] > PAIRED:
            chosen.insert(place, bead)
    return [bead[-1] for bead in chosen]
