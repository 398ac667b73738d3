"""Plain text.

Files of any size are translated line by line, in constant memory. Prose that was wrapped at a fixed width of 28 to 132
columns is translated by paragraph and wrapped again, with its indent or `>` marks. That is not done for standard input,
or for a file with an unknown suffix such as `test.en`.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import chain
from typing import BinaryIO

from dragoman.content import edited
from dragoman.content.refusals import BAD_CHARACTER, OTHER_FORMAT, UNSUPPORTED_BYTES
from dragoman.errors import DragomanError
from dragoman.files import SAMPLE_BYTES, choose_encoding, decode_chunks
from dragoman.formats.document import Document
from dragoman.formats.markup_unit import MarkupUnit
from dragoman.formats.options import Options
from dragoman.formats.pieces import text_of
from dragoman.formats.table import FORMATS, NoStringsError, UnsupportedFormatError, refuse_structured_text, unsupported
from dragoman.text.wrapping import Paragraph, find_paragraphs

MAX_LINE_CHARACTERS = 1_000_000
PART_CHARACTERS = 100_000  # A part of a file ends at the first blank line after so many, or else after twice as many.

# PDF, RTF, ZIP (ODT, EPUB, XLSX...) and old Office files. The first two can pass for text.
_OTHER_DOCUMENTS = (b"%PDF-", b"{\\rtf", b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_AFTER_LINE_END = re.compile(r"(?<=\n)|(?<=\r)(?=[^\n])")
_ARMOUR_EDGE = re.compile(r"[> ]*+-----(BEGIN|END) (?:PGP [A-Z ]+|[A-Z ]*(?:KEY|CERTIFICATE))-----")
# A line of a list of packages, hosts or paths, or of settings: flask>=3, -r base.txt, /api/*, port = 80
_FOR_A_PROGRAM = re.compile(
    r"(?a)(?:--?\w[\w-]* )?[a-z\d./*@~][!-~]*(?: ?[;#].*)?|[\w.\[\],-]+ ?[<>=~!]?[=<>] ?[!-~]+(?: ?[;#,].*)?"
)


class PlainText:
    """Lines, each with its line end, as units."""

    def __init__(self, lines: Sequence[str], joins_paragraphs: bool) -> None:
        self._lines, self._armour = lines, _armoured_rows(lines)
        prose = ["" if row in self._armour else line.rstrip("\r\n") for row, line in enumerate(lines)]
        found = find_paragraphs(prose) if joins_paragraphs else []
        self._paragraphs = {paragraph.rows.start: paragraph for paragraph in found}
        joined = {row for paragraph in found for row in paragraph.rows[1:]}
        self.units = {
            row: MarkupUnit[None](self._paragraphs[row].text if row in self._paragraphs else line)
            for row, line in enumerate(lines)
            if row not in joined and row not in self._armour
        }
        """By the row in which each starts."""
        for row, unit in self.units.items():
            unit.line = row + 1

    def write(self) -> str:
        written = {row: self._lines[row] for row in self._armour} | {
            row: self._wrapped(self._paragraphs[row], unit) if row in self._paragraphs else text_of(unit.translation)
            for row, unit in self.units.items()
        }
        return "".join(written[row] for row in sorted(written))

    def _wrapped(self, paragraph: Paragraph, unit: MarkupUnit[None]) -> str:
        first, *_, last = lines = self._lines[paragraph.rows.start : paragraph.rows.stop]
        if not unit.changed:
            return "".join(lines)
        line = text_of(unit.translation)
        return edited(line, paragraph.wrapping(line, _end_of(first))) + _end_of(last)


def read(source: BinaryIO, options: Options) -> Document:
    return _document(list(_lines(source, options)), options)


def read_in_parts(source: BinaryIO, options: Options) -> Iterator[Document]:
    """A document for each stretch of the file."""
    return (_document(lines, options) for lines in _parts(_lines(source, options)))


def split_lines(text: str) -> list[str]:
    """Each with its LF, CRLF or CR. Other Unicode separators do not end a line."""
    return [line for line in _AFTER_LINE_END.split(text) if line]


def _armoured_rows(lines: Sequence[str]) -> set[int]:
    """The rows of keys, certificates and PGP's signatures, from the line that begins each to the one that ends it."""
    rows, start = set[int](), None
    for row, line in enumerate(lines):
        if edge := _ARMOUR_EDGE.match(line):
            rows.update(range(start if edge[1] == "END" and start is not None else row, row + 1))
            start = row if edge[1] == "BEGIN" else None
    return rows


def _lines(source: BinaryIO, options: Options) -> Iterator[str]:
    return text_lines(source, options.name, options.encoding, options.chosen_by == "default")


def _document(lines: list[str], options: Options) -> Document:
    """A file that nothing calls text, such as test.en, may be one side of a corpus, and so keeps its lines."""
    if options.chosen_by == "folder" and not options.is_translation:
        _refuse_list_of_names(lines, options)
    text = PlainText(lines, joins_paragraphs=options.chosen_by != "default")
    return Document(lambda: text.write().encode(), text.units.values(), size=sum(len(line.encode()) for line in lines))


def _refuse_list_of_names(lines: Sequence[str], options: Options) -> None:
    entries = [line for line in map(str.strip, lines) if line and not line.startswith("#")]
    if len(entries) > 1 and all(_FOR_A_PROGRAM.fullmatch(line) and line[-1] not in ".!?" for line in entries):
        problem = f"{options.name} looks like a list of names for a program"
        raise OTHER_FORMAT.error(problem, "txt to translate it", kind=NoStringsError)


def _parts(lines: Iterable[str]) -> Iterator[list[str]]:
    part, size = [], 0
    for line in lines:
        part.append(line)
        size += len(line)
        if size >= PART_CHARACTERS * (1 if line.isspace() else 2):
            yield part
            part, size = [], 0
    if part:
        yield part


def _end_of(line: str) -> str:
    return line[len(line.rstrip("\r\n")) :]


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
