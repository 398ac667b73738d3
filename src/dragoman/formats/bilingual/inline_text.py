"""The text of a segment in TMX or XLIFF, as a corpus has it: without formatting, but with its placeholders."""

import html
import re
from collections.abc import Iterator

import regex
from lxml.etree import Entity, _Element

from dragoman.languages import UNSPACED
from dragoman.safe_xml import local_name

# These stand for the original document's markup. Other inline elements (g, hi, mrk, pc) wrap text.
_FORMATTING = {"bpt", "ept", "it", "ut", "bx", "ex", "sc", "ec"}
_PLACEHOLDERS = {"ph", "x"}
_BREAK = re.compile(r"<br\b|\\line\b|\\tab\b|\A\\[nt]\s|\b(lb|x-tab|x-br)\b", re.IGNORECASE)
_INSIDE_A_WORD = re.compile(r"(?i)shy|soft.?hyphen|wbr|bookmark|proof|</")
_MARKUP = re.compile(r"(?s)\s*(?:<.*>|\{?\\.*|\{\})?\s*")
_WRAPPED = re.compile(r'<(?:mq:rxt|x|ph) [^<>]*?\b(?:val|equiv-text)="([^"]*)"')  # a tool's own tag round the original
_GAP, _OBJECT = "\0", "\1"  # where formatting stood, and where a picture or the like did; XML can hold neither
_BETWEEN_WORDS = regex.compile(rf"(?<=[^\W{UNSPACED}][,;.!?]?{_GAP}*){_OBJECT}[{_GAP}{_OBJECT}]*+(?=[^\W{UNSPACED}])")


def text_of(element: _Element | None) -> str:
    """A code that is left out neither joins two words nor leaves two spaces."""
    text = "" if element is None else "".join(_pieces(element))
    if _OBJECT in text:
        text = _BETWEEN_WORDS.sub(" ", text).replace(_OBJECT, _GAP)
    if _GAP in text:
        text = re.sub(f" {_GAP}[{_GAP} ]* ", " ", text).replace(_GAP, "")
    return " ".join(filter(None, (line.strip(" \t") for line in text.split("\n")))) if "\n" in text else text


def _pieces(element: _Element) -> Iterator[str]:
    yield element.text or ""
    for child in element:
        name = local_name(child)
        if child.tag is Entity:
            yield html.unescape(child.text)  # &nbsp; and its kind; any other stays as it was written
        elif name in _FORMATTING or name in _PLACEHOLDERS:
            yield _stand_in(child, name in _PLACEHOLDERS)
        elif name and child.get("mtype") != "x-sdl-deleted":
            yield from _pieces(child)
        yield child.tail or ""


def _stand_in(code: _Element, is_placeholder: bool) -> str:
    """What the code stands for, if that is text such as {0} or a no-break space, and else the sign of its place."""
    original = code.text or code.get("equiv-text") or code.get("equiv") or _original_data(code) or code.get("disp", "")
    if wrapped := _WRAPPED.match(original):
        original = html.unescape(wrapped[1])
    kind = " ".join((original, *(code.get(key, "") for key in ("type", "ctype", "subType"))))
    if _BREAK.search(kind):
        return f"{_GAP} {_GAP}"
    if not is_placeholder or _INSIDE_A_WORD.search(kind):
        return _GAP
    return (
        _OBJECT
        if len(code) or _MARKUP.fullmatch(html.unescape(original).replace("\xa0", "_"))
        else html.unescape(original)
    )


def _original_data(code: _Element) -> str:
    """XLIFF 2 keeps what a code stands for beside the unit's segments."""
    unit = next(code.iterancestors("{*}unit"), None) if code.get("dataRef") else None
    found = () if unit is None else unit.iterfind("{*}originalData/{*}data")
    return next((data.text or "" for data in found if data.get("id") == code.get("dataRef")), "")
