"""Runs the arms of an experiment side by side, each on one core of its own."""

import multiprocessing
import os
from collections.abc import Mapping
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any

import dragoman
from dragoman.config import parse_assignments


def settings_of(arm: str) -> dict[str, str]:
    """From a list such as dropout=0,width=96. The arm "auto" has none."""
    return parse_assignments(arm.split(",") * (arm != "auto"))


def train_all(arms: Mapping[Path, dict[str, Any]]) -> None:
    """For each model folder, the arguments of `dragoman.train`. A model that is finished already is kept."""
    context = multiprocessing.get_context("spawn")
    with ProcessPoolExecutor(_cores(), context, initializer=_import_everything) as pool:
        waiting = {out: arm for out, arm in arms.items() if not (out / "training" / "report.html").exists()}
        list(pool.map(_train, waiting, waiting.values()))


def _cores() -> int | None:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()


def _import_everything() -> None:
    """So that the first arm in a process does not pay for imports that the later ones find done."""
    import sacremoses  # noqa: F401
    import torch._dynamo  # noqa: F401

    import dragoman.training.run  # noqa: F401


def _train(out: Path, arm: dict[str, Any]) -> None:
    dragoman.train(out=out, **arm, threads=1, overwrite=True, quiet=True)
