"""The target language's typography. It edits only what cannot be wrong: quotation marks, apostrophes, the spaces round
punctuation, and the separators of a number."""

import re
from collections.abc import Iterator

import regex

from dragoman.content import Edit
from dragoman.languages import UNSPACED, Language, LanguagePair
from dragoman.translator.separators import with_local_separators

NO_BREAK = "\u00a0"

_TYPOGRAPHIC = re.compile("[“”„«»「]")
_QUOTE = re.compile(r'( ?|[\u00a0\u202f])(["“”„«»「」])([\u00a0\u202f]| (?=\S)|)')
_OPENS_AFTER, _CLOSES_BEFORE = re.compile(r"[\s(\[{（:：'’‘/–—-]|$"), re.compile(r"[\s.,;:!?…)\]}）。，、！？：；]|$")
_WIDE = "。，、？！：；"


def typeset(text: str, source: str, passage: str, languages: LanguagePair, is_curly: bool) -> list[Edit]:
    """The edits that a sentence's translation needs, in order. `passage` is the whole text that its `source` is in."""
    language = languages.target
    edits = list(with_local_separators(text, source, languages))
    if language.quotes:
        edits += _apostrophes(text, is_curly)
        is_wide = language.has_wide_marks and regex.search(r'[^\x00-\x7f]"|"[^\x00-\x7f]', text)
        if is_wide or (not passage.isascii() and _TYPOGRAPHIC.search(passage)):
            edits += _quotes(text, language.quotes)
    if language.spaced_marks:
        edits += _spaces(text, language.spaced_marks, NO_BREAK)
    if language.quotes and (foreign := set(languages.source.spaced_marks) - set(language.spaced_marks)):
        edits += _spaces(text, "".join(sorted(foreign)), "")
    if language.punctuation:
        edits += _native_marks(text, language)
    if language.quotes and not text.isascii() and not language.has_wide_marks:
        edits += _narrow_marks(text)
    # What is quoted just as the source has it, such as a command, is not in the target language.
    copied = [found.span() for found in re.finditer(r'"[^"]*[A-Za-z][^"]*"', text) if found[0] in source]
    kept: list[Edit] = []
    for edit in sorted(edits):
        is_in_a_copy = any(start < edit.start and edit.end < end for start, end in copied)
        if text[edit.start : edit.end] != edit.text and not is_in_a_copy and (not kept or edit.start >= kept[-1].end):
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


def _spaces(text: str, marks: str, space: str) -> Iterator[Edit]:
    """That space, or none, before a mark that ends a word. One inside 10:30 or key:value is no punctuation."""
    marks, found_space = regex.escape(marks), " " if space else r"[ \u00a0\u202f]"
    gap = rf"(?<=[\w\p{{Co}})\]»”\"%’'.€$]){found_space}?(?=[{marks}][?!]*(?:[\s»”\")]|$))"
    return (Edit(found.start(), found.end(), space) for found in regex.finditer(gap, text))


def _narrow_marks(text: str) -> Iterator[Edit]:
    """ASCII's marks for the wide ones that a translation out of Chinese or Japanese has kept."""
    if (marks := list(re.finditer(f"[{_WIDE}] *", text))) and not regex.search(f"[{UNSPACED}]", text):
        for found in marks:
            space = " " * bool(re.match(r"\w", text[found.end() :]))
            yield Edit(found.start(), found.end(), ".,,?!:;"[_WIDE.index(found[0][0])] + space)


def _native_marks(text: str, language: Language) -> Iterator[Edit]:
    """The language's forms of the marks that stand beside its own script, and no space round those that are wide."""
    marks, native = regex.escape("".join(language.punctuation)), r"[\p{L}--\p{Latin}][\p{M}]*"
    beside = rf"(?<={native}[”」）)\"]?) ?(?P<mark>[{marks}])(?![\w.&&\p{{ASCII}}])"
    beside += rf"|(?<=[\w\p{{Co}}%)]) ?(?P<mark>[{marks}])(?= ?{native}|$)"
    if not regex.search(native, text, regex.V1):
        return
    for found in regex.finditer(
        rf"(?:{beside})(?P<space> ?)|(?P<wide>[{_WIDE}]) +|(?<=[{_WIDE}!?][”」\"])(?P<gap> +)(?={native})",
        text,
        regex.V1,
    ):
        if found["gap"]:
            if language.has_wide_marks:
                yield Edit(found.start(), found.end(), "")
            continue
        mark = found["wide"] or language.punctuation[found["mark"]]
        is_in_a_number = (
            found["mark"] == "." and found.end() < len(text) and not regex.match(r"\P{ASCII}", text[found.start() - 1])
        )
        if not is_in_a_number:
            yield Edit(found.start(), found.end(), mark + ("" if mark in _WIDE else found["space"]))
