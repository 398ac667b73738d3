"""What a Word paragraph holds besides plain runs: links, notes, and fields, which Word cuts anywhere it likes."""

import re

from lxml import etree

from dragoman.formats.office.ooxml_runs import XML_SPACE, RunParagraph
from dragoman.formats.office.runs import Atom, RunMarkup
from dragoman.safe_xml import add_child, local_name

_CONTAINERS = ("hyperlink", "ins", "moveTo", "smartTag", "customXml", "sdt", "dir", "bdo")
_WORDS = ("fldSimple", "sym", "object", "ruby", "oMath", "oMathPara", "pgNum")
_LINKS = ("hyperlink", "fldSimple")
_NOTES = ("footnoteReference", "endnoteReference")
_CHARACTERS = {"tab": "\n", "noBreakHyphen": "\u2011"}


class WordParagraph(RunParagraph):
    def _text_of(self, node: etree._Element) -> str | None:
        if (name := local_name(node)) == "t":
            return (node.text or "").replace("\n", " ").replace("\r", " ")
        return _CHARACTERS.get(name)

    def _fill(self, run: etree._Element, text: str) -> None:
        for piece in filter(None, re.split("(\n)", text)):
            if piece == "\n":
                add_child(run, "tab")
            else:
                node = add_child(run, "t")
                node.text = piece
                node.set(XML_SPACE, "preserve")

    def _read_object(self, atoms: list[Atom], start: int, links: bool) -> int:
        if _field_step(atom := atoms[start]) == "begin":
            return self._read_field(atoms, start, links)
        parent = atom.node.find("{*}sdtContent") if atom.name == "sdt" else atom.node
        is_link = atom.name == "fldSimple" and _is_link(_attribute(atom, "instr"))
        if atom.name in ("br", "cr", "ptab"):
            self.unit.add_break(RunMarkup([atom]))
        elif atom.name in _NOTES or (atom.name in _LINKS and self._is_note(self._atoms_of(atom.node), linked=True)):
            self.unit.add_note(RunMarkup([atom]))
        elif (atom.name in _CONTAINERS or is_link) and parent is not None:
            self._read_pair([atom], self._atoms_of(parent), [], parent)
        else:
            in_line = atom.name in _WORDS or atom.node.find("{*}inline") is not None
            self.unit.add_tag("word" if in_line else "mark", RunMarkup([atom]))
        return start + 1

    def _read_field(self, atoms: list[Atom], start: int, links: bool) -> int:
        """A link's words are translated. Other fields, such as page numbers, are Word's to fill."""
        middle, end = _split_field(atoms, start)
        instruction = "".join(atom.node.text or "" for atom in atoms[start:middle] if atom.name == "instrText")
        if end is None:  # It goes on for paragraphs, as a table of contents does.
            self.unit.add_tag("mark", RunMarkup(atoms[start:middle]))
            return middle
        if middle == end:  # It shows nothing, as an entry for the index does.
            self.unit.add_tag("mark", RunMarkup(atoms[start:end]))
        elif self._is_note(atoms[middle:end], linked=True):
            self.unit.add_note(RunMarkup(atoms[start:end]))
        elif links and _is_link(instruction):
            self._read_pair(atoms[start:middle], atoms[middle : end - 1], [atoms[end - 1]], None)
        else:
            self.unit.add_tag("word", RunMarkup(atoms[start:end]))
        return end


def _is_link(instruction: str) -> bool:
    return instruction.strip().upper().startswith("HYPERLINK")


def _attribute(atom: Atom, name: str) -> str:
    return atom.node.get(etree.QName(etree.QName(atom.node).namespace, name).text, "")


def _field_step(atom: Atom) -> str:
    """One of "begin", "separate" and "end", or empty for anything but a field's boundary."""
    return _attribute(atom, "fldCharType") if atom.name == "fldChar" else ""


def _split_field(atoms: list[Atom], start: int) -> tuple[int, int | None]:
    """Where the instruction of the field at `start` stops, and where the field does, if in this paragraph."""
    depth, instruction_end = 0, None
    for position in range(start, len(atoms)):
        step = _field_step(atoms[position])
        depth += (step == "begin") - (step == "end")
        if step == "separate" and depth == 1:
            instruction_end = position + 1
        if depth == 0:
            return instruction_end or position + 1, position + 1
    return instruction_end or len(atoms), None
