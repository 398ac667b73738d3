"""A review as a workbook, with the most doubtful sentences first."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import IO

from dragoman.content.passages import TranslatedSentence
from dragoman.corpus import table
from dragoman.corpus.entry import Entry
from dragoman.corpus.formats import workbook
from dragoman.corpus.request import Request
from dragoman.corpus.review_columns import HEADERS, ReviewColumns, describe_unclear, is_review_header
from dragoman.corpus.sheets import Column, write_sheet
from dragoman.corpus.writing import sides_named
from dragoman.review.rows import NewRow, Row, StoredRow

Cells = dict[str, str | float]  # by their columns' headers

_DETAILS = [
    Column("approved", 12, choices=["yes"]),
    Column("confidence", 13, "0%"),
    Column("origin", 12),
    Column("reasons", 45),
    Column("match", 45),
    Column("context", 16),
    Column("document", 20),
    Column("number", 10, "0"),  # Sorting by it gives the document's order.
    Column("draft", is_hidden=True),  # It shows which rows were changed.
    Column("checksum", is_hidden=True),
]


def read(entry: Entry, request: Request) -> list[StoredRow] | None:
    """None if the workbook holds anything but a review in these languages."""
    sheets = [list(workbook.rows(sheet, entry)) for sheet in workbook.load(entry, request).worksheets]
    rows, *others = [rows for rows in sheets if any(map(any, rows))] or [[]]
    layout = table.header(rows, entry.name, request)
    if others or not (layout and is_review_header(rows[layout.start - 1])):
        return None
    columns = ReviewColumns(rows[layout.start - 1], layout.source, layout.target, rows[layout.start :])
    comments, body = _comments(entry, request), enumerate(rows[layout.start :], layout.start + 1)
    stored = [_with_comment(_stored(row, columns, layout, entry.name, request), comments[at]) for at, row in body]
    return [row for row in stored if row.source]


def write(rows: Sequence[Row], request: Request, stream: IO[bytes]) -> None:
    """The rows come in the document's order."""
    cells = [_cells(row, request) | {"number": number} for number, row in enumerate(rows, 1)]
    columns = [*map(Column, sides_named(request)), *_DETAILS]
    own = {column.header for column in columns}
    columns += [
        Column(header, 40) for header in dict.fromkeys(key for row in cells for key in row) if header not in own
    ]
    cells.sort(key=lambda row: confidence if isinstance(confidence := row.get("confidence"), float) else 1.0)
    write_sheet(stream, "Review", columns, ([row.get(column.header) for column in columns] for row in cells))


def _stored(row: table.Row, columns: ReviewColumns, layout: table.Layout, name: str, request: Request) -> StoredRow:
    source, target, context, state, author, unclear = columns.read(row)
    if unclear:
        request.tell(describe_unclear(name, unclear))
    padded = [*row, *[""] * layout.width]
    cells: Cells = dict(zip(sides_named(request), (padded[layout.source], padded[layout.target]), strict=True))
    cells |= {header: columns.cell(row, header) for header in HEADERS} | dict(_added(row, columns))
    cells["draft"] = columns.draft_of(row)
    with suppress(ValueError):
        cells["confidence"] = float(cells["confidence"])
    return StoredRow(
        source,
        context,
        target,
        "draft" if unclear else state,
        None if unclear else author,
        bool(columns.added(row)),
        cells,
    )


def _comments(entry: Entry, request: Request) -> dict[int, list[str]]:
    """Those that hang on cells, by their rows' numbers."""
    comments = defaultdict(list)
    if b"xl/comments" in b"".join(entry.chunks()):
        for sheet in workbook.load(entry, request, whole=True).worksheets:
            for cell in (cell for row in sheet.iter_rows() for cell in row if cell.comment):
                comments[cell.row].append(cell.comment.text)
    return comments


def _with_comment(row: StoredRow, comments: Sequence[str]) -> StoredRow:
    """They are written again as a column."""
    text = "\n".join(filter(None, [row.stored.get("comment"), *comments]))
    return row._replace(has_remarks=True, stored=row.stored | {"comment": text}) if comments else row


def _added(row: table.Row, columns: ReviewColumns) -> Iterator[tuple[str, str]]:
    """A column of a person's own keeps its header, or gets one that no other has."""
    for at, text in columns.added(row).items():
        header = columns.header[at] if at < len(columns.header) else ""
        yield (
            header if header.strip() and columns.header.count(header) == 1 else f"{header} column {at + 1}".strip(),
            text,
        )


def _cells(row: Row, request: Request) -> Cells:
    if not isinstance(row, NewRow):
        return dict(row.stored)
    sentence, (source, target) = row.sentence, sides_named(request)
    return {
        source: sentence.source,
        target: sentence.text,
        "confidence": round(float(sentence.confidence), 3),
        "origin": sentence.origin,
        "reasons": "\n".join(sentence.reasons),
        "match": _match_of(sentence),
        "context": row.context,
        "document": row.document,
        "draft": sentence.text,
        "checksum": row.checksum,
    }


def _match_of(sentence: TranslatedSentence) -> str:
    if (match := sentence.match) is None:
        return ""
    return "100%" if match.kind == "exact" else f"{match.percentage}%: {match.source}\n{match.target}"
