"""Checkpoints, which let a run go on where it stopped, and snapshots, of which the model's weights are made."""

import json
import zlib
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import load_file
from torch import Tensor

from dragoman import models
from dragoman.engines.torch_engine import save_weights
from dragoman.files import remove
from dragoman.training.learner import Learner

KEPT = 2  # The one before the last stands in if the last is torn.


@dataclass
class Position:
    """How far a run has come. The data order and the random state follow from the seed and the step."""

    step: int = 0
    seconds: float = 0.0  # on the run's clock
    first_step_at: float | None = None
    tokens: int = 0
    pairs: int = 0
    unlogged_loss: float = 0.0
    unlogged_tokens: int = 0
    records: list[dict[str, Any]] = field(default_factory=list)  # the lines of the metrics file
    samples: list[dict[str, Any]] = field(default_factory=list)


@dataclass(frozen=True)
class Checkpoint:
    """One that has been found whole."""

    path: Path
    position: Position

    def restore(self, learner: Learner) -> None:
        stored = load_file(self.path)
        prefix = "weights/"
        models.set_weights(
            learner.network, {k.removeprefix(prefix): v for k, v in stored.items() if k.startswith(prefix)}
        )
        for name, tensor in learner.optimizer.state().items():
            tensor.copy_(stored[f"optimizer/{name}"])
        learner.optimizer.steps = self.position.step


def save_checkpoint(folder: Path, learner: Learner, position: Position) -> None:
    tensors = {f"weights/{name}": weight for name, weight in models.get_weights(learner.network).items()}
    tensors |= {f"optimizer/{name}": tensor.cpu() for name, tensor in learner.optimizer.state().items()}
    _write(folder / f"checkpoint-{position.step:09}.safetensors", tensors, asdict(position))
    earlier = [path for path in _checkpoints(folder) if _step(path) <= position.step]
    for path in set(_checkpoints(folder)) - set(earlier[-KEPT:]):
        remove(path)


def last_checkpoint(folder: Path, notify: Callable[[str], None]) -> Checkpoint | None:
    for path in reversed(_checkpoints(folder)):
        if stored := _read(path):
            return Checkpoint(path, Position(**stored[1]))
        notify(f"{path} is damaged, and was passed over.")
    return None


def save_snapshot(folder: Path, step: int, weights: Mapping[str, Tensor]) -> None:
    _write(folder / f"snapshot-{step:09}.safetensors", weights, {})


def drop_snapshots(folder: Path, kept: Collection[int]) -> None:
    for path in folder.glob("snapshot-*.safetensors"):
        if _step(path) not in kept:
            remove(path)


def snapshot_steps(folder: Path) -> set[int]:
    return {_step(path) for path in folder.glob("snapshot-*.safetensors")}


def mean_of_snapshots(folder: Path, steps: Sequence[int]) -> dict[str, Tensor] | None:
    read = [stored[0] for step in steps if (stored := _read(folder / f"snapshot-{step:09}.safetensors"))]
    return {name: torch.stack([weights[name] for weights in read]).mean(0) for name in read[0]} if read else None


def _checkpoints(folder: Path) -> list[Path]:
    return sorted(folder.glob("checkpoint-*.safetensors"))


def _step(path: Path) -> int:
    return int(path.stem.rpartition("-")[2])


def _write(path: Path, tensors: Mapping[str, Tensor], facts: dict[str, Any]) -> None:
    text = json.dumps(facts)
    save_weights(tensors, path, {"facts": text, "crc32": _checksum(tensors, text)})


def _read(path: Path) -> tuple[dict[str, Tensor], dict[str, Any]] | None:
    try:
        with safe_open(path, "pt") as stored:
            names, metadata = stored.keys(), stored.metadata()
            tensors = {name: stored.get_tensor(name).clone() for name in names}
        whole = metadata["crc32"] == _checksum(tensors, metadata["facts"])
    except (OSError, SafetensorError, KeyError, TypeError):
        return None
    return (tensors, json.loads(metadata["facts"])) if whole else None


def _checksum(tensors: Mapping[str, Tensor], text: str) -> str:
    checksum = zlib.crc32(text.encode())
    for name in sorted(tensors):
        checksum = zlib.crc32(tensors[name].flatten().numpy().data, zlib.crc32(name.encode(), checksum))
    return str(checksum)
