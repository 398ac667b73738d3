"""Data parallelism on one CPU: a single-threaded process for each core.

A small model's matrices gain little from being split among threads, so the batch is split instead. The weights, the
optimiser's state and every worker's gradients lie in memory that all of them map. A step is three orders:

1. each worker takes the gradients of its share of the batch;
2. each sums its slice of all the workers' gradients;
3. each updates its share of the weights.

The process that runs the training is worker 0. The others are those of `processes.py`.
"""

import math
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor

from dragoman import models
from dragoman.allocator import keep_freed_memory
from dragoman.config import Settings
from dragoman.errors import DragomanError
from dragoman.processes import WorkerEndedError, WorkerProcess, serve
from dragoman.training.corpus_statistics import CorpusStatistics
from dragoman.training.data import Batch, EncodedPairs
from dragoman.training.distributed import ProcessGroup
from dragoman.training.learner import Learner, Quality, Sums
from dragoman.training.optimizer import Shard

ALIGNMENT = 16  # numbers: a line of the cache
BALANCING = 0.15  # how far one step's timing moves the shares of a batch


class Worker:
    """A learner whose tensors have moved into the shared file. Its methods are the orders."""

    def __init__(self, learner: Learner, shard: Shard, file: Path) -> None:
        self.learner, self.shard = learner, shard
        optimizer = learner.optimizer
        common = [*optimizer.weights, *optimizer.state().values()]
        memory = torch.from_file(str(file), shared=True, size=_shared_size(learner, shard.count))
        for tensor, place in zip(common, _places(memory, common), strict=True):
            tensor.data = place.copy_(tensor.data) if shard.index == 0 else place
        self.gradients = memory[_size(common) :].view(shard.count, -1)  # The first row also takes their sum.
        self.summed = _places(self.gradients[0], optimizer.weights)
        for weight, place in zip(
            optimizer.weights, _places(self.gradients[shard.index], optimizer.weights), strict=True
        ):
            weight.grad = place

    def compute_gradients(
        self, batch: Batch | None, weight: float, progress: float, seed: Sequence[int]
    ) -> tuple[float, float]:
        """Gives the negative log-likelihood, and the seconds that it took."""
        if batch is None:
            self.learner.optimizer.zero_gradients()
            return 0.0, 0.0
        began = time.perf_counter()
        likelihood = self.learner.compute_gradients(batch, weight, progress, (*seed, self.shard.index))
        return likelihood, time.perf_counter() - began

    def sum_gradients(self) -> float:
        """Gives the squared norm of its slice, where clipping needs it."""
        total, *others = (self.shard.of(row) for row in self.gradients)
        for other in others:
            total += other
        return float(total @ total) if self.learner.settings.clip else 0.0

    def update(self, rate: float, norm: float) -> None:
        self.learner.optimizer.step(rate, norm, self.summed, self.shard)

    def score(self, batches: Sequence[Batch]) -> Sums:
        return self.learner.score(batches)

    def leave(self) -> None:
        """The learner takes its tensors back, since Windows deletes no file that is mapped."""
        optimizer = self.learner.optimizer
        for tensor in (*optimizer.weights, *optimizer.state().values()):
            tensor.data = tensor.data.clone()
        for weight in optimizer.weights:
            weight.grad = torch.zeros_like(weight)
        del self.gradients, self.summed


class LoadBalancer:
    """Each worker's share of a batch. All wait for the slowest, and a laptop's cores are seldom equally fast."""

    def __init__(self, count: int, adapts: bool) -> None:
        self.shares, self.adapts = np.full(count, 1 / count), adapts

    def split(self, rows: np.ndarray) -> list[np.ndarray]:
        count = len(self.shares)
        dealt = np.concatenate([rows[index::count] for index in range(count)])  # Each gets long and short ones.
        return np.split(dealt, np.rint(self.shares.cumsum()[:-1] * len(rows)).astype(int))

    def record(self, seconds: Sequence[float]) -> None:
        """Whoever took longer than the rest gets less of the next batch, though never so little as to go untimed."""
        if self.adapts and all(seconds):
            lateness = np.clip(np.divide(seconds, np.mean(seconds)), 0.5, 2)
            shares = np.maximum(self.shares / lateness**BALANCING, 0.25 / len(seconds))
            self.shares = shares / shares.sum()


class Workers:
    """Learns and validates as its learner would alone, which is what it does when there are no others."""

    def __init__(
        self,
        learner: Learner,
        own: Worker | None = None,
        others: Sequence[WorkerProcess] = (),
        is_timed: bool = False,
    ) -> None:
        self.learner, self._own, self._others, self._count = learner, own, others, 1 + len(others)
        # A run of so many steps must repeat exactly, and in bfloat16 each new shape of batch costs a kernel.
        self._balancer = LoadBalancer(self._count, is_timed and learner.settings.precision == "float32")

    def learn(self, pairs: EncodedPairs, rows: np.ndarray, rate: float, progress: float, seed: Sequence[int]) -> float:
        if not self._others:
            return self.learner.learn(pairs, rows, rate, progress, seed)
        shares = self._balancer.split(rows)
        batches = (pairs.batch(share, self.learner.group.device) if len(share) else None for share in shares)
        weight = 1 / pairs.target_tokens(rows)
        answers = self._order("compute_gradients", [(batch, weight, progress, seed) for batch in batches])
        likelihoods, seconds = zip(*answers, strict=True)
        self._balancer.record(seconds)
        norm = math.sqrt(sum(self._order("sum_gradients", [()] * self._count)))
        self._order("update", [(rate, norm)] * self._count)
        return float(sum(likelihoods))

    def validate(self, pairs: EncodedPairs) -> Quality:
        if not self._others:
            return self.learner.validate(pairs)
        batches = self.learner.validation_batches(pairs)
        return Quality.of(self._order("score", [(batches[index :: self._count],) for index in range(self._count)]))

    def _order(self, method: str, arguments: Sequence[tuple[Any, ...]]) -> list[Any]:
        """Each worker runs the method with its own arguments. All have finished when this returns."""
        for process, own in zip(self._others, arguments[1:], strict=True):
            process.send(method, *own)
        return [getattr(self._own, method)(*arguments[0]), *map(_receive, self._others)]


@contextmanager
def worker_processes(count: int) -> Iterator[list[WorkerProcess]]:
    with ExitStack() as stack:
        yield [stack.enter_context(closing(WorkerProcess(__name__))) for _ in range(count)]


@contextmanager
def start_workers(
    learner: Learner, sizes: tuple[int, int], others: Sequence[WorkerProcess], is_timed: bool = False
) -> Iterator[Workers]:
    """`sizes` are those of the vocabulary."""
    if (count := 1 + len(others)) == 1:
        yield Workers(learner)
        return
    with ExitStack() as stack:
        # Not /dev/shm, of which a container has only 64 MB.
        folder = stack.enter_context(tempfile.TemporaryDirectory(prefix="dragoman-", ignore_cleanup_errors=True))
        for process in others:  # Windows deletes no file that one of them still maps.
            stack.callback(process.close)
        file = Path(folder) / "shared"
        file.write_bytes(bytes(4 * _shared_size(learner, count)))  # A full disk shows now, and not as a crash later.
        own = Worker(learner, Shard(0, count), file)
        stack.callback(own.leave)
        for index, process in enumerate(others, 1):
            shard = Shard(index, count)
            process.send(learner.settings, sizes, learner.statistics, learner.optimizer.steps, shard, file)
        for process in others:
            _receive(process)
        with suppress(OSError):  # It lives on while it is mapped, and a kill leaves nothing. Windows must wait.
            file.unlink()
            file.parent.rmdir()
        yield Workers(learner, own, others, is_timed)


def _receive(process: WorkerProcess) -> Any:
    try:
        return process.receive()
    except WorkerEndedError:
        raise DragomanError(
            "a worker of this run was ended, perhaps for want of memory; go on with --resume, and fewer --threads"
        ) from None


def _shared_size(learner: Learner, count: int) -> int:
    return (1 + count) * _size(learner.optimizer.weights) + _size(list(learner.optimizer.state().values()))


def _size(tensors: Sequence[Tensor]) -> int:
    return sum(ALIGNMENT * math.ceil(tensor.numel() / ALIGNMENT) for tensor in tensors)


def _places(memory: Tensor, tensors: Sequence[Tensor]) -> list[Tensor]:
    """Parts of the memory, one after another, in the shapes of the tensors."""
    parts = memory[: _size(tensors)].split([_size([tensor]) for tensor in tensors])
    return [part[: tensor.numel()].view(tensor.shape) for part, tensor in zip(parts, tensors, strict=True)]


def _start(
    settings: Settings, sizes: tuple[int, int], statistics: CorpusStatistics, steps: int, shard: Shard, file: Path
) -> Worker:
    """A worker in a process of its own, which joins a run that has taken so many steps."""
    keep_freed_memory()
    learner = Learner(models.build(settings, *sizes), settings, ProcessGroup(torch.device("cpu")), statistics)
    learner.optimizer.steps = steps
    return Worker(learner, shard, file)


if __name__ == "__main__":
    serve(_start)
