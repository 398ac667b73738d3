"""The fast paths, each against a slow and obvious one."""

import math
from itertools import product

import pytest
import torch
import torch.nn.functional as F
from hypothesis import given
from hypothesis import strategies as st
from torch import nn

from dragoman import models
from dragoman.config import Settings
from dragoman.engines.base import ranked
from dragoman.models.layers import Dropout, pad
from dragoman.models.recurrent import Layer
from dragoman.search.beam import beam_search
from dragoman.search.ensemble import Ensemble
from dragoman.tokenizers import END, START
from dragoman.training import loss
from dragoman.training.optimizer import Kron, Shard, orthogonalise, rate_factor


def tiny(seed, size=7, **own):
    torch.manual_seed(seed)
    return models.build(Settings(**{"width": 8, "heads": 1, "init": "xavier"} | own), size, size).eval()


@pytest.mark.parametrize(("cell", "stock"), [("rnn", nn.RNN), ("gru", nn.GRU), ("lstm", nn.LSTM)])
def test_a_cell_equals_torchs_own(cell, stock):
    layer, reference, x = Layer(Settings(width=8, cell=cell)), stock(8, 8, batch_first=True), torch.randn(3, 5, 8)
    reference.weight_ih_l0, reference.bias_ih_l0 = layer.from_input.weight, layer.from_input.bias
    reference.weight_hh_l0, reference.bias_hh_l0 = layer.from_hidden.weight, layer.from_hidden.bias
    torch.testing.assert_close(layer(layer.from_input(x), None)[0], reference(x)[0])


def test_one_set_of_weights_serves_every_time_step():
    network = tiny(0, architecture="recurrent", encoder_layers=1, attention="none")
    used = []
    network.encoder[0].from_hidden.register_forward_hook(lambda module, *_: used.append(module.weight))
    network.start(torch.full((1, 30), 4))
    assert len(used) == 29  # The first step multiplies nothing: its state is zero.
    assert all(weight is used[0] for weight in used)


def test_reversing_the_source_is_reading_it_backwards():
    forwards, backwards = (tiny(0, architecture="recurrent", reverse_source=reverse) for reverse in (False, True))
    start = torch.tensor([START, START])
    plain = forwards.step(forwards.start(pad([[6, 5, 4, END], [5, 4, END]])), start)
    turned = backwards.step(backwards.start(pad([[4, 5, 6, END], [4, 5, END]])), start)
    torch.testing.assert_close(turned.log_probs, plain.log_probs)
    torch.testing.assert_close(turned.attention[0], plain.attention[0, [2, 1, 0, 3]])


def test_sinusoids_are_interleaved():
    table = tiny(0, positions="sinusoidal").positions
    expected = [wave(5 / 10000 ** (i / 8)) for i in range(0, 8, 2) for wave in (math.sin, math.cos)]
    assert table[5].tolist() == pytest.approx(expected, abs=1e-6)


def test_dropout_drops_its_share_and_keeps_the_mean():
    dropout, x = Dropout(0.3), torch.ones(200, 500)
    first, second = dropout(x), dropout(x)
    assert float(first.eq(0).float().mean()) == pytest.approx(0.3, abs=0.01)
    assert float(first.mean()) == pytest.approx(1, abs=0.02)
    assert not first.equal(second)
    assert dropout.eval()(x).equal(x)


@pytest.mark.parametrize(("smoothing", "bias"), [(0.0, False), (0.1, True), (0.3, False)])
def test_the_fused_loss_is_the_kl_divergence(smoothing, bias, monkeypatch):
    monkeypatch.setattr(loss, "LOGITS_AT_ONCE", 1)  # several chunks
    torch.manual_seed(0)
    output, hidden, labels = nn.Linear(8, 20, bias), torch.randn(600, 8, requires_grad=True), torch.randint(20, (600,))
    wanted = F.one_hot(labels, 20) * (1 - smoothing) + smoothing / 20
    plain = F.kl_div(output(hidden).log_softmax(-1), wanted, reduction="sum")
    fused, likelihood = loss.smoothed_loss(hidden, output, labels, smoothing)
    torch.testing.assert_close(fused, plain, rtol=1e-4, atol=0)
    torch.testing.assert_close(likelihood, F.cross_entropy(output(hidden), labels, reduction="sum"), rtol=1e-4, atol=0)
    inputs = [hidden, *output.parameters()]
    torch.testing.assert_close(torch.autograd.grad(fused / 600, inputs), torch.autograd.grad(plain / 600, inputs))


def test_muon_keeps_the_directions_and_evens_their_sizes():
    torch.manual_seed(0)
    matrix = torch.randn(16, 48) * torch.linspace(0.2, 2, 16)[:, None]
    left, _, right = torch.linalg.svd(matrix, full_matrices=False)
    result, zeros = orthogonalise(torch.stack([matrix, torch.zeros(16, 48)]))
    sizes = left.T @ result @ right.T
    torch.testing.assert_close(sizes, sizes.diag().diag(), atol=1e-3, rtol=0)
    assert 0.6 < sizes.diag().min() <= sizes.diag().max() < 1.3
    assert zeros.eq(0).all()


def test_schedules():
    def factors(schedule, *points):
        return [rate_factor(Settings(schedule=schedule, warmup_steps=10), *point) for point in points]

    assert factors("linear", (1, 0), (10, 0.1), (100, 1)) == pytest.approx([0.1, 1, 0])
    assert factors("inverse-sqrt", (5, 0), (10, 0), (40, 0.9)) == pytest.approx([0.5, 1, 0.5])
    assert factors("constant", (1, 0), (99, 0.99)) == [1, 1]


@torch.no_grad()
@pytest.mark.parametrize("seed", range(4))
def test_a_wide_beam_finds_what_exhaustive_search_finds(seed):
    network, source = tiny(seed), torch.tensor([[4, 6, END]])
    scores = {}
    for tokens in (tokens for length in (1, 2, 3) for tokens in product((4, 5, 6), repeat=length)):
        logits = network.output(network(source, torch.tensor([[START, *tokens]])))[0]
        logits[:, :END] = logits[0, END] = -torch.inf
        written = [*tokens, END][:3]  # At its limit a translation is cut off.
        scores[tokens] = float(logits.log_softmax(-1)[range(len(written)), written].sum()) / (len(tokens) + 1)
    found = ranked(beam_search(network, source, [3], 50)[0], 50, 1.0)
    assert [tuple(tokens) for tokens, _ in found] == sorted(scores, key=lambda tokens: -scores[tokens])


@torch.no_grad()
def test_an_ensemble_takes_the_mean_of_the_probabilities():
    members, source, start = (
        [tiny(0), tiny(1, architecture="recurrent")],
        torch.tensor([[4, END]]),
        torch.tensor([START]),
    )
    alone = [member.step(member.start(source), start).log_probs.exp() for member in members]
    ensemble = Ensemble(members)
    torch.testing.assert_close(ensemble.step(ensemble.start(source), start).log_probs.exp(), sum(alone) / 2)


def test_the_search_waits_for_its_likeliest_prefix():
    class SureOfALongAnswer:
        def start(self, source):
            return 0

        def step(self, length, tokens):
            chances = [0, 0, 0, 0.02, 0.97, 0.005, 0.005] if length < 8 else [0, 0, 0, 0.97, 0.01, 0.01, 0.01]
            return torch.tensor(chances).log().repeat(len(tokens), 1), None, length + 1

        def select(self, length, rows):
            return length

    assert ranked(beam_search(SureOfALongAnswer(), torch.tensor([[4, END]]), [20], 2)[0], 2, 1.0)[0].tokens == [4] * 8


def test_a_shortlist_of_everything_is_the_whole_softmax_and_a_shorter_one_is_near_it():
    torch.manual_seed(0)
    output, hidden, labels = torch.nn.Linear(8, 400), torch.randn(30, 8), torch.randint(400, (30,))
    whole = loss.smoothed_loss(hidden, output, labels, 0.1)
    everything = loss.smoothed_loss(hidden, output, labels, 0.1, torch.ones(400))
    torch.testing.assert_close(everything, whole)
    weights = [*output.parameters()]
    gradients = [gradient.to_dense() for gradient in torch.autograd.grad(everything[0], weights)]
    torch.testing.assert_close(gradients, torch.autograd.grad(whole[0], weights))
    sampled = [float(loss.smoothed_loss(hidden, output, labels, 0.1, torch.full([400], 0.25))[1]) for _ in range(40)]
    assert sum(sampled) / 40 == pytest.approx(float(whole[1]), rel=0.01)


@given(st.lists(st.integers(0, 10**6), min_size=1, max_size=300), st.integers(1, 400))
def test_a_shortlist_has_its_size_and_favours_common_tokens(counts, size):
    chances = loss.shortlist_chances(torch.tensor(sorted(counts)), size)
    assert float(chances.sum()) == pytest.approx(min(size, len(counts)), rel=0.05)
    assert chances[0] > 0
    assert (chances.diff() >= -1e-6).all()


def kron_updates(shape, gradient, steps):
    matrix = nn.Parameter(torch.zeros(shape))
    kron = Kron([matrix], Settings(weight_decay=0))
    for taken in range(steps):
        before = matrix.detach().clone()
        with torch.no_grad():
            kron.step({matrix: gradient()}, 1.0, 1.0, Shard(), taken)
        yield before - matrix.detach()


@pytest.mark.parametrize("shape", [(16, 16), (16, 48), (48, 16)])
def test_kron_learns_to_even_out_strong_and_weak_directions(shape):
    torch.manual_seed(0)
    turn = torch.linalg.qr(torch.randn(16, 16))[0] * torch.logspace(0, -2, 16)

    def gradient():
        own = turn @ (torch.randn(16, max(shape)) * torch.logspace(0, -1, max(shape)))
        return own if shape[0] == 16 else own.T

    updates = torch.stack(list(kron_updates(shape, gradient, 300)))
    assert updates.square().mean((1, 2)).sqrt() == pytest.approx(0.15, rel=1e-3)
    for axis in (0, 1):  # A hundredfold and a tenfold spread
        sizes = torch.linalg.svdvals(updates[150:].movedim(1 + axis, 0).flatten(1))
        assert sizes.max() / sizes.min() < 3


def test_kron_bears_gradients_that_are_zero_or_never_change():
    torch.manual_seed(0)
    assert not any(update.any() for update in kron_updates((8, 8), lambda: torch.zeros(8, 8), 50))
    fixed = torch.outer(torch.randn(8), torch.randn(8))
    *_, last = kron_updates((8, 8), fixed.clone, 3000)
    assert (last * fixed).sum() > 0
