"""ICU MessageFormat, as far as translation needs it: the choices of a message, and the text of their branches."""

import re
from dataclasses import dataclass

MAX_DEPTH = 8

CHOICE = re.compile(r"\{\s*([\w.]+)\s*,\s*(plural|selectordinal|select)\s*,\s*(?:offset\s*:\s*\d+)?")
_SELECTOR = re.compile(r"\s*([^\s{}]+)\s*\{")
_END = re.compile(r"\s*\}")
# An apostrophe quotes only when a sign of the syntax follows it, and # is such a sign only in a plural.
_QUOTED = r"'[{}%s](?:[^']|'')*+'"
_ARGUMENT = r"\{(?:[^{}]|\{[^{}]*+\})*+\}"
_PIECE = r"(?P<apostrophe>'')|(?P<quoted>%s)|(?P<argument>%s)|[^'{}#]+|'|#"
_IN_TEXT = re.compile(_PIECE % (_QUOTED % "", _ARGUMENT))
_IN_PLURAL = re.compile(_PIECE % (_QUOTED % "#", _ARGUMENT + "|#"))


@dataclass(frozen=True)
class Verbatim:
    """An argument, the # of a plural, or quoted text."""

    spelling: str


@dataclass(frozen=True)
class Branch:
    selector: str  # one, other, =0, female
    opening: str  # The selector and its brace, as they were spelt.
    parts: "list[Part]"


@dataclass(frozen=True)
class Choice:
    argument: str
    kind: str
    opening: str
    branches: list[Branch]
    closing: str


Part = str | Verbatim | Choice
"""A string is plain text, with its doubled apostrophes made single."""


def parse(message: str) -> list[Part]:
    """Raises ValueError if the braces do not match, or if choices are nested more than `MAX_DEPTH` deep."""
    parts, end = _parts(message, 0, 0, False)
    if end < len(message):
        raise ValueError("a brace has no partner")
    return parts


def escape(text: str, *, in_plural: bool, every_apostrophe: bool = False) -> str:
    """Plain text as part of a message. An apostrophe at either end may come to touch a brace, or another one."""
    signs = "{}#" if in_plural else "{}"
    text = re.sub("'" if every_apostrophe else rf"(?<![^'{signs}])'|'(?![^'{{}}#|<>])", "''", text)
    return re.sub(rf"[{signs}][{signs}']*", r"'\g<0>'", text)


def _parts(message: str, position: int, depth: int, in_plural: bool) -> tuple[list[Part], int]:
    parts: list[Part] = []
    while True:
        if head := CHOICE.match(message, position):
            choice, position = _choice(head, depth + 1, in_plural)
            parts.append(choice)
        elif piece := (_IN_PLURAL if in_plural else _IN_TEXT).match(message, position):
            is_text = piece.lastgroup in (None, "apostrophe")
            parts.append(piece[0].replace("''", "'") if is_text else Verbatim(piece[0]))
            position = piece.end()
        else:
            return parts, position


def _choice(head: re.Match[str], depth: int, in_plural: bool) -> tuple[Choice, int]:
    if depth > MAX_DEPTH:
        raise ValueError(f"its choices are nested more than {MAX_DEPTH} deep")
    message, position, branches = head.string, head.end(), []
    while selector := _SELECTOR.match(message, position):
        parts, position = _parts(message, selector.end(), depth, in_plural or head[2] != "select")
        if not message.startswith("}", position):
            raise ValueError("a brace has no partner")
        branches.append(Branch(selector[1], selector[0], parts))
        position += 1
    if not branches or not (end := _END.match(message, position)):
        raise ValueError("a branch lacks its selector or a brace")
    return Choice(head[1], head[2], head[0], branches, end[0]), end.end()
