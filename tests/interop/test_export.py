import json
import re
import subprocess
import sys
import zipfile

import numpy as np
import onnx
import pytest
from onnx.reference import ReferenceEvaluator
from support import TOY_PAIRS, cli

import dragoman
from dragoman.interop.splitter import build_splitter

SOURCES = [source for source, _ in TOY_PAIRS[:60] if re.fullmatch("(The|A|We|He|She|I) [a-z ]+[.]", source)]


def test_plain_ctranslate2_gives_the_output_of_our_engine(toy, tmp_path):
    assert cli("export", "-m", toy, "--format", "ct2", "-o", tmp_path / "new" / "out").status == 0
    example = tmp_path / "new" / "out" / "example.py"
    printed = subprocess.run([sys.executable, example, *SOURCES], capture_output=True, encoding="utf-8", check=True)
    assert len(SOURCES) > 10
    assert printed.stdout.splitlines() == dragoman.load(toy).translate(SOURCES)
    assert len(example.read_text(encoding="utf-8").splitlines()) == 10


def test_an_argos_package_has_its_layout_and_none_of_the_sentences(toy, tmp_path):
    assert cli("export", "-m", toy, "--format", "argos", "-o", tmp_path / "toy.argosmodel").status == 0
    with zipfile.ZipFile(tmp_path / "toy.argosmodel") as archive:
        files = {name.removeprefix("dragoman_en_fr/"): archive.read(name) for name in archive.namelist()}
    assert {"model/model.bin", "sentencepiece.model", "minisbd/sentences.onnx", "README.md"} < set(files)
    assert json.loads(files["metadata.json"]).items() >= {"from_code": "en", "to_name": "French"}.items()
    assert not any(text.encode() in data for pair in TOY_PAIRS[:200] for text in pair for data in files.values())


@pytest.mark.parametrize(
    "sentences",
    [["Hi.", " Mr. J. Smith paid 3.50, e.g. in cash!", ' "Really?"', " Yes"], ["猫だ。", "「犬？」", "はい"]],
)
def test_the_packaged_splitter_finds_sentences(sentences):
    network, text = onnx.load_from_string(build_splitter()), "".join(sentences)
    kinds = json.loads(next(entry.value for entry in network.metadata_props if entry.key == "vocab"))["_unit2id"]
    units = np.array([[kinds.get(character, kinds["<UNK>"]) for character in text]])
    (labels,) = ReferenceEvaluator(network).run(None, {"units": units, "features": np.zeros((*units.shape, 1), "f")})
    assert list(np.flatnonzero(labels[0].argmax(-1) == 2) + 1) == list(np.cumsum([*map(len, sentences)])[:-1])


def test_what_cannot_be_exported_gets_the_reason(untrained, tmp_path):
    result = cli("export", "-m", untrained["recurrent"], "--format", "ct2", "-o", tmp_path / "out")
    assert (result.status, "recurrent" in result.err, (tmp_path / "out").exists()) == (2, True, False)


@pytest.mark.parametrize("kind", ["ct2", "argos"])
def test_an_export_replaces_no_other_file(toy, tmp_path, kind):
    (tmp_path / "notes.txt").write_text("mine")
    for path in (tmp_path, tmp_path / "notes.txt", toy):
        assert cli("export", "-m", toy, "--format", kind, "-o", path).status == 2
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]
