"""The last stage: the weights for the fast engine, a tidy folder, and the report. Each part can be done again."""

import math
import time
from typing import cast

from dragoman.bundle import CT2, Bundle, read_metrics
from dragoman.engines.torch_engine import load_network
from dragoman.interop import ct2
from dragoman.models.transformer import Transformer
from dragoman.report import write_report
from dragoman.training import folder
from dragoman.training.display import duration
from dragoman.training.stages import Context, Plan

CLOSING_SECONDS = 0.8  # to convert the weights, write the report's page and exit
SECONDS_A_WEIGHT = 1e-7  # more, for a large model
EXIT_SECONDS = 1.2  # from the report's last translation to the end of the process
REPORT_SECONDS = 5  # at most, for translating validation sentences


def seconds_after_fitting(plan: Plan, weights: int) -> float:
    """What --time must leave for the stages that follow."""
    report_seconds = min(0.005 * (plan.seconds or 0), REPORT_SECONDS)
    return CLOSING_SECONDS + weights * SECONDS_A_WEIGHT + report_seconds + (plan.before or {}).get("seconds", 0)


def package(model: Bundle) -> Bundle:
    add_fast_engine(model)
    folder.tidy(model.folder)
    return model


def add_fast_engine(model: Bundle) -> None:
    if ct2.can_convert(model.settings) and not (model.folder / CT2).exists():
        ct2.convert(cast(Transformer, load_network(model)), model, model.folder / CT2)


def report(model: Bundle, plan: Plan, started: float, context: Context) -> None:
    until = min(started + (plan.seconds or math.inf) - EXIT_SECONDS, time.monotonic() + REPORT_SECONDS)
    path = write_report(model, device=context.hardware.device, threads=context.hardware.threads, until=until)
    *_, last, kept = read_metrics(model.folder)
    say, settings = context.display.say, model.settings
    if settings.schedule == "inverse-sqrt" and last["step"] < settings.warmup_steps:
        say(f"The run ended before its {settings.warmup_steps:,} warmup_steps did; set fewer.")
    steps = ", ".join(f"{step:,}" for step in kept["kept_steps"])
    which = "the mean of the weights at steps" if len(kept["kept_steps"]) > 1 else "the weights of step"
    took = duration(time.monotonic() - started)
    say(f"Done in {took}. Kept {which} {steps}: validation loss {kept['valid_loss']:.2f}.")
    direction = f" --from {model.direction.source} --to {model.direction.target}" * (len(model.manifest.directions) > 1)
    say(f"Report: {path}\nTranslate with: dragoman translate -m {model.folder}{direction} TEXT")
