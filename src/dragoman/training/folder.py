"""The output folder of a run: who may write to it, and what may be replaced."""

import json
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from dragoman import bundle
from dragoman.bundle import MANIFEST, RUN, SAMPLES, TRAINING, VALID
from dragoman.errors import DragomanError
from dragoman.evaluation.overlap import LEARNT
from dragoman.files import check_output, copy_permissions, is_inside, move, remove
from dragoman.training import data
from dragoman.training.request import TrainingRequest

# Inside TRAINING:
LOCK, STAGING = "lock", "stage"
BASE, INITIAL = "base", "initial.safetensors"  # a copy of --base; other weights to start from
DISTILLED = "distilled"  # a teacher's translations of plain text, until they have been prepared
HALF = "half"  # a second run, on half of the pairs
WAITING = "waiting"  # while pairs are still to be synthesised; inside it:
TEXT, REVERSE = "text.jsonl", "reverse"

SCRATCH = (data.TOKENS, data.LENGTHS, "checkpoint-*", "snapshot-*", BASE, INITIAL, WAITING)
_OF_RUN = (
    *(name for name in bundle.CONTENTS if name != TRAINING),
    *(f"{TRAINING}/{name}" for name in (*SCRATCH, RUN, VALID, SAMPLES, LEARNT, HALF, bundle.REPORT)),
)


@contextmanager
def claim(request: TrainingRequest) -> Iterator[Path]:
    """Hold the folder against other runs. Gives a folder inside it for what need not outlast this command."""
    out, training = request.output.folder, request.output.folder / TRAINING
    for flag, model in (("--base", request.reuse.base), ("--teacher", request.reuse.teacher)):
        if isinstance(model, bundle.Bundle) and (is_inside(model.folder, out) or is_inside(out, model.folder)):
            raise DragomanError(f"--out {out} would change the {flag} model; choose another --out")
    created = [folder for folder in (training, out) if not folder.exists()]
    was_begun = (training / LOCK).exists()
    if out.exists() and not (out.is_dir() and (holds_model(out) or was_begun or not any(out.iterdir()))):
        raise DragomanError(f"{out} exists and is no model folder; choose another --out")
    training.mkdir(parents=True, exist_ok=True)
    lock = FileLock(training / LOCK)
    try:
        lock.acquire(blocking=False)
    except Timeout:
        raise DragomanError(f"another run is training into {out}; wait for it, or choose another --out") from None
    modes = {path: path.stat().st_mode for path in _files_of_run(out)}
    try:
        if holds_model(out) and not (request.output.resume or request.output.overwrite):
            raise DragomanError(
                f"{out} already holds a model or a run; add --resume to go on with it, or --overwrite to replace it"
            )
        if (out / bundle.WEIGHTS).exists() and not (holds_model(out) or request.output.overwrite):
            raise DragomanError(f"{out} holds a model whose {MANIFEST} is damaged; mend it, or add --overwrite")
        _remove(out, ".*.partial", f"{TRAINING}/{STAGING}", f"{TRAINING}/.*.partial")
        (training / STAGING).mkdir()
        yield training / STAGING
    finally:
        with suppress(OSError):  # An exception on its way may hold a file open. The next run removes it.
            _remove(training, STAGING)
        for path, mode in modes.items():  # The old weights are gone long before there are new ones to take their mode.
            with suppress(OSError):
                path.chmod(mode)
        lock.release()
        with suppress(OSError):
            (training / LOCK).touch()  # The next run knows the folder by it, and on Windows a released lock is gone.
            if created and not holds_model(out) and not any(training.glob(f"{DISTILLED}/*")):
                _remove(training, STAGING, LOCK, DISTILLED)  # A run that never began leaves nothing.
                for folder in created:
                    folder.rmdir()


def check_replaceable(request: TrainingRequest, corpus_files: Iterable[Path]) -> None:
    """Nothing that the run would replace or delete may be one of its inputs, or read-only."""
    inputs = [*corpus_files, *filter(None, (request.recipe.config, request.reuse.back_translate))]
    for path in _files_of_run(request.output.folder):
        check_output(path, inputs)


def move_in(staging: Path, out: Path) -> None:
    """The weights and the manifest go first, and the manifest comes last: two models' files never mix."""
    for old in _files_of_run(out):
        if (new := staging / old.relative_to(out)).is_file():
            copy_permissions(old, new)
    _remove(out, bundle.WEIGHTS, MANIFEST, *_OF_RUN)
    for path in sorted((path for path in staging.rglob("*") if path.is_file()), key=(staging / MANIFEST).__eq__):
        (out / path.parent.relative_to(staging)).mkdir(parents=True, exist_ok=True)
        move(path, out / path.relative_to(staging))


def drop_fast_engine(out: Path) -> None:
    """Its copy of the weights is about to be out of date."""
    _remove(out, bundle.CT2, bundle.FIREFOX)


def drop_waiting(out: Path) -> None:
    """It goes in one move, so that a kill cannot leave half of it to be resumed."""
    move(out / TRAINING / WAITING, out / TRAINING / STAGING / WAITING)
    _remove(out / TRAINING / STAGING, WAITING)


def tidy(out: Path) -> None:
    _remove(out / TRAINING, *SCRATCH, DISTILLED)


def _files_of_run(out: Path) -> list[Path]:
    found = [path for pattern in _OF_RUN for path in out.glob(pattern)]
    return [file for path in found for file in (path.rglob("*") if path.is_dir() else [path]) if file.is_file()]


def holds_model(out: Path) -> bool:
    try:
        return {"format", "settings"} <= set(json.loads((out / MANIFEST).read_bytes()))
    except (OSError, ValueError, TypeError):
        return False


def _remove(folder: Path, *patterns: str) -> None:
    for path in (path for pattern in patterns for path in folder.glob(pattern)):
        remove(path)
