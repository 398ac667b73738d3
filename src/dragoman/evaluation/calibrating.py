"""Fits a model's confidence to pairs that it has not learnt from."""

import math
import random
import time
from collections.abc import Iterator, Sequence

import numpy as np
from sacrebleu.metrics import CHRF

from dragoman.text.annotations import TranslatedSentence
from dragoman.translator import TextPipeline, Translation
from dragoman.translator.calibration import Calibration, default_calibration, write_calibration

MOST_PAIRS = 3000
BATCH = 64  # pairs between two looks at the clock
POOR_SHARE = 0.25
BARS = 25.0, 55.0  # in chrF. No translation below the first is of use, and none above the second is poor.
PRIOR_PAIRS = 100  # The default counts as much as so many pairs.
NEWTON_STEPS = 25


def calibrate(
    translator: TextPipeline,
    pairs: Sequence[tuple[str, str]],
    deadline: float | None = None,
    translations: Sequence[Translation] | None = None,
) -> Calibration:
    """Stores the calibration of the translator's direction, unless no pair was of use.

    No batch starts after the `deadline`, which is by `time.monotonic`. `translations` are the translator's own, of
    the pairs' sources, if it has made them already.
    """
    chrf, features, scores = CHRF(), [], []
    for translation, reference in _translated(translator, pairs, deadline or math.inf, translations):
        if worst := _worst(translation.sentences):
            features.append(worst.features)
            scores.append(chrf.sentence_score(translation, [reference]).score)
    default = default_calibration(translator.bundle)
    if not features:
        return default
    rows = np.array([[own[name] for name in default.weights] for own in features])
    write_calibration(translator.bundle, fitted := fit(rows, np.array(scores), default))
    return fitted


def fit(rows: np.ndarray, scores: np.ndarray, default: Calibration) -> Calibration:
    """Logistic regression with a Gaussian prior around the `default`, by Newton's method."""
    bar = float(np.clip(np.quantile(scores, POOR_SHARE), *BARS))
    inputs, is_good = np.column_stack([np.ones(len(rows)), rows]), scores >= bar
    prior = np.array([default.intercept, *default.weights.values()])
    precision = np.diag([0.5, *[PRIOR_PAIRS * 0.01] * len(default.weights)])
    weights = prior.copy()
    for _ in range(NEWTON_STEPS):
        chances = (1 + np.tanh(inputs @ weights / 2)) / 2
        gradient = inputs.T @ (chances - is_good) + precision @ (weights - prior)
        weights -= np.linalg.solve(inputs.T @ inputs / 4 + precision, gradient)
    intercept, *rest = weights.round(4).tolist()
    named = dict(zip(default.weights, rest, strict=True))
    return Calibration(bar=round(bar, 1), pairs=len(rows), intercept=intercept, weights=named)


def _translated(
    translator: TextPipeline, pairs: Sequence[tuple[str, str]], deadline: float, made: Sequence[Translation] | None
) -> Iterator[tuple[Translation, str]]:
    """Each with its reference. A corpus may be sorted, so a deadline must not cut off its end alone."""
    starts = range(0, len(pairs), BATCH)
    for start in random.Random(0).sample(starts, min(len(starts), MOST_PAIRS // BATCH)):
        if time.monotonic() > deadline:
            return
        sources, references = zip(*pairs[start : start + BATCH], strict=True)
        yield from zip(made[start : start + BATCH] if made else translator.translate(sources), references, strict=True)


def _worst(sentences: Sequence[TranslatedSentence]) -> TranslatedSentence | None:
    judged = [sentence for sentence in sentences if sentence.features]
    return min(judged, key=lambda sentence: sentence.confidence, default=None)
