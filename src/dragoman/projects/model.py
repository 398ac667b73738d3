"""What a project asks of a model. A run that has nothing to translate asks for none, and so loads none."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Protocol

from dragoman.content.passages import Match, Passage

if TYPE_CHECKING:
    from dragoman.memory import Pairs


class Tables(Protocol):
    """The glossaries, corrections and memories of one pair of languages."""

    @property
    def checksum(self) -> str:
        """Of all that they hold. It is empty if there are none."""

    def find(self, passage: Passage) -> tuple[Sequence[str], Sequence[Match]]:
        """The terms that a passage has, each as `term = translation`, and the matches that would serve for it."""


class Models(Protocol):
    """Those for the languages of a project."""

    files: list[Path]  # that have been read so far, and so may not be written

    def source_lang(self, target_lang: str) -> str: ...

    def name(self, source_lang: str, target_lang: str) -> str: ...

    def reads_context(self, source_lang: str, target_lang: str) -> bool: ...

    def tables(self, source_lang: str, target_lang: str, corrections: "Pairs") -> Tables: ...

    def translator(
        self, source_lang: str, target_lang: str, tables: Tables, last_memory: "Pairs"
    ) -> Callable[..., list[Passage]]:
        """A function like `Pipeline.translate_passages`."""
