"""The forms of a noun and of the word before it, as far as the rules of thumb in a language's record go."""

from itertools import product

import regex

from dragoman.languages import Language

_UMLAUT = r"(?ri)(?:(?<![aeä])[aou]|a(?=u))(?=u?[^aeiouäöü]*(?:e[lnr])?$)"
_VOWEL, _CONSONANT = r"(?i:[aeiouàâéèêîôœ])\P{Lu}", r"(?i)[\dbcdfgj-np-tvwxz]"


def plurals(term: str, language: Language) -> list[str]:
    """The forms that a term's plural may have, the likeliest first. In a language without rules, there are none."""
    if not language.plurals:
        return []
    words, complement = _divided(term, language)
    if language.noun_first:  # Its adjectives follow suit, and its codes and names do not.
        rest = [_plurals(word, language)[0] if word.islower() else word for word in words[1:]]
        return [" ".join([noun, *rest, *complement]) for noun in _plurals(words[0], language)]
    adjectives = _with_ending(words[:-1], language.adjective_endings[:1], language)[0]
    return [" ".join([*adjectives, noun, *complement]) for noun in _plurals(words[-1], language)]


def case_forms(term: str, language: Language) -> list[str]:
    """The term, and then the term with each ending that its adjectives and its noun may take in a sentence."""
    *before, noun = term.split() or [""]
    endings = language.noun_endings if noun.istitle() else ()
    nouns = [noun, *(noun + ending for ending in endings if ending[0] != noun[-1])]
    forms = product(_with_ending(before, language.adjective_endings, language), nouns)
    return list(dict.fromkeys([term, *(" ".join([*adjectives, noun]) for adjectives, noun in forms)]))


def with_elision(text: str, place: str, phrase: str, language: Language) -> str:
    """The text with the word before a phrase fitted to its first sound: de Tom and d'Anne, a cat and an owl.

    `place` is what stands for the phrase in the text: a marker, or the phrase itself.
    """
    if not language.before_vowel or (language.unclear_sounds and regex.match(language.unclear_sounds, phrase)):
        return text
    is_vowel, is_consonant = (regex.match(sound, phrase) for sound in (_VOWEL, _CONSONANT))
    rules = language.before_consonant if is_consonant else language.before_vowel if is_vowel else {}
    pieces = text.split(place)
    for at in range(len(pieces) - 1):
        for word, changed in () if pieces[at + 1][:1].isalnum() else rules.items():
            pieces[at] = regex.sub(rf"(?r)(?<!-){word}$", changed, pieces[at], count=1)
    return place.join(pieces)


def is_unlikely_before(text: str, language: Language) -> bool:
    """Whether a text ends in a determiner and a noun whose ending is that of another gender: le bagnole."""
    return any(
        regex.search(rf"\b(?i:{before}) \p{{L}}*(?:{ending})$", text) for ending, before in language.genders.items()
    )


def _with_ending(words: list[str], endings: tuple[str, ...], language: Language) -> list[list[str]]:
    """The words before a noun, once for each ending, which all the adjectives among them take."""
    old = rf"(?<=^\p{{Ll}}{{3,}})(?:{'|'.join(language.adjective_endings)})$"
    return [[regex.sub(old, ending, word, count=1) for word in words] for ending in endings] or [words]


def _divided(term: str, language: Language) -> tuple[list[str], list[str]]:
    """A term's noun with its adjectives, and its complement."""
    words = term.split() or [""]
    starts = (at for at, word in enumerate(words) if at and regex.fullmatch(language.complements, word))
    return words[: (at := next(starts, len(words)))], words[at:]


def _plurals(word: str, language: Language) -> list[str]:
    if not word[-1:].islower():
        return [word + "s" * (language.title_case and word.isupper())]  # APIs
    for ending, _, replacements in (rule.rpartition("=") for rule in language.plurals.split()):
        if found := regex.search(f"(?i){ending}$", word):
            stem, raised = word[: found.start()], regex.sub(_UMLAUT, _with_umlaut, word, count=1)
            forms = (raised + new[1:] if new[:1] == "¨" else stem + new for new in replacements.split(","))
            return list(dict.fromkeys(forms))
    return [word]


def _with_umlaut(vowel: regex.Match[str]) -> str:
    return str(vowel[0].translate(str.maketrans("aouAOU", "äöüÄÖÜ")))
