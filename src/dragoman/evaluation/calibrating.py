"""Fits a model's confidence to pairs that it has not learnt from."""

import math
import random
import time
from collections.abc import Iterator, Mapping, Sequence

import numpy as np
from sacrebleu.metrics import CHRF

from dragoman.backends.seq2seq import Seq2SeqBackend
from dragoman.backends.seq2seq.calibration import Calibration, default_calibration, write_calibration
from dragoman.backends.seq2seq.features import SPREADS
from dragoman.regression import fit_logistic, logistic
from dragoman.translator import Pipeline, Translation

MOST_PAIRS = 3000
BATCH = 64  # pairs between two looks at the clock
POOR_SHARE = 0.25
BARS = 30.0, 55.0  # in chrF. No translation below the first is of use, and none above the second is poor.
NEAR_THE_BAR = 4.0  # chrF is noisy, so a sentence within a few points counts partly for each side.
PRIOR_PAIRS = 100


def calibrate(
    model: Seq2SeqBackend,
    pairs: Sequence[tuple[str, str]],
    deadline: float | None = None,
    translations: Sequence[Translation] | None = None,
) -> Calibration:
    """Stores the calibration of the model's direction, unless no pair was of use.

    No batch starts after the `deadline`, which is by `time.monotonic`. `translations` are the model's own, of
    the pairs' sources, if it has made them already.
    """
    chrf, features, scores = CHRF(), [], []
    for translation, reference in _translated(Pipeline(model), pairs, deadline or math.inf, translations):
        if worst := features_of_worst(translation):
            features.append(worst)
            scores.append(chrf.sentence_score(translation, [reference]).score)
    default = default_calibration(model.bundle)
    if not features:
        return default
    write_calibration(model.bundle, fitted := fit(features, scores, default))
    return fitted


def fit(
    features: Sequence[Mapping[str, float]],
    scores: Sequence[float],
    default: Calibration,
    prior_pairs: int = PRIOR_PAIRS,
) -> Calibration:
    """Logistic regression with a Gaussian prior around the `default`, which counts as much as `prior_pairs`."""
    found_bar, trust = np.clip(np.quantile(scores, POOR_SHARE), *BARS), len(scores) / (len(scores) + prior_pairs / 4)
    bar = float(trust * found_bar + (1 - trust) * default.bar)
    is_good = logistic((np.array(scores) - bar) / NEAR_THE_BAR)
    inputs = np.array([[1.0, *(row[name] for name in SPREADS)] for row in features])
    prior = np.array([default.intercept, *(default.weights[name] for name in SPREADS)])
    # The prior holds the slopes, and far more loosely the mean logit, which differs most from model to model.
    means = inputs.mean(0)
    precision = prior_pairs / 5 * (np.diag([0, *SPREADS.values()]) ** 2 + np.outer(means, means) / 10)
    intercept, *slopes = fit_logistic(inputs, is_good, prior, precision).round(3).tolist()
    named = dict(zip(SPREADS, slopes, strict=True))
    return Calibration(bar=round(bar, 1), pairs=len(scores), intercept=intercept, weights=named)


def _translated(
    translator: Pipeline, pairs: Sequence[tuple[str, str]], deadline: float, made: Sequence[Translation] | None
) -> Iterator[tuple[Translation, str]]:
    """Each with its reference. A corpus may be sorted, so a deadline must not cut off its end alone."""
    starts = range(0, len(pairs), BATCH)
    for start in random.Random(0).sample(starts, min(len(starts), MOST_PAIRS // BATCH)):
        if time.monotonic() > deadline:
            return
        sources, references = zip(*pairs[start : start + BATCH], strict=True)
        yield from zip(made[start : start + BATCH] if made else translator.translate(sources), references, strict=True)


def features_of_worst(translation: Translation) -> Mapping[str, float]:
    """Of the sentences that the model wrote. Not by confidence, on which a new calibration must not depend."""
    judged = [sentence._features for sentence in translation.sentences if sentence._features]
    return min(judged, key=lambda features: features["survival"], default={})
