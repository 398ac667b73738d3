"""Bytes into text, and writes that either finish or leave nothing behind."""

import os
from pathlib import Path

from dragoman.errors import DragomanError
from dragoman.files.decoding import SAMPLE_BYTES, choose_encoding, decode, decode_chunks
from dragoman.files.outputs import File, check_output
from dragoman.files.signals import cleanup_on_signals, termination_signals
from dragoman.files.writing import atomic_path, atomic_write, copy_permissions, write_bytes

__all__ = [
    "SAMPLE_BYTES",
    "File",
    "atomic_path",
    "atomic_write",
    "cache_folder",
    "check_output",
    "choose_encoding",
    "cleanup_on_signals",
    "copy_permissions",
    "decode",
    "decode_chunks",
    "read_bytes",
    "termination_signals",
    "write_bytes",
]


def read_bytes(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError as error:
        raise DragomanError(f"cannot read {path}: {error.strerror}") from None


def cache_folder() -> Path:
    from platformdirs import user_cache_dir

    return Path(os.environ.get("DRAGOMAN_CACHE") or user_cache_dir("dragoman"))
