"""What all architectures share.

Shapes: B batch, S source length, T target length, K beam, D width, H heads, V vocabulary.
"""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from functools import lru_cache
from typing import Any, NamedTuple

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from dragoman.tokenizers import PAD


class Step(NamedTuple):
    log_probs: Tensor  # (B, V)
    attention: Tensor | None  # (B, S): where the decoder looked, if it can look
    state: Any


class Network(nn.Module, ABC):
    """An encoder and a decoder. It holds weights only: whoever decodes owns the state."""

    output: nn.Linear  # (D) -> (V)

    def forward(self, source: Tensor, target: Tensor) -> Tensor:
        """(B, S), (B, T) -> (B, T, D): at every target position at once, what `output` needs to predict the next."""
        return self.forward_with_attention(source, target)[0]

    @abstractmethod
    def forward_with_attention(self, source: Tensor, target: Tensor) -> tuple[Tensor, Tensor | None]:
        """The same, and where each head looked, (B, H, T, S), if the decoder can look."""

    @abstractmethod
    def start(self, source: Tensor) -> Any:
        """Encode the source, and give the decoder's first state."""

    @abstractmethod
    def step(self, state: Any, tokens: Tensor) -> Step:
        """Feed one token a row, (B), and predict the next."""

    @abstractmethod
    def select(self, state: Any, rows: Tensor) -> Any:
        """The state of the given rows, which may repeat."""


def pad(rows: Sequence[Sequence[int]], device: torch.device | None = None) -> Tensor:
    longest = max(map(len, rows))
    return torch.tensor([[*row, *[PAD] * (longest - len(row))] for row in rows], device=device)


class Dropout(nn.Module):
    """Dropout that, on a CPU, cuts its mask from a stock of noise: drawing fresh numbers costs ten times as much."""

    STOCK = 1 << 22

    def __init__(self, rate: float) -> None:
        super().__init__()
        self.rate = rate

    def forward(self, x: Tensor) -> Tensor:
        if not self.training or not self.rate:
            return x
        if not x.is_cpu or x.numel() > self.STOCK // 2:
            return F.dropout(x, self.rate)
        start = int(torch.randint(self.STOCK - x.numel(), ()))
        return x * _noise(self.rate, x.dtype)[start : start + x.numel()].view(x.shape)


@lru_cache(maxsize=4)
def _noise(rate: float, dtype: torch.dtype) -> Tensor:
    kept = torch.rand(Dropout.STOCK, generator=torch.Generator().manual_seed(0)) >= rate
    return (kept / (1 - rate)).to(dtype)
