import shutil

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import TOY_PAIRS, cli, metrics, weights, write_pairs

import dragoman
from dragoman.bundle import Bundle
from dragoman.tokenizers.growth import grow
from dragoman.training import comparison

# The toy language, with a word of its own for a cat, in letters that the base has never seen.
DIALECT = [(source, target.replace("chat", "ŋaŋa")) for source, target in TOY_PAIRS if " cat" in source][:150]
CYRILLIC = str.maketrans("abcdefghijlmnoprstuv", "абцдефгхийлмнопрстув")
CIPHER = [(source, target.lower().translate(CYRILLIC)) for source, target in TOY_PAIRS[:300]]


def contents(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def tune(base, tmp_path, pairs, *flags, to="fr", out="tuned"):
    corpus = write_pairs(tmp_path / "pairs.tsv", pairs)
    return cli("train", corpus, "--from", "en", "--to", to, "--out", tmp_path / out, "--base", base, *flags)


def test_fine_tuning_learns_unseen_letters_and_leaves_the_base_alone(toy, tmp_path):
    before = contents(toy)
    result = tune(
        toy,
        tmp_path,
        DIALECT,
        "--steps",
        120,
        "--set",
        "batch_tokens=300",
        "--set",
        "dropout=0",
        "--set",
        "learning_rate=0.007",
    )
    assert result.status == 0
    assert "Validation before: BLEU" in result.err
    assert "ŋaŋa" in dragoman.load(tmp_path / "tuned").translate("The cat sees a dog.")
    assert Bundle.open(tmp_path / "tuned").vocabulary.source.pieces == Bundle.open(toy).vocabulary.source.pieces
    assert contents(toy) == before
    assert not (tmp_path / "tuned" / "training" / "base").exists()


def test_a_run_that_only_does_harm_ends_as_the_base(toy, tmp_path):
    assert tune(toy, tmp_path, TOY_PAIRS[:100], "--steps", 4, "--set", "learning_rate=1").status == 0
    assert metrics(tmp_path / "tuned")[-1]["kept_steps"] == [0]
    assert weights(tmp_path / "tuned") == weights(toy)
    assert cli("report", tmp_path / "tuned").status == 0


def test_a_lower_loss_with_a_lower_bleu_also_ends_as_the_base(toy, tmp_path, monkeypatch):
    scores = iter([50.0, 49.0])
    monkeypatch.setattr(comparison, "score_sample", lambda *_, **__: {"bleu": next(scores), "chrf": 0, "sentences": 5})
    assert "no gain" in tune(toy, tmp_path, DIALECT, "--steps", 6).err
    ours, base = contents(tmp_path / "tuned"), contents(toy)
    assert all(ours[path] == base[path] for path in base if path.name in ("weights.safetensors", "model.bin"))
    assert Bundle.open(tmp_path / "tuned").source_orthography == Bundle.open(toy).source_orthography
    assert metrics(tmp_path / "tuned")[-1]["kept_steps"] == [0]


def test_a_base_with_hardly_any_bleu_is_judged_by_chrf(toy, tmp_path, monkeypatch):
    scores = iter([{"bleu": 0.4, "chrf": 9, "sentences": 5}, {"bleu": 0.3, "chrf": 21, "sentences": 5}])
    monkeypatch.setattr(comparison, "score_sample", lambda *_, **__: next(scores))
    result = tune(toy, tmp_path, DIALECT, "--steps", 1)
    assert (result.status, "no gain" in result.err) == (0, False)


@pytest.mark.parametrize("kind", ["taught", "recurrent", "words"])
def test_transfer_extends_the_vocabulary_where_it_fits_badly(untrained, tmp_path, kind):
    assert tune(untrained[kind], tmp_path, CIPHER, "--steps", 2, to="ru").status == 0
    old, new = (Bundle.open(model).vocabulary.target for model in (untrained[kind], tmp_path / "tuned"))
    assert new.pieces[: len(old.pieces)] == old.pieces
    assert "▁цхат" in new.pieces
    assert dragoman.load(tmp_path / "tuned").target_lang == "ru"


@given(st.text("abcéдом猫 ", max_size=30).map(lambda text: " ".join(text.split())))
def test_a_grown_vocabulary_still_spells_any_text(untrained, text):
    old = Bundle.open(untrained["taught"]).vocabulary
    grown = grow(old, [("a", text)] * 6, ("en", "xx"), (False, True), 48).target
    assert grown.decode(grown.encode([text])[0]) == text
    assert len(grown.encode([text])[0]) <= len(old.target.encode([text])[0])


def test_the_base_cannot_be_reshaped_or_overwritten(toy, tmp_path):
    assert "keeps its shape" in tune(toy, tmp_path, DIALECT, "--set", "width=48").err
    base = shutil.copytree(toy, tmp_path / "base")
    for out in ("base", "base/inside"):
        assert "would change the --base" in tune(base, tmp_path, DIALECT, "--overwrite", out=out).err
    assert contents(base) == contents(toy)
