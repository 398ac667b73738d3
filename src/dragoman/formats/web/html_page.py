"""The passages of an HTML tree, and the tree written out with their translations."""

import html
import re
from collections.abc import Iterator
from itertools import groupby
from typing import Any

from dragoman.content import Code
from dragoman.content.serialiser import spell
from dragoman.formats.initials import DROP_CAP
from dragoman.formats.limits import check_passage
from dragoman.formats.markup_unit import MarkupUnit
from dragoman.formats.note_marks import is_note
from dragoman.formats.options import Options
from dragoman.formats.pieces import text_of
from dragoman.formats.web.html_attributes import readable_attributes, set_attribute
from dragoman.formats.web.html_tree import BLOCKS, UNTOUCHED, Element, Text, source_of, without_tags

Node = Element | Text
Markup = tuple[str, Element]
"""An element, and the part of it that a tag stands for: "start", "end" or "whole"."""

_SEEN_AS_WORDS = {"img", "input", "embed", *UNTOUCHED} - {"script", "style"}
_CALLED_NOTE = re.compile("noteref|footnote-ref")
_CONTROLS = ("a", "button", "label")
_ANNOTATIONS = ("rt", "rp", "rtc")


class Page:
    def __init__(self, root: Element, options: Options) -> None:
        self.root = root
        self._attributes = list(_attributes(root, True))
        self._runs: list[tuple[list[Node], MarkupUnit[Markup]]] = []
        self._read_block(root, True)
        for nodes, unit in self._runs:
            check_passage(unit, nodes[0].line, options)

    @property
    def units(self) -> list[MarkupUnit[Any]]:
        return [*(unit for _, unit in self._runs), *(unit for _, _, unit in self._attributes)]

    def write(self) -> str:
        for element, name, attribute in self._attributes:
            if attribute.changed:
                set_attribute(element, name, text_of(attribute.translation))
        # Inner runs come last, and must be written before the run that holds them whole.
        for run, unit in reversed(self._runs):
            if unit.changed:
                _replace(run, unit)
        return source_of(self.root)

    def _read_block(self, parent: Element, translating: bool) -> None:
        """Each run of text and inline elements between two blocks is one passage."""
        for inline, group in groupby(parent.children, lambda node: translating and _is_inline(node)):
            nodes = list(group)
            if inline and not _is_menu(nodes):
                unit = MarkupUnit[Markup](flowing=True, text_of_word=lambda markup: without_tags(source_of(markup[1])))
                self._runs.append((nodes, unit))
                self._read_inline(nodes, unit)
                continue
            for node in nodes:
                if isinstance(node, Element) and node.name not in UNTOUCHED:
                    self._read_block(node, node.translates(translating))

    def _read_inline(self, nodes: list[Node], unit: MarkupUnit[Markup]) -> None:
        for node in nodes:
            if isinstance(node, Text):
                unit.add_text(html.unescape(node.raw))
            elif node.name == "br":
                unit.add_break(("whole", node))
            elif node.name in _SEEN_AS_WORDS:
                unit.add_tag("word", ("whole", node))
            elif node.name in UNTOUCHED or not node.children:
                unit.add_tag("mark", ("whole", node))
            elif _is_note(node, unit):
                unit.add_note(("whole", node))
            elif not node.translates(True):
                unit.add_tag("word", ("whole", node))
                self._read_block(node, False)
            elif node.name == "ruby" and node.end:
                self._read_ruby(node, unit)
            else:
                unit.open(("start", node), node.name, is_initial=bool(DROP_CAP.search(node.start)))
                self._read_inline(node.children, unit)
                if node.end:
                    unit.close(("end", node), node.name)

    def _read_ruby(self, ruby: Element, unit: MarkupUnit[Markup]) -> None:
        """Only the base is part of the sentence. Annotations are passages of their own, and no word may part them."""
        unit.open(("start", ruby), ruby.name)
        annotations: list[Node] = []
        for node in ruby.children:
            if isinstance(node, Element) and node.name in _ANNOTATIONS:
                self._read_block(node, node.translates(True))
                annotations.append(node)
            elif annotations and isinstance(node, Text) and node.raw.isspace():
                annotations.append(node)
            else:
                if annotations:
                    unit.add_tag("mark", ("whole", Element("", children=annotations)))
                annotations = []
                self._read_inline([node], unit)
        unit.close(("whole", Element("", children=annotations, end=ruby.end)), ruby.name)


def _replace(run: list[Node], unit: MarkupUnit[Markup]) -> None:
    """Leave the whole translation in the first node of the run, and nothing in the others."""

    def markup_of(tag: Code) -> str:
        part, element = unit.markup[tag]
        return source_of(element) if part == "whole" else getattr(element, part)

    spelt = spell(unit.translation, markup_of, lambda text: html.escape(text, quote=False))
    for node in run:
        if isinstance(node, Text):
            node.raw = spelt
        else:
            node.start, node.children, node.end = spelt, [], ""
        spelt = ""


def _attributes(element: Element, inherited: bool) -> Iterator[tuple[Element, str, MarkupUnit[None]]]:
    translating = element.translates(inherited)
    if translating:
        for name in readable_attributes(element):
            yield element, name, MarkupUnit(element.attributes[name] or "", flowing=True)
    if element.name not in UNTOUCHED:
        for child in element.children:
            if isinstance(child, Element):
                yield from _attributes(child, translating)


def _is_note(element: Element, unit: MarkupUnit[Markup]) -> bool:
    """A superscript that refers to a note, with or without a link, or a link to a note that only a style raises."""
    names, node = {element.name}, element
    while len(node.children) == 1 and isinstance(only := node.children[0], Element):
        names.add((node := only).name)
    if not element.end or names.isdisjoint(("sup", "a")):
        return False
    source, before = source_of(element), unit.ending
    label = html.unescape(re.sub(r"<[^<>]*>", "", source))
    if "sup" not in names and not ("#" in source and (before[-1:].strip() or _CALLED_NOTE.search(source))):
        return False
    return is_note(label, before, linked=bool(re.search(r"(?i)<a\s", source)))


def _is_inline(node: Node) -> bool:
    if isinstance(node, Text):
        return True
    # Moved as a word, an element with no end tag would swallow the text that came to stand behind it.
    swallows = bool(node.children) and not node.end and not node.translates(True)
    return not (node.name in BLOCKS or node.holds_blocks or swallows)


def _is_menu(nodes: list[Node]) -> bool:
    """Links, buttons or custom elements with no words between them are separate labels, not one sentence."""
    return all(
        not any(character.isalpha() for character in html.unescape(node.raw))
        if isinstance(node, Text)
        else node.name in _CONTROLS or "-" in node.name or not node.children
        for node in nodes
    )
