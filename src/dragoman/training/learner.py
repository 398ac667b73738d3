"""One step of learning: predict, measure the loss, follow its gradient."""

import re
from contextlib import nullcontext
from typing import NamedTuple

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor, nn
from torch.nn.parallel import DistributedDataParallel

from dragoman.config import Settings
from dragoman.models.layers import Network
from dragoman.tokenizers import PAD
from dragoman.training.data import Batch, Pairs, plan_batches
from dragoman.training.loss import rows_at_once, smoothed_loss
from dragoman.training.optimizer import Optimizer
from dragoman.training.parallel import Team


def is_out_of_memory(error: RuntimeError) -> bool:
    return isinstance(error, torch.OutOfMemoryError) or bool(
        re.search("out of memory|can't allocate memory", str(error))
    )


class Quality(NamedTuple):
    loss: float  # negative log-likelihood of a token
    accuracy: float  # the share of tokens that are the model's first guess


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
    def __init__(self, network: Network, settings: Settings, team: Team) -> None:
        self.network, self.settings, self.team = network.to(team.device), settings, team
        self.optimizer = Optimizer(network, settings)
        self.objective: nn.Module = Objective(network, settings)
        if team.size > 1:
            self.objective = DistributedDataParallel(self.objective, broadcast_buffers=False)
        self.pieces = settings.accumulate

    def learn(self, pairs: Pairs, rows: np.ndarray, rate: float, chances: Tensor | None = None) -> tuple[float, int]:
        """Gives the negative log-likelihood of this process's share of the rows, and the tokens of them all."""
        tokens = int(pairs.lengths[rows, 1].sum()) + len(rows)
        while True:
            self.network.zero_grad()
            try:
                likelihood = self._add_gradients(pairs, rows, tokens, chances)
                break
            except RuntimeError as error:
                # Under DDP a retry could leave the processes out of step.
                if not is_out_of_memory(error) or self.pieces >= len(rows) or self.team.size > 1:
                    raise
                self.pieces *= 2  # The gradients of the pieces add up to those of the whole.
        self.optimizer.step(rate)
        return likelihood, tokens

    def _add_gradients(self, pairs: Pairs, rows: np.ndarray, tokens: int, chances: Tensor | None) -> float:
        own = rows[self.team.rank :: self.team.size]
        # DDP takes the mean over processes, and the sum is wanted. One with no rows must still take part.
        weight = self.team.size / tokens if len(own) else 0.0
        pieces = np.array_split(own, min(self.pieces, len(own))) if len(own) else [rows]
        total = 0.0
        for piece in pieces:
            waits = isinstance(self.objective, DistributedDataParallel) and piece is not pieces[-1]
            with self.objective.no_sync() if waits else nullcontext():  # type: ignore[operator]
                with torch.autocast(self.team.device.type, torch.bfloat16, self.settings.precision == "bfloat16"):
                    loss, likelihood = self.objective(pairs.batch(piece, self.team.device), chances)
                (loss * weight).backward()
            total += float(likelihood)
        return total if len(own) else 0.0

    @torch.no_grad()
    def validate(self, pairs: Pairs) -> Quality:
        self.network.eval()
        loss = right = tokens = 0.0
        for rows in plan_batches(pairs.lengths, max(64, self.settings.batch_tokens // self.pieces), None, [0]):
            batch = pairs.batch(rows, self.team.device)
            real = batch.target[:, 1:] != PAD
            hidden = self.network(batch.source, batch.target[:, :-1])[real]
            at_once = rows_at_once(self.network.output.out_features) if hidden.is_cpu else len(hidden)
            for part, labels in zip(hidden.split(at_once), batch.target[:, 1:][real].split(at_once), strict=True):
                logits = self.network.output(part)
                loss += float(F.cross_entropy(logits, labels, reduction="sum"))
                right += int((logits.argmax(-1) == labels).sum())
                tokens += len(labels)
        self.network.train()
        return Quality(loss / tokens, right / tokens)
