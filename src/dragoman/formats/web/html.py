"""HTML pages and fragments.

Text is translated, with `alt`, `title`, `placeholder`, `aria-label`, the labels of buttons and options, and the
description and titles in `meta`. The content of `script`, `style`, `code`, `pre`, `kbd`, `samp`, `var`, `tt`,
`textarea`, `iframe`, `svg` and `math` stays. So does an element with `translate="no"` or the class `notranslate`,
except where `translate="yes"` is set inside it. `lang` and `dir` are set for the target language. Omitted end tags are
accepted, but a tag or comment that never ends is an error.
"""

import re
from typing import BinaryIO

from dragoman.formats.document import Document
from dragoman.formats.options import Options
from dragoman.formats.text_file import TextFile
from dragoman.formats.web import html_tree
from dragoman.formats.web.html_attributes import set_attribute
from dragoman.formats.web.html_language import set_language
from dragoman.formats.web.html_page import Page
from dragoman.formats.web.html_tree import Element


def read(source: BinaryIO, options: Options) -> Document:
    return read_page(TextFile.read(source, options), options)


def read_page(file: TextFile, options: Options, fragment: bool = False) -> Document:
    """A `fragment` may stop anywhere, where a page that stops inside a tag is refused."""
    page = Page(html_tree.parse(file.text, options, fragment=fragment), options)
    return Document(lambda: write_page(page, file, options), page.units)


def write_page(page: Page, file: TextFile, options: Options) -> bytes:
    _declare_encoding(page.root)
    set_language(page.root, options)
    return file.encode(page.write())


def _declare_encoding(element: Element) -> None:
    """Make the page name its new encoding."""
    if element.start.startswith("<?xml"):
        element.start = re.sub(r"""(?i)(encoding\s*=\s*["'])(?!utf-8)[\w.:-]+""", r"\1utf-8", element.start)
    if element.name == "meta" and (element.attributes.get("charset") or "utf-8").lower() != "utf-8":
        set_attribute(element, "charset", "utf-8")
    if element.name == "meta" and (element.attributes.get("http-equiv") or "").lower() == "content-type":
        element.start = re.sub(r"(?i)(charset\s*=\s*)(?!utf-8)[\w.:-]+", r"\1utf-8", element.start)
    for child in element.children:
        if isinstance(child, Element):
            _declare_encoding(child)
