"""The files that hold an app's strings."""

import io
import json
from pathlib import PurePath

import pytest
from formats.test_contract import sample, seeded
from formats.translators import Recorder, by_pieces, identity, run, shout
from hypothesis import given
from hypothesis import strategies as st
from ruamel.yaml import YAML

from dragoman import formats
from dragoman.documents import UnitTranslator
from dragoman.errors import DragomanError
from dragoman.formats.table import FORMATS, PLAIN_TEXT, NoStringsError, choose_format

ONE_LANGUAGE = [".json", ".yaml", ".xml", ".strings", ".stringsdict", ".properties", ".resx"]


def says(text):
    return by_pieces(lambda _: [text])


def android(string):
    return f'<resources><string name="a">{string}</string></resources>'


def qt(messages, attributes=' language="fr"'):
    return f"<TS{attributes}><context><name>A</name>{messages}</context></TS>"


@pytest.mark.parametrize("suffix", ONE_LANGUAGE)
def test_identity_gives_the_same_bytes(suffix):
    assert run(suffix, sample(suffix), identity, target_lang="en") == sample(suffix)


@pytest.mark.parametrize("suffix", ONE_LANGUAGE)
@pytest.mark.parametrize("language", ["ja", "ru"])
def test_a_translated_file_gives_the_strings_that_were_written(suffix, language):
    def translate(data, source_lang):
        document = formats.read(
            io.BytesIO(data), formats.Options("in", FORMATS[suffix], source_lang, language, None, pytest.fail)
        )
        UnitTranslator(shout, source_lang).translate(document)
        return document.write(), document.strings

    translated, written = translate(sample(suffix), "en")
    _, read = translate(translated, language)
    assert [(string.key, string.source) for string in read] == [(string.key, string.target) for string in written]
    assert len({string.key for string in read}) == len(read)


@pytest.mark.parametrize(
    ("suffix", "source", "expected"),
    [
        (
            ".json",
            '// a\n{"a": ["b", "c", "d", 1], /* e */ "f": "g",}',
            '// a\n{"a": ["B", "C", "D", 1], /* e */ "f": "G",}',
        ),
        (".json", '{"a": "caf\\u00e9"}', '{"a": "CAF\\u00c9"}'),
        (".json", '{"en": {"a": "b $t(c, {\\"d\\": 1}) @:e"}}', '{"fr": {"a": "B $t(c, {\\"d\\": 1}) @:e"}}'),
        (".json", '{"a": {"message": "b $c$", "description": "d"}}', '{"a": {"message": "B $c$", "description": "d"}}'),
        (".json", '{"a": {"title": "b", "description": "d"}}', '{"a": {"title": "B", "description": "D"}}'),
        (".arb", '{"@@locale": "en", "a": "b", "@a": {"c": "d"}}', '{"@@locale": "fr", "a": "B", "@a": {"c": "d"}}'),
        (
            ".yml",
            "en:\n  a: &x b # c\n  d: *x\n  e: [:f, no, 1, g]",
            "fr:\n  a: &x B # c\n  d: *x\n  e: [:f, no, 1, G]",
        ),
        (
            ".yml",
            "en:\n  date:\n    order: [day]\n  a: !x b\n  c: d",
            "fr:\n  date:\n    order: [day]\n  a: !x b\n  c: D",
        ),
        (".yml", "a: >- # b\n  c\n  d\n\n  E\n\nf: g\n---\nh: i", "a: >- # b\n  C D\n\n  E\n\nf: G\n---\nh: I"),
        (".xml", android("\n  a\\'s\n  b\\n\\u00e9 \n"), android("\n  A\\'S B\\nÉ \n")),
        (".xml", android('" a  b\'s"'), android('" A  B\\\'S"')),
        (".xml", android("<![CDATA[<b>a</b> & c]]>"), android("<![CDATA[<b>A</b> & C]]>")),
        (".xml", android("&lt;b>a&lt;/b> %d%% c"), android("&lt;b&gt;A&lt;/b&gt; %d%% C")),
        (".xml", android("@string/b"), android("@string/b")),
        (
            ".xml",
            '<!DOCTYPE r [<!ENTITY b "c>">]>' + android("a &b;"),
            '<!DOCTYPE r [<!ENTITY b "c>">]>' + android("A &b;"),
        ),
        (
            ".strings",
            'a = b; "c"; /* "d" = "e"; */ "f" = "\\U00e9\\142";',
            'a = "B"; "c" = "C"; /* "d" = "e"; */ "f" = "ÉB";',
        ),
        (".properties", "! a\\\nb\\ c\\=d e \\\n   f\\u00e9\ng\n", "! a\\\nb\\ c\\=d E F\\u00C9\ng\n"),
    ],
)
def test_only_the_strings_change(suffix, source, expected):
    assert run(suffix, source) == expected


@pytest.mark.parametrize(
    ("suffix", "source", "answers", "expected"),
    [
        (".xml", android("a"), {"a": "@l'a  <b"}, android("\\@l\\'a \\u0020&lt;b")),
        (".xml", android("%d percent"), {"{1} percent": "{1} %"}, android("%d %%")),
        (".xml", android("50% off"), {"50% off": "-50 %"}, android("-50 %")),
        (".strings", '"a" = "%@ by %@";', {"{1} by {2}": "{2} : {1}"}, '"a" = "%2$@ : %1$@";'),
        (".json", '{"a": "%s by %d"}', {"{1} by {2}": "{2} : {1}"}, '{"a": "%s : %d"}'),
        (".json", '{"a": "of {name}"}', {"of {1}": "d'{1}"}, '{"a": "d’{name}"}'),
        (".json", '{"a": "cat | cats"}', {"cat": "chat", "cats": "chats"}, '{"a": "chat | chats"}'),
        (".properties", "a=of {0}\nb=it", {"of {1}": "d'{1}", "it": "l'eau"}, "a=d''{0}\nb=l'eau"),
        (".properties", "a=it's {0}", {"it's {1}": "c'est {1}"}, "a=c'est {0}"),
        (".yml", "a: Nope", {"Nope": "No"}, 'a: "No"'),
    ],
)
def test_a_translation_is_escaped_for_its_reader(suffix, source, answers, expected):
    assert run(suffix, source, Recorder(answers)) == expected


@pytest.mark.parametrize("spelling", ["a", "'a'", '"a"', "[a]", "|\n    a\n", ">- # b\n    a\n", "|+\n    a\n\n"])
@seeded
@given(st.lists(st.sampled_from([*"ab \n\t:#-'\"\\,]é\x85\u2028", "no", "1"]), min_size=1, max_size=6).map("".join))
def test_yaml_reads_back_as_what_was_written(spelling, text):
    document = f"x:\n  k: {spelling}\n  z: 1\n"
    before, after = (
        YAML(typ="safe").load(it)["x"] for it in (document, run(".yml", document, says(text), format="yaml"))
    )
    assert after == {"k": [text] if spelling == "[a]" else before["k"].replace("a", text), "z": 1}


def test_norwegian_is_not_false():
    assert run(".yml", "en:\n  a: b\n", target_lang="no") == '"no":\n  a: B\n'


@pytest.mark.parametrize(("document", "key"), [("a:\n  b: c\nen:\n  d: e\n", "en"), ("de:\n  a: b\n", "de")])
def test_a_language_key_that_is_kept_is_reported(document, key):
    notes = []
    assert f"{key}:" in run(".yml", document, notify=notes.append)
    assert f"the key {key} is kept" in notes[0]


def test_encodings_that_a_reader_depends_on_are_kept():
    assert run(".strings", '"a" = "é";'.encode("utf-16")) == '"a" = "É";'.encode("utf-16")
    assert run(".properties", "#é\na=b".encode("latin-1"), says("猫😀"), encoding="latin-1") == (
        b"#\xe9\na=\\u732B\\uD83D\\uDE00"
    )
    assert run(".properties", "a=é") == "a=É"


def test_a_catalogue_gains_only_what_is_missing():
    def unit(value, state="translated"):
        return {"stringUnit": {"state": state, "value": value}}

    def catalogue(**strings):
        return json.dumps({"sourceLanguage": "en", "strings": strings}, indent=2, separators=(",", " : "))

    kept = {"a": {"localizations": {"fr": unit("b")}}, "c": {"shouldTranslate": False}}
    source = catalogue(
        **kept,
        d={},
        e={"localizations": {"en": {"variations": {"device": {"mac": unit("f")}}}, "it": unit("g")}},
        h={"localizations": {"fr": unit("h", "new")}},
    )
    device = {"variations": {"device": {"mac": unit("F", "needs_review")}}}
    assert run(".xcstrings", source) == catalogue(
        **kept,
        d={"localizations": {"fr": unit("D", "needs_review")}},
        e={"localizations": {"en": {"variations": {"device": {"mac": unit("f")}}}, "fr": device, "it": unit("g")}},
        h={"localizations": {"fr": unit("H", "needs_review")}},
    )


def test_qt_fills_only_what_is_empty():
    kept = (
        "<message><source>a</source><translation>b</translation></message>"
        '<message><source>c</source><translation type="vanished"/></message>'
    )
    filled = '<message><source>E&amp;xit</source><translation type="unfinished">E&amp;XIT</translation></message>'
    assert run(".ts", qt(kept + "<message><source>E&amp;xit</source></message>", "")) == qt(kept + filled)


def test_a_qt_file_in_the_source_language_is_a_template():
    message = "<message><source>id</source><translation%s</translation></message>"
    assert run(".ts", qt(message % ">tea", ' language="en_US"')) == qt(message % ' type="unfinished">TEA')


def test_resx_leaves_what_a_program_reads():
    entries = {"b.Text": "&amp;Open", "b.ImageKey": "open", "&gt;&gt;b.Name": "b"}
    source = "".join(f'<data name="{name}"><value>{value}</value></data>' for name, value in entries.items())
    source = f'<root>{source}<data name="c"><value>d</value><comment>{{Locked}}</comment></data></root>'
    assert run(".resx", source) == source.replace("Open", "OPEN")


def test_ts_is_also_tsonga():
    assert run(".ts", "Avuxeni.\n") == "AVUXENI.\n"
    assert choose_format(PurePath("train.ts")) == PLAIN_TEXT
    assert choose_format(PurePath("app.ts"), opening=sample(".ts")) == FORMATS[".ts"]
    with pytest.raises(DragomanError, match="looks like TypeScript"):
        run(".ts", 'import { a } from "b";\n')


@pytest.mark.parametrize(
    ("suffix", "document"),
    [
        (".json", '{"name": "tea", "version": "1.0.0", "a": "b", "c": "d"}'),
        (".json", '[{"a": "b"}]'),
        (".json", '{"id": 1, "city": "Paris"}'),
        (".yml", "site_name: Tea\ntheme: material\n"),
        (".properties", "port=8080\nhost=db.example.org\nmode=fast"),
    ],
)
def test_settings_are_translated_only_when_the_format_is_named(suffix, document):
    with pytest.raises(NoStringsError, match=r"line 1: this looks like settings or data.*give --format"):
        run(suffix, document)
    assert run(suffix, document, format=suffix) != document


def laughs(levels):
    return "a0: &a0 [ha]\n" + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n}, ' * 9}]\n" for n in range(levels))


@pytest.mark.parametrize(
    ("suffix", "document", "message"),
    [
        (".xml", "\n<project/>", "line 2: this is not an Android resource file"),
        (".xml", "<xliff/>", "give --format xliff"),
        (".xml", '<resources><plurals><item quantity="one"/></plurals></resources>', 'no item with quantity="other"'),
        (".json", '{"a": "b"\n"c": "d"}', "line 2: not valid JSON, as a comma or } should come here"),
        (".json", '{"a":' * 101, "nested more than 100 deep"),
        (".yml", "[" * 101 + "]" * 101, "nested more than 100 deep"),
        (".yml", laughs(30), "line 7: aliases expand to over 1,000,000 values"),
        (".yml", "en:\n  a: b\nde:\n  a: c\n", "line 4: a second language, de"),
        (".yml", "a: b\nc: d: e\n", "line 2: not valid YAML"),
        (".strings", '"a" = "b";\n"c" = "d"\n', "line 2: not an entry"),
        (".xcstrings", "{}", "line 1: a string catalogue needs"),
    ],
)
def test_refusals(suffix, document, message):
    with pytest.raises(DragomanError, match=message):
        run(suffix, document, pytest.fail)


@pytest.mark.parametrize("escape", ["\\u0000", "\\ud800"])
def test_what_is_not_text_is_left_and_reported(escape):
    notes, document = [], f'{{"a": "b {escape}"}}'
    assert run(".json", document, notify=notes.append) == document
    assert "line 1: a string is left untranslated" in notes[0]
