"""HTML inside Markdown, where it may hold the stand-ins of template tags."""

from collections.abc import Iterator

from dragoman.formats.options import Options
from dragoman.formats.web import html_tree
from dragoman.formats.web.html_page import Page
from dragoman.formats.web.html_tree import Element, Text
from dragoman.formats.web.markdown_templates import STAND_IN, TemplateTags


def read_html(text: str, options: Options, tags: TemplateTags, first_line: int = 1) -> Page:
    """A piece of masked HTML. A stand-in is a code in its sentence, and an attribute that has one is left alone."""
    root = html_tree.parse(text, options, first_line=first_line, fragment=True)
    if STAND_IN.search(text):
        _set_apart(root, tags)
    return Page(root, options)


def untouched_end(root: Element) -> str:
    """The end tag of a <div translate="no"> that is left open, as it may hold many blocks of Markdown."""
    element = root
    while element.children and isinstance(last := element.children[-1], Element) and not last.end:
        element = last
        if element.name in html_tree.BLOCKS - html_tree.VOID and not element.translates(True):
            return f"</{element.name}"
    return ""


def _set_apart(element: Element, tags: TemplateTags) -> None:
    element.attributes = {name: it for name, it in element.attributes.items() if not STAND_IN.search(it or "")}
    children: list[Element | Text] = []
    for child in element.children:
        if isinstance(child, Element):
            _set_apart(child, tags)
        children += [child] if isinstance(child, Element) else _split(child, tags)
    element.children = children


def _split(text: Text, tags: TemplateTags) -> Iterator[Element | Text]:
    """A tag that is a word is read as <var> is, and any other as a comment is."""
    for part in filter(None, STAND_IN.split(text.raw)):
        tag = tags.by_stand_in.get(part)
        yield Element(part, "var" if tag.kind == "word" else "", line=text.line) if tag else Text(part, text.line)
