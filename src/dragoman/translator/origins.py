"""Word alignments: which stretch of the source each word of a translation comes from."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from typing import NamedTuple

from dragoman.text.tags import Alignment
from dragoman.text.words import WORD, Range

NOTABLE = 0.3  # the share of a word's links that makes a second source word worth naming


class Origin(NamedTuple):
    source: Range
    target: Range


def find_origins(source: str, alignment: Alignment) -> list[Origin]:
    """In the translation's order. A protected span counts as one word."""
    spans = [span.source for span in alignment.spans]
    words = [word.span() for word in WORD.finditer(source)]
    origins = []
    for word in alignment.words:
        strongest = max((share for _, share in word.origins), default=0.0)
        for offset, share in word.origins:
            if share >= min(strongest, NOTABLE) > 0 and (place := _around(offset, spans) or _around(offset, words)):
                origins.append(Origin(place, word.output))
    return origins


def chain_origins(first: Sequence[Origin], second: Sequence[Origin]) -> list[Origin]:
    """From the source of one translation to the words of another, which was made from it."""
    starts, ends = [origin.target[0] for origin in first], [origin.target[1] for origin in first]
    chained = (
        Origin(earlier.source, target)
        for (start, end), target in second
        for earlier in first[bisect_right(ends, start) : bisect_left(starts, end)]
    )
    return list(dict.fromkeys(chained))


def _around(offset: int, ranges: Sequence[Range]) -> Range | None:
    before = bisect_right(ranges, offset, key=lambda place: place[0])
    return ranges[before - 1] if before and offset < ranges[before - 1][1] else None
