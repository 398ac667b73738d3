"""What an engine offers: token ids in, hypotheses out. Sources and targets are given bare.

It adds START and END, and the prompt that asks its model for one direction.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple, Protocol, Self

from dragoman.errors import DragomanError
from dragoman.tokenizers import Prompt

MAX_THREADS = 1024

Tokens = Sequence[int]
Attention = list[list[float]]  # a row for each target token, a column for each source token


class Hypothesis(NamedTuple):
    tokens: list[int]
    score: float  # NaN from an engine that does not tell; its `score` then gives the tokens' own


class Engine(Protocol):
    def search(
        self, sources: Sequence[Tokens], limits: Sequence[int], beam: int, prefixes: Sequence[Tokens] = ()
    ) -> list[list[Hypothesis]]:
        """For each source, up to `beam` hypotheses of at most its limit of tokens, the best first.

        If there are `prefixes`, each source's hypotheses open with its own.
        """

    def score(self, sources: Sequence[Tokens], targets: Sequence[Tokens]) -> list[list[float]]:
        """Forced scoring: the log-probability of each token of each target, and last of its END."""

    def attend(self, sources: Sequence[Tokens], targets: Sequence[Tokens]) -> list[Attention | None]:
        """Where the model looks as it writes each target. None if it has no attention."""

    def prompted(self, prompt: Prompt) -> Self:
        """An engine for another direction, on the same weights."""


def ranked(found: Sequence[tuple[list[int], float]], beam: int, length_penalty: float) -> list[Hypothesis]:
    """From a search's finished (tokens, log-probability): the `beam` likeliest, the best for its length first.

    The score is the log-probability over the length, END included, to the power `length_penalty`. Without that,
    short ones would always win.
    """
    likeliest = sorted(found, key=lambda entry: -entry[1])[:beam]
    scored = [Hypothesis(tokens, total / (len(tokens) + 1) ** length_penalty) for tokens, total in likeliest]
    return sorted(scored, key=lambda hypothesis: -hypothesis.score)


def batches_of(sources: Sequence[Tokens], tokens: int) -> Iterator[list[int]]:
    """Indices, with sentences of like length together, the shortest first. A batch has at most so many tokens."""
    batch: list[int] = []
    for index in sorted(range(len(sources)), key=lambda index: len(sources[index])):
        if batch and (len(batch) + 1) * (len(sources[index]) + 1) > tokens:
            yield batch
            batch = []
        batch.append(index)
    if batch:
        yield batch


def checked_threads(threads: int) -> int:
    if not 1 <= threads <= MAX_THREADS:
        raise DragomanError(f"--threads {threads} is out of range; give 1 to {MAX_THREADS}")
    return threads
