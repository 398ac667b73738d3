"""XLIFF 1.2 and 2.0, a pair for each translated segment."""

from collections.abc import Iterator
from functools import cache

from dragoman.corpus.bilingual import elements, readings
from dragoman.corpus.entry import Entry
from dragoman.corpus.request import Request
from dragoman.corpus.translation_unit import Reading
from dragoman.formats.bilingual.xliff_units import HOLDERS, languages_of, starts_from_copies, units_of


def read(entry: Entry, request: Request) -> Iterator[Reading]:
    is_prefilled = cache(lambda: starts_from_copies(elements(entry, request, HOLDERS)))
    for holder in elements(entry, request, HOLDERS):
        reverse = request.is_reverse_of(*languages_of(holder), entry.name)
        yield from readings(units_of(holder, is_prefilled), request, reverse)
