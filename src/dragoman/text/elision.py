"""The word before a phrase, where it depends on the phrase's first sound: de Tom and d'Anne, a cat and an owl."""

import regex

from dragoman.languages import primary

_VOWEL, _CONSONANT = regex.compile(r"(?i:[aeiouàâéèêîôœ])\P{Lu}"), regex.compile(r"(?i)[\dbcdfgj-np-tvwxz]")

# For each language, what changes before a consonant, and what before a vowel.
_RULES = {
    "fr": (
        {r"\b([DdLl]|[Qq]u)['’]": r"\1e ", r"\b([Cc])et ": r"\1e "},
        {
            r"\b([Dd](?=e)|[Ll]|[Qq]u(?=e))[ea] ": r"\1'",
            r"\b([Dd])u ": r"\1e l'",
            r"\bau ": "à l'",
            r"\b([Cc])e ": r"\1et ",
            r"\b([MmTtSs])a ": r"\1on ",
            r"\b([Nn]ouv|[Bb])eau ": r"\1el ",
        },
    ),
    "en": ({r"\b([Aa])n ": r"\1 "}, {r"\b([Aa]) ": r"\1n "}),
}
_LIKE_A_CONSONANT = regex.compile("(?i)uni|us[aeu]|uti|eu|on[ec]")


def with_elision(text: str, place: str, phrase: str, language: str) -> str:
    """`place` is what stands for the phrase in the text: a slot, or the phrase itself."""
    before_consonant, before_vowel = _RULES.get(primary(language), ({}, {}))
    if primary(language) == "en" and (_LIKE_A_CONSONANT.match(phrase) or not phrase[1:].islower()):
        return text  # Its spelling does not tell its sound.
    rules = before_consonant if _CONSONANT.match(phrase) else before_vowel if _VOWEL.match(phrase) else {}
    if not rules:
        return text
    pieces = text.split(place)
    for at in range(len(pieces) - 1):
        for word, changed in () if pieces[at + 1][:1].isalnum() else rules.items():
            own = changed.replace("'", "’") if "’" in text else changed
            pieces[at] = regex.sub(rf"(?r)(?<!-){word}$", own, pieces[at], count=1)
    return place.join(pieces)
