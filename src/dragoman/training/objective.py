"""What a step minimises."""

import numpy as np
import torch
from torch import Tensor, nn

from dragoman.config import Settings
from dragoman.models.layers import Network
from dragoman.tokenizers import PAD
from dragoman.training import variation
from dragoman.training.corpus_statistics import CorpusStatistics
from dragoman.training.data import Batch
from dragoman.training.guidance import align, alignment_loss
from dragoman.training.loss import smoothed_loss
from dragoman.training.shapes import compiles_kernels

SHORTLIST_UNTIL = 0.85  # of the run. It lets rare tokens grow too likely, which the whole softmax then corrects.
VARIED_UNTIL = 0.75  # of the run. Then reversing ends and substitution fades, so that it closes on its real task.


class Objective(nn.Module):
    """A batch's summed loss and negative log-likelihood."""

    def __init__(self, network: Network, settings: Settings, statistics: CorpusStatistics) -> None:
        super().__init__()
        self.network, self.settings, self.statistics = network, settings, statistics

    def forward(self, batch: Batch, progress: float = 1.0) -> tuple[Tensor, Tensor]:
        """`progress` is the share of the run that has passed."""
        settings = self.settings
        batch, links = self.varied(batch, progress)
        inputs = batch.source, self.decoder_input(batch)
        source, target = (variation.drop_words(tokens, settings.word_dropout) for tokens in inputs)
        hidden, attention = self.network.forward_with_attention(source, target)
        labels = batch.target[:, 1:]
        real = labels != PAD
        drawn = self.chances(progress, labels.device)
        loss, likelihood = smoothed_loss(
            hidden[real], self.network.output, labels[real], settings.label_smoothing, drawn
        )
        if links is not None and attention is not None:  # The model soon knows better than its guide, which then fades.
            loss = loss + settings.guided_alignment * (1 - progress) * alignment_loss(attention, links)
        return loss, likelihood

    def chances(self, progress: float, device: torch.device) -> Tensor | None:
        """That each token is among the softmax's rivals. At the close, only those that no target has are left out."""
        if self.statistics.chances is None:
            return None
        chances = torch.from_numpy(self.statistics.chances).to(device)
        return chances if progress < SHORTLIST_UNTIL else chances.masked_fill(chances > chances.min(), 1.0)

    def varied(self, batch: Batch, progress: float) -> tuple[Batch, np.ndarray | None]:
        """The batch as this step learns it, and its word alignment if there is a lexicon."""
        settings, lexicons = self.settings, self.statistics.lexicons
        if progress < VARIED_UNTIL and variation.happens(settings.reverse_share):
            batch, lexicons = variation.reverse(batch), self.statistics.reverse_lexicons
        if variation.happens(settings.concatenation):
            batch = variation.concatenate(batch)
        batch = batch.in_few_shapes() if compiles_kernels() else batch
        if lexicons is None:
            return batch, None
        links = align(batch, lexicons)
        if rate := settings.word_substitution * min(1, (1 - progress) / (1 - VARIED_UNTIL)):
            batch = variation.substitute(batch, links, lexicons, rate, self.statistics.formality_tags)
        return batch, links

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
