"""From rows of cells to pairs: where a table starts, and which two of its columns are meant."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import NamedTuple, TypeVar

from dragoman.content.refusals import RAGGED_ROW
from dragoman.corpus import labels
from dragoman.corpus.naming import suggests_reverse
from dragoman.corpus.request import OneColumnError, Request
from dragoman.corpus.review_columns import ReviewColumns, is_review_header
from dragoman.corpus.translation_unit import BY_ROW, CONTEXT_NAMES, PairDetails, Reading
from dragoman.errors import DragomanError

Row = Sequence[str]
AnyRow = TypeVar("AnyRow", bound=Row)
SAMPLE_ROWS = 200
_HEADER_WITHIN = 12  # rows that hold something
_NO_WORDS = re.compile(r"[\d.,:/+-]*")
_DETAIL = re.compile(r"#\s|[^:]{1,30}: .*\d")
_CHOOSE = "check --from and --to, or choose two columns with --columns"


class Layout(NamedTuple):
    start: int  # the first row of data
    source: int
    target: int
    width: int
    context: int | None = None
    date: int | None = None


def pairs(
    rows: Iterable[Row], name: str, request: Request, *, strict: bool = False, details: PairDetails = BY_ROW
) -> Iterator[Reading]:
    """`strict` is for separators that also occur in sentences: a row with too many cells was split in the middle."""
    rows = iter(rows)
    sample = take_sample(rows)
    if not any(map(_filled, sample)):
        return
    start, source, target, width, context, date = find_layout(sample, name, request)
    if start and is_review_header(sample[start - 1]):
        review = ReviewColumns(sample[start - 1], source, target, body := [*sample[start:], *rows])
        yield from review.readings(enumerate(body, start + 1), name, request, details)
        return
    has_details = request.detailed and (context, date) != (None, None)
    needed = max(source, target) + 1
    for number, row in enumerate(chain(sample[start:], rows), start + 1):
        if len(row) < needed:
            row = [*row, *[""] * needed]
        elif len(row) > width and not request.columns and _filled(row[width:]):
            problem = f"{name}, row {number} has more cells than the table's {width}"
            if strict:
                raise RAGGED_ROW.error(problem)
            request.tell(f"{problem}; extra cells are ignored, so look for a stray tab", f"wide {name}")
        if row[source].strip() or row[target].strip():
            if has_details:
                details = details._replace(context=_cell(row, context), date=_cell(row, date))
            yield row[source], row[target], number, details


def take_sample(rows: Iterator[AnyRow]) -> list[AnyRow]:
    """The first rows, or lines, up to `SAMPLE_ROWS` that are not blank."""
    sample, filled = [], 0
    for row in rows:
        sample.append(row)
        filled += bool("".join(row).strip())
        if filled == SAMPLE_ROWS:
            break
    return sample


def header(sample: Sequence[Row], name: str, request: Request) -> Layout | None:
    """The layout that a row naming both sides gives, if there is one near the top."""
    by_name = request.columns and not all(column.isdecimal() for column in request.columns)
    for at in islice((at for at, row in enumerate(sample) if _filled(row)), _HEADER_WITHIN):
        row = _without_rivals(sample[at], request) if is_review_header(sample[at]) and not by_name else sample[at]
        if found := (labels.pick if by_name else labels.recognise)(row, request, name):
            # A row of group names, Source and Target, may stand above the names of the languages.
            below = sample[at + 1] if at + 1 < len(sample) else ()
            if not labels.languages_among(sample[at], request) and labels.recognise(below, request, name):
                continue
            others = {cell.strip().lower(): column for column, cell in enumerate(sample[at]) if column not in found}
            context = next((others[label] for label in CONTEXT_NAMES if label in others), None)
            return Layout(at + 1, *found, len(sample[at]), context, others.get("date"))
    return None


def _without_rivals(header: Row, request: Request) -> Row:
    """A review's header with one column for each language. Another, such as "fr (corrected)", is a person's own."""
    named = [frozenset(labels.languages_among([cell], request)) for cell in header]
    plainest = {named[at]: at for at in sorted(range(len(header)), key=lambda at: (len(header[at]), at), reverse=True)}
    return [cell if not named[at] or plainest[named[at]] == at else "" for at, cell in enumerate(header)]


def body_start(sample: Sequence[Row]) -> int:
    """The first row below a title: lone cells that an empty row sets apart, or details such as `# Exported: …`."""
    start = 0
    for at, row in enumerate(sample[:_HEADER_WITHIN]):
        if not _filled(row) or (_filled(row) == 1 and _DETAIL.match(row[0])):
            start = at + 1
        elif _filled(row) > 1 and not (row[0].rstrip().endswith(":") and not row[1].rstrip().endswith(":")):
            return start
    return next((at for at, row in enumerate(sample) if _filled(row)), 0)


def find_layout(sample: Sequence[Row], name: str, request: Request) -> Layout:
    layout = header(sample, name, request)
    above = layout.start - 1 if layout else body_start(sample)
    if skipped := sum(1 for row in sample[:above] if _filled(row)):
        request.tell(f"{name}: the table starts at row {above + 1}; {skipped} above it taken for a title")
    if request.columns:
        return _chosen_layout(sample, above, layout, name, request)
    if layout:
        return layout
    if names_languages(sample[above], request) or request.needs_header:
        raise _wrong_header(sample, above, name, request)
    return _plain_layout(sample, above, name, request)


def _wrong_header(sample: Sequence[Row], top: int, name: str, request: Request) -> DragomanError:
    return labels.not_found(sample[top], request, f"{name}, row {top + 1}: the header", _CHOOSE)


def _chosen_layout(sample: Sequence[Row], top: int, found: Layout | None, name: str, request: Request) -> Layout:
    width = max(map(len, sample))
    chosen = labels.pick([*sample[top], *[""] * (width - len(sample[top]))], request, name)
    if not chosen or chosen[0] == chosen[1]:
        raise labels.not_found(sample[top], request, f"{name} has {width} columns, and row {top + 1}", "mend --columns")
    if found and chosen == (found.target, found.source):
        request.tell(f"{name}: --columns reads the two columns the other way round from their header")
    has_header = found or names_languages(sample[top], request) or _heads_numbers(sample[top:])
    return Layout(top + bool(has_header), *chosen, width)


def _plain_layout(sample: Sequence[Row], top: int, name: str, request: Request) -> Layout:
    """With no header: the first two columns, not counting those that are empty or only number the rows."""
    rows = [row for row in sample[top:] if _filled(row)]
    widths = Counter(len(row) for row in rows if len(row) > 1)
    if not widths:
        raise one_column(name, request)
    width = max(sorted(widths), key=widths.__getitem__)
    start = top + _heads_numbers(rows)
    worded = [at for at in range(width) if not _wordless(rows[start - top :], at)]
    source, target = worded[:2] if len(worded) > 1 else (0, 1)
    if start > top and labels.contradict([_cell(rows[0], source), _cell(rows[0], target)], request):
        raise _wrong_header(sample, top, name, request)
    credit_only = worded == [0, 1, 2] and rows[0][-1].startswith("CC-BY")  # the third column of Tatoeba's exports
    if start > top or (source, target) != (0, 1) or (len(worded) > 2 and not credit_only):
        request.tell(
            f"{name} has no header that names the languages, so column {source + 1} is read as {request.source_lang} "
            f"and column {target + 1} as {request.target_lang}, from row {start + 1}; --columns says otherwise"
        )
    elif suggests_reverse(name, request):
        request.tell(
            f"{name} has no header, so its first column is read as {request.source_lang}, though its name suggests "
            f"{request.target_lang}; if so, give --columns 2,1"
        )
    return Layout(start, source, target, width)


def one_column(name: str, request: Request) -> OneColumnError:
    return OneColumnError(
        f"{name} has one column, and pairs need two: separate them with tabs, or give aligned files named "
        f"NAME.{request.source_lang} and NAME.{request.target_lang}"
    )


def names_languages(row: Row, request: Request) -> bool:
    """Whether a row is a header, if not the one wanted. `French, français` names one language, and is data."""
    return len(labels.languages_among(row, request)) > 1


def _heads_numbers(rows: Sequence[Row]) -> bool:
    """A word at the head of a column of numbers gives a header away, whatever it calls the other columns."""
    top, *rest = rows
    return len(top) > 2 and any(
        not _wordless([top], at) and _wordless(rest, at) and sum(_filled(row[at : at + 1]) for row in rest) > 1
        for at in range(len(top))
    )


def _wordless(rows: Sequence[Row], column: int) -> bool:
    return all(_NO_WORDS.fullmatch(row[column].strip()) for row in rows if column < len(row))


def _cell(row: Row, column: int | None) -> str:
    return "" if column is None or column >= len(row) else row[column]


def _filled(row: Row) -> int:
    return sum(1 for cell in row if cell.strip())
