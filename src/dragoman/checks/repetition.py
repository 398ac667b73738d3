"""The model has not gone round in a loop."""

import re
from collections.abc import Iterator

from dragoman.content import Content, Issue, Problem
from dragoman.languages import LanguagePair

LOOP = Problem("loop", "the model repeated itself")

REPEATED = re.compile(
    r"\b([^\W\d].{0,40}?)(?:[ ,]+\1){2,}\b"  # a word or a phrase three times running
    r"|\b([^\W\d]\S{0,20} .{4,60}?|[^\W\d]\w{6,30}(?= )),? \2\b"  # a phrase or a long word twice
    r"|([^\W\d]\S{1,40}?)(?: ?\3){3,}|([^\W\d]\S{2,40}?)\4{2,}",  # a syllable, over and over
    re.IGNORECASE,
)
_THRICE = re.compile(r"(\S.{0,5}?)(?:[ ,]*\1){2}", re.IGNORECASE)


def check(source: Content, translation: Content, languages: LanguagePair) -> Iterator[Issue]:
    """A source that repeats itself may be followed."""
    if _loops(translation.text) and not _loops(source.text):
        yield LOOP.at((0, len(source.text)))


def _loops(text: str) -> bool:
    """`REPEATED` is slow. A loop of seven characters or more repeats some seven, which few sentences do."""
    lower = text.lower()
    sevens = {lower[at : at + 7] for at in range(len(lower) - 6)}
    return bool((len(sevens) < len(lower) - 6 or _THRICE.search(text)) and REPEATED.search(text))
