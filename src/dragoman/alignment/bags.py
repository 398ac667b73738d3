"""Sentences as bags of words. Two languages share the ids, so a name, a number or a cognate has one id in both."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from typing import Self
from unicodedata import normalize

import numpy as np
import regex

from dragoman.text.words import WORD_OR_SIGN

STEM_LETTERS = 4
MOST_WORDS = 200  # of one sentence; learning costs the square of it

_ACCENTS = regex.compile("[\u0300-\u036f]")
_DOUBLED = regex.compile(r"(\p{L})\1")
_SAME_SOUND = str.maketrans("kzyw", "cciv")
_SAME_SIGN = str.maketrans("«»„“”「」『』。、؟،؛।–—’", '""""""""".,?,;.--\'')


def stem(word: str, letters: int = STEM_LETTERS) -> str:
    """What the forms of a word share, and often its cognates too: Expeditionen and expédition are both `expe`."""
    word = _ACCENTS.sub("", normalize("NFKD", word).casefold()).translate(_SAME_SIGN)
    if word.isdecimal():
        return "".join(str(int(digit)) for digit in word)
    return normalize("NFC", _DOUBLED.sub(r"\1", word.replace("ph", "f").translate(_SAME_SOUND)))[:letters]


def spread(starts: np.ndarray, ends: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each member of each range, after that range's number: [5, 2] to [7, 3] gives [0, 0, 1] and [5, 6, 2]."""
    sizes = ends - starts
    owners = np.repeat(np.arange(len(sizes)), sizes)
    return owners, np.arange(len(owners)) + (ends - np.cumsum(sizes))[owners]


@dataclass(frozen=True)
class Bags:
    """Sentence i has the words `ids[starts[i]:starts[i + 1]]`, each once, in their order."""

    ids: np.ndarray
    starts: np.ndarray
    vocabulary: int  # its size

    @classmethod
    def of(cls, *texts: Iterable[str], letters: int = STEM_LETTERS) -> list[Self]:
        """One for each text, which is a series of sentences."""
        split = [[WORD_OR_SIGN.findall(sentence)[:MOST_WORDS] or [""] for sentence in text] for text in texts]
        stems: dict[str, int] = {}
        words = dict.fromkeys(chain.from_iterable(chain.from_iterable(split)))
        ids = {word: stems.setdefault(stem(word, letters), len(stems)) for word in words}
        return [cls._of_ids([dict.fromkeys(map(ids.__getitem__, own)) for own in text], len(stems)) for text in split]

    @classmethod
    def _of_ids(cls, sentences: Sequence[dict[int, None]], vocabulary: int) -> Self:
        starts = np.cumsum([0, *map(len, sentences)])
        return cls(np.fromiter(chain.from_iterable(sentences), np.int64), starts, vocabulary)

    def __len__(self) -> int:
        return len(self.starts) - 1

    @cached_property
    def sizes(self) -> np.ndarray:
        return np.diff(self.starts)

    @cached_property
    def sentences(self) -> np.ndarray:
        """Whose each of the `ids` is."""
        return np.repeat(np.arange(len(self)), self.sizes)

    @cached_property
    def counts(self) -> np.ndarray:
        """How many sentences have each word."""
        return np.bincount(self.ids, minlength=self.vocabulary)

    @cached_property
    def shares(self) -> np.ndarray:
        """Each word's probability, when nothing is known of the sentence."""
        return (np.maximum(self.counts, 1) / max(len(self.ids), 1)).astype(np.float32)

    def merged(self, starts: np.ndarray, ends: np.ndarray) -> "Bags":
        """One bag for each range of sentences."""
        owners, places = spread(self.starts[starts], self.starts[ends])
        firsts = np.sort(np.unique(owners * self.vocabulary + self.ids[places], return_index=True)[1])
        return Bags(
            self.ids[places[firsts]], np.searchsorted(owners[firsts], np.arange(len(starts) + 1)), self.vocabulary
        )
