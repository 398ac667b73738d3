"""One sentence at a time: ask the model, check its answer, and repair it if it fails."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import regex

from dragoman.bundle import Bundle
from dragoman.engines.base import Engine, Hypothesis
from dragoman.languages import UNSPACED
from dragoman.text import faults
from dragoman.text.sentences import QUOTES
from dragoman.text.spans import SLOT, SLOTS, Span
from dragoman.text.style import Style, to_plain
from dragoman.text.words import LETTERS

RETRY_BEAM = 12
SLACK = 3  # tokens; the length of a short sentence's translation says little

_UNPRINTABLE = regex.compile(r"[\p{Cc}\p{Cn}\ufffc\ufffd]|(?![\ue000-\ue005])\p{Co}")  # what stray byte pieces spell
_DIVIDER = regex.compile(rf"([{SLOTS}{QUOTES}()\[\]]|[,;:] |[、，])")
_WORDY = regex.compile(rf"[^\W{UNSPACED}]|[{SLOTS}/@]")
_CORE = regex.compile(r"(\P{L}*)(.*?[\p{L}\p{M}])([^\p{L}\p{M}]*)", regex.DOTALL)


class Candidate(NamedTuple):
    text: str  # with slots for the spans
    score: float
    tokens: list[int]  # as the model wrote it; none after a repair


@dataclass(eq=False)
class Sentence:
    masked: str  # the source, with slots for the spans
    spans: Sequence[Span]
    curly: bool = False  # whether the text that it comes from has curly quotation marks
    tokens: list[int] = field(default_factory=list)  # as the model read it
    candidates: list[Candidate] = field(default_factory=list)  # the best first
    warnings: list[str] = field(default_factory=list)


class SentenceTranslator:
    def __init__(self, bundle: Bundle, engine: Engine, taught: bool, retry: bool) -> None:
        self.bundle, self.engine, self.taught, self.retry = bundle, engine, taught, retry

    def translate(self, sentences: Sequence[Sentence], beam: int, wanted: int = 1) -> None:
        """Give each sentence at least one candidate and at most `wanted`, none with a fault."""
        if not sentences:
            return
        plain = [to_plain(s.masked, self.bundle.source_habits, self.taught, s.curly) for s in sentences]
        texts = [self._show_spans(text, sentence.spans) for sentence, (text, _) in zip(sentences, plain, strict=True)]
        for sentence, tokens in zip(sentences, self.bundle.vocabulary.source.encode(texts), strict=True):
            sentence.tokens = tokens

        failed = []
        for sentence, (_, style), hypotheses in zip(sentences, plain, self._search(sentences, beam), strict=True):
            fault, first = self._accept(sentence, style, hypotheses, wanted)
            if not sentence.candidates:
                failed.append((sentence, style, fault, first))
            elif fault:
                sentence.warnings.append(f"{fault}; used another hypothesis")

        again = [case for case in failed if self._worth_retrying(case[0], case[2], beam)]
        retried = self._search([sentence for sentence, *_ in again], RETRY_BEAM)
        for (sentence, style, fault, _), hypotheses in zip(again, retried, strict=True):
            self._accept(sentence, style, hypotheses, wanted)
            if sentence.candidates:
                sentence.warnings.append(f"{fault}; used a hypothesis from a wider search")

        failed = [case for case in failed if not case[0].candidates]
        self._translate_around(
            [
                (s, fault)
                for s, _, fault, _ in failed
                if s.spans or (fault != faults.REPEATED and _DIVIDER.search(s.masked))
            ],
            beam,
        )
        for sentence, _, fault, first in failed:
            if not sentence.candidates:
                mended = faults.mend(sentence.masked, first.text)
                sentence.candidates = [Candidate(mended or sentence.masked, first.score, [])]
                done = "found nothing better" if mended == first.text else "removed the excess"
                sentence.warnings.append(f"{fault}; {done if mended else 'left the text untranslated'}")

    def limit(self, source_tokens: int) -> int:
        """The most tokens that a translation may have. Rounded, so that many sentences share each limit."""
        generous = max(2.0, 1.5 * self.bundle.manifest.length_ratio) * source_tokens + 8
        return min(16 * math.ceil(generous / 16), self.bundle.settings.max_output)

    def _worth_retrying(self, sentence: Sentence, fault: str | None, beam: int) -> bool:
        if not self.retry or beam >= RETRY_BEAM:
            return False
        if fault == faults.REPEATED and not sentence.spans:
            return beam < RETRY_BEAM // 3  # Where a fair beam loops, a wider one does too, and cutting it out is cheap.
        return self.taught or not sentence.spans  # A model that was never taught slots will not learn them now.

    def _search(self, sentences: Sequence[Sentence], beam: int) -> list[list[Hypothesis]]:
        sources = [sentence.tokens for sentence in sentences]
        return self.engine.search(sources, [self.limit(len(source)) for source in sources], beam) if sources else []

    def _accept(
        self, sentence: Sentence, style: Style, hypotheses: Sequence[Hypothesis], wanted: int
    ) -> tuple[str | None, Candidate]:
        """Take the sound hypotheses as candidates. Gives the fault of the likeliest, if it has one, and that one."""
        verdicts = []
        usual_length = self.bundle.manifest.length_ratio * len(sentence.tokens) + SLACK
        has_numbers = any(character.isdigit() for span in sentence.spans for character in span.fill)
        for tokens, score in hypotheses:
            text = " ".join(_UNPRINTABLE.sub(" ", self.bundle.vocabulary.target.decode(tokens)).split())
            text = style.apply(self._hide_spans(text, sentence.spans), self.bundle.target_habits)
            fault = faults.find_fault(sentence.masked, text, has_numbers, (len(tokens) + SLACK) / usual_length)
            if not fault and len(tokens) >= self.limit(len(sentence.tokens)):
                fault = "the model did not finish the sentence"
            candidate = Candidate(
                _set_apart(text, sentence.masked) if sentence.spans and not fault else text, score, tokens
            )
            verdicts.append((fault, candidate))
            if not fault and all(candidate.text != other.text for other in sentence.candidates):
                sentence.candidates.append(candidate)
            if len(sentence.candidates) == wanted:
                break
        return verdicts[0] if verdicts else ("the model wrote no words", Candidate("", 0.0, []))

    def _show_spans(self, text: str, spans: Sequence[Span]) -> str:
        """A model that was not taught slots is shown the spans themselves, in the hope that it copies them."""
        return (
            text if self.taught else text.translate({ord(s): span.fill for s, span in zip(SLOTS, spans, strict=False)})
        )

    def _hide_spans(self, text: str, spans: Sequence[Span]) -> str:
        if self.taught or not spans:
            return text
        slots = sorted(zip(SLOTS, spans, strict=False), key=lambda pair: -len(pair[1].fill))
        for slot, span in slots:
            text = regex.sub(rf"(?<![^\W{UNSPACED}]){regex.escape(span.fill)}(?![^\W{UNSPACED}])", slot, text, count=1)
        return "" if any(span.fill in text for span in spans) else text

    def _translate_around(self, failed: Sequence[tuple[Sentence, str | None]], beam: int) -> None:
        """The repair that cannot fail: translate each stretch between spans, quotation marks and commas alone."""
        plans = [[_CORE.fullmatch(part) or part for part in _DIVIDER.split(sentence.masked)] for sentence, _ in failed]
        stretches = [
            Sentence(part[2], (), sentence.curly)
            for (sentence, _), plan in zip(failed, plans, strict=True)
            for part in plan
            if not isinstance(part, str)
        ]
        self.translate(stretches, beam)
        done = iter(stretches)
        for (sentence, fault), plan in zip(failed, plans, strict=True):
            text, scores = "", []
            for part in plan:
                if isinstance(part, str):
                    text += part
                    continue
                stretch = next(done)
                words = regex.sub(r"\p{N}", "", stretch.candidates[0].text)
                text += part[1] + (words if LETTERS.search(words) else part[2]) + part[3]
                scores.append(stretch.candidates[0].score)
            sentence.candidates = [Candidate(_set_apart(text, sentence.masked), sum(scores) / len(scores), [])]
            sentence.warnings.append(f"{fault}; translated {'around it' if sentence.spans else 'it piece by piece'}")


def _set_apart(output: str, source: str) -> str:
    """Put a space where the model ran a span into a word or another span, as the source did not."""

    def spaced(slot: regex.Match[str]) -> str:
        at, was = slot.start(), source.index(slot[0])
        before = at and _WORDY.match(output, at - 1) and not (was and _WORDY.match(source, was - 1))
        after = _WORDY.match(output, at + 1) and not SLOT.match(output, at + 1) and not _WORDY.match(source, was + 1)
        return f"{' ' if before else ''}{slot[0]}{' ' if after else ''}"

    return str(SLOT.sub(spaced, output))
