"""The lines of one column as paragraphs and tables."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import groupby, pairwise

from dragoman.formats.pdf.callouts import box_by_box, callouts, is_wrapped
from dragoman.formats.pdf.text import SENTENCE_END, Fragment, extent_of, merged, rows_of, runs_on

BULLET = re.compile(r"[•◦▪▫■□●○‣⁃∙·►▶➢✓❖]\s*|[-–*]\s+")
LEADERS = re.compile(r" ?(?:\. ?){5,}+")  # of a table of contents

_LABEL = re.compile(r"(?:\(?(?:\d{1,3}|[a-z]|[ivx]{1,4})[.)]|\[\d{1,3}\]|\d{1,2}(?:\.\d{1,2})+\.?)(?:\s|\Z)|[⁰¹²³⁴-⁹]+")
_MAX_STRETCHED_SPACE = 3.0
_MAX_PITCH = 2.6  # that of double spacing
_MIN_MEASURE = 15  # In a narrower block, the longest line does not show where lines would wrap.


@dataclass
class Prose:
    lines: list[Fragment]
    is_open: bool = False  # Its last line is full, and ends no sentence.
    is_indented: bool = False


@dataclass
class Grid:
    rows: list[list[list[Fragment]]]  # the lines of each cell of each row


def usual_pitches(pages: list[list[Fragment]]) -> dict[int, float]:
    """By size of type: from one baseline to the next within a paragraph, in ems."""
    pitches = Counter(
        (round(line.size), round((line.baseline - above.baseline) / line.size, 1))
        for page in pages
        for above, line in pairwise(page)
        if _is_beneath(above, line, _MAX_PITCH) and is_same_size(above, line)
        if above.width > _MIN_MEASURE * above.size and runs_on(above, line)
    )
    return dict(size_and_pitch for size_and_pitch, _ in reversed(pitches.most_common()))


def read_region(fragments: list[Fragment], right: float, pitches: Mapping[int, float]) -> Iterator[Prose | Grid]:
    """`right` is the edge of the column."""
    blocks = _blocks(box_by_box(_lines(fragments)), pitches)
    boxed = {id(block): (row[0][0].baseline, at) for row in callouts(blocks) for at, block in enumerate(row)}
    rows: list[list[list[Fragment]]] = []
    for block in sorted(blocks, key=lambda block: boxed.get(id(block), (block[0].baseline, 0))):
        if rows and id(block) not in boxed and id(rows[-1][0]) not in boxed and _is_beside(rows[-1], block):
            rows[-1].append(block)
        else:
            rows.append([block])
    for row in rows:
        row.sort(key=lambda block: block[0].left)
    for has_cells, group in groupby(rows, lambda row: len(row) > 1):
        for table in _tables(list(group)) if has_cells else ([row] for row in group):
            if len(table) > 1:
                yield _grid(table)
            else:
                for block in table[0]:  # In a box, text wraps at the box's own edge.
                    is_boxed = (has_cells or id(block) in boxed) and is_wrapped(block)
                    yield from _paragraphs(block, extent_of(block)[1] if is_boxed else right)


def is_same_size(one: Fragment, other: Fragment) -> bool:
    return abs(one.size - other.size) < 0.08 * other.size


def starts_item(line: Fragment) -> bool:
    return bool(BULLET.match(line.text) or _LABEL.match(line.text))


def _lines(fragments: list[Fragment]) -> list[Fragment]:
    """Close the gaps that part no cells: after the label of an item, and between the words of a justified line."""
    rows = rows_of(fragments)
    lines: list[Fragment] = []
    for number, row in enumerate(rows):
        near = [line for other in rows[max(number - 1, 0) : number + 2] if len(other) <= 8 for line in other]
        row.sort(key=lambda line: line.left)
        lines.append(row[0])
        for line in row[1:]:
            last = lines[-1]
            is_near = line.left - last.right < _MAX_STRETCHED_SPACE * line.size
            is_label = last is row[0] and _is_label(last.text, len(row))
            if is_label or (is_near and any(_spans(other, last, line) for other in near)):
                main = max(line, last, key=lambda part: not is_label and len(part.text))
                lines[-1] = replace(main, text=f"{last.text} {line.text}", left=last.left, right=line.right)
            else:
                lines.append(line)
    return lines


def _is_label(text: str, cells: int) -> bool:
    """In a longer row, a number is the first cell."""
    return bool(
        BULLET.fullmatch(f"{text} ") or (cells == 2 and (_LABEL.fullmatch(text) or re.fullmatch(r"\d\d?", text)))
    )


def _spans(other: Fragment, before: Fragment, after: Fragment) -> bool:
    is_close = abs(other.baseline - after.baseline) < 1.6 * after.size and is_same_size(other, after)
    return is_close and other.width > 6 * other.size and other.left < before.right and other.right > after.left


def _blocks(lines: list[Fragment], pitches: Mapping[int, float]) -> list[list[Fragment]]:
    """Lines that are drawn one after another, each beneath the last. A table's cells are drawn row by row."""
    blocks: list[list[Fragment]] = []
    for number, line in enumerate(lines):
        above = lines[number - 1] if number else None
        starts_row = any(line.is_level_with(other) for other in lines[number + 1 : number + 2])
        is_cell = starts_row and above is not None and above.right > lines[number + 1].left
        pitch = 1.2 * max(pitches.get(round(line.size), 1.3), 1.2)
        if above and not is_cell and _is_beneath(above, line, pitch) and is_same_size(above, line):
            blocks[-1].append(line)
        else:
            blocks.append([line])
    return blocks


def _is_beneath(above: Fragment, line: Fragment, pitch: float) -> bool:
    is_near = above.left < line.right + 3 * line.size and line.left < above.right
    return is_near and 0.6 * line.size <= line.baseline - above.baseline <= pitch * line.size


def _is_beside(row: list[list[Fragment]], block: list[Fragment]) -> bool:
    """The cells of a row may be aligned at its top, its middle or its bottom."""
    first, last = row[0], row[-1]
    starts_within = block[0].baseline < first[-1].baseline + 0.7 * block[0].size
    return starts_within and not block[0].overlaps(first[0]) and not block[0].overlaps(last[0])


def _tables(rows: list[list[list[Fragment]]]) -> Iterator[list[list[list[Fragment]]]]:
    """Runs of rows whose cells fall into the same columns."""
    table: list[list[list[Fragment]]] = []
    columns: list[tuple[float, float]] = []
    for row in rows:
        own = merged([extent_of(cell) for cell in row])
        together = merged(columns + own)
        if table and len(together) < max(len(columns), len(own)):
            yield table
            table, together = [], own
        table.append(row)
        columns = together
    yield table


def _grid(table: list[list[list[Fragment]]]) -> Grid:
    columns = merged([extent_of(cell) for row in table for cell in row])
    return Grid(
        [
            [[line for cell in row if left <= cell[0].left <= right for line in cell] for left, right in columns]
            for row in table
        ]
    )


def _paragraphs(block: list[Fragment], column_right: float) -> Iterator[Prose]:
    left, right = extent_of(block)
    if len(block) == 1 or right - left < _MIN_MEASURE * block[0].size:
        right = column_right
    # Where most lines are sentences, as in verse or a list, the longest only seems to be full.
    endings = [bool(SENTENCE_END.match(line.text)) for line in block[:-1]]
    is_list = sum(endings) > max(0.6 * len(endings), 2)
    paragraphs = [[block[0]]]
    for line, has_ended in zip(block[1:], endings, strict=True):
        if not (is_list and has_ended) and _goes_on(paragraphs[-1], line, left, right):
            paragraphs[-1].append(line)
        else:
            paragraphs.append([line])
    for lines in paragraphs:
        last = lines[-1]
        is_open = last.right > right - 6 * last.size and not (
            SENTENCE_END.match(last.text) or LEADERS.search(last.text)
        )
        yield Prose(lines, is_open, lines[0].left > left + 0.6 * last.size)


def _goes_on(lines: list[Fragment], line: Fragment, left: float, right: float) -> bool:
    above = lines[-1]
    has_ended = bool(SENTENCE_END.match(above.text))
    # Had the next word fitted on the line above, it would stand there.
    word = line.width * (min(len(line.text.split(" ", 1)[0]), 20) + 1) / len(line.text)
    room = right - above.right
    is_centred = abs(room - (above.left - left)) < above.size and abs(line.left - above.left) > 0.3 * line.size
    is_full = room * (1 + is_centred) < word + above.size
    if LEADERS.search(above.text):
        return False
    if starts_item(line):  # A dash or a number may also come first by chance.
        is_certain = not line.text[0].isascii() and line.text[0] != "–"
        return not (is_certain or has_ended or starts_item(lines[0])) and is_full
    if line.text[0].islower() and not has_ended and (is_full or above.width > 0.5 * (right - left)):
        return True
    if above.is_bold != line.is_bold and (has_ended or not is_full):
        return False
    is_full = is_full or (not has_ended and room < word + 4 * above.size and above.width > 10 * above.size)
    shift = (line.left - above.left) / line.size
    is_hanging = len(lines) == 1 and (starts_item(above) or not has_ended)
    starts_anew = (shift > 0.6 and not is_hanging) or (shift < -0.6 and (len(lines) > 1 or starts_item(above)))
    return is_full and (not starts_anew or (is_centred and not has_ended))
