"""The gru-basic preset at its full size, against the same model trained one example at a time."""

import time
from collections import Counter

import numpy as np
import torch
from common import RUNS, arguments, last_step, measure, output

import dragoman
from dragoman import models
from dragoman.config import Settings, gather_choices, make_settings
from dragoman.tokenizers import Prompt, Vocabulary
from dragoman.training.data import EncodedPairs, encode
from dragoman.training.distributed import ProcessGroup
from dragoman.training.learner import Learner

SINGLE_EXAMPLES = 60


def one_at_a_time(pairs: EncodedPairs, vocabulary: Vocabulary, settings: Settings) -> float:
    """Pairs a second, with the very same code and optimiser: only the batch differs."""
    learner = Learner(models.build(settings, *vocabulary.sizes), settings, ProcessGroup(torch.device("cpu")))
    first, *rest = np.random.default_rng(0).choice(len(pairs), (SINGLE_EXAMPLES + 1, 1))
    learner.learn(pairs, first, 1e-4)
    began = time.monotonic()
    for rows in rest:
        learner.learn(pairs, rows, 1e-4)
    return SINGLE_EXAMPLES / (time.monotonic() - began)


if __name__ == "__main__":
    args = arguments(__doc__).parse_args()
    corpus, model = args.data / "as-published/fra-eng.zip", RUNS / "gru-basic"
    settings = make_settings(gather_choices("gru-basic", None, {}))
    read = list(dragoman.read_corpus(corpus, "en", "fr"))
    vocabulary = Vocabulary.learn(read, ("en", "fr"), settings, "")
    pairs = EncodedPairs.in_memory(encode(read, vocabulary, Prompt(), settings, Counter()))
    print(f"the preset's filters keep {len(pairs):,} of {len(read):,} pairs")
    single = one_at_a_time(pairs, vocabulary, settings)

    usage = measure(
        "train", corpus, "--from", "en", "--to", "fr", "--preset", "gru-basic", "--out", model, "--overwrite"
    )
    batched = last_step(model)["pairs"] / usage.seconds
    print(f"1,000 batches took {usage.seconds:.0f} s, or {usage.seconds / args.budget:.2f} budgets")
    print(f"{batched:.0f} pairs a second, start to end; one at a time, {single:.1f}: {batched / single:.1f} times")
    print(output("translate", "-m", model, "I love you"))
