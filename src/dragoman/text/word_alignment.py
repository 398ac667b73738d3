"""Which source token each target token translates, by IBM Model 2 with a prior for the diagonal (Dyer et al. 2013).

It learns from the pairs alone, in seconds. Sentences come in batches of ids, (B, S) and (B, T), padded with 0.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

ROUNDS = 5
TENSION = 4.0  # how sharply the prior falls with the distance from the diagonal
NO_SOURCE = 0.08  # the prior for a token that translates nothing
SMOOTHING = 0.5  # It keeps a rare source token from claiming every token of its few sentences.
LEAST = 1e-3  # Less likely translations are forgotten.


@dataclass(frozen=True)
class Lexicon:
    keys: np.ndarray  # sorted; each stands for a source token and a target token
    probabilities: np.ndarray  # for each key: of that target token, given that source token
    background: np.ndarray  # (V): of each target token, given none

    @classmethod
    def learn(cls, batches: Sequence[tuple[np.ndarray, np.ndarray]], size: int) -> Self:
        """By expectation-maximisation: align by the probabilities so far, then count what was aligned."""
        meetings = [_keys(source, target, size) for source, target in batches]
        keys, places = np.unique(np.concatenate([part.ravel() for part in meetings]), return_inverse=True)
        ends = np.cumsum([part.size for part in meetings])[:-1]
        priors = [_prior(source, target) for source, target in batches]
        counts = 1.0 + np.bincount(np.concatenate([target[target > 0] for _, target in batches]), minlength=size)
        background = (counts / counts.sum()).astype(np.float32)
        sources, probabilities = keys // size, background[keys % size]
        for _ in range(ROUNDS):
            links = [
                _posterior(prior * probabilities[own].reshape(prior.shape), background[target]).ravel()
                for prior, own, (_, target) in zip(priors, np.split(places, ends), batches, strict=True)
            ]
            linked = np.bincount(places, np.concatenate(links))
            probabilities = (linked / (np.bincount(sources, linked)[sources] + SMOOTHING)).astype(np.float32)
        kept = probabilities >= min(LEAST, probabilities.max())
        return cls(keys[kept], probabilities[kept], background)

    def align(self, source: np.ndarray, target: np.ndarray) -> np.ndarray:
        """(B, T, S). What a row lacks of 1 is the chance that its token translates nothing, or that it is unknown."""
        wanted = _keys(source, target, len(self.background))
        places = np.searchsorted(self.keys, wanted).clip(max=len(self.keys) - 1)
        probabilities = np.where(self.keys[places] == wanted, self.probabilities[places], 0)
        return _posterior(_prior(source, target) * probabilities, self.background[target])


def _keys(source: np.ndarray, target: np.ndarray, size: int) -> np.ndarray:
    return np.asarray(source[:, None, :].astype(np.int64) * size + target[:, :, None])


def _prior(source: np.ndarray, target: np.ndarray) -> np.ndarray:
    along_source, along_target = (
        (np.arange(side.shape[1], dtype=np.float32) + 0.5) / (side > 0).sum(1, keepdims=True, dtype=np.float32)
        for side in (source, target)
    )
    nearness = np.exp(-TENSION * np.abs(along_target[:, :, None] - along_source[:, None, :])) * (source > 0)[:, None]
    return np.asarray((1 - NO_SOURCE) * nearness / nearness.sum(-1, keepdims=True) * (target > 0)[:, :, None])


def _posterior(joint: np.ndarray, background: np.ndarray) -> np.ndarray:
    return np.asarray(joint / (joint.sum(-1) + NO_SOURCE * background)[..., None])
