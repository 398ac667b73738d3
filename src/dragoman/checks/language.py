"""The translation is in the language that was asked for."""

from collections.abc import Iterator
from functools import cache

import regex

from dragoman.content import Content, Issue, Problem
from dragoman.languages import LanguagePair, name_of, script_of
from dragoman.text.identification import identifier, label_of
from dragoman.text.words import LETTERS

WRONG_LANGUAGE = Problem("wrong-language", "the model seems to have written {0}, and not {1}", confidence=0.1)

LEAST_WORDS, LEAST_LETTERS = 3, 12  # Fewer say too little of their language.
ODDS = 300  # against the target language, from which another is taken to have been written
SURE = 0.5  # the least chance of that other

_SCRIPTS = {"Hans": ["Han"], "Hant": ["Han"], "Jpan": ["Han", "Hiragana", "Katakana"], "Kore": ["Hangul", "Han"]}


def check(source: Content, translation: Content, languages: LanguagePair) -> Iterator[Issue]:
    """Only the words that the source and its terms lack count, since names and titles may stay as they are."""
    target, given = languages.target, " ".join([source.text, *(term.translation for term in source.terms)]).lower()
    known = set(LETTERS.findall(given))
    new = [word for word in LETTERS.findall(translation.text) if word.lower() not in known]
    letters, whole, wanted = "".join(new), (0, len(source.text)), name_of(target.code)
    if own := _letters_of(script_of(target.code)):
        strange = set(regex.findall(r"[^\p{Latin}\p{Common}\p{Inherited}\p{Greek}]", own.sub("", letters).lower()))
        if len(strange - set(given)) > 1 or (len(letters) >= LEAST_LETTERS and not own.search(translation.text)):
            yield WRONG_LANGUAGE.at(whole, "another script", f"that of {wanted}")
            return
    if len(new) < LEAST_WORDS or len(letters) < LEAST_LETTERS or not label_of(target.code):
        return
    chances = dict(identifier().rank(translation.text))
    accepted = {label_of(code) for code in (target.code, *target.relatives)}
    likeliest = max(chances, key=chances.__getitem__)
    if chances[likeliest] > max(SURE, ODDS * sum(chances[label] for label in accepted if label)):
        yield WRONG_LANGUAGE.at(whole, name_of(likeliest), wanted)


@cache
def _letters_of(script: str) -> regex.Pattern[str] | None:
    """A pattern for a letter of the script that has this ISO code, if Unicode knows it."""
    try:
        return regex.compile("|".join(rf"\p{{Script={name}}}" for name in _SCRIPTS.get(script, [script])))
    except regex.error:
        return None
