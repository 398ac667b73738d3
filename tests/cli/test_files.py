"""No command loses a file, or writes a broken one, in silence."""

import io
import os
import shutil
import signal
import subprocess
import sys
import time
from contextlib import redirect_stderr, redirect_stdout
from pathlib import Path
from unittest.mock import patch

import docx
import pytest
from support import ROOT, TOY_PAIRS, cli, command, tiny_flags, write_pairs

import dragoman
from dragoman.cli import main
from dragoman.files import atomic_write

posix = pytest.mark.skipif(os.name != "posix", reason="needs modes and signals")
TRANSLATE = ["translate", "-m", "m", "--threads", 1]
XLIFF = (
    '<xliff version="1.2"><file><body><trans-unit><source>We see a bird.</source></trans-unit></body></file></xliff>'
)


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copytree(ROOT / "tests" / "release" / "format-1" / "transformer", "m")
    files = {"in.txt": "We see a bird.\n", "terms.txt": "bird\toiseau\n", "two.en": "A cat.\n", "two.fr": "Un chat.\n"}
    for name, text in files.items():
        Path(name).write_text(text)
    os.link("terms.txt", "link.txt")


def contents():
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


def refusal(*words):
    before, result = contents(), cli(*words)
    assert (result.status, result.err.count("\n"), contents()) == (2, 1, before)
    return result.err


@pytest.mark.parametrize(
    "words",
    [
        "translate -m m -i in.txt --glossary terms.txt -o terms.txt",
        "translate -m m Hello --memory terms.txt -o link.txt",
        "translate -m m -i in.txt --memory two.en -o two.fr",
        "translate -m m Hello -o m/subwords.model",
        "translate -m m Hello --json -o m/ct2/config.json",
        "report m -o m/manifest.json",
        "export -m m --format ct2 -o m/ct2/more",
    ],
)
def test_no_output_is_an_input(words):
    assert "being read" in refusal(*words.split())


def test_the_output_is_not_the_file_on_standard_input():
    with Path("in.txt").open() as stdin, patch.object(sys, "stdin", stdin):
        assert "standard input is being read" in refusal(*TRANSLATE, "-o", "in.txt")


@pytest.mark.parametrize(
    ("words", "file"),
    [
        ("translate -m m -i in.txt", "in.txt"),
        ("translate -m m Hello --glossary terms.txt", "link.txt"),
        ("convert two --from en --to fr", "two.fr"),
        ("inspect two --from en --to fr --against in.txt", "in.txt"),
        ("evaluate -m m two.en", "two.fr"),
        ("report m -o page.html", "m/habits.json"),
        ("export -m m --format ct2 -o out", "m/habits.json"),
    ],
)
def test_standard_output_is_not_appended_to_an_input(words, file):
    before, argv = contents(), patch.object(sys, "argv", ["dragoman", *words.split()])
    with Path(file).open("a") as out, argv, redirect_stdout(out), redirect_stderr(io.StringIO()) as err:  # noqa: SIM117
        with pytest.raises(SystemExit, match="2"):
            main()
    assert ("being read" in err.getvalue(), contents()) == (True, before)


def test_a_translator_remembers_its_files(tmp_path, monkeypatch):
    translator = dragoman.load("m", glossary="terms.txt", memory="two", threads=1)
    monkeypatch.chdir("m")
    for output in "../link.txt", "../two.fr", "subwords.model":
        with pytest.raises(dragoman.DragomanError, match="being read"):
            translator.translate_file(tmp_path / "in.txt", output)


@posix
def test_training_keeps_off_its_inputs_and_keeps_modes():
    flags = ["--from", "en", "--to", "fr", "--out", "m", "--overwrite", "--steps", 1, *tiny_flags()]
    corpus = write_pairs(Path("m/ct2/pairs.tsv"), TOY_PAIRS[:50])
    assert "being read" in cli("train", corpus, *flags).err
    corpus = corpus.rename("pairs.tsv")
    (weights := Path("m/weights.safetensors")).chmod(0o444)
    assert "read-only" in cli("train", corpus, *flags).err
    weights.chmod(0o600)
    assert (cli("train", corpus, *flags).status, weights.stat().st_mode & 0o777) == (0, 0o600)


@posix
@pytest.mark.parametrize("mode", [0o600, 0o664, 0o750])
def test_a_replaced_file_keeps_its_mode_throughout(mode):
    (path := Path("in.txt")).chmod(mode)
    with atomic_write(path) as stream:
        assert os.fstat(stream.fileno()).st_mode & 0o777 == mode
    assert (path.stat().st_mode & 0o777, path.read_text()) == (mode, "")


@pytest.mark.parametrize("words", ["translate -m m Hello", "report m", "convert two --from en --to fr"])
def test_a_read_only_file_is_refused(words):
    Path("in.txt").chmod(0o444)
    assert "in.txt is read-only" in refusal(*words.split(), "-o", "in.txt")


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.jsonl", '{"a": "Hello"}'),
        ("a.TOML", 'a = "Hello"'),
        ("a.mxliff", XLIFF),
        ("a.ts", 'import { a } from "b";'),
        ("notes", "<notes>\n  <note>Hello</note>\n</notes>"),
    ],
)
def test_a_format_that_is_not_read_is_refused(name, text):
    Path(name).write_text(text)
    assert ".docx, ." in refusal(*TRANSLATE, "-i", name, "-o", f"out-{name}")
    assert cli(*TRANSLATE, "-i", name, "-o", f"out-{name}", "--format", "text").status == 0


@pytest.mark.parametrize(
    ("text", "name"), [("<resources>\n  <string>Hello</string>\n</resources>", "xml"), ('{\n  "a": "Hello"\n}', "json")]
)
def test_an_apps_strings_under_an_odd_suffix_need_their_format_named(text, name):
    Path("a.dat").write_text(text)
    assert f"give --format {name}" in refusal(*TRANSLATE, "-i", "a.dat", "-o", "b.dat")
    assert cli(*TRANSLATE, "-i", "a.dat", "-o", "b.dat", "--format", name).status == 0


@pytest.mark.parametrize("text", ["[Music] We sing.", "{name} is here.", "<b><i>Hi</i></b>", '{"a": 1} is sent.'])
def test_plain_text_with_an_odd_suffix_is_translated(text):
    Path("a.pl").write_text(text)
    assert cli(*TRANSLATE, "-i", "a.pl", "-o", "a.out").status == 0


def test_a_named_format_overrides_the_suffix():
    Path("a.sdlxliff").write_text(XLIFF)
    assert cli(*TRANSLATE, "-i", "a.sdlxliff", "-o", "b.sdlxliff", "--format", "XLIFF").status == 0
    assert "<source>We see a bird.</source><target" in Path("b.sdlxliff").read_text()
    assert "one of txt" in refusal(*TRANSLATE, "-i", "in.txt", "--format", "toml")


def test_a_named_format_serves_a_pipe():
    document = docx.Document()
    document.add_paragraph("We see a bird.")
    document.save(packed := io.BytesIO())
    done = subprocess.run(command(*TRANSLATE, "--format", "docx"), input=packed.getvalue(), capture_output=True)
    assert docx.Document(io.BytesIO(done.stdout)).paragraphs[0].text == cli(*TRANSLATE, "We see a bird.").out.strip()


@pytest.mark.parametrize("words", ["-i a.docx -o a.xlf", "-i a.docx -o a.txt", "-i in.txt -o a.pdf", "Hi -o a.docx"])
def test_an_output_named_for_another_format_is_refused_before_the_model_is_opened(words):
    assert "not converted" in refusal("translate", "-m", "no-such-model", *words.split())


@posix
@pytest.mark.parametrize("name", ["SIGTERM", "SIGHUP"])
def test_a_signal_leaves_no_partial_file(name):
    before, number = contents(), signal.Signals[name]
    options = {"stdin": subprocess.PIPE, "preexec_fn": lambda: signal.signal(number, signal.SIG_DFL)}
    with subprocess.Popen(command(*TRANSLATE, "-o", "in.txt"), **options) as process:
        while process.poll() is None and not list(Path().glob(".*.partial")):
            time.sleep(0.01)
        process.send_signal(number)
        assert (process.wait(), contents()) == (-number, before)


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a full device")
@pytest.mark.parametrize("words", ["--version", "translate -m m -i in.txt", "convert two --from en --to fr"])
def test_a_full_disk_on_standard_output_is_one_line(words):
    with Path("/dev/full").open("w") as full:
        done = subprocess.run(command(*words.split()), stdout=full, stderr=subprocess.PIPE, text=True)
    assert (done.returncode, done.stderr) == (2, "dragoman: cannot write standard output: No space left on device\n")


@pytest.mark.parametrize(
    ("file", "data"), [("subwords.model", b""), ("ct2/model.bin", bytes(99)), ("ct2/shared_vocabulary.json", b"[]")]
)
def test_a_damaged_model_is_one_line(file, data):
    Path("m", file).write_bytes(data)
    assert "damaged" in refusal(*TRANSLATE, "Hello")
