"""The network of `models/ssru.py` again, in NumPy and for use only. Tests hold the two against each other.

Shapes: B rows, S source length, T target length, D width, H heads, V vocabulary.
"""

from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np

from dragoman.config import Settings
from dragoman.engines.base import Tokens
from dragoman.tokenizers import END, PAD, START
from dragoman.weights import Weights

EPSILON = 1e-6

KeysValues = tuple[np.ndarray, np.ndarray]  # each (B, H, S, D/H)


class State(NamedTuple):
    memory: list[KeysValues]  # the encoded source, as each decoder layer reads it
    padding: np.ndarray  # (B, 1, 1, S): -inf where the source is padding, else 0
    cells: np.ndarray  # (layers, B, D)
    length: int  # of the target so far

    def select(self, rows: Sequence[int]) -> Self:
        """The state of the given rows, which may repeat."""
        memory = [(keys[rows], values[rows]) for keys, values in self.memory]
        return type(self)(memory, self.padding[rows], self.cells[:, rows], self.length)


class Network:
    def __init__(self, weights: Weights, settings: Settings) -> None:
        self._weights, self._settings = weights, settings
        self._source_table = weights["source_embedding.weight"]
        self._target_table = weights.get("target_embedding.weight", self._source_table)
        self.target_size = len(self._target_table)

    def start(self, sources: Sequence[Tokens]) -> State:
        """Encodes the sources, and gives the decoder's first state."""
        tokens, settings = pad([[*source, END] for source in sources]), self._settings
        padding = np.where(tokens == PAD, np.float32(-np.inf), np.float32(0))[:, None, None, :]
        x = self._embed(self._source_table, tokens, 0)
        for layer in (f"encoder.{index}" for index in range(settings.encoder_layers)):
            name = f"{layer}.self_attention"
            attended, _ = self._attend(name, x, self._keys_values(name, x), padding)
            x = self._feed_forward(layer, self._norm(f"{layer}.around_self", x + attended))
        memory = [self._keys_values(f"decoder.{index}.cross_attention", x) for index in range(settings.decoder_layers)]
        return State(memory, padding, np.zeros((len(memory), len(x), settings.width), np.float32), 0)

    def decode(self, state: State, tokens: np.ndarray) -> tuple[np.ndarray, np.ndarray, State]:
        """Reads (B, T) tokens. Gives the output, (B, T, D), where the aligning head looked, and the new state."""
        x, cells = self._embed(self._target_table, tokens, state.length), state.cells.copy()
        for index, memory in enumerate(state.memory):
            layer = f"decoder.{index}"
            outputs = self._linear(f"{layer}.self_recurrence.candidate", x)
            forgets = (1 + np.tanh(self._linear(f"{layer}.self_recurrence.forget", x) / 2)) / 2  # the logistic function
            for position in range(tokens.shape[1]):
                outputs[:, position] += forgets[:, position] * (cells[index] - outputs[:, position])
                cells[index] = outputs[:, position]
            x = self._norm(f"{layer}.around_self", x + np.maximum(outputs, 0))
            attended, looked = self._attend(f"{layer}.cross_attention", x, memory, state.padding)
            x = self._feed_forward(layer, self._norm(f"{layer}.around_cross", x + attended))
        return x, looked[:, 0], state._replace(cells=cells, length=state.length + tokens.shape[1])

    def output_layer(self, tokens: np.ndarray | slice) -> tuple[np.ndarray, np.ndarray]:
        """The matrix, (D, tokens), and the bias that turn the decoder's output into the logits of those tokens."""
        return self._target_table[tokens].T, self._weights["output.bias"][tokens]

    def _embed(self, table: np.ndarray, tokens: np.ndarray, offset: int) -> np.ndarray:
        D = self._settings.width
        angles = np.outer(np.arange(offset, offset + tokens.shape[1]), np.logspace(0, -4, D // 2))
        positions = np.concatenate([np.sin(angles), np.cos(angles)], axis=1, dtype=np.float32)
        return np.asarray(table[tokens] * (tokens != START)[..., None] * D**0.5 + positions)

    def _keys_values(self, name: str, x: np.ndarray) -> KeysValues:
        return self._heads(self._linear(f"{name}.key", x)), self._heads(self._linear(f"{name}.value", x))

    def _attend(self, name: str, x: np.ndarray, memory: KeysValues, mask: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Gives what was attended to, and the weights, (B, H, T, S)."""
        queries, (keys, values) = self._heads(self._linear(f"{name}.query", x)), memory
        scores = queries @ keys.swapaxes(2, 3) * queries.shape[-1] ** -0.5 + mask
        weights = np.exp(scores - scores.max(-1, keepdims=True))
        weights /= weights.sum(-1, keepdims=True)
        return self._linear(f"{name}.out", (weights @ values).swapaxes(1, 2).reshape(x.shape)), weights

    def _heads(self, x: np.ndarray) -> np.ndarray:
        return x.reshape(*x.shape[:2], self._settings.heads, -1).swapaxes(1, 2)  # (B, T, D) -> (B, H, T, D/H)

    def _feed_forward(self, layer: str, x: np.ndarray) -> np.ndarray:
        hidden = self._linear(f"{layer}.feed_forward.up", x)
        update = self._linear(f"{layer}.feed_forward.out", np.maximum(hidden, 0, out=hidden))
        return self._norm(f"{layer}.around_feed", x + update)

    def _linear(self, name: str, x: np.ndarray) -> np.ndarray:
        y = x.reshape(-1, x.shape[-1]) @ self._weights[f"{name}.weight"].T  # as one product, and not one for each row
        y += self._weights.get(f"{name}.bias", 0)
        return np.asarray(y.reshape(*x.shape[:-1], -1))

    def _norm(self, name: str, x: np.ndarray) -> np.ndarray:
        x = x - x.mean(-1, keepdims=True)
        x /= np.sqrt(np.square(x).mean(-1, keepdims=True) + EPSILON)
        return np.asarray(x * self._weights[f"{name}.norm.weight"] + self._weights[f"{name}.norm.bias"])


def pad(rows: Sequence[Tokens]) -> np.ndarray:
    longest = max(map(len, rows))
    return np.array([[*row, *[PAD] * (longest - len(row))] for row in rows])


def log_softmax(logits: np.ndarray) -> np.ndarray:
    """Over the last axis, in place."""
    logits -= logits.max(-1, keepdims=True)
    logits -= np.log(np.exp(logits).sum(-1, keepdims=True))
    return logits
