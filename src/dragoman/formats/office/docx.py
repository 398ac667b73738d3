"""Word documents."""

from typing import BinaryIO

from lxml import etree

from dragoman.formats.contents import Contents
from dragoman.formats.document import Document
from dragoman.formats.office.docx_comments import comment_on_doubts
from dragoman.formats.office.docx_paragraph import WordParagraph
from dragoman.formats.office.drawing import read_drawings
from dragoman.formats.office.figures import with_figures
from dragoman.formats.office.ooxml import Package
from dragoman.formats.options import Options
from dragoman.languages import closeness

_PARTS = ("document.main", "header", "footer", "footnotes", "endnotes", "comments", "styles")


def read(source: BinaryIO, options: Options, kept_style: str | None = None) -> Document:
    """Paragraphs of the `kept_style` are not translated."""
    package, contents = Package(source, options, ".docx"), Contents()
    paragraphs = {}
    for name in package.parts(*(f"wordprocessingml.{kind}" for kind in _PARTS)):
        root = package.edit(name)
        nodes = (node for node in root.iter(_name("p", root)) if not kept_style or _style_of(node) != kept_style)
        paragraphs[name] = contents.add(map(WordParagraph, nodes), package.options_in(name))
        read_drawings(package, name, contents)
        _set_language(root, options)

    def finish() -> None:
        if options.notes:
            comment_on_doubts(package, paragraphs[package.main])

    return with_figures(package, contents, finish)


def _style_of(paragraph: etree._Element) -> str | None:
    style = paragraph.find("{*}pPr/{*}pStyle")
    return None if style is None else style.get(_name("val", paragraph))


def _set_language(root: etree._Element, options: Options) -> None:
    """Otherwise the spelling checker underlines every word."""
    value = _name("val", root)
    for node in root.iter(_name("lang", root)):
        if closeness(node.get(value, ""), options.source_lang):
            node.set(value, options.target_lang)


def _name(local_name: str, root: etree._Element) -> str:
    """Strict and transitional documents use the same names in different namespaces."""
    return etree.QName(etree.QName(root).namespace, local_name).text
