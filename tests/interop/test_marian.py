import json
import shutil
import subprocess
import sys

import pytest
import torch
from support import TOY_PAIRS, cli, write_pairs

import dragoman
from dragoman.api.finding import open_model
from dragoman.engines import open_engine
from dragoman.engines.torch_engine import load_network
from dragoman.models.layers import pad
from dragoman.tokenizers import END, START, UNKNOWN

SOURCES = [source for source, _ in TOY_PAIRS[:5]] + ["Ｗide ﬁsh, Ω and ½."]
TARGETS = [target for _, target in TOY_PAIRS[:6]]


@pytest.mark.parametrize(
    "kind", [{}, {"scale_embedding": False, "activation_function": "gelu"}, {"separate": True}], ids=str
)
def test_tokens_logits_and_greedy_output_are_those_of_transformers(save_marian, kind):
    folder, theirs, tokenizer = save_marian(**kind)
    bundle = open_model(str(folder))
    source, target = bundle.vocabulary.source, bundle.vocabulary.target
    sources, targets = source.encode(SOURCES), target.encode(TARGETS)
    for text, ids in zip(SOURCES, sources, strict=True):
        assert [tokenizer.encoder[source.pieces[token]] for token in [*ids, END]] == tokenizer(text).input_ids

    their_ids = tokenizer.target_encoder if kind.get("separate") else tokenizer.encoder
    rows = [their_ids.get(piece, their_ids["<pad>"]) for piece in target.pieces]
    batch = tokenizer(SOURCES, text_target=TARGETS, padding=True, return_tensors="pt")
    network = load_network(bundle)
    with torch.no_grad():
        expected = theirs(**batch).logits[..., rows]
        logits = network.output(network(pad([[*ids, END] for ids in sources]), pad([[START, *ids] for ids in targets])))
    real = batch["labels"] != tokenizer.pad_token_id
    torch.testing.assert_close(logits[real][:, 1:], expected[real][:, 1:], atol=1e-4, rtol=0)

    del batch["labels"]
    banned = [[rows[START]], [rows[UNKNOWN]]]
    written = theirs.generate(**batch, num_beams=1, max_new_tokens=12, min_new_tokens=1, bad_words_ids=banned)
    found = open_engine([bundle], "torch", "cpu", None).search(sources, [12] * len(sources), 1)
    for their_row, (best, *_) in zip(written.tolist(), found, strict=True):
        assert [rows[token] for token in best.tokens] == [id for id in their_row if id not in (rows[START], rows[END])]


def test_it_is_converted_once_shows_its_licence_and_then_needs_no_torch(save_marian, cache):
    folder, *_ = save_marian()
    first = cli("translate", "-m", folder, "Write to a@example.org by 12:30.")
    assert first.status == 0
    assert "licence: cc-by-4.0" in first.err
    assert "a@example.org" in first.out
    script = f"import sys, dragoman; dragoman.load({str(folder)!r}).translate('Hi.'); assert 'torch' not in sys.modules"
    subprocess.run([sys.executable, "-c", script], check=True)
    assert len(list((cache / "models").glob("opus*"))) == 1


def test_a_name_on_the_hub_is_downloaded_only_the_first_time(save_marian, monkeypatch):
    from huggingface_hub import errors

    folder, *_ = save_marian()
    (folder / "README.md").unlink()
    asked = []

    def download(repository, file):
        asked.append(repository)
        if not (folder / file).exists():
            raise errors.RemoteEntryNotFoundError.__new__(errors.RemoteEntryNotFoundError)
        return folder / file

    monkeypatch.setattr("huggingface_hub.hf_hub_download", download)
    assert open_model("hf:Owner/opus-mt-en-fr").manifest.credit == "Owner/opus-mt-en-fr, licence: not stated"
    assert set(asked) == {"Owner/opus-mt-en-fr"}
    shutil.rmtree(folder)
    assert dragoman.load("hf:Owner/opus-mt-en-fr").target_lang == "fr"


@pytest.mark.parametrize("name", ["hf:", "hf:opus-mt-en-fr", "hf:../../etc", "hf:a/b/c"])
def test_a_malformed_name_is_refused(name):
    with pytest.raises(dragoman.DragomanError, match="write it like"):
        dragoman.load(name)


class Surprise:
    def __reduce__(self):
        return print, ("code was run",)


def test_pickled_weights_load_but_pickled_code_does_not(save_marian, capsys):
    folder, theirs, _ = save_marian()
    expected = (open_model(str(folder)).folder / "weights.safetensors").read_bytes()
    (folder / "model.safetensors").unlink()
    torch.save(theirs.state_dict(), folder / "pytorch_model.bin")
    assert (open_model(str(folder)).folder / "weights.safetensors").read_bytes() == expected
    torch.save({"weight": Surprise()}, folder / "pytorch_model.bin")
    with pytest.raises(dragoman.DragomanError, match="more than tensors"):
        open_model(str(folder))
    assert "code was run" not in capsys.readouterr().out


def test_a_damaged_or_foreign_folder_is_refused_and_leaves_nothing(save_marian, cache):
    folder, *_ = save_marian()
    for file, content, message in [
        ("model.safetensors", "torn", "damaged"),
        ("source.spm", "torn", "damaged"),
        ("vocab.json", "[]", "damaged"),
        ("config.json", json.dumps({"model_type": "t5"}), "is a t5 model"),
    ]:
        (folder / file).write_text(content)
        with pytest.raises(dragoman.DragomanError, match=message):
            open_model(str(folder))
    assert not any(path.is_dir() for path in (cache / "models").iterdir())


def test_a_model_of_several_targets_needs_one_chosen(save_marian):
    folder, _, tokenizer = save_marian(codes=[">>fra<<", ">>spa<<"])
    with pytest.raises(dragoman.DragomanError, match="one of fra spa"):
        open_model(str(folder))
    source = open_model(f"{folder}:en:es").vocabulary.source
    assert [source.pieces[token] for token in source.encode(SOURCES)[0]] == tokenizer.tokenize(f">>spa<< {SOURCES[0]}")


def test_it_serves_as_base_and_teacher_and_learns_characters_that_it_lacks(save_marian, tmp_path):
    folder, *_ = save_marian()
    corpus = write_pairs(tmp_path / "pairs.tsv", [(source, f"ŋ {target}") for source, target in TOY_PAIRS[:60]])
    model = dragoman.train(corpus, "en", "fr", tmp_path / "m", steps=3, base=folder, teacher=folder, quiet=True)
    tuned = open_model(str(model))
    assert tuned.vocabulary.target.decode(tuned.vocabulary.target.encode(["ŋ le chat"])[0]) == "ŋ le chat"
    assert "cc-by-4.0" in tuned.manifest.credit
    assert cli("export", "-m", model, "--format", "ct2", "-o", tmp_path / "out").status == 0
