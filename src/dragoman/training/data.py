"""Sentence pairs as token ids: written once, then mapped into memory."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path
from typing import Any, Self, cast

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor

from dragoman.config import Settings
from dragoman.files import atomic_write
from dragoman.tokenizers import END, PAD, START, UNKNOWN, Prompt, Vocabulary
from dragoman.training.shapes import LENGTH_BITS, SENTENCE_BITS, round_down, round_up

Encoded = tuple[list[int], list[int]]

TOKENS, LENGTHS = "tokens.int32", "lengths.int32"
CHUNK, COUNTED = 20_000, 50_000  # pairs
SHORTEST = 6  # Single words count as this long, or all of them would fall into one or two huge batches.


def encode(
    pairs: Iterable[tuple[str, str]],
    vocabulary: Vocabulary,
    prompt: Prompt,
    settings: Settings,
    dropped: Counter[str],
    tags_for: Callable[[str, str], Sequence[int]] = lambda *_: (),
) -> Iterator[Encoded]:
    """The pairs that pass the filters, as tokens. `tags_for` gives those that stand between a prompt and its source."""
    pairs = iter(pairs)
    while chunk := list(islice(pairs, CHUNK)):
        sources, targets = zip(*chunk, strict=True)
        encoded = zip(vocabulary.source.encode(sources), vocabulary.target.encode(targets), strict=True)
        for pair, (source, target) in zip(chunk, encoded, strict=True):
            if not source or not target:
                dropped["no words"] += 1
            elif max(len(source), len(target)) + 2 > settings.max_length:
                dropped[f"over max_length={settings.max_length} tokens"] += 1
            elif settings.drop_unknown and (UNKNOWN in source or UNKNOWN in target):
                dropped["a word outside the vocabulary"] += 1
            else:
                yield [*prompt.source, *tags_for(*pair), *source], [*prompt.target, *target]


@dataclass(frozen=True)
class Batch:
    source: Tensor  # (B, S): tokens, END, padding
    target: Tensor  # (B, T + 1): START, tokens, END, padding

    def split(self, pieces: int) -> list["Batch"]:
        """Into so many, if it has as many pairs."""
        sides = (side.tensor_split(min(pieces, len(side))) for side in (self.source, self.target))
        return [Batch(source, target) for source, target in zip(*sides, strict=True)]

    def in_few_shapes(self) -> "Batch":
        """With a little more padding; see `shapes.py`."""
        S, T = self.source.size(1), self.target.size(1) - 1
        source = F.pad(self.source, (0, round_up(S, LENGTH_BITS) - S), value=PAD)
        return Batch(source, F.pad(self.target, (0, round_up(T, LENGTH_BITS) - T), value=PAD))

    def __reduce__(self) -> tuple[Any, ...]:
        """It travels to a worker as arrays, which are ten times as quick to pickle as tensors."""
        return _batch_of, (self.source.numpy(), self.target.numpy())


def _batch_of(source: np.ndarray, target: np.ndarray) -> Batch:
    return Batch(torch.from_numpy(source), torch.from_numpy(target))


class EncodedPairs:
    FILES = TOKENS, LENGTHS

    def __init__(self, tokens: np.ndarray, lengths: np.ndarray) -> None:
        """`tokens` holds source, target, source, target, … and `lengths`, (pairs, 2), says how long each is."""
        self.tokens, self.lengths = tokens, lengths
        self._starts = (np.cumsum(lengths, dtype=np.int64) - lengths.ravel()).reshape(-1, 2)

    @classmethod
    def in_memory(cls, pairs: Iterable[Encoded]) -> Self:
        sides = list(chain.from_iterable(pairs))
        lengths = np.array([len(side) for side in sides], np.int32).reshape(-1, 2)
        return cls(np.fromiter(chain.from_iterable(sides), np.int32), lengths)

    @classmethod
    def write(cls, pairs: Iterator[Encoded], folder: Path) -> None:
        with atomic_write(folder / TOKENS) as tokens, atomic_write(folder / LENGTHS) as lengths:
            while len(chunk := cls.in_memory(islice(pairs, CHUNK))):
                tokens.write(chunk.tokens.tobytes())
                lengths.write(chunk.lengths.tobytes())

    @classmethod
    def open(cls, folder: Path) -> Self:
        return cls(np.memmap(folder / TOKENS, np.int32, "r"), np.fromfile(folder / LENGTHS, np.int32).reshape(-1, 2))

    def __len__(self) -> int:
        return len(self.lengths)

    def batch(self, rows: Sequence[int] | np.ndarray, device: torch.device) -> Batch:
        source, target = (self._padded(np.asarray(rows), side) for side in (0, 1))
        target = np.concatenate([np.full((len(rows), 1), START), target], axis=1)
        return Batch(torch.from_numpy(source).to(device), torch.from_numpy(target).to(device))

    def first_tokens(self) -> np.ndarray:
        """Of the sources. In a model of several directions, these are the tags."""
        return np.asarray(self.tokens[self._starts[:, 0]])

    def target_tokens(self, rows: np.ndarray) -> int:
        """Those that a model must predict, which include each END."""
        return int(self.lengths[rows, 1].sum()) + len(rows)

    def target_counts(self, vocabulary_size: int) -> Tensor:
        """How often each token stands in the targets, or in an even sample of them."""
        rows = range(0, len(self), len(self) // COUNTED + 1)
        tokens = np.asarray(self.tokens)  # Slicing a memmap itself is slow.
        targets = [tokens[self._starts[row, 1] :][: self.lengths[row, 1]] for row in rows]
        return torch.from_numpy(np.bincount(np.concatenate(targets), minlength=vocabulary_size))

    def target_vocabulary(self, prompt: Sequence[int]) -> list[int]:
        """Every token in the targets of those pairs whose source opens with the prompt, or with START and that."""
        tokens, firsts = np.asarray(self.tokens), self._starts[:, 0]
        firsts = firsts + (tokens[firsts] == START)
        asked = np.ones(len(self), bool)
        for offset, token in enumerate(prompt):
            asked &= tokens[firsts + offset] == token
        found = np.zeros(0, np.int32)
        for rows in (slice(start, start + COUNTED) for start in range(0, len(self), COUNTED)):
            sides = np.stack([np.zeros_like(asked[rows]), asked[rows]], axis=1)
            wanted = np.repeat(sides.ravel(), self.lengths[rows].ravel())
            found = np.union1d(found, tokens[self._starts[rows][0, 0] :][: len(wanted)][wanted])
        return cast(list[int], found.tolist())

    def _padded(self, rows: np.ndarray, side: int) -> np.ndarray:
        starts, lengths = self._starts[rows, side, None], self.lengths[rows, side, None]
        columns = np.arange(lengths.max() + 1)
        tokens = self.tokens[starts + np.minimum(columns, lengths - 1)].astype(np.int64)
        return np.where(columns < lengths, tokens, np.where(columns == lengths, END, PAD))


def plan_batches(
    lengths: np.ndarray, tokens: int, sentences: int | None, seed: Sequence[int], few_shapes: bool = False
) -> list[np.ndarray]:
    """One epoch's batches, in random order. Each holds pairs of like length, so little of it is padding.

    A batch has `sentences` pairs or, without that, at most `tokens` on either side. Every epoch has as many batches.
    """
    random = np.random.default_rng(seed)
    longer, lean = lengths.max(1) + 1, lengths[:, 0] - lengths[:, 1]
    # Within one length, go from long sources to long targets, and back in the next: neighbours are then alike.
    order = np.lexsort((random.random(len(lengths)), np.where(longer % 2, lean, -lean), longer))
    batches, end = [], len(order)
    while end > 0:  # from the longest down, so a batch's size is known from its first pair
        size = sentences or max(1, tokens // max(SHORTEST, int(longer[order[end - 1]])))
        size = round_down(size, SENTENCE_BITS) if few_shapes and not sentences else size
        batches.append(order[max(0, end - size) : end])
        end -= size
    return [batches[index] for index in random.permutation(len(batches))]
