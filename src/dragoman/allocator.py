"""Keeps freed memory for the next step.

By default glibc gives large blocks back to the system, and each step of learning or of search must then fault them in
again.
"""

import ctypes
import sys

# The options of mallopt(3), and their values in bytes
TRIM_THRESHOLD, TOP_PAD, MMAP_THRESHOLD = (-1, 256 << 20), (-2, 64 << 20), (-3, 32 << 20)


def keep_freed_memory() -> None:
    """For the rest of the process. It holds on to no more than it has once used."""
    if sys.platform == "linux" and (mallopt := getattr(ctypes.CDLL(None), "mallopt", None)):
        for option, value in TRIM_THRESHOLD, TOP_PAD, MMAP_THRESHOLD:
            mallopt(option, value)
