"""Two models in a row, with a language between them, as one backend."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import count
from pathlib import Path
from statistics import fmean

import numpy as np

from dragoman.backends import Backend, Candidate, Request
from dragoman.backends.base import Explanation, Judgement, Pair, ScoredToken
from dragoman.content import Code, Content, Edit, Problem, Term, moved
from dragoman.content.passages import Passage
from dragoman.languages import name_of
from dragoman.translator import telling
from dragoman.translator.pipeline import Pipeline
from dragoman.translator.placing import word_links
from dragoman.translator.restoring import Result

DOUBT_OF_A_STEP = Problem("step", "{0}", "remark", 1.0)


class PivotBackend(Backend):
    """Each step is a whole pipeline, with its own checks and repairs. A term passes the first step untranslated."""

    def __init__(self, first: Pipeline, second: Pipeline) -> None:
        super().__init__(
            f"{first.backend.name}, then {second.backend.name}", first.backend.source, second.backend.target
        )
        self._steps, self.usual_formality = (first, second), second.backend.usual_formality
        self.notes = [f"no model is direct; translated by way of {name_of(second.backend.source)}"]

    def files(self) -> list[Path]:
        return [file for step in self._steps for file in step.backend.files()]

    def translate(self, requests: Sequence[Request]) -> list[list[Candidate]]:
        """Each step has tried all that it can, so a second request gets nothing."""
        asked = [request for request in requests if not request.rejected]
        if not asked:
            return [[] for _ in requests]
        wanted, beam, no_glossaries = max(request.wanted for request in asked), asked[0].beam, [None] * len(asked)
        hidden = [_with_terms_as_codes(request.content) for request in asked]
        halfway = self._steps[0].run([Passage(content, curly=False) for content, _ in hidden], no_glossaries, 1, beam)
        middles = [
            _with_terms_again(result.outputs[0].content, terms)
            for result, (_, terms) in zip(halfway, hidden, strict=True)
        ]
        passages = [
            Passage(content, curly=False, formality=request.formality)
            for content, request in zip(middles, asked, strict=True)
        ]
        results = self._steps[1].run(passages, no_glossaries, wanted, beam)
        found = map(_candidates, asked, halfway, results)
        return [[] if request.rejected else list(next(found)) for request in requests]

    def align(self, pairs: Sequence[Pair]) -> list[np.ndarray | None]:
        """A word comes from wherever its source in the language between comes from."""
        known = [pair for pair in pairs if pair.target.trace]
        middles = [pair.target.trace[1].source.without_formatting() for pair in known]
        steps = (
            [Pair(pair.source, Candidate(middle)) for pair, middle in zip(known, middles, strict=True)],
            [Pair(middle, Candidate(pair.target.content)) for pair, middle in zip(known, middles, strict=True)],
        )
        first, second = (
            [
                word_links(source, target.content, links, step.backend.languages.target)[0]
                for (source, target), links in zip(asked, step.backend.align(asked), strict=True)
            ]
            for step, asked in zip(self._steps, steps, strict=True)
        )
        products = (later @ earlier for earlier, later in zip(first, second, strict=True))
        return [next(products) if pair.target.trace else None for pair in pairs]

    def score(self, pairs: Sequence[Pair]) -> list[list[ScoredToken] | None]:
        """By the second model, and only of what that has written."""
        written = [pair.target for pair in pairs if pair.target.trace]
        asked = [Pair(target.trace[1].source, Candidate(target.content)) for target in written]
        scored = iter(self._steps[1].backend.score(asked))
        return [next(scored) if pair.target.trace else None for pair in pairs]

    def judge(self, sentences: Sequence[Sequence[Pair]]) -> list[Judgement]:
        """Both models must be right for the whole to be."""
        traces = [[pair.target.trace for pair in pairs if pair.target.trace] for pairs in sentences]
        steps = [
            iter(telling.assess([trace[at] for some in traces for trace in some], 0, step.backend))
            for at, step in enumerate(self._steps)
        ]
        judgements = []
        for some in traces:
            judged = [[sentence for _ in some for sentence in next(step)] for step in steps]
            first, second = (min((sentence.confidence for sentence in step), default=1.0) for step in judged)
            reasons = (reason for step in judged for sentence in step for reason in sentence.reasons)
            judgements.append(
                Judgement(first * second, tuple(DOUBT_OF_A_STEP.at((0, 0), reason) for reason in reasons))
            )
        return judgements

    def explain(self, pairs: Sequence[Pair]) -> list[Explanation]:
        """What the second model thought, as it wrote each translation."""
        asked = [
            Pair(pair.target.trace[1].source if pair.target.trace else pair.source, Candidate(pair.target.content))
            for pair in pairs
        ]
        return self._steps[1].backend.explain(asked)


def _candidates(request: Request, halfway: Result, result: Result) -> Iterator[Candidate]:
    codes, whole = {code: code for _, code in request.content.codes}, (0, len(request.content.text))
    parts = [part for segment in result.segments for part in segment.parts]
    for rank, output in enumerate(result.outputs):
        issues = [
            issue for done, at in ((halfway, 0), (result, rank)) for s in done.segments for issue in done.issues(s, at)
        ]
        # A step may have found codes of its own, which are text again here.
        pieces = (
            codes.get(p, p.spelling) if isinstance(p, Code) else p for p in output.content.pieces(spell_inline=False)
        )
        score = fmean([part.at_rank(rank).score for part in parts] or [0.0])
        yield Candidate(
            Content.of(pieces), score, tuple(issue._replace(range=whole) for issue in issues), trace=(halfway, result)
        )


def _with_terms_as_codes(content: Content) -> tuple[Content, dict[Code, Term]]:
    """The content with a code for each term, and the term of each such code."""
    keys = count(content.next_key)
    terms = {
        Code("word", next(keys), content.text[term.start : term.end], is_inline=True): term for term in content.terms
    }
    edits = [Edit(term.start, term.end, code.marker) for code, term in terms.items()]
    edited, move = content.edited(edits), moved(edits)
    placed = [*edited.codes, *((move(term.start, True), code) for code, term in terms.items())]
    return Content(edited.text, tuple(sorted(placed, key=lambda entry: entry[0]))), terms


def _with_terms_again(content: Content, terms: dict[Code, Term]) -> Content:
    """The first step's translation, with the source's terms in the place of their codes."""
    placed = [(at, code) for at, code in content.codes if code in terms]
    marked = tuple(terms[code]._replace(start=at, end=at + 1) for at, code in placed)
    without = replace(content, codes=tuple(entry for entry in content.codes if entry[1] not in terms), terms=marked)
    return without.edited([Edit(at, at + 1, code.spelling) for at, code in placed])
