"""What can be told to be wrong with a repaired match without asking the model."""

from collections import Counter
from collections.abc import Callable, Sequence
from itertools import pairwise

import regex

from dragoman.languages import Language, LanguagePair
from dragoman.memory.tokens import CLOSING, OPENING, Tokens, join, keys, places_of

_Pair = tuple[Tokens, Tokens]

STEM = 5  # letters

_STOP = regex.compile(r"[\p{Terminal_Punctuation}\p{Pd}…]")


class Guard:
    """The tests that the proposals for one sentence must pass."""

    def __init__(self, drafted: _Pair, match: _Pair, kept: Sequence[Tokens], languages: LanguagePair) -> None:
        """`drafted` is the sentence with the model's translation. `kept` are the terms and names in that."""
        self._drafted, self._match, self._kept, self._language = drafted, match, kept, languages[1]
        self._differs = words(drafted[0]) != words(match[0])
        # The match may say "not valid" where the model says "invalid", but only if the sources agree in that.
        is_alike = len({_negations(join(pair[0]), languages[0]) for pair in (drafted, match)}) == 1
        counts = [_negations(join(pair[1]), languages[1]) for pair in ([drafted, match] if is_alike else [drafted])]
        self._allowed_negations = range(min(counts), max(counts) + 1)
        self._stems = _stems(drafted[1]) | _stems(match[1])
        self._doubled = {a for side in (*drafted, match[1]) for a, b in pairwise(keys(side)) if a == b}

    def passes(self, tokens: Tokens) -> bool:
        return (
            bool(words(tokens))
            and not (self._differs and words(tokens) == words(self._match[1]))
            and _negations(join(tokens), self._language) in self._allowed_negations
            and all(self._is_as_before(measure, tokens) for measure in (_codes, _enclosures, _ending))
            and all(len(places_of(run, tokens)) >= len(places_of(run, self._drafted[1])) for run in self._kept)
            and all(count <= max(self._stems[stem], 1) for stem, count in _stems(tokens).items())
            and all(a != b or a in self._doubled for a, b in pairwise(keys(tokens)))
        )

    def _is_as_before(self, measure: Callable[[Tokens], object], tokens: Tokens) -> bool:
        """As in the source, or as the model had it."""
        return measure(tokens) in map(measure, self._drafted)


def words(tokens: Tokens) -> list[str]:
    return [token.key for token in tokens if token.kind == "word"]


def _negations(text: str, language: Language) -> int:
    """How many words of negation it has. None are found in a language that has no list."""
    return len(regex.findall(rf"(?i)\b(?:{language.negations})\b", text)) if language.negations else 0


def _stems(tokens: Tokens) -> Counter[str]:
    """A word that comes twice was taken from both the match and the model's translation."""
    return Counter(word[:STEM] for word in words(tokens) if len(word) >= STEM)


def _codes(tokens: Tokens) -> Counter[str]:
    return Counter(token.key for token in tokens if token.kind in ("code", "number"))


def _enclosures(tokens: Tokens) -> list[list[str]]:
    return [[key for key in keys(tokens) if key in marks] for marks in (OPENING + CLOSING, "()[]{}")]


def _ending(tokens: Tokens) -> str:
    return tokens[-1].key if _STOP.match(tokens[-1].key) else ""
