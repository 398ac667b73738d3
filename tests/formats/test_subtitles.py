import pytest
from formats.translators import Recorder, run

from dragoman.errors import DragomanError


def srt(*cues, step=1):
    return "".join(
        f"{n}\n00:00:{n * step:02},000 --> 00:00:{n * step:02},900\n{cue}\n\n" for n, cue in enumerate(cues, 1)
    )


def seen(document, suffix=".srt"):
    recorder = Recorder()
    run(suffix, document, recorder)
    return recorder.seen


def test_a_sentence_is_whole_across_cues_and_styles_stay_with_their_cue():
    recorder = Recorder({"I saw |the <1>red</1> |car.": "J'ai vu |la voiture |<1>rouge</1>."})
    result = run(".srt", srt("<i>I saw\nthe <b>red</b></i>", "{\\an8}car.", "Bye."), recorder)
    assert result == srt("<i>J'ai vu\nla voiture</i>", "{\\an8}<b>rouge</b>.", "BYE.")


def test_what_ends_a_sentence():
    assert seen(srt("- Well\n- What", "(door slams)", "♪ la la ♪", "JOHN: I thought...", "...you knew.", "Yes")) == [
        *["Well", "What", "(door slams)", "la la", "JOHN: I thought... |...you knew.", "Yes"]
    ]
    assert seen(srt("one", "two", step=9)) == ["one", "two"]
    assert max(map(len, seen(srt(*["no full stop " * 5] * 50)))) < 750


@pytest.mark.parametrize(
    ("answer", "cues"),
    [
        ("||un deux trois quatre", ["un", "deux", "trois quatre"]),
        ("un deux trois ?||", ["un", "deux", "trois ?"]),
        ("un |« deux » |trois", ["un", "« deux »", "trois"]),
        ("un deux||", ["un", "deux", "deux"]),
        ("||猫です。", ["猫", "で", "す。"]),
    ],
)
def test_no_cue_is_left_empty(answer, cues):
    assert run(".srt", srt("a", "b", "c"), Recorder({"a |b |c": answer})) == srt(*cues)


def test_a_short_translation_gives_up_lines_before_cues():
    assert run(".srt", srt("<i>a\nb</i>", "c\nd"), Recorder({"a |b |c |d": "un| deux||"})) == srt("<i>un</i>", "deux")


def test_a_style_is_reopened_in_the_next_cue():
    recorder = Recorder({"a <1>b</1> |c": "un <1>deux |trois</1>"})
    assert run(".srt", srt("a <i>b</i>", "c"), recorder) == srt("un <i>deux</i>", "<i>trois</i>")


def test_translated_text_stays_text():
    assert run(".srt", srt("a"), Recorder({"a": "<b> --> x < y"})) == srt("‹b> → x < y")
    vtt = "WEBVTT\nLanguage: en\n\n00:01.000 --> 00:02.000\n"
    assert run(".vtt", vtt + "a &amp; b", Recorder({"a & b": "<b> --> &"})) == (
        vtt.replace(": en", ": fr") + "&lt;b&gt; --&gt; &amp;"
    )


@pytest.mark.parametrize(
    "untidy",
    [
        lambda text: text.replace("\n\n", "\n"),
        lambda text: "\n\n" + text.replace("\n", "\n\n"),
        lambda text: text.replace("\n", " \n"),
        lambda text: text.replace(",", ".").replace(" --> ", "-->"),
        lambda text: text.replace("1\n", "").replace("2\n", ""),
    ],
)
def test_untidy_files_read_the_same(untidy):
    assert [" ".join(text.split()) for text in seen(untidy(srt("We are\nnot", "here.")))] == ["We are |not |here."]


@pytest.mark.parametrize(
    ("suffix", "document", "line"),
    [
        (".srt", srt("a", "b").replace("02,000 -->", "02,000 ->"), 6),
        (".srt", srt("a", "b").replace("00:00:02,900", "soon"), 6),
        (".srt", srt("a") + "2\nb\n", 5),
        (".srt", "Just some text.", 1),
        (".vtt", srt("a"), 1),
        (".vtt", "WEBVTT\n\n00:01.000 --> 00:02.000\na\n\nstray words\n", 6),
    ],
)
def test_a_malformed_file_names_its_line(suffix, document, line):
    with pytest.raises(DragomanError, match=f"line {line}: "):
        run(suffix, document)


def test_a_rolling_line_is_translated_once_and_keeps_its_times():
    def vtt(*cues):
        return "WEBVTT\n\n" + srt(*cues).replace(",", ".")

    timed = "{}<00:00:01.200><c> {}</c><00:00:01.400><c> {}</c>".format
    recorder = Recorder({"a red car |runs": "une belle auto rouge |roule"})
    result = run(".vtt", vtt(timed("a", "red", "car"), "a red car", "a red car\nruns", "runs"), recorder)
    line = "une belle auto rouge"
    assert result == vtt(timed("une belle", "auto", "rouge"), line, f"{line}\nroule", "roule")


def test_the_escapes_of_ass():
    recorder = Recorder({"We |buy a |new house.": "On |achète une |maison."})
    assert run(".srt", srt(r"We\hbuy a\Nnew house."), recorder) == srt(r"On\hachète une\Nmaison.")
    assert seen(srt(r"- Go {\i1}on{\i0} now\N- To C:\new\home")) == ["Go <1>on</1> now", r"To C:\new\home"]
