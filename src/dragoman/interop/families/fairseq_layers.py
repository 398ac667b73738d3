"""The layers of Marian and of M2M-100, which Hugging Face names as fairseq does, and sizes by the same keys."""

from collections.abc import Mapping
from typing import Any

from dragoman.config import Settings
from dragoman.errors import DragomanError
from dragoman.interop.families.layout import ACTIVATIONS, renamed
from dragoman.interop.network import MAX_POSITIONS
from dragoman.weights import Weights

_PARTS = {
    "self_attn_layer_norm": "around_self.norm",
    "encoder_attn_layer_norm": "around_cross.norm",
    "final_layer_norm": "around_feed.norm",
    "fc1": "feed_forward.up",
    "fc2": "feed_forward.out",
} | {
    f"{theirs}.{short}_proj": f"{ours}.{long}"
    for theirs, ours in (("self_attn", "self_attention"), ("encoder_attn", "cross_attention"))
    for short, long in (("q", "query"), ("k", "key"), ("v", "value"), ("out", "out"))
}
_NAMES = [
    pair
    for stack in ("encoder", "decoder")
    for pair in [
        (f"model.{stack}.layer_norm", f"{stack}_norm"),
        *((f"model.{stack}.layers.#.{theirs}", f"{stack}.#.{ours}") for theirs, ours in _PARTS.items()),
    ]
]
EMBEDDINGS = "model.shared.weight", "model.encoder.embed_tokens.weight", "model.decoder.embed_tokens.weight"


def read_layers(stored: Weights) -> Weights:
    return renamed(stored, _NAMES)


def write_layers(weights: Weights) -> Weights:
    return renamed(weights, [(ours, theirs) for theirs, ours in _NAMES])


def read_shape(name: str, config: Mapping[str, Any]) -> dict[str, Any]:
    if any(config[f"encoder_{key}"] != config[f"decoder_{key}"] for key in ("attention_heads", "ffn_dim")):
        raise DragomanError(f"{name} has an encoder and a decoder of different sizes, which Dragoman cannot hold")
    return {
        "width": config["d_model"],
        "encoder_layers": config["encoder_layers"],
        "decoder_layers": config["decoder_layers"],
        "heads": config["encoder_attention_heads"],
        "feed_forward": config["encoder_ffn_dim"],
        "activation": ACTIVATIONS[config["activation_function"]],
        "bias": True,
    }


def write_shape(settings: Settings) -> dict[str, Any]:
    sizes = {"attention_heads": settings.heads, "ffn_dim": settings.feed_forward}
    return {f"{stack}_{key}": size for stack in ("encoder", "decoder") for key, size in sizes.items()} | {
        "d_model": settings.width,
        "encoder_layers": settings.encoder_layers,
        "decoder_layers": settings.decoder_layers,
        "activation_function": next(theirs for theirs, ours in ACTIVATIONS.items() if ours == settings.activation),
        "scale_embedding": True,
        "max_position_embeddings": MAX_POSITIONS,
        "tie_word_embeddings": settings.tie_embeddings,
    }


def embedding_scale(config: Mapping[str, Any]) -> float:
    """What its embeddings must be multiplied by, since our Transformer always scales them by the root of the width."""
    return 1.0 if config.get("scale_embedding") else float(config["d_model"] ** -0.5)
