"""Workers: programs of our own that each use one core, and answer orders through pipes.

Unlike those of `multiprocessing`, they do not import the user's script again. They open no port, and each ends with its
pipe, so it never outlives the process that started it.
"""

import os
import pickle
import signal
import subprocess
import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from dragoman.files import termination_signals

_ONE_THREAD = dict.fromkeys(
    ("OMP_NUM_THREADS", "MKL_NUM_THREADS", "OPENBLAS_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"), "1"
)


class WorkerEndedError(Exception):
    """The worker gave no answer, most likely because the system ended it for want of memory."""


class WorkerProcess:
    """Runs a module that calls `serve`. Its first order has the arguments that it starts from."""

    def __init__(self, module: str, quiet: bool = False) -> None:
        paths = os.pathsep.join(str(Path(path).absolute()) for path in sys.path)
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", module],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL if quiet else None,
            env=os.environ | _ONE_THREAD | {"PYTHONPATH": paths},
            start_new_session=True,  # It gets no Ctrl-C, so it can finish a step that is still to be saved.
        )

    def send(self, *order: object) -> None:
        assert self._process.stdin is not None
        with suppress(OSError):  # Its missing answer will tell.
            pickle.dump(order, self._process.stdin, pickle.HIGHEST_PROTOCOL)
            self._process.stdin.flush()

    def receive(self) -> Any:
        """The answer to the oldest open order. An exception that the order raised is raised here."""
        assert self._process.stdout is not None
        try:
            answer = pickle.load(self._process.stdout)
        except (EOFError, pickle.UnpicklingError):
            raise WorkerEndedError from None
        if isinstance(answer, Exception):
            raise answer
        return answer

    def close(self) -> None:
        self._process.kill()
        with suppress(OSError), self._process:  # This closes the pipes, and waits.
            pass


def serve(start: Callable[..., object]) -> None:
    """The life of a worker. `start` makes an object, and each later order is a method's name and its arguments."""
    for number in (signal.SIGINT, *termination_signals()):
        signal.signal(number, signal.SIG_IGN)
    orders, answers = sys.stdin.buffer, os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # Whatever a library prints is no answer.
    with suppress(EOFError, pickle.UnpicklingError, BrokenPipeError), answers:
        worker, answer = start(*pickle.load(orders)), None
        while True:
            pickle.dump(answer, answers)
            answers.flush()
            method, *arguments = pickle.load(orders)
            try:
                answer = getattr(worker, method)(*arguments)
            except Exception as error:  # It is raised again where the order came from.
                answer = error
