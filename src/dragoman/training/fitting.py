"""The training loop: take a batch, learn from it, and now and then validate and save."""

import json
import math
from collections.abc import Iterator
from typing import Any

import numpy as np
import torch

from dragoman import models
from dragoman.allocator import keep_freed_memory
from dragoman.backends.seq2seq import Seq2SeqBackend
from dragoman.bundle import SAMPLES, TRAINING, write_metrics
from dragoman.engines.torch_engine import TorchEngine
from dragoman.errors import DragomanError
from dragoman.files import write_bytes
from dragoman.training import selection, tuning
from dragoman.training.checkpoints import Checkpoint, Position, save_checkpoint
from dragoman.training.clock import Clock, Interrupted, deferred_signals
from dragoman.training.corpus_statistics import CorpusStatistics
from dragoman.training.data import EncodedPairs, plan_batches
from dragoman.training.display import duration
from dragoman.training.distributed import ProcessGroup
from dragoman.training.examples import validation_examples
from dragoman.training.learner import Learner
from dragoman.training.optimizer import rate_factor
from dragoman.training.packaging import seconds_after_fitting
from dragoman.training.recipe import workers_for
from dragoman.training.selection import Fitted, Record
from dragoman.training.stages import Context, Prepared
from dragoman.training.workers import Workers, start_workers, worker_processes
from dragoman.translator import Pipeline

RECORDS = 100  # lines of training loss in the metrics file
CHECKPOINT_SECONDS = 60
STEPS_A_SECOND = 10  # very roughly, since the recipe grows a step with the machine
VALIDATING_SHARE = 0.1  # of --time, at most: for the validations on the way, and again for what follows the last step


def fit(prepared: Prepared, checkpoint: Checkpoint | None, started: float, context: Context) -> Fitted:
    model, plan, group, settings = prepared.model, prepared.plan, context.group, prepared.model.settings
    pairs = prepared.open_pairs()
    cores = context.cores if group.size == 1 and group.device.type == "cpu" else 1
    count = workers_for(settings, plan.seconds, len(pairs), int(pairs.lengths.max(1).sum()), cores)
    with worker_processes(count - 1) as others:  # They import torch while this process gets ready.
        learner = _new_learner(prepared, pairs, group)
        if checkpoint:
            checkpoint.restore(learner)
        size = sum(weight.numel() for weight in learner.network.parameters())
        where = f"{group.size} processes on {group.device.type}" if group.size > 1 else str(group.device)
        doing = f"Resuming from step {checkpoint.position.step:,}" if checkpoint else "Training"
        context.display.say(f"{doing}: {size:,} weights, on {where}{f', {count} cores' * (count > 1)}.")
        if not settings.is_published:  # Its steps are long, and its memory is tight.
            keep_freed_memory()
        with start_workers(learner, model.vocabulary.sizes, others, is_timed=bool(plan.seconds)) as workers:
            loop = TrainingLoop(prepared, workers, checkpoint.position if checkpoint else Position(), started, context)
            loop.run(seconds_after_fitting(prepared, size))
    return Fitted(model, learner, loop.valid, loop.at.records)


def _new_learner(prepared: Prepared, pairs: EncodedPairs, group: ProcessGroup) -> Learner:
    model, plan, settings = prepared.model, prepared.plan, prepared.model.settings
    torch.manual_seed(plan.seed)
    if prepared.initial_weights:
        network = tuning.network_from(prepared.initial_weights, model)
    else:
        network = models.build(settings, *model.vocabulary.sizes)
    steps = settings.steps or STEPS_A_SECOND * (plan.seconds or math.inf)
    tags = sorted({tag for way in model.each_way() for tag in way.prompt.source[:1]})
    statistics = CorpusStatistics.of(pairs, settings, model.vocabulary.target.pieces, steps, tags)
    if statistics.features and not prepared.initial_weights:
        statistics.features.initialise(network.output.weight)
    return Learner(network, settings, group, statistics)


class TrainingLoop:
    def __init__(self, prepared: Prepared, workers: Workers, at: Position, started: float, context: Context) -> None:
        self.prepared, self.workers, self.at, self.checkpoint_every = prepared, workers, at, context.checkpoint_every
        self.model, self.settings, self.plan = prepared.model, prepared.model.settings, prepared.plan
        self.network, self.group, self.display = workers.learner.network, context.group, context.display
        self.pairs, self.valid = prepared.open_pairs(), validation_examples(self.model)
        self.epoch_steps = len(self._epoch(0))
        steps = self.settings.steps or (self.settings.epochs and self.settings.epochs * self.epoch_steps)
        self.clock = Clock(started, self.plan.seconds, steps)
        self.interval = min(CHECKPOINT_SECONDS, (self.plan.seconds or math.inf) / 8)
        self.next_checkpoint = self.clock.elapsed() + self.interval
        self.validation_seconds: list[float] = []

    def run(self, closing_seconds: float) -> None:
        at = self.at
        if at.first_step_at is None:
            self._begin()
        assert at.first_step_at is not None
        self.clock.reserve = closing_seconds
        progress = self.group.broadcast(self.clock.progress(at.step, at.first_step_at)) if at.step else 0.0
        with deferred_signals() as signals, self.display.bar():
            for rows in self._batches():
                rate = self.settings.learning_rate * rate_factor(self.settings, at.step + 1, progress)
                own_loss = self._learn(rows, rate, progress)
                own_progress = self.clock.progress(at.step, at.first_step_at) * self.group.is_main
                loss, progress, stop = self.group.all_reduce(own_loss, own_progress, len(signals))
                self._require_finite(loss)
                at.unlogged_loss += loss
                if self._review(progress, rate):
                    break
                if stop:
                    self._save_for_later()
                    raise Interrupted(signals[0] if signals else 15)
                if self.group.is_main and self._checkpoint_is_due():
                    self._checkpoint()
                self.clock.reserve = closing_seconds + self._seconds_to_select()
                self.display.show(progress, self._status(progress))
        if signals and self.prepared.is_back_translator:  # Too late to stop this fit, but the run must stop.
            self._save_for_later()
            raise Interrupted(signals[0])

    def _begin(self) -> None:
        if self.prepared.initial_weights:  # They are step 0, and may be selected as any later step's may.
            self.at.records.append(
                {"step": 0, "epoch": 0, "progress": 0, **self.workers.validate(self.valid)._asdict()}
            )
            if self.group.is_main:
                selection.keep_snapshot(self.network, self.model, self._validations())
        self.at.first_step_at = self.clock.elapsed()
        if self.plan.seconds and self.at.first_step_at - self.plan.spent > self.plan.seconds / 2:
            took = duration(self.at.first_step_at)
            self.display.say(f"Getting ready took {took}, so little time is left; give a longer --time.")

    def _epoch(self, number: int) -> list[np.ndarray]:
        """A step's batch is shared out among torchrun's processes, and among the passes of gradient accumulation."""
        shares = self.group.size * self.settings.accumulate
        sentences = self.settings.batch_sentences and self.settings.batch_sentences * shares
        tokens, few_shapes = self.settings.batch_tokens * shares, self.settings.precision == "bfloat16"
        return plan_batches(self.pairs.lengths, tokens, sentences, [self.plan.seed, number], few_shapes)

    def _batches(self) -> Iterator[np.ndarray]:
        while True:
            epoch, done = divmod(self.at.step, self.epoch_steps)
            yield from self._epoch(epoch)[done:]

    def _learn(self, rows: np.ndarray, rate: float, progress: float) -> float:
        # Every step has a seed of its own, so a resumed run draws the very numbers of an unbroken one.
        loss = self.workers.learn(self.pairs, rows, rate, progress, (self.plan.seed, self.at.step))
        tokens = self.pairs.target_tokens(rows)
        self.at.step += 1
        self.at.pairs += len(rows)
        self.at.tokens += tokens
        self.at.unlogged_tokens += tokens
        return loss

    def _review(self, progress: float, rate: float) -> bool:
        """Log and validate when they are due. Says whether the run is over."""
        at = self.at
        validates = _passed(progress, self._validations(), self.settings.validations)
        if validates and progress < 1 and self.plan.seconds:  # On a busy machine they could leave no time to learn.
            validates = bool(
                self.group.broadcast(sum(self.validation_seconds) < VALIDATING_SHARE * self.clock.elapsed())
            )
        if not validates and not _passed(progress, at.records, RECORDS):
            return False
        record = {
            "step": at.step,
            "epoch": round(at.step / self.epoch_steps, 3),
            "seconds": round(self.clock.elapsed(), 2),
            "progress": progress,
            "pairs": at.pairs,
            "tokens": at.tokens,
            "rate": rate,
            "train_loss": at.unlogged_loss / at.unlogged_tokens,
        }
        at.unlogged_loss, at.unlogged_tokens = 0.0, 0
        at.records.append(record)
        if validates:
            self._validate(record)
        if self.group.is_main:
            write_metrics(self.model.folder, at.records)
        if not validates or progress >= 1:
            return progress >= 1
        if stops := bool(self.group.broadcast(selection.is_out_of_patience(self._validations(), self.settings))):
            self.display.say(f"Stopping early: {self.settings.patience} validations in a row brought no gain.")
        return stops

    def _validate(self, record: dict[str, Any]) -> None:
        began = self.clock.elapsed()
        quality = self.workers.validate(self.valid)
        self._require_finite(quality.valid_loss)
        record |= quality._asdict()
        if self.group.is_main:
            selection.keep_snapshot(self.network, self.model, self._validations())
            self.display.say(f"{record['progress']:4.0%}  {self._status(record['progress'])}")
            self._translate_samples()
        self.validation_seconds.append(self.clock.elapsed() - began)

    def _seconds_to_select(self) -> float:
        """After the last validation, loading the weights again and reporting on them costs about as much as one more.

        The quickest counts, since the first also pays for imports, and any may have met a busy moment.
        """
        seconds = min(self.validation_seconds, default=0) * (2 + (self.settings.average > 1))
        return min(seconds, VALIDATING_SHARE * (self.plan.seconds or 0))

    def _translate_samples(self) -> None:
        """The user's own are shown. With none, a few validation sentences are noted for the report."""
        if self.settings.is_published and not self.plan.samples:
            return  # They would cost as much as a step each, and hardly change.
        sources = self.plan.samples or [source for source, _ in self.model.valid_pairs()[:3]]
        engine = TorchEngine(self.network.eval(), self.group.device, self.settings.length_penalty, self.model.prompt)
        translations = Pipeline(Seq2SeqBackend([self.model], engine)).translate(sources, beam=1)
        self.network.train()
        self.at.samples.append({"step": self.at.step, "translations": dict(zip(sources, translations, strict=True))})
        write_bytes(self.model.folder / TRAINING / SAMPLES, json.dumps(self.at.samples, ensure_ascii=False).encode())
        for source, translation in zip(self.plan.samples, translations, strict=False):
            self.display.say(f"      {source} → {translation}")

    def _validations(self) -> list[Record]:
        return selection.validations_in(self.at.records)

    def _checkpoint_is_due(self) -> bool:
        if self.checkpoint_every:
            return self.at.step % self.checkpoint_every == 0
        return self.clock.elapsed() >= self.next_checkpoint

    def _checkpoint(self) -> None:
        learner = self.workers.learner
        self._require_finite(sum(float(weight.detach().sum()) for weight in learner.optimizer.weights))
        self.at.seconds = self.clock.elapsed()
        save_checkpoint(self.model.folder / TRAINING, learner, self.at)
        # However large the model, checkpoints take no more than 2% of the time.
        self.next_checkpoint = self.at.seconds + max(self.interval, 50 * (self.clock.elapsed() - self.at.seconds))

    def _save_for_later(self) -> None:
        if self.group.is_main:
            self._checkpoint()
            now = {"step": self.at.step, **self.workers.validate(self.valid)._asdict()}
            selection.publish_best(self.network, self.model, [*self._validations(), now])
            usable = " of the first fit;" if self.prepared.is_back_translator else f". {self.model.folder} translates;"
            self.display.say(f"Stopped at step {self.at.step:,}{usable} --resume trains it on.")

    def _require_finite(self, value: float) -> None:
        if not math.isfinite(value):
            kept = "the best weights from before are kept" if self._validations() else "no weights were saved"
            raise DragomanError(
                f"the loss stopped being finite at step {self.at.step:,}, and {kept}; "
                f"train again with a lower rate than --set learning_rate={self.settings.learning_rate:g}"
            )

    def _status(self, progress: float) -> str:
        at, validations = self.at, self._validations()
        spent = max(self.clock.elapsed() - (at.first_step_at or 0), 1e-9)
        left = spent * (1 - progress) / progress if progress else 0
        logged = at.records and at.records[-1].get("train_loss")
        loss = logged or at.unlogged_loss / max(1, at.unlogged_tokens)
        valid = f"{validations[-1]['valid_loss']:.2f}" if validations else "-"
        speed = f"{at.tokens / spent:,.0f} tokens/s"
        return f"step {at.step:,}  {duration(left)} left  {speed}  loss {loss:.2f}  valid {valid}"


def _passed(progress: float, records: list[Any], parts: int) -> bool:
    """Whether the run has entered another of its `parts` equal parts since the last of the records."""
    before = records[-1]["progress"] if records else 0
    return progress >= 1 or int(progress * parts + 1e-9) > int(before * parts + 1e-9)
