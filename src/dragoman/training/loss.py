"""The label-smoothed loss, fused with the output layer."""

import math
from typing import Any

import torch
from torch import Tensor, nn

from dragoman.training.shapes import compiles_kernels, round_down, round_up

LOGITS_AT_ONCE = 1 << 20  # few enough to stay in a CPU's cache
MOST_LOGITS = 1 << 24
SHORTLIST_BITS, ROW_UNIT = 4, 64  # See `shapes.py`.


def has_sparse_gradients(device: torch.device) -> bool:
    """Whether a look-up in a table passes back only its own rows. On a CPU, whole tables would take 5% of a step."""
    return device.type == "cpu" and not torch.distributed.is_initialized()


def smoothed_loss(
    hidden: Tensor, output: nn.Linear, labels: Tensor, smoothing: float, chances: Tensor | None = None
) -> tuple[Tensor, Tensor]:
    """Summed over tokens: the loss to minimise, and the negative log-likelihood, which is the one to report.

    The loss is the KL divergence from a target distribution that gives `1 - smoothing` to the true token and
    spreads the rest evenly. With no smoothing, the two results are the same: the cross-entropy.

    With `chances`, (V), the softmax is a sampled one: over the labels, and a shortlist of rivals drawn by those
    chances. A rival that is drawn one time in ten counts ten times, so the softmax's divisor is right on average.
    """
    if chances is None:
        return _SmoothedLoss.apply(hidden, output.weight, output.bias, labels, smoothing)
    drawn, chances = _draw(chances.index_fill(0, labels, 1.0))
    bias = -chances[drawn].log() + (0 if output.bias is None else output.bias[drawn])
    weight = nn.functional.embedding(drawn.nonzero()[:, 0], output.weight, sparse=has_sparse_gradients(labels.device))
    return _SmoothedLoss.apply(hidden, weight, bias, drawn.cumsum(0)[labels] - 1, smoothing)


def _draw(chances: Tensor) -> tuple[Tensor, Tensor]:
    """Which tokens are drawn, and the chances that they had, which are raised until a round number of them is."""
    priorities = torch.rand_like(chances) / chances
    count = round_up(int((priorities < 1).sum()), SHORTLIST_BITS)
    if count >= len(chances):
        return torch.ones_like(chances, dtype=torch.bool), torch.ones_like(chances)
    raised = priorities.kthvalue(count + 1).values
    return priorities < raised, (chances * raised).clamp(max=1)


def rows_at_once(vocabulary_size: int) -> int:
    """Enough for a fast product, unless the vocabulary is so large that their logits would fill the memory."""
    return round_down(max(LOGITS_AT_ONCE // vocabulary_size, min(256, MOST_LOGITS // vocabulary_size)), 1)


def shortlist_chances(counts: Tensor, size: int) -> Tensor:
    """Chances that draw about `size` tokens: always the common ones, and seldom those that no target has."""
    weights = (counts + 1.0) ** 0.5
    chances = torch.zeros_like(weights)
    for _ in range(8):  # What a certain token cannot use goes to the others.
        uncertain = weights * (chances < 1)
        chances = (chances + (size - chances.sum()) * uncertain / uncertain.sum().clamp(min=1)).clamp(max=1)
    return chances


class _SmoothedLoss(torch.autograd.Function):
    """The gradient at the logits is just (predicted - target distribution), so it is taken on the way forward.

    The (tokens, V) matrix, by far the largest in training, then never exists whole.
    """

    @staticmethod
    def forward(
        ctx: Any, hidden: Tensor, weight: Tensor, bias: Tensor | None, labels: Tensor, smoothing: float
    ) -> tuple[Tensor, Tensor]:
        V = len(weight)
        other, true = smoothing / V, 1 - smoothing + smoothing / V
        d_hidden, d_bias = torch.empty_like(hidden), weight.new_zeros(V)
        d_weight = torch.zeros_like(weight) if ctx.needs_input_grad[1] else None
        log_normalisers, true_logits = weight.new_zeros(()), weight.new_zeros(())
        rows = rows_at_once(V) if hidden.is_cpu else 4096
        for h, label, d_h in zip(hidden.split(rows), labels[:, None].split(rows), d_hidden.split(rows), strict=True):
            N = len(h)
            if compiles_kernels() and rows > N:  # Rows of zeros add nothing to the gradient of the weights.
                h = nn.functional.pad(h, (0, 0, 0, -N % ROW_UNIT))
            all_rows = nn.functional.linear(h, weight, bias)
            logits = all_rows[:N]
            predicted = logits.softmax(-1)
            true_logits += logits.gather(1, label).float().sum()
            # Any logit less its log-probability is the log of the softmax's divisor. The largest cannot underflow.
            log_normalisers += (logits.amax(-1) - predicted.amax(-1).float().log()).sum()
            d_logits = predicted.sub_(other).scatter_add_(1, label, predicted.new_full(label.shape, other - true))
            if ctx.needs_input_grad[2]:
                d_bias += d_logits.sum(0)
            logits.copy_(d_logits)  # in their type: a GPU's softmax gives float32, whatever it is given
            d_h.copy_((all_rows @ weight)[:N])
            if d_weight is not None:
                d_weight += all_rows.T @ h
        ctx.gradients = d_hidden, d_weight, None if bias is None else d_bias

        all_logits = (hidden.sum(0) * weight.sum(0)).sum() + (0 if bias is None else len(hidden) * bias.sum())
        cross_entropy = log_normalisers - (true - other) * true_logits - other * all_logits
        entropy = -true * math.log(true) - ((V - 1) * other * math.log(other) if other else 0)
        likelihood = log_normalisers - true_logits
        ctx.mark_non_differentiable(likelihood)
        return cross_entropy - len(hidden) * entropy, likelihood

    @staticmethod
    def backward(ctx: Any, *scales: Tensor) -> tuple[Tensor | None, ...]:
        return *(None if gradient is None else gradient * scales[0] for gradient in ctx.gradients), None, None
