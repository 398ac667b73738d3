"""The pages of a PDF as one series of headings, paragraphs, tables and listings."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import chain

import regex

from dragoman.formats.pdf.blocks import (
    BULLET,
    LEADERS,
    Grid,
    Prose,
    is_same_size,
    read_region,
    starts_item,
    usual_pitches,
)
from dragoman.formats.pdf.columns import regions
from dragoman.formats.pdf.line_numbers import remove_line_numbers
from dragoman.formats.pdf.listings import Listing, split_at_listings, unmark_if_typewritten
from dragoman.formats.pdf.margins import remove_running_heads
from dragoman.formats.pdf.text import Fragment, by_direction, commonest
from dragoman.formats.pdf.words import LineJoiner

MAX_HEADING_LEVEL = 4
RIGHT_TO_LEFT = regex.compile(r"[\p{Arabic}\p{Hebrew}\p{Syriac}\p{Thaana}]")

_MAX_HEADING_CHARACTERS = 200
_MAX_INTERRUPTIONS = 40  # notes, captions and the labels of figures, between the halves of a paragraph


@dataclass(frozen=True)
class TextBlock:
    text: str
    level: int = 0  # of a heading
    is_item: bool = False


Table = list[list[str]]


@dataclass(frozen=True)
class PdfContent:
    blocks: list[TextBlock | Table | Listing]
    running_heads: list[str]


def read_layout(pages: list[list[Fragment]]) -> PdfContent:
    remove_line_numbers(pages)
    body_size = commonest((line.size, line) for page in pages for line in page) or 10
    joiner, pitches = LineJoiner([line.text for page in pages for line in page]), usual_pitches(pages)
    running_heads = remove_running_heads(pages, body_size)
    parts: list[Prose | Grid | Listing] = []
    unmark_if_typewritten(pages)
    for lines in chain.from_iterable(map(by_direction, pages)):
        for region in regions(_in_reading_direction(lines)):
            _extend(parts, _read_column(region, pitches), body_size)
    levels = _levels(Counter(_heading_size(part, body_size) for part in parts if isinstance(part, Prose)))

    def text_of(lines: list[Fragment]) -> str:
        return LEADERS.sub(" … ", joiner.join([line.text for line in lines])).strip()

    blocks: list[TextBlock | Table | Listing] = []
    for part in parts:
        if isinstance(part, Listing):
            blocks.append(part)
        elif isinstance(part, Grid):
            blocks.append([[text_of(cell) for cell in row] for row in part.rows])
        elif (bullet := BULLET.match(text := text_of(part.lines))) and text[bullet.end() :] and text[0] != "–":
            blocks.append(TextBlock(text[bullet.end() :], is_item=True))
        elif text:
            blocks.append(TextBlock(text, levels.get(_heading_size(part, body_size), 0)))
    return PdfContent(blocks, running_heads)


def _read_column(fragments: list[Fragment], pitches: dict[int, float]) -> Iterator[Prose | Grid | Listing]:
    right = max(line.right for line in fragments)
    for run in split_at_listings(fragments):
        yield from [run] if isinstance(run, Listing) else read_region(run, right, pitches)


def _levels(sizes: Counter[int]) -> dict[int, int]:
    """Of headings, by their size. The many sizes of a cover, each used once, would leave no level for the others."""
    ranked = [size for size, count in sizes.items() if count > 1 or size == max(sizes)]
    return {size: min(1 + sum(other > size for other in ranked), MAX_HEADING_LEVEL) for size in sizes if size}


def _in_reading_direction(lines: list[Fragment]) -> list[Fragment]:
    """A page that is read from the right is mirrored."""
    text = "".join(line.text for line in lines)
    if 2 * len(RIGHT_TO_LEFT.findall(text)) <= sum(map(str.isalpha, text)):
        return lines
    return [replace(line, left=-line.right, right=-line.left) for line in lines]


def _extend(parts: list[Prose | Grid | Listing], region: Iterator[Prose | Grid | Listing], body_size: float) -> None:
    """A column's first paragraph may be the rest of an earlier one. So may any that starts in mid-sentence."""
    first = next(region)
    for part in chain([first], region):
        if isinstance(part, Prose) and (start := _start_of(part, parts, part is first, body_size)):
            start.lines += part.lines
            start.is_open = part.is_open
        else:
            parts.append(part)


def _start_of(rest: Prose, parts: list[Prose | Grid | Listing], heads_column: bool, body_size: float) -> Prose | None:
    line = rest.lines[0]
    is_small = line.text[0].islower()
    if starts_item(line) or _heading_size(rest, body_size) or not (is_small or (heads_column and not rest.is_indented)):
        return None
    for part in reversed(parts[-_MAX_INTERRUPTIONS:]):
        if isinstance(part, Listing):
            return None
        if isinstance(part, Grid):
            continue
        last = part.lines[-1]
        if is_same_size(last, line) and last.angle == line.angle:
            # Beneath a paragraph, with space between them, even a small letter starts a new one.
            has_moved = heads_column or line.baseline < last.baseline or part is not parts[-1]
            is_prose = len(part.lines) > 1 or (is_small and last.width > 15 * last.size)
            if part.is_open and has_moved and is_prose and (heads_column or rest.lines[0].width > 15 * line.size):
                return part
            if not is_small or len(part.lines) > 3:
                return None
        if _heading_size(part, body_size):
            return None
    return None


def _heading_size(prose: Prose, body_size: float) -> int:
    """Zero for what is no heading."""
    lines, size = prose.lines, prose.lines[0].size
    if len(lines) > 4 or sum(len(line.text) for line in lines) > _MAX_HEADING_CHARACTERS:
        return 0
    is_bold = (
        all(line.is_bold for line in lines) and size > 0.95 * body_size and not lines[-1].text.endswith((".", ":"))
    )
    has_words = sum(map(str.isalpha, lines[0].text)) > 1
    return round(size) if has_words and (size > 1.15 * body_size or is_bold) else 0
