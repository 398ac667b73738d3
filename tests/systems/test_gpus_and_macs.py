"""GPUs that torch lists but cannot use, and what is particular to a Mac."""

import os
import shutil
import sys
from pathlib import Path

import pytest
import torch
from support import TOY, cli

import dragoman
from dragoman.api.catalogue import STARTER_FOLDER
from dragoman.engines import devices


@pytest.fixture
def machine(monkeypatch):
    def describe(gpus=0, mps=False, failure=None):
        def ones(*shape, device):
            if failure:
                raise failure
            return torch.full(shape, 1.0)

        monkeypatch.setattr(torch.cuda, "device_count", lambda: gpus)
        monkeypatch.setattr(torch.backends.mps, "is_available", lambda: mps)
        monkeypatch.setattr(torch, "ones", ones)

    devices._automatic_device.cache_clear()
    yield describe
    devices._automatic_device.cache_clear()


@pytest.mark.parametrize("kind", [RuntimeError, AssertionError, torch.cuda.DeferredCudaCallError])
def test_a_gpu_that_fails_gives_way_to_the_cpu_with_one_notice(machine, capsys, kind):
    machine(gpus=1, failure=kind("CUDA error: no kernel image is available\nCompile with..."))
    assert [devices.choose_device("auto", None).type for _ in range(2)] == ["cpu", "cpu"]
    (notice,) = capsys.readouterr().err.splitlines()
    assert "no kernel image" in notice
    with pytest.raises(dragoman.DragomanError, match=r"no kernel image is available\); use --device cpu"):
        devices.choose_device("cuda", None)


def test_a_gpu_that_works_is_taken(machine, capsys):
    machine(gpus=1)
    assert (devices.choose_device("auto", None).type, capsys.readouterr().err) == ("cuda", "")


def test_a_mac_uses_its_gpu_only_when_asked(machine):
    machine(mps=True)
    assert [devices.choose_device(name, None).type for name in ("auto", "mps")] == ["cpu", "mps"]


@pytest.mark.skipif(sys.platform != "linux", reason="a link stands for a name in another case")
def test_a_base_is_known_under_a_name_in_another_case(tmp_path, monkeypatch):
    shutil.copytree(STARTER_FOLDER / "en-fr", tmp_path / "model")
    (tmp_path / "Model").symlink_to("model")
    monkeypatch.setattr(os.path, "realpath", lambda path, **_: os.fspath(Path(path).absolute()))
    flags = "--from", "en", "--to", "fr", "--steps", 1, "--overwrite"
    result = cli("train", TOY, *flags, "--base", tmp_path / "model", "--out", tmp_path / "Model")
    assert "would change the --base" in result.err
