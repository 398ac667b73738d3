"""Each glossary term has its translation, in any of its forms: inflected, or as a part of a compound."""

from collections import Counter
from collections.abc import Iterator
from functools import lru_cache

import regex

from dragoman.content import Content, Issue, Problem, Range, Term
from dragoman.languages import Language, LanguagePair
from dragoman.text.inflection import case_forms, plurals
from dragoman.text.words import CLINGING, LETTERS, WORD_OR_SIGN, folded, one_of

LOST_TERM = Problem("lost-term", "the model did not write {0!r} as {1!r}")
PASTED_TERM = Problem(
    "pasted-term", "put in the term {0!r} as the glossary has it; check the words around it", "warning", 0.75
)


def check(source: Content, translation: Content, languages: LanguagePair) -> Iterator[Issue]:
    """A term that stands several times must be there as often, so that none of them has another translation."""
    met: Counter[str] = Counter()
    for term in source.terms:
        places = [
            at
            for at in find_term(term, translation.text, languages.target)
            if not _goes_on(term, at, source, translation)
        ]
        met[term.translation.lower()] += 1
        if len(places) < met[term.translation.lower()]:
            yield LOST_TERM.at((term.start, term.end), source.text[term.start : term.end], term.translation)


def find_term(term: Term, text: str, language: Language) -> list[Range]:
    """The places where a text has the term's translation."""
    return [found.span() for found in _pattern(term.translation, language).finditer(_loosely(text))]


def _loosely(text: str) -> str:
    """The text without capitals and accents, character for character, so that offsets into it still hold."""
    return "".join(plain if len(plain := folded(sign)) == 1 else sign for sign in text)


@lru_cache(maxsize=1024)
def _pattern(translation: str, language: Language) -> regex.Pattern[str]:
    """Any form that the language's rules give, or the stem of each word with a short ending."""

    def any_ending(word: str) -> str:
        if not LETTERS.fullmatch(word) or word.isupper() or len(word) < (4 if language.plurals else 3):
            return str(regex.escape(_loosely(word)))
        if not language.plurals:  # Nothing is known of its endings, which may be long, and may change the stem's end.
            # Arabic and Hebrew write an article or a preposition as a part of the word.
            prefix = r"\p{L}{0,3}" if regex.match(r"[\p{Arabic}\p{Hebrew}]", word) else ""
            opening = _loosely(word)[: max(3, len(word) - 2 - (len(word) > 7))]
            return rf"{prefix}{regex.escape(opening)}[\p{{L}}\p{{M}}]{{0,14}}"
        lost = 1 if len(word) < 6 else 2  # the letters that an ending may replace, if it has a vowel
        stem = regex.sub(rf"(?r)[aeiouy]\p{{L}}{{0,{lost - 1}}}$", "", _loosely(word), count=1)
        is_verb = not language.agreement_endings or regex.match(language.infinitives, word)
        ending = r"\p{L}{0,3}" if is_verb else language.agreement_endings
        return rf"{regex.escape(stem)}\p{{L}}{{0,{len(word) - len(stem)}}}{ending}"

    if regex.search(f"[{CLINGING}]", translation):  # Its particles and endings touch it.
        bare = regex.sub(f"(?:{language.citation_endings or '(?!)'})$", "", translation)
        return regex.compile(r"\s?".join(regex.escape(_loosely(word)) for word in WORD_OR_SIGN.findall(bare)))
    by_rule = one_of(map(_loosely, [*case_forms(translation, language), *plurals(translation, language)]))
    by_stems = r"[\s-]?".join(map(any_ending, WORD_OR_SIGN.findall(translation)))
    forms = f"(?:{by_rule}|{by_stems})"
    if language.compounds and len(translation) > 3 and not translation.isupper():
        return regex.compile(forms)
    letter = rf"[^\W{CLINGING}]"
    return regex.compile(rf"(?<!{letter}){forms}(?!{letter})")


def _goes_on(term: Term, place: Range, source: Content, translation: Content) -> bool:
    """Whether the translation has more of the source's term beside the glossary's: carte de crédit, for carte."""
    words = LETTERS.findall(folded(source.text[term.start : term.end]))
    if len(words) <= len(LETTERS.findall(term.translation)):
        return False
    elsewhere = folded(f"{source.text[: term.start]} {source.text[term.end :]} {term.translation}")
    near = [
        *LETTERS.findall(folded(translation.text[: place[0]]))[-1:],
        *LETTERS.findall(folded(translation.text[place[1] :]))[:2],
    ]
    openings = [word[: 3 + (len(word) > 4)] for word in words if len(word) > 3]
    return any(other.startswith(opening) for opening in openings if opening not in elsewhere for other in near)
