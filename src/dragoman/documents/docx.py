"""Word documents."""

from typing import BinaryIO

from lxml import etree

from dragoman.documents.contents import Contents
from dragoman.documents.docx_comments import comment_on_doubts
from dragoman.documents.docx_paragraph import WordParagraph
from dragoman.documents.drawing import read_drawings
from dragoman.documents.figures import translate_with_figures
from dragoman.documents.job import Job
from dragoman.documents.ooxml import Package
from dragoman.languages import closeness

_PARTS = ("document.main", "header", "footer", "footnotes", "endnotes", "comments", "styles")


def translate(source: BinaryIO, output: BinaryIO, job: Job, kept_style: str | None = None) -> None:
    """Paragraphs of the `kept_style` are not translated."""
    package, contents = Package(source, job, ".docx"), Contents(job)
    paragraphs = {}
    for name in package.parts(*(f"wordprocessingml.{kind}" for kind in _PARTS)):
        root = package.edit(name)
        nodes = (node for node in root.iter(_name("p", root)) if not kept_style or _style_of(node) != kept_style)
        paragraphs[name] = contents.add(map(WordParagraph, nodes), package.job_in(name))
        read_drawings(package, name, contents)
        _set_language(root, job)
    translate_with_figures(package, contents)
    if job.notes:
        comment_on_doubts(package, paragraphs[package.main])
    output.write(package.packed())


def _style_of(paragraph: etree._Element) -> str | None:
    style = paragraph.find("{*}pPr/{*}pStyle")
    return None if style is None else style.get(_name("val", paragraph))


def _set_language(root: etree._Element, job: Job) -> None:
    """Otherwise the spelling checker underlines every word."""
    value = _name("val", root)
    for node in root.iter(_name("lang", root)):
        if closeness(node.get(value, ""), job.source_lang):
            node.set(value, job.target_lang)


def _name(local_name: str, root: etree._Element) -> str:
    """Strict and transitional documents use the same names in different namespaces."""
    return etree.QName(etree.QName(root).namespace, local_name).text
