"""Few shapes for bfloat16, and the shortlists of the fast engine: both save time, and must change no result."""

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from support import train_tiny

import dragoman
from dragoman.bundle import CT2, Bundle
from dragoman.tokenizers import START
from dragoman.training import loss, packaging
from dragoman.training.data import EncodedPairs, plan_batches
from dragoman.training.shapes import round_down, round_up

CPU = torch.device("cpu")


@given(st.integers(1, 10**6), st.integers(1, 6))
def test_rounding_keeps_so_many_bits(size, bits):
    low, high = round_down(size, bits), round_up(size, bits)
    assert size / (1 + 2 ** (1 - bits)) <= low <= size <= high <= size * (1 + 2 ** (1 - bits))
    assert all(len(f"{rounded:b}".rstrip("0")) <= bits for rounded in (low, high))


def test_batches_take_few_shapes_and_little_more_padding():
    rng = np.random.default_rng(0)
    lengths = rng.integers(5, 60, (20_000, 1)) + rng.integers(0, 8, (20_000, 2))
    pairs = EncodedPairs(np.full(lengths.sum(), 7, np.int32), lengths)
    plain = [pairs.batch(rows, CPU) for rows in plan_batches(lengths, 1000, None, [0])]
    planned = plan_batches(lengths, 1000, None, [0], few_shapes=True)
    rounded = [pairs.batch(rows, CPU).in_few_shapes() for rows in planned]
    before, after = ([batch.source.numel() for batch in batches] for batches in (plain, rounded))
    assert sorted(np.concatenate(planned)) == list(range(len(lengths)))
    assert len(set(after)) < len(set(before)) / 4
    assert sum(after) < 1.06 * sum(before)


def test_rows_of_padding_change_neither_the_loss_nor_its_gradients():
    torch.manual_seed(0)
    output, hidden, labels = torch.nn.Linear(8, 50), torch.randn(37, 8, requires_grad=True), torch.randint(50, (37,))

    def run(in_bfloat16):
        with torch.autocast("cpu", torch.bfloat16, in_bfloat16):
            total = loss.smoothed_loss(hidden, output, labels, 0.1)[0]
        return total, *torch.autograd.grad(total, [hidden, *output.parameters()])

    torch.testing.assert_close(run(True), run(False), rtol=0.03, atol=0.05)


def test_each_direction_lists_the_tokens_of_its_own_targets():
    pairs = EncodedPairs.in_memory([([4, 10], [20, 21]), ([5, 11], [30]), ([START, 4, 12], [22]), ([4, 20], [21])])
    assert pairs.target_vocabulary([4]) == [20, 21, 22]
    assert pairs.target_vocabulary([5]) == [30]
    assert pairs.target_vocabulary([]) == [20, 21, 22, 30]


@pytest.mark.parametrize("both_ways", [False, True])
def test_the_fast_engine_writes_only_pieces_of_the_target_language(both_ways, tmp_path, monkeypatch):
    monkeypatch.setattr(packaging, "LEAST_SHORTLISTED", 0)
    model = train_tiny(tmp_path / "model", options={"both_ways": both_ways})
    lists = dict(line.split("\t") for line in (model / CT2 / "vmap.txt").read_text(encoding="utf-8").splitlines())
    asked = Bundle.open(model).for_pair("en", "fr")
    french = lists[asked.direction.source_prefix].split(" ")
    assert len(lists) == 1 + both_ways
    assert "▁chat" in french
    assert "▁bird" not in french
    assert dragoman.load(model, source="en", target="fr").translate("I see a bird.")
