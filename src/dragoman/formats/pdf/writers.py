"""What was read from a PDF, as a new Markdown file or Word document."""

import re
from xml.sax.saxutils import escape

from dragoman.formats.archive import pack
from dragoman.formats.pdf.layout import MAX_HEADING_LEVEL, PdfContent, Table, TextBlock
from dragoman.formats.pdf.listings import Listing
from dragoman.formats.pdf.text import LEVEL, RAISED

CODE_STYLE = "Code"

_SUPERSCRIPT = re.compile(f"([{RAISED}]+)")
_LOWER = str.maketrans(RAISED, LEVEL)

_SPECIAL = re.compile(r"[\\`*\[\]<~$|{]|(?<![^\W_])_|_(?![^\W_])|&(?=#?\w+;)|:(?=[a-z][\w+-]*:)|#(?=#*+\Z)")
_STARTS_BLOCK = re.compile(r"\A(?:\d{1,9}(?=[.)](?:\s|\Z))|(?=[-+#>=:!?/]))")

_SCHEMAS = "http://schemas.openxmlformats.org"
_WORD = f'xmlns:w="{_SCHEMAS}/wordprocessingml/2006/main"'
_WORD_TYPE = "application/vnd.openxmlformats-officedocument.wordprocessingml"
_TEXT_WIDTH = 9000  # in twentieths of a point
_MAX_WORD_COLUMNS = 63
_BORDER = 'w:val="single" w:sz="4"'


def as_markdown(layout: PdfContent) -> bytes:
    blocks = [_markdown_block(block) for block in layout.blocks]
    if layout.running_heads:
        blocks += ["---", *(_markdown_block(TextBlock(head)) for head in layout.running_heads)]
    return ("\n\n".join(blocks) + "\n").encode()


def _markdown_block(block: TextBlock | Table | Listing) -> str:
    if isinstance(block, TextBlock):
        text = _markdown_text(block.text)
        if block.level:
            return f"{'#' * block.level} {text}"
        return "- " * block.is_item + _STARTS_BLOCK.sub(r"\g<0>\\", text)
    if isinstance(block, Listing):
        fence = "`" * max([3, *(len(ticks) + 1 for line in block.lines for ticks in re.findall("`+", line))])
        return "\n".join([fence, *block.lines, fence])
    head, *rows = ([_markdown_text(cell) for cell in row] for row in block)
    return "\n".join(f"| {' | '.join(row)} |" for row in (head, ["---"] * len(head), *rows))


def _markdown_text(text: str) -> str:
    return _SUPERSCRIPT.sub(lambda found: f"<sup>{found[0].translate(_LOWER)}</sup>", _SPECIAL.sub(r"\\\g<0>", text))


def as_docx(layout: PdfContent) -> bytes:
    body = [_word_block(block) for block in layout.blocks]
    if layout.running_heads:
        body.append(f"<w:p><w:pPr><w:pBdr><w:bottom {_BORDER}/></w:pBdr></w:pPr></w:p>")
        body += map(_word_paragraph, layout.running_heads)
    types = {"document": "document.main", "styles": "styles", "numbering": "numbering"}
    overrides = (f'<Override PartName="/word/{n}.xml" ContentType="{_WORD_TYPE}.{t}+xml"/>' for n, t in types.items())
    parts = {
        "[Content_Types].xml": f'<Types xmlns="{_SCHEMAS}/package/2006/content-types"><Default Extension="rels" '
        f'ContentType="application/vnd.openxmlformats-package.relationships+xml"/>{"".join(overrides)}</Types>',
        "_rels/.rels": _relationships(officeDocument="word/document.xml"),
        "word/_rels/document.xml.rels": _relationships(styles="styles.xml", numbering="numbering.xml"),
        "word/document.xml": f"<w:document {_WORD}><w:body>{''.join(body)}</w:body></w:document>",
        "word/styles.xml": f"<w:styles {_WORD}>{_styles()}</w:styles>",
        "word/numbering.xml": f'<w:numbering {_WORD}><w:abstractNum w:abstractNumId="0"><w:lvl w:ilvl="0">'
        '<w:numFmt w:val="bullet"/><w:lvlText w:val="•"/><w:pPr><w:ind w:left="360" w:hanging="360"/></w:pPr></w:lvl>'
        '</w:abstractNum><w:num w:numId="1"><w:abstractNumId w:val="0"/></w:num></w:numbering>',
    }
    return pack({name: f'<?xml version="1.0" encoding="UTF-8"?>\n{xml}'.encode() for name, xml in parts.items()})


def _word_block(block: TextBlock | Table | Listing) -> str:
    if isinstance(block, TextBlock):
        return _word_paragraph(block.text, f"Heading{block.level}" if block.level else "ListBullet" * block.is_item)
    if isinstance(block, Listing):
        return "".join(_word_paragraph(line, CODE_STYLE) for line in block.lines) + "<w:p/>"
    if (count := len(block[0])) > _MAX_WORD_COLUMNS:
        return "".join(_word_paragraph(" ".join(filter(None, row))) for row in block)
    borders = "".join(f"<w:{side} {_BORDER}/>" for side in ("top", "left", "bottom", "right", "insideH", "insideV"))
    columns = f'<w:gridCol w:w="{_TEXT_WIDTH // count}"/>' * count
    rows = "".join(f"<w:tr>{''.join(f'<w:tc>{_word_paragraph(cell)}</w:tc>' for cell in row)}</w:tr>" for row in block)
    # The empty paragraph keeps two tables from becoming one.
    return (
        f'<w:tbl><w:tblPr><w:tblW w:w="5000" w:type="pct"/><w:tblBorders>{borders}</w:tblBorders></w:tblPr>'
        f"<w:tblGrid>{columns}</w:tblGrid>{rows}</w:tbl><w:p/>"
    )


def _word_paragraph(text: str, style: str = "") -> str:
    pieces = [f'<w:pPr><w:pStyle w:val="{style}"/></w:pPr>'] if style else []
    for position, piece in enumerate(_SUPERSCRIPT.split(text)):
        properties = '<w:rPr><w:vertAlign w:val="superscript"/></w:rPr>' * (position % 2)
        if piece:
            pieces.append(f'<w:r>{properties}<w:t xml:space="preserve">{escape(piece.translate(_LOWER))}</w:t></w:r>')
    return f"<w:p>{''.join(pieces)}</w:p>"


def _styles() -> str:
    def style(key: str, name: str, paragraph: str, run: str = "") -> str:
        origin = f'w:default="1" w:styleId="{key}"' if key == "Normal" else f'w:styleId="{key}"'
        parent = "" if key == "Normal" else '<w:basedOn w:val="Normal"/>'
        return (
            f'<w:style w:type="paragraph" {origin}><w:name w:val="{name}"/>{parent}<w:qFormat/>'
            f"<w:pPr>{paragraph}</w:pPr><w:rPr>{run}</w:rPr></w:style>"
        )

    styles = [
        style("Normal", "Normal", '<w:spacing w:after="120"/>', '<w:sz w:val="22"/>'),
        style("ListBullet", "List Bullet", '<w:numPr><w:numId w:val="1"/></w:numPr>'),
        style(
            CODE_STYLE, "Code", '<w:spacing w:after="0"/>', '<w:rFonts w:ascii="Courier New" w:hAnsi="Courier New"/>'
        ),
    ]
    for level in range(1, MAX_HEADING_LEVEL + 1):
        paragraph = f'<w:keepNext/><w:spacing w:before="240"/><w:outlineLvl w:val="{level - 1}"/>'
        styles.append(
            style(f"Heading{level}", f"heading {level}", paragraph, f'<w:b/><w:sz w:val="{40 - 4 * level}"/>')
        )
    return "".join(styles)


def _relationships(**targets: str) -> str:
    nodes = (
        f'<Relationship Id="{kind}" Type="{_SCHEMAS}/officeDocument/2006/relationships/{kind}" Target="{target}"/>'
        for kind, target in targets.items()
    )
    return f'<Relationships xmlns="{_SCHEMAS}/package/2006/relationships">{"".join(nodes)}</Relationships>'
