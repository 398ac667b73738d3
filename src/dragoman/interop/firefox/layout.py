"""Marian's names for the weights of `models/ssru.py`, and for its settings; and the metadata beside the model."""

from collections.abc import Iterator

from pydantic import BaseModel, Field

from dragoman.config import Settings

CONFIGURATION = "special:model.yml"
OUTPUT_BIAS = "decoder_ff_logit_out_b"

# What every one of Firefox's models states. Another value is another network.
FIXED = {
    "type": "transformer",
    "dec-cell": "ssru",
    "transformer-decoder-autoreg": "rnn",
    "transformer-ffn-activation": "relu",
    "transformer-ffn-depth": 2,
    "transformer-preprocess": "",
    "transformer-postprocess": "dan",  # dropout, add, norm
    "transformer-postprocess-emb": "d",
    "transformer-train-position-embeddings": False,
}
# Marian's name for a setting: ours
SHAPE = {
    "dim-emb": "width",
    "enc-depth": "encoder_layers",
    "dec-depth": "decoder_layers",
    "transformer-heads": "heads",
    "transformer-dim-ffn": "feed_forward",
    "tied-embeddings-all": "tie_embeddings",
}


class Training(BaseModel):
    """What a model's training has fitted it for. Our exports say, and the defaults are for Mozilla's models."""

    longest_source: int = Field(default=127, ge=1)  # tokens; Firefox cuts a longer sentence into pieces
    length_ratio: float = Field(default=1.0, gt=0)
    teach: bool = False


class Metadata(BaseModel):
    """The parts of `metadata.json` that count here. Mozilla's has more."""

    source: str | None = Field(None, alias="sourceLanguage")
    target: str | None = Field(None, alias="targetLanguage")
    dragoman: Training = Training()


def table_names(settings: Settings) -> tuple[str, str]:
    """Those of the source's embeddings and of the target's, which are also the output layer."""
    return ("Wemb", "Wemb") if settings.tie_embeddings else ("encoder_Wemb", "decoder_Wemb")


def layer_names(settings: Settings) -> dict[str, str]:
    """Marian's name for each of our weights in the layers."""
    names: dict[str, str] = {}
    for stack, count in (("encoder", settings.encoder_layers), ("decoder", settings.decoder_layers)):
        for index in range(count):
            prefixes = f"{stack}.{index}.", f"{stack}_l{index + 1}_"
            names |= {prefixes[0] + ours: prefixes[1] + theirs for ours, theirs in _in_layer(stack == "decoder")}
    return names


def _in_layer(is_decoder: bool) -> Iterator[tuple[str, str]]:
    attention, theirs = ("cross", "context") if is_decoder else ("self", "self")
    linear = [(f"{attention}_attention.{name}", theirs, name[0]) for name in ("query", "key", "value", "out")]
    linear += [("feed_forward.up", "ffn", "1"), ("feed_forward.out", "ffn", "2")]
    norms = {f"around_{attention}": f"{theirs}_Wo", "around_feed": "ffn_ffn"}
    if is_decoder:
        yield "self_recurrence.candidate.weight", "rnn_W"
        linear.append(("self_recurrence.forget", "rnn", "f"))
        norms["around_self"] = "rnn_ffn"
    for ours, sublayer, letter in linear:
        yield from ((f"{ours}.weight", f"{sublayer}_W{letter}"), (f"{ours}.bias", f"{sublayer}_b{letter}"))
    for ours, before in norms.items():
        yield from ((f"{ours}.norm.weight", f"{before}_ln_scale"), (f"{ours}.norm.bias", f"{before}_ln_bias"))
