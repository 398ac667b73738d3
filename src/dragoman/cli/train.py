"""`dragoman train`."""

import atexit
import gc
from pathlib import Path
from typing import Annotated

import typer
from typer import Option

import dragoman
from dragoman.cli import options

PRESETS = "firefox, for browsers; or gru-basic, gru-attention, transformer-basic or transformer-2017"


def command(
    corpora: options.Corpora,
    source_lang: options.SourceLanguage,
    target_lang: Annotated[str, Option("--to", metavar="CODE", help="The target language, or several: fr,de.")],
    out: Annotated[Path, Option(metavar="MODEL", help="The folder to write the model to.")],
    valid: Annotated[
        str | None, Option(metavar="CORPUS", help="Validation pairs. By default, some are set aside.")
    ] = None,
    both_ways: Annotated[bool, Option("--both-ways", help="Also learn to translate back.")] = False,
    time: Annotated[str | None, Option(metavar="90s|5m|2h", help="How long the whole command may take.")] = None,
    steps: Annotated[int | None, Option(metavar="N", help="Train for exactly this many batches.")] = None,
    epochs: Annotated[int | None, Option(metavar="N", help="Train for this many passes over the corpus.")] = None,
    seed: Annotated[int | None, Option(metavar="N", help="The seed of the weights and the data order.")] = None,
    checkpoint_every: Annotated[
        int | None, Option(metavar="STEPS", help="How often to save. By default, once a minute.")
    ] = None,
    preset: Annotated[str | None, Option(metavar="NAME", help=f"A set of settings: {PRESETS}.")] = None,
    config: Annotated[Path | None, Option(metavar="FILE.toml", help="A file of settings to use.")] = None,
    assignments: Annotated[list[str] | None, Option("--set", metavar="KEY=VALUE", help="Change one setting.")] = None,
    samples: Annotated[
        list[str] | None, Option("--sample", metavar="TEXT", help="Translate this at each validation.")
    ] = None,
    base: Annotated[str | None, Option(metavar="MODEL", help="Start from this model; auto takes the best.")] = None,
    teacher: Annotated[
        str | None, Option(metavar="MODEL", help="Learn from its translations of the corpus or of text.")
    ] = None,
    back_translate: Annotated[
        Path | None, Option(metavar="TEXT_FILE", help="Also learn from this text in the target language.")
    ] = None,
    learning_curve: Annotated[
        bool, Option("--learning-curve", help="Also train on half of the pairs, to say what twice as many would bring.")
    ] = False,
    resume: Annotated[bool, Option("--resume", help="Go on from the last checkpoint.")] = False,
    overwrite: Annotated[bool, Option("--overwrite", help="Replace the model in --out.")] = False,
    columns: options.Columns = None,
    encoding: options.Encoding = None,
    device: options.Device = "auto",
    threads: options.Threads = None,
) -> None:
    """Train a translator from sentence pairs."""
    from dragoman.config import parse_assignments
    from dragoman.training.clock import Interrupted

    atexit.register(gc.freeze)  # A last collection among torch's modules would take 1.5 seconds of --time.
    try:
        dragoman.train(
            corpora,
            source_lang,
            target_lang,
            out,
            valid=valid,
            both_ways=both_ways,
            time=time,
            steps=steps,
            epochs=epochs,
            seed=seed,
            checkpoint_every=checkpoint_every,
            preset=preset,
            config=config,
            settings=parse_assignments(assignments or []),
            samples=samples or [],
            base=base,
            teacher=teacher,
            back_translate=back_translate,
            learning_curve=learning_curve,
            resume=resume,
            overwrite=overwrite,
            columns=columns,
            encoding=encoding,
            device=device,
            threads=threads,
        )
    except Interrupted as interrupted:
        raise typer.Exit(128 + interrupted.signal_number) from None
