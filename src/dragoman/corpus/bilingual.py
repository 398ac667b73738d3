"""What the readers of TMX, XLIFF and PO share: a stream of XML elements, and the pairs of a bilingual file's units."""

import re
from collections.abc import Collection, Iterable, Iterator

from lxml.etree import _Element

from dragoman import safe_xml
from dragoman.content.units import Unit
from dragoman.corpus.entry import Entry
from dragoman.corpus.lines import blocks
from dragoman.corpus.request import UNTRANSLATED, Request
from dragoman.corpus.translation_unit import PairDetails, Reading


def elements(entry: Entry, request: Request, tags: Collection[str]) -> Iterator[_Element]:
    """The file's declaration gives the encoding, but for UTF-16, which is left standing when editors save as UTF-8."""
    head = next(entry.chunks(), b"")[:100]
    # These are decoded first, since the bytes of their letters may look like control characters.
    decoded = request.encoding or safe_xml.is_utf16(head) or re.search(rb"(?i)encoding=.(utf-16|iso-2022)", head)
    chunks = (block.encode() for block in blocks(entry, request)) if decoded else entry.chunks()
    mended = safe_xml.mend_controls(chunks, entry.name, request.tell)
    return safe_xml.stream(mended, entry.name, tags, "utf-8" if decoded else None)


def readings(units: Iterable[Unit], request: Request, reverse: bool, date: str = "") -> Iterator[Reading]:
    """The pairs of those units whose translations count. The others are counted in the request."""
    for unit in units:
        source, target = str(unit.source), str(unit.target or "")
        if not target.strip():
            request.dropped.update([UNTRANSLATED] if source.strip() else [])
        elif request.accepts(unit.state, unit.author):
            about = unit.line, PairDetails(context=unit.context, date=date, author=unit.author)
            yield (target, source, *about) if reverse else (source, target, *about)
