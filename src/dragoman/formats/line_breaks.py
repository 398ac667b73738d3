"""Line breaks that an author has put into a paragraph, as in an address or under a letter's closing.

Most end a line that stands by itself, which a model must not mix with the next. Some only wrap a sentence.
"""

from collections.abc import Container

import regex

from dragoman.content import Code, Pieces
from dragoman.formats.pieces import joined
from dragoman.text.wrapping import width_of

LONG_LINE = 45  # columns. A line of an address or a signature is shorter.

_SMALL_WORD = regex.compile(r"\p{Ll}[\p{L}'’-]*+(?![\w@/]|[.:]\S)")
_CLOSED = regex.compile(r"(?r)[\p{Sentence_Terminal}:…][\p{Pf}\p{Pe}\"']*")


def line_ends(core: Pieces, breaks: Container[Code]) -> set[Code]:
    """Those of the `breaks` after which no sentence goes on."""
    marks = [item for item in core if isinstance(item, Code) and item in breaks]
    lines = lines_of(core, breaks)
    ends, opens_with_capital = set(), lines[0][:1].isupper()
    for mark, line, following in zip(marks, lines, lines[1:], strict=False):
        runs_on = opens_with_capital and _SMALL_WORD.match(following)
        runs_on = runs_on or (width_of(line) >= LONG_LINE and following[:1].isalpha() and _CLOSED.match(lines[-1]))
        if not line or _CLOSED.match(line) or not runs_on:
            ends.add(mark)
            opens_with_capital = following[:1].isupper()
    return ends


def lines_of(passage: Pieces, breaks: Container[Code]) -> list[str]:
    """The text between the breaks, with a letter for each code that is a word."""
    lines: list[list[str]] = [[]]
    for item in passage:
        if isinstance(item, Code) and item in breaks:
            lines.append([])
        else:
            lines[-1].append(item if isinstance(item, str) else "X" * (item.kind == "word"))
    return ["".join(line).strip() for line in lines]


def with_line_ends(core: Pieces, ends: Container[Code]) -> Pieces:
    """The text with a line feed in the place of the space before each of the `ends`, where a translator cuts."""
    return [
        item.removesuffix(" ") + "\n" if isinstance(item, str) and following in ends else item
        for item, following in zip(core, [*core[1:], ""], strict=True)
    ]


def without_line_ends(translation: Pieces, ends: Container[Code], has_others: bool) -> Pieces:
    """A translation with spaces again for those line feeds. `has_others` says that its source had some of its own."""

    def spaced(text: str, following: str | Code) -> str:
        if not has_others:
            return text.replace("\n", " ")
        return text[:-1] + " " if following in ends and text.endswith("\n") else text

    followers = [*translation[1:], ""]
    return joined(
        spaced(it, after) if isinstance(it, str) else it for it, after in zip(translation, followers, strict=False)
    )
