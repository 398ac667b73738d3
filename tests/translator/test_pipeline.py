"""Choosing, restoring and telling, with a model that says what it is told to. The sentences are model-written."""

import pytest
from scripted import ScriptedBackend, replayed

import dragoman
from dragoman.text.glossary import Glossary
from dragoman.translator import Pipeline, Query
from dragoman.translator.pivot import PivotBackend


def test_the_first_candidate_with_no_issue_is_chosen():
    output = replayed("I see 12 cats.", ["Je vois 21 chats.", "Je vois douze chats.", "Je vois 12 chats."])
    assert (output, output.warnings) == ("Je vois douze chats.", [])
    assert "'12'" in output.repairs[0]


def test_a_wrong_number_is_told_and_not_rewritten():
    output = replayed("I see 12 cats.", "Je vois 21 chats.")
    assert (output, output.warnings) == ("Je vois 21 chats.", ["the model lost or changed the number '12'"])
    assert output.confidence < 0.6 < replayed("I see 12 cats.", "Je vois 12 chats.").confidence


def test_a_code_and_a_term_are_forced_in_only_as_the_last_resort():
    output = replayed("Send {name} the bag.", "Envoyez le sac.", glossary={"bag": "sacoche"})
    assert (output.count("{name}"), output.count("sacoche"), len(output.warnings)) == (1, 1, 2)


@pytest.mark.parametrize(
    ("text", "answer", "expected"),
    [
        ("%s's %s is ready.", "Le %2$s de %1$s est prêt.", "Le %2$s de %1$s est prêt."),
        ("%s has %d files.", "%d fichiers sont à %s.", "%2$d fichiers sont à %1$s."),
        ("%s has %d files.", "%s a %d fichiers.", "%s a %d fichiers."),
    ],
)
def test_placeholders_that_change_places_are_numbered(text, answer, expected):
    assert replayed(text, answer) == expected


@pytest.mark.parametrize(
    ("target", "text", "answer", "expected"),
    [
        ("fr", "Are you ready? Go!", "Es-tu prêt? Va !", "Es-tu prêt\u00a0? Va\u00a0!"),
        ("fr", "It is a right (“IP”).", 'C\'est un droit ("PI").', "C’est un droit («\u00a0PI\u00a0»)."),
        ("fr", "It is the child's.", "C’est à l'enfant.", "C'est à l'enfant."),
        ("fr", "See a.org/?x=1 at 10:30.", "Voir a.org/?x=1 à 10:30.", "Voir a.org/?x=1 à 10:30."),
        ("de", "He said “no” to it.", 'Er sagte "nein" dazu.', "Er sagte „nein“ dazu."),
        ("de", "It costs 1,250.50 euros.", "Es kostet 1,250.50 Euro.", "Es kostet 1.250,50 Euro."),
        ("de", "We now use Python 3.11.", "Wir nutzen nun Python 3,11.", "Wir nutzen nun Python 3.11."),
        ("de", "Python 3.11 is out.", "Python 3.11 ist da.", "Python 3.11 ist da."),
        ("de", "Now Python 3.11 runs well.", "Nun läuft Python 3.11 gut.", "Nun läuft Python 3.11 gut."),
        (
            "de",
            "Clauses 4.1, 4.2 and 7.3 survive.",
            "Ziffern 4.1, 4,2 und 7.3 gelten.",
            "Ziffern 4.1, 4.2 und 7.3 gelten.",
        ),
        ("de", "Figure 2.1 shows it.", "Abbildung 2.1 zeigt es.", "Abbildung 2.1 zeigt es."),
        ("de", "Use TLS 1.2 or 1.3 now.", "Nutze TLS 1.2 oder 1.3.", "Nutze TLS 1.2 oder 1.3."),
        ("de", "We open at 9.30.", "Wir öffnen um 9.30.", "Wir öffnen um 9.30."),
        ("de", "It costs EUR 47.95.", "Es kostet EUR 47.95.", "Es kostet EUR 47,95."),
        ("de", "Use 2.5 to 3.5 kg.", "Nimm 2.5 bis 3.5 kg.", "Nimm 2,5 bis 3,5 kg."),
        ("fr", 'Type "ls; cd" here!', 'Tapez "ls; cd" ici!', 'Tapez "ls; cd" ici\u00a0!'),
        ("zh", 'He said "Go!" and left.', '他说: "走!" 然后离开了.', "他说：“走！”然后离开了。"),
        ("de", "Give Tom 2.5 kg now.", "Gib Tom nun 2.5 kg.", "Gib Tom nun 2,5 kg."),
        ("de", "Add 2.5 cups.", "Nimm 2.5 Tassen.", "Nimm 2,5 Tassen."),
        ("zh", "Hello, friend. Come in!", "你好, 朋友. 请进!", "你好，朋友。请进！"),
        ("ja", "It is 3.5 km. Let us go.", "3.5 kmです。 行こう。", "3.5 kmです。行こう。"),
        ("de", "Yes, he came.", "Ja、er kam。", "Ja, er kam."),
        ("ru", "Terms Of Sale", "Условия продажи", "Условия продажи"),
        ("tr", "ENTRY", "GİRİŞ", "GİRİŞ"),
    ],
)
def test_typography_is_the_target_languages(target, text, answer, expected):
    output = replayed(text, answer, target=target)
    assert (output, output.warnings) == (expected, [])


@pytest.mark.parametrize(
    ("source", "target", "text", "answer", "expected"),
    [
        ("fr", "en", "Mot de passe\u00a0:", "Password\u00a0:", "Password:"),
        ("fr", "de", "Il dit : viens ; vite !", "Er sagt : komm ; schnell !", "Er sagt: komm; schnell!"),
        ("fr", "en", "Il est content :)", "He is glad :)", "He is glad :)"),
        ("de", "en", "Er sagt: gut.", "He says : fine.", "He says : fine."),
    ],
)
def test_the_spaces_of_french_stay_in_french(source, target, text, answer, expected):
    assert replayed(text, answer, source=source, target=target) == expected


def test_numbers_can_be_kept_as_they_are_written(toy):
    text = "We buy 47.95 apples."
    assert dragoman.load(toy).translate(text) == "Nous achetons 47,95 pommes."
    assert dragoman.load(toy, numbers="keep").translate(text) == "Nous achetons 47.95 pommes."
    with pytest.raises(dragoman.DragomanError, match="keep or local"):
        dragoman.load(toy, numbers="round")


def test_sentences_are_set_apart_as_their_new_script_has_it():
    chinese, english = ["请写信到a@b.org。", "谢谢。"], ["Please write to a@b.org.", "Thank you."]
    there = Pipeline(ScriptedBackend(dict(zip(chinese, english, strict=True)), "zh", "en"))
    back = Pipeline(ScriptedBackend(dict(zip(english, chinese, strict=True)), "en", "zh"))
    assert there.translate(["".join(chinese)]) == [" ".join(english)]
    assert back.translate([" ".join(english)]) == ["".join(chinese)]


def test_a_name_under_a_closing_is_not_given_to_the_model():
    backend = ScriptedBackend({"Kind regards": "Viele Grüße", "Louise Kitchen": "Louise Küche"}, target="de")
    assert Pipeline(backend).translate(["Kind regards,\nLouise Kitchen"]) == ["Viele Grüße,\nLouise Kitchen"]


def test_a_term_that_is_kept_may_take_an_ending_and_a_noun_is_not_put_for_a_verb():
    output = replayed("It is in Dragoman.", "Jest w Dragomanie.", target="pl", glossary={"Dragoman": ""})
    assert (output, output.warnings) == ("Jest w Dragomanie.", [])
    output = replayed("We support it.", "Wir unterstützen es.", target="de", glossary={"support": "Kundendienst"})
    assert (output, output.warnings) == ("Wir unterstützen es.", [])


def test_a_querys_glossary_does_not_reach_its_neighbours():
    pipeline = Pipeline(ScriptedBackend({"I see a cat.": ["Je vois un chat.", "Je vois un matou."]}))
    queries = [Query("I see a cat.", Glossary([("cat", "matou")])), Query("I see a cat.")]
    assert pipeline.answer(queries) == ["Je vois un matou.", "Je vois un chat."]


def test_by_way_of_another_language_each_step_is_checked():
    first = ScriptedBackend({"Ich sehe <b>12</b> Katzen.": "I see <b>21</b> cats."}, "de", "en")
    second = ScriptedBackend({"I see <b>21</b> cats.": "Je vois <b>21</b> chats."})
    (output,) = Pipeline(PivotBackend(Pipeline(first), Pipeline(second))).translate(["Ich sehe <b>12</b> Katzen."])
    assert (output, output.warnings) == ("Je vois <b>21</b> chats.", ["the model lost or changed the number '12'"])


@pytest.mark.parametrize(
    ("text", "source", "target"),
    [
        ("Take 2 pills for 6 days.", "Take 2 pills for 2 days.", "Pendant 2 jours, prenez 2 pilules."),
        ("Keep it at –20 °C today.", "Keep it at 4 °C today.", "Gardez-le à 4 °C ce jour."),
        ("No refund is given.", "No, refund is given.", "Non, le remboursement est accordé."),
        ("The road is 50 miles long.", "The road is 5 miles long.", "La route fait 5 miles (8 km)."),
        ("It is worth 3 million.", "It is worth 1 million.", "Cela vaut 1 million."),
        ("Mary has gone home now.", "John has gone home now.", "John est rentré chez lui."),
    ],
)
def test_a_match_that_might_be_wrong_is_only_offered_with_its_differences_marked(text, source, target):
    (sentence,) = replayed(text, "Le modèle écrit ceci.", memory={source: target}).sentences
    assert (sentence.text, sentence.match.kind) == ("Le modèle écrit ceci.", "offered")
    assert "[" in sentence.reasons[-1]


@pytest.mark.parametrize(
    ("text", "source", "target", "expected"),
    [
        ("The fee is €950 a year.", "The fee is €900 a year.", "Comptez 900 € par an.", "Comptez 950 € par an."),
        ("It has 15,500 seats.", "It has 12,000 seats.", "Il offre 12 000 places.", "Il offre 15 500 places."),
    ],
)
def test_a_match_serves_for_another_number(text, source, target, expected):
    assert replayed(text, "Non.", memory={source: target}).split() == expected.split()
