"""How gradients become updates: Kron or Muon for hidden matrices, Adam for the rest, and the rate's schedule."""

import math
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import accumulate
from typing import cast

import torch
from torch import Tensor, nn
from torch.optim.adamw import adamw

from dragoman.config import Settings
from dragoman.models.layers import Network
from dragoman.training.token_features import TokenFeatures

LATEST_PEAK, DECAY_SHARE = 0.15, 0.7  # of the run
MOMENTUM = 0.9
ROUNDS = 4  # With two, a run of 300 steps ends with a loss that is 0.3 higher.
KRON_SIZE = 0.15  # the root mean square of an update
CORRECTION, DAMPING = 0.7, 0.02
PAUSE_STEPS, LONGEST_PAUSE = 40, 8  # After every so many steps, corrections come one step further apart.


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


@dataclass(frozen=True)
class Shard:
    """One of `count` equal parts of the optimiser's work."""

    index: int = 0
    count: int = 1

    def of(self, tensor: Tensor, axis: int = 0) -> Tensor:
        return tensor.tensor_split(self.count, axis)[self.index]


class Muon:
    """Momentum, made orthogonal, so that a matrix learns in all its directions and not only the strongest few.

    Unlike `torch.optim.Muon` it takes matrices of one shape together, and works in the run's own precision:
    bfloat16 is very slow on a CPU that lacks it.
    """

    def __init__(self, matrices: list[nn.Parameter], settings: Settings) -> None:
        self.matrices, self.decay, self.dtype = matrices, settings.weight_decay, getattr(torch, settings.precision)
        self.momentum = matrices[0].new_zeros(len(matrices), *matrices[0].shape)

    def step(self, gradients: Mapping[Tensor, Tensor], rate: float, scale: float, shard: Shard, taken: int) -> None:
        matrices = [self.matrices[index] for index in shard.of(torch.arange(len(self.matrices))).tolist()]
        if not matrices:
            return
        stacked = torch.stack([gradients[matrix] for matrix in matrices])
        stacked = stacked if scale == 1 else stacked.mul_(scale)
        ahead = stacked.lerp_(shard.of(self.momentum).lerp_(stacked, 1 - MOMENTUM), MOMENTUM)
        for matrix, update in zip(matrices, self.updates(ahead, shard, taken), strict=True):
            matrix.mul_(1 - rate * self.decay).add_(update, alpha=-rate)

    def updates(self, momentum: Tensor, shard: Shard, taken: int) -> Tensor:
        """They are about as large as Adam's, so one rate suits both."""
        rows, columns = momentum.shape[1:]
        x = momentum.to(self.dtype)
        return (orthogonalise(x) if rows <= columns else orthogonalise(x.mT).mT).mul_(0.2 * max(rows, columns) ** 0.5)

    def state(self) -> dict[str, Tensor]:
        return {"momentum": self.momentum}


class Kron(Muon):
    """Momentum, whitened by a factor on each side that is learnt as the run goes (after Li 2018).

    Muon finds a matrix's strong and weak directions anew at each step, in twelve products. But they change slowly. So
    here they are remembered, a step takes two products, and every few steps the factors are corrected. The factor of
    the longer side is a diagonal, and is kept as a column.
    """

    def __init__(self, matrices: list[nn.Parameter], settings: Settings) -> None:
        super().__init__(matrices, settings)
        count, *shape = self.momentum.shape
        self.left, self.right = (
            (torch.eye(size) if size == min(shape) else torch.ones(size, 1)).repeat(count, 1, 1).to(self.momentum)
            for size in shape
        )

    def updates(self, momentum: Tensor, shard: Shard, taken: int) -> Tensor:
        left, right = shard.of(self.left), shard.of(self.right)
        x = left @ momentum if left.size(2) > 1 else left * momentum
        x = x @ right if right.size(2) > 1 else x.mul_(right.mT)
        x *= KRON_SIZE * x[0].numel() ** 0.5 / (torch.linalg.vector_norm(x, dim=(1, 2), keepdim=True) + 1e-20)
        if taken % min(LONGEST_PAUSE, 1 + taken // PAUSE_STEPS) == 0:
            correct_factor(left, x)
            correct_factor(right, x.mT)
        return x

    def state(self) -> dict[str, Tensor]:
        return super().state() | {"left": self.left, "right": self.right}


def correct_factor(factor: Tensor, updates: Tensor) -> None:
    """Shrinks it in the directions in which the rows of the updates, (N, rows, columns), are still too strong."""
    is_diagonal = factor.size(2) == 1
    strength = updates.square().sum(2, keepdim=True) if is_diagonal else updates @ updates.mT
    # A direction that never has a gradient would grow without end, if the factor's own size did not count.
    strength.add_(factor, alpha=DAMPING * KRON_SIZE**2 * updates.size(2))
    strength *= -CORRECTION / torch.linalg.vector_norm(strength, dim=(1, 2), keepdim=True)
    if is_diagonal:
        factor *= (1 + strength).square()
        factor /= factor.mean(1, keepdim=True)
    else:  # From both sides, so that it stays symmetric and positive.
        strength.diagonal(dim1=1, dim2=2).add_(1)
        shrunk = strength @ factor @ strength
        torch.div(shrunk, shrunk.diagonal(dim1=1, dim2=2).mean(1)[:, None, None], out=factor)


class Adam:
    """torch's AdamW, on state that we hold, so that workers can share it and each take some of its rows."""

    def __init__(self, weights: list[nn.Parameter], settings: Settings, rate_multiple: float, decay: float) -> None:
        self.weights, self.settings, self.rate_multiple, self.decay = weights, settings, rate_multiple, decay
        self.means, self.squares = ([torch.zeros_like(weight) for weight in weights] for _ in range(2))

    def step(self, gradients: Mapping[Tensor, Tensor], rate: float, scale: float, shard: Shard, taken: int) -> None:
        if not self.weights:
            return
        whole = self.weights, [gradients[weight] for weight in self.weights], self.means, self.squares
        weights, own_gradients, means, squares = ([shard.of(tensor.view(-1)) for tensor in kind] for kind in whole)
        device, settings = self.weights[0].device, self.settings
        adamw(
            weights,
            own_gradients,
            means,
            squares,
            [],
            list(torch.full((len(self.weights),), float(taken), device=device)),
            fused=True,
            grad_scale=None if scale == 1 else torch.tensor(1 / scale, device=device),
            amsgrad=False,
            beta1=settings.beta1,
            beta2=settings.beta2,
            lr=rate * self.rate_multiple,
            weight_decay=self.decay,
            eps=settings.eps,
            maximize=False,
        )


class FeatureAdam(Adam):
    """AdamW on the vectors of the tokens' features. A table is linear in them, so their updates can go straight to it.

    Features mix its rows, so each worker takes some of its columns.
    """

    def __init__(self, tables: list[nn.Parameter], settings: Settings, features: TokenFeatures) -> None:
        super().__init__(tables, settings, settings.embedding_rate, settings.weight_decay)
        self.features = features
        self.means, self.squares = ([own.new_zeros(features.size, own.size(1)) for own in tables] for _ in range(2))

    def step(self, gradients: Mapping[Tensor, Tensor], rate: float, scale: float, shard: Shard, taken: int) -> None:
        rate, beta1, beta2 = rate * self.rate_multiple, self.settings.beta1, self.settings.beta2
        for whole in zip(self.weights, [gradients[own] for own in self.weights], self.means, self.squares, strict=True):
            table, gradient, mean, square = (shard.of(tensor, axis=1) for tensor in whole)
            gradient = self.features.transposed @ (gradient if scale == 1 else gradient * scale)
            mean.lerp_(gradient, 1 - beta1)
            square.lerp_(gradient.square_(), 1 - beta2)
            # Both start at zero, and so are too small at first.
            mean_bias, root_bias = 1 - beta1 ** (taken + 1), math.sqrt(1 - beta2 ** (taken + 1))
            root = torch.sqrt(square, out=gradient).add_(self.settings.eps * root_bias)
            update = self.features.of_tokens @ torch.div(mean, root, out=root)
            table.mul_(1 - rate * self.decay).add_(update, alpha=-rate * root_bias / mean_bias)


class Optimizer:
    def __init__(self, network: Network, settings: Settings, features: TokenFeatures | None = None) -> None:
        self.clip, self.steps = settings.clip, 0
        tables = {module.weight for module in network.modules() if isinstance(module, nn.Embedding)}
        tables.add(network.output.weight)
        self.weights = [weight for weight in network.parameters() if weight.requires_grad]
        for weight in self.weights:
            weight.grad = torch.zeros_like(weight)
        hidden = [w for w in self.weights if w.dim() == 2 and min(w.shape) > 1 and w not in tables]
        by_shape = defaultdict(list)
        for matrix in hidden if settings.optimizer != "adam" else []:
            by_shape[matrix.shape].append(matrix)
        method = Kron if settings.optimizer == "kron" else Muon
        self.muons = [method(matrices, settings) for matrices in by_shape.values()]
        embeddings = [w for w in self.weights if w in tables]
        self.adams = [
            FeatureAdam(embeddings, settings, features)
            if features
            else Adam(embeddings, settings, settings.embedding_rate, settings.weight_decay),
            Adam([] if self.muons else hidden, settings, 1.0, settings.weight_decay),
            Adam([w for w in self.weights if w not in tables and w not in set(hidden)], settings, 1.0, 0.0),
        ]

    @property
    def gradients(self) -> list[Tensor]:
        return [cast(Tensor, weight.grad) for weight in self.weights]

    def zero_gradients(self) -> None:
        for gradient in self.gradients:
            gradient.zero_()

    def gradient_norm(self) -> float:
        return float(nn.utils.get_total_norm(self.gradients))

    @torch.no_grad()
    def step(self, rate: float, norm: float, gradients: list[Tensor] | None = None, shard: Shard | None = None) -> None:
        """`norm` is that of the gradients, which are the weights' own unless others are given."""
        scale = min(1.0, self.clip / (norm + 1e-6)) if self.clip and math.isfinite(norm) else 1.0
        by_weight: dict[Tensor, Tensor] = dict(zip(self.weights, gradients or self.gradients, strict=True))
        for adam in self.adams:
            adam.step(by_weight, rate, scale, shard or Shard(), self.steps)
        for muon in self.muons:
            muon.step(by_weight, rate, scale, shard or Shard(), self.steps)
        self.steps += 1

    def state(self) -> dict[str, Tensor]:
        """The tensors themselves, by their names in a checkpoint: the method's number, the weight's, and a name."""
        moments = (pair for adam in self.adams for pair in zip(adam.means, adam.squares, strict=True))
        state: dict[str, Tensor] = {}
        for index, (mean, square) in enumerate(moments):
            state |= {f"0.{index}.exp_avg": mean, f"0.{index}.exp_avg_sq": square}
        firsts = accumulate((len(muon.matrices) for muon in self.muons), initial=0)
        for first, muon in zip(firsts, self.muons, strict=False):
            state |= {f"1.{first}.{name}": tensor for name, tensor in muon.state().items()}
        return state
