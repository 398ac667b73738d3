"""Embeddings that are sums of shared vectors."""

import numpy as np
import pytest
import torch

from dragoman import models
from dragoman.config import Settings, make_settings
from dragoman.errors import DragomanError
from dragoman.training import recipe
from dragoman.training.corpus_statistics import CorpusStatistics
from dragoman.training.data import EncodedPairs
from dragoman.training.distributed import ProcessGroup
from dragoman.training.learner import Learner
from dragoman.training.machine import Machine
from dragoman.training.token_features import TokenFeatures
from dragoman.training.workers import start_workers, worker_processes

WORDS = ["▁house", "▁cat", "▁red", "▁Haus", "▁Katze", "▁rot", "▁Hauses", "haus", "<0x41>", "<0x42>"]
PIECES = ["<pad>", "<unk>", "<s>", "</s>", *WORDS]
ROWS = [[4], [5], [6], [6, 4], [6, 5], [5, 4]] * 5
PAIRS = EncodedPairs.in_memory((row, [token + 3 for token in row]) for row in ROWS)
SMALL = {"width": 16, "heads": 2, "feed_forward": 24, "encoder_layers": 1, "init": "xavier", "eps": 1e-4}
SETTINGS = Settings(**SMALL, embedding_sharing=1, clip=0.5)


def learner():
    torch.manual_seed(0)
    network, statistics = (
        models.build(SETTINGS, len(PIECES), len(PIECES)),
        CorpusStatistics.of(PAIRS, SETTINGS, PIECES, 99),
    )
    return Learner(network, SETTINGS, ProcessGroup(torch.device("cpu")), statistics)


def dense(features):
    return features.of_tokens @ torch.eye(features.size)


def test_a_token_shares_with_its_translation_and_its_other_forms_and_with_no_other():
    features = learner().statistics.features
    likeness = dense(features) @ dense(features).T

    def related(piece):
        return {PIECES[at] for at in (likeness[PIECES.index(piece)] > 0.1).nonzero()[:, 0]} - {piece}

    assert related("▁Haus") == {"▁house", "▁Hauses", "haus"}
    assert related("▁cat") == {"▁Katze"}
    assert related("<0x41>") == set()
    assert likeness.diagonal() == pytest.approx(1, abs=1e-5)
    assert torch.equal(features.transposed @ torch.eye(len(PIECES)), dense(features).T)


def test_tokens_with_nothing_in_common_keep_to_themselves():
    assert torch.equal(dense(TokenFeatures.of(["a", "b", "<s>"], [], 1.0)), torch.eye(3))


def test_the_table_moves_as_if_torchs_adamw_trained_the_features():
    student = learner()
    mix, table = dense(student.statistics.features), student.network.output.weight
    vectors = torch.randn(mix.size(1), 16, requires_grad=True)
    table.data = mix @ vectors.data
    stock = torch.optim.AdamW([vectors], 0.01, (0.9, 0.98), SETTINGS.eps, SETTINGS.weight_decay)
    for _ in range(3):
        vectors.grad = mix.T @ table.grad.normal_() / 4  # clipped from a norm of 2
        student.optimizer.step(0.01, 2.0)
        stock.step()
    torch.testing.assert_close(table, mix @ vectors)


def test_workers_share_the_columns_and_learn_what_one_process_does():
    alone, shared = learner(), learner()
    with worker_processes(2) as others, start_workers(shared, (len(PIECES), len(PIECES)), others) as workers:
        for rows in np.arange(18).reshape(3, 6):
            assert workers.learn(PAIRS, rows, 0.01, 1.0, [0]) == pytest.approx(alone.learn(PAIRS, rows, 0.01))
    torch.testing.assert_close(shared.network.state_dict(), alone.network.state_dict(), atol=1e-4, rtol=0)


def test_the_recipe_shares_only_in_one_table_and_where_words_are_rare():
    def chosen(pairs, pair_bytes=130, **choices):
        machine = Machine(1e11, "float32", False)
        return recipe.choose({"epochs": 5, **choices}, None, pairs, pair_bytes * pairs, machine)[0]

    talks, captions = chosen(20_000, 200), chosen(31_000)
    assert (talks.embedding_sharing, talks.embedding_rate, chosen(3000).embedding_sharing) == (1, 1, 1)
    assert talks.vocab_size > 1.5 * captions.vocab_size
    assert captions.embedding_sharing == 1  # In a few epochs, most words are rare.
    others = (
        chosen(31_000, epochs=20),
        chosen(10**6, 200),
        chosen(3000, tie_embeddings=False),
        chosen(3000, tokenizer="words"),
    )
    assert {(own.embedding_sharing, own.embedding_rate) for own in others} == {(0, 2)}
    with pytest.raises(DragomanError, match="embedding_sharing needs tie_embeddings"):
        make_settings({"embedding_sharing": 1, "tie_embeddings": False})
