"""What a program reads in its strings stays where it reads it, even if the translator turns all else round."""

import io
import json
from dataclasses import replace
from pathlib import PurePath

import pytest
from formats.translators import Recorder, by_pieces, run
from scripted import ScriptedBackend

from dragoman import formats
from dragoman.errors import DragomanError
from dragoman.memory import Memory
from dragoman.translator import Pipeline


def seen_by_a_model(suffix, document):
    """The texts that are left for a model, with ◆ for each code."""
    run(suffix, document, Pipeline(backend := ScriptedBackend({})).translate_passages)
    texts = (request.content.text for request in backend.requests if not request.rejected)
    return ["".join("◆" if sign >= "\ue000" else sign for sign in text) for text in texts]


@pytest.mark.parametrize(
    ("string", "seen"),
    [
        ("Pictures (*.png *.jpg);;Make files (Makefile *.mk);;All files (*)", ["Pictures", "Make files", "All files"]),
        ("Text files (*.txt)|*.txt|All files|*.*", ["Text files", "All files"]),
        ("Open *.tar.gz or (*.c) files", ["Open ◆ or (◆) files"]),
        ("Open app-*.log or *.[ch] files", ["Open ◆ or ◆ files"]),
        ("Order #:id of :min–:max for you,:name", ["Order #◆ of ◆–◆ for you,◆"]),
        ("Read @:(terms.title) and @.capitalize:{'a b'} now", ["Read ◆ and ◆ now"]),
        ("{0} No books|{1} One book|]1,Inf[ All %count% books", ["No books", "One book", "All ◆ books"]),
        ("[0,1] A book | [2,*] All :count books", ["A book", "All ◆ books"]),
        ("One {0} book | All {0} books", ["One ◆ book", "All ◆ books"]),
        (":Attribute is over (:MAX) or :min-:max", ["◆ is over (◆) or ◆-◆"]),
        ("Write to first.last{'@'}example.com or use {'|'} and {'{'}", ["Write to ◆ or use ◆ and ◆"]),
    ],
)
def test_a_model_sees_only_the_words(string, seen):
    assert seen_by_a_model(".json", json.dumps({"a": string})) == seen


def test_intervals_are_read_in_xliff_too():
    unit = '<trans-unit id="a"><source>{0} No books|]0,Inf[ All %count% books</source></trans-unit>'
    assert seen_by_a_model(".xlf", f"<xliff><file>{unit}</file></xliff>") == ["No books", "All ◆ books"]


def test_apples_inflection_encloses_its_words():
    recorder = Recorder({"Add <1>{2} apple</1> now": "<1>{2} pomme</1> à ajouter"})
    assert "^[%lld pomme](inflect: true) à" in run(".strings", 'a = "Add ^[%lld apple](inflect: true) now";', recorder)


@pytest.mark.parametrize("comment", ['{Locked="Red Fox","PDF"}', 'A menu. {Locked="PDF"} {Locked=“Red Fox”}'])
def test_locked_words_stay(comment):
    entry = f'<data name="a"><value>Save the Red Fox file as PDF</value><comment>{comment}</comment></data>'
    assert "SAVE THE Red Fox FILE AS PDF" in run(".resx", f"<root>{entry}</root>")


@pytest.mark.parametrize("tag", ['<a href="%1$s">', "<a href='%1$s'>", '<a href=\\"%1$s\\">'])
def test_the_quotes_of_a_tag_in_androids_cdata_stay(tag):
    document = f'<resources><string name="a"><![CDATA[Read {tag}the terms</a> now]]></string></resources>'
    assert f"READ {tag}THE TERMS</a> NOW" in run(".xml", document)


def test_a_setting_among_strings_stays():
    document = '{"title": "My site", "intro": "Come in", "theme": "dark", "sort": "sort"}'
    assert list(json.loads(run(".json", document)).values()) == ["MY SITE", "COME IN", "dark", "SORT"]


def test_in_a_folder_a_file_is_settings_by_its_name_unless_it_is_among_strings():
    def read(name):
        options = replace(formats.options_for(PurePath(name), source_lang="en"), chosen_by="folder")
        return formats.read(io.BytesIO(b'{"Default": "Warning"}'), options)

    assert len(read("locales/settings.json").units) == 1
    with pytest.raises(DragomanError, match="looks like settings"):
        read("app/appsettings.Development.json")


def test_an_access_key_follows_a_chinese_label():
    assert 'msgstr "文件(&F)..."' in run(".po", 'msgid "&File..."\nmsgstr ""\n', by_pieces(lambda _: ["文件..."]))


@pytest.mark.parametrize(
    ("suffix", "document"),
    [
        (".po", '#. A verb\nmsgid "Open"\nmsgstr ""\n'),
        (".xlf", '<xliff><trans-unit id="a"><source>Open</source><note>A verb</note></trans-unit></xliff>'),
        (".xml", '<resources><!-- A verb --><string name="a">Open</string></resources>'),
        (".strings", '/* A verb */ a = "Open";'),
        (".properties", "# A verb\na = Open"),
        (".arb", '{"a": "Open", "@a": {"description": "A verb"}}'),
        (".json", '{"a": {"message": "Open", "description": "A verb"}}'),
        (".xcstrings", '{"sourceLanguage": "en", "strings": {"Open": {"comment": "A verb"}}}'),
        (
            ".ts",
            "<TS><context><message><source>Open</source><extracomment>A verb</extracomment></message></context></TS>",
        ),
    ],
)
def test_a_programmers_comment_is_a_units_note(suffix, document):
    run(suffix, document, on_translated=(units := []).extend)
    assert [list(unit.notes) for unit in units] == [["A verb"]]


def test_equal_strings_under_many_keys_are_translated_once_unless_the_memory_tells_them_apart():

    backend, document = ScriptedBackend({}), json.dumps({f"k{n}": f"Open door {n % 3}" for n in range(600)})
    translated = run(".json", document, Pipeline(backend, memory=Memory([("Shut", "Clos", "k1")])).translate_passages)
    assert (len([it for it in backend.requests if not it.rejected]), json.loads(translated)) == (
        3,
        json.loads(document),
    )
    memory = Memory([("Open", "Ouvrir", "door"), ("Open", "Ouvert", "shop")])
    translated = run(".json", '{"door": "Open", "shop": "Open"}', Pipeline(backend, memory=memory).translate_passages)
    assert json.loads(translated) == {"door": "Ouvrir", "shop": "Ouvert"}
