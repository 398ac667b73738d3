"""What a document hands to the translator, and what it gets back."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from textwrap import shorten
from typing import Any, Literal, NamedTuple

from dragoman.content.content import Content

DOUBTFUL = 0.6  # A sentence with less confidence is marked, for a person to check.

Formality = Literal["formal", "informal"]
"""The register in which a translation addresses its reader: Sie or du, vous or tu."""
Provenance = Literal["memory", "near match", "model", "glossary", "copied"]
MatchKind = Literal["exact", "adapted", "repaired", "offered"]


class Match(NamedTuple):
    """What the memory had for a sentence, and what became of it."""

    source: str
    target: str
    percentage: int  # of the two sources' words, those that they share, in order; only an exact match has 100
    kind: MatchKind
    """The translation is the target: as it stands; with other numbers, placeholders, case or last mark; or
    with the differing words translated anew. Or else it is the model's own, and the match is only there to be seen."""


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
    match: Match | None
    """What the memory had, with its `source`, `target`, `percentage` and `kind`."""
    origin: Provenance
    _features: Mapping[str, float] = field(default_factory=dict, repr=False, compare=False)  # to calibrate by


class Surroundings(NamedTuple):
    """Where a text stands in its document. Only a model that reads context is told."""

    kind: Literal["text", "subtitle", "app string"] = "text"
    before: tuple[tuple[str, str], ...] = ()  # earlier texts, each with its translation or else with ""
    after: str = ""  # the next text
    key: str = ""  # the name of an app's string
    notes: tuple[str, ...] = ()  # what the file tells a translator, such as a programmer's comment


@dataclass(frozen=True)
class Passage:
    """A paragraph, heading, cell or message, or the translation of one. Its codes are well nested."""

    content: Content
    context: str = ""
    """What tells equal texts apart, such as a msgctxt or a key."""
    curly: bool | None = None
    """Whether its document has curly apostrophes. With None, its own text decides."""
    before: str = ""
    """The text of the passage before it, which shows whether it is a signature."""
    surroundings: Surroundings = field(default_factory=Surroundings)
    formality: Formality | None = None
    """The register that it is to get, whatever the translator's is."""
    matches: Sequence[Match | None] = ()
    """Of a translation that was made with a memory: an entry for each sentence."""
    sentences: Sequence[TranslatedSentence] = ()
    """Of a translation, if they were asked for."""
    warnings: Sequence[str] = ()
    """Of a translation: each after the first words of its source."""
    has_failed: bool = False
    """Of a translation: whether it is surely none, as an echo is, and so no example for the next."""


TranslatePassages = Callable[[Sequence[Passage]], list[Passage]]
"""Gives one passage for each, well nested, with every code exactly once and the outer white space kept.

Marks keep their order among themselves; other codes follow their words. A code stays inside the pair that held it.
"""


def sentence_as_json(sentence: TranslatedSentence) -> dict[str, Any]:
    """The sentence as `--json` and the HTTP API show it."""
    return {
        "source": sentence.source,
        "text": sentence.text,
        "confidence": round(sentence.confidence, 3),
        "reasons": sentence.reasons,
        "match": sentence.match and sentence.match._asdict(),
        "origin": sentence.origin,
    }


def describe(sentences: Sequence[TranslatedSentence]) -> list[str]:
    """A line for each sentence, as a note in a document. Of several, each is known by its first words."""
    lines = []
    for sentence in sentences:
        opening = f"“{shorten(sentence.text, 40, placeholder='…')}”: " if len(sentences) > 1 else ""
        match = f", {sentence.match.percentage}% match" if sentence.match else ""
        line = "; ".join(
            [f"{opening}confidence {sentence.confidence:.0%} ({sentence.origin}{match})", *sentence.reasons]
        )
        lines.append(" ".join(line.split()))
    return lines
