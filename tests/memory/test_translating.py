"""Near matches and terms, with the starter model. The sentences are model-written."""

import pytest
from corpus.samples import po

import dragoman

MEMORY = {
    "The old man parks his car behind the house.": "Le vieux bonhomme gare sa bagnole derrière la maison.",
    "My dog does not like the new neighbour.": "Mon clebs n'aime pas le nouveau voisin.",
    "We sold 2 boats last year.": "On a bazardé deux rafiots l'an passé.",
    "Copy %s into %d folders": "Dans %d dossiers, recopier %s",
}
TERMS = {"wheel": "roue", "seal": "joint", "hose": "tuyau", "car": "bagnole", "save": "enregistrer"}


@pytest.fixture(scope="module")
def translator():
    return dragoman.load("en-fr", memory=MEMORY, threads=1)


def kinds(translation):
    return [sentence.match and sentence.match.kind for sentence in translation.sentences]


@pytest.mark.parametrize("engine", ["ct2", "torch"])
def test_the_differing_word_is_translated_and_the_rest_is_kept(engine):
    translator = dragoman.load("en-fr", memory=MEMORY, engine=engine, threads=1)
    done = translator.translate("It rains.\n- The old man parks his car behind the school.", n_best=2)
    assert done == "Il pleut.\n- Le vieux bonhomme gare sa bagnole derrière l'école."
    assert kinds(done) == [None, "repaired"]
    assert done.sentences[1].match.percentage == 88


@pytest.mark.parametrize(
    ("text", "wanted", "unwanted"),
    [
        ("My dog likes the new neighbour.", "aime", "pas"),
        ("We sold 7 boats last year.", "7", "deux"),
        ("My cat does not like the new neighbour.", "chat", "clebs"),
        ("The old man never parks his car behind the house.", "jamais", "bonhomme gare sa"),
    ],
)
def test_a_word_that_matters_is_never_passed_over(translator, text, wanted, unwanted):
    done = translator.translate(text)
    assert wanted in done
    assert unwanted not in done


def test_a_documents_placeholders_take_the_places_of_the_matchs(translator, tmp_path):
    (tmp_path / "in.po").write_text(po('msgid "Copy {name} into {count} folders."\nmsgstr ""\n'))
    translator.translate_file(tmp_path / "in.po", tmp_path / "out.po")
    assert 'msgstr "Dans {count} dossiers, recopier {name}."' in (tmp_path / "out.po").read_text("utf-8")


def test_unrelated_text_is_left_to_the_model(translator):
    texts = ["Where is the station?", "", "…", "We bought 3 tickets. They were cheap!"]
    assert translator.translate(texts) == dragoman.load("en-fr", threads=1).translate(texts)


def test_the_glossary_comes_before_a_near_match():
    translator = dragoman.load("en-fr", memory=MEMORY, glossary={"car": "automobile"}, threads=1)
    assert "automobile" in translator.translate("The old man parks his car behind the school.")


def test_the_words_around_a_term_agree_with_it():
    expected = {
        "Attach the cable to the wheel.": "à la roue",
        "The new seal is too small.": "Le nouveau joint est trop petit.",
        "She put a hose in the car.": "un tuyau dans la bagnole",
        "Check the wheels and the hoses.": "les roues et les tuyaux",
        "Wheels are expensive.": "Les roues ",
    }
    done = dragoman.load("en-fr", glossary=TERMS, threads=1).translate(expected)
    assert [text for text, wanted in zip(done, expected.values(), strict=True) if wanted not in text] == []


def test_a_recombined_sentence_is_judged_by_the_model_and_not_by_its_match(translator):
    (sentence,) = translator.translate("The old man parks his car behind the school.").sentences
    assert (sentence.origin, sentence.confidence < 0.88) == ("near match", True)


def test_a_term_takes_the_place_of_the_models_word_in_every_alternative():
    translate = dragoman.load("en-fr", glossary={"cat": "matou", "hen": "C++ 11"}, threads=1).translate
    best = translate("The cat sees the dog.", n_best=4)
    assert best.alternatives and all("matou " in output for output in [best, *best.alternatives])
    assert translate("The hen.").endswith(" C++ 11.")


def test_a_memory_may_hold_a_programs_options():
    memory = {"Run it with --batch[-check] or -Punter today.": "Lancez-le avec --batch[-check] ou -Punter ce jour."}
    output = dragoman.load("en-fr", memory=memory, threads=1).translate("Run it with --batch[-check] or -Punter now.")
    assert "--batch[-check]" in output and "-Punter" in output
