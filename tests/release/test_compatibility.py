"""The two promises: programs keep working, and stored models keep opening. See docs/contributing.md."""

import json
import shutil

import pytest
from release.make import HERE, probabilities, surface
from support import cli, metrics

import dragoman
from dragoman.bundle import FORMAT

EXPECTED = {path.parent: json.loads(path.read_bytes()) for path in sorted(HERE.glob("format-*/expected.json"))}
MODELS = {f"{folder.name}/{name}": facts for folder in EXPECTED for name, facts in EXPECTED[folder]["models"].items()}


def _is_optional(required, lines):
    stem = required.removesuffix("required")
    return any(line.startswith((f"{stem}optional", f"{stem}= ")) for line in lines)


def test_the_public_surface_is_as_pinned():
    pinned, now = set(json.loads((HERE / "surface.json").read_bytes())), set(surface())
    now_optional = {line for line in pinned if line.endswith(" required") and _is_optional(line, now)}
    assert not pinned - now - now_optional, "these were released, and must keep working"
    assert not now - pinned, "these are new; if they are meant to last, run: python tests/release/make.py surface"


def test_every_format_has_its_folders():
    assert {folder.name for folder in EXPECTED} == {f"format-{number}" for number in range(1, FORMAT + 1)}


@pytest.mark.parametrize("name", MODELS)
def test_a_stored_model_gives_its_expected_output(name):
    assert probabilities(HERE / name) == pytest.approx(MODELS[name]["probabilities"], rel=1e-3)
    expected = MODELS[name]["translations"]
    for engine in ("torch", None):
        translator = dragoman.load(HERE / name, source="en", target="fr", engine=engine)
        assert translator.translate(expected) == list(expected.values())
        assert "a@example.org" in translator.translate("Write to a@example.org.")


@pytest.mark.parametrize("folder", EXPECTED, ids=lambda folder: folder.name)
def test_a_stored_checkpoint_resumes(folder, tmp_path):
    model, expected = shutil.copytree(folder / "checkpoint", tmp_path / "model"), EXPECTED[folder]["checkpoint"]
    result = cli("train", folder / "checkpoint.tsv", "--from", "en", "--to", "fr", "--out", model, "--resume")
    assert f"Resuming from step {expected['step']}" in result.err
    assert metrics(model)[-1]["valid_loss"] == pytest.approx(expected["valid_loss"], rel=0.01)


@pytest.mark.parametrize("command", [("translate", "Hello."), ("export", "--format", "ct2", "-o", "out")], ids=str)
@pytest.mark.parametrize("file", ["manifest.json", "habits.json", "subwords.model", "ct2/model.bin", "ct2/config.json"])
def test_a_damaged_folder_is_refused(tmp_path, monkeypatch, file, command):
    monkeypatch.chdir(tmp_path)
    model = shutil.copytree(HERE / "format-1" / "transformer", tmp_path / "model")
    data = (model / file).read_bytes()
    (model / file).write_bytes(data[: len(data) // 2])
    result = cli(*command, "-m", model)
    assert (result.status, "damaged" in result.err, result.err.count("\n")) == (2, True, 1)


def test_a_newer_format_is_refused(tmp_path):
    (tmp_path / "manifest.json").write_text(json.dumps({"format": FORMAT + 1}))
    with pytest.raises(dragoman.DragomanError, match="upgrade"):
        dragoman.load(tmp_path)
