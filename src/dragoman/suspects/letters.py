"""Whether each cell is in its column's language, by a model of the letters of each column."""

from collections.abc import Iterator

import numpy as np
import regex

from dragoman.suspects.doubt import Columns, Doubt

ORDER = 3
BACKOFF = 5.0  # A context counts as seen so many more times, followed by what a shorter one expects.
MOST_LETTERS = 200  # of a cell
TEMPER = 0.3  # Letters are not independent.
SWAPPED, IN_OTHER_LANGUAGE = -5.0, -7.0  # log-odds beforehand
ODD = 5.0  # standard deviations

_NO_LETTERS = regex.compile(r"[\d\s\p{Sentence_Terminal},]+")


def check_letters(columns: Columns) -> Iterator[Doubt]:
    cells = [f"\n\n{_NO_LETTERS.sub(' ', cell[:MOST_LETTERS].lower())} " for column in columns for cell in column]
    sizes = np.array([len(cell) - 2 for cell in cells]).reshape(2, -1)
    logs = _log_probabilities(cells).reshape(2, 2, -1)  # by the model of each column, of each column's cells
    own, other = logs[[0, 1], [0, 1]], logs[[1, 0], [0, 1]]
    foreign = TEMPER * (other - own)
    swapped = SWAPPED + np.minimum(foreign.sum(0), 6 * foreign.min(0) + 2)
    for row in np.flatnonzero(swapped > 0).tolist():
        yield Doubt(row, 3 + swapped[row], "the sides are swapped", True)
    for side in 0, 1:
        for row in np.flatnonzero((foreign[side] + IN_OTHER_LANGUAGE > 0) & (swapped <= 0)).tolist():
            # Names and titles, which stand on both sides, do that to a part of a cell.
            share = (foreign[side] / sizes[side])[row] / -np.median(foreign[1 - side] / sizes[1 - side])
            odds = min(foreign[side, row] + IN_OTHER_LANGUAGE, 10 * (share - 0.4))
            yield Doubt(row, odds, f"the {{{side}}} side seems to be in {{{1 - side}}}")
        surprises = (np.median(own[side] / sizes[side]) * sizes[side] - own[side]) / (sizes[side] + 20) ** 0.75
        surprises /= 1.48 * np.median(np.abs(surprises)) + 0.1
        for row in np.flatnonzero(
            (surprises > ODD) & (foreign[side] + IN_OTHER_LANGUAGE <= 0) & (swapped <= 0)
        ).tolist():
            yield Doubt(
                row, min(surprises[row] - ODD, 4) / 3, f"the {{{side}}} side has letters unlike the other rows'"
            )


def _log_probabilities(cells: list[str]) -> np.ndarray:
    """(2, cells): by the letters of the first half of the cells, and of the second. No letter vouches for itself."""
    letters = np.frombuffer("".join(cells).encode("utf-32-le", "replace"), np.uint32).astype(np.int64)
    owners = np.repeat(np.arange(len(cells)), [len(cell) for cell in cells])
    members = np.array([owners < len(cells) // 2, owners >= len(cells) // 2])
    contexts = np.zeros_like(letters)
    probabilities = np.full(members.shape, 1 / len(np.unique(letters)), np.float32)
    for _ in range(ORDER):
        grams = np.unique(contexts << 21 | letters, return_inverse=True)[1]
        for own, member in zip(probabilities, members, strict=True):
            seen, chances = (np.bincount(keys, member)[keys] - member for keys in (grams, contexts))
            own[:] = (seen + BACKOFF * own) / (chances + BACKOFF)
        contexts = np.roll(grams, 1)
    return np.array([np.bincount(owners, np.log(own) * (letters != ord("\n"))) for own in probabilities])
