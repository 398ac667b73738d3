"""Recurrent encoder-decoders, with or without attention. `layers.py` has the legend of shapes."""

import math
from dataclasses import dataclass, replace

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from dragoman.config import Settings
from dragoman.models.layers import Dropout, Network, Step
from dragoman.tokenizers import END, PAD

Hidden = tuple[Tensor, ...]  # (h,) or, for an LSTM, (h, c); each (B, D)


def rnn_cell(from_input: Tensor, from_hidden: Tensor, state: Hidden) -> Hidden:
    """The state is written anew at every step, so early words soon fade."""
    return (torch.tanh(from_input + from_hidden),)


def gru_cell(from_input: Tensor, from_hidden: Tensor, state: Hidden) -> Hidden:
    """A gate chooses, feature by feature, between keeping the state and replacing it."""
    (reset_x, keep_x, new_x), (reset_h, keep_h, new_h) = from_input.chunk(3, -1), from_hidden.chunk(3, -1)
    reset, keep = torch.sigmoid(reset_x + reset_h), torch.sigmoid(keep_x + keep_h)
    new = torch.tanh(new_x + reset * new_h)
    return (keep * state[0] + (1 - keep) * new,)


def lstm_cell(from_input: Tensor, from_hidden: Tensor, state: Hidden) -> Hidden:
    """A separate memory, with gates for writing to it, keeping it and showing it."""
    write, keep, new, show = (from_input + from_hidden).chunk(4, -1)
    memory = torch.sigmoid(keep) * state[1] + torch.sigmoid(write) * torch.tanh(new)
    return torch.sigmoid(show) * torch.tanh(memory), memory


# name: (the cell, how many vectors of width D it takes from each projection, how many its state holds)
CELLS = {"rnn": (rnn_cell, 1, 1), "gru": (gru_cell, 3, 1), "lstm": (lstm_cell, 4, 2)}


class Layer(nn.Module):
    """One cell, run along a sentence. The same two matrices serve every time step."""

    def __init__(self, settings: Settings) -> None:
        super().__init__()
        self.cell, gates, self.parts = CELLS[settings.cell]
        self.from_input = nn.Linear(settings.width, gates * settings.width)
        self.from_hidden = nn.Linear(settings.width, gates * settings.width)

    def forward(
        self, inputs: Tensor, state: Hidden | None, real: Tensor | None = None, backwards: bool = False
    ) -> tuple[Tensor, Hidden]:
        """Takes `from_input` of every position, (B, T, gates D). Gives every h, (B, T, D), and the last state."""
        steps = inputs.unbind(1)
        outputs = list(steps)
        for t in reversed(range(len(steps))) if backwards else range(len(steps)):
            if state is None:  # The state starts at zero, and a product with zero need not be computed.
                state = (inputs.new_zeros(len(inputs), self.from_hidden.in_features),) * self.parts
                new = self.cell(steps[t], self.from_hidden.bias.to(inputs.dtype), state)
            else:
                new = self.cell(steps[t], self.from_hidden(state[0]), state)
            if real is not None:  # On padding, a row keeps the state that it had.
                new = tuple(torch.where(real[:, t, None], now, before) for now, before in zip(new, state, strict=True))
            state, outputs[t] = new, new[0]
        assert state is not None
        return torch.stack(outputs, dim=1), state


class RecurrentAttention(nn.Module):
    """Lets the decoder look back at every source position, and not only at the encoder's last state."""

    def __init__(self, settings: Settings) -> None:
        super().__init__()
        D = settings.width
        self.key = nn.Linear(D, D, bias=False)
        self.additive = settings.attention == "additive"
        if self.additive:
            self.query, self.energy = nn.Linear(D, D), nn.Linear(D, 1, bias=False)
        self.out = nn.Linear(2 * D, D)

    def forward(self, h: Tensor, keys: Tensor, memory: Tensor, real: Tensor) -> tuple[Tensor, Tensor]:
        if self.additive:  # Bahdanau: a small network scores each pair of positions.
            match = self.energy(torch.tanh(self.query(h)[:, :, None] + keys[:, None])).squeeze(-1)
        else:  # Luong: a dot product does.
            match = h @ keys.mT / math.sqrt(h.size(-1))
        weights = match.masked_fill(~real[:, None], -math.inf).softmax(-1)  # (B, T, S)
        # Luong puts a tanh around this. In short runs that learns worse than no attention at all.
        return self.out(torch.cat([h, weights @ memory], dim=-1)), weights


@dataclass(frozen=True)
class RecurrentState:
    hidden: list[Hidden]  # for each decoder layer
    source: tuple[Tensor, ...]  # what attention reads: keys (B, S, D), memory (B, S, D), real (B, S); or nothing


class Recurrent(Network):
    def __init__(self, settings: Settings, source_size: int, target_size: int) -> None:
        super().__init__()
        self.settings = settings
        self.source_embedding = nn.Embedding(source_size, settings.width)
        self.target_embedding = nn.Embedding(target_size, settings.width)
        self.dropout = Dropout(settings.dropout)
        self.encoder = [Layer(settings) for _ in range(settings.encoder_layers)]
        self.backward_encoder = [Layer(settings) for _ in range(settings.encoder_layers * settings.bidirectional)]
        self.decoder = [Layer(settings) for _ in range(settings.decoder_layers)]
        self.layers = nn.ModuleList([*self.encoder, *self.backward_encoder, *self.decoder])
        self.attention = None if settings.attention == "none" else RecurrentAttention(settings)
        self.output = nn.Linear(settings.width, target_size)

    def forward_with_attention(self, source: Tensor, target: Tensor) -> tuple[Tensor, Tensor | None]:
        x, _, weights = self._decode(self.start(source), target)
        return x, None if weights is None else weights[:, None]

    def start(self, source: Tensor) -> RecurrentState:
        real = source != PAD
        order = _reversed_order(source) if self.settings.reverse_source else None
        words, where = (source if order is None else source.gather(1, order)).unique(return_inverse=True)
        x, finals = self.source_embedding(words), []
        for depth, layer in enumerate(self.encoder):
            below = x if depth == 0 else self.dropout(x)
            x, final = layer(_project(layer, below, where), None, real)
            if self.backward_encoder:  # The two directions are summed, so everything stays D wide.
                back = self.backward_encoder[depth]
                back_x, back_final = back(_project(back, below, where), None, real, backwards=True)
                x, final = x + back_x, tuple(a + b for a, b in zip(final, back_final, strict=True))
            finals.append(final)
        # The top decoder layer starts from the top encoder layer's last state, and so on down.
        hidden = [finals[max(-len(finals), depth)] for depth in range(-len(self.decoder), 0)]
        if self.attention is None:
            return RecurrentState(hidden, ())
        memory = self.dropout(x if order is None else x.gather(1, order[..., None].expand_as(x)))  # in reading order
        return RecurrentState(hidden, (self.attention.key(memory), memory, real))

    def step(self, state: RecurrentState, tokens: Tensor) -> Step:
        x, state, weights = self._decode(state, tokens[:, None])
        return Step(self.output(x[:, 0]).float().log_softmax(-1), None if weights is None else weights[:, 0], state)

    def select(self, state: RecurrentState, rows: Tensor) -> RecurrentState:
        hidden = [tuple(part[rows] for part in layer) for layer in state.hidden]
        return RecurrentState(hidden, tuple(part[rows] for part in state.source))

    def _decode(self, state: RecurrentState, tokens: Tensor) -> tuple[Tensor, RecurrentState, Tensor | None]:
        words, where = tokens.unique(return_inverse=True)
        x, hidden, weights = self.target_embedding(words), [], None
        if self.settings.embedding_relu:
            x = F.relu(x)
        for depth, (layer, before) in enumerate(zip(self.decoder, state.hidden, strict=True)):
            x, after = layer(_project(layer, x if depth == 0 else self.dropout(x), where), before)
            hidden.append(after)
        if self.attention is not None:
            x, weights = self.attention(x, *state.source)
        return self.dropout(x), replace(state, hidden=hidden), weights


def _project(layer: Layer, x: Tensor, where: Tensor) -> Tensor:
    """A layer's `from_input` at each position.

    The first layer is given one row for each distinct word, (words, D), and `where` each stands, (B, T).
    A batch repeats its words about three times, so that saves two thirds of this product.
    """
    return F.embedding(where, layer.from_input(x)) if x.dim() == 2 else layer.from_input(x)


def _reversed_order(source: Tensor) -> Tensor:
    """Positions that turn the words round and leave END and padding last: a b c END PAD -> 2 1 0 3 4."""
    words = ((source != PAD) & (source != END)).sum(1, keepdim=True)
    positions = torch.arange(source.size(1), device=source.device)
    return torch.where(positions < words, words - 1 - positions, positions)
