"""A model whose every target opens with given tokens, such as the tag of a language. Search never sees them."""

from collections.abc import Sequence
from typing import Any

from torch import Tensor

from dragoman.models.layers import Step
from dragoman.search import Model
from dragoman.tokenizers import START


class Prompted:
    def __init__(self, model: Model, opening: Sequence[int]) -> None:
        self.model, self.opening = model, [START, *opening]

    def start(self, source: Tensor) -> Any:
        state = self.model.start(source)
        for token in self.opening[:-1]:
            state = self.model.step(state, source.new_full((len(source),), token)).state
        return state

    def step(self, state: Any, tokens: Tensor) -> Step:
        return self.model.step(state, tokens.masked_fill(tokens == START, self.opening[-1]))

    def select(self, state: Any, rows: Tensor) -> Any:
        return self.model.select(state, rows)
