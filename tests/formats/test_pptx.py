import io

import openpyxl
import pptx
import pytest
from formats.generated import members, packed, saved, word_document, word_run
from formats.generated_office import presentation, slide_run
from formats.translators import Recorder, run
from pptx.chart.data import CategoryChartData
from pptx.enum.chart import XL_CHART_TYPE

from dragoman.errors import DragomanError

PLACE = 0, 0, 4_000_000, 3_000_000


def opened(data):
    return pptx.Presentation(io.BytesIO(data))


def deck_with_chart():
    deck, data = pptx.Presentation(), CategoryChartData()
    data.categories = ["North", "South"]
    data.add_series("Sales", [1.5, 2])
    chart = deck.slides.add_slide(deck.slide_layouts[6]).shapes.add_chart(XL_CHART_TYPE.PIE, *PLACE, data).chart
    chart.chart_title.text_frame.text = "By region"
    return saved(deck)


def test_formatting_follows_the_words_and_the_proofing_language_changes():
    runs = slide_run("Th", 'lang="en-GB" err="1"') + slide_run("e ") + slide_run("red", 'b="1"') + slide_run(" car")
    data = run(".pptx", presentation(runs), Recorder({"The <1>red</1> car": "La voiture <1>rouge</1>"}))
    paragraph = opened(data).slides[0].shapes[0].text_frame.paragraphs[0]
    assert [(run.text, run.font.bold) for run in paragraph.runs] == [("La voiture ", None), ("rouge", True)]
    assert paragraph._p.xpath("a:r/a:rPr/@lang | a:r/a:rPr/@err") == ["fr"]


def test_notes_tables_groups_and_descriptions_are_translated_and_prompts_are_not():
    deck, recorder = pptx.Presentation(), Recorder()
    slide = deck.slides.add_slide(deck.slide_layouts[5])
    slide.shapes.title.text = "Title"
    slide.shapes.title.element.xpath(".//p:cNvPr")[0].set("descr", "A banner")
    slide.shapes.add_table(1, 1, *PLACE).table.cell(0, 0).text = "Cell"
    slide.shapes.add_group_shape().shapes.add_textbox(*PLACE).text_frame.text = "Grouped"
    slide.notes_slide.notes_text_frame.text = "Speak slowly"
    slide = opened(run(".pptx", saved(deck), recorder)).slides[0]
    assert sorted(recorder.seen) == ["A banner", "Cell", "Grouped", "Speak slowly", "Title"]
    assert slide.element.xpath("//a:t/text() | //@descr") == ["A BANNER", "TITLE", "CELL", "GROUPED"]
    assert slide.notes_slide.notes_text_frame.text == "SPEAK SLOWLY"


def test_a_chart_agrees_with_the_workbook_behind_it():
    chart = opened(run(".pptx", deck_with_chart(), recorder := Recorder())).slides[0].shapes[0].chart
    assert sorted(recorder.seen) == ["By region", "North", "Sales", "South"]
    assert (chart.chart_title.text_frame.text, list(chart.plots[0].categories)) == ("BY REGION", ["NORTH", "SOUTH"])
    assert [(series.name, series.values) for series in chart.series] == [("SALES", (1.5, 2))]
    sheet = openpyxl.load_workbook(io.BytesIO(chart.part.chart_workbook.xlsx_part.blob)).active
    assert list(sheet.values) == [(None, "SALES"), ("NORTH", 1.5), ("SOUTH", 2)]


def test_embedded_files_that_stay_untranslated_are_reported():
    parts, notes = members(deck_with_chart()), []
    parts[next(name for name in parts if name.endswith(".xlsx"))] = b"no workbook"
    run(".pptx", packed(parts | {"ppt/embeddings/other.bin": b"x"}), notify=notes.append)
    assert "a chart's data is untranslated" in notes[0]
    assert "1 embedded file, such as ppt/embeddings/other.bin" in notes[1]


def test_an_embedded_workbook_counts_towards_the_limit(monkeypatch):
    parts = members(deck_with_chart())
    name = next(name for name in parts if name.endswith(".xlsx"))
    parts[name] = packed(members(parts[name]) | {"padding": bytes(2_000_000)})
    monkeypatch.setattr("dragoman.formats.archive.MAX_UNPACKED_BYTES", 2_000_000)
    with pytest.raises(DragomanError, match="unpacks to more than 2 MB"):
        run(".pptx", packed(parts))


def test_another_kind_of_package_is_refused():
    with pytest.raises(DragomanError, match=r"no PowerPoint presentation; save it again as \.pptx"):
        run(".pptx", word_document(word_run("a")))
