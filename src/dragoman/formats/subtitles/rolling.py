"""Automatic captions, which show each line again as it rolls up the screen, and may time every word."""

import re
from collections.abc import Callable, Sequence
from itertools import pairwise

from dragoman.formats.subtitles.cues import Cue

MAX_GAP_SECONDS = 0.5  # After a longer one, the same words are said anew.

TIME = re.compile(r"<\d[\d:]*\.\d{3}>")
_TIMED_WORD = re.compile(rf"({TIME.pattern})<c>([^<>]*)</c>")
_WORD = re.compile(r"\s*(?:<[^<>]*>|\S)+")


def find_repeats(cues: Sequence[Cue], words_of: Callable[[int], str]) -> dict[int, int]:
    """For each row that opens a cue with what ended the cue before, the row where those words first stood."""
    repeats: dict[int, int] = {}
    for previous, cue in pairwise(cue for cue in cues if cue.rows):
        if cue.start - previous.end > MAX_GAP_SECONDS:
            continue
        shown, showing = ([words_of(row) for row in rows] for rows in (previous.rows[-8:], cue.rows[:8]))
        count = max(n for n in range(len(showing) + 1) if n == 0 or shown[-n:] == showing[:n])
        for old, new in zip(previous.rows[len(previous.rows) - count :], cue.rows, strict=False):
            if words_of(new):
                repeats[new] = repeats.get(old, old)
    return repeats


def without_times(line: str) -> tuple[str, list[str]]:
    """Times belong to the line, and not to its words, whose number and order will change."""
    if not _TIMED_WORD.search(line):
        return line, []
    return TIME.sub("", _TIMED_WORD.sub(r"\1\2", line)), TIME.findall(line)


def with_times(text: str, times: Sequence[str]) -> str:
    """The words, shared out evenly among the times. The first needs none, as it comes with the cue."""
    words = _WORD.findall(text)
    cuts = [-(-len(words) * step // (len(times) + 1)) for step in range(len(times) + 2)]
    first, *rest = ("".join(words[start:end]) for start, end in pairwise(cuts))
    form = "{}{}" if "<" in text else "{}<c>{}</c>"  # <c> must not cut across another style.
    return first + "".join(map(form.format, times, rest))
