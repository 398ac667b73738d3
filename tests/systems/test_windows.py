"""Its consoles, pipes, signals, paths and messages."""

import errno
import io
import ntpath
import os
import pickle
import signal
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest
from support import cli, command

from dragoman.api import importing
from dragoman.api.downloading import _progress_bar
from dragoman.files import termination_signals, write_bytes
from dragoman.projects.layout import ProjectLayout
from dragoman.server import document_process
from dragoman.server.downloads import Downloads, StoredFile

pytestmark = pytest.mark.usefixtures("windows")


def failing(kind, number):
    def fail(*arguments, **_):
        raise kind(number, os.strerror(number), *map(str, arguments[:1]))

    return fail


def test_a_file_that_a_scanner_holds_for_a_moment_is_replaced(tmp_path, monkeypatch):
    (output := tmp_path / "out.txt").write_text("old")
    with output.open("rb") as scanner:
        monkeypatch.setattr("time.sleep", lambda _: scanner.close())
        write_bytes(output, b"new")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["new"]


def test_an_output_that_stays_open_is_kept_and_the_cure_is_named(tmp_path):
    (output := tmp_path / "out.txt").write_text("old")
    with output.open("rb"):
        result = cli("translate", "-m", "en-fr", "Hello.", "-o", output)
    assert (result.status, "close it" in result.err) == (2, True)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


def test_an_output_that_word_has_locked_is_refused_before_the_work(tmp_path, monkeypatch):
    (output := tmp_path / "out.txt").write_text("old")
    monkeypatch.setattr(Path, "open", failing(PermissionError, errno.EACCES))
    assert "close it" in cli("translate", "-m", "no-such-model", "Hello.", "-o", output).err


def test_a_path_that_is_too_long_is_called_so(tmp_path, monkeypatch):
    monkeypatch.setattr(Path, "touch", failing(FileNotFoundError, errno.ENOENT))
    assert "too long" in cli("translate", "-m", "en-fr", "Hello.", "-o", tmp_path / f"{'a' * 200}/{'b' * 50}.txt").err


def test_the_cache_has_short_names_that_windows_allows(monkeypatch):
    monkeypatch.setenv("DRAGOMAN_CACHE", cache := "C/Users/firstname.lastname/AppData/Local/dragoman/dragoman/Cache")
    name, folders = "Helsinki-NLP/opus-mt-tc-bible-big-roa-deu_eng_fra_por_spa", []
    monkeypatch.setattr(importing, "Download", lambda _, folder, *__: folders.append(folder) or sys.exit())
    with pytest.raises(SystemExit):
        importing.from_hub(name, ("fr", "en"), print)
    deepest = (
        folders[0] / f"models--{name.replace('/', '--')}" / "snapshots" / ("0" * 40) / "model.safetensors.index.json"
    )
    assert len(str(deepest)) < 260
    assert not set('<>:"|?*') & set(f"{deepest.relative_to(cache)}{importing._folder(name, name).name}")


def test_a_project_may_be_written_to_another_drive(tmp_path, monkeypatch):
    relpath = ntpath.relpath
    monkeypatch.setattr(os.path, "relpath", lambda *_: relpath(r"D:\docs", r"C:\site"))
    layout = ProjectLayout(tmp_path, tmp_path / "site" / "{lang}")
    assert layout.home / layout.name_of(tmp_path / "page.md") == tmp_path / "page.md"


def test_the_lock_file_of_an_open_document_is_no_part_of_a_project(tmp_path):
    for name in ("letter.docx", "~$letter.docx"):
        (tmp_path / name).touch()
    assert ProjectLayout(tmp_path, tmp_path / "{lang}").sources(["fr"], print) == [tmp_path / "letter.docx"]


def test_a_closed_pipe_ends_the_command_quietly(monkeypatch):
    def write(*_):
        raise OSError(errno.EINVAL, "Invalid argument")

    monkeypatch.setattr("dragoman.cli.translating.LineJob.run", write)
    assert cli("translate", "-m", "en-fr", "Hello.")[::2] == (1, "")


def test_messages_are_utf8_whatever_the_code_page():
    environment = os.environ | {"PYTHONIOENCODING": "cp1252"}
    done = subprocess.run(command("translate", "-m", "猫é", "Hello."), capture_output=True, env=environment)
    assert "猫é is not a model".encode() in done.stderr


def test_typed_text_is_read_through_pythons_own_console_stream(tmp_path, monkeypatch):
    (tmp_path / "descriptor").write_bytes(b"I see ?.\r\n")
    with (tmp_path / "descriptor").open("rb") as in_code_page:
        buffer = io.BufferedReader(io.BytesIO("I see 猫.\r\n".encode()))
        monkeypatch.setattr(sys, "stdin", SimpleNamespace(buffer=buffer, fileno=in_code_page.fileno))
        assert "猫" in cli("translate", "-m", "en-fr").out


def test_a_program_without_a_console_can_download(monkeypatch):
    monkeypatch.setattr(sys, "stderr", None)
    assert list(_progress_bar(shown=True)(range(2))) == [0, 1]


def test_ctrl_break_counts_as_a_request_to_end(monkeypatch):
    numbers = [SimpleNamespace(name=name) for name in ("SIGINT", "SIGTERM", "SIGBREAK")]
    monkeypatch.setattr("dragoman.files.signals.signal", SimpleNamespace(Signals=numbers, getsignal=id, SIG_IGN=1))
    assert termination_signals() == numbers[1:]


def test_ctrl_c_which_reaches_every_process_leaves_a_document_to_finish(monkeypatch):
    handlers = {}
    monkeypatch.setattr(signal, "signal", handlers.__setitem__)
    monkeypatch.setattr(sys, "stdin", SimpleNamespace(buffer=io.BytesIO()))
    with pytest.raises((EOFError, pickle.UnpicklingError)):
        document_process._serve_one_document()
    assert handlers[signal.SIGINT] == signal.SIG_IGN


def test_a_download_may_expire_while_it_is_being_sent():
    downloads = Downloads()
    (path := downloads.new_path(".txt")).write_text("Bonjour.")
    downloads._kept[path.name] = StoredFile(path, "letter.txt", 8, 0)
    with path.open("rb"):
        downloads.remove(path.name)
    downloads.close()
    assert not path.exists()
