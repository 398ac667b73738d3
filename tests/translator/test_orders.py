"""A glossary and word alignments for each text of a batch, with a model that has learnt the toy language."""

import pytest
from dragoman.translator.origins import Origin, chain_origins
from hypothesis import given
from hypothesis import strategies as st

import dragoman
from dragoman.text.glossary import Glossary
from dragoman.translator import Order

TEXT = "The black cat sees a white house."


@pytest.fixture(scope="module", params=["ct2", "torch"])
def translator(request, toy):
    return dragoman.load(toy, engine=request.param, threads=1)._fast.models[0]


def test_an_orders_wishes_do_not_reach_its_neighbours(translator):
    (own, [origins]), (plain, [none]) = translator.translate_orders(
        [Order(TEXT, Glossary([("cat", "matou")]), align=True), Order(TEXT)]
    )
    assert ("cat", "matou") in [(TEXT[slice(*source)], own[slice(*target)]) for source, target in origins]
    assert (plain, none) == (translator.translate([TEXT])[0], [])


def test_words_that_change_places_are_linked_to_their_sources(translator):
    ((translation, [origins]),) = translator.translate_orders([Order(TEXT, align=True)])
    linked = {(TEXT[slice(*source)], translation[slice(*target)]) for source, target in origins}
    assert {("cat", "chat"), ("house", "maison")} <= linked


LINKS = st.lists(st.tuples(st.integers(0, 5), st.integers(0, 5)))


@given(LINKS, LINKS)
def test_chained_origins_are_those_that_meet_in_the_middle(before, after):
    first = [Origin((a, a + 1), (2 * b, 2 * b + 2)) for b, a in sorted(before)]
    second = [Origin((a, a + 3), (b, b + 1)) for a, b in after]
    meeting = {
        (source, target) for source, one in first for other, target in second if set(range(*one)) & set(range(*other))
    }
    assert sorted(chain_origins(first, second)) == sorted(meeting)
