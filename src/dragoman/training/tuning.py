"""Starting from a model that exists: `--base`. A copy of it waits inside the run's folder until the run is judged.

A base of another language pair gains the commonest pieces of the new language. Each starts as the mean of the old
pieces that spelt it.
"""

import shutil
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, cast

import torch
from safetensors.torch import load_file
from torch import Tensor

from dragoman import models
from dragoman.bundle import TRAINING, WEIGHTS, Bundle
from dragoman.config import Settings
from dragoman.directions import Direction, describe_directions, each_direction
from dragoman.engines.torch_engine import load_network, save_weights
from dragoman.errors import DragomanError
from dragoman.interop import ct2
from dragoman.languages import closest, parse
from dragoman.models.layers import Network
from dragoman.tokenizers import END, START, UNKNOWN
from dragoman.training.folder import BASE
from dragoman.training.low_rank import add_low_rank

APART = 0.3  # the size of that random move, against the spread of the old rows

# The weights fit only these settings.
FIXED = """tokenizer vocab_size lowercase word_split architecture width encoder_layers decoder_layers heads feed_forward
activation gated norm final_norm positions bias tie_embeddings cell bidirectional attention reverse_source
embedding_relu teach head_width position_buckets position_distance"""
INHERITED = "optimizer beam length_penalty max_output"  # unless the user says otherwise


def changed_languages(languages: tuple[str, str], base: Bundle) -> tuple[bool, bool]:
    """Whether the source, and the target, is another than the base's. Either makes the run transfer learning."""
    return not closest([base.direction.source], languages[0]), not closest([base.direction.target], languages[1])


def directions_from(base: Bundle, wanted: Sequence[tuple[str, str]]) -> list[Direction]:
    """The run asks as its base is asked. A new language takes over the prompt of the base's direction."""
    offered = base.manifest.directions
    if len(wanted) > 1 and not all(any(each_direction(offered, start, parse(end).language)) for start, end in wanted):
        raise DragomanError(
            f"the --base translates {describe_directions(offered)}, and cannot be told of another direction; "
            "train one direction, or leave --base out"
        )
    return [
        base.nearest_to(source, target).direction._replace(source=source, target=target) for source, target in wanted
    ]


def with_shape_of(base: Settings, choices: Mapping[str, Any]) -> dict[str, Any]:
    for key in FIXED.split():
        if choices.get(key, getattr(base, key)) != getattr(base, key):
            raise DragomanError(
                f"--base keeps its shape, and its {key} is {getattr(base, key)}, not {choices[key]}; "
                "leave that setting or preset out"
            )
    return {key: getattr(base, key) for key in f"{FIXED} {INHERITED}".split()} | dict(choices)


def copy_base(base: Bundle, model: Bundle) -> Bundle:
    """The base as the run starts from it, with a row for each new piece."""
    vocabulary = model.vocabulary
    copy = base.only(base.direction)
    if ways := [base.nearest_to(*way.direction[:2]) for way in model.each_way() if model.orthographies]:
        orthography = {
            way.direction.target: own.target_orthography for way, own in zip(model.each_way(), ways, strict=True)
        }
        copy = replace(
            base,
            manifest=base.manifest.model_copy(update={"directions": model.manifest.directions}),
            direction=model.direction,
            orthographies={model.direction.source: base.source_orthography, **orthography},
        )
    copy = replace(copy, folder=model.folder / TRAINING / BASE, vocabulary=vocabulary)
    copy.folder.mkdir()
    copy.save()
    weights = {name: weight.detach() for name, weight in load_network(base).named_parameters()}
    for name, weight in weights.items():
        if name.startswith(("source_embedding", "target_embedding", "output")):
            pieces = (vocabulary.source if name.startswith("source") else vocabulary.target).pieces
            weights[name] = with_new_rows(weight, pieces, base.settings.is_published)
    save_weights(weights, copy.folder / WEIGHTS)
    del weights, weight
    # Firefox's files have their own vocabulary, and are given text, so they still serve when ours has grown.
    if base.fast_weights.is_dir() and (
        vocabulary.sizes == base.vocabulary.sizes or base.settings.architecture == "ssru"
    ):
        shutil.copytree(base.fast_weights, copy.fast_weights, copy_function=shutil.copyfile)
    elif ct2.can_convert(copy.settings):
        ct2.write_model(copy)
    return copy


def network_from(initial_weights: Path, model: Bundle) -> Network:
    """Ready to learn by the run's settings."""
    weights, settings = load_file(initial_weights), model.settings
    if not settings.rank:  # They will all change, and no longer be the file's.
        weights = {name: weight.clone() for name, weight in weights.items()}
    network = models.build_from(settings, model.vocabulary.sizes, weights)
    if settings.rank:
        add_low_rank(network, settings.rank)
    elif settings.is_published:
        _keep_exportable(network)
    return network


def _keep_exportable(network: Network) -> None:
    """In its own layout a model may have one row for START and END, and no output bias. So those do not learn."""
    for name, weight in network.named_parameters():
        if name.startswith(("source_embedding", "target_embedding", "output")):
            still = slice(None) if name == "output.bias" else slice(START, END + 1)
            weight.register_post_accumulate_grad_hook(partial(_zero_gradient, rows=still))


def _zero_gradient(weight: Tensor, rows: slice) -> None:
    cast(Tensor, weight.grad)[rows] = 0


def with_new_rows(weight: Tensor, pieces: Sequence[str], has_unknown: bool) -> Tensor:
    """A new piece starts as the mean of the old pieces that spell it, or else as the mean of them all.

    A model that `has_unknown` tokens in its training read and wrote a new character as that. So the character starts
    part of the way there, and moved at random: enough to be told apart even if its row never learns, and too far from
    the unknown token to take its place.
    """
    if len(pieces) == len(weight):
        return weight
    old = {piece: index for index, piece in enumerate(pieces[: len(weight)])}
    rows, mean, spread = [weight], weight.mean(0, keepdim=True), weight[:1000].std(0, keepdim=True)
    noise = torch.Generator().manual_seed(0)
    for piece in pieces[len(weight) :]:
        parts, rest = [], piece
        while rest:
            length = next((n for n in range(len(rest), 0, -1) if rest[:n] in old), 0)
            parts += [old[rest[:length]]] if length else []
            rest = rest[length or 1 :]
        if has_unknown and len(piece) == 1:
            rows.append(mean.lerp(weight[[UNKNOWN]], 0.5) + APART * spread * torch.randn(spread.shape, generator=noise))
        else:
            rows.append(weight[parts].mean(0, keepdim=True) if parts else mean)
    return torch.cat(rows)
