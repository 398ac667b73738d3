"""What speaks for or against a bead. Each kind gives a log-likelihood ratio: as a translation, against by chance.

Each starts from what holds for most languages, and learns the rest from the beads of the pass before, which at first
are none.
"""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

import numpy as np

from dragoman.alignment.bags import Bags
from dragoman.alignment.word_list import learn_expected_words
from dragoman.text.word_alignment import spread

PRIOR_BEADS = 40  # What is assumed at first weighs as much as so many beads.


class BeadBlock(NamedTuple):
    """Many beads at once. The four are those of a bead, as arrays that broadcast to (shapes, rows, columns)."""

    source_start: np.ndarray
    source_end: np.ndarray
    target_start: np.ndarray
    target_end: np.ndarray

    @classmethod
    def ending_in(cls, shapes: np.ndarray, rows: range, columns: range) -> "BeadBlock":
        i, j = np.arange(rows.start, rows.stop)[None, :, None], np.arange(columns.start, columns.stop)[None, None]
        return cls((i - shapes[:, 0, None, None]).clip(0), i, (j - shapes[:, 1, None, None]).clip(0), j)


class Evidence(Protocol):
    def learn(self, beads: np.ndarray) -> None: ...

    def score(self, block: BeadBlock) -> np.ndarray: ...


class WordEvidence:
    WEIGHT = 0.5  # of each direction. Words are not independent, and the two directions tell much the same.

    def __init__(self, source: Sequence[str], target: Sequence[str], weight: float) -> None:
        self._bags, self._weight = Bags.of(source, target), weight * self.WEIGHT

    def learn(self, beads: np.ndarray) -> None:
        self.forward, self.backward = learn_expected_words(self._bags[0], self._bags[1], beads)

    def score(self, block: BeadBlock) -> np.ndarray:
        i0, i1, j0, j1 = block
        rows, columns = range(i0.min(), max(i1.max(), 1)), range(j0.min(), max(j1.max(), 1))
        total = np.float32(0)
        for expected, given, other, start, end, other_start, other_end in (
            (self.forward, rows, columns, i0, i1, j0, j1),
            (self.backward, columns, rows, j0, j1, i0, i1),
        ):
            fits = expected.fit(given, other, max((end - start).max(), 1))
            sums = np.concatenate([np.zeros_like(fits[:, :, :1]), fits.cumsum(2)], 2)
            sources = end - start - 1, end - 1 - given.start
            total = total + sums[*sources, other_end - other.start] - sums[*sources, other_start - other.start]
        return np.asarray(self._weight * total)


class LengthEvidence:
    """A translation is about as long as its source, times a ratio (Gale and Church 1993). Short ones vary more."""

    SPREAD = 0.17  # of the ratio's logarithm, for a sentence of the usual length
    SHORT = 0.3

    def __init__(self, source: Sequence[str], target: Sequence[str]) -> None:
        lengths = [np.array([0] + [len(text) - text.count(" ") + 2 for text in side]) for side in (source, target)]
        self._sums = [(side.cumsum() / side[1:].mean()) for side in lengths]
        self.log_ratio, self.spread = 0.0, self.SPREAD
        # The mean and the spread of the log-length of any 1, 2, 3... sentences in a row.
        self._usual = [np.array([_moments(sums, width) for width in range(8)]) for sums in self._sums]

    def learn(self, beads: np.ndarray) -> None:
        if len(beads):
            trust = len(beads) / (len(beads) + PRIOR_BEADS / 4)
            source, target = self._logs(BeadBlock(*beads.T))
            self.log_ratio = trust * float(np.median(target - source))
            excess, spreads = self.excess(BeadBlock(*beads.T))
            typical = self.spread * float(np.median(np.abs(excess) / spreads)) / 0.74  # the median of Student's t
            self.spread = self.SPREAD + trust * (max(typical, self.SPREAD / 2.5) - self.SPREAD)

    def excess(self, block: BeadBlock) -> tuple[np.ndarray, np.ndarray]:
        """The logarithm of the target's length over what is to be expected, and the spread that is usual for it."""
        source, target = self._logs(block)
        sizes = (np.exp(source) + np.exp(target)) / 2
        return target - source - self.log_ratio, self.spread * np.sqrt(1 - self.SHORT + self.SHORT / sizes)

    def score(self, block: BeadBlock) -> np.ndarray:
        by_chance: np.ndarray | float = 0
        for logs, usual, start, end in zip(self._logs(block), self._usual, block[::2], block[1::2], strict=True):
            by_chance = by_chance + log_density(logs - usual[end - start, 0], usual[end - start, 1]) / 2
        return log_density(*self.excess(block)) - by_chance

    def _logs(self, block: BeadBlock) -> list[np.ndarray]:
        sides = zip(self._sums, block[::2], block[1::2], strict=True)
        return [np.log((sums[end] - sums[start]).clip(1e-3), dtype=np.float32) for sums, start, end in sides]


def _moments(sums: np.ndarray, width: int) -> tuple[float, float]:
    width = min(max(width, 1), len(sums) - 1)
    logs = np.log(sums[width:] - sums[:-width])
    variance = (logs.var() * len(logs) + 2 * 0.4 / width) / (len(logs) + 2)
    return logs.mean(), 0.85 * variance**0.5


def log_density(deviation: np.ndarray, spread: np.ndarray) -> np.ndarray:
    """Student's t with four degrees of freedom, less a constant. Its tails allow for a clause that was added."""
    return np.asarray(-2.5 * np.log1p((deviation / spread) ** 2 / 4) - np.log(spread))


class BoundaryEvidence:
    """What follows each sentence, as one of a few kinds. A bead tends to end with the same kind on both sides.

    `joining` says for each kind how readily a bead goes on past it, as it does past a semicolon.
    """

    AGREEMENT = 0.5

    def __init__(self, source: Sequence[int], target: Sequence[int], joining: Sequence[float]) -> None:
        self._kinds, self._joining = (np.array(source), np.array(target)), np.array(joining)
        self._shares = [(np.bincount(kinds, minlength=len(joining)) + 0.1) / len(kinds) for kinds in self._kinds]

    def learn(self, beads: np.ndarray) -> None:
        by_chance = np.outer(*self._shares)
        alike = np.diag(np.minimum(*self._shares))
        ends = PRIOR_BEADS * (self.AGREEMENT * alike + (1 - self.AGREEMENT * alike.sum()) * by_chance)
        np.add.at(ends, (self._kinds[0][beads[:, 1] - 1], self._kinds[1][beads[:, 3] - 1]), 1)
        self._ends = np.log(ends / ends.sum() / by_chance).astype(np.float32)
        self._inside = []  # sums, so that a bead's is a difference
        for kinds, shares, side in zip(self._kinds, self._shares, (beads[:, :2], beads[:, 2:]), strict=True):
            counts = np.bincount(kinds[spread(side[:, 0], side[:, 1] - 1)[1]], minlength=len(shares))
            counts = counts + PRIOR_BEADS * shares * self._joining / (shares * self._joining).sum()
            self._inside.append(np.append(0, np.log(counts / counts.sum() / shares)[kinds].cumsum()))

    def score(self, block: BeadBlock) -> np.ndarray:
        total = self._ends[self._kinds[0][block.source_end - 1], self._kinds[1][block.target_end - 1]]
        for sums, start, end in zip(self._inside, block[::2], block[1::2], strict=True):
            total = total + (sums[(end - 1).clip(0)] - sums[start]).astype(np.float32)
        return np.asarray(total)
