"""Embeddings that share what they learn, since a small corpus shows most of its tokens only a few times.

A token's embedding is a weighted sum of vectors: its own, those of its translations, and those of its runs of letters,
as in fastText (Bojanowski et al. 2017). What is learnt of "Haus" then also moves "Hauses" and "house". Only the sums
are kept, so the model is an ordinary one. Shapes: V tokens, F features, D width.
"""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np
import torch
from torch import Tensor, nn

from dragoman.text.word_alignment import Lexicon

NGRAM_LENGTH = 4  # Adding those of 3 and 5 gains nothing.
WEAKEST_LINK = 0.08

Entries = tuple[np.ndarray, np.ndarray, np.ndarray]  # of a sparse matrix: rows, columns and weights


class SparseMatrix(NamedTuple):
    """Row by row. torch multiplies these quickest as bags of embeddings."""

    starts: np.ndarray
    columns: np.ndarray
    weights: np.ndarray

    @classmethod
    def of(cls, rows: np.ndarray, columns: np.ndarray, weights: np.ndarray) -> Self:
        order = np.argsort(rows, kind="stable")
        starts = np.searchsorted(rows[order], np.arange(rows.max() + 1))
        return cls(starts, columns[order], weights[order].astype(np.float32))

    def __matmul__(self, dense: Tensor) -> Tensor:
        starts, columns, weights = (torch.from_numpy(part).to(dense.device) for part in self)
        return nn.functional.embedding_bag(columns, dense.contiguous(), starts, mode="sum", per_sample_weights=weights)


class TokenFeatures(NamedTuple):
    of_tokens: SparseMatrix  # (V, F); each row has length one. The first V features are the tokens themselves.
    transposed: SparseMatrix

    @classmethod
    def of(cls, pieces: Sequence[str], lexicons: Sequence[tuple[Lexicon, Lexicon]], sharing: float) -> Self:
        """From each direction's lexicon and its reverse. `sharing` is the weight of each shared part."""
        tokens = np.arange(len(pieces))
        shared = [_ngrams(pieces), _translations(lexicons)]
        parts = [(tokens, tokens, np.ones(len(tokens))), *((*places, sharing * own) for *places, own in shared)]
        rows, columns, weights = map(np.concatenate, zip(*parts, strict=True))
        weights = _of_length_one(rows, weights)
        return cls(SparseMatrix.of(rows, columns, weights), SparseMatrix.of(columns, rows, weights))

    @property
    def size(self) -> int:
        return len(self.transposed.starts)

    @torch.no_grad()
    def initialise(self, table: Tensor) -> None:
        """Anew and as large as before, from a random vector for each feature."""
        table.copy_(self.of_tokens @ (torch.randn(self.size, table.size(1)) * table.std()))


def _ngrams(pieces: Sequence[str]) -> Entries:
    """Those that several tokens have. A common one says less about each."""
    of_pieces = [_ngrams_of(piece.lower()) for piece in pieces]
    counts = Counter(ngram for own in of_pieces for ngram in own)
    columns = {ngram: at for at, ngram in enumerate(sorted(key for key in counts if counts[key] > 1), len(pieces))}
    found = [(row, columns[key], counts[key]) for row, own in enumerate(of_pieces) for key in own if key in columns]
    rows, features, commonness = np.array(found, np.int64).reshape(-1, 3).T
    return rows, features, _of_length_one(rows, commonness**-0.5)


def _ngrams_of(piece: str) -> list[str]:
    """And the whole piece, so that it is tied to its other letter case, and to itself inside a word."""
    if piece.startswith("<"):  # a marker, a tag or a byte
        return []
    runs = {piece[start : start + NGRAM_LENGTH] for start in range(len(piece) - NGRAM_LENGTH + 1)}
    return [*sorted(runs), f"<{piece.lstrip('▁')}>"]


def _translations(lexicons: Sequence[tuple[Lexicon, Lexicon]]) -> Entries:
    """Tokens that are likely translations of each other both ways, by the geometric mean of the two chances."""
    links: dict[tuple[int, int], float] = {}
    for there, back in lexicons:
        size = len(there.background)
        sources, targets = np.divmod(there.keys, size)
        _, ours, theirs = np.intersect1d(targets * size + sources, back.keys, True, return_indices=True)
        sources, targets = sources[ours], targets[ours]
        strengths = np.sqrt(there.probabilities[ours] * back.probabilities[theirs])
        strong = (strengths > WEAKEST_LINK) & (sources != targets)
        for source, target, strength in zip(sources[strong], targets[strong], strengths[strong], strict=True):
            links[source, target] = links[target, source] = max(strength, links.get((source, target), 0))
    rows, columns = np.array(list(links), np.int64).reshape(-1, 2).T
    return rows, columns, np.array(list(links.values()))


def _of_length_one(rows: np.ndarray, weights: np.ndarray) -> np.ndarray:
    return np.asarray(weights / np.sqrt(np.bincount(rows, weights**2))[rows])
