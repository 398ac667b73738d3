"""The content of a Word paragraph as a flat list, since Word cuts runs and fields anywhere it likes."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from lxml import etree

from dragoman.safe_xml import local_name

# Word's own notes on spelling, hyphenation and page layout, which would be wrong for the new words.
_STALE = ("proofErr", "lastRenderedPageBreak", "softHyphen")
_PROPERTIES = ("pPr", "rPr", "smartTagPr", "customXmlPr")
# A tab parts columns, so the translator sees it as the end of a line.
_CHARACTERS = {"tab": "\n", "noBreakHyphen": "\u2011"}
_RAISED = re.compile("(?i)superscript|note.?ref")
_INVISIBLE_STYLE = ("lang", "noProof")


@dataclass(frozen=True)
class Atom:
    """A child of a run, with that run's properties, or else a neighbour of runs."""

    node: etree._Element
    in_run: bool
    style: etree._Element | None = None

    @property
    def name(self) -> str:
        return local_name(self.node)

    @property
    def text(self) -> str | None:
        if self.name == "t":
            return (self.node.text or "").replace("\n", " ").replace("\r", " ")
        return _CHARACTERS.get(self.name)

    @property
    def look(self) -> frozenset[str]:
        """Equal for runs that look the same."""
        properties = [] if self.style is None else self.style.iterdescendants(etree.Element)
        return frozenset(
            f"{node.tag}{sorted(node.items())}" for node in properties if local_name(node) not in _INVISIBLE_STYLE
        )

    @property
    def is_raised(self) -> bool:
        """By its own properties, or by a character style such as FootnoteReference."""
        nodes = [] if self.style is None else self.style.iterchildren("{*}vertAlign", "{*}rStyle")
        return any(_RAISED.search(value) for node in nodes for value in node.values())

    @property
    def field_step(self) -> str:
        """One of "begin", "separate" and "end", or empty for anything but a field's boundary."""
        return self.attribute("fldCharType") if self.name == "fldChar" else ""

    def attribute(self, name: str) -> str:
        return self.node.get(etree.QName(etree.QName(self.node).namespace, name).text, "")


def atoms_of(parent: etree._Element) -> Iterator[Atom]:
    for node in content_of(parent):
        if node.tag == etree.QName(etree.QName(parent).namespace, "r").text:
            style = node.find("{*}rPr")
            yield from (Atom(child, True, style) for child in content_of(node) if local_name(child) not in _STALE)
        elif local_name(node) not in _STALE:
            yield Atom(node, False)


def content_of(parent: etree._Element) -> list[etree._Element]:
    return [node for node in parent if local_name(node) not in _PROPERTIES]


def split_field(atoms: list[Atom], start: int) -> tuple[int, int | None]:
    """Where the instruction of the field at `start` stops, and where the field does, if in this paragraph."""
    depth, instruction_end = 0, None
    for position in range(start, len(atoms)):
        step = atoms[position].field_step
        depth += (step == "begin") - (step == "end")
        if step == "separate" and depth == 1:
            instruction_end = position + 1
        if depth == 0:
            return instruction_end or position + 1, position + 1
    return instruction_end or len(atoms), None
