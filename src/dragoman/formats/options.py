"""How a file is to be read: as which format, for which languages, and who hears of what is amiss in it."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from dragoman.errors import DragomanError
from dragoman.languages import UNDETERMINED, closeness

ChosenBy = Literal["user", "suffix", "folder", "default"]
"""What says that a file has its format: the user; its suffix; its suffix, in a folder where other files may hold a
program's settings; or nothing, so that it is tried as plain text."""


def ignore(_: object) -> None:
    """Takes a warning or a report of progress that nobody wants."""


@dataclass(frozen=True)
class Options:
    """All that a format needs to know beside the file's bytes. The languages decide the plural forms and direction."""

    name: str  # of the file, for messages
    format: str  # one of the values of `table.FORMATS`
    source_lang: str = UNDETERMINED
    target_lang: str = UNDETERMINED
    encoding: str | None = None
    notify: Callable[[str], None] = ignore
    chosen_by: ChosenBy = "suffix"
    is_translation: bool = False  # Whether it was written as one, and so is never to be refused as settings.
    unpacked_limit: int | None = None  # in bytes, where it is to be tighter than the format's own
    linked: frozenset[str] | None = frozenset()  # The anchors that other files link to; None, to keep no link working.
    heading_ids: bool = False  # Whether the site reads `{#name}` after a heading.
    notes: bool = False  # Whether the document is to tell its confidence, if its format has comments.

    def warn_of_other_languages(self, source_lang: str | None, target_lang: str | None) -> None:
        """A bilingual file is filled whatever it declares, since declarations are often stale, but not in silence."""
        for side, declared, actual in ("from", source_lang, self.source_lang), ("into", target_lang, self.target_lang):
            if declared and not closeness(declared, actual):
                self.notify(
                    f"{self.name} asks for translation {side} {declared}, but was filled by a model that translates "
                    f"{side} {actual}; use another model, or correct the language in the file"
                )

    def error(self, line: int, message: str) -> DragomanError:
        """The exception that refuses the file for a fault in that line."""
        return DragomanError(f"{self.name}, line {line}: {message}")
