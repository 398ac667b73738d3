"""A backend whose calls wait their turn in the batcher, so that a long text is translated a few sentences at a time."""

from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import CancelledError, Future
from dataclasses import replace
from typing import Any

from dragoman.backends.base import Backend, Candidate, Judgement, Pair, Request, ScoredToken
from dragoman.content import Content, Issue, Range
from dragoman.server.batching import Batcher, Run
from dragoman.translator import Pipeline

LEAST_WEIGHT = 5  # The shortest sentence costs as much as this many characters more.


class Ticket:
    """One request's place in the queue, which it gives up when its client leaves."""

    def __init__(self, batcher: Batcher) -> None:
        self._batcher = batcher
        self._waiting: Future[list[Any]] = Future()
        self._abandoned = False
        self._stop: Callable[[], None] = lambda: None
        self.characters_left = 0.0  # of a document; by this, a server that is stopping decides whether to finish it

    def abandon(self) -> None:
        """The thread that is waiting, or that next comes to wait, gets a `CancelledError`."""
        self._abandoned = True
        self._waiting.cancel()
        self._stop()

    def on_abandon(self, stop: Callable[[], None]) -> None:
        """For work that is not in the queue."""
        self._stop = stop
        if self._abandoned:
            stop()

    def check(self) -> None:
        if self._abandoned:
            raise CancelledError

    def queue(self, pipeline: Pipeline) -> Pipeline:
        """The same pipeline, with its model's work done in this request's turns."""
        return replace(pipeline, backend=QueuedBackend(pipeline.backend, self))

    def wait_for(self, run: Run, items: Sequence[Any], lengths: Sequence[int]) -> list[Any]:
        """`run(items)`, once the batcher has done it. `lengths` are the items', in characters."""
        order = sorted(range(len(items)), key=lengths.__getitem__)  # Like lengths make fast batches.
        self._waiting = self._batcher.submit(
            run, [items[at] for at in order], [lengths[at] + LEAST_WEIGHT for at in order]
        )
        if self._abandoned:
            self._waiting.cancel()
        results = dict(zip(order, self._waiting.result(), strict=True))
        return [results[at] for at in range(len(items))]


class QueuedBackend(Backend):
    """Another backend, reached through one request's ticket."""

    def __init__(self, backend: Backend, ticket: Ticket) -> None:
        super().__init__(backend.name, backend.source, backend.target)
        self.reads_paragraphs, self.keeps_tags = backend.reads_paragraphs, backend.keeps_tags
        self.reads_context, self.usual_formality = backend.reads_context, backend.usual_formality
        self._backend, self._ticket = backend, ticket

    def cut(self, content: Content) -> tuple[list[Range], list[Issue]]:
        return self._backend.cut(content)

    def translate(self, requests: Sequence[Request]) -> list[Iterable[Candidate]]:
        return self._ticket.wait_for(self._backend.translate, requests, [len(asked.content.text) for asked in requests])

    def align(self, pairs: Sequence[Pair]) -> list[Any]:
        return self._ticket.wait_for(self._backend.align, pairs, [len(pair.source.text) for pair in pairs])

    def score(self, pairs: Sequence[Pair]) -> list[list[ScoredToken] | None]:
        return self._ticket.wait_for(self._backend.score, pairs, [len(pair.source.text) for pair in pairs])

    def judge(self, sentences: Sequence[Sequence[Pair]]) -> list[Judgement | None]:
        lengths = [sum(len(pair.source.text) for pair in pairs) for pairs in sentences]
        return self._ticket.wait_for(self._backend.judge, sentences, lengths)
