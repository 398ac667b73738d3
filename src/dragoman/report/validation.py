"""A model's translations of its validation sentences. They are made once, for the verdict, the page and calibration."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from dragoman.backends.seq2seq import Seq2SeqBackend
from dragoman.bundle import Bundle, damaged
from dragoman.engines import open_engine
from dragoman.evaluation.overlap import hash_sentences, read_learnt
from dragoman.evaluation.sampling import translate_sample
from dragoman.evaluation.scores import sentence_chrf
from dragoman.translator import Pipeline, Translation

SENTENCES_AT_ONCE = 20


class Example(NamedTuple):
    source: str
    reference: str
    output: Translation
    chrf: float
    repaired: bool


@dataclass(frozen=True)
class Validation:
    backend: Seq2SeqBackend
    examples: list[Example]
    pairs: int  # of which the examples are as many as there was time for
    is_learnt: bool  # whether they were trained on, for want of others

    @property
    def model(self) -> Bundle:
        return self.backend.bundle


def validate(model: Bundle, device: str = "auto", threads: int | None = None, until: float = math.inf) -> Validation:
    """It translates as many as it can `until` that moment of `time.monotonic()`."""
    try:
        valid = model.valid_pairs()
    except ValueError as error:
        raise damaged(model.folder, error) from error
    backend = Seq2SeqBackend([model], open_engine([model], None, device, threads))
    at_once = SENTENCES_AT_ONCE // (4 if model.settings.is_published else 1)
    examples = [
        Example(source, reference, output, sentence_chrf(output, reference), bool(output.warnings or output.repairs))
        for source, reference, output in translate_sample(Pipeline(backend), valid, at_once, until)
    ]
    learnt = read_learnt(model.folder)
    seen = 0 if learnt is None else np.isin(hash_sentences(source for source, _ in valid), learnt).sum()
    return Validation(backend, examples, len(valid), bool(seen > len(valid) / 2))
