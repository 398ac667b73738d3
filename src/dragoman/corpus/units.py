"""What TMX and XLIFF share: a stream of translation units, and their text without its inline codes."""

import html
import re
from collections.abc import Collection, Iterator

from lxml.etree import Entity, _Element

from dragoman import safe_xml
from dragoman.corpus.entry import Entry
from dragoman.corpus.lines import blocks
from dragoman.corpus.request import Request

XML_LANG = "{http://www.w3.org/XML/1998/namespace}lang"
# These stand for the original document's markup. Other inline elements (g, hi, mrk, pc) wrap text.
_CODES = {"bpt", "ept", "it", "ph", "ut", "x", "bx", "ex", "sc", "ec"}
_BREAK_CODE = re.compile(r"<br\b|\\line\b|\\tab\b|\b(lb|x-tab|x-br)\b", re.IGNORECASE)
_GAP = "\0"  # marks where a code stood; XML cannot hold it


def elements(entry: Entry, request: Request, tags: Collection[str]) -> Iterator[_Element]:
    """The file's declaration gives the encoding, but for UTF-16, which is left standing when editors save as UTF-8."""
    head = next(entry.chunks(), b"")[:100]
    # These are decoded first, since the bytes of their letters may look like control characters.
    decoded = request.encoding or safe_xml.is_utf16(head) or re.search(rb"(?i)encoding=.(utf-16|iso-2022)", head)
    chunks = (block.encode() for block in blocks(entry, request)) if decoded else entry.chunks()
    mended = safe_xml.mend_controls(chunks, entry.name, request.tell)
    return safe_xml.stream(mended, entry.name, tags, "utf-8" if decoded else None)


def text_of(element: _Element | None) -> str:
    text = "" if element is None else "".join(_pieces(element))
    if _GAP in text:
        text = re.sub(f" {_GAP}[{_GAP} ]* ", " ", text).replace(_GAP, "")
    return " ".join(filter(None, (line.strip(" \t") for line in text.split("\n")))) if "\n" in text else text


def _pieces(element: _Element) -> Iterator[str]:
    yield element.text or ""
    for child in element:
        name = safe_xml.local_name(child)
        if child.tag is Entity:
            yield html.unescape(child.text)  # &nbsp; and its kind; any other stays as it was written
        elif name in _CODES:
            kind = " ".join((child.text or "", *(child.get(key, "") for key in ("type", "ctype", "subType"))))
            yield f"{_GAP} {_GAP}" if _BREAK_CODE.search(kind) else _GAP
        elif name and child.get("mtype") != "x-sdl-deleted":
            yield from _pieces(child)
        yield child.tail or ""
