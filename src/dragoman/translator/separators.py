"""The target language's separators for a translation's numbers: a German reads 1,250 as one and a quarter.

A decimal such as 2.5 may as well name a section, a version or a time. It is changed only where it is surely a quantity.
"""

import re
from collections.abc import Iterator
from functools import cache
from typing import Literal

import regex

from dragoman.content import Edit
from dragoman.languages import Language, LanguagePair, cldr
from dragoman.text.numbers import Number, find_numbers, split_number
from dragoman.text.words import one_of

Role = Literal["quantity", "label", "unsure"]
"""A quantity gets the target's separators, and a label the source's. Any other stays as the model wrote it."""

_SHORT = r"\d+\.\d\d?(?![.,]?\d)"
_JOINT = r"(?:, |,? \p{Ll}{1,7} | ?[-–] ?)"  # between the numbers of a list or a range
_COORDINATES = re.compile(r"\d\.\d{4,}, ?-?\d+\.\d{4,}")


def with_local_separators(text: str, source: str, languages: LanguagePair) -> Iterator[Edit]:
    """The edits for each number of the translation `text` that has the digits of one of the source's."""
    numbers = [number for number in find_numbers(source, languages.source) if not number.digits.isdigit()]
    before, after = map(cldr.separators, languages) if numbers else (None, None)
    if not (before and after):
        return
    meant = {split_number(number.digits, before): number for number in numbers if not number.is_half_day}
    conventions = after, before, cldr.Separators(",", "."), cldr.Separators(".", ",")
    for number in find_numbers(text, languages.target):
        readings = filter(None, (split_number(number.digits, convention) for convention in conventions))
        split = next((reading for reading in readings if reading in meant), None)
        may_be_ungrouped = number.digits.isdigit() and languages.target.has_wide_marks
        if split is None or may_be_ungrouped or not text[number.start].isascii():
            continue
        (whole, decimals), original = split, meant[split]
        role = _role(original, source, text, languages.source)
        if role == "label":
            yield Edit(number.start, number.end, original.digits)
        elif role == "quantity":
            is_grouped = not original.digits.startswith(whole)
            digits = cldr.grouped(whole, languages.target) if is_grouped else whole or "0"
            yield Edit(number.start, number.end, digits + (after.decimal + decimals) * bool(decimals))


def _role(number: Number, source: str, translation: str, language: Language) -> Role:
    """A number in a list goes by the words before the list and after it."""
    if not re.fullmatch(_SHORT, number.digits):
        return "unsure" if any(number.digits[-4:] in pair for pair in _COORDINATES.findall(source)) else "quantity"
    if number.after > number.end or _is_measure(source, number.start, number.end, language):
        return "quantity"
    start = regex.match(
        rf"(?r)(?:{_SHORT}{_JOINT})*", source, pos=max(number.start - 200, 0), endpos=number.start
    ).start()
    end = regex.match(rf"(?:{_JOINT}{_SHORT})*", source, pos=number.end, endpos=number.end + 200).end()

    def follows(words: str) -> bool:
        return bool(words and regex.match(rf"(?ri)\b(?:{words}) ?", source, endpos=start))

    is_heading = not start and regex.match(r"\.? \p{Lu}", source, pos=end)
    if is_heading or follows(language.numbered_things) or regex.match(r"(?r)\p{Latin}|§ ?", source, endpos=start):
        return "label"
    if _is_measure(source, start, end, language):
        return "quantity"
    counts = regex.match(rf"\p{{L}}| (?!(?:{language.function_words or '(?!)'})\b)\p{{Ll}}", source, pos=end)
    # A word that the translation has too, before a number, is a name: Python 3.11.
    word = regex.match(r"(?r)\b\p{Latin}[\p{Latin}\d]+ ", source, endpos=start)
    if word and not follows(language.before_quantities) and regex.search(rf"\b{word[0]}\d", translation):
        return "unsure" if counts or word[0].islower() else "label"
    return "quantity" if counts or follows(language.before_quantities) else "unsure"


def _is_measure(text: str, start: int, end: int, language: Language) -> bool:
    """Whether a unit or a currency stands beside that range."""
    if regex.match(r"(?r)[%\p{Sc}] ?", text, endpos=start) or _unit(language).match(text, end):
        return True
    code = regex.match(r"(?r)\b([A-Z]{3}) ", text, endpos=start) or regex.match(r" ([A-Z]{3})\b", text, pos=end)
    return bool(code and text[end - 3] == "." and cldr.is_currency(code[1]))  # PHP 8.2 has no cents.


@cache
def _unit(language: Language) -> regex.Pattern[str]:
    names = (name for size in ("short", "long") for names in cldr.unit_names(language, size).values() for name in names)
    small = language.function_words or "(?!)"
    return regex.compile(rf" ?(?:[%‰°\p{{Sc}}]|(?!(?:{small})\b){one_of(names)}\b)")
