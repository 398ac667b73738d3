"""What each check gives."""

from collections.abc import Sequence
from typing import NamedTuple

Columns = tuple[Sequence[str], Sequence[str]]  # the sources and the targets of some rows


class Doubt(NamedTuple):
    row: int  # among those that were checked together
    odds: float  # the log-odds that the row has this fault
    reason: str  # with {0} and {1} for the names of the two languages
    is_clear: bool = False  # Sound rows hardly ever look like this.
