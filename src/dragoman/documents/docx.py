"""Word documents."""

from typing import BinaryIO

from lxml import etree

from dragoman.documents.contents import Contents
from dragoman.documents.docx_paragraph import WordParagraph
from dragoman.documents.drawing import read_drawings
from dragoman.documents.figures import translate_with_figures
from dragoman.documents.job import Job
from dragoman.documents.ooxml import Package
from dragoman.languages import closeness

_PARTS = ("document.main", "header", "footer", "footnotes", "endnotes", "comments", "styles")


def translate(source: BinaryIO, output: BinaryIO, job: Job) -> None:
    package, contents = Package(source, job, ".docx"), Contents(job)
    for name in package.parts(*(f"wordprocessingml.{kind}" for kind in _PARTS)):
        root = package.edit(name)
        contents.add(map(WordParagraph, root.iter(_name("p", root))), package.job_in(name))
        read_drawings(package, name, contents)
        _set_language(root, job)
    output.write(translate_with_figures(package, contents))


def _set_language(root: etree._Element, job: Job) -> None:
    """Otherwise the spelling checker underlines every word."""
    value = _name("val", root)
    for node in root.iter(_name("lang", root)):
        if closeness(node.get(value, ""), job.source_lang):
            node.set(value, job.target_lang)


def _name(local_name: str, root: etree._Element) -> str:
    """Strict and transitional documents use the same names in different namespaces."""
    return etree.QName(etree.QName(root).namespace, local_name).text
