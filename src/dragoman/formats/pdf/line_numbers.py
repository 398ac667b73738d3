"""The numbers that a manuscript, a bill or a poem has beside its lines, which would otherwise make a table of it.

They must rise evenly, and either stand beside sentences that run on or count every few lines.
"""

from bisect import bisect
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise
from math import inf

import regex

from dragoman.formats.pdf.text import Fragment, merged, runs_on

_NUMBER = regex.compile("[0-9]{1,5}")
_FULL_STOP = regex.compile(r"\p{Sentence_Terminal}")
_STEPS = (1, 2, 3, 4, 5, 10)
_MIN_WIDTH = 12  # ems, of a line of running text
_CLEARANCE = 3  # ems above and below the numbers, where a table would have its heading


def remove_line_numbers(pages: list[list[Fragment]]) -> None:
    """Where one page shows that it has line numbers, the other pages lose the numbers that stand in the same place."""
    columns = [(page, *column) for page in pages for column in _columns(page)]
    places = {_place(numbers[-1]) for _, numbers, text in columns if _count_lines(numbers, text)}
    places |= {(size, x + shift) for size, x in places for shift in range(-round(size), round(size) + 1)}
    for page, numbers, _ in columns:
        if _place(numbers[-1]) in places:
            removed = set(map(id, numbers))
            page[:] = [line for line in page if id(line) not in removed]


def _place(number: Fragment) -> tuple[float, int]:
    return number.size, round((number.left + number.right) / 2)


def _columns(page: list[Fragment]) -> Iterator[tuple[list[Fragment], list[Fragment]]]:
    """Each column of numbers that rise evenly and that no text reaches into, with the page's text. Both run down."""
    lines = sorted(page, key=lambda line: line.baseline)
    candidates = [line for line in lines if _NUMBER.fullmatch(line.text)]
    text = [line for line in lines if not _NUMBER.fullmatch(line.text)]
    for left, right in merged([(line.left, line.right) for line in candidates]):
        numbers = [line for line in candidates if left <= line.left <= right]
        step = _step(numbers)
        for end, inner in (0, 1), (-1, -2):  # The page's own number may stand above or below them.
            if len(numbers) > 2 and abs(int(numbers[end].text) - int(numbers[inner].text)) != step:
                del numbers[end]
        rises = [int(low.text) in (int(high.text) + step, step) for high, low in pairwise(numbers)]
        if step not in _STEPS or sum(rises) < 0.8 * len(rises):
            continue
        top, bottom = (numbers[end].baseline + side * _CLEARANCE * numbers[0].size for end, side in ((0, -1), (-1, 1)))
        left, right = min(number.left for number in numbers), max(number.right for number in numbers)
        if not any(top < line.baseline < bottom and line.left < right and left < line.right for line in text):
            yield numbers, text


def _step(numbers: list[Fragment]) -> int:
    """By how much the numbers mostly rise. One that stands alone may be that of a fifth line."""
    rises = Counter(int(low.text) - int(high.text) for high, low in pairwise(numbers))
    return max(rises, key=lambda rise: (rises[rise], rise > 0), default=1 if int(numbers[0].text) % 5 else 5)


def _count_lines(numbers: list[Fragment], text: list[Fragment]) -> bool:
    """Whether they count lines, and not the items of a list or the rows of a table, which each start afresh."""
    step, baselines = _step(numbers), [line.baseline for line in text]

    def between(top: float, bottom: float) -> list[Fragment]:
        return text[bisect(baselines, top) : bisect(baselines, bottom)]

    def continues(line: Fragment) -> bool:
        """Whether a sentence has filled the line above, and goes on in this one."""
        above = between(line.baseline - 2.6 * line.size, line.baseline - 0.6 * line.size)
        least = max(_MIN_WIDTH * line.size, line.width - 6 * line.size)
        return any(other.overlaps(line) and other.width > least and runs_on(other, line) for other in above)

    def rows(top: float, bottom: float) -> int:
        return len({round(line.baseline) for line in between(top + 1, bottom + 1)})

    beside = []
    for number in numbers:
        level = between(number.baseline - number.size, number.baseline + number.size)
        beside += sorted(level, key=lambda line: max(line.left - number.right, number.left - line.right))[:1]
    if any(int(number.text) % step for number in numbers):
        return False
    if len(numbers) == 1:  # At the end of a line, it is more often an amount.
        (only,) = numbers
        is_in_place = all(only.right < line.left for line in beside) or rows(-inf, only.baseline) == int(only.text)
        if step == 1 or not is_in_place:
            return False
    counted = sum(rows(high.baseline, low.baseline) == step for high, low in pairwise(numbers))
    if step > 1 and 2 * counted >= len(numbers):
        return True
    has_sentences = step > 1 or any(_FULL_STOP.search(line.text) for line in beside)
    return has_sentences and 3 * sum(map(continues, beside)) >= max(len(beside), 1)
