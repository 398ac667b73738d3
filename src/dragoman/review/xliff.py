"""A review as XLIFF 1.2, in the document's order, as a translator's tool expects."""

from collections.abc import Sequence
from copy import deepcopy
from typing import IO

from lxml import etree

from dragoman import safe_xml
from dragoman.corpus.bilingual import elements
from dragoman.corpus.entry import Entry
from dragoman.corpus.request import Request
from dragoman.formats.bilingual import xliff_marks, xliff_units
from dragoman.languages import closeness
from dragoman.review.rows import NewRow, Row, StoredRow

_XLIFF = "{urn:oasis:names:tc:xliff:document:1.2}"


def read(entry: Entry, request: Request) -> list[StoredRow] | None:
    """None if the file holds anything but a review in these languages."""
    rows = []
    for holder in elements(entry, request, xliff_units.HOLDERS):
        declared = zip(xliff_units.languages_of(holder), request.languages, strict=True)
        if not xliff_units.is_in_review(holder) or not all(closeness(code or "", own) for code, own in declared):
            return None
        for unit in xliff_units.units_of(holder, lambda: False):
            target = str(unit.target or "")
            rows.append(
                StoredRow(
                    str(unit.source), unit.context, target, unit.state, unit.author, bool(unit.notes), deepcopy(holder)
                )
            )
    return rows


def write(rows: Sequence[Row], request: Request, stream: IO[bytes]) -> None:
    root = etree.Element(f"{_XLIFF}xliff", version="1.2", nsmap={None: _XLIFF.strip("{}")})
    languages = dict(zip(("source-language", "target-language"), request.languages, strict=True))
    file = etree.SubElement(root, f"{_XLIFF}file", languages, original=xliff_units.REVIEW, datatype="plaintext")
    body = etree.SubElement(file, f"{_XLIFF}body")
    for number, row in enumerate(rows, 1):
        if isinstance(row, NewRow):
            _add_unit(body, row).set("id", str(number))
        else:
            body.append(row.stored)
            row.stored.set("id", str(number))
    etree.indent(root)
    stream.write(etree.tostring(root, encoding="UTF-8", xml_declaration=True) + b"\n")


def _add_unit(body: etree._Element, row: NewRow) -> etree._Element:
    unit = etree.SubElement(body, f"{_XLIFF}trans-unit", id="")
    if row.context:
        unit.set("resname", safe_xml.without_controls(row.context)[0])
    for name, text in ("source", row.sentence.source), ("target", row.sentence.text):
        etree.SubElement(unit, f"{_XLIFF}{name}").text = safe_xml.without_controls(text)[0]
    xliff_marks.mark_version_1(unit, [row.sentence.match])
    xliff_marks.add_notes(unit, [row.sentence])
    return unit
