"""What is known of a language, and what happens where nothing is."""

from dataclasses import fields

import pytest
from scripted import replayed

from dragoman.languages import Language, language_of
from dragoman.text.inflection import plurals
from dragoman.text.words import upper


@pytest.mark.parametrize("code", ["bzd", "elvish"])
def test_nothing_is_assumed_of_a_language_that_is_not_listed(code):
    known, empty = language_of(code), Language(code)
    assert [f.name for f in fields(Language) if getattr(known, f.name) != getattr(empty, f.name)] == []


def test_nothing_is_changed_or_doubted_in_such_a_language():
    output = replayed("“Come on Friday with 1,250.5 kg.”", "“Shka ie 1,250.5 kg kiane ta.”", target="bzd")
    assert (output, output.warnings) == ("“Shka ie 1,250.5 kg kiane ta.”", [])


def test_a_variety_has_what_its_language_has():
    assert language_of("en-GB").title_case and language_of("de-AT").capital_nouns
    assert not any(language_of(code).title_case for code in ("fr", "de", "ru", "es", "tr"))


@pytest.mark.parametrize(
    ("text", "code", "capitals"), [("giriş", "tr", "GİRİŞ"), ("έξοδος", "el", "ΕΞΟΔΟΣ"), ("été", "fr", "ÉTÉ")]
)
def test_capitals(text, code, capitals):
    assert upper(text, language_of(code)) == capitals


@pytest.mark.parametrize(
    ("term", "code", "plural"),
    [
        ("point of sale", "en", "points of sale"),
        ("battery", "en-GB", "batteries"),
        ("signal sonore", "fr", "signaux sonores"),
        ("boîte de vitesses", "fr", "boîtes de vitesses"),
        ("rotes Rad", "de", "rote Räder"),
        ("luz roja", "es", "luces rojas"),
    ],
)
def test_plurals(term, code, plural):
    assert plural in plurals(term, language_of(code))
