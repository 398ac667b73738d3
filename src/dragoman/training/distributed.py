"""The processes that `torchrun` started, or the one that the user did."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import timedelta

import torch
import torch.distributed as distributed

from dragoman.engines.devices import choose_device


@dataclass(frozen=True)
class ProcessGroup:
    device: torch.device
    rank: int = 0
    size: int = 1

    @property
    def is_main(self) -> bool:
        """Only the main process reads the corpus, writes files and speaks."""
        return self.rank == 0

    def alone(self) -> "ProcessGroup":
        return ProcessGroup(self.device)

    def all_reduce(self, *values: float) -> list[float]:
        """Each value summed over all processes. None goes on until all have got here."""
        if self.size == 1:
            return list(values)
        sums = torch.tensor(values, dtype=torch.float64, device=self.device)
        distributed.all_reduce(sums)
        return list(sums.tolist())

    def broadcast(self, value: float) -> float:
        """The main process's value, for all."""
        return self.all_reduce(value * self.is_main)[0]

    @contextmanager
    def others_waiting(self) -> Iterator[None]:
        """For the main process, while the others are in `wait_for_main`."""
        succeeded = False
        try:
            yield
            succeeded = True
        finally:
            self.broadcast(succeeded)

    def wait_for_main(self) -> bool:
        """Whether it succeeded. If not, it has said why."""
        return bool(self.broadcast(False))


@contextmanager
def join_process_group(device_name: str) -> Iterator[ProcessGroup]:
    device = choose_device(device_name, None)
    if int(os.environ.get("WORLD_SIZE", 1)) == 1:
        yield ProcessGroup(device)
        return
    if device.type == "cuda":
        device = choose_device(f"cuda:{os.environ['LOCAL_RANK']}", None)
        torch.cuda.set_device(device)
    else:
        device = torch.device("cpu")
    # The others wait while the main process prepares the corpus and synthesises pairs, which may take days.
    distributed.init_process_group("nccl" if device.type == "cuda" else "gloo", timeout=timedelta(days=7))
    try:
        yield ProcessGroup(device, distributed.get_rank(), distributed.get_world_size())
    finally:
        distributed.destroy_process_group()
