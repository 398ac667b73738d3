"""The encoder-decoder Transformer, from the 2017 layout to today's. `layers.py` has the legend of shapes."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from dragoman.config import Settings
from dragoman.models.layers import Dropout, Network, Step
from dragoman.tokenizers import PAD

MAX_POSITIONS = 1024
VECTOR_LENGTH = 16  # numbers, with AVX-512
ACTIVATIONS: dict[str, Callable[[Tensor], Tensor]] = {
    "relu": F.relu,
    "gelu": F.gelu,
    "gelu-tanh": partial(F.gelu, approximate="tanh"),
    "swish": F.silu,
}

KeysValues = tuple[Tensor, Tensor]  # each (B, H, length, D/H)
Past = tuple[Tensor, ...]  # what a decoder layer keeps of the target so far, with a row for each of B


def angles(width: int) -> Tensor:
    """(positions, width/2): a row of clock hands, from one that turns a radian a token to one that barely moves."""
    speeds = 10000 ** (-torch.arange(0, width, 2, dtype=torch.float64) / width)
    return torch.outer(torch.arange(MAX_POSITIONS), speeds)


def position_table(settings: Settings) -> Tensor:
    """A row for each position: the turns of `rotate`, or else a vector to add to the token's."""
    D = settings.width
    if settings.positions == "rotary":
        angle = angles(D // settings.heads)
        return torch.stack([angle.cos(), angle.sin()], dim=-1)
    if settings.positions == "sinusoidal":
        return torch.stack([angles(D).sin(), angles(D).cos()], dim=-1).flatten(1)  # sin, cos, sin, cos, …
    angle = angles(D)  # as in OPUS-MT
    if settings.positions != "sinusoidal-halves":  # as in Firefox's models, and in M2M-100, which counts from 2
        first = 2 * (settings.positions == "sinusoidal-fairseq")
        angle = torch.outer(torch.arange(MAX_POSITIONS) + first, torch.logspace(0, -4, D // 2, dtype=torch.float64))
    return torch.cat([angle.sin(), angle.cos()], dim=-1)


def rotate(x: Tensor, turns: Tensor | None) -> Tensor:
    """Rotary positions: read each pair of features as a complex number, and turn it by its position's angle.

    The product of a query and a key then depends on how far apart they are, not on where they are.
    """
    if turns is None:
        return x
    pairs = torch.view_as_complex(x.float().unflatten(-1, (-1, 2)))
    return torch.view_as_real(pairs * torch.view_as_complex(turns)).flatten(-2).to(x.dtype)


def split_heads(x: Tensor, heads: int) -> Tensor:
    x = x.unflatten(-1, (heads, -1)).transpose(1, 2)  # (B, T, D) -> (B, H, T, D/H)
    return x.to(torch.float32 if x.is_cpu else x.dtype, memory_format=torch.contiguous_format, copy=True)


def join_heads(x: Tensor) -> Tensor:
    return x.transpose(1, 2).flatten(2)  # (B, H, T, D/H) -> (B, T, D)


def softmax(scores: Tensor) -> Tensor:
    """Over the last axis. torch is ten times slower on rows that do not fill a CPU's vector, so those are padded."""
    length = scores.size(-1)
    if not scores.is_cpu or length >= VECTOR_LENGTH:
        return scores.softmax(-1)
    return F.pad(scores, (0, VECTOR_LENGTH - length), value=-math.inf).softmax(-1)[..., :length]


class Attention(nn.Module):
    """Each query takes a mean of the values, weighted by how well their keys match it."""

    def __init__(self, settings: Settings) -> None:
        super().__init__()
        head_width = settings.head_width or settings.width // settings.heads
        self.heads, self.scale = settings.heads, 1 / math.sqrt(head_width)
        self.query = nn.Linear(settings.width, self.heads * head_width, settings.bias)
        self.key = nn.Linear(settings.width, self.heads * head_width, settings.bias)
        self.value = nn.Linear(settings.width, self.heads * head_width, settings.bias)
        self.out = nn.Linear(self.heads * head_width, settings.width, settings.bias)

    def keys_values(self, x: Tensor, turns: Tensor | None = None) -> KeysValues:
        return rotate(split_heads(self.key(x), self.heads), turns), split_heads(self.value(x), self.heads)

    def forward(
        self, x: Tensor, memory: KeysValues, mask: Tensor, turns: Tensor | None = None
    ) -> tuple[Tensor, Tensor]:
        """Gives what was attended to, and the weights, (B, H, T, S). The mask is -inf where a key is hidden, else 0.

        Written out, this is faster on a CPU than torch's fused attention, which is made for long texts.
        """
        queries, (keys, values) = rotate(split_heads(self.query(x), self.heads), turns), memory
        with torch.autocast("cpu", enabled=False):  # These products are too small to gain from bfloat16.
            weights = softmax(mask.add(queries @ keys.mT, alpha=self.scale))
            attended = weights @ values
        return self.out(join_heads(attended)), weights


class FeedForward(nn.Module):
    def __init__(self, settings: Settings) -> None:
        super().__init__()
        self.activation = ACTIVATIONS[settings.activation]
        self.up = nn.Linear(settings.width, settings.feed_forward, settings.bias)
        self.gate = nn.Linear(settings.width, settings.feed_forward, settings.bias) if settings.gated else None
        self.out = nn.Linear(settings.feed_forward, settings.width, settings.bias)

    def forward(self, x: Tensor) -> Tensor:
        hidden = self.activation(self.up(x))
        return self.out(hidden if self.gate is None else hidden * self.gate(x))


class Residual(nn.Module):
    """The connection around a sublayer f: x + f(norm(x)) with pre-norm, norm(x + f(x)) with post-norm."""

    def __init__(self, settings: Settings) -> None:
        super().__init__()
        self.pre_norm = settings.norm == "pre"
        self.norm: nn.Module = nn.LayerNorm(settings.width, bias=settings.bias)
        self.dropout = Dropout(settings.dropout)

    def read(self, x: Tensor) -> Tensor:
        return self.norm(x) if self.pre_norm else x

    def add(self, x: Tensor, update: Tensor) -> Tensor:
        x = x + self.dropout(update)
        return x if self.pre_norm else self.norm(x)


class EncoderLayer(nn.Module):
    def __init__(self, settings: Settings) -> None:
        super().__init__()
        self.self_attention, self.around_self = Attention(settings), Residual(settings)
        self.feed_forward, self.around_feed = FeedForward(settings), Residual(settings)

    def forward(self, x: Tensor, mask: Tensor, turns: Tensor | None) -> Tensor:
        h = self.around_self.read(x)
        attended, _ = self.self_attention(h, self.self_attention.keys_values(h, turns), mask, turns)
        x = self.around_self.add(x, attended)
        return self.around_feed.add(x, self.feed_forward(self.around_feed.read(x)))


class DecoderLayer(nn.Module):
    def __init__(self, settings: Settings) -> None:
        super().__init__()
        self._add_target_reader(settings)
        self.around_self = Residual(settings)
        self.cross_attention, self.around_cross = Attention(settings), Residual(settings)
        self.feed_forward, self.around_feed = FeedForward(settings), Residual(settings)

    def forward(
        self,
        x: Tensor,
        past: Past | None,
        causal: Tensor,
        memory: KeysValues,
        padding: Tensor,
        turns: Tensor | None,
    ) -> tuple[Tensor, Past, Tensor]:
        """Gives the new x, what it keeps of the target so far, and the attention paid to the source."""
        update, past = self._read_target(self.around_self.read(x), past, causal, turns)
        x = self.around_self.add(x, update)

        attended, weights = self.cross_attention(self.around_cross.read(x), memory, padding)
        x = self.around_cross.add(x, attended)
        return self.around_feed.add(x, self.feed_forward(self.around_feed.read(x))), past, weights

    def _add_target_reader(self, settings: Settings) -> None:
        self.self_attention = Attention(settings)

    def _read_target(self, x: Tensor, past: Past | None, causal: Tensor, turns: Tensor | None) -> tuple[Tensor, Past]:
        """Each position attends to itself and to those before it, whose keys and values are kept."""
        keys, values = self.self_attention.keys_values(x, turns)
        if past is not None:
            keys, values = torch.cat([past[0], keys], dim=2), torch.cat([past[1], values], dim=2)
        attended, _ = self.self_attention(x, (keys, values), causal, turns)
        return attended, (keys, values)


@dataclass(frozen=True)
class State:
    memory: list[KeysValues]  # the encoded source, as each decoder layer reads it
    padding: Tensor  # (B, 1, 1, S): the mask that hides the source's padding
    sentences: Tensor  # (B): which source each row belongs to
    past: list[Past]  # for each layer
    length: int


class Transformer(Network):
    positions: Tensor
    decoder_layer = DecoderLayer

    def __init__(self, settings: Settings, source_size: int, target_size: int) -> None:
        super().__init__()
        D = settings.width
        self.source_embedding = nn.Embedding(source_size, D)
        self.target_embedding = self.source_embedding if settings.tie_embeddings else nn.Embedding(target_size, D)
        self.dropout = Dropout(settings.dropout)
        self.encoder = nn.ModuleList(EncoderLayer(settings) for _ in range(settings.encoder_layers))
        self.decoder = nn.ModuleList(self.decoder_layer(settings) for _ in range(settings.decoder_layers))
        self.encoder_norm: nn.Module = nn.LayerNorm(D, bias=settings.bias) if settings.final_norm else nn.Identity()
        self.decoder_norm: nn.Module = nn.LayerNorm(D, bias=settings.bias) if settings.final_norm else nn.Identity()
        self.output = nn.Linear(D, target_size, settings.bias)
        if settings.tie_embeddings:
            self.output.weight = self.target_embedding.weight
        self.alignment_layer = settings.decoder_layers - 1 - (settings.decoder_layers > 2)
        self.rotary = settings.positions == "rotary"
        with torch.device("cpu"):  # also where the weights are only laid out, to be loaded later
            self.register_buffer("positions", position_table(settings).float(), persistent=False)
        self._initialise(settings)

    def _initialise(self, settings: Settings) -> None:
        for name, weight in self.named_parameters():
            if weight.dim() == 1:
                continue
            if settings.init == "xavier":
                nn.init.xavier_uniform_(weight)
            elif name.endswith(".out.weight"):
                nn.init.zeros_(weight)  # Every layer starts by passing its input on, so a high rate is safe.
            elif "embedding" in name:
                nn.init.normal_(weight, std=settings.width**-0.5)

    def forward_with_attention(self, source: Tensor, target: Tensor) -> tuple[Tensor, Tensor]:
        x, _, weights = self._decode(self.start(source), target)
        return x, weights[self.alignment_layer]

    def start(self, source: Tensor) -> State:
        padding = torch.where(source == PAD, -math.inf, 0.0)[:, None, None, :]
        x, turns = self._embed(self.source_embedding, source, 0)
        mask = self._encoder_mask(padding)
        for layer in self.encoder:
            x = layer(x, mask, turns)
        x = self.encoder_norm(x)
        memory = [layer.cross_attention.keys_values(x) for layer in self.decoder]  # type: ignore[union-attr, operator]
        return State(memory, padding, torch.arange(len(source), device=source.device), [], 0)

    def step(self, state: State, tokens: Tensor) -> Step:
        x, state, weights = self._decode(state, tokens[:, None])
        attention = weights[self.alignment_layer][:, :, 0].mean(1)
        return Step(self.output(x[:, 0]).float().log_softmax(-1), attention, state)

    def select(self, state: State, rows: Tensor) -> State:
        def pick(layers: list[Any]) -> list[Any]:
            return [tuple(tensor.index_select(0, rows) for tensor in layer) for layer in layers]

        sentences = state.sentences[rows]
        if torch.equal(sentences, state.sentences):  # Beams only changed places within their sentences.
            return replace(state, past=pick(state.past))
        return State(pick(state.memory), state.padding[rows], sentences, pick(state.past), state.length)

    def _embed(self, embedding: nn.Embedding, tokens: Tensor, offset: int) -> tuple[Tensor, Tensor | None]:
        """The tokens' vectors and, with rotary positions, the turns that attention must give them."""
        x = self._look_up(embedding, tokens)
        positions = self.positions[offset : offset + tokens.size(1)]
        x = x if self.rotary else x + positions
        if x.is_cpu and torch.is_autocast_enabled("cpu"):  # Converting before and after each product costs a tenth.
            x = x.bfloat16()
        return self.dropout(x), positions if self.rotary else None

    def _look_up(self, embedding: nn.Embedding, tokens: Tensor) -> Tensor:
        return embedding(tokens) * math.sqrt(embedding.embedding_dim)

    def _encoder_mask(self, padding: Tensor) -> Tensor:
        return padding

    def _decoder_mask(self, x: Tensor, so_far: int) -> Tensor:
        """(T, so_far), for the last T of so many tokens. It hides every later token, and with them the padding."""
        return x.new_full((x.size(1), so_far), -math.inf).triu(so_far - x.size(1) + 1)

    def _decode(self, state: State, tokens: Tensor) -> tuple[Tensor, State, list[Tensor]]:
        x, turns = self._embed(self.target_embedding, tokens, state.length)
        causal = self._decoder_mask(x, state.length + tokens.size(1))
        past, weights = [], []
        for index, layer in enumerate(self.decoder):
            x, seen, looked = layer(
                x, state.past[index] if state.past else None, causal, state.memory[index], state.padding, turns
            )
            past.append(seen)
            weights.append(looked)
        return self.decoder_norm(x), replace(state, past=past, length=state.length + tokens.size(1)), weights
