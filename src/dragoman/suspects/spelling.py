"""Whether a row spells a word otherwise than most rows do."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache
from unicodedata import normalize

import numpy as np
import regex
from rapidfuzz import process
from rapidfuzz.distance import OSA, Prefix

from dragoman.alignment.bags import Bags
from dragoman.languages import UNSPACED
from dragoman.suspects.doubt import Doubt
from dragoman.text.word_alignment import spread

COMMON = 4  # rows
RARER = 3  # times
LEAST_LETTERS = 5  # of a word in which any letter may differ
ENDING = 2  # letters, in which a difference is likelier to be grammar
LEAST_DICE = 0.25  # of a word and its translation
SAME_SOUND, OTHER_LETTER = 0.2, -0.5  # log-odds, by the kind of difference

_APOSTROPHES = "'’ʼ‘´`ꞌʻ"
_WORD = regex.compile(rf"(?V1)[\p{{L}}--[{UNSPACED}]][[\p{{L}}\p{{M}}{_APOSTROPHES}]--[{UNSPACED}]]{{2,40}}")
_SLIGHT = regex.compile(rf"[\u0300-\u036f{_APOSTROPHES}]")
_DOUBLED = regex.compile(r"(.)\1")
_SOUNDS = [("qu", "k"), ("c", "k"), ("q", "k"), ("hu", "w"), ("y", "i"), ("z", "s"), ("v", "b"), ("ß", "s")]


def check_spelling(cells: Sequence[str], other: Bags) -> Iterator[Doubt]:
    """Two words that are spelt much alike are one word if they have one translation."""
    rows: dict[str, list[int]] = defaultdict(list)
    for row, cell in enumerate(cells):
        for word in dict.fromkeys(_WORD.findall(cell.lower())):
            rows[word].append(row)

    @cache
    def translation(word: str) -> int | None:
        own = np.array(rows[word])
        words, together = np.unique(other.ids[spread(other.starts[own], other.starts[own + 1])[1]], return_counts=True)
        dice = 2 * together / (len(own) + other.counts[words])
        return int(words[dice.argmax()]) if dice.max() >= LEAST_DICE else None

    for variant, word, odds in _variants({word: len(own) for word, own in rows.items()}):
        wanted = translation(word)
        has_it = [wanted in other.ids[other.starts[row] : other.starts[row + 1]].tolist() for row in rows[variant]]
        odds += 0 if wanted is None else 1 if np.mean(has_it) > 0.5 else -1
        if odds > 0:
            for row in rows[variant]:
                yield Doubt(row, odds, f"“{variant}” is spelt “{word}” in {len(rows[word]):,} other rows")


def _variants(counts: dict[str, int]) -> Iterator[tuple[str, str, float]]:
    """A rare word, a common one that it is much like, and the log-odds that it is a misspelling, by their looks."""
    common = [word for word, count in counts.items() if count >= COMMON]
    sounds = defaultdict(list)
    for word in common:
        sounds[_sound(word)].append(word)
    pairs = {(variant, word): SAME_SOUND for variant in counts for word in sounds.get(_sound(variant), ())}
    long, rare = [word for word in common if len(word) >= LEAST_LETTERS], list(counts)
    distances = process.cdist(rare, long, scorer=OSA.distance, score_cutoff=1, dtype=np.int8)
    pairs = {(rare[i], long[j]): OTHER_LETTER for i, j in np.argwhere(distances == 1)} | pairs
    for (variant, word), odds in pairs.items():
        if counts[word] >= RARER * counts[variant]:
            same = Prefix.similarity(variant, word)
            is_at_an_end = same == 0 or len(word) - same <= (1 if odds > OTHER_LETTER else ENDING)
            rarity = min(np.log(counts[word] / counts[variant] ** 2) - 2, 1) / 2
            yield variant, word, odds + rarity - 1.5 * is_at_an_end - 1.5 * (min(len(word), len(variant)) < 4)


def _sound(word: str) -> str:
    word = _SLIGHT.sub("", normalize("NFD", word))
    for letters, sound in _SOUNDS:
        word = word.replace(letters, sound)
    return str(_DOUBLED.sub(r"\1", word))
