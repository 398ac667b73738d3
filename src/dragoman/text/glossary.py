"""Terms whose translation is the user's to decide."""

import unicodedata
from collections.abc import Iterable, Iterator, Sequence

import regex

from dragoman.content import Content, Edit, Term
from dragoman.languages import Language, LanguagePair
from dragoman.text.inflection import case_forms, plurals
from dragoman.text.words import CLINGING, capitalise, upper

_Entries = dict[tuple[str, ...], dict[str, tuple[str, str]]]  # by folded words and by spelling: a term, its translation
# A Korean term has its particle attached, so each syllable counts as a word.
_WORD = regex.compile(rf"[{CLINGING}]\p{{M}}*|[^\W{CLINGING}]+|\S")


class Glossary:
    """A list of terms with their translations, which finds them in a text."""

    def __init__(self, entries: Iterable[tuple[str, str]] = ()) -> None:
        """A term with no translation, or with itself as one, is left as the text has it."""
        self.entries = [(term, "" if translation == term else translation) for term, translation in entries]
        self._by_language: dict[Language, tuple[_Entries, list[int]]] = {}

    def find(self, text: str, languages: LanguagePair) -> Iterator[Term]:
        """Every match of whole words, or of their plural. Matches may overlap. One to be kept has no translation."""
        return (match for _, match in self.matches(text, languages))

    def matches(self, text: str, languages: LanguagePair) -> Iterator[tuple[str, Term]]:
        """The matches of `find`, each after its term as the glossary spells it."""
        if not self.entries:
            return
        found = list(_WORD.finditer(text))
        words = tuple(_fold(word[0]) for word in found)
        entries, lengths = self._spellings(languages.source)
        for length in lengths:
            for first in range(len(words) - length + 1):
                if not (spellings := entries.get(words[first : first + length])):
                    continue
                start, last = found[first].start(), found[first + length - 1]
                written = text[start : last.end()]
                for spelling, (term, translation) in _fitting(spellings, written):
                    if _is_noun_for_a_verb(found[first], translation, languages):
                        continue
                    if spelling == term or _is_plural(last, translation, languages):
                        is_loan = spelling != term and translation.lower() == term.lower()  # It keeps its plural: Jobs.
                        form = translation[:1] + spelling[1:] if is_loan else translation
                        cased = _in_case_of(written, spelling, form, languages.target)
                        yield term, Term(start, last.end(), cased, spelling != term and not is_loan)
                        break

    def _spellings(self, language: Language) -> tuple[_Entries, list[int]]:
        """The terms and their plurals, and how many words those have. A listed plural comes before one made by rule."""
        if language not in self._by_language:
            entries: _Entries = {}
            translated = (entry for entry in self.entries if entry[1] and len(entry[0]) > 2)
            inflected = [(form, entry) for entry in translated for form in plurals(entry[0], language)]
            for spelling, entry in [*((entry[0], entry) for entry in self.entries), *inflected]:
                if words := tuple(map(_fold, _WORD.findall(spelling))):
                    entries.setdefault(words, {}).setdefault(spelling, entry)
            self._by_language[language] = entries, sorted({len(words) for words in entries}, reverse=True)
        return self._by_language[language]


def forms_of(term: Term, language: Language) -> list[str]:
    """The forms that a term's translation may take in its sentence, the likeliest first."""
    numbered = (plurals(term.translation, language) if term.is_plural else []) or [term.translation]
    return list(dict.fromkeys([*numbered, *(form for base in numbered for form in case_forms(base, language))]))


def with_terms_translated(content: Content, terms: Sequence[Term], language: Language) -> Content:
    """The source with the translation of each of those terms in its place."""
    return content.edited([Edit(term.start, term.end, forms_of(term, language)[0]) for term in terms])


def _fold(word: str) -> str:
    return unicodedata.normalize("NFC", word).casefold().replace("’", "'")


def _fitting(spellings: dict[str, tuple[str, str]], written: str) -> list[tuple[str, tuple[str, str]]]:
    """A term matches with more capitals than it has, but not with fewer: "IT" is no entry for "It"."""
    return [
        (spelling, entry)
        for spelling, entry in sorted(spellings.items(), key=lambda item: (item[0] != item[1][0], item[0] != written))
        if not any(listed.isupper() and given.islower() for listed, given in zip(spelling, written, strict=False))
    ]


def _is_noun_for_a_verb(word: regex.Match[str], translation: str, languages: LanguagePair) -> bool:
    """Whether the glossary has a noun, by its capital, where the text has a verb: Kundendienst, for "we support"."""
    cues = languages.source.before_verbs
    is_noun = languages.target.capital_nouns and translation.rpartition(" ")[2].istitle()
    is_small = word[0].islower() and word.string[word.end() : word.end() + 1] != "-"
    return bool(cues and is_noun and is_small and regex.match(rf"(?ri)\b(?:{cues}) ", word.string, endpos=word.start()))


def _is_plural(word: regex.Match[str], translation: str, languages: LanguagePair) -> bool:
    """Whether a word that is spelt like a term's plural is one. If it is a verb, the glossary does not mean it."""
    if languages.target.capital_nouns and translation.islower():
        return False

    def has(cue: str) -> bool:
        return bool(cue and regex.match(f"(?i){cue}", word.string, pos=word.start()))

    infinitives, surely_plural = languages.target.infinitives, languages.source.surely_plural
    may_be_a_verb = infinitives and surely_plural and translation.islower() and regex.match(infinitives, translation)
    return not has(languages.source.not_plural) and (not may_be_a_verb or has(surely_plural))


def _in_case_of(written: str, spelling: str, translation: str, language: Language) -> str:
    """The translation, with the capitals that the text has added to the term."""
    if written.isupper() and not spelling.isupper():
        return upper(translation, language)
    return capitalise(translation, language) if written[0].isupper() and spelling[0].islower() else translation
