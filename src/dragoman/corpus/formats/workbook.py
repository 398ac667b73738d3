"""Excel's workbooks: every sheet with a header that names the two sides, or else the only sheet that is a table."""

import io
import warnings
import zipfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from itertools import chain
from typing import IO, Any

import openpyxl
from openpyxl.utils.escape import unescape

from dragoman import safe_xml
from dragoman.content.refusals import UNCLEAR_COLUMNS
from dragoman.corpus import table
from dragoman.corpus.entry import CHUNK_BYTES, Entry
from dragoman.corpus.request import Request, UnsuitableError
from dragoman.corpus.sheets import MAX_CELL, MAX_ROWS, as_cell
from dragoman.corpus.translation_unit import PairDetails, Reading
from dragoman.errors import DragomanError


def read(entry: Entry, request: Request) -> Iterator[Reading]:
    workbook = load(entry, request)
    samples = {sheet: table.take_sample(rows(sheet, entry)) for sheet in workbook.worksheets}
    filled = [sheet for sheet, sample in samples.items() if any(map(any, sample))]
    tables = [sheet for sheet in filled if any(sum(map(bool, row)) > 1 for row in samples[sheet])] or filled[:1]
    chosen = [sheet for sheet in tables if table.header(samples[sheet], entry.name, request)]
    if not chosen and len(tables) > 1 and not request.columns:
        raise UNCLEAR_COLUMNS.error(
            f"{entry.name} has several sheets, and none has columns named {' and '.join(request.languages)}",
            "add such a header to those that hold pairs, or read them all with --columns",
            kind=UnsuitableError,
        )
    for sheet in filled:
        name = f"{entry.name}, sheet {sheet.title}"
        if sheet in (chosen or tables):
            yield from table.pairs(rows(sheet, entry), name, request, details=PairDetails("row", sheet.title))
        else:
            request.tell(f"skipped {name}: it has no columns named {' and '.join(request.languages)}")


def load(entry: Entry, request: Request, whole: bool = False) -> Any:
    """It has the comments on its cells only if it is read `whole`, which is slower."""
    content = io.BytesIO(b"".join(entry.chunks()))
    with _explained(entry), warnings.catch_warnings(action="ignore"):  # of styles and extensions, never of text
        entry.check_expansion(sum(member.file_size for member in zipfile.ZipFile(content).infolist()))
        return openpyxl.load_workbook(_mended(content, entry, request), read_only=not whole, data_only=True)


def write(header: table.Row, body: Iterable[table.Row], request: Request, stream: IO[bytes]) -> None:
    workbook = openpyxl.Workbook()  # The write-only kind keeps rows in a temporary file, which a signal would leave.
    sheet, row = workbook.active, 0
    for written in body:
        cells = list(map(as_cell, written))
        if max(map(len, cells)) > MAX_CELL:
            request.dropped[f"over the {MAX_CELL:,} characters of a cell"] += 1
            continue
        if row == MAX_ROWS:
            sheet, row = workbook.create_sheet(), 0
        for texts in (cells,) if row else (header, cells):
            row += 1
            for column, text in enumerate(texts, 1):
                cell = sheet.cell(row, column, text)
                cell.data_type, cell.number_format = "s", "@"  # text, whatever it starts with, even once it is edited
    packed = io.BytesIO()  # A compressed stream cannot seek.
    workbook.save(packed)
    stream.write(packed.getbuffer())


def _mended(content: io.BytesIO, entry: Entry, request: Request) -> io.BytesIO:
    """Programs that write a workbook's XML by hand let control characters in, and one would stop its parser."""
    notes: list[str] = []

    def chunks(member: IO[bytes], name: str) -> Iterator[bytes]:
        raw = iter(partial(member.read, CHUNK_BYTES), b"")
        head = next(raw, b"")
        whole = chain([head], raw)
        return whole if safe_xml.is_utf16(head) else safe_xml.mend_controls(whole, f"{entry.name}/{name}", notes.append)

    packed = io.BytesIO()
    with zipfile.ZipFile(content) as old, zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as new:
        for name in dict.fromkeys(old.namelist()):
            if name.lower().endswith((".xml", ".rels")):  # Cells are read from nothing else.
                with old.open(name) as member, new.open(name, "w", force_zip64=True) as copy:
                    copy.writelines(chunks(member, name))
    for note in notes:
        request.tell(note)
    return packed if notes else content


def rows(sheet: Any, entry: Entry) -> Iterator[list[str]]:
    sheet.reset_dimensions()  # some programs declare a wrong size, and the rows past it would be lost
    with _explained(entry):
        for row in sheet.iter_rows(values_only=True):
            yield [_text(value) for value in row]


def _text(value: object) -> str:
    if isinstance(value, str):
        if "_x" not in value:
            return value
        # Excel writes a carriage return as _x000D_, and some programs write an emoji as two such escapes.
        return unescape(value).encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    if isinstance(value, bool):
        return str(value).upper()
    return "" if value is None else str(value).removesuffix(" 00:00:00")


@contextmanager
def _explained(entry: Entry) -> Iterator[None]:
    try:
        yield
    except DragomanError:
        raise
    except Exception as error:  # openpyxl lets through whatever its zip, XML and cell parsers raise
        raise DragomanError(
            f"{entry.name} is empty, damaged, locked with a password or not a workbook; save it again as .xlsx"
        ) from error
