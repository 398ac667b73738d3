"""Translates as much of a set of pairs as there is time for."""

import math
import time
from collections.abc import Sequence

from dragoman.translator import Pipeline, Translation

MOST_SENTENCES = 1000


def translate_sample(
    translator: Pipeline,
    pairs: Sequence[tuple[str, str]],
    at_once: int,
    until: float = math.inf,
    most: int = MOST_SENTENCES,
) -> list[tuple[str, str, Translation]]:
    """Source, reference and translation. `until` is a moment of `time.monotonic()`.

    Each round takes from all over the pairs, so stopping early leaves a fair sample, and `most` repeats one.
    """
    sample: list[tuple[str, str, Translation]] = []
    rounds = math.ceil(len(pairs) / at_once)
    for start in range(rounds):
        began, part = time.monotonic(), pairs[start::rounds]
        outputs = translator.translate([source for source, _ in part])
        sample += [(*pair, output) for pair, output in zip(part, outputs, strict=True)]
        if 2 * time.monotonic() - began > until or len(sample) >= most:
            break
    return sample
