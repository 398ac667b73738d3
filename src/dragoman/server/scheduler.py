"""Where requests wait for the models, and how many may.

A short request goes to the batcher whole, which costs the least. A long one, or one with markup, gets a thread that
takes it apart and sends its sentences to the same batcher, where they take turns with everyone else's.
"""

import asyncio
from collections.abc import Awaitable, Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import TypeVar

from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect

from dragoman.server import limits
from dragoman.server.batching import Batcher
from dragoman.server.languages import ServedPair
from dragoman.server.metrics import Metrics
from dragoman.server.queued_backend import Ticket
from dragoman.server.refusals import busy
from dragoman.translator import Query, Translation

T = TypeVar("T")


class ConcurrencyLimit:
    """Counts the tasks under way, and refuses one too many. Only the event loop uses it, so it needs no lock."""

    def __init__(self, kind: str, limit: int, retry_seconds: int) -> None:
        self.active = 0
        self._kind, self._limit, self._retry_seconds = kind, limit, retry_seconds

    @contextmanager
    def admit(self) -> Iterator[None]:
        if self.active >= self._limit:
            raise busy(f"the server has {self._limit} {self._kind} in hand", self._retry_seconds)
        self.active += 1
        try:
            yield
        finally:
            self.active -= 1


class Scheduler:
    def __init__(self, workers: int, metrics: Metrics) -> None:
        self.stopping = False
        self.requests = ConcurrencyLimit("requests", limits.REQUESTS_IN_HAND, retry_seconds=1)
        self.documents = ConcurrencyLimit("documents", limits.DOCUMENTS_IN_HAND, retry_seconds=10)
        self._long_requests = ConcurrencyLimit("long requests", limits.LONG_REQUESTS_IN_HAND, retry_seconds=5)
        self._batcher = Batcher(workers, metrics.batch_size.observe)
        self._threads = ThreadPoolExecutor(limits.LONG_REQUESTS_IN_HAND, "long request")
        self._tickets: set[Ticket] = set()
        metrics.in_hand.set_function(lambda: self.requests.active)

    def check_open(self) -> None:
        if self.stopping:
            raise HTTPException(503, "The server is shutting down", {"Retry-After": "5"})

    async def run_short(self, pair: ServedPair, queries: Sequence[Query], n_best: int) -> list[Translation]:
        self.check_open()
        with self.requests.admit():
            weights = [weigh(query.text) for query in queries]
            return await asyncio.wrap_future(self._batcher.submit(_translate, queries, weights, pair, n_best))

    async def run_long(self, work: Callable[[Ticket], T], client_left: Callable[[], Awaitable[object]]) -> T:
        """The work is dropped if its client leaves, as the page does at each new keystroke."""
        self.check_open()
        with self.requests.admit(), self._long_requests.admit():
            ticket = Ticket(self._batcher)
            self._tickets.add(ticket)
            watch = asyncio.ensure_future(client_left())
            watch.add_done_callback(lambda _: ticket.abandon())
            try:
                return await asyncio.wrap_future(self._threads.submit(work, ticket))
            except asyncio.CancelledError:
                if watch.done():
                    raise ClientDisconnect from None
                raise
            finally:
                self._tickets.remove(ticket)
                watch.cancel()

    def drop_large_documents(self) -> None:
        """Stopping then takes no longer for a document than for the longest text. Their clients get 503."""
        for ticket in self._tickets:
            if ticket.characters_left > limits.CHARACTERS:
                ticket.abandon()

    def close(self) -> None:
        self._batcher.close()
        self._threads.shutdown(cancel_futures=True)


def weigh(text: str) -> int:
    """A text's cost, in characters. The shortest still costs something, and each of its lines is a sentence."""
    return len(text) + 15 * (1 + text.count("\n"))


def _translate(queries: Sequence[Query], pair: ServedPair, n_best: int) -> list[Translation]:
    return pair.pipeline.answer(queries, n_best)
