"""HTML pages and fragments."""

import re
from collections.abc import Sequence
from typing import BinaryIO

from dragoman.documents import html_tree
from dragoman.documents.html_attributes import set_attribute
from dragoman.documents.html_page import Page
from dragoman.documents.html_tree import Element
from dragoman.documents.job import Job
from dragoman.documents.text_file import TextFile
from dragoman.languages import closeness


def translate(source: BinaryIO, output: BinaryIO, job: Job) -> None:
    output.write(translate_pages([TextFile.read(source, job)], job)[0])


def translate_pages(files: Sequence[TextFile], job: Job, fragment: bool = False) -> list[bytes]:
    """Several at once, so that many small fragments share their batches."""
    pages = [Page(html_tree.parse(file.text, job, fragment=fragment), job) for file in files]
    job.translate([unit for page in pages for unit in page.units])
    return [write_page(page, file, job) for file, page in zip(files, pages, strict=True)]


def write_page(page: Page, file: TextFile, job: Job) -> bytes:
    _update_declarations(page.root, job, translating=True)
    return file.encode(page.write())


def _update_declarations(element: Element, job: Job, translating: bool) -> None:
    """Make the page name its new encoding and language."""
    attributes = {name: value or "" for name, value in element.attributes.items()}
    translating = element.translates(translating)
    if element.start.startswith("<?xml"):
        element.start = re.sub(r"""(?i)(encoding\s*=\s*["'])(?!utf-8)[\w.:-]+""", r"\1utf-8", element.start)
    if element.name == "meta" and attributes.get("charset", "utf-8").lower() != "utf-8":
        set_attribute(element, "charset", "utf-8")
    if element.name == "meta" and attributes.get("http-equiv", "").lower() == "content-type":
        element.start = re.sub(r"(?i)(charset\s*=\s*)(?!utf-8)[\w.:-]+", r"\1utf-8", element.start)
    for name in ("lang", "xml:lang"):
        if translating and name in attributes and closeness(attributes[name], job.source_lang):
            set_attribute(element, name, job.target_lang)
    for child in element.children:
        if isinstance(child, Element):
            _update_declarations(child, job, translating)
