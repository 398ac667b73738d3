"""What a conversion must know of the Transformers in `models/`, which it cannot build without torch.

Tests hold each of these against the networks themselves.
"""

import numpy as np

from dragoman.config import Settings
from dragoman.weights import Weights

MAX_POSITIONS = 1024
EPSILONS = {"transformer": 1e-5, "t5": 1e-6}  # of the norms


def require_shapes(weights: Weights, settings: Settings, sizes: tuple[int, int]) -> None:
    """`sizes` are those of the vocabulary."""
    if {name: weight.shape for name, weight in weights.items()} != weight_shapes(settings, *sizes):
        raise ValueError("the weights do not fit the settings")


def weight_shapes(settings: Settings, source_size: int, target_size: int) -> dict[str, tuple[int, ...]]:
    """By name. A tied matrix stands once, under its first name."""
    D, is_t5 = settings.width, settings.architecture == "t5"
    heads_width = settings.heads * (settings.head_width or D // settings.heads)
    attention = dict.fromkeys(("query", "key", "value"), (heads_width, D)) | {"out": (D, heads_width)}
    feed_forward = dict.fromkeys(("up", "gate") if settings.gated else ("up",), (settings.feed_forward, D))
    encoder = {"self_attention": attention, "feed_forward": feed_forward | {"out": (D, settings.feed_forward)}}
    decoder = encoder | {"cross_attention": attention}
    if is_ssru := settings.architecture == "ssru":
        decoder["self_recurrence"] = dict.fromkeys(("candidate", "forget"), (D, D))
        del decoder["self_attention"]
    stacks = {"encoder": (settings.encoder_layers, encoder), "decoder": (settings.decoder_layers, decoder)}

    modules: dict[str, tuple[int, ...]] = {"output": (target_size, D)}  # those that may have a bias
    for stack, (count, sublayers) in stacks.items():
        for layer in (f"{stack}.{index}" for index in range(count)):
            for sublayer, matrices in sublayers.items():
                modules |= {f"{layer}.{sublayer}.{name}": shape for name, shape in matrices.items()}
                modules[f"{layer}.around_{sublayer.partition('_')[0]}.norm"] = (D,)
        if settings.final_norm or is_t5:
            modules[f"{stack}_norm"] = (D,)
    shapes = {f"{name}.weight": shape for name, shape in modules.items()}
    shapes["source_embedding.weight"] = source_size, D
    if settings.tie_embeddings or is_ssru:
        del shapes["output.weight"]
    if not (settings.tie_embeddings or is_t5):
        shapes["target_embedding.weight"] = target_size, D
    if is_t5:
        shapes |= {f"{stack}_positions.table.weight": (settings.position_buckets, settings.heads) for stack in stacks}
    elif settings.bias:
        shapes |= {f"{name}.bias": shape[:1] for name, shape in modules.items() if not name.endswith("candidate")}
    return shapes


def sinusoids(settings: Settings) -> np.ndarray:
    """(positions, D): what is added to the token at each position."""
    D, positions = settings.width, np.arange(MAX_POSITIONS)
    if settings.positions in ("sinusoidal-fairseq", "sinusoidal-marian"):
        angle = np.outer(positions + 2 * (settings.positions == "sinusoidal-fairseq"), np.logspace(0, -4, D // 2))
    else:
        angle = np.outer(positions, 10000 ** (-np.arange(0, D, 2) / D))
    table = np.stack([np.sin(angle), np.cos(angle)], axis=2 if settings.positions == "sinusoidal" else 1)
    return table.reshape(MAX_POSITIONS, D).astype(np.float32)


def alignment_layer(settings: Settings) -> int:
    """The decoder's layer whose attention is shown."""
    return settings.decoder_layers - 1 - (settings.decoder_layers > 2)
