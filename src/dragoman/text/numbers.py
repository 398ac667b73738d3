"""Numbers by value: 1,250.5 is 1.250,5, 3.5亿 is 350 million, ٢٥ is 25, and 3 pm is 15 Uhr."""

import re
import unicodedata
from collections.abc import Iterator
from decimal import Decimal
from functools import cache, lru_cache
from math import prod
from typing import NamedTuple

import regex

from dragoman.content import Range
from dragoman.languages import Language, cldr
from dragoman.languages.cldr import Separators
from dragoman.text.words import CLINGING, folded, has_word, one_of, stem

SPACES = " \u00a0\u202f\u2009"
MOST_DIGITS = 24  # A longer number is compared group by group.
HALF_DAY = r"(?P<half>[aApP])(?:[mM]\b|\.\s?[mM]\b\.?)"

_DIGIT = re.compile(r"\d")
_NUMBER = re.compile(  # but not the 2 of km2
    rf"(?!(?<=m)[23]\b)(?:(?<![\w.,)])\.)?(?:[0-9]{{1,3}}(?:[{SPACES}][0-9]{{3}})+(?![0-9])|[0-9]+)(?:[.,'’][0-9]+)*(?::[0-5][0-9]\b)?"
)
_OTHER_SIGNS = str.maketrans("٫٬．：", ".,.:")
_MINUS = regex.compile(rf"(?r)(?<![^\s(\[=:;/~≈\p{{Cf}}{CLINGING}，]|\d\S{{0,3}} |[A-Z]\p{{Cf}})[-−–－]\p{{Sc}}?")
_AFTER_HOUR = regex.compile(rf"\s?{HALF_DAY}")
_RANGE = regex.compile(r"\s?(?:[-–~〜]|\p{L}{1,5})\s?\p{Sc}?")  # between the ends of "3 to 5"
_CONVENTIONS = Separators(".", ","), Separators(",", ".")
# Two characters or more, with a magnitude among them. A single one, 十分, 千万 and 两三百 are as often no number.
_HAN_DIGITS, _HAN_SIZES = "零一二三四五六七八九", {"十": 10, "百": 100, "千": 1000, "万": 10**4, "亿": 10**8}
_IN_HAN = re.compile(
    r"(?<![\d零一二两兩三四五六七八九十百千万萬亿億几数數点點.])(?<!\d )"
    r"(?:十[一二三四五六七八九万萬亿億]|[一二两兩三四五六七八九][十百千万萬亿億])[零一二两兩三四五六七八九十百千万萬亿億]{0,20}+(?![\d多几余点點分])"
)
_ROMAN = tuple(zip((10, 9, 5, 4, 1), ("X", "IX", "V", "IV", "I"), strict=True))


class Number(NamedTuple):
    """A number in digits, with any words that multiply it. One such as 1.250 can be read in several ways."""

    start: int
    end: int  # of its digits and separators
    digits: str  # those, in ASCII
    values: tuple[Decimal, ...]  # what it may be worth, without its sign; its language's own reading comes first
    parts: tuple[Decimal, ...]  # its groups of digits, which are numbers themselves in a date, a time or a list
    after: int  # where its multiplying words or its "pm" end
    is_negative: bool = False
    is_half_day: bool = False  # whether it is a time with am or pm, whose first value is the hour from 0 to 23

    @property
    def range(self) -> Range:
        return self.start, self.after


@lru_cache(maxsize=512)
def find_numbers(text: str, language: Language) -> tuple[Number, ...]:
    """The numbers of a text in that language, in order."""
    in_han = tuple(map(_read_han, _IN_HAN.finditer(text))) if "万" in language.scales else ()
    if not _DIGIT.search(text):
        return in_han
    plain = text if text.isascii() else _DIGIT.sub(lambda digit: str(int(digit[0])), text).translate(_OTHER_SIGNS)
    numbers: list[Number] = []
    for found in _NUMBER.finditer(plain):
        number = _read(found, language)
        if numbers and (joined := _joined(numbers[-1], number, plain, language)):
            numbers[-1:] = joined
        else:
            numbers.append(number)
    return tuple(sorted([*numbers, *in_han]))


def split_number(digits: str, convention: Separators) -> tuple[str, str] | None:
    """The whole part and the decimals of a number that is written by that convention, or None if it is not."""
    whole, point, decimals = digits.partition(convention.decimal)
    signs = f"[{SPACES}'’{re.escape(convention.group)}]"
    is_whole = re.fullmatch(rf"[0-9]*|[1-9][0-9]{{0,2}}(?:{signs}[0-9]{{2,3}})*{signs}[0-9]{{3}}", whole)
    if not is_whole or (point and not decimals.isdigit()) or len(digits) > MOST_DIGITS:
        return None
    return re.sub("[^0-9]", "", whole), decimals


def is_spelt(value: Decimal, text: str, language: Language) -> bool:
    """Whether the text has that number in words, in Roman numerals, or as words such as "two million"."""
    loose = _loose(text)
    if value == int(value) < 10**15:
        number = int(value)
        stems = [_loose(word) for word, worth in language.number_words.items() if worth == number]
        if any(has_word(loose, word) for word in [*stems, *_spellings(number, language)]):
            return True
        if 1 < number < 40 and re.search(rf"(?<![A-Za-z]){_roman(number)}(?![A-Z]|[a-z]{{4}})", text.replace("Х", "X")):
            return True
    tens = {word: worth for word, worth in language.number_words.items() if worth == 10}  # three decades
    for word, scale in (cldr.scales(language) | tens).items():
        if value % scale == 0 and 0 < value // scale < 1000 and _is_a_word(word) and stem(_loose(word)) in loose:
            count = value // scale
            if count == 1 or any(has_word(loose, word) for word in _spellings(int(count), language)):
                return True
    return False


def as_24_hours(number: Number) -> str:
    """A time with am or pm as the hour and minute of a clock of 24 hours: 15:00."""
    return f"{number.values[0]}:{int(number.parts[1]) if len(number.parts) > 1 else 0:02}"


def _read(found: re.Match[str], language: Language) -> Number:
    text, digits = found.string, found[0]
    parts = tuple(Decimal(part) for part in re.findall("[0-9]+", digits))
    parts = (Decimal(0), *parts) if digits.startswith(".") else parts
    before = text[max(found.start() - 12, 0) : found.start()]
    is_spelt_negative = _minus_word(language).search(before)
    is_negative = bool(is_spelt_negative or _MINUS.match(text, max(found.start() - 12, 0), found.start()))
    number = Number(*found.span(), digits, (), parts, found.end(), is_negative)
    if 1 <= parts[0] <= 12 and len(parts) < 3 and (half := _AFTER_HOUR.match(text, found.end())):
        hour = parts[0] % 12 + 12 * (half["half"] in "pP")
        return number._replace(values=(hour,), after=half.end(), is_half_day=True)
    values = list(dict.fromkeys(_values(digits, language)))
    if words := _scale_pattern(language).match(text, found.end()):
        scale = prod(_scale_of(word, language) for word in words.captures("word"))
        is_money = found.start() > 0 and unicodedata.category(text[found.start() - 1]) == "Sc"
        is_sure = is_money or _is_a_word(words["word"])  # 5m may be five metres.
        scaled = tuple(value * scale for value in values) + (() if is_sure else tuple(values))
        return number._replace(values=scaled, parts=scaled[:1] if is_sure else parts, after=words.end())
    return number._replace(values=tuple(values))


def _read_han(found: re.Match[str]) -> Number:
    """三万五千 is 35,000, and so is 三万五."""
    total, group, digit, size = 0, 0, 0, 10
    for character in found[0].translate(str.maketrans("两兩萬億", "二二万亿")):
        if character in _HAN_DIGITS:
            digit, size = _HAN_DIGITS.index(character), 10 if character == "零" else size
        elif (size := _HAN_SIZES[character]) < 10**4:
            group, digit = group + (digit or 1) * size, 0
        else:
            total, group, digit = (total - total % size) + (total % size + group + digit) * size, 0, 0
    value = Decimal(total + group + digit * size // 10)
    return Number(*found.span(), str(value), (value,), (value,), found.end())


def _values(digits: str, language: Language) -> Iterator[Decimal]:
    for convention in filter(None, [cldr.separators(language), *_CONVENTIONS]):
        if split := split_number(digits, convention):
            yield Decimal(f"{split[0] or 0}.{split[1] or 0}")


def _joined(first: Number, second: Number, text: str, language: Language) -> list[Number] | None:
    """Two neighbours together, if they are one number, as 1万2000 is, or a range with one "million" or "pm"."""
    if not (first.values and second.values):
        return None
    gap, is_scaled = text[first.after : second.start], first.after > first.end and not first.is_half_day
    if is_scaled and gap.strip() in ("", "و") and len(first.values) == 1 and second.values[0] < first.values[0]:
        last = second.values[0]
        return [first._replace(values=(first.values[0] + last,), parts=(*first.parts, last), after=second.after)]
    if first.after > first.end or second.after == second.end or not _RANGE.fullmatch(gap):
        return None
    if second.is_half_day and 1 <= first.parts[0] <= 12:
        is_late = (second.values[0] >= 12) == (first.parts[0] % 12 <= second.parts[0] % 12)  # but "9 to 5 pm"
        return [first._replace(values=(first.parts[0] % 12 + 12 * is_late,), is_half_day=True), second]
    bare = next(_values(second.digits, language), None)
    if bare and not second.is_half_day:
        scale = Decimal(10) ** round((second.values[0] / bare).log10())
        return [first._replace(values=(*first.values, first.values[0] * scale)), second]
    return None


@cache
def _minus_word(language: Language) -> regex.Pattern[str]:
    """At the end of what stands before a number. After another number it is no sign: 10 minus 5."""
    return regex.compile(rf"(?i)(?<!\d ?|\p{{Latin}})(?:{language.minus_signs or '(?!)'}) ?$")


@cache
def _scale_pattern(language: Language) -> regex.Pattern[str]:
    """One or two multiplying words after a number. A long one may have any ending."""
    words = cldr.scales(language)
    inflected = one_of(word[:-1] for word in words if len(word) > 5 and " " not in word)
    clinging = one_of(word for word in words if regex.match(f"[{CLINGING}]", word))
    word = rf"{clinging}|{one_of(words)}(?![\p{{L}}\p{{M}}\d²³/])|{inflected}[\p{{L}}\p{{M}}]{{0,5}}\b"
    return regex.compile(rf"(?i)(?:[\s-]?[多余]?(?P<word>{word})){{1,2}}".replace(r"\ ", r"\s"))


def _scale_of(word: str, language: Language) -> int:
    scales, word = cldr.scales(language), " ".join(word.lower().split())
    stems = sorted((known for known in scales if word.startswith(known[:-1]) and len(known) > 5), key=len)
    return scales.get(word) or (scales[stems[-1]] if stems else 1)


def _is_a_word(scale: str) -> bool:
    """Whether a multiplying word is more than an abbreviation, which may as well be a unit."""
    return len(scale) > 2 or not regex.match(r"[\p{Latin}\p{Cyrillic}\p{Hangul}]", scale) or scale in "만억"


@lru_cache(maxsize=4096)
def _spellings(number: int, language: Language) -> frozenset[str]:
    return frozenset(stem(_loose(words)) for words in cldr.number_words(number, language))


def _loose(text: str) -> str:
    return re.sub("[’ʼ]", "'", folded(text).replace("-", " "))


def _roman(number: int) -> str:
    written = ""
    for worth, letters in _ROMAN:
        written += letters * (number // worth)
        number %= worth
    return written
