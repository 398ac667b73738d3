"""Data augmentation that prepares a model for real text: slots to copy, changed letter case, and fragments.

A pair is repeated with slots for the numbers and names on both of its sides, and others get slots for word pairs that
co-occur in the corpus. This takes a share of the steps: after 800 steps on Multi30k it costs 0.7 BLEU.
"""

import random
from collections.abc import Iterable, Iterator, Sequence
from itertools import cycle

import numpy as np
import regex

from dragoman.backends.seq2seq.slots import TAUGHT_SLOTS, Slot, find_slots, mask
from dragoman.languages import UNSPACED, Language
from dragoman.text.orthography import Orthography
from dragoman.text.words import capitalise

Pair = tuple[str, str]

# The share of pairs that give a new one of each kind.
SLOT_SHARE, CASE_SHARE, CLAUSE_SHARE, WORD_SHARE = 0.06, 0.005, 0.005, 0.06
DICTIONARY_PAIRS = 30_000
MOST_SEARCHED = 250_000  # pairs, for spans. It is slow, and so many teach copying as well as millions would.
GRAMMAR_WORDS = 40  # The commonest words of a language are never names or terms.

# Chinese has no spaces, and most of its words are two characters long.
_WORD = regex.compile(rf"\p{{Han}}{{1,2}}|[\p{{Katakana}}ー]+|[^\W\d{UNSPACED}]+")


class Augmenter:
    def __init__(
        self,
        sample: Sequence[Pair],
        source_orthography: Orthography,
        target_orthography: Orthography,
        language: Language,
    ) -> None:
        """`language` is that of the sources."""
        self.language = language
        self.source_orthography, self.target_orthography = source_orthography, target_orthography
        self.dictionary = learn_dictionary(sample)
        self.random = random.Random(0)

    def pairs_from(self, pairs: Iterable[Pair], count: int) -> Iterator[Pair]:
        """The `count` pairs with slots where the translator will put them, and variants of a few others.

        The pairs are to be learnt as they stand too, since an exported model is run without slots.
        """
        words = cycle(self.dictionary)
        for source, target in pairs:
            searched = count <= MOST_SEARCHED or self.random.random() < MOST_SEARCHED / count
            masked = (
                _mask_both(source, target, find_slots(source, self.source_orthography, self.language))
                if searched
                else None
            )
            if masked:
                yield masked
                continue
            if self.random.random() < SLOT_SHARE and (with_slots := self._with_slots(source, target)):
                yield with_slots
            if self.random.random() < CASE_SHARE:
                yield self._in_other_case(source, target)
            if self.random.random() < CLAUSE_SHARE and source.count(", ") == target.count(", ") == 1:
                yield self.random.choice(list(zip(source.split(", "), target.split(", "), strict=True)))
            if self.random.random() < WORD_SHARE and self.dictionary:
                yield self._single_word(next(words))

    def _with_slots(self, source: str, target: str) -> Pair | None:
        """Words whose translations are known give way to slots, or now and then are followed by one, as by an emoji."""
        in_target = {word[0].lower(): word.span() for word in _WORD.finditer(target)}
        matches = {
            in_target[translation]: word.span()
            for word in _WORD.finditer(source)
            if (translation := self.dictionary.get(word[0].lower())) in in_target
        }
        if not matches:
            return None
        count = min(len(matches), self.random.choice((1, 1, 1, 2, 2, 3, 4, len(TAUGHT_SLOTS))))
        chosen = sorted(self.random.sample(list(matches), count), key=matches.__getitem__)
        styles = [self.random.choices(("{1}", "{0} {1}", "{1} {0}"), (8, 1, 2))[0] for _ in chosen]

        def replace(text: str, places: list[tuple[int, int]]) -> str:
            for (start, end), slot, style in sorted(zip(places, TAUGHT_SLOTS, styles, strict=False), reverse=True):
                text = text[:start] + style.format(text[start:end], slot) + text[end:]
            return text

        return replace(source, [matches[place] for place in chosen]), replace(target, chosen)

    def _in_other_case(self, source: str, target: str) -> Pair:
        """Whole sentences are brought into plain case before the model sees them; stray capitals are not."""
        words = source.split()
        at = self.random.randrange(len(words))
        words[at] = words[at].lower() if words[at][0].isupper() else capitalise(words[at])
        return " ".join(words), target

    def _single_word(self, word: str) -> Pair:
        source, target = self.source_orthography.usual(word), self.target_orthography.usual(self.dictionary[word])
        return (capitalise(source), capitalise(target)) if self.random.random() < 0.3 else (source, target)


def learn_dictionary(pairs: Sequence[Pair]) -> dict[str, str]:
    """Words that keep turning up together, and more with each other than with any other. The commonest come first."""
    ids: tuple[dict[str, int], dict[str, int]] = {}, {}
    sides: tuple[list[list[int]], list[list[int]]] = [], []
    for pair in pairs:
        for text, known, side in zip(pair, ids, sides, strict=True):
            words = dict.fromkeys(_WORD.findall(text.lower())[:40])
            side.append([known.setdefault(word, len(known)) for word in words])
    if not ids[0] or not ids[1]:
        return {}
    source_counts, target_counts = (np.bincount([word for row in side for word in row]) for side in sides)
    grammar = set(np.argsort(-source_counts, kind="stable")[: min(GRAMMAR_WORDS, len(source_counts) // 20)].tolist())
    size = len(target_counts)
    meetings = (
        s * size + t for left, right in zip(*sides, strict=True) for s in left if s not in grammar for t in right
    )
    codes, together = np.unique(np.fromiter(meetings, np.int64), return_counts=True)
    sources, targets = codes // size, codes % size
    dice = 2 * together / (source_counts[sources] + target_counts[targets])
    likely = np.flatnonzero((together >= 3) & (dice >= 0.3))

    found: dict[int, int] = {}
    taken: set[int] = set()
    for index in likely[np.argsort(-dice[likely], kind="stable")]:
        if sources[index] not in found and targets[index] not in taken:
            found[sources[index]] = targets[index]
            taken.add(targets[index])
    source_words, target_words = list(ids[0]), list(ids[1])
    return {source_words[s]: target_words[found[s]] for s in sorted(found, key=lambda s: -source_counts[s])}


def _mask_both(source: str, target: str, spans: Sequence[Slot]) -> Pair | None:
    """Slots for those spans that the target also has, if there are any."""
    shared: list[Slot] = []
    for span in spans:
        if span.kind != "symbol" and len(shared) < len(TAUGHT_SLOTS) and (at := _find_whole(span, target)) >= 0:
            target = target[:at] + TAUGHT_SLOTS[len(shared)] + target[at + len(span.fill) :]
            shared.append(span)
    return (mask(source, shared), target) if shared else None


def _find_whole(span: Slot, text: str) -> int:
    """Where the span stands in the text, other than as part of a longer word or number; or -1."""
    continues = str.isdigit if span.kind == "number" else lambda c: c.isascii() and c.isalnum()
    at = text.find(span.fill)
    while at >= 0 and (continues(text[at - 1 : at]) or continues(text[at + len(span.fill) :][:1])):
        at = text.find(span.fill, at + 1)
    return at
