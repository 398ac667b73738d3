"""What the model was thinking: each token's probability, its rivals, and the source words that it attended to."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from dragoman.backends.base import ExplainedToken, Explanation
from dragoman.backends.seq2seq.search import Trace
from dragoman.backends.seq2seq.slots import TAUGHT_SLOTS
from dragoman.backends.seq2seq.word_links import words_of
from dragoman.tokenizers import Vocabulary

if TYPE_CHECKING:
    from dragoman.engines.torch_engine import TorchEngine

NOTICEABLE = 0.1  # of a token's attention


def explain(traces: Sequence[Trace], vocabulary: Vocabulary, engine: "TorchEngine") -> list[Explanation]:
    """Leads the model through each translation again. A slot's token is shown as the text that it stands for."""
    thoughts = engine.trace([trace.source for trace in traces], [trace.target for trace in traces])
    explanations, pieces = [], vocabulary.target.pieces
    for (given, source, target, _), choices in zip(traces, thoughts, strict=True):
        hidden = (given.content.spelt(slot[:2]) for slot in given.slots)
        fills = str.maketrans(dict.fromkeys(TAUGHT_SLOTS, "<span>") | dict(zip(TAUGHT_SLOTS, hidden, strict=False)))
        words, belongs = words_of(source, vocabulary.source)
        tokens = []
        for token, choice in zip(target, choices, strict=True):
            probability, likeliest, attention = choice.probability, choice.likeliest, choice.attention
            rivals = [(pieces[other].translate(fills), chance) for other, chance in likeliest if other != token]
            shares = np.zeros(0) if attention is None else np.array(attention) @ belongs
            order = np.argsort(-shares)[:3]
            attended = [
                (words[i].translate(fills), float(shares[i])) for i in order if i == order[0] or shares[i] > NOTICEABLE
            ]
            tokens.append(ExplainedToken(pieces[token].translate(fills), probability, rivals[:3], attended, attention))
        explanations.append(Explanation([vocabulary.source.pieces[t].translate(fills) for t in source], tokens))
    return explanations
