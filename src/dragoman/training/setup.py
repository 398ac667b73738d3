"""Before the first step: survey the corpus, choose a recipe and lay the folder out, or check that a run may resume."""

import json
from collections import Counter
from pathlib import Path

from dragoman.bundle import Bundle
from dragoman.config import Settings
from dragoman.directions import describe_directions
from dragoman.errors import DragomanError
from dragoman.training import folder, judging, recipe, resuming, synthesis, tuning
from dragoman.training.display import Display, duration
from dragoman.training.machine import Machine
from dragoman.training.parallel import Team
from dragoman.training.preparation import describe, prepare
from dragoman.training.request import Request
from dragoman.training.resuming import Run
from dragoman.training.survey import Survey, survey

JUDGING_SHARE = 0.03  # of --time, for scoring a base; and as much again for the result


def set_up(request: Request, stage: Path, team: Team, display: Display) -> None:
    if resumes := folder.can_resume(request):
        run = Run.read(request.out)
        resuming.check_same_request(request, run, Bundle.open(request.out, trained=False), team.size)
    elif request.resume and not request.is_helper:
        display.say(f"{request.out} holds no run to resume, so this one starts anew, with the flags given now.")
    if request.teacher and any(tuning.changed_languages(request, request.teacher)):
        raise DragomanError(
            f"the --teacher translates {describe_directions(request.teacher.manifest.directions)}; "
            f"give one from {request.source_lang} to {request.target_lang}"
        )
    corpus = survey(request, stage / "pairs.tsv", display.say)
    folder.check_replaceable(request, corpus.files)
    if resumes:
        resuming.check_same_corpus(request, run, corpus)
        return

    text = synthesis.read_text(request, corpus, display.say)
    settings, seconds = _choose(request, corpus, text, Machine.probe(team))
    dropped = Counter(corpus.dropped)
    manifest = prepare(request, corpus, text, settings, stage, dropped)
    if text or request.teacher:
        synthesis.lay_out(corpus, text[: settings.max_pairs], settings.max_pairs, stage)
    corpus.spool.unlink()
    before = None
    if base := tuning.open_copy(stage):
        valid = Bundle.open(stage, trained=False).valid_pairs()
        before = judging.judge(base, valid, request, seconds=JUDGING_SHARE * (seconds or float("inf")))
    seed = 1 if request.seed is None else request.seed
    helpers = resuming.helpers_of(request)
    Run(corpus.fingerprint, corpus.pairs, seed, team.size, seconds, [*request.samples], helpers, 0, before).save(stage)
    folder.move_in(stage, request.out)

    display.say(f"Corpus: {manifest.pairs:,} pairs to train on, and {len(corpus.valid):,} for validation.")
    if dropped:
        display.say(f"Dropped: {describe(dropped)}.")
    if manifest.credit:
        display.say(f"Built on {manifest.credit}.")
    if before:
        display.say(f"The base, on validation: {judging.describe(before)}.")
    chosen = recipe.worth_showing(settings, request.choices)
    display.say("Settings: " + " ".join(f"{key}={json.dumps(value).strip(chr(34))}" for key, value in chosen.items()))
    if seconds and not request.seconds:
        display.say(f"No length was given, so it trains for {duration(seconds)}. --time, --steps or --epochs sets one.")


def _choose(request: Request, corpus: Survey, text: list[str], machine: Machine) -> tuple[Settings, float | None]:
    """The recipe, for the corpus as it will be once other models have written their pairs."""
    choices, restraint, share = request.choices, None, 1.0
    if request.base:
        transfer = any(tuning.changed_languages(request, request.base))
        restraint = recipe.Restraint.of(request.base.settings, transfer, corpus.pairs + len(text))
        if request.base.settings.is_published:
            choices = recipe.for_published(request.base.settings, transfer, choices)
        choices = tuning.with_shape_of(request.base.settings, choices)
    elif choices.get("rank"):
        raise DragomanError("the setting rank has no effect without --base")
    if request.teacher:
        # A student grows surer than any human's translation warrants, and its loss on those rises as it gets better.
        choices = {"keep_by": "accuracy", **choices}
        share -= synthesis.TEACHER_SHARE / 2
    if text:
        share -= synthesis.REVERSE_SHARE + synthesis.BACK_SHARE / 2
    repeats = synthesis.repeats(corpus.pairs, len(text))
    pairs, text_bytes = (
        repeats * corpus.pairs + len(text),
        repeats * corpus.text_bytes + 2 * len("".join(text).encode()),
    )
    return recipe.choose(choices, request.seconds, pairs, text_bytes, machine, share, restraint)
