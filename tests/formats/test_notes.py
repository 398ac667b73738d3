import io

import docx
import pytest
from formats.generated import word_document, word_run
from formats.translators import Recorder, run

ANSWERS = {
    "It is old.| It has parks.": "C'est vieux.| Il a des parcs.",
    "It has parks.| Go!": "Il a des parcs !| Va !",
    "The red <1>car</1> runs.": "La <1>voiture</1> rouge roule.",
}
SENTENCES = [
    ("It is old.@ It has parks.", "C'est vieux.@ Il a des parcs."),
    ("It has parks@. Go!", "Il a des parcs@ ! Va !"),
    ("The red car@ runs.", "La voiture@ rouge roule."),
]
MARKS = ["<sup>1</sup>", "<sup>2,3</sup>", '<sup><a href="#n">[4]</a></sup>', '<a href="#n"><sup>†</sup></a>']


@pytest.mark.parametrize(("source", "target"), SENTENCES)
@pytest.mark.parametrize(
    ("suffix", "mark"),
    [*((suffix, mark) for suffix in (".html", ".md") for mark in MARKS), (".md", "[^a]"), (".md", "^1^")],
)
def test_a_note_follows_its_word(suffix, mark, source, target):
    assert run(suffix, source.replace("@", mark), Recorder(ANSWERS)) == target.replace("@", mark)


@pytest.mark.parametrize(("source", "target"), SENTENCES)
def test_a_note_in_word(source, target):
    before, after = source.split("@")
    document = word_document(word_run(before) + word_run("1", '<w:vertAlign w:val="superscript"/>') + word_run(after))
    runs = docx.Document(io.BytesIO(run(".docx", document, Recorder(ANSWERS)))).paragraphs[0].runs
    assert "".join("@" if own.font.superscript else own.text for own in runs) == target


@pytest.mark.parametrize("suffix", [".html", ".md"])
@pytest.mark.parametrize("text", ["x^2$", "1^st$", "5 km^2$", "10^3$", "(a+b)^2$", "E = mc^2$", "^14$C"])
def test_exponents_and_endings_stay_in_their_word(suffix, text):
    recorder = Recorder()
    source = f"see {text} now".replace("^", "<sup>").replace("$", "</sup>")
    assert run(suffix, source, recorder) == source.upper().replace("SUP", "sup")
    assert recorder.seen == [f"see {text} now".replace("^", "<1>").replace("$", "</1>")]
