"""The translation addresses its reader in the register that was asked for."""

from collections.abc import Iterator
from functools import cache

import regex

from dragoman.content import Content, Issue, Problem
from dragoman.content.passages import Formality
from dragoman.languages import LanguagePair

WRONG_REGISTER = Problem("wrong-register", "the translation has {0!r}, which is not {1}", "warning")


def check(source: Content, translation: Content, languages: LanguagePair, wanted: Formality | None) -> Iterator[Issue]:
    """French has only vous for several people, so that is informal too where the source addresses several."""
    found = registers(source.text, translation.text, languages) if wanted else {}
    if found and languages.target.address.formal_is_plural and _first(languages.source.address.several, source.text):
        found.pop("formal", None)
    for register, form in found.items():
        if register != wanted:
            yield WRONG_REGISTER.at((0, len(source.text)), form, wanted)


def registers(source: str, translation: str, languages: LanguagePair) -> dict[Formality, str]:
    """The registers that a translation shows, each with the first form of address that shows it."""
    forms = languages.target.address
    formal, informal = _first(forms.formal, translation), _first(forms.informal, translation)
    if not (formal or informal) and (perhaps := _first(forms.perhaps_formal, translation)):
        own = languages.source.address
        is_addressed = any(_first(pattern, source) for pattern in (own.neutral, own.formal, own.informal))
        formal = perhaps if is_addressed and not _first(own.third_person, source) else ""
    found: dict[Formality, str] = {"formal": formal, "informal": informal}
    return {register: form for register, form in found.items() if form}


def _first(pattern: str, text: str) -> str:
    found = _compiled(pattern).search(text) if pattern else None
    return str(found[0]) if found else ""


_compiled = cache(regex.compile)
