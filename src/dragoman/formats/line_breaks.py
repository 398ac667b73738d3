"""Line breaks that an author has put into a paragraph, as in an address or under a letter's closing.

Most end a line that stands by itself, which a model must not mix with the next. Some only wrap a sentence.
"""

from collections.abc import Container

import regex

from dragoman.content import Code, Pieces
from dragoman.formats.pieces import joined
from dragoman.text.wrapping import width_of

LONG_LINE = 45  # columns. A line of an address or a signature is shorter.

_SMALL_WORD = regex.compile(r"\p{Ll}[\p{Ll}\p{M}'’-]*+(?![\w@/]|[.:]\S)")
_CLOSED = regex.compile(r"(?r)[\p{Sentence_Terminal}:…][\p{Pf}\p{Pe}\"']*")
_LINKING_WORD = regex.compile(r"(?r)\s\p{Ll}{1,3}")  # as "of" and "the" are
_CAPITALISED_END = regex.compile(r"(?r)(?<!\S)\p{Lu}\S*")


def line_ends(core: Pieces, breaks: Container[Code]) -> set[Code]:
    """Those of the `breaks` after which no sentence goes on.

    In doubt a line stands alone: a model that gets several short lines at once may mix them, or drop one.
    """
    marks = [item for item in core if isinstance(item, Code) and item in breaks]
    lines = lines_of(core, breaks)
    is_verse = len(lines) > 2 and all(line[:1].isupper() for line in lines if line)
    ends, start = set(), 0  # of the lines that belong together
    for number, (mark, line, following) in enumerate(zip(marks, lines, lines[1:], strict=False)):
        is_small = bool(lines[start][:1].isupper() and _SMALL_WORD.match(following))
        if width_of(line) >= LONG_LINE:
            is_new = following[:1].isupper() and (is_verse or _CAPITALISED_END.match(line))
            runs_on = is_small or (following[:1].isalpha() and not is_new and _CLOSED.match(lines[-1]))
        else:
            is_half = number == start and _CLOSED.match(following) and not line.endswith((",", ";"))
            is_overflow = number > start and width_of(lines[number - 1]) >= LONG_LINE
            runs_on = is_small and (is_half or is_overflow or (len(lines) == 2 and _LINKING_WORD.match(line)))
        if not runs_on or _CLOSED.match(line):
            ends.add(mark)
            start = number + 1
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
