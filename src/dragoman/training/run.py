"""A training run from end to end: prepare, fit, synthesise, fit, select, package.

No stage knows whether the run was resumed. `StoredRun` keeps each one's result, and passes over those that are done.
"""

import math
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path

from dragoman.bundle import TRAINING, Bundle
from dragoman.engines.devices import limit_threads
from dragoman.errors import DragomanError
from dragoman.files import remove
from dragoman.report.verdict import FEWEST_TO_SCORE
from dragoman.training import folder
from dragoman.training.bad_rows import describe_bad_rows
from dragoman.training.comparison import select_over_base
from dragoman.training.corpus import TrainingCorpus, read_corpus
from dragoman.training.display import Display
from dragoman.training.distributed import join_process_group
from dragoman.training.fitting import fit
from dragoman.training.folder import HALF
from dragoman.training.learner import is_out_of_memory
from dragoman.training.learning_curve import MAIN_SHARE, is_measured, request_for_half
from dragoman.training.packaging import package, report
from dragoman.training.preparation import prepare, prepare_back_translator
from dragoman.training.recipe import threads_for
from dragoman.training.request import TrainingRequest
from dragoman.training.resuming import StoredRun
from dragoman.training.selection import select_weights
from dragoman.training.shapes import limit_kernel_caches
from dragoman.training.stages import Context, Prepared
from dragoman.training.synthesis import synthesise


def train(request: TrainingRequest) -> None:
    limit_kernel_caches()
    hardware, output = request.hardware, request.output
    with limit_threads(hardware.threads) as cores, join_process_group(hardware.device) as group:
        context = Context(hardware, group, cores, Display(output.quiet or not group.is_main), output.checkpoint_every)
        with _explained_errors(request, context):
            (_run if group.is_main else _join_in_fitting)(request, context)


def _run(request: TrainingRequest, context: Context) -> None:
    with folder.claim(request) as scratch:
        with context.group.others_waiting():
            request = _leaving_time_for_half(request, context)
            stored = StoredRun.for_request(request, scratch, context)
            resumed = stored.load().model if stored.plan else None
            corpus = read_corpus(request.corpus, scratch, request.reuse, resumed, context.display.say)
            folder.check_replaceable(request, corpus.files)
            stored.check_same_corpus(corpus)
            if not (resumed or request.output.quiet):
                for line in describe_bad_rows(request.corpus, corpus.files):
                    context.display.say(line)

            prepared = stored.prepared(partial(prepare, corpus, request, context))
            if prepared.needs_synthesis:
                alone = replace(context, group=context.group.alone())
                back_translator = _back_translator(stored, prepared, corpus, alone) if prepared.target_text else None
                prepared = stored.synthesised(synthesise(prepared, corpus, back_translator, request.reuse, alone))
            if not request.output.learning_curve:
                corpus.delete()
        model = _fit_select_package(stored, prepared, context)
        half, seconds = None, prepared.plan.seconds or math.inf
        if request.output.learning_curve and not is_measured(model):
            half = _train_on_half(request_for_half(request, model, prepared.plan), corpus, scratch / HALF, context)
            stored.has_news, seconds = True, seconds / MAIN_SHARE
        stored.unless_reported(partial(report, model, half, stored.started + seconds, stored.started, context))
        if (second_run := model.folder / TRAINING / HALF).exists():
            remove(second_run)


def _leaving_time_for_half(request: TrainingRequest, context: Context) -> TrainingRequest:
    """Unless it resumes a run that began with all of the time."""
    output, seconds = request.output, request.recipe.seconds
    if not (output.learning_curve and seconds):
        return request
    if output.resume and folder.holds_model(output.folder):
        plan = StoredRun.open(output.folder, request.started, context.display).plan
        if plan and plan.seconds == seconds:
            return request
    return replace(request, recipe=replace(request.recipe, seconds=MAIN_SHARE * seconds))


def _train_on_half(request: TrainingRequest, corpus: TrainingCorpus, scratch: Path, context: Context) -> Bundle | None:
    first, alone = corpus.parts[0], replace(context, group=context.group.alone())
    if not first.has_unseen_pairs or len(first.valid_pairs()) < FEWEST_TO_SCORE:
        context.display.say("There are too few validation pairs for --learning-curve to measure anything.")
        return None
    context.display.say("Now a second run, on half of the pairs, to see what the other half has brought.")
    half = replace(corpus, parts=[part.halved() for part in corpus.parts], dropped=Counter())
    stored = StoredRun.for_request(request, scratch, alone)
    return _fit_select_package(stored, stored.prepared(partial(prepare, half, request, alone)), alone)


def _back_translator(stored: StoredRun, prepared: Prepared, corpus: TrainingCorpus, context: Context) -> Bundle:
    inner = stored.of_back_translator()
    return _fit_select_package(
        inner, inner.prepared(partial(prepare_back_translator, prepared, corpus, context)), context
    )


def _fit_select_package(stored: StoredRun, prepared: Prepared, context: Context) -> Bundle:
    with limit_threads(threads_for(prepared.model.settings, context.cores)):
        model = stored.trained(lambda: select_weights(fit(prepared, stored.checkpoint, stored.started, context)))
        model = stored.finished(lambda: select_over_base(model, prepared, context))
        return package(model, from_scratch=prepared.base is None)


def _join_in_fitting(request: TrainingRequest, context: Context) -> None:
    """The part of every process of torchrun's but the main one."""
    if context.group.wait_for_main():
        stored = StoredRun.open(request.output.folder, request.started, context.display)
        if (prepared := stored.load()).plan.stage == "training":
            with limit_threads(threads_for(prepared.model.settings, context.cores)):
                fit(prepared, stored.checkpoint, stored.started, context)


@contextmanager
def _explained_errors(request: TrainingRequest, context: Context) -> Iterator[None]:
    try:
        yield
    except RuntimeError as error:
        if not is_out_of_memory(error):
            raise
        cure = "lower width, max_length, or batch_tokens (raising accumulate keeps the step as large)"
        raise DragomanError(f"the model does not fit in the memory of {context.group.device}; {cure}") from None
    except OSError as error:
        path = error.filename or request.output.folder
        raise DragomanError(f"cannot use {path}: {error.strerror or error}") from error
