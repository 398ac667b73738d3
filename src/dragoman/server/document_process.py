"""A document that is read and written in a process of its own, which is killed if nobody waits for it any more.

A thread cannot be stopped inside a parser. Only copies of the units come to the server, and their targets go back.
"""

import io
import os
import pickle
import signal
import subprocess
import sys
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import CancelledError
from contextlib import suppress
from dataclasses import fields, replace
from typing import IO, Any

from dragoman import formats
from dragoman.content.units import Unit
from dragoman.errors import DragomanError
from dragoman.files import termination_signals
from dragoman.formats.options import ignore


class DocumentInProcess:
    """It serves as a `Document` does. Once it has been stopped, whatever is asked of it raises `CancelledError`."""

    def __init__(self, data: bytes, options: formats.Options, on_abandon: Callable[[Callable[[], None]], None]) -> None:
        """`on_abandon` is given the function that stops the work."""
        self._notify, self._is_stopped, self._known = options.notify, False, list[Unit]()
        self._child = subprocess.Popen(
            [sys.executable, "-P", "-m", __name__],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,  # A traceback may quote the user's text.
            env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)},
            start_new_session=True,
        )
        try:
            on_abandon(self._stop)
            self._ask((data, replace(options, notify=ignore)))
        except BaseException:
            self.close()
            raise

    @property
    def units(self) -> list[Unit]:
        return self._units_of("units")

    def reread(self) -> list[Unit]:
        return self._units_of("reread")

    def write(self) -> bytes:
        return bytes(self._ask(("write", self._known)))

    def close(self) -> None:
        """Ends the process."""
        self._child.kill()
        self._child.wait()
        for pipe in self._child.stdout, self._child.stdin:
            with suppress(OSError):  # It may hold bytes that nobody is left to read.
                assert pipe is not None
                pipe.close()

    def _units_of(self, method: str) -> list[Unit]:
        self._known = self._ask((method, self._known))
        return self._known

    def _stop(self) -> None:
        self._is_stopped = True
        self._child.kill()

    def _ask(self, question: object) -> Any:
        assert self._child.stdin is not None and self._child.stdout is not None
        try:
            _send(self._child.stdin, question)
            answer, notices = pickle.load(self._child.stdout)
        except (EOFError, OSError, pickle.UnpicklingError):
            if self._is_stopped:
                raise CancelledError from None
            raise
        for notice in notices:
            self._notify(notice)
        if isinstance(answer, DragomanError):
            raise answer
        return answer


def _send(pipe: IO[bytes], message: object) -> None:
    pickle.dump(message, pipe)
    pipe.flush()


def _copies(units: Iterable[Unit]) -> list[Unit]:
    """Without the markup, which cannot be sent."""
    return [Unit(*(getattr(unit, field.name) for field in fields(Unit))) for unit in units]


def _serve_one_document() -> None:
    # A service manager signals every process, and so does Ctrl-C on Windows, but the server decides what ends.
    for number in signal.SIGINT, *termination_signals():
        signal.signal(number, signal.SIG_IGN)
    questions, notices = sys.stdin.buffer, list[str]()

    def answer(result: object) -> None:
        _send(sys.stdout.buffer, (result, notices))
        notices.clear()

    try:
        data, options = pickle.load(questions)
        document = formats.read(io.BytesIO(data), replace(options, notify=notices.append))
        answer(None)
        sent: Sequence[Unit] = []
        while True:
            method, copies = pickle.load(questions)
            for unit, copy in zip(sent, copies, strict=True):
                unit.target, unit.matches, unit.sentences = copy.target, copy.matches, copy.sentences
            if method == "write":
                return answer(document.write())
            sent = document.units if method == "units" else document.reread()
            answer(_copies(sent))
    except DragomanError as error:
        answer(DragomanError(str(error), issue=error.issue))


if __name__ == "__main__":
    _serve_one_document()
