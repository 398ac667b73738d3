"""What may be written to: nothing that is being read, and nothing that is read-only."""

import os
import stat
from collections.abc import Iterable
from pathlib import Path
from typing import IO, Any

from dragoman.errors import DragomanError
from dragoman.files import windows

File = Path | IO[Any]
"""By its name, or already open, as standard input and standard output are."""


def check_output(output: File, inputs: Iterable[File]) -> None:
    """To be called before the work, so that a refusal costs none."""
    _refuse_to_overwrite(output, inputs)
    if isinstance(output, Path):
        require_writable(output)
        _require_closed(output)


def is_inside(path: Path, folder: Path) -> bool:
    """Or the folder itself. Names alone would not tell on a Mac, where `Model` and `model` are one folder."""
    path, folder = Path(os.path.realpath(path)), Path(os.path.realpath(folder))
    places = (place for place in (path, *path.parents) if place.exists() and folder.exists())
    return path.is_relative_to(folder) or any(map(folder.samefile, places))


def _refuse_to_overwrite(output: File, inputs: Iterable[File]) -> None:
    """Files are compared by their inodes, which sees through links and redirections."""
    if (written := _regular_file(output)) is None:
        return
    for source in inputs:
        if (read := _regular_file(source)) and os.path.samestat(read, written):
            name = source if isinstance(source, Path) else "standard input"
            alias = output if isinstance(output, Path) and output != source else "the output"
            raise DragomanError(f"{name} is being read, and {alias} is the input file itself; write to another file")


def require_writable(path: Path) -> None:
    """Renaming over a file needs no permission on it, and root needs none at all, so the system would not object."""
    if (status := _regular_file(path)) and not (status.st_mode & stat.S_IWUSR and os.access(path, os.W_OK)):
        raise DragomanError(f"{path} is read-only; make it writable, or write to another file")


def _require_closed(path: Path) -> None:
    """On Windows, Word and Excel let nobody else write to a file that they show."""
    if windows.ON_WINDOWS and _regular_file(path):
        try:
            path.open("r+b").close()
        except OSError as error:
            raise DragomanError(f"cannot write {path}: {windows.cause_of(error)}") from None


def _regular_file(file: File) -> os.stat_result | None:
    """A terminal or a device may well be both read and written."""
    try:
        status = file.stat() if isinstance(file, Path) else os.fstat(file.fileno())
    except (OSError, ValueError, AttributeError):  # A stream in memory, or what the read or the write will report.
        return None
    return status if stat.S_ISREG(status.st_mode) else None
