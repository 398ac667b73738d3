"""The reading order of a page: it is cut at the gutters between columns of prose, and above and below them."""

from bisect import bisect
from collections import Counter, defaultdict
from collections.abc import Iterator

from dragoman.formats.pdf.text import Fragment

MIN_COLUMN_WIDTH = 10  # ems; what is narrower is the cell of a table
MAX_CUTS = 8  # one inside another
_EDGES_TRIED = 6

Cut = tuple[list[Fragment], list[Fragment], list[Fragment], list[Fragment]]
"""What stands above two columns, the first, the second, and what stands below."""


def regions(fragments: list[Fragment], depth: int = 0) -> list[list[Fragment]]:
    """Parts of the page that have one column each, in reading order. Each keeps the order of drawing."""
    cuts = (cut for x in _gutters(fragments) for cut in _cuts_at(x, fragments)) if depth < MAX_CUTS else ()
    best = max(
        cuts, key=lambda cut: (min(len(_prose(cut[1])), len(_prose(cut[2]))), len(cut[1] + cut[2])), default=None
    )
    if best is None:
        return [fragments] if fragments else []
    return [region for part in best for region in regions(part, depth + 1)]


def _gutters(fragments: list[Fragment]) -> list[float]:
    """Just outside the edges that most lines share."""
    edges = Counter(
        round(x) for line in _prose(fragments) for x in (line.left - 0.4 * line.size, line.right + 0.4 * line.size)
    )
    return [x for x, _ in edges.most_common(2 * _EDGES_TRIED)]


def _cuts_at(x: float, fragments: list[Fragment]) -> Iterator[Cut]:
    """The best stretch of the page, if any, in which no line crosses `x` and there is a column on either side."""
    crossings = sorted(line.baseline for line in fragments if line.left < x < line.right)
    stretches: dict[int, tuple[list[Fragment], list[Fragment]]] = defaultdict(lambda: ([], []))
    for line in fragments:
        if not line.left < x < line.right:
            stretches[bisect(crossings, line.baseline)][line.left >= x].append(line)
    columns = [sides for sides in stretches.values() if _are_columns(*sides)]
    if not columns:
        return
    first, second = max(columns, key=lambda sides: len(sides[0]) + len(sides[1]))
    first = _without_ends_of_wider_text(first, second, crossings)
    inside, top = {id(line) for line in first + second}, min(line.baseline for line in first + second)
    others = [line for line in fragments if id(line) not in inside]
    yield (
        [line for line in others if line.baseline <= top],
        first,
        second,
        [line for line in others if line.baseline > top],
    )


def _are_columns(first: list[Fragment], second: list[Fragment]) -> bool:
    """One side may hold only a figure or a table, if the other is long and its lines are not the table's rows."""
    if not first or not second or all(line.is_fixed for line in first + second):
        return False
    (_, shorter), (count, longer) = sorted(
        ((len(_prose(side)), side) for side in (first, second)), key=lambda item: item[0]
    )
    if count < 3 or not _is_mostly_prose(longer):
        return False
    rows = {round(line.baseline) for line in longer}
    is_aligned = sum(round(line.baseline) in rows for line in shorter) > 0.6 * len(shorter)
    return _is_mostly_prose(shorter) or (count >= 8 and not is_aligned)


def _without_ends_of_wider_text(
    first: list[Fragment], second: list[Fragment], crossings: list[float]
) -> list[Fragment]:
    """The short last line of a paragraph above the columns does not cross the gutter, yet is no part of them."""
    top = min(first, key=lambda line: line.baseline)
    follows = any(0 <= top.baseline - crossing < 1.5 * top.size for crossing in crossings)
    if follows and len(first) > 1 and top.baseline + top.size < min(line.baseline for line in second):
        return [line for line in first if line is not top]
    return first


def _prose(fragments: list[Fragment]) -> list[Fragment]:
    return [line for line in fragments if line.width >= MIN_COLUMN_WIDTH * line.size]


def _is_mostly_prose(fragments: list[Fragment]) -> bool:
    return 2 * sum(line.width for line in _prose(fragments)) > sum(line.width for line in fragments)
