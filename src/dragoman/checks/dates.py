"""A month or a weekday stays the same, in any form that the target language has for it."""

from collections.abc import Iterator

import regex

from dragoman.content import Content, Issue, Problem
from dragoman.languages import Language, LanguagePair, cldr
from dragoman.text.dates import Date, find_dates, mentions
from dragoman.text.numbers import find_numbers

LOST_DATE = Problem("lost-date", "the model lost or changed the date {0!r}")
SWAPPED_DATE = Problem("swapped-date", "the model took the day for the month in {0!r}")


def check(source: Content, translation: Content, languages: LanguagePair) -> Iterator[Issue]:
    """The day and the year are numbers, and are checked as those."""
    if not cldr.months(languages.target):
        return
    for date in find_dates(source.text, languages.source):
        if not (mentions(date, translation.text, languages.target) or _is_numbered(date, translation, languages)):
            yield LOST_DATE.at((date.start, date.end), source.text[date.start : date.end])
    if cldr.numbers_its_months(languages.source):
        for date in find_dates(translation.text, languages.target):
            if _is_swapped(date, source.text, languages.source):
                yield SWAPPED_DATE.at((0, len(source.text)), translation.text[date.start : date.end])


def _is_swapped(date: Date, text: str, language: Language) -> bool:
    """Whether the text has the date's day for its month: 4月3日 or 03.04.2024, for March 4."""
    if not date.day or date.day > 12 or date.day == date.month:
        return False
    if cldr.numbers_its_months(language):
        return mentions(Date(0, 0, date.day), text, language) and not mentions(date, text, language)
    return bool(regex.search(rf"(?<![\d.])0?{date.month}\.0?{date.day}\.\d", text))


def _is_numbered(date: Date, translation: Content, languages: LanguagePair) -> bool:
    """Whether the translation has the month in digits, as in 3月 and 5.3.2024."""
    if not date.month or _is_swapped(date, translation.text, languages.target):
        return False
    for number in find_numbers(translation.text, languages.target):
        around = translation.text[max(number.start - 1, 0) : number.end + 1]
        is_in_a_date = len(number.parts) > 1 or regex.search(r"[/-]|\d\.", around)
        if date.month in number.parts and (is_in_a_date or cldr.numbers_its_months(languages.target)):
            return True
    return False
