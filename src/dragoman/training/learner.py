"""One step of learning: predict, measure the loss, follow its gradient."""

import re
from collections.abc import Sequence
from contextlib import nullcontext
from typing import NamedTuple, Self

import numpy as np
import torch
import torch.nn.functional as F
from torch import nn
from torch.nn.parallel import DistributedDataParallel

from dragoman.config import Settings
from dragoman.models.layers import Network
from dragoman.tokenizers import PAD
from dragoman.training.corpus_statistics import CorpusStatistics
from dragoman.training.data import Batch, EncodedPairs, plan_batches
from dragoman.training.distributed import ProcessGroup
from dragoman.training.loss import has_sparse_gradients, rows_at_once
from dragoman.training.objective import Objective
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


class Learner:
    def __init__(
        self, network: Network, settings: Settings, group: ProcessGroup, statistics: CorpusStatistics | None = None
    ) -> None:
        self.network, self.settings, self.group = network.to(group.device), settings, group
        self.statistics = statistics or CorpusStatistics()
        self.optimizer = Optimizer(network, settings, self.statistics.features)
        self.objective: nn.Module = Objective(network, settings, self.statistics)
        if group.size > 1:
            self.objective = DistributedDataParallel(self.objective, broadcast_buffers=False)
        for module in network.modules():
            if isinstance(module, nn.Embedding):
                module.sparse = has_sparse_gradients(group.device)
        self.pieces = settings.accumulate

    def learn(
        self, pairs: EncodedPairs, rows: np.ndarray, rate: float, progress: float = 1.0, seed: Sequence[int] = ()
    ) -> float:
        """Gives the negative log-likelihood of this process's share of the rows."""
        own = rows[self.group.rank :: self.group.size]
        # DDP takes the mean over processes, and the sum is wanted. One with no rows must still take part.
        weight = self.group.size / pairs.target_tokens(rows) if len(own) else 0.0
        batch = pairs.batch(own if len(own) else rows, self.group.device)
        likelihood = self.compute_gradients(batch, weight, progress, (*seed, self.group.rank))
        self.optimizer.step(rate, self.optimizer.gradient_norm() if self.settings.clip else 0.0)
        return likelihood if len(own) else 0.0

    def compute_gradients(self, batch: Batch, weight: float, progress: float, seed: Sequence[int]) -> float:
        """Of the batch's loss times `weight`. Gives its negative log-likelihood."""
        while True:
            torch.manual_seed(int(np.random.SeedSequence(seed).generate_state(1)[0]))
            self.optimizer.zero_gradients()
            try:
                return self._add_gradients(batch.split(self.pieces), weight, progress)
            except RuntimeError as error:
                # Under DDP a retry could leave the processes out of step.
                if not is_out_of_memory(error) or self.pieces >= len(batch.source) or self.group.size > 1:
                    raise
                self.pieces *= 2  # The gradients of the pieces add up to those of the whole.

    def _add_gradients(self, pieces: list[Batch], weight: float, progress: float) -> float:
        total = 0.0
        for piece in pieces:
            waits = isinstance(self.objective, DistributedDataParallel) and piece is not pieces[-1]
            with self.objective.no_sync() if waits else nullcontext():  # type: ignore[operator]
                with torch.autocast(self.group.device.type, torch.bfloat16, self.settings.precision == "bfloat16"):
                    loss, likelihood = self.objective(piece, progress)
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
