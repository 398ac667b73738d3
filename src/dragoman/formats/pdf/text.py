"""The text of a PDF page as fragments: stretches of one line with no wide gap in them, in the order of drawing."""

import ctypes
import math
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

import pypdfium2
import pypdfium2.raw as pdfium
import regex

RAISED, LEVEL = "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻", "0123456789+-−"
SENTENCE_END = regex.compile(r"(?r)[\p{Sentence_Terminal}:][\p{Pf}\p{Pi}\p{Pe}\p{No}\"']*\Z")

# In ems, as are all distances that are compared with a font's size.
_MAX_GAP = 1.0
_MAX_GAP_IN_NUMBER = 0.65
_MIN_SPACE = 0.15
_MARGIN = 0.2  # of the page's height

_RAISE = str.maketrans(LEVEL, RAISED)
_BOLD = re.compile(rb"(?i)bold|black|heavy|demi|-medi$|cmbx|sfbx")
_FIXED_WIDTH = re.compile(rb"(?i)mono(?!type)|courier|consol|menlo|monaco|typewriter|nimbusmon|sourcecode|(?:cm|sf)tt")
_LINE_END_HYPHENS = (0x02, 0xFFFE)  # PDFium's own spellings
# TeX draws an accent, and then the letter beneath it.
_ACCENTS = dict(
    zip("`´ˆ˜¯˘˙¨˚˝ˇ¸", "\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0327", strict=True)
)
_SYMBOL_BULLET = re.compile(r"\A\ufffd(?= |\Z)")  # Wingdings and its like have no Unicode.
_LIGATURES = re.compile("[\ufb00-\ufb06\ufb50-\ufdff\ufe70-\ufefc]")


@dataclass
class Fragment:
    """Positions are in points along and across the text's own direction, and grow rightwards and downwards."""

    text: str
    left: float
    right: float
    baseline: float
    size: float
    is_bold: bool = False
    angle: int = 0
    in_margin: bool = False  # at the top or the bottom of the page
    is_fixed: bool = False  # in type of fixed width

    @property
    def width(self) -> float:
        return self.right - self.left

    def is_level_with(self, other: "Fragment") -> bool:
        return abs(self.baseline - other.baseline) < 0.6 * max(self.size, other.size)

    def overlaps(self, other: "Fragment") -> bool:
        return self.left < other.right and other.left < self.right


def rows_of(fragments: list[Fragment]) -> list[list[Fragment]]:
    """The runs of fragments that stand level with each other."""
    rows: list[list[Fragment]] = []
    for line in fragments:
        if rows and line.is_level_with(rows[-1][-1]):
            rows[-1].append(line)
        else:
            rows.append([line])
    return rows


def runs_on(above: Fragment, line: Fragment) -> bool:
    """Whether the line seems to go on with a sentence that the one above has left open."""
    return line.text[0].isalpha() and not line.text[0].isupper() and not SENTENCE_END.match(above.text)


def extent_of(lines: list[Fragment]) -> tuple[float, float]:
    """The left and the right edge of the lines."""
    return min(line.left for line in lines), max(max(line.left, line.right) for line in lines)


def merged(extents: list[tuple[float, float]]) -> list[tuple[float, float]]:
    """The extents from left to right, with those that overlap made one."""
    apart: list[tuple[float, float]] = []
    for left, right in sorted(extents):
        if apart and left <= apart[-1][1]:
            apart[-1] = apart[-1][0], max(apart[-1][1], right)
        else:
            apart.append((left, right))
    return apart


@dataclass(frozen=True)
class _Setting:
    """What the characters of one text object share."""

    size: float
    baseline: float
    is_bold: bool
    is_fixed: bool
    angle: int
    is_guessed: bool  # The font does not say which letters it draws.


class PageText:
    def __init__(self, page: pypdfium2.PdfTextPage, bounds: tuple[float, float, float, float]) -> None:
        self.fragments: list[Fragment] = []
        self.guessed = 0  # characters
        self._corners = bounds[:2], bounds[2:], (bounds[0], bounds[3]), (bounds[2], bounds[1])
        self._page = page.raw
        self._settings: dict[bytes, _Setting] = {}
        self._glyphs: list[tuple[str, _Setting]] = []
        self._main: _Setting | None = None
        self._left = self._right = 0.0
        space = ""
        for index in range(page.count_chars()):
            if (character := self._character(index)).isspace():
                space = space or ("\n" if character in "\r\n" else " ")
            elif character:
                self._add(index, character, space)
                space = ""
        self._finish()

    def _character(self, index: int) -> str:
        if (code := pdfium.FPDFText_GetUnicode(self._page, index)) in _LINE_END_HYPHENS:
            return "-"
        if 0xD800 <= code < 0xE000:  # half of a pair, which the first half spells
            low = pdfium.FPDFText_GetUnicode(self._page, index + 1)
            is_pair = code < 0xDC00 <= low < 0xE000
            return chr(0x10000 + ((code - 0xD800) << 10) + low - 0xDC00) if is_pair else ""
        character = chr(code) if code < 0x110000 else "\ufffd"
        is_known = character in "\t\r\n" or unicodedata.category(character) not in ("Cc", "Co", "Cn")
        return character if is_known else "\ufffd"

    def _add(self, index: int, character: str, space: str) -> None:
        setting = self._setting(index)
        self.guessed += setting.is_guessed
        left, right = self._extent(index, setting.angle)
        if (main := self._main) and self._goes_on(main, setting, character, left, right):
            if space == "\n":  # PDFium sees the end of a line on either side of a superscript.
                space = " " * (abs(left - self._right) > _MIN_SPACE * main.size)
            accent, _ = self._glyphs[-1]
            if accent[-1] in _ACCENTS and character.isalpha() and (left + right) / 2 < self._right:
                self._glyphs.pop()
                space, character = accent[:-1], character.replace("ı", "i") + _ACCENTS[accent[-1]]
            self._left, self._right = min(self._left, left), max(self._right, right)
            self._main = setting if setting.size > main.size else main
        else:
            self._finish()
            self._main, self._left, self._right = setting, left, right
        self._glyphs.append((space + character, setting))

    def _goes_on(self, main: _Setting, setting: _Setting, character: str, left: float, right: float) -> bool:
        size, drop = max(main.size, setting.size), abs(setting.baseline - main.baseline)
        text, previous = self._glyphs[-1]
        has_returned = setting.baseline - previous.baseline > 0.9 * setting.size and right < self._right - setting.size
        if setting.angle != main.angle or drop >= 0.6 * size or has_returned:
            return False
        # A line's number is set close to it, but in smaller type or after it has been drawn.
        digits = character.isdigit() + text[-1].isdigit()
        is_number = digits == 2 or (digits and (setting.size != previous.size or right < self._left))
        most = _MAX_GAP_IN_NUMBER if is_number else _MAX_GAP
        return max(left - self._right, self._left - right) < most * size

    def _finish(self) -> None:
        if not self._glyphs:
            return
        counts = Counter((setting.size, setting.baseline) for _, setting in self._glyphs)
        # The largest type that sets a word, since small capitals or an index may outnumber it.
        size, baseline = max(counts, key=lambda key: (counts[key] >= 3 and key[0], counts[key], key[0]))
        text = "".join(
            text.translate(_RAISE) if own.size < 0.9 * size and own.baseline < baseline - 0.15 * size else text
            for text, own in self._glyphs
        )
        text = unicodedata.normalize("NFC", _LIGATURES.sub(lambda found: unicodedata.normalize("NFKC", found[0]), text))
        is_bold = sum(setting.is_bold for _, setting in self._glyphs) > 0.9 * len(self._glyphs)
        is_fixed = all(setting.is_fixed for _, setting in self._glyphs)
        angle = self._glyphs[0][1].angle
        top, *_, bottom = sorted(_turned(x, y, angle)[1] for x, y in self._corners)
        in_margin = min(baseline - top, bottom - baseline) < _MARGIN * (bottom - top)
        text = _SYMBOL_BULLET.sub("•", text.strip())
        self.fragments.append(
            Fragment(text, self._left, self._right, baseline, size, is_bold, angle, in_margin, is_fixed)
        )
        self._glyphs = []

    def _extent(self, index: int, angle: int) -> tuple[float, float]:
        pdfium.FPDFText_GetLooseCharBox(self._page, index, box := pdfium.FS_RECTF())
        if not angle:
            return box.left, box.right
        along = [_turned(x, y, angle)[0] for x in (box.left, box.right) for y in (box.top, box.bottom)]
        return min(along), max(along)

    def _setting(self, index: int) -> _Setting:
        key = bytes(pdfium.FPDFText_GetTextObject(self._page, index))
        if key not in self._settings:
            matrix, x, y = pdfium.FS_MATRIX(), ctypes.c_double(), ctypes.c_double()
            pdfium.FPDFText_GetMatrix(self._page, index, matrix)
            pdfium.FPDFText_GetCharOrigin(self._page, index, x, y)
            pdfium.FPDFText_GetFontInfo(self._page, index, font := ctypes.create_string_buffer(128), len(font), None)
            # Coarsely, since the text that OCR lays over a scan is a little askew.
            angle = round(math.degrees(math.atan2(matrix.b, matrix.a)) / 15) * 15 % 360
            size = abs(pdfium.FPDFText_GetFontSize(self._page, index)) * math.hypot(matrix.c, matrix.d)
            if size < 1:  # A font that is drawn in the file, as old TeX's are, has a scale of its own.
                pdfium.FPDFText_GetLooseCharBox(self._page, index, box := pdfium.FS_RECTF())
                size = max(box.top - box.bottom, 1.0)
            self._settings[key] = _Setting(
                round(size, 1),
                round(_turned(x.value, y.value, angle)[1], 1),
                bool(_BOLD.search(font.value)),
                bool(_FIXED_WIDTH.search(font.value)),
                angle,
                pdfium.FPDFText_HasUnicodeMapError(self._page, index) == 1,
            )
        return self._settings[key]


def commonest(values: Iterable[tuple[float, Fragment]]) -> float:
    """The value that most text has."""
    characters: Counter[float] = Counter()
    for value, line in values:
        characters[value] += len(line.text)
    return max(characters, key=characters.__getitem__, default=0)


def by_direction(page: list[Fragment]) -> list[list[Fragment]]:
    """The page's own text, and then what is turned against it, such as a watermark or the label of an axis."""
    directions: dict[float, list[Fragment]] = {commonest((line.angle, line) for line in page): []}
    for line in page:
        directions.setdefault(line.angle, []).append(line)
    return list(directions.values())


def _turned(x: float, y: float, angle: int) -> tuple[float, float]:
    cosine, sine = math.cos(math.radians(angle)), math.sin(math.radians(angle))
    return x * cosine + y * sine, x * sine - y * cosine
