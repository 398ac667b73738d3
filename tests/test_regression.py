import numpy as np
import pytest

from dragoman.regression import fit_logistic, logistic

INPUTS = np.random.default_rng(0).normal(size=(500, 3))
TRUE = np.array([2.0, -1.0, 0.0])


@pytest.mark.parametrize("start", [0.0, 50.0])
def test_it_finds_the_weights_behind_soft_labels_from_any_start(start):
    found = fit_logistic(INPUTS, logistic(INPUTS @ TRUE), np.full(3, start), 1e-6 * np.eye(3))
    assert found == pytest.approx(TRUE, abs=1e-4)


def test_the_prior_bounds_the_weights_of_separable_examples():
    labels = (INPUTS @ TRUE > 0).astype(float)
    found = fit_logistic(INPUTS, labels, np.zeros(3), np.eye(3))
    assert INPUTS.T @ (labels - logistic(INPUTS @ found)) == pytest.approx(found, abs=1e-6)


def test_without_examples_it_gives_the_prior():
    assert fit_logistic(INPUTS[:0], np.zeros(0), TRUE, np.eye(3)) == pytest.approx(TRUE)
