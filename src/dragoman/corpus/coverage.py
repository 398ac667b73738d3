"""How many of the words in a user's own text a corpus has."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

import regex

from dragoman.languages import UNSPACED

# Where no spaces part the words, each character counts as one.
_WORD = regex.compile(rf"[[{UNSPACED}]&&\p{{L}}]\p{{M}}*|[[\p{{L}}\p{{M}}]--[{UNSPACED}]]+", regex.V1)
_COMMONEST = 30


@dataclass(frozen=True)
class Coverage:
    words: int
    covered: float  # the share of running words
    distinct_words: int
    distinct_covered: float
    missing: dict[str, int]  # the commonest that the corpus lacks, with their counts in the text


class WordSearch:
    """Strikes the text's words off as the corpus goes by, so that its own vocabulary is never held."""

    def __init__(self, lines: Iterable[str]) -> None:
        self.counts = Counter(word for line in lines for word in _WORD.findall(line.lower()))
        self._missing = set(self.counts)

    def see(self, sentence: str) -> None:
        if self._missing:
            self._missing.difference_update(_WORD.findall(sentence.lower()))

    def coverage(self) -> Coverage:
        missing = Counter({word: count for word, count in self.counts.items() if word in self._missing})
        return Coverage(
            words=self.counts.total(),
            covered=1 - missing.total() / self.counts.total(),
            distinct_words=len(self.counts),
            distinct_covered=1 - len(missing) / len(self.counts),
            missing=dict(missing.most_common(_COMMONEST)),
        )
