"""What standard error shows while a translation is under way."""

import sys
import time
from bisect import bisect_right
from collections.abc import Callable, Iterator
from contextlib import contextmanager

FIRST_LINE_SECONDS, MOST_SECONDS_APART = 10, 60  # where there is no bar; each line comes later than the last did


class Pace:
    """Tells the time left by the later half of the run, since a run that was stopped passes its start in no time."""

    def __init__(self) -> None:
        self._began, self._steps = time.monotonic(), [(0.0, 0.0)]

    @property
    def seconds(self) -> float:
        return time.monotonic() - self._began

    def time_left(self, done: float) -> str:
        """In words, now that this share of the work is done. Empty while that cannot be told."""
        now = self.seconds
        self._steps.append((now, done))
        del self._steps[: bisect_right(self._steps, (now / 2, 1.0)) - 1]
        then, done_then = self._steps[0]
        if now < 1 or not done_then < done < 1:
            return ""
        left = (1 - done) * (now - then) / (done - done_then)
        if left < 90:
            return f"about {max(1, round(left))} s left"
        return f"about {left / 60:.0f} min left" if left < 90 * 60 else f"about {left / 3600:.1f} h left"


@contextmanager
def progress_bar(name: str, shown: bool) -> Iterator[Callable[[float], None]]:
    """Gives a function to tell the share that is done. If no bar is `shown`, a long run writes a line at times."""
    pace = Pace()
    if not shown:
        due: float = FIRST_LINE_SECONDS

        def write_line(done: float) -> None:
            nonlocal due
            if (left := pace.time_left(done)) and pace.seconds >= due:
                due = pace.seconds + min(pace.seconds, MOST_SECONDS_APART)
                print(f"{name or 'standard input'}: {done:.0%}, {left}", file=sys.stderr, flush=True)

        yield write_line
        return
    from rich.console import Console
    from rich.markup import escape
    from rich.progress import BarColumn, Progress, TaskProgressColumn

    columns = "{task.description}", BarColumn(), TaskProgressColumn(), "{task.fields[left]}"
    with Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:
        task = bar.add_task(escape(name), total=1, left="")
        yield lambda done: bar.update(task, completed=done, left=pace.time_left(done))


def warn(message: str) -> None:
    print(f"warning: {message}", file=sys.stderr)
