"""The sign before a menu's access key. "E&xit" is "Exit" to the translator, and the sign goes back afterwards."""

import re

from dragoman.content import Pieces
from dragoman.documents.message import Message

_ACCESS_KEY = re.compile(
    r"(?<![\w&])&(?!\w+;)(?=[^\W\d_])|(?<=[a-zA-Z])&(?!\w+;)(?=[a-z])|(?<![\w%({$`<])_(?=[A-Z][a-z])"
)


def split_access_key(string: str) -> tuple[str, str]:
    """The string without the sign; and the sign with its letter, or nothing."""
    keys = list(_ACCESS_KEY.finditer(string))
    if len(keys) != 1 or "=" in string or "`" in string:
        return string, ""
    return _ACCESS_KEY.sub("", string), string[keys[0].start() : keys[0].end() + 1]


def write_with_access_key(message: Message, access_key: str) -> str:
    unit = next((unit for unit in message.units if unit.changed), None)
    if unit is None or not access_key:
        return message.write()
    target = unit.target
    unit.target = _with_access_key(target, *access_key)
    text, unit.target = message.write(), target
    return text


def _with_access_key(passage: Pieces, sign: str, letter: str) -> Pieces:
    """Before the same letter if the translation has it, and else before its first one."""
    for pattern in re.escape(letter), r"[^\W\d_]":
        for position, item in enumerate(passage):
            if isinstance(item, str) and (match := re.search(pattern, item, re.IGNORECASE)):
                keyed = item[: match.start()] + sign + item[match.start() :]
                return [*passage[:position], keyed, *passage[position + 1 :]]
    return passage
