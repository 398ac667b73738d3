"""Terms whose translation is the user's to decide."""

import unicodedata
from collections.abc import Iterable, Iterator

import regex

from dragoman.text.spans import Span
from dragoman.text.words import WORD_OR_SIGN


class Glossary:
    def __init__(self, entries: Iterable[tuple[str, str]]) -> None:
        """A term with no translation, or with itself as one, is left as the text has it."""
        self._entries: dict[tuple[str, ...], dict[str, str]] = {}
        for term, translation in entries:
            if words := tuple(map(_fold, WORD_OR_SIGN.findall(term))):
                self._entries.setdefault(words, {}).setdefault(term, "" if translation == term else translation)
        self._lengths = sorted({len(words) for words in self._entries}, reverse=True)

    def find(self, text: str, languages: tuple[str, str] = ("", "")) -> list[Span]:
        """Matches of whole words. Of two that overlap, the longer wins."""
        taken: set[int] = set()
        spans = []
        for span in sorted(self._matches(text), key=lambda span: span.start - span.end):
            if taken.isdisjoint(range(span.start, span.end)):
                taken.update(range(span.start, span.end))
                spans.append(span)
        return spans

    def _matches(self, text: str) -> Iterator[Span]:
        found = list(WORD_OR_SIGN.finditer(text)) if self._entries else []
        words = tuple(_fold(word[0]) for word in found)
        for length in self._lengths:
            for first in range(len(words) - length + 1):
                if spellings := self._entries.get(words[first : first + length]):
                    start, end = found[first].start(), found[first + length - 1].end()
                    if (fill := _translate(text[start:end], spellings)) is not None:
                        yield Span(start, end, "term", fill)


def _fold(word: str) -> str:
    return unicodedata.normalize("NFC", word).casefold().replace("’", "'")


def _translate(written: str, spellings: dict[str, str]) -> str | None:
    """A term matches with more capitals than it has, but not with fewer: "IT" is no entry for "It"."""
    if written in spellings:
        return spellings[written] or written
    for term, translation in spellings.items():
        if any(own.isupper() and given.islower() for own, given in zip(term, written, strict=False)):
            continue
        if not translation:
            return written
        if written.isupper() and not term.isupper():
            return translation.upper()
        if written[0].isupper() and term[0].islower():
            return regex.sub(r"^\p{Ll}", lambda letter: letter[0].upper(), translation)
        return translation
    return None
