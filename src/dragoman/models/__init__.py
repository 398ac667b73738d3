"""The networks: weights and maths, nothing else."""

from collections.abc import Callable, Mapping
from typing import Any

import torch
from torch import Tensor, nn
from torch.overrides import TorchFunctionMode

from dragoman.config import Settings
from dragoman.models.layers import Network
from dragoman.models.recurrent import Recurrent
from dragoman.models.ssru import SsruTransformer
from dragoman.models.t5 import T5
from dragoman.models.transformer import Transformer

ARCHITECTURES: dict[str, Callable[[Settings, int, int], Network]] = {
    "transformer": Transformer,
    "recurrent": Recurrent,
    "t5": T5,
    "ssru": SsruTransformer,
}


def build(settings: Settings, source_size: int, target_size: int) -> Network:
    return ARCHITECTURES[settings.architecture](settings, source_size, target_size)


def build_from(settings: Settings, sizes: tuple[int, int], weights: Mapping[str, Tensor]) -> Network:
    """The network holds these very tensors. Drawing random ones first would take seconds, and double the memory."""
    with torch.device("meta"), _NoInitialisation():
        network = build(settings, *sizes)
    own = dict(network.named_parameters())
    _require_same_shapes(own, weights)
    for name, weight in own.items():
        torch.utils.swap_tensors(weight, nn.Parameter(weights[name].float()))
    return network


class _NoInitialisation(TorchFunctionMode):
    """Even a weight with no memory is slow to draw: the first makes torch import its compiler, for two seconds."""

    def __torch_function__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        return kwargs["tensor"] if func is nn.init.normal_ else func(*args, **kwargs or {})


def get_weights(network: Network) -> dict[str, Tensor]:
    """A copy of the weights that learn. A tied matrix stands once, under its first name."""
    return {name: weight.detach().to("cpu", copy=True) for name, weight in _learning(network).items()}


@torch.no_grad()
def set_weights(network: Network, weights: Mapping[str, Tensor]) -> None:
    own = _learning(network)
    _require_same_shapes(own, weights)
    for name, weight in own.items():
        weight.copy_(weights[name])


def _learning(network: Network) -> dict[str, nn.Parameter]:
    return {name: weight for name, weight in network.named_parameters() if weight.requires_grad}


def _require_same_shapes(own: Mapping[str, Tensor], weights: Mapping[str, Tensor]) -> None:
    if {name: w.shape for name, w in own.items()} != {name: w.shape for name, w in weights.items()}:
        raise ValueError("the weights do not fit the settings")
