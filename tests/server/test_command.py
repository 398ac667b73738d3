"""`dragoman serve` itself, with a real model."""

import json
import os
import shutil
import signal
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from server.harness import PATIENCE, Client, refusal, serving, until
from support import cli, command

import dragoman
from dragoman.errors import DragomanError
from dragoman.server import running
from dragoman.server.corrections import Corrections
from dragoman.server.models import choose_models, open_models


@pytest.fixture(scope="module")
def german(model, tmp_path_factory):
    folder = shutil.copytree(model, tmp_path_factory.mktemp("models") / "en-de")
    manifest = folder / "manifest.json"
    directions = {"sources": {"en": ""}, "targets": {"de": ""}}
    manifest.write_text(json.dumps(json.loads(manifest.read_text()) | {"directions": [directions]}))
    return folder


@pytest.fixture
def unstarted(monkeypatch):
    """The command, up to the point where it would begin to answer."""
    monkeypatch.setattr(running.Server, "run", lambda *_: None)
    monkeypatch.setattr(running.Server, "stop_on_signals", lambda _: None)
    return lambda *flags: cli("serve", "--port", 0, *flags)


@pytest.mark.skipif(os.name != "posix", reason="needs SIGTERM")
def test_it_serves_without_torch_logs_no_text_and_finishes_its_work_on_sigterm(model, tmp_path):
    python, *words = command("serve", "-m", model, "--port", 0, "--threads", 1)
    (tmp_path / "torch.py").write_text("raise SystemExit('torch was imported')")
    (files := tmp_path / "files").mkdir()
    environment = os.environ | {"DRAGOMAN_API_KEY": "k", "PYTHONPATH": str(tmp_path), "TMPDIR": str(files)}
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    with subprocess.Popen([python, *words], env=environment, **pipes) as server, ThreadPoolExecutor() as pool:
        try:
            api = Client(server.stdout.readline().removeprefix("Serving en-fr at ").strip())
            assert refusal(api.post("/translate?q=secret"))[0] == 400
            assert refusal(
                api.post("/translate", data="secret", headers={"Content-Type": "multipart/form-data; boundary=b"})
            )
            answer = api.translate("I see 12 cats.", api_key="k", alignments=True).json()
            assert answer["translatedText"] == dragoman.load(model).translate("I see 12 cats.")
            uploaded = pool.submit(api.upload, "a.txt", "I see 12 cats.\n" * 20, api_key="k")
            until(lambda: uploaded.done() or "in_hand 1.0" in api.get("/metrics?api_key=k").text)
            server.send_signal(signal.SIGTERM)
            assert api.fetch(uploaded.result()).text.count("12") == 20
            assert (server.communicate(timeout=PATIENCE)[0], server.returncode) == ("", 0)
        finally:
            server.kill()
    assert not list(files.iterdir())


def test_other_commands_do_not_import_the_server():
    check = "import sys, dragoman.cli as cli; cli.build_app(); sys.exit(bool({'fastapi', 'uvicorn'} & {*sys.modules}))"
    assert subprocess.run([sys.executable, "-c", check]).returncode == 0


def test_with_no_model_named_it_serves_the_starters(unstarted):
    assert unstarted().err.startswith("Serving en-fr, en-de, fr-en, de-en, fr-de, de-fr at http://127.0.0.1:")


def test_listening_widely_without_a_key_is_warned_of(unstarted, model, monkeypatch):
    assert "warning" not in unstarted("-m", model).err
    monkeypatch.setattr(running, "is_loopback", lambda _: False)
    assert "warning: anyone" in unstarted("-m", model).err
    assert "warning" not in unstarted("-m", model, "--api-key", "k").err


def test_a_mistake_gets_one_line(unstarted, model):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        mistakes = {
            "another --port": ["--port", taken.getsockname()[1]],
            "--port": ["--port", 70000],
            "is not known": ["--host", "a..b"],
            "is not a model": ["-m", "nowhere"],
            "serve only one": ["-m", model],
            "key is empty": ["--api-key", ""],
            "terms.tsv": ["--glossary", "terms.tsv"],
            "--threads 0": ["--threads", 0],
        }
        for cure, flags in mistakes.items():
            status, _, said = unstarted("-m", model, *flags)
            assert (status, said.count("\n"), cure in said) == (2, 1, True), said


@pytest.mark.parametrize("name", ["new.tmx", "new.jsonl", "new.db", "new.tsv", "new.csv"])
def test_a_new_memory_takes_corrections_then_and_later(unstarted, model, german, tmp_path, name):
    flags = "-m", model, "-m", german, "--memory", tmp_path / name
    assert f"corrections are saved to {tmp_path / name}, which is new\n" in unstarted(*flags).err
    assert f"corrections are saved to {tmp_path / name}\n" in unstarted(*flags).err
    assert "corrections are saved" not in unstarted(*flags, "--no-suggestions").err


def backends_of(*folders):
    return choose_models([*map(str, folders)], None, None)


def test_a_table_of_corrections_keeps_to_one_pair_of_languages(model, german, tmp_path):
    corrections = Corrections(store := tmp_path / "new.tsv", [("en", "fr"), ("en", "de")])
    models = open_models(backends_of(model, german), [], [str(store)], "cpu", 1, print)
    with serving(*models, corrections=corrections) as api:
        asked = {"q": "cat", "s": "matou", "source": "en"}
        assert [api.post("/suggest", data=asked | {"target": code}).status_code for code in ("de", "fr")] == [400, 200]
    assert [bool(translator.memory.exact("cat")) for translator in models] == [True, False]


def test_the_users_own_memory_is_written_to_only_if_they_say_so(unstarted, model, tmp_path, monkeypatch):
    (own := tmp_path / "own.tmx").write_text(TMX)
    assert "own.tmx is only read" in unstarted("-m", model, "--memory", own).err
    assert "corrections are saved" in unstarted("-m", model, "--memory", own, "--suggestions").err
    assert "needs a memory" in unstarted("-m", model, "--suggestions").err
    assert unstarted("-m", model, "--memory", own, "--memory", tmp_path / "slip.tmx").status == 2
    monkeypatch.setattr(running, "is_loopback", lambda _: False)
    assert "set --api-key" in unstarted("-m", model, "--memory", tmp_path / "new.tmx").err
    assert not (tmp_path / "new.tmx").exists()
    Corrections(tmp_path / "new.tmx", [("en", "fr")])
    status, _, said = unstarted("-m", model, "--memory", tmp_path / "new.tmx")
    assert (status, "no corrections are saved: anyone could write" in said) == (0, True)


def test_of_several_glossaries_and_memories_the_first_wins(model, tmp_path):
    files = []
    for name, rows in ("a", "cat\tmatou\n"), ("b", "cat\tminou\ndog\ttoutou\n"):
        (tmp_path / f"{name}.tsv").write_text(f"en\tfr\n{rows}")
        files.append(str(tmp_path / f"{name}.tsv"))
    for tables in (files, []), ([], files):
        (translator,) = open_models(backends_of(model), *tables, "cpu", 1, print)
        assert translator.translate(["cat", "dog"]) == ["matou", "toutou"]


def test_a_taken_port_is_put_down_to_airplay_on_a_mac(monkeypatch):
    def complaint(platform, port):
        with monkeypatch.context() as patch, pytest.raises(DragomanError) as refused:
            patch.setattr(running.sys, "platform", platform)
            running.listen("127.0.0.1", port)
        return str(refused.value)

    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        assert "AirPlay" not in complaint("darwin", port)
        monkeypatch.setattr(running, "AIRPLAY_PORTS", [port])
        assert "by AirPlay; give another --port, such as 5001, or turn off" in complaint("darwin", port)
        assert "perhaps an earlier `dragoman serve`" in complaint("linux", port)


TMX = '<tmx><body><tu><tuv lang="en"><seg>cat</seg></tuv><tuv lang="fr"><seg>matou</seg></tuv></tu></body></tmx>'


@pytest.mark.parametrize("kind", ["glossaries", "memories"])
@pytest.mark.parametrize(
    ("name", "content", "expected"),
    [
        ("a.csv", "English,French,German\ncat,matou,Kater\n", ["matou", "Kater"]),
        ("a.tsv", "en\tfr\ncat\tmatou\n", ["matou", None]),
        ("a.tsv", "Term\tFrench\ncat\tmatou\n", ["matou", None]),
        ("a.tmx", TMX, ["matou", None]),
        ("a.po", 'msgid ""\nmsgstr "Language: de\\n"\n\nmsgid "cat"\nmsgstr "Kater"\n', [None, "Kater"]),
        ("a.tsv", "cat\tcat\n", ["cat", "cat"]),
        ("a.tsv", "cat\tmatou\n", None),
        ("a.tsv", "English\tTranslation\ncat\tmatou\n", None),
    ],
)
def test_a_table_goes_only_to_the_languages_that_it_names(model, german, tmp_path, kind, name, content, expected):
    (tmp_path / name).write_text(content)

    def cats(*models):
        files = {"glossaries": [], "memories": [], kind: [str(tmp_path / name)]}
        opened = open_models(backends_of(*models), **files, device="cpu", threads=1, tell=print)
        results = [translator.translate(["cat"])[0] for translator in opened]
        return [result if result.score == 0 else None for result in results]  # What the model wrote has a score.

    if expected:
        assert cats(model, german) == expected
    else:
        with pytest.raises(DragomanError, match="does not say which"):
            cats(model, german)
        assert cats(model) == ["matou"]


def test_a_memory_is_read_for_the_region_that_was_asked_for(model, tmp_path):
    (memory := tmp_path / "m.tsv").write_text("en\tfr-CA\tfr-FR\ne-mail\tcourriel\tmél\n")
    (opened,) = open_models(backends_of(model), [], [str(memory)], "cpu", 1, print, asked=(None, "fr-FR"))
    assert opened.memory.exact("e-mail").target == "mél"
