"""What a small model is not shown, since it could not copy it."""

from dataclasses import replace

import pytest

from dragoman.backends.seq2seq.slots import find_slots
from dragoman.backends.seq2seq.style import emphasised, to_plain
from dragoman.languages import language_of
from dragoman.text.orthography import Orthography, learn_orthography

KNOWN = "the a he she we it is in at see met said yes open now cat rose baker us setting yesterday dear no please wait"
ENGLISH = Orthography([*KNOWN.split(), "I", "Tom", "Mr", "United", "States"], ["LATIN"], "!\"',-.:?", ".", True, False)


def fills(text, orthography=ENGLISH, language="en"):
    return [slot.fill for slot in find_slots(text, orthography, language_of(language))]


@pytest.mark.parametrize(
    "span",
    [
        *[
            "src/main/java",
            "user-123",
            "gpt-4o",
            "v1.2.3-beta",
            "12345678-abcd-4def-8abc-deadbeefcafe",
            "photo.JPG",
            "résumé.pdf",
        ],
        *[
            "System.Console.WriteLine",
            "C++",
            "C#",
            "192.168.0.1:80/admin",
            "example.com/a?b=1&c",
            "std::vector",
            ":smile:",
            ".bashrc",
        ],
        *[
            "git@example.com:foo/bar.git",
            "%(user.name)s",
            "$(NAME)",
            "[[name]]",
            "<b>",
            "&amp;",
            "--dry-run",
            "@someone",
            "main()",
            "3.5%s",
        ],
        *[
            "-.5",
            "1e-5",
            "6.02e23",
            "500mg",
            "€5m",
            "20°C",
            "5µm",
            "50%",
            "1,000,000",
            "2024-05-01",
            "½",
            "US",
            "Zbigniew",
            "O'Brien",
        ],
        *["+33 6 12 34 56", "J. K. Rowling", "Rose Baker", "Tom van der Berg", "a" * 70],
    ],
)
def test_one_whole_span(span):
    assert fills(f"We see {span}, she said.") == [span]


@pytest.mark.parametrize(
    ("text", "spans"),
    [
        ("It is the 21st, in the 1990s, a 10-year-old cat.", ["21", "1990", "10"]),
        ("We see the U.S., e.g. at a café, don't we?", []),
        ("Settings", []),
        ("Yesterday Zbigniew met Tom in the United States.", ["Zbigniew"]),
        ("WE MET ZBIGNIEW AT THE BAKER", ["ZBIGNIEW"]),
        ("We Met The Cat", []),
        ("The cat in東京is here.", ["東京"]),
    ],
)
def test_ordinary_words_are_left_to_the_model(text, spans):
    assert fills(text) == spans


def test_what_the_corpus_shows_to_be_a_word_gets_no_slot():
    orthography, _ = learn_orthography([("ni7t ka mp3", "the mp3 is here")] * 9)
    assert fills("ka ni7t mp3 xa7t 7", orthography, "lil") == ["mp3", "xa7t", "7"]
    orthography, _ = learn_orthography([(f"{letter}i7t ka", "it is here") for letter in "bcdfg"] * 3)
    assert fills("ka xa7t x86 7", orthography, "lil") == ["x86", "7"]


def test_a_label_of_known_words_is_no_name():
    orthography, _ = learn_orthography([("we click to save it as a red cross", "non")] * 9)
    assert fills("We click Save As to save it.", orthography) == []
    assert fills("We save it as a Red Cross.", orthography) == ["Red Cross"]


def test_a_rare_han_character_is_no_name():
    orthography, _ = learn_orthography([("我喜欢吃饭。", "I like to eat.")] * 9)
    assert fills("我喜欢吃馄饨。", orthography, "zh") == []


def test_a_model_that_knows_names_is_shown_their_capitals():
    orthography = replace(ENGLISH, words=["the", "us", "who", "agreed", "visit", "new", "York"], knows_names=True)
    for text in "The US and the WHO agreed.", "Visit New York.":
        assert to_plain(text, orthography, False)[0] == text
        assert not emphasised(text, orthography)
    assert to_plain("WHO AGREED?", orthography, False)[0] == "Who agreed?"
