"""A workbook for a person to read and fill in: headers that stay in view, wrapped cells, and text that stays text."""

import io
import re
from collections.abc import Iterable, Sequence
from typing import IO, Any, NamedTuple

import openpyxl
from openpyxl.styles import Alignment, Font, PatternFill
from openpyxl.utils import get_column_letter
from openpyxl.worksheet.datavalidation import DataValidation

from dragoman import safe_xml
from dragoman.errors import DragomanError

MAX_ROWS, MAX_CELL = 1_048_576, 32_767  # Excel's, for a sheet and in characters

_LIKE_AN_ESCAPE = re.compile("_(?=x[0-9A-Fa-f]{4}_)")

Row = Sequence[str | float | None]


class Column(NamedTuple):
    header: str  # A language's code, over each side of the pairs, makes the sheet a corpus.
    width: int = 60  # in characters
    number_format: str = "@"  # text, even once it is edited; or such as "0" or "0%"
    choices: Sequence[str] = ()  # offered in a list
    is_hidden: bool = False


def write_sheet(
    stream: IO[bytes], title: str, columns: Sequence[Column], rows: Iterable[Row], description: str = ""
) -> None:
    """The `description` goes among the file's properties, out of sight."""
    workbook = openpyxl.Workbook()  # The write-only kind keeps rows in a temporary file, which a signal would leave.
    sheet, wrapped = workbook.active, Alignment(wrap_text=True, vertical="top")
    sheet.title, sheet.freeze_panes, last = title, "A2", 1
    for last, row in enumerate(rows, 2):
        if last > MAX_ROWS:
            raise DragomanError(f"a sheet holds {MAX_ROWS - 1:,} rows at most; split the input")
        for place, (column, value) in enumerate(zip(columns, row, strict=True), 1):
            cell = sheet.cell(last, place)
            cell.alignment, cell.number_format = wrapped, column.number_format
            _put(cell, value)
    for place, column in enumerate(columns, 1):
        _put(cell := sheet.cell(1, place), column.header)
        cell.font, cell.fill = Font(bold=True), PatternFill("solid", fgColor="E7E6E6")
        sheet.column_dimensions[cell.column_letter].width = column.width
        sheet.column_dimensions[cell.column_letter].hidden = column.is_hidden
        if column.choices and last > 1:
            offer = DataValidation("list", f'"{",".join(column.choices)}"', allow_blank=True)
            offer.add(f"{cell.column_letter}2:{cell.column_letter}{last}")
            sheet.add_data_validation(offer)
    sheet.auto_filter.ref = f"A1:{get_column_letter(len(columns))}{last}"  # Sorting by it keeps each row together.
    workbook.properties.description = safe_xml.without_controls(description)[0] or None
    packed = io.BytesIO()  # A pipe cannot seek.
    workbook.save(packed)
    stream.write(packed.getbuffer())


def as_cell(text: str) -> str:
    """Text that looks like one of Excel's escapes needs one itself."""
    return _LIKE_AN_ESCAPE.sub("_x005F_", text)


def _put(cell: Any, value: str | float | None) -> None:
    if not isinstance(value, str):
        cell.value = value
    elif text := as_cell(safe_xml.without_controls(value)[0]):
        cell.value = text if len(text) <= MAX_CELL else f"{text[: MAX_CELL - 1]}…"
        cell.data_type = "s"  # whatever it starts with
