"""Which of the served languages a text is in."""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

from py3langid.langid import MODEL_FILE, LanguageIdentifier

from dragoman.languages import parse
from dragoman.text.words import LETTERS

SAMPLE = 1000  # characters; more would cost time and settle nothing


class Guess(NamedTuple):
    language: str
    confidence: float  # 0 to 100


class Detector:
    def __init__(self, codes: Sequence[str]) -> None:
        self._codes = codes
        self._identifier = _identifier()
        labels = {parse(label).language: label for label in self._identifier.labels}
        labels.setdefault("nb", "no")  # The library calls Bokmål by the name of Norwegian as a whole.
        self._labels = {code: labels.get(parse(code).language) for code in codes}

    def rank(self, text: str) -> list[Guess]:
        """Every served language, the likeliest first. Without evidence they keep their order, and none is trusted."""
        sample = text.strip()[:SAMPLE]
        chances: dict[str | None, float] = dict(self._identifier.rank(sample)) if LETTERS.search(sample) else {}
        served = dict.fromkeys(self._labels.values())
        # A served language that the library does not know gets the chances of all the languages that are not served.
        chances[None] = sum(chance for label, chance in chances.items() if label not in served)
        total = sum(chances.get(label, 0.0) for label in served) or 1.0
        guesses = [Guess(code, 100 * chances.get(self._labels[code], 0.0) / total) for code in self._codes]
        return [Guess(code, round(share, 1)) for code, share in sorted(guesses, key=lambda guess: -guess.confidence)]


@cache
def _identifier() -> LanguageIdentifier:
    """It takes a second to load, and holds no state."""
    return LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
