"""OPUS-MT, trained with Marian: post-norm layers, and a >>tag<< before the source where it has several targets.

A model is refused if its vocabulary lacks over a tenth of its SentencePiece files' pieces, or pieces that make up 1% of
a text.
"""

import math
import re
from collections.abc import Mapping
from typing import Any

import numpy as np
from sentencepiece import SentencePieceProcessor

from dragoman.bundle import Bundle
from dragoman.directions import DirectionSet, by_code
from dragoman.errors import DragomanError
from dragoman.interop.families import fairseq_layers
from dragoman.interop.families.layout import (
    NEVER,
    Exported,
    Imported,
    first_stored,
    in_our_order,
    longest_source,
    published_settings,
)
from dragoman.interop.repository import Repository
from dragoman.languages import ANY
from dragoman.tokenizers import END, PAD, START, UNKNOWN, Tokenizer, Vocabulary
from dragoman.tokenizers.published import PublishedPieces
from dragoman.weights import Weights

# A sound vocabulary lacks only pieces that hardly occur: at most these shares of them, and of a text.
MOST_MISSING_PIECES, MOST_MISSING_TEXT = 0.1, 0.01

# ISO 639-5's codes for the language families that OPUS-MT has models of
_GROUPS = """aav afa alv art bat bnt cau ccs cel cpf cpp cus dra euq fiu gem gmq gmw grk iir inc ine ira itc map mkh mul
nic phi poz pqe pqw roa sal sem sit sla tai trk tut urj zle zls zlw"""


def read(repository: Repository, config: Mapping[str, Any]) -> Imported:
    described = repository.json("tokenizer_config.json")
    lists = "vocab.json", "target_vocab.json" if described.get("separate_vocabs") else "vocab.json"
    special = config["pad_token_id"], config["decoder_start_token_id"], config["eos_token_id"]
    (source_pieces, source_rows), (target_pieces, target_rows) = (
        in_our_order(ids, [special[0], ids["<unk>"], *special[1:]]) for ids in map(repository.json, lists)
    )
    tags = [piece for piece in source_pieces if re.fullmatch(">>.+<<", piece)]
    vocabulary = Vocabulary(
        PublishedPieces(_covered(repository, "source.spm", source_pieces), source_pieces, tags),
        PublishedPieces(_covered(repository, "target.spm", target_pieces), target_pieces, tags),
    )
    shape = fairseq_layers.read_shape(repository.name, config)

    stored = repository.weights()
    weights = fairseq_layers.read_layers(stored) | _read_tables(stored, config, source_rows, target_rows)
    settings = published_settings(
        tokenizer="marian",
        vocab_size=len(target_pieces),
        norm="post",
        final_norm=False,
        positions="sinusoidal-halves",
        tie_embeddings="output.weight" not in weights,
        **shape,
    )
    directions = [read_directions(repository.name, described, tags)]
    longest = longest_source(config["max_position_embeddings"])
    return Imported(settings, vocabulary, directions, weights, longest)


def write(bundle: Bundle, weights: Weights) -> Exported:
    source, target, tied = bundle.vocabulary.source, bundle.vocabulary.target, bundle.settings.tie_embeddings
    separate = source.pieces != target.pieces

    def rows(side: Tokenizer) -> list[int]:
        """The padding, which it starts from, has one id on both sides; other programs look for it at the end."""
        rest = range(END + 1, len(side.pieces))
        return [END, UNKNOWN, START, *rest] if separate else [END, UNKNOWN, *rest, START]

    def ids(side: Tokenizer) -> dict[str, int]:
        return {side.pieces[PAD if row == START else row]: index for index, row in enumerate(rows(side))}

    padding, bias = rows(source).index(START), weights["output.bias"][rows(target)]
    bias[padding] = NEVER
    stored = fairseq_layers.write_layers(weights) | {"final_logits_bias": bias[None]}
    shared, encoder, decoder = fairseq_layers.EMBEDDINGS
    stored[shared if tied else encoder] = weights["source_embedding.weight"][rows(source)]
    if not tied:
        stored[decoder] = weights["target_embedding.weight"][rows(target)]
        stored["lm_head.weight"] = weights["output.weight"][rows(target)]

    tokens = {"pad_token_id": padding, "decoder_start_token_id": padding, "eos_token_id": 0}
    sizes = {"vocab_size": len(rows(source)), "decoder_vocab_size": len(rows(target))}
    kind = {"model_type": "marian", "architectures": ["MarianMTModel"], "share_encoder_decoder_embeddings": tied}
    languages = {"source_lang": bundle.direction.source, "target_lang": bundle.direction.target}
    files: dict[str, bytes | Mapping[str, Any]] = {
        "config.json": kind | fairseq_layers.write_shape(bundle.settings) | sizes | tokens,
        "generation_config.json": tokens | {"suppress_tokens": [1, padding]},
        "tokenizer_config.json": {"tokenizer_class": "MarianTokenizer", "separate_vocabs": separate} | languages,
        "vocab.json": ids(source),
        "source.spm": source.to_bytes(),
        "target.spm": target.to_bytes(),
    }
    return Exported(files | ({"target_vocab.json": ids(target)} if separate else {}), stored)


def _covered(repository: Repository, file: str, listed: list[str]) -> bytes:
    """A few conversions have the vocabulary of one side only, and would turn the other into nonsense."""
    data, known = repository.file(file).read_bytes(), set(listed)
    model = SentencePieceProcessor(model_proto=data)
    own = [index for index in range(len(model)) if not (model.is_control(index) or model.is_unknown(index))]
    missing = [index for index in own if model.id_to_piece(index) not in known]
    text, lost = (sum(math.exp(model.get_score(index)) for index in indices) for indices in (own, missing))
    if len(missing) > MOST_MISSING_PIECES * len(own) or lost > MOST_MISSING_TEXT * text:
        raise DragomanError(
            f"the vocabulary of {repository.name} does not cover its {file}: it lacks {len(missing):,} of "
            f"{len(own):,} pieces, so it would write nonsense; choose another model"
        )
    return data


def _read_tables(stored: Weights, config: Mapping[str, Any], source_rows: list[int], target_rows: list[int]) -> Weights:
    """What the config says is tied, is tied: some files also hold an lm_head.weight that was never trained."""
    shared, encoder, decoder = fairseq_layers.EMBEDDINGS
    if config.get("share_encoder_decoder_embeddings", True):
        source = target = first_stored(stored, shared, encoder, decoder, "lm_head.weight")
    else:
        source, target = first_stored(stored, encoder, shared), first_stored(stored, decoder, "lm_head.weight", shared)
    output = target if config.get("tie_word_embeddings", True) else stored.get("lm_head.weight", target)

    scale = fairseq_layers.embedding_scale(config)
    tables = {"source_embedding.weight": source[source_rows] * scale}
    if not (source is target is output and source_rows == target_rows and scale == 1):
        tables["target_embedding.weight"] = target[target_rows] * scale
        tables["output.weight"] = output[target_rows]
    has_bias = "final_logits_bias" in stored
    bias = stored["final_logits_bias"][0, target_rows] if has_bias else np.zeros(len(target_rows), np.float32)
    bias[PAD] = NEVER
    return tables | {"output.bias": bias}


def read_directions(name: str, described: Mapping[str, Any], tags: list[str]) -> DirectionSet:
    """What a model offers, by its tags and its tokenizer's config, or else by its name."""
    named = re.search(r"opus-mt-(?:.+-)?([^-/]+)-([^-/]+)/?$", name)
    stated = described.get("source_lang"), described.get("target_lang")
    source, target = map(_code, stated if all(stated) else named.groups() if named else (ANY, ANY))
    if not tags:
        return DirectionSet(sources={source: ""}, targets={target: ""})
    return DirectionSet(sources={source: ""}, targets=by_code(tag[2:-2] for tag in tags), source_prefix=">>{target}<<")


def _code(stated: object) -> str:
    """`eng` as `en`, so that it chains with other models. A group, such as `gem` or `ROMANCE`, may hold any."""
    is_one = re.fullmatch(r"[a-z]{2,3}([-_][A-Z]\w+)*", str(stated)) and stated not in _GROUPS.split()
    return next(iter(by_code([str(stated)]))) if is_one else ANY
