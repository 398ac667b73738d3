"""M2M-100 and NLLB, which are one pre-norm Transformer: a tag names the language of the source, and opens the target.

They differ in their tokenizers. M2M-100 has tags such as __de__ and a list of ids; NLLB has tags such as deu_Latn, and
the ids of its SentencePiece model, moved up by one.
"""

import re
from collections.abc import Mapping
from typing import Any, cast

import numpy as np
from sentencepiece import SentencePieceProcessor

from dragoman.bundle import Bundle
from dragoman.directions import DirectionSet, by_code
from dragoman.errors import DragomanError
from dragoman.interop.families import fairseq_layers
from dragoman.interop.families.layout import (
    Exported,
    Imported,
    first_stored,
    in_our_order,
    longest_source,
    published_settings,
)
from dragoman.interop.repository import Repository
from dragoman.tokenizers import END, PAD, START, UNKNOWN, Vocabulary
from dragoman.tokenizers.base import SPECIAL_PIECES
from dragoman.tokenizers.published import PublishedPieces
from dragoman.weights import Weights

CUTTER = "sentencepiece.bpe.model"

_THEIR_SPECIALS = [START, PAD, END, UNKNOWN]  # <s>, <pad>, </s> and <unk>. It starts from </s>, and never uses <s>.
_NLLB_TAG = re.compile(r"[a-z]{3}_[A-Z][a-z]{3}")

# M2M-100's files name only which of these lists it has. The tags follow its vocabulary, in this order.
_LANGUAGES = {
    "m2m100": """af am ar ast az ba be bg bn br bs ca ceb cs cy da de el en es et fa ff fi fr fy ga gd gl gu ha he hi hr
    ht hu hy id ig ilo is it ja jv ka kk km kn ko lb lg ln lo lt lv mg mk ml mn mr ms my ne nl no ns oc or pa pl ps pt
    ro ru sd si sk sl so sq sr ss su sv sw ta th tl tn tr uk ur uz vi wo xh yi yo zh zu""",
    "wmt21": "en ha is ja cs ru zh de",
}


def read(repository: Repository, config: Mapping[str, Any]) -> Imported:
    data, described = repository.sentencepiece(CUTTER), repository.json("tokenizer_config.json")
    if is_nllb := described.get("tokenizer_class", "").startswith("Nllb"):
        ids, tags = _nllb_ids(data), _nllb_tags(repository)
    else:
        codes = _LANGUAGES[described.get("language_codes", "m2m100")].split()
        ids, tags = repository.json("vocab.json"), {f"__{code}__": None for code in codes}
    after = max(row for piece, row in ids.items() if piece not in tags) + 1
    ids |= {tag: after + place if row is None else row for place, (tag, row) in enumerate(tags.items())}
    special = [config["pad_token_id"], ids["<unk>"], config["decoder_start_token_id"], config["eos_token_id"]]
    pieces, rows = in_our_order(ids, special)
    joint = PublishedPieces(data, pieces, tags)
    shape = fairseq_layers.read_shape(repository.name, config)

    stored = repository.weights()
    table, scale = first_stored(stored, *fairseq_layers.EMBEDDINGS), fairseq_layers.embedding_scale(config)
    tied = config.get("tie_word_embeddings", True)
    keys = *fairseq_layers.EMBEDDINGS[1:], "lm_head.weight"
    source, target, output = (table if tied else stored.get(key, table) for key in keys)
    weights = fairseq_layers.read_layers(stored) | {"source_embedding.weight": source[rows]}
    weights["source_embedding.weight"] *= scale  # in place, since the table may take a gigabyte
    if not tied or scale != 1:
        weights |= {"target_embedding.weight": target[rows] * scale, "output.weight": output[rows]}
    weights["output.bias"] = np.zeros(len(rows), np.float32)
    settings = published_settings(
        tokenizer="m2m_100",
        vocab_size=len(pieces),
        positions="sinusoidal-fairseq",
        tie_embeddings="output.weight" not in weights,
        **shape,
    )
    form, languages = "{}" if is_nllb else "__{}__", by_code(tag.strip("_") for tag in tags)
    directions = DirectionSet(
        sources=languages, targets=languages, source_prefix=form.format("{source}"), target_tag=form.format("{target}")
    )
    longest = longest_source(config["max_position_embeddings"])
    return Imported(settings, Vocabulary(joint, joint), [directions], weights, longest)


def write(bundle: Bundle, weights: Weights) -> Exported:
    joint, direction = cast(PublishedPieces, bundle.vocabulary.source), bundle.direction
    ours = {piece: index for index, piece in enumerate(joint.pieces)}
    tags = [piece for piece in joint.pieces if piece in joint.tags]
    is_nllb = bool(_NLLB_TAG.fullmatch(tags[0]))
    listed = _nllb_ids(joint.to_bytes()) if is_nllb else ours
    plain = [piece for piece in listed if piece not in joint.tags and piece not in SPECIAL_PIECES]
    rows = [*_THEIR_SPECIALS, *(ours[piece] for piece in [*plain, *tags])]
    ids = {joint.pieces[row]: index for index, row in enumerate(rows)}

    shared, encoder, decoder = fairseq_layers.EMBEDDINGS
    stored = fairseq_layers.write_layers(weights) | {shared: weights["source_embedding.weight"][rows]}
    if not bundle.settings.tie_embeddings:
        stored |= {encoder: stored[shared], decoder: weights["target_embedding.weight"][rows]}
        stored["lm_head.weight"] = weights["output.weight"][rows]
    tokens = {"bos_token_id": 0, "pad_token_id": 1, "eos_token_id": 2, "decoder_start_token_id": 2}
    kind = {"model_type": "m2m_100", "architectures": ["M2M100ForConditionalGeneration"], "vocab_size": len(rows)}
    tokenizer: dict[str, Any] = {
        "tokenizer_class": "NllbTokenizer" if is_nllb else "M2M100Tokenizer",
        "src_lang": direction.source_prefix.strip("_"),
        "tgt_lang": direction.target_tag.strip("_"),
    }
    if is_nllb:
        added = {ids[tag]: {"content": tag, "special": True} for tag in tags}
        tokenizer |= {"additional_special_tokens": tags, "added_tokens_decoder": added}
    else:
        tokenizer["language_codes"] = next(key for key, codes in _LANGUAGES.items() if len(codes.split()) == len(tags))
    generation = {"forced_bos_token_id": ids[direction.target_tag], "suppress_tokens": [0, 1, 3]}
    files: dict[str, bytes | Mapping[str, Any]] = {
        "config.json": kind | fairseq_layers.write_shape(bundle.settings) | tokens,
        "generation_config.json": tokens | generation,
        "tokenizer_config.json": tokenizer,
        CUTTER: joint.to_bytes(),
    }
    if not is_nllb:
        files["vocab.json"] = {piece: index for piece, index in ids.items() if piece not in joint.tags}
    return Exported(files, stored)


def _nllb_ids(data: bytes) -> dict[str, int]:
    model = SentencePieceProcessor(model_proto=data)
    pieces = [SPECIAL_PIECES[token] for token in _THEIR_SPECIALS] + model.id_to_piece(list(range(len(model))))
    return {piece: index for index, piece in enumerate(dict.fromkeys(pieces))}


def _nllb_tags(repository: Repository) -> dict[str, int | None]:
    """Each with its id where the files state one. The others follow the vocabulary, in this order."""
    for file in ("tokenizer.json", "tokenizer_config.json", "special_tokens_map.json"):
        described = repository.json(file, needed=False)
        added = {int(row): token for row, token in described.get("added_tokens_decoder", {}).items()}
        added |= {token["id"]: token for token in described.get("added_tokens", [])}
        listed = described.get("additional_special_tokens") or described.get("extra_special_tokens") or []
        found: dict[str, int | None] = {t if isinstance(t, str) else t["content"]: None for t in listed}
        found |= {token["content"]: row for row, token in added.items()}
        if tags := {tag: row for tag, row in found.items() if _NLLB_TAG.fullmatch(tag)}:
            return tags
    raise DragomanError(f"{repository.name} lists no language tags; give a folder with all of its tokenizer's files")
