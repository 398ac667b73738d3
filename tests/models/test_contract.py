"""What every architecture must do, in every variety."""

import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from support import SSRU

from dragoman import models
from dragoman.config import Settings
from dragoman.engines.torch_engine import TorchEngine
from dragoman.models.layers import pad
from dragoman.tokenizers import END, START, Prompt
from dragoman.training.loss import smoothed_loss

V = 12
CLASSIC = {"positions": "sinusoidal", "norm": "post", "bias": True, "tie_embeddings": False}
VARIETIES = {
    "transformer": [{}, CLASSIC, {"gated": True, "activation": "swish", "decoder_layers": 3}],
    "t5": [{}, {"gated": True, "activation": "gelu-tanh", "head_width": 6, "tie_embeddings": False}],
    "ssru": [SSRU, SSRU | {"tie_embeddings": False}],
    "recurrent": [
        {"cell": "gru", "attention": "none", "reverse_source": True, "embedding_relu": True, "encoder_layers": 1},
        {"cell": "lstm", "attention": "additive", "bidirectional": True},
        {"cell": "rnn", "attention": "multiplicative", "bidirectional": True, "reverse_source": True},
    ],
}
sentences = st.lists(st.lists(st.integers(END + 1, V - 1), min_size=1, max_size=7), min_size=2, max_size=4)
few = settings(max_examples=5)


@pytest.fixture(
    scope="module",
    params=[{"architecture": name, **own} for name in models.ARCHITECTURES for own in VARIETIES[name]],
    ids=lambda own: "-".join(map(str, own.values())),
)
def network(request):
    torch.manual_seed(0)
    small = {"width": 16, "heads": 2, "feed_forward": 24, "init": "xavier"}
    return models.build(Settings(**small | request.param), V, V).eval()


def as_source(rows):
    return pad([[*row, END] for row in rows])


def as_target(rows):
    return pad([[START, *row] for row in rows])


def log_probs(network, sources, targets):
    return network.output(network(as_source(sources), as_target(targets))).log_softmax(-1).detach()


@few
@given(sentences)
def test_the_stepwise_pass_equals_the_full_pass(network, rows):
    whole, state = log_probs(network, rows, rows[::-1]), network.start(as_source(rows))
    for position, tokens in enumerate(as_target(rows[::-1]).T):
        stepwise, _, state = network.step(state, tokens)
        torch.testing.assert_close(stepwise, whole[:, position], atol=1e-4, rtol=0)


@few
@given(sentences)
def test_padding_changes_nothing(network, rows):
    together = log_probs(network, rows, rows[::-1])
    for index, (source, target) in enumerate(zip(rows, rows[::-1], strict=True)):
        alone = log_probs(network, [source], [target])[0]
        torch.testing.assert_close(together[index, : len(alone)], alone, atol=1e-4, rtol=0)


def test_no_position_sees_a_later_one(network):
    first, second = log_probs(network, [[4, 5, 6]] * 2, [[7, 8, 9, 10], [7, 8, 4, 5]])
    torch.testing.assert_close(first[:3], second[:3])
    assert not torch.allclose(first[3], second[3], atol=1e-3)


def test_the_order_of_the_source_matters(network):
    first, second = log_probs(network, [[4, 5, 6], [6, 5, 4]], [[7]] * 2)
    assert not torch.allclose(first, second, atol=1e-5)


def test_select_picks_and_repeats_rows(network):
    rows, chosen = [[4, 5, 6], [7], [8, 9]], torch.tensor([2, 0, 0])
    state = network.step(network.start(as_source(rows)), torch.tensor([START] * 3)).state
    selected = network.step(network.select(state, chosen), torch.tensor([5, 5, 5])).log_probs
    torch.testing.assert_close(selected, log_probs(network, rows, [[5]] * 3)[chosen, 1], atol=1e-4, rtol=0)


def test_attention_is_shared_out_among_real_tokens(network):
    attention = network.step(network.start(as_source([[4, 5, 6], [7]])), torch.tensor([START] * 2)).attention
    if attention is None:
        assert network.settings.attention == "none"
    else:
        torch.testing.assert_close(attention.sum(1), torch.ones(2))
        assert attention[1, 2:].eq(0).all()


@few
@given(sentences, st.integers(1, 4), st.sampled_from([0.0, 0.6, 1.0]))
def test_the_search_score_is_the_forced_score_in_any_batch(network, rows, beam, penalty):
    limits = [len(row) + 2 for row in rows]
    engine = TorchEngine(network, torch.device("cpu"), penalty, Prompt())
    together = engine.search(rows, limits, beam)
    alone = [engine.search([row], [len(row) + 2], beam)[0] for row in rows]
    for row, limit, found, own in zip(rows, limits, together, alone, strict=True):
        assert [tokens for tokens, _ in found] == [tokens for tokens, _ in own]
        assert len({tuple(tokens) for tokens, _ in found}) == beam
        for tokens, score in found:
            whole, written = log_probs(network, [row], [tokens])[0], torch.tensor([*tokens, END])[:, None]
            assert engine.score([row], [tokens])[0] == pytest.approx(whole.gather(1, written)[:, 0].tolist(), abs=1e-3)
            # The search shares all the probability among the tokens that it may write, and adds no END at the limit.
            whole[:, :END] = whole[0, END] = -torch.inf
            forced = whole.log_softmax(-1).gather(1, written)[:limit].sum()
            assert 1 <= len(tokens) <= limit
            assert score == pytest.approx(float(forced) / (len(tokens) + 1) ** penalty, abs=1e-3)


def test_every_weight_gets_a_gradient(network):
    hidden = network(as_source([[4, 5, 6]]), as_target([[7, 8]]))[0]
    loss, _ = smoothed_loss(hidden, network.output, torch.tensor([7, 8, END]), 0.1)
    gradients = torch.autograd.grad(loss, list(network.parameters()))  # fails if any is unused
    assert all(gradient.isfinite().all() for gradient in gradients)
