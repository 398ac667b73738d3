"""Word alignments, and what the loss adds to the likelihood."""

import random

import numpy as np
import pytest
import torch

from dragoman import models
from dragoman.config import Settings
from dragoman.tokenizers import END, PAD, START, UNKNOWN
from dragoman.training import recipe, variation
from dragoman.training.corpus_statistics import CorpusStatistics
from dragoman.training.data import EncodedPairs
from dragoman.training.distributed import ProcessGroup
from dragoman.training.guidance import align, alignment_loss, learn_lexicons
from dragoman.training.learner import Learner
from dragoman.training.machine import Machine

CPU = torch.device("cpu")
SIZE = 44
ROWS = [random.Random(seed).sample(range(4, 24), 3 + seed % 4) for seed in range(400)]
# Each word has one translation, and the first two change places.
PAIRS = EncodedPairs.in_memory((row, [token + 20 for token in [row[1], row[0], *row[2:]]]) for row in ROWS)


def learner(**own):
    torch.manual_seed(0)
    settings = Settings(width=32, heads=2, feed_forward=64, encoder_layers=1, **own)
    statistics = CorpusStatistics.of(PAIRS, settings, [f"<{token}>" for token in range(SIZE)], 1000)
    return Learner(models.build(settings, SIZE, SIZE), settings, ProcessGroup(CPU), statistics)


def test_the_lexicon_links_words_off_the_diagonal_and_never_to_padding():
    batch = PAIRS.batch([0, 3], CPU)
    links = learn_lexicons(PAIRS, SIZE, 10**6)[None].align(batch.source.numpy(), batch.target[:, 1:].numpy())
    assert links[1].argmax(-1).tolist() == [1, 0, 2, 3, 4, 5, 6]
    assert not links[0, :, 4:].any()
    assert not links[0, 4:].any()


def test_guided_attention_follows_the_lexicon_sooner():
    lexicons, batch = learn_lexicons(PAIRS, SIZE, 10**6), PAIRS.batch(range(50), CPU)

    def distance(guided_alignment):
        student = learner(guided_alignment=guided_alignment)
        for step in range(20):
            student.learn(PAIRS, np.arange(20 * step, 20 * step + 20), 0.02, progress=0.0)
        attention = student.network.forward_with_attention(batch.source, batch.target[:, :-1])[1]
        return alignment_loss(attention, align(batch, lexicons)).item()

    assert distance(1.0) < 0.8 * distance(0.0)


def test_word_dropout_spares_the_markers_and_the_first_token():
    source = PAIRS.batch(range(400), CPU).source
    dropped = variation.drop_words(source, 0.25)
    changed, may_change = dropped != source, (source != PAD) & (source != END)
    may_change[:, 0] = False
    assert (dropped[changed] == UNKNOWN).all()
    assert not changed[~may_change].any()
    assert changed.sum() / may_change.sum() == pytest.approx(0.25, abs=0.04)


def test_long_sentences_get_a_lower_rate_and_only_repeated_ones_change_words():
    def chosen(pairs, epochs):
        return recipe.choose({"epochs": epochs}, None, pairs, 4_000_000, Machine(1e11, "float32", False))[0]

    assert chosen(20_000, 8).learning_rate < 0.7 * chosen(50_000, 8).learning_rate
    assert (chosen(20_000, 1).word_substitution, chosen(20_000, 8).word_substitution) == (0, 0.12)
    assert chosen(20_000, 1).guided_alignment > 0


def rows_of(batch):
    return [
        ([t for t in source if t > END], [t for t in target if t > END])
        for source, target in zip(batch.source.tolist(), batch.target.tolist(), strict=True)
    ]


def is_translated(source, target):
    return sorted(token + 20 for token in source) == sorted(target)


def test_a_reversed_batch_is_the_batch_of_the_reversed_pairs():
    batch = PAIRS.batch(range(7), CPU)
    turned = EncodedPairs.in_memory(pair[::-1] for pair in rows_of(batch)).batch(range(7), CPU)
    assert torch.equal(variation.reverse(batch).source, turned.source)
    assert torch.equal(variation.reverse(batch).target, turned.target)


def test_concatenation_loses_only_the_full_stop_between_two_pairs():
    pairs = EncodedPairs.in_memory([([5, 9], [6, 9]), ([7, 9], [8, 9]), ([5], [6]), ([7], [8]), ([7, 9], [8, 9])])
    joined = rows_of(variation.concatenate(pairs.batch(range(5), CPU)))
    assert sorted(joined) == [([5, 7], [6, 8]), ([5, 7, 9], [6, 8, 9]), ([7, 9], [8, 9])]


def test_substitution_makes_new_pairs_that_are_still_translations():
    lexicons, batch = learn_lexicons(PAIRS, SIZE, 10**6), PAIRS.batch(range(200), CPU)
    varied = variation.substitute(batch, align(batch, lexicons), lexicons, 0.3)
    assert all(is_translated(*pair) for pair in rows_of(varied))
    assert (varied.source != batch.source).sum() / (batch.source > END).sum() == pytest.approx(0.28, abs=0.06)
    assert torch.equal(varied.target <= END, batch.target <= END)


def test_substitution_keeps_each_direction_to_its_languages_and_its_tag():
    there, back = SIZE, SIZE + 1
    plain = rows_of(PAIRS.batch(range(400), CPU))
    pairs = EncodedPairs.in_memory(
        pair for source, target in plain for pair in [([there, *source], target), ([back, *target], source)]
    )
    lexicons, batch = learn_lexicons(pairs, SIZE + 2, 10**6, [there, back]), pairs.batch(range(400), CPU)
    varied = variation.substitute(batch, align(batch, lexicons), lexicons, 0.3)
    assert torch.equal(varied.source[:, 0], batch.source[:, 0])
    for (tag, *source), target in rows_of(varied):
        assert is_translated(source, target) if tag == there else is_translated(target, source)
    changed = (varied.source != batch.source).any(1)
    assert min(changed[::2].sum(), changed[1::2].sum()) > 100
    assert align(pairs.batch([0], CPU), lexicons).any()  # A batch may lack a direction.


def test_varied_batches_hold_either_direction_and_the_last_only_the_real_one():
    objective = learner(word_substitution=0.3, concatenation=0.5, reverse_share=0.5).objective

    def directions(progress):
        batches = [objective.varied(PAIRS.batch(range(9), CPU), progress)[0] for _ in range(20)]
        assert all((batch.target[:, 0] == START).all() for batch in batches)
        pairs = [pair for batch in batches for pair in rows_of(batch)]
        return {(is_translated(*pair), is_translated(*pair[::-1])) for pair in pairs}

    assert directions(0.1) == {(True, False), (False, True)}
    assert directions(0.9) == {(True, False)}


def test_only_pairs_that_are_seen_again_are_varied_and_only_as_they_allow():
    def shares(epochs, **more):
        machine = Machine(1e11, "float32", False)
        settings, _ = recipe.choose({"epochs": epochs}, None, 3000, 400_000, machine, **more)
        return [getattr(settings, key) for key in recipe.VARIATIONS]

    assert all(shares(50))
    assert not any(shares(1) + shares(50, variations=()))
    assert shares(50, variations=["word_substitution"]) == [0.2, 0, 0]
