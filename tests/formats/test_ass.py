import pytest
from formats.generated_office import script
from formats.translators import Recorder, run

from dragoman.errors import DragomanError


def test_a_sentence_is_translated_whole_across_lines_and_events():
    recorder = Recorder()
    result = run(".ass", script(r"{\an8}We saw, at last,\Nthe sea", "and the ships."), recorder)
    assert [text.replace("|", "").split() for text in recorder.seen] == [
        ["We", "saw,", "at", "last,", "the", "sea", "and", "the", "ships."]
    ]
    assert result == script(r"{\an8}WE SAW, AT LAST,\NTHE SEA", "AND THE SHIPS.")


def test_speakers_and_signs_share_no_sentence():
    recorder = Recorder()
    run(".ass", script("I think", "no", r"{\pos(1,2)}exit").replace("Default,", "Default,Rose", 1), recorder)
    assert recorder.seen == ["I think", "no", "exit"]


def test_drawings_and_karaoke_stay():
    kept, notes = [r"{\p1}m 0 0 l 9 9{\p0}", r"{\k20}la{\k30}la"], []
    assert run(".ass", script(*kept, "Go."), notify=notes.append) == script(*kept, "GO.")
    assert "line 9: left 1 line of karaoke untranslated" in notes[0]


def test_a_translation_makes_no_markup():
    assert run(".ass", script("Go."), Recorder({"Go.": r"{va} a\Nb"})) == script("｛va｝ a∖Nb")


def test_the_format_line_says_where_the_text_is():
    document = "[Events]\nFormat: Marked, Start, End, Text\nDialogue: Marked=0,0:00:01.00,0:00:02.00,{}\n"
    assert run(".ssa", document.format("Yes, sir.")) == document.format("YES, SIR.")


@pytest.mark.parametrize(
    ("document", "message"),
    [
        ("Just words.", "line 1: no .Events. section"),
        (script("a").replace("0:00:00.00", "soon"), "line 8: cannot read these times"),
        (script("a").replace(",0,0,0", ""), "line 8: 7 fields where the Format line names 10"),
        (script("a").replace("Effect, Text", "Text, Effect"), "line 7: the Format of events"),
    ],
)
def test_what_is_malformed_is_refused_with_its_line(document, message):
    with pytest.raises(DragomanError, match=message):
        run(".ass", document)
