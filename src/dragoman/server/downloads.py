"""Translated files, kept for a while under names that cannot be guessed."""

import asyncio
import re
import secrets
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from starlette.exceptions import HTTPException

from dragoman.errors import DragomanError
from dragoman.server import limits
from dragoman.server.refusals import busy

COLLECTION_SECONDS = 10  # how long a server that is stopping waits for a new file to be fetched

_NAME = re.compile(r"[0-9a-f]{32}\.[a-z]+")


@dataclass
class StoredFile:
    path: Path
    save_as: str
    size: int
    awaited_until: float


class Downloads:
    """A request's name is only ever a key of the table, and never part of a path."""

    def __init__(self) -> None:
        self._folder = TemporaryDirectory(prefix="dragoman-", ignore_cleanup_errors=True)  # for its owner's eyes only
        self._kept: dict[str, StoredFile] = {}

    @property
    def awaited(self) -> bool:
        """Whether someone has just been given an address, and has yet to come for the file."""
        return any(time.monotonic() < download.awaited_until for download in self._kept.values())

    def new_path(self, suffix: str) -> Path:
        if sum(download.size for download in self._kept.values()) >= limits.DOWNLOAD_BYTES:
            raise busy("too many translated files are waiting to expire", 60)
        folder = Path(self._folder.name)
        folder.mkdir(0o700, exist_ok=True)  # Some systems sweep away temporary folders that have long been idle.
        return folder / f"{secrets.token_hex(16)}{suffix}"

    def keep(self, path: Path, save_as: str) -> None:
        size = max(path.stat().st_size, 4096)  # The smallest file still takes a block.
        self._kept[path.name] = StoredFile(path, save_as, size, time.monotonic() + COLLECTION_SECONDS)
        asyncio.get_running_loop().call_later(limits.DOWNLOAD_SECONDS, self.remove, path.name)

    def collect(self, name: str) -> StoredFile:
        if not _NAME.fullmatch(name):
            raise DragomanError("Invalid filename")
        if name not in self._kept:
            raise HTTPException(404, "There is no such file, or it has expired; translate the document again")
        self._kept[name].awaited_until = 0.0
        return self._kept[name]

    def close(self) -> None:
        self._folder.cleanup()

    def remove(self, name: str) -> None:
        with suppress(
            KeyError, OSError
        ):  # Windows cannot delete a file that is being fetched. It goes with the folder.
            self._kept.pop(name).path.unlink()
