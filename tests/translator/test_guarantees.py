"""What holds for any model at all: these have been trained for one step."""

import json
import re
from pathlib import Path

import pytest
from content.strategies import nested_pieces
from hypothesis import given, settings
from hypothesis import strategies as st

import dragoman
from dragoman.api.loading import pipeline_of
from dragoman.content import MARKER, Code, Content
from dragoman.content.codes import nesting
from dragoman.content.passages import Passage

CASES = [json.loads(line) for line in Path(__file__).with_name("real-text.jsonl").read_text("utf-8").splitlines()]
SPANS = [
    "https://example.org/a_b?x=1&y=2#top", "www.example.com/wiki/Cat_(animal)", "o'hara+news@mail.example.org",
    "KX0088801017", "snake_case_name", "camelCaseName", "report-final.v2.PDF.zip", "C:\\Users\\me\\a.txt", "/etc/hosts",
    "👨‍👩‍👧", "🇫🇷", "👍🏽", "7️⃣", "{x}", "{{ user.name }}", "%s", "%(who)s", "%1$s", "${HOME}", "%.2f", "{0:>8}",
    "東京", "Москва", "مرحبا", "Zbigniew", "O'Shaughnessy", "4795", "$30", "09:30", "©", "\ue000", "\ufffc",
]  # fmt: skip
WORDS = ["the", "cat", "sees", "a", "red", "house", "today,", "We", "buy", "apples.", "(and", "bags)", "QUITE", "“so”"]
few = settings(max_examples=12)


@pytest.fixture(scope="module", params=["taught-ct2", "taught-torch", "untaught-ct2", "recurrent-torch", "words-torch"])
def translator(request, untrained):
    kind, engine = request.param.split("-")
    return dragoman.load(untrained[kind], engine=engine, threads=1, glossary={"red house": "Maison Rouge 2"})


def test_every_span_comes_out_once(translator):
    texts = [f"The cat sees {span} in the garden." for span in SPANS]
    for span, output in zip(SPANS, translator.translate(texts, beam=1), strict=True):
        assert output.count(span) == 1, output
        assert output.warnings


@few
@given(
    st.lists(st.sampled_from(SPANS), unique=True, max_size=9)
    .flatmap(lambda spans: st.lists(st.sampled_from(WORDS), min_size=1, max_size=8).map(spans.__add__))
    .flatmap(st.permutations)
)
def test_any_mixture_keeps_its_spans_and_digits(translator, parts):
    text = " ".join(parts)
    output = translator.translate(text, beam=2)
    assert [output.count(part) for part in parts if part in SPANS] == [
        text.count(part) for part in parts if part in SPANS
    ]
    if re.search(r"\d", text) and "red house" not in text:
        assert re.findall(r"\d", output) == re.findall(r"\d", text)


@few
@given(st.text(st.characters(exclude_categories=["Cs"]) | st.sampled_from("ab .\n\t\"'"), max_size=30))
def test_any_text_keeps_its_lines_and_is_never_emptied(translator, text):
    output = translator.translate(text, beam=1)
    assert re.findall(r"[\n\r\t]", output) == re.findall(r"[\n\r\t]", text)
    assert [bool(line.strip()) for line in output.split("\n")] == [bool(line.strip()) for line in text.split("\n")]


@given(st.text(st.characters(categories=["N", "P", "S", "Z"]), max_size=20))
def test_a_line_without_letters_passes_through(translator, text):
    assert translator.translate(text) == text


def test_the_shared_cases_hold_as_far_as_they_need_no_french(translator):
    for case, output in zip(CASES, translator.translate([case["text"] for case in CASES], beam=1), strict=True):
        assert all(output.count(span) == 1 for span in case.get("once", []) if span in case["text"])
        assert output == case.get("equals", output)
        assert len(output.split()) <= case.get("max_words", 1000)
        assert not case.get("digits") or re.findall(r"\d", output) == re.findall(r"\d", case["text"])


def test_no_output_loops(translator):
    for output in translator.translate(["The cat sees a house.", "We buy apples in the garden today.", "cat"]):
        assert not re.search(r"(\S.{1,20}?)(?: ?\1){2}", output), output


def test_a_term_always_appears(translator):
    assert translator.translate("We see the red house today.").count("Maison Rouge 2") == 1


@settings(max_examples=30)
@given(nested_pieces())
def test_every_tag_comes_back_once_and_well_nested(translator, pieces):
    (result,) = pipeline_of(translator).translate_passages([Passage(Content.of(pieces))], beam=1)
    before, after = ([piece for piece in side if isinstance(piece, Code)] for side in (pieces, result.content.pieces()))
    assert (len(after), nesting(after)) == (len(before), nesting(before))
    assert not MARKER.search(str(result.content))
