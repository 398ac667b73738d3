import io
import re
import zipfile

import pytest
from formats.generated import members, packed
from formats.generated_office import open_document
from formats.translators import Recorder, run

from dragoman.errors import DragomanError


def body_of(data):
    return re.search(
        r"<office:body><office:\w+>(.*)</office:\w+></office:body>", members(data)["content.xml"].decode()
    )[1]


def cell(text, attributes='office:value-type="string"'):
    return f"<table:table-cell {attributes}><text:p>{text}</text:p></table:table-cell>"


def spreadsheet(*cells):
    return open_document(
        f"<table:table><table:table-row>{''.join(cells)}</table:table-row></table:table>", "spreadsheet"
    )


def test_formatting_follows_the_words_and_the_proofing_language_changes():
    text = '<text:p>Th<text:span text:style-name="L">e</text:span> <text:span text:style-name="B">red</text:span> car'
    data = run(".odt", open_document(f"{text}</text:p>"), Recorder({"The <1>red</1> car": "La voiture <1>rouge</1>"}))
    assert body_of(data) == '<text:p>La voiture <text:span text:style-name="B">rouge</text:span></text:p>'
    assert b'fo:language="fr" fo:country="FR"' in members(data)["content.xml"]


def test_white_space_counts_only_where_it_is_an_element():
    recorder = Recorder()
    data = run(".odt", open_document('<text:p> a\n  b<text:tab/>c<text:s text:c="3"/>d</text:p>'), recorder)
    assert recorder.seen == ["a b\nc   d"]
    assert body_of(data) == '<text:p>A B<text:tab/>C<text:s text:c="3"/>D</text:p>'


def test_notes_and_frames_are_translated_and_fields_and_deletions_are_not():
    body = (
        "<text:tracked-changes><text:deletion><text:p>gone</text:p></text:deletion></text:tracked-changes>"
        "<text:p>{0} <text:date>today</text:date><text:note><text:note-citation>i</text:note-citation>"
        "<text:note-body><text:p>{1}</text:p></text:note-body></text:note></text:p>"
        "<draw:frame><draw:text-box><text:p>{2}</text:p></draw:text-box><svg:desc>{3}</svg:desc></draw:frame>"
    )
    assert body_of(run(".odp", open_document(body.format(*"abcd"), "presentation"))) == body.format(*"ABCD")


def test_values_and_formulas_stay_and_so_does_what_they_look_for():
    count = cell("one", 'table:formula="of:=COUNTIF([.A1:.B1];&quot;Done&quot;)" office:value-type="float"')
    others, notes = [cell("Done"), cell("May 4", 'office:value-type="date"'), count], []
    data = run(
        ".ods", spreadsheet(cell("Open"), *others), Recorder({"Open": "=1+1", "Done": "Fini"}), notify=notes.append
    )
    assert body_of(data) == body_of(spreadsheet(cell("=1+1"), *others))
    assert 'left 1 text ("Done") untranslated' in notes[0]


def test_a_formula_that_showed_a_cell_shows_its_translation():
    def document(text):
        attributes = f'office:value-type="string" office:string-value="{text}"'
        return spreadsheet(cell(text, attributes), cell(text, f'table:formula="of:=[.A1]" {attributes}'))

    assert body_of(run(".ods", document("Open"))) == body_of(document("OPEN"))


def test_the_media_type_comes_first_and_unpacked():
    first = zipfile.ZipFile(io.BytesIO(run(".odt", open_document("<text:p>a</text:p>")))).infolist()[0]
    assert (first.filename, first.compress_type) == ("mimetype", zipfile.ZIP_STORED)


def test_a_password_is_refused_and_a_signature_is_reported():
    parts, notes = members(open_document("<text:p>a</text:p>")), []
    with pytest.raises(DragomanError, match="locked by a password"):
        run(".odt", packed(parts | {"META-INF/manifest.xml": "<manifest><encryption-data/></manifest>"}))
    run(".odt", packed(parts | {"META-INF/documentsignatures.xml": "<a/>"}), notify=notes.append)
    assert "digitally signed" in notes[0]


def test_an_entity_that_would_be_left_undefined_is_refused():
    parts = members(open_document("<text:p>By &firm;</text:p>"))
    parts["content.xml"] = b'<!DOCTYPE office:document-content [<!ENTITY firm "Baker">]>' + parts["content.xml"]
    with pytest.raises(DragomanError, match=r"content\.xml, line 1: &firm; is not expanded"):
        run(".odt", packed(parts))
