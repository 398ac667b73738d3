"""Subtitles that translate each other are shown at the same time, though one file may run late or fast."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from dragoman.alignment.evidence import BeadBlock

RATES = 1.0, 25 / 23.976, 23.976 / 25, 25 / 24, 24 / 25  # between the frame rates of film and of television
VOTERS = 200  # sentences
SLOT_SECONDS = 0.5
LEAST_SPREAD_SECONDS = 0.15
RETIMED = 0.15  # the share of a translation's times that are unlike the source's
NEIGHBOURS = 7  # beads to each side, whose delay counts for a sentence


class TimeEvidence:
    WEIGHT = 0.7

    def __init__(self, source: np.ndarray, target: np.ndarray) -> None:
        """Each is (sentences, 2): when each appears and goes."""
        self._source, self._target = source, target
        self._usual = max(float(np.median(np.abs(np.diff(target[:, 0], append=target[-1, 1])))), 1.0)
        self._expected, self._spread = source, np.inf  # the source's times on the target's clock
        voters = source[:: len(source) // VOTERS + 1, 0]
        votes, rate, delay = max((_likeliest_delay(voters, target[:, 0], rate) for rate in RATES), key=lambda f: f[0])
        by_chance = len(voters) * SLOT_SECONDS / self._usual
        if votes > min(by_chance + 5 * by_chance**0.5, 0.7 * len(voters)):
            self._expected, self._spread = source * rate + delay, SLOT_SECONDS
        self._rate = rate if self._spread < np.inf else 1.0

    def learn(self, beads: np.ndarray) -> None:
        """The delay may change on the way, where one release has a scene or a commercial break that the other lacks."""
        if len(beads) > 2 * NEIGHBOURS:
            delays = self._target[beads[:, 2], 0] - self._rate * self._source[beads[:, 0], 0]
            near = np.median(sliding_window_view(np.pad(delays, NEIGHBOURS, "reflect"), 2 * NEIGHBOURS + 1), axis=1)
            self._expected = self._rate * self._source + np.interp(range(len(self._source)), beads[:, 0], near)[:, None]
            self._spread = max(float(np.median(np.abs(delays - near))) / np.log(2), LEAST_SPREAD_SECONDS)

    def score(self, block: BeadBlock) -> np.ndarray:
        if self._spread > self._usual:
            return np.zeros(())
        starts = self._expected[block.source_start, 0] - self._target[block.target_start, 0]
        ends = self._expected[block.source_end - 1, 1] - self._target[block.target_end - 1, 1]
        ratios = (np.exp(-np.abs(miss) / self._spread) * self._usual / (2 * self._spread) for miss in (starts, ends))
        return np.asarray(self.WEIGHT * sum(np.log(RETIMED + (1 - RETIMED) * ratio) for ratio in ratios))


def _likeliest_delay(source: np.ndarray, target: np.ndarray, rate: float) -> tuple[int, float, float]:
    """Its votes, the rate, and the delay: of equals, the shortest."""
    slots, votes = np.unique(np.round((target - rate * source[:, None]) / SLOT_SECONDS), return_counts=True)
    return int(votes.max()), rate, SLOT_SECONDS * min(slots[votes == votes.max()], key=abs)
