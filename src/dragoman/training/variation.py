"""Data augmentation within a step: a corpus that is seen many times is never seen the same way twice.

Chances are drawn from torch, which each step seeds, so a resumed run varies its batches as an unbroken one would.
"""

from collections.abc import Sequence

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor

from dragoman.tokenizers import END, START, UNKNOWN
from dragoman.training.data import Batch, EncodedPairs
from dragoman.training.guidance import Lexicons, by_direction

LONGEST_JOINED = 32  # tokens of each half; attention costs the square of the length
SURE_LINK, MOST_LINKED, LIKELY_TRANSLATION = 0.6, 1.3, 0.25


def happens(chance: float) -> bool:
    return bool(chance and torch.rand(()) < chance)


def reverse(batch: Batch) -> Batch:
    """From the targets to the sources, so that the encoder and the decoder each learn both languages."""
    return Batch(batch.target[:, 1:], F.pad(batch.source, (1, 0), value=START))


def concatenate(batch: Batch) -> Batch:
    """Every two pairs as one. A model that knows only short sentences would stop halfway through a long one."""
    if batch.source.size(1) > LONGEST_JOINED:
        return batch
    sources, targets = (
        [row[: row.index(END)] for row in side.tolist()] for side in (batch.source, batch.target[:, 1:])
    )
    joined = [(sources[-1], targets[-1])] * (len(sources) % 2)
    for source, target, more_source, more_target in zip(
        sources[::2], targets[::2], sources[1::2], targets[1::2], strict=False
    ):
        if source[-1:] == target[-1:]:  # a full stop, most likely
            source, target = source[:-1], target[:-1]
        joined.append((source + more_source, target + more_target))
    return EncodedPairs.in_memory(joined).batch(range(len(joined)), batch.source.device)


def substitute(batch: Batch, links: np.ndarray, lexicons: Lexicons, rate: float, kept: Sequence[int] = ()) -> Batch:
    """Tokens that translate each other give way to two others that do, a rare entry as often as a common one.

    Only the source can then tell what to write, so the model learns to translate words, and not to recite.
    `links`, (B, T, S), is the batch's alignment, and still holds afterwards. The tokens in `kept` take no part.
    """
    source, target = batch.source.cpu().numpy().copy(), batch.target.cpu().numpy().copy()
    one_to_one = (links > SURE_LINK) & (links.sum(1, keepdims=True) < MOST_LINKED) & (target[:, 1:] > END)[:, :, None]
    for own, tag, lexicon in by_direction(source, lexicons):
        likely = lexicon.keys[lexicon.probabilities > LIKELY_TRANSLATION]
        entries = np.stack(np.divmod(likely, len(lexicon.background)))
        entries = entries[:, (entries > END).all(0) & (entries[0] != (tag or END)) & ~np.isin(entries, kept).any(0)]
        if entries.size:
            words = own[:, None] & (source > END) & (source != (tag or END)) & ~np.isin(source, kept)
            linked = np.stack(np.nonzero(one_to_one & words[:, None, :]))
            rows, in_target, in_source = linked[:, torch.rand(linked.shape[1]).numpy() < rate]
            drawn = torch.randint(entries.shape[1], (len(rows),)).numpy()
            source[rows, in_source], target[rows, 1 + in_target] = entries[:, drawn]
    return Batch(*(torch.from_numpy(side).to(batch.source.device) for side in (source, target)))


def drop_words(tokens: Tensor, rate: float) -> Tensor:
    """With some of them unknown, the model cannot recite a sentence that it has seen before."""
    if not rate:
        return tokens
    dropped = torch.rand(tokens.shape, device=tokens.device) < rate
    dropped[:, 0] = False  # It may be the tag that names the target language.
    return tokens.masked_fill(dropped & (tokens > END), UNKNOWN)
