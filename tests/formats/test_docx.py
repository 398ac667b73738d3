import io

import docx
import pytest
from formats.generated import members, packed, saved, word_document, word_field, word_run
from formats.translators import Recorder, run

from dragoman.errors import DragomanError
from dragoman.formats import archive


def opened(data):
    return docx.Document(io.BytesIO(data))


def test_runs_that_look_alike_merge_and_formatting_follows_the_words():
    paragraph = "".join(
        [
            *[word_run("Th"), "<w:proofErr/>", word_run("e ", '<w:lang w:val="en-GB"/>')],
            *[word_run("re", "<w:b/>"), word_run("d", "<w:b/>"), word_run(" car")],
        ]
    )
    recorder = Recorder({"The <1>red</1> car": "La <voiture> <1>rouge</1>"})
    runs = opened(run(".docx", word_document(paragraph), recorder)).paragraphs[0].runs
    assert [(run.text, run.bold) for run in runs] == [("La <voiture> ", None), ("rouge", True)]


def test_links_fields_tabs_and_text_boxes():
    link = f'<w:hyperlink w:anchor="a">{word_run("this", "<w:u/>")}</w:hyperlink>'
    box = f"<w:r><w:pict><w:txbxContent><w:p>{word_run('boxed')}</w:p></w:txbxContent></w:pict></w:r>"
    first = word_run("See ") + link + word_run(" on page ") + word_field("PAGE", word_run("iv")) + box
    second = word_run("Name") + "<w:r><w:tab/></w:r>" + word_field("HYPERLINK x", word_run("here"))
    recorder = Recorder({"See <1>this</1> on page {2}": "Page {2} : <1>ceci</1>"})
    document = opened(run(".docx", word_document(first, second), recorder))
    assert recorder.seen[1:] == ["boxed", "Name\n<1>here</1>"]
    assert [paragraph.text for paragraph in document.paragraphs] == ["Page iv : ceci", "NAME\tHERE"]
    assert document.element.xpath("//w:hyperlink/w:r[w:rPr/w:u]/w:t/text()") == ["ceci"]
    assert document.element.xpath("//w:txbxContent//w:t/text()") == ["BOXED"]
    assert document.element.xpath("//w:instrText/text()") == ["PAGE", "HYPERLINK x"]


def test_tables_headers_and_footnotes_are_translated_and_other_parts_copied():
    document = docx.Document()
    document.add_table(1, 1).cell(0, 0).text = "cell"
    document.sections[0].header.paragraphs[0].text = "head"
    document.sections[0].footer.paragraphs[0].text = "foot"
    parts = members(saved(document))
    parts["word/notes.xml"] = parts["word/footer1.xml"].replace(b">foot<", b">note<")
    kind = b"application/vnd.openxmlformats-officedocument.wordprocessingml.footnotes+xml"
    override = b'<Override PartName="/word/notes.xml" ContentType="%s"/></Types>' % kind
    parts["[Content_Types].xml"] = parts["[Content_Types].xml"].replace(b"</Types>", override)

    data = run(".docx", packed(parts))
    result, section = members(data), opened(data).sections[0]
    assert opened(data).tables[0].cell(0, 0).text == "CELL"
    assert (section.header.paragraphs[0].text, section.footer.paragraphs[0].text) == ("HEAD", "FOOT")
    assert b">NOTE<" in result["word/notes.xml"]
    assert b'<w:lang w:val="fr"' in result["word/styles.xml"]
    assert list(result) == list(parts)
    assert result["docProps/thumbnail.jpeg"] == parts["docProps/thumbnail.jpeg"]


def test_the_main_part_may_take_its_type_from_its_extension():
    parts = members(word_document(word_run("a")))
    types = parts["[Content_Types].xml"].replace(b'Default Extension="xml"', b'Default Extension="old"')
    parts["[Content_Types].xml"] = types.replace(b'Override PartName="/word/document.xml"', b'Default Extension="xml"')
    assert b"document.xml" not in parts["[Content_Types].xml"]
    assert opened(run(".docx", packed(parts))).paragraphs[0].text == "A"


def test_what_is_not_a_word_document_is_refused():
    whole = word_document(word_run("a"))
    for data in b"", b"text", whole[:-30], whole[:99] + bytes(20) + whole[119:], packed({"a.txt": "b"}):
        with pytest.raises(DragomanError, match=r"save it again as \.docx"):
            run(".docx", data)
    with pytest.raises(DragomanError, match=r"word/document\.xml, line 2: not well-formed"):
        run(".docx", packed(members(whole) | {"word/document.xml": "<a>\n</b>"}))


@pytest.mark.parametrize("limit", ["MAX_UNPACKED_BYTES", "MAX_XML_BYTES", "MAX_MEMBERS"])
def test_limits(monkeypatch, limit):
    monkeypatch.setattr(archive, limit, 2)
    with pytest.raises(DragomanError, match="split it"):
        run(".docx", word_document(word_run("a")))


def test_the_deepest_nesting_that_xml_allows():
    deep = "<w:ins>" * 245 + word_run("a") + "</w:ins>" * 245
    assert b">A<" in members(run(".docx", word_document(deep)))["word/document.xml"]
