"""A training run from end to end: set up, let other models write pairs, train, and finish the folder."""

import math
import time
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import cast

from dragoman.bundle import CT2, REPORT, TRAINING, Bundle, read_metrics
from dragoman.engines.torch_engine import load_network
from dragoman.errors import DragomanError
from dragoman.interop import ct2
from dragoman.models.transformer import Transformer
from dragoman.report import write_report
from dragoman.training import folder, judging, synthesis
from dragoman.training.display import Display, duration
from dragoman.training.learner import is_out_of_memory
from dragoman.training.loop import Loop
from dragoman.training.machine import limit_kernel_caches
from dragoman.training.parallel import Team, join_team
from dragoman.training.preparation import replace_pairs
from dragoman.training.request import Request
from dragoman.training.resuming import Run
from dragoman.training.setup import set_up
from dragoman.training.synthesis import Workshop

CLOSING_SECONDS = 0.8  # to convert the weights, write the report's page and exit
SECONDS_A_WEIGHT = 1e-7  # more, for a large model
EXIT_SECONDS = 1.2  # from the report's last translation to the end of the process
REPORT_SECONDS = 5  # at most, for translating validation sentences


def train(request: Request, quiet: bool) -> None:
    limit_kernel_caches()
    with join_team(request.device, request.threads) as team:
        display = Display(quiet or not team.leads)
        if not team.leads:
            if team.add_up(0) == [0]:  # Wait for the leader to set the folder up. If it cannot, it says why.
                _train(request, team, display)
            return
        try:
            _lead(request, team, display)
        except RuntimeError as error:
            if not is_out_of_memory(error):
                raise
            cure = "lower width, max_length, or batch_tokens (raising accumulate keeps the step as large)"
            raise DragomanError(f"the model does not fit in the memory of {team.device}; {cure}") from None
        except OSError as error:
            raise DragomanError(f"cannot use {error.filename or request.out}: {error.strerror or error}") from error


def _lead(request: Request, team: Team, display: Display) -> None:
    with ExitStack() as stack:
        failed = True
        try:
            set_up(request, stack.enter_context(folder.claim(request)), team, display)
            if (request.out / TRAINING / synthesis.WAITING).exists():
                request = _write_pairs(request, Team(team.device), display)
            failed = False
        finally:
            team.add_up(failed)
        _train(request, team, display)


def _write_pairs(request: Request, alone: Team, display: Display) -> Request:
    """Let the teacher and a reverse model write their pairs. The request that it gives counts its time from then."""
    run, bundle, workshop = (
        Run.read(request.out),
        Bundle.open(request.out, trained=False),
        Workshop(request, str(alone.device), display),
    )
    seconds, earlier = run.seconds or math.inf, workshop.seconds_spent()
    back_translated = []
    if "--back-translate" in run.helpers:
        reverse = workshop.reverse_request(bundle.settings, run.seconds, run.seed)
        earlier += max((record.get("seconds", 0) for record in read_metrics(reverse.out)), default=0)
        display.say(f"First a reverse model, from {reverse.source_lang} to {reverse.target_lang}.")
        _lead(reverse, alone, display)
        display.say("The reverse model is ready; now the pairs, and then the model itself.")
        back_translated = workshop.back_translated_pairs(Bundle.open(reverse.out), synthesis.BACK_SHARE * seconds)
    if request.teacher:
        pairs = workshop.distilled_pairs(request.teacher, synthesis.TEACHER_SHARE * seconds)
    else:
        pairs = workshop.real_pairs()
    replace_pairs(bundle, list(pairs), back_translated)
    now = time.monotonic()
    replace(run, spent=earlier + now - request.started).save(request.out)
    folder.drop_workshop(request.out)
    return replace(request, started=now)


def _train(request: Request, team: Team, display: Display) -> None:
    run, bundle = Run.read(request.out), Bundle.open(request.out, trained=False)
    if run.stage != "training":
        lacks_report = not (request.is_helper or (request.out / TRAINING / REPORT).exists())
        if team.leads and (run.stage == "trained" or lacks_report):
            _finish(request, run, bundle, None, display)
        if not request.is_helper:
            display.say(f"{request.out} has finished its training; there is nothing to resume.")
        return
    if request.samples:
        run = replace(run, samples=list(request.samples))
    if team.leads:
        folder.drop_fast_engine(request.out)
    loop = Loop(request, run, bundle, team, display)
    size = sum(weight.numel() for weight in loop.learner.network.parameters())
    where = f"{team.size} processes on {team.device.type}" if team.size > 1 else team.device
    display.say(
        f"{f'Resuming from step {loop.at.step:,}' if loop.at.step else 'Training'}: {size:,} weights, on {where}."
    )
    if run.seconds and not loop.at.step and loop.clock.elapsed() - run.spent > run.seconds / 2:
        display.say(
            f"Getting ready took {duration(loop.clock.elapsed())}, so little time is left; give a longer --time."
        )

    report_seconds = min(0.005 * (run.seconds or 0), REPORT_SECONDS)
    loop.train(CLOSING_SECONDS + size * SECONDS_A_WEIGHT + report_seconds + (run.before or {}).get("seconds", 0))
    if not team.leads:
        return
    deadline = loop.clock.started + run.seconds - EXIT_SECONDS if run.seconds else None
    clock, steps_taken = loop.clock, loop.at.step
    del loop  # A large model must leave the memory before it is loaded again.
    report = _finish(request, run, bundle, deadline, display)
    if report is None:
        return
    kept = read_metrics(request.out)[-1]
    if bundle.settings.schedule == "inverse-sqrt" and steps_taken < bundle.settings.warmup_steps:
        display.say(f"The run ended before its {bundle.settings.warmup_steps:,} warmup_steps did; set fewer.")
    steps = ", ".join(f"{step:,}" for step in kept["kept_steps"])
    which = (
        f"the mean of the weights at steps {steps}" if len(kept["kept_steps"]) > 1 else f"the weights of step {steps}"
    )
    display.say(f"Done in {duration(clock.elapsed())}. Kept {which}: validation loss {kept['valid_loss']:.2f}.")
    display.say(f"Report: {report}\nTranslate with: dragoman translate -m {request.out} TEXT")


def _finish(request: Request, run: Run, bundle: Bundle, deadline: float | None, display: Display) -> Path | None:
    """Gives the report. Each part can be done again, if a kill cuts this short."""
    if ct2.can_convert(bundle.settings) and not (request.out / CT2).exists():
        ct2.convert(cast(Transformer, load_network(bundle)), bundle, request.out / CT2)
    if run.before and run.stage != "finished":
        bundle = judging.keep_the_better(bundle, run.before, request, display.say)
    replace(run, stage="finished").save(request.out)
    folder.tidy(request.out)
    if request.is_helper:
        return None
    until = min(deadline or math.inf, time.monotonic() + REPORT_SECONDS)
    return write_report(bundle, device=request.device, threads=request.threads, until=until)
