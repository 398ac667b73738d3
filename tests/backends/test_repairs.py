"""Each check and repair, with a model that says what it is told to."""

import pytest

from dragoman.backends.seq2seq import Seq2SeqBackend
from dragoman.backends.seq2seq.slots import TAUGHT_SLOTS
from dragoman.bundle import Bundle
from dragoman.directions import Direction
from dragoman.engines.base import Hypothesis
from dragoman.translator import Pipeline

A, B = TAUGHT_SLOTS[:2]


class Scripted:
    def __init__(self, tokenizer, answers):
        self.tokenizer, self.answers, self.asked = tokenizer, answers, []

    def search(self, sources, limits, beam, prefixes=()):
        texts = [self.tokenizer.decode(source) for source in sources]
        self.asked += texts
        answers = [self.tokenizer.encode(self.answers.get(text, [text])[:beam]) for text in texts]
        return [[Hypothesis(tokens, -rank) for rank, tokens in enumerate(found)] for found in answers]

    def attend(self, sources, targets):
        return [None] * len(sources)


@pytest.fixture
def translate(toy):
    """Into British English, so that what the model repeats is not taken for untranslated."""

    def run(text, answers, beam=2, retry=True):
        bundle = Bundle.open(toy).only(Direction("en", "en-GB"))
        engine = Scripted(bundle.vocabulary.source, answers)
        (output,) = Pipeline(Seq2SeqBackend([bundle], engine, is_thorough=retry)).translate([text], beam)
        run.asked = engine.asked
        return output

    return run


@pytest.mark.parametrize("bad", ["Je vois chats.", f"Je vois {A} {A}.", f"Je vois {A} 3.", f"Je {B} {A}.", f"{A}."])
def test_a_faulty_hypothesis_gives_way_to_the_next(translate, bad):
    output = translate("I see 12 cats.", {f"I see {A} cats.": [bad, f"Je vois {A} chats."]})
    assert (output, output.score) == ("Je vois 12 chats.", -1)
    assert ("another hypothesis" in output.repairs[0], output.warnings) == (True, [])


def test_then_the_search_is_widened(translate):
    output = translate("I see 12 cats.", {f"I see {A} cats.": ["Je vois.", f"Je vois {A} chats."]}, beam=1)
    assert output == "Je vois 12 chats."
    assert ("wider search" in output.repairs[0], output.warnings) == (True, [])


def test_the_wider_search_can_be_left_out(translate):
    output = translate("I see 12 cats.", {f"I see {A} cats.": ["Je vois.", f"Je vois {A} chats."]}, beam=1, retry=False)
    assert translate.asked.count(f"I see {A} cats.") == 1
    assert "12" in output
    assert "piece by piece" in output.warnings[0]


def test_then_it_translates_around_the_span(translate):
    output = translate("I see 12 cats!", {f"I see {A} cats!": ["Non."], "I see.": ["Je vois."], "cats": ["Chats."]})
    assert output == "Je vois 12 chats!"
    assert "piece by piece" in output.warnings[0]


@pytest.mark.parametrize(
    ("text", "said", "mended"),
    [
        ("I see a cat.", "Je vois un chat chat chat.", "Je vois un chat."),
        ("I see a cat.", "Je vois un chat, je vois un chat.", "Je vois un chat."),
        ("cat", "chat chat", "chat"),
        ("cat", "le chat voit une maison", "le chat voit"),
        ("I see a cat.", "...", "I see a cat."),
    ],
)
def test_loops_and_empty_answers_are_mended(translate, text, said, mended):
    output = translate(text, {text: [said]})
    assert output == mended
    assert output.warnings


def test_a_source_that_repeats_itself_may_be_followed(translate):
    assert not translate("Ha ha ha, a cat.", {}).warnings


def test_spans_that_the_model_ran_together_are_set_apart(translate):
    assert translate("I see 12 or 34.", {f"I see {A} or {B}.": [f"Je vois{A}{B}."]}) == "Je vois 12 34."


def test_a_long_sentence_is_cut_at_its_clauses_and_loses_nothing(translate):
    text = (
        "The "
        + ", the ".join(f"{a} sees a {b} in the garden" for a in ("cat", "dog", "hen") for b in ("bag", "key"))
        + "."
    )
    output = translate(text, {})
    assert output == text
    assert "parts" in output.warnings[0]
    assert len(translate.asked) > 1
    assert all(part.startswith("The ") and part.endswith("garden.") for part in translate.asked)


@pytest.mark.parametrize(
    ("text", "asked"),
    [
        ("  I see a cat.\t We see a dog!\r\n\nHe sells a bag", ["I see a cat.", "We see a dog!", "He sells a bag."]),
        ('- "I see a cat. We see a dog."', ["I see a cat.", "We see a dog."]),
        ("2. I see a cat 😀", ["I see a cat."]),
        ("I see www.example.org. We see v1.2.", [f"I see {A}.", f"We see {A}."]),
        ("We see Anna Karenina today.", [f"We see {A} today."]),
        ("THE CAT SEES ANNA", [f"The cat sees {A}."]),
        ("The Cat Sees a Dog", ["The cat sees a dog."]),
        ('We see the "cat" today.', ['We see the "cat" today.']),
    ],
)
def test_the_model_is_given_plain_sentences_and_the_rest_comes_back(translate, text, asked):
    assert translate(text, {}) == text
    assert translate.asked == asked


@pytest.mark.parametrize(
    ("text", "expected"),
    [("3万", "30,000"), ("三十", "30"), ("3月", "March"), ("2024年3月5日", "March 5, 2024"), ("a@b.org", "a@b.org")],
)
def test_a_small_model_is_given_one_slot_for_a_value_in_japanese(toy, text, expected):
    bundle = Bundle.open(toy).only(Direction("ja", "en"))
    (output,) = Pipeline(Seq2SeqBackend([bundle], Scripted(bundle.vocabulary.source, {}))).translate([f"See {text}"])
    assert expected in output


def test_what_the_model_dropped_is_translated_piece_by_piece(translate):
    output = translate(text := "I see a cat, we buy a red bag.", {text: ["Je vois."]})
    assert (output, "left words out" in output.warnings[0]) == (text, True)
