r"""Java's properties.

Apostrophes are doubled where `MessageFormat` needs it. The branches of `{0,choice,…}` stay untranslated, with a
warning. A file in ASCII or Latin-1 keeps its encoding, with escapes such as `\u00E9`.
"""

import re
from functools import partial
from typing import BinaryIO

from dragoman.formats.document import Document
from dragoman.formats.options import Options
from dragoman.formats.strings.escapes import INVISIBLE, LINE_CONTROLS, escape, unescape
from dragoman.formats.strings.rewriter import Rewriter, Value
from dragoman.formats.strings.settings import Scalar, refuse_settings
from dragoman.formats.strings.styles import java_style
from dragoman.formats.text_file import TextFile

_LETTERS = LINE_CONTROLS | {"f": "\f"}
_SPACE = r"(?:[ \t\f]|\\\n)*+"
_ENTRY = re.compile(
    rf"[ \t\f\n]*+(?:[#!](?P<comment>.*+)|(?P<key>(?:[^\\=: \t\f\n]|\\\n[ \t\f]*+|\\.)*+){_SPACE}[=:]?{_SPACE}"
    r"(?P<value>(?:[^\\\n]++|\\(?s:.)?)*+))"
)
_CONTINUATION = re.compile(r"(\\.)|\\\n[ \t\f]*")
_CHOICE_FORMAT = re.compile(r"\{\d+\s*,\s*choice\s*,")


def read(source: BinaryIO, options: Options) -> Document:
    text = TextFile.read(source, options)
    file = Rewriter(text.text, options)
    # Java 8 reads only Latin-1, and later ones UTF-8 too. Escapes suit both, so only a file that is UTF-8 goes without.
    is_latin_1 = text.encoding in ("cp1252", "iso8859-1", "iso8859-15") and max(text.text, default="") <= "\xff"
    spell = partial(_spell, as_ascii=is_latin_1 or text.text.isascii())
    values, comments = [], list[str]()
    for entry in _ENTRY.finditer(text.text):
        if string := _unescape(entry["value"] or ""):
            value = Value(*entry.span("value"), string, spell, java_style(string), notes=comments)
            values.append((_unescape(entry["key"]), value))
        comments = [entry["comment"].strip()] if entry["comment"] else []
    refuse_settings(file, {}, [Scalar(value.start, key, value.string) for key, value in values], "properties")
    for key, value in values:
        if _CHOICE_FORMAT.search(value.string):
            file.warn(value.start, "the branches of a {0,choice,...} are copied; translate them by hand")
        file.add(key, value)
    return file.document(partial(text.encode, encoding="latin-1" if is_latin_1 else "utf-8"))


def _unescape(spelling: str) -> str:
    return unescape(_CONTINUATION.sub(r"\1", spelling), _LETTERS)


def _spell(string: str, as_ascii: bool) -> str:
    return escape(string, rf"^[ =:]|\\|{'[^ -~]' if as_ascii else INVISIBLE}", _LETTERS)
