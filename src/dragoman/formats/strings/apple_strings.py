"""Apple's strings.

The values are translated. A file in UTF-16 stays in UTF-16.
"""

import re
from functools import partial
from typing import BinaryIO

from dragoman.formats.document import Document
from dragoman.formats.options import Options
from dragoman.formats.strings.escapes import INVISIBLE, LINE_CONTROLS, escape, unescape
from dragoman.formats.strings.rewriter import Rewriter, Value
from dragoman.formats.strings.styles import printf_style
from dragoman.formats.text_file import TextFile

_LETTERS = LINE_CONTROLS | {"a": "\a", "b": "\b", "f": "\f", "v": "\v"}
_GAP = r"(?:\s++|//.*+|(?>/\*(?s:.*?)\*/))*+"
_STRING = r'"(?:[^"\\]++|\\(?s:.))*+"|[\w$:./-]++'
_ENTRY = re.compile(rf"(?P<key>{_STRING}){_GAP}(?:={_GAP}(?P<value>{_STRING}){_GAP})?;")
_BETWEEN = re.compile(rf"{_GAP}(?:;{_GAP})*+")
_COMMENT = re.compile(r"/\*((?s:.*?))\*/|//(.*)")
_OCTAL = re.compile(r"(\\[^0-7])|\\([0-7]{1,3})")


def read(source: BinaryIO, options: Options) -> Document:
    text = TextFile.read(source, options)
    file = Rewriter(text.text, options)
    position = 0
    while (gap := _BETWEEN.match(text.text, position)) and gap.end() < len(text.text):
        if not (entry := _ENTRY.match(text.text, gap.end())):
            raise file.error(gap.end(), 'not an entry; write it as "key" = "text"; with \\" for a quote')
        key, position = _unquote(entry["key"]), entry.end()
        notes = [(block or line).strip() for block, line in _COMMENT.findall(gap[0])[-1:]]
        if entry["value"]:
            string = _unquote(entry["value"])
            file.add(key, Value(*entry.span("value"), string, _quote, printf_style(string), notes=notes))
        else:  # A key alone stands for itself.
            value = Value(*entry.span("key"), key, _quote, printf_style(key), notes=notes)
            file.fill(value.end, value.end, " = ", file.translation(key, value))
    # An Xcode project records the encoding of each file, and older ones have UTF-16.
    return file.document(partial(text.encode, encoding="utf-16" if text.encoding.startswith("utf-16") else "utf-8"))


def _unquote(spelling: str) -> str:
    inside = spelling[1:-1] if spelling.startswith('"') else spelling
    return unescape(_OCTAL.sub(lambda found: found[1] or f"\\U{int(found[2], 8):04x}", inside), _LETTERS)


def _quote(string: str) -> str:
    return '"' + escape(string, rf'["\\]|{INVISIBLE}', LINE_CONTROLS, "U") + '"'
