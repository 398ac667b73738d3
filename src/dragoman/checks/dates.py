"""A month or a weekday stays the same, in any form that the target language has for it."""

from collections.abc import Iterator

import regex

from dragoman.content import Content, Issue, Problem
from dragoman.languages import LanguagePair, cldr
from dragoman.text.dates import Date, find_dates, mentions
from dragoman.text.numbers import find_numbers

LOST_DATE = Problem("lost-date", "the model lost or changed the date {0!r}")


def check(source: Content, translation: Content, languages: LanguagePair) -> Iterator[Issue]:
    """The day and the year are numbers, and are checked as those."""
    if not cldr.months(languages.target):
        return
    for date in find_dates(source.text, languages.source):
        if not (mentions(date, translation.text, languages.target) or _is_numbered(date, translation, languages)):
            yield LOST_DATE.at((date.start, date.end), source.text[date.start : date.end])


def _is_numbered(date: Date, translation: Content, languages: LanguagePair) -> bool:
    """Whether the translation has the month in digits, as in 3月 and 5.3.2024."""
    for number in find_numbers(translation.text, languages.target) if date.month else ():
        around = translation.text[max(number.start - 1, 0) : number.end + 1]
        is_in_a_date = len(number.parts) > 1 or regex.search(r"[/-]|\d\.", around)
        if date.month in number.parts and (is_in_a_date or cldr.numbers_its_months(languages.target)):
            return True
    return False
