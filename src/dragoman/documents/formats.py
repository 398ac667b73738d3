"""The table of document formats. Import strings keep a format's libraries unloaded until a file needs them."""

from collections.abc import Callable
from pathlib import PurePath
from pkgutil import resolve_name
from typing import BinaryIO

from dragoman.documents.job import Job

Format = Callable[[BinaryIO, BinaryIO, Job], None]
"""Reads a document from the first stream and writes its translation to the second."""

PLAIN_TEXT = "dragoman.documents.plain:translate"

FORMATS = {
    ".txt": PLAIN_TEXT,
    ".srt": "dragoman.documents.srt:translate",
    ".vtt": "dragoman.documents.vtt:translate",
    ".md": "dragoman.documents.markdown:translate",
    ".markdown": "dragoman.documents.markdown:translate",
    ".html": "dragoman.documents.html:translate",
    ".htm": "dragoman.documents.html:translate",
    ".xhtml": "dragoman.documents.html:translate",
    ".docx": "dragoman.documents.docx:translate",
    ".po": "dragoman.documents.po:translate",
    ".pot": "dragoman.documents.po:translate",
    ".xlf": "dragoman.documents.xliff:translate",
    ".xliff": "dragoman.documents.xliff:translate",
}


def format_of(path: PurePath) -> str:
    return FORMATS.get(path.suffix.lower(), PLAIN_TEXT)


def is_plain_text(path: PurePath) -> bool:
    """Whether `path` is translated line by line, as every file of an unknown suffix is."""
    return format_of(path) == PLAIN_TEXT


def load_format(path: PurePath) -> Format:
    return resolve_name(format_of(path))
