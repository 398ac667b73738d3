"""How much of a run has passed, by its steps or by the wall clock, and whether the user has asked it to stop."""

import signal
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from dragoman.files import termination_signals


@dataclass
class Clock:
    started: float  # by time.monotonic(); a resumed run's lies as far back as the time that it has used
    seconds: float | None
    steps: int | None
    reserve: float = 0.0  # seconds kept for what follows the last step

    def elapsed(self) -> float:
        return time.monotonic() - self.started

    def progress(self, step: int, first_step_at: float) -> float:
        """From 0 before the first step to 1 after the last."""
        if self.steps is not None:
            return step / self.steps
        assert self.seconds is not None
        available = self.seconds - self.reserve - first_step_at
        return min(1.0, (self.elapsed() - first_step_at) / available) if available > 0 else 1.0


class Interrupted(KeyboardInterrupt):
    """Ctrl-C, SIGTERM or SIGHUP, raised once the run has been saved."""

    def __init__(self, signal_number: int) -> None:
        self.signal_number = signal_number


@contextmanager
def deferred_signals() -> Iterator[list[int]]:
    """Notes those signals in a list, for the loop to act on between two steps. A second Ctrl-C does not wait."""
    received: list[int] = []

    def note(number: int, _: object) -> None:
        if number == signal.SIGINT and number in received:
            raise KeyboardInterrupt
        received.append(number)

    numbers = (signal.SIGINT, *termination_signals()) if threading.current_thread() is threading.main_thread() else ()
    before = {number: signal.signal(number, note) for number in numbers}
    try:
        yield received
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)
