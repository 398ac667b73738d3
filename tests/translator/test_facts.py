"""Dates, units, ordinals, names and quotation marks come through. The sentences are model-written."""

import re
from datetime import date

import pytest
import regex
from babel.dates import format_date
from dragoman.text.facts import with_facts
from dragoman.text.listed_names import keeps_names, with_listed_names
from dragoman.text.quotations import with_own_marks
from dragoman.text.spans import find_spans
from dragoman.text.tags import same_structure
from dragoman.text.written_tags import lift_tags, write_tags
from hypothesis import given
from hypothesis import strategies as st

import dragoman
from dragoman.text.orthography import learn_orthography
from dragoman.text.sentences import Splitter


@pytest.fixture(scope="module")
def starters():
    return {language: dragoman.load(f"en-{language}", threads=1) for language in ("fr", "de")}


@pytest.mark.parametrize(
    ("language", "text", "right"),
    [
        ("fr", "Hi Mark,", "Mark"),
        ("fr", "Dear Mr. Miller,", "Miller"),
        ("de", "Dear John Brown,", "John Brown"),
        ("fr", "Dear Mr. Solomon,", "Solomon"),
        ("fr", "Wanda is my friend.", "Wanda"),
        ("fr", "Al is my friend.", r"\bAl\b"),
        ("fr", "Thank you for your help.\n\nJack", "Jack$"),
        ("fr", "Please send the money to Frank tomorrow.", "Frank"),
        ("fr", "The meeting is on November 3.", "3 novembre"),
        ("fr", "You may come on Friday.", r"^(?!.*\bmai\b).*vendredi"),
        ("fr", "We will see you in March.", "mars"),
        ("fr", "In November 1979, students took over the embassy.", "^En novembre 1979"),
        ("de", "The bridge was opened in May 1932.", "Mai 1932"),
        ("de", "We meet on Tue, Jan 5.", r"Dienstag.*5\. Januar"),
        ("fr", "Take 5 mg every day.", "5 mg"),
        ("de", "It is 90 µm.", "90 µm"),
        ("fr", "We leave at 3 pm.", "3 pm"),
        ("fr", "He is the 3rd son.", r"\b3e\b"),
        ("de", "It is the 2nd day.", r"\b2\."),
        ("fr", "He said “hello” to me.", "^[^«»“”]*«[^«»]+»[^«»“”]*$"),
        ("de", "“I am tired.”", "^„[^„“”]+“$"),
        ("fr", "The <img src=x> cat is <b>red</b>.", "<img src=x>.*<b>rouge</b>"),
        ("fr", "Cancel", "^Annul"),
    ],
)
def test_the_fact_is_kept(starters, language, text, right):
    assert re.search(right, starters[language].translate(text))


@given(st.dates(date(1900, 1, 1), date(2099, 12, 31)), st.sampled_from(["MMMM d, y", "d MMMM y", "MMM d, y"]))
def test_any_date_is_kept(starters, day, pattern):
    output = starters["fr"].translate(f"It will arrive on {format_date(day, pattern, 'en')}.")
    assert format_date(day, "long", "fr") in output


@pytest.mark.parametrize("text", ["May I come?", "They march on.", "I met Theresa May there.", "August is my son."])
def test_a_word_that_only_looks_like_a_month_is_no_fact(text):
    assert with_facts([], text, ("en", "fr"), sees_numbers=False) == []


def test_the_checks_stand_aside_where_cldr_lacks_a_language():
    assert with_facts([], "Come on Friday.", ("en", "fr"), sees_numbers=False)
    assert with_facts([], "Come on Friday.", ("en", "bzd"), sees_numbers=False) == []
    assert with_own_marks("“a”", "“a”", "bzd") == "“a”"


@given(st.lists(st.sampled_from(["<b>", "</b>", "<i x='1'>", "</I>", "<br/>", "`", "a", " and "])).map("".join))
def test_written_tags_are_given_back_as_they_were(text):
    lifted, spellings = lift_tags([text])
    assert write_tags(lifted, spellings) == [text]
    assert same_structure(lifted, lifted)


def test_what_the_corpus_shows_to_be_a_word_is_no_code():
    orthography, _ = learn_orthography([("ni7t ka mp3", "the mp3 is here")] * 9)
    assert [span.fill for span in find_spans("ka ni7t mp3 xa7t 7", orthography)] == ["mp3", "xa7t", "7"]
    orthography, _ = learn_orthography([(f"{letter}i7t ka", "it is here") for letter in "bcdfg"] * 3)
    assert [span.fill for span in find_spans("ka xa7t x86 7", orthography)] == ["x86", "7"]


def test_tags_follow_their_words_in_a_match_of_the_memory(tmp_path):
    (memory := tmp_path / "memory.tsv").write_text("I see the red car today.\tJe vois la voiture rouge aujourd'hui.\n")
    (page := tmp_path / "in.html").write_text("<p>I see the <b>red</b> car today.</p>")
    dragoman.load("en-fr", memory=memory, threads=1).translate_file(page, tmp_path / "out.html")
    assert "Je vois la voiture <b>rouge</b> aujourd" in (tmp_path / "out.html").read_text()


@pytest.mark.parametrize(
    ("language", "text", "right"),
    [
        ("de", "I met Mike at the station.", "Mike"),
        ("de", "Mary is tired.", "^Mary ist müde"),
        ("fr", "Mary is tired.", "^Mary est fatiguée"),
        ("de", "Viola is my friend.", "Viola"),
        ("de", "Jack won the race.", r"Jack\b"),
        ("fr", "Pressley won the race.", "Pressley"),
        ("de", "I think that Sandy knows the answer.", "Sandy"),
        ("fr", "Give the book to Baker.", "Baker"),
        ("fr", "Love is blind.", "amour"),
        ("fr", "Summer is here.", "été"),
        ("fr", "Dear Mrs. Miller,", "^(Salut|Bonjour),? Mme Miller,$"),
        ("de", "We spoke to Mrs. Young yesterday.", r"^[^.]*Frau Young[^.]*\.$"),
        ("de", "Dr. Miller will see you now.", r"^Dr\. Miller "),
        ("fr", "Thank you for your help.\n\nPriya", "Priya$"),
        ("fr", "The house is old.¹ It is red.", r"\.¹ \w"),
        ("fr", "It is old¹ and red.", "vieux¹ et"),
    ],
)
def test_what_is_right_has_no_warning(starters, language, text, right):
    output = starters[language].translate(text)
    assert (bool(re.search(right, output)), output.warnings) == (True, []), output


@pytest.mark.parametrize(
    ("text", "named"),
    [
        ("According to Church, it is true.", "'Church'"),
        ("Print Toolbar", "'Toolbar'"),
        ("Open the Toolbar menu.", "'Toolbar'"),
        ("You have {n, plural, one {# file} other {# files}} today.", "ICU"),
    ],
)
def test_what_is_in_doubt_is_named(starters, text, named):
    assert named in starters["fr"].translate(text).warnings[0]


def test_a_name_that_grows_an_ending_is_not_taken_for_kept(starters):
    output = starters["fr"].translate("Please send the money to Chad tomorrow.")
    assert re.search(r"\bChad\b", output) or "'Chad'" in output.warnings[0]


def test_a_label_of_known_words_is_no_name():
    orthography, _ = learn_orthography([("we click to save it as a red cross", "non")] * 9)
    assert find_spans("We click Save As to save it.", orthography) == []
    assert [span.fill for span in find_spans("We save it as a Red Cross.", orthography)] == ["Red Cross"]


def test_a_name_keeps_its_spelling_only_from_english_into_latin_letters():
    orthography, _ = learn_orthography([("a cat", "non")])
    pairs = ("en", "fr"), ("en", "bzd"), ("en", "ja"), ("en", "ru"), ("de", "fr")
    assert [keeps_names(*pair, orthography) for pair in pairs] == [True, True, False, False, False]


def test_a_name_may_take_the_endings_of_a_language_that_has_them():
    orthography, _ = learn_orthography([("we see Anna", "non")] * 9)
    forms = {target: with_listed_names([], "We see Anna.", orthography, target)[0].forms for target in ("pl", "fr")}
    assert [bool(regex.search(forms[target], "Widzimy Annę.")) for target in ("pl", "fr")] == [True, False]


def test_a_title_ends_no_sentence():
    assert len(list(Splitter("Ask Prof. Weber and Mrs. Li. They know.", [], "en").sentences())) == 2
