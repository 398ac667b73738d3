"""Presentations, workbooks, OpenDocument files, books and ASS subtitles: random ones, and their structure."""

import io
import re
import zipfile
from functools import cache
from xml.sax.saxutils import escape

import openpyxl
import pptx
import pysubs2
from formats.generated import (
    WORDS,
    Kind,
    inline,
    members,
    packed,
    saved,
    several,
    shape,
    word_document,
    word_run,
    wrapped,
)
from hypothesis import strategies as st
from lxml import etree
from openpyxl.cell.rich_text import CellRichText, TextBlock
from openpyxl.cell.text import InlineFont

_ODF_NAMESPACES = " ".join(
    f'xmlns:{prefix}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
    for prefix, name in {
        **{name: name for name in ("office", "text", "table", "style")},
        "draw": "drawing",
        "fo": "xsl-fo-compatible",
        "svg": "svg-compatible",
    }.items()
)
_ODF_STYLES = (
    '<style:style style:name="B" style:family="text"><style:text-properties fo:font-weight="bold"/></style:style>'
    '<style:style style:name="L" style:family="text"><style:text-properties fo:language="en" fo:country="GB"/>'
    "</style:style>"
)


def word_package(body, typed=(), **parts):
    """The least that is read as a Word document. `parts` are Word's own by kind; `typed` has others with theirs."""
    namespace = 'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"'
    files = dict(typed)
    for kind, xml in ({"document.main": f"<w:body>{body}</w:body>"} | parts).items():
        name = kind.removesuffix(".main")
        files[f"word/{name}.xml"] = f"wordprocessingml.{kind}", f"<w:{name} {namespace}>{xml}</w:{name}>"
    types = "".join(f'<Override PartName="/{name}" ContentType="{kind}+xml"/>' for name, (kind, _) in files.items())
    return packed({"[Content_Types].xml": f"<Types>{types}</Types>"} | {name: xml for name, (_, xml) in files.items()})


@cache
def _blank_slide():
    """With one empty paragraph, and without the layouts, which would take most of the time."""
    deck = pptx.Presentation()
    deck.slides.add_slide(used := deck.slide_layouts[6]).shapes.add_textbox(0, 0, 5_000_000, 1_000_000)
    for layout in [layout for layout in deck.slide_layouts if layout != used]:
        deck.slide_layouts.remove(layout)
    return members(saved(deck))


def slide_run(text, attributes=""):
    return f"<a:r><a:rPr {attributes}/><a:t>{escape(text)}</a:t></a:r>"


def presentation(*paragraphs):
    name, body = "ppt/slides/slide1.xml", "".join(f"<a:p>{content}</a:p>" for content in paragraphs)
    return packed(_blank_slide() | {name: _blank_slide()[name].replace(b"<a:p/>", body.encode())})


def presentations():
    run = st.builds(slide_run, WORDS, st.sampled_from(["", 'dirty="0"', 'b="1"', 'i="1"']))
    piece = run | st.sampled_from(["<a:br/>", '<a:fld id="{1}" type="slidenum"><a:t>1</a:t></a:fld>'])
    paragraph = wrapped(several(piece, most=6), '<a:pPr algn="ctr"/>@<a:endParaRPr/>')
    return st.lists(paragraph, min_size=1, max_size=2).map(lambda paragraphs: presentation(*paragraphs))


def presentation_structure(data):
    body = pptx.Presentation(io.BytesIO(data)).slides[0].shapes[0].element.txBody
    assert all(node.getprevious() is None for node in body.iter("{*}pPr", "{*}rPr"))
    assert all(node.getnext() is None for node in body.iter("{*}endParaRPr"))
    etree.strip_elements(body, "{*}r")
    return shape(body)


def workbook(*rows):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    return saved(book)


def workbooks():
    rich = st.builds(lambda plain, bold: CellRichText(plain, TextBlock(InlineFont(b=True), bold)), WORDS, WORDS)
    cell = WORDS | rich | several(WORDS, "\n", 2) | st.sampled_from([1.5, True, "=SUM(Z1:Z2)"])
    return st.lists(st.lists(cell, min_size=1, max_size=3), min_size=1, max_size=3).map(lambda rows: workbook(*rows))


def workbook_structure(data):
    cells = (cell for row in openpyxl.load_workbook(io.BytesIO(data)).active for cell in row)
    return [(cell.coordinate, cell.data_type, cell.data_type == "s" or cell.value) for cell in cells]


def open_document(body, kind="text"):
    content = (
        f'<office:document-content {_ODF_NAMESPACES} office:version="1.2"><office:automatic-styles>{_ODF_STYLES}'
        f"</office:automatic-styles><office:body><office:{kind}>{body}</office:{kind}></office:body>"
        "</office:document-content>"
    )
    return packed({"content.xml": content, "mimetype": f"application/vnd.oasis.opendocument.{kind}"})


def open_documents():
    note = "<text:note><text:note-citation>1</text:note-citation><text:note-body><text:p>a</text:p></text:note-body>"
    text = inline(
        ['<text:a name="x">@</text:a>', '<text:span text:style-name="B">@</text:span>'],
        ["<text:line-break/>", "<text:tab/>", '<text:s text:c="2"/>', "<text:bookmark/>", f"{note}</text:note>"],
    )
    item = "<text:list><text:list-item><text:p>@</text:p></text:list-item></text:list>"
    return several(wrapped(text, "<text:p>@</text:p>", "<text:h>@</text:h>", item), most=3).map(open_document)


def open_document_structure(data):
    body = etree.fromstring(members(data)["content.xml"]).find("{*}body")
    etree.strip_tags(body, "{*}span", "{*}s")
    return shape(body)


def book(*chapters):
    names = [f"chapter {number}.xhtml" for number in range(len(chapters))]
    items = (f'<item href="{name.replace(" ", "%20")}" media-type="application/xhtml+xml"/>' for name in names)
    page = '<html xmlns="http://www.w3.org/1999/xhtml" lang="en"><body>{}</body></html>'.format
    parts = {
        "META-INF/container.xml": '<container><rootfiles><rootfile full-path="book/a.opf"/></rootfiles></container>',
        "book/a.opf": '<package xmlns:dc="http://purl.org/dc/elements/1.1/"><metadata><dc:title>A tale</dc:title>'
        "<dc:creator>Rose Baker</dc:creator><dc:language>en</dc:language></metadata>"
        f'<manifest>{"".join(items)}<item href="toc.ncx" media-type="application/x-dtbncx+xml"/></manifest></package>',
        "book/toc.ncx": "<ncx><docAuthor><text>Rose Baker</text></docAuthor>"
        "<navLabel><text>One</text></navLabel></ncx>",
        "mimetype": "application/epub+zip",
    }
    return packed(parts | {f"book/{name}": page(text) for name, text in zip(names, chapters, strict=True)})


def books():
    text = inline(
        ['<a href="x" title="a tip">@</a>', "<em>@</em>", "<ruby>@<rp>(</rp><rt>a</rt><rp>)</rp></ruby>"],
        ["<br/>", '<img src="x" alt="a cat"/>', "&amp;", "<![CDATA[a < b]]>", '<span id="p1"/>'],
    )
    return st.lists(several(wrapped(text, "<p>@</p>", "<h1>@</h1>"), most=2), min_size=1, max_size=2).map(
        lambda chapters: book(*chapters)
    )


def book_structure(data):
    """Each page is still XML, and nothing stands between the annotations of a ruby."""
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        pages = [etree.fromstring(archive.read(name))[0] for name in archive.namelist() if name.endswith(".xhtml")]
    assert not any(node.tail for page in pages for node in page.iter("{*}rp", "{*}rt"))
    return [shape(page) for page in pages]


def script(*texts):
    """Each text is on the screen for a second."""
    time = pysubs2.formats.substation.SubstationFormat.ms_to_timestamp
    events = (
        f"Dialogue: 0,{time(n * 1000)},{time(n * 1000 + 900)},Default,,0,0,0,,{text}\n" for n, text in enumerate(texts)
    )
    header = "Format: Layer, Start, End, Style, Name, MarginL, MarginR, MarginV, Effect, Text"
    return f"[Script Info]\nScriptType: v4.00+\n\n[V4+ Styles]\n\n[Events]\n{header}\n{''.join(events)}"


def scripts():
    line = inline([r"{\i1}@{\i0}", r"{\b1}@{\b0}"], ["Oh,", r"{\c&HFF&}red"])
    event = wrapped(several(line, r"\N", 2), "@", r"{\an8}@", r"{\pos(1,2)}@")
    return st.lists(event, min_size=1, max_size=4).map(lambda texts: script(*texts).encode())


def script_structure(data):
    """Italics and bold may go on into the next event with their words; other tags stay in their own."""
    events = pysubs2.SSAFile.from_string(data.decode(), "ass")
    assert all(event.plaintext.strip() for event in events)
    return [(event.start, event.end, sorted(re.findall(r"\{(?!\\[ib]\d).*?\}", event.text))) for event in events]


OFFICE_KINDS = {
    "pptx": Kind(presentations(), presentation_structure),
    "xlsx": Kind(workbooks(), workbook_structure),
    "odf": Kind(open_documents(), open_document_structure),
    "epub": Kind(books(), book_structure),
    "ass": Kind(scripts(), script_structure),
}

# For each format that is an archive, a document of the given paragraphs.
BINARY_SAMPLES = {
    "docx": lambda *texts: word_document(*map(word_run, texts)),
    "pptx": lambda *texts: presentation(*map(slide_run, texts)),
    "xlsx": lambda *texts: workbook(*([text, number] for number, text in enumerate(texts))),
    "odf": lambda *texts: open_document("".join(f"<text:p>{escape(text)}</text:p>" for text in texts)),
    "epub": lambda *texts: book("".join(f"<p>{escape(text)}</p>" for text in texts)),
}
