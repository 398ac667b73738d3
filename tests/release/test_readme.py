"""Runs the README's commands, in order. Installing and the scripts are what CI itself does."""

import re
import shlex
import subprocess
from urllib.request import urlopen

from support import ROOT, cli, command

BLOCKS = re.findall(r"^```(\w*)\n(.*?)^```", (ROOT / "README.md").read_text(encoding="utf-8"), re.M | re.S)
COMMANDS = [shlex.split(line, comments=True) for kind, block in BLOCKS if not kind for line in block.splitlines()]


def test_the_commands_work(tmp_path, monkeypatch):
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("DRAGOMAN_CACHE", str(tmp_path / "cache"))  # With no network, the starter stands in.
    assert all(words[0] in ("dragoman", "pip") or (ROOT / words[0]).is_file() for words in COMMANDS)
    printed = []
    for _, *arguments in (words for words in COMMANDS if words[0] == "dragoman" and words[1] != "serve"):
        if "--time" in arguments:  # Only the length is changed, to keep the test quick.
            arguments[arguments.index("--time") + 1] = "3s"
        result = cli(*arguments)
        assert result.status == 0, result.err
        printed.append(result.out)
    assert all(part in printed[0] for part in ("Woche", "(https://example.org/library?room=2)", "Muñoz"))
    assert any(re.fullmatch("Je (t'|vous )aime.\n", output) for output in printed)
    assert "(https://example.org/passport)" in (tmp_path / "lettre.md").read_text(encoding="utf-8")
    assert (tmp_path / "tuned.argosmodel").is_file()


def test_the_python_works(capsys):
    for block in (block for kind, block in BLOCKS if kind == "python"):
        exec(block)
    assert "Ich liebe" in capsys.readouterr().out


def test_the_server_starts():
    (words,) = (words for words in COMMANDS if words[:2] == ["dragoman", "serve"])
    with subprocess.Popen(command(*words[1:], "--port", 0), stderr=subprocess.PIPE, text=True) as server:
        try:
            address = re.search(r"Serving en-fr, en-de at (\S+)", server.stderr.readline())[1]
            with urlopen(f"{address.rstrip('/')}/translate?q=Thank+you.&source=en&target=de", b"") as answer:
                assert b"Dank" in answer.read()
        finally:
            server.terminate()
