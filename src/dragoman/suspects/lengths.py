"""Whether a cell holds too much, as when it has two answers, or too little, as when it was cut short."""

from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np
import regex
from rapidfuzz import fuzz

from dragoman.alignment.evidence import LengthEvidence, log_density
from dragoman.suspects.doubt import Columns, Doubt
from dragoman.suspects.fit import beads_of

BEFOREHAND = -4.7  # the log-odds of each of these faults
PARTED = 0.2  # the chance that two answers are parted by a given sign
ALIKE = 60  # per cent
LEAST_RATIO = 0.25  # its logarithm, for a cell that is too short or too long

_PARTING = regex.compile(r"(?<=\S.)(?:[/|;；,、(（\[=~]|\p{Sentence_Terminal}(?!\w(?<=[ -~]))|\s[-–—]\s)(?=.*\w)")
_STOP = regex.compile(r"(?r)[\p{Sentence_Terminal}…:;][\p{P}\s]*")

_Findings = Iterator[tuple[int, float, str]]  # a row, the log-likelihood ratio of the fault, and its description


def check_lengths(columns: Columns, lengths: LengthEvidence, fits: np.ndarray) -> Iterator[Doubt]:
    rows = np.arange(len(columns[0]))
    excess, spreads = lengths.excess(beads_of(rows, rows))
    # Such a row has words with no counterpart, and so tends to be among those that fit worst.
    ranks = (fits.argsort().argsort() + 1) / len(fits)
    priors = BEFOREHAND + np.log(0.5 / np.sqrt(ranks.clip(0.005)))
    for side, own in enumerate((-excess, excess)):
        for check in _two_answers, _cut_short:
            for row, ratio, reason in check(columns[side], columns[1 - side], own, spreads):
                if priors[row] + ratio > 0:
                    yield Doubt(row, priors[row] + ratio, f"the {{{side}}} side {reason}")


def _two_answers(cells: Sequence[str], others: Sequence[str], excess: np.ndarray, spreads: np.ndarray) -> _Findings:
    """A sign that the other side lacks, and before it as much as the other side calls for."""
    partings = [
        [found for found in _PARTING.finditer(cell) if _count(found[0], cell) > _count(found[0], other)]
        for cell, other in zip(cells, others, strict=True)
    ]
    usual = Counter(
        sign for own, more in zip(partings, excess, strict=True) if more < LEAST_RATIO for sign in {it[0] for it in own}
    )
    as_it_is = log_density(excess, spreads)
    for row in np.flatnonzero(excess > 0.1).tolist():
        cell = cells[row]
        # Without a sign, only the likeness of its halves tells.
        places = [(found.start(), PARTED * len(cells) / (usual[found[0]] + 0.3)) for found in partings[row]]
        for place, rarity in [*places, (len(cell) // 2, 0.1)]:
            first, second = cell[:place], cell[place:]
            likeness = max(fuzz.ratio(first, second) - ALIKE, 0) / 5 if min(len(first), len(second)) > 5 else 0
            shortened = log_density(excess[row] + np.log(place / len(cell) + 1e-3), spreads[row])
            yield row, np.log(rarity) + likeness + shortened - as_it_is[row], "seems to hold two answers"


def _count(sign: str, cell: str) -> int:
    """Scripts have stops and commas of their own."""
    if _STOP.match(sign) and sign not in ";；":
        return sum(bool(_STOP.match(found)) for found in _PARTING.findall(cell))
    return sum(map(cell.count, next((kind for kind in (",、", "(（", ";；") if sign in kind), [sign])))


def _cut_short(cells: Sequence[str], others: Sequence[str], excess: np.ndarray, spreads: np.ndarray) -> _Findings:
    stopped, other_stopped = (np.array([bool(_STOP.match(cell)) for cell in column]) for column in (cells, others))
    unfinished = other_stopped & ~stopped
    usual = (unfinished[excess > -LEAST_RATIO].sum() + 1) / (other_stopped.sum() + 2)
    signs = np.where(unfinished, np.log(0.7 / usual), np.log(0.3) * other_stopped)
    ratios = signs + log_density(np.maximum(excess, -0.8) + 0.8, np.hypot(spreads, 0.25)) - log_density(excess, spreads)
    for row in np.flatnonzero(excess < -LEAST_RATIO).tolist():
        yield row, ratios[row], "seems to be cut short" if unfinished[row] else "is much shorter than the other"
