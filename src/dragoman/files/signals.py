"""By default SIGTERM and SIGHUP end a process at once, and no `finally` gets to delete what is half written."""

import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager


class _Terminated(SystemExit):
    pass


def termination_signals() -> list[signal.Signals]:
    """Those that this thread can handle. Under `nohup`, SIGHUP must stay ignored.

    Windows has SIGBREAK in its place, for Ctrl-Break and for a console that is being closed.
    """
    if threading.current_thread() is not threading.main_thread():
        return []
    numbers = [number for number in signal.Signals if number.name in ("SIGTERM", "SIGHUP", "SIGBREAK")]
    return [number for number in numbers if signal.getsignal(number) != signal.SIG_IGN]


@contextmanager
def cleanup_on_signals() -> Iterator[None]:
    """Unwinds the stack first, and then lets the signal end the process. A program's own handlers are left alone."""
    received: list[int] = []

    def unwind(number: int, _: object) -> None:
        received.append(number)
        if not isinstance(sys.exception(), _Terminated):  # A closing terminal sends SIGHUP twice.
            raise _Terminated(128 + number)

    numbers = [number for number in termination_signals() if signal.getsignal(number) == signal.SIG_DFL]
    try:
        for number in numbers:
            signal.signal(number, unwind)
        yield
    finally:
        for number in numbers:
            signal.signal(number, signal.SIG_DFL)
        if received:
            signal.raise_signal(received[0])
