"""What is protected, and where sentences end."""

import pytest
from dragoman.text.spans import find_spans

from dragoman.text.glossary import Glossary
from dragoman.text.orthography import Orthography, learn_orthography
from dragoman.text.sentences import Splitter

KNOWN = "the a he she we it is in at see met said yes open now cat rose baker us setting yesterday dear no please wait"
ENGLISH = Orthography([*KNOWN.split(), "I", "Tom", "Mr", "United", "States"], ["LATIN"], "!\"',-.:?", ".", True, False)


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
    assert [found.fill for found in find_spans(f"We see {span}, she said.", ENGLISH)] == [span]


@pytest.mark.parametrize(
    ("text", "spans"),
    [
        ("It is the 21st, in the 1990s, a 10-year-old cat.", ["21", "1990", "10"]),
        ("We see the U.S., e.g. at a café, don't we?", []),
        ("Settings", []),
        ("Yesterday Zbigniew met Tom in the United States.", ["Zbigniew"]),
        ("WE MET ZBIGNIEW AT THE BAKER", ["ZBIGNIEW"]),
        ("We Met The Rose Baker", []),
        ("The cat in東京is here.", ["東京"]),
    ],
)
def test_ordinary_words_are_left_to_the_model(text, spans):
    assert [found.fill for found in find_spans(text, ENGLISH)] == spans


@pytest.mark.parametrize(
    ("text", "sentences"),
    [
        ("Mr. Tom is in. We see it!", ["Mr. Tom is in.", "We see it!"]),
        ('He said, "We see it. It is a cat."', ["He said", "We see it.", "It is a cat."]),
        ("'We see it,' he said.", ["We see it", "he said."]),
        ('He said "yes" now.', ['He said "yes" now.']),
        ("The cat (a rose) is in; we wait... No—yes", ["The cat", "a rose", "is in", "we wait", "No", "yes"]),
        ("We see a cat 😀 She is in :)", ["We see a cat", "She is in"]),
    ],
)
def test_sentences(text, sentences):
    assert [text[start:end] for start, end in Splitter(text, find_spans(text, ENGLISH), "en").sentences()] == sentences


def test_sentences_without_spaces():
    text = "私は猫が好きです。彼は犬が好きですか？はい。"
    japanese, _ = learn_orthography([(text, "Yes.")])
    assert list(Splitter(text, find_spans(text, japanese), "ja").sentences()) == [(0, 9), (9, 19), (19, 22)]


def test_a_term_needs_its_capitals_and_stands_beside_a_name():
    glossary, text = Glossary([("IT", "informatique"), ("baker", "boulanger")]), "It is IT, said Baker Zbigniew."
    assert [span.fill for span in find_spans(text, ENGLISH, glossary.find(text))] == [
        "informatique",
        "Boulanger",
        "Zbigniew",
    ]
