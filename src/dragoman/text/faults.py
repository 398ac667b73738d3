"""What can be told to be wrong with a translation without knowing its language. Both texts hold slots for spans."""

import re

import regex

from dragoman.languages import UNSPACED
from dragoman.text.quotations import closes_before_it_opens
from dragoman.text.sentences import QUOTES
from dragoman.text.spans import SLOT
from dragoman.text.words import LETTERS

SHORT_PHRASE = 3  # words
SPARSE = 0.6
LOST = "the model lost or repeated a number, name, term or code"
REPEATED = "the model repeated itself"
MADE_UP_DIGITS = "the model made up digits"
MISQUOTED = "the model lost or added a quotation mark"  # It is looked for last, so nothing else is wrong.
NO_WORDS = "the model wrote no words"

_QUOTE, _BRACKET = re.compile(f"[{QUOTES}]"), re.compile(r"[()\[\]（）]")
_DIGIT = regex.compile(r"\p{N}")
_LONE_WORD = regex.compile(rf"\W*([^\W{UNSPACED}]+)\W*")
# Anything three times running, or a whole phrase twice.
_LOOP = re.compile(r"(\S.{1,40}?)(?:[ ,]*\1){2,}|\b(\w.{6,80}?)(?:[ ,]+\2)\b", re.IGNORECASE)
_SHORT_LOOP = re.compile(r"(\S.{1,5}?)(?:[ ,]*\1){2}", re.IGNORECASE)


def find_fault(source: str, output: str, has_numbers: bool, fullness: float) -> str | None:
    """`fullness` is the output's length as a share of the length that such a source usually gives."""
    if sorted(SLOT.findall(output)) != SLOT.findall(source):
        return LOST
    if has_numbers and _DIGIT.search(output):
        return MADE_UP_DIGITS
    if not LETTERS.search(output):
        return NO_WORDS
    if _loops(output) and not _loops(source):
        return REPEATED
    if (most := _most_words(source)) and len(_distinct(words := _words(output))[:most]) < len(words):
        return "the model made too much of a single word"
    if _count(_BRACKET, source) > _count(_BRACKET, output):
        return "the model lost a bracket"
    if fullness < SPARSE:
        return "the model seems to have left words out"
    quotes, written = _count(_QUOTE, source), _count(_QUOTE, output)
    if written < quotes or (written - quotes) % 2:  # A whole pair may be added, as around a title.
        return MISQUOTED
    if written and closes_before_it_opens(output) and not closes_before_it_opens(source):
        return MISQUOTED
    return None


def without_quotes(output: str) -> str:
    return " ".join(_QUOTE.sub("", output).split())


def mend(source: str, output: str) -> str:
    """The output of a source without spans, less all that `find_fault` objects to. It may end up empty."""
    output = _DIGIT.sub("", SLOT.sub("", output))
    if not _QUOTE.search(source):
        output = _QUOTE.sub("", output)
    while (shorter := _LOOP.sub(lambda loop: loop[1] or loop[2], output)) != output:
        output = shorter
    if most := _most_words(source):
        output = " ".join(_distinct(_words(output))[:most]).rstrip(",")
    return " ".join(output.split()) if LETTERS.search(output) else ""


def _loops(text: str) -> bool:
    """`_LOOP` is slow. A loop of seven characters or more repeats some seven, which few sentences do."""
    lower = text.lower()
    sevens = {lower[at : at + 7] for at in range(len(lower) - 6)}
    return bool((_LOOP if len(sevens) < len(lower) - 6 else _SHORT_LOOP).search(text))


def _count(pattern: re.Pattern[str], text: str) -> int:
    return len(pattern.findall(text))


def _most_words(source: str) -> int | None:
    """For a single word, how many its translation may have. A long compound may need more."""
    word = None if SLOT.search(source) else _LONE_WORD.fullmatch(source)
    return word and SHORT_PHRASE + len(word[1]) // 16


def _words(text: str) -> list[str]:
    return [word for word in text.split() if LETTERS.search(word)]


def _distinct(words: list[str]) -> list[str]:
    first: dict[str, str] = {}
    for word in words:
        first.setdefault(word.lower().strip(".,!?"), word)
    return list(first.values())
