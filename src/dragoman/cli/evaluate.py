"""`dragoman evaluate`."""

import json
import sys
from dataclasses import asdict
from functools import partial
from typing import Annotated, Literal

from typer import Argument, Option

from dragoman.cli import options
from dragoman.files import check_output


def command(
    corpus: Annotated[str, Argument(metavar="CORPUS", help="Sentences with their reference translations.")],
    models: options.Models = None,
    source: options.From = None,
    target: options.To = None,
    compare: Annotated[str | None, Option(metavar="MODEL", help="Say whether this model really differs.")] = None,
    beam: options.Beam = None,
    numbers: options.Numbers = None,
    as_json: options.AsJson = False,
    part: Annotated[Literal["train", "valid", "test"], Option(help="Of a corpus that has parts.")] = "test",
    columns: options.Columns = None,
    encoding: options.Encoding = None,
    engine: options.Engine = None,
    device: options.Device = "auto",
    threads: options.Threads = None,
) -> None:
    """Score a model with BLEU and chrF."""
    from dragoman.api.finding import find_route, open_model
    from dragoman.api.loading import files_read_by
    from dragoman.api.scoring import score_on_pairs
    from dragoman.corpus import read_pairs

    load = partial(options.load, numbers=numbers, engine=engine, device=device, threads=threads)
    translator = load(find_route(models or [], source, target))
    languages = translator.source_lang, translator.target_lang
    other = load([[open_model(compare).nearest_to(*languages)]]) if compare else None
    inputs = files_read_by(translator, other)
    pairs = read_pairs([corpus], *languages, part=part, columns=columns, encoding=encoding, files=inputs)
    check_output(sys.stdout, inputs)
    scores = score_on_pairs(translator, other, pairs, corpus, beam)
    rival = scores.comparison
    if as_json:
        shown = asdict(scores) | {"comparison": rival and asdict(rival) | {"differs": rival.differs}}
        shown["model"] = translator.model
        print(json.dumps({key: value for key, value in shown.items() if value is not None}))
        return
    print(f"BLEU {scores.bleu:5.1f}  {scores.signature}\nchrF {scores.chrf:5.1f}  {scores.chrf_signature}")
    print(f"{scores.sentences:,} sentences")
    if rival:
        print(
            f"{compare}: BLEU {rival.bleu:.1f} (p = {rival.bleu_p:.3f}), chrF {rival.chrf:.1f} (p = {rival.chrf_p:.3f})"
        )
        better = translator.model if scores.bleu > rival.bleu else compare
        verdict = f"{better} is really the better" if rival.differs else "the two do not differ beyond the noise"
        print(f"By paired bootstrap on BLEU, {verdict}.")
