"""TMX translation memories, of any version, with any number of languages."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any
from xml.sax.saxutils import escape, quoteattr

from lxml.etree import _Element

from dragoman import safe_xml
from dragoman.corpus import records
from dragoman.corpus.bilingual import elements
from dragoman.corpus.entry import Entry
from dragoman.corpus.request import Request
from dragoman.corpus.translation_unit import (
    BY_LINE,
    CONTEXT_NAMES,
    PairDetails,
    Property,
    Reading,
    TranslationUnit,
    as_context,
    check_store_version,
)
from dragoman.formats.bilingual.inline_text import text_of
from dragoman.formats.bilingual.xliff_units import XML_LANG

STORE_FORMAT = "Dragoman memory "  # With the version, it is the header's `o-tmf` in a file that `learn` made.
CLOSING = "</body>\n</tmx>\n"

_DATES = "changedate", "creationdate"
_NOT_KEPT = "lang", "srclang"  # The languages are written anew, and may have changed places.


def read(entry: Entry, request: Request) -> Iterator[Reading]:
    by_language = replace(request, columns=None)  # --columns is meant for a table given beside this file
    for source, target, unit in records.sides(_units(entry, request), entry.name, by_language, "check --from and --to"):
        details = _details(unit, source, target) if request.detailed else BY_LINE
        yield text_of(source.find("{*}seg")), text_of(target.find("{*}seg")), unit.sourceline or 1, details


def opening(request: Request, original_format: str = "none") -> str:
    return (
        '<?xml version="1.0" encoding="UTF-8"?>\n<tmx version="1.4">\n'
        f'<header creationtool="Dragoman" creationtoolversion="1" segtype="sentence" o-tmf="{original_format}" '
        f'adminlang="en" srclang={_language(request.source_lang)} datatype="plaintext"/>\n<body>\n'
    )


def spell(unit: TranslationUnit, request: Request) -> str:
    properties = list(unit.properties)
    if unit.date and not _date(properties):
        properties.append(Property("changedate", unit.date.replace("-", "").replace(":", ""), "attribute"))
    if unit.context and not _context(properties):
        properties.append(Property("x-context", unit.context))

    def start(tag: str, holder: str) -> str:
        attributes = children = ""
        for name, value, kind, _ in (own for own in properties if own.holder == holder):
            name, value = safe_xml.without_controls(name)[0], safe_xml.without_controls(value)[0]
            if kind == "attribute":
                attributes += f" {name}={quoteattr(value)}"
            else:
                children += f"<{kind}{f' type={quoteattr(name)}' * (kind == 'prop')}>{escape(value)}</{kind}>"
        return f"<{tag}{attributes}>{children}"

    sides = (
        f"{start(f'tuv xml:lang={_language(code)}', holder)}<seg>{escape(text)}</seg></tuv>"
        for code, holder, text in zip(request.languages, ("source", "target"), unit[:2], strict=True)
    )
    return f"{start('tu', 'unit')}{''.join(sides)}</tu>\n"


def _units(entry: Entry, request: Request) -> Iterator[tuple[dict[str, _Element], _Element]]:
    for element in elements(entry, request, ["tu", "header"]):
        if not element.tag.endswith("header"):
            yield (
                {tuv.get(XML_LANG) or tuv.get("lang", ""): tuv for tuv in element.iterchildren("{*}tuv")},
                element,
            )
        elif (original_format := element.get("o-tmf", "")).startswith(STORE_FORMAT):
            check_store_version(original_format.removeprefix(STORE_FORMAT), entry.name)


def _details(unit: _Element, source: _Element, target: _Element) -> PairDetails:
    properties = [*_properties(unit, "unit"), *_properties(source, "source"), *_properties(target, "target")]
    return PairDetails(context=_context(properties), date=_date(properties), properties=tuple(properties))


def _properties(element: _Element, holder: Any) -> Iterator[Property]:
    for name, value in element.items():
        if name not in _NOT_KEPT and not name.startswith("{"):
            yield Property(name, value, "attribute", holder)
    for child in element.iterchildren("{*}prop", "{*}note"):
        yield Property(
            child.get("type", ""), child.text or "", "note" if child.tag.endswith("note") else "prop", holder
        )


def _context(properties: list[Property]) -> str:
    """OmegaT calls a string's key its id. Trados's own x-Context is a pair of checksums, and so is passed over."""
    names = *CONTEXT_NAMES, "id"
    values = (own.value for own in properties if own.kind == "prop" and own.name.lower().removeprefix("x-") in names)
    return next(filter(None, map(as_context, values)), "")


def _date(properties: list[Property]) -> str:
    return max((own.value for own in properties if own.kind == "attribute" and own.name in _DATES), default="")


def _language(code: str) -> str:
    return quoteattr(code.replace("_", "-"))
