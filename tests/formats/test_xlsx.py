import io

import openpyxl
import pytest
from formats.generated import members, packed, saved
from formats.generated_office import workbook
from formats.translators import Recorder, run
from openpyxl.cell.rich_text import CellRichText, TextBlock
from openpyxl.cell.text import InlineFont
from openpyxl.comments import Comment
from openpyxl.worksheet.datavalidation import DataValidation
from openpyxl.worksheet.table import Table

FRENCH = {"Done": "Fini", "Finished": "Fini", "Open": "Ouvert", "Price": "Prix", "Item": "Article"}


def sheet_of(data):
    return openpyxl.load_workbook(io.BytesIO(data), rich_text=True).active


def translated(data, answers=FRENCH):
    """The sheet, and the warnings."""
    notes = []
    return sheet_of(run(".xlsx", data, Recorder(answers), notify=notes.append)), notes


def test_only_strings_change_and_each_is_translated_once():
    recorder = Recorder()
    data = run(".xlsx", workbook(["Item", 1.5, "=B1*2", True], ["Item", "007"]), recorder)
    assert list(sheet_of(data).values) == [("ITEM", 1.5, "=B1*2", True), ("ITEM", "007", None, None)]
    assert (recorder.seen, sheet_of(data).title) == (["Item"], "Sheet")


@pytest.mark.parametrize("answer", ["=1+1", "+1", "@SUM(A2)", "12", "TRUE", "#N/A"])
def test_a_translation_is_never_a_formula_or_a_number(answer):
    cell = translated(workbook(["Item"]), {"Item": answer})[0]["A1"]
    assert (cell.value, cell.data_type) == (answer, "s")


def test_formatting_follows_the_words():
    text = CellRichText("The ", TextBlock(InlineFont(b=True), "red"), " car")
    plain, bold = translated(workbook([text]), {"The <1>red</1> car": "La voiture <1>rouge</1>"})[0]["A1"].value
    assert (plain, bold.text, bold.font.b) == ("La voiture ", "rouge", True)


@pytest.mark.parametrize(
    "formula",
    ['=COUNTIF(A1:B1,"done")', '=COUNTIF(A1:B1,"<>Done")', '=COUNTIF(A1:B1,"Do*")', '=SEARCH("one",A1)', '=A1="Fini"'],
)
def test_a_text_that_a_formula_looks_for_stays(formula):
    sheet, notes = translated(workbook(["Done", "Open", formula]))
    assert list(sheet.values) == [("Done", "Ouvert", formula)]
    assert 'left 1 text ("Done") untranslated' in notes[0]


def test_two_texts_do_not_become_one_where_cells_are_compared():
    assert next(translated(workbook(["Done", "Finished"]))[0].values) == ("Fini", "Fini")
    sheet, _ = translated(workbook(["Done", "Finished", "Open", "=MATCH(A1,B1:C1,0)"]))
    assert next(sheet.values)[:3] == ("Done", "Finished", "Ouvert")


def test_a_tables_columns_follow_their_cells_unless_a_formula_names_them_or_two_would_be_alike():
    sheet = sheet_of(workbook(["Item", "Price", "Done", "Finished"], [1, 2, 3, 4], ["=SUM(Sales[Price])"]))
    sheet.add_table(Table(displayName="Sales", ref="A1:D2"))
    sheet, _ = translated(saved(sheet.parent))
    assert sheet.tables["Sales"].column_names == list(next(sheet.values)) == ["Article", "Price", "Done", "Finished"]


def test_comments_headers_and_prompts_are_translated_and_the_choices_of_a_list_stay():
    sheet = sheet_of(workbook(["Done"]))
    sheet["A1"].comment = Comment("Check this", "Rose")
    sheet.oddFooter.left.text, sheet.oddFooter.right.text = "Profit && loss", "Page &P"
    sheet.add_data_validation(
        DataValidation("list", '"Done,Open"', sqref="A1", prompt="Choose one", promptTitle="State")
    )
    sheet, notes = translated(saved(sheet.parent), FRENCH | {"State": "x" * 33})
    rule = sheet.data_validations.dataValidation[0]
    assert (sheet["A1"].value, sheet["A1"].comment.text, sheet["A1"].comment.author) == ("Done", "CHECK THIS", "Rose")
    assert (sheet.oddFooter.left.text, sheet.oddFooter.right.text) == ("PROFIT && LOSS", "PAGE &P")
    assert (rule.prompt, rule.promptTitle) == ("CHOOSE ONE", "State")
    assert "too long for Excel" in notes[-1]


def test_strings_within_the_sheet_and_the_stored_results_of_formulas():
    parts, name = members(workbook([7])), "xl/worksheets/sheet1.xml"
    cells = b'<c r="B1" t="inlineStr"><is><t>Item</t></is></c><c r="C1" t="str"><v>Open</v></c>'
    parts[name] = parts[name].replace(b"</row>", cells + b'<c r="D1" t="str"><f>B1</f><v>Item</v></c></row>')
    data = run(".xlsx", packed(parts), Recorder(FRENCH))
    assert next(openpyxl.load_workbook(io.BytesIO(data), data_only=True).active.values) == (
        7,
        "Article",
        "Ouvert",
        "Article",
    )


def test_cells_of_numbers_do_not_count_towards_the_limit_on_xml(monkeypatch):
    data = workbook(*([number] * 9 for number in range(200)))
    monkeypatch.setattr("dragoman.formats.archive.MAX_XML_BYTES", 20_000)
    assert list(translated(data)[0].values) == list(sheet_of(data).values)
