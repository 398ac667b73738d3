"""Boxes of text that stand side by side. Each is read to its end, where a table would be read row by row."""

from collections.abc import Iterable, Iterator
from itertools import chain, pairwise

from dragoman.formats.pdf.text import SENTENCE_END, Fragment, extent_of, merged, rows_of, runs_on

Block = list[Fragment]
"""Lines that stand each beneath the last."""
Box = list[Block]

_MAX_BLOCKS = 12  # in one box
_MAX_GAP = 3  # ems, from one baseline in a box to the next


def box_by_box(lines: list[Fragment]) -> list[Fragment]:
    """The lines in their order of drawing, except that boxes which were drawn row by row are taken apart."""
    ordered: list[Fragment] = []
    for band in _bands(rows_of(lines)):
        columns = merged([(line.left, line.right) for line in band])
        boxes = [[line for line in band if left <= line.left <= right] for left, right in columns]
        is_apart = len(boxes) > 1 and sum(map(len, boxes)) == len(band) and all(map(is_wrapped, boxes))
        ordered += chain(*boxes) if is_apart else band
    return ordered


def callouts(blocks: list[Block]) -> Iterator[list[Block]]:
    """Each row of boxes, as its blocks in reading order. A table is drawn row by row, but a box all at once."""
    row: list[Box] = []
    start = 0  # of the blocks that are in no row yet
    for position in range(1, len(blocks)):
        block, last = blocks[position], blocks[position - 1]
        if block[0].baseline >= last[-1].baseline + 0.7 * block[0].size or _overlap(block, last):
            continue
        # The drawing has gone up and aside, as it does from the foot of one box to the head of the next.
        if position != start or not row:
            yield from _if_boxes(row)
            before = reversed(blocks[max(start, position - _MAX_BLOCKS) : position])
            row = [_box(before, block)[::-1]]
        row.append(_box(blocks[position : position + _MAX_BLOCKS], last))
        start = position + len(row[-1])
    yield from _if_boxes(row)


def is_wrapped(lines: list[Fragment]) -> bool:
    """Whether the lines are running text, unlike those of an address or of a table's column."""
    count = sum(runs_on(above, line) and " " in above.text for above, line in pairwise(lines))
    return 3 * count >= len(lines) and bool(SENTENCE_END.match(lines[-1].text))


def _bands(rows: list[list[Fragment]]) -> Iterator[list[Fragment]]:
    """Runs of rows that have several fragments, each with the lines in which its longest box goes on."""
    band: list[Fragment] = []
    widest: list[Fragment] = []
    for row in rows:
        is_near = bool(band) and 0 < row[0].baseline - band[-1].baseline < _MAX_GAP * row[0].size
        is_whole = len(row) > 1 or (is_near and sum(map(row[0].overlaps, widest)) == 1 and _goes_on(band, row[0]))
        if not (is_near and is_whole and len(widest) > 1):
            yield band
            band, widest = [], []
        band += row
        widest = max(widest, row, key=len)
    yield band


def _goes_on(band: list[Fragment], line: Fragment) -> bool:
    above = next((other for other in reversed(band) if other.overlaps(line)), line)
    return 0 < line.baseline - above.baseline < 1.6 * line.size


def _box(blocks: Iterable[Block], neighbour: Block) -> Box:
    """The first of the blocks, and those that follow it closely in its column and stay clear of the `neighbour`."""
    box: Box = []
    for block in blocks:
        if box:
            upper, lower = sorted((box[-1], block), key=lambda own: own[0].baseline)
            is_near = 0 < lower[0].baseline - upper[-1].baseline < _MAX_GAP * max(upper[-1].size, lower[0].size)
            if not is_near or not any(_overlap(block, own) for own in box) or _overlap(block, neighbour):
                break
        box.append(block)
    return box


def _if_boxes(row: list[Box]) -> list[list[Block]]:
    """The row's blocks, unless they are cells: of one row of a table, or of a table that was drawn by columns."""
    if not row or not all(row) or all(len(box) == 1 for box in row):
        return []
    tops = {tuple(round(block[0].baseline) for block in box) for box in row}
    is_grid = len(tops) == 1 and len(row[0]) > 2
    has_titles = all(box[0][0].size > 1.1 * box[-1][0].size for box in row)
    if not has_titles and (is_grid or not all(any(len(block) > 1 for block in box) for box in row)):
        return []
    return [list(chain(*sorted(row, key=lambda box: box[0][0].left)))]


def _overlap(one: Block, other: Block) -> bool:
    return len(merged([extent_of(one), extent_of(other)])) == 1
