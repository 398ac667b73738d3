"""Stray bytes, control characters, and text that a spreadsheet would run."""

import csv
import io
import zipfile

import openpyxl
import pytest
from corpus.samples import read, write
from formats.translators import by_pieces, run
from hypothesis import given, settings
from hypothesis import strategies as st
from lxml import etree

from dragoman import safe_xml
from dragoman.corpus import read_lines, read_pairs
from dragoman.corpus.pair import Pair, tidy
from dragoman.corpus.request import Request
from dragoman.corpus.writing import write_pairs
from dragoman.errors import DragomanError
from dragoman.files import decode

TMX = '<tmx><body><tu><tuv lang="en"><seg>{}</seg></tuv><tuv lang="fr"><seg>thé</seg></tuv></tu></body></tmx>'
XLIFF = "<xliff><file><body><trans-unit><source>{}</source>{}</trans-unit></body></file></xliff>"
READERS = [
    lambda path: list(read_lines(path)),
    lambda path: run(".txt", path.read_bytes()),
    lambda path: run(".md", path.read_bytes()),
]


@pytest.mark.parametrize("reader", READERS)
@pytest.mark.parametrize("between", [0, 15_000])
def test_a_stray_byte_in_utf8_is_refused_with_its_line(tmp_path, reader, between):
    data = b"Tea.\nThe caf\xe9 is open.\n" + b"A plain line of text.\n" * between + "Un thé.\n".encode()
    with pytest.raises(DragomanError, match="line 2: not valid utf-8"):
        reader(write(tmp_path, {"a.txt": data}))


@pytest.mark.parametrize(
    "text",
    [
        "We sit in the café",
        "Er sagte „Gruß“ und ging.",
        "Il a dit «\xa0café\xa0» et il est parti à la gare après le dîner.",
    ],
)
def test_windows_1252_is_not_taken_for_utf8(text):
    assert decode(text.encode("cp1252"), "a") == text


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
@pytest.mark.parametrize("name", ["a.tmx", "a.xlf"])
def test_control_characters_in_xml_are_mended_and_counted(tmp_path, name, encoding):
    text, told = "An e&#x1E;mail\vto &#2;go&#9;on", []
    xml = TMX.format(text) if name == "a.tmx" else XLIFF.format(text, "<target>thé</target>")
    pairs = read_pairs([write(tmp_path, {name: xml.encode(encoding)})], "en", "fr", notify=told.append)
    assert list(pairs) == [("An e-mail to go on", "thé")]
    assert "mended 3 control characters" in told[0]


def test_mending_is_the_same_wherever_a_chunk_ends():
    data = "a&#x1F;b&amp;\ufffe&#11;é&#x20;".encode()
    for cut in range(len(data)):
        assert b"".join(safe_xml.mend_controls([data[:cut], data[cut:]], "a", None)) == "ab&amp; é&#x20;".encode()


def test_a_control_character_does_not_stop_a_document():
    filled = run(".xlf", XLIFF.format("An e&#x1E;mail", "").encode(), by_pieces(lambda _: ["Un \x02courriel"]))
    assert [node.text for node in etree.fromstring(filled).iter("source", "target")] == ["An e-mail", "Un courriel"]


@pytest.mark.parametrize("name", ["a.tmx", "a.xlsx"])
def test_control_characters_are_mended_on_writing(tmp_path, name):
    told = []
    write_pairs([Pair("A \x02red\x02 car", "Une auto")], tmp_path / name, Request("en", "fr", notify=told.append))
    assert (read(tmp_path / name), "mended 2" in told[0]) == ([("A red car", "Une auto")], True)


def test_a_control_character_in_a_workbook_is_mended(tmp_path):
    write_pairs([Pair("A red car", "Une auto")], tmp_path / "a.xlsx", Request("en", "fr"))
    with zipfile.ZipFile(tmp_path / "a.xlsx") as old, zipfile.ZipFile(tmp_path / "b.xlsx", "w") as new:
        for name in old.namelist():
            new.writestr(name, old.read(name).replace(b"A red", b"A\vred"))
    assert read(tmp_path / "b.xlsx") == [("A red car", "Une auto")]


CELLS = st.lists(st.sampled_from([*"'''==+-@\" a1,;", "_x0041_", "#N/A"]), max_size=5).map("".join).map(tidy)


@pytest.mark.parametrize("suffix", [".tsv", ".csv", ".xlsx"])
@settings(max_examples=40)
@given(pairs=st.lists(st.builds(Pair, CELLS, CELLS).filter(any), min_size=1, max_size=4))
def test_a_table_holds_no_formula_and_reads_back(tmp_path_factory, suffix, pairs):
    path = tmp_path_factory.getbasetemp() / f"formulas{suffix}"
    write_pairs(pairs, path, Request("en", "fr"))
    assert read(path) == pairs
    if suffix == ".xlsx":
        assert all(cell.data_type != "f" for row in openpyxl.load_workbook(path).active for cell in row)
    else:
        rows = csv.reader(io.StringIO(path.read_text("utf-8-sig")), delimiter="," if suffix == ".csv" else "\t")
        assert not any(cell.lstrip().startswith((*"=+-@",)) for row in rows for cell in row)
