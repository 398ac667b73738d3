"""What counts as a word, also in the scripts that put no spaces between words."""

from bisect import bisect_right
from collections.abc import Sequence
from itertools import groupby

import regex

from dragoman.languages import UNSPACED

Range = tuple[int, int]

WORD = regex.compile(rf"[{UNSPACED}\p{{Co}}]\p{{M}}*|[^\W{UNSPACED}]+")
"""A word, a slot or, in a script without spaces, one character."""
WORD_OR_SIGN = regex.compile(rf"{WORD.pattern}|\S")
LETTERS = regex.compile(r"\p{L}[\p{L}\p{M}]*")


def phrases_between(starts: Sequence[int], edges: Sequence[int]) -> list[list[int]]:
    """Words, known by where they start, in runs that no edge divides. Each run has its words' places among them all."""
    edges = sorted(edges)
    return [list(run) for _, run in groupby(range(len(starts)), lambda index: bisect_right(edges, starts[index]))]
