"""The months and weekdays of a text. A word counts only if it is surely one: not in Rio de Janeiro, or in "you may"."""

import re
from collections.abc import Iterator
from contextlib import suppress
from functools import cache, lru_cache
from itertools import takewhile
from typing import NamedTuple

import regex

from dragoman.languages import Language, cldr
from dragoman.text.words import CLINGING, LETTERS, folded, has_word, one_of, stem

_DAY = r"(?<![\w.,:/–-])(?P<day>3[01]|[12]\d|0?[1-9])(?:st|nd|rd|th|er)?(?![\w%]|[.,:/–-]\d)"
_BEFORE = rf"(?r){_DAY}\.? (?:of |de )?"
_AFTER = rf"\.?(?: (?:the )?{_DAY})?(?:,? (?:del? )?(?P<year>[12]\d{{3}})(?![\w%]|[.,:/–-]\d))?"
_NUMBERED = re.compile(
    r"(?<!\d)(?:(?P<year>\d{4})[年년] ?)?(?P<month>1[0-2]|0?[1-9])[月월](?: ?(?P<day>[0-3]?\d)[日일])?"
)


class Date(NamedTuple):
    """A month's name, with any day and year beside it, or else a weekday's name."""

    start: int
    end: int
    month: int = 0
    day: int | None = None
    year: int | None = None
    weekday: int | None = None

    def written(self, language: Language) -> str | None:
        """As CLDR has it in that language. None if CLDR lacks the language, or if there is no such day."""
        if locale := cldr.locale_of(language.code):
            if not (self.day or self.year):
                names = locale.months if self.month else locale.days
                return str(names["stand-alone"]["wide"][self.month or self.weekday])
            with suppress(ValueError):
                return cldr.written_date(self.year, self.month, self.day, language)
        return None


@lru_cache(maxsize=512)
def find_dates(text: str, language: Language) -> tuple[Date, ...]:
    """In order. A month that is only numbered, as in Chinese, is left to the numbers."""
    names = _names(language)
    words = (word for word in LETTERS.finditer(text) if word[0].lower() in names)
    return tuple(date for word in words for date in _dates_at(word, *names[word[0].lower()], language))


def find_numbered_dates(text: str) -> Iterator[Date]:
    """Those that are written as in Chinese, Japanese and Korean: 2024年3月5日."""
    for found in _NUMBERED.finditer(text):
        day, year = (int(found[name]) if found[name] else None for name in ("day", "year"))
        yield Date(found.start(), found.end(), int(found["month"]), day, year)


def mentions(date: Date, text: str, language: Language) -> bool:
    """Whether a text has that month's or weekday's name, in any form of it."""
    loose = folded(text)
    other = "" if date.weekday is None else "".join(language.other_weekdays[date.weekday :][:1])
    if other and regex.search(f"(?i){other}", text):
        return True
    table = cldr.months if date.month else cldr.weekdays
    number = date.month or date.weekday or 0
    wide = [folded(name) for name in table(language, ("wide",))[number]]
    if any(
        has_word(loose, stem(name)) or (len(name) > 4 and name.replace(" ", "") in loose.replace(" ", ""))
        for name in wide
    ):
        return True
    # A short name may change all but its first letters: май, мая, в мае.
    opening = "".join(
        letters[0] for letters in takewhile(lambda letters: len(set(letters)) == 1, zip(*wide, strict=False))
    )
    opening = opening[: min(map(len, wide)) - 1]
    short = [folded(name) for name in table(language, ("abbreviated",))[number]]
    forms = one_of(short)
    if len(opening) > 1 and language.inflects_names:
        others = (name for other, names in table(language, ("wide",)).items() if other != number for name in names)
        forms += rf"|(?!{one_of(stem(folded(name)) for name in others)}){regex.escape(opening)}\p{{L}}{{1,3}}"
    return bool(regex.search(rf"(?<!\p{{L}})(?:{forms})(?!\p{{L}})", loose))


@cache
def _names(language: Language) -> dict[str, tuple[Date, bool]]:
    """Each name of one word, in lower case, with what it means and whether it is written in full."""
    names: dict[str, tuple[Date, bool]] = {}
    for width in "abbreviated", "wide":
        months = ((Date(0, 0, month), forms) for month, forms in cldr.months(language, (width,)).items())
        days = ((Date(0, 0, weekday=day), forms) for day, forms in cldr.weekdays(language, (width,)).items())
        for date, forms in *days, *months:
            usable = (name for name in forms if len(name) > 2 and not regex.match(f"[{CLINGING}]", name))
            names |= {name.lower(): (date, width == "wide") for name in usable}
    return names | ({"sept": names["sep"]} if "sep" in names and "sept" not in names else {})


def _dates_at(word: regex.Match[str], date: Date, is_wide: bool, language: Language) -> Iterator[Date]:
    text, (start, end) = word.string, word.span()
    table = cldr.months(language)[date.month] if date.month else cldr.weekdays(language)[date.weekday or 0]
    is_ambiguous = not is_wide or language.like_dates is None or word[0].lower() in language.like_dates
    lacks_capital = table[0].istitle() and word[0].islower()
    if (is_ambiguous and lacks_capital) or regex.match(r"\w", text[max(start - 1, 0) : start] + text[end : end + 1]):
        return
    if date.month:
        before, after = (
            regex.match(_BEFORE, text, pos=max(start - 12, 0), endpos=start),
            regex.match(_AFTER, text, pos=end),
        )
        day = before["day"] if before else after["day"]
        if (day or after["year"]) and (is_wide or language.like_dates is not None):
            end = after.end() if after["year"] or not before else end
            end = word.end() if before and after["day"] else end
            year = int(after["year"]) if after["year"] and end > word.end() else None
            yield Date(before.start() if before else start, end, date.month, int(day) if day else None, year)
            return
    if _stands_alone(word, date, is_wide, is_ambiguous, table[0], language):
        yield date._replace(start=start, end=word.end())


def _stands_alone(
    word: regex.Match[str], date: Date, is_wide: bool, is_ambiguous: bool, usual: str, language: Language
) -> bool:
    """Whether a name with no day or year beside it is surely a month or a weekday."""
    text, (start, end) = word.string, word.span()
    if language.like_dates is None or (language.named_days and regex.match(language.named_days, text, pos=start)):
        return False
    if not is_wide:  # Tue, Jan 5
        return not date.month and word[0].istitle() and bool(regex.match(r"\.?,? (?:\d|\w+\.? \d)", text, pos=end))
    if usual.islower() and word[0].istitle() and text[:start].strip():  # Its capital makes it a name.
        return False
    if not is_ambiguous:
        return True
    is_in_a_name = not language.capital_nouns and regex.match(r" \p{Lu}\p{Ll}", text, pos=end)
    return bool(
        regex.match(rf"(?ri)\b(?:{language.before_dates or '(?!)'})[ -]", text, endpos=start) and not is_in_a_name
    )
