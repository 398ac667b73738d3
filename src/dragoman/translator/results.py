"""From the work of one model, or of two in a row, to what the caller gets."""

from bisect import bisect_right
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial, reduce
from statistics import fmean

from dragoman.bundle import Bundle
from dragoman.engines.base import Engine
from dragoman.text.annotations import TranslatedPassage, TranslatedSentence, spellings_of
from dragoman.text.inline_tags import InlineTags, flatten
from dragoman.text.markup import Passage
from dragoman.text.spans import TAG
from dragoman.translator.confidence import assess_segments
from dragoman.translator.explanation import Explanation
from dragoman.translator.origins import chain_origins
from dragoman.translator.rendition import Rendition
from dragoman.translator.translation import Order, Result, Translation

ASSESSED_TOGETHER = 256  # texts: enough to fill the model's batches, and few enough to wait for


class Step:
    """What one model made of a batch of passages. It judges their sentences only when it is asked to."""

    def __init__(self, renditions: Sequence[Rendition], bundle: Bundle, engine: Engine) -> None:
        self.renditions, self._bundle, self._engine = renditions, bundle, engine
        self.explanations: dict[int, list[Explanation]] = {}
        self._sentences: dict[tuple[int, int], list[TranslatedSentence]] = {}

    def assess(self, indices: Sequence[int], rank: int) -> None:
        chosen = {at: self.renditions[at] for at in indices if rank < len(self.renditions[at].outputs)}
        segments = [segment for rendition in chosen.values() for segment in rendition.segments]
        assessments = iter(assess_segments(segments, rank, self._bundle, self._engine))
        for index, rendition in chosen.items():
            self._sentences[index, rank] = [
                TranslatedSentence("", "", start, end, source_start, source_end, *next(assessments))
                for (source_start, source_end), (start, end) in rendition.places(rank)
            ]

    def sentences(self, index: int, rank: int) -> list[TranslatedSentence]:
        """With their places, and without their texts."""
        if (index, rank) not in self._sentences:
            first = index - index % ASSESSED_TOGETHER
            self.assess(range(len(self.renditions))[first : first + ASSESSED_TOGETHER], rank)
        return self._sentences[index, rank]


def to_results(orders: Sequence[Order], steps: Sequence[Step]) -> list[Result]:
    if at_once := [index for index, order in enumerate(orders) if order.assess]:
        for step in steps:
            for rank in range(max(len(step.renditions[index].outputs) for index in at_once)):
                step.assess(at_once, rank)
    return [_result(order, steps, index) for index, order in enumerate(orders)]


def to_passages(steps: Sequence[Step], warn: Callable[[str], None] | None, assess: bool) -> list[Passage]:
    passages: list[Passage] = []
    for index, first in enumerate(steps[0].renditions):
        renditions = [step.renditions[index] for step in steps]
        if warn is not None:
            for warning in (warning for rendition in renditions for warning in rendition.warnings):
                warn(f"{first.draft.text.replace(TAG, '…').strip()[:40]!r}: {warning}")
        matches = [segment.match for segment in first.segments] if first.has_memory else []
        sentences = _sentences(steps, index, 0) if assess else []
        passages.append(TranslatedPassage(renditions[-1].outputs[0].passage, matches, sentences))
    return passages


def _result(order: Order, steps: Sequence[Step], index: int) -> Result:
    *earlier, last = renditions = [step.renditions[index] for step in steps]
    ranked, origins = [], []
    for rank, output in enumerate(last.outputs):
        scores = [s.candidates[min(rank, len(s.candidates) - 1)].score for s in last.draft.sentences]
        ranked.append(Translation("".join(map(str, output.passage)), fmean(scores or [0.0])))
        ranked[-1]._assess = partial(_sentences, steps, index, rank)
        origins.append(
            reduce(chain_origins, [*(r.origins(0) for r in earlier), last.origins(rank)]) if order.align else []
        )
    best, *best.alternatives = ranked
    for step, rendition in zip(steps, renditions, strict=True):
        best.warnings += rendition.warnings
        best.repairs += [repair for sentence in rendition.draft.sentences for repair in sentence.repairs]
        best.explanation += step.explanations.get(index, [])
    return best, origins


def _sentences(steps: Sequence[Step], index: int, rank: int) -> list[TranslatedSentence]:
    sentences = steps[-1].sentences(index, rank)
    for step in reversed(steps[:-1]):
        sentences = list(_chained(step.sentences(index, 0), sentences))
    passage = steps[0].renditions[index].source
    source, output = flatten(passage), flatten(steps[-1].renditions[index].outputs[rank].passage)
    written = []
    for sentence in sentences:
        inline = InlineTags(*source, (sentence.source_start, sentence.source_end), spellings_of(passage))
        written.append(
            replace(sentence, source=inline.source, text=inline.spell(*output, (sentence.start, sentence.end)))
        )
    return written


def _chained(first: Sequence[TranslatedSentence], second: Sequence[TranslatedSentence]) -> Iterator[TranslatedSentence]:
    """The two models need not agree on where the sentences between them end. Both must be right for the whole to be."""
    between = sorted(
        [*((own.start, own.end) for own in first), *((own.source_start, own.source_end) for own in second)]
    )
    starts, reached = [], 0
    for start, end in between:
        starts += [start] * (start >= reached)
        reached = max(reached, end)
    groups: list[tuple[list[TranslatedSentence], list[TranslatedSentence]]] = [([], []) for _ in starts]
    for own in first:
        groups[bisect_right(starts, own.start) - 1][0].append(own)
    for own in second:
        groups[bisect_right(starts, own.source_start) - 1][1].append(own)
    for before, after in groups:
        if not (before and after):
            continue
        one, other = (min(some, key=lambda own: own.confidence) for some in (before, after))
        yield replace(
            one,
            confidence=one.confidence if one.origin == other.origin == "copied" else one.confidence * other.confidence,
            reasons=list(dict.fromkeys(reason for own in (*before, *after) for reason in own.reasons)),
            _features={},
            start=after[0].start,
            end=after[-1].end,
            source_start=before[0].source_start,
            source_end=before[-1].source_end,
        )
