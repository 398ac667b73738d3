"""Sentences as bags of words. Two languages share the ids, so a name, a number or a cognate has one id in both."""

from collections.abc import Iterable
from itertools import chain
from typing import Self
from unicodedata import normalize

import numpy as np
import regex

from dragoman.text.word_alignment import Sentences, spread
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


class Bags(Sentences):
    """Sentences that have each of their stems once, in the order of first occurrence."""

    @classmethod
    def of(cls, *texts: Iterable[str], letters: int = STEM_LETTERS) -> list[Self]:
        """One for each text, which is a series of sentences."""
        split = [[WORD_OR_SIGN.findall(sentence)[:MOST_WORDS] or [""] for sentence in text] for text in texts]
        stems: dict[str, int] = {}
        words = dict.fromkeys(chain.from_iterable(chain.from_iterable(split)))
        ids = {word: stems.setdefault(stem(word, letters), len(stems)) for word in words}
        bags = [[dict.fromkeys(map(ids.__getitem__, sentence)) for sentence in text] for text in split]
        return [cls(np.fromiter(chain(*it), np.int64), np.cumsum([0, *map(len, it)]), len(stems)) for it in bags]

    def merged(self, starts: np.ndarray, ends: np.ndarray) -> "Bags":
        """One bag for each range of sentences."""
        owners, places = spread(self.starts[starts], self.starts[ends])
        firsts = np.sort(np.unique(owners * self.vocabulary + self.ids[places], return_index=True)[1])
        bounds = np.searchsorted(owners[firsts], np.arange(len(starts) + 1))
        return Bags(self.ids[places[firsts]], bounds, self.vocabulary)
