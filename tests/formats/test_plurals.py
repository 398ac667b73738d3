"""Plurals get the categories of the target language, in ICU messages and in each format that lists its forms."""

import json
import plistlib

import pytest
from babel import Locale
from formats.test_contract import sample
from formats.test_messages import both, in_po, xliff
from formats.translators import Recorder, identity, run
from lxml import etree
from ruamel.yaml import YAML

from dragoman.formats.messages.plurals import plural_forms

FILES = "{n, plural, =0 {none} one {# file} other {# files}}"
RUSSIAN = {"1 file": "1 файл", "3 files": "3 файла", "47 files": "47 файлов", "1.5 files": "1,5 файла", "none": "нет"}


@both
def test_each_category_is_translated_with_a_number_of_its_own(fill):
    expected = "{n, plural, =0 {нет} one {# файл} few {# файла} many {# файлов} other {# файла}}"
    assert fill(FILES, Recorder(RUSSIAN), target_lang="ru") == expected


@pytest.mark.parametrize(
    ("message", "source", "target", "expected"),
    [
        (FILES, "en", "ja", "{n, plural, =0 {none} other {# files}}"),
        (FILES, "en", "fr", FILES),
        (FILES, "en", "qaa", FILES),
        (FILES, "en", "rw", FILES),  # CLDR has no rule for it.
        ("{n, plural, =1{a} other{# b}}", "en", "de", "{n, plural, =1{a} other{# b}}"),
        ("{n, plural, zero{a} other{# b}}", "en", "ja", "{n, plural, zero{a} other{# b}}"),
        ("{n, plural, other {# b}}", "ja", "en", "{n, plural, one {# b} other {# b}}"),
        ("{n, plural, one {a} other {# b}}", "en", "hr", "{n, plural, one {# b} few {# b} other {# b}}"),
        ("{n, plural, one {a} few {b} many {c} other {d}}", "ru", "en", "{n, plural, one {a} other {c}}"),
        ("{n, selectordinal, one {#st} two {#nd} other {#th}}", "en", "de", "{n, selectordinal, other {#th}}"),
        ("{g, select, one {a} other {b}}", "en", "ru", "{g, select, one {a} other {b}}"),
    ],
)
def test_branches(message, source, target, expected):
    assert in_po(message, identity, source_lang=source, target_lang=target) == expected


@pytest.mark.parametrize("language", ["ar", "cs", "cy", "fr", "ga", "he", "ja", "lt", "lv", "pl", "ro", "ru", "sl"])
def test_every_sample_takes_its_category(language):
    rule = Locale(language).plural_form
    forms = plural_forms({"one": False, "other": True}, "en", language)
    assert {form.category for form in forms} == {*rule.tags, "other"}
    assert all(rule(float(form.sample)) == form.category for form in forms if (language, form[0]) != ("fr", "many"))


def test_nested_plurals_do_not_multiply_without_end():
    message = "{n, plural, other {# a " * 8 + "}}" * 8
    assert in_po(message, identity, target_lang="ar").count("# a") < 400


def test_an_inline_code_of_xliff_is_not_repeated():
    source = '{n, plural, one {<x id="a"/> day} other {<x id="b"/> days}}'
    assert f"{source}</target>" in run(".xlf", xliff(source), identity, target_lang="ru")


CATEGORIES_IN = {
    ".json": lambda data: [key[7:] for key in json.loads(data) if key.startswith("tables_")],
    ".yaml": lambda data: next(iter(YAML(typ="safe").load(data).values()))["tables"],
    ".xml": lambda data: etree.fromstring(data).xpath("//@quantity"),
    ".stringsdict": lambda data: list(plistlib.loads(data)["tables"]["count"])[3:],
    ".xcstrings": lambda data: [
        category
        for language, entry in json.loads(data)["strings"]["%lld tables"]["localizations"].items()
        for category in entry["variations"]["plural"]
        if language != "en"
    ],
}


@pytest.mark.parametrize("suffix", CATEGORIES_IN)
@pytest.mark.parametrize(
    ("language", "categories"), [("ja", "other"), ("de", "one other"), ("pl", "one few many other")]
)
def test_listed_forms(suffix, language, categories):
    assert sorted(CATEGORIES_IN[suffix](run(suffix, sample(suffix), target_lang=language))) == sorted(
        categories.split()
    )


@pytest.mark.parametrize(
    ("source", "language", "expected"),
    [
        ('{"a_other": "{{count}} b", "x": "y", "a_one": "c"}', "ja", '{"x": "y", "a_other": "{{count}} b"}'),
        ('{"a_zero": "z", "a_one": "c", "a_other": "b"}', "ja", '{"a_zero": "z", "a_other": "b"}'),
        ('{ "a_one": "c", "a_other": "b" }', "fr", '{ "a_one": "c", "a_many": "b", "a_other": "b" }'),
        (
            '{"a_ordinal_two": "{{count}}nd", "a_ordinal_other": "{{count}}th"}',
            "de",
            '{"a_ordinal_other": "{{count}}th"}',
        ),
        ('{"gender_other": "Other"}', "ru", None),
        ('{"step_one": "a", "step_two": "b", "step_other": "c"}', "ru", None),
        ('{"kind": {"one": "a", "other": "b", "none": "c"}}', "ru", None),
    ],
)
def test_i18next_keys(source, language, expected):
    assert run(".json", source, identity, target_lang=language) == (expected or source)


def test_a_count_that_changes_places_is_numbered():
    source = '<resources><plurals name="a"><item quantity="other">%s has %d cats</item></plurals></resources>'
    assert ">%2$d 猫 %1$s<" in run(".xml", source, Recorder({"{1} has 47 cats": "47 猫 {1}"}), target_lang="ja")


def test_qt_forms_stand_in_its_own_order():
    recorder = Recorder()
    result = etree.fromstring(run(".ts", sample(".ts"), recorder, target_lang="ru"))
    assert recorder.seen[1:] == ["1 table for {1}", "3 tables for {1}", "47 tables for {1}"]
    assert result.xpath("//numerusform/text()") == ["%n TABLE FOR %1", "%n TABLES FOR %1", "%n TABLES FOR %1"]


@pytest.mark.parametrize(
    ("suffix", "document", "warning"),
    [
        (".json", '{"a": "cat",\n"a_plural": "cats"}', "line 2: keys that end in _plural"),
        (".yml", "en:\n a:\n  one: &b cat\n  other: cats", "line 3: this plural keeps the source's forms"),
        (".properties", "a={0,choice,1#cat|1<cats} here", "line 1: the branches of a {0,choice,...} are copied"),
        (".json", '{"a": "{n, plural, one {cat}"}', "line 1: an ICU plural or choice is left untranslated"),
    ],
)
def test_what_cannot_be_adapted_is_reported(suffix, document, warning):
    notes = []
    run(suffix, document, target_lang="ru", notify=notes.append)
    assert warning in notes[0]
