"""What holds for every family in the table, with small random weights."""

import shutil
import signal
import subprocess
import sys

import pytest
import torch
from interop.comparing import assert_same_as_transformers
from interop.random_models import save_m2m100, save_marian, save_t5
from support import TOY_PAIRS, cli, write_pairs

import dragoman
from dragoman.api.finding import open_model
from dragoman.engines import open_engine
from dragoman.engines.torch_engine import load_network
from dragoman.interop import ct2
from dragoman.interop.families import FAMILIES
from dragoman.training import comparison

SOURCES = [source for source, _ in TOY_PAIRS[:5]] + ["Ｗide ﬁsh, Ω and ½."]
TARGETS = [target for _, target in TOY_PAIRS[:6]]
VARIETIES = {
    "marian": [
        (save_marian, {}),
        (save_marian, {"scale_embedding": False, "activation_function": "gelu"}),
        (save_marian, {"separate": True, "codes": [">>fra<<", ">>spa<<"]}),
    ],
    "t5": [
        (save_t5, {}),
        (save_t5, {"feed_forward_proj": "gated-gelu", "tie_word_embeddings": False, "tags": ["<2fr>", "<2de>"]}),
    ],
    "m2m_100": [(save_m2m100, {}), (save_m2m100, {"nllb": True})],
}


@pytest.fixture(
    params=[variety for family in FAMILIES for variety in VARIETIES[family]],
    ids=lambda variety: "-".join([variety[0].__name__, *variety[1]]),
)
def saved(request, tmp_path):
    return request.param[0](tmp_path, **request.param[1])


def test_tokens_logits_and_greedy_output_are_those_of_transformers(saved):
    bundle = open_model(str(saved.folder)).for_pair("en", "fr")
    assert_same_as_transformers(bundle, saved.model, saved.tokenizer, SOURCES, TARGETS)


def test_both_engines_rank_score_and_attend_alike(saved):
    bundle = open_model(str(saved.folder)).for_pair("en", "fr")
    sources, targets = bundle.vocabulary.source.encode(SOURCES), bundle.vocabulary.target.encode(TARGETS)
    slow, rounded = (open_engine([bundle], name, "cpu", 1) for name in ("torch", "ct2"))
    for exact, near in zip(slow.score(sources, targets), rounded.score(sources, targets), strict=True):
        assert sum(near) == pytest.approx(sum(exact), rel=0.05)

    shutil.rmtree(bundle.folder / "ct2")
    ct2.write_model(bundle, quantized=False)
    fast = open_engine([bundle], "ct2", "cpu", 1)
    for first, second in zip(*(engine.search(sources, [8] * 6, 3) for engine in (fast, slow)), strict=True):
        assert [tokens for tokens, _ in first] == [tokens for tokens, _ in second]
        assert [score for _, score in first] == pytest.approx([score for _, score in second], abs=1e-3)
    for ask in ("score", "attend"):
        for first, second in zip(*(getattr(engine, ask)(sources, targets) for engine in (fast, slow)), strict=True):
            torch.testing.assert_close(torch.tensor(first), torch.tensor(second), atol=1e-3, rtol=0)


def test_the_guarantees_hold_however_it_translates(saved):
    spans = ["a@example.org", "12:30", "{name}", "😀", "Łukasz"]
    translator = dragoman.load(saved.folder, source="en", target="fr", glossary={"cat": "matou"})
    output = translator.translate("Write to {} by {}, {} {} and the cat of {}.".format(*spans), beam=2)
    assert [output.count(span) for span in [*spans, "matou"]] == [1] * 6


@pytest.mark.parametrize(
    ("saved", "rank"),
    [(variety, "none" if number == 1 else 4) for own in VARIETIES.values() for number, variety in enumerate(own)],
    indirect=["saved"],
)
def test_a_fine_tuned_model_goes_back_into_transformers(saved, tmp_path, monkeypatch, rank):
    from transformers import AutoModelForSeq2SeqLM, AutoTokenizer

    monkeypatch.setattr(comparison, "score_sample", lambda *_, **__: {"bleu": 0, "chrf": 0, "sentences": 5})
    monkeypatch.setattr("dragoman.training.packaging.write_report", lambda *_, **__: tmp_path)
    corpus = write_pairs(tmp_path / "pairs.tsv", [(source, f"ŋ {target}") for source, target in TOY_PAIRS[:60]])
    own = {"rank": rank, "learning_rate": 0.003, "keep_by": "loss"}
    dragoman.train(corpus, "en", "fr", tmp_path / "m", steps=6, base=saved.folder, settings=own, quiet=True)
    tuned, base = open_model(str(tmp_path / "m")), open_model(str(saved.folder))
    assert tuned.vocabulary.target.decode(tuned.vocabulary.target.encode(["ŋ le chat"])[0]) == "ŋ le chat"
    assert "cc-by-4.0" in tuned.manifest.credit
    assert not torch.equal(*(load_network(bundle).encoder[0].feed_forward.up.weight for bundle in (tuned, base)))

    assert cli("export", "-m", tmp_path / "m", "--format", "hf", "-o", tmp_path / "out").status == 0
    theirs, tokenizer = (kind.from_pretrained(tmp_path / "out") for kind in (AutoModelForSeq2SeqLM, AutoTokenizer))
    targets = [f"ŋ {target}" for target in TARGETS]
    assert_same_as_transformers(tuned, theirs.eval(), tokenizer, ["ŋ cat", *SOURCES[1:]], targets)
    again = open_model(str(tmp_path / "out")).for_pair("en", "fr")
    assert again.direction == tuned.direction
    assert_same_as_transformers(again, theirs, tokenizer, SOURCES, targets)


@pytest.mark.parametrize("save", [save_t5, save_m2m100])
def test_an_export_for_ctranslate2_asks_for_its_direction(save, tmp_path):
    folder, flags = save(tmp_path).folder, ("--from", "en", "--to", "fr")
    assert "give --" in cli("export", "-m", folder, "--format", "ct2", "-o", tmp_path / "out").err
    assert cli("export", "-m", folder, *flags, "--format", "ct2", "-o", tmp_path / "out").status == 0
    example = [sys.executable, tmp_path / "out" / "example.py", SOURCES[0]]
    assert subprocess.run(example, capture_output=True, encoding="utf-8", check=True).stdout.count("\n") == 1
    bundle = open_model(str(folder)).for_pair("en", "fr")
    assert repr([bundle.vocabulary.source.pieces[token] for token in bundle.prompt.source]) in example[1].read_text(
        "utf-8"
    )


def test_a_low_rank_run_resumes_exactly_and_translates_when_stopped(save_t5, tmp_path, monkeypatch):
    from dragoman.training.fitting import TrainingLoop

    corpus, folder = write_pairs(tmp_path / "pairs.tsv", TOY_PAIRS[:60]), save_t5().folder
    monkeypatch.setattr(comparison, "score_sample", lambda *_, **__: {"bleu": 0, "chrf": 0, "sentences": 5})
    options = {"steps": 6, "base": folder, "quiet": True, "resume": True}
    whole = dragoman.train(corpus, "en", "fr", tmp_path / "whole", **options)
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(
            TrainingLoop, "_checkpoint_is_due", lambda loop: loop.at.step == 3 and signal.raise_signal(signal.SIGINT)
        )
        dragoman.train(corpus, "en", "fr", tmp_path / "broken", **options)
    number, address = dragoman.load(tmp_path / "broken").translate(["I see 12 cats.", "Ask a@example.org."], beam=1)
    assert number.count("12") == 1 or any("12" in warning for warning in number.warnings)
    assert address.count("a@example.org") == 1
    broken = dragoman.train(corpus, "en", "fr", tmp_path / "broken", **options)
    assert (broken / "weights.safetensors").read_bytes() == (whole / "weights.safetensors").read_bytes()


def test_it_can_teach(save_t5, tmp_path):
    corpus, folder = write_pairs(tmp_path / "pairs.tsv", TOY_PAIRS[:30]), save_t5().folder
    flags = "--out", tmp_path / "m", "--teacher", folder, "--steps", 2, "--from", "en"
    assert "the --teacher translates en to de fr" in cli("train", corpus, *flags, "--to", "es").err
    assert "The teacher translated" in cli("train", corpus, *flags, "--to", "fr").err


def test_only_a_published_family_can_be_written_for_transformers(tmp_path):
    result = cli("export", "-m", "en-fr", "--format", "hf", "-o", tmp_path / "out")
    assert (result.status, "--format ct2" in result.err, (tmp_path / "out").exists()) == (2, True, False)
