"""Listings of code, which are known by their fixed-width type. They keep their lines, and are not translated."""

from bisect import bisect
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby

from dragoman.formats.pdf.text import Fragment, rows_of

_MAX_SHARE = 0.7  # of a document's characters
_MAX_SPACES = 80


@dataclass(frozen=True)
class Listing:
    lines: list[str]


def unmark_if_typewritten(pages: list[list[Fragment]]) -> None:
    """Where fixed-width type is the document's own, as in a screenplay, it marks no code."""
    lines = [line for page in pages for line in page]
    if sum(len(line.text) for line in lines if line.is_fixed) > _MAX_SHARE * sum(len(line.text) for line in lines):
        for line in lines:
            line.is_fixed = False


def split_at_listings(fragments: list[Fragment]) -> Iterator[Listing | list[Fragment]]:
    """The listings of one column, and the text between them."""
    others = sorted(line.baseline for line in fragments if not line.is_fixed)

    def is_code(line: Fragment) -> bool:
        """With other type beside it, it is a cell or a part of a sentence."""
        return line.is_fixed and bisect(others, line.baseline - line.size / 2) == bisect(others, line.baseline + 1)

    text: list[Fragment] = []
    for all_code, group in groupby(fragments, is_code):
        run = list(group)
        if not all_code or (text and len(run) == 1 and _ends_paragraph(run[0], text[-1])):
            text += run
            continue
        if text:
            yield text
        yield _listing(run)
        text = []
    if text:
        yield text


def _ends_paragraph(line: Fragment, above: Fragment) -> bool:
    """The name of a file, say, may fill a line of a sentence."""
    is_close = 0 < line.baseline - above.baseline < 1.4 * above.size
    return is_close and line.left < above.left + above.size and not above.text.endswith((".", ":"))


def _listing(fragments: list[Fragment]) -> Listing:
    margin = min(line.left for line in fragments)
    return Listing([_spaced(row, margin) for row in rows_of(fragments)])


def _spaced(row: list[Fragment], margin: float) -> str:
    text, position = "", margin
    for line in sorted(row, key=lambda line: line.left):
        spaces = round((line.left - position) / max(line.width / len(line.text), 1))
        text += " " * min(max(spaces, bool(text)), _MAX_SPACES) + line.text
        position = line.right
    return text
