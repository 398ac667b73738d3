"""Active learning: which sentences of a text would teach a model most for their length.

A phrase of up to three words is worth more the commoner it is in the text, and the longer its words, since short ones
carry little of the meaning. It is worth less with every example of it that the model has had (feature decay).
Sentences are taken greedily, by their worth for each word.
"""

import heapq
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from itertools import groupby, islice
from pathlib import Path
from statistics import fmean

import numpy as np
import regex

from dragoman.bundle import Bundle
from dragoman.corpus import formats, read_lines
from dragoman.errors import DragomanError
from dragoman.evaluation.overlap import hash_sentences, read_learnt, sentence_hash
from dragoman.languages import UNSPACED
from dragoman.text.orthography import Orthography
from dragoman.text.sentences import Splitter
from dragoman.text.words import LETTERS, WORD

Phrase = tuple[str, ...]

LONGEST_PHRASE = 3
HALF_LEARNT = 2  # examples of a phrase
SENTENCE_COST = 2  # in words, beside its own. Without it the shortest win, and the model learns to stop early.
MOST_SENTENCES = 100_000  # to choose from
MOST_WORDS, MOST_CHARACTERS = 60, 500  # A longer sentence is hard on the translator, and teaches little for its cost.
PARAGRAPH = 250  # characters; a shorter line stays whole, as its writer set it
PUBLISHED_PAIRS = 1_000_000  # for a model that does not say

_PAID_WORD = regex.compile(rf"[{UNSPACED}]|[^\s{UNSPACED}]+")


def count_words(text: str) -> int:
    return len(_PAID_WORD.findall(text))


def new_sentences(path: Path, model: Bundle, encoding: str | None, notify: Callable[[str], None]) -> list[str]:
    """Those of the text, each once, that are not in the model's corpus."""
    if path.suffix.lower() in (*formats.BY_SUFFIX, *formats.NOT_READ):
        raise DragomanError(f"{path} is not plain text; save its sentences in {model.direction.source} as a .txt file")
    lines = list(islice(read_lines(path, encoding, Counter()), 3 * MOST_SENTENCES))
    found = {sentence_hash(text): text for text in _sentences(lines, model.direction.source) if _is_fit(text)}
    sentences = list(found.values())[:MOST_SENTENCES]
    if len(found) > MOST_SENTENCES or len(lines) == 3 * MOST_SENTENCES:
        notify(f"Only the first {len(sentences):,} sentences of {path} are considered.")
    known = hash_sentences(source for source, _ in model.valid_pairs())
    if (learnt := read_learnt(model.folder)) is not None:
        known = np.concatenate([known, learnt])
    elif not model.settings.is_published:
        notify("The model has no record of its training pairs, so a sentence that it has learnt may be picked again.")
    new = [text for text, old in zip(sentences, np.isin(hash_sentences(sentences), known), strict=True) if not old]
    if not new:
        raise DragomanError(f"{path} holds no sentence that the model's corpus lacks; give other text")
    words = _words(" ".join(new[:: len(new) // 1000 + 1]))
    own, other = (_share(words, _ranks(side)) for side in (model.source_orthography, model.target_orthography))
    if other > 0.1 + 1.5 * own:
        source, target = model.direction[:2]
        raise DragomanError(f"{path} seems to be in {target}, and the model translates from {source}; give such text")
    return new


def _sentences(lines: Sequence[str], language: str) -> Iterator[str]:
    if wrapped := _is_wrapped(lines):
        lines = [" ".join(group) for _, group in groupby(lines, bool)]
    for line in lines:
        if wrapped or len(line) > PARAGRAPH:
            yield from (line[start:end] for start, end in Splitter(line, (), language, whole=True).sentences())
        else:
            yield line


def _is_wrapped(lines: Sequence[str]) -> bool:
    """Whether most lines end at one margin, in the middle of a sentence."""
    margin = np.quantile([len(line) for line in lines if line] or [0], 0.99)
    full = sum(margin - 15 < len(line) and (line[-1:].isalpha() or line[-1:] == ",") for line in lines)
    return bool(55 <= margin <= 120 and full > max(3, sum(map(bool, lines)) / 2))


def _is_fit(text: str) -> bool:
    return len(text) <= MOST_CHARACTERS and count_words(text) <= MOST_WORDS and bool(LETTERS.search(text))


def pick_sentences(sentences: Sequence[str], model: Bundle, count: int) -> list[str]:
    """The most useful first, so that any first part of the list is a good choice too."""
    ranks, words = _ranks(model.source_orthography), [_words(text) for text in sentences]
    phrases = [_phrases(own) for own in words]
    frequency = Counter(phrase for own in phrases for phrase in own)
    # That a phrase stands in its own sentence says little about meeting it again. And names are copied, not learnt.
    names = _names(sentences, model.source_orthography)
    worth = {
        phrase: (times - 0.9) * fmean(map(len, phrase))
        for phrase, times in frequency.items()
        if (times > 1 or len(phrase) == 1) and names.isdisjoint(phrase)
    }
    phrases = [[phrase for phrase in own if phrase in worth] for own in phrases]
    pairs = model.manifest.pairs / len(model.manifest.directions) or PUBLISHED_PAIRS
    examples = {phrase: _examples_had(phrase, frequency[phrase] / len(sentences), pairs, ranks) for phrase in worth}
    costs = [count_words(text) + SENTENCE_COST for text in sentences]

    def gain(index: int) -> float:
        """With e examples a phrase is learnt to e / (e + HALF_LEARNT); this is in proportion to one more's share."""
        had = ((worth[phrase], examples[phrase] + HALF_LEARNT) for phrase in phrases[index])
        return sum(value / (e * (e + 1)) for value, e in had) / costs[index]

    # A line in another language is all new words, and would come first. It comes last.
    shares = [_share(own, ranks) for own in words]
    least = fmean(shares) / 3
    queue = [(share < least, -gain(index), index) for index, share in enumerate(shares)]
    heapq.heapify(queue)
    picked: list[str] = []
    while queue and len(picked) < count:
        is_foreign, _, index = heapq.heappop(queue)
        # Gains only fall, so the others need not be worked out anew while this one stays ahead of their old ones.
        if queue and (fresh := (is_foreign, -gain(index), index)) > queue[0]:
            heapq.heappush(queue, fresh)
            continue
        picked.append(sentences[index])
        for phrase in phrases[index]:
            examples[phrase] += 1
    return picked


def _examples_had(phrase: Phrase, share: float, pairs: float, ranks: dict[str, int]) -> float:
    """An estimate, since a model keeps only its words, the commonest first.

    A phrase of known words was as common in the corpus as its `share` of the text, if Zipf's law allows its rarest.
    """
    if not all(word in ranks for word in phrase):
        return 0
    return max(len(phrase) == 1, pairs * min(share, 2 / max(ranks[word] for word in phrase)))


def _words(text: str) -> list[str]:
    return [word for word in WORD.findall(text.lower()) if not word.isdigit()]


def _phrases(words: Sequence[str]) -> list[Phrase]:
    spans = ((start, n) for n in range(1, LONGEST_PHRASE + 1) for start in range(len(words) - n + 1))
    return list(dict.fromkeys(tuple(words[start : start + n]) for start, n in spans))


def _ranks(orthography: Orthography) -> dict[str, int]:
    return {word: rank for rank, word in enumerate(dict.fromkeys(_words(" ".join(orthography.words))), 1)}


def _share(words: Sequence[str], known: dict[str, int]) -> float:
    return sum(word in known for word in words) / max(1, len(words))


def _names(sentences: Sequence[str], orthography: Orthography) -> set[str]:
    """New words that have a capital inside a sentence, and never lack one."""
    if orthography.capital_nouns:
        return set()
    inside = {word for text in sentences for word in WORD.findall(text)[1:]}
    return {word.lower() for word in inside if word.istitle()} - inside - set(orthography.forms)
