"""SubRip subtitles."""

import re
from typing import BinaryIO

from dragoman.documents.cues import Dialect, read_cues
from dragoman.documents.job import Job
from dragoman.documents.speech import translate_cues
from dragoman.documents.text_file import TextFile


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


def translate(source: BinaryIO, output: BinaryIO, job: Job) -> None:
    file = TextFile.read(source, job)
    lines = file.text.split("\n")
    cues = read_cues(lines, SRT, job)
    output.write(file.encode("\n".join(translate_cues(lines, cues, SRT, job))))
