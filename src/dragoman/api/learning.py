"""`train`."""

import os
from collections.abc import Mapping, Sequence
from functools import partial
from itertools import combinations
from pathlib import Path
from time import monotonic
from typing import Any, cast

from dragoman.api.catalogue import direct_routes
from dragoman.api.finding import best_models, is_language_model, is_own, open_model, to_stderr
from dragoman.api.language_models import open_language_model
from dragoman.api.loading import PathLike, as_list
from dragoman.bundle import Bundle, require_float_weights
from dragoman.config import gather_choices, parse_duration
from dragoman.errors import DragomanError
from dragoman.installation import require
from dragoman.languages import parse
from dragoman.training.request import (
    CorpusOptions,
    Hardware,
    OutputOptions,
    RecipeOptions,
    Reuse,
    Teacher,
    TrainingRequest,
)
from dragoman.translator import checked_text


def train(
    corpus: PathLike | Sequence[PathLike],
    source_lang: str,
    target_lang: str | Sequence[str],
    out: PathLike,
    *,
    valid: PathLike | None = None,
    both_ways: bool = False,
    time: str | float | None = None,
    steps: int | None = None,
    epochs: int | None = None,
    seed: int | None = None,
    checkpoint_every: int | None = None,
    preset: str | None = None,
    config: PathLike | None = None,
    settings: Mapping[str, Any] | None = None,
    samples: Sequence[str] = (),
    base: PathLike | None = None,
    teacher: PathLike | None = None,
    back_translate: PathLike | None = None,
    learning_curve: bool = False,
    resume: bool = False,
    overwrite: bool = False,
    columns: str | None = None,
    encoding: str | None = None,
    device: str = "auto",
    threads: int | None = None,
    quiet: bool = False,
) -> Path:
    """Train a translator into the folder `out`, and give its path. The arguments are those of `dragoman train`."""
    started = monotonic()
    require("training", "torch", "plotly", "jinja2")
    lengths = {
        name: value for name, value in (("time", time), ("steps", steps), ("epochs", epochs)) if value is not None
    }
    if len(lengths) > 1:
        raise DragomanError(f"--{' and --'.join(lengths)} each set the length of the run; give only one")
    if resume and overwrite:
        raise DragomanError("--resume keeps the model and --overwrite replaces it; give only one")
    for flag, value, least in (("--seed", seed, 0), ("--checkpoint-every", checkpoint_every, 1)):
        if value is not None and not least <= value < 2**63:
            raise DragomanError(f"{flag} {value} is out of range; give a whole number from {least} up")
    targets = _target_languages(source_lang, target_lang, both_ways)
    if back_translate is not None and len(targets) > 1:
        raise DragomanError("--back-translate takes text in one language; give one --to")
    if learning_curve and (teacher is not None or back_translate is not None):
        raise DragomanError("--learning-curve measures what real pairs bring; leave out --teacher and --back-translate")
    if lengths and {"steps", "epochs"} & set(settings or {}):
        raise DragomanError(f"--{next(iter(lengths))} and --set each set the length of the run; give only one")

    tell = (lambda _: None) if quiet else to_stderr

    def opened(model: PathLike | None, to_train: bool) -> Bundle | None:
        if model is None:
            return None
        name = os.fspath(model)
        if name == "auto" and not is_own(name):
            return best_models(source_lang, targets[0], tell, partial(direct_routes, to_train=to_train))[0]
        bundle = open_model(name, tell).nearest_to(source_lang, targets[0])
        if to_train:
            require_float_weights(bundle, "--base")
        return bundle

    def opened_teacher() -> Teacher | None:
        if teacher is not None and is_language_model(name := os.fspath(teacher)):
            return cast(Teacher, open_language_model(name, source_lang, targets[0], tell))
        return opened(teacher, to_train=False)

    # The length given here replaces whichever a preset or a file has.
    length = {"steps": steps, "epochs": epochs} if lengths else {}
    choices = gather_choices(preset, None if config is None else Path(config), {**(settings or {}), **length})
    shown = [checked_text(text) for text in ([samples] if isinstance(samples, str) else samples)]
    request = TrainingRequest(
        CorpusOptions(
            as_list(corpus),
            None if valid is None else os.fspath(valid),
            source_lang,
            targets,
            both_ways,
            columns,
            encoding,
        ),
        RecipeOptions(choices, None if time is None else parse_duration(time), seed, _path(config)),
        Reuse(opened(base, to_train=True), opened_teacher(), _path(back_translate)),
        OutputOptions(Path(out).expanduser(), resume, overwrite, checkpoint_every, shown, quiet, learning_curve),
        Hardware(device, threads),
        started,
    )
    from dragoman.training import run  # This imports torch, so mistakes in the arguments are reported first.

    run.train(request)
    return request.output.folder


def _target_languages(source: str, given: str | Sequence[str], both_ways: bool) -> list[str]:
    targets = given.split(",") if isinstance(given, str) else list(given)
    if not all(code.strip() for code in (source, *(targets or [""]))):
        raise DragomanError("--from and --to each need a language code, such as en")
    if len(targets) == 1 and not both_ways:
        return targets
    targets = [code.strip() for code in targets]
    for one, other in combinations([source, *targets], 2):
        if parse(one) == parse(other):
            raise DragomanError(f"--from and --to name {other} twice; give each language once")
    return targets


def _path(name: PathLike | None) -> Path | None:
    return None if name is None else Path(name).expanduser()
