"""T5, T5 1.1 and Flan-T5, which are asked in words, and MADLAD-400, which takes a <2tag> before the source."""

import re
from collections.abc import Mapping
from typing import Any

import numpy as np
from sentencepiece import SentencePieceProcessor

from dragoman.bundle import Bundle
from dragoman.directions import Direction, DirectionSet, by_code, each_direction
from dragoman.errors import DragomanError
from dragoman.interop.families.layout import (
    ACTIVATIONS,
    Exported,
    Imported,
    first_stored,
    in_our_order,
    published_settings,
    renamed,
)
from dragoman.interop.network import EPSILONS
from dragoman.interop.repository import Repository
from dragoman.languages import ANY, is_known
from dragoman.tokenizers import END, START, UNKNOWN, Vocabulary
from dragoman.tokenizers.published import PublishedPieces
from dragoman.weights import Weights

# Their key: our setting
_SIZES = {
    "d_model": "width",
    "d_kv": "head_width",
    "d_ff": "feed_forward",
    "num_heads": "heads",
    "num_layers": "encoder_layers",
    "num_decoder_layers": "decoder_layers",
    "relative_attention_num_buckets": "position_buckets",
    "relative_attention_max_distance": "position_distance",
}


def read(repository: Repository, config: Mapping[str, Any]) -> Imported:
    if config.get("layer_norm_epsilon", EPSILONS["t5"]) != EPSILONS["t5"]:
        raise DragomanError(f"{repository.name} has a layer_norm_epsilon other than T5's, which Dragoman cannot hold")
    data = repository.sentencepiece("spiece.model")
    model = SentencePieceProcessor(model_proto=data)
    padding = config.get("pad_token_id", 0)
    special = [padding, model.unk_id(), config.get("decoder_start_token_id", padding), config.get("eos_token_id", 1)]
    # Its sentinels, <extra_id_0> and so on, were for pre-training, and are left out.
    ids = {piece: row for row in range(len(model)) if not (piece := model.id_to_piece(row)).startswith("<extra_id_")}
    pieces, rows = in_our_order(ids, special)
    tags = [piece for piece in pieces if re.fullmatch(r"<2\w+>", piece)]
    joint = PublishedPieces(data, pieces, tags)

    kind = config.get("feed_forward_proj", "relu")
    gated, stored = kind.startswith("gated-"), repository.weights()
    weights = renamed(stored, _names(gated))
    table = first_stored(stored, "shared.weight", "encoder.embed_tokens.weight", "decoder.embed_tokens.weight")
    output = stored.get("lm_head.weight", table)
    tied = output is table or np.array_equal(output, table)
    weights |= {"source_embedding.weight": table[rows]} | ({} if tied else {"output.weight": output[rows]})
    # Ours scales the decoder's output just when it is tied. Any other wish of the config's goes into the last norm.
    scaled = config.get("scale_decoder_outputs", config.get("tie_word_embeddings", True))
    weights["decoder_norm.weight"] = weights["decoder_norm.weight"] * config["d_model"] ** ((tied - scaled) / 2)

    sizes = {ours: config[theirs] for theirs, ours in _SIZES.items() if config.get(theirs)}
    settings = published_settings(
        tokenizer="t5",
        architecture="t5",
        vocab_size=len(pieces),
        gated=gated,
        activation=ACTIVATIONS["gelu_new" if kind == "gated-gelu" else kind.removeprefix("gated-")],
        tie_embeddings=tied,
        **{"decoder_layers": config["num_layers"]} | sizes,
    )
    return Imported(settings, Vocabulary(joint, joint), _directions(config, tags), weights)


def write(bundle: Bundle, weights: Weights) -> Exported:
    settings, joint = bundle.settings, bundle.vocabulary.source
    model = SentencePieceProcessor(model_proto=joint.to_bytes())
    ours = {piece: index for index, piece in enumerate(joint.pieces)}
    rows = [ours.get(model.id_to_piece(row), UNKNOWN) for row in range(len(model))]
    start = next(row for row in range(len(model)) if model.id_to_piece(row) in ("<pad>", "<s>"))
    rows[start] = START
    stored = renamed(weights, [(ours, theirs) for theirs, ours in _names(settings.gated)])
    stored["shared.weight"] = weights["source_embedding.weight"][rows]
    if not settings.tie_embeddings:
        stored["lm_head.weight"] = weights["output.weight"][rows]

    activation = next(theirs for theirs, own in ACTIVATIONS.items() if own == settings.activation)
    tokens = {"pad_token_id": start, "decoder_start_token_id": start, "eos_token_id": rows.index(END)}
    config = {theirs: getattr(settings, own) for theirs, own in _SIZES.items()} | {
        "model_type": "t5",
        "architectures": ["T5ForConditionalGeneration"],
        "vocab_size": len(rows),
        "feed_forward_proj": ("gated-" * settings.gated + activation).replace("gated-gelu_new", "gated-gelu"),
        "tie_word_embeddings": settings.tie_embeddings,
        "task_specific_params": {
            f"translation_{source}_to_{target}": {"prefix": f"{prefix} "}
            for source, target, prefix, _ in each_direction(bundle.manifest.directions)
        },
    }
    files: dict[str, bytes | Mapping[str, Any]] = {
        "config.json": config | tokens,
        "generation_config.json": tokens | {"suppress_tokens": [start, model.unk_id()]},
        "tokenizer_config.json": {"tokenizer_class": "T5Tokenizer", "extra_ids": 0},
        "spiece.model": joint.to_bytes(),
    }
    return Exported(files, stored)


def _names(gated: bool) -> list[tuple[str, str]]:
    """Theirs and ours."""
    projections = {"q": "query", "k": "key", "v": "value", "o": "out"}
    own = {f"SelfAttention.{short}": f"self_attention.{long}" for short, long in projections.items()}
    cross = {f"EncDecAttention.{short}": f"cross_attention.{long}" for short, long in projections.items()}
    matrices = {"wi_0": "up", "wi_1": "gate", "wo": "out"} if gated else {"wi": "up", "wo": "out"}
    feed = {f"DenseReluDense.{theirs}": f"feed_forward.{ours}" for theirs, ours in matrices.items()}
    stacks = {"encoder": {"self": own, "feed": feed}, "decoder": {"self": own, "cross": cross, "feed": feed}}
    names = []
    for stack, sublayers in stacks.items():
        names.append((f"{stack}.final_layer_norm", f"{stack}_norm"))
        names.append((f"{stack}.block.0.layer.0.SelfAttention.relative_attention_bias", f"{stack}_positions.table"))
        for place, (sublayer, parts) in enumerate(sublayers.items()):
            for theirs, ours in (parts | {"layer_norm": f"around_{sublayer}.norm"}).items():
                names.append((f"{stack}.block.#.layer.{place}.{theirs}", f"{stack}.#.{ours}"))
    return names


def _directions(config: Mapping[str, Any], tags: list[str]) -> list[DirectionSet]:
    tasks = [
        DirectionSet.of(Direction(found[1], found[2], task.get("prefix", "").strip()))
        for name, task in (config.get("task_specific_params") or {}).items()
        if (found := re.fullmatch(r"translation_(.+)_to_(.+)", name))
    ]
    # MADLAD-400 also has tags that are no languages, such as <2translate>.
    targets = {code: tag for code, tag in by_code(tag[2:-1] for tag in tags).items() if is_known(code)}
    if targets and not any(task.source_prefix in tags for task in tasks):
        return [DirectionSet(sources={ANY: ""}, targets=targets, source_prefix="<2{target}>")]
    return tasks or [
        DirectionSet(sources={ANY: ""}, targets={ANY: ""}, source_prefix="translate {source} to {target}:")
    ]
