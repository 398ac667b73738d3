"""Guided alignment (Chen et al. 2016): a small model is told where to look, which it would take long to find alone."""

import numpy as np
import torch
from torch import Tensor

from dragoman.text.word_alignment import Lexicon
from dragoman.training.data import Batch, EncodedPairs, plan_batches

MOST_LINKS = 10_000_000  # pairs of a source and a target token that the lexicon learns from; they take 50 bytes each
LINKS_A_STEP = 5000  # So learning it takes about a hundredth of the run.


def links_for(steps: float) -> int:
    return int(min(MOST_LINKS, LINKS_A_STEP * steps))


def learn_lexicon(pairs: EncodedPairs, vocabulary_size: int, most_links: int, is_reversed: bool = False) -> Lexicon:
    """From a sample of the pairs, which is the same whenever the run is resumed."""
    links = (pairs.lengths.astype(np.int64) + 1).prod(1)
    order = np.random.default_rng(0).permutation(len(pairs))
    rows = order[: 1 + np.searchsorted(links[order].cumsum(), most_links)]
    batches = (
        pairs.batch(rows[own], torch.device("cpu")) for own in plan_batches(pairs.lengths[rows], 4096, None, [0])
    )
    sides = [(batch.source.numpy(), batch.target[:, 1:].numpy()) for batch in batches]
    return Lexicon.learn([own[::-1] if is_reversed else own for own in sides], vocabulary_size)


def align(batch: Batch, lexicon: Lexicon) -> np.ndarray:
    """(B, T, S): how likely each target token is to translate each source token."""
    return lexicon.align(batch.source.cpu().numpy(), batch.target[:, 1:].cpu().numpy())


def alignment_loss(attention: Tensor, links: np.ndarray) -> Tensor:
    """The cross-entropy of the attention, (B, H, T, S), with that alignment. Half of the heads stay free."""
    guided = attention[:, : max(1, attention.size(1) // 2)].float().mean(1)
    return -(torch.from_numpy(links).to(guided) * (guided + 1e-6).log()).sum()
