"""An OPUS-MT model, in the layout of Hugging Face, read into our own Transformer. No code of the model's is run."""

import json
import math
import pickle
import re
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import torch
from safetensors import SafetensorError
from safetensors.torch import load_file, save
from sentencepiece import SentencePieceProcessor
from torch import Tensor

from dragoman import models
from dragoman.bundle import CT2, WEIGHTS, Bundle, Manifest
from dragoman.config import Settings
from dragoman.errors import DragomanError
from dragoman.files import write_bytes
from dragoman.interop import ct2
from dragoman.languages import closeness, parse
from dragoman.models.transformer import Transformer
from dragoman.text.habits import Habits, learn_habits
from dragoman.tokenizers import PAD, Vocabulary
from dragoman.tokenizers.base import SPECIAL_PIECES
from dragoman.tokenizers.marian import MarianPieces

Fetch = Callable[[str], Path | None]  # a file of the model's by name, if it has one

NEVER = -100.0  # as a bias, it leaves a token no probability

# Marian's name for a part of a layer: ours
_PARTS = {
    "self_attn_layer_norm": "around_self.norm",
    "encoder_attn_layer_norm": "around_cross.norm",
    "final_layer_norm": "around_feed.norm",
    "self_attn": "self_attention",
    "encoder_attn": "cross_attention",
    "q_proj": "query",
    "k_proj": "key",
    "v_proj": "value",
    "out_proj": "out",
    "fc1": "feed_forward.up",
    "fc2": "feed_forward.out",
}


def import_model(name: str, fetch: Fetch, languages: tuple[str, str] | None, folder: Path) -> None:
    """Write a model folder. `languages` chooses a pair among those of a multilingual model."""
    try:
        _import(name, fetch, languages, folder)
    except pickle.UnpicklingError:
        raise DragomanError(f"the weights of {name} hold more than tensors, and will not be loaded") from None
    except (
        OSError,
        EOFError,
        ValueError,
        LookupError,
        AttributeError,
        TypeError,
        RuntimeError,
        SafetensorError,
    ) as error:
        cause = " ".join(f"{type(error).__name__}: {error}".split())[:160]
        raise DragomanError(f"{name} is damaged, or no OPUS-MT model ({cause}); download it again") from error


def _import(name: str, fetch: Fetch, languages: tuple[str, str] | None, folder: Path) -> None:
    def needed(*files: str) -> Path:
        if found := next(filter(None, map(fetch, files)), None):
            return found
        raise DragomanError(f"{name} has no {' or '.join(files)}; only OPUS-MT models with SentencePiece can be read")

    config = json.loads(needed("config.json").read_bytes())
    if config.get("model_type") != "marian":
        raise DragomanError(f"{name} is a {config.get('model_type')} model; only OPUS-MT (Marian) models can be read")
    described = json.loads(needed("tokenizer_config.json").read_bytes())
    lists = "vocab.json", "target_vocab.json" if described.get("separate_vocabs") else "vocab.json"
    (source_pieces, source_rows), (target_pieces, target_rows) = (
        _in_our_order(json.loads(needed(file).read_bytes()), config) for file in lists
    )
    prefix = _choose_prefix(name, source_pieces, languages and languages[1])
    vocabulary = Vocabulary(
        MarianPieces(needed("source.spm").read_bytes(), source_pieces, prefix),
        MarianPieces(needed("target.spm").read_bytes(), target_pieces),
    )
    source_lang, target_lang = languages or _languages(name, described)

    path = needed("model.safetensors", "pytorch_model.bin")
    stored = load_file(path) if path.suffix == ".safetensors" else torch.load(path, "cpu", weights_only=True)
    weights = _rename(stored, config, source_rows, target_rows)
    settings = _settings(name, config, len(target_pieces), tied="output.weight" not in weights)
    network = Transformer(settings, *vocabulary.sizes)
    models.set_weights(network, weights)

    manifest = Manifest(
        source_lang=source_lang if languages else _short(source_lang),
        target_lang=target_lang if languages else _short(prefix.strip("><") or target_lang),
        pairs=0,
        longest_source=min(150, config["max_position_embeddings"] // 2),
        length_ratio=1.1,
        credit=f"{name}, licence: {_licence(fetch('README.md'))}",
        settings=settings,
    )
    bundle = Bundle(
        folder, manifest, vocabulary, *(_habits(s.to_bytes()) for s in (vocabulary.source, vocabulary.target))
    )
    bundle.save()
    write_bytes(folder / WEIGHTS, save(models.get_weights(network)))
    ct2.convert(network, bundle, folder / CT2)


def _in_our_order(ids: Mapping[str, int], config: Mapping[str, Any]) -> tuple[list[str], list[int]]:
    """The pieces by our ids, and Marian's id for each. Marian starts from its padding, so that stands twice."""
    special = [config["pad_token_id"], ids["<unk>"], config["decoder_start_token_id"], config["eos_token_id"]]
    rest = sorted((row, piece) for piece, row in ids.items() if row not in special and piece not in SPECIAL_PIECES)
    return SPECIAL_PIECES + [piece for _, piece in rest], special + [row for row, _ in rest]


def _rename(
    stored: Mapping[str, Tensor], config: Mapping[str, Any], source_rows: list[int], target_rows: list[int]
) -> dict[str, Tensor]:
    weights = {}
    for key, tensor in stored.items():
        if found := re.fullmatch(r"model\.(encoder|decoder)\.layers\.(.+)", key):
            weights[".".join([found[1], *(_PARTS.get(part, part) for part in found[2].split("."))])] = tensor

    def table(rows: list[int], *keys: str) -> Tensor:
        """Of tied matrices a file may hold just one, under any of their names."""
        return stored[next((key for key in keys if key in stored), keys[0])][rows].float()

    shared = "model.shared.weight", "model.encoder.embed_tokens.weight", "lm_head.weight"
    scale = 1 if config.get("scale_embedding") else math.sqrt(config["d_model"])  # Ours always multiplies by this.
    source = table(source_rows, "model.encoder.embed_tokens.weight", *shared) / scale
    target = table(target_rows, "model.decoder.embed_tokens.weight", *shared) / scale
    output = table(target_rows, "lm_head.weight", "model.decoder.embed_tokens.weight", *shared)
    weights["source_embedding.weight"] = source
    if not (source_rows == target_rows and torch.equal(source, target) and torch.equal(target, output)):
        weights |= {"target_embedding.weight": target, "output.weight": output}
    bias = stored["final_logits_bias"][0, target_rows] if "final_logits_bias" in stored else torch.zeros(len(output))
    bias[PAD] = NEVER
    return weights | {"output.bias": bias}


def _settings(name: str, config: Mapping[str, Any], vocabulary_size: int, tied: bool) -> Settings:
    if any(config[f"encoder_{key}"] != config[f"decoder_{key}"] for key in ("attention_heads", "ffn_dim")):
        raise DragomanError(f"{name} has an encoder and a decoder of different sizes, which Dragoman cannot hold")
    return Settings(
        tokenizer="marian",
        vocab_size=vocabulary_size,
        width=config["d_model"],
        encoder_layers=config["encoder_layers"],
        decoder_layers=config["decoder_layers"],
        heads=config["encoder_attention_heads"],
        feed_forward=config["encoder_ffn_dim"],
        activation=config["activation_function"].replace("silu", "swish"),
        norm="post",
        final_norm=False,
        positions="sinusoidal-halves",
        bias=True,
        tie_embeddings=tied,
        beam=4,
        # Training it further starts from these: it was trained by Adam, and a large model wants small steps.
        optimizer="adam",
        learning_rate=1e-4,
    )


def _choose_prefix(name: str, pieces: list[str], language: str | None) -> str:
    codes = [piece[2:-2] for piece in pieces if re.fullmatch(">>.+<<", piece)]
    if not codes or (language is None and len(codes) == 1):
        return "".join(f">>{code}<<" for code in codes)
    best = max(codes, key=lambda code: closeness(code, language or ""))
    if language is None or not closeness(best, language):
        listed = " ".join(sorted(codes)[:60])
        raise DragomanError(f"{name} has several target languages; add :FROM:TO to its name, with TO one of {listed}")
    return f">>{best}<<"


def _languages(name: str, described: Mapping[str, Any]) -> tuple[str, str]:
    named = re.search(r"opus-mt-(?:.+-)?([^-/]+)-([^-/]+)/?$", name)
    stated = described.get("source_lang"), described.get("target_lang")
    if all(stated):
        return str(stated[0]), str(stated[1])
    if not named:
        raise DragomanError(f"{name} does not name its languages; add them to its name, as in {name}:en:fr")
    return named[1], named[2]


def _short(code: str) -> str:
    """`eng` as `en`, so that it chains with other models."""
    return "-".join(filter(None, parse(code)))


def _licence(card: Path | None) -> str:
    stated = card and re.search(r"^license:\s*(?:- *)?([\w.+-]+)", card.read_text("utf-8"), re.MULTILINE)
    return stated[1] if stated else "not stated"


def _habits(pieces_model: bytes) -> Habits:
    """With no corpus to look at, the pieces stand in for one. They are listed with the commonest first."""
    model = SentencePieceProcessor(model_proto=pieces_model)
    pieces = [model.id_to_piece(index) for index in range(len(model)) if not model.is_control(index)]
    words = " ".join(piece[1:] for piece in pieces if piece.startswith("▁"))
    found = learn_habits([(f"1 {words}", "1")])[0]
    signs = "".join(sorted(piece for piece in pieces if len(piece) == 1 and not piece.isalnum() and piece != "▁"))
    letters = learn_habits([(" ".join(pieces), "1")])[0]
    has_capitals = sum(word[:1].isupper() for word in words.split()) > len(words.split()) / 50
    return Habits(found.words, letters.scripts, signs, "", has_capitals, capital_nouns=False, knows_names=True)
