"""An engine whose calls wait their turn in the batcher, so that a long text is translated a few sentences at a time."""

from collections.abc import Callable, Sequence
from concurrent.futures import CancelledError, Future
from typing import Any, Self

from dragoman.engines.base import Attention, Engine, Hypothesis, Tokens
from dragoman.server.batching import Batcher, Run
from dragoman.tokenizers import Prompt
from dragoman.translator.chain import Chain

TOKEN_WEIGHT = 5  # a token costs about as much as this many characters of a text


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

    def queue(self, chain: Chain) -> Chain:
        return chain.on_engines(lambda engine: QueuedEngine(engine, self))

    def wait_for(self, run: Run, items: Sequence[tuple[Tokens, Any]], *more: object) -> list[Any]:
        order = sorted(range(len(items)), key=lambda at: len(items[at][0]))  # Like lengths make fast batches.
        weights = [TOKEN_WEIGHT * (len(items[at][0]) + 1) for at in order]
        self._waiting = self._batcher.submit(run, [items[at] for at in order], weights, *more)
        if self._abandoned:
            self._waiting.cancel()
        results = dict(zip(order, self._waiting.result(), strict=True))
        return [results[at] for at in range(len(items))]


class QueuedEngine:
    def __init__(self, engine: Engine, ticket: Ticket) -> None:
        self._engine, self._ticket = engine, ticket

    def search(self, sources: Sequence[Tokens], limits: Sequence[int], beam: int) -> list[list[Hypothesis]]:
        return self._ticket.wait_for(_search, list(zip(sources, limits, strict=True)), self._engine, beam)

    def score(self, sources: Sequence[Tokens], targets: Sequence[Tokens]) -> list[list[float]]:
        return self._ticket.wait_for(_score, list(zip(sources, targets, strict=True)), self._engine)

    def attend(self, sources: Sequence[Tokens], targets: Sequence[Tokens]) -> list[Attention | None]:
        return self._ticket.wait_for(_attend, list(zip(sources, targets, strict=True)), self._engine)

    def prompted(self, prompt: Prompt) -> Self:
        return type(self)(self._engine.prompted(prompt), self._ticket)


def _search(items: Sequence[tuple[Tokens, int]], engine: Engine, beam: int) -> list[list[Hypothesis]]:
    return engine.search([source for source, _ in items], [limit for _, limit in items], beam)


def _score(items: Sequence[tuple[Tokens, Tokens]], engine: Engine) -> list[list[float]]:
    return engine.score([source for source, _ in items], [target for _, target in items])


def _attend(items: Sequence[tuple[Tokens, Tokens]], engine: Engine) -> list[Attention | None]:
    return engine.attend([source for source, _ in items], [target for _, target in items])
