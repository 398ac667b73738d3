"""Our Transformer, written out as a CTranslate2 model."""

import shutil
from pathlib import Path
from typing import Any

import numpy as np
import torch
from ctranslate2 import specs
from ctranslate2.specs import model_spec, transformer_spec
from torch import Tensor, nn

from dragoman.bundle import Bundle
from dragoman.config import Settings
from dragoman.models.transformer import Transformer


def can_convert(settings: Settings) -> bool:
    # CTranslate2 reads a final norm as the sign of a pre-norm model, so it cannot have one after post-norm layers.
    return settings.architecture == "transformer" and not (settings.norm == "post" and settings.final_norm)


def convert(network: Transformer, bundle: Bundle, folder: Path, quantized: bool = True) -> None:
    """The folder appears whole or not at all."""
    spec = _describe(network, bundle.settings)
    spec.register_source_vocabulary(bundle.vocabulary.source.pieces)
    spec.register_target_vocabulary(bundle.vocabulary.target.pieces)
    spec.config.add_source_eos = True
    spec.config.layer_norm_epsilon = 1e-5
    spec.validate()
    spec.optimize()  # Tied matrices now stand once, and elsewhere by name.
    if quantized:
        model_spec.visit_spec(spec, _quantize)
    partial = folder.with_name(f".{folder.name}.partial")
    try:
        partial.mkdir(exist_ok=True)
        spec.save(str(partial))
        partial.rename(folder)
    finally:
        shutil.rmtree(partial, ignore_errors=True)


def _quantize(spec: Any, name: str, value: Any) -> None:
    """To whole numbers, with a scale for each row. They stop at 63, where CTranslate2's own would go on to 127.

    A CPU without VNNI adds two products of a weight and an input (up to 255) in 16 bits, and cuts off what overflows.
    """
    if name.endswith("/weight") and not isinstance(value, str):
        scale = (63 / np.abs(value.numpy()).max(1).clip(1e-9)).astype(np.float32)
        spec.weight = model_spec.NumpyVariable(np.rint(value.numpy() * scale[:, None]).astype(np.int8))
        spec.weight_scale = model_spec.NumpyVariable(scale)


def _describe(network: Transformer, settings: Settings) -> Any:
    shared = {
        "num_heads": settings.heads,
        "pre_norm": settings.norm == "pre",
        "no_final_norm": not settings.final_norm,
        "activation": specs.Activation[settings.activation.upper()],
        "ffn_glu": settings.gated,
        "rotary_dim": 0 if network.rotary else None,  # 0 means all of a head's features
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
    return specs.TransformerSpec(encoder, decoder)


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
    spec.weight = _array(torch.cat([linear.weight for linear in fused]))
    if fused[0].bias is not None:
        spec.bias = _array(torch.cat([linear.bias for linear in fused]))


def _norm(spec: Any, norm: Any) -> None:
    spec.gamma = _array(norm.weight)
    spec.beta = np.zeros_like(spec.gamma) if norm.bias is None else _array(norm.bias)


def _array(tensor: Tensor) -> np.ndarray:
    return tensor.detach().cpu().numpy()
