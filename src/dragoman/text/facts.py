"""Dates, weekdays, units and ordinals: words that are translated, but have few right translations.

Each becomes a span with the forms that are right in the target language, and the one to write if the model finds none
of them. The forms are CLDR's. Where it does not know one of the two languages, there are no such spans.
"""

from collections.abc import Iterable, Iterator, Sequence
from datetime import date
from functools import cache, cached_property
from typing import TYPE_CHECKING, Any

import regex

from dragoman.languages import UNSPACED
from dragoman.text.numbers import locale_of
from dragoman.text.spans import Span

if TYPE_CHECKING:
    from babel import Locale

# Those whose names, after a number, seldom mean anything else. A pound may be money, and a foot a foot.
UNITS = {
    "length": "kilometer meter centimeter millimeter micrometer nanometer mile yard inch",
    "mass": "kilogram gram milligram microgram ounce",
    "volume": "liter deciliter centiliter milliliter gallon",
    "area": "hectare square-meter square-kilometer",
    "digital": "kilobyte megabyte gigabyte terabyte",
    "duration": "hour minute second millisecond",
    "speed": "kilometer-per-hour mile-per-hour meter-per-second",
    "power": "watt kilowatt megawatt gigawatt",
    "electric": "volt ampere milliampere",
    "energy": "kilowatt-hour kilojoule kilocalorie",
    "frequency": "hertz kilohertz megahertz gigahertz",
    "pressure": "hectopascal kilopascal",
    "temperature": "celsius fahrenheit",
}
OTHER_SYMBOLS = "lb", "lbs", "ft", "ml", "l", "mcg", "KB", "mAh", "dB", "dpi", "px", "rpm", "psi", "IU", "m³", "Mbps"
# The ending of an ordinal in digits: of the first, and of the others. They are CLDR's, which Babel leaves
# out; Galician, which CLDR lacks, is as Spanish.
ORDINAL_ENDINGS = {
    "fr": ("er", "e"),
    "nl": ("e", "e"),
    **dict.fromkeys(("es", "gl"), (".º", ".º")),
    **dict.fromkeys(("it", "pt"), ("º", "º")),
    **dict.fromkeys(("de", "cs", "da", "et", "fi", "hr", "hu", "is", "nb", "no", "pl", "sk", "sl", "tr"), (".", ".")),
}
PROXY_MONTH = 10  # Its name is long, and no other word, in most languages.

_LETTER = rf"[^\W\d{UNSPACED}]"
_ORDINAL = regex.compile(r"(?<![\w.,])(\d+)(?:st|nd|rd|th)\b")
_DAY = r"(?<![\w.,:/–-])(?P<day>3[01]|[12]\d|0?[1-9])(?:st|nd|rd|th|er)?(?![\w%]|[.,:/–-]\d)"
_BARE_YEAR = r"(?:de )?(?P<year>[12]\d{3})(?![\w%]|[.,:/–-]\d)"
_YEAR = rf"(?:,? {_BARE_YEAR})?"
_BEFORE_A_TIME = regex.compile(
    r"(?ri)(?:\b(?:in|on|of|since|until|till|by|from|to|through|during|before|after|last|next|this|early|late|every"
    r"|between|and|or) |\bmid-|\d )"
)
_IN_A_NAME = regex.compile(r"(?<=\b(?:Ash|Black|Bloody|Cyber|Easter|Good|Holy|Palm|Super) )|\w+ (?:Times|Telegraph)\b")
_PARTS = "number", "name", "symbol", "foreign"  # the kinds of span that a fact may take in
_ALSO_ENGLISH = "March", "April", "May", "June", "August"  # verbs, adjectives and given names


def _any_of(words: Iterable[str]) -> str:
    return "(?:" + "|".join(map(regex.escape, sorted(set(words), key=lambda word: (-len(word), word)))) + ")"


def _names(table: Any, number: int, widths: Sequence[str] = ("wide", "abbreviated")) -> list[str]:
    """Of a month or weekday, without an abbreviation's dot. The first is the one for use in a sentence."""
    return [table[context][width][number].rstrip(".") for width in widths for context in ("format", "stand-alone")]


def _inflected(names: Iterable[str]) -> str:
    """A whole word that is one of the names, or a long one with another ending or in a compound: Sonntagmorgen."""
    own = list(names)
    long = [name for name in own if len(name) > 4]
    stems = rf"|{_any_of(name[:-1] for name in long)}{_LETTER}{{1,4}}|{_any_of(long)}{_LETTER}+" if long else ""
    return rf"(?<!{_LETTER})(?i:{_any_of(own)}{stems})(?!{_LETTER})"


class FactFinder:
    def __init__(self, source: "Locale", target: "Locale") -> None:
        self._source, self._target = source, target
        self._months = {name.lower(): month for month in range(1, 13) for name in _names(source.months, month)}
        self._weekdays = {name.lower(): day for day in range(7) for name in _names(source.days, day)}
        months, days = (
            [name for number in numbers for name in _names(table, number, ["wide"])]
            for table, numbers in ((source.months, range(1, 13)), (source.days, range(7)))
        )
        if source.language == "en":
            self._months["sept"] = 9
        month = rf"(?P<month>(?i:{_any_of(months)})\b|(?i:{_any_of(self._months)})\b(?:\.(?= \d))?)"
        self._date = regex.compile(rf"(?:{_DAY}\.? (?:of |de )?{month}|\b{month} (?:the )?{_DAY}){_YEAR}")
        self._month = month
        short_day = rf"{_any_of(map(str.title, self._weekdays))}(?=\.?,? (?:\d|(?i:{_any_of(self._months)})\b))"
        self._name = regex.compile(rf"(?<![\w'’])(?:(?i:{_any_of(months + days)})|{short_day})(?![\w'’])")

    def dates(self, text: str) -> Iterator[Span]:
        for found in self._date.finditer(text):
            if self._is_a_verb(found["month"]):
                continue
            month, day = self._months[found["month"].lower().rstrip(".")], int(found["day"])
            try:
                fill = self._format(date(int(found["year"] or 2000), month, day), bool(found["year"]))
            except ValueError:
                continue
            forms = self.date_forms(rf"(?<!\d)0?{day}(?!\d)", month, found["year"])
            yield Span(found.start(), found.end(), "date", fill, found[0], forms)

    def months_of_years(self, text: str) -> Iterator[Span]:
        """For a model that is shown a slot for each number, and would take the year in "May 1979" for a day."""
        from babel.dates import format_skeleton

        for found in self._month_of_year.finditer(text):
            if not self._is_a_verb(found["month"]):
                month, year = self._months[found["month"].lower().rstrip(".")], found["year"]
                fill = format_skeleton("yMMMM", date(int(year), month, 1), locale=self._target)
                name = _inflected(_names(self._target.months, month))
                forms = rf"{year}\.? {name}" if fill.startswith(year) else rf"{name}\.? (?:del? )?{year}(?!\d)"
                yield Span(found.start(), found.end(), "fact", fill, found[0], forms)

    def date_forms(self, day: str, month: int, year: str | None = None) -> str:
        """`day` is a pattern. It stands on the side of the month where the target language has it."""
        name = _inflected(_names(self._target.months, month))
        is_day_first = self._format(date(2000, month, 22), with_year=False).startswith("22")
        pair = rf"{day}(?:\.|er|º|-?\w)? (?:de )?{name}" if is_day_first else rf"{name}\.? ?{day}"
        return pair + (rf"\.?,? (?:del? )?{year}(?!\d)" if year else "")

    @property
    def proxy_month(self) -> str:
        return _names(self._source.months, PROXY_MONTH)[0]

    def months_and_weekdays(self, text: str) -> Iterator[Span]:
        for found in self._name.finditer(text):
            is_month = found[0].lower() in self._months
            number = (self._months if is_month else self._weekdays).get(found[0].lower())
            if number is None or _IN_A_NAME.match(text, found.start()) or (is_month and not self._is_a_month(found)):
                continue
            own, other = (locale.months if is_month else locale.days for locale in (self._source, self._target))
            fill = other["stand-alone"]["wide"][number]
            yield Span(
                found.start(), found.end(), "fact", fill, _names(own, number)[0], _inflected(_names(other, number))
            )

    def units(self, text: str, number: Span, with_symbol: bool) -> Iterator[Span]:
        """The unit after a number. `with_symbol` makes one span of 5 mg, for a model that would garble the mg."""
        if not number.fill[-1].isdigit() or not (found := self._unit.match(text, number.end)):
            return
        written, unit = found[1], self._units.get(found[1])
        is_word = unit is not None and written.lower() in map(str.lower, _unit_names(self._source, unit, "long"))
        if with_symbol and not is_word:
            yield number._replace(end=found.end(), fill=text[number.start : found.end()])
            return
        long, short = (_unit_names(self._target, unit, length) if unit else [] for length in ("long", "short"))
        if is_word and not long:
            return
        fill = long[0 if number.fill == "1" else -1] if is_word else written
        forms = _inflected([*long, *short, *([] if is_word and unit and "duration" in unit else [written])])
        yield Span(found.start(1), found.end(1), "fact", fill, written, forms)

    def ordinals(self, text: str) -> Iterator[Span]:
        if endings := ORDINAL_ENDINGS.get(self._target.language):
            for found in _ORDINAL.finditer(text):
                yield Span(found.start(), found.end(), "fact", found[1] + endings[found[1] != "1"])

    @cached_property
    def _month_of_year(self) -> regex.Pattern[str]:
        return regex.compile(rf"\b{self._month} {_BARE_YEAR}")

    @cached_property
    def _units(self) -> dict[str, str]:
        units = [f"{kind}-{name}" for kind, names in UNITS.items() for name in names.split()]
        found = {name: u for u in units for size in ("short", "long") for name in _unit_names(self._source, u, size)}
        found |= {name.replace("μ", "µ"): unit for name, unit in found.items()}  # Keyboards have the micro sign.
        if self._source.language == "en":
            found |= {regex.sub(r"(?<=met|lit)er", "re", name): unit for name, unit in found.items()}
            del found["in"], found["A"], found["second"]
        return found

    @cached_property
    def _unit(self) -> regex.Pattern[str]:
        symbol = _any_of([*self._units, *OTHER_SYMBOLS])
        return regex.compile(rf"[ \u00a0\u202f]({symbol}(?:/\p{{L}}{{1,3}})?)(?![\w'’/-])")

    def _is_a_verb(self, month: str) -> bool:
        return self._source.language == "en" and month.rstrip(".") in ("may", "march", "mar")

    def _is_a_month(self, found: regex.Match[str]) -> bool:
        if self._source.language != "en" or found[0].title() not in _ALSO_ENGLISH:
            return True
        after = found.string[found.end() : found.end() + 6]
        if found[0].islower() or regex.match(r" \p{Lu}\p{Ll}", after):
            return False
        return bool(regex.match(r" \d{4}", after) or _BEFORE_A_TIME.match(found.string, 0, found.start()))

    def _format(self, day: date, with_year: bool) -> str:
        from babel.dates import format_date, format_skeleton

        if with_year:
            return format_date(day, "long", self._target)
        return format_skeleton("MMMMd", day, locale=self._target)


def _unit_names(locale: "Locale", unit: str, length: str) -> list[str]:
    """For one, and for many."""
    from babel.units import format_unit

    written = (format_unit(count, unit, length, locale=locale) for count in (1, 7))  # type: ignore[arg-type]
    return [name for text in written if unit not in text and (name := regex.sub(r"^\s*\d\s*|\s*\d\s*$", "", text))]


@cache
def fact_finder(source: str, target: str) -> FactFinder | None:
    own, other = locale_of(source), locale_of(target)
    if own is None or other is None:
        return None
    # Months that are numbered, as in Chinese, or whose names CLDR lacks, are checked as the numbers that they are.
    has_names = not any(regex.search(r"\d", locale.months["format"]["wide"][1]) for locale in (own, other))
    return FactFinder(own, other) if has_names else None


def with_facts(spans: Sequence[Span], text: str, languages: tuple[str, str], sees_numbers: bool) -> list[Span]:
    """A fact takes the place of the numbers and names inside it, but gives way to a term, a code or a longer name."""
    if not (finder := fact_finder(*languages)):
        return list(spans)
    numbers = [span for span in spans if span.kind == "number"]
    facts = list(finder.dates(text) if numbers else ())
    facts += finder.months_of_years(text) if numbers and not sees_numbers else ()
    facts += finder.months_and_weekdays(text)
    facts += [unit for number in numbers for unit in finder.units(text, number, not sees_numbers)]
    facts += finder.ordinals(text) if numbers and not sees_numbers else ()
    owners = {at: span for span in spans for at in range(span.start, span.end)} if facts else {}
    kept = set(spans)
    for fact in facts:
        inside = {owners[at] for at in range(fact.start, fact.end) if at in owners}
        if all(s.kind in _PARTS and fact.start <= s.start < s.end <= fact.end for s in inside):
            fact = fact._replace(fill=_in_case_of(text, fact))
            kept -= inside
            kept.add(fact)
            owners |= dict.fromkeys(range(fact.start, fact.end), fact)
    return sorted(kept)


def _in_case_of(text: str, fact: Span) -> str:
    written = text[fact.start : fact.end]
    if fact.forms and written.isupper() and len(written) > 3 and written != fact.fill:
        return fact.fill.upper()
    is_alone = written[0].isupper() and not text[max(fact.start - 2, 0) : fact.start].strip()
    return (
        fact.fill[:1].upper() + fact.fill[1:] if is_alone and not text[fact.end : fact.end + 2].strip() else fact.fill
    )
