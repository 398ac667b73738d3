"""First weights for the German starter, which has few pairs, from the French one, which has many.

The layers are taken over as they are. Each German piece starts as the French pieces that translate the same English,
so the model begins by writing German words in French order (after Kim et al. 2019).
"""

import shutil
from collections import Counter
from collections.abc import Sequence

import numpy as np
import torch
from safetensors.torch import load_file, save_file
from torch import Tensor

from dragoman.bundle import CT2, WEIGHTS, Bundle
from dragoman.tokenizers.base import Tokenizer
from dragoman.training.data import EncodedPairs
from dragoman.training.guidance import learn_lexicons
from dragoman.training.tuning import with_new_rows

Pairs = Sequence[tuple[str, str]]

EMBEDDING = "source_embedding.weight"
LINKS = 30_000_000


def transfer(french: Bundle, french_pairs: Pairs, german: Bundle, german_pairs: Pairs) -> None:
    """Replaces the weights of `german`, whose shape is that of `french`."""
    old, new = french.vocabulary.source, german.vocabulary.source
    weights = load_file(french.folder / WEIGHTS)
    rows = weights[EMBEDDING]
    english_as_french = _translation_table(french_pairs, old, old) @ rows
    translated = _translation_table([pair[::-1] for pair in german_pairs], new, old) @ english_as_french
    spelt = with_new_rows(rows, [*old.pieces, *new.pieces], has_unknown=False)[len(rows) :]

    in_english, in_german = (
        Counter(token for row in new.encode(side) for token in row) for side in zip(*german_pairs, strict=True)
    )
    is_german = torch.tensor([in_german[token] > 3 * in_english[token] for token in range(len(new.pieces))])
    weights[EMBEDDING] = torch.where((is_german & translated.any(1))[:, None], 0.8 * translated + 0.3 * spelt, spelt)
    save_file(weights, german.folder / WEIGHTS)
    shutil.rmtree(german.folder / CT2, ignore_errors=True)


def _translation_table(pairs: Pairs, source: Tokenizer, target: Tokenizer) -> Tensor:
    """Sparse, (source pieces, target pieces): a piece's likeliest translations, with weights that sum to one."""
    sources, targets = zip(*pairs, strict=True)
    encoded = EncodedPairs.in_memory(zip(source.encode(sources), target.encode(targets), strict=True))
    lexicon = learn_lexicons(encoded, len(target.pieces), LINKS)[None]
    rows, columns = np.divmod(lexicon.keys, len(target.pieces))
    weights = lexicon.probabilities**2 / lexicon.background[columns] ** 0.3  # Articles stand beside every noun.
    weights = (weights / np.bincount(rows, weights)[rows]).astype(np.float32)
    size = len(source.pieces), len(target.pieces)
    return torch.sparse_coo_tensor(torch.from_numpy(np.stack([rows, columns])), weights, size, check_invariants=True)
