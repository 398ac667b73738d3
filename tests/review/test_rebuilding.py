"""A review, corrected as people do it, rebuilds its document. And what a document says of its own confidence."""

import io
import re
from dataclasses import replace
from functools import cache, partial

import docx
import openpyxl
import polib
import pytest
from formats.generated import members, word_document, word_run
from formats.test_contract import SUFFIXES, sample
from formats.translators import run
from lxml import etree
from support import cli

import dragoman
from dragoman.api.loading import pipeline_of
from dragoman.memory import Memory
from dragoman.review import Review

LONG = (
    "When the members of the committee had listened to the farmers from the north of the country, who had come a long "
    "way to speak about the price of milk and the state of the roads, they went back to their offices, wrote a long "
    "report about all that they had heard, and sent it to the minister, who never found the time to read it."
)
CATALOG = """#, c-format
msgid "Cannot copy %s to %s"
msgstr ""

msgctxt "door"
msgid "Open"
msgstr ""

msgctxt "shop"
msgid "Open"
msgstr ""
"""


@cache
def starter():
    return pipeline_of(dragoman.load("en-fr", threads=1))


def translating(memory=()):
    model = replace(starter(), memory=Memory(memory))
    return partial(model.translate_passages, beam=1, assess=True)


def translate(source, output, *flags):
    result = cli("translate", "-m", "en-fr", "--threads", 1, "--beam", 1, "-i", source, "-o", output, *flags)
    assert result.status == 0, result.err
    return result.err


def written(path, content):
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def rows_of(sheet):
    header, *rows = openpyxl.load_workbook(sheet).active.values
    return [dict(zip(header, row, strict=True)) for row in rows]


def correct(sheet, corrections):
    """As a person would: in a sheet that is sorted anew, with a title above it."""
    rows = sorted(rows_of(sheet), key=lambda row: row["fr"])
    assert corrections.keys() <= {row["context"] or row["en"] for row in rows} | {row["en"] for row in rows}
    workbook = openpyxl.Workbook()
    for cells in ["My corrections"], [], list(rows[0]):
        workbook.active.append(cells)
    for row in rows:
        row["fr"] = corrections.get(row["context"]) or corrections.get(row["en"], row["fr"])
        workbook.active.append(list(row.values()))
        for cell in workbook.active[workbook.active.max_row][:2]:
            cell.data_type = "s"
    workbook.save(sheet)


@pytest.mark.parametrize("suffix", SUFFIXES.values())
def test_in_every_format_a_correction_reaches_each_sentence_and_moves_nothing_else(suffix, tmp_path):
    def reviewed(memory, name):
        review = Review(tmp_path / name, ("en", "fr"))
        translation = run(suffix, sample(suffix), translating(memory), on_translated=review.add_units)
        review.save()
        return translation, rows_of(review.path)

    first, rows = reviewed([], "first.xlsx")
    pairs = [(row["en"], row["fr"]) for row in rows]
    if suffix != ".xlf":  # Its states change.
        assert run(suffix, sample(suffix), translating(pairs)) == first

    corrected = {source: re.sub(r"^([^\w<%{`$]*)(?=\w)", r"\1Zz", text) for source, text in pairs}
    _, rows = reviewed(list(corrected.items()), "again.xlsx")
    assert {row["en"]: row["fr"] for row in rows} == corrected
    assert {row["origin"] for row in rows} == {"memory"}


def test_plain_text_comes_back_with_its_quotations_clauses_and_signs(tmp_path):
    text = f'"Why?" he asked. The cat sleeps.\n\n- Note:\n=SUM(A1) is wrong\n{LONG}\nThe cat sleeps.\n'
    source, output, sheet = written(tmp_path / "in.txt", text), tmp_path / "out.txt", tmp_path / "review.xlsx"
    assert "parts" in translate(source, output, "--review", sheet)
    rows = rows_of(sheet)
    assert len(rows) == 5 and rows == sorted(rows, key=lambda row: row["confidence"])
    assert {cell.data_type for row in openpyxl.load_workbook(sheet).active for cell in row} <= {"s", "n"}

    corrections = {'"Why?" he asked.': "Il demanda : « Pourquoi ? »", "The cat sleeps.": "Minou dort. Chut !"}
    correct(sheet, corrections | {"Note:": "N. B. :", "=SUM(A1) is wrong": "=SUM(A1) est faux", LONG: "Bref. "})
    translate(source, output, "--memory", sheet)
    assert output.read_text(encoding="utf-8").splitlines() == [
        *["Il demanda : « Pourquoi ? » Minou dort. Chut !", "", "- N. B. :", "=SUM(A1) est faux", "Bref."],
        "Minou dort. Chut !",
    ]


def test_tags_go_where_the_reviewer_put_them_or_else_follow_their_words(tmp_path):
    page = "<p>The <b>red</b> car is <a href='x'>here. The dog</a> sleeps.</p><p>I like <i>cats</i> a lot.</p>"
    source, output, sheet = written(tmp_path / "in.html", page), tmp_path / "out.html", tmp_path / "review.xlsx"
    translate(source, output, "--review", sheet)
    corrections = {"The <1>red</1> car is <2>here.": "L'auto <1>R&B</1> est <2>là."}
    corrections |= {"The dog</1> sleeps.": "Le toutou</1> roupille.", "I like <1>cats</1> a lot.": "J'adore les chats."}
    correct(sheet, corrections)
    translate(source, output, "--memory", sheet)
    first, second = output.read_text(encoding="utf-8").split("</p><p>")
    assert first == "<p>L'auto <b>R&amp;B</b> est <a href='x'>là. Le toutou</a> roupille."
    assert re.fullmatch(r"J'adore (les <i>|<i>les )chats</i>\.</p>", second)


def test_placeholders_may_change_places_and_contexts_stay_apart(tmp_path):
    source, output, sheet = written(tmp_path / "a.pot", CATALOG), tmp_path / "fr.po", tmp_path / "review.xlsx"
    translate(source, output, "--review", sheet)
    correct(sheet, {"Cannot copy %s to %s": "Vers %2$s, pas de %1$s", "door": "Ouvrez", "shop": "Ouvert"})
    memory = tmp_path / "memory.tmx"
    assert cli("learn", sheet, "--from", "en", "--to", "fr", "--memory", memory).status == 0
    translate(source, output, "--memory", memory)
    assert [entry.msgstr for entry in polib.pofile(output)] == ["Vers %2$s, pas de %1$s", "Ouvrez", "Ouvert"]


def test_a_correction_that_drops_a_placeholder_is_not_used():
    warnings = []
    model = partial(translating([("Cannot copy %s to %s", "Pas de copie de %s")]), warn=warnings.append)
    assert polib.pofile(run(".po", CATALOG, model))[0].msgstr.count("%") == 2
    assert "drops or repeats %s" in warnings[0]


def test_an_order_of_placeholders_that_cannot_be_kept_is_not_undone_in_silence():
    warnings, model = [], translating([("Cannot copy %s to %s", "Vers %2$s, pas de %1$s")])
    run(".po", CATALOG.replace("c-format", "python-format"), model, notify=warnings.append)
    assert "in another order" in warnings[0]


def test_a_review_in_xliff_serves_likewise_and_comes_before_an_older_memory(tmp_path):
    source = written(
        tmp_path / "in.docx", word_document(word_run("The ") + word_run("red", "<w:b/>") + word_run(" car"))
    )
    output, review = tmp_path / "out.docx", tmp_path / "review.xliff"
    older = written(tmp_path / "old.tsv", "The red car\tLa bagnole rouge\n")
    translate(source, output, "--review", review, "--memory", older)
    tree = etree.parse(review)
    assert tree.findtext(".//{*}source") == "The <1>red</1> car"
    assert "confidence 100% (memory" in tree.findtext(".//{*}note")
    tree.find(".//{*}target").text = "L'<1>écarlate</1> auto"
    tree.write(review)
    translate(source, output, "--memory", review, "--memory", older)
    runs = docx.Document(output).paragraphs[0].runs
    assert [(own.text, own.bold) for own in runs] == [("L'", None), ("écarlate", True), (" auto", None)]


def test_lines_from_arguments_have_a_review_too(tmp_path):
    assert cli("translate", "-m", "en-fr", "I am here.", "Привет", "--review", tmp_path / "r.xlsx").status == 0
    assert [row["origin"] for row in rows_of(tmp_path / "r.xlsx")] == ["copied", "model"]


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("-o out.xlsx --review r.csv", "ends in .xlsx or .xliff"),
        ("-o out.xlsx --review in.xlsx", "is being read"),
        ("-o out.xlsx --review out.xlsx", "the translation's name too"),
        ("-o out.xlsx --review nowhere/r.xlsx", "no folder"),
        ("-o out.xlsx --review memory.xlsx --memory memory.xlsx", "is being read"),
        ("-o out.xlsx --review memory.xlsx", "would be overwritten"),
        ("-o {lang}.docx --notes", "one file in one language"),
        ("-o out.xlsx --notes", "PO, XLIFF and DOCX"),
    ],
)
def test_refusals_write_nothing(tmp_path, monkeypatch, flags, message):
    monkeypatch.chdir(tmp_path)
    written(tmp_path / "in.xlsx", sample(".xlsx"))
    workbook = openpyxl.Workbook()
    workbook.active.append(["cat", "chat"])
    workbook.save("memory.xlsx")
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    result = cli("translate", "-m", "en-fr", "-i", "in.xlsx", *flags.split())
    assert (result.status, message in result.err) == (2, True), result.err
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


SOURCES = ["I have 3 cats.", "I have 7 cats.", "The weather is fine."]
MEMORY = [("I have 3 cats.", "Je possède 3 matous.")]


def test_xliff_1_tells_exact_and_near_matches_from_the_models_work():
    units = "".join(f'<trans-unit id="{n}"><source>{text}</source></trans-unit>' for n, text in enumerate(SOURCES))
    document = f'<xliff version="1.2"><file source-language="en"><body>{units}</body></file></xliff>'
    root = etree.fromstring(run(".xlf", document, translating(MEMORY), notes=True).encode())
    assert [(node.get("state"), node.get("state-qualifier")) for node in root.iterfind(".//trans-unit/target")] == [
        ("translated", "exact-match"),
        ("needs-review-translation", "fuzzy-match"),
        ("needs-review-translation", "mt-suggestion"),
    ]
    assert root.xpath("//alt-trans/@match-quality") == ["100%", "75%"]
    assert (
        all(note.startswith("confidence ") for note in root.xpath("//note/text()")) and root.xpath("count(//note)") == 3
    )


def test_xliff_2_does_so_with_its_module_for_matches():
    segments = "".join(f"<segment><source>{text}</source></segment>" for text in SOURCES)
    namespace = "urn:oasis:names:tc:xliff:document:2.0"
    file = f'<file id="f"><unit id="1">{segments}</unit></file>'
    document = f'<xliff xmlns="{namespace}" version="2.0" srcLang="en">{file}</xliff>'
    unit = etree.fromstring(run(".xlf", document, translating(MEMORY), notes=True).encode())[0][0]
    assert [etree.QName(node).localname for node in unit] == ["matches", "notes", *["segment"] * 3]
    assert [node.get("subState").removeprefix("dragoman:") for node in unit[2:]] == [
        *["exact-match", "fuzzy-match", "needs-review"]
    ]
    assert [(node.get("ref")[1:], node.get("similarity")) for node in unit[0]] == [
        *[(unit[2].get("id"), "100"), (unit[3].get("id"), "75")]
    ]


def test_a_catalogue_has_notes_only_when_asked_and_a_new_draft_replaces_them():
    assert "confidence" not in run(".po", CATALOG, translating())
    noted = run(".po", CATALOG, translating(), notes=True)
    emptied = re.sub(r'(?m)(?<=^msgid "Open"\n)msgstr .*', 'msgstr ""', noted)
    for text in noted, run(".po", emptied, translating(), notes=True):
        assert [entry.tcomment.count("dragoman: confidence") for entry in polib.pofile(text)] == [1, 1, 1]


def test_word_gets_a_comment_on_each_doubtful_paragraph_beside_those_that_it_had():
    document = word_document(word_run("Thank you."), word_run("Привет, мир."))
    assert "word/comments.xml" not in members(run(".docx", document, translating()))
    once = run(".docx", document, translating(), notes=True)
    [comment] = docx.Document(io.BytesIO(once)).comments
    assert comment.author == "Dragoman" and "confidence 5% (copied)" in comment.text
    sure, doubtful = (paragraph._p.xml for paragraph in docx.Document(io.BytesIO(once)).paragraphs)
    assert "commentReference" in doubtful and "comment" not in sure
    twice = docx.Document(io.BytesIO(run(".docx", once, translating(), notes=True)))
    assert len({comment.comment_id for comment in twice.comments}) == len(twice.comments) > 1


def test_a_sentence_that_was_translated_across_a_line_break_is_used_once(tmp_path):
    (page := tmp_path / "a.html").write_text("<p>Open the door,<br>then wait. Thank you.</p>")
    rows = ["en\tfr", "Open the door, <1/>then wait.\tOuvrez, <1/>attendez.", "then wait. Thank you.\tFaux."]
    (memory := tmp_path / "m.tsv").write_text("\n".join([*rows, "Thank you.\tMille mercis."]))
    result = cli("translate", "-m", "en-fr", "--threads", 1, "-i", page, "--memory", memory)
    assert result.out == "<p>Ouvrez,<br>attendez. Mille mercis.</p>"
