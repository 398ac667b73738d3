"""A number keeps its unit: $5 may become 5 Dollar and 5 km 5 Kilometer, but neither 5 Euro nor 5 Meilen."""

from collections.abc import Iterator
from functools import cache

import regex

from dragoman.content import Content, Issue, Problem, Range
from dragoman.languages import UNSPACED, Language, LanguagePair, cldr
from dragoman.text.numbers import Number, find_numbers
from dragoman.text.words import LETTERS, folded

CHANGED_UNIT = Problem("changed-unit", "the model changed the unit of {0!r}")
LOST_UNIT = Problem("lost-unit", "the unit of {0!r} may have been lost", "note", 0.75)

_AFTER = regex.compile(r"[\s-]?(?:(?:de|d['’]|of) ?)?(?P<unit>[%‰\p{Sc}]|°?\p{L}[\p{L}\p{M}²³/-]*+)(?P<more> \p{L}+)?")


def check(source: Content, translation: Content, languages: LanguagePair) -> Iterator[Issue]:
    """It is an error only where both units are known and measure like things, or another number has got the unit."""
    written = find_numbers(translation.text, languages.target)
    numbers = find_numbers(source.text, languages.source) if written else ()
    for number in numbers:
        same = [other for other in written if set(number.values) & set(other.values)]
        word = _beside(number, source.text)
        if not (same and word) or any(_beside(other, translation.text) == word for other in same):
            continue
        if not (unit := _unit(word, languages.source)):
            continue
        found = {other: _unit(_beside(other, translation.text), languages.target) for other in written}
        units, place = {found[other] for other in same}, _with_unit(number, word, source.text)
        has_moved = len(numbers) == len(written) == 2 and units == {""} and unit in found.values()
        has_moved = has_moved and sum(_unit(_beside(n, source.text), languages.source) == unit for n in numbers) == 1
        if has_moved or (unit not in units and all(other and _kind(other) == _kind(unit) for other in units)):
            yield CHANGED_UNIT.at(place, source.spelt(place))
        elif units == {""} and not _is_named(unit, word, translation.text, languages):
            yield LOST_UNIT.at(place, source.spelt(place))


def _with_unit(number: Number, unit: str, text: str) -> Range:
    """The number's range, with the unit before or after it."""
    found = text.find(unit, number.after, number.after + len(unit) + 1)
    start = number.start - len(unit) * text.endswith(unit, 0, number.start)
    return start, found + len(unit) if found >= 0 else number.after


def _beside(number: Number, text: str) -> str:
    """The sign or word that would be the number's unit, or nothing if it is a part of a longer one."""
    if (sign := text[max(number.start - 1, 0) : number.start]) in (*cldr.CURRENCIES, "%"):
        return sign
    found = _AFTER.match(text, number.after)
    return found["unit"] if found else ""


def _unit(word: str, language: Language) -> str:
    """CLDR's name for the unit that the word stands for, or nothing."""
    if language.currency and regex.match(f"(?i:{language.currency[1]})", word):
        return f"money-{language.currency[0]}"
    units = _units(language)
    return units.get(word) or units.get(word.lower() if len(word) > 3 else "", "")


@cache
def _units(language: Language) -> dict[str, str]:
    """The unit of each name and symbol. Those that a language writes alike, or like a small word, are left out."""
    meanings: dict[str, set[str]] = {sign: {f"money-{sign}"} for sign in cldr.CURRENCIES} | {"mcg": {"mass-microgram"}}
    for length in "short", "long":
        for unit, names in cldr.unit_names(language, length).items():
            for name in names:
                meanings.setdefault(name.lower() if len(name) > 3 else name.replace("μ", "µ"), set()).add(unit)
    for sign, name in cldr.currency_words(language).items():
        for word in (word for word in LETTERS.findall(name.lower()) if len(word) > 3 or word == name.lower()):
            for form in word, f"{word}s":
                meanings.setdefault(form, set()).add(f"money-{sign}")
    small = regex.compile(language.function_words or "(?!)")
    return {name: min(units) for name, units in meanings.items() if len(units) == 1 and not small.fullmatch(name)}


def _kind(unit: str) -> str:
    """A dose may be a mass or a volume, so those count as one kind."""
    return unit.partition("-")[0].replace("volume", "mass")


def _is_named(unit: str, word: str, text: str, languages: LanguagePair) -> bool:
    """Whether the text has the unit anywhere, by any of its names, or whether those are not known."""
    if _kind(unit) in ("duration", "temperature"):  # These are often put in other words: "daily", "degrees".
        return True
    if any(side.currency and unit == f"money-{side.currency[0]}" for side in languages):
        return True
    names = [name for name, meant in _units(languages.target).items() if meant == unit]
    stems = (name[-2:] if regex.match(f"[{UNSPACED}]", name) else folded(name)[:4] for name in names)  # 米ドル is ドル.
    return len(names) < 2 or word in text or any(stem in text or stem in folded(text) for stem in stems)
