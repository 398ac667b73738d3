"""Our Transformer or T5, written out as a CTranslate2 model."""

import shutil
from collections.abc import Mapping
from typing import Any

import numpy as np
from ctranslate2 import specs
from ctranslate2.specs import model_spec, transformer_spec

from dragoman.bundle import CT2, WEIGHTS, Bundle
from dragoman.config import Settings
from dragoman.files import move
from dragoman.interop import network
from dragoman.tokenizers import Prompt
from dragoman.weights import Weights, read_weights

BALANCE = 0.4  # how far `_balance_output` goes: 0 leaves the inputs as they are, and 1 evens them out


def can_convert(settings: Settings) -> bool:
    # CTranslate2 reads a final norm as the sign of a pre-norm model, so it cannot have one after post-norm layers.
    return settings.architecture in ("transformer", "t5") and not (settings.norm == "post" and settings.final_norm)


def write_model(bundle: Bundle, quantized: bool = True, shortlists: Mapping[Prompt, list[int]] | None = None) -> None:
    """From the weights in the bundle's folder into its `CT2` folder, which appears whole or not at all.

    A search under one of the prompts writes only its shortlist's tokens.
    """
    spec = _describe(read_weights(bundle.folder / WEIGHTS), bundle.settings)
    if quantized and bundle.settings.is_published:
        _balance_output(spec.decoder)
    spec.register_source_vocabulary(bundle.vocabulary.source.pieces)
    spec.register_target_vocabulary(bundle.vocabulary.target.pieces)
    spec.config.add_source_eos = True
    spec.config.layer_norm_epsilon = network.EPSILONS[bundle.settings.architecture]
    spec.validate()
    spec.optimize()  # Tied matrices now stand once, and elsewhere by name.
    if quantized:
        model_spec.visit_spec(spec, _quantize)
    partial = bundle.folder / f".{CT2}.partial"
    try:
        partial.mkdir(exist_ok=True)
        spec.save(str(partial))
        if shortlists:  # Each line gives the pieces that are allowed where a source holds those before the tab.
            source, target = bundle.vocabulary.source.pieces, bundle.vocabulary.target.pieces
            lines = (
                f"{' '.join(source[token] for token in prompt.source)}\t{' '.join(target[token] for token in tokens)}\n"
                for prompt, tokens in shortlists.items()
            )
            (partial / "vmap.txt").write_bytes("".join(lines).encode())
        move(partial, bundle.folder / CT2)
    finally:
        shutil.rmtree(partial, ignore_errors=True)


def _quantize(spec: Any, name: str, value: Any) -> None:
    """To whole numbers, with a scale for each row. They stop at 63, where CTranslate2's own would go on to 127.

    A CPU without VNNI adds two products of a weight and an input (up to 255) in 16 bits, and cuts off what overflows.
    At the full range, that costs 1.3 BLEU.
    """
    if name.endswith("/weight") and not isinstance(value, str):
        weight = value.numpy()
        scale = (63 / np.maximum(weight.max(1), -weight.min(1)).clip(1e-9)).astype(np.float32)
        whole = np.empty(weight.shape, np.int8)
        for rows in _blocks(weight):
            whole[rows] = np.rint(weight[rows] * scale[rows, None])
        spec.weight, spec.weight_scale = model_spec.NumpyVariable(whole), model_spec.NumpyVariable(scale)


def _balance_output(decoder: Any) -> None:
    """The same probabilities, from inputs and weights of the output layer that lose less to rounding.

    The last norm of a large model makes a few features a hundred times the size of the rest, and a vector is rounded
    by its largest. So part of each feature's gain moves into the weights, as in SmoothQuant (Xiao et al. 2023), once
    these have lost their mean row, which only adds the same to every logit. Unbalanced, this layer has nine tenths of
    t5-small's rounding error.
    """
    has_final_norm = hasattr(decoder, "layer_norm")
    norm = decoder.layer_norm if has_final_norm else decoder.layer[-1].ffn.layer_norm
    weight = decoder.projection.weight - decoder.projection.weight.mean(0)
    spread = np.sqrt(np.einsum("vd,vd->d", weight, weight) / len(weight))
    factor = (np.abs(norm.gamma).clip(1e-6) / spread.clip(1e-6)) ** BALANCE
    weight *= factor
    decoder.projection.weight, norm.gamma = weight, norm.gamma / factor
    if isinstance(getattr(norm, "beta", None), np.ndarray):
        norm.beta = norm.beta / factor


def _blocks(weight: np.ndarray) -> list[slice]:
    """Of rows, so that no second copy is made of a table of a gigabyte."""
    return [slice(start, start + 4096) for start in range(0, len(weight), 4096)]


def _describe(weights: Weights, settings: Settings) -> Any:
    is_t5 = settings.architecture == "t5"
    shared = {
        "num_heads": settings.heads,
        "pre_norm": settings.norm == "pre",
        "no_final_norm": not settings.final_norm,
        "activation": specs.Activation[settings.activation.upper().replace("-TANH", "Tanh")],
        "ffn_glu": settings.gated,
        "rotary_dim": 0 if settings.positions == "rotary" and not is_t5 else None,  # 0 means all of a head's features
        "relative_attention_bias": is_t5,
        "rms_norm": is_t5,
    }
    alignment = {"alignment_layer": network.alignment_layer(settings), "alignment_heads": settings.heads}
    encoder = transformer_spec.TransformerEncoderSpec(settings.encoder_layers, **shared)
    decoder = transformer_spec.TransformerDecoderSpec(settings.decoder_layers, **alignment, **shared)
    encoder.embeddings[0].weight = weights["source_embedding.weight"]
    decoder.embeddings.weight = weights.get("target_embedding.weight", weights["source_embedding.weight"])
    _linear(decoder.projection, {"output.weight": decoder.embeddings.weight} | weights, "output")
    for name, stack in (("encoder", encoder), ("decoder", decoder)):
        if settings.positions != "rotary" and not is_t5:
            stack.position_encodings.encodings = network.sinusoids(settings)
        if settings.final_norm:
            _norm(stack.layer_norm, weights, f"{name}_norm")
        for index, spec in enumerate(stack.layer):
            _layer(spec, _within(weights, f"{name}.{index}"))
    if is_t5:
        _describe_t5(weights, settings, encoder, decoder)
    return specs.TransformerSpec(encoder, decoder)


def _describe_t5(weights: Weights, settings: Settings, encoder: Any, decoder: Any) -> None:
    if settings.tie_embeddings:
        decoder.layer_norm.gamma = decoder.layer_norm.gamma * np.float32(settings.width**-0.5)
    for name, stack in (("encoder", encoder), ("decoder", decoder)):
        stack.scale_embeddings = False
        for layer in stack.layer:
            layer.self_attention.relative_attention_bias = weights[f"{name}_positions.table.weight"]
            layer.self_attention.relative_attention_max_distance = np.int32(settings.position_distance)
            layer.self_attention.queries_scale = 1.0
    for layer in decoder.layer:
        layer.attention.queries_scale = 1.0


def _layer(spec: Any, layer: Weights) -> None:
    attention = _within(layer, "self_attention")
    _norm(spec.self_attention.layer_norm, layer, "around_self.norm")
    _linear(spec.self_attention.linear[0], attention, "query", "key", "value")
    _linear(spec.self_attention.linear[1], attention, "out")
    if attention := _within(layer, "cross_attention"):
        _norm(spec.attention.layer_norm, layer, "around_cross.norm")
        _linear(spec.attention.linear[0], attention, "query")
        _linear(spec.attention.linear[1], attention, "key", "value")
        _linear(spec.attention.linear[2], attention, "out")
    _norm(spec.ffn.layer_norm, layer, "around_feed.norm")
    _linear(spec.ffn.linear_0, layer, "feed_forward.up")
    if "feed_forward.gate.weight" in layer:
        _linear(spec.ffn.linear_0_noact, layer, "feed_forward.gate")
    _linear(spec.ffn.linear_1, layer, "feed_forward.out")


def _linear(spec: Any, weights: Weights, *fused: str) -> None:
    for kind in ("weight", "bias") if f"{fused[0]}.bias" in weights else ("weight",):
        parts = [weights[f"{name}.{kind}"] for name in fused]
        setattr(spec, kind, np.concatenate(parts) if len(parts) > 1 else parts[0])


def _norm(spec: Any, weights: Weights, name: str) -> None:
    spec.gamma = weights[f"{name}.weight"]
    if hasattr(spec, "beta"):  # T5's norms have none.
        spec.beta = weights.get(f"{name}.bias", np.zeros_like(spec.gamma))


def _within(weights: Weights, module: str) -> Weights:
    return {name.removeprefix(f"{module}."): array for name, array in weights.items() if name.startswith(f"{module}.")}
