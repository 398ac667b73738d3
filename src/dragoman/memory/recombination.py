"""New translations, put together from the phrases of the memory and of the model's own: a phrase-based stack search.

Each word of the sentence is translated once. Runs of words that the examples have are rewarded, most of all those of
the nearest (Zhang et al. 2018), and so is the order of the words in the matches and in the model's translation.
"""

import heapq
import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from operator import mul
from statistics import fmean
from typing import NamedTuple

from dragoman.memory.phrases import Example, Phrase, PhraseFeatures, embeddings, generic
from dragoman.memory.tokens import Token, Tokens

BEAM = 10
EXTENSIONS = 14  # of each hypothesis
RIVALS = 4  # phrases for the same words
ORDER = 4  # tokens in the longest run that is rewarded
EDGE = "\n"


class RunFeatures(NamedTuple):
    """Of one run of 1 to `ORDER` tokens."""

    word: float  # whether it is one token, and the memory has it
    pair: float
    longer: float
    frequency: float  # the logarithm of one more than the number of examples that have it
    similarity: float  # of the nearest of those, squared
    own: float  # whether the model wrote it


class Weights(NamedTuple):
    phrase: PhraseFeatures
    run: RunFeatures
    length: float
    disorder: tuple[float, ...]  # for each two words that change places, against: the source, the model, the matches


# Fitted to BLEU on the validation parts of software messages and of everyday sentences.
WEIGHTS = Weights(
    PhraseFeatures(
        phrases=-0.6,
        frequency=1.0,
        source_fit=0.3,
        target_fit=0.5,
        similarity=1.4,
        remembered=0.45,
        own=0.6,
        context=0.5,
        stray=-0.9,
        loose_words=0.6,
        loose_signs=-1.0,
        dropped=-1.8,
        copied=-1.8,
    ),
    RunFeatures(word=-0.3, pair=0.75, longer=0.35, frequency=0.13, similarity=1.0, own=0.45),
    length=-2.1,
    disorder=(-0.25, -0.6, -0.3, -1.0),
)


class Recombined(NamedTuple):
    score: float
    phrases: tuple[Phrase, ...]

    @property
    def tokens(self) -> list[Token]:
        """Spaced as in the examples, except where two phrases meet."""
        tokens, is_glued = list[Token](), False
        for phrase in (phrase for phrase in self.phrases if phrase.target):
            first, *rest = phrase.target
            is_attached = first.kind == "punctuation" and first.key not in "“([{¿¡" and not first.space
            space = "" if is_glued or is_attached else first.space or " "
            tokens += [first._replace(space=space), *rest]
            is_glued = phrase.is_glued
        return tokens


_Stack = dict[tuple[int, tuple[str, ...]], Recombined]  # by the words translated, and the words written


class _Option(NamedTuple):
    phrase: Phrase
    keys: tuple[str, ...]
    gain: float  # its score, less the best that could be had for its words; so hypotheses compare fairly
    earlier: tuple[tuple[float, int], ...]  # for each guide to the order: its weight, and the words that it has before


class Recombiner:
    def __init__(
        self, sentence: Tokens, examples: Sequence[Example], phrases: Sequence[Phrase], weights: Weights = WEIGHTS
    ) -> None:
        self._size, self._weights = len(sentence), weights
        self.runs = _runs(examples, {key for phrase in phrases for key in generic(phrase.target)})
        self._rewards = {run: _dot(weights.run, features) for run, features in self.runs.items()}
        own, matches = ([e for e in examples if test(e)] for test in (lambda e: e.is_own, lambda e: e.is_match))
        guides = [(_target_order(sentence, e), e.similarity or 1.0) for e in (*own, *matches[:2])]
        self.guides = [
            (_predecessors(order, len(sentence)), trust)
            for order, trust in [({at: at for at in range(len(sentence))}, 1.0), *guides]
        ]

    def search(self, phrases: Sequence[Phrase], forced: tuple[str, ...] = ()) -> list[Recombined]:
        """The best first; or, with `forced`, only the ways to write that. There may be none."""
        (options, ceiling), everything = self._options(phrases), (1 << self._size) - 1
        stacks: list[_Stack] = [{} for _ in range(self._size + 1)]
        stacks[0][0, (EDGE,)] = Recombined(ceiling, ())
        for stack in stacks[:-1]:
            for (covered, written), (score, used) in _pruned(stack):
                left, tail = everything & ~covered, written[1 - ORDER :]
                fitting = [
                    (
                        gain
                        + sum([weight * (words & left).bit_count() for weight, words in earlier])
                        + (self._reward_across(tail, keys) if (tail[-1], *keys[:1]) in self._rewards else 0),
                        keys,
                        phrase,
                    )
                    for phrase, keys, gain, earlier in options
                    if not phrase.covered & covered
                    and (keys or not phrase.covered >> 1 & left)
                    and (not forced or forced[len(written) - 1 :][: len(keys)] == keys)
                ]
                for gain, keys, phrase in heapq.nlargest(EXTENSIONS, fitting, key=lambda entry: entry[0]):
                    now = covered | phrase.covered
                    gain += score
                    if now == everything:
                        gain += self._reward_across((tail + keys)[1 - ORDER :], (EDGE,))
                    rival = stacks[now.bit_count()].get(key := (now, written + keys))
                    if rival is None or rival.score < gain:
                        stacks[now.bit_count()][key] = Recombined(gain, (*used, phrase))
        found = (found for (_, written), found in stacks[-1].items() if not forced or written[1:] == forced)
        return sorted(found, key=lambda found: -found.score)

    def reward(self, keys: tuple[str, ...]) -> float:
        """Of all the runs in these."""
        runs = (keys[start : start + size] for size in range(1, ORDER + 1) for start in range(len(keys) - size + 1))
        return sum([self._rewards.get(run, 0.0) for run in runs]) + self._weights.length * len(keys)

    def _reward_across(self, tail: tuple[str, ...], keys: tuple[str, ...]) -> float:
        """Of the runs that begin in the first and end in the second. Without a run, no longer one is there."""
        total = 0.0
        for before in range(1, len(tail) + 1):
            for after in range(1, min(ORDER - before, len(keys)) + 1):
                if (reward := self._rewards.get(tail[-before:] + keys[:after])) is None:
                    if after == 1:
                        return total
                    break
                total += reward
        return total

    def _options(self, phrases: Sequence[Phrase]) -> tuple[list[_Option], float]:
        """And what their gains leave out of a whole translation's score."""
        rivals: dict[int, list[tuple[float, tuple[str, ...], Phrase]]] = defaultdict(list)
        for phrase in phrases:
            keys = generic(phrase.target)
            rivals[phrase.covered].append(
                (_dot(self._weights.phrase, phrase.features) + self.reward(keys), keys, phrase)
            )
        places = {covered: [at for at in range(self._size) if covered >> at & 1] for covered in rivals}
        best = [-math.inf] * self._size
        for covered, own in rivals.items():
            own[:] = heapq.nlargest(RIVALS, own, key=lambda entry: entry[0])
            for at in places[covered]:
                best[at] = max(best[at], own[0][0] / len(places[covered]))
        options = []
        for covered, own in rivals.items():
            earlier = tuple(
                (weight * trust, words)
                for weight, (trust, words) in zip(self._weights.disorder, self.earlier(covered), strict=False)
                if words
            )
            ceiling = sum(best[at] for at in places[covered])
            options += (_Option(phrase, keys, score - ceiling, earlier if keys else ()) for score, keys, phrase in own)
        return options, sum(best)

    def earlier(self, covered: int) -> list[tuple[float, int]]:
        """For each guide to the order: how far it is trusted, and the other words that it puts before any of these."""
        found = []
        for predecessors, trust in self.guides:
            words = 0
            for at, own in enumerate(predecessors):
                words |= own * (covered >> at & 1)
            found.append((trust, words & ~covered))
        return found


def _pruned(stack: _Stack) -> list[tuple[tuple[int, tuple[str, ...]], Recombined]]:
    """Of those that will go on alike, only two."""
    kept, alike = [], Counter[object]()
    for (covered, written), found in sorted(stack.items(), key=lambda item: -item[1].score):
        alike[key := (covered, written[-2:])] += 1
        if alike[key] <= 2:
            kept.append(((covered, written), found))
        if len(kept) == BEAM:
            break
    return kept


def _runs(examples: Sequence[Example], usable: set[str]) -> dict[tuple[str, ...], RunFeatures]:
    """Those that can be written with the usable tokens."""
    seen: dict[tuple[str, ...], list[float]] = defaultdict(list)
    own: set[tuple[str, ...]] = set()
    for example in examples:
        keys = (EDGE, *generic(example.pair.target), EDGE)
        runs, size = set(), 0
        for end, key in enumerate(keys, 1):
            size = min(size + 1, ORDER) if key in usable or key == EDGE else 0
            runs.update([keys[start:end] for start in range(end - size, end)])
        if example.is_own:
            own = runs
        for run in () if example.is_own else runs:
            seen[run].append(example.similarity)
    features = dict.fromkeys(own, RunFeatures(0, 0, 0, 0, 0, 1))
    for run, near in seen.items():
        features[run] = RunFeatures(
            len(run) == 1, len(run) == 2, len(run) > 2, math.log1p(len(near)), max(near) ** 2, run in own
        )
    return features


def _target_order(sentence: Tokens, example: Example) -> dict[int, float]:
    """Where the example's target has each token of the sentence. One that it lacks stands where the other word did."""
    places = defaultdict(list)
    for at, linked in enumerate(example.pair.links):
        for place in linked:
            places[place].append(at)
    shared = sorted(next(embeddings(sentence, example)).items())
    order = {at: fmean(places[place]) for place, at in shared if place in places}
    edges = [(-1, -1), *shared, (len(example.pair.source), len(sentence))]
    for (old_before, before), (old_after, after) in zip(edges, edges[1:], strict=False):
        if replaced := [at for place in range(old_before + 1, old_after) for at in places.get(place, ())]:
            order |= dict.fromkeys(range(before + 1, after), fmean(replaced))
    return order


def _predecessors(order: dict[int, float], size: int) -> list[int]:
    return [sum(1 << other for other, place in order.items() if place < order.get(at, -1)) for at in range(size)]


def _dot(weights: Sequence[float], features: Sequence[float]) -> float:
    return sum(map(mul, weights, features))
