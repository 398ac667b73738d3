"""What is particular to JSON, Parquet, TMX, XLIFF, PO and SGML."""

import json
from collections import Counter

import pytest
from corpus.samples import PAIRS, RECORDS, jsonl, parquet, po, read, swapped, tmx, write, xliff

from dragoman import safe_xml
from dragoman.errors import DragomanError

NESTED = [{"id": at, "translation": {"de": "x", **record}} for at, record in enumerate(RECORDS)]
BY_ROLE = [{"target": fr, "source": en} for en, fr in PAIRS]
SHAPES = {
    "nested.jsonl": jsonl(NESTED),
    "nested.parquet": parquet(NESTED),
    "roles.jsonl": jsonl(BY_ROLE),
    "roles.parquet": parquet(BY_ROLE),
    "lists.jsonl": jsonl(PAIRS),
    "array.json": json.dumps(RECORDS, indent=2),
    "lines.json": jsonl(RECORDS),
    "trados.tmx": tmx({"EN-US": en, "FR-FR": fr} for en, fr in PAIRS).encode("utf-16"),
    "old.tmx": tmx(RECORDS).replace("xml:lang", "lang"),
    "latin.tmx": tmx(RECORDS).replace('"1.0"', '"1.0" encoding="ISO-8859-1"').encode("latin-1"),
    "resaved.tmx": tmx(RECORDS).replace('"1.0"', '"1.0" encoding="UTF-8"').encode("utf-16"),
    "resaved-as-utf8.tmx": tmx(RECORDS).replace('"1.0"', '"1.0" encoding="UTF-16"').encode(),
}


@pytest.mark.parametrize("name", SHAPES)
def test_shapes(tmp_path, name):
    assert read(write(tmp_path, {name: SHAPES[name]})) == PAIRS


def test_a_false_xml_declaration_can_be_overruled(tmp_path):
    file = write(tmp_path, {"a.tmx": tmx(RECORDS).replace('"1.0"', '"1.0" encoding="UTF-8"').encode("cp1252")})
    with pytest.raises(DragomanError, match="line 3: not in the encoding"):
        read(file)
    assert read(file, encoding="cp1252") == PAIRS


def test_columns_choose_keys(tmp_path):
    file = write(tmp_path, {"a.jsonl": jsonl({"q": en, "a": fr} for en, fr in PAIRS)})
    with pytest.raises(DragomanError, match=r"has q, a.*--columns"):
        read(file)
    assert read(file, columns="a,q") == swapped(PAIRS)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ('{"en": "a",}', "line 2"),
        ("[" * 50_000, "line 2"),
        ('{"en": "\\ud83d", "fr": "b"}', "escape"),
        ('{"en": ["a"], "fr": "b"}', "not text"),
    ],
    ids=["comma", "deep", "surrogate", "list"],
)
def test_bad_json_is_explained(tmp_path, line, message):
    with pytest.raises(DragomanError, match=message):
        read(write(tmp_path, {"a.jsonl": jsonl(RECORDS[:1]) + line}))


def test_tmx_drops_inline_codes_and_counts_units_in_other_languages(tmp_path):
    source = "A <bpt>&lt;b></bpt><hi>bold</hi><ept>&lt;/b></ept> <ph>&lt;img></ph> step<ph>&lt;br></ph>on"
    file = write(tmp_path, {"a.tmx": tmx([{"en": source, "fr": "Un\n   pas &amp; <!-- x -->plus"}, {"en": "Alone"}])})
    dropped = Counter()
    assert read(file, dropped=dropped) == [("A bold step on", "Un pas & plus")]
    assert dropped == {"missing one of the two languages": 1}


def test_xliff_1_pairs_sentences_and_ignores_suggestions(tmp_path):
    body = """
        <trans-unit><source>Go. Now.</source>
          <seg-source><mrk mtype="seg" mid="1">Go.</mrk> <mrk mtype="seg" mid="2"><g>Now</g>.</mrk></seg-source>
          <target><mrk mtype="seg" mid="2">Vite.</mrk> <mrk mtype="seg" mid="1">Va<x/>.</mrk></target></trans-unit>
        <trans-unit><source>Stop.</source><alt-trans><target>Halte.</target></alt-trans></trans-unit>
        <trans-unit><source>Wait.</source><target state="needs-translation">Wait.</target></trans-unit>"""
    dropped = Counter()
    assert read(write(tmp_path, {"a.xlf": xliff(body)}), dropped=dropped) == [("Go.", "Va."), ("Now.", "Vite.")]
    assert dropped == {"not translated": 2}


def test_xliff_2(tmp_path):
    template = """<xliff xmlns="urn:oasis:names:tc:xliff:document:2.0" srcLang="en" trgLang="fr"><file><unit>
        <originalData><data id="d">**</data></originalData>
        <segment><source><pc>Go</pc>.</source>{}</segment><ignorable><source> </source></ignorable>
        </unit></file></xliff>"""
    assert read(write(tmp_path, {"a.xlf": template.format("<target>Va<ph/>.</target>")})) == [("Go.", "Va.")]
    with pytest.raises(DragomanError, match="not translated: 1"):
        read(write(tmp_path, {"a.xlf": template.format("")}))


def test_po_skips_what_is_not_a_finished_translation(tmp_path):
    body = (
        'msgid "Go"\n" on"\nmsgstr "Vas-y\\n"\n\n#, fuzzy\nmsgid "Stop"\nmsgstr "Va"\n\n'
        'msgid "Wait"\nmsgstr ""\n\n#~ msgid "Old"\n#~ msgstr "Vieux"\n'
    )
    dropped = Counter()
    assert read(write(tmp_path, {"a.po": po(body)}), dropped=dropped) == [("Go on", "Vas-y")]
    assert dropped == {"a draft that nobody has changed or approved": 1, "not translated": 1}


@pytest.mark.parametrize(
    ("plural", "forms", "expected"),
    [
        ("0", "a", [("day", "a"), ("days", "a")]),
        ("n > 1", "ab", [("day", "a"), ("days", "b")]),
        ("n==0 ? 0 : n==1 ? 1 : 2", "abc", [("day", "b"), ("days", "a"), ("days", "c")]),
    ],
)
def test_po_plurals(tmp_path, plural, forms, expected):
    body = 'msgid "day"\nmsgid_plural "days"\n' + "".join(f'msgstr[{at}] "{form}"\n' for at, form in enumerate(forms))
    assert read(write(tmp_path, {"a.po": po(body, plural=plural)})) == expected


def test_wmt_sgml_is_not_xml(tmp_path):
    files = {
        "news-enfr-src.en.sgm": '<doc>\n<seg id="1">R&D&copy < 3 &amp;\nmore</seg><seg id=2>Yes.</seg>\n',
        "news-enfr-ref.fr.sgm": '<doc>\n<seg id="1">R&D</seg>\n<seg id="2">Oui.</seg>\n',
        "news-enfr-ref.en.sgm": "<seg>The other direction's reference.</seg>",
    }
    write(tmp_path, files)
    assert read(tmp_path / "news-enfr") == [("R&D&copy < 3 & more", "R&D"), ("Yes.", "Oui.")]


def test_entities_are_never_expanded(tmp_path):
    secret = write(tmp_path, {"secret": "hidden"})
    doctype = f'<!DOCTYPE tmx [<!ENTITY a SYSTEM "{secret.as_uri()}"><!ENTITY b "inner">]><tmx '
    document = tmx([{"en": "&a;", "fr": "&b;"}]).replace("<tmx ", doctype)
    assert read(write(tmp_path, {"a.tmx": document})) == [("&a;", "&b;")]
    assert "hidden" not in "".join(safe_xml.parse(document.encode(), "a.tmx").getroot().itertext())


@pytest.mark.parametrize(
    ("document", "message"), [("<a>" * 300 + "</a>" * 300, "line 1.*256 deep"), ("<a>\n<b></a>", "line 2")], ids="ab"
)
def test_bad_xml_is_explained(tmp_path, document, message):
    with pytest.raises(DragomanError, match=f"a.tmx, {message}"):
        safe_xml.parse(document.encode(), "a.tmx")
    with pytest.raises(DragomanError, match=f"a.tmx, {message}"):
        read(write(tmp_path, {"a.tmx": document}))


def test_streaming_frees_what_was_read():
    chunks = [b"<a>", *[b"<group><b>text</b></group>"] * 50, b"</a>"]
    sizes = [sum(1 for _ in element.getroottree().iter()) for element in safe_xml.stream(chunks, "a", ["b"])]
    assert len(sizes) == 50
    assert max(sizes) < 10
