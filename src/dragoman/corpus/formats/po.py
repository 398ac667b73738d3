"""Gettext catalogues, with a pair for each plural form."""

from collections.abc import Iterator

from dragoman.corpus.bilingual import readings
from dragoman.corpus.entry import Entry
from dragoman.corpus.lines import blocks
from dragoman.corpus.request import Request
from dragoman.corpus.translation_unit import Reading
from dragoman.formats.bilingual.po_catalog import Catalog
from dragoman.formats.bilingual.po_drafts import Drafts
from dragoman.formats.bilingual.po_units import units_of
from dragoman.formats.options import Options
from dragoman.formats.table import FORMATS
from dragoman.formats.text_file import TextFile


def read(entry: Entry, request: Request) -> Iterator[Reading]:
    options = Options(entry.name, FORMATS[".po"])
    catalog = Catalog.with_header(TextFile.of("".join(blocks(entry, request)), options).text, options)
    drafts, reverse = Drafts(catalog), request.is_reverse_of(*catalog.languages, entry.name)
    units = (
        unit for message in catalog.entries if not message.is_header for unit in units_of(message, catalog, drafts)
    )
    return readings(units, request, reverse, catalog.field("PO-Revision-Date"))
