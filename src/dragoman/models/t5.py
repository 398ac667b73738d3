"""T5 (Raffel et al. 2020), as what sets it apart from the pre-norm Transformer in `transformer.py`.

Positions are a learnt bias on attention, norms only scale, attention is not scaled, and both sides share an embedding.
"""

import math

import torch
from torch import Tensor, nn

from dragoman.config import Settings
from dragoman.models.transformer import Attention, Residual, State, Transformer

EPSILON = 1e-6


class RelativePositionBias(nn.Module):
    """For each head, how much a query favours a key at each distance. Far distances share a bucket."""

    def __init__(self, settings: Settings, bidirectional: bool) -> None:
        super().__init__()
        self.table = nn.Embedding(settings.position_buckets, settings.heads)
        self.bidirectional, self.farthest = bidirectional, settings.position_distance

    def forward(self, queries: int, keys: int) -> Tensor:
        """(H, queries, keys), where the queries are the last of the keys."""
        positions = torch.arange(keys, device=self.table.weight.device)
        return self.table(self.bucket(positions - positions[keys - queries :, None])).permute(2, 0, 1)

    def bucket(self, offset: Tensor) -> Tensor:
        """Of 16 buckets for one side, distances 0 to 7 have one each, and 8 to 128 share the rest on a log scale."""
        count = self.table.num_embeddings // (2 if self.bidirectional else 1)
        distance = offset.abs() if self.bidirectional else (-offset).clamp(min=0)
        exact = count // 2
        far = exact + ((distance / exact).log() / math.log(self.farthest / exact) * (count - exact)).long()
        own_side = torch.where(distance < exact, distance, far.clamp(max=count - 1))
        return own_side + count * (offset > 0) if self.bidirectional else own_side


class T5(Transformer):
    def __init__(self, settings: Settings, source_size: int, target_size: int) -> None:
        layout = {"norm": "pre", "final_norm": True, "bias": False, "positions": "rotary"}  # No position is turned.
        super().__init__(settings.model_copy(update=layout), source_size, target_size)
        self.target_embedding = self.source_embedding
        self.encoder_positions = RelativePositionBias(settings, bidirectional=True)
        self.decoder_positions = RelativePositionBias(settings, bidirectional=False)
        self.encoder_norm, self.decoder_norm = nn.RMSNorm(settings.width, EPSILON), nn.RMSNorm(settings.width, EPSILON)
        for module in list(self.modules()):
            if isinstance(module, Residual):
                module.norm = nn.RMSNorm(settings.width, EPSILON)
            elif isinstance(module, Attention):
                module.scale = 1.0
        self.output_scale = settings.width**-0.5 if settings.tie_embeddings else 1.0

    def _embed(self, embedding: nn.Embedding, tokens: Tensor, offset: int) -> tuple[Tensor, None]:
        return self.dropout(embedding(tokens)), None

    def _encoder_mask(self, padding: Tensor) -> Tensor:
        return padding + self.encoder_positions(padding.size(-1), padding.size(-1))

    def _decoder_mask(self, x: Tensor, so_far: int) -> Tensor:
        return super()._decoder_mask(x, so_far) + self.decoder_positions(x.size(1), so_far)

    def _decode(self, state: State, tokens: Tensor) -> tuple[Tensor, State, list[Tensor]]:
        x, state, weights = super()._decode(state, tokens)
        return x * self.output_scale, state, weights
