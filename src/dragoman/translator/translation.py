"""What is asked of a translator, and what it gives."""

from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from typing import Any, NamedTuple, Self

from dragoman.text.annotations import TranslatedSentence
from dragoman.text.glossary import Glossary
from dragoman.translator.explanation import Explanation
from dragoman.translator.origins import Origin


class Translation(str):
    """The translated text itself, which also says how it came about."""

    score: float
    """The mean log-probability of a token. It ranks one text's translations; to judge one, see `confidence`."""
    warnings: list[str]
    """What is in doubt, such as a sentence that had to be translated in pieces."""
    repairs: list[str]
    """Every repair of the model's first answer, also those that passed all checks and so gave no warning."""
    alternatives: list["Translation"]
    """With `n_best`, the next best translations."""
    explanation: list[Explanation]
    """With `explain`, an entry for each sentence."""
    _assess: Callable[[], list[TranslatedSentence]]

    def __new__(cls, text: str, score: float = 0.0, warnings: Iterable[str] = ()) -> Self:
        self = super().__new__(cls, text)
        self.score, self.warnings, self.alternatives, self.explanation = score, list(warnings), [], []
        self.repairs, self._assess = [], list
        return self

    @property
    def text(self) -> str:
        return str(self)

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
        return vars(self) | {"sentences": self.sentences, "_assess": list}


class Order(NamedTuple):
    """A text with wishes of its own, so that the texts of different callers can share a batch."""

    text: str
    glossary: Glossary | None = None  # comes before the translator's own
    align: bool = False
    assess: bool = False  # at once, and not when the confidence is first asked for


Result = tuple[Translation, Sequence[list[Origin]]]  # with the origins of its words, and of each alternative's
