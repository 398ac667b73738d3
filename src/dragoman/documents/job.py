"""What every format needs to know of the task in hand."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from dragoman.content.passages import TranslatePassages
from dragoman.documents.unit import Unit
from dragoman.errors import DragomanError
from dragoman.languages import closeness
from dragoman.text.words import has_curly_marks

BATCH_UNITS = 256
BATCH_CHARACTERS = 100_000


@dataclass
class DocumentString:
    """A value, a message or a paragraph with all its markup, as the document spells it.

    A `target` that is already known is written as it stands, and needs no units. Otherwise the format translates
    the string, and leaves here the spelling that it wrote, which is what it would read from the translated file.
    """

    source: str
    key: str | None = None
    kind: str = ""  # Where a format spells text in several ways, as in a heading and in a cell, which of them it is.
    target: str | None = None
    text: str = field(default="", compare=False)  # Of a string with a key: as its program gets it, with no escapes.


@dataclass(frozen=True)
class Job:
    translator: TranslatePassages
    name: str
    source_lang: str
    target_lang: str
    encoding: str | None
    progress: Callable[[float], None]
    notify: Callable[[str], None]
    unpacked_limit: int | None = None  # in bytes, where it is to be tighter than the format's own
    assumed_plain: bool = False  # Neither the user nor the suffix named a format, so the content has to show it.
    recall: Callable[[DocumentString], None] = lambda _: (
        None
    )  # A project gives the strings that it knows their targets.
    linked: frozenset[str] | None = frozenset()  # The anchors that other files link to; None, to keep no link working.
    heading_ids: bool = False  # Whether the site reads `{#name}` after a heading.
    notes: bool = False  # Whether the document is to tell its confidence, if its format has comments.
    curly: list[bool] = field(default_factory=list, init=False)
    """Whether its apostrophes are curly, once its first units have shown that. So a document has one kind."""

    def string(self, source: str, key: str | None = None, kind: str = "", text: str = "") -> DocumentString:
        """A format asks for all of its strings in this way, in their order, or for none."""
        self.recall(string := DocumentString(source, key, kind, text=text))
        return string

    def translate(self, units: Sequence[Unit[Any]]) -> None:
        """Give every unit of a document its target, and report progress on the way."""
        total = sum(len(unit.text) for unit in units)
        done = 0
        self._settle_apostrophes(units)
        for batch in batches(units):
            self.translate_batch(batch)
            done += sum(len(unit.text) for unit in batch)
            self.progress(done / max(total, 1))

    def translate_batch(self, units: Sequence[Unit[Any]]) -> None:
        worded = [unit for unit in units if unit.has_letters]
        if worded:
            self._settle_apostrophes(worded)
            passages = [unit.passage(*self.curly) for unit in worded]
            for unit, translation in zip(worded, self.translator(passages), strict=True):
                unit.accept(translation)

    def _settle_apostrophes(self, units: Sequence[Unit[Any]]) -> None:
        if not self.curly:
            self.curly.append(has_curly_marks("\n".join(unit.text for unit in units)))

    def warn_of_other_languages(self, source_lang: str | None, target_lang: str | None) -> None:
        """A bilingual file is filled whatever it declares, since declarations are often stale, but not in silence."""
        for side, declared, actual in ("from", source_lang, self.source_lang), ("into", target_lang, self.target_lang):
            if declared and not closeness(declared, actual):
                self.notify(
                    f"{self.name} asks for translation {side} {declared}, but was filled by a model that translates "
                    f"{side} {actual}; use another model, or correct the language in the file"
                )

    def error(self, line: int, message: str) -> DragomanError:
        return DragomanError(f"{self.name}, line {line}: {message}")


def batches(units: Iterable[Unit[Any]]) -> Iterator[list[Unit[Any]]]:
    """Groups large enough to translate quickly, and small enough to bound the memory of a stream."""
    batch: list[Unit[Any]] = []
    characters = 0
    for unit in units:
        batch.append(unit)
        characters += len(unit.text)
        if len(batch) == BATCH_UNITS or characters >= BATCH_CHARACTERS:
            yield batch
            batch, characters = [], 0
    if batch:
        yield batch
