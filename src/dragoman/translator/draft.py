"""A text taken apart into sentences and what lies between them, and put together again once they are translated."""

import copy
import math
from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import partial
from typing import NamedTuple, Self

import regex

from dragoman.bundle import Bundle
from dragoman.languages import UNSPACED
from dragoman.memory import Match, Memory
from dragoman.text.facts import with_facts
from dragoman.text.icu import CHOICE
from dragoman.text.listed_names import is_given_name, keeps_names, possible_names, with_listed_names
from dragoman.text.markup import Tag
from dragoman.text.names import may_be_ordinary
from dragoman.text.numbers import as_quantities
from dragoman.text.persons import find_persons, is_title_or_signature
from dragoman.text.quotations import has_typographic_marks, with_own_marks
from dragoman.text.sentences import CUT_AT_CLAUSES, LINE, NOTE_MARK, Splitter
from dragoman.text.spans import SLOT, SLOTS, TAUGHT_SLOTS, Span, find_spans, mask, with_titles
from dragoman.text.tags import Alignment, Block, Word
from dragoman.text.words import LETTERS, WORD, Range, phrases_between
from dragoman.translator.lookup import Lookup, tag_spans, trimmed
from dragoman.translator.sentence import Candidate, Sentence
from dragoman.translator.word_links import Links, Phrases

SPAN_WEIGHT = 10.0  # A span's place in the output is known, so it outvotes any guess at the words around it.

_FOOTNOTED = regex.compile(r"\p{L}\p{Ll}{2,}(\d{1,3})")
_OPENS_SPACED = regex.compile(rf"(?![{UNSPACED}])[\w{SLOTS}]")
# Words, parted by spaces, commas, hyphens or inner apostrophes, and one stop: the splitter has nothing to cut or trim.
_PLAIN = regex.compile(r"\p{L}[\p{L}\p{M}]*+(?:(?:,? |['’-])\p{L}[\p{L}\p{M}]*+)*+\p{Sentence_Terminal}?")


class Part(NamedTuple):
    source: Range
    sentence: Sentence | None  # None where the source is copied
    spans: Sequence[Span]


class Draft:
    def __init__(
        self,
        text: str,
        bundle: Bundle,
        terms: Sequence[Span],
        memory: Memory,
        tags: Sequence[tuple[int, Tag]] = (),
        local_numbers: bool = False,
        context: str = "",
        known: Sequence[Span] = (),
    ) -> None:
        """`context` chooses among the memory's targets. `known` are spans of kind "memory" that the caller found."""
        self.text, self._bundle = text, bundle
        self.warnings: list[str] = []
        self.parts: list[Part] = []
        self._tags_at = tags_at = {offset for offset, _ in tags}
        is_published = bundle.settings.is_published
        spans = find_spans(text, bundle.source_orthography, terms, bundle.vocabulary.can_read if is_published else None)
        spans = as_quantities(spans, text, local_numbers)
        source, target = bundle.direction.source, bundle.direction.target
        spans = with_facts(spans, text, (source, target), is_published)
        self._keeps_names = keeps_names(source, target, bundle.target_orthography)
        if self._keeps_names:
            spans = with_listed_names(spans, text, bundle.source_orthography, target)
        spans = with_titles(spans, text, bundle.source_orthography, target)
        spans = [_in_known_form(_less_footnote(span, tags_at), bundle) for span in spans]
        curly = any(mark in text for mark in "‘’“”«")
        self._changes_marks = has_typographic_marks(text)
        self.remembered: list[Sentence] = []  # matches in the memory that have tags to place
        self.lookup = Lookup(text, spans, bundle, memory, context, local_numbers)
        self.matches: dict[int, Match] = self.lookup.matches  # of the spans that the memory answered, by their starts
        if not (spans or tags or memory or known) and self._is_one_plain_sentence():  # Splitting is slow.
            self.sentences = [Sentence(text, spans, curly)]
            self.parts.append(Part((0, len(text)), self.sentences[0], spans))
            return

        breaks = [offset - 1 for offset, tag in tags if tag.kind == "mark" and self._opens_sentence(offset)]
        split = partial(Splitter, text, language=source, breaks=breaks, whole=is_published)
        self._splitter = split(spans)
        self._take(known, split)
        if memory:
            self._take(self._answered(line.span() for line in LINE.finditer(text)), split)
            self._take(self._answered(self._splitter.sentences()), split)

        position = 0
        for sentence in self._splitter.sentences():
            clauses = list(self._splitter.cut(*sentence, self._load))
            for word in () if is_published else self._unknown_words(*sentence, has_words=bool(clauses)):
                self.warnings.append(f"the model does not know {word!r}; copied it, as a name")
            if len(clauses) > 1:
                self.warnings.append(
                    f"a sentence was too much for the model at once; translated it in {len(clauses)} parts"
                )
            for start, end in clauses:
                self._copy(position, start)
                inside = self._splitter.spans_in(start, end)
                self.parts.append(Part((start, end), Sentence(mask(text, inside, start, end), inside, curly), inside))
                position = end
        self._copy(position, len(text))
        if any(span.kind == "code" and CHOICE.match(span.fill) for span in self._splitter.spans):
            self.warnings.append(
                "copied an ICU plural or choice untranslated; those of a PO, XLIFF or app file are translated"
            )
        self.sentences = [part.sentence for part in self.parts if part.sentence and not part.sentence.candidates]

    def assemble(self, rank: int = 0, links: Mapping[Sentence, Links] | None = None) -> Alignment:
        """The translation from each sentence's candidate of that rank; with `links`, its words' origins too."""
        done = Alignment(self.text, "", [], [], [])
        pieces: list[str] = []
        length, abutting = 0, False
        for (start, end), sentence, spans in self.parts:
            if sentence is None:
                fills: Sequence[str] = [span.fill for span in spans]
                text, places = self._fill_copy(start, end, spans)
                text = self._with_own_marks(text) if self.sentences and not spans else text
            else:
                masked, _, _, fills = sentence.candidates[min(rank, len(sentence.candidates) - 1)]
                masked = masked if self._is_from_memory(sentence) else self._with_own_marks(masked)
                masked = _with_notes_attached(masked, sentence)
                if abutting and _OPENS_SPACED.match(masked):  # The source's script has no spaces, and this one has.
                    pieces.append(" ")
                    length += 1
                text, places = _fill_slots(masked, fills)
                if links is not None:
                    done.words += _link_words(sentence, masked, fills, links.get(sentence), start, length)
            for span, fill, at in zip(spans, fills, places, strict=True):
                output = length + at, length + at + len(fill)
                done.spans.append(Block((span.start, span.end), output, fill == self.text[span.start : span.end]))
                done.words.append(Word(output, [(span.start, 1.0)], SPAN_WEIGHT))
            done.blocks.append(Block((start, end), (length, length + len(text)), text == self.text[start:end]))
            pieces.append(text)
            length, abutting = length + len(text), sentence is not None
        done.text = "".join(pieces)
        done.words.sort()
        return done

    def near_places(self) -> Iterator[Range]:
        """The lines and sentences that the model has translated, and that the memory has near matches for."""
        if not any(self.lookup.nearest.values()):
            return
        sentences = set(self.sentences)
        translated = [start for (start, _), sentence, _ in self.parts if sentence in sentences]
        places = sorted(self.lookup.nearest)
        for line in LINE.finditer(self.text):
            start, end = whole = trimmed(self.text, *line.span())
            inside = [
                own for own in places[bisect_left(places, (start,)) : bisect_left(places, (end,))] if own != whole
            ]
            is_free = all(span.kind != "memory" for span in self._splitter.spans_in(start, end))
            for place in self.lookup.best_places(whole if is_free else (0, 0), inside):
                if bisect_left(translated, place[0]) < bisect_left(translated, place[1]):
                    yield place

    def excerpt(self, start: int, end: int) -> Self:
        """A draft of only that stretch, which must cut no sentence."""
        other = copy.copy(self)
        other.parts = self._parts_in(start, end)
        other.sentences = [part.sentence for part in other.parts if part.sentence]
        return other

    def replace(self, start: int, end: int, sentence: Sentence) -> None:
        """One sentence, already translated, in the place of all the parts of that stretch."""
        whole, remembered = Part((start, end), sentence, sentence.spans), set(self.remembered)
        self.parts = [*self._parts_in(0, start), whole, *self._parts_in(end, len(self.text))]
        self.sentences = [own for _, own, _ in self.parts if own and own not in remembered]

    def doubtful_names(self) -> list[str]:
        """Warnings, once the sentences are translated."""
        return [
            f"the model translated {name!r}, which may be a person's name"
            for sentence in (self.sentences if self._keeps_names else ())
            for name in possible_names(sentence.masked, self._bundle.source_orthography)
            if not regex.search(rf"\b{name}s?\b", sentence.candidates[0].text)
        ]

    def phrases(self, edges: Sequence[int]) -> dict[Sentence, Phrases]:
        """Each sentence's words, in the runs that lie between those offsets of the text."""
        return {
            sentence: phrases_between([start for _, (start, _) in _source_words(sentence, source[0])], edges)
            for source, sentence, _ in self.parts
            if sentence
        }

    def _is_one_plain_sentence(self) -> bool:
        return _PLAIN.fullmatch(self.text) is not None and self._load_of(self.text) <= CUT_AT_CLAUSES

    def _is_from_memory(self, sentence: Sentence) -> bool:
        return sentence in self.remembered or (sentence.match is not None and sentence.match.kind != "offered")

    def _parts_in(self, start: int, end: int) -> list[Part]:
        """A part that is copied is cut to fit."""
        first = bisect_left(self.parts, start + 1, key=lambda part: part.source[1])
        parts = self.parts[first : bisect_left(self.parts, end, key=lambda part: part.source[0])] if start < end else []
        for at in {0, len(parts) - 1} if parts else ():
            if parts[at].sentence is None:
                place = max(start, parts[at].source[0]), min(end, parts[at].source[1])
                parts[at] = Part(place, None, self._splitter.spans_in(*place))
        return parts

    def _answered(self, ranges: Iterable[Range]) -> list[Span]:
        """Those that the memory can translate without the model."""
        taken = {at for span in self._splitter.spans if span.kind == "memory" for at in range(span.start, span.end)}
        free = ((start, end) for start, end in ranges if taken.isdisjoint(range(start, end)))
        return [span for place in free if (span := self.lookup.answer(*place))]

    def _take(self, remembered: Sequence[Span], split: Callable[[Sequence[Span]], Splitter]) -> None:
        if remembered:
            replaced = {span for known in remembered for span in self._splitter.spans_in(known.start, known.end)}
            self._splitter = split(sorted({*self._splitter.spans} - replaced | {*remembered}))

    def _unknown_words(self, start: int, end: int, has_words: bool) -> Iterator[str]:
        """Those of a sentence that are copied as names, with nothing but a capital to say that they are."""
        spans, sentence, orthography = (
            self._splitter.spans_in(start, end),
            self.text[start:end],
            self._bundle.source_orthography,
        )
        for span in spans:
            if span.kind != "name" or span.wording or (orthography.capital_nouns and has_words):
                continue
            is_alone = not has_words and len(spans) == 1
            if not (is_alone or (has_words and may_be_ordinary(sentence, span.start - start, orthography))):
                continue
            has_cue = any(start + at == span.start for at, _ in find_persons(sentence, orthography))
            if not (has_cue or is_given_name(span.fill.split()[0]) or is_title_or_signature(self.text, *span[:2])):
                yield sentence if is_alone else span.fill

    def _copy(self, start: int, end: int) -> None:
        for span in self._splitter.spans_in(start, end):
            if span.kind != "memory":
                continue
            is_adapted = span.start in self.matches and self.matches[span.start].kind == "adapted"
            tags = tag_spans(self.lookup.spans_in(span.start, span.end)) if is_adapted else []
            if tags or any(span.start < offset < span.end for offset in self._tags_at):
                self._copy(start, span.start)
                self.parts.append(Part((span.start, span.end), self._as_sentence(span, tags), tags))
                start = span.end
        if start < end or not self.text:
            self.parts.append(Part((start, end), None, self._splitter.spans_in(start, end)))

    def _as_sentence(self, match: Span, tags: Sequence[Span]) -> Sentence:
        """As if the model had written the memory's translation, so that it can say where each word comes from."""
        source, vocabulary = mask(self.text, tags, match.start, match.end), self._bundle.vocabulary
        candidate = Candidate(match.fill, 0.0, vocabulary.target.encode([match.fill])[0], [tag.fill for tag in tags])
        tokens = vocabulary.source.encode([source])[0]
        self.remembered.append(Sentence(source, tags, False, tokens, [candidate], match=self.matches.get(match.start)))
        return self.remembered[-1]

    def _with_own_marks(self, text: str) -> str:
        return with_own_marks(text, self.text, self._bundle.direction.target) if self._changes_marks else text

    def _opens_sentence(self, offset: int) -> bool:
        """Whether an ordinary word has a capital after a line break, as in a list or a song."""
        word = LETTERS.match(self.text, offset)
        after_space = offset > 0 and self.text[offset - 1] == " "
        return bool(
            word and after_space and word[0].istitle() and self._bundle.source_orthography.usual(word[0]).islower()
        )

    def _load(self, start: int, end: int) -> float:
        spans = self._splitter.spans_in(start, end)
        most = len(SLOTS if self._bundle.settings.is_published else TAUGHT_SLOTS)
        return math.inf if len(spans) > most else self._load_of(mask(self.text, spans, start, end))

    def _load_of(self, masked: str) -> float:
        """The stretch's length, as a share of the most that the model can take."""
        longest = self._bundle.manifest.longest_source
        if len(masked) > 40 * longest:
            return math.inf
        if len(masked.encode()) < 1.5 * longest:  # Too short to be worth tokenising.
            return 0.0
        # Capitals take many more tokens than the plain text that the model will be given.
        plain = masked.lower() if masked.isupper() or masked.istitle() else masked
        return len(self._bundle.vocabulary.source.encode([plain])[0]) / longest

    def _fill_copy(self, start: int, end: int, spans: Sequence[Span]) -> tuple[str, list[int]]:
        text, places = "", []
        for span in spans:
            text += self.text[start : span.start]
            places.append(len(text))
            text, start = text + span.fill, span.end
        return text + self.text[start:end], places


def _less_footnote(span: Span, tags_at: set[int]) -> Span:
    """Without its tags, cats<sup>1</sup> looks like an identifier. Only the number is to be protected."""
    digits = _FOOTNOTED.fullmatch(span.fill) if span.kind == "code" else None
    if digits and (start := span.start + digits.start(1)) in tags_at:
        return Span(start, span.end, "symbol", digits[1])
    return span


def _in_known_form(span: Span, bundle: Bundle) -> Span:
    """Of a term's possible plurals, one that the model's vocabulary has. The model judges, if it gets to read it."""
    known = (form for form in span.variants if form.lower() in bundle.target_orthography.forms)
    return span._replace(fill=next(known, span.fill)) if span.variants else span


def _with_notes_attached(masked: str, sentence: Sentence) -> str:
    """A model writes old¹ as two words."""
    for slot, span in zip(SLOTS, sentence.spans, strict=False):
        if NOTE_MARK.fullmatch(span.fill) and sentence.masked.partition(slot)[0][-1:].strip():
            masked = masked.replace(f" {slot}", slot)
    return masked


def _fill_slots(masked: str, fills: Sequence[str]) -> tuple[str, list[int]]:
    """The text with its spans, and where each of them starts."""
    table = str.maketrans(dict(zip(SLOTS, fills, strict=False)))
    return masked.translate(table), [len(masked[: masked.index(slot)].translate(table)) for slot in SLOTS[: len(fills)]]


def _link_words(
    sentence: Sentence, masked: str, fills: Sequence[str], links: Links | None, source_at: int, output_at: int
) -> list[Word]:
    """The translation's words, slots apart, each with the offsets of the source words that it is linked to."""
    sources, outputs = _source_words(sentence, source_at), _placed_words(masked, map(len, fills), output_at)
    if links is None:
        # With nothing to go on, take the words to keep their order.
        nearest = [(2 * row + 1) * len(sources) // (2 * len(outputs)) for row in range(len(outputs))]
        links = [[float(column == own) for column in range(len(sources))] for own in nearest]
    return [
        Word(place, [((start + end) // 2, share) for (_, (start, end)), share in zip(sources, row, strict=True)])
        for (word, place), row in zip(outputs, links, strict=True)
        if not SLOT.match(word)
    ]


def _source_words(sentence: Sentence, at: int) -> list[tuple[str, Range]]:
    return _placed_words(sentence.masked, (span.end - span.start for span in sentence.spans), at)


def _placed_words(masked: str, lengths: Iterable[int], at: int) -> list[tuple[str, Range]]:
    """Each word with its place in a text where the masked one stands `at`, and its slots have these lengths."""
    filled, found = dict(zip(SLOTS, lengths, strict=False)), []
    for word in WORD.finditer(masked):
        found.append((word[0], (at + word.start(), at + word.start() + filled.get(word[0], len(word[0])))))
        at += filled.get(word[0], 1) - 1
    return found
