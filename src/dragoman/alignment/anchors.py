"""Where two texts surely meet, so that only a corridor between those places need be searched."""

from bisect import bisect_left

import numpy as np

from dragoman.alignment.lattice import Corridor
from dragoman.alignment.word_list import ExpectedWords
from dragoman.text.word_alignment import spread

RARE = 8, 60  # sentences, in a short text and in a long one; a commoner word says little of where its translation is
STRETCH = 16  # So many source sentences vote together for one diagonal,
DIAGONAL = 8  # which is so many sentences wide.
LEAST_VOTES = 3
LEAD = 2.5
MOST_CELLS = 4_000_000  # in a corridor that has no anchors, unless that would be narrower than
LEAST_REACH = 100  # so many sentences to each side


def find_anchors(expected: ExpectedWords) -> np.ndarray:
    """Cells (i, j), at most one for a stretch: where its rare words and their translations lie along one diagonal."""
    target = expected.target
    rare = target.counts[expected.words] <= np.clip(len(target) // 100, *RARE)
    keys, places = np.unique(expected.sentences[rare] * target.vocabulary + expected.words[rare], return_inverse=True)
    sentences, words = np.divmod(keys[np.bincount(places, expected.chances[rare]) > 0.2], target.vocabulary)
    ends = np.cumsum(target.counts)
    owners, places = spread((ends - target.counts)[words], ends[words])
    i, j = sentences[owners], target.sentences[np.argsort(target.ids, kind="stable")[places]]
    diagonals = (j - i + len(expected.source)) // DIAGONAL
    _, firsts, boxes = np.unique(i // STRETCH * (diagonals.max(initial=0) + 1) + diagonals, True, True)
    voters = np.bincount(np.unique(boxes * STRETCH + i % STRETCH) // STRETCH)
    votes = np.bincount(boxes, 1 / target.counts[words[owners]]) * voters
    # A stretch's best box must stand out from its third best. The second may hold the rest of the same diagonal.
    order = np.lexsort([-votes, i[firsts] // STRETCH])
    stretches = np.append(i[firsts[order]] // STRETCH, [-1, -1])
    tops = np.flatnonzero(np.diff(stretches[:-2], prepend=-1))
    rivals = np.append(votes[order], [0, 0])[tops + 2] * (stretches[tops + 2] == stretches[tops])
    best = order[tops][(voters[order[tops]] >= LEAST_VOTES) & (votes[order[tops]] > LEAD * rivals)]
    chain = _rising(np.column_stack([i, j])[firsts[best]])
    # A chance meeting may lie in order, too, but seldom on the diagonal of its neighbour.
    steady = np.abs(np.diff(chain[:, 1] - chain[:, 0])) <= 2 * DIAGONAL
    return chain[np.append(steady, False) | np.append(False, steady)] if len(chain) else chain


def corridor_through(cells: np.ndarray, corners: np.ndarray, margin: int) -> Corridor:
    """It holds all that lies between one cell and the next, of the most that lie in order, and a margin.

    `corners` are the cells where documents begin and end. No bead leads from one document into another.
    """
    documents = [np.searchsorted(corners[:, side], cells[:, side], "right") for side in (0, 1)]
    points = np.concatenate([_rising(cells[documents[0] == documents[1]]), corners])
    i, j = points[np.lexsort(points.T[::-1])].T
    rows, last = np.arange(i[-1] + 1), len(i) - 1
    lows = j[(np.searchsorted(i, rows - margin) - 1).clip(0)] - margin
    highs = j[np.searchsorted(i, rows + margin, "right").clip(max=last)] + margin
    # Where no anchor is near, the corridor follows the straight line to the next.
    reach = max(LEAST_REACH, MOST_CELLS // (2 * max(i[-1], j[-1])))
    slanted = i + np.linspace(0, 0.5, len(i))  # so that cells of one row make a line, too
    lows = np.maximum(lows, np.minimum(np.interp(rows - reach, slanted, j), np.interp(rows, slanted, j) - reach))
    highs = np.minimum(highs, np.maximum(np.interp(rows + reach, slanted, j), np.interp(rows, slanted, j) + reach))
    lows = np.maximum(lows, corners[(np.searchsorted(corners[:, 0], rows) - 1).clip(0), 1])
    highs = np.minimum(highs, corners[np.searchsorted(corners[:, 0], rows, "right").clip(max=len(corners) - 1), 1])
    return Corridor(lows.astype(int), highs.astype(int) + 1)


def _rising(cells: np.ndarray) -> np.ndarray:
    """The longest series of them that rises in both coordinates, by patience sorting."""
    cells = cells[np.lexsort([-cells[:, 1], cells[:, 0]])]
    tops: list[int] = []
    piles = []
    for column in cells[:, 1].tolist():
        piles.append(pile := bisect_left(tops, column))
        tops[pile : pile + 1] = [column]
    chain: list[int] = []
    for place in reversed(range(len(cells))):
        if piles[place] == len(tops) - 1 - len(chain):
            chain.append(place)
    return cells[chain[::-1]]
