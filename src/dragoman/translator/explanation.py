"""What the model was thinking: each token's probability, its rivals, and the source words that it attended to."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from dragoman.text.spans import SLOTS
from dragoman.tokenizers import Vocabulary
from dragoman.translator.sentence import Sentence
from dragoman.translator.word_links import words_of

if TYPE_CHECKING:
    from dragoman.engines.torch_engine import TorchEngine

NOTICEABLE = 0.1  # of a token's attention


@dataclass(frozen=True)
class ExplainedToken:
    token: str
    probability: float
    runners_up: list[tuple[str, float]]
    attended: list[tuple[str, float]]  # source words, the most attended first
    attention: list[float] | None  # on each source token


@dataclass(frozen=True)
class Explanation:
    """One sentence, as the model read and wrote it. A repaired one has no tokens, since no one search wrote it."""

    source: list[str]
    tokens: list[ExplainedToken]


def explain_sentences(
    sentences: Sequence[Sentence], vocabulary: Vocabulary, engine: "TorchEngine"
) -> list[Explanation]:
    traces = engine.trace([s.tokens for s in sentences], [s.candidates[0].tokens for s in sentences])
    explanations = []
    for sentence, trace in zip(sentences, traces, strict=True):
        fills = str.maketrans(
            dict.fromkeys(SLOTS, "<span>")
            | {slot: span.fill for slot, span in zip(SLOTS, sentence.spans, strict=False)}
        )
        pieces = vocabulary.target.pieces
        words, belongs = words_of(sentence.tokens, vocabulary.source)
        tokens = []
        for token, choice in zip(sentence.candidates[0].tokens, trace, strict=True):
            probability, likeliest, attention = choice.probability, choice.likeliest, choice.attention
            rivals = [(pieces[other].translate(fills), chance) for other, chance in likeliest if other != token]
            shares = np.zeros(0) if attention is None else np.array(attention) @ belongs
            order = np.argsort(-shares)[:3]
            attended = [
                (words[i].translate(fills), float(shares[i])) for i in order if i == order[0] or shares[i] > NOTICEABLE
            ]
            tokens.append(ExplainedToken(pieces[token].translate(fills), probability, rivals[:3], attended, attention))
        explanations.append(
            Explanation([vocabulary.source.pieces[t].translate(fills) for t in sentence.tokens], tokens)
        )
    return explanations
