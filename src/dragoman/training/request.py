"""What the user asked of a training run, in parts. Each stage is given only those that concern it."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from dragoman.backends.chat import ChatBackend
from dragoman.bundle import Bundle

Teacher = Bundle | ChatBackend


@dataclass(frozen=True)
class CorpusOptions:
    names: Sequence[str]
    valid: str | None
    source_lang: str
    target_langs: Sequence[str]
    both_ways: bool
    columns: str | None
    encoding: str | None

    @property
    def directions(self) -> list[tuple[str, str]]:
        forward = [(self.source_lang, target) for target in self.target_langs]
        return forward + [(target, source) for source, target in forward if self.both_ways]


@dataclass(frozen=True)
class RecipeOptions:
    choices: dict[str, Any] = field(default_factory=dict)  # the settings that were given; the recipe fills in the rest
    seconds: float | None = None
    seed: int | None = None
    config: Path | None = None  # where some of the `choices` came from

    @property
    def has_length(self) -> bool:
        return bool(self.seconds or self.choices.get("steps") or self.choices.get("epochs"))


@dataclass(frozen=True)
class Reuse:
    """What a run learns from beside its corpus."""

    base: Bundle | None = None
    teacher: Teacher | None = None
    back_translate: Path | None = None


@dataclass(frozen=True)
class OutputOptions:
    folder: Path
    resume: bool
    overwrite: bool
    checkpoint_every: int | None
    samples: Sequence[str]
    quiet: bool
    learning_curve: bool = False


@dataclass(frozen=True)
class Hardware:
    device: str
    threads: int | None


@dataclass(frozen=True)
class TrainingRequest:
    corpus: CorpusOptions
    recipe: RecipeOptions
    reuse: Reuse
    output: OutputOptions
    hardware: Hardware
    started: float  # by time.monotonic(): the recipe's `seconds` count from here
