"""Guided alignment (Chen et al. 2016): a small model is told where to look, which it would take long to find alone."""

from collections.abc import Iterator, Sequence

import numpy as np
import torch
from torch import Tensor

from dragoman.text.word_alignment import Lexicon
from dragoman.training.data import Batch, EncodedPairs, plan_batches

MOST_LINKS = 7_000_000  # pairs of a source and a target token that the lexicon learns from; they take 65 bytes each
LINKS_A_STEP = 2500  # So learning it takes about a hundredth of the run.

Lexicons = dict[int | None, Lexicon]  # by the tag that opens a direction's sources; under None, one for all pairs


def links_for(steps: float) -> int:
    return int(min(MOST_LINKS, LINKS_A_STEP * steps))


def learn_lexicons(
    pairs: EncodedPairs, vocabulary_size: int, most_links: int, tags: Sequence[int] = (), is_reversed: bool = False
) -> Lexicons:
    """From a sample of the pairs, which is the same whenever the run is resumed."""
    order = np.random.default_rng(0).permutation(len(pairs))
    if not tags:
        return {None: _learn(pairs, order, vocabulary_size, most_links, is_reversed)}
    firsts, share = pairs.first_tokens()[order], most_links // len(tags)
    return {tag: _learn(pairs, order[firsts == tag], vocabulary_size, share, is_reversed) for tag in tags}


def _learn(pairs: EncodedPairs, order: np.ndarray, vocabulary_size: int, most_links: int, is_reversed: bool) -> Lexicon:
    links = (pairs.lengths.astype(np.int64) + 1).prod(1)
    rows = order[: 1 + np.searchsorted(links[order].cumsum(), most_links)]
    plan = plan_batches(pairs.lengths[rows], 4096, None, [0])
    batches = (pairs.batch(rows[members], torch.device("cpu")) for members in plan)
    sides = [(batch.source.numpy(), batch.target[:, 1:].numpy()) for batch in batches]
    return Lexicon.learn([both[::-1] if is_reversed else both for both in sides], vocabulary_size)


def by_direction(source: np.ndarray, lexicons: Lexicons) -> Iterator[tuple[np.ndarray, int | None, Lexicon]]:
    """Which rows of a batch each direction has, its tag, and its lexicon."""
    for tag, lexicon in lexicons.items():
        yield np.full(len(source), True) if tag is None else source[:, 0] == tag, tag, lexicon


def align(batch: Batch, lexicons: Lexicons) -> np.ndarray:
    """(B, T, S): how likely each target token is to translate each source token."""
    source, target = batch.source.cpu().numpy(), batch.target[:, 1:].cpu().numpy()
    links = np.zeros((*target.shape, source.shape[1]), np.float32)
    for rows, _, lexicon in by_direction(source, lexicons):
        links[rows] = lexicon.align(source[rows], target[rows])
    return links


def alignment_loss(attention: Tensor, links: np.ndarray) -> Tensor:
    """The cross-entropy of the attention, (B, H, T, S), with that alignment. Half of the heads stay free."""
    guided = attention[:, : max(1, attention.size(1) // 2)].float().mean(1)
    return -(torch.from_numpy(links).to(guided) * (guided + 1e-6).log()).sum()
