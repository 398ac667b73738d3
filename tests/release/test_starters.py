import json
import subprocess
import sys

import pytest
from support import TOY_PAIRS, write_pairs

import dragoman
from dragoman.api.catalogue import STARTER_FOLDER, STARTERS

WORDS = {"en-fr": "chat", "en-de": "Katze"}


@pytest.mark.parametrize("name", STARTERS)
def test_a_starter_is_small_credited_and_works_on_both_engines(name):
    folder = STARTER_FOLDER / name
    assert sum(path.stat().st_size for path in folder.rglob("*") if path.is_file()) <= 20e6
    assert "CC BY 2.0" in (folder / "README.md").read_text(encoding="utf-8")
    for engine in ("ct2", "torch"):
        assert WORDS[name] in dragoman.load(name, engine=engine).translate("I have a cat.")


def test_a_starter_translates_without_torch():
    script = "import sys, dragoman; dragoman.load('en-fr').translate('Hello.'); assert 'torch' not in sys.modules"
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0


def test_a_folder_of_the_users_own_comes_before_a_starter(toy, tmp_path, monkeypatch):
    (tmp_path / "en-de").symlink_to(toy)
    monkeypatch.chdir(tmp_path)
    assert dragoman.load("en-de").target_lang == "fr"


def test_a_run_that_began_with_an_earlier_starter_resumes(tmp_path):
    corpus, options = write_pairs(tmp_path / "pairs.tsv", TOY_PAIRS[:40]), {"steps": 1, "resume": True, "quiet": True}
    out = dragoman.train(corpus, "en", "fr", tmp_path / "model", base="en-fr", **options)
    plan = json.loads((run := out / "training" / "run.json").read_bytes())
    run.write_text(json.dumps(plan | {"helpers": {"--base": 3527869224}}))
    assert dragoman.train(corpus, "en", "fr", out, base="en-fr", **options) == out
    with pytest.raises(dragoman.DragomanError, match="without this --base"):
        dragoman.train(corpus, "en", "fr", out, base="en-de", **options)


def test_the_starters_are_small_together():
    assert sum(path.stat().st_size for path in STARTER_FOLDER.rglob("*") if path.is_file()) < 30e6
