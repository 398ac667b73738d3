"""Whoever uses the page or the API has no command line, and so is never advised a flag."""

import io
import re

import openpyxl
import pytest
from server.harness import FRENCH, GERMAN, refusal, serving, stand_in

from dragoman.server import limits
from dragoman.server.app import STATIC
from dragoman.server.corrections import Corrections

FLAG = re.compile(r"(?<![\w-])--?[a-z][a-z-]*\b")

TMX = '<tmx><body><tu><tuv lang="es"><seg>gato</seg></tuv><tuv lang="de"><seg>Kater</seg></tuv></tu></body></tmx>'
XLIFF = (
    '<xliff version="1.2"><file source-language="es" target-language="de"><body>'
    "<trans-unit><source>gato</source><target>Kater</target></trans-unit></body></file></xliff>"
)


def workbook(*sheets):
    book = openpyxl.Workbook()
    for rows in sheets:
        sheet = book.create_sheet()
        for row in rows:
            sheet.append(row)
    book.save(saved := io.BytesIO())
    return saved.getvalue()


def assert_refused_without_a_flag(answer):
    status, message = refusal(answer)
    assert status == 400
    assert not FLAG.search(message), message


@pytest.fixture(scope="module")
def learning(bundle, tmp_path_factory):
    """Its memory is a table of English and French, to which no German can be added."""
    corrections = Corrections(tmp_path_factory.mktemp("memory") / "corrections.tsv", [("en", "fr"), ("en", "de")])
    models = stand_in(bundle, "en", "fr", FRENCH), stand_in(bundle, "en", "de", GERMAN)
    with serving(*models, corrections=corrections) as client:
        yield client


@pytest.mark.parametrize("in_a_process", [False, True], ids=["thread", "process"])
@pytest.mark.parametrize(
    ("name", "content", "fields"),
    [
        ("a.rtf", "{\\rtf1 cat}", {}),
        ("a.doc", b"\xd0\xcf\x11\xe0\0\0", {}),
        ("a.tex", "The cat.", {}),
        ("a.bin", b"\0\1\2\3" * 99, {}),
        ("a.txt", b"\0\1\2\3" * 99, {}),
        ("a.txt", "The cat.\n" * 50 + "\0", {}),
        ("a.md", "The cat.\n" * 50 + "\0", {}),
        ("a.md", "The café is closed.\n".encode() * 50 + b"\xff", {}),
        ("a.txt", "The cat.", {"format": "nonsense"}),
        ("a.xml", "<html><p>The cat.</p></html>", {}),
        ("a.xml", '<xliff version="1.2"/>', {}),
        ("a.json", "[1, 2", {}),
        ("a.docx", "The cat.", {}),
    ],
    ids=lambda value: value if isinstance(value, str) and value.startswith("a.") else "",
)
def test_a_refused_document(api, monkeypatch, name, content, fields, in_a_process):
    if in_a_process:
        monkeypatch.setattr(limits, "THREAD_CHARACTERS", -1)
    assert_refused_without_a_flag(api.upload(name, content, **fields))


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", "Spanish,German\ngato,Kater\n"),
        ("a.csv", "en,fr,fr\ncat,chat,matou\n"),
        ("a.csv", "en,fr\n" + "cat,chat\n" * 3 + "dog,chien,toutou\n"),
        ("a.tsv", "cat\ndog\n"),
        ("a.tsv", b"\0\1\2\3" * 99),
        ("a.tsv", "en\tfr\n" + "café\tcafé\n" * 50 + "\udcff\tx\n"),
        ("a.tmx", TMX),
        ("a.xlf", XLIFF),
        ("a.po", 'msgid ""\nmsgstr "Language: de\\n"\n\nmsgid "cat"\nmsgstr "Kater"\n'),
        ("a.po", 'msgid "cat"\nmsgstr "chat"\nnonsense\n'),
        ("a.xlsx", workbook([["cat", "chat"]], [["dog", "chien"]])),
    ],
    ids=lambda value: value if isinstance(value, str) and value.startswith("a.") else "",
)
def test_a_refused_sheet_of_corrections(learning, name, content):
    content = content.encode(errors="surrogateescape") if isinstance(content, str) else content
    fields = {"source": "en", "target": "fr"}
    assert_refused_without_a_flag(learning.post("/suggest_file", files={"file": (name, content)}, data=fields))


def test_a_correction_that_the_memory_cannot_take(learning):
    asked = {"q": "cat", "s": "Kater", "source": "en", "target": "de"}
    assert_refused_without_a_flag(learning.post("/suggest", data=asked))


@pytest.mark.parametrize("fields", [{"alternatives": 999}, {"target": "es"}, {"glossary": "["}, {"format": "pdf"}])
def test_a_refused_text(api, fields):
    assert_refused_without_a_flag(api.translate(**fields))


def test_warnings_and_reasons(api):
    answer = api.translate(["Zbigniew.", "the cat " * 400, "Nothing here is known."], confidence=True).json()
    reasons = [reason for text in answer["sentences"] for sentence in text for reason in sentence["reasons"]]
    said = [*reasons, *(warning for some in answer["warnings"] for warning in some)]
    assert said and not any(map(FLAG.search, said)), said


def test_the_pages_scripts_and_markup():
    for path in [*STATIC.glob("*.js"), *STATIC.glob("*.html")]:
        assert not re.findall(r"(?<= )--[a-z]+|dragoman \w+ -\w", path.read_text(encoding="utf-8")), path.name
