"""A number may change its form, and never its value."""

import pytest
from dragoman.text.spans import find_spans
from hypothesis import given
from hypothesis import strategies as st

import dragoman
from dragoman.text.numbers import Number, as_quantities
from dragoman.text.orthography import Orthography

ENGLISH = Orthography([], ["LATIN"], ",.:-", "", opens_with_capital=True, capital_nouns=False, knows_names=True)


def found(written, output, source="en", target="de"):
    place = Number(written, source, target).find(output)
    return place and place[2]


@pytest.mark.parametrize(
    ("written", "output", "expected"),
    [
        ("47.95", "kostet 47,95 Euro", "47,95"),
        ("47.95", "kostet 47.95 Euro", "47.95"),
        ("1,250", "1250 Äpfel", "1250"),
        ("1,250", "1 250 Äpfel", "1 250"),
        ("1,250", "1,250 Äpfel", "1.250"),
        ("1.250", "1.250 Gramm", "1,250"),
        ("$3.50", "$3.50", "$3,50"),
        ("$5m", "5 Millionen Dollar", "5"),
        ("$5bn", "5 Mrd. Dollar", "5"),
        ("£20", "20 Pfund", "20"),
        ("50%", "50 % mehr", "50 %"),
        ("50%", "50 Prozent mehr", "50"),
        ("5km", "5 Kilometer", "5"),
        ("-5", "bei −5 Grad", "−5"),
        ("1990-1995", "von 1990 bis 1995", "1990 bis 1995"),
        ("12/05/2020", "am 12.05.2020", "12.05.2020"),
        ("21", "am 21. Mai", "21"),
        ("3 pm", "um 15 Uhr", "15"),
        ("3:30 p.m.", "um 15.30 Uhr", "15.30"),
        ("12 am", "um 0 Uhr", "0"),
        ("09:30", "à 9 h 30", "9 h 30"),
    ],
)
def test_another_form_is_found(written, output, expected):
    assert found(written, output) == expected


@pytest.mark.parametrize(
    ("written", "output"),
    [
        ("47.95", "47,59"), ("47.95", "4795"), ("47", "47,95"), ("5", "15"), ("5", "0,5"), ("1,250", "1,25"),
        ("1250", "1,250"), ("$5", "5 Euro"), ("50%", "50 Leute"), ("5mg", "5 g"), ("5km", "5 m"), ("-5", "5"),
        ("3 pm", "3 Uhr"), ("3 pm", "16 Uhr"), ("3:30 pm", "15 Uhr"), ("2-1", "1:2"),
        ("£4m", "4 Mrd. Pfund"), ("$5bn", "5 Millionen Dollar"), ("$5bn", "5 Billionen Dollar"), ("$5m", "5 Dollar"),
        ("12", "zwölf"),
    ],
)  # fmt: skip
def test_another_value_is_not(written, output):
    assert found(written, output) is None


@given(st.integers(0, 10**9), st.sampled_from(["", ".5", ".25", ".125"]), st.sampled_from(["de", "fr", "ro", "ja"]))
def test_the_local_form_is_that_of_cldr_and_is_found_again(whole, fraction, target):
    from babel.numbers import parse_decimal

    written = f"{whole:,}{fraction}"
    local = Number(written, "en", target).localised()
    assert parse_decimal(local, target) == parse_decimal(written, "en")
    assert found(written, f"a {local} b", target=target) == local
    assert Number(local, target, "en").localised() == written


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("We see a cat at 3 p.m. We see a dog.", ["15:00"]),
        ("from 7:30 to 9:30 pm", ["19:30", "21:30"]),
        ("open 3-5pm, or 9 to 5 PM", ["15:00", "17:00", "9:00", "17:00"]),
        ("We use Python 3.11 and 2.4.1.", ["3.11", "2.4.1"]),
        ("In March 2.5 million came, and on Monday 1.250 tonnes.", ["2,5", "1,250"]),
    ],
)
def test_its_context_tells_a_time_or_a_version(text, expected):
    spans = as_quantities(find_spans(text, ENGLISH), text, local=True)
    assert [Number(s.fill, "en", "de").localised() if s.kind == "number" else s.fill for s in spans] == expected
    assert not any(text[span.end - 1] == "." for span in spans)


def test_a_language_that_cldr_lacks_keeps_the_form():
    assert Number("1,250.5", "en", "elvish").localised() == found("1,250.5", "1,250.5", target="elvish") == "1,250.5"


def test_our_own_models_keep_numbers_unless_asked(toy):
    text = "We buy 47.95 apples."
    assert dragoman.load(toy).translate(text) == "Nous achetons 47.95 pommes."
    assert dragoman.load(toy, numbers="local").translate(text) == "Nous achetons 47,95 pommes."
    with pytest.raises(dragoman.DragomanError, match="keep or local"):
        dragoman.load(toy, numbers="round")
