"""Bytes into text, and writes that either finish or leave nothing behind."""

import os
from pathlib import Path

from dragoman.errors import DragomanError
from dragoman.files.decoding import SAMPLE_BYTES, choose_encoding, decode, decode_chunks
from dragoman.files.outputs import File, check_output, is_inside
from dragoman.files.signals import cleanup_on_signals, termination_signals
from dragoman.files.windows import cause_of, move, remove
from dragoman.files.writing import atomic_path, atomic_write, copy_permissions, write_bytes

__all__ = [
    "SAMPLE_BYTES",
    "File",
    "atomic_path",
    "atomic_write",
    "cache_folder",
    "cause_of",
    "check_output",
    "choose_encoding",
    "cleanup_on_signals",
    "copy_permissions",
    "decode",
    "decode_chunks",
    "is_inside",
    "move",
    "read_bytes",
    "remove",
    "termination_signals",
    "write_bytes",
]


def read_bytes(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError as error:
        raise DragomanError(f"cannot read {path}: {cause_of(error)}") from None


def cache_folder() -> Path:
    from platformdirs import user_cache_dir

    return Path(os.environ.get("DRAGOMAN_CACHE") or user_cache_dir("dragoman"))
