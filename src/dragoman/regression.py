"""Logistic regression with a Gaussian prior. Shapes: N examples, F features."""

import numpy as np

MOST_STEPS = 100
SETTLED = 1e-6  # No weight moves further than this in the last step.


def logistic(logits: np.ndarray) -> np.ndarray:
    """The probabilities that have these log-odds. It does not overflow."""
    return np.asarray((1 + np.tanh(logits / 2)) / 2)


def fit_logistic(inputs: np.ndarray, labels: np.ndarray, mean: np.ndarray, precision: np.ndarray) -> np.ndarray:
    """The likeliest weights (F) for `inputs` (N, F) and `labels` (N) from 0 to 1, by Newton's method.

    The prior on the weights has that `mean` (F), and the inverse of its covariance is the `precision` (F, F).
    """

    def loss(weights: np.ndarray) -> float:
        logits, away = inputs @ weights, weights - mean
        return float(np.logaddexp(0, logits).sum() - labels @ logits + away @ precision @ away / 2)

    weights = mean.astype(float)
    for _ in range(MOST_STEPS):
        chances = logistic(inputs @ weights)
        gradient = inputs.T @ (chances - labels) + precision @ (weights - mean)
        curvature = inputs.T @ (inputs * (chances * (1 - chances))[:, None]) + precision
        step, before = np.linalg.solve(curvature, gradient), loss(weights)
        while np.abs(step).max() > SETTLED and loss(weights - step) > before:  # Far from the best, a step overshoots.
            step /= 2
        weights -= step
        if np.abs(step).max() <= SETTLED:
            break
    return weights
