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
from dragoman.languages import is_known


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
        languages = [place for place, cell in enumerate(header) if is_known(cell.strip())]
        if is_review_header(header) and len(languages) > 1:
            columns = ReviewColumns(header, *languages[:2])
            checksums = (columns.cell(row, "checksum") for row in sample[at + 1 :])
            return ReviewIdentity(
                header[languages[0]].strip(), header[languages[1]].strip(), next(filter(None, checksums), "")
            )
    return None
