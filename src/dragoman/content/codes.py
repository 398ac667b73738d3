"""Codes: the parts of a text that are not language, such as tags, placeholders and addresses."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Literal

from dragoman.errors import DragomanError

MARKERS = "\ue000-\uf8ff\U000f0000-\U0010fffd"  # Unicode's private-use characters, for a character class
MARKER = re.compile(f"[{MARKERS}]")
MAX_CODES = 70_000  # in one text
_IN_FIRST_AREA = 6400

CodeKind = Literal["open", "close", "word", "mark"]


def marker(number: int) -> str:
    """The private-use character that holds the place of the code with this number."""
    if number >= MAX_CODES:
        raise DragomanError(f"a text has over {MAX_CODES:,} tags, placeholders and addresses; split it up")
    return chr(0xE000 + number if number < _IN_FIRST_AREA else 0xF0000 + number - _IN_FIRST_AREA)


@dataclass(frozen=True, slots=True)
class Code:
    """Something in a text that must reach the translation unchanged. Its kind and key identify it in that text.

    An `open` and a `close` of one key enclose words, as <b> and </b> do.
    A `word` stands in the sentence like a noun: a variable, an address, an image.
    A `mark` is a point between words: a line break, a footnote's anchor, the end of a subtitle.
    All but words are called formatting.
    """

    kind: CodeKind
    key: int
    spelling: str = field(default="", compare=False)
    """How it is written, such as %s. A document may leave this empty."""
    is_inline: bool = field(default=False, compare=False)
    """Whether it was found in the text itself, and so goes back as text. Any other is a document's own markup."""
    is_ordered: bool = field(default=False, compare=False)
    """Whether a program fills it by position, so that it may not change places with another such code."""

    @property
    def is_formatting(self) -> bool:
        return self.kind != "word"

    @property
    def marker(self) -> str:
        """What it leaves in a `Content`'s text: one character for a word, and none for formatting."""
        return marker(self.key) if self.kind == "word" else ""


Pieces = list[str | Code]
"""A text as strings and codes in a row, which is how a document's reader builds it and its writer takes it."""


def nesting(codes: Iterable[Code]) -> tuple[dict[Code, object], list[Code]]:
    """The pair that encloses each code, and the order of the marks. A translation must keep both.

    The codes may be those of one sentence, in which a pair of an earlier sentence ends.
    """
    parents: dict[Code, object] = {}
    unclosed: list[Code] = []
    ended = 0  # pairs of earlier sentences
    for code in codes:
        parents[code] = unclosed[-1] if unclosed else ended
        if code.kind == "open":
            unclosed.append(code)
        elif code.kind == "close":
            ended += not unclosed
            del unclosed[-1:]
    return parents, [code for code in parents if code.kind == "mark"]
