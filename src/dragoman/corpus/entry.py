"""One file, on disk or in an archive, compressed or not, as a stream of bytes."""

import bz2
import gzip
import io
import lzma
import re
import tarfile
import zipfile
import zlib
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from functools import cache
from pathlib import Path, PurePosixPath
from typing import IO, Any

from dragoman.errors import DragomanError

CHUNK_BYTES = 1 << 18
# Text shrinks to a fifth or so, and verbose XML to a fiftieth. What swells far more is a decompression bomb.
MAX_EXPANSION = 200
ALWAYS_ALLOWED_BYTES = 128 << 20

# suffix: (what such a file starts with, how it is opened)
COMPRESSIONS: dict[str, tuple[bytes, Callable[..., Any]]] = {
    ".gz": (rb"\x1f\x8b", gzip.open),
    ".bz2": (rb"BZh[1-9](1AY&SY|\x17rE8P)", bz2.open),
    ".xz": (rb"\xfd7zXZ", lzma.open),
}
_DAMAGE = (EOFError, zlib.error, lzma.LZMAError, zipfile.BadZipFile, tarfile.TarError)


@dataclass(frozen=True, eq=False)
class Entry:
    name: str  # for messages
    path: PurePosixPath  # below the folder or archive that the user named
    home: Path  # the file on disk that is it, or that holds it
    stored_bytes: int
    open_stored: Callable[[], AbstractContextManager[IO[bytes]]]

    @classmethod
    def on_disk(cls, file: Path, path: str | None = None) -> "Entry":
        with explained(str(file)):
            size, is_pipe = file.stat().st_size, file.is_fifo()
        piped = cache(file.read_bytes)  # a pipe gives its bytes once, and readers look twice

        def opener() -> IO[bytes]:
            return io.BytesIO(piped()) if is_pipe else file.open("rb")

        return cls(str(file), PurePosixPath(path or file.name), file, size, opener)

    @classmethod
    def in_memory(cls, content: bytes, file: Path) -> "Entry":
        """What a file would be with this content."""
        return cls(str(file), PurePosixPath(file.name), file, len(content), lambda: io.BytesIO(content))

    @property
    def plain_path(self) -> PurePosixPath:
        """The path without the suffix of its compression."""
        return self.path.with_suffix("") if self.path.suffix.lower() in COMPRESSIONS else self.path

    @property
    def suffix(self) -> str:
        return self.plain_path.suffix.lower()

    @contextmanager
    def open(self) -> Iterator[IO[bytes]]:
        """The decompressed bytes. The content decides, since browsers unpack files and leave their names."""
        with explained(self.name), self.open_stored() as stored:
            opening = stored.read(10)
            stored.seek(0)
            for magic, decompress in COMPRESSIONS.values():
                if re.match(magic, opening):
                    with decompress(stored) as stream:
                        yield stream
                    return
            yield stored

    def chunks(self) -> Iterator[bytes]:
        for index, chunk in enumerate(self._checked_chunks()):
            # Parsing all that the limit allows would take minutes, so what looks like a bomb is measured at once.
            if index == 2 and 20 * len(zlib.compress(chunk, 1)) < len(chunk):
                deque(self._checked_chunks(), maxlen=0)
            yield chunk

    def _checked_chunks(self) -> Iterator[bytes]:
        size = 0
        with self.open() as stream:
            while chunk := stream.read(CHUNK_BYTES):
                size += len(chunk)
                self.check_expansion(size)
                yield chunk

    def check_expansion(self, size: int) -> None:
        if size > max(ALWAYS_ALLOWED_BYTES, MAX_EXPANSION * self.stored_bytes) and self.stored_bytes:
            raise DragomanError(
                f"{self.name} unpacks to over {MAX_EXPANSION} times its size, which no real corpus does; "
                "if you trust it, unpack it yourself"
            )


@contextmanager
def explained(name: str) -> Iterator[None]:
    """Turns what the system and the decompressors raise into one line."""
    try:
        yield
    except (OSError, *_DAMAGE) as error:
        if isinstance(error, OSError) and error.strerror:
            raise DragomanError(f"cannot read {name}: {error.strerror}") from None
        cause = str(error).partition("\n")[0]
        raise DragomanError(f"{name} is damaged or cut short ({cause}); copy or download it again") from None
