"""The manual's commands work, its links lead somewhere, and its generated pages are current.

Each page's commands run in order, in a folder with the files that the guides speak of. A block below
`<!-- not run: … -->` is left out. Trainings are cut to a few steps, and a starter stands in for any download.
"""

import json
import re
import runpy
import shlex
import shutil
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

import docx
import openpyxl
import pytest
from support import ROOT, TOY_PAIRS, cli, command, tiny_flags, write_pairs

from dragoman.api import importing
from dragoman.api.downloading import UnreachableError
from dragoman.interop import web
from dragoman.server.running import Server

PAGES = [*ROOT.glob("*.md"), *(ROOT / "docs").rglob("*.md"), ROOT / "benchmarks" / "README.md"]
BLOCK = re.compile(r"^(<!-- not run: .+ -->\n)?```(\w*)\n((?s:.*?))^```", re.MULTILINE)
DEFAULT_ADDRESS = "127.0.0.1:5000"

# For each page, what its commands must print, and what the files that they write must hold.
EXPECTED = {
    "README.md": (["Bahnhof"], {"my-model/manifest.json": '"fr"'}),
    "docs/documents.md": (["aime", "Sie"], {"guide.fr.docx": "roue"}),
    "docs/projects.md": ([], {"site/de/letter.md": "(https://example.org/passport)", "locales/fr.json": "{name}"}),
    "docs/reviewing.md": ([], {"corrections.tmx": "Corrigé.", "letter.fr.md": "Corrigé", "old.tmx": "<tu"}),
    "docs/training.md": (["chrF"], {"tuned.argosmodel": "", "wider/manifest.json": "", "small/manifest.json": ""}),
    "docs/small-language.md": (["4.0"], {"rate-2.xlsx": "", "site/index.html": "Spanish"}),
    "docs/serving.md": (["gare"], {}),
    "docs/reference/python.md": (["se connecter"], {"lettre.md": "10"}),
}


def blocks(page, *kinds):
    found = BLOCK.findall((ROOT / page).read_text(encoding="utf-8"))
    return [(kind, text) for is_left_out, kind, text in found if kind in kinds and not is_left_out]


@pytest.fixture
def desk(tmp_path, monkeypatch):
    """The reader's folder."""
    monkeypatch.chdir(tmp_path)
    pairs, others = TOY_PAIRS[:60], TOY_PAIRS[60:70]
    write_pairs(Path("pairs.tsv"), pairs)
    write_pairs(Path("test.tsv"), others)
    book = openpyxl.Workbook()
    for row in [("en", "fr", "es", "bzd"), *(pair * 2 for pair in pairs)]:
        book.active.append(row)
    book.save("pairs.xlsx")
    guide = docx.Document()
    guide.add_paragraph("I see the wheel.")
    guide.save("guide.docx")
    letter = (ROOT / "examples" / "letter.md").read_text(encoding="utf-8")
    english, french = ("\n\n".join(side) for side in zip(*others, strict=True))
    texts = {"text.txt": english, "old.en.md": english, "french.txt": french, "old.fr.md": french}
    texts |= {"letter.md": letter, "docs/letter.md": letter, "locales/en.json": json.dumps({"hi": "Hello, {name}."})}
    texts["terms.csv"] = blocks("docs/documents.md", "csv")[0][1]
    for name, text in texts.items():
        Path(name).parent.mkdir(exist_ok=True)
        Path(name).write_text(text, encoding="utf-8")


@pytest.fixture
def offline(monkeypatch):
    """Nothing is downloaded, and a server stops as soon as it is ready."""

    def unreachable(*_):
        raise UnreachableError("there is no network")

    monkeypatch.setattr(importing, "from_hub", unreachable)
    monkeypatch.setattr(importing, "from_mozilla", unreachable)
    monkeypatch.setattr(web, "engine_files", dict)
    monkeypatch.setattr(Server, "run", lambda *_: None)
    monkeypatch.setattr(Server, "stop_on_signals", lambda _: None)
    monkeypatch.setenv("no_proxy", "127.0.0.1")


def shortened(arguments):
    if arguments[0] == "serve":
        return [*arguments, "--port", "0"]
    if arguments[0] != "train":
        return arguments
    at = arguments.index("--time")
    width = 64 if "firefox" in arguments else 16
    shape = [] if "--base" in arguments else tiny_flags(width=width, max_output=4, beam=1, validations=1)
    return [arguments[0], *shape, *arguments[1:at], "--steps", "2", *arguments[at + 2 :]]


def fill_in(name):
    """Does a person's part in a sheet: rates every row, or corrects or translates the first."""
    book = openpyxl.load_workbook(name)
    for header, *cells in book.active.iter_cols():
        if str(header.value).startswith("rating"):
            for cell in cells:
                cell.value = 4
        elif header.value in ("fr", "bzd"):
            cells[0].value = "Corrigé."
    book.save(name)


def run(line, monkeypatch):
    program, *arguments = shlex.split(line, comments=True)
    if program == "curl":
        if not shutil.which("curl"):
            return ""
        return subprocess.run([program, "--fail", *arguments], capture_output=True, check=True, text=True).stdout
    if program != "dragoman":
        assert (ROOT / program).is_file()  # CI itself runs the scripts.
        return ""
    with ExitStack() as stack:
        if "<" in arguments:
            *arguments, _, name = arguments
            monkeypatch.setattr(sys, "stdin", stack.enter_context(Path(name).open(encoding="utf-8")))
        result = cli(*shortened(arguments))
    assert result.status == 0, f"{line}\n{result.err}"
    if arguments[-1] in ("review.xlsx", "rate-1.xlsx", "next-1.xlsx"):
        fill_in(arguments[-1])
    return result.out


def start_server(stack):
    """Gives the address of a real `dragoman serve`."""
    server = stack.enter_context(subprocess.Popen(command("serve", "--port", 0), stderr=subprocess.PIPE, text=True))
    stack.callback(server.terminate)
    return re.search(r"Serving en-fr, en-de, fr-en, de-en, fr-de, de-fr at http://([\d.:]+)", server.stderr.readline())[
        1
    ]


@pytest.mark.parametrize("page", EXPECTED)
def test_the_commands_work(page, desk, offline, monkeypatch, capsys):
    with ExitStack() as stack:
        address = DEFAULT_ADDRESS
        if page == "docs/serving.md":
            address = start_server(stack)
            Path("my-model").symlink_to(ROOT / "src" / "dragoman" / "starters" / "en-fr")
        for kind, block in blocks(page, "sh", "python"):
            block = block.replace(DEFAULT_ADDRESS, address)
            if kind == "python":
                exec(block, {})
            else:
                print(*(run(line, monkeypatch) for line in block.splitlines()))
    printed, (words, files) = capsys.readouterr().out, EXPECTED[page]
    assert all(word in printed for word in words), printed
    for name, part in files.items():
        is_word = name.endswith(".docx")
        assert part.encode() in (
            docx.Document(name).paragraphs[0].text.encode() if is_word else Path(name).read_bytes()
        )


def test_no_page_with_commands_is_passed_over():
    names = [page.relative_to(ROOT).as_posix() for page in PAGES if page.parent.name != "benchmarks"]
    assert {name for name in names if blocks(name, "sh", "")} <= set(EXPECTED)


def prose(page):
    return BLOCK.sub("", page.read_text(encoding="utf-8"))


def anchors(page):
    """As GitHub names them."""
    headings = re.findall(r"^#+ (.+)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_the_links_lead_somewhere():
    broken = []
    for page in PAGES:
        for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", re.sub(r"`[^`\n]*`", "", prose(page))):
            target = page.parent / path if path else page
            if not target.exists() or (anchor and anchor not in anchors(target)):
                broken.append(f"{page.name}: {path}#{anchor}")
    assert broken == []


def test_the_pages_that_the_source_names_exist():
    files = [file for folder in ("src", "scripts", "benchmarks") for file in (ROOT / folder).rglob("*.py")]
    named = {name for file in files for name in re.findall(r"(?<![/\w])docs/[\w/-]+\.md", file.read_text("utf-8"))}
    assert named and [name for name in named if not (ROOT / name).is_file()] == []


def test_the_generated_pages_are_current():
    script = runpy.run_path(str(ROOT / "scripts" / "make-reference.py"))
    for name, text in script["pages"]().items():
        assert (script["FOLDER"] / name).read_text(encoding="utf-8") == text, "run python scripts/make-reference.py"
