"""Terms whose translation is the user's to decide."""

import unicodedata
from collections.abc import Iterable, Iterator

import regex

from dragoman.languages import CAPITAL_NOUNS, primary
from dragoman.text.nouns import head_of, plurals
from dragoman.text.spans import Span
from dragoman.text.words import WORD_OR_SIGN

_Entries = dict[tuple[str, ...], dict[str, tuple[str, str]]]  # by folded words and by spelling: a term, its translation

# An English word in -s may as well be a verb. These lists are model-written.
_NO_PLURALS = {"news", "goods", "means", "thanks", "does", "series", "besides", "towards", "sometimes"}
_BEFORE_VERBS = regex.compile("he|she|it|who|which|also|always|never|often|usually")
_AFTER_VERBS = regex.compile("the|an?|my|your|his|her|its|our|their|me|you|him|it|us|them")
_BEFORE_NOUNS = regex.compile(
    r"the|these|those|my|your|his|her|its|our|their|s|some|any|all|no|many|both|several|other|new|old|two|three|\d+"
    r"|of|for|with|in|on|to|from|"
)
_AFTER_NOUNS = regex.compile(r"are|were|have|do|of|can|will|must|may|\W*")
_LIKE_AN_INFINITIVE = regex.compile(r"(?:se |s['’])|\S*(?:[aei]re?|[dt]re|r[sm][ei])(?: |$)")


class Glossary:
    def __init__(self, entries: Iterable[tuple[str, str]]) -> None:
        """A term with no translation, or with itself as one, is left as the text has it."""
        self._terms = [(term, "" if translation == term else translation) for term, translation in entries]
        self._by_language: dict[str, tuple[_Entries, list[int]]] = {}

    def find(self, text: str, languages: tuple[str, str] = ("", "")) -> list[Span]:
        """Matches of whole words. Of two that overlap, the longer wins. With `languages`, plurals match too."""
        taken: set[int] = set()
        spans = []
        for span in sorted(self._matches(text, languages), key=lambda span: span.start - span.end):
            if taken.isdisjoint(range(span.start, span.end)):
                taken.update(range(span.start, span.end))
                spans.append(span)
        return spans

    def _matches(self, text: str, languages: tuple[str, str]) -> Iterator[Span]:
        found = list(WORD_OR_SIGN.finditer(text)) if self._terms else []
        words = tuple(_fold(word[0]) for word in found)
        entries, lengths = self._spellings(languages[0])
        for length in lengths:
            for first in range(len(words) - length + 1):
                if not (spellings := entries.get(words[first : first + length])):
                    continue
                start, last = found[first].start(), first + length - 1
                written = text[start : found[last].end()]
                around = words[first - 1] if first else "", words[last], "".join(words[last + 1 : last + 2])
                for spelling, entry in _fitting(spellings, written):
                    if spelling == entry[0] or _is_plural(entry[1], languages, *around):
                        yield _span(start, written, spelling, entry, languages[1])
                        break

    def _spellings(self, language: str) -> tuple[_Entries, list[int]]:
        """And how many words they have. A plural that the glossary lists itself comes before one made by rule."""
        if language not in self._by_language:
            entries: _Entries = {}
            inflected = [
                (form, entry)
                for entry in self._terms
                if entry[1] and len(entry[0]) > 2
                for form in plurals(entry[0], language)
            ]
            for spelling, entry in [*((entry[0], entry) for entry in self._terms), *inflected]:
                if words := tuple(map(_fold, WORD_OR_SIGN.findall(spelling))):
                    entries.setdefault(words, {}).setdefault(spelling, entry)
            self._by_language[language] = entries, sorted({len(words) for words in entries}, reverse=True)
        return self._by_language[language]


def _fold(word: str) -> str:
    return unicodedata.normalize("NFC", word).casefold().replace("’", "'")


def _fitting(spellings: dict[str, tuple[str, str]], written: str) -> list[tuple[str, tuple[str, str]]]:
    """A term matches with more capitals than it has, but not with fewer: "IT" is no entry for "It"."""
    return [
        (spelling, entry)
        for spelling, entry in sorted(spellings.items(), key=lambda item: (item[0] != item[1][0], item[0] != written))
        if not any(own.isupper() and given.islower() for own, given in zip(spelling, written, strict=False))
    ]


def _is_plural(translation: str, languages: tuple[str, str], before: str, last: str, after: str) -> bool:
    """Whether a term that is spelt like its plural is one, and so a noun."""
    if primary(languages[1]) in CAPITAL_NOUNS and head_of(translation, languages[1]).islower():
        return False
    if primary(languages[0]) != "en":
        return True
    if last in _NO_PLURALS or _BEFORE_VERBS.fullmatch(before):
        return False
    is_doubtful = _AFTER_VERBS.fullmatch(after) or (translation[0].islower() and _LIKE_AN_INFINITIVE.match(translation))
    return not is_doubtful or bool(_BEFORE_NOUNS.fullmatch(before) or _AFTER_NOUNS.fullmatch(after))


def _span(start: int, written: str, spelling: str, entry: tuple[str, str], target: str) -> Span:
    term, translation = entry
    if not translation:
        return Span(start, start + len(written), "term", written)
    forms = [translation] if spelling == term else plurals(translation, target) or [translation]
    if written.isupper() and not spelling.isupper():
        forms = [form.upper() for form in forms]
    elif written[0].isupper() and spelling[0].islower():
        forms = [regex.sub(r"^\p{Ll}", lambda letter: letter[0].upper(), form) for form in forms]
    variants = () if spelling == term else tuple(forms)
    return Span(start, start + len(written), "term", forms[0], spelling, entry=entry, variants=variants)
