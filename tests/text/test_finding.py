"""Sentences, numbers, dates, names and terms, as they are found in a text. The sentences are model-written."""

from decimal import Decimal

import pytest

from dragoman.languages import language_of, pair_of
from dragoman.text.dates import find_dates
from dragoman.text.glossary import Glossary
from dragoman.text.names import find_persons
from dragoman.text.numbers import find_numbers
from dragoman.text.patterns import find_forms
from dragoman.text.sentences import Splitter


def written(text, found):
    return [text[place[0] : place[1]] for place in found]


@pytest.mark.parametrize(
    ("text", "sentences"),
    [
        ("Ask Prof. Weber and Mrs. Li. They know!", ["Ask Prof. Weber and Mrs. Li.", "They know!"]),
        ('He said, "We see it. It is a cat."', ["He said", "We see it.", "It is a cat."]),
        ("'We see it,' he said.", ["We see it", "he said."]),
        ('He said "yes" now.', ['He said "yes" now.']),
        ("The cat (a rose) is in; we wait... No—yes", ["The cat", "a rose", "is in", "we wait", "No", "yes"]),
        ("We see a cat 😀 She is in :)", ["We see a cat", "She is in"]),
        ("私は猫が好きです。彼は犬が好きですか？はい。", ["私は猫が好きです。", "彼は犬が好きですか？", "はい。"]),
    ],
)
def test_sentences(text, sentences):
    forms = [form for form in find_forms(text) if text[form.start] not in "。？"]
    assert written(text, Splitter(text, forms, "en" if text[0].isascii() else "ja").sentences()) == sentences


@pytest.mark.parametrize(
    ("text", "code", "value"),
    [
        ("3.5亿", "zh", "350e6"),
        ("1億2000万円", "ja", "120e6"),
        ("3만 명", "ko", "30000"),
        ("4 lakh", "en", "400000"),
        ("2,5 Milliarden", "de", "2.5e9"),
        ("7 mil millones", "es", "7e9"),
        ("٢٥", "ar", "25"),
        ("12 000", "fr", "12000"),
        ("1.250", "de", "1250"),
        ("1.250", "en", "1.25"),
    ],
)
def test_a_numbers_value(text, code, value):
    assert [number.values[0] for number in find_numbers(text, language_of(code))] == [Decimal(value)]


@pytest.mark.parametrize(
    ("text", "code"),
    [
        *((text, "en") for text in ("May I come?", "They march on.", "I met Theresa May there.", "August is my son.")),
        ("Ele nasceu no Rio de Janeiro.", "pt"),
        ("Наша среда обитания меняется.", "ru"),
    ],
)
def test_a_word_that_only_looks_like_a_date_is_none(text, code):
    assert find_dates(text, language_of(code)) == ()


def test_english_names_are_looked_for_in_english_alone():
    assert written("I met Art there.", find_persons("I met Art there.", language_of("en"))) == ["Art"]
    assert find_persons("Es ist eine Art Katze.", language_of("de")) == ()


@pytest.mark.parametrize(
    ("text", "codes"),
    [
        ("有问题请写信到desk@example.org告诉我们。", ["desk@example.org"]),
        ("책 5권을 읽었다.", []),
        ("We open 9am-5pm, for $9.99/month.", []),
    ],
)
def test_a_code_ends_where_the_prose_begins(text, codes):
    assert written(text, (form for form in set(find_forms(text)) if form.kind == "code")) == codes


@pytest.mark.parametrize(
    ("code", "text", "codes"),
    [
        ("fi", "Käytä valitsinta -v, kun hinnat ja -kulut nousevat.", ["-v"]),
        ("es", "El tren -dijo ella, sale hoy.", []),
        ("en", "Use the -name option.", ["-name"]),
    ],
)
def test_a_word_after_a_dash_is_an_option_only_in_english(code, text, codes):
    assert written(text, find_forms(text, language_of(code))) == codes


def test_a_term_needs_its_capitals_and_a_plural_is_told_from_a_verb():
    terms = {"IT": "informatique", "seal": "joint", "save": "enregistrer", "eye": "œil", "eyes": "yeux", "Window": ""}
    found = Glossary(terms.items()).find(
        "It is IT. Tom saves money, and he seals it. SEALS, eyes and Windows.", pair_of("en", "fr")
    )
    assert [(term.translation, term.is_plural) for term in found] == [
        ("informatique", False),
        ("JOINT", True),
        ("yeux", False),
    ]
