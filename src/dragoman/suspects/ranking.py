"""All the checks on a stream of rows, and the rows that they doubt, the worst first."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from math import exp, inf
from typing import NamedTuple

import numpy as np

from dragoman.alignment.bags import Bags
from dragoman.alignment.evidence import LengthEvidence
from dragoman.corpus.cleaning import MAX_CHARACTERS, source_key
from dragoman.corpus.translation_unit import TranslationUnit
from dragoman.languages import closeness, name_of
from dragoman.suspects.doubt import Columns, Doubt
from dragoman.suspects.fit import ForcedScores, beads_of, check_fit, measure_fits
from dragoman.suspects.lengths import check_lengths
from dragoman.suspects.letters import check_letters
from dragoman.suspects.spelling import check_spelling

BATCH_ROWS = 5_000  # are judged by one another
LEAST_ROWS = 30  # Fewer do not show what is usual.
STEM_LETTERS = 5
MOST_DOUBTED = 0.025  # of the rows, beside those whose faults are clear: a speaker's time is scarce
MOST_MISSPELT = 0.01  # of those, since a language with no fixed spelling would fill the list
CLEAR_ODDS = 5.0


class Suspect(NamedTuple):
    unit: TranslationUnit
    reason: str
    score: float  # from 0.5 to 1


class SuspectSearch:
    """Sees one row after another. Past `most_characters`, it checks no more of them."""

    def __init__(
        self, languages: tuple[str, str], most_characters: float = inf, forced: ForcedScores | None = None
    ) -> None:
        self._languages, self._room, self._forced = languages, most_characters, forced
        self._waiting: list[TranslationUnit] = []
        self._found: list[tuple[float, Suspect]] = []
        self.checked = 0

    @property
    def is_full(self) -> bool:
        return self._room <= 0

    def see(self, unit: TranslationUnit) -> None:
        if self.is_full:
            return
        self._room -= len(unit.source) + len(unit.target)
        self._waiting.append(unit)
        self.checked += 1
        if len(self._waiting) > 1.5 * BATCH_ROWS:  # so that the last batch is not too small to learn from
            self._check(BATCH_ROWS)

    def suspects(self) -> list[Suspect]:
        self._check(len(self._waiting))
        return [suspect for _, suspect in sorted(self._found, key=lambda entry: -entry[0])]

    def _check(self, count: int) -> None:
        units, self._waiting = self._waiting[:count], self._waiting[count:]
        doubts = _doubts(units, not closeness(*self._languages), self._forced)
        for row, odds, reason, _ in _worst(doubts, MOST_DOUBTED * count):
            score = round(1 / (1 + exp(-odds / 2)), 3)  # Tempered, since no check is as sure as its model makes it.
            self._found.append((odds, Suspect(units[row], reason.format(*map(name_of, self._languages)), score)))


def _doubts(units: Sequence[TranslationUnit], are_two_languages: bool, forced: ForcedScores | None) -> Iterator[Doubt]:
    usable = []
    for row, (source, target, *_) in enumerate(units):
        if not source or not target:
            yield Doubt(row, 0.01, f"the {{{int(not target)}}} side is empty", True)
        elif max(len(source), len(target)) > MAX_CHARACTERS:
            yield Doubt(row, 0.5, "too long to train on; split it into sentences", True)
        elif source_key(source) != source_key(target):
            usable.append(row)
        elif are_two_languages and (letters := sum(map(str.isalpha, source))):
            yield Doubt(row, min(letters / 3, 10), "an untranslated copy", letters > 8)  # A name may stay as it is.
    if len(usable) < LEAST_ROWS:
        return
    columns: Columns = [units[row].source for row in usable], [units[row].target for row in usable]
    bags, lengths, rows = Bags.of(*columns, letters=STEM_LETTERS), LengthEvidence(*columns), np.arange(len(usable))
    lengths.learn(np.column_stack(beads_of(rows, rows)))
    fits = measure_fits(columns, bags, lengths, forced)
    misspelt = chain(check_spelling(columns[0], bags[1]), check_spelling(columns[1], bags[0]))
    doubts = chain(
        check_letters(columns) if are_two_languages else (),
        check_lengths(columns, lengths, fits.own),
        check_fit(fits),
        _worst(misspelt, MOST_MISSPELT * len(units)),
    )
    yield from (doubt._replace(row=usable[doubt.row]) for doubt in doubts)


def _worst(doubts: Iterable[Doubt], most_unclear: float) -> list[Doubt]:
    """One for each row."""
    worst: dict[int, Doubt] = {}
    for doubt in sorted(doubts, key=lambda doubt: (not doubt.is_clear, -doubt.odds)):
        if doubt.odds > 0:
            worst.setdefault(doubt.row, doubt)
    clear = [doubt for doubt in worst.values() if doubt.is_clear or doubt.odds > CLEAR_ODDS]
    unclear = [doubt for doubt in worst.values() if not (doubt.is_clear or doubt.odds > CLEAR_ODDS)]
    return clear + unclear[: max(int(most_unclear), 5)]
