"""One queue for all the models' work, which gathers it into batches and gives every caller a turn.

No one waits for a batch to fill: a free worker takes what is there. So a lone caller is served at once, and batches
grow by themselves when the workers are busy.
"""

import threading
from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import Future, InvalidStateError
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

BATCH_WEIGHT = 2500  # in characters, or the like; some forty sentences, past which a batch is no faster for each

Run = Callable[..., Sequence[Any]]
"""Takes a list of items and further arguments, and gives a result for each item."""


@dataclass(eq=False)
class _Job:
    call: tuple[Run, tuple[object, ...]]  # jobs with equal calls can share a batch
    items: Sequence[Any]
    weights: Sequence[float]
    future: Future[list[Any]] = field(default_factory=Future)
    taken: int = 0
    results: dict[int, Any] = field(default_factory=dict)


_Batch = list[tuple[_Job, int]]  # each with the index of an item


class Batcher:
    def __init__(self, workers: int, observe: Callable[[int], None]) -> None:
        """`observe` hears the number of items in each batch."""
        self._observe = observe
        self._jobs: list[_Job] = []
        self._changed = threading.Condition()
        self._closed = False
        self._workers = [threading.Thread(target=self._work, name="batcher", daemon=True) for _ in range(workers)]
        for worker in self._workers:
            worker.start()

    def submit(self, run: Run, items: Sequence[Any], weights: Sequence[float], *more: object) -> Future[list[Any]]:
        """Promises `run(items, *more)`. Cancelling the promise drops the items that have not been started."""
        job = _Job((run, more), items, weights)
        with self._changed:
            if self._closed:
                job.future.cancel()
            elif not items:
                job.future.set_result([])
            else:
                self._jobs.append(job)
                self._changed.notify()
        return job.future

    def close(self) -> None:
        """Drops what is waiting, and lets the batches that have been started end."""
        with self._changed:
            self._closed = True
            for job in self._jobs:
                job.future.cancel()
            self._changed.notify_all()
        for worker in self._workers:
            worker.join()

    def _work(self) -> None:
        while batch := self._next_batch():
            self._observe(len(batch))
            self._run(batch)
            batch.clear()  # An idle worker must not keep the last texts alive.

    def _next_batch(self) -> _Batch:
        with self._changed:
            while not self._closed:
                self._jobs = [job for job in self._jobs if not job.future.done()]
                if self._jobs:
                    batch = self._deal()
                    self._changed.notify(bool(self._jobs))
                    return batch
                self._changed.wait()
        return []

    def _deal(self) -> _Batch:
        """An item in turn from each job that can join the oldest. Those with items left go to the back of the queue."""
        turns = deque(job for job in self._jobs if job.call == self._jobs[0].call)
        batch: _Batch = []
        weight = 0.0
        while turns and weight < BATCH_WEIGHT:
            job = turns.popleft()
            batch.append((job, job.taken))
            weight += job.weights[job.taken]
            job.taken += 1
            if job.taken < len(job.items):
                turns.append(job)
        served = {job for job, _ in batch}
        self._jobs = sorted((job for job in self._jobs if job.taken < len(job.items)), key=served.__contains__)
        return batch

    def _run(self, batch: _Batch) -> None:
        run, more = batch[0][0].call
        try:
            results = list(zip(batch, run([job.items[index] for job, index in batch], *more), strict=True))
        except Exception as error:
            self._blame(batch, error)
            return
        for (job, index), result in results:
            job.results[index] = result
            if len(job.results) == len(job.items):
                with suppress(InvalidStateError):  # It was cancelled, or another worker finished it just now.
                    job.future.set_result([job.results[at] for at in range(len(job.items))])

    def _blame(self, batch: _Batch, error: Exception) -> None:
        """Run each job's share alone, so that one caller's failure is neither suffered nor seen by the others."""
        jobs = list(dict.fromkeys(job for job, _ in batch))
        if len(jobs) == 1:
            with suppress(InvalidStateError):
                jobs[0].future.set_exception(error)
            return
        for job in jobs:
            self._run([entry for entry in batch if entry[0] is job])
