"""What every layer passes round: text with its codes, and the issues that are found in it."""

from dragoman.content.codes import MARKER, MARKERS, Code, Pieces, marker
from dragoman.content.content import Content, Edit, Range, Term, edited, moved
from dragoman.content.issues import Issue, Problem

__all__ = [
    "MARKER",
    "MARKERS",
    "Code",
    "Content",
    "Edit",
    "Issue",
    "Pieces",
    "Problem",
    "Range",
    "Term",
    "edited",
    "marker",
    "moved",
]
