"""French drops the vowel of de, le, la and que before another, and only then."""

from collections.abc import Iterable

import regex

from dragoman.languages import primary

_VOWEL, _CONSONANT = regex.compile("(?i)[aeiouàâéèêîôœ]"), regex.compile(r"(?i)[\dbcdfgj-np-tvwxz]")


def with_elision(text: str, phrases: Iterable[str], language: str) -> str:
    """Mends the word before each of the phrases, which have been put in the place of others."""
    for phrase in phrases if primary(language) == "fr" else ():
        following = rf"(?={regex.escape(phrase)}(?!\w))"
        if _CONSONANT.match(phrase):
            text = regex.sub(rf"\b([DdLl]|[Qq]u)['’]{following}", r"\1e ", text)
        elif _VOWEL.match(phrase) and not phrase.isupper():
            text = regex.sub(rf"\b([Dd](?=e)|[Ll]|[Qq]u(?=e))[ea] {following}", r"\1" + "'’"["’" in text], text)
    return text
