"""`train`."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from time import monotonic
from typing import Any

from dragoman.api.finding import best_models, facing, is_own, open_model, to_stderr
from dragoman.api.loading import PathLike, as_list
from dragoman.bundle import Bundle
from dragoman.config import gather_choices, parse_duration
from dragoman.errors import DragomanError
from dragoman.training.request import Request
from dragoman.translator import checked_text


def train(
    corpus: PathLike | Sequence[PathLike],
    source_lang: str,
    target_lang: str,
    out: PathLike,
    *,
    valid: PathLike | None = None,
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
    if not source_lang.strip() or not target_lang.strip():
        raise DragomanError("--from and --to each need a language code, such as en")
    if lengths and {"steps", "epochs"} & set(settings or {}):
        raise DragomanError(f"--{next(iter(lengths))} and --set each set the length of the run; give only one")

    def helper(name: str) -> Bundle:
        tell = (lambda _: None) if quiet else to_stderr
        if name == "auto" and not is_own(name):
            return best_models(source_lang, target_lang, tell, most_steps=1)[0]
        return facing(open_model(name, tell), source_lang, target_lang)

    # The length given here replaces whichever a preset or a file has.
    length = {"steps": steps, "epochs": epochs} if lengths else {}
    request = Request(
        corpora=as_list(corpus),
        valid=None if valid is None else os.fspath(valid),
        source_lang=source_lang,
        target_lang=target_lang,
        reading={"columns": columns, "encoding": encoding},
        out=Path(out).expanduser(),
        choices=gather_choices(preset, None if config is None else Path(config), {**(settings or {}), **length}),
        seconds=None if time is None else parse_duration(time),
        started=started,
        seed=seed,
        samples=[checked_text(text) for text in ([samples] if isinstance(samples, str) else samples)],
        checkpoint_every=checkpoint_every,
        resume=resume,
        overwrite=overwrite,
        device=device,
        threads=threads,
        base=None if base is None else helper(os.fspath(base)),
        teacher=None if teacher is None else helper(os.fspath(teacher)),
        back_translate=None if back_translate is None else Path(back_translate).expanduser(),
        config=None if config is None else Path(config),
    )
    from dragoman.training import run  # This imports torch, so mistakes in the arguments are reported first.

    run.train(request, quiet)
    return request.out
