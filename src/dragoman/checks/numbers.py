"""Each number keeps its value and its sign, in whatever form, and no number is made up."""

from collections.abc import Iterator, Sequence
from decimal import Decimal
from math import prod

import regex

from dragoman.content import Content, Issue, Problem
from dragoman.languages import Language, LanguagePair, cldr
from dragoman.text.dates import Date, mentions
from dragoman.text.numbers import Number, find_numbers, is_spelt
from dragoman.text.words import LETTERS, folded, has_word, stem

LOST_NUMBER = Problem("lost-number", "the model lost or changed the number {0!r}")
INVENTED_NUMBER = Problem("invented-number", "the model made up the number {0!r}")
CHANGED_SIGN = Problem("changed-sign", "the model changed the sign of {0!r}")
HALF_DAY = Problem("half-day", "the time {0!r} is not as the language's clock has it", "note", 0.9)

BUDDHIST_ERA = 543  # the years by which Thai counts ahead


def check(source: Content, translation: Content, languages: LanguagePair) -> Iterator[Issue]:
    """A number may be in digits on one side and in words on the other."""
    before, after = _Side(source.text, languages.source), _Side(translation.text, languages.target)
    if not (before.numbers or after.numbers):
        yield from _changed_words(before, after)
        return
    lost, invented = list(before.lacking_in(after)), list(after.lacking_in(before))
    is_replaced = bool(lost and not invented and before.lacks_words_of(after))  # 1 has become "two".
    if source.terms:  # A glossary may give a term other digits than it has.
        given = {n.digits for term in source.terms for n in find_numbers(term.translation, languages.target)}
        lost = [n for n in lost if not any(term.start <= n.start < term.end for term in source.terms)]
        invented = [n for n in invented if n.digits not in given]
    if lost and invented:
        invented = invented[len(lost) :]  # The rest are what the lost ones became.
    else:  # A language says much with a 1 or a 2 that another says with "a" or "both".
        lost = [
            n
            for n in lost
            if after.can_spell() and (is_replaced or not set(n.parts) <= {0, 1}) and not before.is_aside(n)
        ]
        invented = [
            n for n in invented if before.can_spell() and not set(n.parts) <= {0, 1, 2} and not after.is_aside(n)
        ]
    yield from (LOST_NUMBER.at(number.range, before.quote(number)) for number in lost)
    yield from (INVENTED_NUMBER.at((0, len(source.text)), after.quote(number)) for number in invented)
    for number in before.numbers:
        same = [other for other in after.numbers if set(number.values) & set(other.values)]
        if same and all(number.is_negative != other.is_negative for other in same):
            side, unsigned = (after, same[0]) if number.is_negative else (before, number)
            if not (side.says_minus() or side.text.endswith(("-", "–"), 0, unsigned.start)):
                yield CHANGED_SIGN.at(number.range, "-" * number.is_negative + before.quote(number))
        elif number.is_half_day and any(other.is_half_day for other in same) and not cldr.has_half_days(after.language):
            yield HALF_DAY.at(number.range, before.quote(number))


class _Side:
    """A source or a translation, with its numbers."""

    def __init__(self, text: str, language: Language) -> None:
        self.text, self.language, self.numbers = text, language, find_numbers(text, language)

    def quote(self, number: Number) -> str:
        return self.text[number.start : number.after]

    def lacking_in(self, other: "_Side") -> Iterator[Number]:
        """Its numbers that the other side has in no form."""
        values = {value for number in other.numbers for value in number.values}
        mine = {value for number in self.numbers for value in number.values}
        # The groups of a number that has no equal may be numbers themselves, as in 5.3.2024 and 9.30.
        loose = [number for number in other.numbers if mine.isdisjoint(number.values) or number.is_half_day]
        parts = {part for number in loose for part in number.parts[number.is_half_day :]}
        for number in self.numbers:
            if number.is_half_day:
                is_there = other.has_time(number, values | parts)
            else:
                is_there = (
                    not values.isdisjoint(number.values)
                    or any(other.has_otherwise(value, number, self) for value in number.values[:1])
                    or any(_is_same_time(number, found) or _is_same_time(found, number) for found in other.numbers)
                    or self._has_parts_in(number, other, values | parts)
                )
            if not is_there:
                yield number

    def has_time(self, time: Number, found: set[Decimal]) -> bool:
        """Whether it has a time with am or pm: by the other clock, or with a word for the part of the day."""
        hour, plain, minutes = time.values[0], time.parts[0], [part for part in time.parts[1:] if part]
        if any(number.digits == f"{hour:02}{int(sum(minutes)):02}" for number in self.numbers):
            return True
        has_hour = hour in found or hour + 24 in found
        has_plain = plain in found or is_spelt(plain, self.text, self.language)
        is_told = hour == plain or not cldr.day_periods(self.language) or self.names_a_part_of_day(hour > 12)
        return (has_hour or (has_plain and is_told)) and all(
            m in found or (m % 15 == 0 and self._has_no_minutes()) for m in minutes
        )

    def has_otherwise(self, value: Decimal, number: Number, other: "_Side") -> bool:
        """Whether it has that value of the other side's number, though not as the same digits."""
        mine = {found for written in self.numbers for found in (*written.values, *written.parts[:1])}
        if 1 <= value <= 12 and value == int(value) and cldr.months(self.language):
            month = Date(0, 0, int(value))  # 3月 and 5/3/2024 have March.
            if _may_be_a_month(number, other) and mentions(month, self.text, self.language):
                return True
        if value - 12 in mine and value <= 24 and self.names_a_part_of_day():
            return True  # 3 in the afternoon, for 15
        if value + 12 in mine and value <= 12 and other.names_a_part_of_day():
            return True
        if any(_is_same_year(value, found) or _is_same_year(found, value) for found in mine):
            return True
        if 1900 < value < 2000 and value % 10 == 0 and is_spelt(value % 100, self.text, self.language):
            return True  # the seventies
        has_digits = any(found.digits == number.digits and len(found.parts) < 3 for found in self.numbers)
        if has_digits and not cldr.scales(self.language):
            return True  # Its words for a million are not known.
        return is_spelt(value, self.text, self.language)

    def lacks_words_of(self, other: "_Side") -> bool:
        """Whether the other side has a number in words that this one has in no form."""
        mine = {part for number in self.numbers for part in (*number.values, *number.parts)}
        return any(n not in mine and not is_spelt(n, self.text, self.language) for n, _ in _in_words(other))

    def can_spell(self) -> bool:
        """Whether it would be noticed if this side had a number in words."""
        return bool(cldr.number_words(2, self.language))

    def is_aside(self, number: Number) -> bool:
        """Whether it is a part of a name, as in COVID-19, or the same measure again in brackets."""
        before = r"(?r)\p{Lu}-?|\d[^\d()（）]{1,30}[(（][^()（）]{0,20}"
        return bool(regex.match(before, self.text, endpos=number.start))

    def names_a_part_of_day(self, only_late: bool = False) -> bool:
        loose = folded(self.text)
        words = (
            word for name in cldr.day_periods(self.language, only_late) for word in LETTERS.findall(folded(name))[-1:]
        )
        return any(has_word(loose, stem(word)) for word in words if len(word) > 2 or not word.isascii())

    def says_minus(self) -> bool:
        """Whether it has a word that makes a number negative, or may have one that is not known."""
        return not self.language.minus or bool(
            regex.search(rf"(?i)(?<!\p{{Latin}})(?:{self.language.minus})", self.text)
        )

    def _has_parts_in(self, number: Number, other: "_Side", found: set[Decimal]) -> bool:
        if len(number.parts) == 1:
            return number.parts[0] in found and number.after == number.end
        if regex.fullmatch(r"\d+[.,]\d", number.digits) and number.after == number.end:
            return number.parts[0] in found and number.parts[1] in found
        return all(
            part in found or (at and not part) or other.has_otherwise(part, number, self)
            for at, part in enumerate(number.parts)
        )

    def _has_no_minutes(self) -> bool:
        """As "half past three" has none in digits."""
        return all(len(number.parts) == 1 for number in self.numbers) and not regex.search(r"\d ?h ?\d", self.text)


def _may_be_a_month(number: Number, side: _Side) -> bool:
    """Whether the number is a part of a date in digits, or stands in a language that numbers its months."""
    around = side.text[max(number.start - 1, 0) : number.end + 1]
    return cldr.numbers_its_months(side.language) or len(number.parts) > 1 or "/" in around or "-" in around


def _is_same_time(short: Number, long: Number) -> bool:
    """Whether one is a time such as 0230, and the other 2:30."""
    return (
        len(short.digits) == 4
        and len(long.parts) == 2
        and long.parts == divmod(short.parts[0], 100)
        and long.digits[-3] in ":."
    )


def _is_same_year(whole: Decimal, part: Decimal) -> bool:
    """Whether a year is written short, as in the 90s and 1995–96, by its century, or by another era."""
    if not (1000 <= whole < 2100 and whole == int(whole)):
        return False
    return (
        part == whole + BUDDHIST_ERA
        or (part == whole % 100 and part > 9)
        or (whole % 10 == 0 and part == whole // 100 + 1)
    )


def _changed_words(before: _Side, after: _Side) -> Iterator[Issue]:
    """With no digits on either side: a small number in words that has become another, or a billion a million."""
    scales = _scales(before)
    if (
        len(scales) == 1
        and (written := _scales(after))
        and not any(size in (prod(written), *written) for size in scales)
    ):
        yield from (LOST_NUMBER.at(word.span(), word[0]) for word in scales.values())
    lost = [found for found in _in_words(before) if not is_spelt(found[0], after.text, after.language)]
    if lost and before.lacks_words_of(after):
        yield LOST_NUMBER.at(lost[0][1].span(), lost[0][1][0])


def _scales(side: _Side) -> dict[int, regex.Match[str]]:
    """Its words for a thousand, a million and so on, by their worth."""
    scales = cldr.scales(side.language)
    words = (word for word in LETTERS.finditer(side.text) if len(word[0]) > 2)
    return {size: word for word in words if (size := scales.get(word[0].lower(), 0)) in (10**3, 10**6, 10**9, 10**12)}


def _in_words(side: _Side) -> Sequence[tuple[Decimal, regex.Match[str]]]:
    """The small numbers that it has as words, each with its place."""
    values = cldr.small_numbers(side.language)
    words = (word for word in LETTERS.finditer(side.text) if word[0].lower() in values)
    return [(Decimal(values[word[0].lower()]), word) for word in words]
