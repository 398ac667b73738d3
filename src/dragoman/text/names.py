"""People's names, told by the words around them: Mark in "Hi Mark," is no mark, though Save in "click Save" is a verb.

The cues and the lists are those of the text's language. Where its record has none, no name is found.

English has the given names and the 2,000 commonest surnames of the 1990 US Census. One that is more often a word or a
place, such as Chad, is left to the model.
"""

from collections.abc import Iterator
from functools import cache, lru_cache
from importlib.resources import files
from typing import NamedTuple

import regex

from dragoman.content import Range
from dragoman.languages import Language
from dragoman.languages.record import NameCues
from dragoman.text.dates import find_dates
from dragoman.text.words import one_of

OPENING = regex.compile(r"""(?r)(?:^|[\n\t.!?:"“„«(•*–—-])\W{0,9}""")
"""What stands before a word that has a capital whatever it is."""

_WORD = r"(?:[OD]['’])?\p{Lu}\p{Ll}[\p{L}\p{M}]*+(?:-\p{Lu}\p{Ll}+)?"
_CAPITALISED = regex.compile(r"(?<![\w'’])\p{Lu}\p{Ll}++(?!\w|['’]t\b)")


class Person(NamedTuple):
    """A name in a text."""

    start: int
    end: int
    is_sure: bool = True  # or else it may be a word or a place, as in "for Chad" and "from Church"


@lru_cache(maxsize=512)
def find_persons(text: str, language: Language) -> tuple[Person, ...]:
    """The names of people in a text, in order and without overlap."""
    introduced = "" if text[1:].islower() else _introduced(language)
    found = [Person(*name.span("name")) for name in _compiled(introduced).finditer(text)] if introduced else []
    found += _listed_persons(text, language.name_cues) if language.name_cues else ()
    dates = find_dates(text, language) if found else ()
    found = [person for person in found if not any(date.start <= person.start < date.end for date in dates)]
    persons: list[Person] = []
    for person in sorted(found, key=lambda person: (person.start, -person.end, not person.is_sure)):
        if not persons or person.start >= persons[-1].end:
            persons.append(person)
    return tuple(persons)


def find_signatures(text: str, before: str, breaks: set[int], language: Language) -> Iterator[Range]:
    """The names that have a line to themselves under a closing.

    `before` is the passage before this text, and `breaks` are the offsets of line breaks that are codes.
    """
    if not language.closings or not (before or breaks or "\n" in text):
        return
    lines = (
        "".join("\n" if at + 1 in breaks and sign == " " else sign for at, sign in enumerate(text)) if breaks else text
    )
    opening = before[-60:] + "\n"
    closing = rf"^[^\n.]{{0,30}}\b(?i:{language.closings})[,!]? *\r?\n\s*{_name(language)} *\r?$"
    for found in regex.finditer(closing, opening + lines, regex.MULTILINE):
        if found.start("name") >= len(opening):
            yield found.start("name") - len(opening), found.end("name") - len(opening)


def may_be_a_closing(text: str, language: Language) -> bool:
    """Whether the text ends as the closing of a letter does, so that a name after it would be a signature."""
    return bool(language.closings and _compiled(rf"(?r)\b(?i:{language.closings})[,!]? *").match(text[-60:]))


def is_given_name(word: str, language: Language) -> bool:
    """Whether the language's list has it, and it is not far more often a word."""
    cues = language.name_cues
    return bool(cues and word in _listed(cues.given_names) and word not in cues.mostly_words)


def acts_as_a_person(text: str, start: int, language: Language) -> bool:
    """Whether the words round the one that starts there show that it is a person's name: "I met Mark"."""
    return bool(language.name_cues and _compiled(language.name_cues.person).match(text, start))


def is_label(text: str, start: int, language: Language) -> bool:
    """Whether the capitalised word there is a part of a program, as in "click Save As" and "the Settings menu"."""
    return bool(language.name_cues and _compiled(language.name_cues.label).match(text, start))


def _name(language: Language) -> str:
    """A pattern for up to three capitalised words that are no title or role."""
    word = rf"(?!(?:{language.roles or '(?!)'}|{language.titles or '(?!)'})s?\b){_WORD}"
    return rf"(?P<name>{word}(?: (?:\p{{Lu}}\. )?{word}){{0,2}})"


@cache
def _introduced(language: Language) -> str:
    """A pattern for a name after a title or a greeting. Where nouns have capitals, a title may be an ordinary noun."""
    cues = [rf"\b(?:{language.titles})\.? (?:\p{{Lu}}\. ?)*{_name(language)}"] * bool(language.titles)
    cues += [rf"\b(?:{language.greetings}),? {_name(language)}(?= *(?:[,.!:;]|$))"] * bool(language.greetings)
    if language.capital_nouns:
        determiner = one_of(form for forms in language.determiners for form in forms)
        cues = [rf"(?<!\b(?i:{determiner}) ){cue}" for cue in cues]
    return "|".join(cues)


@cache
def _listed(file: str) -> frozenset[str]:
    lines = files("dragoman.languages").joinpath(file).read_text(encoding="utf-8").splitlines()
    return frozenset(" ".join(line for line in lines if not line.startswith("#")).split())


def _listed_persons(text: str, cues: NameCues) -> Iterator[Person]:
    given, surnames = _listed(cues.given_names), _listed(cues.surnames)
    for word in _CAPITALISED.finditer(text):
        name = word[0]
        if not (name in given or name in surnames or name in cues.also_places) or _has(cues.translated, word):
            continue
        following = _CAPITALISED.match(text, word.end() + 1) if text.startswith(" ", word.end()) else None
        has_surname = following and following[0] in surnames and following[0] not in cues.mostly_words
        if following and has_surname and name in given and name not in cues.mostly_words:
            yield Person(word.start(), following.end())
        elif (is_sure := _is_person(word, name in given, cues)) is not None:
            yield Person(word.start(), word.end(), is_sure)


def _is_person(word: regex.Match[str], is_given: bool, cues: NameCues) -> bool | None:
    """True if a listed name is a person's there, False if it may be, and None if it is not."""
    name, text = word[0], word.string
    is_rarely_one = name in cues.mostly_words or name in cues.also_places
    opens = bool(OPENING.match(text, max(word.start() - 12, 0), word.start())) if word.start() else True
    if _has(cues.person, word) and not (opens and name in cues.mostly_words and not is_given):
        return True
    if is_given and not is_rarely_one and name not in cues.also_words:
        return True if _has(cues.subject, word) or not _has(cues.thing, word) or opens else None
    if _has(cues.thing, word) or _has(cues.label, word):
        return None
    if is_rarely_one:
        is_heading = not regex.search(r"[.!?]\W*$", text)
        return None if opens or is_heading or _has(cues.place, word) else False
    if opens:
        return True if is_given and (_has(cues.subject, word) or text.strip() == name) else None
    return True if is_given or not _has(cues.place, word) else None


def _has(cue: str, word: regex.Match[str]) -> bool:
    return bool(_compiled(cue).match(word.string, word.start()))


@cache
def _compiled(cue: str) -> regex.Pattern[str]:
    """Compiled when first needed, for a quick start."""
    return regex.compile(cue)
