"""The one exception that callers need to catch."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from dragoman.content.issues import Issue


class DragomanError(Exception):
    """A mistake that the user can mend. The message is one line: what is wrong, where, and the cure."""

    def __init__(self, *message: object, issue: "Issue | None" = None) -> None:
        """With an `issue`, the message can be worded again for a reader who has no command line."""
        super().__init__(*message)
        self.issue = issue


class ModelError(DragomanError):
    """A model cannot be had, or does not answer. It is no fault of one file, so a project stops at it."""
