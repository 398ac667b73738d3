"""The shape of Firefox's models (Kim et al. 2019), as what sets it apart from the post-norm Transformer.

In the decoder, a simpler simple recurrent unit (SSRU) takes the place of self-attention. It remembers the target so
far in one vector a layer, so a step costs the same however long the translation has grown.
"""

import torch
from torch import Tensor, nn

from dragoman.config import Settings
from dragoman.models.transformer import DecoderLayer, Past, State, Transformer
from dragoman.tokenizers import START

EPSILON = 1e-6


class Ssru(nn.Module):
    """cell = forget · cell + (1 - forget) · candidate. Neither depends on the cell, so the loop has no product."""

    def __init__(self, settings: Settings) -> None:
        super().__init__()
        self.candidate = nn.Linear(settings.width, settings.width, bias=False)
        self.forget = nn.Linear(settings.width, settings.width)

    def forward(self, x: Tensor, cell: Tensor | None) -> tuple[Tensor, Tensor]:
        """(B, T, D), and the cell before those positions, (B, D) -> the output at each, and the cell after the last."""
        candidates, forgets = self.candidate(x).float(), self.forget(x).float().sigmoid()
        cells = [torch.zeros_like(candidates[:, 0]) if cell is None else cell]
        for candidate, forget in zip(candidates.unbind(1), forgets.unbind(1), strict=True):
            cells.append(candidate.lerp(cells[-1], forget))
        return torch.stack(cells[1:], dim=1).relu().to(x.dtype), cells[-1]


class SsruLayer(DecoderLayer):
    def _add_target_reader(self, settings: Settings) -> None:
        self.self_recurrence = Ssru(settings)

    def _read_target(self, x: Tensor, past: Past | None, causal: Tensor, turns: Tensor | None) -> tuple[Tensor, Past]:
        output, cell = self.self_recurrence(x, past[0] if past else None)
        return output, (cell,)


class SsruTransformer(Transformer):
    decoder_layer = SsruLayer

    def __init__(self, settings: Settings, source_size: int, target_size: int) -> None:
        super().__init__(settings, source_size, target_size)
        self.output.weight = self.target_embedding.weight  # also where the source has a table of its own
        self.alignment_layer = settings.decoder_layers - 1
        for module in self.modules():
            if isinstance(module, nn.LayerNorm):
                module.eps = EPSILON

    def _look_up(self, embedding: nn.Embedding, tokens: Tensor) -> Tensor:
        """The format has no START: a translation begins from a vector of zeros."""
        return super()._look_up(embedding, tokens) * (tokens != START)[..., None]

    def _decode(self, state: State, tokens: Tensor) -> tuple[Tensor, State, list[Tensor]]:
        """Only the last layer's first head is taught where to look, and browsers place tags by it."""
        x, state, weights = super()._decode(state, tokens)
        return x, state, [own[:, :1] for own in weights]
