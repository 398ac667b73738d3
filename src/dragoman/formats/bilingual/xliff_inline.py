"""The text and inline codes of an XLIFF element as a message. Versions 1.2 and 2 name the same codes differently."""

from lxml import etree

from dragoman.formats.messages.codes import CodeTable
from dragoman.formats.messages.markup import Markup
from dragoman.formats.messages.message import About, Message, MessageStyle
from dragoman.formats.options import Options
from dragoman.safe_xml import local_name

XML = "{http://www.w3.org/XML/1998/namespace}"

_CONTAINERS = ("g", "pc", "mrk")
_SILENT_MARKS = ("x-sdl-location", "x-sdl-deleted")
# A span whose start and end are separate elements, by the name of its end and of its start.
_STARTS = {"ept": "bpt", "ex": "bx", "ec": "sc", "em": "sm"}


class XliffText:
    """An element's text as a message's string. A translation of that can be written over a copy of the element."""

    def __init__(self, node: etree._Element) -> None:
        self.node = node
        self._codes = CodeTable("".join(node.itertext()))
        self._elements: dict[int, etree._Element] = {}  # by the key of the code that stands for each
        self._containers: set[etree._Element] = set()  # those whose text is translated
        self.string = self._read(node)

    def message(self, line: int, options: Options, about: About) -> Message:
        style = MessageStyle(flowing=inherited(self.node, f"{XML}space") != "preserve")
        return Message(self.string, style, self._codes, line, options, about=about)

    def write(self, translation: str) -> None:
        if translation == self.string:
            return
        parents = [_emptied(self.node)]
        for piece in self._codes.split(translation):
            if isinstance(piece, str):
                _append_text(parents[-1], piece)
            elif (node := self._elements[piece.key]) in self._containers and piece.kind == "close":
                del parents[max(len(parents) - 1, 1) :]
            else:
                node.tail = None
                parents[-1].append(node)
                if node in self._containers:
                    parents.append(_emptied(node))

    def _read(self, parent: etree._Element) -> str:
        pieces = [parent.text or ""]
        for node in parent:
            name = local_name(node)
            if name in _CONTAINERS and node.get("translate") != "no" and not _is_closed(node):
                self._containers.add(node)
                pair = str(len(self._codes))
                pieces += [self._add(node, Markup("open", name=pair)), self._read(node)]
                pieces.append(self._add(node, Markup("close", name=pair)))
            else:
                pieces.append(self._add(node, _code_of(node, name)))
            pieces.append(node.tail or "")
        return "".join(pieces)

    def _add(self, node: etree._Element, code: Markup) -> str:
        self._elements[code.key] = node
        return self._codes.add(code)


def inherited(node: etree._Element, attribute: str) -> str | None:
    return next((value for holder in (node, *node.iterancestors()) if (value := holder.get(attribute))), None)


def _is_closed(node: etree._Element) -> bool:
    return node.get("mtype") in ("protected", *_SILENT_MARKS)


def _code_of(node: etree._Element, name: str) -> Markup:
    if name in _STARTS.values():
        return Markup("open", name=f"{name} {node.get('rid') or node.get('id')}")
    if name in _STARTS:
        return Markup("close", name=f"{_STARTS[name]} {node.get('startRef') or node.get('rid') or node.get('id')}")
    if name == "it" or node.tag in (etree.Comment, etree.PI) or node.get("mtype") in _SILENT_MARKS:
        return Markup("mark")
    if name and (node.get("ctype") == "lb" or node.get("subType") == "xlf:lb"):
        return Markup("mark", role="break")
    return Markup("word")


def _emptied(node: etree._Element) -> etree._Element:
    node.text = None
    del node[:]
    return node


def _append_text(parent: etree._Element, text: str) -> None:
    if text and len(parent):
        parent[-1].tail = (parent[-1].tail or "") + text
    elif text:
        parent.text = (parent.text or "") + text
