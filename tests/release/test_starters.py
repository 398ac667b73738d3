import json
import subprocess
import sys

import numpy as np
import pytest
from support import TOY_PAIRS, write_pairs

import dragoman
from dragoman.api.catalogue import STARTER_FOLDER, STARTERS
from dragoman.weights import quantised, read_weights, write_weights

CAT = {"en": "I have a cat.", "fr": "J'ai un chat.", "de": "Ich habe eine Katze."}
PHRASES = {
    "en": ["Best regards,", "Save", "Cancel", "Sign in", "Settings", "Good evening.", "Password:"],
    "fr": ["Cordialement,", "Enregistrer", "Annuler", "Se connecter", "Paramètres", "Bonsoir.", "Mot de passe :"],
    "de": [
        "Mit freundlichen Grüßen,",
        "Speichern",
        "Abbrechen",
        "Anmelden",
        "Einstellungen",
        "Guten Abend.",
        "Passwort:",
    ],
}


def plain(text):
    return " ".join(text.replace("’", "'").split())


@pytest.mark.parametrize("name", STARTERS)
def test_a_starter_is_credited_and_works_on_both_engines(name):
    folder = STARTER_FOLDER / name
    assert "CC BY 2.0" in (folder / "README.md").read_text(encoding="utf-8")
    for engine in ("ct2", "torch"):
        assert plain(dragoman.load(name, engine=engine).translate(CAT[name[:2]])) == CAT[name[3:]]


@pytest.mark.parametrize("name", STARTERS)
def test_a_starter_knows_greetings_closings_and_labels(name):
    assert list(map(plain, dragoman.load(name).translate(PHRASES[name[:2]]))) == PHRASES[name[3:]]


@pytest.mark.parametrize(("name", "formal", "informal"), [("en-fr", "vous", "tu"), ("en-de", "Sie", "du")])
def test_a_starter_writes_the_register_that_is_asked_for(name, formal, informal):
    for formality, pronoun in ("formal", formal), ("informal", informal):
        assert pronoun in dragoman.load(name).translate("I know that you have a cat.", formality=formality).split()


@pytest.mark.parametrize("wrapped", ["<{name}>", "|{name}|", "<%s>", "[{0}]"])
def test_signs_that_touch_a_placeholder_stay_on_it(wrapped):
    for name in ("en-fr", "en-de"):
        assert wrapped in dragoman.load(name).translate(f"Hello {wrapped}, this letter is for you.")


def test_a_german_quotation_is_closed_in_the_targets_way():
    output = dragoman.load("de-en").translate("Er sagte: „Ich habe eine Katze.“ Ich habe einen Hund.")
    assert output == "He said: “I have a cat.” I have a dog."


def test_weights_in_8_bits_are_read_back_to_within_half_a_step(tmp_path):
    random = np.random.default_rng(0)
    weights = {"matrix": random.normal(size=(5, 9)) * [[1], [0], [100], [0.01], [1]], "norm": random.normal(size=9)}
    write_weights(quantised(weights), tmp_path / "w")
    read = read_weights(tmp_path / "w")
    assert (read.keys(), read["norm"]) == (weights.keys(), pytest.approx(weights["norm"]))
    assert (abs(read["matrix"] - weights["matrix"]) <= abs(weights["matrix"]).max(1, keepdims=True) / 253).all()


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
    assert sum(path.stat().st_size for path in STARTER_FOLDER.rglob("*") if path.is_file()) <= 40e6
