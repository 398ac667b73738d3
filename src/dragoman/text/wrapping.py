"""Prose that was wrapped at a fixed width, as in a mail or an old book: its paragraphs, joined and wrapped again.

A list, a poem, an address or a file of one sentence a line has no such paragraphs, and stays line by line.
"""

import unicodedata
from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise
from typing import NamedTuple

import regex

from dragoman.content import Edit, edited, moved
from dragoman.languages import UNSPACED

WIDTHS = range(28, 133)  # columns at which people wrap
WIDEST_OF_FEW = 100  # A wider paragraph shows that it is wrapped only by having several lines.
FULL = 0.85  # of the width: a line that could not have taken the next word within this was wrapped
WIDE_LINE = 50  # columns. Such a line that stops in mid-sentence suggests wrapping even before a capital.
VERSE = 45  # columns. Narrower lines are verse or a list, unless a sentence ends inside one.
LONG_VERSE = 60  # The same, for lines that all end in punctuation.

_LINE = regex.compile(r"(?m)^[^\n]*?(?=\r?$)")
_MARGIN = regex.compile(r"[ \t\u3000]*+(?:>[ \t]*+|(?:#++|//|\|)[ \t]++)*+")
_ITEM = regex.compile(r"(?:[-*+•·]|\(?\d{1,3}[.)]|\(?[a-z]\))[ \t]+")
# Prose may open one line so, but hardly two in a row: with a number, a dash, a box to tick, or a speaker's name.
_ENTRY = regex.compile(r"\d|[–—] |\[[ xX]\] |\p{Lu}[\w-]*+: ")
_PAUSED = regex.compile(r"(?r)[,;]")
_ENDED = regex.compile(r"(?r)[\p{Sentence_Terminal}:…|][\p{Pf}\p{Pi}\p{Pe}\"'*_\s]*")
_ENDS_INSIDE = regex.compile(r"\p{Ll}{4}[.!?] +\p{Lu}")
_MAY_END_INSIDE = regex.compile(r"\p{Sentence_Terminal}\W*[\p{Lu}\p{Lo}]")
_RULE = regex.compile(r"[\W_]*")
_COLUMNS = regex.compile(r"\w(?: {3,}|\t)\S| \| |\|$")
_UNSPACED = rf"{UNSPACED}\u3000-\u303f\uff00-\uffef"
_AND_OR = r"(?:and|or|und|oder|bzw|sowie|en|og|och|eller|ja|és)\b(?!-)"  # as in "Ein- und Ausfuhr"
_JOINS_TIGHTLY = regex.compile(rf"\p{{L}}-\n(?!{_AND_OR})\p{{L}}|.[{_UNSPACED}]\n[{_UNSPACED}]")
# A line may end at spaces before a word, or between two Chinese or Japanese characters.
_IDEOGRAPH = r"\p{Han}\p{Hiragana}\p{Katakana}"
_GAP = regex.compile(rf" ++(?=[^\s>]*?[\p{{L}}\p{{N}}])(?!\d{{1,3}}[.)] )|(?<=[{_IDEOGRAPH}、。])(?=[{_IDEOGRAPH}])")


class Paragraph(NamedTuple):
    """Lines that make one run of prose."""

    rows: range
    opening: str  # what stands before its first word: quoting marks, an indent, a bullet
    margin: str  # what stands before each later line
    width: int
    text: str  # all of it on one line, with its opening

    def wrapping(self, line: str, line_end: str = "\n") -> list[Edit]:
        """The edits that wrap a line, such as a translation of the `text`, as this was wrapped."""
        edits, gaps = [], [gap.span() for gap in _GAP.finditer(line, len(self.opening) + 1)]
        used = width_of(line[: gaps[0][0]]) if gaps else 0
        for (start, end), (following, _) in pairwise([*gaps, (len(line), 0)]):
            word = width_of(line[end:following])
            if used + end - start + word > self.width:
                edits.append(Edit(start, end, line_end + self.margin))
                used = width_of(self.margin) + word
            else:
                used += end - start + word
        return edits


class _Line(NamedTuple):
    row: int
    margin: str
    text: str


def width_of(text: str) -> int:
    """The columns that it takes in type of fixed width, where a Chinese character takes two and an accent none."""
    if text.isascii():
        return len(text)
    return sum(0 if unicodedata.category(c) == "Mn" else 1 + (unicodedata.east_asian_width(c) in "WF") for c in text)


def find_paragraphs(lines: Sequence[str]) -> list[Paragraph]:
    """The paragraphs of several lines, in order. The lines come without their line ends."""
    if all(_ENDED.match(line) for line in lines if line.strip()):  # Only a break in mid-sentence shows wrapping.
        return []
    blocks = [block for block in _blocks(lines) if len(block) > 1]
    shown = [_shown_width(block, "".join(lines[max(block[0].row - 2, 0) : block[0].row])) for block in blocks]
    # A short paragraph shows little, so it is measured by the others.
    widths = sorted(filter(None, shown))
    usual = widths[len(widths) * 3 // 4] if widths else 0
    paragraphs: list[Paragraph] = []
    for block, own in zip(blocks, shown, strict=True):
        longest = _width(block)
        goes_on = _ENDED.match(block[-1].text) or block[1].text[0].islower()
        if own or (usual and longest <= 1.1 * usual and goes_on):
            width = own if own and len(block) > 3 else max(longest, usual)
            paragraphs += _paragraphs(block, width, _runs_on(block, own or width))
    return paragraphs


def _blocks(lines: Sequence[str]) -> Iterator[list[_Line]]:
    """Runs of lines that are quoted equally deep, between blank lines, rules and the rows of tables."""

    def marks(line: _Line) -> str | None:
        return None if _RULE.fullmatch(line.text) or _COLUMNS.search(line.text) else "".join(line.margin.split())

    margins = (_MARGIN.match(line)[0] for line in lines)
    split = (_Line(row, margin, lines[row][len(margin) :].rstrip()) for row, margin in enumerate(margins))
    return (list(block) for key, block in groupby(split, marks) if key is not None)


def _width(block: Sequence[_Line]) -> int:
    """That of nearly the longest line. One long address does not count, as it cannot be wrapped."""
    widths = sorted(width_of(line.margin + line.text) for line in block if " " in line.text or not line.text.isascii())
    return widths[int(0.95 * len(widths))] if widths else 0


def _shown_width(block: Sequence[_Line], above: str) -> int:
    """The width at which the block is wrapped, if enough of its lines show that, and else 0."""
    width, first = _width(block), block[0]
    is_greeted = above.rstrip().endswith(",")  # A German letter goes on in small letters after its greeting.
    opens_small = first.text[0].islower() and not (first.margin or _ITEM.match(first.text) or is_greeted)
    if width not in WIDTHS or opens_small or (len(block) < 4 and width > WIDEST_OF_FEW):
        return 0
    all_pause = len(block) > 3 and all(_PAUSED.match(line.text) or _ENDED.match(line.text) for line in block)
    if width < (LONG_VERSE if all_pause else VERSE) and not any(_MAY_END_INSIDE.search(line.text) for line in block):
        return 0
    runs_on = _runs_on(block, width)
    evidence = sum(_evidence(*lines, width) for lines, joined in zip(pairwise(block), runs_on, strict=True) if joined)
    # Prose has sentences that end. A corpus without full stops has none, or few beside its lines.
    last_lines = [line for line, joined in zip(block, [*runs_on, False], strict=True) if not joined]
    is_prose = 2 * sum(bool(_ENDED.match(line.text.removesuffix("..."))) for line in last_lines) > len(last_lines) - 1
    is_prose = is_prose or (len(last_lines) == 1 and any(_ENDS_INSIDE.search(line.text) for line in block))
    return width if is_prose and evidence >= max(1, sum(runs_on) / 3, len(block) / 6) else 0


def _evidence(line: _Line, following: _Line, width: int) -> float:
    """How surely a full line was broken in mid-sentence. Before a capital, it may be a heading."""
    if _ENDED.match(line.text):
        return 0
    if not following.text[0].isupper():
        return 1
    is_sure = _ENDS_INSIDE.search(line.text) or (line.text + following.text).isupper()
    return 0 if width < WIDE_LINE else 1 if is_sure else 0.5


def _runs_on(block: Sequence[_Line], width: int) -> list[bool]:
    """For each line but the last, whether the next is more of its paragraph."""
    if len(block) > 4 and all(line.text[0].isupper() and not line.text.isupper() for line in block):  # verse
        return [False] * (len(block) - 1)

    def runs_on(line: _Line, following: _Line) -> bool:
        has_ended, used = bool(_ENDED.match(line.text)), width_of(line.margin + line.text)
        if _ENTRY.match(following.text) and (_ENTRY.match(line.text) or line.text.endswith(":")):
            return False
        if _ITEM.match(following.text) or (
            has_ended and len(following.margin) > len(line.margin) and not _ITEM.match(line.text)
        ):
            return False
        word = min(width_of(following.text.split(maxsplit=1)[0]), 20 if following.text.isascii() else 12)
        is_full = used + 1 + word >= FULL * width
        return is_full or (not has_ended and following.text[0].islower() and used > 0.6 * width)

    return [runs_on(line, following) for line, following in pairwise(block)]


def _paragraphs(block: Sequence[_Line], width: int, runs_on: Sequence[bool]) -> Iterator[Paragraph]:
    starts = [0, *(at for at, joined in enumerate(runs_on, 1) if not joined), len(block)]
    for first, *rest in (block[start:end] for start, end in pairwise(starts) if end > start + 1):
        bullet = item[0] if (item := _ITEM.match(first.text)) else ""
        texts = [first.margin + first.text, *(line.text for line in rest)]
        text = "".join(before + _joint(before, after) for before, after in pairwise(texts)) + texts[-1]
        yield Paragraph(range(first.row, rest[-1].row + 1), first.margin + bullet, rest[0].margin, width, text)


def _joint(before: str, after: str) -> str:
    return "" if _JOINS_TIGHTLY.match(f"{before[-2:]}\n{after[:6]}") else " "


class Unwrapped:
    """A text with each wrapped paragraph on one line, and the way back for a translation that keeps its lines."""

    def __init__(self, original: str) -> None:
        found = list(_LINE.finditer(original))
        self._paragraphs: dict[int, Paragraph] = {}  # by their lines in `text`
        self._line_end = "\r\n" if "\r\n" in original else "\n"
        self.edits: list[Edit] = []
        """Those that make `text` of the original."""
        for paragraph in find_paragraphs([line[0] for line in found]):
            self._paragraphs[paragraph.rows.start - len(self.edits)] = paragraph
            for line, following in pairwise(found[paragraph.rows.start : paragraph.rows.stop]):
                before, start = line[0].rstrip(), _MARGIN.match(following[0]).end()
                joint = _joint(before, following[0][start:])
                self.edits.append(Edit(line.start() + len(before), following.start() + start, joint))
        self.text, move = edited(original, self.edits), moved(self.edits)
        self.undoing = [
            Edit(move(end, True) - len(joint), move(end, True), original[start:end]) for start, end, joint in self.edits
        ]
        """The edits that make the original of `text`."""

    def wrapping(self, translation: str) -> list[Edit]:
        """The edits that wrap a translation of `text` as the original was wrapped."""
        lines = _LINE.finditer(translation) if self._paragraphs else ()
        return [
            Edit(line.start() + start, line.start() + end, text)
            for row, line in enumerate(lines)
            if row in self._paragraphs
            for start, end, text in self._paragraphs[row].wrapping(line[0], self._line_end)
        ]
