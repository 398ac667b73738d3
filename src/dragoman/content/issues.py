"""`Issue`: something wrong or doubtful at a place in a text. It becomes a sentence only when someone is told."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal, NamedTuple

from dragoman.content.content import Range
from dragoman.errors import DragomanError

Reader = Literal["terminal", "page"]
"""Who is told: someone who can give flags, or a user of the web page or the HTTP API, who cannot."""

Severity = Literal["remark", "note", "warning", "error"]
"""Every issue shows among its sentence's reasons, and a warning or an error on standard error too.

All but a remark count against a candidate when one is chosen.
"""

_COSTS = {"remark": 0, "note": 1, "warning": 4, "error": 16}


@dataclass(frozen=True)
class Problem:
    """A kind of issue, with its wording."""

    code: str
    wording: str  # with {0}, {1} for the issue's details
    severity: Severity = "error"
    confidence: float = 0.55  # the most that a sentence with such an issue can have
    terminal_cure: str = ""
    page_cure: str = ""
    page_opening: str = ""  # what a client of the HTTP API expects such a message to open with

    def at(self, place: Range, *details: object) -> "Issue":
        """An issue of this kind, at that range of the source."""
        return Issue(self, place, details)

    def error(self, *details: object, kind: type[DragomanError] = DragomanError) -> DragomanError:
        """The exception of that kind which refuses an input for this reason."""
        issue = Issue(self, (0, 0), details)
        return kind(issue.worded("terminal"), issue=issue)


class Issue(NamedTuple):
    """A problem, with the range of the source that it concerns."""

    problem: Problem
    range: Range
    details: tuple[object, ...] = ()

    @property
    def code(self) -> str:
        return self.problem.code

    @property
    def cost(self) -> int:
        """What it counts against a candidate when one is chosen."""
        return _COSTS[self.problem.severity]

    def shifted(self, by: int) -> "Issue":
        """The same issue, in a text that has this one's source at that offset."""
        return self._replace(range=(self.range[0] + by, self.range[1] + by))

    def worded(self, reader: Reader = "terminal") -> str:
        """One line that says what is wrong, with any cure that is open to that reader."""
        cure = self.problem.terminal_cure if reader == "terminal" else self.problem.page_cure
        opening = self.problem.page_opening * (reader == "page")
        return opening + "; ".join(filter(None, [self.problem.wording, cure])).format(*self.details)


def has_error(issues: Iterable[Issue]) -> bool:
    """Whether any of them is graver than a warning."""
    return any(issue.problem.severity == "error" for issue in issues)


def worded_error(error: DragomanError, reader: Reader) -> str:
    """An error's message for that reader."""
    return error.issue.worded(reader) if error.issue else str(error)
