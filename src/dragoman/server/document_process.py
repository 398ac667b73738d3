"""A document's format at work in a process of its own, which is killed if nobody waits for the result any more.

A thread cannot be stopped inside a parser. The job's translator stays in the server, and is called over a pipe.
"""

import io
import os
import pickle
import signal
import subprocess
import sys
from collections.abc import Callable
from concurrent.futures import CancelledError
from contextlib import suppress
from functools import partial
from typing import IO, Any

from dragoman.documents.formats import load_format
from dragoman.documents.job import Job
from dragoman.errors import DragomanError
from dragoman.files import termination_signals

_CALLBACKS = ("translator", "progress", "notify")


def rewrite(format_: str, data: bytes, job: Job) -> bytes:
    """In this process."""
    output = io.BytesIO()
    load_format(format_)(io.BytesIO(data), output, job)
    return output.getvalue()


def rewrite_in_process(format_: str, data: bytes, job: Job, on_abandon: Callable[[Callable[[], None]], None]) -> bytes:
    """`on_abandon` is given the function that stops the work, after which this raises `CancelledError`."""
    # No function can be sent. Those that are not called over the pipe keep their defaults.
    settings = {name: value for name, value in vars(job).items() if not callable(value) and name != "curly"}
    child = subprocess.Popen(
        [sys.executable, "-P", "-m", __name__],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,  # A traceback may quote the user's text.
        env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)},
        start_new_session=True,
    )
    assert child.stdin is not None and child.stdout is not None
    abandoned = False

    def stop() -> None:
        nonlocal abandoned
        abandoned = True
        child.kill()

    try:
        on_abandon(stop)
        _send(child.stdin, (format_, data, settings))
        while (message := pickle.load(child.stdout))[0] in _CALLBACKS:
            _send(child.stdin, getattr(job, message[0])(message[1]))
    except (EOFError, OSError, pickle.UnpicklingError):
        if abandoned:
            raise CancelledError from None
        raise
    finally:
        child.kill()
        child.wait()
        child.stdout.close()
        with suppress(OSError):  # It may hold bytes that nobody is left to read.
            child.stdin.close()
    kind, result = message
    if kind == "refused":
        raise result
    return bytes(result)


def _send(pipe: IO[bytes], message: object) -> None:
    pickle.dump(message, pipe)
    pipe.flush()


def _serve_one_document() -> None:
    # A service manager signals every process, and so does Ctrl-C on Windows, but the server decides what ends.
    for number in signal.SIGINT, *termination_signals():
        signal.signal(number, signal.SIG_IGN)
    questions, answers = sys.stdout.buffer, sys.stdin.buffer

    def call(name: str, argument: object) -> Any:
        _send(questions, (name, argument))
        return pickle.load(answers)

    format_, data, settings = pickle.load(answers)
    job = Job(**settings | {name: partial(call, name) for name in _CALLBACKS})
    try:
        _send(questions, ("done", rewrite(format_, data, job)))
    except DragomanError as error:
        _send(questions, ("refused", DragomanError(str(error), issue=error.issue)))


if __name__ == "__main__":
    _serve_one_document()
