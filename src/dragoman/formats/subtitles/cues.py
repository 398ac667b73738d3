"""Finding the cues in a subtitle file.

pysubs2 renumbers cues and drops their settings and a file's notes. Here a cue only points at its lines of text, so
everything else is written back as it stood.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass, field

from dragoman.formats.options import Options

_TIME = r"(?:(\d{1,4}):)?(\d\d?):(\d\d?)(?:[,.:](\d{1,3}))?"
_TIMES = re.compile(rf"\s*{_TIME}\s*-->\s*{_TIME}(?:\s.*)?")
_MEANT_AS_TIMES = re.compile(r"\s*(\d+:\S*\s*-+ ?>|\S*\s*-->\s*\d+:|\d+:\d+:\d+[,.]\d+\W*(\d+:|$))")


@dataclass(frozen=True)
class Dialect:
    """How one subtitle format differs from another."""

    example: str
    label: re.Pattern[str]  # The line that may stand above the times.
    markup: re.Pattern[str]
    unescape: Callable[[str], str]
    escape: Callable[[str], str]
    other_blocks: re.Pattern[str] | None = None  # The first line of a block that is no cue.
    is_ass: bool = False  # Its backslashes are never those of a path, and a repeated line is a layer, not a roll.


@dataclass
class Cue:
    start: float
    end: float
    rows: list[int] = field(default_factory=list)  # Where its text stands among the lines of the file.
    turn: int = 0  # A sentence goes on only within one turn.


def read_cues(lines: list[str], dialect: Dialect, options: Options) -> list[Cue]:
    cues: list[Cue] = []
    filled = [row for row, line in enumerate(lines) if line.strip()]
    in_other_block = False
    for row, next_row in zip(filled, [*filled[1:], None], strict=False):
        line = lines[row]
        starts_block = row == 0 or not lines[row - 1].strip()
        above_times = next_row is not None and bool(_MEANT_AS_TIMES.match(lines[next_row]))
        if starts_block:
            in_other_block = bool(dialect.other_blocks and dialect.other_blocks.match(line))
        if times := _TIMES.fullmatch(line):
            cues.append(Cue(_seconds(*times.groups()[:4]), _seconds(*times.groups()[4:])))
            in_other_block = False
        elif in_other_block:
            continue
        elif _MEANT_AS_TIMES.match(line):
            raise options.error(row + 1, f"cannot read these times; write them like {dialect.example}")
        elif above_times and _is_label(line, starts_block, next_row == row + 1, dialect):
            continue
        elif not cues or (starts_block and cues[-1].rows and dialect.label.fullmatch(line)):
            raise options.error(row + 1, f"this belongs to no cue; delete it, or add its times, like {dialect.example}")
        else:
            cues[-1].rows.append(row)
    return cues


def _is_label(line: str, starts_block: bool, touches_times: bool, dialect: Dialect) -> bool:
    """Whether the last line before some times names the cue. A number does, even with blank lines amiss."""
    if line.strip().isdigit():
        return starts_block or touches_times
    return starts_block and touches_times and bool(dialect.label.fullmatch(line))


def _seconds(hours: str | None, minutes: str, seconds: str, fraction: str | None) -> float:
    return int(hours or 0) * 3600 + int(minutes) * 60 + float(f"{seconds}.{fraction or 0}")
