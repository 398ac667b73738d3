"""The values that pass between the stages of a run."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from dragoman.bundle import TRAINING, Bundle
from dragoman.training.data import EncodedPairs
from dragoman.training.display import Display
from dragoman.training.distributed import ProcessGroup
from dragoman.training.request import Hardware


@dataclass(frozen=True)
class Context:
    """Where the stages run, and where they report."""

    hardware: Hardware
    group: ProcessGroup
    cores: int
    display: Display
    checkpoint_every: int | None


@dataclass(frozen=True)
class Plan:
    """What is fixed when a run begins, beside the settings in its manifest, and how far it has come: `run.json`."""

    fingerprint: str
    pairs: int
    seed: int
    processes: int
    seconds: float | None
    samples: list[str]
    helpers: dict[str, int] = field(default_factory=dict)  # a checksum for --base, --teacher and --back-translate
    spent: float = 0.0  # seconds, until the synthetic pairs were ready
    before: dict[str, float] | None = None  # the base's scores
    stage: Literal["training", "trained", "finished"] = "training"  # trained: the weights have been selected


@dataclass(frozen=True)
class Prepared:
    """All that fitting needs."""

    model: Bundle  # It has no weights yet.
    plan: Plan
    base: Bundle | None = None  # a copy, with the model's vocabulary
    initial_weights: Path | None = None  # Without them, it starts from random ones.
    needs_synthesis: bool = False
    target_text: list[str] = field(default_factory=list)  # to be back-translated
    is_back_translator: bool = False  # It will only write pairs for another model.

    def open_pairs(self) -> EncodedPairs:
        """They lie on disk, so that memory does not grow with the corpus."""
        return EncodedPairs.open(self.model.folder / TRAINING)
