"""Several cores: workers learn what one process would, and runs keep to the cores that they are given."""

import os
import shutil
import signal
import subprocess
import sys

import numpy as np
import pytest
import torch
from support import RECURRENT, TOY_PAIRS, metrics, train_tiny, weights, write_pairs

import dragoman
from dragoman import cores, models
from dragoman.config import Settings
from dragoman.training import fitting, recipe
from dragoman.training.data import EncodedPairs
from dragoman.training.distributed import ProcessGroup
from dragoman.training.learner import Learner
from dragoman.training.machine import Machine
from dragoman.training.optimizer import Optimizer
from dragoman.training.workers import LoadBalancer, start_workers, worker_processes

EXAMPLES = EncodedPairs.in_memory([([4, 5, 6], [7, 8, 9, 10]), ([5], [8]), ([6, 4], [11, 7]), ([7, 7, 7, 7], [4])])
SMALL = {"width": 16, "heads": 2, "feed_forward": 24, "encoder_layers": 1, "init": "xavier", "eps": 1e-4}


def learner(**own):
    torch.manual_seed(0)
    settings = Settings(**SMALL | own)
    return Learner(models.build(settings, 12, 12), settings, ProcessGroup(torch.device("cpu")))


@pytest.mark.parametrize(
    ("own", "count"), [({}, 3), ({"optimizer": "kron"}, 3), (RECURRENT | {"clip": 0.1, "optimizer": "adam"}, 2)]
)
def test_workers_learn_what_one_process_does(own, count):
    alone, shared = learner(**own), learner(**own)
    with worker_processes(count - 1) as others, start_workers(shared, (12, 12), others) as workers:
        for rows in map(np.array, ([0, 1, 2, 3], [2], [3, 0])):  # Some workers get no pair.
            assert workers.learn(EXAMPLES, rows, 0.01, False, [0]) == pytest.approx(alone.learn(EXAMPLES, rows, 0.01))
        assert workers.validate(EXAMPLES) == pytest.approx(alone.validate(EXAMPLES), rel=1e-5)
    torch.testing.assert_close(shared.network.state_dict(), alone.network.state_dict(), atol=1e-4, rtol=0)
    torch.testing.assert_close(shared.optimizer.state(), alone.optimizer.state(), atol=1e-5, rtol=1e-3)


@pytest.mark.parametrize(("adapts", "sizes"), [(True, [24, 24, 12]), (False, [20, 20, 20])])
def test_a_slower_core_gets_fewer_pairs_and_no_pair_is_lost(adapts, sizes):
    balancer, rows = LoadBalancer(3, adapts), np.arange(60)
    for _ in range(50):
        shares = balancer.split(rows)
        assert sorted(np.concatenate(shares)) == list(rows)
        balancer.record([len(share) / speed for share, speed in zip(shares, (2, 2, 1), strict=True)])
    assert [len(share) for share in shares] == sizes


def test_the_optimiser_is_torchs_adamw_with_clipping():
    ours, theirs = (learner(optimizer="adam", clip=0.5, weight_decay=0) for _ in range(2))
    stock = torch.optim.AdamW(theirs.network.parameters(), 0.01, (0.9, 0.98), SMALL["eps"], 0)
    optimizer = Optimizer(ours.network, ours.settings)
    for _ in range(3):
        for one, other in zip(ours.network.parameters(), theirs.network.parameters(), strict=True):
            other.grad = one.grad.normal_().clone()
        optimizer.step(0.01, optimizer.gradient_norm())
        torch.nn.utils.clip_grad_norm_(theirs.network.parameters(), 0.5)
        stock.step()
    torch.testing.assert_close(ours.network.state_dict(), theirs.network.state_dict())


def test_a_run_with_workers_resumes_exactly_and_also_without_them(tmp_path, monkeypatch):
    monkeypatch.setattr(fitting, "workers_for", lambda *own: own[-1])

    def run(name, threads=2):
        return train_tiny(tmp_path / name, 8, options={"threads": threads, "resume": True}, dropout=0.1, shortlist=30)

    whole = run("whole")
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        stop = lambda loop: loop.at.step == 4 and signal.raise_signal(signal.SIGINT)  # noqa: E731
        patch.setattr(fitting.TrainingLoop, "_checkpoint_is_due", stop)
        run("broken")
    shutil.copytree(tmp_path / "broken", tmp_path / "alone")
    assert weights(run("broken")) == weights(whole)
    assert metrics(run("alone", 1))[-1]["valid_loss"] == pytest.approx(metrics(whole)[-1]["valid_loss"], rel=0.02)
    assert torch.get_num_threads() == 1


def test_a_worker_that_is_killed_gives_a_message():
    with worker_processes(1) as others, start_workers(learner(), (12, 12), others) as workers:
        others[0]._process.kill()
        with pytest.raises(dragoman.DragomanError, match="--resume"):
            workers.learn(EXAMPLES, np.arange(4), 0.01, False, [0])


def test_a_script_needs_no_main_guard_and_leaves_no_file(tmp_path):
    script, corpus = tmp_path / "script.py", write_pairs(tmp_path / "pairs.tsv", TOY_PAIRS[:100])
    script.write_text(
        "import dragoman\nfrom dragoman.training import recipe\nrecipe.WORKER_WORK = 0\nprint('once')\n"
        f"dragoman.train({str(corpus)!r}, 'en', 'fr', 'm', steps=2, threads=2, settings={{'batch_tokens': 400}})\n"
    )
    (temporary := tmp_path / "temporary").mkdir()
    environment = os.environ | {"TMPDIR": str(temporary)}
    done = subprocess.run([sys.executable, script], cwd=tmp_path, env=environment, capture_output=True, text=True)
    assert (done.stdout, "2 cores" in done.stderr, done.returncode) == ("once\n", True, 0)
    assert not list(temporary.glob("dragoman*"))


def test_workers_are_started_only_where_they_pay():
    def count(seconds=None, **own):
        return recipe.workers_for(Settings(**own), seconds, 1000, 20_000, 8)

    assert [count(300, batch_tokens=2000), count(300, batch_tokens=500), count(steps=1000, batch_tokens=2000)] == [
        8,
        3,
        8,
    ]
    assert [count(3), count(steps=5), count(300, width=1024), count(300, rank=8)] == [1] * 4


def test_a_timed_run_has_a_batch_for_every_core():
    settings, seconds = recipe.choose({}, 30, 10**5, 10**7, Machine(4e11, "float32", accelerated=False, cores=8))
    assert recipe.workers_for(settings, seconds, 10**5, 10**6, 8) == 8


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({}, 6),
        ({"cpu.max": "max 100000\n"}, 6),
        ({"cpu.max": "200000 100000\n"}, 2),
        ({"cpu.max": "25000 100000\n"}, 1),
        ({"app/cpu.max": "300000 100000\n", "app/job/cpu.max": "max 100000\n"}, 3),
        ({"cpu/cpu.cfs_quota_us": "400000\n", "cpu/cpu.cfs_period_us": "100000\n"}, 4),
        ({"cpu/cpu.cfs_quota_us": "-1\n", "cpu/cpu.cfs_period_us": "100000\n"}, 6),
    ],
)
def test_cores_follow_the_affinity_and_the_quota(files, expected, tmp_path, monkeypatch):
    for name, text in (files | {"own": "0::/app/job\n"}).items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    monkeypatch.setattr(cores, "CONTROL_GROUPS", tmp_path)
    monkeypatch.setattr(cores, "OWN_GROUPS", tmp_path / "own")
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: range(6), raising=False)
    monkeypatch.setattr(os, "cpu_count", lambda: 64)
    assert cores.usable_cores() == expected


def test_a_slow_validation_does_not_end_a_timed_run(tmp_path, monkeypatch):
    now = [0.0]  # On this clock a step takes a second, and the first validation twenty.
    monkeypatch.setattr("dragoman.training.clock.time", type("Time", (), {"monotonic": lambda: now[0]}))
    monkeypatch.setattr("dragoman.api.learning.monotonic", lambda: now[0])
    learn, validate, delays = Learner.learn, Learner.validate, iter([20])
    monkeypatch.setattr(Learner, "learn", lambda *own: (now.append(now.pop() + 1), learn(*own))[1])
    monkeypatch.setattr(Learner, "validate", lambda *own: (now.append(now.pop() + next(delays, 0)), validate(*own))[1])
    model = train_tiny(tmp_path / "m", None, TOY_PAIRS[:100], options={"time": 60, "threads": 1}, validations=10)
    assert metrics(model)[-2]["step"] > 30
