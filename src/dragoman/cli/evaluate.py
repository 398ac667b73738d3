"""`dragoman evaluate`."""

import json
from dataclasses import asdict
from typing import Annotated, Literal

from typer import Argument, Option

import dragoman
from dragoman.cli import options


def command(
    models: options.Models,
    corpus: Annotated[str, Argument(metavar="CORPUS", help="Sentences with their reference translations.")],
    compare: Annotated[str | None, Option(metavar="MODEL", help="Say whether this model really differs.")] = None,
    beam: options.Beam = None,
    as_json: options.AsJson = False,
    part: Annotated[Literal["train", "valid", "test"], Option(help="Of a corpus that has parts.")] = "test",
    columns: options.Columns = None,
    encoding: options.Encoding = None,
    engine: options.Engine = None,
    device: options.Device = "auto",
    threads: options.Threads = None,
) -> None:
    """Score a model with BLEU and chrF."""
    options.show_licences(*models, compare)
    translator = dragoman.load(models, engine=engine, device=device, threads=threads)
    other = dragoman.load(compare, engine=engine, device=device, threads=threads) if compare else None
    scores = dragoman.evaluate(
        translator, corpus, compare=other, beam=beam, part=part, columns=columns, encoding=encoding
    )
    rival = scores.comparison
    if as_json:
        shown = asdict(scores) | {"comparison": rival and asdict(rival) | {"differs": rival.differs}}
        print(json.dumps({key: value for key, value in shown.items() if value is not None}))
        return
    print(f"BLEU {scores.bleu:5.1f}  {scores.signature}\nchrF {scores.chrf:5.1f}  {scores.chrf_signature}")
    print(f"{scores.sentences:,} sentences")
    if rival:
        print(
            f"{compare}: BLEU {rival.bleu:.1f} (p = {rival.bleu_p:.3f}), chrF {rival.chrf:.1f} (p = {rival.chrf_p:.3f})"
        )
        better = " + ".join(models) if scores.bleu > rival.bleu else compare
        verdict = f"{better} is really the better" if rival.differs else "the two do not differ beyond the noise"
        print(f"By paired bootstrap on BLEU, {verdict}.")
