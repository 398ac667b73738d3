"""A translation memory: sentences that have been translated before, found again whole or nearly so."""

import io
import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import pairwise
from pathlib import Path
from typing import Self

from dragoman.content.passages import Match
from dragoman.memory.index import MAX_WORDS, Index, StoredUnit, exact_key, index_words, write_index

CANDIDATES = 24  # that the index offers, for the slower and truer measure to rank
NEAREST = 4
EXAMPLES = 6  # of each word, and of each pair of words
LEAST_SIMILARITY = 0.4

Pairs = Iterable[tuple[str, ...]]
"""Each is a source and a target, and perhaps a context."""


class Memory:
    """One or more corpora, searched in their order. Threads may share it."""

    def __init__(self, pairs: Pairs = ()) -> None:
        self._corpora: list[Callable[[], Index]] = []
        if pairs := list(pairs):
            write_index(pairs, stream := io.BytesIO())
            index = Index(stream.getvalue())
            self._corpora.append(lambda: index)

    @classmethod
    def read(
        cls,
        corpora: Iterable[str | os.PathLike[str] | Mapping[str, str]],
        languages: tuple[str, str],
        files: list[Path] | None = None,
    ) -> Self:
        """Of several, the first wins. The files that it reads are added to `files`."""
        memory = cls()
        for corpus in corpora:
            if not isinstance(corpus, str | os.PathLike):
                memory._corpora += cls(dict(corpus).items())._corpora
                continue
            from dragoman.memory.corpora import IndexedCorpus

            memory._corpora.append(indexed := IndexedCorpus(os.fspath(corpus), languages))
            if files is not None:
                files += indexed.files
        return memory

    def __bool__(self) -> bool:
        return bool(self._corpora)

    def __len__(self) -> int:
        return sum(map(len, self._indices()))

    def __add__(self, later: Self) -> Self:
        both = type(self)()
        both._corpora = self._corpora + later._corpora
        return both

    def checksum(self) -> str:
        """It changes with what the memory holds."""
        return "".join(index.checksum() for index in self._indices())

    def exact(self, text: str, context: str = "") -> Match | None:
        """The match whose source is the same text, ignoring white space, if there is one."""
        found = _preferred(self._indices(), text, context) if self._corpora else None
        return Match(found.source, found.target, 100, "exact") if found else None

    def nearest(self, text: str, context: str = "") -> list[StoredUnit]:
        """The few whose sources are most like the text, the nearest first."""
        from rapidfuzz.distance import Indel

        words, indices, found = index_words(text), self._indices(), []
        for rank, index in enumerate(indices if 0 < len(words) <= MAX_WORDS else ()):
            for number in index.candidates(words, CANDIDATES):
                unit = index[number]
                if (similarity := Indel.normalized_similarity(words, index_words(unit.source))) >= LEAST_SIMILARITY:
                    found.append((similarity, -rank, unit.date, Indel.normalized_similarity(text, unit.source), unit))
        sources = list(dict.fromkeys(unit.source for *_, unit in sorted(found, reverse=True)))[:NEAREST]
        return [best for source in sources if (best := _preferred(indices, source, context))]

    def concordance(self, text: str, matches: Sequence[StoredUnit], context: str = "") -> list[StoredUnit]:
        """Other units that show how the words of the text, and of its matches, have been translated."""
        words, indices, sources = index_words(text), self._indices(), dict[str, None]()
        phrases = {*pairwise(words), *zip(words), *(one for unit in matches for one in zip(index_words(unit.source)))}
        for index in indices:
            numbers = {number for phrase in phrases for number in index.with_words(phrase, EXAMPLES)}
            numbers.update(index.candidates(words, CANDIDATES))
            sources |= dict.fromkeys(index[number].source for number in sorted(numbers))
        return [unit for source in sources if (unit := _preferred(indices, source, context)) and unit not in matches]

    def _indices(self) -> list[Index]:
        return [corpus() for corpus in self._corpora]


def _preferred(indices: Sequence[Index], source: str, context: str) -> StoredUnit | None:
    """The first memory's; there, one of the same context; then the newest; then the first.

    But one that is for another context comes after all others.
    """
    context = exact_key(context)

    def merit(entry: tuple[int, StoredUnit]) -> tuple[bool, int, bool, str]:
        rank, unit = entry
        is_same = exact_key(unit.context) == context
        return is_same or not (context and unit.context), -rank, is_same, unit.date

    rivals = [(rank, unit) for rank, index in enumerate(indices) for unit in index.with_source(source)]
    return max(rivals, key=merit)[1] if rivals else None
