"""The runs of Word, DrawingML and Excel, which are all an `r` that holds its properties in `rPr` and text in `t`."""

import re
from collections.abc import Iterator
from copy import deepcopy

from lxml import etree

from dragoman.formats.office.runs import Atom, Look, Paragraph, RunMarkup, qualified
from dragoman.safe_xml import add_child, local_name

XML_SPACE = "{http://www.w3.org/XML/1998/namespace}space"

# The program's own notes on spelling, hyphenation, pronunciation and layout, which would be wrong for the new words.
_STALE = ("proofErr", "lastRenderedPageBreak", "softHyphen", "rPh")
_PROPERTIES = ("pPr", "rPr", "smartTagPr", "customXmlPr", "endParaRPr", "phoneticPr")
_CLOSING_PROPERTIES = ("{*}endParaRPr", "{*}phoneticPr")
_INVISIBLE = ("lang", "altLang", "rtl", "cs", "noProof", "dirty", "err", "smtClean", "smtId", "bmk")
_RAISED = re.compile("(?i)superscript|note.?ref")


class RunParagraph(Paragraph):
    def write(self) -> None:
        super().write()
        self.node.extend(list(self.node.iterchildren(*_CLOSING_PROPERTIES)))

    def _text_of(self, node: etree._Element) -> str | None:
        """A tab parts columns, so the translator sees it as the end of a line."""
        return re.sub("[\r\n]", " ", node.text or "").replace("\t", "\n") if local_name(node) == "t" else None

    def _fill(self, run: etree._Element, text: str) -> None:
        add_child(run, "t").text = text.replace("\n", "\t")

    def _read_object(self, atoms: list[Atom], start: int, links: bool) -> int:
        """A line break, or else a field or an equation."""
        atom = atoms[start]
        if atom.name == "br":
            self.unit.add_break(RunMarkup([atom]))
        else:
            self.unit.add_tag("word" if atom.name else "mark", RunMarkup([atom]))
        return start + 1

    def _atoms_of(self, parent: etree._Element) -> list[Atom]:
        atoms = []
        run_tag = qualified(parent, "r")
        for node in _content_of(parent):
            if node.tag == run_tag:
                style = node.find("{*}rPr")
                shown = (frozenset(), False) if style is None else (_look(style), _is_raised(style))
                atoms += [Atom(child, self._text_of(child), True, style, *shown) for child in _content_of(node)]
            else:
                atoms.append(Atom(node, self._text_of(node)))
        return [atom for atom in atoms if atom.name not in _STALE]

    def _empty(self, parent: etree._Element) -> None:
        for node in _content_of(parent):
            parent.remove(node)

    def _add_text(self, parent: etree._Element, style: etree._Element | None, text: str) -> None:
        self._fill(_add_run(parent, style), text)

    def _add_atom(self, parent: etree._Element, atom: Atom) -> None:
        (_add_run(parent, atom.style) if atom.in_run else parent).append(atom.node)


def _content_of(parent: etree._Element) -> list[etree._Element]:
    return [node for node in parent if local_name(node) not in _PROPERTIES]


def _look(style: etree._Element) -> Look:
    def properties() -> Iterator[str]:
        yield from (f"{name}={value}" for name, value in style.items() if name not in _INVISIBLE)
        for node in style.iterdescendants(etree.Element):
            if local_name(node) not in _INVISIBLE or "typeface" in node.attrib:  # DrawingML's cs is a font.
                yield f"{node.tag}{sorted(node.items())}"

    return frozenset(properties())


def _is_raised(style: etree._Element) -> bool:
    """By its own properties, or by a character style such as FootnoteReference."""
    values = (value for node in style.iterchildren("{*}vertAlign", "{*}rStyle") for value in node.values())
    return bool(re.match("[1-9]", style.get("baseline", ""))) or any(map(_RAISED.search, values))


def _add_run(parent: etree._Element, style: etree._Element | None) -> etree._Element:
    run = add_child(parent, "r")
    if style is not None:
        run.append(copy := deepcopy(style))
        copy.attrib.pop("err", None)  # It would underline the new words as misspelt.
    return run
