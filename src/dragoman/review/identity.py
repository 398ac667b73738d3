"""Telling a review from any other table or XLIFF file by what it holds, whatever it is called."""

from collections.abc import Iterable
from contextlib import suppress
from itertools import islice
from typing import NamedTuple

from dragoman.corpus import formats, table
from dragoman.corpus.bilingual import elements
from dragoman.corpus.entry import Entry
from dragoman.corpus.formats import delimited, workbook
from dragoman.corpus.request import Request
from dragoman.corpus.review_columns import ReviewColumns, is_review_header
from dragoman.errors import DragomanError
from dragoman.formats.bilingual import xliff_units
from dragoman.languages import code_of, is_known


class ReviewIdentity(NamedTuple):
    """What a review says of itself. What it does not say is empty."""

    source: str = ""
    target: str = ""
    document: str = ""  # the checksum of the file that it was made from


def identity_of(entry: Entry) -> ReviewIdentity | None:
    """None if the file is no review, or cannot be read."""
    request = Request("", "")
    with suppress(DragomanError):
        if (kind := formats.name_of(entry, request)) == "workbook":
            sheets = workbook.load(entry, request).worksheets
            return next(filter(None, (_of_table(workbook.rows(sheet, entry)) for sheet in sheets)), None)
        if kind == "delimited":
            return _of_table(delimited.cells(entry, request).rows)
        for holder in islice(elements(entry, request, xliff_units.HOLDERS), kind == "xliff"):
            if xliff_units.is_in_review(holder):
                return ReviewIdentity(*(code or "" for code in xliff_units.languages_of(holder)))
    return None


def _of_table(rows: Iterable[table.Row]) -> ReviewIdentity | None:
    sample = table.take_sample(iter(rows))
    for at, header in enumerate(sample):
        if is_review_header(header) and len(codes := _languages_of(header)) > 1:
            (first, second, *_), body = codes, sample[at + 1 :]
            columns = ReviewColumns(header, first, second, body)
            target = columns.drafted_among([second, *codes], body)
            checksum = next(filter(None, (columns.cell(row, "checksum") for row in body)), "")
            return ReviewIdentity(codes[second if target == first else first], codes[target], checksum)
    return None


def _languages_of(header: table.Row) -> dict[int, str]:
    """By their places. "ID" and "No" are codes too, so those that are written as a review writes them come first."""
    cells = sorted(enumerate(map(str.strip, header)), key=lambda cell: not cell[1][:1].islower())
    return {at: code for at, cell in cells if (code := cell if is_known(cell) else code_of(cell))}
