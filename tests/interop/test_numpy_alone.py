"""What a conversion does without torch, held against torch."""

import pickle

import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from safetensors.torch import save_file

import dragoman
from dragoman import models
from dragoman.api.finding import open_model
from dragoman.config import Settings
from dragoman.interop import network
from dragoman.interop.pickled import PickledCodeError, read_pickled
from dragoman.models import t5, transformer
from dragoman.weights import read_weights

SWITCHES = dict.fromkeys(("gated", "bias", "final_norm", "tie_embeddings"), st.booleans())
SHAPES = st.fixed_dictionaries(
    SWITCHES
    | {
        "architecture": st.sampled_from(["transformer", "t5"]),
        "positions": st.sampled_from(["sinusoidal", "sinusoidal-halves", "sinusoidal-fairseq", "sinusoidal-marian"]),
        "head_width": st.sampled_from([None, 6]),
        "decoder_layers": st.integers(1, 3),
    }
)


@settings(max_examples=30)
@given(SHAPES)
def test_the_description_is_that_of_the_networks(shape):
    own = Settings.model_construct(width=8, heads=2, feed_forward=12, encoder_layers=1, **shape)
    sizes = (9, 9) if own.tie_embeddings or own.architecture == "t5" else (9, 11)
    built = models.build(own, *sizes)
    assert network.weight_shapes(own, *sizes) == {name: weight.shape for name, weight in built.named_parameters()}
    assert network.alignment_layer(own) == built.alignment_layer
    assert network.EPSILONS[own.architecture] == built.encoder[0].around_self.norm.eps
    np.testing.assert_allclose(network.sinusoids(own), transformer.position_table(own), atol=1e-7)
    assert (network.MAX_POSITIONS, network.EPSILONS["t5"]) == (transformer.MAX_POSITIONS, t5.EPSILON)


SAVERS = {
    "safetensors": (lambda stored, path: save_file({k: v.contiguous().clone() for k, v in stored.items()}, path)),
    "archive": torch.save,
    "before torch 1.6": lambda stored, path: torch.save(stored, path, _use_new_zipfile_serialization=False),
}


def tensors(kind):
    table = torch.randn(5, 3, generator=torch.Generator().manual_seed(0)).to(kind)
    views = {"table": table, "tied": table, "turned": table.T, "part": table[2:, 1:]}
    return views | {"learnt": torch.nn.Parameter(table[0] * 2), "ids": torch.arange(3), "one": torch.tensor(0.5)}


@pytest.mark.parametrize("layout", SAVERS)
@pytest.mark.parametrize("kind", [torch.float32, torch.float16, torch.bfloat16, torch.float64])
def test_every_layout_and_precision_is_read_as_torch_reads_it(tmp_path, layout, kind):
    SAVERS[layout](stored := tensors(kind), tmp_path / "weights")
    read = (read_weights if layout == "safetensors" else read_pickled)(tmp_path / "weights")
    assert {name: (a.dtype, a.tolist()) for name, a in read.items()} == {
        name: (np.float32, tensor.float().tolist()) for name, tensor in stored.items()
    }


@pytest.mark.parametrize("layout", SAVERS)
def test_weights_that_are_cut_short_or_lack_a_layer_are_called_damaged(save_marian, layout):
    folder, theirs, _ = save_marian()
    (folder / "model.safetensors").unlink()
    path = folder / ("model.safetensors" if layout == "safetensors" else "pytorch_model.bin")
    SAVERS[layout](theirs.state_dict(), path)
    whole = path.read_bytes()
    SAVERS[layout]({name: weight for name, weight in theirs.state_dict().items() if "1.fc2" not in name}, path)
    for data in (path.read_bytes(), whole[:-40], whole[:700], whole[:1], b"", b"version https://git-lfs"):
        path.write_bytes(data)
        with pytest.raises(dragoman.DragomanError, match="is damaged"):
            open_model(str(folder))


def test_an_old_pickle_may_name_no_function_either(tmp_path):
    (tmp_path / "weights").write_bytes(pickle.dumps(print))
    with pytest.raises(PickledCodeError):
        read_pickled(tmp_path / "weights")
