"""How far a language model's translation can be trusted, by the probabilities of its tokens."""

import math
from collections.abc import Sequence
from itertools import accumulate
from statistics import fmean

from dragoman.backends.base import UNSURE, Judgement, Pair, ScoredToken
from dragoman.text.words import LETTERS

UNLIKELY = 0.1  # a word's probability
MOST_NAMED = 3  # words


def judge(pairs: Sequence[Pair]) -> Judgement | None:
    """The geometric mean of the tokens' probabilities, with the least likely words. None if the server told none."""
    tokens: list[ScoredToken] = [token for pair in pairs for token in pair.target.trace or ()]
    if not tokens:
        return None
    logs = [log for text, log in tokens for log in [log / max(len(text), 1)] * len(text)]  # for each character
    sums, text = list(accumulate(logs, initial=0.0)), "".join(token.text for token in tokens)
    words = sorted((sums[word.end()] - sums[word.start()], word[0]) for word in LETTERS.finditer(text))
    unlikely = list(dict.fromkeys(repr(word[:40]) for log, word in words if log < math.log(UNLIKELY)))
    doubts = [UNSURE.at((0, len(pairs[0].source.text)), ", ".join(unlikely[:MOST_NAMED]))] if unlikely else []
    return Judgement(math.exp(fmean(token.log_probability for token in tokens)), tuple(doubts))
