"""Translated files as LibreOffice opens them. It is slow to start, so one run converts them all."""

import shutil
import subprocess

import openpyxl
import pytest
from formats.generated import members, packed, word_document, word_run
from formats.generated_office import open_document, presentation, slide_run, workbook
from formats.translators import Recorder, run
from lxml import etree
from scripted import chat_server
from support import cli

pytestmark = pytest.mark.skipif(not shutil.which("soffice"), reason="LibreOffice is not installed")

ANSWERS = {
    "fr": {"The <1>red</1> car": "La voiture <1>rouge</1>", "The red car": "La voiture rouge"},
    "ar": {"The <1>red</1> car": "السيارة <1>الحمراء</1>", "The red car": "السيارة الحمراء"},
}
MANIFEST = (
    '<m:manifest xmlns:m="urn:oasis:names:tc:opendocument:xmlns:manifest:1.0" m:version="1.2">'
    '<m:file-entry m:full-path="/" m:media-type="application/vnd.oasis.opendocument.text"/>'
    '<m:file-entry m:full-path="content.xml" m:media-type="text/xml"/></m:manifest>'
)
SUFFIXES = ["docx", "pptx", "xlsx", "odt"]


def sources():
    text = open_document('<text:p>The <text:span text:style-name="B">red</text:span> car</text:p>')
    return {
        "docx": word_document(word_run("The ") + word_run("red", "<w:b/>") + word_run(" car")),
        "pptx": presentation(slide_run("The ") + slide_run("red", 'b="1"') + slide_run(" car")),
        "xlsx": workbook(["The red car", 20, "=B1*2+2"]),
        "odt": packed(members(text) | {"META-INF/manifest.xml": MANIFEST}),
    }


@pytest.fixture(scope="module")
def convert(tmp_path_factory):
    profile = f"-env:UserInstallation={tmp_path_factory.mktemp('profile').as_uri()}"

    def convert(files, kind, folder):
        command = ["soffice", profile, "--headless", "--convert-to", kind, "--outdir", folder, *files]
        subprocess.run(command, check=True, capture_output=True, timeout=120)

    return convert


@pytest.fixture(scope="module")
def opened(convert, tmp_path_factory):
    """The folder of each translation as flat OpenDocument, which is what LibreOffice has understood of it."""
    folder = tmp_path_factory.mktemp("opened")
    for suffix, data in sources().items():
        for language, answers in ANSWERS.items():
            translation = run(f".{suffix}", data, Recorder(answers), target_lang=language)
            (folder / f"{suffix}-{language}.{suffix}").write_bytes(translation)
    convert(list(folder.iterdir()), "xml", folder)
    return folder


def properties(root, node):
    """What the automatic styles of a node and its ancestors say, by attributes' local names. The nearest counts."""
    found = {}
    for element in reversed([node, *node.iterancestors()]):
        names = [value for key, value in element.items() if key.endswith("}style-name")]
        for style in root.iterfind("{*}automatic-styles/{*}style"):
            if style.values()[0] in names:
                found |= {etree.QName(key).localname: value for child in style for key, value in child.items()}
    return found


@pytest.mark.parametrize("language", ANSWERS)
@pytest.mark.parametrize("suffix", SUFFIXES)
def test_a_translation_opens_with_its_words_formatting_and_direction(opened, suffix, language):
    root = etree.parse(opened / f"{suffix}-{language}.xml").getroot()
    first, *others = (node for node in root.find("{*}body").iter("{*}p") if "".join(node.itertext()))
    assert "".join(first.itertext()) == ANSWERS[language]["The red car"]
    assert (properties(root, first).get("writing-mode") == "rl-tb") == (language == "ar")
    if language == "ar" and suffix != "xlsx":
        assert properties(root, first)["text-align"] == "end"  # which is the right, in either direction
    if suffix == "xlsx":
        assert [node.text for node in others] == ["20", "42"]
    else:
        weight = "font-weight-complex" if language == "ar" else "font-weight"
        bold = "".join(span.text for span in first.iter("{*}span") if properties(root, span).get(weight) == "bold")
        assert bold == ANSWERS[language]["The red car"].split()[-1]


def test_a_review_sheet_that_libreoffice_has_saved_is_learnt(convert, tmp_path):
    source, sheet, memory = tmp_path / "in.txt", tmp_path / "review.xlsx", tmp_path / "memory.tmx"
    source.write_text("The door is open.\n\nThe house is small.\n")
    drafts = {"The door is open.": "La porte est ouvert.", "The house is small.": "La maison est petite."}
    languages = "--from", "en", "--to", "fr"
    with chat_server(drafts.get) as server:
        made = cli(
            "translate", "-m", server.model, *languages, "-i", source, "-o", tmp_path / "fr.txt", "--review", sheet
        )
    assert made.status == 0, made
    book = openpyxl.load_workbook(sheet)
    column = next(column for column in book.active.columns if column[0].value == "fr")
    next(cell for cell in column if cell.value == "La porte est ouvert.").value = "La porte est ouverte."
    book.save(sheet)
    convert([sheet], "xlsx", tmp_path / "saved")
    saved = tmp_path / "saved" / sheet.name
    assert b"LibreOffice" in members(saved.read_bytes())["docProps/app.xml"]
    assert cli("learn", saved, *languages, "--memory", memory).status == 0
    assert [node.text for node in etree.parse(memory).iter("seg")] == ["The door is open.", "La porte est ouverte."]
