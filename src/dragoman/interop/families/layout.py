"""What the families share: the renaming of weights, and the reordering of tokens."""

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from dragoman.config import Settings
from dragoman.directions import DirectionSet
from dragoman.tokenizers import Vocabulary
from dragoman.tokenizers.base import SPECIAL_PIECES
from dragoman.weights import Weights

LONGEST_SOURCE = 130  # tokens; T5 breaks off after writing about a hundred
NEVER = -100.0  # as a bias, it leaves a token no probability

# Hugging Face's name for an activation: ours
ACTIVATIONS = {"relu": "relu", "gelu": "gelu", "gelu_new": "gelu-tanh", "silu": "swish", "swish": "swish"}


class Imported(NamedTuple):
    settings: Settings
    vocabulary: Vocabulary
    directions: list[DirectionSet]
    weights: Weights  # none, if it is run only as it is published
    longest_source: int = LONGEST_SOURCE
    length_ratio: float = 1.1


class Exported(NamedTuple):
    files: dict[str, bytes | Mapping[str, Any]]  # A mapping is written as JSON.
    weights: Weights


def published_settings(**shape: Any) -> Settings:
    # Training it further starts from these: it was trained by Adam or the like, and a large model wants small steps.
    return Settings(**{"beam": 4, "optimizer": "adam", "learning_rate": 1e-4, **shape})


def longest_source(positions: int) -> int:
    """For a model that has so many positions, of which its translation may need twice as many as its source."""
    return min(LONGEST_SOURCE, positions // 2)


def renamed(weights: Weights, names: Iterable[tuple[str, str]]) -> Weights:
    """Those whose name opens with the first of a pair, by the second. A # in both stands for a layer's number."""
    patterns = [(re.compile(re.escape(old).replace(r"\#", r"(\d+)") + r"(?=\.)"), new) for old, new in names]
    return {
        found.expand(new.replace("#", r"\1")) + key[found.end() :]: tensor
        for key, tensor in weights.items()
        for pattern, new in patterns
        if (found := pattern.match(key))
    }


def first_stored(stored: Weights, *keys: str) -> np.ndarray:
    """Of tied matrices a file may hold just one, under any of their names."""
    return stored[next((key for key in keys if key in stored), keys[0])]


def in_our_order(ids: Mapping[str, int], special: Sequence[int]) -> tuple[list[str], list[int]]:
    """The pieces by our ids, and their own id for each. `special` has theirs for PAD, UNKNOWN, START and END.

    These models start from their padding or their END, so that row stands twice.
    """
    rest = sorted((row, piece) for piece, row in ids.items() if row not in special and piece not in SPECIAL_PIECES)
    return SPECIAL_PIECES + [piece for _, piece in rest], [*special, *(row for row, _ in rest)]
