"""Speakers' ratings: a sheet of translations to rate, and what the filled sheet says.

Where two models are compared, nothing in sight tells which wrote which. Each row's id does, to a program: it is a hash
of the source and of the order of the two. So the rows may be sorted, filtered or deleted, and the sheet saved as CSV.
"""

import json
import math
import random
import re
import zipfile
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from statistics import fmean, stdev
from typing import NamedTuple
from unicodedata import normalize

from dragoman.corpus import formats, table
from dragoman.corpus.entry import Entry
from dragoman.corpus.lines import opening
from dragoman.corpus.request import Request
from dragoman.errors import DragomanError
from dragoman.evaluation.overlap import sentence_hash
from dragoman.evaluation.scores import SIGNIFICANT
from dragoman.files import atomic_write

SCALE = "5 right", "4 small errors", "3 understandable", "2 partly right", "1 wrong"
USABLE = 4  # and above
FEWEST = 10  # sentences, for a confidence interval
VERSION = 1  # Each id opens with it.
UNNAMED = "the -m model", "the --compare model"

_HEADER_WITHIN = 20  # rows
_RATING_HEADER = re.compile(r"rating( [ab])? \(1-5\)")
_ID = re.compile(r"v(\d+)-[0-9a-f]{8}")
_RATING = re.compile(r"([1-4](?:[.,]\d+)?|5(?:[.,]0+)?)(?: ?/ ?5| [^\W\d][^\d]*)?")


@dataclass(frozen=True)
class Ratings:
    """Each list has an entry for the model and, if two were compared, one for the other."""

    models: list[str]
    sentences: int  # that were rated in full
    unrated: int
    means: list[float]  # from 1 to 5
    margins: list[float | None]  # half of a 95% confidence interval
    usable: list[float]  # the share that is right or has small errors
    wins: list[int]  # the sentences in which it was rated above the other
    p: float | None  # by the sign test: the chance of so uneven a count between two equally good models

    @property
    def differs(self) -> bool:
        return self.p is not None and self.p < SIGNIFICANT


class _Columns(NamedTuple):
    id: int
    source: int
    ratings: list[int]


def write_sample(path: Path, models: Sequence[str], rows: Iterable[Sequence[str]], count: int) -> int:
    """Each row has a source and each model's translation. Gives how many were written."""
    from dragoman.corpus.sheets import Column, write_sheet

    chance, distinct = random.SystemRandom(), {sentence_hash(row[0]): row for row in rows}
    sample = [distinct[key] for key in sorted(distinct)[:count]]  # the same sentences for every model
    turns = [len(models) > 1 and place % 2 == 1 for place in chance.sample(range(len(sample)), len(sample))]
    columns = [Column("id", 13), Column("source", 50)]
    for letter in (" A", " B") if len(models) > 1 else ("",):
        columns += [Column(f"machine translation{letter}", 50), Column(f"rating{letter} (1-5)", 18, choices=SCALE)]
    lines = []
    for (source, *outputs), is_turned in zip(sample, turns, strict=True):
        shown = (cell for output in (outputs[::-1] if is_turned else outputs) for cell in (output, ""))
        lines.append([_id(source, is_turned), source, *shown, ""])
    with atomic_write(path) as stream:
        write_sheet(stream, "To rate", [*columns, Column("comment", 30)], lines, json.dumps(list(models)))
    return len(lines)


def _id(source: str, is_turned: bool) -> str:
    letters = "".join(filter(str.isalnum, normalize("NFKC", source)))  # A spreadsheet may change the rest.
    return f"v{VERSION}-{sentence_hash(f'{is_turned} {letters}').hex()[:8]}"


def has_ratings(path: Path) -> bool:
    """Even one."""
    is_workbook = path.suffix.lower() == ".xlsx" and path.is_file() and zipfile.is_zipfile(path)
    return is_workbook and any(map(any, _read_rows(path, None)[0]))


def read_sheet(path: Path, encoding: str | None = None) -> Ratings | None:
    """None if the file is no sheet of ratings."""
    if not path.is_file() or path.suffix.lower() not in (".xlsx", ".xlsm", ".csv", ".tsv"):
        return None
    found, note = _read_rows(path, encoding)
    if len({len(row) for row in found}) > 1:
        raise DragomanError(f"{path} has ratings of one model and of two; keep them in separate files")
    return _summarise(found, _models(note, len(found[0]))) if found else None


def _read_rows(path: Path, encoding: str | None) -> tuple[list[list[float | None]], str | None]:
    tables, note = _tables(Entry.on_disk(path), encoding)
    found: list[list[float | None]] = []
    for name, rows in tables:
        numbered = enumerate(rows, 1)
        if columns := next(filter(None, (_columns(row, name) for _, row in islice(numbered, _HEADER_WITHIN))), None):
            found += [_read_row(row, columns, f"{name}, row {at}") for at, row in numbered if "".join(row).strip()]
    return found, note


def _tables(entry: Entry, encoding: str | None) -> tuple[list[tuple[str, Iterator[table.Row]]], str | None]:
    """Each sheet's name and rows, and the workbook's note of the models."""
    request = Request("id", "source", columns=("id", "source"), encoding=encoding)
    if formats.BY_SUFFIX[entry.suffix] == "workbook":
        from dragoman.corpus.formats import workbook

        book = workbook.load(entry, request)
        sheets = [(f"{entry.name}, sheet {sheet.title}", workbook.rows(sheet, entry)) for sheet in book.worksheets]
        return list(sheets), book.properties.description
    from dragoman.corpus.formats import delimited

    is_ours = re.search(r"rating( a)? \(1-5\)", opening(entry, request), re.IGNORECASE)
    return [(entry.name, delimited.cells(entry, request).rows)] if is_ours else [], None


def _columns(row: table.Row, name: str) -> _Columns | None:
    labels = [" ".join(cell.lower().split()) for cell in row]
    ratings = sorted(label for label in labels if _RATING_HEADER.fullmatch(label))
    if not ratings or not any(label.startswith("machine translation") for label in labels):
        return None
    if not {"id", "source"} <= set(labels) or ratings not in (["rating (1-5)"], ["rating a (1-5)", "rating b (1-5)"]):
        raise DragomanError(f"{name}: the id, the source or a rating has lost its column, or has two; restore them")
    return _Columns(labels.index("id"), labels.index("source"), [labels.index(label) for label in ratings])


def _read_row(row: table.Row, columns: _Columns, where: str) -> list[float | None]:
    """In the order of the models."""
    places = *columns[:2], *columns.ratings
    key, source, *cells = (normalize("NFKC", row[at]).strip() if at < len(row) else "" for at in places)
    if not any(cells) or not (source or _ID.fullmatch(key)):  # The second is the rater's own, such as an average.
        return [None] * len(cells)
    ratings: list[float | None] = []
    for cell in cells:
        if not (number := _RATING.fullmatch(cell)) and cell:
            raise DragomanError(f"{where}: {cell[:30]!r} is no rating; give a number from 1 to 5, or leave it empty")
        ratings.append(float(number[1].replace(",", ".")) if number else None)
    if (written := _ID.fullmatch(key := key.lower())) and int(written[1]) > VERSION:
        raise DragomanError(f"{where} was written by a newer Dragoman; upgrade it")
    if len(cells) > 1 and key not in (_id(source, False), _id(source, True)):
        raise DragomanError(
            f"{where}: the id does not fit the source, so which model wrote which is lost; "
            "undo the change to them, or delete the row"
        )
    return ratings[::-1] if key == _id(source, True) else ratings


def _models(note: str | None, count: int) -> list[str]:
    try:
        names = json.loads(note or "")
    except ValueError:
        names = None
    return [*map(str, names)] if isinstance(names, list) and len(names) == count else list(UNNAMED[:count])


def _summarise(rows: Sequence[Sequence[float | None]], models: list[str]) -> Ratings:
    rated = [own for row in rows if len(own := [rating for rating in row if rating is not None]) == len(row)]
    by_model = list(zip(*rated, strict=True))
    wins = [sum(row[own] > row[1 - own] for row in rated) for own in range(2)] if len(models) > 1 else []
    return Ratings(
        models,
        sentences=len(rated),
        unrated=len(rows) - len(rated),
        means=[fmean(own) for own in by_model],
        margins=[1.96 * stdev(own) / math.sqrt(len(own)) if len(own) >= FEWEST else None for own in by_model],
        usable=[fmean(rating >= USABLE for rating in own) for own in by_model],
        wins=wins,
        p=min(1.0, 2 * sum(math.comb(sum(wins), k) for k in range(min(wins) + 1)) / 2 ** sum(wins)) if wins else None,
    )
