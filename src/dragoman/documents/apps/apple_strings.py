"""Apple's .strings."""

import re
from typing import BinaryIO

from dragoman.documents.apps.escapes import INVISIBLE, LINE_CONTROLS, escape, unescape
from dragoman.documents.apps.rewriter import Rewriter, Value
from dragoman.documents.apps.styles import printf_style
from dragoman.documents.job import Job
from dragoman.documents.text_file import TextFile

_LETTERS = LINE_CONTROLS | {"a": "\a", "b": "\b", "f": "\f", "v": "\v"}
_GAP = r"(?:\s++|//.*+|(?>/\*(?s:.*?)\*/))*+"
_STRING = r'"(?:[^"\\]++|\\(?s:.))*+"|[\w$:./-]++'
_ENTRY = re.compile(rf"(?P<key>{_STRING}){_GAP}(?:={_GAP}(?P<value>{_STRING}){_GAP})?;")
_BETWEEN = re.compile(rf"{_GAP}(?:;{_GAP})*+")
_OCTAL = re.compile(r"(\\[^0-7])|\\([0-7]{1,3})")


def translate(source: BinaryIO, output: BinaryIO, job: Job) -> None:
    text = TextFile.read(source, job)
    file = Rewriter(text.text, job)
    position = 0
    while (gap := _BETWEEN.match(text.text, position)) and gap.end() < len(text.text):
        if not (entry := _ENTRY.match(text.text, gap.end())):
            raise file.error(gap.end(), 'not an entry; write it as "key" = "text"; with \\" for a quote')
        key, position = _unquote(entry["key"]), entry.end()
        if entry["value"]:
            string = _unquote(entry["value"])
            file.add(key, Value(*entry.span("value"), string, _quote, printf_style(string)))
        else:  # A key alone stands for itself.
            file.replace(*entry.span("key"), entry["key"], " = ")
            value = Value(*entry.span("key"), key, _quote, printf_style(key))
            file.replace(value.end, value.end, file.translation(key, value))
    # An Xcode project records the encoding of each file, and older ones have UTF-16.
    output.write(text.encode(file.translate(), "utf-16" if text.encoding.startswith("utf-16") else "utf-8"))


def _unquote(spelling: str) -> str:
    inside = spelling[1:-1] if spelling.startswith('"') else spelling
    return unescape(_OCTAL.sub(lambda found: found[1] or f"\\U{int(found[2], 8):04x}", inside), _LETTERS)


def _quote(string: str) -> str:
    return '"' + escape(string, rf'["\\]|{INVISIBLE}', LINE_CONTROLS, "U") + '"'
