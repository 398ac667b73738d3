"""Two defaults of memory management that cost a tenth or more of the time."""

import ctypes
import gc
import sys
from collections.abc import Iterator
from contextlib import contextmanager

# The options of mallopt(3), and their values in bytes
TRIM_THRESHOLD, TOP_PAD, MMAP_THRESHOLD = (-1, 256 << 20), (-2, 64 << 20), (-3, 32 << 20)
NEW_OBJECTS = 200_000  # between two runs of the cycle collector


def keep_freed_memory() -> None:
    """Else glibc gives large blocks back to the system, and each step of learning or search must fault them in again.

    It holds for the rest of the process, which keeps no more than it has once used.
    """
    if sys.platform == "linux" and (mallopt := getattr(ctypes.CDLL(None), "mallopt", None)):
        for option, value in TRIM_THRESHOLD, TOP_PAD, MMAP_THRESHOLD:
            mallopt(option, value)


@contextmanager
def collecting_seldom() -> Iterator[None]:
    """Else Python walks a document's objects again and again as they grow, and finds no garbage among them."""
    before = gc.get_threshold()
    gc.set_threshold(NEW_OBJECTS)
    try:
        yield
    finally:
        if before[0] != NEW_OBJECTS:  # Otherwise another thread was here first, and will restore it.
            gc.set_threshold(*before)
