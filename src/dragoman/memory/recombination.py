"""New translations, put together from the phrases of the memory and of the model's own: a phrase-based stack search.

Each word of the sentence is translated once. Runs of words that the examples have are rewarded, most of all those of
the nearest (Zhang et al. 2018), and so is the order of the words in the matches and in the model's translation.
"""

import heapq
import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from operator import itemgetter, mul
from typing import NamedTuple

from dragoman.memory.phrases import LinkedExample, Phrase, PhraseFeatures, embeddings, generic
from dragoman.memory.tokens import Token, Tokens
from dragoman.memory.word_order import guides

BEAM = 10
EXTENSIONS = 14  # of each hypothesis
RIVALS = 4  # phrases for the same words
ORDER = 4  # tokens in the longest run that is rewarded
SHORT = 4  # letters; such a word is more often grammar than wording
EDGE = "\n"

Keys = tuple[str, ...]


class RunFeatures(NamedTuple):
    """Of one run of 1 to `ORDER` tokens."""

    word: float  # whether it is one token, and the memory has it
    pair: float
    longer: float
    frequency: float  # the logarithm of one more than the number of examples that have it
    similarity: float  # of the nearest of those, squared
    drafted: float  # whether the model wrote it
    wording: float = 0  # for one long word of the nearest match: its similarity, squared


# These were fitted to BLEU on the validation parts of software messages, image captions and everyday sentences.
PHRASE_WEIGHTS = PhraseFeatures(
    phrases=-0.6,
    frequency=1.0,
    source_fit=0.3,
    target_fit=0.5,
    similarity=1.4,
    remembered=0.45,
    drafted=0.6,
    context=0.5,
    stray=-0.9,
    loose_words=0.6,
    loose_signs=-1.0,
    dropped=-1.8,
    copied=-1.8,
)
# But `wording` is there so that a single correction's words are not given up for the model's.
RUN_WEIGHTS = RunFeatures(word=-0.3, pair=0.75, longer=0.35, frequency=0.13, similarity=1.0, drafted=0.45, wording=7.0)
LENGTH = -2.1
DISORDER = -0.25, -0.9, -1.2, -0.5  # for each two words that change places, against each guide
# BLEU asks for no such cost, but grammar goes wrong between two words that no example has side by side.
SEAM = 2.0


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


_Stack = dict[tuple[int, Keys], Recombined]  # by the words translated, and the words written


class _Option(NamedTuple):
    phrase: Phrase
    keys: Keys
    gain: float  # its score, less the best that could be had for its words; so hypotheses compare fairly
    earlier: tuple[tuple[float, int], ...]  # for each guide to the order: its weight, and the words that it has before


class Recombiner:
    def __init__(self, sentence: Tokens, examples: Sequence[LinkedExample], phrases: Sequence[Phrase]) -> None:
        self._size, self._guides = len(sentence), guides(sentence, examples)
        runs = _runs(sentence, examples, {key for phrase in phrases for key in generic(phrase.target)})
        # Every token pays for a seam, and gets that back if an example has it after the same token.
        self._rewards = {run: _dot(RUN_WEIGHTS, features) + SEAM * (len(run) == 2) for run, features in runs.items()}

    def search(self, phrases: Sequence[Phrase], forced: Keys = ()) -> list[Recombined]:
        """The best first; or, with `forced`, only the ways to write that. There may be none."""
        options, ceiling = self._options(phrases)
        stacks: list[_Stack] = [{} for _ in range(self._size + 1)]  # by how many tokens are translated
        stacks[0][0, (EDGE,)] = Recombined(ceiling, ())
        for stack in stacks[:-1]:
            for (covered, written), (score, used) in _pruned(stack):
                rest = forced[len(written) - 1 :]
                allowed = (
                    [option for option in options if rest[: len(option.keys)] == option.keys] if forced else options
                )
                for gain, keys, phrase in self._extensions(covered, written, allowed):
                    state = covered | phrase.covered, written + keys
                    if (size := state[0].bit_count()) == self._size:
                        gain += self._reward_across(state[1][1 - ORDER :], (EDGE,))
                    if state not in stacks[size] or stacks[size][state].score < score + gain:
                        stacks[size][state] = Recombined(score + gain, (*used, phrase))
        found = (found for (_, written), found in stacks[-1].items() if not forced or written[1:] == forced)
        return sorted(found, key=lambda found: -found.score)

    def _extensions(self, covered: int, written: Keys, options: Sequence[_Option]) -> list[tuple[float, Keys, Phrase]]:
        left, tail, fitting = ~covered, written[1 - ORDER :], []
        for phrase, keys, gain, earlier in options:
            # A word is dropped only in its turn, or the beam would fill with the same drops in different orders.
            if not phrase.covered & covered and (keys or not phrase.covered >> 1 & left):
                for weight, words in earlier:
                    gain += weight * (words & left).bit_count()
                if keys and (tail[-1], keys[0]) in self._rewards:
                    gain += self._reward_across(tail, keys)
                fitting.append((gain, keys, phrase))
        return heapq.nlargest(EXTENSIONS, fitting, key=itemgetter(0))

    def _reward_within(self, keys: Keys) -> float:
        runs = (keys[start : start + size] for size in range(1, ORDER + 1) for start in range(len(keys) - size + 1))
        return sum([self._rewards.get(run, 0.0) for run in runs]) + (LENGTH - SEAM) * len(keys)

    def _reward_across(self, tail: Keys, keys: Keys) -> float:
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
        rivals: dict[int, list[tuple[float, Keys, Phrase]]] = defaultdict(list)
        for phrase in phrases:
            keys = generic(phrase.target)
            score = _dot(PHRASE_WEIGHTS, phrase.features) + self._reward_within(keys)
            rivals[phrase.covered].append((score, keys, phrase))
        places = {covered: [at for at in range(self._size) if covered >> at & 1] for covered in rivals}
        best = [-math.inf] * self._size
        for covered, ranked in rivals.items():
            ranked[:] = heapq.nlargest(RIVALS, ranked, key=itemgetter(0))
            for at in places[covered]:
                best[at] = max(best[at], ranked[0][0] / len(places[covered]))
        options: list[_Option] = []
        for covered, ranked in rivals.items():
            by_guide = zip(DISORDER, self._guides, strict=False)
            earlier = tuple(
                (weight * guide.trust, words) for weight, guide in by_guide if (words := guide.before(covered))
            )
            ceiling = sum(best[at] for at in places[covered])
            options += (
                _Option(phrase, keys, score - ceiling, earlier if keys else ()) for score, keys, phrase in ranked
            )
        return options, sum(best)


def _pruned(stack: _Stack) -> list[tuple[tuple[int, Keys], Recombined]]:
    """Of those that will go on alike, only two."""
    kept, alike = [], Counter[object]()
    for (covered, written), found in sorted(stack.items(), key=lambda item: -item[1].score):
        alike[key := (covered, written[-2:])] += 1
        if alike[key] <= 2:
            kept.append(((covered, written), found))
        if len(kept) == BEAM:
            break
    return kept


def _runs(sentence: Tokens, examples: Sequence[LinkedExample], usable: set[str]) -> dict[Keys, RunFeatures]:
    """Those that can be written with the usable tokens."""
    seen: dict[Keys, list[float]] = defaultdict(list)
    drafted: set[Keys] = set()
    for example in examples:
        keys = (EDGE, *generic(example.pair.target), EDGE)
        runs, size = set(), 0
        for end, key in enumerate(keys, 1):
            size = min(size + 1, ORDER) if key in usable or key == EDGE else 0
            runs.update([keys[start:end] for start in range(end - size, end)])
        if example.is_draft:
            drafted = runs
        for run in () if example.is_draft else runs:
            seen[run].append(example.similarity)
    features = dict.fromkeys(drafted, RunFeatures(0, 0, 0, 0, 0, 1))
    wording = _wording(sentence, next(example for example in examples if example.is_match))
    for run, near in seen.items():
        sizes = len(run) == 1, len(run) == 2, len(run) > 2
        features[run] = RunFeatures(*sizes, math.log1p(len(near)), max(near) ** 2, run in drafted, wording.get(run, 0))
    return features


def _wording(sentence: Tokens, match: LinkedExample) -> dict[Keys, float]:
    """The long words by which the match translates what it shares with the sentence."""
    shared, (_, target, links, _, _) = next(embeddings(sentence, match)).keys(), match.pair
    words = (key for key, linked in zip(generic(target), links, strict=True) if linked and shared >= set(linked))
    return {(word,): match.similarity**2 for word in words if len(word) > SHORT}


def _dot(weights: Sequence[float], features: Sequence[float]) -> float:
    return sum(map(mul, weights, features))
