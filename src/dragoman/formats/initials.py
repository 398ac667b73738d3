"""A paragraph's first letter in a style of its own, as a drop cap is. The style stays on the first letter."""

from collections.abc import Container
from itertools import takewhile

import regex

from dragoman.content import Code, Pieces
from dragoman.formats.pieces import joined, text_of

DROP_CAP = regex.compile(r"(?i)drop.?cap|initial|lettrine|first.?(?:letter|char)|capitular|float: ?left")
"""What the name or the rules of a drop cap's style are known by."""

_LETTER = r"""[\p{Pi}\p{Ps}"'¿¡„—–\s]*+[\p{L}\p{N}]\p{M}*+"""
INITIAL = regex.compile(rf"{_LETTER}(?:['’](?=\p{{L}}|\Z))?")
_JOINS_THE_NEXT = regex.compile(r"\p{Joining_Type=D}|\p{Arabic}")


def initial_pairs(core: Pieces, known: Container[int]) -> list[Code]:
    """The opening codes of the pairs round the first letter alone, the outermost first.

    Where that letter is a whole word, it is an initial only if the key of one of the pairs is `known` to be one.
    """
    at = next((at for at, item in enumerate(core) if isinstance(item, str) and any(map(str.isalnum, item))), 0)
    if not at or not INITIAL.fullmatch(head := text_of(core[: at + 1])):
        return []
    sides = zip(reversed(core[:at]), core[at + 1 :], strict=False)
    pairs = [code for code, _ in takewhile(_is_pair, sides) if isinstance(code, Code)]
    is_in_word = head != head.lower() and text_of(core[at + 1 : at + 4 + len(pairs)])[:1].isalpha()
    opens_text = not any(isinstance(item, Code) and item.kind == "word" for item in core[:at])
    return pairs[::-1] if opens_text and (is_in_word or any(code.key in known for code in pairs)) else []


def with_initial(translation: Pieces, pairs: list[Code]) -> Pieces:
    """The translation with those pairs round its first letter. They stay empty in a script that joins its letters."""
    closing = [Code("close", code.key) for code in reversed(pairs)]
    for at, item in enumerate(translation):
        if isinstance(item, str) and (initial := INITIAL.match(item)) and not _JOINS_THE_NEXT.search(initial[0]):
            rest = [*translation[:at], item[initial.end() :], *translation[at + 1 :]]
            return joined([*pairs, initial[0], *closing, *rest])
        if isinstance(item, str) or item.kind == "word":
            break
    return [*pairs, *closing, *translation]


def _is_pair(sides: tuple[str | Code, str | Code]) -> bool:
    before, after = sides
    return isinstance(before, Code) and before.kind == "open" and after == Code("close", before.key)
