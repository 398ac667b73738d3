"""Running heads, feet and page numbers, which would otherwise stand in the middle of sentences."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

from dragoman.formats.pdf.text import Fragment, by_direction

MAX_ROWS = 3  # at the top of a page, and at the bottom
_MIN_GAP = 1.7  # ems, from the baseline of the nearest line of the text
_NUMBER = re.compile(r"(?<!\d)\d{1,5}(?!\d)")
_BARE_NUMBER = re.compile(r"[-–— ]*(?:\d{1,5}|[ivxl]{1,6})[-–— ]*")


@dataclass
class _Row:
    page: int
    fragments: list[Fragment]

    @property
    def text(self) -> str:
        return " ".join(line.text for line in sorted(self.fragments, key=lambda line: line.left))

    @property
    def height(self) -> int:
        return round(self.fragments[0].baseline / 3)

    @property
    def offsets(self) -> set[int]:
        """By how much each number in the row differs from the page's own."""
        return {int(number) - self.page for number in _NUMBER.findall(self.text)}

    def is_marginal(self, body_size: float) -> bool:
        return all(line.in_margin and line.size <= 1.15 * body_size for line in self.fragments)


def remove_running_heads(pages: list[list[Fragment]], body_size: float) -> list[str]:
    """Returns each wording once, less those that are only a page's number, so that a wrong guess loses no words."""
    running: list[_Row] = []
    for find in _running_rows, _stamps:
        running += (found := find(pages, body_size))
        removed = {id(line) for row in found for line in row.fragments}
        for page in pages:
            page[:] = [line for line in page if id(line) not in removed]
    return _wordings(running)


def _stamps(pages: list[list[Fragment]], body_size: float) -> list[_Row]:
    """What many pages have in one place outside their text, in any size: a head in a side margin, a watermark."""

    def sign(line: Fragment, page: int) -> object:
        return (
            line.angle,
            round(line.baseline / 3),
            int(line.text) - page if _NUMBER.fullmatch(line.text) else line.text,
        )

    counts = Counter(own for page, lines in enumerate(pages, 1) for own in {sign(line, page) for line in lines})
    least, gap, stamps = max(len(pages) / 3, 3), _MIN_GAP * body_size, []
    for page, lines in enumerate(pages, 1):
        if not (text := [line for line in lines if counts[sign(line, page)] < least]):
            continue
        angles = {line.angle for line in text}
        top, bottom = min(line.baseline for line in text) - gap, max(line.baseline for line in text) + gap
        left, right = min(line.left for line in text), max(line.right for line in text)
        for line in lines:
            is_outside = not (top <= line.baseline <= bottom and left <= line.right and line.left <= right)
            if counts[sign(line, page)] >= least and (line.angle not in angles or (line.in_margin and is_outside)):
                stamps.append(_Row(page, [line]))
    return stamps


def _running_rows(pages: list[list[Fragment]], body_size: float) -> list[_Row]:
    margins = [margin for page, own in enumerate(pages, 1) for margin in _margins(page, own, body_size)]
    rows = [row for margin in margins for row in margin]
    signs: dict[object, set[int]] = defaultdict(set)  # the pages that show each
    for row in rows:
        for sign in _signs(row):
            signs[sign].add(row.page)

    def recurs(row: _Row) -> bool:
        return any(len(signs[sign]) > 1 for sign in _signs(row)) or row.text.strip("-–— ") == str(row.page)

    # The title of a short section heads one page only, but stands where the other heads do.
    heights = Counter(row.height for row in rows if recurs(row))
    return [
        row
        for margin in margins
        if all(recurs(row) or heights[row.height] > max(len(pages) / 2, 2) for row in margin)
        for row in margin
    ]


def _signs(row: _Row) -> list[object]:
    """What a running row shares with that of another page: its place, and its words or a number that counts pages."""
    if _BARE_NUMBER.fullmatch(row.text):
        return [(row.height, offset) for offset in row.offsets] or [(row.height, "roman")]
    words = _NUMBER.sub("", row.text).strip()
    at_an_end = [found for found in _NUMBER.finditer(row.text) if found.start() == 0 or found.end() == len(row.text)]
    return [(row.height, words)] * any(map(str.isalpha, words)) + [
        (row.height, int(found[0]) - row.page) for found in at_an_end
    ]


def _margins(page: int, fragments: list[Fragment], body_size: float) -> Iterator[list[_Row]]:
    """The outermost rows, if they are in no large type and stand apart from the text."""
    rows: list[_Row] = []
    main, *_ = by_direction(fragments)
    for line in sorted(main, key=lambda line: line.baseline):
        if rows and line.is_level_with(rows[-1].fragments[0]):
            rows[-1].fragments.append(line)
        else:
            rows.append(_Row(page, [line]))
    for ordered in rows, rows[::-1]:
        for count, (row, inner) in enumerate(pairwise(ordered[: MAX_ROWS + 1]), 1):
            if not row.is_marginal(body_size):
                break
            if abs(inner.fragments[0].baseline - row.fragments[0].baseline) > _MIN_GAP * body_size:
                yield ordered[:count]
                break
    if len(rows) == 1 and rows[0].is_marginal(body_size):
        yield rows


def _wordings(rows: list[_Row]) -> list[str]:
    offsets = Counter(offset for row in rows for offset in row.offsets if abs(offset) < 100)
    offset = max(offsets, key=offsets.__getitem__, default=0)
    wordings: dict[str, str] = {}
    for row in rows:
        if not _BARE_NUMBER.fullmatch(row.text):
            wordings.setdefault(re.sub(rf"\b{row.page + offset}\b", "", row.text, count=1).strip(), row.text)
    return list(wordings.values())
