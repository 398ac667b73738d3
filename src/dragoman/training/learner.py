"""One step of learning: predict, measure the loss, follow its gradient."""

import re
from collections.abc import Sequence
from contextlib import nullcontext
from typing import NamedTuple, Self

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor, nn
from torch.nn.parallel import DistributedDataParallel

from dragoman.config import Settings
from dragoman.models.layers import Network
from dragoman.tokenizers import PAD
from dragoman.training.data import Batch, EncodedPairs, plan_batches
from dragoman.training.distributed import ProcessGroup
from dragoman.training.loss import rows_at_once, smoothed_loss
from dragoman.training.optimizer import Optimizer

Sums = tuple[float, int, int]  # over tokens: the negative log-likelihood, the right guesses, and their number


def is_out_of_memory(error: RuntimeError) -> bool:
    return isinstance(error, torch.OutOfMemoryError) or bool(
        re.search("out of memory|can't allocate memory", str(error))
    )


class Quality(NamedTuple):
    valid_loss: float  # negative log-likelihood of a token
    valid_accuracy: float  # the share of tokens that are the model's first guess

    @classmethod
    def of(cls, parts: Sequence[Sums]) -> Self:
        loss, right, tokens = map(sum, zip(*parts, strict=True))
        return cls(loss / tokens, right / tokens)


class Objective(nn.Module):
    """A batch's summed loss and negative log-likelihood."""

    def __init__(self, network: Network, settings: Settings) -> None:
        super().__init__()
        self.network, self.settings = network, settings

    def forward(self, batch: Batch, chances: Tensor | None = None) -> tuple[Tensor, Tensor]:
        labels = batch.target[:, 1:]
        real = labels != PAD
        hidden = self.network(batch.source, self.decoder_input(batch))
        return smoothed_loss(hidden[real], self.network.output, labels[real], self.settings.label_smoothing, chances)

    @torch.no_grad()
    def decoder_input(self, batch: Batch) -> Tensor:
        """With teacher forcing, the true tokens. A sentence that draws no forcing gets the model's own guesses.

        No gradient passes through a guess, so they can be made first, and the whole batch learnt in one pass.
        """
        tokens = batch.target[:, :-1].clone()
        if self.settings.teacher_forcing == 1:
            return tokens
        free = (torch.rand(len(tokens)) >= self.settings.teacher_forcing).to(tokens.device)
        if free.any():
            state = self.network.start(batch.source[free])
            for position in range(1, tokens.size(1)):
                log_probs, _, state = self.network.step(state, tokens[free, position - 1])
                tokens[free, position] = log_probs.argmax(-1)
            torch.clear_autocast_cache()  # It now holds bfloat16 copies of the weights that pass no gradient on.
        return tokens


class Learner:
    def __init__(self, network: Network, settings: Settings, group: ProcessGroup) -> None:
        self.network, self.settings, self.group = network.to(group.device), settings, group
        self.optimizer = Optimizer(network, settings)
        self.chances: Tensor | None = None  # of the shortlist; see `smoothed_loss`
        self.objective: nn.Module = Objective(network, settings)
        if group.size > 1:
            self.objective = DistributedDataParallel(self.objective, broadcast_buffers=False)
        self.pieces = settings.accumulate

    def learn(
        self, pairs: EncodedPairs, rows: np.ndarray, rate: float, sampled: bool = False, seed: Sequence[int] = ()
    ) -> float:
        """Gives the negative log-likelihood of this process's share of the rows. `sampled` uses the shortlist."""
        own = rows[self.group.rank :: self.group.size]
        # DDP takes the mean over processes, and the sum is wanted. One with no rows must still take part.
        weight = self.group.size / pairs.target_tokens(rows) if len(own) else 0.0
        batch = pairs.batch(own if len(own) else rows, self.group.device)
        likelihood = self.compute_gradients(batch, weight, sampled, (*seed, self.group.rank))
        self.optimizer.step(rate, self.optimizer.gradient_norm() if self.settings.clip else 0.0)
        return likelihood if len(own) else 0.0

    def compute_gradients(self, batch: Batch, weight: float, sampled: bool, seed: Sequence[int]) -> float:
        """Of the batch's loss times `weight`. Gives its negative log-likelihood."""
        while True:
            torch.manual_seed(int(np.random.SeedSequence(seed).generate_state(1)[0]))
            self.optimizer.zero_gradients()
            try:
                return self._add_gradients(batch.split(self.pieces), weight, self.chances if sampled else None)
            except RuntimeError as error:
                # Under DDP a retry could leave the processes out of step.
                if not is_out_of_memory(error) or self.pieces >= len(batch.source) or self.group.size > 1:
                    raise
                self.pieces *= 2  # The gradients of the pieces add up to those of the whole.

    def _add_gradients(self, pieces: list[Batch], weight: float, chances: Tensor | None) -> float:
        total = 0.0
        for piece in pieces:
            waits = isinstance(self.objective, DistributedDataParallel) and piece is not pieces[-1]
            with self.objective.no_sync() if waits else nullcontext():  # type: ignore[operator]
                with torch.autocast(self.group.device.type, torch.bfloat16, self.settings.precision == "bfloat16"):
                    loss, likelihood = self.objective(piece, chances)
                (loss * weight).backward()
            total += float(likelihood)
        return total

    def validate(self, pairs: EncodedPairs) -> Quality:
        return Quality.of([self.score(self.validation_batches(pairs))])

    def validation_batches(self, pairs: EncodedPairs) -> list[Batch]:
        planned = plan_batches(pairs.lengths, max(64, self.settings.batch_tokens // self.pieces), None, [0])
        return [pairs.batch(rows, self.group.device) for rows in planned]

    @torch.no_grad()
    def score(self, batches: Sequence[Batch]) -> Sums:
        self.network.eval()
        loss, right, tokens = 0.0, 0, 0
        for batch in batches:
            real = batch.target[:, 1:] != PAD
            hidden = self.network(batch.source, batch.target[:, :-1])[real]
            at_once = rows_at_once(self.network.output.out_features) if hidden.is_cpu else len(hidden)
            for part, labels in zip(hidden.split(at_once), batch.target[:, 1:][real].split(at_once), strict=True):
                logits = self.network.output(part)
                loss += float(F.cross_entropy(logits, labels, reduction="sum"))
                right += int((logits.argmax(-1) == labels).sum())
                tokens += len(labels)
        self.network.train()
        return loss, right, tokens
