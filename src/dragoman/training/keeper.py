"""Chooses, by validation, the weights that the model folder holds."""

from collections.abc import Mapping, Sequence
from typing import Any

from torch import Tensor

from dragoman import models
from dragoman.bundle import TRAINING, WEIGHTS, Bundle
from dragoman.engines.torch_engine import save_weights
from dragoman.training import checkpoints
from dragoman.training.data import Pairs
from dragoman.training.learner import Learner
from dragoman.training.low_rank import merged_weights

Record = Mapping[str, Any]  # a line of the metrics file, with a validation in it


def record_of_keeping(steps: list[int], quality: Record) -> dict[str, Any]:
    """The last line of the metrics file."""
    return {"kept_steps": steps, "valid_loss": quality["valid_loss"], "valid_accuracy": quality["valid_accuracy"]}


class Keeper:
    def __init__(self, bundle: Bundle, learner: Learner, valid: Pairs) -> None:
        self.bundle, self.settings, self.learner, self.valid = bundle, bundle.settings, learner, valid
        self.folder = bundle.folder / TRAINING

    def measure(self) -> dict[str, float]:
        loss, accuracy = self.learner.validate(self.valid)
        return {"valid_loss": loss, "valid_accuracy": accuracy}

    def ranked(self, validations: Sequence[Record]) -> list[Record]:
        """The best first. Of two equals, the later."""
        return sorted(validations, key=lambda record: (self._badness(record), -record["step"]))

    def out_of_patience(self, validations: Sequence[Record]) -> bool:
        best = min(validations, key=self._badness)
        since = sum(record["step"] > best["step"] for record in validations)
        return self.settings.patience is not None and since >= self.settings.patience

    def publish_if_best(self, now: Record, earlier: Sequence[Record]) -> None:
        if self.ranked([*earlier, now])[0] is now:
            self._publish()
        elif self.settings.rank:  # Nothing has been published yet.
            self._publish(checkpoints.mean_of_snapshots(self.folder, [self.ranked(earlier)[0]["step"]]))

    def note(self, validations: Sequence[Record]) -> None:
        """The network is as it was at the last of the validations. Keep a snapshot of it if it may be wanted."""
        now = validations[-1]
        wanted = {record["step"] for record in (self.ranked(validations)[0], *self._to_average(validations))}
        if now["step"] in wanted:
            checkpoints.save_snapshot(self.folder, now["step"], models.get_weights(self.learner.network))
        if not self.settings.rank:  # Low-rank updates can be merged only once, when the learning stops.
            self.publish_if_best(now, validations[:-1])
        checkpoints.drop_snapshots(self.folder, wanted)

    def settle(self, validations: Sequence[Record]) -> dict[str, Any]:
        """Publish the best snapshot, or the mean of several if that is better still. Gives its line for the metrics."""
        present = checkpoints.snapshot_steps(self.folder)
        validations = [record for record in validations if record["step"] in present] or validations
        best = self.ranked(validations)[0]
        kept = record_of_keeping([best["step"]], best)
        weights = checkpoints.mean_of_snapshots(self.folder, [best["step"]])
        steps = sorted(record["step"] for record in self._to_average(validations))
        if len(steps) > 1 and (mean := checkpoints.mean_of_snapshots(self.folder, steps)):
            models.set_weights(self.learner.network, mean)
            averaged = record_of_keeping(steps, self.measure())
            if self._badness(averaged) <= self._badness(kept):
                kept, weights = averaged, mean
        if weights or self.settings.rank:
            self._publish(weights)
        return kept

    def _to_average(self, validations: Sequence[Record]) -> Sequence[Record]:
        order = self.ranked(validations) if self.settings.average_of == "best" else validations[::-1]
        return order[: self.settings.average]

    def _badness(self, record: Record) -> float:
        return float(record["valid_loss"] if self.settings.keep_by == "loss" else -record["valid_accuracy"])

    def _publish(self, weights: dict[str, Tensor] | None = None) -> None:
        """Those of a snapshot, or else the network's own."""
        if weights:
            models.set_weights(self.learner.network, weights)
        save_weights(merged_weights(self.learner.network), self.bundle.folder / WEIGHTS)
