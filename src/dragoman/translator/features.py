"""What speaks for and against a translation: its tokens' probabilities, the source's coverage, the beam and length."""

import math
from collections.abc import Sequence
from statistics import fmean
from typing import NamedTuple

import numpy as np

from dragoman.bundle import Bundle
from dragoman.engines.base import Engine
from dragoman.translator.sentence import Sentence
from dragoman.translator.word_links import spell_words


class Observation(NamedTuple):
    sentence: Sentence
    log_probabilities: list[float]  # of each token, and last of END
    words: list[tuple[str, float]]  # of the translation, each with its probability


def observe(sentences: Sequence[Sentence], bundle: Bundle, engine: Engine) -> list[Observation]:
    """Of each one's best candidate."""
    searched = [s for s in sentences if s.tokens and s.candidates[0].tokens]
    pairs = [s.tokens for s in searched], [s.candidates[0].tokens for s in searched]
    scores = dict(zip(searched, engine.score(*pairs) if searched else (), strict=True))
    observations = []
    for sentence in sentences:
        if sentence not in scores:
            observations.append(Observation(sentence, [sentence.candidates[0].score - 1], []))
            continue
        spelling = spell_words(sentence, bundle.vocabulary)
        chances = np.exp(np.array(scores[sentence][:-1]) @ spelling.from_output).tolist()
        observations.append(Observation(sentence, scores[sentence], list(zip(spelling.outputs, chances, strict=True))))
    return observations


def features_of(clauses: Sequence[Observation], bundle: Bundle) -> dict[str, float]:
    tokens = [value for clause in clauses for value in clause.log_probabilities]
    return {"probability": fmean(tokens), "length": math.log(len(tokens))}
