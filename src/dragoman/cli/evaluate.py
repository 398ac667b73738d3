"""`dragoman evaluate`."""

import json
import sys
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

from typer import Argument, Option

from dragoman.cli import options
from dragoman.cli.progress import progress_bar, warn
from dragoman.errors import DragomanError
from dragoman.files import check_output

if TYPE_CHECKING:
    from dragoman.evaluation.ratings import Ratings
    from dragoman.evaluation.scores import Scores


def command(
    corpus: Annotated[
        str, Argument(metavar="CORPUS", help="Sentences with their references; or a filled --review sheet.")
    ],
    models: options.Models = None,
    source: options.From = None,
    target: options.To = None,
    quality: options.Quality = "fast",
    formality: options.Formality = None,
    context: options.Context = "",
    compare: Annotated[str | None, Option(metavar="MODEL", help="Say whether this model really differs.")] = None,
    memory: Annotated[
        list[str] | None, Option(metavar="CORPUS", help="Earlier translations to reuse. Of several, the first wins.")
    ] = None,
    calibrate: Annotated[bool, Option("--calibrate", help="Fit the model's confidence to this corpus.")] = False,
    review: Annotated[Path | None, Option(metavar="FILE.xlsx", help="Write a sample for speakers to rate.")] = None,
    review_size: Annotated[int, Option(metavar="N", help="Sentences in that sample.")] = 100,
    beam: options.Beam = None,
    numbers: options.Numbers = None,
    as_json: options.AsJson = False,
    part: Annotated[Literal["train", "valid", "test"], Option(help="Which part of the corpus to use.")] = "test",
    columns: options.Columns = None,
    encoding: options.Encoding = None,
    engine: options.Engine = None,
    device: options.Device = "auto",
    threads: options.Threads = None,
) -> None:
    """Score a model with BLEU and chrF, or by speakers' ratings."""
    from dragoman.api.finding import find_route, named_backend, to_stderr
    from dragoman.api.loading import files_read_by
    from dragoman.api.scoring import check_options, read_ratings, translate_pairs
    from dragoman.corpus import read_pairs
    from dragoman.evaluation.ratings import SCALE, has_ratings, read_sheet

    if review and not calibrate and has_ratings(review):
        to_stderr(f"{review} holds ratings, so it is read and not replaced. For a new sample, give another name.")
        corpus, review = str(review), None
    if read_sheet(Path(corpus), encoding):
        if calibrate or review:
            raise DragomanError(f"{corpus} is a sheet of ratings; --calibrate and --review need a corpus of pairs")
        check_output(sys.stdout, [Path(corpus)])
        return _show_ratings(read_ratings(corpus, encoding=encoding), as_json)
    load = partial(options.load, numbers=numbers, memory=memory, engine=engine, device=device, threads=threads)
    load = partial(load, formality=formality, context=context)
    translator = load(find_route(models or [], source, target, quality=quality))
    languages = translator.source_lang, translator.target_lang
    other = load([named_backend([compare], *languages, nearest=True)]) if compare else None
    inputs = files_read_by(translator, other)
    pairs = read_pairs([corpus], *languages, part=part, columns=columns, encoding=encoding, files=inputs)
    check_output(sys.stdout, inputs)
    check_options(translator, calibrate, bool(memory), review, review_size, inputs)
    with progress_bar(Path(corpus).name, sys.stderr.isatty()) as progress:
        outputs = translate_pairs(translator, other, pairs, corpus, progress, beam=beam)
    scores = outputs.scores()
    if scores.overlap:
        warn(
            f"{corpus} overlaps the training data: {scores.overlap.sentences:,} of its {scores.sentences:,} pairs "
            "were trained on, so the scores on all of them are too high"
        )
    if calibrate:
        fitted = outputs.calibrate()
        to_stderr(
            f"Calibrated on {fitted.pairs:,} pairs: the confidence of {translator.model} is now the chance "
            f"that a sentence reaches chrF {fitted.bar:.0f}."
        )
    if review:
        to_stderr(
            f"{review} has {outputs.write_review(review, review_size):,} sentences for a speaker to rate: "
            f"{', '.join(SCALE)}.\nRead the ratings with: dragoman evaluate {review}"
        )
    if as_json:
        return print(json.dumps(_as_json(scores) | {"model": translator.model}))
    return _show_scores(scores, translator.model, compare)


def _as_json(scores: "Scores") -> dict[str, Any]:
    rival, overlap = scores.comparison, scores.overlap
    shown = asdict(scores) | {
        "comparison": rival and asdict(rival) | {"differs": rival.differs},
        "overlap": overlap and {"sentences": overlap.sentences, "rest": overlap.rest and _as_json(overlap.rest)},
    }
    return {key: value for key, value in shown.items() if value is not None}


def _show_scores(scores: "Scores", model: str, other: str | None) -> None:
    from dragoman.evaluation.scores import LEAST_BLEU

    print(f"BLEU {scores.bleu:5.1f}  {scores.signature}\nchrF {scores.chrf:5.1f}  {scores.chrf_signature}")
    print(f"{scores.sentences:,} sentences")
    if scores.overlap and scores.overlap.rest:  # Two models, too, are compared on what neither has learnt.
        scores = scores.overlap.rest
        print(f"On the {scores.sentences:,} that were not trained on: BLEU {scores.bleu:.1f}, chrF {scores.chrf:.1f}")
    if rival := scores.comparison:
        print(
            f"{other}: BLEU {rival.bleu:.1f} (p = {rival.bleu_p:.3f}), chrF {rival.chrf:.1f} (p = {rival.chrf_p:.3f})"
        )
        measure, gap = (
            ("BLEU", scores.bleu - rival.bleu) if rival.bleu >= LEAST_BLEU else ("chrF", scores.chrf - rival.chrf)
        )
        print(f"By paired bootstrap on {measure}, {_outcome(rival.differs, model if gap > 0 else other)}.")


def _show_ratings(ratings: "Ratings", as_json: bool) -> None:
    if as_json:
        print(json.dumps(asdict(ratings) | {"differs": ratings.differs}))
        return
    print(f"{ratings.sentences:,} sentences rated" + f", and {ratings.unrated:,} not" * bool(ratings.unrated))
    for model, mean, margin, usable in zip(ratings.models, ratings.means, ratings.margins, ratings.usable, strict=True):
        spread = "" if margin is None else f" ± {margin:.1f}"
        print(f"{model}: {mean:.1f}{spread} out of 5; {usable:.0%} are right or have small errors")
    if ratings.wins:
        (first, other), (won, lost) = ratings.models, ratings.wins
        print(f"Rated higher: {first} in {won:,}, {other} in {lost:,}, neither in {ratings.sentences - won - lost:,}.")
        print(f"By the sign test (p = {ratings.p:.3f}), {_outcome(ratings.differs, first if won > lost else other)}.")


def _outcome(differs: bool, better: str | None) -> str:
    return f"{better} is really the better" if differs else "the two do not differ beyond the noise"
