"""Makes this process's calls fail as they do on Windows."""

import errno
import gc
import os
import sys
from contextlib import suppress
from pathlib import Path

import pytest

from dragoman.files import windows as rules


def held_files():
    """Those that this process has open, or mapped into memory."""
    held = {line.split(maxsplit=5)[-1] for line in Path("/proc/self/maps").read_text().splitlines()}
    for descriptor in Path("/proc/self/fd").iterdir():
        with suppress(OSError):
            if descriptor.is_file():
                held.add(str(descriptor.readlink()))
    return held


def refusing(call):
    def refuse_if_held(*paths, dir_fd=None, **options):
        for path in paths:
            whole = os.path.realpath(Path("" if dir_fd is None else f"/proc/self/fd/{dir_fd}", os.fsdecode(path)))
            if any(f"{file}/".startswith(f"{whole}/") for file in held_files()):
                raise PermissionError(errno.EACCES, "The file is being used by another process", os.fspath(path))
        return call(*paths, **options, **{} if dir_fd is None else {"dir_fd": dir_fd})

    return refuse_if_held


@pytest.fixture
def windows(monkeypatch):
    """No file that is open or mapped can be deleted, replaced or moved, nor can its folder.

    The cycle collector is off, since it would close such a file at a moment that differs from run to run.
    """
    if sys.platform == "linux":
        monkeypatch.setattr(rules, "ON_WINDOWS", True)
        monkeypatch.setattr(rules, "PAUSES", (0, 0))
        for name in ("unlink", "remove", "rename", "replace"):
            monkeypatch.setattr(os, name, refusing(getattr(os, name)))
    elif sys.platform != "win32":
        pytest.skip("open files are found in /proc")
    gc.disable()
    yield
    gc.enable()
