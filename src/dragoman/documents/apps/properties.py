"""Java's .properties."""

import re
from functools import partial
from typing import BinaryIO

from dragoman.documents.apps.escapes import INVISIBLE, LINE_CONTROLS, escape, unescape
from dragoman.documents.apps.rewriter import Rewriter, Value
from dragoman.documents.apps.settings import refuse_settings
from dragoman.documents.apps.styles import java_style
from dragoman.documents.job import Job
from dragoman.documents.text_file import TextFile

_LETTERS = LINE_CONTROLS | {"f": "\f"}
_SPACE = r"(?:[ \t\f]|\\\n)*+"
_ENTRY = re.compile(
    rf"[ \t\f\n]*+(?:[#!].*+|(?P<key>(?:[^\\=: \t\f\n]|\\\n[ \t\f]*+|\\.)*+){_SPACE}[=:]?{_SPACE}"
    r"(?P<value>(?:[^\\\n]++|\\(?s:.)?)*+))"
)
_CONTINUATION = re.compile(r"(\\.)|\\\n[ \t\f]*")
_CHOICE_FORMAT = re.compile(r"\{\d+\s*,\s*choice\s*,")


def translate(source: BinaryIO, output: BinaryIO, job: Job) -> None:
    _translate(source, output, job, "properties")


def translate_any(source: BinaryIO, output: BinaryIO, job: Job) -> None:
    """Even a file that looks like settings."""
    _translate(source, output, job, None)


def _translate(source: BinaryIO, output: BinaryIO, job: Job, format_name: str | None) -> None:
    text = TextFile.read(source, job)
    file = Rewriter(text.text, job)
    # Java 8 reads only Latin-1, and later ones UTF-8 too. Escapes suit both, so only a file that is UTF-8 goes without.
    is_latin_1 = text.encoding in ("cp1252", "iso8859-1", "iso8859-15") and max(text.text, default="") <= "\xff"
    spell = partial(_spell, as_ascii=is_latin_1 or text.text.isascii())
    values = []
    for entry in _ENTRY.finditer(text.text):
        if string := _unescape(entry["value"] or ""):
            values.append((_unescape(entry["key"]), Value(*entry.span("value"), string, spell, java_style(string))))
    if format_name:
        refuse_settings(file, {}, [(value.start, value.string) for _, value in values], format_name)
    for key, value in values:
        if _CHOICE_FORMAT.search(value.string):
            file.warn(value.start, "the branches of a {0,choice,...} are copied; translate them by hand")
        file.add(key, value)
    output.write(text.encode(file.translate(), "latin-1" if is_latin_1 else "utf-8"))


def _unescape(spelling: str) -> str:
    return unescape(_CONTINUATION.sub(r"\1", spelling), _LETTERS)


def _spell(string: str, as_ascii: bool) -> str:
    return escape(string, rf"^[ =:]|\\|{'[^ -~]' if as_ascii else INVISIBLE}", _LETTERS)
