"""HTML pages and fragments."""

import re
from typing import BinaryIO

from dragoman.formats.document import Document
from dragoman.formats.options import Options
from dragoman.formats.text_file import TextFile
from dragoman.formats.web import html_tree
from dragoman.formats.web.html_attributes import set_attribute
from dragoman.formats.web.html_page import Page
from dragoman.formats.web.html_tree import Element
from dragoman.languages import closeness


def read(source: BinaryIO, options: Options) -> Document:
    return read_page(TextFile.read(source, options), options)


def read_page(file: TextFile, options: Options, fragment: bool = False) -> Document:
    """A `fragment` may stop anywhere, where a page that stops inside a tag is refused."""
    page = Page(html_tree.parse(file.text, options, fragment=fragment), options)
    return Document(lambda: write_page(page, file, options), page.units)


def write_page(page: Page, file: TextFile, options: Options) -> bytes:
    _update_declarations(page.root, options, translating=True)
    return file.encode(page.write())


def _update_declarations(element: Element, options: Options, translating: bool) -> None:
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
        if translating and name in attributes and closeness(attributes[name], options.source_lang):
            set_attribute(element, name, options.target_lang)
    for child in element.children:
        if isinstance(child, Element):
            _update_declarations(child, options, translating)
