"""Installs dragoman-slim into a new environment, measures it, and uses it. Needs only Python, on any system."""

import argparse
import json
import os
import re
import subprocess
import sys
import tempfile
import venv
import zipfile
from pathlib import Path
from urllib.request import ProxyHandler, Request, build_opener

ROOT = Path(__file__).resolve().parent.parent
MOST_MEGABYTES = 450
MODEL = "hf:google-t5/t5-small:en:de"
SENTENCE, TRANSLATION = "The house is small.", "Das Haus ist klein."
LEFT_OUT = (
    "from dragoman.installation import LEFT_OUT; import importlib.util as u; print(*filter(u.find_spec, LEFT_OUT))"
)
PAIRS = ROOT / "examples" / "en-fr.tsv"
OF_FIREFOX_SHAPE = ROOT / "tests" / "release" / "format-5" / "firefox"


def check(holds: object, claim: str, seen: object = "") -> None:
    if not holds:
        sys.exit(f"slim: FAILED: {claim}\n{seen}")
    print(f"slim: {claim}", flush=True)


def run(*words: object) -> subprocess.CompletedProcess[str]:
    return subprocess.run(list(map(str, words)), stdin=subprocess.DEVNULL, capture_output=True, encoding="utf-8")


def programs_in(environment: Path) -> Path:
    return environment / ("Scripts" if os.name == "nt" else "bin")


def install(environment: Path) -> None:
    venv.create(environment, with_pip=True, symlinks=os.name != "nt")
    pip = programs_in(environment) / "python", "-m", "pip"
    done = run(*pip, "install", "--constraint", ROOT / "requirements.lock", ROOT / "slim")
    check(done.returncode == 0, "it installs", done.stderr)


def check_contents(environment: Path) -> None:
    present = run(programs_in(environment) / "python", "-c", LEFT_OUT)
    check(present.stdout == "\n", "it has no torch, nor the rest of what it leaves out", present)
    statuses = [path.lstat() for path in environment.rglob("*")]
    size = sum(512 * status.st_blocks if os.name != "nt" else status.st_size for status in statuses) / 1e6
    check(size < MOST_MEGABYTES, f"it takes {size:.0f} MB on disk, and may take {MOST_MEGABYTES}")


def downloaded_model(dragoman: Path) -> str:
    done = run(dragoman, "translate", "-m", MODEL, SENTENCE)
    if "cannot download" in done.stderr:
        print(f"slim: SKIPPED t5-small, for a starter: {done.stderr.splitlines()[-1]}", flush=True)
        return "en-de"
    check(done.stdout.strip() == TRANSLATION, "it converts t5-small", done)
    return MODEL


def check_document(dragoman: Path, model: str, folder: Path) -> None:
    schemas = "http://schemas.openxmlformats.org"
    with zipfile.ZipFile(folder / "letter.docx", "w") as archive:
        archive.writestr(
            "[Content_Types].xml",
            f'<Types xmlns="{schemas}/package/2006/content-types"><Override PartName="/word/document.xml" '
            'ContentType="application/vnd.openxmlformats-officedocument.wordprocessingml.document.main+xml"/></Types>',
        )
        archive.writestr(
            "word/document.xml",
            f'<w:document xmlns:w="{schemas}/wordprocessingml/2006/main">'
            f"<w:body><w:p><w:r><w:t>{SENTENCE}</w:t></w:r></w:p></w:body></w:document>",
        )
    done = run(dragoman, "translate", "-m", model, "-i", folder / "letter.docx", "-o", folder / "brief.docx")
    written = done.returncode == 0 and zipfile.Path(folder / "brief.docx", "word/document.xml").read_text("utf-8")
    check(written and TRANSLATION in written, f"it translates a DOCX with {model}", (done, written))


def check_server(dragoman: Path, model: str) -> None:
    with subprocess.Popen([dragoman, "serve", "-m", model, "--port", "0"], stderr=subprocess.PIPE) as server:
        try:
            assert server.stderr is not None
            told = ""
            while not (address := re.search(r"Serving .* at (\S+)", told)) and (line := server.stderr.readline()):
                told += line.decode()
            check(address, "its server starts", told)
            asked = json.dumps({"q": SENTENCE, "source": "en", "target": "de"}).encode()
            request = Request(f"{address[1]}/translate", asked, {"Content-Type": "application/json"})
            with build_opener(ProxyHandler({})).open(request, timeout=120) as response:
                answer = json.load(response)
            check(answer["translatedText"] == TRANSLATION, f"its server translates with {model}", answer)
        finally:
            server.terminate()


def check_firefox_model(dragoman: Path, folder: Path) -> None:
    run(dragoman, "export", "-m", OF_FIREFOX_SHAPE, "--format", "firefox", "-o", folder / "firefox")
    done = run(dragoman, "translate", "-m", folder / "firefox", "--json", "We see a bird.")
    check("oiseau" in done.stdout, "it writes, reads and runs a model in Firefox's format", done)


def check_refusal(dragoman: Path, folder: Path) -> None:
    done = run(dragoman, "train", PAIRS, "--from", "en", "--to", "fr", "--out", folder / "model")
    is_one_line = done.returncode == 2 and done.stderr.count("\n") == 1
    check(is_one_line and "pip install" in done.stderr, "train says what to install", done)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--environment", type=Path, help="one that has dragoman-slim already, in place of a new one")
    given = parser.parse_args().environment
    with tempfile.TemporaryDirectory(prefix="slim-", ignore_cleanup_errors=True) as name:
        folder, environment = Path(name), given or Path(name, "environment")
        os.environ.pop("PYTHONPATH", None)
        os.environ["DRAGOMAN_CACHE"] = str(folder / "cache")
        if not given:
            install(environment)
        check_contents(environment)
        dragoman = programs_in(environment) / "dragoman"
        model = downloaded_model(dragoman)
        check_document(dragoman, model, folder)
        check_server(dragoman, model)
        check_firefox_model(dragoman, folder)
        check_refusal(dragoman, folder)


if __name__ == "__main__":
    main()
