"""Near matches."""

from collections.abc import Sequence

from dragoman.translator.draft import Draft
from dragoman.translator.sentence import CheckedSearch


def steer(drafts: Sequence[Draft], search: CheckedSearch) -> None:
    """Once the model has translated them."""
