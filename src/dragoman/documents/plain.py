"""Plain text: one line out for each line in, in constant memory."""

import io
import re
from collections.abc import Iterator
from functools import partial
from itertools import chain
from typing import BinaryIO

from dragoman.content.refusals import BAD_CHARACTER, UNSUPPORTED_BYTES
from dragoman.documents.formats import FORMATS, UnsupportedFormatError, refuse_structured_text, unsupported
from dragoman.documents.job import Job, batches
from dragoman.documents.unit import Unit, text_of
from dragoman.errors import DragomanError
from dragoman.files import SAMPLE_BYTES, choose_encoding, decode_chunks

MAX_LINE_CHARACTERS = 1_000_000

# PDF, RTF, ZIP (ODT, EPUB, XLSX...) and old Office files. The first two can pass for text.
_OTHER_DOCUMENTS = (b"%PDF-", b"{\\rtf", b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_AFTER_LINE_END = re.compile(r"(?<=\n)|(?<=\r)(?=[^\n])")


def translate(source: BinaryIO, output: BinaryIO, job: Job) -> None:
    size, done = _bytes_left(source), 0
    for batch in batches(Unit(line) for line in text_lines(source, job.name, job.encoding, job.assumed_plain)):
        job.translate_batch(batch)
        output.write("".join(text_of(unit.target) for unit in batch).encode())
        done += sum(len(unit.text.encode()) for unit in batch)
        if size:
            job.progress(min(done / size, 1.0))


def text_lines(stream: BinaryIO, name: str, encoding: str | None, assumed_plain: bool = False) -> Iterator[str]:
    """The lines of a text file, each with its LF, CRLF or CR. Other Unicode separators do not end a line."""
    head = stream.read(SAMPLE_BYTES)
    codec = _encoding_of_text(head, name, encoding)
    chunks = chain([head], iter(partial(stream.read, SAMPLE_BYTES), b"")) if head else ()
    number, unfinished = 1, ""
    for text in decode_chunks(chunks, name, codec, guessed=not encoding):
        if assumed_plain and number == 1:
            refuse_structured_text(unfinished + text, name)
        *lines, unfinished = _AFTER_LINE_END.split(unfinished + text)
        for line in lines:
            _check(line, name, number)
            yield line
            number += 1
        _check(unfinished, name, number)
    if unfinished:
        yield unfinished


def _bytes_left(stream: BinaryIO) -> int:
    """Or 0, for a pipe."""
    if not stream.seekable():
        return 0
    start, end = stream.tell(), stream.seek(0, io.SEEK_END)
    return end - stream.seek(start)


def _encoding_of_text(head: bytes, name: str, encoding: str | None) -> str:
    problem = f"{name} is not plain text"
    if head.startswith(_OTHER_DOCUMENTS):
        raise unsupported(problem, "docx or pdf if that is what it is")
    try:
        return choose_encoding(head, name, encoding)
    except DragomanError:
        if encoding:
            raise
        raise UNSUPPORTED_BYTES.error(problem, ", ".join(FORMATS), kind=UnsupportedFormatError) from None


def _check(line: str, name: str, number: int) -> None:
    if len(line) > MAX_LINE_CHARACTERS:
        raise DragomanError(f"{name}, line {number}: over {MAX_LINE_CHARACTERS:,} characters; break it into paragraphs")
    if "\0" in line:
        raise BAD_CHARACTER.error(f"{name}, line {number}: a NUL character is not text", "remove it")
