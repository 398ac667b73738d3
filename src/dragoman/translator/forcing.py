"""Pairs that the model did not write, in the form that it reads and writes, so that it can score and link them."""

from collections.abc import Sequence

import numpy as np

from dragoman.memory.tokens import Token, Tokens, join
from dragoman.text.spans import SLOTS, TAUGHT_SLOTS, Span
from dragoman.text.style import straighten_all, to_plain
from dragoman.text.words import WORD
from dragoman.translator.sentence import Candidate, CheckedSearch, Sentence
from dragoman.translator.word_links import link_words


class ForcedPair:
    """The source's numbers and codes are slots on both sides."""

    def __init__(self, source: Tokens, target: Tokens, search: CheckedSearch) -> None:
        bundle, most = search.bundle, len(TAUGHT_SLOTS if search.taught else SLOTS)
        hidden = [token for token in source if token.kind in ("code", "number")][:most]
        self.sides = _masked(source, hidden), _masked(target, hidden)
        spans = [Span(0, 0, "number" if token.kind == "number" else "code", token.text) for token in hidden]
        self.sentence = sentence = Sentence(join(self.sides[0]), spans)
        slots, encoded = search.slots(sentence), []
        for side, orthography, tokenizer in (
            (self.sides[0], bundle.source_orthography, bundle.vocabulary.source),
            (self.sides[1], search.orthography, bundle.vocabulary.target),
        ):
            plain, _ = to_plain(straighten_all(_with_straight_quotes(side)), orthography, search.taught, False)
            encoded += tokenizer.encode([slots.show(plain)])
        sentence.tokens, sentence.candidates = encoded[0], [Candidate(join(self.sides[1]), 0.0, encoded[1], [])]

    @property
    def target(self) -> list[int]:
        return self.sentence.candidates[0].tokens


def forced_scores(pairs: Sequence[ForcedPair], search: CheckedSearch) -> list[list[float]]:
    return search.engine.score([p.sentence.tokens for p in pairs], [p.target for p in pairs]) if pairs else []


def forced_links(pairs: Sequence[ForcedPair], search: CheckedSearch) -> list[np.ndarray]:
    """For each, (target tokens, source tokens). All are 0 for a model without attention."""
    links, found = link_words([pair.sentence for pair in pairs], search.bundle, search.engine), []
    for pair in pairs:
        of_source, of_target = map(_words_in_tokens, pair.sides)
        shares = np.array(links.get(pair.sentence, ()))
        fits = shares.shape == (len(of_target), len(of_source))
        between = of_target.T @ shares @ of_source if fits else np.zeros((len(pair.sides[1]), len(pair.sides[0])))
        found.append(between.clip(max=1))
    return found


def _masked(tokens: Tokens, hidden: Tokens) -> list[Token]:
    free, masked = dict(zip(SLOTS, hidden, strict=False)), []
    for token in tokens:
        if slot := next((slot for slot, own in free.items() if own.key == token.key), None):
            del free[slot]
        masked.append(token._replace(text=slot) if slot else token)
    return masked


def _with_straight_quotes(tokens: Tokens) -> str:
    spaces = (
        "" if token.key == "”" or (at and tokens[at - 1].key == "“") else token.space for at, token in enumerate(tokens)
    )
    return "".join(space + ('"' if t.key in "“”" else t.text) for space, t in zip(spaces, tokens, strict=True))


def _words_in_tokens(tokens: Tokens) -> np.ndarray:
    """(words, tokens)"""
    owners = [at for at, token in enumerate(tokens) for _ in token.space + token.text]
    words = list(WORD.finditer("".join(token.space + token.text for token in tokens)))
    belongs = np.zeros((len(words), len(tokens)))
    for row, word in zip(belongs, words, strict=True):
        row[owners[word.start() : word.end()]] = 1
    return belongs
