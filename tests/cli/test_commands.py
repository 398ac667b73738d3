"""The commands, as a user types them."""

import gzip
import json
import subprocess
import sys

import lxml.html
import pytest
from support import TOY, TOY_PAIRS, cli, command, tiny_flags, train_tiny, write_pairs

from dragoman.evaluation.scores import score
from dragoman.report.findings import findings
from dragoman.report.validation import Example

EN_FR = ["--from", "en", "--to", "fr"]
DOG, CHIEN = "We see a dog.", "Nous voyons un chien."


def test_training_says_what_it_chose_and_shows_samples(tmp_path):
    for suffix, side in (("en", 0), ("fr", 1)):
        (tmp_path / f"train.{suffix}.gz").write_bytes(
            gzip.compress("\n".join(p[side] for p in TOY_PAIRS[:60]).encode())
        )
    valid = write_pairs(tmp_path / "valid.tsv", TOY_PAIRS[55:70])
    flags = ["--valid", valid, "--out", tmp_path / "m", "--epochs", 1, "--sample", "[red]cat", *tiny_flags()]
    status, out, err = cli("train", tmp_path / "train", *EN_FR, *flags)
    assert (status, out) == (0, "")
    for said in ("55 pairs to train on", "5 also in the validation set", "optimizer=muon", "tokens/s", "report.html"):
        assert said in err
    assert err.count("[red]cat → ") == 2
    assert "\x1b" not in err


@pytest.mark.parametrize(
    ("words", "named"),
    [
        ("train missing.tsv", "missing.tsv"),
        ("train empty.tsv", "empty.tsv"),
        ("train unequal", "unequal.fr"),
        ("train copies.tsv", "untranslated copy"),
        ("train TOY --time 1m --steps 5", "only one"),
        ("train TOY --steps 0", "steps"),
        ("train TOY --set widht=8", "'width'"),
        ("train TOY --set width", "needs a value"),
        ("train TOY --preset gru", "gru-basic"),
        ("train TOY --config unequal.en", "unequal.en"),
        ("train TOY --device tpu", "cuda"),
        ("translate -m . hello", "not a model"),
        ("translate -m MODEL -i missing.txt", "missing.txt"),
        ("translate -m MODEL -i unequal.en -o unequal.en", "input file itself"),
        ("translate -m MODEL -i unequal.en -o unequal.en --json", "input file itself"),
        ("translate -m MODEL hello -o .", "directory"),
        ("translate -m MODEL hello --beam 0", "--beam"),
        ("translate -m MODEL hello --beam 2 --n-best 3", "--n-best"),
        ("translate -m MODEL hello --check-with MODEL", "from fr to en"),
        ("translate -m MODEL hello --glossary missing.csv", "missing.csv"),
        ("translate -m MODEL hello --no-such-flag", "--no-such-flag"),
        ("evaluate -m MODEL empty.tsv", "empty.tsv"),
        ("report nowhere", "not a model"),
    ],
)
def test_a_mistake_gets_one_line_and_status_2(words, named, toy, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    files = {"empty.tsv": "", "unequal.en": "a\nb\n", "unequal.fr": "c\n", "copies.tsv": "Same.\tSame.\n"}
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    words = [{"TOY": TOY, "MODEL": toy}.get(word, word) for word in words.split()]
    status, out, err = cli(*words, *([*EN_FR, "--out", "m"] if words[0] == "train" else []))
    assert (status, out, err.count("\n")) == (2, "", 1)
    assert named in err
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == files


def test_arguments_files_and_json(toy, tmp_path):
    assert cli("translate", "-m", toy, DOG, "", DOG).out == f"{CHIEN}\n\n{CHIEN}\n"
    (tmp_path / "in.txt").write_text(f"{DOG}\r\n\r\n{DOG}", encoding="utf-16", newline="")
    assert cli("translate", "-m", toy, "-i", tmp_path / "in.txt", "-o", tmp_path / "out.txt") == (0, "", "")
    assert (tmp_path / "out.txt").read_bytes().decode() == f"{CHIEN}\r\n\r\n{CHIEN}"
    lines = cli("translate", "-m", toy, "-i", tmp_path / "in.txt", "--json", "--n-best", 2).out.splitlines()
    first, blank, _ = map(json.loads, lines)
    assert (first["text"], first["warnings"], blank["text"]) == (CHIEN, [], "")
    assert first["alternatives"][0]["score"] < first["score"] < 0
    assert cli("translate", "-m", toy, DOG, "--n-best", 3).out.count("\t") == 2


def test_standard_input_is_answered_line_by_line(toy):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(command("translate", "-m", toy), **pipes, text=True, bufsize=1) as process:
        for asked, answer in ((DOG, CHIEN), ("", ""), ("7", "7")):
            process.stdin.write(f"{asked}\n")
            assert process.stdout.readline() == f"{answer}\n"
    assert process.returncode == 0


@pytest.mark.parametrize("words", [["--help"], ["train", "--help"], ["translate", "-m", "MODEL", DOG]])
def test_torch_is_not_imported(words, toy):
    words = [str(toy) if word == "MODEL" else word for word in words]
    done = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "dragoman", *words], capture_output=True, text=True
    )
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert done.returncode == 0
    assert "typer" in imported
    assert "torch" not in imported


def test_explain(toy):
    shown = cli("translate", "-m", toy, DOG, "--explain").out.splitlines()
    assert shown[0] == CHIEN
    assert any("chien" in line.split()[0] and "dog" in line for line in shown[1:])
    (sentence,) = json.loads(cli("translate", "-m", toy, DOG, "--explain", "--json").out)["explanation"]
    assert {"token", "probability", "runners_up", "attended"} <= set(sentence["tokens"][0])


def test_check_with_flags_what_does_not_come_back(toy, tmp_path):
    forgetful = train_tiny(tmp_path / "fr-en", 1, [pair[::-1] for pair in TOY_PAIRS[:50]], ("fr", "en"))
    drifted, kept = map(
        json.loads, cli("translate", "-m", toy, DOG, "12", "--check-with", forgetful, "--json").out.splitlines()
    )
    assert (drifted["round_trip"]["drifted"], kept["round_trip"]["drifted"]) == (True, False)
    assert "drifted" in drifted["warnings"][0]


def test_evaluate_and_compare(toy, untrained, tmp_path):
    corpus = write_pairs(tmp_path / "test.tsv", TOY_PAIRS[:20])
    scores = json.loads(cli("evaluate", "-m", toy, corpus, "--json", "--compare", untrained["taught"]).out)
    assert scores["sentences"] == 20
    assert min(scores["bleu"], scores["chrf"]) > 90 > scores["comparison"]["bleu"]
    assert "tok:13a" in scores["signature"]
    assert scores["comparison"]["differs"]
    assert "do not differ" in cli("evaluate", "-m", toy, corpus, "--compare", toy).out


def test_scripts_without_spaces_are_scored_by_character():
    assert score(["私は猫が好きです。"], ["私は犬が好きです。"], "ja-JP").bleu > 30


def test_the_report_is_whole_offline_and_keeps_text_as_text(tmp_path):
    attack = "</script><img src=x onerror=alert(1)>"
    pairs = [(f"{source} {attack}", f"{target} {attack}") for source, target in TOY_PAIRS[:100]]
    model = train_tiny(tmp_path / "<b>", pairs=pairs)
    assert (model / "training" / "report.html").exists()
    page = lxml.html.parse(cli("report", model, "-o", tmp_path / "page.html").out.strip())
    assert len(page.xpath("//h2")) == 6
    assert page.xpath("//img | //*[@src or @href] | //h1/b") == []
    assert sum(attack in cell for cell in page.xpath("//td/text()")) >= 10


def test_findings():
    def titles(valid, outputs=("Un chat dort.",), epoch=2):
        records = [{"step": i, "epoch": epoch, "train_loss": 9 - i, "valid_loss": loss} for i, loss in enumerate(valid)]
        return [f.title for f in findings(records, [Example("", "Un chat dort.", o, 0, False) for o in outputs], 10**5)]

    assert titles([3, 2, 2.5]) == ["Overfitting"]
    assert titles([3, 2.5, 2]) == ["Too little training"]
    assert titles([3, 2, 2]) == ["Nothing amiss"]
    assert titles([], ["Un chat chat."]) == ["Repeated words"]
    assert titles([], ["Un."]) == ["Short translations"]


@pytest.mark.parametrize(
    ("words", "flag"),
    [
        ("translate -m en-fr --input a.txt --input=b.txt", "--input"),
        ("export -m en-fr --model en-de --format ct2 -o out", "--model"),
        ("train a.tsv --from en --to fr --out out --back-translate a.txt --back-translate b.txt", "--back-translate"),
    ],
)
def test_a_second_file_is_not_passed_over(words, flag):
    result = cli(*words.split())
    assert (result.status, f"{flag} was given 2 times" in result.err) == (2, True)
