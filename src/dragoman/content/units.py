"""`Unit`: one text of a document, with any translation of it and what is known of that translation."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from dragoman.content.content import Content
from dragoman.content.passages import Match, TranslatedSentence

State = Literal["new", "draft", "approved"]
"""A unit is yet to be translated, has a translation that is marked for review, or has one that counts as finished."""
Author = Literal["machine", "person"]


@dataclass(eq=False)
class Unit:
    """A paragraph, heading, cell or message. A document gives units, and writes the targets that they are given."""

    source: Content
    target: Content | None = None
    state: State = "new"
    author: Author | None = None
    """Who wrote the target, if the file records that."""
    context: str = ""
    """What tells equal sources apart for a memory: a msgctxt, or a string's name."""
    notes: Sequence[str] = ()
    """What the file tells its translator about this text, such as a programmer's comment."""
    key: str | None = None
    """In a file that has keys, that of the entry which holds the unit."""
    line: int = 1
    times: tuple[float, float] | None = None
    """When a subtitle appears and when it goes, in seconds."""
    matches: Sequence[Match | None] = ()
    """If the machine wrote the target with a memory, what that had for each sentence."""
    sentences: Sequence[TranslatedSentence] = ()
    """If the machine wrote the target and was asked to judge it, each sentence with its confidence."""
    has_failed: bool = False
    """Whether the machine gave up on some of it."""

    def as_text(self) -> str:
        """The source as a reader sees it: with its inline code and placeholders, but with no formatting."""
        return self.source.spelt((0, len(self.source.text)))


def is_vouched_for(state: State, author: Author | None) -> bool:
    """Whether a translation may be reused and learnt from: it counts as finished, or a person has changed the draft."""
    return state == "approved" or (state == "draft" and author == "person")
