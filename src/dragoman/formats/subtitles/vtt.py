"""WebVTT subtitles.

They are translated like SubRip. Cue settings and the `NOTE`, `STYLE` and `REGION` blocks stay. A line that rolling
captions repeat is translated once.
"""

import html
import re
from typing import BinaryIO

from dragoman.formats.document import Document
from dragoman.formats.options import Options
from dragoman.formats.subtitles.cues import Dialect, read_cues
from dragoman.formats.subtitles.speech import read_speech
from dragoman.formats.text_file import TextFile

VTT = Dialect(
    example="00:01:02.500 --> 00:01:04.000",
    label=re.compile(r".+"),
    markup=re.compile(r"(</?[A-Za-z0-9][^<>]*>)"),
    unescape=lambda text: re.sub(r"[\r\n]", " ", html.unescape(text)),
    escape=lambda text: html.escape(text, quote=False),
    other_blocks=re.compile(r"\s*(WEBVTT|NOTE|STYLE|REGION)\b", re.IGNORECASE),
)


def read(source: BinaryIO, options: Options) -> Document:
    file = TextFile.read(source, options)
    if not file.text.lstrip().upper().startswith("WEBVTT"):
        raise options.error(1, "a WebVTT file starts with the line WEBVTT; add it, or name a SubRip file .srt")
    lines = file.text.split("\n")
    cues = read_cues(lines, VTT, options)

    def write(translated: list[str]) -> bytes:
        # Players refuse a file that does not open with exactly this word.
        text = "WEBVTT" + "\n".join(translated).lstrip()[len("WEBVTT") :]
        header, blank, body = text.partition("\n\n")
        header = re.sub(r"(?m)^Language: *[\w-]+$", f"Language: {options.target_lang}", header)
        return file.encode(header + blank + body)

    return read_speech(lines, cues, VTT, options, write)
