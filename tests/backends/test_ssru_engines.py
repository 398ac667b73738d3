"""The engines for the shape of Firefox's models: NumPy held against torch, and what fxtranslate leaves to it."""

import os
import shutil

import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from interop.mozilla import STORED

import dragoman
from dragoman import models
from dragoman.bundle import WEIGHTS, Bundle
from dragoman.config import SSRU_LAYOUT, Settings
from dragoman.engines import open_engine
from dragoman.engines.base import ranked
from dragoman.engines.ssru import passes
from dragoman.engines.ssru.network import Network
from dragoman.engines.torch_engine import TorchEngine
from dragoman.errors import ModelError
from dragoman.tokenizers import END, Prompt

V = 9
tokens = st.lists(st.integers(END + 1, V - 1), min_size=1, max_size=5)


@pytest.fixture(scope="module", params=[True, False], ids=["one table", "two tables"])
def twins(request):
    torch.manual_seed(0)
    shape = {"width": 8, "heads": 2, "feed_forward": 12, "encoder_layers": 2, "tie_embeddings": request.param}
    own = Settings.model_construct(architecture="ssru", **SSRU_LAYOUT, **shape)
    built = models.build(own, V, V).eval()
    for weight in built.parameters():
        torch.nn.init.normal_(weight, std=0.7)
    weights = {name: weight.numpy() for name, weight in models.get_weights(built).items()}
    return Network(weights, own), TorchEngine(built, torch.device("cpu"), 1.0, Prompt())


@pytest.fixture(scope="module")
def translator():
    return dragoman.load(STORED, glossary={"dog": "toutou"}, threads=2)


@settings(max_examples=8)
@given(st.lists(st.tuples(tokens, tokens), min_size=1, max_size=3), st.sampled_from([1, 3]))
def test_numpy_scores_attends_and_searches_as_torch_does(twins, pairs, beam):
    (network, engine), (sources, targets) = twins, zip(*pairs, strict=True)
    for name in ("score", "attend"):
        for ours, theirs in zip(
            getattr(passes, name)(network, pairs), getattr(engine, name)(sources, targets), strict=True
        ):
            np.testing.assert_allclose(ours, theirs, atol=1e-4)
    never, limits = Prompt().never_written, [len(target) + 3 for target in targets]
    found = passes.search(network, list(map(passes.Task, sources, limits)), beam, never)
    for ours, theirs in zip(found, engine.search(sources, limits, beam), strict=True):
        assert [own.tokens for own in ranked(ours, beam, 1.0)] == [own.tokens for own in theirs]
    led = passes.search(network, list(map(passes.Task, sources, limits, targets)), beam, never)
    assert all(own[: len(target)] == target for some, target in zip(led, targets, strict=True) for own, _ in some)
    listed = [passes.Task(source, 4, (), np.array(target)) for source, target in pairs]
    for some, target in zip(passes.search(network, listed, beam, never), targets, strict=True):
        assert {token for own, _ in some for token in own} <= set(target)


def test_tags_terms_and_confidence_work(translator):
    tagged, with_term, strange = translator.translate(
        ["We see a <b>bird</b>.", "The cat sees a dog.", "Quux zap fnord."]
    )
    assert ("<b>oiseau</b>" in tagged, "toutou" in with_term) == (True, True)
    assert strange.confidence < tagged.confidence and strange.score < tagged.score < 0


def test_a_long_sentence_is_cut_at_its_clauses_and_loses_none(translator):
    found = translator.translate(", ".join(["we see a bird"] * 79 + ["the cat sees a house"]) + ".")
    assert found.count("oiseau") >= 79 and "maison" in found[-40:]
    assert any("parts" in warning for warning in found.warnings)


def test_bytes_become_letters_and_what_fxtranslate_broke_off_is_written_again(monkeypatch):
    pytest.importorskip("fxtranslate")
    bundle = Bundle.open(STORED)
    engine, subwords = open_engine([bundle], None, "cpu", 1), bundle.vocabulary.source
    sources, ask = subwords.encode(["We see a bird."] * 2), engine._pool.map
    ((whole,),) = open_engine([bundle], "torch", "cpu", 1).search(sources[:1], [20], 1)
    monkeypatch.setattr(
        engine._pool, "map", lambda *order: [["<0xC5><0x99>", ""]] if "translate" in order else ask(*order)
    )
    (spelt,), (finished,) = engine.search(sources, [20, 20], 1)
    assert (subwords.decode(spelt.tokens), finished.tokens) == ("ř", whole.tokens)

    monkeypatch.setattr("dragoman.engines.ssru.engine.NEARLY", 0.1)  # Two tokens now look like fxtranslate's limit.
    opening = subwords.decode(whole.tokens[:2])
    monkeypatch.setattr(engine._pool, "map", lambda *order: [[opening]] if "translate" in order else ask(*order))
    assert engine.search(sources[:1], [20], 1)[0][0].tokens == whole.tokens


def test_an_ended_worker_or_changed_weights_get_an_error(tmp_path):
    model = shutil.copytree(STORED, tmp_path / "model")
    engine = open_engine([Bundle.open(model)], None, "cpu", 1)
    (first,) = engine.search([[300]], [9], 1)
    engine._pool._idle[0]._process.kill()
    with pytest.raises(ModelError, match="was ended"):
        engine.search([[300]], [9], 1)
    assert engine.search([[300]], [9], 1)[0][0].tokens == first[0].tokens
    os.utime(model / WEIGHTS, (0, 0))
    with pytest.raises(ModelError, match="was changed or removed"):
        engine.score([[300]], [[300]])
