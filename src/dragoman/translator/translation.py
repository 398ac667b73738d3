"""What is asked of a translator, and what it gives."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import cached_property, partial
from typing import Any, NamedTuple, Self

from dragoman.backends.base import Explanation
from dragoman.content import Content, Range, edited, moved
from dragoman.content.passages import Passage, TranslatedSentence
from dragoman.errors import DragomanError
from dragoman.text.glossary import Glossary
from dragoman.text.wrapping import Unwrapped

MAX_CHARACTERS = 1_000_000  # in one text


class WordLink(NamedTuple):
    """A word of a translation, and a word of the source that it comes from."""

    source: Range
    target: Range


class Translation(str):
    """The translated text itself, which also says how it came about."""

    warnings: list[str]
    """What is in doubt, such as a sentence that had to be translated in pieces."""
    repairs: list[str]
    """Every repair of the model's first answer, also those that passed all checks and so gave no warning."""
    alternatives: list["Translation"]
    """With `n_best`, the next best translations."""
    explanation: list[Explanation]
    """With `explain`, an entry for each sentence."""
    _score: Callable[[], float]
    _assess: Callable[[], list[TranslatedSentence]]
    _links: list[WordLink]

    def __new__(cls, text: str, score: float = 0.0, warnings: Iterable[str] = ()) -> Self:
        self = super().__new__(cls, text)
        self.warnings, self.alternatives, self.explanation = list(warnings), [], []
        self.repairs, self._score, self._assess, self._links = [], partial(float, score), list, []
        return self

    @property
    def text(self) -> str:
        return str(self)

    @cached_property
    def score(self) -> float:
        """The mean log-probability of a token. It ranks one text's translations; to judge one, see `confidence`."""
        return self._score()

    @cached_property
    def sentences(self) -> list[TranslatedSentence]:
        """Each with its source, confidence, reasons for doubt and match. The model judges them when first asked."""
        return self._assess()

    @property
    def confidence(self) -> float:
        """From 0 to 1: that of its worst sentence."""
        return min((sentence.confidence for sentence in self.sentences), default=1.0)

    def __getstate__(self) -> dict[str, Any]:
        """The model does not travel with a copy."""
        return vars(self) | {"score": self.score, "sentences": self.sentences, "_score": float, "_assess": list}


class Query(NamedTuple):
    """A text to translate, with its caller's glossary and wishes, so that many callers' texts can share a batch."""

    text: str
    glossary: Glossary | None = None  # It comes before the translator's own.
    align: bool = False  # whether `links_of` its translation will be asked for
    assess: bool = False  # at once, and not when the confidence is first asked for

    def passage(self) -> Passage:
        return Passage(Content.of([checked_text(self.text)]))


def links_of(translation: Translation) -> list[WordLink]:
    """Which word comes from which, in the translation's order, if its query asked for that."""
    return translation._links


def rewrapped(translation: Translation, source: Unwrapped) -> Translation:
    """The translation of a text whose paragraphs were joined, wrapped as they were, and with ranges that fit that."""
    if not source.edits:
        return translation
    wrapping = source.wrapping(translation)
    in_source, in_target = moved(source.undoing), moved(wrapping)

    def sentences() -> list[TranslatedSentence]:
        return [
            replace(
                sentence,
                start=in_target(sentence.start, True),
                end=in_target(sentence.end, False),
                source_start=in_source(sentence.source_start, True),
                source_end=in_source(sentence.source_end, False),
            )
            for sentence in translation.sentences
        ]

    wrapped = Translation(edited(translation, wrapping), translation.score, translation.warnings)
    wrapped.alternatives = [rewrapped(other, source) for other in translation.alternatives]
    wrapped._assess = sentences
    wrapped._links = [
        WordLink(
            (in_source(old[0], True), in_source(old[1], False)), (in_target(new[0], True), in_target(new[1], False))
        )
        for old, new in translation._links
    ]
    return wrapped


def checked_text(text: Any) -> str:
    """The same text, unless it is none, is too long, or is not valid Unicode."""
    if not isinstance(text, str):
        raise DragomanError(f"only text can be translated, and this is {type(text).__name__}")
    if len(text) > MAX_CHARACTERS:
        raise DragomanError(f"a text of {len(text):,} characters is over the limit of {MAX_CHARACTERS:,}; split it up")
    try:
        text.encode()
    except UnicodeEncodeError:
        raise DragomanError(f"{text[:40]!a} is not valid Unicode; check its encoding") from None
    return text
