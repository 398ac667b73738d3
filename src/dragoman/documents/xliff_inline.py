"""The text and inline codes of an XLIFF element as a message. Versions 1.2 and 2 name the same codes differently."""

from dataclasses import dataclass

from lxml import etree

from dragoman.documents.job import Job
from dragoman.documents.message import Message, MessageStyle
from dragoman.documents.message_markup import HELD, Piece, held
from dragoman.safe_xml import local_name

XML = "{http://www.w3.org/XML/1998/namespace}"

_CONTAINERS = ("g", "pc", "mrk")
_SILENT_MARKS = ("x-sdl-location", "x-sdl-deleted")
# A span whose start and end are separate elements, by the name of its end and of its start.
_STARTS = {"ept": "bpt", "ex": "bx", "ec": "sc", "em": "sm"}


@dataclass(frozen=True)
class Code:
    node: etree._Element
    piece: Piece
    is_container: bool = False


class Segment:
    """Reads a copy of the source, and then writes the translation over it."""

    def __init__(self, node: etree._Element) -> None:
        self.node = node
        self._codes: dict[str, Code] = {}
        self.string = self._read(node)

    def message(self, line: int, job: Job, context: str) -> Message:
        style = MessageStyle(flowing=inherited(self.node, f"{XML}space") != "preserve")
        return Message(self.string, style, [code.piece for code in self._codes.values()], line, job, context=context)

    def write(self, translation: str) -> None:
        if translation == self.string:
            return
        parents = [_emptied(self.node)]
        for item in HELD.split(translation):
            if (code := self._codes.get(item)) is None:
                _append_text(parents[-1], item)
            elif code.is_container and code.piece.kind == "close":
                del parents[max(len(parents) - 1, 1) :]
            else:
                code.node.tail = None
                parents[-1].append(code.node)
                if code.is_container:
                    parents.append(_emptied(code.node))

    def _read(self, parent: etree._Element) -> str:
        pieces = [parent.text or ""]
        for node in parent:
            name = local_name(node)
            if name in _CONTAINERS and node.get("translate") != "no" and not _is_closed(node):
                pair = str(len(self._codes))
                pieces.append(self._hold(node, Piece("open", "", pair), is_container=True))
                pieces += [self._read(node), self._hold(node, Piece("close", "", pair), is_container=True)]
            else:
                pieces.append(self._hold(node, _piece(node, name)))
            pieces.append(node.tail or "")
        return "".join(pieces)

    def _hold(self, node: etree._Element, piece: Piece, is_container: bool = False) -> str:
        spelling = held(len(self._codes))
        self._codes[spelling] = Code(node, piece._replace(spelling=spelling), is_container)
        return spelling


def inherited(node: etree._Element, attribute: str) -> str | None:
    return next((value for holder in (node, *node.iterancestors()) if (value := holder.get(attribute))), None)


def _is_closed(node: etree._Element) -> bool:
    return node.get("mtype") in ("protected", *_SILENT_MARKS)


def _piece(node: etree._Element, name: str) -> Piece:
    if name in _STARTS.values():
        return Piece("open", "", f"{name} {node.get('rid') or node.get('id')}")
    if name in _STARTS:
        return Piece("close", "", f"{_STARTS[name]} {node.get('startRef') or node.get('rid') or node.get('id')}")
    if name == "it" or node.tag in (etree.Comment, etree.PI) or node.get("mtype") in _SILENT_MARKS:
        return Piece("mark", "")
    if name and (node.get("ctype") == "lb" or node.get("subType") == "xlf:lb"):
        return Piece("break", "")
    return Piece("word", "")


def _emptied(node: etree._Element) -> etree._Element:
    node.text = None
    del node[:]
    return node


def _append_text(parent: etree._Element, text: str) -> None:
    if text and len(parent):
        parent[-1].tail = (parent[-1].tail or "") + text
    elif text:
        parent.text = (parent.text or "") + text
