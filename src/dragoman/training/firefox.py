"""What Firefox's format holds beside the weights, and needs the corpus for: the ranges of inputs, and a shortlist."""

import shutil
from collections import defaultdict
from functools import partial

import numpy as np
import torch
from torch import Tensor, nn

from dragoman.backends.seq2seq.slots import TAUGHT_SLOTS
from dragoman.bundle import FIREFOX, TRAINING, Bundle
from dragoman.engines.ssru.shortlist import Shortlist, shortlist_of
from dragoman.engines.torch_engine import load_network
from dragoman.files import move, write_bytes
from dragoman.firefox_files import FirefoxFiles
from dragoman.interop.firefox import writing
from dragoman.text.word_alignment import Lexicon
from dragoman.training.data import EncodedPairs, plan_batches
from dragoman.training.folder import BASE
from dragoman.training.guidance import learn_lexicons

BATCHES, BATCH_TOKENS = 12, 256  # that the ranges are measured on
MARGIN = 1.1  # standard deviations above the mean of the batches' largest inputs, as Mozilla takes

COMMONEST, BEST = 300, 50  # pieces that are always allowed; translations of each source piece
MOST_LINKS = 6_000_000  # that the lexicon learns from; see `guidance.py`
SECONDS_A_LINK = 8e-7


def seconds_needed(pairs: EncodedPairs) -> float:
    """To write the files, which is mostly to learn the shortlist."""
    return SECONDS_A_LINK * min(MOST_LINKS, int((pairs.lengths.astype(np.int64) + 1).prod(1).sum()))


def write_firefox_files(model: Bundle, pairs: EncodedPairs) -> None:
    """Into the model's `FIREFOX` folder, which appears whole or not at all."""
    shortlist = learn_shortlist(pairs, model.vocabulary.sizes, model.vocabulary.target.pieces)
    if (of_base := model.folder / TRAINING / BASE / FIREFOX).is_dir():  # It still knows the base's words.
        shortlist = shortlist.joined(shortlist_of(FirefoxFiles.read(of_base), model.vocabulary))
    files = writing.write(model, input_limits(model, pairs), shortlist)
    stage = model.folder / f".{FIREFOX}.partial"
    try:
        stage.mkdir(exist_ok=True)
        for name, data in files.named().items():
            write_bytes(stage / name, data)
        move(stage, model.fast_weights)
    finally:
        shutil.rmtree(stage, ignore_errors=True)


@torch.no_grad()
def input_limits(model: Bundle, pairs: EncodedPairs) -> dict[str, float]:
    """For each linear layer, how large its inputs usually get. An 8-bit engine cuts off what is larger."""
    network, largest = load_network(model), defaultdict(list)

    def note(name: str, _: nn.Module, inputs: tuple[Tensor, ...]) -> None:
        largest[name].append(float(inputs[0].abs().max()))

    for name, module in network.named_modules():
        if isinstance(module, nn.Linear):
            module.register_forward_pre_hook(partial(note, name))
    for rows in plan_batches(pairs.lengths, BATCH_TOKENS, None, [0])[:BATCHES]:
        batch = pairs.batch(rows, torch.device("cpu"))
        note("output", network, (network(batch.source, batch.target[:, :-1]),))
    return {name: float(np.mean(sizes) + MARGIN * np.std(sizes)) for name, sizes in largest.items()}


def learn_shortlist(pairs: EncodedPairs, sizes: tuple[int, int], pieces: list[str]) -> Shortlist:
    """A piece that the targets have, and that is no source piece's likely translation, is always allowed.

    A slot is allowed only where the source has it, since a browser would show it as a box.
    """
    sources, targets = _best_translations(learn_lexicons(pairs, max(sizes), MOST_LINKS)[None])
    commonest = pairs.target_counts(len(pieces)).argsort(descending=True, stable=True)[:COMMONEST].numpy()
    always = np.concatenate([commonest, np.setdiff1d(np.array(pairs.target_vocabulary(()), int), targets)])
    ids = np.array([-1 if piece in TAUGHT_SLOTS else index for index, piece in enumerate(pieces)])
    return Shortlist(always, sources, targets).renumbered(np.arange(sizes[0]), ids)


def _best_translations(lexicon: Lexicon) -> tuple[np.ndarray, np.ndarray]:
    """Source pieces, each beside one of its `BEST` likeliest translations."""
    sources, targets = np.divmod(lexicon.keys.astype(np.int64), len(lexicon.background))
    order = np.lexsort((-lexicon.probabilities, sources))
    sources, targets = sources[order], targets[order]
    is_best = np.arange(len(sources)) - np.searchsorted(sources, sources) < BEST
    return sources[is_best], targets[is_best]
