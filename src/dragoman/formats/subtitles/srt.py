"""SubRip subtitles.

Numbers, times, styles and speakers' dashes stay. A sentence that spans several cues is translated whole, and then
divided among them again. The format has no escapes, so a translation's `-->` or stray `<` is written as `→` or `‹`.
"""

import re
from typing import BinaryIO

from dragoman.formats.document import Document
from dragoman.formats.options import Options
from dragoman.formats.subtitles.cues import Dialect, read_cues
from dragoman.formats.subtitles.speech import read_speech
from dragoman.formats.text_file import TextFile


def _escape(text: str) -> str:
    """SubRip has no escapes, so what a player would take for markup gives way to a look-alike."""
    return re.sub(r"<(?=/?[A-Za-z])", "‹", text).replace("-->", "→").replace("{\\", "{∖")


SRT = Dialect(
    example="00:01:02,500 --> 00:01:04,000",
    label=re.compile(r"\s*\d+\s*"),
    markup=re.compile(r"(</?[A-Za-z][^<>]*>|\{\\[^{}]*\})"),
    unescape=lambda text: text,
    escape=_escape,
)


def read(source: BinaryIO, options: Options) -> Document:
    file = TextFile.read(source, options)
    lines = file.text.split("\n")
    cues = read_cues(lines, SRT, options)
    return read_speech(lines, cues, SRT, options, lambda translated: file.encode("\n".join(translated)))
