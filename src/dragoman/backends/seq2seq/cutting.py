"""Cuts a text into parts that a model can take: sentences, and the clauses of those that are too long for it.

A sentence that is too long, or has too many slots, is cut with a warning and never truncated.
"""

import math
from bisect import bisect_left
from collections.abc import Iterator, Sequence

import regex

from dragoman.backends.seq2seq.slots import MOST_SLOTS, TAUGHT_SLOTS, Slot, mask, slots_for
from dragoman.backends.seq2seq.unknown_names import may_be_ordinary
from dragoman.bundle import Bundle
from dragoman.content import Content, Issue, Problem, Range
from dragoman.languages import LanguagePair
from dragoman.text.names import find_persons, is_given_name
from dragoman.text.patterns import Form, FormKind
from dragoman.text.sentences import Splitter
from dragoman.text.words import LETTERS

IN_PARTS = Problem(
    "in-parts", "a sentence was too much for the model at once; translated it in {0} parts", "warning", 1.0
)
UNKNOWN_WORD = Problem("unknown-word", "the model does not know {0!r}; copied it, as a name", "warning", 0.75)

CUT_AT_CLAUSES = 0.6  # of the most that the model can take; its translations thin out well before that

_CLAUSE_BOUNDARIES = r"[.!?;:]\s|[。！？；：]|(?<!\d)\s[-–—]+\s(?!,)|—", r",\s|[、，،]"
_ANY_BOUNDARY = *_CLAUSE_BOUNDARIES, r"\s", r"\X"
# Words, parted by spaces, commas, hyphens or inner apostrophes, and one stop: the splitter has nothing to cut or trim.
_PLAIN = regex.compile(r"\p{L}[\p{L}\p{M}]*+(?:(?:,? |['’-])\p{L}[\p{L}\p{M}]*+)*+[.?!]?")


def cut(content: Content, bundle: Bundle, languages: LanguagePair) -> tuple[list[Range], list[Issue]]:
    """The parts, and an issue for each sentence that had to be cut and each doubtful word that will be copied."""
    text = content.text
    is_plain = not content.codes and _PLAIN.fullmatch(text)
    # Looking for slots is slow, and a plain sentence has some only where it has capitals.
    needs_no_slots = is_plain and (bundle.settings.is_published or (" " in text and text[1:].islower()))
    if needs_no_slots and _load_of(text, bundle) <= CUT_AT_CLAUSES:
        return [(0, len(text))], []
    cutter, parts, issues = _Cutter(content, bundle, languages), list[Range](), list[Issue]()
    for sentence in cutter.splitter.sentences():
        clauses = list(cutter.clauses(*sentence))
        issues += () if bundle.settings.is_published else cutter.unknown_words(*sentence)
        issues += [IN_PARTS.at(sentence, len(clauses))] * (len(clauses) > 1)
        parts += clauses
    return parts, issues


class _Cutter:
    """The sentences and the slots of one text."""

    def __init__(self, content: Content, bundle: Bundle, languages: LanguagePair) -> None:
        self._text, self._bundle, self._language = content.text, bundle, languages.source
        self._terms, self._slots = content.terms, slots_for(content, bundle, languages)
        breaks = [at - 1 for at, code in content.codes if code.kind == "mark" and self._opens_sentence(at)]
        kinds: dict[str, FormKind] = {"number": "number", "emoji": "emoji", "symbol": "symbol"}
        forms = (Form(slot.start, slot.end, kinds.get(slot.kind, "code")) for slot in self._slots)
        terms = (Form(term.start, term.end, "code") for term in content.terms)
        self.splitter = Splitter(
            self._text, [*forms, *terms], self._language.code, breaks, bundle.settings.is_published
        )

    def clauses(self, start: int, end: int) -> Iterator[Range]:
        """The sentence in parts that the model can take, each cut as near its middle as a boundary allows."""
        if start >= end:
            return
        slots = self._slots_in(start, end)
        most = MOST_SLOTS if self._bundle.settings.is_published else len(TAUGHT_SLOTS)
        load = math.inf if len(slots) > most else _load_of(mask(self._text, slots, start, end), self._bundle)
        boundaries = _ANY_BOUNDARY if load > 1 else _CLAUSE_BOUNDARIES if load > CUT_AT_CLAUSES else ()
        if not (self._has_words(start, end) and (places := self._places_to_cut(start, end, boundaries))):
            yield start, end
            return
        middle = min(places, key=lambda place: abs(2 * place - start - end))
        yield from self.clauses(*self.splitter.trim(start, middle))
        yield from self.clauses(*self.splitter.trim(middle, end))

    def unknown_words(self, start: int, end: int) -> Iterator[Issue]:
        """The words that are copied as names, with nothing but a capital to say that they are."""
        slots, sentence, orthography = (
            self._slots_in(start, end),
            self._text[start:end],
            self._bundle.source_orthography,
        )
        for slot in (slot for slot in slots if slot.kind == "name" and slot.fill == self._text[slot.start : slot.end]):
            if self._has_words(start, end):
                is_doubtful = not orthography.capital_nouns and may_be_ordinary(
                    sentence, slot.start - start, orthography, self._language
                )
            else:
                is_last_line = (
                    regex.match(r"(?<=[.,!?] *\r?\n\s*)", self._text, pos=start) and not self._text[end:].strip()
                )
                is_doubtful = len(slots) == 1 and not is_last_line
            if is_doubtful and not is_given_name(slot.fill.split()[0], self._language):
                persons = (start + person.start for person in find_persons(sentence, self._language) if person.is_sure)
                if not any(slot.start <= at < slot.end for at in persons):
                    yield UNKNOWN_WORD.at(slot[:2], slot.fill)

    def _slots_in(self, start: int, end: int) -> Sequence[Slot]:
        return self._slots[bisect_left(self._slots, (start,)) : bisect_left(self._slots, (end,))]

    def _has_words(self, start: int, end: int) -> bool:
        """Whether there is a letter outside the slots."""
        for slot in self._slots_in(start, end):
            if LETTERS.search(self._text, start, slot.start) or slot.kind == "words":
                return True
            start = slot.end
        return bool(LETTERS.search(self._text, start, end))

    def _places_to_cut(self, start: int, end: int, boundaries: Sequence[str]) -> list[int]:
        """Those of the best kind that are not near an end."""
        for margin in ((end - start) // 8, 0)[: 1 + (boundaries is _ANY_BOUNDARY)]:
            for boundary in boundaries:
                ends = (found.end() for found in regex.finditer(boundary, self._text, pos=start, endpos=end))
                if places := [at for at in ends if start + margin < at < end - margin and self._is_free(at)]:
                    return places
        return []

    def _is_free(self, offset: int) -> bool:
        """Whether the offset is inside no slot and no term."""
        for ranges in self._slots, self._terms:
            if (before := bisect_left(ranges, (offset,))) and offset < ranges[before - 1].end:
                return False
        return True

    def _opens_sentence(self, offset: int) -> bool:
        """Whether an ordinary word has a capital after a line break, as in a list or a song."""
        word, after_space = LETTERS.match(self._text, offset), self._text.endswith(" ", 0, offset)
        return bool(
            word and after_space and word[0].istitle() and self._bundle.source_orthography.usual(word[0]).islower()
        )


def _load_of(masked: str, bundle: Bundle) -> float:
    """The text's length, as a share of the most that the model can take."""
    longest = bundle.manifest.longest_source
    if len(masked) > 40 * longest:
        return math.inf
    if len(masked.encode()) < 1.5 * longest:  # Too short to be worth tokenising.
        return 0.0
    # Capitals take many more tokens than the plain text that the model will be given.
    plain = masked.lower() if masked.isupper() or masked.istitle() else masked
    return len(bundle.vocabulary.source.encode([plain])[0]) / longest
