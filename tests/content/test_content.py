"""Text with codes, its notations, and issues in words."""

import pytest
from content.strategies import TEXTS, nested_pieces
from hypothesis import given
from hypothesis import strategies as st

from dragoman.content import Code, Content, Edit, Problem
from dragoman.content.issues import worded_error
from dragoman.content.serialiser import Labels, from_stored, to_stored

BOLD, END, NAME = Code("open", 0), Code("close", 0), Code("word", 1, "%s")
AWKWARD = [*TEXTS, "<1>", "</1>", "<w1/>", "&amp;", "%s", "<"]


def test_a_word_takes_one_character_and_formatting_none():
    content = Content.of(["Open ", BOLD, NAME, END, " now"])
    assert (len(content.text), [at for at, _ in content.codes]) == (10, [5, 5, 6])
    assert content.spelt((0, 6)) == "Open %s"


@given(st.text(st.sampled_from("a \ue000\ue001\U000f0000")), nested_pieces())
def test_a_private_use_character_stays_text(text, pieces):
    content = Content.of([text, *pieces])
    assert str(content) == text + "".join(piece for piece in pieces if isinstance(piece, str))
    assert [p for p in content.pieces() if isinstance(p, Code)] == [p for p in pieces if isinstance(p, Code)]


@given(nested_pieces(), st.data())
def test_slices_and_their_gaps_make_the_whole(pieces, data):
    content = Content.of(pieces)
    edges = sorted(data.draw(st.sets(st.integers(0, len(content.text)), max_size=6)))
    places = list(zip(edges[::2], edges[1::2], strict=False))
    gaps = content.gaps(places)
    parts = [part for gap, place in zip(gaps, places, strict=False) for part in (gap, content.slice(place))]
    assert Content.join([*parts, gaps[-1]]) == content


def test_codes_move_with_an_edit():
    content = Content.of(["a ", BOLD, "red", END, " cat"]).edited([Edit(0, 1, "the"), Edit(2, 5, "black")])
    assert content.pieces() == ["the ", BOLD, "black", END, " cat"]


@given(nested_pieces(AWKWARD))
def test_both_notations_are_read_back(pieces):
    content = Content.of(pieces)
    assert Content.of(from_stored(to_stored(pieces))) == content
    assert Labels(content).parse(Labels(content).spell(content)) == content


def test_the_released_notations_stay():
    pieces = ["Open ", BOLD, NAME, END, " & go", Code("mark", 2)]
    assert to_stored(pieces) == "Open <b0><w1/></b0> &amp; go<m2/>"
    assert Labels(Content.of(pieces)).spell(Content.of(pieces)) == "Open <1>%s</1> & go<3/>"


@given(st.permutations(range(4)))
def test_codes_that_are_spelt_alike_are_told_apart_in_any_order(order):
    words = [Code("word", key, spelling) for key, spelling in enumerate(["%s", "%s", "%d", "%s"])]
    labels, target = Labels(Content.of(["a ", *words])), Content.of(p for at in order for p in ("b ", words[at]))
    assert labels.parse(labels.spell(target)) == target


@pytest.mark.parametrize(("reader", "cure"), [("terminal", "give --from"), ("page", "choose a language")])
def test_each_reader_is_told_a_cure_that_is_open_to_them(reader, cure):
    problem = Problem("toy", "{0} is unclear", terminal_cure="give --from", page_cure="choose a language")
    assert problem.at((0, 1), "{x}").worded(reader) == f"{{x}} is unclear; {cure}"
    assert worded_error(problem.error("it"), reader) == f"it is unclear; {cure}"
