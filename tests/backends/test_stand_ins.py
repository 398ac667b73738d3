"""The checks and repairs for a published model, with one that says what it is told to."""

from dataclasses import replace

import pytest
from backends.test_repairs import Scripted
from interop.random_models import cutter, pieces_of

from dragoman.backends.seq2seq import Seq2SeqBackend
from dragoman.bundle import Bundle
from dragoman.text.orthography import Orthography
from dragoman.tokenizers import Vocabulary
from dragoman.tokenizers.base import SPECIAL_PIECES
from dragoman.tokenizers.published import PublishedPieces
from dragoman.translator import Pipeline

SIGNS = "\"$%'(),-.:"
ALPHABET = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789äö" + SIGNS


class Published(Scripted):
    def score(self, sources, targets):
        """It has heard of öffnen."""
        return [[float("öffnen" in self.tokenizer.decode(target))] * (len(target) + 1) for target in targets]


@pytest.fixture(scope="module")
def translate(toy):
    data = cutter([" ".join(ALPHABET), ALPHABET], model_type="char", character_coverage=1.0)
    joint, orthography = PublishedPieces(data, SPECIAL_PIECES + pieces_of(data)), ["mid"]
    orthography = Orthography(
        orthography, ["LATIN"], SIGNS, "", opens_with_capital=True, capital_nouns=False, knows_names=True
    )
    trained = Bundle.open(toy)
    settings = trained.settings.model_copy(update={"tokenizer": "t5", "teach": False})
    manifest = trained.manifest.model_copy(update={"settings": settings, "longest_source": 500, "length_ratio": 0.5})
    bundle = Bundle(
        trained.folder,
        manifest,
        Vocabulary(joint, joint),
        orthography,
        orthography,
        trained.direction._replace(target="de"),
    )

    def run(text, answers=None, **options):
        engine = Published(joint, answers or {})
        (output,) = Pipeline(Seq2SeqBackend([replace(bundle)], engine), **options).translate([text], 2)
        run.asked = engine.asked
        return output

    return run


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        (
            "The G20 met 12 times in the mid-1990s, for 4-5 days.",
            "The G20 met 12 times in the mid-1990s, for 4-5 days.",
        ),
        ("Send {name} to https://example.org/a now.", "Send X1 to X2 now."),
        ("The X1 sent %d files to %s.", "The X1 sent 47 files to X2."),
        ("I am happy 😀 today.", "I am happy (X1) today."),
        ("Muñoz met Łukasz in 京都.", "Munoz met Lukasz in X1."),
        ("We say año, not ano.", "We say Zorik, not ano."),
        ("Acme§ is new.", "Acme X1 is new."),
        ('"We are ready," she said.', '"We are ready," she said.'),
        ('She said: "We are ready."', 'She said: "We are ready."'),
        ('"We are ready."', "We are ready."),
        ("We saw 1 a, 2 b, 3 c, 4 d, 5 e, 6 f and 7 g.", "We saw 1 a, 2 b, 3 c, 4 d, 5 e, 6 f and 7 g."),
    ],
)
def test_it_sees_what_it_can_copy_and_a_stand_in_for_the_rest(translate, text, shown):
    output = translate(text)
    assert (output, set(translate.asked)) == (text, {shown})
    assert all("untranslated" in warning for warning in output.warnings)


def test_a_number_takes_the_form_that_the_model_gives_it_unless_it_is_to_be_kept(translate):
    answers = {"It costs 47.95 euros.": ["Es kostet 47,95 Euro."], "It costs 47 euros.": ["Es kostet 47 Euro."]}
    assert translate("It costs 47.95 euros.", answers) == "Es kostet 47,95 Euro."
    assert translate("It costs 47.95 euros.", answers, numbers="keep") == "Es kostet 47.95 Euro."


@pytest.mark.parametrize(
    ("text", "answers", "expected"),
    [
        (
            "We saw 12 cats.",
            {"We saw 12 cats.": ["Wir sahen 21."], "We saw 47 cats.": ["Wir sahen 47."]},
            "Wir sahen 12.",
        ),
        ("Come at 5 pm.", {"Come at 5 pm.": ["Um 18 Uhr."], "Come at 17:00.": ["Um 17 Uhr."]}, "Um 17 Uhr."),
        ("Ask {who}.", {"Ask X1.": ["Frag X1 X1."], "Ask Zorik.": ["Frag Zorik."]}, "Frag {who}."),
    ],
)
def test_what_it_changed_gets_another_stand_in(translate, text, answers, expected):
    output = translate(text, answers)
    assert (output, output.warnings, "stand-in" in output.repairs[0]) == (expected, [], True)


def test_lost_quotation_marks_go_back_around_their_words(translate):
    answers = {'The "red cat" sleeps.': ["Die rote Katze ruht."], "red cat": ["rote Katze"]}
    output = translate('The "red cat" sleeps.', answers | {"The": ["Die"], "sleeps": ["ruht"]})
    assert (output, "put the marks back" in output.repairs[0]) == ('Die "rote Katze" ruht.', True)


def test_so_does_a_mark_whose_partner_is_in_another_sentence(translate):
    answers = {'We "sleep now.': ["Wir ruhen jetzt."], "We": ["Wir"], "sleep now": ["ruhen jetzt"]}
    assert translate('We "sleep now.', answers) == 'Wir "ruhen jetzt.'


def test_a_letter_that_it_lacks_is_filled_in(translate):
    assert translate("Open it.", {"Open it.": ["Öffnen Sie es."]}) == "Öffnen Sie es."


def test_a_name_that_it_translates_gets_a_stand_in(translate):
    answers = {"I met Francis.": ["Ich traf Franziskus."], "I met Zorik.": ["Ich traf Zorik."]}
    output = translate("I met Francis.", answers)
    assert (output, output.warnings) == ("Ich traf Francis.", [])


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("I flew to Georgia.", "Ich flog nach Georgien."),
        ("I live in Jordan.", "Ich lebe in Jordanien."),
        ("Pope Francis came.", "Papst Franziskus kam."),
        ("It starts on Sunday morning.", "Es beginnt am Sonntagmorgen."),
        ("It is Good Friday.", "Es ist Karfreitag."),
        ("We ask the Robert Koch Institute.", "Wir fragen das Robert-Koch-Institut."),
    ],
)
def test_what_it_rightly_translates_is_left_alone(translate, text, said):
    output = translate(text, {text: [said]})
    assert (output, output.warnings, output.repairs) == (said, [], [])


def test_a_place_that_may_be_a_person_is_translated_with_a_warning(translate):
    output = translate("Send it to Chad.", {"Send it to Chad.": ["Sende es in den Tschad."]})
    assert (output, "'Chad'" in output.warnings[0]) == ("Sende es in den Tschad.", True)
