"""From a model's tokens to a sentence's words: which source words each word of a translation comes from."""

from collections.abc import Iterator, Mapping, Sequence
from difflib import SequenceMatcher
from typing import Any, NamedTuple

import numpy as np

from dragoman.bundle import Bundle
from dragoman.engines.base import Attention, Engine
from dragoman.text.words import WORD
from dragoman.tokenizers import Tokenizer, Vocabulary
from dragoman.translator.sentence import Sentence

Links = Sequence[Sequence[float]]  # a row for each word of a translation, a column for each word of its source
Phrases = Sequence[Sequence[int]]  # runs of a sentence's words, by their places, that cover it

MOST_PHRASES = 12  # Each costs two passes of the model.
ATTENTION_VOTE = 0.5  # The other two guides have one each.
TELLING_FALL = 2.0  # in log-probability; erasure gives half its vote when a word falls this far


class WordSpelling(NamedTuple):
    """A sentence's words and its best candidate's, and which token writes a part of which word."""

    sources: list[str]
    outputs: list[str]
    from_source: np.ndarray
    from_output: np.ndarray


def link_words(
    sentences: Sequence[Sentence], bundle: Bundle, engine: Engine, phrases: Mapping[Sentence, Phrases] | None = None
) -> dict[Sentence, Links]:
    """For those whose best candidate came straight from the model.

    Attention alone is a weak guide: a model often looks a word ahead or behind. So where it matters which of the
    `phrases` a word comes from, two more guides vote: erasing each phrase, and translating it by itself.
    """
    sentences = [sentence for sentence in sentences if sentence.candidates[0].tokens and sentence.tokens]
    if not sentences:
        return {}
    spellings = {sentence: spell_words(sentence, bundle.vocabulary) for sentence in sentences}
    attentions = engine.attend([s.tokens for s in sentences], [s.candidates[0].tokens for s in sentences])
    links = {s: _by_attention(own, spellings[s]) for s, own in zip(sentences, attentions, strict=True) if own}

    divided = {s: own for s, own in (phrases or {}).items() if s in spellings and 1 < len(own) <= MOST_PHRASES}
    guides = _by_erasure(divided, spellings, engine), _by_translation(divided, spellings, bundle, engine)
    for (sentence, own), *votes in zip(divided.items(), *guides, strict=True):
        looked = links.get(sentence, np.zeros((len(spellings[sentence].outputs), len(spellings[sentence].sources))))
        matrix = ATTENTION_VOTE * looked
        for phrase, vote in zip(own, np.sum(votes, 0).T, strict=True):
            matrix[:, phrase] += vote[:, None] * _rows_to_one(looked[:, phrase] + 1e-3)
        links[sentence] = _rows_to_one(matrix)
    return {sentence: matrix.tolist() for sentence, matrix in links.items()}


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


def _belonging(tokens: Sequence[int], tokenizer: Tokenizer, words: list[str]) -> np.ndarray:
    """(tokens, words), for words that may have a slot where the tokens spell a number or a stand-in."""
    spelt, belongs = words_of(tokens, tokenizer)
    same = np.zeros((len(spelt), len(words)))
    matcher = SequenceMatcher(None, [word.lower() for word in spelt], [word.lower() for word in words], autojunk=False)
    for _, start, end, own_start, own_end in matcher.get_opcodes():
        same[start:end, own_start:own_end] = np.eye(end - start) if end - start == own_end - own_start else 1
    return np.asarray((belongs @ same).clip(max=1))


def spell_words(sentence: Sentence, vocabulary: Vocabulary) -> WordSpelling:
    best = sentence.candidates[0]
    sources, outputs = WORD.findall(sentence.masked), WORD.findall(best.text)
    from_source = _belonging(sentence.tokens, vocabulary.source, sources)
    return WordSpelling(sources, outputs, from_source, _belonging(best.tokens, vocabulary.target, outputs))


def _by_attention(attention: Attention, spelling: WordSpelling) -> np.ndarray:
    """(output words, source words)"""
    sources, outputs, from_source, from_output = spelling
    matrix = from_output.T @ np.array(attention) @ from_source / from_output.sum(0).clip(1)[:, None]
    # Some source words draw a little attention from everywhere. Weigh each by how much of it one word has.
    matrix *= matrix / (matrix.sum(0) + 1e-9)
    matrix += np.array([[_alike(output, source) for source in sources] for output in outputs]).reshape(matrix.shape)
    return _rows_to_one(matrix)


def _by_erasure(
    phrases: Mapping[Sentence, Phrases], spellings: Mapping[Sentence, WordSpelling], engine: Engine
) -> Iterator[np.ndarray]:
    """For each sentence, (output words, phrases): a word comes from a phrase without which it is unlikely."""
    sources, targets = [], []
    for sentence, own in phrases.items():
        for phrase in [[], *own]:
            sources.append(_tokens(sentence, ~spellings[sentence].from_source[:, phrase].any(1)))
            targets.append(sentence.candidates[0].tokens)
    scores = iter(engine.score(sources, targets) if sources else ())
    for sentence, own in phrases.items():
        whole, *without = (np.array(next(scores)[:-1]) @ spellings[sentence].from_output for _ in range(len(own) + 1))
        falls = (whole - np.array(without)).clip(0).T
        yield falls / (falls.sum(1, keepdims=True) + TELLING_FALL)


def _by_translation(
    phrases: Mapping[Sentence, Phrases], spellings: Mapping[Sentence, WordSpelling], bundle: Bundle, engine: Engine
) -> Iterator[np.ndarray]:
    """Likewise: a word comes from a phrase whose own translation has it, or else from one that is short of words."""
    sources = [_tokens(s, spellings[s].from_source[:, phrase].any(1)) for s, own in phrases.items() for phrase in own]
    found = iter(engine.search(sources, [16 * (1 + len(source) // 8) for source in sources], 1) if sources else ())
    for sentence, own in phrases.items():
        alone = [" ".join(bundle.vocabulary.target.decode(best.tokens) for best in next(found)) for _ in own]
        stems = [{word.casefold()[:4] for word in WORD.findall(text)} for text in alone]
        has = np.array([[word.casefold()[:4] in some for some in stems] for word in spellings[sentence].outputs])
        votes, sizes = _rows_to_one(has), np.array([len(phrase) for phrase in own])
        short = (sizes - votes.sum(0)).clip(0) / sizes
        yield votes + np.outer(~has.any(1), short / max(1, short.sum()))


def _tokens(sentence: Sentence, kept: Any) -> list[int]:
    return [sentence.tokens[index] for index in np.flatnonzero(kept)] or sentence.tokens


def _rows_to_one(matrix: np.ndarray) -> np.ndarray:
    return np.asarray(matrix / (matrix.sum(1, keepdims=True) + 1e-9))


def _alike(first: str, second: str) -> float:
    """Names, and words that two languages share, such as "important" and "importante"."""
    return float(len(first) > 2 and first.casefold()[:5] == second.casefold()[:5])
