"""From a folder or the hub into the cache, once, and safely."""

import json
import shutil
import subprocess
import sys

import pytest
import torch
from support import ROOT, cli, command

import dragoman
from dragoman.api import importing
from dragoman.api.finding import open_model


def test_it_is_converted_once_shows_its_licence_and_then_needs_no_torch(save_marian, cache):
    folder, *_ = save_marian()
    first = cli("translate", "-m", folder, "Write to a@example.org by 12:30.")
    assert first.status == 0
    assert "licence: cc-by-4.0" in first.err
    assert "a@example.org" in first.out
    script = f"import sys, dragoman; dragoman.load({str(folder)!r}).translate('Hi.'); assert 'torch' not in sys.modules"
    subprocess.run([sys.executable, "-c", script], check=True)
    assert len(list((cache / "models").glob("opus*"))) == 1


def test_two_processes_share_one_conversion_and_a_killed_one_is_cleared_away(save_t5, cache):
    folder, *_ = save_t5()
    converted = open_model(str(folder)).folder
    converted.rename(converted.with_name(f".{converted.name}.partial"))
    both = [subprocess.Popen(command("translate", "-m", folder, "--to", code, "Hi.")) for code in ("de", "fr")]
    assert [process.wait() for process in both] == [0, 0]
    assert [path for path in (cache / "models").iterdir() if path.is_dir()] == [converted]


def test_the_parts_of_killed_downloads_are_cleared_away_and_whole_files_are_kept(save_t5):
    killed = importing._folder("Owner/other", "Owner/other")
    (blobs := importing._downloads(killed) / "blobs").mkdir(parents=True)
    importing._beside(killed, "partial").mkdir()
    for name in ("whole", "part.1a2b.incomplete"):
        (blobs / name).touch()
    open_model(str(save_t5().folder))
    assert ([path.name for path in blobs.iterdir()], importing._beside(killed, "partial").exists()) == (
        ["whole"],
        False,
    )


def test_a_gated_model_is_not_called_missing(hub):
    hub.gated.add("Owner/model")
    with pytest.raises(dragoman.DragomanError, match=r"accept its terms.*huggingface.co/Owner/model.*HF_TOKEN"):
        dragoman.load("hf:Owner/model")


def test_what_the_last_release_converted_serves_on_without_the_network(hub):
    name = "Helsinki-NLP/opus-mt-en-fr"
    shutil.copytree(ROOT / "tests/release/format-1/opus-mt", importing._folder(name, name, conversion=1))
    assert dragoman.load(source="en", target="fr").model == f"hf:{name}"
    assert hub.asked == []


@pytest.mark.parametrize("name", ["hf:", "hf:opus-mt-en-fr", "hf:../../etc", "hf:a/b/c"])
def test_a_malformed_name_is_refused(name):
    with pytest.raises(dragoman.DragomanError, match="write it like"):
        dragoman.load(name)


class Surprise:
    def __reduce__(self):
        return print, ("code was run",)


def test_sharded_and_pickled_weights_load_but_pickled_code_does_not(save_marian, capsys):
    folder, theirs, _ = save_marian()
    expected = (open_model(str(folder)).folder / "weights.safetensors").read_bytes()
    (folder / "model.safetensors").unlink()
    theirs.save_pretrained(folder, max_shard_size="50KB")
    assert (open_model(str(folder)).folder / "weights.safetensors").read_bytes() == expected
    (folder / "model.safetensors.index.json").unlink()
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
        ("config.json", json.dumps({"model_type": "bert"}), "is a bert model"),
    ]:
        (folder / file).write_text(content)
        with pytest.raises(dragoman.DragomanError, match=message):
            open_model(str(folder))
    assert not any(path.is_dir() for path in (cache / "models").iterdir())
