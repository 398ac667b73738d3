"""How gradients become updates: Muon for hidden matrices, Adam for the rest, and the rate's schedule."""

import math
from collections import defaultdict
from collections.abc import Mapping
from typing import Any

import torch
from torch import Tensor, nn

from dragoman.config import Settings
from dragoman.models.layers import Network

LATEST_PEAK, DECAY_SHARE = 0.15, 0.7  # of the run
MOMENTUM = 0.9
ROUNDS = 4


def rate_factor(settings: Settings, step: int, progress: float) -> float:
    """The share of the full rate at `step`, counted from 1, when `progress` (0 to 1) of the run has passed."""
    if settings.schedule == "constant":
        return 1.0
    warm_up = step / settings.warmup_steps
    if settings.schedule == "inverse-sqrt":
        return min(warm_up, warm_up**-0.5)
    # A run against the clock may get fewer steps than were planned, and must still reach its full rate.
    return min(max(warm_up, progress / LATEST_PEAK), 1.0, (1 - progress) / DECAY_SHARE)


def orthogonalise(matrices: Tensor) -> Tensor:
    """Newton-Schulz rounds that push every singular value of each matrix, (N, rows <= columns), towards one."""
    a, b, c = 3.4445, -4.7750, 2.0315  # Each round turns a singular value s into a s + b s^3 + c s^5.
    x = matrices / (matrices.norm(dim=(1, 2), keepdim=True) + 1e-12)
    gram = x @ x.mT
    square = gram @ gram
    # None may start above one. These products bound the largest more tightly than the norm does, which saves a round.
    bound = square.norm(dim=(1, 2), keepdim=True).sqrt() + 1e-6  # of its square
    x = x / bound.sqrt()
    x = torch.baddbmm(x, gram * (b / bound) + square * (c / bound**2), x, beta=a)
    for _ in range(ROUNDS - 1):
        gram = x @ x.mT
        x = torch.baddbmm(x, torch.baddbmm(gram, gram, gram, beta=b, alpha=c), x, beta=a)
    return x


class Muon(torch.optim.Optimizer):
    """Momentum, made orthogonal, so that a matrix learns in all its directions and not only the strongest few.

    Unlike `torch.optim.Muon` it handles matrices of one shape together, and in the run's own precision:
    bfloat16 is very slow on a CPU that lacks it.
    """

    def __init__(self, matrices: list[nn.Parameter], weight_decay: float, dtype: torch.dtype) -> None:
        by_shape = defaultdict(list)
        for matrix in matrices:
            by_shape[matrix.shape].append(matrix)
        super().__init__([{"params": group} for group in by_shape.values()], {"lr": 0.0, "weight_decay": weight_decay})
        self.dtype = dtype

    @torch.no_grad()
    def step(self) -> None:  # type: ignore[override]
        for group in self.param_groups:
            matrices = group["params"]
            gradients = torch.stack([matrix.grad for matrix in matrices])
            state = self.state[matrices[0]]
            if not state:
                state["momentum"] = torch.zeros_like(gradients)
            ahead = gradients.lerp_(state["momentum"].lerp_(gradients, 1 - MOMENTUM), MOMENTUM).to(self.dtype)
            rows, columns = matrices[0].shape
            updates = orthogonalise(ahead) if rows <= columns else orthogonalise(ahead.mT).mT
            size = 0.2 * math.sqrt(max(rows, columns))  # as large as Adam's updates, so one rate suits both
            for matrix, update in zip(matrices, updates, strict=True):
                matrix.mul_(1 - group["lr"] * group["weight_decay"]).add_(update, alpha=-group["lr"] * size)


class Optimizer:
    def __init__(self, network: Network, settings: Settings) -> None:
        self.settings = settings
        tables = {module.weight for module in network.modules() if isinstance(module, nn.Embedding)}
        tables.add(network.output.weight)
        self.weights = [weight for weight in network.parameters() if weight.requires_grad]
        hidden = [w for w in self.weights if w.dim() == 2 and min(w.shape) > 1 and w not in tables]
        by_muon = set(hidden if settings.optimizer == "muon" else [])
        groups: list[dict[str, Any]] = [
            {"params": [w for w in self.weights if w in tables], "scale": settings.embedding_rate},
            {"params": [w for w in hidden if w not in by_muon]},
            {"params": [w for w in self.weights if w not in tables and w not in set(hidden)], "weight_decay": 0.0},
        ]
        betas = settings.beta1, settings.beta2
        self.parts: list[torch.optim.Optimizer] = [
            torch.optim.AdamW(groups, betas=betas, eps=settings.eps, weight_decay=settings.weight_decay, fused=True)
        ]
        if by_muon:
            self.parts.append(Muon(hidden, settings.weight_decay, getattr(torch, settings.precision)))

    def step(self, rate: float) -> None:
        if self.settings.clip:
            nn.utils.clip_grad_norm_(self.weights, self.settings.clip)
        for part in self.parts:
            for group in part.param_groups:
                group["lr"] = rate * group.get("scale", 1.0)
            part.step()

    def get_state(self) -> dict[str, Tensor]:
        return {
            f"{number}.{index}.{name}": tensor.cpu()
            for number, part in enumerate(self.parts)
            for index, state in part.state_dict()["state"].items()
            for name, tensor in state.items()
        }

    def set_state(self, tensors: Mapping[str, Tensor]) -> None:
        states: list[dict[int, dict[str, Tensor]]] = [defaultdict(dict) for _ in self.parts]
        for key, tensor in tensors.items():
            number, index, name = key.split(".")
            states[int(number)][int(index)][name] = tensor
        for part, state in zip(self.parts, states, strict=True):
            part.load_state_dict(part.state_dict() | {"state": dict(state)})
