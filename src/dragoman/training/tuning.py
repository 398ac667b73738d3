"""Starting from a model that exists: `--base`. A copy of it waits inside the run's folder until the run is judged."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, cast

import torch
from safetensors.torch import save
from torch import Tensor

from dragoman import models
from dragoman.bundle import CT2, TRAINING, WEIGHTS, Bundle
from dragoman.config import Settings
from dragoman.engines.torch_engine import load_network
from dragoman.errors import DragomanError
from dragoman.files import write_bytes
from dragoman.interop import ct2
from dragoman.languages import closeness
from dragoman.models.transformer import Transformer
from dragoman.tokenizers import Vocabulary
from dragoman.training.request import Request

BASE = "base"  # inside TRAINING

# The weights fit only these settings.
FIXED = """tokenizer vocab_size lowercase word_split architecture width encoder_layers decoder_layers heads feed_forward
activation gated norm final_norm positions bias tie_embeddings cell bidirectional attention reverse_source
embedding_relu teach"""
INHERITED = "optimizer beam length_penalty max_output"  # unless the user says otherwise


def changed_languages(request: Request, base: Bundle) -> tuple[bool, bool]:
    """Whether the source, and the target, is another than the base's. Either makes the run transfer learning."""
    old = base.manifest
    return not closeness(old.source_lang, request.source_lang), not closeness(old.target_lang, request.target_lang)


def with_shape_of(base: Settings, choices: Mapping[str, Any]) -> dict[str, Any]:
    for key in FIXED.split():
        if choices.get(key, getattr(base, key)) != getattr(base, key):
            raise DragomanError(
                f"--base keeps its shape, and its {key} is {getattr(base, key)}, not {choices[key]}; "
                "leave that setting or preset out"
            )
    return {key: getattr(base, key) for key in f"{FIXED} {INHERITED}".split()} | dict(choices)


def copy_base(base: Bundle, vocabulary: Vocabulary, out: Path) -> None:
    """The base as the run starts from it, with a row for each new piece."""
    copy = replace(base, folder=out / TRAINING / BASE, vocabulary=vocabulary)
    copy.folder.mkdir()
    copy.save()
    weights = models.get_weights(load_network(base))
    for name, weight in weights.items():
        if name.startswith(("source_embedding", "target_embedding", "output")):
            pieces = (vocabulary.source if name.startswith("source") else vocabulary.target).pieces
            weights[name] = _with_new_rows(weight, pieces)
    write_bytes(copy.folder / WEIGHTS, save(weights))
    if ct2.can_convert(copy.settings):
        ct2.convert(cast(Transformer, load_network(copy)), copy, copy.folder / CT2)


def open_copy(out: Path) -> Bundle | None:
    return Bundle.open(out / TRAINING / BASE) if (out / TRAINING / BASE).is_dir() else None


def _with_new_rows(weight: Tensor, pieces: Sequence[str]) -> Tensor:
    """A new piece starts as the mean of the old pieces that spell it, or else as the mean of them all."""
    old = {piece: index for index, piece in enumerate(pieces[: len(weight)])}
    rows, mean = [weight], weight.mean(0, keepdim=True)
    for rest in pieces[len(weight) :]:
        parts = []
        while rest:
            length = next((n for n in range(len(rest), 0, -1) if rest[:n] in old), 0)
            parts += [old[rest[:length]]] if length else []
            rest = rest[length or 1 :]
        rows.append(weight[parts].mean(0, keepdim=True) if parts else mean)
    return torch.cat(rows)
