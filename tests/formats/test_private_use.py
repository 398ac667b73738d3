"""A private-use character, such as an icon font's, is text. It is never taken for the marker of a code beside it."""

import json
import re
from functools import cache

import polib
import pytest
from formats.translators import Recorder, by_pieces, run, shout
from lxml import etree

import dragoman
from dragoman.api.loading import pipeline_of
from dragoman.content.codes import MAX_CODES, marker

FIRST, SECOND = "\ue000", "\ue001"


def xliff_1(source):
    return f'<xliff version="1.2"><file><body><trans-unit><source>{source}</source></trans-unit></body></file></xliff>'


def xliff_2(source):
    unit = f'<unit id="u"><segment><source>{source}</source></segment></unit>'
    return f'<xliff version="2.0" xmlns="urn:oasis:names:tc:xliff:document:2.0"><file>{unit}</file></xliff>'


def android(string):
    return f'<resources><string name="a">{string}</string></resources>'


def inside(element):
    """An element's content, with each child as its bare name."""
    children = (f"<{(name := etree.QName(it).localname)}>{inside(it)}</{name}>{it.tail or ''}" for it in element)
    return (element.text or "") + "".join(children)


def in_xliff(written):
    return inside(etree.fromstring(written.encode()).find(".//{*}target"))


def in_android(written):
    string = inside(etree.fromstring(written.encode())[0])
    return re.sub(r"\\u(\w{4})", lambda escape: chr(int(escape[1], 16)), string)


def in_po(written):
    return polib.pofile(written)[0].msgstr


def in_json(written):
    return json.loads(written)["a"]


def case(name, suffix, document, read, bold="b", word="%s"):
    return pytest.param(suffix, document, read, (f"<{bold}>", f"</{bold}>", word), id=name)


def sentence(icons, bold=("<b>", "</b>"), word="%s"):
    return f"Press {icons[0]} to open {bold[0]}the door{bold[1]} of {word} with {icons[1]} today."


RAW, REFERENCES, ESCAPES = (FIRST, SECOND), ("&#xE000;", "&#57345;"), ("\\uE000", "\\ue001")
IN_VERSION_1, IN_VERSION_2 = (('<g id="1">', "</g>"), '<x id="2"/>'), (('<pc id="1">', "</pc>"), '<ph id="2"/>')

each_format = pytest.mark.parametrize(
    ("suffix", "document", "read", "codes"),
    [
        case("xliff 1", ".xlf", xliff_1(sentence(RAW, *IN_VERSION_1)), in_xliff, "g", "<x></x>"),
        case("xliff 1, references", ".xlf", xliff_1(sentence(REFERENCES, *IN_VERSION_1)), in_xliff, "g", "<x></x>"),
        case("xliff 2", ".xlf", xliff_2(sentence(RAW, *IN_VERSION_2)), in_xliff, "pc", "<ph></ph>"),
        case("xliff 2, references", ".xlf", xliff_2(sentence(REFERENCES, *IN_VERSION_2)), in_xliff, "pc", "<ph></ph>"),
        case("android", ".xml", android(sentence(RAW)), in_android),
        case("android, references", ".xml", android(sentence(REFERENCES)), in_android),
        case("android, escapes", ".xml", android(sentence(ESCAPES)), in_android),
        case("po", ".po", f'#, c-format\nmsgid "{sentence(RAW)}"\nmsgstr ""\n', in_po),
        case("json", ".json", f'{{"a": "{sentence(RAW, word="{name}")}"}}', in_json, word="{name}"),
        case("json, escapes", ".json", f'{{"a": "{sentence(ESCAPES, word="{name}")}"}}', in_json, word="{name}"),
    ],
)


@cache
def starter():
    return pipeline_of(dragoman.load("en-fr", threads=1))


@each_format
def test_it_stays_in_its_place(suffix, document, read, codes):
    opening, closing, word = codes
    expected = f"PRESS {FIRST} TO OPEN {opening}THE DOOR{closing} OF {word} WITH {SECOND} TODAY."
    assert read(run(suffix, document, shout)) == expected


@each_format
def test_it_changes_places_with_a_code_and_neither_becomes_the_other(suffix, document, read, codes):
    source = f"Press {FIRST} to open <1>the door</1> of {{2}} with {SECOND} today."
    translator = Recorder({source: f"{{2}} : {SECOND} ouvre <1>la {FIRST} porte</1>."})
    opening, closing, word = codes
    assert read(run(suffix, document, translator)) == f"{word} : {SECOND} ouvre {opening}la {FIRST} porte{closing}."


@each_format
def test_a_real_model_gives_back_each_character_and_each_code_once(suffix, document, read, codes):
    translation = read(run(suffix, document, starter().translate_passages))
    assert "porte" in translation
    assert [translation.count(part) for part in (FIRST, SECOND, *codes)] == [1] * 5


@pytest.mark.parametrize(
    ("suffix", "document", "read", "expected"),
    [
        (".xlf", xliff_1('Open <x id="1"/>'), in_xliff, f"{FIRST}Open <x></x>"),
        (".xml", android('Open <img src="a"/>'), in_android, f"{FIRST}Open <img></img>"),
    ],
    ids=["xliff", "android"],
)
def test_one_that_only_the_translation_has_is_no_code_either(suffix, document, read, expected):
    """A glossary or a memory may bring it in."""
    assert read(run(suffix, document, by_pieces(lambda pieces: [FIRST, *pieces]))) == expected
    # The last marker is the one that stands for the code, and so the only character that has to go.
    last = by_pieces(lambda pieces: [FIRST, marker(MAX_CODES - 1), *pieces])
    assert read(run(suffix, document, last)) == expected
