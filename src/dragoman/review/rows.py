"""A row of a review, whether it is in a sheet or in XLIFF."""

from typing import Any, NamedTuple

from dragoman.content.passages import TranslatedSentence
from dragoman.content.units import Author, State

RowKey = tuple[str, str]
"""A sentence and its context. It has one row, however often it occurs, so that one correction serves for all."""


def key_of(source: str, context: str) -> RowKey:
    return " ".join(source.split()), " ".join(context.split())


class NewRow(NamedTuple):
    """A sentence that has just been translated."""

    sentence: TranslatedSentence
    context: str
    document: str  # the name of the first file that has it
    checksum: str  # of that file, where a sheet is to find its way back to it


class StoredRow(NamedTuple):
    """A row that the review's file had already."""

    source: str
    context: str
    target: str
    state: State
    author: Author | None
    has_remarks: bool  # whether a person has written beside it
    stored: Any  # all of it, as its format writes it again


Row = NewRow | StoredRow
