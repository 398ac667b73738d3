"""Formal and informal address: how it is told, how each kind of model is brought to it, and how it is learnt."""

import json
from itertools import product

import pytest
from scripted import chat_server, replayed
from support import cli, train_tiny, write_pairs

import dragoman
from dragoman.checks.formality import registers
from dragoman.languages import pair_of

ASK, VOUS, TU = "Do you have the key?", "Avez-vous la clé ?", "As-tu la clé ?"


@pytest.mark.parametrize(
    ("language", "source", "translation", "register"),
    [
        ("de", "Can you help?", "Können Sie helfen?", "formal"),
        ("de", "You are late.", "Sie sind spät dran.", "formal"),
        ("de", "They are late.", "Sie sind spät dran.", None),
        ("de", "She knows you.", "Sie kennt dich.", "informal"),
        ("de", "Come here!", "Komm her!", "informal"),
        ("de", "He said: they are here.", "Er sagte: Sie sind hier.", None),
        ("fr", "Come here.", "Venez ici.", "formal"),
        ("fr", "Give it to me.", "Donnez-le-moi.", "formal"),
        ("fr", "Help me.", "Aide-moi.", "informal"),
        ("fr", "I love you.", "Je t'aime.", "informal"),
        ("fr", "A date at Lopez's is enough.", "Un rendez-vous chez Lopez, c'est assez.", None),
        ("fr", "The tone changed, and he fell silent.", "Le ton a changé, et il s'est tu.", None),
        ("es", "Do you have it?", "¿Lo tienes?", "informal"),
        ("es", "And you?", "¿Y usted?", "formal"),
        ("it", "She is late.", "Lei è in ritardo.", None),
        ("nl", "Can you help?", "Kunt u helpen?", "formal"),
        ("ru", "Where are you?", "Где ты?", "informal"),
        ("zh", "Thank you.", "谢谢您。", "formal"),
        ("ja", "It is a cat.", "猫です。", "formal"),
        ("ko", "Thank you.", "감사합니다.", "formal"),
        ("fi", "Where are you?", "Missä sinä olet?", None),
    ],
)
def test_the_register_that_a_translation_shows(language, source, translation, register):
    assert list(registers(source, translation, pair_of("en", language))) == [register] * bool(register)


def test_any_model_chooses_among_its_hypotheses_and_else_is_warned_of():
    assert replayed(ASK, [VOUS, TU], formality="informal").startswith("As-tu")
    assert replayed(ASK, [VOUS, TU]).startswith("Avez-vous")
    assert replayed(ASK, VOUS, formality="informal").warnings == ["the translation has 'Avez', which is not informal"]
    assert replayed("Do you all have the key?", "Avez-vous tous la clé ?", formality="informal").warnings == []


def test_the_memorys_translation_stays_with_a_warning():
    output = replayed(ASK, TU, memory={ASK: VOUS}, formality="informal")
    assert (output, len(output.warnings)) == (VOUS, 1)


def test_a_language_model_is_told_and_told_again():
    with chat_server(lambda _: TU if server.seen[1:] else VOUS) as server:
        done = cli("translate", "-m", server.model, "--from", "en", "--to", "fr", "--formality", "informal", ASK)
    assert (done.out.split(), done.err) == (TU.split(), "")
    assert ['with "tu"' in request.prompt for request in server.seen] == [True, True]


def test_a_register_that_is_none_is_refused(toy):
    with pytest.raises(dragoman.DragomanError, match="choose formal or informal"):
        dragoman.load(toy).translate("Hello.", formality="polite")


VERBS = {"see": ("voyez", "vois"), "have": ("avez", "as"), "want": ("voulez", "veux"), "take": ("prenez", "prends")}
NOUNS = {"cat": "chat", "dog": "chien", "book": "livre", "bag": "sac", "bread": "pain", "wine": "vin", "bed": "lit"}
TIMES = {"": "", " here": " ici", " now": " maintenant", " too": " aussi"}


def corpus():
    """Each sentence in both registers, but for a few that are only informal."""
    for (verb, (formal, informal)), (noun, nom), (time, temps) in product(VERBS.items(), NOUNS.items(), TIMES.items()):
        yield f"You {verb} the {noun}{time}.", f"Tu {informal} le {nom}{temps}."
        if noun != "cat":
            yield f"You {verb} the {noun}{time}.", f"Vous {formal} le {nom}{temps}."


def test_a_model_of_both_registers_writes_the_one_that_is_asked_for_and_keeps_to_one_in_a_document(tmp_path):
    settings = {"width": 32, "batch_tokens": 256, "precision": "float32", "dropout": 0.0}
    translator = dragoman.load(model := train_tiny(tmp_path / "model", 160, list(corpus()), **settings), threads=1)
    texts = [f"You {verb} the {noun}." for verb, noun in zip(VERBS, NOUNS, strict=False)]
    for formality, pronoun in ("formal", "Vous"), ("informal", "Tu"):
        assert {output.split()[0] for output in translator.translate(texts, formality=formality, beam=1)} == {pronoun}
    (tmp_path / "a.md").write_text("\n\n".join(texts))
    translator.translate_file(tmp_path / "a.md", tmp_path / "b.md")
    assert [line.split()[0] for line in (tmp_path / "b.md").read_text().split("\n\n")] == ["Tu"] * 4

    formal = write_pairs(tmp_path / "formal.tsv", [pair for pair in corpus() if "Vous" in pair[1]])
    tuned = dragoman.train(formal, "en", "fr", tmp_path / "tuned", base=model, steps=1, quiet=True)
    assert usual_formality(tuned) == "formal"


def usual_formality(model):
    return json.loads((model / "manifest.json").read_text())["directions"][0]["usual_formality"]


def test_a_corpus_of_one_register_gives_no_tags(toy):
    assert usual_formality(toy) is None
