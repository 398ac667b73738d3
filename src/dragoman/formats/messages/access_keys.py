"""The sign before a menu's access key. "E&xit" is "Exit" to the translator, and the sign goes back afterwards."""

import re

import regex

from dragoman.content import Edit
from dragoman.formats.messages.message import Message
from dragoman.text.words import CLINGING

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
    """The message's translation, with the sign back in it."""
    unit = next((unit for unit in message.units if unit.changed), None) if access_key else None
    if unit is None or (target := unit.target) is None:
        return message.write()
    unit.target = target.edited(_access_key_edits(target.text, *access_key))
    text, unit.target = message.write(), target
    return text


def _access_key_edits(text: str, sign: str, letter: str) -> list[Edit]:
    """The sign goes before the same letter if the text has it, and else before its first one.

    No key of a keyboard types a Chinese, Japanese or Korean character. There the letter follows in brackets.
    """
    found = re.search(re.escape(letter), text, re.IGNORECASE) or re.search(r"[^\W\d_]", text)
    if found and regex.match(f"[{CLINGING}]", found[0]):
        end = len(text.rstrip(" .…:："))
        return [Edit(end, end, f"({sign}{letter.upper()})")]
    return [Edit(found.start(), found.start(), sign)] if found else []
