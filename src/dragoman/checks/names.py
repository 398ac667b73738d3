"""A person's name is not translated. It may take an ending, and in another script it is spelt anew."""

from collections.abc import Iterator
from functools import cache
from unicodedata import normalize

from dragoman.content import Content, Issue, Problem
from dragoman.languages import Language, LanguagePair, script_of
from dragoman.text.names import find_persons
from dragoman.text.words import LETTERS, folded

LOST_NAME = Problem("lost-name", "the model lost or changed the name {0!r}")
TRANSLATED_NAME = Problem(
    "translated-name", "the model translated {0!r}, which may be a person's name", "warning", 0.75
)


def check(source: Content, translation: Content, languages: LanguagePair) -> Iterator[Issue]:
    """A name that is a glossary's term is the glossary's affair."""
    if not shares_script(languages):
        return
    for start, end, is_sure in find_persons(source.text, languages.source):
        name = source.text[start:end]
        is_term = any(term.start < end and start < term.end for term in source.terms)
        words = [word for word in name.split() if len(word) > 2] or name.split()
        if not is_term and not all(_has(word, translation.text, languages.target) for word in words):
            yield (LOST_NAME if is_sure else TRANSLATED_NAME).at((start, end), name)


@cache
def shares_script(languages: LanguagePair) -> bool:
    """Whether a name can keep its spelling. Tom is rightly トム."""
    return script_of(languages.source.code) == script_of(languages.target.code) != ""


def _has(word: str, text: str, language: Language) -> bool:
    name = folded(word)
    if not name.isalpha():  # O'Brien
        return name.replace("’", "'")[:-1] in folded(text).replace("’", "'")
    if language.inflects_names:
        return any(other.startswith(name[: max(3, len(name) - 2)]) for other in LETTERS.findall(folded(text)))
    as_spelt = LETTERS.findall(normalize("NFC", text).casefold())  # Gonzalez is not González.
    return any(normalize("NFC", word).casefold() + ending in as_spelt for ending in ("", "s"))
