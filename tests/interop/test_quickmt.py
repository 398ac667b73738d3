"""quickmt's layout, made here from a model of our own."""

import json
import shutil

import pytest
from support import ROOT, TOY_PAIRS, cli, write_pairs

import dragoman

OWN, NAME = ROOT / "tests" / "release" / "format-4" / "transformer", "quickmt/quickmt-en-fr"
SOURCES = ["We see a bird.", "The cat sees a dog."]


@pytest.fixture
def published(tmp_path, hub):
    folder = hub.models[NAME] = shutil.copytree(OWN / "ct2", tmp_path / "quickmt-en-fr")
    pieces = (folder / "shared_vocabulary.json").read_bytes().replace(b'"<pad>"', b'"<blank>"')
    (folder / "shared_vocabulary.json").unlink()
    for side, short in (("source", "src"), ("target", "tgt")):
        (folder / f"{side}_vocabulary.json").write_bytes(pieces)
        shutil.copyfile(OWN / "subwords.model", folder / f"{short}.spm.model")
    config = json.loads((folder / "config.json").read_bytes())
    (folder / "config.json").write_text(json.dumps(config | {"add_source_eos": False}))
    return folder


def test_it_runs_as_it_is_from_the_hub_or_a_folder(published):
    for translator in (dragoman.load(source="en", target="fr"), dragoman.load(published)):
        found = translator.translate(SOURCES)
        assert (found, "quickmt" in translator.model) == (dragoman.load(OWN).translate(SOURCES), True)
        assert 0 < found[0].confidence < 1


def test_what_needs_float_weights_is_refused(published, tmp_path):
    corpus = write_pairs(tmp_path / "pairs.tsv", TOY_PAIRS[:8])
    for command in (
        ("train", corpus, "--from", "en", "--to", "fr", "--out", tmp_path / "m", "--base", published),
        ("translate", "--explain", "Hi.", "-m", published),
    ):
        result = cli(*command)
        assert (result.status, "only weights for CTranslate2" in result.err) == (2, True)
