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
class Team:
    device: torch.device
    rank: int = 0
    size: int = 1

    @property
    def leads(self) -> bool:
        """Only the leader reads the corpus, writes files and speaks."""
        return self.rank == 0

    def add_up(self, *values: float) -> list[float]:
        """Each value summed over all processes. None goes on until all have got here."""
        if self.size == 1:
            return list(values)
        sums = torch.tensor(values, dtype=torch.float64, device=self.device)
        distributed.all_reduce(sums)
        return list(sums.tolist())


@contextmanager
def join_team(device_name: str, threads: int | None) -> Iterator[Team]:
    device = choose_device(device_name, threads)
    if int(os.environ.get("WORLD_SIZE", 1)) == 1:
        yield Team(device)
        return
    if device.type == "cuda":
        device = choose_device(f"cuda:{os.environ['LOCAL_RANK']}", threads)
        torch.cuda.set_device(device)
    else:
        device = torch.device("cpu")
    # The others wait while the leader prepares the corpus and has other models write pairs, which may take days.
    distributed.init_process_group("nccl" if device.type == "cuda" else "gloo", timeout=timedelta(days=7))
    try:
        yield Team(device, distributed.get_rank(), distributed.get_world_size())
    finally:
        distributed.destroy_process_group()
