"""Lines that an author has broken by hand. The sample texts are model-written."""

import io

import docx
import pytest
from formats.generated import word_document, word_run
from formats.generated_office import open_document, presentation, slide_run
from formats.translators import Recorder, run

LONG = "We will send you the new contract as soon as the office in"
DOCUMENTS = {
    ".html": "<br>".join,
    ".docx": lambda lines: word_document("<w:r><w:br/></w:r>".join(map(word_run, lines))),
    ".pptx": lambda lines: presentation("<a:br/>".join(map(slide_run, lines))),
    ".odt": lambda lines: open_document(f"<text:p>{'<text:line-break/>'.join(lines)}</text:p>"),
}


def seen(suffix, text):
    """In `text` and in the result, ⏎ ends a line that stands alone, and | one whose sentence runs on."""
    recorder = Recorder()
    run(suffix, DOCUMENTS[suffix](text.replace("|", "⏎").split("⏎")), recorder)
    return recorder.seen[0].replace("\n|", "⏎").replace(" |", "|")


@pytest.mark.parametrize(
    "text",
    [
        "Best wishes,⏎john",
        "Mary Smith⏎head of sales⏎Acme Ltd",
        "Sehr geehrte Frau Weber,⏎vielen Dank für Ihren Brief.",
        "Hauptstraße 12⏎10115 Berlin⏎Deutschland",
        "Our new products⏎iPhone cases.",
        "Director of International Sales and Marketing for Northern Europe⏎Acme Inc.",
        "The rain falls on the roof⏎and the wind is in the trees⏎while the old dog sleeps⏎by the fire",
        "The winter wind is blowing through the old and empty hall⏎And all the leaves have fallen down⏎I wait.",
        "مع أطيب التحيات⏎مريم سعيد⏎مديرة المبيعات",
        "敬具⏎山田花子⏎営業部長",
        "A history of|the garden",
        "Veuillez fermer la porte quand|vous sortez.",
        f"{LONG}|Paris has signed it.",
        f"{LONG}|the north|has signed it.⏎Mary",
    ],
)
def test_a_line_stands_alone_unless_its_sentence_clearly_runs_on(text):
    assert seen(".html", text) == text


@pytest.mark.parametrize("suffix", DOCUMENTS)
def test_every_format_breaks_alike(suffix):
    text = "Please close the door when|you leave.⏎Kind regards,⏎Mary Smith⏎Head of sales"
    assert seen(suffix, text) == text


def test_a_translation_that_leaves_a_line_empty_is_made_again_line_by_line():
    recorder = Recorder({"A history of |the garden": "Une histoire|"})
    result = run(".docx", DOCUMENTS[".docx"](["A history of", "the garden"]), recorder)
    assert docx.Document(io.BytesIO(result)).paragraphs[0].text == "A HISTORY OF\nTHE GARDEN"
