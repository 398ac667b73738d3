"""TBX termbases, of 2008 or of 2019: each of a concept's terms in one language, with its best in the other."""

import re
from collections.abc import Iterator
from dataclasses import replace

from lxml.etree import _Element

from dragoman.corpus import records
from dragoman.corpus.bilingual import elements
from dragoman.corpus.entry import Entry
from dragoman.corpus.request import Request
from dragoman.corpus.translation_unit import BY_LINE, Reading
from dragoman.formats.bilingual.inline_text import text_of
from dragoman.formats.bilingual.xliff_units import XML_LANG

_PREFERRED = re.compile("preferred|standardized", re.IGNORECASE)
_REJECTED = re.compile("deprecated|superseded|not.?recommended|forbidden|obsolete|rejected", re.IGNORECASE)


def read(entry: Entry, request: Request) -> Iterator[Reading]:
    concepts = (
        ({_language(section): section for section in concept.iterchildren("{*}langSet", "{*}langSec")}, concept)
        for concept in elements(entry, request, ["termEntry", "conceptEntry"])
    )
    by_language = replace(request, columns=None)
    for source, target, concept in records.sides(concepts, entry.name, by_language, "check --from and --to"):
        allowed = [(term, status) for term, status in _terms(target) if not _REJECTED.search(status)]
        if not allowed:
            request.dropped["no term that may be used"] += 1
            continue
        best, _ = max(allowed, key=lambda own: bool(_PREFERRED.search(own[1])))
        yield from ((term, best, concept.sourceline or 1, BY_LINE) for term, _ in _terms(source))


def _language(section: _Element) -> str:
    return str(section.get(XML_LANG) or section.get("lang", ""))


def _terms(section: _Element) -> Iterator[tuple[str, str]]:
    """Each with what is noted of its status."""
    for term in section.iter("{*}term"):
        notes = term.getparent().iter("{*}termNote", "{*}descrip", "{*}admin", "{*}administrativeStatus")
        about = (note for note in notes if re.search("(?i)status|normative", note.get("type", note.tag)))
        if text := text_of(term).strip():
            yield text, " ".join(note.text or "" for note in about)
