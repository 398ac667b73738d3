"""Model selection: which of a run's weights the model folder holds, by their validation."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from torch import Tensor

from dragoman import models
from dragoman.bundle import TRAINING, WEIGHTS, Bundle, write_metrics
from dragoman.config import Settings
from dragoman.engines.torch_engine import save_weights
from dragoman.models.layers import Network
from dragoman.training import checkpoints
from dragoman.training.data import EncodedPairs
from dragoman.training.learner import Learner
from dragoman.training.low_rank import merged_weights

Record = Mapping[str, Any]  # a line of the metrics file


@dataclass(frozen=True)
class Fitted:
    """A run after its last step. The weights of its better validations lie in its folder as snapshots."""

    model: Bundle
    learner: Learner
    valid: EncodedPairs
    records: Sequence[Record]


def select_weights(fitted: Fitted) -> Bundle:
    """The best snapshot, or the mean of several if that is better still. The last line of the metrics says which."""
    model, settings, network = fitted.model, fitted.model.settings, fitted.learner.network
    folder, validations = model.folder / TRAINING, validations_in(fitted.records)
    present = checkpoints.snapshot_steps(folder)
    validations = [record for record in validations if record["step"] in present] or validations
    best = _ranked(validations, settings)[0]
    kept, weights = record_of_selection([best["step"]], best), checkpoints.mean_of_snapshots(folder, [best["step"]])
    steps = sorted(record["step"] for record in _to_average(validations, settings))
    if len(steps) > 1 and (mean := checkpoints.mean_of_snapshots(folder, steps)):
        models.set_weights(network, mean)
        averaged = record_of_selection(steps, fitted.learner.validate(fitted.valid)._asdict())
        if _error(averaged, settings) <= _error(kept, settings):
            kept, weights = averaged, mean
    if weights or settings.rank:
        _publish(network, model, weights)
    write_metrics(model.folder, [*fitted.records, kept])
    return model


def keep_snapshot(network: Network, model: Bundle, validations: Sequence[Record]) -> None:
    """The network is as it was at the last of the validations. It is stored if it may be selected in the end."""
    now, settings, folder = validations[-1], model.settings, model.folder / TRAINING
    wanted = {record["step"] for record in (_ranked(validations, settings)[0], *_to_average(validations, settings))}
    if now["step"] in wanted:
        checkpoints.save_snapshot(folder, now["step"], models.get_weights(network))
    if not settings.rank:  # Low-rank updates can be merged only once, when the learning stops.
        publish_best(network, model, validations)
    checkpoints.drop_snapshots(folder, wanted)


def publish_best(network: Network, model: Bundle, validations: Sequence[Record]) -> None:
    """So that the folder translates, should the run go no further. The network is that of the last validation."""
    best = _ranked(validations, model.settings)[0]
    if best["step"] == validations[-1]["step"]:
        _publish(network, model)
    elif model.settings.rank:  # Nothing has been published yet.
        _publish(network, model, checkpoints.mean_of_snapshots(model.folder / TRAINING, [best["step"]]))


def is_out_of_patience(validations: Sequence[Record], settings: Settings) -> bool:
    best = min(validations, key=lambda record: _error(record, settings))
    since = sum(record["step"] > best["step"] for record in validations)
    return settings.patience is not None and since >= settings.patience


def validations_in(records: Sequence[Record]) -> list[Record]:
    return [record for record in records if "valid_loss" in record]


def record_of_selection(steps: list[int], quality: Record) -> dict[str, Any]:
    """The last line of the metrics file."""
    return {"kept_steps": steps, "valid_loss": quality["valid_loss"], "valid_accuracy": quality["valid_accuracy"]}


def _ranked(validations: Sequence[Record], settings: Settings) -> list[Record]:
    """The best first. Of two equals, the later."""
    return sorted(validations, key=lambda record: (_error(record, settings), -record["step"]))


def _to_average(validations: Sequence[Record], settings: Settings) -> Sequence[Record]:
    order = _ranked(validations, settings) if settings.average_of == "best" else validations[::-1]
    return order[: settings.average]


def _error(record: Record, settings: Settings) -> float:
    return float(record["valid_loss"] if settings.keep_by == "loss" else -record["valid_accuracy"])


def _publish(network: Network, model: Bundle, weights: dict[str, Tensor] | None = None) -> None:
    """Those of a snapshot, or else the network's own."""
    if weights:
        models.set_weights(network, weights)
    save_weights(merged_weights(network), model.folder / WEIGHTS)
