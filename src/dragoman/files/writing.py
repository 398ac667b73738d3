"""Writes that either finish or leave nothing behind."""

import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from dragoman.errors import DragomanError
from dragoman.files.outputs import require_writable
from dragoman.files.signals import cleanup_on_signals
from dragoman.files.windows import cause_of, move, remove

# Such a name stands for a file that the shell has opened, perhaps to append to it.
_DESCRIPTORS = ("/dev/stdout", "/dev/stderr", "/dev/fd/*", "/proc/*/fd/*")


@contextmanager
def atomic_write(path: Path) -> Iterator[BinaryIO]:
    """A file that takes the place of `path` only once it is whole and on disk."""
    try:
        # A device or a pipe cannot be replaced, and a folder fails to open.
        if (path.exists() and not path.is_file()) or any(map(path.match, _DESCRIPTORS)):
            with path.open("ab") as stream:
                yield stream
            return
        with atomic_path(path) as partial, partial.open("wb") as stream:
            yield stream
    except BrokenPipeError:
        raise
    except OSError as error:
        raise DragomanError(f"cannot write {path}: {cause_of(error)}") from error


@contextmanager
def atomic_path(path: Path) -> Iterator[Path]:
    """The same, for a library that wants the name of the file to write. That file exists, and is empty."""
    require_writable(path)
    path = Path(os.path.realpath(path))  # `resolve` raises a RuntimeError for links that lead in a circle.
    partial = path.with_name(f".{path.name[:50]}.{secrets.token_hex(4)}.partial")
    with cleanup_on_signals():
        try:
            if path.exists():
                partial.touch(0o600, exist_ok=False)  # Whoever opened it now could read all that is written later.
                copy_permissions(path, partial)
            else:
                partial.touch(exist_ok=False)
            yield partial
            with partial.open("ab") as stream:
                os.fsync(stream.fileno())
            move(partial, path)
        finally:
            if partial.exists():
                remove(partial)


def write_bytes(path: Path, data: bytes) -> None:
    with atomic_write(path) as stream:
        stream.write(data)


def copy_permissions(old: Path, new: Path) -> None:
    """The mode and the access list, and the group and the owner as far as this user may give them."""
    status = old.stat()
    if hasattr(os, "chown"):
        with suppress(OSError):
            os.chown(new, -1, status.st_gid)
            os.chown(new, status.st_uid, -1)
    with suppress(PermissionError):  # FAT and some network shares have one mode for all their files.
        shutil.copystat(old, new)
        os.utime(new)
