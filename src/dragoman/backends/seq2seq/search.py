"""From sentences to candidates by one beam search, with the faults that show only in the model's tokens."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import regex

from dragoman.backends.base import Candidate, Pair
from dragoman.backends.seq2seq.spelling import fill_in_letters
from dragoman.backends.seq2seq.stand_ins import ModelInput
from dragoman.backends.seq2seq.style import straighten_all
from dragoman.bundle import Bundle
from dragoman.checks.length import TOO_SHORT
from dragoman.content import MARKER, Content, Issue, Problem, Range
from dragoman.content.passages import Formality
from dragoman.engines.base import Engine, Hypothesis
from dragoman.languages import UNSPACED, LanguagePair
from dragoman.text.words import LETTERS

UNFINISHED = Problem("unfinished", "the model did not finish the sentence")
WORDY = Problem("wordy", "the model made too much of a single word")
STRAY_DIGITS = Problem("stray-digits", "the model made up digits")

SPARSE, SPARSE_WITHOUT_BRACKETS = 0.6, 0.95  # of the usual number of tokens
SLACK = 3  # tokens; the length of a short sentence's translation says little
SHORT_PHRASE = 3  # words

_UNPRINTABLE = regex.compile(r"[\p{Cc}\p{Cn}\ufffc\ufffd]|(?![\ue000-\ue005])\p{Co}")  # what stray byte pieces spell
_LONE_WORD = regex.compile(rf"[^\w\p{{Co}}]*([^\W\d{UNSPACED}]+)[^\w\p{{Co}}]*")
_DIGIT = regex.compile(r"\p{N}")
_BRACKET = regex.compile(r"[()（）]")


class Trace(NamedTuple):
    """How a candidate came about, in the model's tokens."""

    input: ModelInput
    source: list[int]
    target: list[int]  # none if no one search wrote it
    rivals: Sequence[Hypothesis] = ()  # all those of that search


@dataclass(frozen=True)
class Search:
    """A model with its engine."""

    bundle: Bundle
    engine: Engine
    languages: LanguagePair
    is_taught: bool  # whether it has learnt to copy slots

    def in_register(self, formality: Formality | None) -> "Search":
        """The same, with the tag for that register before each source, if the model has learnt such tags."""
        if not (formality and self.bundle.formality_tags):
            return self
        prompt = self.bundle.prompt
        prompt = prompt._replace(source=(*prompt.source, self.bundle.formality_tags[formality]))
        return replace(self, engine=self.engine.prompted(prompt))

    def input_for(self, content: Content, doubted: Sequence[Range] = ()) -> ModelInput:
        return ModelInput(content, self.bundle, self.languages, self.is_taught, doubted)

    def candidates(
        self, inputs: Sequence[ModelInput], beam: int, prefixes: Sequence[list[int]] = ()
    ) -> list[Iterator[Candidate]]:
        """Those of each input, the likeliest first. Each is spelt out only when it is asked for."""
        if not inputs:
            return []
        sources = self.bundle.vocabulary.source.encode([given.text for given in inputs])
        limits = [self.limit(len(source)) for source in sources]
        found = self.engine.search(sources, limits, beam, prefixes)
        return [self._spelt(*searched) for searched in zip(inputs, sources, found, strict=True)]

    def traces(self, pairs: Sequence[Pair]) -> list[Trace]:
        """Each pair in tokens: as the search wrote it or, if none did, as one would have."""
        vocabulary, traces = self.bundle.vocabulary, []
        for source, target in pairs:
            if target.trace and target.trace.target:
                traces.append(target.trace)
            else:
                given = self.input_for(source)
                written = vocabulary.target.encode([given.shown_in(target.content.text)])[0]
                traces.append(Trace(given, vocabulary.source.encode([given.text])[0], written))
        return traces

    def limit(self, source_tokens: int) -> int:
        """The most tokens that a translation may have. Rounded, so that many sentences share each limit."""
        generous = max(2.0, 1.5 * self.bundle.length_ratio) * source_tokens + 8
        unit = 64 if self.bundle.settings.is_published else 16  # It seldom runs on, and needs fuller batches.
        return min(unit * math.ceil(generous / unit), self.bundle.settings.max_output)

    def _spelt(self, given: ModelInput, source: list[int], hypotheses: Sequence[Hypothesis]) -> Iterator[Candidate]:
        for tokens, score in hypotheses or [Hypothesis([], 0.0)]:
            text = self.bundle.vocabulary.target.decode(tokens)
            if self.bundle.lacking_letters:
                text = fill_in_letters(source, text, self.bundle, self.engine)
            if self.bundle.manifest.pairs == 0:  # Its corpora had every kind of quotation mark, and it mixes them.
                text = straighten_all(text)
            text = " ".join(_UNPRINTABLE.sub(" ", text).split())
            content, lost = given.restore(text)
            trace = Trace(given, source, tokens, hypotheses)
            yield Candidate(content, score, (*lost, *self._faults(text, trace)), trace=trace)

    def _faults(self, text: str, trace: Trace) -> Iterator[Issue]:
        given = trace.input
        whole = 0, len(given.content.text)
        slack = SLACK * (1 + self.bundle.settings.is_published)  # A published model may well be terse and right.
        fullness = (len(trace.target) + slack) / (self.bundle.length_ratio * len(trace.source) + slack)
        lacks_brackets = len(_BRACKET.findall(text)) < len(_BRACKET.findall(given.masked))
        is_all_slots = MARKER.search(text) and not LETTERS.search(text) and len(LETTERS.findall(given.masked)) > 1
        if is_all_slots or fullness < (SPARSE_WITHOUT_BRACKETS if lacks_brackets else SPARSE):
            yield TOO_SHORT.at(whole)
        if len(trace.target) >= self.limit(len(trace.source)):
            yield UNFINISHED.at(whole)
        if len(shortened(text, given.masked)) < len(text):
            yield WORDY.at(whole)
        # It has seen no digit, so any that it writes is made up, unless its language spells with them.
        has_numbers = self.is_taught and any(slot.kind == "number" for slot in given.slots)
        is_stray = has_numbers and _DIGIT.search(text) and not _DIGIT.search(given.text)
        if is_stray and not any(self.bundle.target_orthography.odd_words(text)):
            yield STRAY_DIGITS.at(whole)


def shortened(translation: str, source: str) -> str:
    """The translation of a single word, cut to a few distinct words. A long compound may have more."""
    if not (word := _LONE_WORD.fullmatch(source)):
        return translation
    words = [found for found in translation.split() if LETTERS.search(found)]
    first = {found.lower().strip(".,!?"): found for found in reversed(words)}
    distinct = list(dict.fromkeys(first[found.lower().strip(".,!?")] for found in words))
    kept = distinct[: SHORT_PHRASE + len(word[1]) // 16]
    return " ".join(kept).rstrip(",") if len(kept) < len(words) else translation
