"""What every backend must do, and what the translator then guarantees. A new backend adds itself to `backend`."""

import re
from concurrent.futures import ThreadPoolExecutor

import pytest
from content.strategies import nested_pieces
from hypothesis import given, settings
from interop.mozilla import STORED
from scripted import ScriptedBackend, chat_server

import dragoman
from dragoman.api.loading import pipeline_of
from dragoman.backends import Candidate, Request
from dragoman.backends.base import Pair
from dragoman.content import Code, Content
from dragoman.content.codes import nesting
from dragoman.content.passages import Passage
from dragoman.text.glossary import Glossary
from dragoman.text.words import WORD
from dragoman.translator import Pipeline, Query
from dragoman.translator.pivot import PivotBackend
from dragoman.translator.translation import links_of

TEXTS = ["The cat sees a house.", "We buy 12 apples.", "The cat sees a house."]


@pytest.fixture(scope="module", params=["ct2", "torch", "firefox", "chat", "careless chat", "pivot", "scripted"])
def backend(request, toy):
    def loaded(model, **options):
        return pipeline_of(dragoman.load(model, source="en", target="fr", **options)).backend

    if "chat" in request.param:
        lost = r"<.*?>|\{.*?\}" if "careless" in request.param else "^$"
        with chat_server(lambda text: re.sub(lost, "", text).replace("e", "é")) as server:
            yield loaded(server.model)
    elif request.param == "firefox":
        yield loaded(STORED, threads=1)
    elif request.param == "pivot":
        yield PivotBackend(Pipeline(loaded(toy, threads=1)), Pipeline(ScriptedBackend({}, "fr", "fr-CA")))
    else:
        yield ScriptedBackend({}) if request.param == "scripted" else loaded(toy, engine=request.param, threads=1)


def best_of(backend, texts):
    return [next(iter(found)) for found in backend.translate([Request(Content(text)) for text in texts])]


def test_each_request_gets_a_candidate_whatever_its_batch_or_thread(backend):
    together = [candidate.content for candidate in best_of(backend, TEXTS)]
    with ThreadPoolExecutor(3) as pool:
        assert [best.content for (best,) in pool.map(lambda text: best_of(backend, [text]), TEXTS)] == together
    assert all(content.text for content in together) and list(backend.translate([])) == []


def test_it_runs_out_of_second_tries(backend):
    request = Request(Content(TEXTS[0]), rejected=tuple(best_of(backend, TEXTS[:1])))
    assert [list(found) for found in backend.translate([request])] == [[]]


def test_its_parts_are_in_order_and_hold_every_word(backend):
    text = '"We see a cat," he said. We buy a bag (today).\nYes'
    parts, _ = backend.cut(Content(text))
    assert WORD.findall(" ".join(text[start:end] for start, end in parts)) == WORD.findall(text)


def test_its_optional_abilities_answer_for_each_pair_or_not_at_all(backend):
    (written,) = best_of(backend, TEXTS[:1])
    pairs = [Pair(Content(TEXTS[0]), written), Pair(Content(TEXTS[0]), Candidate(Content("Le chat voit.")))]
    for (source, target), links, scores in zip(pairs, backend.align(pairs), backend.score(pairs), strict=True):
        assert links is None or links.shape == (len(WORD.findall(target.content.text)), len(WORD.findall(source.text)))
        assert scores is None or all(token.log_probability <= 0 for token in scores)
    assert all(judged is None or 0 <= judged.confidence <= 1 for judged in backend.judge([[pair] for pair in pairs]))


def test_codes_terms_confidence_and_links_need_none_of_them(backend):
    text = "The <b>cat</b> sees {name}. We buy a bag."
    (output,) = Pipeline(backend).answer([Query(text, Glossary([("bag", "sacoche")]), align=True)])
    assert [output.count(part) for part in ("<b>", "</b>", "{name}", "sacoche")] == [1] * 4
    assert output.sentences and 0 < output.confidence <= 1
    assert all(text[slice(*source)] and output[slice(*target)] for source, target in links_of(output))


@settings(max_examples=20)
@given(nested_pieces())
def test_every_code_comes_back_once_and_well_nested(backend, pieces):
    (result,) = Pipeline(backend).translate_passages([Passage(Content.of(pieces))], beam=1)
    before, after = ([piece for piece in side if isinstance(piece, Code)] for side in (pieces, result.content.pieces()))
    assert (len(after), nesting(after)) == (len(before), nesting(before))
