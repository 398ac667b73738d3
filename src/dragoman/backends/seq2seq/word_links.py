"""From a model's tokens to a sentence's words: which source words each word of a translation comes from."""

from collections.abc import Iterator, Mapping, Sequence
from difflib import SequenceMatcher
from typing import Any, NamedTuple

import numpy as np

from dragoman.backends.base import Pair
from dragoman.backends.seq2seq.search import Search, Trace
from dragoman.engines.base import Attention
from dragoman.text.words import WORD, phrases_between
from dragoman.tokenizers import Tokenizer, Vocabulary

Phrases = Sequence[Sequence[int]]  # runs of a sentence's words, by their places, that cover it

MOST_PHRASES = 12  # Each costs two passes of the model.
ATTENTION_VOTE = 0.5  # The other two guides have one each.
TELLING_FALL = 2.0  # in log-probability; erasure gives half its vote when a word falls this far


class Spelling(NamedTuple):
    """The words of a source and of its translation, and which token writes a part of which word."""

    trace: Trace
    sources: list[str]
    outputs: list[str]
    from_source: np.ndarray  # (tokens, words)
    from_output: np.ndarray


def link_words(pairs: Sequence[Pair], edges: Sequence[Sequence[int]], search: Search) -> list[np.ndarray | None]:
    """For each pair, (target words, source words), with rows that sum to one. None if the model has nothing to go by.

    Attention alone is a weak guide: a model often looks a word ahead or behind. So where it matters on which side of
    the source's `edges` a word comes from, two more guides vote: erasing each phrase, and translating it by itself.
    """
    vocabulary = search.bundle.vocabulary
    spellings = [spell_words(*both, vocabulary) for both in zip(pairs, search.traces(pairs), strict=True)]
    usable = [at for at, spelling in enumerate(spellings) if spelling.trace.source and spelling.trace.target]
    usable = [at for at in usable if spellings[at].sources and spellings[at].outputs]
    traces = [spellings[at].trace for at in usable]
    attentions = search.engine.attend([t.source for t in traces], [t.target for t in traces]) if usable else ()
    links = {at: _by_attention(seen, spellings[at]) for at, seen in zip(usable, attentions, strict=True) if seen}
    starts = {at: [word.start() for word in WORD.finditer(pairs[at].source.text)] for at in usable if edges[at]}
    divided = {at: runs for at in starts if 1 < len(runs := phrases_between(starts[at], edges[at])) <= MOST_PHRASES}
    asked = [(spellings[at], phrases) for at, phrases in divided.items()]
    guides = _by_erasure(asked, search), _by_translation(asked, search)
    for (at, phrases), *votes in zip(divided.items(), *guides, strict=True):
        looked = links.get(at, np.zeros((len(spellings[at].outputs), len(spellings[at].sources))))
        matrix = ATTENTION_VOTE * looked
        for phrase, vote in zip(phrases, np.sum(votes, 0).T, strict=True):
            matrix[:, phrase] += vote[:, None] * _rows_to_one(looked[:, phrase] + 1e-3)
        links[at] = _rows_to_one(matrix)
    return [links.get(at) for at in range(len(pairs))]


def words_of(tokens: Sequence[int], tokenizer: Tokenizer) -> tuple[list[str], np.ndarray]:
    """The words that the tokens spell, and a matrix (tokens, words) of which token writes a part of which word."""
    words = WORD.findall(tokenizer.decode(tokens))
    belongs, before = np.zeros((len(tokens), len(words))), list[str]()
    for position in range(len(tokens)):
        now = WORD.findall(tokenizer.decode(tokens[: position + 1]))
        if now != before:
            belongs[position, min(len(before), len(now) - 1) : len(now)] = 1
        before = now
    return words, belongs


def spell_words(pair: Pair, trace: Trace, vocabulary: Vocabulary) -> Spelling:
    """Relates a pair's words to the tokens that the model read and wrote, which may spell stand-ins for some."""
    sources, outputs, given = WORD.findall(pair.source.text), WORD.findall(pair.target.content.text), trace.input
    hidden = [
        (WORD.findall(stand_in.shown)[-1:], slot) for stand_in, slot in zip(given.stand_ins, given.slots, strict=True)
    ]
    read = {word: given.content.text[slot.start : slot.end] for words, slot in hidden for word in words}
    written = {word: slot.fill for words, slot in hidden for word in words}
    from_source = _belonging(trace.source, vocabulary.source, read, sources)
    return Spelling(trace, sources, outputs, from_source, _belonging(trace.target, vocabulary.target, written, outputs))


def _belonging(
    tokens: Sequence[int], tokenizer: Tokenizer, meanings: Mapping[str, str], words: list[str]
) -> np.ndarray:
    """(tokens, words), where the tokens spell much the same words, but for the stand-ins that have `meanings`."""
    spelt, belongs = words_of(tokens, tokenizer)
    meant = [(at, word.lower()) for at, shown in enumerate(spelt) for word in WORD.findall(meanings.get(shown, shown))]
    same = np.zeros((len(meant), len(words)))
    matcher = SequenceMatcher(None, [word for _, word in meant], [word.lower() for word in words], autojunk=False)
    for _, start, end, other_start, other_end in matcher.get_opcodes():
        same[start:end, other_start:other_end] = np.eye(end - start) if end - start == other_end - other_start else 1
    return np.asarray((belongs[:, [at for at, _ in meant]] @ same).clip(max=1))


def _by_attention(attention: Attention, spelling: Spelling) -> np.ndarray:
    _, sources, outputs, from_source, from_output = spelling
    matrix = from_output.T @ np.array(attention) @ from_source / from_output.sum(0).clip(1)[:, None]
    # Some source words draw a little attention from everywhere. Weigh each by how much of it one word has.
    matrix *= matrix / (matrix.sum(0) + 1e-9)
    matrix += np.array([[_alike(output, source) for source in sources] for output in outputs]).reshape(matrix.shape)
    return _rows_to_one(matrix)


def _by_erasure(asked: Sequence[tuple[Spelling, Phrases]], search: Search) -> Iterator[np.ndarray]:
    """For each sentence, (output words, phrases): a word comes from a phrase without which it is unlikely."""
    sources, targets = [], []
    for spelling, phrases in asked:
        for phrase in [[], *phrases]:
            sources.append(_tokens(spelling.trace, ~spelling.from_source[:, phrase].any(1)))
            targets.append(spelling.trace.target)
    scores = iter(search.engine.score(sources, targets) if sources else ())
    for spelling, phrases in asked:
        whole, *without = (np.array(next(scores)[:-1]) @ spelling.from_output for _ in range(len(phrases) + 1))
        falls = (whole - np.array(without)).clip(0).T
        yield falls / (falls.sum(1, keepdims=True) + TELLING_FALL)


def _by_translation(asked: Sequence[tuple[Spelling, Phrases]], search: Search) -> Iterator[np.ndarray]:
    """Likewise: a word comes from a phrase whose own translation has it, or else from one that is short of words."""
    sources = [_tokens(s.trace, s.from_source[:, phrase].any(1)) for s, phrases in asked for phrase in phrases]
    limits = [16 * (1 + len(source) // 8) for source in sources]
    found, decode = (
        iter(search.engine.search(sources, limits, 1) if sources else ()),
        search.bundle.vocabulary.target.decode,
    )
    for spelling, phrases in asked:
        alone = [" ".join(decode(best.tokens) for best in next(found)) for _ in phrases]
        stems = [{word.casefold()[:4] for word in WORD.findall(text)} for text in alone]
        has = np.array([[word.casefold()[:4] in some for some in stems] for word in spelling.outputs])
        votes, sizes = _rows_to_one(has), np.array([len(phrase) for phrase in phrases])
        short = (sizes - votes.sum(0)).clip(0) / sizes
        yield votes + np.outer(~has.any(1), short / max(1, short.sum()))


def _tokens(trace: Trace, kept: Any) -> list[int]:
    return [trace.source[index] for index in np.flatnonzero(kept)] or trace.source


def _rows_to_one(matrix: np.ndarray) -> np.ndarray:
    return np.asarray(matrix / (matrix.sum(1, keepdims=True) + 1e-9))


def _alike(first: str, second: str) -> float:
    """1 for names, and for words that two languages share, such as "important" and "importante"."""
    return float(len(first) > 2 and first.casefold()[:5] == second.casefold()[:5])
