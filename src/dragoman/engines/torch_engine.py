"""Runs any architecture, and ensembles, on any device."""

import copy
import math
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple, Self

import torch
from safetensors import SafetensorError
from safetensors.torch import load_file

from dragoman import models
from dragoman.bundle import WEIGHTS, Bundle, damaged, require_float_weights
from dragoman.engines.base import Attention, Hypothesis, Tokens, batches_of, ranked
from dragoman.engines.devices import choose_device
from dragoman.errors import DragomanError
from dragoman.installation import not_installed
from dragoman.models.layers import Network, pad
from dragoman.search import Model
from dragoman.search.beam import beam_search
from dragoman.search.ensemble import Ensemble
from dragoman.search.prompted import Prompted
from dragoman.tokenizers import END, START, Prompt
from dragoman.weights import dequantised, write_weights

BATCH_TOKENS = 6000  # source tokens times the beam
RUNNERS_UP = 3


class TokenChoice(NamedTuple):
    """What the model thought as it wrote one token."""

    log_probability: float
    likeliest: list[tuple[int, float]]  # tokens and their probabilities
    attention: list[float] | None

    @property
    def probability(self) -> float:
        return math.exp(self.log_probability)


def load_network(bundle: Bundle) -> Network:
    require_float_weights(bundle, "running it in torch")
    if not (bundle.folder / WEIGHTS).exists():  # Any other model without them was refused when it was opened.
        raise not_installed(f"running {bundle.name} in torch", f"its {WEIGHTS}")
    try:
        weights = dequantised(load_file(bundle.folder / WEIGHTS))
        return models.build_from(bundle.settings, bundle.vocabulary.sizes, weights).eval()
    except (OSError, ValueError, SafetensorError) as error:
        raise damaged(bundle.folder, error) from error


def save_weights(weights: Mapping[str, torch.Tensor], path: Path, notes: Mapping[str, str] | None = None) -> None:
    write_weights({name: weight.detach().cpu().numpy() for name, weight in weights.items()}, path, notes)


class TorchEngine:
    def __init__(self, model: Model, device: torch.device, length_penalty: float, prompt: Prompt) -> None:
        self._weights, self._device, self._length_penalty, self._prompt = model, device, length_penalty, prompt

    @classmethod
    def open(cls, bundles: Sequence[Bundle], device_name: str, threads: int | None) -> Self:
        for other in bundles[1:]:
            _check_partners(bundles[0], other)
        device = choose_device(device_name, threads)
        networks = [load_network(bundle).to(device) for bundle in bundles]
        model = networks[0] if len(networks) == 1 else Ensemble(networks)
        return cls(model, device, bundles[0].settings.length_penalty, bundles[0].prompt)

    def prompted(self, prompt: Prompt) -> Self:
        other = copy.copy(self)
        other._prompt = prompt
        return other

    @torch.inference_mode()
    def search(
        self, sources: Sequence[Tokens], limits: Sequence[int], beam: int, prefixes: Sequence[Tokens] = ()
    ) -> list[list[Hypothesis]]:
        if prefixes:  # Each is one more part of the prompt, so they share no batch.
            return [self._complete(*asked, beam) for asked in zip(sources, limits, prefixes, strict=True)]
        results: list[list[Hypothesis]] = [[] for _ in sources]
        for batch in batches_of(sources, BATCH_TOKENS // beam):
            source, own_limits = self._padded(sources, batch), [limits[index] for index in batch]
            found = beam_search(self._model, source, own_limits, beam, self._prompt.never_written)
            for index, finished in zip(batch, found, strict=True):
                results[index] = ranked(finished, beam, self._length_penalty)
        return results

    def score(self, sources: Sequence[Tokens], targets: Sequence[Tokens]) -> list[list[float]]:
        traces = self.trace(sources, [[*target, END] for target in targets])
        return [[choice.log_probability for choice in trace] for trace in traces]

    def attend(self, sources: Sequence[Tokens], targets: Sequence[Tokens]) -> list[Attention | None]:
        return [
            [choice.attention for choice in row if choice.attention] or None for row in self.trace(sources, targets)
        ]

    @torch.inference_mode()
    def trace(self, sources: Sequence[Tokens], targets: Sequence[Tokens]) -> list[list[TokenChoice]]:
        """Lead the model through each target, and note what it thought at every token."""
        results: list[list[TokenChoice]] = [[] for _ in sources]
        for batch in batches_of(sources, BATCH_TOKENS):
            state = self._model.start(self._padded(sources, batch))
            target = pad([[START, *targets[index]] for index in batch], self._device)
            for position in range(target.size(1) - 1):
                log_probs, attention, state = self._model.step(state, target[:, position])
                chosen = log_probs.gather(1, target[:, position + 1, None]).flatten().tolist()
                top, tokens = log_probs.topk(min(RUNNERS_UP + 1, log_probs.size(1)))
                for row, index in enumerate(batch):
                    if position < len(targets[index]):
                        likeliest = list(zip(tokens[row].tolist(), top[row].exp().tolist(), strict=True))
                        past_prompt = slice(len(self._prompt.source), len(self._prompt.source) + len(sources[index]))
                        looked = None if attention is None else attention[row, past_prompt].tolist()
                        results[index].append(TokenChoice(chosen[row], likeliest, looked))
        return results

    def _complete(self, source: Tokens, limit: int, prefix: Tokens, beam: int) -> list[Hypothesis]:
        engine = self.prompted(self._prompt._replace(target=(*self._prompt.target, *prefix)))
        (found,) = engine.search([source], [max(limit - len(prefix), 1)], beam)
        return [Hypothesis([*prefix, *tokens], score) for tokens, score in found]

    @property
    def _model(self) -> Model:
        return Prompted(self._weights, self._prompt.target) if self._prompt.target else self._weights

    def _padded(self, sources: Sequence[Tokens], batch: list[int]) -> torch.Tensor:
        return pad([[*self._prompt.source, *sources[index], END] for index in batch], self._device)


def _check_partners(first: Bundle, other: Bundle) -> None:
    directions = [f"{bundle.direction.source}-{bundle.direction.target}" for bundle in (first, other)]
    if directions[0].lower() != directions[1].lower():
        cause = f"one translates {directions[0]} and the other {directions[1]}"
    elif first.prompt != other.prompt or any(
        getattr(first.vocabulary, side).pieces != getattr(other.vocabulary, side).pieces
        for side in ("source", "target")
    ):
        cause = "their vocabularies differ; train both on one corpus, with the same tokenizer and vocab_size"
    else:
        return
    raise DragomanError(f"{first.name} and {other.name} cannot be an ensemble: {cause}")
