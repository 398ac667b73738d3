"""An OpenDocument paragraph, whose text stands between its elements and whose runs are spans inside one another."""

import re
from collections.abc import Iterator, Mapping

from lxml import etree

from dragoman.formats.office.runs import Atom, Look, Paragraph, RunMarkup
from dragoman.safe_xml import local_name


def namespace(name: str) -> str:
    return f"{{urn:oasis:names:tc:opendocument:xmlns:{name}:1.0}}"


OFFICE, TEXT, TABLE, STYLE, FO = map(namespace, ("office", "text", "table", "style", "xsl-fo-compatible"))
MAX_SPACES = 1_000  # in one <text:s>; with more, a few bytes could stand for gigabytes, so it stays an element

Spans = tuple[etree._Element, ...]

_INVISIBLE = re.compile("rsid|language|country|script")
_WHITE_SPACE = re.compile(r"[ \t\r\n]+")
_CONTAINERS = (f"{TEXT}a", f"{TEXT}meta")
_SILENT = ("annotation", "ruby-text", "number")


def looks_of(root: etree._Element) -> dict[str, Look]:
    """By the name of each style of text that the part defines. Many differ only in the session that made them."""
    looks = {}
    for style in root.iterfind(f"*/{STYLE}style[@{STYLE}family='text']"):
        properties = [item for node in style.iterchildren(etree.Element) for item in node.items()]
        properties += [(name, value) for name, value in style.items() if name == f"{STYLE}parent-style-name"]
        if local_name(style.getparent()) == "automatic-styles":
            visible = (
                f"{name}={value}" for name, value in properties if not _INVISIBLE.search(name.rpartition("}")[2])
            )
            looks[style.get(f"{STYLE}name")] = frozenset(visible)
    return looks


class OpenParagraph(Paragraph):
    def __init__(self, node: etree._Element, looks: Mapping[str, Look]) -> None:
        self._looks = looks
        self._after_space = True  # where more white space would count for nothing
        super().__init__(node)

    def write(self) -> None:
        self._after_space = True
        super().write()

    def _atoms_of(self, parent: etree._Element) -> list[Atom]:
        self._after_space = parent is self.node
        return list(self._flatten(parent, (), frozenset()))

    def _flatten(self, parent: etree._Element, spans: Spans, look: Look) -> Iterator[Atom]:
        is_raised = any(re.search(r"text-position=(?:super|[1-9])", item) for item in look)

        def atom(node: etree._Element, text: str | None) -> Atom:
            return Atom(node, text, bool(spans), spans, look, is_raised)

        def words(text: str | None) -> Iterator[Atom]:
            text = _WHITE_SPACE.sub(" ", text or "")
            if text := text.removeprefix(" " * self._after_space):
                self._after_space = text.endswith(" ")
                yield atom(parent, text)

        yield from words(parent.text)
        for node in parent:
            if node.tag == f"{TEXT}span":
                names = [node.get(f"{TEXT}style-name", ""), *node.get(f"{TEXT}class-names", "").split()]
                own = (self._looks.get(name, {name}) for name in names if name)
                yield from self._flatten(node, (*spans, node), look.union(*own))
            elif node.tag != f"{TEXT}soft-page-break":  # It would be wrong for the new words.
                self._after_space = False
                yield atom(node, _characters(node))
            yield from words(node.tail)

    def _read_object(self, atoms: list[Atom], start: int, links: bool) -> int:
        atom = atoms[start]
        if atom.name == "line-break":
            self.unit.add_break(RunMarkup([atom]))
        elif atom.name in ("note", "note-ref"):
            self.unit.add_note(RunMarkup([atom]))
        elif atom.name == "content-control" and atom.node.find("{*}list-item") is not None:
            self.unit.add_tag("word", RunMarkup([atom]))
        elif atom.node.tag in _CONTAINERS or atom.name == "content-control":
            self._read_pair([atom], self._atoms_of(atom.node), [], atom.node)
        else:
            self.unit.add_tag("word" if _is_word(atom.node) else "mark", RunMarkup([atom]))
        return start + 1

    def _empty(self, parent: etree._Element) -> None:
        parent.text = None
        del parent[:]

    def _add_text(self, parent: etree._Element, style: Spans | None, text: str) -> None:
        parent = _add_spans(parent, style or ())
        for piece in filter(None, re.split("(\n| {2,}|^ )", text.replace("\t", "\n").replace("\r", " "))):
            if piece == "\n":
                etree.SubElement(parent, f"{TEXT}tab")
            elif piece.strip(" ") or (piece == " " and not self._after_space):
                _append(parent, piece)
            else:
                etree.SubElement(parent, f"{TEXT}s", {f"{TEXT}c": str(len(piece))} if len(piece) > 1 else {})
            self._after_space = piece.endswith(" ")

    def _add_atom(self, parent: etree._Element, atom: Atom) -> None:
        if atom.text is not None:
            self._add_text(parent, atom.style, atom.text)
            return
        atom.node.tail = None
        _add_spans(parent, atom.style).append(atom.node)
        self._after_space = self._after_space and not _is_word(atom.node)


def _characters(node: etree._Element) -> str | None:
    """A tab parts columns, so the translator sees it as the end of a line."""
    if node.tag == f"{TEXT}s" and re.fullmatch("[0-9]{1,9}", count := node.get(f"{TEXT}c", "1")):
        return " " * int(count) if int(count) <= MAX_SPACES else None
    return "\n" if node.tag == f"{TEXT}tab" else None


def _is_word(node: etree._Element) -> bool:
    """A field that shows something, or a picture that stands in the line."""
    if not local_name(node) or local_name(node) in _SILENT:
        return node.tag is etree.Entity
    if node.tag.startswith(TEXT):
        return bool(node.text or len(node))
    return node.get(f"{TEXT}anchor-type") == "as-char"


def _add_spans(parent: etree._Element, spans: Spans) -> etree._Element:
    for span in spans:
        parent = etree.SubElement(parent, span.tag, span.attrib)
    return parent


def _append(parent: etree._Element, text: str) -> None:
    if (last := next(reversed(parent), None)) is None:
        parent.text = (parent.text or "") + text
    else:
        last.tail = (last.tail or "") + text
