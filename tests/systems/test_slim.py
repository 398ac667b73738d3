"""Without the libraries that dragoman-slim leaves out. `scripts/check-slim.py` tries the real install."""

import importlib.metadata
import json
import shutil
import subprocess
import sys
import tomllib

import pytest
from interop.random_models import save_marian
from support import ROOT, TOY, TOY_PAIRS, cli, write_pairs

from dragoman.api.catalogue import STARTER_FOLDER
from dragoman.installation import LEFT_OUT

FORMAT_3 = ROOT / "tests" / "release" / "format-3"
LANGUAGES = "--from", "en", "--to", "fr"

# One process runs them all, since a library cannot be taken out of this one.
SCRIPT = """
import json, sys
sys.modules.update(dict.fromkeys(json.loads(sys.argv[1])))
from support import cli
import dragoman
from dragoman import *

def call(source):
    try:
        eval(source)
    except dragoman.DragomanError as error:
        return 2, "", f"{error}\\n"
    return 0, "", ""

asked = json.load(sys.stdin)
print(json.dumps({name: call(own) if isinstance(own, str) else cli(*own) for name, own in asked.items()}))
"""


def working(folder):
    pairs, english, french = folder / "pairs.tsv", folder / "text.en.txt", folder / "text.fr.txt"
    return {
        "translate": ["translate", "-m", "en-fr", "--json", "--memory", pairs, "I see a cat."],
        "published": ["translate", "-m", folder / "opus-mt-en-fr", "I see a cat."],
        "document": ["translate", "-m", "en-fr", "-i", ROOT / "examples" / "letter.md"],
        "evaluate": ["evaluate", "-m", "en-fr", pairs],
        "calibrate": ["evaluate", "-m", folder / "starter", folder / "more.tsv", "--calibrate", "--beam", 1],
        "export": ["export", "-m", folder / "opus-mt-en-fr", "--format", "hf", "-o", folder / "exported"],
        "convert": ["convert", pairs, *LANGUAGES, "-o", folder / "pairs.xlsx"],
        "inspect": ["inspect", pairs, *LANGUAGES, "-m", "en-fr"],
        "learn": ["learn", pairs, *LANGUAGES, "--memory", folder / "memory.tmx"],
        "align": ["align", english, french, *LANGUAGES],
        "pick": ["pick", "-m", "en-fr", english, "-n", 2],
        "server": "__import__('dragoman.server.running') and __import__('dragoman.server.service')",
    }


def refused(folder):
    return {
        "train": ["train", TOY, *LANGUAGES, "--out", folder / "model"],
        "report": ["report", "en-fr", "-o", folder / "report.html"],
        "explain": ["translate", "-m", "en-fr", "--explain", "Hello."],
        "ensemble": ["translate", "-m", "en-fr", "-m", "en-fr", "Hello."],
        "gpu": ["translate", "-m", "en-fr", "--device", "cuda", "Hello."],
        "gguf": ["translate", "-m", "hf:owner/model-GGUF", *LANGUAGES, "Hello."],
        "best": ["translate", "--quality", "best", *LANGUAGES, "Hello."],
        "recurrent": ["translate", "-m", FORMAT_3 / "recurrent", "Hello."],
        "parquet": ["inspect", folder / "pairs.parquet", *LANGUAGES],
        "argos": ["export", "-m", "en-fr", "--format", "argos", "-o", folder / "en-fr.argosmodel"],
        "train()": f"train({str(TOY)!r}, 'en', 'fr', {str(folder / 'model')!r})",
        "explain=True": "load('en-fr').translate('Hello.', explain=True)",
        "read_corpus()": f"list(read_corpus({str(folder / 'pairs.parquet')!r}, 'en', 'fr'))",
    }


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    save_marian(folder := tmp_path_factory.mktemp("slim"))
    write_pairs(folder / "pairs.tsv", TOY_PAIRS[:12])
    write_pairs(folder / "more.tsv", TOY_PAIRS[:120])
    shutil.copytree(STARTER_FOLDER / "en-fr", folder / "starter")
    (folder / "pairs.parquet").write_bytes(b"PAR1")
    for code, side in zip(("en", "fr"), zip(*TOY_PAIRS[:12], strict=True), strict=True):
        (folder / f"text.{code}.txt").write_text("\n".join(side), encoding="utf-8")
    asked = json.dumps(working(folder) | refused(folder), default=str)
    words = [sys.executable, "-c", SCRIPT, json.dumps(LEFT_OUT)]
    return json.loads(subprocess.check_output(words, input=asked, encoding="utf-8", cwd=ROOT / "tests"))


@pytest.mark.parametrize("name", working(ROOT))
def test_it_works(results, name):
    status, _, err = results[name]
    assert status == 0, err


@pytest.mark.parametrize("name", refused(ROOT))
def test_it_says_in_one_line_what_to_install(results, name):
    status, out, err = results[name]
    assert (status, out, err.count("\n")) == (2, "", 1)
    assert "install the full package, dragoman" in err


def test_the_package_leaves_out_what_the_source_expects():
    settings = tomllib.loads((ROOT / "slim" / "pyproject.toml").read_text(encoding="utf-8"))
    assert tuple(settings["tool"]["hatch"]["metadata"]["hooks"]["custom"]["left-out"]) == LEFT_OUT


def test_it_knows_its_version_under_either_name(monkeypatch):
    def version(name):
        if name != "dragoman-slim":
            raise importlib.metadata.PackageNotFoundError(name)
        return "9.9"

    monkeypatch.setattr(importlib.metadata, "version", version)
    assert cli("--version").out == "dragoman 9.9\n"
