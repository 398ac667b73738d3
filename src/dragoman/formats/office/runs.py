"""A paragraph of an office document as one passage, and its runs built anew from the translation.

Every such program cuts text into runs wherever it likes. Here neighbours that look the same are merged, the plainest
look needs no tag, and each other look is a pair. A format says how its runs are read and written.
"""

from abc import ABC, abstractmethod
from collections import Counter
from dataclasses import dataclass, field
from itertools import groupby
from typing import Any

from lxml import etree

from dragoman.formats.markup_unit import MarkupUnit
from dragoman.formats.note_marks import is_note
from dragoman.safe_xml import local_name

Look = frozenset[str]
"""The properties that a reader can see. Equal for runs that look the same."""


@dataclass(frozen=True)
class Atom:
    """A piece of text, or an element that is none, with the style of the run that holds it."""

    node: etree._Element
    text: str | None = None
    in_run: bool = False
    style: Any = None
    look: Look = frozenset()
    is_raised: bool = False

    @property
    def name(self) -> str:
        return local_name(self.node)


@dataclass(frozen=True)
class RunMarkup:
    """Atoms to put back. An opening tag also sets the style of the words inside, and perhaps their parent."""

    atoms: list[Atom] = field(default_factory=list)
    style: Any = None
    parent: etree._Element | None = None


def qualified(node: etree._Element, name: str) -> str:
    """The name in the node's own namespace, which differs between strict and transitional documents."""
    return str(node.tag[: node.tag.rfind("}") + 1] + name)


class Paragraph(ABC):
    def __init__(self, node: etree._Element) -> None:
        self.node = node
        self.unit = MarkupUnit[RunMarkup]()
        atoms = self._read_initial(self._atoms_of(node))
        self._plainest = _plainest(atoms)
        self._read(atoms)

    def write(self) -> None:
        self._empty(self.node)
        scopes = [(self.node, self._plainest.style if self._plainest else None)]
        for item in self.unit.translation:
            parent, style = scopes[-1]
            if isinstance(item, str):
                self._add_text(parent, style, item)
                continue
            markup = self.unit.markup[item]
            # Atoms are moved, not copied, so the paragraphs of a text box can be written before or after this one.
            for atom in markup.atoms:
                self._add_atom(parent, atom)
            if markup.parent is not None:
                self._empty(markup.parent)
            if item.kind == "open":
                scopes.append((parent if markup.parent is None else markup.parent, markup.style))
            elif item.kind == "close":
                scopes.pop()

    @abstractmethod
    def _atoms_of(self, parent: etree._Element) -> list[Atom]: ...

    @abstractmethod
    def _read_object(self, atoms: list[Atom], start: int, links: bool) -> int:
        """Read what is no text, from `start`, and say where it ends. `links` is false inside a link."""

    @abstractmethod
    def _empty(self, parent: etree._Element) -> None: ...

    @abstractmethod
    def _add_text(self, parent: etree._Element, style: Any, text: str) -> None: ...

    @abstractmethod
    def _add_atom(self, parent: etree._Element, atom: Atom) -> None: ...

    def _read_initial(self, atoms: list[Atom]) -> list[Atom]:
        """Reads a drop cap, where the format has one, and returns the atoms that follow it."""
        return atoms

    def _read(self, atoms: list[Atom], links: bool = True) -> None:
        plainest = _plainest(atoms)
        position = 0
        while position < len(atoms):
            end = position + 1
            if atoms[position].text is None:
                end = self._read_object(atoms, position, links)
            else:
                while end < len(atoms) and atoms[end].text is not None:
                    end += 1
                self._read_text(atoms[position:end], plainest.look if plainest else frozenset())
            position = end

    def _read_text(self, atoms: list[Atom], plain: Look) -> None:
        for look, group in groupby((atom for atom in atoms if atom.text), lambda atom: atom.look):
            alike = list(group)
            text = "".join(atom.text or "" for atom in alike)
            if look != plain and self._is_note(alike):
                self.unit.add_note(RunMarkup(alike))
            elif look == plain or text == " ":
                self.unit.add_text(text)
            else:
                self.unit.open(RunMarkup(style=alike[0].style))
                self.unit.add_text(text)
                self.unit.close(RunMarkup())

    def _is_note(self, atoms: list[Atom], linked: bool = False) -> bool:
        texts = [atom for atom in atoms if atom.text]
        label = "".join(atom.text or "" for atom in texts)
        return bool(texts) and all(atom.is_raised for atom in texts) and is_note(label, self.unit.ending, linked=linked)

    def _read_pair(self, before: list[Atom], inside: list[Atom], after: list[Atom], parent: etree._Element) -> None:
        plainest = _plainest(inside)
        self.unit.open(RunMarkup(before, plainest.style if plainest else None, parent))
        self._read(inside, links=False)
        self.unit.close(RunMarkup(after))


def _plainest(atoms: list[Atom]) -> Atom | None:
    """The style that needs no tags: of those that have letters, the one with fewest properties, then with most text."""
    letters: Counter[Look] = Counter()
    example: dict[Look, Atom] = {}
    for atom in atoms:
        if atom.text:
            letters[atom.look] += sum(map(str.isalpha, atom.text))
            example.setdefault(atom.look, atom)
    return example[min(example, key=lambda look: (not letters[look], len(look), -letters[look]))] if example else None
