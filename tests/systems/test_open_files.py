"""Windows lets nobody delete or replace a file that is open or mapped."""

import signal
import sys
import tempfile
from pathlib import Path

import numpy as np
import pytest
import torch
from interop.random_models import save_t5
from support import TOY_PAIRS, cli, train_tiny, write_pairs

import dragoman
from dragoman import models
from dragoman.config import Settings
from dragoman.training import comparison, fitting, folder, packaging, preparation
from dragoman.training.data import EncodedPairs
from dragoman.training.distributed import ProcessGroup
from dragoman.training.learner import Learner
from dragoman.training.workers import start_workers, worker_processes

pytestmark = pytest.mark.usefixtures("windows")

PAIRS = TOY_PAIRS[:60]


@pytest.fixture(autouse=True)
def no_report(monkeypatch):
    monkeypatch.setattr("dragoman.training.run.report", lambda *_, **__: None)


def scratch_files(model):
    names = {path.name for path in model.rglob("*")}
    return names & {*EncodedPairs.FILES, "base", "stage", "waiting", "initial.safetensors"}


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux has the stand-in")
def test_the_stand_in_refuses_what_windows_does(tmp_path):
    (file := tmp_path / "file").write_bytes(b"1234")
    with file.open("rb"), pytest.raises(PermissionError):
        file.unlink()
    numbers = np.memmap(file, mode="r")
    with pytest.raises(PermissionError):
        tmp_path.rename(tmp_path.with_name("moved"))
    del numbers
    file.unlink()


def test_a_run_that_is_stopped_and_resumed_ends_tidily(tmp_path, monkeypatch):
    options = {"resume": True, "checkpoint_every": 1}
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        stop = lambda loop: loop.at.step == 2 and signal.raise_signal(signal.SIGINT)  # noqa: E731
        patch.setattr(fitting.TrainingLoop, "_checkpoint_is_due", stop)
        train_tiny(tmp_path / "m", 7, PAIRS, options=options)
    assert scratch_files(train_tiny(tmp_path / "m", 7, PAIRS, options=options)) == set()


def test_so_does_one_whose_pairs_are_still_mapped_by_garbage(tmp_path, monkeypatch):
    def leave_a_cycle(model, **_):
        cycle = [EncodedPairs.open(model.folder / "training")]
        cycle.append(cycle)

    monkeypatch.setattr(packaging, "add_fast_engine", leave_a_cycle)
    assert scratch_files(train_tiny(tmp_path / "m", 1, PAIRS)) == set()


def test_so_does_one_that_synthesises_pairs(tmp_path):
    (text := tmp_path / "text.txt").write_text("\n".join(target for _, target in TOY_PAIRS[300:310]), "utf-8")
    model = train_tiny(tmp_path / "m", 2, PAIRS, options={"back_translate": text, "both_ways": True}, max_output=4)
    assert scratch_files(model) == set()


def test_a_published_model_is_converted_tuned_and_removed(tmp_path, monkeypatch):
    monkeypatch.setenv("DRAGOMAN_CACHE", str(tmp_path / "cache"))
    scores = ({"bleu": bleu, "chrf": 0, "sentences": 5} for bleu in (2, 1))  # so that the base's weights come back
    monkeypatch.setattr(comparison, "score_sample", lambda *_, **__: next(scores))
    corpus, base = write_pairs(tmp_path / "pairs.tsv", PAIRS), save_t5(tmp_path).folder
    model = dragoman.train(corpus, "en", "fr", tmp_path / "m", steps=2, base=base, settings={"rank": 4}, quiet=True)
    assert scratch_files(model) == set()
    assert cli("export", "-m", model, "--format", "hf", "-o", tmp_path / "out").status == 0
    assert cli("models", "remove", base.name).status == 0
    assert [path for path in (tmp_path / "cache" / "models").iterdir() if path.is_dir()] == []


def test_a_failure_is_not_hidden_by_the_tidying_and_the_run_can_be_tried_again(tmp_path, monkeypatch):
    def fail_while_reading(corpus, *_):
        pairs = corpus.parts[0].training_pairs()
        raise dragoman.DragomanError(f"the true cause, at {next(pairs)}")

    class VanishingLock(folder.FileLock):
        def release(self, force=False):
            was_held = self.is_locked
            super().release(force)
            if was_held:
                Path(self.lock_file).unlink(missing_ok=True)

    monkeypatch.setattr(folder, "FileLock", VanishingLock)
    with monkeypatch.context() as patch, pytest.raises(dragoman.DragomanError, match="the true cause"):
        patch.setattr(preparation, "new_model", fail_while_reading)
        train_tiny(tmp_path / "m", 1, PAIRS)
    assert scratch_files(train_tiny(tmp_path / "m", 1, PAIRS)) == set()


def test_workers_leave_no_shared_file(tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    settings = Settings(width=16, encoder_layers=1, decoder_layers=1)
    learner = Learner(models.build(settings, 12, 12), settings, ProcessGroup(torch.device("cpu")))
    with worker_processes(1) as others, start_workers(learner, (12, 12), others) as workers:
        assert workers.learner is learner
    assert list(tmp_path.glob("dragoman*")) == []
