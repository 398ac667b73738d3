"""XLIFF 1.2 and 2.0, a pair for each translated segment."""

from collections.abc import Iterator

from lxml.etree import _Element

from dragoman.corpus import units
from dragoman.corpus.entry import Entry
from dragoman.corpus.request import Request
from dragoman.corpus.translation_unit import BY_LINE, PairDetails, Reading, as_context

_NOT_TRANSLATED = ("new", "needs-translation")


def read(entry: Entry, request: Request) -> Iterator[Reading]:
    for unit in units.elements(entry, request, ["trans-unit", "segment"]):
        reverse = request.is_reverse_of(*_languages(unit), entry.name)
        about = unit.sourceline or 1, PairDetails(context=context_of_unit(unit)) if request.detailed else BY_LINE
        for source, target in _segments(unit):
            if target.strip():
                yield (target, source, *about) if reverse else (source, target, *about)
            elif source.strip():
                request.dropped["not translated"] += 1


def context_of_unit(unit: _Element) -> str:
    """Version 2.0 names the <unit> that holds a segment."""
    for context in unit.iterfind("{*}context-group/{*}context[@context-type='x-gettext-msgctxt']"):
        return context.text or ""
    named = next(unit.iterancestors("{*}unit"), unit)
    return str(named.get("resname") or named.get("name") or as_context(named.get("id", "")))


def _languages(unit: _Element) -> tuple[str | None, str | None]:
    """Version 1.2 declares them on each <file>, and 2.0 on the root."""
    for holder in unit.iterancestors():
        if source := holder.get("source-language") or holder.get("srcLang"):
            target = unit.find("{*}target")
            own = None if target is None else target.get(units.XML_LANG)
            return source, holder.get("target-language") or holder.get("trgLang") or own
    return None, None


def _segments(unit: _Element) -> list[tuple[str, str]]:
    source, segmented, target = (unit.find(f"{{*}}{tag}") for tag in ("source", "seg-source", "target"))
    if target is None or target.get("state") in _NOT_TRANSLATED:
        return [(units.text_of(source), "")]
    sources, targets = _marked(segmented), _marked(target)
    if sources and sources.keys() == targets.keys():  # version 1.2 marks sentences inside a paragraph's unit
        return [(sources[key], targets[key]) for key in sources]
    return [(units.text_of(source), units.text_of(target))]


def _marked(element: _Element | None) -> dict[str, str]:
    marks = () if element is None else element.iter("{*}mrk")
    return {mark.get("mid"): units.text_of(mark) for mark in marks if mark.get("mtype") == "seg"}
