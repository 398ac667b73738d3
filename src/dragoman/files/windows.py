"""Windows lets nobody delete, move or replace a file that is open or mapped, and by default takes no long path."""

import gc
import os
import shutil
import sys
import time
from collections.abc import Callable
from pathlib import Path

ON_WINDOWS = sys.platform == "win32"
LONGEST_PATH = 259  # characters; a folder must leave twelve of them for its files
PAUSES = (0, 0.05, 0.15, 0.3, 0.5)  # seconds


def move(old: Path, new: Path) -> None:
    _with_retries(lambda: old.replace(new))


def remove(path: Path) -> None:
    """A file, or a folder with all that is in it."""
    _with_retries(lambda: shutil.rmtree(path) if path.is_dir() else path.unlink())


def _with_retries(operation: Callable[[], object]) -> None:
    """A virus scanner opens each new file for a moment, and an array in a cycle of garbage keeps its file mapped."""
    for pause in PAUSES:
        try:
            operation()
            return
        except PermissionError:
            gc.collect()
            time.sleep(pause)
    operation()


def cause_of(error: OSError) -> str:
    """Windows calls a file in use "denied", and one with a long path "not found"."""
    cause = str(error.strerror or error)
    if not (ON_WINDOWS and isinstance(error.filename, str | Path)):
        return cause
    if isinstance(error, PermissionError):
        return f"{cause}; if another program has it open, close it there"
    if isinstance(error, FileNotFoundError) and len(os.path.abspath(error.filename)) > LONGEST_PATH - 12:  # noqa: PTH100
        return f"{cause}; its path may be too long for Windows, so use a shorter one, or turn on LongPathsEnabled"
    return cause
