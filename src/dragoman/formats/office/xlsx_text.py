"""Excel's two kinds of text with markup: the string of a cell or a comment, and the header or footer of a page."""

import re
from collections.abc import Iterator

from lxml import etree

from dragoman.content import Pieces
from dragoman.content.serialiser import spell
from dragoman.formats.markup_unit import MarkupUnit
from dragoman.formats.office.ooxml_runs import XML_SPACE, RunParagraph
from dragoman.formats.office.runs import Atom
from dragoman.safe_xml import add_child, local_name

_ESCAPE = re.compile("_x(?![dD][89a-fA-F])([0-9a-fA-F]{4})_")
_TO_ESCAPE = re.compile("[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x(?![dD][89a-fA-F])[0-9a-fA-F]{4}_)")
_CODE = re.compile(r'(&(?:"[^"]*"|K[\w+-]{6}|\d+|P[+-]\d+|.))')
_SECTIONS = ("&L", "&C", "&R")
_FIELDS = "PNDTFAZG"


class CellText(RunParagraph):
    @property
    def before(self) -> str:
        return self._plain(self.unit.pieces)

    @property
    def after(self) -> str:
        return self._plain(self.unit.translation)

    def _plain(self, passage: Pieces) -> str:
        return spell(passage, lambda tag: "".join(atom.text or "" for atom in self.unit.markup[tag].atoms), str)

    def _text_of(self, node: etree._Element) -> str | None:
        return unescape(node.text or "") if local_name(node) == "t" else None

    def _fill(self, run: etree._Element, text: str) -> None:
        node = add_child(run, "t")
        node.text = escape(text)
        node.set(XML_SPACE, "preserve")

    def _add_text(self, parent: etree._Element, style: etree._Element | None, text: str) -> None:
        if style is None and len(self.unit.translation) == 1:
            self._fill(parent, text)
        else:
            super()._add_text(parent, style, text)

    def _add_atom(self, parent: etree._Element, atom: Atom) -> None:
        if atom.text is None:
            super()._add_atom(parent, atom)
        else:
            self._add_text(parent, atom.style, atom.text)


class PageHeader:
    """Such as `&LBudget&RPage &P of &N`. Its sections are lines to the translator."""

    def __init__(self, node: etree._Element) -> None:
        self.node = node
        self.unit = MarkupUnit[str]()
        self._sections: list[str] = []  # what each line end stands for
        for position, piece in enumerate(_CODE.split(node.text or "")):
            if position % 2 == 0 or piece == "&&":
                self._sections += "\n" * piece.count("\n")
                self.unit.add_text(piece.replace("&&", "&"))
            elif piece in _SECTIONS:
                self._sections.append(piece)
                self.unit.add_text("\n")
            else:
                self.unit.add_tag("word" if piece[1] in _FIELDS else "mark", piece)

    @property
    def after(self) -> str:
        def pieces() -> Iterator[str]:
            previous = ""
            for item in self.unit.translation:
                piece = item.replace("&", "&&") if isinstance(item, str) else self.unit.markup[item]
                # A digit would go on with the size or the page number before it.
                goes_on = re.fullmatch(r"&\d+|&P[+-]\d+", previous) and piece[:1].isdigit()
                yield " " + piece if goes_on else piece
                previous = piece

        sections = iter(self._sections)
        return re.sub("\n", lambda _: next(sections, " "), "".join(pieces()))

    def write(self) -> None:
        self.node.text = self.after


def unescape(text: str) -> str:
    """Excel spells a character that XML cannot hold as _x000D_."""
    return _ESCAPE.sub(lambda found: chr(int(found[1], 16)), text)


def escape(text: str) -> str:
    return _TO_ESCAPE.sub(lambda found: f"_x{ord(found[0]):04X}_", text)
