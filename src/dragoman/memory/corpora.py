"""From a corpus's name to its index, which follows the file as it changes. A large one is kept in the cache."""

import hashlib
import io
import mmap
import os
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from dragoman.corpus.locating import files_of, locate
from dragoman.corpus.reading import units_of
from dragoman.corpus.request import NoPairsError, Request, UnsuitableError
from dragoman.corpus.translation_unit import TranslationUnit
from dragoman.errors import DragomanError
from dragoman.files import atomic_path, cache_folder
from dragoman.memory.index import Index, write_index

LAYOUT = 2  # of a cached index; raise it when that changes, or when a reader's fix must reach the cache
CACHED_FROM = 1_000_000  # bytes of corpus
UNUSED_DAYS = 30  # An index holds the corpus's sentences, and must not outlast it for ever.


class IndexedCorpus:
    """Calling it gives the index of the corpus as it is now."""

    def __init__(self, name: str, languages: tuple[str, str]) -> None:
        self._languages, self._corpora = languages, locate([name], Request(*languages))
        self.files = [file.absolute() for file in files_of(self._corpora)]
        self._is_watched = Path(name).is_file() and len(self.files) == 1  # as any store of corrections is
        self._lock = threading.Lock()
        self._state = self._state_of_files()
        self._index = self._open()

    def __call__(self) -> Index:
        if self._is_watched:
            with self._lock, suppress(DragomanError):  # A file that an editor has left unreadable keeps its last index.
                if (state := self._state_of_files()) and state != self._state:
                    self._state = state
                    self._corpora = locate(self.files, Request(*self._languages))
                    self._index = self._open()
        return self._index

    def _state_of_files(self) -> list[tuple[int, ...]]:
        """Empty for a pipe, which can be read only once."""
        try:
            states = [file.stat() for file in self.files if file.is_file()]
        except OSError:
            return []
        return [(own.st_size, own.st_mtime_ns, own.st_ctime_ns, own.st_ino) for own in states]

    def _open(self) -> Index:
        if sum(size for size, *_ in self._state) < CACHED_FROM:
            write_index(self._units(), stream := io.BytesIO())
            return Index(stream.getvalue())
        members = [(entry.home.resolve(), entry.path) for bitext in self._corpora[0].bitexts for entry in bitext]
        path = cache_folder() / "memories" / f"{_digest(members, self._languages)}-{_digest(self._state, LAYOUT)}.index"
        with suppress(OSError, ValueError):
            os.utime(path)
            return _mapped(path)
        try:
            self._write(path)
            return _mapped(path)
        except OSError:  # The cache is full or read-only.
            with tempfile.TemporaryFile() as file:
                write_index(self._units(), file)
                file.flush()
                return Index(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ))

    def _write(self, path: Path) -> None:
        path.parent.mkdir(0o700, parents=True, exist_ok=True)
        for other in path.parent.iterdir():
            with suppress(OSError):
                is_outdated = other.name.startswith(path.name.partition("-")[0]) and other != path
                if is_outdated or other.stat().st_mtime < time.time() - UNUSED_DAYS * 86400:
                    other.unlink()
        with atomic_path(path) as partial, partial.open("wb") as stream:
            partial.chmod(0o600)
            write_index(self._units(), stream)

    def _units(self) -> Iterator[TranslationUnit]:
        """A memory may be empty, and one that `learn` made may so far have only other languages."""
        try:
            yield from units_of(self._corpora)
        except NoPairsError:
            return
        except UnsuitableError:
            from dragoman.corpus.store_formats import is_own_store

            if not is_own_store(next(self._corpora[0].bitexts[0][0].chunks(), b"")):
                raise


def _mapped(path: Path) -> Index:
    with path.open("rb") as file:
        return Index(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ))


def _digest(*parts: object) -> str:
    return hashlib.sha256(ascii(parts).encode()).hexdigest()[:20]
