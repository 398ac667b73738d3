"""What the user asked of a training run."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from dragoman.bundle import Bundle


@dataclass(frozen=True)
class Request:
    corpora: Sequence[str | Path]
    valid: str | Path | None
    source_lang: str
    target_lang: str
    reading: dict[str, Any]  # columns and encoding, for the corpus readers
    out: Path
    choices: dict[str, Any]  # the settings that the user gave; the recipe fills in the rest
    seconds: float | None
    started: float  # by time.monotonic(): `seconds` count from here
    seed: int | None
    samples: Sequence[str]
    checkpoint_every: int | None
    resume: bool
    overwrite: bool
    device: str
    threads: int | None
    base: Bundle | None = None
    teacher: Bundle | None = None
    back_translate: Path | None = None
    config: Path | None = None  # where some of the `choices` came from
    is_helper: bool = False  # a run inside another, which needs no report
