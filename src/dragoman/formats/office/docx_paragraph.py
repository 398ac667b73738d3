"""What a Word paragraph holds besides plain runs: links, notes, and fields, which Word cuts anywhere it likes."""

import re
from collections.abc import Container
from copy import deepcopy

from lxml import etree

from dragoman.formats.initials import DROP_CAP, INITIAL
from dragoman.formats.office.ooxml_runs import XML_SPACE, RunParagraph
from dragoman.formats.office.runs import Atom, RunMarkup, qualified
from dragoman.safe_xml import add_child, local_name

_CONTAINERS = ("hyperlink", "ins", "moveTo", "smartTag", "customXml", "sdt", "dir", "bdo")
_WORDS = ("fldSimple", "sym", "object", "ruby", "oMath", "oMathPara", "pgNum")
_LINKS = ("hyperlink", "fldSimple")
_NOTES = ("footnoteReference", "endnoteReference")
_CHARACTERS = {"tab": "\n", "noBreakHyphen": "\u2011"}
_USUAL_SIZE = 22  # half-points
_INITIAL_SCALE = 1.5  # A first letter that is so much larger than the next is an initial.


class WordParagraph(RunParagraph):
    def __init__(
        self, node: etree._Element, controls: Container[etree._Element] = (), drop_cap: etree._Element | None = None
    ) -> None:
        """`controls` are the contents that are translated by themselves. A `drop_cap` is the paragraph before it."""
        self._controls, self._drop_cap = controls, drop_cap
        super().__init__(node)

    def write(self) -> None:
        super().write()
        if self._drop_cap is not None and not text_in(self._drop_cap):
            self._drop_cap.getparent().remove(self._drop_cap)

    def _read_initial(self, atoms: list[Atom]) -> list[Atom]:
        if self._drop_cap is not None:
            framed = self._atoms_of(self._drop_cap)
            objects, style = [it for it in framed if it.text is None], next(it.style for it in framed if it.text)
            self._add_initial("".join(atom.text or "" for atom in framed), RunMarkup(objects, style, self._drop_cap))
            return atoms
        start = next((at for at, atom in enumerate(atoms) if atom.text or not atom.name.startswith("bookmark")), 0)
        if len(atoms) < start + 2 or not _is_large_initial(atoms[start], atoms[start + 1]):
            return atoms
        self._read(atoms[:start])
        self._add_initial(atoms[start].text or "", RunMarkup(style=atoms[start].style))
        return atoms[start + 1 :]

    def _add_initial(self, text: str, markup: RunMarkup) -> None:
        """Of a whole word in a drop cap's frame, only the first letter will stay there."""
        end = initial.end() if (initial := INITIAL.match(text)) else len(text)
        self.unit.open(markup, is_initial=True)
        self.unit.add_text(text[:end])
        self.unit.close(RunMarkup())
        self.unit.add_text(text[end:])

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
        is_link = atom.name == "fldSimple" and _is_link(attribute(atom.node, "instr"))
        if atom.name in ("br", "cr", "ptab"):
            self.unit.add_break(RunMarkup([atom]))
        elif atom.name in _NOTES or (atom.name in _LINKS and self._is_note(self._atoms_of(atom.node), linked=True)):
            self.unit.add_note(RunMarkup([atom]))
        elif parent in self._controls:
            self.unit.add_tag("word", RunMarkup([atom]))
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


def attribute(node: etree._Element, name: str) -> str:
    """The value of an attribute in the element's own namespace, or an empty string."""
    return node.get(qualified(node, name), "")


def drop_caps_of(root: etree._Element) -> dict[etree._Element, etree._Element]:
    """For each paragraph that has a drop cap, the framed paragraph before it, in which Word keeps that letter."""
    frames = (node for node in root.iter("{*}framePr") if attribute(node, "dropCap") in ("drop", "margin"))
    framed = {node for frame in frames if (node := frame.getparent().getparent()).findtext("{*}r/{*}t")}
    following = {next(node.itersiblings(node.tag, "{*}tbl", "{*}sdt"), None): node for node in framed}
    return {
        rest: cap for rest, cap in following.items() if rest is not None and rest.tag == cap.tag and rest not in framed
    }


def text_in(content: etree._Element) -> str:
    """The words of a control or a paragraph, with a line feed for each break and between paragraphs."""
    nodes = content.iter("{*}t", "{*}br", "{*}cr", "{*}p")
    return "".join((node.text or "") if local_name(node) == "t" else "\n" for node in nodes).removeprefix("\n")


def show_text(content: etree._Element, text: str) -> None:
    """Puts a text in the place of a control's own, in the look of its first run."""
    for paragraph in content.findall(".//{*}p")[1:]:
        paragraph.getparent().remove(paragraph)
    runs = [run for run in content.iter("{*}r") if text_in(run) or run.find("{*}br") is not None]
    new = add_child(next(content.iter("{*}p"), content), "r")
    for run in runs[:1]:
        new.extend(map(deepcopy, run.iterfind("{*}rPr")))
        run.addprevious(new)
    for run in runs:
        run.getparent().remove(run)
    for number, line in enumerate(text.splitlines()):
        if number:
            add_child(new, "br")
        add_child(new, "t").text = line
        new[-1].set(XML_SPACE, "preserve")


def _is_link(instruction: str) -> bool:
    return instruction.strip().upper().startswith("HYPERLINK")


def _is_large_initial(first: Atom, second: Atom) -> bool:
    if first.style is None or not second.text or first.look == second.look or not INITIAL.fullmatch(first.text or ""):
        return False
    is_named = any(DROP_CAP.search(attribute(node, "val")) for node in first.style.iterfind("{*}rStyle"))
    return is_named or _size_of(first, 0) >= _INITIAL_SCALE * _size_of(second, _USUAL_SIZE)


def _size_of(atom: Atom, default: int) -> int:
    sizes = (attribute(node, "val") for node in (() if atom.style is None else atom.style.iterfind("{*}sz")))
    return next((int(size) for size in sizes if re.fullmatch("[0-9]{1,9}", size)), default)


def _field_step(atom: Atom) -> str:
    """One of "begin", "separate" and "end", or empty for anything but a field's boundary."""
    return attribute(atom.node, "fldCharType") if atom.name == "fldChar" else ""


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
