"""Which device torch runs on, and with how many threads."""

import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache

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
    if name == "auto":
        return _automatic_device()
    found = re.fullmatch(r"(cpu|cuda|mps)(?::(\d{1,3}))?", name.lower())
    if not found:
        raise DragomanError(f"--device {name} is not known; choose auto, cpu, cuda, cuda:N or mps")
    present = {"cuda": torch.cuda.device_count(), "mps": int(torch.backends.mps.is_available()), "cpu": 1}
    if int(found[2] or 0) >= present[found[1]]:
        raise DragomanError(f"--device {name} is not on this machine, or not in this build of torch; use --device cpu")
    if found[1] != "cpu" and (failure := _failure_on(found[0])):
        raise DragomanError(f"--device {name} cannot be used ({failure}); use --device cpu")
    return torch.device(found[0])


@cache  # so that the notice is given once
def _automatic_device() -> torch.device:
    """Never a Mac's MPS, which compiles anew for each shape of batch, and has not been measured to be faster."""
    if not torch.cuda.device_count():
        return torch.device("cpu")
    if failure := _failure_on("cuda"):
        print(f"warning: the GPU cannot be used ({failure}), so the CPU is", file=sys.stderr)
    return torch.device("cpu" if failure else "cuda")


def _failure_on(device: str) -> str | None:
    """torch also lists a GPU that is full, too old for this build, or newer than its driver."""
    try:
        ones = torch.ones(2, 2, device=device)
        (ones @ ones).sum().item()  # A GPU reports an error only when a result is fetched.
    except Exception as error:  # Each of those causes has a class of its own.
        return str(error).strip().partition("\n")[0][:160] or type(error).__name__
    return None
