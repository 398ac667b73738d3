"""The parts of a text that must come through translation untouched."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import groupby
from typing import Literal, NamedTuple

import regex

from dragoman.text.names import find_names, find_unreadable_words
from dragoman.text.orthography import Orthography, script
from dragoman.text.patterns import Form, find_forms
from dragoman.text.persons import find_persons, find_title
from dragoman.text.words import Range

SLOTS = "".join(chr(0xE000 + index) for index in range(24))
"""Private-use characters that stand for a sentence's spans, in order."""
TAUGHT_SLOTS = SLOTS[:6]  # those that our own models have a token for
SLOT = regex.compile(f"[{SLOTS}]")

TAG = "\ufffc"  # holds the place of an inline tag that reads as a word

_WORDS_AND_NUMBERS = regex.compile(
    r"(?=.*\d)(?=.*\p{L}{2})(?=.*-)(?:(?:(\p{L}\p{Ll}+)|[\d,.]+(?:s|st|nd|rd|th)?)(?:-|$))+"
)

Kind = Form | Literal["foreign", "name", "term", "memory", "date", "fact"]


class Span(NamedTuple):
    start: int
    end: int
    kind: Kind
    fill: str  # what the translation holds in its place: the same text, except for a term, a memory or a fact
    wording: str = ""  # of a fact or a term that the model is to translate itself
    forms: str = ""  # a pattern for the right translations of that
    entry: tuple[str, ...] = ()  # of a term that has a translation: the two, as the glossary has them
    variants: tuple[str, ...] = ()  # of a term in the plural: the forms that its fill may have


def find_spans(
    text: str, orthography: Orthography, terms: Sequence[Span] = (), can_read: Callable[[str], bool] | None = None
) -> list[Span]:
    """In order and without overlap. Neighbours of one kind, such as a first and a last name, make one span.

    A word is also protected if it has a letter that the model lacks, which `can_read` tells.
    """
    without_terms = _blank(text, terms)
    forms = (form for form in find_forms(text) if form[2] != "symbol" or text[form[0]] not in orthography.symbols)
    found: list[tuple[int, int, Kind]] = [
        *(form for form in forms if form[2] != "code" or not _is_prose(text[form[0] : form[1]], orthography)),
        *((start, end, "foreign") for start, end in _foreign(text, orthography)),
        *((start, end, "name") for start, end in (find_unreadable_words(text, can_read) if can_read else ())),
        *((start, end, "name") for start, end in find_names(without_terms, orthography)),
    ]
    in_words = {at for start, end in orthography.odd_words(text) for at in range(start, end)}
    found = [place for place in found if place[2] == "name" or not in_words.issuperset(range(place[0], place[1]))]
    found += ((start, end, "name") for start, end in find_persons(without_terms, orthography))
    spans: list[Span] = []
    # Earliest first, and there the longest: a term wins over a number in it, but not over an address around it.
    for span in sorted([*terms, *(Span(*place, text[place[0] : place[1]]) for place in found)], key=_reading_order):
        last = spans[-1] if spans else None
        if last and span.start < last.end:
            if span.end > last.end and span.kind not in ("term", "name"):  # Its tail must be kept too.
                spans[-1] = last._replace(end=span.end, fill=last.fill + text[last.end : span.end])
        elif last and _belong_together(last, span, gap := text[last.end : span.start], orthography):
            spans[-1] = last._replace(end=span.end, fill=last.fill + gap + span.fill)
        else:
            spans.append(span)
    return spans


def with_titles(spans: Sequence[Span], text: str, orthography: Orthography, target: str) -> list[Span]:
    """A name takes in its title, which may itself have been taken for a name."""
    done: list[Span] = []
    for span in spans:
        if span.kind == "name" and (title := find_title(text, span.start, orthography, target)):
            start, form = title
            if done and done[-1].kind == "name" and done[-1].start == start:
                done.pop()
            if not done or done[-1].end <= start:
                span = Span(start, span.end, "name", form + span.fill)
        done.append(span)
    return done


def mask(text: str, spans: Iterable[Span], start: int = 0, end: int | None = None) -> str:
    """`text[start:end]`, with a slot in the place of each of its spans."""
    parts = []
    for slot, span in zip(SLOTS, spans, strict=False):
        parts += [text[start : span.start], slot]
        start = span.end
    return "".join(parts) + text[start:end]


def _is_prose(code: str, orthography: Orthography) -> bool:
    """mid-1990s and under-21 only look like identifiers. Their numbers are found by themselves."""
    parts = orthography.knows_names and _WORDS_AND_NUMBERS.fullmatch(code)
    return bool(
        parts and all(orthography.usual(word).islower() and orthography.knows(word) for word in parts.captures(1))
    )


def _blank(text: str, terms: Sequence[Span]) -> str:
    """So that a term is not swallowed by the name beside it."""
    if not terms:
        return text
    characters = list(text)
    for term in terms:
        characters[term.start : term.end] = "_" * (term.end - term.start)
    return "".join(characters)


def _reading_order(span: Span) -> tuple[int, int]:
    return span.start, -span.end


def _belong_together(first: Span, second: Span, gap: str, orthography: Orthography) -> bool:
    if TAG in (first.fill, second.fill) or "term" in (first.kind, second.kind):
        return False
    if "symbol" in (first.kind, second.kind) and first.kind != second.kind:
        return False
    if orthography.knows_names and gap and first.kind == "number" and not regex.match(r"\d{3}\b", second.fill):
        return False  # "In 2010 25 came" has two numbers, which a model that sees them will part.
    return not gap or (first.kind == second.kind != "code" and gap in (" ", "-", "\u00a0", "\u202f"))


def _foreign(text: str, orthography: Orthography) -> Iterator[Range]:
    """Runs of letters in a script that the model never saw."""
    if text.isascii() and "LATIN" in orthography.scripts:
        return
    for word in regex.finditer(r"\p{L}[\p{L}\p{M}\u200c\u200d]*", text):
        start = word.start()
        for foreign, run in groupby(regex.findall(r"\X", word[0]), lambda letter: _is_foreign(letter[0], orthography)):
            letters = "".join(run)
            if foreign:
                yield start, start + len(letters)
            start += len(letters)


def _is_foreign(letter: str, orthography: Orthography) -> bool:
    return script(letter) not in (*orthography.scripts, "MODIFIER", "IDEOGRAPHIC")
