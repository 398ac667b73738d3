"""Our Transformer or T5, written out as a CTranslate2 model."""

import shutil
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import torch
from ctranslate2 import specs
from ctranslate2.specs import model_spec, transformer_spec
from torch import Tensor, nn

from dragoman.bundle import Bundle
from dragoman.config import Settings
from dragoman.models import t5
from dragoman.models.transformer import Transformer
from dragoman.tokenizers import Prompt

BALANCE = 0.4  # how far `_balance_output` goes: 0 leaves the inputs as they are, and 1 evens them out


def can_convert(settings: Settings) -> bool:
    # CTranslate2 reads a final norm as the sign of a pre-norm model, so it cannot have one after post-norm layers.
    return settings.architecture != "recurrent" and not (settings.norm == "post" and settings.final_norm)


def convert(
    network: Transformer,
    bundle: Bundle,
    folder: Path,
    quantized: bool = True,
    shortlists: Mapping[Prompt, list[int]] | None = None,
) -> None:
    """The folder appears whole or not at all. A search under one of the prompts writes only its shortlist's tokens."""
    spec = _describe(network, bundle.settings)
    if quantized and bundle.settings.is_published:
        _balance_output(spec.decoder)
    spec.register_source_vocabulary(bundle.vocabulary.source.pieces)
    spec.register_target_vocabulary(bundle.vocabulary.target.pieces)
    spec.config.add_source_eos = True
    spec.config.layer_norm_epsilon = t5.EPSILON if isinstance(network, t5.T5) else 1e-5
    spec.validate()
    spec.optimize()  # Tied matrices now stand once, and elsewhere by name.
    if quantized:
        model_spec.visit_spec(spec, _quantize)
    partial = folder.with_name(f".{folder.name}.partial")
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
        partial.rename(folder)
    finally:
        shutil.rmtree(partial, ignore_errors=True)


def _quantize(spec: Any, name: str, value: Any) -> None:
    """To whole numbers, with a scale for each row. They stop at 63, where CTranslate2's own would go on to 127.

    A CPU without VNNI adds two products of a weight and an input (up to 255) in 16 bits, and cuts off what overflows.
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
    these have lost their mean row, which only adds the same to every logit.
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


def _describe(network: Transformer, settings: Settings) -> Any:
    is_t5 = isinstance(network, t5.T5)
    shared = {
        "num_heads": settings.heads,
        "pre_norm": settings.norm == "pre",
        "no_final_norm": not settings.final_norm,
        "activation": specs.Activation[settings.activation.upper().replace("-TANH", "Tanh")],
        "ffn_glu": settings.gated,
        "rotary_dim": 0 if network.rotary and not is_t5 else None,  # 0 means all of a head's features
        "relative_attention_bias": is_t5,
        "rms_norm": is_t5,
    }
    encoder = transformer_spec.TransformerEncoderSpec(settings.encoder_layers, **shared)
    decoder = transformer_spec.TransformerDecoderSpec(
        settings.decoder_layers, alignment_layer=network.alignment_layer, alignment_heads=settings.heads, **shared
    )
    encoder.embeddings[0].weight = _array(network.source_embedding.weight)
    decoder.embeddings.weight = _array(network.target_embedding.weight)
    _linear(decoder.projection, network.output)
    for stack, layers, final_norm in (
        (encoder, network.encoder, network.encoder_norm),
        (decoder, network.decoder, network.decoder_norm),
    ):
        if not network.rotary:
            stack.position_encodings.encodings = _array(network.positions)
        if settings.final_norm:
            _norm(stack.layer_norm, final_norm)
        for spec, layer in zip(stack.layer, layers, strict=True):
            _layer(spec, layer)
    if isinstance(network, t5.T5):
        _describe_t5(network, encoder, decoder)
    return specs.TransformerSpec(encoder, decoder)


def _describe_t5(network: t5.T5, encoder: Any, decoder: Any) -> None:
    decoder.layer_norm.gamma = decoder.layer_norm.gamma * np.float32(network.output_scale)
    for stack, positions in ((encoder, network.encoder_positions), (decoder, network.decoder_positions)):
        stack.scale_embeddings = False
        for layer in stack.layer:
            layer.self_attention.relative_attention_bias = _array(positions.table.weight)
            layer.self_attention.relative_attention_max_distance = np.int32(positions.farthest)
            layer.self_attention.queries_scale = 1.0
    for layer in decoder.layer:
        layer.attention.queries_scale = 1.0


def _layer(spec: Any, layer: Any) -> None:
    attention = layer.self_attention
    _norm(spec.self_attention.layer_norm, layer.around_self.norm)
    _linear(spec.self_attention.linear[0], attention.query, attention.key, attention.value)
    _linear(spec.self_attention.linear[1], attention.out)
    if attention := getattr(layer, "cross_attention", None):
        _norm(spec.attention.layer_norm, layer.around_cross.norm)
        _linear(spec.attention.linear[0], attention.query)
        _linear(spec.attention.linear[1], attention.key, attention.value)
        _linear(spec.attention.linear[2], attention.out)
    _norm(spec.ffn.layer_norm, layer.around_feed.norm)
    _linear(spec.ffn.linear_0, layer.feed_forward.up)
    if layer.feed_forward.gate is not None:
        _linear(spec.ffn.linear_0_noact, layer.feed_forward.gate)
    _linear(spec.ffn.linear_1, layer.feed_forward.out)


def _linear(spec: Any, *fused: nn.Linear) -> None:
    spec.weight = _array(torch.cat([linear.weight for linear in fused]) if len(fused) > 1 else fused[0].weight)
    if fused[0].bias is not None:
        spec.bias = _array(torch.cat([linear.bias for linear in fused]))


def _norm(spec: Any, norm: Any) -> None:
    spec.gamma = _array(norm.weight)
    if isinstance(norm, nn.LayerNorm):
        spec.beta = np.zeros_like(spec.gamma) if norm.bias is None else _array(norm.bias)


def _array(tensor: Tensor) -> np.ndarray:
    return tensor.detach().cpu().numpy()
