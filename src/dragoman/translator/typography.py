"""The target language's typography. It edits only what cannot be wrong: quotation marks, apostrophes, the spaces round
punctuation, and the separators of a number."""

import re
from collections.abc import Iterator

import regex

from dragoman.content import Edit
from dragoman.languages import Language, LanguagePair, cldr
from dragoman.text.numbers import Number, find_numbers, split_number
from dragoman.text.words import one_of

NO_BREAK = "\u00a0"

_TYPOGRAPHIC = re.compile("[“”„«»「]")
_QUOTE = re.compile(r'( ?|[\u00a0\u202f])(["“”„«»「」])([\u00a0\u202f]| (?=\S)|)')
_OPENS_AFTER, _CLOSES_BEFORE = re.compile(r"[\s(\[{（:：'’‘/–—-]|$"), re.compile(r"[\s.,;:!?…)\]}）。，、！？：；]|$")
_WIDE = "。，、？！：；"


def typeset(text: str, source: str, passage: str, languages: LanguagePair, is_curly: bool) -> list[Edit]:
    """The edits that a sentence's translation needs, in order. `passage` is the whole text that its `source` is in."""
    language = languages.target
    edits = list(_numbers(text, source, languages))
    if language.quotes:
        edits += _apostrophes(text, is_curly)
        edits += _quotes(text, language.quotes) if not passage.isascii() and _TYPOGRAPHIC.search(passage) else ()
    if language.spaced_marks:
        edits += _spaces(text, language)
    if language.punctuation:
        edits += _native_marks(text, language)
    kept: list[Edit] = []
    for edit in sorted(edits):
        if text[edit.start : edit.end] != edit.text and (not kept or edit.start >= kept[-1].end):
            kept.append(edit)
    return kept


def is_unspaced_after(text: str) -> bool:
    """Whether the text ends in one of the wide marks of Chinese and Japanese, which have no space after them."""
    return text.rstrip("”」）")[-1:] in set(_WIDE)


def _apostrophes(text: str, is_curly: bool) -> Iterator[Edit]:
    if not is_curly:
        yield from (
            Edit(found.start(), found.end(), "'") for found in re.finditer(r"(?<=\w)’(?=[\w\ue000-\uf8ff«“\"])", text)
        )
        return
    for found in re.finditer(r"(?<!\d)'", text):
        opens = re.match(r"(?:^|(?<=[\s(\[\"“«]))'(?=\S.*'(?!\w))", text[found.start() :]) and _OPENS_AFTER.match(
            text[max(found.start() - 1, 0) : found.start()].replace('"', " ")
        )
        yield Edit(found.start(), found.end(), "‘" if opens else "’")


def _quotes(text: str, marks: tuple[str, str]) -> Iterator[Edit]:
    """The language's own marks for each outer quotation. One may have begun in an earlier sentence."""
    unclosed: list[str] = []
    for found in regex.finditer(_QUOTE.pattern, text, overlapped=True):
        mark, at = found[2], found.start(2)
        if found.start() == at and text[at - 1 : at].isspace():
            continue  # It has been met with its space.
        if mark == '"' and text[at - 1 : at].isdigit() and not unclosed:
            continue  # inches
        may_open, may_close = _OPENS_AFTER.match(text[max(at - 1, 0) : at]), _CLOSES_BEFORE.match(text, at + 1)
        if mark in "„「」" or bool(may_open) == bool(may_close):
            opens = (
                mark in "„「«"
                or (mark == "“" and unclosed[-1:] != ["„"])
                or (mark == '"' and not unclosed and at + 1 < len(text))
            )
        else:
            opens = bool(may_open)
        is_inner = len(unclosed) > (not opens) and unclosed[0] != (mark if opens else unclosed[-1])
        unclosed = [*unclosed, mark] if opens else unclosed[:-1]
        if not is_inner:
            yield Edit(at, found.end(), marks[0]) if opens else Edit(found.start(), at + 1, marks[1])


def _spaces(text: str, language: Language) -> Iterator[Edit]:
    """A no-break space before a mark that ends a word. One inside 10:30 or key:value is no punctuation."""
    marks = regex.escape(language.spaced_marks)
    for found in regex.finditer(rf"(?<=[\w\p{{Co}})\]»”\"%’'.€$])( ?)(?=[{marks}][?!]*(?:[\s»”\")]|$))", text):
        yield Edit(found.start(1), found.end(1), NO_BREAK)


def _native_marks(text: str, language: Language) -> Iterator[Edit]:
    """The language's forms of the marks that stand beside its own script, and no space round those that are wide."""
    marks, native = regex.escape("".join(language.punctuation)), r"[\p{L}--\p{Latin}][\p{M}]*"
    beside = rf"(?<={native}[”」）)]?) ?(?P<mark>[{marks}])(?![\w.&&\p{{ASCII}}])"
    beside += rf"|(?<=[\w\p{{Co}}%)]) ?(?P<mark>[{marks}])(?= ?{native}|$)"
    if not regex.search(native, text, regex.V1):
        return
    for found in regex.finditer(rf"(?:{beside})(?P<space> ?)|(?P<wide>[{_WIDE}]) +", text, regex.V1):
        mark = found["wide"] or language.punctuation[found["mark"]]
        is_in_a_number = (
            found["mark"] == "." and found.end() < len(text) and not regex.match(r"\P{ASCII}", text[found.start() - 1])
        )
        if not is_in_a_number:
            yield Edit(found.start(), found.end(), mark + ("" if mark in _WIDE else found["space"]))


def _numbers(text: str, source: str, languages: LanguagePair) -> Iterator[Edit]:
    """The target's separators for each number with the digits of one of the source's. A German reads 1,250 as 1¼."""
    numbers = [number for number in find_numbers(source, languages.source) if not number.digits.isdigit()]
    before, after = map(cldr.separators, languages) if numbers else (None, None)
    if not (before and after):
        return
    meant = {
        split: number for number in numbers if (split := split_number(number.digits, before)) and not number.is_half_day
    }
    for number in find_numbers(text, languages.target):
        readings = (
            split_number(number.digits, convention)
            for convention in (after, before, cldr.Separators(",", "."), cldr.Separators(".", ","))
        )
        split = next((reading for reading in readings if reading in meant), None)
        if (
            split is None
            or not text[number.start].isascii()
            or (number.digits.isdigit() and languages.target.punctuation.get(".") == "。")
        ):
            continue
        (whole, decimals), original = split, meant[split]
        if _is_label(original, source, languages.source):
            yield Edit(number.start, number.end, original.digits)
        elif not any(may_be(original, source, languages.source) for may_be in (_may_be_a_time, _may_be_a_version)):
            is_grouped = not original.digits.startswith(whole)
            digits = cldr.grouped(whole, languages.target) if is_grouped else whole or "0"
            yield Edit(number.start, number.end, digits + (after.decimal + decimals) * bool(decimals))


def _is_label(number: Number, text: str, language: Language) -> bool:
    """Whether a decimal names something, as in "Python 3.11", "section 2.5" and a heading's "2.1 Scope"."""
    if not re.fullmatch(r"\d+\.\d\d?", number.digits) or _counts_something(number, text, language):
        return False
    name = r"(?<=\w[,;]? ?)(?![A-Z]{3} )\p{Ll}?\p{Lu}[\p{Latin}\d]*"  # inside a sentence, and no currency's code
    before = rf"(?r)(?:{name}|(?i:\b(?:{language.numbered_things or '(?!)'}))) |\p{{Latin}}|§ ?"
    is_heading = not number.start and regex.match(r"\.? \p{Lu}", text, pos=number.end)
    return bool(is_heading or regex.match(before, text, endpos=number.start))


def _may_be_a_version(number: Number, text: str, language: Language) -> bool:
    """Whether it may be one, as in "Python 3.11 is out" and "We hear that Python 3.11 runs fast"."""
    word = r"(?r)(?<inside>\w[,;]? )?\b(?![A-Z]{3} )\p{Ll}?\p{Lu}[\p{Latin}\d]* "
    name = re.fullmatch(r"\d+\.\d\d?", number.digits) and regex.match(word, text, endpos=number.start)
    if not (name and _counts_something(number, text, language)):
        return bool(name)
    units = (unit for size in ("short", "long") for names in cldr.unit_names(language, size).values() for unit in names)
    is_measure = regex.match(rf" ?(?:[%‰°\p{{Sc}}]|(?:{one_of(units)})\b)", text, pos=number.end)
    return bool(name["inside"]) and number.after == number.end and not is_measure


def _may_be_a_time(number: Number, text: str, language: Language) -> bool:
    """Whether it may be one, as in "at 9.30"."""
    if not (language.before_times and re.fullmatch(r"(?:[01]?\d|2[0-4])\.[0-5][05]", number.digits)):
        return False
    is_cued = regex.match(rf"(?ri)\b(?:{language.before_times}) ", text, endpos=number.start)
    return bool(is_cued) and not _counts_something(number, text, language)


def _counts_something(number: Number, text: str, language: Language) -> bool:
    """Whether a unit or a noun follows it."""
    noun = rf" ?[%‰°\p{{Sc}}]|\p{{L}}| (?!(?:{language.function_words or '(?!)'})\b)\p{{Ll}}"
    return number.after > number.end or bool(regex.match(noun, text, pos=number.end))
