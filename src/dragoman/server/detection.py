"""Which of the served languages a text is in.

Unless py3langid is 90% sure, `auto` takes the likeliest language that can be translated into the target. A served
language that it does not know is chosen for text that looks like none of the others.
"""

from collections.abc import Sequence
from typing import NamedTuple

from dragoman.text.identification import identifier, label_of
from dragoman.text.words import LETTERS

SAMPLE = 1000  # characters; more would cost time and settle nothing
UNSERVED_ODDS = 10  # At these odds a short sentence is nearly always caught, and English that is half typed is not.
MISTAKEN_ODDS = 100  # against the language that a user has named, since a false hint is worse than none
FEWEST_LETTERS = 15  # in a text whose named language is doubted

_NO_LANGUAGE = "zxx"


class Guess(NamedTuple):
    language: str
    confidence: float  # 0 to 100


class Ranking(NamedTuple):
    guesses: list[Guess]  # every served language, the likeliest first
    unserved: str | None  # another language, if that is far likelier than any of them


class Detector:
    def __init__(self, codes: Sequence[str]) -> None:
        self._codes = codes
        self._identifier = identifier()
        self._labels = {code: label_of(code) for code in codes}

    def rank(self, text: str) -> Ranking:
        """Without evidence the served languages keep their order, and none is trusted."""
        sample = text.strip()[:SAMPLE]
        chances: dict[str | None, float] = dict(self._identifier.rank(sample)) if LETTERS.search(sample) else {}
        likeliest, served = next(iter(chances), None), dict.fromkeys(self._labels.values())
        # A served language that the library does not know gets the chances of all the languages that are not served.
        chances[None] = sum(chance for label, chance in chances.items() if label not in served)
        own = [chances.get(label, 0.0) for label in served]
        is_unserved = likeliest not in (None, _NO_LANGUAGE) and chances[likeliest] > UNSERVED_ODDS * max(own)
        total = 1.0 if is_unserved else sum(own) or 1.0
        guesses = [Guess(code, 100 * chances.get(self._labels[code], 0.0) / total) for code in self._codes]
        guesses.sort(key=lambda guess: -guess.confidence)
        return Ranking([Guess(code, round(share, 1)) for code, share in guesses], likeliest if is_unserved else None)

    def other_than(self, code: str, text: str) -> str | None:
        """The language of a text that is clearly not in the one that its user has named."""
        sample, own = text.strip()[:SAMPLE], self._labels[code]
        if own is None or sum(map(str.isalpha, sample)) < FEWEST_LETTERS:
            return None
        chances = dict(self._identifier.rank(sample))
        likeliest = next(iter(chances))
        if likeliest == _NO_LANGUAGE or chances[likeliest] <= MISTAKEN_ODDS * chances[own]:
            return None
        return next((served for served, label in self._labels.items() if label == likeliest), likeliest)
