"""What is fixed when a run begins, and must be the same when it is resumed."""

import json
import zlib
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Literal, Self

from dragoman import bundle
from dragoman.bundle import RUN, TRAINING, Bundle
from dragoman.errors import DragomanError
from dragoman.files import write_bytes
from dragoman.training.request import Request
from dragoman.training.survey import Survey
from dragoman.training.synthesis import WAITING

CHECKED_BYTES = 1 << 22  # of a file that a run draws on


@dataclass(frozen=True)
class Run:
    """What is fixed when a run begins, beside the settings in its manifest."""

    fingerprint: str
    pairs: int
    seed: int
    processes: int
    seconds: float | None
    samples: list[str]
    helpers: dict[str, int] = field(default_factory=dict)  # a checksum for --base, --teacher and --back-translate
    spent: float = 0.0  # seconds, until the pairs that models write for it were ready
    before: dict[str, float] | None = None  # the base's scores
    stage: Literal["training", "trained", "finished"] = "training"  # trained: only converting and judging are left

    @classmethod
    def read(cls, out: Path) -> Self:
        try:
            return cls(**json.loads((out / TRAINING / RUN).read_bytes()))
        except (OSError, ValueError, TypeError):
            raise DragomanError(
                f"{out} cannot be resumed without its {TRAINING}/{RUN}; start anew with --overwrite"
            ) from None

    def save(self, out: Path) -> None:
        write_bytes(out / TRAINING / RUN, json.dumps(asdict(self), indent=2).encode())


def helpers_of(request: Request) -> dict[str, int]:
    files = {
        "--base": request.base and request.base.folder / bundle.WEIGHTS,
        "--teacher": request.teacher and request.teacher.folder / bundle.WEIGHTS,
        "--back-translate": request.back_translate,
    }
    return {flag: _checksum(path) for flag, path in files.items() if path}


def check_same_request(request: Request, run: Run, stored: Bundle, processes: int) -> None:
    """Whatever the user says again must be what they said before."""
    manifest = stored.manifest
    comparisons = [
        ("--from", stored.direction.source, request.source_lang),
        ("--to", stored.direction.target, request.target_lang),
        ("--seed", run.seed, run.seed if request.seed is None else request.seed),
        ("the number of processes", run.processes, processes),
        ("--time", run.seconds, request.seconds or run.seconds),
        *((key, getattr(manifest.settings, key), value) for key, value in request.choices.items()),
    ]
    changes = [f"{name} was {_shown(old)} and is now {_shown(new)}" for name, old, new in comparisons if old != new]
    changes += [
        f"it began without this {flag}" for flag, now in helpers_of(request).items() if run.helpers.get(flag) != now
    ]
    if "--teacher" in run.helpers and not request.teacher and (request.out / TRAINING / WAITING).exists():
        changes.append("it still needs its --teacher")
    if changes:
        raise DragomanError(f"cannot resume {request.out}: {', '.join(changes)}; change it back, or use --overwrite")


def check_same_corpus(request: Request, run: Run, corpus: Survey) -> None:
    if corpus.fingerprint != run.fingerprint:
        how = (
            f"from {run.pairs:,} pairs to {corpus.pairs:,}" if corpus.pairs != run.pairs else "in its text or its order"
        )
        raise DragomanError(
            f"cannot resume {request.out}: the corpus changed {how}; give the same one, or use --overwrite"
        )


def _checksum(path: Path) -> int:
    if not path.is_file():  # A pipe can be read only once, and that is for its sentences.
        return 0
    with path.open("rb") as stream:
        return zlib.crc32(stream.read(CHECKED_BYTES), path.stat().st_size % 2**32)


def _shown(value: object) -> object:
    return "not given" if value is None else value
