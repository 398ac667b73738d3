"""One sentence at a time: ask the model, check its answer, and repair it if it fails."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from statistics import fmean
from typing import NamedTuple

import regex

from dragoman.bundle import Bundle
from dragoman.engines.base import Engine, Hypothesis
from dragoman.languages import CAPITAL_NOUNS, UNSPACED, primary
from dragoman.memory import Match
from dragoman.text import faults
from dragoman.text.elision import with_elision
from dragoman.text.orthography import Orthography
from dragoman.text.sentences import QUOTES
from dragoman.text.spans import SLOT, SLOTS, Span
from dragoman.text.style import Style, capitalise, straighten_all, to_plain
from dragoman.text.words import LETTERS
from dragoman.translator.spelling import fill_in_letters
from dragoman.translator.stand_ins import Slots, StandIns

RETRY_BEAM = 12
STAND_IN_ROUNDS = 2
SHORT = 12  # tokens
SLACK = 3  # tokens; the length of a short sentence's translation says little

_UNPRINTABLE = regex.compile(r"[\p{Cc}\p{Cn}\ufffc\ufffd]|(?![\ue000-\ue005])\p{Co}")  # what stray byte pieces spell
_DIVIDER = regex.compile(rf"([{SLOTS}{QUOTES}()\[\]]|[,;:] |[、，])")
_CAPITALISED = regex.compile(r"\b\p{Lu}\p{Ll}{3,}\b")
_SALUTATION = regex.compile(rf"Dear (?:\p{{L}}+\.? )?[{SLOTS}](?: and [{SLOTS}])?\W?")
_WORDY = regex.compile(rf"[^\W{UNSPACED}]|[{SLOTS}/@]")
_CORE = regex.compile(r"(\P{L}*)(.*?[\p{L}\p{M}])([^\p{L}\p{M}]*)", regex.DOTALL)


class Candidate(NamedTuple):
    text: str  # with slots for the spans
    score: float
    tokens: list[int]  # as the model wrote it; none after a repair
    fills: Sequence[str]  # for the slots; a number may have taken another form


NOTHING = Candidate("", 0.0, [], [])


@dataclass(eq=False)
class Sentence:
    masked: str  # the source, with slots for the spans
    spans: Sequence[Span]
    curly: bool = False  # whether the text that it comes from has curly quotation marks
    tokens: list[int] = field(default_factory=list)  # as the model read it
    candidates: list[Candidate] = field(default_factory=list)  # the best first
    repairs: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)  # the repairs that leave doubt
    lacks_quotes: bool = False  # whether they are still to be put into its only candidate
    hypotheses: Sequence[Hypothesis] = ()  # of the last search, which read `tokens`
    match: Match | None = None

    def warn(self, repair: str) -> None:
        self.repairs.append(repair)
        self.warnings.append(repair)


@dataclass
class _Case:
    """A sentence on its way through the searches."""

    sentence: Sentence
    plain: str  # with slots
    style: Style
    slots: Slots
    fault: str | None = None  # of the first search's likeliest hypothesis
    first: Candidate = NOTHING  # that hypothesis
    lost: list[int] = field(default_factory=list)  # the spans that the likeliest of each search lacked or repeated


class CheckedSearch:
    def __init__(self, bundle: Bundle, engine: Engine, taught: bool, retry: bool, local_numbers: bool = False) -> None:
        self.bundle, self.engine, self.taught, self.retry = bundle, engine, taught, retry
        self.local_numbers, self.orthography = local_numbers, target_orthography(bundle)

    def translate(self, sentences: Sequence[Sentence], beam: int, wanted: int = 1) -> None:
        """Give each sentence at least one candidate and at most `wanted`, none with a fault."""
        if not sentences:
            return
        failed = self._attempt(list(map(self._case, sentences)), beam, wanted, "used another hypothesis")

        if self.retry:
            self._try_stand_ins(failed, beam, wanted)
        again = [case for case in failed if not case.sentence.candidates and self._worth_retrying(case, beam)]
        self._attempt(again, RETRY_BEAM, wanted, "used a hypothesis from a wider search")

        failed = [case for case in failed if not case.sentence.candidates]
        self._translate_around([case for case in failed if _can_be_divided(case)], beam)
        for case in failed:
            if not (sentence := case.sentence).candidates:
                mended = faults.mend(sentence.masked, case.first.text)
                sentence.candidates = [Candidate(mended or sentence.masked, case.first.score, [], [])]
                done = "found nothing better" if mended == case.first.text else "removed the excess"
                sentence.warn(f"{case.fault}; {done if mended else 'left the text untranslated'}")

    def try_once(self, sentences: Sequence[Sentence], beam: int, wanted: int) -> None:
        """Those that have no sound hypothesis get no candidate."""
        self._attempt(list(map(self._case, sentences)), beam, wanted, "used another hypothesis")

    def limit(self, source_tokens: int) -> int:
        """The most tokens that a translation may have. Rounded, so that many sentences share each limit."""
        generous = max(2.0, 1.5 * self.bundle.length_ratio) * source_tokens + 8
        unit = 64 if self.bundle.settings.is_published else 16  # It seldom runs on, and needs fuller batches.
        return min(unit * math.ceil(generous / unit), self.bundle.settings.max_output)

    def _case(self, sentence: Sentence) -> _Case:
        plain, style = to_plain(sentence.masked, self.bundle.source_orthography, self.taught, sentence.curly)
        if not self.bundle.settings.is_published:
            plain = self._with_known_greeting(self._without_rare_capitals(plain))
        return _Case(sentence, plain, style, self.slots(sentence))

    def _without_rare_capitals(self, plain: str) -> str:
        """A small model has a token for save, but would read Save as S and ave."""
        orthography, tokenizer = self.bundle.source_orthography, self.bundle.vocabulary.source

        def familiar(word: regex.Match[str]) -> str:
            lower = word[0].lower()
            if (
                orthography.capital_nouns
                or orthography.usual(lower) != lower
                or not orthography.knows(lower, inflected=True)
            ):
                return str(word[0])
            as_written, in_lower_case = tokenizer.encode([word[0], lower])
            return str(lower if len(in_lower_case) < len(as_written) else word[0])

        return str(_CAPITALISED.sub(familiar, plain))

    def _with_known_greeting(self, plain: str) -> str:
        """A model that never saw a letter makes nonsense of "Dear Anna,"."""
        if not (
            plain.startswith("Dear ") and _SALUTATION.fullmatch(plain) and self.bundle.source_orthography.knows("hello")
        ):
            return plain
        is_known = len(self.bundle.vocabulary.source.encode(["Dear"])[0]) == 1
        return plain if is_known else "Hello," + plain.removeprefix("Dear")

    def slots(self, sentence: Sentence, lost: Sequence[int] = ()) -> Slots:
        if self.taught:
            return Slots(sentence.spans, self.bundle, self.local_numbers, lost)
        return StandIns(sentence.masked, sentence.spans, self.bundle, self.local_numbers, lost)

    def _worth_retrying(self, case: _Case, beam: int) -> bool:
        if not self.retry or beam >= RETRY_BEAM:
            return False
        if case.fault == faults.REPEATED and not case.sentence.spans:
            return beam < RETRY_BEAM // 3  # Where a fair beam loops, a wider one does too, and cutting it out is cheap.
        if self.bundle.settings.is_published and len(case.sentence.tokens) > SHORT:
            return False  # It seldom changes its mind, and the search would cost as much as ten sentences.
        return self.taught or not case.sentence.spans  # A model that was never taught slots will not learn them now.

    def _try_stand_ins(self, failed: Sequence[_Case], beam: int, wanted: int) -> None:
        for _ in range(STAND_IN_ROUNDS):
            again = [case for case in failed if case.lost and not case.sentence.candidates]
            if not self.bundle.settings.is_published:  # It has nothing else to be shown than a slot, for a fact.
                again = [case for case in again if self.taught and not case.slots.facts.keys().isdisjoint(case.lost)]
            for case in again:
                case.slots = self.slots(case.sentence, case.lost)
            self._attempt(again, beam, wanted, "showed the model a stand-in for it")

    def _attempt(self, cases: Sequence[_Case], beam: int, wanted: int, repair: str) -> list[_Case]:
        """One search for each. Gives those that still have no candidate; the others are told of the `repair`."""
        if not cases:
            return []
        sources = self.bundle.vocabulary.source.encode([case.slots.show(case.plain) for case in cases])
        found = self.engine.search(sources, [self.limit(len(source)) for source in sources], beam)
        for case, source, hypotheses in zip(cases, sources, found, strict=True):
            case.sentence.tokens, case.sentence.hypotheses = source, hypotheses
            self._accept(case, hypotheses, wanted)
            if case.sentence.candidates and case.fault:
                done = "put the marks back" if case.sentence.lacks_quotes else repair
                case.sentence.repairs.append(f"{case.fault}; {done}")
        return [case for case in cases if not case.sentence.candidates]

    def _accept(self, case: _Case, hypotheses: Sequence[Hypothesis], wanted: int) -> None:
        """Take the sound hypotheses as candidates, and note what was wrong with the likeliest."""
        sentence = case.sentence
        usual_length = self.bundle.length_ratio * len(sentence.tokens) + SLACK
        has_numbers = any(character.isdigit() for span in sentence.spans for character in span.fill)
        if not hypotheses:
            case.fault = case.fault or faults.NO_WORDS
        misquoted: list[Candidate] = []
        for rank, (tokens, score) in enumerate(hypotheses):
            text, fills = case.slots.hide(self._spell(sentence.tokens, tokens))
            if not case.plain.startswith("-"):  # A model that has read subtitles may open with their dash.
                text = text.lstrip("- ")
            if case.plain[:1].islower() and sentence.masked[:1].isupper() and self.orthography.opens_with_capital:
                text = capitalise(text)
            text = case.style.apply(text, self.orthography)
            checks_digits = has_numbers and not any(self.orthography.odd_words(text))
            fault = faults.find_fault(sentence.masked, text, checks_digits, (len(tokens) + SLACK) / usual_length)
            if not fault and len(tokens) >= self.limit(len(sentence.tokens)):
                fault = "the model did not finish the sentence"
            for slot, fill in zip(SLOTS, fills, strict=False):  # The model may not have seen it.
                text = with_elision(text, slot, fill, self.bundle.direction.target)
            text = _set_apart(text, sentence.masked) if self.taught and sentence.spans and not fault else text
            candidate = Candidate(text, score, tokens, fills)
            if rank == 0:
                case.lost += _lost_spans(sentence.spans, text, fault)
                if case.fault is None:
                    doubted = [sentence.spans[index].wording for index in case.lost if sentence.spans[index].wording]
                    case.fault = f"the model lost or changed {doubted[0]!r}" if doubted else fault
                    case.first = candidate
            if not fault and all((text, fills) != (other.text, other.fills) for other in sentence.candidates):
                sentence.candidates.append(candidate)
            if len(sentence.candidates) == wanted:
                break
            misquoted += [candidate] * (fault == faults.MISQUOTED)
        # A published model's words can be trusted without their quotation marks, which its links then put back.
        if misquoted and self.bundle.settings.is_published and not sentence.candidates:
            sentence.candidates = [misquoted[0]._replace(text=faults.without_quotes(misquoted[0].text))]
            sentence.lacks_quotes = True

    def _spell(self, source: Sequence[int], tokens: Sequence[int]) -> str:
        text = self.bundle.vocabulary.target.decode(tokens)
        if self.bundle.lacking_letters:
            text = fill_in_letters(source, text, self.bundle, self.engine)
        if self.bundle.manifest.pairs == 0:  # Its corpora had every kind of quotation mark, and it mixes them.
            text = straighten_all(text)
        return " ".join(_UNPRINTABLE.sub(" ", text).split())

    def _translate_around(self, failed: Sequence[_Case], beam: int) -> None:
        """The repair that cannot fail: translate each stretch between spans, quotation marks and commas alone."""
        plans = [[_CORE.fullmatch(part) or part for part in _DIVIDER.split(case.sentence.masked)] for case in failed]
        stretches = [
            Sentence(part[2], (), case.sentence.curly)
            for case, plan in zip(failed, plans, strict=True)
            for part in plan
            if not isinstance(part, str)
        ]
        self.translate(stretches, beam)
        done = iter(stretches)
        for case, plan in zip(failed, plans, strict=True):
            sentence, text, scores = case.sentence, "", []
            for part in plan:
                if isinstance(part, str):
                    text += part
                    continue
                stretch = next(done)
                words = stretch.candidates[0].text
                words = words if any(self.orthography.odd_words(words)) else regex.sub(r"\p{N}", "", words)
                text += part[1] + (words if LETTERS.search(words) else part[2]) + part[3]
                scores.append(stretch.candidates[0].score)
            sentence.candidates = [Candidate(_set_apart(text, sentence.masked), fmean(scores), [], case.slots.fills)]
            how = "around it" if sentence.spans else "it piece by piece"
            sentence.warn(f"{case.fault}; translated {how}")


def target_orthography(bundle: Bundle) -> Orthography:
    """A published model's was read off a vocabulary, which may be that of many languages."""
    own, capital_nouns = bundle.target_orthography, primary(bundle.direction.target) in CAPITAL_NOUNS
    return replace(own, capital_nouns=capital_nouns) if own.knows_names else own


def _lost_spans(spans: Sequence[Span], output: str, fault: str | None) -> list[int]:
    if fault == faults.MADE_UP_DIGITS:  # "14 thousand" as "14 000" is right, but only a stand-in lets that be checked.
        return [index for index, span in enumerate(spans) if span.kind == "number"] * 2
    return [index for index in range(len(spans)) if output.count(SLOTS[index]) != 1]


def _can_be_divided(case: _Case) -> bool:
    return bool(case.sentence.spans or (case.fault != faults.REPEATED and _DIVIDER.search(case.sentence.masked)))


def _set_apart(output: str, source: str) -> str:
    """Put a space where the model ran a span into a word or another span, as the source did not."""

    def spaced(slot: regex.Match[str]) -> str:
        at, was = slot.start(), source.index(slot[0])
        before = at and _WORDY.match(output, at - 1) and not (was and _WORDY.match(source, was - 1))
        after = _WORDY.match(output, at + 1) and not SLOT.match(output, at + 1) and not _WORDY.match(source, was + 1)
        return f"{' ' if before else ''}{slot[0]}{' ' if after else ''}"

    return str(SLOT.sub(spaced, output))
