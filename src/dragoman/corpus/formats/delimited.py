"""Tables as text: tab-separated, where quotes are ordinary characters, and CSV with commas or semicolons."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from typing import Any, NamedTuple

from dragoman.corpus import formulas, table
from dragoman.corpus.entry import Entry
from dragoman.corpus.lines import encoding_of, lines
from dragoman.corpus.request import Request
from dragoman.corpus.translation_unit import Reading
from dragoman.errors import DragomanError

_SEPARATORS = ("\t", ";", ",")
_EXCEL_HINT = re.compile(r'"?sep=(.)"?\s*')
_QUOTED_CELL = re.compile(r'(?<![^\t\n])"((?:[^"]|"")*+)"(?![^\t\r\n])')
_CODE_FENCE = re.compile(r"```\w*\s*")


class Cells(NamedTuple):
    rows: Iterator[list[str]]
    separator: str
    quoted: bool


def read(entry: Entry, request: Request) -> Iterator[Reading]:
    rows, separator, _ = cells(entry, request)
    for source, target, row, details in table.pairs(rows, entry.name, request, strict=separator != "\t"):
        if details.context:
            details = details._replace(context=formulas.unescape(details.context))
        yield formulas.unescape(source), formulas.unescape(target), row, details


def cells(entry: Entry, request: Request) -> Cells:
    text = lines(entry, request)
    sample = table.take_sample(text)
    if not "".join(sample).strip():
        return Cells(iter(()), "\t", False)
    if _CODE_FENCE.fullmatch(sample[0]):  # pasted from a chat or a README
        text = ("" if _CODE_FENCE.fullmatch(line) else line for line in chain(sample, text))
        sample = table.take_sample(text)
    if hint := _EXCEL_HINT.fullmatch(sample[0]):
        separator, sample[0] = hint[1], ""
    else:
        separator = _separator(sample, entry, request)
    if separator == "\t" and not _quotes_cells(sample, entry, request):
        return Cells((line.split("\t") for line in chain(sample, text)), separator, False)
    return Cells(quoted_rows(chain(sample, text), separator, entry.name), separator, True)


def quoted_rows(text: Iterable[str], separator: str, name: str) -> Iterator[list[str]]:
    """Rows as spreadsheets quote them. A stray quote is refused, since it would swallow the rows after it."""
    reader = _csv_reader(text, separator, strict=True)
    line = 1
    try:
        for row in reader:
            yield row
            line = reader.line_num + 1
    except csv.Error:
        raise DragomanError(
            f'{name}, line {line}: a quote is left open or text follows it; put the whole cell in quotes and write "" '
            "for a quote inside it, or save the table as .tsv"
        ) from None


def _csv_reader(text: Iterable[str], separator: str, strict: bool) -> Any:
    whole_lines = (line.rstrip("\r ").replace("\r", " ") + "\n" for line in text)
    return csv.reader(whole_lines, delimiter=separator, skipinitialspace=True, strict=strict)


def _separator(sample: Sequence[str], entry: Entry, request: Request) -> str:
    """The one that reveals a header; or else the tab; or else the one that makes the rows equally wide."""
    tables = {separator: _trial(sample, separator) for separator in _SEPARATORS}
    for separator, rows in tables.items():
        if table.header(rows, entry.name, request):
            return separator
    tabbed = sum("\t" in line for line in sample)
    if tabbed and (entry.suffix in (".tsv", ".tab") or 3 * tabbed >= sum(1 for line in sample if line.strip())):
        return "\t"
    text = "\n".join(sample)
    scores = {}
    for separator in (";", ","):
        evenness = _evenness(tables[separator])
        # In prose a space follows each comma and semicolon; between cells it seldom does.
        is_tight = len(re.findall(f"{separator}[^ \\d]", text)) >= evenness * len(tables[separator]) / 2
        declared = entry.suffix == ".csv" or bool(request.columns)
        if evenness >= (0.5 if declared and is_tight else 0.9) and (declared or is_tight):
            scores[separator] = (is_tight, evenness)
    if not scores:
        raise table.one_column(entry.name, request)
    return max(scores, key=scores.__getitem__)


def _trial(sample: Sequence[str], separator: str) -> list[list[str]]:
    if separator == "\t":
        return [line.split("\t") for line in sample]
    try:
        return list(_csv_reader(sample, separator, strict=False))
    except csv.Error:
        return []


def _evenness(rows: Sequence[list[str]]) -> float:
    """The share of rows that have the commonest width of two cells or more."""
    widths = Counter(len(row) for row in rows[table.body_start(rows) :] if "".join(row).strip())
    return max((count / widths.total() for width, count in widths.items() if width > 1), default=0)


def _quotes_cells(sample: Sequence[str], entry: Entry, request: Request) -> bool:
    """Tabs come with quoting only from a spreadsheet: in a .csv, in Excel's "Unicode text", or around every cell."""
    text = "\n".join(sample)
    quoted = _QUOTED_CELL.findall(text)
    outside = _QUOTED_CELL.sub("", text)
    if entry.suffix == ".csv" or (len(quoted) > 2 and not outside.strip()):
        return True
    # Excel quotes each cell that holds a quote, and no cell that has no need of it.
    is_excels_way = '"' not in outside and all(set(cell) & set('",;\t\n') for cell in quoted)
    if is_excels_way and entry.suffix == ".txt" and encoding_of(entry, request).startswith("utf-16"):
        return True
    if is_excels_way and any('""' in cell or "\n" in cell.strip() for cell in quoted):
        request.tell(f"{entry.name}: quotes are read as text; if a spreadsheet added them, rename the file to .csv")
    return False
