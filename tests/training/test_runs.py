"""Runs that last: the output folder, stopping, resuming, and several processes."""

import errno
import json
import os
import random
import signal
import subprocess
import sys
import time

import pytest
import torch
from filelock import FileLock
from safetensors.torch import load_file
from support import RECURRENT, TOY_PAIRS, cli, command, metrics, tiny_flags, train_tiny, weights, write_pairs

import dragoman
from dragoman import DragomanError
from dragoman.training import checkpoints, clock, fitting
from dragoman.training.learner import Learner, Quality

CHECKPOINTS = {"checkpoint_every": 3}


class CrashError(Exception):
    pass


@pytest.fixture
def at_step(monkeypatch):
    """Has `action` happen, once, just before a step."""
    learn, planned = fitting.TrainingLoop._learn, {}

    def learn_or_act(self, *arguments):
        planned.pop(self.at.step + 1, lambda: None)()
        return learn(self, *arguments)

    monkeypatch.setattr(fitting.TrainingLoop, "_learn", learn_or_act)
    return planned.__setitem__


def crash():
    raise CrashError


def crashed(out, at_step, step=8, **settings):
    at_step(step, crash)
    with pytest.raises(CrashError):
        train_tiny(out, 12, options=CHECKPOINTS, **settings)
    return out


def resume(out, steps=12, **settings):
    return train_tiny(out, steps, options=CHECKPOINTS | {"resume": True}, **settings)


def losses(model):
    return [line.get("train_loss") for line in metrics(model)]


@pytest.mark.parametrize(
    "own", [{"dropout": 0.2, "average": 2}, RECURRENT | {"teacher_forcing": 0.5, "batch_tokens": 900}]
)
def test_a_resumed_run_ends_with_the_weights_of_an_unbroken_one(own, tmp_path, at_step):
    unbroken, resumed = train_tiny(tmp_path / "a", 12, **own), resume(crashed(tmp_path / "b", at_step, **own), **own)
    assert weights(resumed) == weights(unbroken)
    assert losses(resumed) == losses(unbroken)


def test_another_seed_gives_other_weights(tmp_path):
    assert weights(train_tiny(tmp_path / "a", options={"seed": 2})) != weights(train_tiny(tmp_path / "b"))


@pytest.mark.parametrize(
    "tear", [lambda data: data[: len(data) // 2], lambda data: data[:-90] + bytes(90), lambda _: b""]
)
def test_a_torn_checkpoint_gives_way_to_the_one_before(tear, tmp_path, at_step):
    last = max((crashed(tmp_path / "b", at_step) / "training").glob("checkpoint-*"))
    last.write_bytes(tear(last.read_bytes()))
    at_step(4, lambda: (tmp_path / "went back").touch())
    assert weights(resume(tmp_path / "b")) == weights(train_tiny(tmp_path / "a", 12))
    assert (tmp_path / "went back").exists()


def test_a_full_disk_loses_nothing(tmp_path, at_step, monkeypatch):
    def no_space(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    with monkeypatch.context() as patched, pytest.raises(DragomanError, match="No space left"):
        at_step(9, lambda: patched.setattr(os, "fsync", no_space))
        train_tiny(tmp_path / "b", 12, options=CHECKPOINTS)
    assert dragoman.load(tmp_path / "b").translate("I see a cat.")
    assert weights(resume(tmp_path / "b")) == weights(train_tiny(tmp_path / "a", 12))


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_leaves_a_usable_model(number, tmp_path, at_step):
    at_step(2, lambda: signal.raise_signal(number))
    corpus = write_pairs(tmp_path / "pairs.tsv", TOY_PAIRS[:200])
    result = cli("train", corpus, "--from", "en", "--to", "fr", "--out", tmp_path / "b", "--steps", 12, *tiny_flags())
    assert result.status == 128 + number
    assert "--resume" in result.err
    assert dragoman.load(tmp_path / "b").translate("I see a cat.")
    assert weights(resume(tmp_path / "b")) == weights(train_tiny(tmp_path / "a", 12))


def test_a_run_killed_at_random_moments_ends_the_same(tmp_path):
    unbroken, out, rng = train_tiny(tmp_path / "a", 60, dropout=0.1), tmp_path / "b", random.Random(0)
    words = ["train", tmp_path / "a.tsv", "--from", "en", "--to", "fr", "--out", out, "--steps", 60, "--threads", 1]
    again = command(*words, "--resume", "--checkpoint-every", 2, *tiny_flags(dropout=0.1))
    for _ in range(2):
        with subprocess.Popen(again, stderr=subprocess.PIPE, text=True) as process:
            next((line for line in process.stderr if " weights, on " in line), None)
            time.sleep(rng.uniform(0, 0.4))
            process.kill()
    subprocess.run(again, check=True)
    assert weights(out) == weights(unbroken)


@pytest.mark.parametrize(
    ("change", "named"),
    [
        ({"steps": 13}, "steps was 12 and is now 13"),
        ({"width": 32}, "width was 16 and is now 32"),
        ({"pairs": TOY_PAIRS[:300]}, r"corpus changed from 1\d\d pairs to 2\d\d"),
        ({"pairs": TOY_PAIRS[199::-1]}, "corpus changed in its text or its order"),
    ],
)
def test_resuming_names_what_changed(change, named, tmp_path, at_step):
    with pytest.raises(DragomanError, match=named):
        resume(crashed(tmp_path / "m", at_step), **change)


def test_time_is_fitted_and_a_resumed_run_gets_what_is_left(tmp_path, at_step, monkeypatch):
    now = [0.0]  # Only steps take time on this clock, a second each.
    monkeypatch.setattr(clock, "time", type("Time", (), {"monotonic": lambda: now[0]}))
    monkeypatch.setattr("dragoman.api.learning.monotonic", lambda: now[0])
    learn = Learner.learn
    monkeypatch.setattr(Learner, "learn", lambda *arguments: (now.append(now.pop() + 1), learn(*arguments))[1])
    at_step(31, crash)
    with pytest.raises(CrashError):
        train_tiny(tmp_path / "m", None, options={"time": "50s"} | CHECKPOINTS)
    now[0] = 1000.0
    train_tiny(tmp_path / "m", None, options={"resume": True})
    assert 18 <= now[0] - 1000 <= 20
    assert metrics(tmp_path / "m")[-2]["rate"] < 0.1 * max(line.get("rate", 0) for line in metrics(tmp_path / "m"))


def scripted_validation(monkeypatch, *script):
    remaining = iter(script)
    monkeypatch.setattr(Learner, "validate", lambda *_: Quality(next(remaining), 0.0))


def test_it_stops_early_and_keeps_the_best(tmp_path, monkeypatch):
    steady = {"schedule": "constant", "learning_rate": 0.01, "dropout": 0, "keep_by": "loss"}
    scripted_validation(monkeypatch, 3, 2, 2.5, 2.6, 0, 0)
    model = train_tiny(tmp_path / "m", 20, validations=10, patience=2, **steady)
    assert (metrics(model)[-2]["step"], metrics(model)[-1]["kept_steps"]) == (8, [4])
    assert weights(model) == weights(train_tiny(tmp_path / "four", 4, validations=1, **steady))


@pytest.mark.parametrize(("which", "steps"), [("last", [4, 6]), ("best", [2, 6])])
def test_the_mean_of_several_snapshots_is_kept(which, steps, tmp_path, monkeypatch):
    seen, save = {}, checkpoints.save_snapshot
    monkeypatch.setattr(checkpoints, "save_snapshot", lambda *own: (seen.update({own[1]: own[2]}), save(*own)))
    scripted_validation(monkeypatch, 2, 3, 1, 0.5)
    model = train_tiny(tmp_path / "m", 6, validations=3, average=2, average_of=which)
    assert metrics(model)[-1]["kept_steps"] == steps
    for name, weight in load_file(model / "weights.safetensors").items():
        torch.testing.assert_close(weight, (seen[steps[0]][name] + seen[steps[1]][name]) / 2)


def test_a_loss_that_is_not_finite_is_never_saved(tmp_path):
    with pytest.raises(DragomanError, match=r"stopped being finite.*learning_rate"):
        train_tiny(tmp_path / "m", 20, learning_rate=1e30, options={"checkpoint_every": 1})
    for path in (tmp_path / "m").rglob("*.safetensors"):
        assert all(tensor.isfinite().all() for name, tensor in load_file(path).items() if "optimizer" not in name)
    assert "NaN" not in (tmp_path / "m" / "metrics.jsonl").read_text()


def test_a_model_is_replaced_only_on_request_and_only_by_one_that_can_start(tmp_path):
    before = weights(model := train_tiny(tmp_path / "m"))
    (model / "notes.txt").write_text("mine")
    with pytest.raises(DragomanError, match="--overwrite"):
        train_tiny(model)
    with pytest.raises(DragomanError, match="no pair is left"):
        train_tiny(model, max_length=3, options={"overwrite": True})
    assert weights(train_tiny(model, options={"resume": True})) == before
    assert weights(train_tiny(model, **RECURRENT, options={"overwrite": True})) != before
    assert (model / "notes.txt").exists()
    assert not (model / "ct2").exists()


def test_a_model_with_a_broken_manifest_is_not_replaced_unasked(tmp_path):
    before = weights(model := train_tiny(tmp_path / "m"))
    (model / "manifest.json").write_text("{,")
    for options in ({}, {"resume": True}):
        with pytest.raises(DragomanError, match="damaged"):
            train_tiny(model, options=options)
    assert weights(model) == before


def test_max_pairs_is_met_exactly(tmp_path):
    assert metrics(train_tiny(tmp_path / "m", None, epochs=1, max_pairs=180, teach=False))[-2]["pairs"] == 180


def test_a_folder_of_other_files_is_never_written_to(tmp_path):
    (tmp_path / "m").mkdir()
    (tmp_path / "m" / "manifest.json").write_text(json.dumps({"name": "my app"}))
    with pytest.raises(DragomanError, match="no model folder"):
        train_tiny(tmp_path / "m", options={"overwrite": True})
    assert [path.name for path in (tmp_path / "m").iterdir()] == ["manifest.json"]


def test_two_runs_cannot_share_a_folder(tmp_path):
    model = train_tiny(tmp_path / "m")
    with FileLock(model / "training" / "lock"), pytest.raises(DragomanError, match="another run"):
        train_tiny(model, options={"overwrite": True})


def test_two_processes_match_one_with_the_doubled_batch(tmp_path):
    same = {"dropout": 0, "learning_rate": 0.002, "warmup_steps": 2, "init": "xavier", "precision": "float32"}
    alone = train_tiny(tmp_path / "one", 10, batch_tokens=256, **same)
    words = ["train", tmp_path / "one.tsv", "--from", "en", "--to", "fr", "--out", tmp_path / "two", "--steps", 10]
    torchrun = [
        sys.executable,
        "-m",
        "torch.distributed.run",
        "--nproc-per-node=2",
        "--standalone",
        "--local-addr=127.0.0.1",
    ]
    flags = [*map(str, words), "--device", "cpu", *tiny_flags(batch_tokens=128, **same)]
    subprocess.run([*torchrun, "-m", "dragoman", *flags], check=True)
    assert losses(tmp_path / "two")[:-1] == pytest.approx(losses(alone)[:-1], rel=1e-5)
    two, one = (load_file(model / "weights.safetensors") for model in (tmp_path / "two", alone))
    torch.testing.assert_close(two, one, atol=1e-4, rtol=0)
