"""What Unicode's CLDR knows of a language's numbers, dates and units, by way of Babel and unicode-rbnf.

Each table is made when it is first needed, and is empty for a language that CLDR lacks.
"""

from contextlib import suppress
from datetime import date
from functools import cache, lru_cache
from typing import TYPE_CHECKING, Any, NamedTuple

import regex

from dragoman.languages.codes import parse, script_of
from dragoman.languages.record import Language

if TYPE_CHECKING:
    from babel import Locale

# Those whose names, after a number, seldom mean anything else. A pound may be money, and a foot a foot.
UNITS = {
    "length": "kilometer meter centimeter millimeter micrometer nanometer mile yard inch",
    "mass": "kilogram gram milligram microgram ounce",
    "volume": "liter deciliter centiliter milliliter gallon",
    "area": "hectare square-meter square-kilometer",
    "digital": "kilobyte megabyte gigabyte terabyte",
    "duration": "year month week day hour minute second millisecond",
    "speed": "kilometer-per-hour mile-per-hour meter-per-second",
    "power": "watt kilowatt megawatt gigawatt",
    "electric": "volt ampere milliampere",
    "energy": "kilowatt-hour kilojoule kilocalorie",
    "frequency": "hertz kilohertz megahertz gigahertz",
    "pressure": "hectopascal kilopascal",
    "temperature": "celsius fahrenheit",
    "concentr": "percent permille",
}
CURRENCIES = {"$": "USD", "£": "GBP", "€": "EUR", "¥": "JPY", "₹": "INR"}


class Separators(NamedTuple):
    """The signs before a number's decimals, and between its thousands."""

    decimal: str
    group: str


@cache
def locale_of(code: str) -> "Locale | None":
    """Babel's data for that variety, or else for its language."""
    from babel import Locale, localedata

    tag = parse(code)
    names = "_".join(filter(None, tag)), tag.language
    return next((Locale.parse(name) for name in names if name.isascii() and localedata.exists(name)), None)


@cache
def is_right_to_left(code: str) -> bool:
    """Whether the language's script runs from the right, as that of `ar` and `az-Arab` does, and not that of `az`."""
    from babel.core import get_global

    locale = locale_of(get_global("likely_subtags").get(f"und_{script_of(code)}", ""))
    return locale is not None and locale.text_direction == "rtl"


@cache
def separators(language: Language) -> Separators | None:
    """Those that go with the digits 0 to 9."""
    from babel.numbers import get_decimal_symbol, get_group_symbol

    locale = locale_of(language.code)
    return Separators(get_decimal_symbol(locale), get_group_symbol(locale)) if locale else None


def grouped(digits: str, language: Language) -> str:
    """A whole number with the language's signs between its thousands, or between its lakhs and crores."""
    from babel.numbers import format_decimal

    return format_decimal(int(digits), locale=locale_of(language.code))


@cache
def has_half_days(language: Language) -> bool:
    """Whether its clock has twelve hours, or is not known."""
    locale = locale_of(language.code)
    return locale is None or "H" not in locale.time_formats["short"].pattern


@cache
def day_periods(language: Language, only_late: bool = False) -> frozenset[str]:
    """Its words for the morning, the afternoon and so on."""
    locale = locale_of(language.code)
    widths = [width for context in locale.day_periods.values() for width in context.values()] if locale else []
    periods = [period for width in widths for period in width.items()]
    early = {name for key, name in periods if key.startswith(("am", "morning"))} if only_late else ()
    return frozenset(name for _, name in periods if len(name) > 1 and name not in early)


@cache
def scales(language: Language) -> dict[str, int]:
    """The words and abbreviations that multiply a number, in lower case: Millionen, Mio, 万."""
    locale, found = locale_of(language.code), dict[str, int]()
    for length in ("short", "long") if locale else ():
        assert locale is not None
        for patterns in locale.compact_decimal_formats.get(length, {}).values():
            for size, pattern in patterns.items():
                if parts := regex.fullmatch(r"\p{Cf}?(0+)\s?(\p{L}.*?)(?:'\.')?\p{Cf}?", pattern.pattern):
                    found[" ".join(parts[2].lower().split())] = int(size) // 10 ** (len(parts[1]) - 1)
    return found | dict(language.scales)


@lru_cache(maxsize=4096)
def number_words(number: int, language: Language, ordinals: bool = True) -> frozenset[str]:
    """The number in words, in every gender and case that CLDR has."""
    if (speller := _speller(language)) is None:
        return frozenset()
    from unicode_rbnf import FormatPurpose

    words = set()
    for purpose in [FormatPurpose.CARDINAL, *[FormatPurpose.ORDINAL, FormatPurpose.YEAR] * ordinals]:
        with suppress(Exception):  # For a kind of number that a language lacks, it raises errors of several classes.
            words |= set(speller.format_number(number, purpose).text_by_ruleset.values())
    return frozenset(word.replace("\u00ad", "") for word in words if not regex.search(r"\d", word))


@cache
def small_numbers(language: Language) -> dict[str, int]:
    """The words for 2 to 20 and for the tens. One of a single letter or syllable is too often something else."""
    numbers = [*range(2, 21), *range(30, 100, 10)]
    if language.counting_words:
        return dict(zip(language.counting_words.split(), numbers, strict=True))
    return {word: n for n in numbers for word in number_words(n, language, ordinals=False) if len(word) > 2}


@cache
def months(language: Language, widths: tuple[str, ...] = ("wide", "abbreviated")) -> dict[int, list[str]]:
    """The names of each month, from 1, without an abbreviation's dot. The first is the one for use in a sentence."""
    codes = [language.code, *(f"{parse(language.code).language}-{region}" for region in language.month_regions)]
    tables = [locale.months for code in codes if (locale := locale_of(code))]
    other = {month: [name] for month, name in language.other_months.items()}
    return {month: _names(tables, month, widths) + other.get(month, []) for month in range(1, 13) if tables}


@cache
def numbers_its_months(language: Language) -> bool:
    """Whether March is 3月 or tháng 3."""
    return any(regex.search(r"\d", name) for name in months(language).get(1, ()))


@cache
def weekdays(language: Language, widths: tuple[str, ...] = ("wide", "abbreviated")) -> dict[int, list[str]]:
    """The names of each day of the week, from Monday as 0."""
    locale = locale_of(language.code)
    return {day: _names([locale.days], day, widths) for day in range(7)} if locale else {}


def written_date(year: int | None, month: int, day: int | None, language: Language) -> str:
    """A date or a part of one, with the month's name, in a language that CLDR has."""
    from babel.dates import format_date, format_skeleton

    moment, locale = date(year or 2000, month, day or 1), locale_of(language.code)
    if year and day:
        return format_date(moment, "long", locale)
    return format_skeleton("yMMMM" if year else "MMMMd", moment, locale=locale)


@cache
def unit_names(language: Language, length: str) -> dict[str, list[str]]:
    """For each of `UNITS`, its "long" or "short" names: first for one, and last for many."""
    from babel.units import format_unit

    locale, found = locale_of(language.code), {}
    for unit in (f"{kind}-{name}" for kind, names in UNITS.items() for name in names.split()) if locale else ():
        written = (format_unit(count, unit, length, locale=locale) for count in (1, 2, 7))  # type: ignore[arg-type]
        names = (regex.sub(r"^[\s\p{Cf}]*\d\s*|\s*\d\s*$", "", text) for text in written if unit not in text)
        found[unit] = [name for name in names if name and not regex.search(r"\d", name)]
    return found


@cache
def currency_words(language: Language) -> dict[str, str]:
    """For each of `CURRENCIES`, by its sign, what the language calls it: US-Dollar."""
    from babel.numbers import get_currency_name

    locale = locale_of(language.code)
    return {sign: get_currency_name(code, locale=locale) for sign, code in CURRENCIES.items()} if locale else {}


def is_currency(code: str) -> bool:
    """Whether it is the code of one, such as EUR."""
    from babel.core import get_global

    return code in get_global("all_currencies")


def _names(tables: list[Any], number: int, widths: tuple[str, ...]) -> list[str]:
    contexts = "format", "stand-alone"
    names = (table[context][width][number] for width in widths for table in tables for context in contexts)
    return list(dict.fromkeys(name.rstrip(".") for name in names))


@cache
def _speller(language: Language) -> Any:
    from unicode_rbnf import RbnfEngine

    name, script, _ = parse(language.code)
    known = RbnfEngine.get_supported_languages()
    code = next((code for code in (f"{name}_{script}", "no" if name == "nb" else name) if code in known), None)
    return RbnfEngine.for_language(code) if code else None
