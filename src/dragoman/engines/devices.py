"""Which device torch runs on, and with how many threads."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

import torch

from dragoman.cores import usable_cores
from dragoman.engines.base import checked_threads
from dragoman.errors import DragomanError


@contextmanager
def limit_threads(threads: int | None) -> Iterator[int]:
    """Gives how many torch now has. The caller's program gets its own number back."""
    before = torch.get_num_threads()
    try:
        yield _set_threads(threads)
    finally:
        torch.set_num_threads(before)


def _set_threads(threads: int | None) -> int:
    """torch's own default is a thread for each physical core, unless OMP_NUM_THREADS says otherwise."""
    count = min(torch.get_num_threads(), usable_cores()) if threads is None else checked_threads(threads)
    torch.set_num_threads(count)
    return count


def choose_device(name: str, threads: int | None) -> torch.device:
    _set_threads(threads)
    present = {"cuda": torch.cuda.device_count(), "mps": int(torch.backends.mps.is_available()), "cpu": 1}
    if name == "auto":
        return torch.device(next(kind for kind, count in present.items() if count))
    found = re.fullmatch(r"(cpu|cuda|mps)(?::(\d{1,3}))?", name.lower())
    if not found:
        raise DragomanError(f"--device {name} is not known; choose auto, cpu, cuda, cuda:N or mps")
    if int(found[2] or 0) >= present[found[1]]:
        raise DragomanError(f"--device {name} is not on this machine, or not in this build of torch; use --device cpu")
    return torch.device(found[0])
