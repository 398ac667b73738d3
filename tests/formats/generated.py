"""For each format, random documents, and their structure as a parser other than the product's own sees it."""

import email
import email.policy
import io
import re
import zipfile
from collections import Counter
from dataclasses import dataclass
from functools import cache
from xml.sax.saxutils import escape

import docx
import html5lib
import polib
import pysubs2
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from hypothesis import strategies as st
from lxml import etree
from markdown_it import MarkdownIt

WORDS = st.lists(st.sampled_from(["the", "cat", "sat", "Down", "café", "here."]), min_size=1, max_size=3).map(" ".join)


def several(pieces, separator="", most=4):
    return st.lists(pieces, min_size=1, max_size=most).map(separator.join)


def wrapped(inside, *templates):
    return st.builds(lambda template, text: template.replace("@", text), st.sampled_from(templates), inside)


def inline(pairs, leaves):
    """Words, `leaves`, and the `pairs` around them, of which the first may hold the others."""
    flat = WORDS | wrapped(WORDS, *pairs[1:]) | st.sampled_from(leaves)
    return several(flat | wrapped(several(flat, " ", 3), pairs[0]), " ")


def shape(element, blocks=None):
    """Blocks keep their order; inside them, elements may change places but not parents."""
    name = element.tag.rpartition("}")[2] if isinstance(element.tag, str) else "comment"
    name = {"s": "del"}.get(name, name)
    attributes = sorted((key, "" if key in ("alt", "title") else value) for key, value in element.attrib.items())
    kept = "".join(element.itertext()) if name in ("code", "script", "pre", "ph") or element.get("translate") else ""
    children = [shape(child) for child in element]
    is_ordered = all(re.match(r"\(?'?(p|li|ul|ol|h\d|t[a-z]+|div|blockquote|pre)'", repr(child)) for child in children)
    return name, attributes, kept, children if is_ordered else sorted(children)


def html_structure(data):
    return shape(html5lib.parse(data.decode(), namespaceHTMLElements=False))


def markdown_structure(data):
    return html_structure(MarkdownIt().enable(["table", "strikethrough"]).render(data.decode()).encode())


def subtitles(header, point):
    line = wrapped(inline(["<i>@</i>", "<b>@</b>"], ["Oh"]), "@", "@", "- @", "<u>@</u>")

    def number(cues):
        times = "00:00:{0:02}.000 --> 00:00:{0:02}.900".replace(".", point)
        return header + "".join(f"{n}\n{times.format(n)}\n{cue}\n\n" for n, cue in enumerate(cues, 1))

    return st.lists(several(line, "\n", 2), min_size=1, max_size=5).map(number)


def subtitle_structure(data):
    cues = [block.split("\n") for block in data.decode().strip().split("\n\n") if block != "WEBVTT"]
    assert data.count(b"-->") == len(cues)
    for _, _, *lines in cues:
        assert re.search(r"\w", re.sub(r"</?[ibu]>", "", "".join(lines))), "an empty cue"
        tags = Counter(re.findall(r"<(/?[a-z!][^<>]*)>", "".join(line for line in lines if "<!" not in line)))
        assert "<!" in "".join(lines) or all(tags[name] == tags[f"/{name}"] for name in ("i", "b", "u", "script"))
    times = [(event.start, event.end) for event in pysubs2.SSAFile.from_string(data.decode())]
    return [cue[:2] for cue in cues], times


def po_structure(data):
    catalog = polib.pofile(data.decode())
    for entry in catalog:
        for translation in filter(None, [entry.msgstr, *entry.msgstr_plural.values()]):
            assert translation.endswith("\n") == entry.msgid.endswith("\n")
            assert translation.startswith("\n") == entry.msgid.startswith("\n")
            if "python-format" in entry.flags:
                translation % ("text", 1)
            if "python-brace-format" in entry.flags:
                assert "text" in translation.format("text", 1)
    return [(entry.msgctxt, entry.msgid, entry.msgid_plural, set(entry.flags) - {"fuzzy"}) for entry in catalog]


def po_documents():
    text = inline(["<b>@</b>", '\\"@\\"'], ["\\n", "\\t", "\\\\"])
    entry = wrapped(
        text,
        'msgctxt "N"\nmsgid "a @ b"\nmsgstr ""',
        '#: a.c:1\nmsgctxt "N"\nmsgid "\\n@\\n"\nmsgstr ""',
        '#, c-format\nmsgctxt "N"\nmsgid "%s @ 5%% %d"\nmsgstr ""',
        '#, python-format\nmsgctxt "N"\nmsgid "%s @ %d"\nmsgstr ""',
        '#, python-brace-format\nmsgctxt "N"\nmsgid "{} @ {{ {:d}"\nmsgstr ""',
        '#, c-format\nmsgctxt "N"\nmsgid "%d @ a"\nmsgid_plural "%d @ s"\nmsgstr[0] ""\nmsgstr[1] ""',
    )
    return st.lists(entry, min_size=1, max_size=4).map(
        lambda entries: "".join(entry.replace('"N"', f'"{n}"') + "\n\n" for n, entry in enumerate(entries))
    )


def xliff_documents():
    first = inline(['<g id="1">@</g>', '<bx id="2"/>@<ex id="2"/>'], ['<x id="3"/>', "<ph id='4'>&lt;br></ph>"])
    second = inline(['<pc id="1">@</pc>', '<sc id="2"/>@<ec startRef="2"/>'], ['<ph id="3"/>', "&amp;"])
    return wrapped(
        several(wrapped(first, '<trans-unit id="u"><source>@</source></trans-unit>')),
        '<xliff version="1.2" xmlns="urn:oasis:names:tc:xliff:document:1.2"><file><body>@</body></file></xliff>',
    ) | wrapped(
        several(wrapped(second, '<unit id="u"><segment><source>@</source></segment></unit>')),
        '<xliff version="2.0" xmlns="urn:oasis:names:tc:xliff:document:2.0" srcLang="en"><file>@</file></xliff>',
    )


def xliff_structure(data):
    sources = list(etree.fromstring(data).iter("{*}source"))
    latest = [source if source.getnext() is None else source.getnext() for source in sources]
    return [etree.tostring(source, method="c14n", exclusive=True) for source in sources], [
        shape(node)[3] for node in latest
    ]


def members(data):
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def packed(parts):
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in parts.items():
            archive.writestr(name, data)
    return stream.getvalue()


def word_run(text, properties=""):
    return f'<w:r><w:rPr>{properties}</w:rPr><w:t xml:space="preserve">{escape(text)}</w:t></w:r>'


def word_field(instruction, result):
    step = '<w:r><w:fldChar w:fldCharType="{}"/></w:r>'.format
    return f"{step('begin')}<w:r><w:instrText>{instruction}</w:instrText></w:r>{step('separate')}{result}{step('end')}"


@cache
def _blank_document():
    """Without its hundreds of styles, which would take most of the time."""
    document = docx.Document()
    del document.styles.element[1:]
    for key, relation in list(document.part.rels.items()):
        if not relation.reltype.endswith("/styles"):
            del document.part.rels[key]
    return saved(document)


def saved(document):
    stream = io.BytesIO()
    document.save(stream)
    return stream.getvalue()


def word_document(*paragraphs):
    document = docx.Document(io.BytesIO(_blank_document()))
    for position, content in enumerate(paragraphs):
        document.element.body.insert(position, parse_xml(f"<w:p {nsdecls('w', 'r', 'wp')}>{content}</w:p>"))
    return saved(document)


def word_documents():
    run = st.builds(word_run, WORDS, st.sampled_from(["", "", "<w:b/>", "<w:i/>"]))
    objects = ["<w:r><w:br/></w:r>", "<w:r><w:tab/></w:r>", '<w:bookmarkStart w:id="1" w:name="a"/>']
    piece = (
        run
        | st.sampled_from([*objects, word_field("PAGE", word_run("1"))])
        | wrapped(several(run), '<w:hyperlink w:anchor="a">@</w:hyperlink>', word_field("HYPERLINK x", "@"))
        | wrapped(run, "<w:r><w:pict><w:txbxContent><w:p>@</w:p></w:txbxContent></w:pict></w:r>")
    )
    paragraph = wrapped(several(piece, most=6), '<w:pPr><w:jc w:val="center"/></w:pPr>@')
    return st.lists(paragraph, min_size=1, max_size=2).map(lambda paragraphs: word_document(*paragraphs))


def word_structure(data):
    body = docx.Document(io.BytesIO(data)).element.body
    steps = "".join(node.values()[0][0] for node in body.iter("{*}fldChar"))
    assert re.fullmatch("(bse)*", steps)
    assert all(node.getprevious() is None for node in body.iter("{*}pPr", "{*}rPr"))
    styled = sorted({node.tag for node in body.iter("{*}b", "{*}i")})
    etree.strip_elements(body, "{*}t", "{*}rPr")
    etree.strip_tags(body, "{*}r")
    return styled, shape(body)


HTML_INLINE = inline(
    ["<a href='x?a&amp;b' title=\"a tip\">@</a>", "<b>@</b>", "<em class=c>@</em>", '<span translate="no">@</span>'],
    ["<br>", "<img src=x alt='a cat'>", "<code>a &lt; b</code>", "<!-- note -->", "&amp;", "\n"],
)
HTML = several(
    wrapped(
        HTML_INLINE, "<p>@</p>", "<h1>@</h1>", "<ul><li>@<li>@</ul>", "<table><tr><td>@<td>@</table>", "<div>@</div>"
    )
    | st.just("<script>if (a<b) go()</script>"),
    "\n",
)
MARKDOWN_INLINE = inline(
    ["**a @ b**", "_@_", "~~@~~", "[@](http://x/a_b 'tip')", "[@][ref]", "![@](x.png)", "<u>@</u>"],
    ["`a*b`", "[ref]", "<http://x>", "\\*", "&copy;", "<kbd>Ctrl</kbd>"],
)
MARKDOWN = wrapped(
    several(
        wrapped(
            MARKDOWN_INLINE,
            *["@", "## @", "@\n---", "- @\n- @\n  1. @", "> @\n> and @", "1. @  \n   and @"],
            *["| @ | b |\n|---|--:|\n| `c\\|d` |@|", "@ | b\n--|--\n@ | @", "```\n@\n```", "\t@"],
        )
        | wrapped(WORDS, "<div>\n@ <b>@</b>\n</div>", "> <p>@\n> <img alt='@'></p>"),
        "\n\n<!-- -->\n\n",
        3,
    ),
    "@\n\n[ref]: http://x\n",
)


@dataclass(frozen=True)
class Kind:
    documents: st.SearchStrategy
    structure: object


def line_ends(data):
    return [(bool(text.strip()), end) for text, end in re.findall(rb"([^\r\n]*)(\r\n|\r|\n|$)", data)]


def mail(subject, text, page, encoding):
    message = email.message.EmailMessage()
    message["From"], message["Subject"] = "Zoë <zoe@example.org>", subject
    message.set_content(text, cte=encoding)
    message.add_alternative(page, "html", cte=encoding)
    message.add_attachment(text, filename="notes.txt")
    for number, part in enumerate(part for part in message.walk() if part.is_multipart()):
        part.set_boundary(f"=part{number}=")  # Else it is drawn at random.
    return message.as_bytes()


def mail_structure(data):
    message = email.message_from_bytes(data, policy=email.policy.default)
    attached = [part.get_content() for part in message.iter_attachments()]
    page = html_structure(message.get_body(["html"]).get_content().encode())
    return message.keys(), message["From"], [part.get_content_type() for part in message.walk()], attached, page


KINDS = {
    "mail": Kind(
        st.builds(mail, WORDS, WORDS, HTML, st.sampled_from(["8bit", "base64", "quoted-printable"])), mail_structure
    ),
    "plain": Kind(several(WORDS | st.sampled_from(["\n", "\r\n", "\r", "  "]), most=9).map(str.encode), line_ends),
    "srt": Kind(subtitles("", ",").map(str.encode), subtitle_structure),
    "vtt": Kind(subtitles("WEBVTT\n\n", ".").map(str.encode), subtitle_structure),
    "markdown": Kind(MARKDOWN.map(str.encode), markdown_structure),
    "html": Kind(HTML.map(str.encode), html_structure),
    "docx": Kind(word_documents(), word_structure),
    "po": Kind(po_documents().map(str.encode), po_structure),
    "xliff": Kind(xliff_documents().map(str.encode), xliff_structure),
}
