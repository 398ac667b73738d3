"""What a step minimises."""

from typing import NamedTuple, Self

import numpy as np
import torch
from torch import Tensor, nn

from dragoman.config import Settings
from dragoman.models.layers import Network
from dragoman.text.word_alignment import Lexicon
from dragoman.tokenizers import END, PAD, UNKNOWN
from dragoman.training.data import Batch, EncodedPairs
from dragoman.training.guidance import alignment_loss, learn_lexicon, links_for
from dragoman.training.loss import shortlist_chances, smoothed_loss
from dragoman.training.shapes import compiles_kernels

SHORTLIST_UNTIL = 0.85  # of the run. It lets rare tokens grow too likely, which the whole softmax then corrects.


class CorpusStatistics(NamedTuple):
    """What the loss needs to know of the whole corpus, where the settings ask for it."""

    chances: np.ndarray | None = None  # of the shortlist; see `smoothed_loss`
    lexicon: Lexicon | None = None

    @classmethod
    def of(cls, pairs: EncodedPairs, settings: Settings, target_size: int, steps: float) -> Self:
        size = settings.shortlist
        return cls(
            shortlist_chances(pairs.target_counts(target_size), size).numpy() if size else None,
            learn_lexicon(pairs, target_size, links_for(steps)) if settings.guided_alignment else None,
        )


class Objective(nn.Module):
    """A batch's summed loss and negative log-likelihood."""

    def __init__(self, network: Network, settings: Settings, statistics: CorpusStatistics) -> None:
        super().__init__()
        self.network, self.settings, self.statistics = network, settings, statistics

    def forward(self, batch: Batch, progress: float = 1.0) -> tuple[Tensor, Tensor]:
        """`progress` is the share of the run that has passed."""
        batch = batch.in_few_shapes() if compiles_kernels() else batch
        settings, (chances, lexicon) = self.settings, self.statistics
        source, target = (self.drop_words(tokens) for tokens in (batch.source, self.decoder_input(batch)))
        hidden, attention = self.network.forward_with_attention(source, target)
        labels = batch.target[:, 1:]
        real = labels != PAD
        drawn = (
            torch.from_numpy(chances).to(labels.device) if chances is not None and progress < SHORTLIST_UNTIL else None
        )
        loss, likelihood = smoothed_loss(
            hidden[real], self.network.output, labels[real], settings.label_smoothing, drawn
        )
        if lexicon and attention is not None:  # The model soon knows better than its guide, which then fades.
            loss = loss + settings.guided_alignment * (1 - progress) * alignment_loss(attention, batch, lexicon)
        return loss, likelihood

    def drop_words(self, tokens: Tensor) -> Tensor:
        """With some of them unknown, the model cannot recite a sentence that it has seen before."""
        if not self.settings.word_dropout:
            return tokens
        dropped = torch.rand(tokens.shape, device=tokens.device) < self.settings.word_dropout
        dropped[:, 0] = False  # It may be the tag that names the target language.
        return tokens.masked_fill(dropped & (tokens > END), UNKNOWN)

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
