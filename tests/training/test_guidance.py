"""Word alignments, and what the loss adds to the likelihood."""

import random

import numpy as np
import pytest
import torch

from dragoman import models
from dragoman.config import Settings
from dragoman.tokenizers import END, PAD, UNKNOWN
from dragoman.training import recipe
from dragoman.training.data import EncodedPairs
from dragoman.training.distributed import ProcessGroup
from dragoman.training.guidance import alignment_loss, learn_lexicon
from dragoman.training.learner import Learner
from dragoman.training.machine import Machine
from dragoman.training.objective import CorpusStatistics

CPU = torch.device("cpu")
SIZE = 44
ROWS = [random.Random(seed).sample(range(4, 24), 3 + seed % 4) for seed in range(400)]
# Each word has one translation, and the first two change places.
PAIRS = EncodedPairs.in_memory((row, [token + 20 for token in [row[1], row[0], *row[2:]]]) for row in ROWS)


def learner(**own):
    torch.manual_seed(0)
    settings = Settings(width=32, heads=2, feed_forward=64, encoder_layers=1, **own)
    statistics = CorpusStatistics.of(PAIRS, settings, SIZE, 1000)
    return Learner(models.build(settings, SIZE, SIZE), settings, ProcessGroup(CPU), statistics)


def test_the_lexicon_links_words_off_the_diagonal_and_never_to_padding():
    batch = PAIRS.batch([0, 3], CPU)
    links = learn_lexicon(PAIRS, SIZE, 10**6).align(batch.source.numpy(), batch.target[:, 1:].numpy())
    assert links[1].argmax(-1).tolist() == [1, 0, 2, 3, 4, 5, 6]
    assert not links[0, :, 4:].any()
    assert not links[0, 4:].any()


def test_guided_attention_follows_the_lexicon_sooner():
    lexicon, batch = learn_lexicon(PAIRS, SIZE, 10**6), PAIRS.batch(range(50), CPU)

    def distance(guided_alignment):
        student = learner(guided_alignment=guided_alignment)
        for step in range(20):
            student.learn(PAIRS, np.arange(20 * step, 20 * step + 20), 0.02, progress=0.0)
        attention = student.network.forward_with_attention(batch.source, batch.target[:, :-1])[1]
        return alignment_loss(attention, batch, lexicon).item()

    assert distance(1.0) < 0.8 * distance(0.0)


def test_word_dropout_spares_the_markers_and_the_first_token():
    source = PAIRS.batch(range(400), CPU).source
    dropped = learner(word_dropout=0.25).objective.drop_words(source)
    changed, may_change = dropped != source, (source != PAD) & (source != END)
    may_change[:, 0] = False
    assert (dropped[changed] == UNKNOWN).all()
    assert not changed[~may_change].any()
    assert changed.sum() / may_change.sum() == pytest.approx(0.25, abs=0.04)


def test_long_sentences_get_a_lower_rate_and_only_repeated_ones_lose_words():
    def chosen(pairs, epochs):
        return recipe.choose({"epochs": epochs}, None, pairs, 4_000_000, Machine(1e11, "float32", False))[0]

    assert chosen(20_000, 8).learning_rate < 0.7 * chosen(50_000, 8).learning_rate
    assert (chosen(20_000, 1).word_dropout, chosen(20_000, 8).word_dropout) == (0, 0.1)
    assert chosen(20_000, 1).guided_alignment > 0
