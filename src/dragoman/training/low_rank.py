"""Low-rank adaptation (LoRA; Hu et al. 2021): a large model's matrices stand still, and each learns a small update.

That needs no gradient and no optimizer's state for the matrices themselves, which are three quarters of the memory.
"""

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from dragoman.models.layers import Network


class LowRankLinear(nn.Module):
    """x (W + size · up · down)ᵀ. `up` starts at zero, so at first it is the old layer."""

    def __init__(self, old: nn.Linear, rank: int) -> None:
        super().__init__()
        self.weight, self.bias = old.weight, old.bias
        self.down = nn.Parameter(torch.randn(rank, old.in_features) / rank**0.5)
        self.up = nn.Parameter(torch.zeros(old.out_features, rank))
        # T5's matrices differ twentyfold in size. An update in proportion to its matrix lets one rate suit them all.
        self.size = float(old.weight.square().mean().sqrt())

    def forward(self, x: Tensor) -> Tensor:
        return F.linear(x, self.weight, self.bias) + F.linear(F.linear(x, self.down) * self.size, self.up)


def add_low_rank(network: Network, rank: int) -> None:
    """From now on only the updates learn. The embeddings, the norms and the output layer have none."""
    network.requires_grad_(False)
    for module in list(network.modules()):
        for name, child in list(module.named_children()):
            if isinstance(child, nn.Linear) and child is not network.output:
                setattr(module, name, LowRankLinear(child, rank))


@torch.no_grad()
def merged_weights(network: Network) -> dict[str, Tensor]:
    """As a network with no updates holds them. There is no room for a copy, so each update moves into its matrix."""
    weights = {name: weight.detach() for name, weight in network.named_parameters()}
    for name, module in network.named_modules():
        if isinstance(module, LowRankLinear):
            module.weight.addmm_(weights.pop(f"{name}.up"), weights.pop(f"{name}.down"), alpha=module.size)
            module.up.zero_()
    return {name: weight.cpu() for name, weight in weights.items()}
