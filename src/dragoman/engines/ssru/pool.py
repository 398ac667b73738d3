"""One model's workers. They start as there is work for them, and all but one end when there has long been none."""

import os
import threading
import weakref
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import Any

from dragoman.errors import ModelError
from dragoman.processes import WorkerEndedError, WorkerProcess

IDLE_SECONDS = 60


class Pool:
    """Threads may share it."""

    def __init__(self, size: int, *arguments: object) -> None:
        """Each worker starts from the `arguments`."""
        self.size, self._arguments = size, arguments
        self._seats = threading.Semaphore(size)
        self._idle: list[WorkerProcess] = []
        self._owner = os.getpid()
        self._timer: threading.Timer | None = None
        weakref.finalize(self, _dismiss, self._idle, 0)

    def map(self, method: str, batches: Sequence[Any], *arguments: object) -> list[Any]:
        """The answer of a worker's method for each batch."""
        if self._owner != os.getpid():  # A forked process would read its parent's answers.
            self._owner, self._idle[:] = os.getpid(), []
        if self._timer:
            self._timer.cancel()
        with ThreadPoolExecutor(self.size) as threads:
            answers = list(threads.map(lambda batch: self._ask(method, batch, *arguments), batches))
        if len(self._idle) > 1:
            self._timer = timer = threading.Timer(IDLE_SECONDS, _dismiss, (self._idle, 1))
            timer.daemon = True
            timer.start()
        return answers

    def _ask(self, *order: object) -> Any:
        with self._seats:
            try:
                worker, orders = self._idle.pop(), [order]
            except IndexError:
                worker, orders = WorkerProcess(f"{__package__}.worker", quiet=True), [self._arguments, order]
            try:
                for each in orders:
                    worker.send(*each)
                    answer = worker.receive()
            except BaseException as error:
                worker.close()
                if isinstance(error, WorkerEndedError):
                    cure = "try again, with fewer --threads"
                    raise ModelError(f"the model's process was ended, perhaps for want of memory; {cure}") from None
                raise
            self._idle.append(worker)
            return answer


def _dismiss(idle: list[WorkerProcess], kept: int) -> None:
    """Ends all but so many of the workers. Another thread may take one at any time."""
    with suppress(IndexError):
        while True:
            idle.pop(kept).close()
