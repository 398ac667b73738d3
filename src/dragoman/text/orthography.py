"""How one side of a corpus is written, so that new text can be brought into the form that the model knows."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property

from dragoman.content import Range
from dragoman.text.words import LETTERS

_SENTENCE_OPENING = re.compile(r"""(?:[\n"“„¿¡]|[.!?:«–-] )([^\W\d]+)""")

# A word with digits or signs, as ni7t is. One that opens with a digit is more often a number with its ending.
_SPELT = re.compile(r"(?<![\w%+=@/.:-])(?=[\d+=]*[^\W\d_])(?=[^\W_]*[\d+=])(?:[^\W_]|[+=])+(?![\w@/])")
_NO_LETTER = re.compile(r"[\d+=]")

MAX_WORDS = 50_000
FEWEST_WORDS = 5  # that a digit or sign must be in, for it to be a letter in words that the corpus lacks
FAMILIAR_NAME = 30  # sightings after which a model writes a name reliably, and knows its gender


@cache
def script(letter: str) -> str:
    """LATIN, CYRILLIC, CJK, HIRAGANA and so on."""
    return re.split("[ -]", unicodedata.name(unicodedata.normalize("NFKC", letter)[0], "?"))[0]


@dataclass(frozen=True)
class Orthography:
    words: list[str]  # each in its usual letter case, and without the rare names
    scripts: list[str]
    symbols: str  # the punctuation and symbols that are common enough to have been learnt
    full_stop: str  # what a sentence usually ends in, or nothing
    opens_with_capital: bool
    capital_nouns: bool  # as in German, where a capital says little about being a name
    knows_names: bool = False  # a model that has seen so much that it needs no help with them

    @cached_property
    def forms(self) -> dict[str, str]:
        return {word.lower(): word for word in self.words}

    @cached_property
    def odd_letters(self) -> set[str]:
        """The digits and signs that the language uses as letters."""
        words = Counter(sign for word in self.words if not word.isalpha() for sign in {*_NO_LETTER.findall(word)})
        return {sign for sign, count in words.items() if count >= max(FEWEST_WORDS, len(self.words) / 100)}

    def odd_words(self, text: str) -> Iterator[Range]:
        """Those with digits or signs that are words of the language, and no codes."""
        for word in _SPELT.finditer(text) if _NO_LETTER.search(text) else ():
            if word[0].lower() in self.forms or {*_NO_LETTER.findall(word[0])} <= self.odd_letters:
                yield word.span()

    def usual(self, word: str) -> str:
        """The word as it is written inside a sentence."""
        return self.forms.get(word.lower(), word)

    def is_small(self, word: str) -> bool:
        """Whether a title may leave it without a capital: "of" and "the", but not "cat"."""
        return len(word) < 3 or (len(word) == 3 and word in self.words[: min(80, 3 + len(self.words) // 100)])

    def knows(self, word: str, inflected: bool = False) -> bool:
        """With `inflected`, it is enough that a common word lacks only an ending, which subwords can translate."""
        word = unicodedata.normalize("NFC", word).lower()
        if word in self.forms:
            return True
        if self.capital_nouns:  # An unseen noun is most often a compound of known ones.
            return any(word[:n] in self.forms or word[-n:] in self.forms for n in range(5, min(len(word), 30)))
        stems = (word[:-n] for n in range(1, 5) if len(word) - n >= 4 + (n > 1))
        return inflected and any(self.forms.get(stem) == stem for stem in stems)


def learn_orthography(pairs: Sequence[tuple[str, str]]) -> tuple[Orthography, Orthography]:
    source, target = _WordCounts([source for source, _ in pairs]), _WordCounts([target for _, target in pairs])
    return _orthography(source, target), _orthography(target, source)


def merge_orthography(old: Orthography, new: Orthography) -> Orthography:
    """For a model that has learnt from two corpora of one language. The rarest words of each make room."""
    added = [word for word in new.words if word.lower() not in old.forms]
    return replace(
        old,
        words=[*old.words[: max(MAX_WORDS // 2, MAX_WORDS - len(added))], *added][:MAX_WORDS],
        scripts=sorted({*old.scripts, *new.scripts}),
        symbols="".join(sorted({*old.symbols, *new.symbols})),
    )


class _WordCounts:
    def __init__(self, texts: Sequence[str]) -> None:
        self.texts = texts
        joined = "\n" + "\n".join(texts)
        self.words: Counter[str] = Counter()
        self.odd_words: Counter[str] = Counter(_SPELT.findall(joined.lower()))
        self.characters: Counter[str] = Counter()
        for chunk, count in Counter(joined.split()).items():
            for word in LETTERS.findall(chunk):
                self.words[word] += count
            for character in chunk:
                self.characters[character] += count
        # A capital at the start of a sentence says nothing about the word.
        self.inside = self.words - Counter(_SENTENCE_OPENING.findall(joined))


def _orthography(side: _WordCounts, other: _WordCounts) -> Orthography:
    forms: dict[str, str] = {}
    for word in sorted(side.words, key=lambda word: (-side.inside[word], -side.words[word])):
        is_name = word[0].isupper() and 2 * other.words[word] > side.words[word]  # The other language has it too.
        if len(forms) < MAX_WORDS and not (is_name and side.words[word] < FAMILIAR_NAME):
            forms.setdefault(word.lower(), word if side.inside[word] or is_name else word.lower())

    for word, count in side.odd_words.most_common():  # A code, such as mp3, is in the translation too.
        if len(forms) < MAX_WORDS and count > 2 and 10 * other.odd_words[word] < count and not word[0].isdigit():
            forms.setdefault(word, word)

    letters: Counter[str] = Counter()
    for character, count in side.characters.items():
        letters[script(character)] += count * character.isalpha()
    texts = len(side.texts)
    ending, endings = Counter(text[-2:] if text[-2:-1] == " " else text[-1:] for text in side.texts).most_common(1)[0]
    return Orthography(
        words=list(forms.values()),
        scripts=sorted(name for name, count in letters.items() if count > letters.total() / 1000),
        symbols="".join(sorted(c for c, count in side.characters.items() if not c.isalnum() and count > texts / 2000)),
        full_stop=ending if endings > texts / 2 and ending.strip() in ".。।։۔።" else "",
        opens_with_capital=sum(text[:1].isupper() for text in side.texts) > texts / 2,
        capital_nouns=sum(count for word, count in side.inside.items() if word.istitle()) > side.inside.total() / 6,
    )
