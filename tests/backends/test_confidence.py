"""Each sentence's confidence, its reasons, and its calibration."""

import copy
import json
import os
import pickle
import re
import shutil
import time
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from server.harness import ENGLISH, FRENCH, stand_in
from support import TOY_PAIRS, cli, write_pairs

import dragoman
from dragoman.api.loading import pipeline_of
from dragoman.backends.seq2seq import Seq2SeqBackend
from dragoman.backends.seq2seq.calibration import default_calibration, read_calibration
from dragoman.backends.seq2seq.features import SPREADS
from dragoman.bundle import CALIBRATION
from dragoman.content import Code, Content
from dragoman.content.passages import DOUBTFUL, Passage
from dragoman.directions import Direction
from dragoman.engines.base import Hypothesis
from dragoman.evaluation.calibrating import calibrate, fit
from dragoman.memory import Memory
from dragoman.translator import Pipeline, Query
from dragoman.translator.pivot import PivotBackend

STORED = Path(__file__).parent / "calibration-1.json"


@pytest.fixture(scope="module")
def starter():
    return pipeline_of(dragoman.load("en-fr", threads=1))


@pytest.fixture
def in_folder(starter, tmp_path):
    """The starter, with a folder of its sentence for a calibration."""
    return Pipeline(Seq2SeqBackend([replace(starter.backend.bundle, folder=tmp_path)], starter.backend.search.engine))


class Watched:
    """The model, which notes what it is asked, and may be made to say something else."""

    def __init__(self, model, answer=None):
        self.model, self.answer, self.calls = model.backend, answer, []
        self.pipeline = Pipeline(Seq2SeqBackend(self.model.bundles, self))

    def __getattr__(self, name):
        self.calls.append(name)
        if name == "search" and self.answer:
            return lambda *_: [[Hypothesis(self.model.bundle.vocabulary.target.encode([self.answer])[0], -0.1)]]
        return getattr(self.model.search.engine, name)


def test_a_text_is_as_good_as_its_worst_sentence(starter):
    [text] = starter.translate(["Thank you very much. The jib luffed athwart the scuppers."])
    good, bad = text.sentences
    assert good.confidence > DOUBTFUL > bad.confidence == text.confidence
    assert not good.reasons and "unlike the training data, which lacks 'jib'" in " ".join(bad.reasons)


@pytest.mark.parametrize("text", ["Anna", "Привет, мир."])
def test_what_is_copied_is_in_doubt_though_its_score_is_perfect(starter, text):
    [copied] = starter.translate([text])
    assert (copied, copied.score, copied.sentences[0].origin) == (text, 0, "copied")
    assert copied.confidence < DOUBTFUL


@pytest.mark.parametrize(
    ("answer", "reason"),
    [
        ("Hier, les enfants ont joué dans le jardin avec le chien de mon frère.", "parents prepared"),
        (
            "Yesterday the children played in the garden with my brother's dog, while their parents cooked.",
            "untranslated",
        ),
    ],
)
def test_a_fluent_answer_with_a_grave_fault_is_in_doubt(starter, answer, reason):
    source = "Yesterday the children played in the garden with my brother's dog, while their parents prepared dinner."
    [text] = Watched(starter, answer).pipeline.translate([source])
    assert text == answer and text.confidence < DOUBTFUL and reason in text.sentences[0].reasons[0]


def test_the_model_judges_only_when_asked_and_then_a_batch_at_once(starter):
    engine = Watched(starter)
    first, second = engine.pipeline.translate(["I am here.", "You are there."])
    assert set(engine.calls) == {"search"}
    assert first.confidence and second.confidence and engine.calls[-3:] == ["search", "score", "attend"]
    (engine := Watched(starter)).pipeline.answer([Query("I am here.", assess=True)])
    assert engine.calls == ["search", "score", "attend"]


def test_a_copy_of_a_translation_needs_no_model(starter):
    [text] = starter.answer([Query("I am here.")], n_best=2)
    for other in pickle.loads(pickle.dumps(text)), copy.deepcopy(text):
        assert (other, other.sentences) == (text, text.sentences)
        assert other.alternatives[0].sentences[0].text == text.alternatives[0]


PIECES = [
    "the cat",
    "The dog sees",
    "Anna",
    "42",
    "<b>bird</b>",
    "<i>",
    "</i>",
    "😀",
    *'.?!,:"“”()-\n',
    "...",
    " ",
    " ",
    " ",
]


@settings(max_examples=int(os.environ.get("DRAGOMAN_EXAMPLES", "40")))
@given(st.lists(st.sampled_from(PIECES), max_size=12).map("".join), st.booleans())
def test_sentences_stand_in_order_in_both_texts_and_rebuild_the_translation(starter, text, by_way_of_another):
    models = stand_in(starter.backend.bundle, "en", "fr", FRENCH), stand_in(starter.backend.bundle, "fr", "en", ENGLISH)
    [done] = (Pipeline(PivotBackend(*models)) if by_way_of_another else models[0]).translate([text])
    read = written = 0
    for sentence in done.sentences:
        assert read <= sentence.source_start and written <= sentence.start and 0 < sentence.confidence <= 1
        read, written = sentence.source_end, sentence.end
        assert (text[sentence.source_start : read], done[sentence.start : written]) == (sentence.source, sentence.text)
    assert sum(sentence.source.count("e") for sentence in done.sentences) == text.count("e")

    pairs = [(sentence.source, f"Zz {number}") for number, sentence in enumerate(done.sentences)]
    if len({" ".join(source.split()) for source, _ in pairs}) == len(pairs) and not by_way_of_another:
        [again] = stand_in(starter.backend.bundle, "en", "fr", FRENCH, memory=Memory(pairs)).translate([text])
        for sentence, (_, correction) in reversed(list(zip(done.sentences, pairs, strict=True))):
            text = text[: sentence.source_start] + correction + text[sentence.source_end :]
        assert re.sub(r"<.*?>|\W", "", again) == re.sub(r"<.*?>|\W", "", text)


def test_a_memory_passes_through_the_second_model_and_two_models_multiply_their_doubts(starter):
    memory = Memory([("The <1>cat</1> sees.", "Le <1>chat</1> voit. Le chien.")])
    first, second = (
        stand_in(starter.backend.bundle, "en", "fr", FRENCH),
        stand_in(starter.backend.bundle, "fr", "de", ENGLISH),
    )
    bold, end = Code("open", 7), Code("close", 7)
    passage = Passage(Content.of(["The ", bold, "cat", end, " sees. The dog sees the bird."]))
    [done] = Pipeline(PivotBackend(first, second), memory=memory).translate_passages([passage], assess=True)
    assert done.content.pieces() == ["Le ", bold, "chat", end, " voit. Le chien. The dog sees the bird."]
    remembered, translated = done.sentences
    assert (remembered.text, remembered.confidence, remembered.origin) == (
        "Le <1>chat</1> voit. Le chien.",
        1,
        "memory",
    )
    assert translated.confidence < first.translate(["The dog sees the bird."])[0].confidence


def test_json_shows_sentences_and_the_first_of_several_tables_wins(tmp_path):
    tables = []
    for flag, name, pairs in (
        ("--memory", "a.tsv", [("I have 3 cats.", "J'ai 3 matous.")]),
        ("--memory", "b.tsv", [("I have 3 cats.", "Non."), ("Hello.", "Salut.")]),
        ("--glossary", "c.tsv", [("dog", "toutou")]),
        ("--glossary", "d.tsv", [("dog", "cabot"), ("bird", "piaf")]),
    ):
        tables += flag, write_pairs(tmp_path / name, pairs)
    shown = json.loads(cli("translate", "-m", "en-fr", "--json", *tables, "Hello. I have 5 cats.\ndog\nbird").out)
    assert shown["text"] == "Salut. J'ai 5 matous.\ntoutou\npiaf"
    assert [sentence["origin"] for sentence in shown["sentences"]] == ["memory", "near match", "glossary", "glossary"]
    near = shown["sentences"][1]
    assert near.keys() >= {"source", "text", "confidence", "reasons", "match"}
    assert shown["confidence"] == near["confidence"] < 1 and near["match"]["source"] == "I have 3 cats."


def simulated(count, mean_chrf):
    chance = np.random.default_rng(0)
    usual = {"survival": 0.5, "probability": 0.82, "by_characters": 0.7, "length": 4, "brevity": 0.3, "word_length": 4}
    features = [
        {name: chance.normal(usual.get(name, 0.1), spread) for name, spread in SPREADS.items()} for _ in range(count)
    ]
    return features, [mean_chrf + 100 * (row["survival"] - 0.5) + chance.normal(0, 8) for row in features]


def test_many_pairs_make_confidence_a_chance_and_few_leave_it_near_the_default(starter):
    default, (features, scores) = default_calibration(starter.backend.bundle), simulated(1500, 60)
    few, many = (fit(features[:count], scores[:count], default) for count in (3, 1500))
    before, near, far = (np.array(list(map(calibration.confidence, features))) for calibration in (default, few, many))
    is_good = np.array(scores) >= many.bar
    assert is_good.mean() == pytest.approx(0.75, abs=0.02)
    for part in far < 0.6, far >= 0.6:
        assert far[part].mean() == pytest.approx(is_good[part].mean(), abs=0.12)
    assert np.abs(near - before).mean() < 0.06 < np.abs(far - before).mean()


def test_a_poor_model_is_not_graded_on_a_curve(starter):
    features, scores = simulated(300, 12)
    assert (
        np.mean(list(map(fit(features, scores, default_calibration(starter.backend.bundle)).confidence, features)))
        < 0.3
    )


def test_each_direction_has_its_own_calibration_and_a_stored_one_opens(in_folder):
    bundle = in_folder.backend.bundle
    other = bundle.only(Direction("fr", "en"))
    assert read_calibration(bundle) == default_calibration(bundle)
    shutil.copy(STORED, bundle.folder / CALIBRATION)
    assert read_calibration(other).confidence({"survival": 0.5}) == pytest.approx(0.731, abs=0.001)

    [before] = in_folder.translate(["I am here."])
    assert before.confidence > DOUBTFUL
    fitted = calibrate(in_folder.backend, [(source, "???") for source, _ in TOY_PAIRS[:30]])
    assert read_calibration(bundle) == fitted and fitted.pairs == 30 and read_calibration(other).pairs == 500
    assert in_folder.translate(["I am here."])[0].confidence < before.confidence


def test_nothing_is_stored_once_the_deadline_has_passed(in_folder, tmp_path):
    assert calibrate(in_folder.backend, TOY_PAIRS[:30], deadline=time.monotonic() - 1).pairs == 0
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(("content", "cure"), [('{"version": 2}', "upgrade"), ('{"version": 1', "delete it")])
def test_a_newer_or_damaged_calibration_is_refused(in_folder, tmp_path, content, cure):
    (tmp_path / CALIBRATION).write_text(content)
    [text] = in_folder.translate(["I am here."])
    with pytest.raises(dragoman.DragomanError, match=cure):
        _ = text.confidence


@pytest.mark.parametrize("name", ["en-fr", "en-de"])
def test_the_starters_are_calibrated(name):
    calibration = read_calibration(pipeline_of(dragoman.load(name)).backend.bundle)
    assert calibration.pairs > 1000 and calibration.weights.keys() == SPREADS.keys()
