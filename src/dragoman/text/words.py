"""What counts as a word, also in the scripts that put no spaces between words."""

import unicodedata
from bisect import bisect_right
from collections.abc import Iterable, Sequence
from itertools import groupby

import regex

from dragoman.languages import UNSPACED, Language

WORD = regex.compile(rf"[{UNSPACED}\p{{Co}}]\p{{M}}*|[^\W{UNSPACED}]+")
"""A word, a code's marker or, in a script without spaces, one character."""
WORD_OR_SIGN = regex.compile(rf"{WORD.pattern}|\S")
LETTERS = regex.compile(r"\p{L}[\p{L}\p{M}]*")
CLINGING = rf"{UNSPACED}\p{{Hangul}}"
"""The scripts whose words and particles touch a code or a number, and so are never part of one."""

ENOUGH = 0.55  # of a word's links, for it to count as coming from a phrase

_ACCENT = regex.compile(r"(?<=[\p{Latin}\p{Greek}\p{Cyrillic}\p{Arabic}\p{Hebrew}])\p{Mn}+|[\u093c\p{Cf}]")
_STROKED = str.maketrans("øłđðıىيكةς’", "olddiییکهσ'")


def phrases_between(starts: Sequence[int], edges: Sequence[int]) -> list[list[int]]:
    """Words, known by where they start, in runs that no edge divides. Each run has its words' places among them all."""
    edges = sorted(edges)
    return [list(run) for _, run in groupby(range(len(starts)), lambda index: bisect_right(edges, starts[index]))]


def best_run(shares: Sequence[float], weights: Sequence[float] | None = None) -> tuple[float, int, int]:
    """Given how much of each word comes from a phrase: the merit, first word and last word of the phrase's best place.

    It is a maximum-sum subarray, where a word counts against a run unless enough of it comes from the phrase.
    """
    runs, total, first = [], 0.0, 0
    for index, share in enumerate(shares):
        if total <= 0:
            total, first = 0.0, index
        total += (weights[index] if weights else 1) * (share - ENOUGH)
        runs.append((total, first, index))
    return max(runs, key=lambda run: run[0])


def has_curly_marks(text: str) -> bool:
    """Whether a text has typographic apostrophes or, if it has no apostrophe, such quotation marks."""
    if text.isascii():
        return False
    curly, straight = (len(regex.findall(rf"(?<=[^\W\d]){mark}(?=[^\W\d])", text)) for mark in "’'")
    return curly > straight or (curly == straight and bool(regex.search("[‘’“”«]", text)))


def folded(text: str) -> str:
    """The text without capitals and accents, for comparing words loosely."""
    if text.isascii():
        return text.lower()
    bare = _ACCENT.sub("", unicodedata.normalize("NFD", text.casefold()))
    return unicodedata.normalize("NFC", bare).translate(_STROKED)


def stem(word: str) -> str:
    """The word less what may be an ending: up to two letters, which leave at least four."""
    return word[: max(len(word) - 2, min(len(word), 4))]


def has_word(text: str, opening: str) -> bool:
    """Whether a word of the text opens with these letters. Where a script writes prefixes, any place in it will do."""
    at = text.find(opening)
    while at > 0 and _IN_ALPHABET.match(text, at - 1) and _IN_ALPHABET.match(opening):
        at = text.find(opening, at + 1)
    return at >= 0


def one_of(words: Iterable[str]) -> str:
    """A pattern for any of the words, which tries the longest first."""
    return f"(?:{'|'.join(map(regex.escape, sorted(set(words), key=lambda word: (-len(word), word)))) or '(?!)'})"


def upper(text: str, language: Language) -> str:
    """The text in capitals, as the language writes them: GİRİŞ, ΕΞΟΔΟΣ."""
    return text.translate(str.maketrans(dict(language.capitals))).upper()


def capitalise(text: str, language: Language | None = None) -> str:
    """The text with a capital for its first character. Greek keeps its accent there."""
    return (upper("i", language) if language and text[:1] == "i" else text[:1].title()) + text[1:]


def decapitalise(text: str, language: Language) -> str:
    """The text with a small letter for its first character."""
    dotted = {"İ": "i", "I": "ı"} if "i" in language.capitals else {}
    return dotted.get(text[:1], text[:1].lower()) + text[1:]


_IN_ALPHABET = regex.compile(r"[\p{Latin}\p{Cyrillic}\p{Greek}]")
