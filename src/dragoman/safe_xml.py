"""The one place where XML is parsed: no entities, no network, and a limit on nesting."""

import re
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import contextmanager
from typing import Any

from lxml import etree

from dragoman.errors import DragomanError

# libxml2 enforces this itself as long as `huge_tree` is off, along with 10 MB for one run of text.
MAX_DEPTH = 256
_SAFE: dict[str, Any] = {"resolve_entities": False, "no_network": True, "load_dtd": False, "huge_tree": False}

# XML 1.0 cannot hold these, even as references, yet translation tools pass them on from Word and from databases.
_CONTROL = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_RAW_CONTROL = bytes(code for code in range(32) if chr(code) not in "\t\n\r")
_CONTROL_BYTE = re.compile(b"[%b]" % _RAW_CONTROL)
_NOT_CHARACTER = re.compile(rb"\xef\xbf[\xbe\xbf]")
_REFERENCE = re.compile(rb"&#(?:x0{0,8}(1?[0-9a-fA-F]|[fF]{3}[eEfF])|0{0,8}([123]?[0-9]|6553[45]));")
_UNFINISHED = re.compile(rb"(?:&#?\w{0,14}|\xef\xbf?)\Z")
# Word's line break, page break and non-breaking hyphen, and separators of fields. The rest print nothing.
_REPLACEMENTS = {0x0B: " ", 0x0C: " ", 0x1C: " ", 0x1D: " ", 0x1E: "-"}

Notify = Callable[[str], None]


def parse(data: bytes, name: str, notify: Notify | None = None) -> etree._ElementTree:
    """A whole document, with its comments, CDATA sections and unexpanded entities as they were written."""
    with _explained(name):
        try:
            return etree.fromstring(data, etree.XMLParser(strip_cdata=False, **_SAFE)).getroottree()
        except etree.XMLSyntaxError:
            if is_utf16(data) or (mended := b"".join(mend_controls([data], name, notify))) == data:
                raise
        return etree.fromstring(mended, etree.XMLParser(strip_cdata=False, **_SAFE)).getroottree()


def stream(
    chunks: Iterable[bytes], name: str, tags: Collection[str], encoding: str | None = None
) -> Iterator[etree._Element]:
    """Each whole element named in `tags`, in any namespace. Its ancestors can be read; what came before is freed."""
    parser = etree.XMLPullParser(events=("end",), tag=[f"{{*}}{tag}" for tag in tags], encoding=encoding, **_SAFE)
    with _explained(name):
        for chunk in chunks:
            parser.feed(chunk)
            for _, element in parser.read_events():
                yield element
                _free(element)
        parser.close()


def is_utf16(data: bytes) -> bool:
    """Or UTF-32: either has a NUL in or beside the opening `<`."""
    return b"\0" in data[:4]


def without_controls(text: str) -> tuple[str, int]:
    """As XML can hold it, and how many characters that changed."""
    return _CONTROL.subn(lambda found: _REPLACEMENTS.get(ord(found[0]), ""), text)


def mend_controls(chunks: Iterable[bytes], name: str, notify: Notify | None) -> Iterator[bytes]:
    """XML in an encoding that extends ASCII, less its control characters. `notify` hears how many there were."""
    count = 0

    def replace(found: re.Match[bytes]) -> bytes:
        nonlocal count
        if found.re is _REFERENCE:
            character = chr(int(found[1], 16) if found[1] else int(found[2]))
        else:
            character = found[0].decode()
        mended, changed = without_controls(character)
        count += changed
        return mended.encode() if changed else found[0]

    rest = b""
    for chunk in chunks:
        chunk = rest + chunk
        end = found.start() if (found := _UNFINISHED.search(chunk, max(len(chunk) - 16, 0))) else len(chunk)
        chunk, rest = chunk[:end], chunk[end:]
        if len(chunk.translate(None, _RAW_CONTROL)) < len(chunk):  # far quicker than the pattern
            chunk = _CONTROL_BYTE.sub(replace, chunk)
        yield _REFERENCE.sub(replace, _NOT_CHARACTER.sub(replace, chunk))
    yield rest
    if count and notify:
        notify(describe_mending(name, count))


def describe_mending(name: str, count: int) -> str:
    return f"{name}: mended {count:,} control character{'s' * (count > 1)}, which XML cannot hold"


def local_name(element: etree._Element) -> str:
    """The tag without its namespace; empty for a comment, an entity or a processing instruction."""
    return element.tag.rpartition("}")[2] if isinstance(element.tag, str) else ""


def add_child(parent: etree._Element, name: str) -> etree._Element:
    """In the parent's namespace, since strict and transitional documents use the same names in different ones."""
    return etree.SubElement(parent, etree.QName(etree.QName(parent).namespace, name))


def _free(element: etree._Element) -> None:
    element.clear(keep_tail=True)
    for node in (element, *element.iterancestors()):
        while node.getparent() is not None and node.getprevious() is not None:
            del node.getparent()[0]


@contextmanager
def _explained(name: str) -> Iterator[None]:
    try:
        yield
    except etree.XMLSyntaxError as error:
        where = f"{name}, line {error.lineno or 1}"
        if "Excessive depth" in error.msg:
            raise DragomanError(f"{where}: XML nested more than {MAX_DEPTH} deep is refused; flatten it") from None
        if "encoding" in error.msg:
            raise DragomanError(f"{where}: not in the encoding that its first line declares; save it as that") from None
        cause = re.sub(r", line \d+, column \d+$", "", " ".join(error.msg.split())).strip()
        raise DragomanError(f"{where}: not well-formed XML ({cause}); mend it or export it again") from None
