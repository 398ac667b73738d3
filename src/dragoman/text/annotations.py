"""What a document tells the translator about a passage, and what it is told about the translation."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from textwrap import shorten
from typing import TYPE_CHECKING, Any, Literal

from dragoman.text.markup import Tag

if TYPE_CHECKING:
    from dragoman.memory import Match

DOUBTFUL = 0.6  # A sentence with less confidence is marked, for a person to check.

Provenance = Literal["memory", "near match", "model", "glossary", "copied"]


@dataclass(frozen=True)
class TranslatedSentence:
    """A sentence as it is written, with its quotation marks and all its clauses, and its translation."""

    source: str
    text: str
    start: int
    """Of `text`, in the whole translation."""
    end: int
    source_start: int
    source_end: int
    confidence: float
    """From 0 to 1."""
    reasons: list[str]
    """For doubt, the gravest first."""
    match: "Match | None"
    """What the memory had, with its `source`, `target`, `percentage` and `kind`."""
    origin: Provenance
    _features: Mapping[str, float] = field(default_factory=dict, repr=False, compare=False)  # to calibrate by


def sentence_as_json(sentence: TranslatedSentence) -> dict[str, Any]:
    return {
        "source": sentence.source,
        "text": sentence.text,
        "confidence": round(sentence.confidence, 3),
        "reasons": sentence.reasons,
        "match": sentence.match and sentence.match._asdict(),
        "origin": sentence.origin,
    }


class SourcePassage(list[str | Tag]):
    def __init__(self, pieces: Iterable[str | Tag], context: str, spellings: Mapping[Tag, str]) -> None:
        """`context` tells equal texts apart, as a msgctxt or a key does. `spellings` are those of tags such as %s."""
        super().__init__(pieces)
        self.context, self.spellings = context, spellings


class TranslatedPassage(list[str | Tag]):
    def __init__(
        self, pieces: Iterable[str | Tag], matches: Sequence["Match | None"], sentences: Sequence[TranslatedSentence]
    ) -> None:
        """With a memory, `matches` has an entry for each sentence. There are `sentences` if they were asked for."""
        super().__init__(pieces)
        self.matches, self.sentences = matches, sentences


def describe(sentences: Sequence[TranslatedSentence]) -> list[str]:
    """A line for each, as a note in a document. Of several, each is known by its first words."""
    lines = []
    for sentence in sentences:
        opening = f"“{shorten(sentence.text, 40, placeholder='…')}”: " if len(sentences) > 1 else ""
        match = f", {sentence.match.percentage}% match" if sentence.match else ""
        line = "; ".join(
            [f"{opening}confidence {sentence.confidence:.0%} ({sentence.origin}{match})", *sentence.reasons]
        )
        lines.append(" ".join(line.split()))
    return lines


def context_of(passage: Sequence[str | Tag]) -> str:
    return passage.context if isinstance(passage, SourcePassage) else ""


def spellings_of(passage: Sequence[str | Tag]) -> Mapping[Tag, str]:
    return passage.spellings if isinstance(passage, SourcePassage) else {}
