"""What twice the data would bring: as much, roughly, as the second half of it did, by a second run on the first.

That run passes over its pairs as often as the main one, so it takes half the steps, and a third of `--time`.
"""

import math
import time
from dataclasses import replace
from statistics import stdev

from dragoman.bundle import TRAINING, Bundle, read_metrics, write_metrics
from dragoman.errors import DragomanError
from dragoman.evaluation.scores import score
from dragoman.report.validation import Validation
from dragoman.report.verdict import FEWEST_TO_SCORE
from dragoman.training import folder
from dragoman.training.corpus import checksums
from dragoman.training.request import TrainingRequest
from dragoman.training.stages import Plan

MAIN_SHARE = 2 / 3  # of --time


def is_measured(model: Bundle) -> bool:
    return "half_pairs" in read_metrics(model.folder)[-1]


def request_for_half(request: TrainingRequest, model: Bundle, plan: Plan) -> TrainingRequest:
    if checksums(request.reuse) != plan.helpers:
        raise DragomanError(f"--learning-curve repeats the run, which had {' and '.join(plan.helpers)}; give it again")
    settings, out = model.settings, model.folder / TRAINING / folder.HALF
    length = {"steps": settings.steps and math.ceil(settings.steps / 2), "epochs": settings.epochs}
    recipe = replace(
        request.recipe,
        choices=request.recipe.choices | length,
        seconds=plan.seconds and plan.seconds / 2,
        seed=plan.seed,
    )
    output = replace(request.output, folder=out, resume=folder.holds_model(out), samples=[])
    return replace(request, recipe=recipe, output=output, started=time.monotonic())


def record_gain(whole: Validation, half: Validation) -> None:
    """In the last line of the metrics. Either may have run out of time before it had translated every sentence."""
    by_pair = {own[:2]: own for own in half.examples}
    both = [(own, by_pair[own[:2]]) for own in whole.examples if own[:2] in by_pair]
    if len(both) < FEWEST_TO_SCORE:
        return
    references, language = [own.reference for own, _ in both], whole.model.direction.target
    more, fewer = (score([own.output for own in side], references, language).chrf for side in zip(*both, strict=True))
    margin = 1.96 * stdev(own.chrf - other.chrf for own, other in both) / math.sqrt(len(both))
    pairs = half.model.manifest.pairs
    measured = {"half_pairs": pairs, "half_chrf": fewer, "gain_over_half": more - fewer, "gain_margin": margin}
    *records, kept = read_metrics(whole.model.folder)
    write_metrics(whole.model.folder, [*records, kept | measured])
