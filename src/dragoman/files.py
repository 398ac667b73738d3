"""Bytes into text, and writes that either finish or leave nothing behind."""

import codecs
import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from dragoman.errors import DragomanError

SAMPLE_BYTES = 200_000


def choose_encoding(head: bytes, name: str, encoding: str | None = None) -> str:
    """The encoding that the user gave, or else the one that a file's first `SAMPLE_BYTES` are in."""
    import chardet  # slow to import, and most commands read no file

    chosen = encoding or chardet.detect(head, prefer_superset=not head.isascii())["encoding"]
    if chosen is None:
        raise DragomanError(f"{name} is not a text file; if it is one, name its encoding with --encoding")
    try:
        codec = codecs.lookup(chosen).name
    except LookupError:
        raise DragomanError(f"--encoding {chosen} is not known; try utf-8, utf-16 or windows-1252") from None
    # An ASCII opening says nothing of the rest, and UTF-8 fails loudly when it is the wrong guess.
    return "utf-8" if codec == "ascii" else codec


def decode(data: bytes, name: str, encoding: str | None = None) -> str:
    """A whole file as text, without its byte-order mark."""
    encoding = choose_encoding(data[:SAMPLE_BYTES], name, encoding)
    try:
        return data.decode(encoding).removeprefix("\ufeff")
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise DragomanError(f"{name}, line {line}: not valid {encoding}; name the encoding with --encoding") from None


@contextmanager
def atomic_write(path: Path) -> Iterator[BinaryIO]:
    """A file that takes the place of `path` only once it is whole and on disk."""
    try:
        if path.exists() and not path.is_file():  # A device or a pipe cannot be replaced, and a folder fails to open.
            with path.open("wb") as stream:
                yield stream
            return
        with atomic_path(path.resolve()) as partial, partial.open("wb") as stream:
            yield stream
    except BrokenPipeError:
        raise
    except OSError as error:
        raise DragomanError(f"cannot write {path}: {error.strerror or error}") from error


@contextmanager
def atomic_path(path: Path) -> Iterator[Path]:
    """The same, for a library that wants the name of the file to write."""
    partial = path.with_name(f".{path.name[:100]}.{secrets.token_hex(4)}.partial")
    try:
        yield partial
        with partial.open("ab") as stream:
            os.fsync(stream.fileno())
        partial.replace(path)
    finally:
        if partial.exists():
            partial.unlink()


def write_bytes(path: Path, data: bytes) -> None:
    with atomic_write(path) as stream:
        stream.write(data)


def read_bytes(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError as error:
        raise DragomanError(f"cannot read {path}: {error.strerror}") from None


def cache_folder() -> Path:
    from platformdirs import user_cache_dir

    return Path(os.environ.get("DRAGOMAN_CACHE") or user_cache_dir("dragoman"))


def refuse_to_overwrite(source: Path, output: Path) -> None:
    """Also through a link."""
    try:
        same = output.samefile(source)
    except OSError:  # No such file yet, or one that the read or the write will complain of.
        same = False
    if same:
        raise DragomanError(f"{output} is the input file itself; give the translation another name")
