"""The last stage: the weights for the fast engine, a tidy folder, and the report. Each part can be done again."""

import time

from dragoman.bundle import TRAINING, Bundle, read_metrics
from dragoman.evaluation.calibrating import calibrate
from dragoman.interop import ct2
from dragoman.report import report_path, write_report
from dragoman.report.validation import Validation, validate
from dragoman.report.verdict import FEWEST_TO_SCORE, as_lines, describe_scores, judge
from dragoman.tokenizers import Prompt
from dragoman.training import firefox, folder
from dragoman.training.data import EncodedPairs
from dragoman.training.display import duration
from dragoman.training.learning_curve import record_gain
from dragoman.training.request import Hardware
from dragoman.training.stages import Context, Prepared

CLOSING_SECONDS = 0.8  # to convert the weights, write the report's page and exit
SECONDS_A_WEIGHT = 1e-7  # more, for a large model
EXIT_SECONDS = 1.2  # from the report's last translation to the end of the process
SPARE_SHARE, SPARE_SECONDS = 0.008, 3  # of --time, and at most, in case the machine is slow at the end
LEAST_SHORTLISTED = 2000  # pieces; a smaller output layer costs too little to be worth cutting
REPORT_SHARE, REPORT_SECONDS = 0.02, 8  # of --time, and at most, for translating and judging validation sentences
CALIBRATING_SHARE = 0.3  # of that


def seconds_after_fitting(prepared: Prepared, weights: int) -> float:
    """What --time must leave for the stages that follow."""
    plan, is_ssru = prepared.plan, prepared.model.settings.architecture == "ssru"
    converting = weights * SECONDS_A_WEIGHT + (firefox.seconds_needed(prepared.open_pairs()) if is_ssru else 0)
    report_seconds = min(REPORT_SHARE * (plan.seconds or 0), REPORT_SECONDS)
    closing = CLOSING_SECONDS + _spare(plan.seconds or 0)
    return closing + converting + report_seconds + (plan.before or {}).get("seconds", 0)


def _spare(seconds: float) -> float:
    return min(SPARE_SHARE * seconds, SPARE_SECONDS)


def package(model: Bundle, from_scratch: bool) -> Bundle:
    """Only a model that was trained `from_scratch` is sure to write no piece that its own targets lack."""
    add_fast_engine(model, shortlisted=from_scratch)
    folder.tidy(model.folder)
    return model


def add_fast_engine(model: Bundle, shortlisted: bool = False) -> None:
    if model.fast_weights.exists():
        return
    has_pairs = all((model.folder / TRAINING / name).exists() for name in EncodedPairs.FILES)
    if model.settings.architecture == "ssru" and has_pairs:
        firefox.write_firefox_files(model, EncodedPairs.open(model.folder / TRAINING))
    elif ct2.can_convert(model.settings):
        lists = shortlists(model, EncodedPairs.open(model.folder / TRAINING)) if shortlisted and has_pairs else None
        ct2.write_model(model, shortlists=lists)


def shortlists(model: Bundle, pairs: EncodedPairs) -> dict[Prompt, list[int]]:
    """The pieces that each direction writes. The others are the source language's, and half of the search's work.

    A list for each sentence would be shorter, but CTranslate2 takes one a batch, on which no translation may depend.
    """
    if model.vocabulary.source is not model.vocabulary.target or model.vocabulary.sizes[1] < LEAST_SHORTLISTED:
        return {}
    return {way.prompt: pairs.target_vocabulary(way.prompt.source) for way in model.each_way()}


def report(model: Bundle, half: Bundle | None, deadline: float, started: float, context: Context) -> None:
    """`half` has learnt half of the pairs. `deadline` is when the process should end, by `time.monotonic()`."""
    until = deadline - EXIT_SECONDS - _spare(deadline - started)
    first, *others = _validate_and_calibrate(model, half, until, context.hardware)
    verdict = judge(first, read_metrics(model.folder))
    path = write_report(first, verdict, report_path(model), context.hardware.device)
    *_, last, kept = read_metrics(model.folder)
    say, settings = context.display.say, model.settings
    if settings.schedule == "inverse-sqrt" and last["step"] < settings.warmup_steps:
        say(f"The run ended before its {settings.warmup_steps:,} warmup_steps did; set fewer.")
    steps = ", ".join(f"{step:,}" for step in kept["kept_steps"])
    which = "the mean of the weights at steps" if len(kept["kept_steps"]) > 1 else "the weights of step"
    took = duration(time.monotonic() - started)
    say(f"Done in {took}. Kept {which} {steps}: validation loss {kept['valid_loss']:.2f}.")
    say("\n".join(["", *as_lines(verdict)]))
    for other in others:
        say(f"From {other.model.direction.source} to {other.model.direction.target}: {describe_scores(other)}")
    direction = f" --from {model.direction.source} --to {model.direction.target}" * (len(model.manifest.directions) > 1)
    say(f"\nReport: {path}\nTranslate with: dragoman translate -m {model.folder}{direction} TEXT")


def _validate_and_calibrate(model: Bundle, half: Bundle | None, until: float, hardware: Hardware) -> list[Validation]:
    """Each direction has an equal part of the time."""
    now, ways = time.monotonic(), model.each_way()
    part = min(until - now, REPORT_SECONDS) / (len(ways) + bool(half))
    validations = []
    for number, way in enumerate(ways):
        validation = validate(way, hardware.device, hardware.threads, now + (number + 1 - CALIBRATING_SHARE) * part)
        if len(examples := validation.examples) >= FEWEST_TO_SCORE and not validation.is_learnt:
            pairs, outputs = [own[:2] for own in examples], [own.output for own in examples]
            calibrate(validation.backend, pairs, translations=outputs)
        validations.append(validation)
    if half:
        record_gain(validations[0], validate(half, hardware.device, hardware.threads, time.monotonic() + part))
    return validations
