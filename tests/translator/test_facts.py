"""Dates, units, ordinals, names and quotation marks come through. The sentences are model-written."""

import re
from datetime import date

import pytest
from babel.dates import format_date
from hypothesis import given
from hypothesis import strategies as st

import dragoman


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
        ("fr", "We leave at 3 pm.", "15"),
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
