"""What a project asks of a model. A run that has nothing to translate asks nothing, and so loads none."""

from collections.abc import Sequence
from pathlib import Path
from typing import Protocol

from dragoman.content.passages import Passage


class Models(Protocol):
    """Those for the languages of a project."""

    files: list[Path]  # that have been read so far, and so may not be written

    def source_lang(self, target_lang: str) -> str: ...

    def translate(self, passages: Sequence[Passage], source_lang: str, target_lang: str) -> list[Passage]: ...
