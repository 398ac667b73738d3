"""Two files with a sentence a line, or a segment at a time, read side by side."""

from collections.abc import Iterable, Iterator
from itertools import islice

from dragoman.corpus import formats
from dragoman.corpus.entry import Entry
from dragoman.corpus.lines import ENORMOUS, lines_or_gaps
from dragoman.corpus.request import Request, UnsuitableError
from dragoman.corpus.translation_unit import BY_LINE, BY_RECORD, Reading


def read(source: Entry, target: Entry, request: Request) -> Iterator[Reading]:
    read_source, read_target = formats.side_reader(source), formats.side_reader(target)
    # Counting comes first: one missing line shifts every pair after it, and by the end it would be too late to say so.
    source_total, source_filled = _count(read_source(source, request))
    target_total, target_filled = _count(read_target(target, request))
    if source_filled != target_filled and source_total != target_total:
        raise UnsuitableError(
            f"{source.name} has {source_filled} lines but {target.name} has {target_filled}; "
            "aligned files must match line for line"
        )
    both = zip(read_source(source, request), read_target(target, request), strict=False)
    details = BY_LINE if read_source is lines_or_gaps else BY_RECORD
    for number, (source_line, target_line) in enumerate(islice(both, max(source_filled, target_filled)), 1):
        if source_line is None or target_line is None:
            request.dropped[ENORMOUS] += 1
        else:
            yield source_line, target_line, number, details


def _count(lines: Iterable[str | None]) -> tuple[int, int]:
    """How many lines there are, with and without the blank ones at the end."""
    total = filled = 0
    for total, line in enumerate(lines, 1):
        if line is None or line.strip():
            filled = total
    return total, filled
