"""A pair with all that its file says about it: where it stands, its context, its date and its properties."""

import re
from datetime import UTC, datetime
from typing import Literal, NamedTuple

from dragoman.content.units import Author
from dragoman.corpus.pair import tidy
from dragoman.errors import DragomanError

CONTEXT_NAMES = "context", "msgctxt", "key"  # of a column, a JSON key or a TMX property
STORE_VERSION = 1  # of a file that `learn` makes; see store.py


class Place(NamedTuple):
    """As the user sees it: counted from 1, with titles, headers and empty rows."""

    file: str = ""  # of two aligned files, the source's
    line: int = 0
    counts: Literal["line", "row", "record"] = "line"  # A row is one, however many lines its cells have.
    sheet: str = ""

    def __str__(self) -> str:
        return f"{self.file}, {f'sheet {self.sheet}, ' if self.sheet else ''}{self.counts} {self.line}"


class Property(NamedTuple):
    """What a TMX file notes on a unit, or on one of its sides."""

    name: str
    value: str
    kind: Literal["prop", "note", "attribute"] = "prop"
    holder: Literal["unit", "source", "target"] = "unit"


class TranslationUnit(NamedTuple):
    source: str
    target: str
    context: str = ""  # what tells it from other units of the same source: a msgctxt, or a key
    date: str = ""  # of its last change, as 2024-03-01T09:30:00Z, so that a later one sorts later
    properties: tuple[Property, ...] = ()
    place: Place = Place()
    author: Author | None = "person"  # None where it may as well be the machine


class PairDetails(NamedTuple):
    """What a reader knows of a pair. Many pairs share one, since training has no time to make one for each."""

    counts: Literal["line", "row", "record"] = "line"
    sheet: str = ""
    context: str = ""
    date: str = ""  # as it is written
    properties: tuple[Property, ...] = ()
    author: Author | None = "person"


Reading = tuple[str, str, int, PairDetails]  # the two sides as they are written, and the line, row or record
BY_LINE, BY_ROW, BY_RECORD = PairDetails("line"), PairDetails("row"), PairDetails("record")


def as_context(name: str) -> str:
    """A bare number is a unit's place in one file, and says nothing of its meaning."""
    return tidy(name) if any(map(str.isalpha, name)) else ""


def as_date(written: str) -> str:
    """From any form of ISO 8601, which TMX and PO use. Of 1/2/2024 the order is unknown, so it is no date."""
    try:
        moment = datetime.fromisoformat(re.sub("[/.]", "-", written.strip()[:8]) + written.strip()[8:])
        return f"{moment.replace(tzinfo=moment.tzinfo or UTC).astimezone(UTC).isoformat()[:19]}Z"
    except (ValueError, OverflowError):
        return ""


def check_store_version(version: object, name: str) -> None:
    if str(version) not in map(str, range(1, STORE_VERSION + 1)):
        raise DragomanError(f"{name} is a memory of version {str(version)[:20]}, from a newer Dragoman; upgrade it")
