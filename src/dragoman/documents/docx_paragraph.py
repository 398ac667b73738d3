"""A Word paragraph as one passage, and its runs built anew from the translation."""

import re
from collections import Counter
from copy import deepcopy
from dataclasses import dataclass, field
from itertools import groupby

from lxml import etree

from dragoman.documents.docx_atoms import Atom, atoms_of, content_of, split_field
from dragoman.documents.notes import is_note
from dragoman.documents.unit import Unit

_CONTAINERS = ("hyperlink", "ins", "moveTo", "smartTag", "customXml", "sdt", "dir", "bdo")
_WORDS = ("fldSimple", "sym", "object", "ruby", "oMath", "oMathPara", "pgNum")
_LINKS = ("hyperlink", "fldSimple")
_NOTES = ("footnoteReference", "endnoteReference")
_XML_SPACE = "{http://www.w3.org/XML/1998/namespace}space"


@dataclass(frozen=True)
class Markup:
    """Atoms to put back. An opening tag also sets the style of the words inside, and perhaps their parent."""

    atoms: list[Atom] = field(default_factory=list)
    style: etree._Element | None = None
    parent: etree._Element | None = None


class Paragraph:
    def __init__(self, node: etree._Element) -> None:
        self.node = node
        self.unit = Unit[Markup]()
        atoms = list(atoms_of(node))
        self._plainest = _plainest(atoms)
        self._read(atoms)

    def write(self) -> None:
        _empty(self.node)
        scopes = [(self.node, self._plainest.style if self._plainest else None)]
        for item in self.unit.target:
            parent, style = scopes[-1]
            if isinstance(item, str):
                _add_text(parent, style, item)
                continue
            markup = self.unit.markup[item]
            # Atoms are moved, not copied, so the paragraphs of a text box can be written before or after this one.
            for atom in markup.atoms:
                (_add_run(parent, atom.style) if atom.in_run else parent).append(atom.node)
            if markup.parent is not None:
                _empty(markup.parent)
            if item.kind == "open":
                scopes.append((parent if markup.parent is None else markup.parent, markup.style))
            elif item.kind == "close":
                scopes.pop()

    def _read(self, atoms: list[Atom], links: bool = True) -> None:
        plainest = _plainest(atoms)
        position = 0
        while position < len(atoms):
            end = position + 1
            if atoms[position].field_step == "begin":
                end = self._read_field(atoms, position, links)
            elif atoms[position].text is None:
                self._read_object(atoms[position])
            else:
                while end < len(atoms) and atoms[end].text is not None:
                    end += 1
                self._read_text(atoms[position:end], plainest.look if plainest else frozenset())
            position = end

    def _read_text(self, atoms: list[Atom], plain: frozenset[str]) -> None:
        for look, group in groupby((atom for atom in atoms if atom.text), lambda atom: atom.look):
            alike = list(group)
            text = "".join(atom.text or "" for atom in alike)
            if look != plain and self._is_note(alike):
                self.unit.add_note(Markup(alike))
            elif look == plain or text == " ":
                self.unit.add_text(text)
            else:
                self.unit.open(Markup(style=alike[0].style))
                self.unit.add_text(text)
                self.unit.close(Markup())

    def _read_field(self, atoms: list[Atom], start: int, links: bool) -> int:
        """A link's words are translated. Other fields, such as page numbers, are Word's to fill."""
        middle, end = split_field(atoms, start)
        instruction = "".join(atom.node.text or "" for atom in atoms[start:middle] if atom.name == "instrText")
        if end is None:  # It goes on for paragraphs, as a table of contents does.
            self.unit.add_tag("mark", Markup(atoms[start:middle]))
            return middle
        if middle == end:  # It shows nothing, as an entry for the index does.
            self.unit.add_tag("mark", Markup(atoms[start:end]))
        elif self._is_note(atoms[middle:end], linked=True):
            self.unit.add_note(Markup(atoms[start:end]))
        elif links and instruction.strip().upper().startswith("HYPERLINK"):
            self._read_pair(atoms[start:middle], atoms[middle : end - 1], [atoms[end - 1]], None)
        else:
            self.unit.add_tag("word", Markup(atoms[start:end]))
        return end

    def _read_object(self, atom: Atom) -> None:
        parent = atom.node.find("{*}sdtContent") if atom.name == "sdt" else atom.node
        is_link = atom.name == "fldSimple" and atom.attribute("instr").strip().upper().startswith("HYPERLINK")
        if atom.name in ("br", "cr", "ptab"):
            self.unit.add_break(Markup([atom]))
        elif atom.name in _NOTES or (atom.name in _LINKS and self._is_note(list(atoms_of(atom.node)), linked=True)):
            self.unit.add_note(Markup([atom]))
        elif (atom.name in _CONTAINERS or is_link) and parent is not None:
            self._read_pair([atom], list(atoms_of(parent)), [], parent)
        else:
            in_line = atom.name in _WORDS or atom.node.find("{*}inline") is not None
            self.unit.add_tag("word" if in_line else "mark", Markup([atom]))

    def _is_note(self, atoms: list[Atom], linked: bool = False) -> bool:
        texts = [atom for atom in atoms if atom.text]
        label = "".join(atom.text or "" for atom in texts)
        return bool(texts) and all(atom.is_raised for atom in texts) and is_note(label, self.unit.ending, linked=linked)

    def _read_pair(self, before: list[Atom], inside: list[Atom], after: list[Atom], parent: etree._Element) -> None:
        plainest = _plainest(inside)
        self.unit.open(Markup(before, plainest.style if plainest else None, parent))
        self._read(inside, links=False)
        self.unit.close(Markup(after))


def _plainest(atoms: list[Atom]) -> Atom | None:
    """The style that needs no tags: of those that have letters, the one with fewest properties, then with most text."""
    letters: Counter[frozenset[str]] = Counter()
    example: dict[frozenset[str], Atom] = {}
    for atom in atoms:
        if atom.text:
            letters[atom.look] += sum(map(str.isalpha, atom.text))
            example.setdefault(atom.look, atom)
    return example[min(example, key=lambda look: (not letters[look], len(look), -letters[look]))] if example else None


def _empty(parent: etree._Element) -> None:
    for node in content_of(parent):
        parent.remove(node)


def _add_text(parent: etree._Element, style: etree._Element | None, text: str) -> None:
    run = _add_run(parent, style)
    for piece in filter(None, re.split("(\n)", text)):
        if piece == "\n":
            _add(run, "tab")
        else:
            node = _add(run, "t")
            node.text = piece
            node.set(_XML_SPACE, "preserve")


def _add_run(parent: etree._Element, style: etree._Element | None) -> etree._Element:
    run = _add(parent, "r")
    if style is not None:
        run.append(deepcopy(style))
    return run


def _add(parent: etree._Element, name: str) -> etree._Element:
    return etree.SubElement(parent, etree.QName(etree.QName(parent).namespace, name))
