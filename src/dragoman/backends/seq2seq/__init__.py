"""A sequence-to-sequence model on this machine: one of our own, or a published one such as OPUS-MT or T5.

Such a model reads one plain sentence at a time, and a small one garbles what it has not seen. So this backend cuts
text into sentences, takes their letter case off, and hides what the model cannot copy behind slots.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Self, cast

import numpy as np

from dragoman.backends.base import Backend, Candidate, Explanation, Hardware, Judgement, Pair, Request, ScoredToken
from dragoman.backends.seq2seq import confidence, cutting, explanation, repairs
from dragoman.backends.seq2seq.search import Search, Trace
from dragoman.backends.seq2seq.stand_ins import ModelInput
from dragoman.backends.seq2seq.style import emphasised
from dragoman.backends.seq2seq.terms import would_be_outdone
from dragoman.backends.seq2seq.word_links import link_words
from dragoman.bundle import Bundle
from dragoman.content import Content, Edit, Issue, Range
from dragoman.content.passages import Formality
from dragoman.engines import open_engine
from dragoman.engines.base import Engine
from dragoman.text.glossary import with_terms_translated
from dragoman.text.words import LETTERS, WORD, upper

if TYPE_CHECKING:
    from dragoman.engines.torch_engine import TorchEngine


class Seq2SeqBackend(Backend):
    """One model, or an ensemble of several with the same vocabulary."""

    keeps_tags = False

    def __init__(
        self,
        bundles: Sequence[Bundle],
        engine: Engine | None = None,
        is_thorough: bool = True,
        credits: Sequence[str] = (),
    ) -> None:
        """Without an `engine`, it opens one when first needed. Unless it `is_thorough`, it seldom searches again."""
        super().__init__(" + ".join(bundle.name for bundle in bundles), *bundles[0].direction[:2])
        self.bundles, self.bundle, self._engine, self._is_thorough = bundles, bundles[0], engine, is_thorough
        self.credits = credits
        if not self.languages.source.address.examples:  # Any other source shows its own register, which is followed.
            self.usual_formality = self.bundle.usual_formality

    @cached_property
    def search(self) -> Search:
        engine = self._engine or open_engine(self.bundles, *Hardware())
        return Search(self.bundle, engine, self.languages, all(bundle.settings.teach for bundle in self.bundles))

    def loaded(self, hardware: Hardware) -> Self:
        return type(self)(self.bundles, open_engine(self.bundles, *hardware), self._is_thorough, self.credits)

    def files(self) -> list[Path]:
        return [file for bundle in self.bundles for file in bundle.files()]

    def cut(self, content: Content) -> tuple[list[Range], list[Issue]]:
        return cutting.cut(content, self.bundle, self.languages)

    def translate(self, requests: Sequence[Request]) -> list[Iterable[Candidate]]:
        """Requests that need the same work share a batch: a first search, or one kind of repair."""
        batches: dict[tuple[repairs.Repair, int, Formality | None], list[int]] = defaultdict(list)
        for at, request in enumerate(requests):
            beam = request.beam or max(self.bundle.settings.beam, request.wanted)
            work: repairs.Repair | None = _first_try
            if request.rejected:
                work = repairs.next_repair(request, self.search, beam, self._is_thorough)
            if work:
                batches[work, beam, request.formality].append(at)
        found: list[Iterable[Candidate]] = [() for _ in requests]
        for (work, beam, formality), places in batches.items():
            search = self.search.in_register(formality)
            for at, candidates in zip(places, work(search, [requests[at] for at in places], beam), strict=True):
                found[at] = self._finished(candidates, requests[at].content, repairs.WORDING.get(work, ""))
        return found

    def align(self, pairs: Sequence[Pair]) -> list[np.ndarray | None]:
        """It takes more pains where the source has tags to place."""
        edges = [[at for at, code in pair.source.codes if code.kind in ("open", "close")] for pair in pairs]
        return link_words(pairs, edges, self.search)

    def score(self, pairs: Sequence[Pair]) -> list[list[ScoredToken]]:
        traces, pieces = self.search.traces(pairs), self.bundle.vocabulary.target.pieces
        scores = self.search.engine.score([t.source for t in traces], [t.target for t in traces]) if traces else []
        return [
            list(map(ScoredToken, [*(pieces[token] for token in trace.target), ""], logs))
            for trace, logs in zip(traces, scores, strict=True)
        ]

    def judge(self, sentences: Sequence[Sequence[Pair]]) -> list[Judgement]:
        return confidence.judge(sentences, self.search)

    def explain(self, pairs: Sequence[Pair]) -> list[Explanation]:
        """It needs the torch engine."""
        traces = [pair.target.trace or self.search.traces([pair])[0] for pair in pairs]
        return explanation.explain(traces, self.bundle.vocabulary, cast("TorchEngine", self.search.engine))

    def _finished(self, candidates: Iterable[Candidate], source: Content, repair: str) -> Iterator[Candidate]:
        for candidate in candidates:
            yield self._with_emphasis(replace(candidate, repair=repair) if repair else candidate, source)

    def _with_emphasis(self, candidate: Candidate, source: Content) -> Candidate:
        """The model read the capitals of "I am VERY late" in plain case. This gives capitals to what they became."""
        if not (candidate.trace.target and emphasised(candidate.trace.input.masked, self.bundle.source_orthography)):
            return candidate
        words, masked = list(WORD.finditer(source.text)), WORD.findall(candidate.trace.input.masked)
        shouted = {masked[at] for at in emphasised(candidate.trace.input.masked, self.bundle.source_orthography)}
        stressed = [at for at, word in enumerate(words) if word[0] in shouted]
        edges = [edge for at in stressed for edge in words[at].span()]
        (links,) = link_words([Pair(source, candidate)], [edges], self.search)
        if links is None or not stressed:
            return candidate
        shares, written = links[:, stressed], list(WORD.finditer(candidate.content.text))
        chosen = (written[at] for at in sorted({*shares.argmax(0), *np.flatnonzero(shares.sum(1) > 0.6)}))
        edits = [
            Edit(word.start(), word.end(), upper(word[0], self.languages.target))
            for word in chosen
            if word[0].isalpha()
        ]
        return replace(candidate, content=candidate.content.edited(edits))


def _first_try(search: Search, requests: Sequence[Request], beam: int) -> list[Iterable[Candidate]]:
    """One search for each sentence. One that is all slots needs none."""
    inputs = []
    for content in (request.content for request in requests):
        outdone = [term for term in content.terms if would_be_outdone(term, content.text, search.languages.target)]
        inputs.append(search.input_for(with_terms_translated(content, outdone, search.languages.target)))
    found = iter(search.candidates([given for given in inputs if LETTERS.search(given.masked)], beam))
    return [next(found) if LETTERS.search(given.masked) else [_copied(given)] for given in inputs]


def _copied(given: ModelInput) -> Candidate:
    doubts = (
        confidence.COPIED[slot.kind].at(slot[:2], slot.fill[:40])
        for slot in given.slots
        if slot.kind in confidence.COPIED
    )
    return Candidate(given.filled(given.masked), issues=tuple(doubts), trace=Trace(given, [], []))
