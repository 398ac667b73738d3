"""A number's value, apart from its form: 1,250.5 may come out as 1.250,5 and 3 pm as 15 Uhr, but never as another.

The separators and the names of currencies are CLDR's. In a language that it does not know, a number stays as it is.
"""

from collections.abc import Sequence
from functools import cache
from typing import TYPE_CHECKING, NamedTuple

import regex

from dragoman.languages import parse
from dragoman.text.spans import Span
from dragoman.text.words import LETTERS

if TYPE_CHECKING:
    from babel import Locale

SPACES = " \u00a0\u202f"
LONGEST_LINK = 12  # characters between the parts of one number, as in "1990 bis 1995"

_CURRENCIES = {"$": "USD", "£": "GBP", "€": "EUR", "¥": "JPY", "₹": "INR"}
_UNITS = {"%": "concentr-percent", "‰": "concentr-permille", "°": "angle-degree"}

_HOUR = r"(?P<hour>0?[1-9]|1[0-2])(?:[:.](?P<minute>[0-5]\d))?"
_TIME = regex.compile(rf"(?i){_HOUR} ?(?P<half>[ap])(?:m\b|\.m\b\.?)")
_FROM_HOUR = regex.compile(rf"(?i)(?P<time>{_HOUR})(?: (?:to|and|until|or) | ?[-–] ?)")
_NEXT_SENTENCE = regex.compile(r"""["')”]*(?:\s*$|\s*\n|\s+\p{Lu}(?!\w+day\b|[A-Z]{0,2}T\b))""")  # not Monday, or GMT
_CLOCK = regex.compile(r"(?P<hour>[01]?\d|2[0-4]):(?P<minute>[0-5]\d)")
_SHAPE = regex.compile(r"(?P<sign>[-+−±]?)\p{Sc}?(?P<digits>[.\d](?:.*\d)?)[%‰°\p{Sc}]?(?P<unit>.*)")
_SIGN = regex.compile(r"[%‰°\p{Sc}]")
_NAME = r"(?<=\w[,;]? )(?!USD|EUR|GBP|CHF|JPY|CNY)\p{Ll}?\p{Lu}\w*"  # inside a sentence
_COUNTED = regex.compile(r" (?!(?:is|was|has|and|or|to|in|on|for|with|now|will|can|does|of|as|at|but)\b)\p{Ll}")
_SCALES = {"k": 3, "m": 6, "mn": 6, "b": 9, "bn": 9, "tn": 12}  # after a sum of money: the power of ten
_NAMING = regex.compile(rf"(?r)(?:{_NAME}|(?i:\b(?:version|section|chapter|figure|table|step|release))) ")


class Separators(NamedTuple):
    decimal: str
    group: str


class Number:
    """A number of the source, and the forms in which a translation may have it."""

    def __init__(self, written: str, source: str, target: str) -> None:
        self.written, self._languages = written, (source, target)
        self._time = _TIME.fullmatch(written) or _CLOCK.fullmatch(written)
        self.is_half_day = bool(self._time and self._time.re is _TIME)  # a time with am or pm
        self._shape = _SHAPE.fullmatch(written)

    def localised(self) -> str:
        """In the target language's form, as far as that is certain without a model."""
        if self._time and self.is_half_day:
            return f"{self._hour()}:{self._time['minute'] or '00'}"
        return str(self._atoms().sub(self._respell, self.written)) if self._has_separators() else self.written

    def find(self, text: str) -> tuple[int, int, str] | None:
        """Its place in a translation, and what is to stand there: the same, unless a reader would take it amiss."""
        if self._shape is None:
            return None
        own = regex.escape("".join(_SIGN.findall(self.written)))
        before, after = (f"[{own}]?", f"(?:[{SPACES}]?[{own}])?") if own else ("", "")
        found = regex.search(rf"{before}(?<!\d[.,]?|\bX)(?:{self._pattern()})(?![.,]?\d){after}", text)
        if not found or not (self._time or self._has_its_unit(text, found.end())):
            return None
        return found.start(), found.end(), self._unmistakable(found[0])

    def _pattern(self) -> str:
        if self._time:
            minute = self._time["minute"] or "00"
            minutes = rf"(?:(?:[:.]| ?h ?| \p{{L}}+ ){minute})" + "?" * (minute == "00")
            hours = f"0?{self._hour()}" + "|24" * (self._hour() == 0)
            return rf"(?i:{regex.escape(self.written)})|(?:{hours}){minutes}(?! ?(?i:pm)\b)"
        assert self._shape is not None
        sign = {"": "", "-": "[-−–] ?", "−": "[-−–] ?"}.get(self._shape["sign"], regex.escape(self._shape["sign"]))
        atoms = map(self._forms, self._atoms().finditer(self._shape["digits"]))
        return sign + r"\p{Sc}?" * bool(sign) + rf"[^\d\p{{Co}}]{{1,{LONGEST_LINK}}}".join(atoms)

    def _atoms(self) -> regex.Pattern[str]:
        return _atom_pattern(separators(self._languages[0]) if self._has_separators() else None)

    def _forms(self, atom: regex.Match[str]) -> str:
        """As it is, or with the target's separators. Whether thousands are set off is the model's choice."""
        whole, fraction = regex.sub(r"\D", "", atom["whole"]), atom["fraction"]
        if not fraction and len(whole) < 4:
            return "0?" + (whole.lstrip("0") or "0") if len(whole) < 3 else whole
        own = separators(self._languages[1])
        if own is None:
            return str(regex.escape(atom[0]))
        digits = f"[{SPACES}{regex.escape(own.group)}]?".join(_thousands(whole)) if whole else "0?"
        return rf"(?:{regex.escape(atom[0])}|{digits}{regex.escape(own.decimal) + fraction if fraction else ''})"

    def _respell(self, atom: regex.Match[str]) -> str:
        own, whole = separators(self._languages[1]), regex.sub(r"\D", "", atom["whole"])
        if own is None or atom[0] == whole:
            return str(atom[0])
        digits = own.group.join(_thousands(whole)) if whole != atom["whole"] else whole or "0"
        return str(digits + own.decimal + atom["fraction"] if atom["fraction"] else digits)

    def _unmistakable(self, copied: str) -> str:
        """A German reader takes 1,250 for one and a quarter, and 1.250 for over a thousand.

        Any other decimal that the model copied may be a time or a version, unless it is a price or a share.
        """
        if self._time or not self._has_separators():
            return copied
        for atom in self._atoms().finditer(self.written):
            if regex.search(r"[.,]\d{3}(?!\d)", atom[0]) or regex.search(r"[%\p{Sc}]", self.written):
                copied = copied.replace(atom[0], self._respell(atom))
        return copied

    def _has_its_unit(self, text: str, end: int) -> bool:
        """As a sign, or as a word: $5 may be 5 Dollar and 5km 5 Kilometer, but neither 5 Euro nor 5 m."""
        assert self._shape is not None
        for sign in _SIGN.findall(self.written):
            if sign not in text and not any(stem in text.lower() for stem in _stems(sign, self._languages[1])):
                return False
        unit, word = self._shape["unit"].strip().lower(), LETTERS.search(text, end)
        if not unit or "°" in self.written:
            return True
        if word and unit in _SCALES and regex.search(r"\p{Sc}", self.written):
            return word[0].lower() == unit or word[0].lower().startswith(
                _scale_words(_SCALES[unit], self._languages[1])
            )
        return bool(word and (word[0].lower() == unit or (len(word[0]) > 2 and word[0][0].lower() == unit[0])))

    def _hour(self) -> int:
        assert self._time is not None
        half = self._time.groupdict().get("half")
        return int(self._time["hour"]) % 12 + 12 * (half in "pP") if half else int(self._time["hour"])

    def _has_separators(self) -> bool:
        return bool(regex.search(rf"[.,'’{SPACES}]\d", self.written))


def as_quantities(spans: Sequence[Span], text: str, local: bool) -> list[Span]:
    """A time takes in its am or pm. Where numbers may change their form, one that names something becomes a code."""
    found: list[Span] = []
    for span in spans:
        if found and span.start < found[-1].end:
            continue  # It is part of a time.
        if span.kind != "number":
            found.append(span)
        elif times := _times(span, text, local):
            found += times
        else:
            found.append(span._replace(kind="code") if local and _is_version(span, text) else span)
    return found


def _times(span: Span, text: str, local: bool) -> list[Span]:
    """The time at the span, or both ends of "3 to 5 pm", where the first takes its half of the day from the second."""
    opening = _FROM_HOUR.match(text, span.start)
    time = _TIME.match(text, opening.end() if opening else span.start)
    if not time or time.end() < span.end:
        return []
    end = time.end() - bool(time[0].endswith(".") and _NEXT_SENTENCE.match(text, time.end()))  # Its dot is a stop too.
    last = Span(time.start(), end, "number", text[time.start() : end])
    if not opening:
        return [last]
    is_late = (time["half"] in "pP") == (int(opening["hour"]) % 12 <= int(time["hour"]) % 12)  # but "9 to 5 pm"
    half = (" pm" if is_late else " am") if local else ""
    return [Span(opening.start("time"), opening.end("time"), "number", opening["time"] + half), last]


def _is_version(span: Span, text: str) -> bool:
    """As in "Python 3.11" and 2.4.1, but not "In March 2.5 million"."""
    is_named = regex.fullmatch(r"\d+\.\d\d?", span.fill) and _NAMING.match(text, 0, span.start)
    return bool(
        (is_named and not _COUNTED.match(text, span.end)) or regex.fullmatch(r"\d{1,3}(\.\d\d?){2,}", span.fill)
    )


@cache
def separators(language: str) -> Separators | None:
    from babel.numbers import get_decimal_symbol, get_group_symbol

    locale = locale_of(language)
    return Separators(get_decimal_symbol(locale), get_group_symbol(locale)) if locale else None


@cache
def _atom_pattern(own: Separators | None) -> regex.Pattern[str]:
    """One quantity in a span such as 1,250.5-1,300. The parts of a date or a version are each one."""
    if own is None:
        return regex.compile(r"(?P<whole>\d+)(?P<fraction>)")
    group, decimal = f"[{SPACES}{regex.escape(own.group)}]", regex.escape(own.decimal)
    return regex.compile(
        rf"(?<!\d[.,]?)(?=[.,]?\d)(?P<whole>[1-9]\d{{0,2}}(?:{group}\d\d)*(?:{group}\d{{3}})+|\d*)"
        rf"(?:{decimal}(?P<fraction>\d+))?(?![.,]?\d)|(?P<whole>\d+)"
    )


def _thousands(digits: str) -> list[str]:
    return list(regex.split(r"(?<=\d)(?=(?:\d{3})+$)", digits))


@cache
def _stems(sign: str, language: str) -> list[str]:
    """Of the words that name the sign in a language, and its code."""
    from babel.numbers import get_currency_name
    from babel.units import get_unit_name

    locale, code = locale_of(language), _CURRENCIES.get(sign, "")
    if locale is None or not (code or sign in _UNITS):
        return []
    name = get_currency_name(code, locale=locale) if code else get_unit_name(_UNITS[sign], locale=locale) or ""
    words = LETTERS.findall(name.lower())
    return [word[:4] for word in words if len(word) > 3 or len(words) == 1] + [code.lower()] * bool(code)


@cache
def _scale_words(power: int, language: str) -> tuple[str, ...]:
    """Millionen and Mio for six, each less its ending."""
    from babel.numbers import format_compact_decimal

    if (locale := locale_of(language)) is None:
        return ()
    long, short = (format_compact_decimal(5 * 10**power, format_type=kind, locale=locale) for kind in ("long", "short"))
    stems = [word[: max(3, len(word) - 2)] for word in LETTERS.findall(long.lower())]
    return (*stems, *(word for word in LETTERS.findall(short.lower()) if len(word) > 1))


@cache
def locale_of(language: str) -> "Locale | None":
    from babel import Locale, localedata

    tag = parse(language)
    names = "_".join(filter(None, tag)), tag.language
    return next((Locale.parse(name) for name in names if name.isascii() and localedata.exists(name)), None)
