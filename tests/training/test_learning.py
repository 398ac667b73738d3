"""That models learn, and learn from the right thing."""

import gzip
import random
import subprocess
import sys

import numpy as np
import pytest
import torch
from support import RECURRENT, SSRU, TOY, TOY_PAIRS, metrics, train_tiny, write_pairs

import dragoman
from dragoman import models
from dragoman.bundle import Bundle
from dragoman.config import Settings, gather_choices, preset_names
from dragoman.engines.torch_engine import TorchEngine
from dragoman.tokenizers import UNKNOWN, Prompt
from dragoman.training.data import EncodedPairs, plan_batches
from dragoman.training.distributed import ProcessGroup
from dragoman.training.learner import Learner
from dragoman.training.optimizer import rate_factor

CPU = torch.device("cpu")
EXAMPLES = EncodedPairs.in_memory(
    [([4, 5, 6], [7, 8, 9, 10]), ([5], [UNKNOWN]), ([6, 4], [11, 7]), ([7, 7, 7, 7], [4])]
)


def learner(**own):
    torch.manual_seed(0)
    shape = SSRU if own.get("architecture") == "ssru" else {"width": 32, "feed_forward": 64}
    settings = Settings(**shape | {"heads": 2, "encoder_layers": 1} | own)
    return Learner(models.build(settings, 12, 12), settings, ProcessGroup(CPU))


@pytest.mark.parametrize("architecture", models.ARCHITECTURES)
def test_reversing_is_learnt(architecture):
    rng = random.Random(0)
    rows = list({tuple(rng.choices(range(4, 12), k=rng.randint(3, 5))): 0 for _ in range(3000)})
    pairs, unseen = EncodedPairs.in_memory((list(row), list(row[::-1])) for row in rows[50:]), rows[:50]
    student, steps = learner(architecture=architecture, bidirectional=True, warmup_steps=10), 250
    for step in range(steps):
        rate = 0.02 * rate_factor(student.settings, step + 1, step / steps)
        student.learn(pairs, np.array(rng.sample(range(len(pairs)), 32)), rate)
    found = TorchEngine(student.network.eval(), CPU, 1.0, Prompt()).search(unseen, [8] * 50, 2)
    assert sum(best.tokens == list(row[::-1]) for row, (best, _) in zip(unseen, found, strict=True)) >= 46


def test_the_toy_language_is_learnt(toy, tmp_path):
    unseen = write_pairs(tmp_path / "valid.tsv", Bundle.open(toy).valid_pairs())
    assert dragoman.evaluate(toy, unseen).bleu > 90


def test_teacher_forcing_feeds_the_true_tokens_to_its_share_of_sentences():
    batch = EXAMPLES.batch([0] * 400, CPU)
    truth = batch.target[:, :-1]

    def fed(ratio):
        student = learner(**RECURRENT, teacher_forcing=ratio)
        return student.network, student.objective.decoder_input(batch)

    assert fed(1.0)[1].equal(truth)
    network, guesses = fed(0.0)
    assert guesses[:, 1:].equal(network.output(network(batch.source, guesses)).argmax(-1)[:, :-1])
    mixed = fed(0.5)[1]
    forced, free = (mixed == truth).all(1), (mixed == guesses).all(1)
    assert (forced ^ free).all()
    assert 160 < forced.sum() < 240


@pytest.mark.parametrize("architecture", models.ARCHITECTURES)
def test_the_loss_ignores_padding_and_counts_unknown_words(architecture):
    objective = learner(architecture=architecture, init="xavier").objective
    alone = [float(objective(EXAMPLES.batch([row], CPU))[1]) for row in range(4)]
    assert float(objective(EXAMPLES.batch(range(4), CPU))[1]) == pytest.approx(sum(alone), rel=1e-5)
    batch = EXAMPLES.batch([1], CPU)
    logits = objective.network.output(objective.network(batch.source, batch.target[:, :-1]))[0]
    both = torch.nn.functional.cross_entropy(logits, batch.target[0, 1:], reduction="sum")
    assert alone[1] == pytest.approx(both.item(), rel=1e-5)


def gradients(student):
    student.learn(EXAMPLES, np.arange(4), 0.0)
    return [weight.grad for weight in student.network.parameters()]


def test_accumulated_gradients_are_those_of_the_whole_batch():
    torch.testing.assert_close(gradients(learner(init="xavier", accumulate=3)), gradients(learner(init="xavier")))


def test_a_batch_that_runs_out_of_memory_is_split():
    def with_room_for(sentences):
        def check(_, inputs):
            if len(inputs[0]) > sentences:
                raise torch.OutOfMemoryError

        student = learner(init="xavier")
        student.network.source_embedding.register_forward_pre_hook(check)
        return student

    torch.testing.assert_close(gradients(with_room_for(1)), gradients(with_room_for(4)))
    with pytest.raises(torch.OutOfMemoryError):
        gradients(with_room_for(0))


@pytest.mark.parametrize("architecture", models.ARCHITECTURES)
def test_bfloat16_follows_float32(architecture):
    half, full = (gradients(learner(architecture=architecture, precision=kind)) for kind in ("bfloat16", "float32"))
    half, full = (torch.cat([gradient.flatten() for gradient in own]) for own in (half, full))
    assert torch.cosine_similarity(half, full, dim=0) > 0.99


def test_batches_hold_every_pair_once_and_little_padding():
    rng = np.random.default_rng(0)
    lengths = rng.integers(3, 40, (5000, 1)) + rng.integers(0, 4, (5000, 2))
    first, second = (plan_batches(lengths, 500, None, [1, epoch]) for epoch in (0, 1))
    assert sorted(np.concatenate(first)) == list(range(5000))
    assert all(len(rows) * (lengths[rows].max() + 1) <= 500 for rows in first)
    assert sum(len(rows) * lengths[rows].max(0).sum() for rows in first) < 1.05 * lengths.sum()
    assert len(first) == len(second)
    assert not np.array_equal(np.concatenate(first), np.concatenate(second))


@pytest.mark.parametrize("preset", preset_names())
def test_every_preset_trains_and_translates_at_any_width(preset, tmp_path):
    # The second tutorial's output layer is fixed at 512, so there this would fail.
    model = train_tiny(tmp_path / "model", options={"preset": preset}, beam=2, width=64 if preset == "firefox" else 16)
    assert gather_choices(preset, None, {})["architecture"] == Bundle.open(model).settings.architecture
    assert "12" in dragoman.load(model).translate("I see 12 cats.")


def test_accents_in_latin_1_files_reach_the_vocabulary(tmp_path):
    for suffix, side in (("e", 0), ("f", 1)):
        text = "".join(f"{pair[side]}\n" for pair in TOY_PAIRS[:300])
        (tmp_path / f"debates.{suffix}.gz").write_bytes(gzip.compress(text.encode("latin-1")))
    narrow = {"width": 8}
    model = dragoman.train(
        tmp_path / "debates", "en", "fr", tmp_path / "m", preset="gru-basic", steps=1, settings=narrow
    )
    assert {"▁chèvre", "▁vélo"} <= set(Bundle.open(model).vocabulary.target.pieces)


def test_a_hundred_pairs_need_no_settings(tmp_path):
    model = dragoman.train(write_pairs(tmp_path / "few.tsv", TOY_PAIRS[:100]), "en", "fr", tmp_path / "m", epochs=20)
    assert dragoman.evaluate(model, tmp_path / "few.tsv").chrf > 50
    assert metrics(model)[-2]["epoch"] == 20


def test_the_toy_corpus_is_what_its_script_prints():
    printed = subprocess.run([sys.executable, "-X", "utf8", TOY.with_name("make_pairs.py")], capture_output=True)
    assert printed.stdout.decode().splitlines() == TOY.read_text(encoding="utf-8").splitlines()
