"""The training loop: take a batch, learn from it, and now and then validate and save."""

import json
import math
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
import torch

from dragoman import models
from dragoman.bundle import SAMPLES, TRAINING, Bundle, write_metrics
from dragoman.engines.torch_engine import TorchEngine
from dragoman.errors import DragomanError
from dragoman.files import write_bytes
from dragoman.training import checkpoints, tuning
from dragoman.training.clock import Clock, Interrupted, deferred_signals
from dragoman.training.data import Pairs, plan_batches
from dragoman.training.display import Display, duration
from dragoman.training.keeper import Keeper
from dragoman.training.learner import Learner
from dragoman.training.loss import shortlist_chances
from dragoman.training.optimizer import rate_factor
from dragoman.training.parallel import Team
from dragoman.training.preparation import validation_pairs
from dragoman.training.request import Request
from dragoman.training.resuming import Run
from dragoman.translator import TextTranslator

RECORDS = 100  # lines of training loss in the metrics file
CHECKPOINT_SECONDS = 60
SHORTLIST_UNTIL = 0.85  # of the run. It lets rare tokens grow too likely, which the whole softmax then corrects.


class Loop:
    def __init__(self, request: Request, run: Run, bundle: Bundle, team: Team, display: Display) -> None:
        self.run, self.bundle, self.settings, self.team, self.display = run, bundle, bundle.settings, team, display
        self.folder, self.checkpoint_every = bundle.folder / TRAINING, request.checkpoint_every
        self.is_helper = request.is_helper
        self.pairs = Pairs.open(self.folder)
        torch.manual_seed(run.seed)
        base = tuning.open_copy(bundle.folder)
        network = (
            tuning.network_from(base, self.settings) if base else models.build(self.settings, *bundle.vocabulary.sizes)
        )
        self.learner = Learner(network, self.settings, team)
        self.keeper = Keeper(bundle, self.learner, validation_pairs(bundle))
        self.at = checkpoints.restore_checkpoint(self.folder, self.learner, display.say)
        if not self.at.step:
            self.at.seconds = run.spent
            if base:
                self._measure_base()
        self.epoch_steps = len(self._plan(0))
        self.chances = None
        if size := self.settings.shortlist:
            self.chances = shortlist_chances(self.pairs.target_counts(bundle.vocabulary.sizes[1]), size).to(team.device)
        steps = self.settings.steps or (self.settings.epochs and self.settings.epochs * self.epoch_steps)
        self.clock = Clock(request.started - self.at.seconds, run.seconds, steps)
        self.interval = min(CHECKPOINT_SECONDS, (run.seconds or math.inf) / 8)
        self.next_checkpoint = self.clock.elapsed() + self.interval

    def train(self, finishing_seconds: float) -> None:
        """The last line of the metrics then says which weights were kept."""
        at = self.at
        if at.first_step_at is None:
            at.first_step_at = self.clock.elapsed()
        self.clock.reserve = self.finishing_seconds = finishing_seconds
        progress = self._agree(self.clock.progress(at.step, at.first_step_at)) if at.step else 0.0
        with deferred_signals() as signals, self.display.bar():
            for rows in self._batches():
                rate = self.settings.learning_rate * rate_factor(self.settings, at.step + 1, progress)
                own_loss = self._learn(rows, rate, self.chances if progress < SHORTLIST_UNTIL else None)
                own_progress = self.clock.progress(at.step, at.first_step_at) * self.team.leads
                loss, progress, stop = self.team.add_up(own_loss, own_progress, len(signals))
                self._require_finite(loss)
                at.unlogged_loss += loss
                if self._review(progress, rate):
                    break
                if stop:
                    self._save_for_later()
                    raise Interrupted(signals[0] if signals else 15)
                if self.team.leads and self._checkpoint_is_due():
                    self._checkpoint()
                self.display.show(progress, self._status(progress))
        if self.team.leads:
            at.records.append(self.keeper.settle(self._validations()))
            write_metrics(self.bundle.folder, at.records)
            replace(self.run, stage="trained").save(self.bundle.folder)
        if signals and self.is_helper:  # It came too late to stop this run, but the one around it must stop.
            raise Interrupted(signals[0])

    def _measure_base(self) -> None:
        """The base is step 0, and stands as a candidate like any later step."""
        self.at.records.append({"step": 0, "epoch": 0, "progress": 0, **self.keeper.measure()})
        if self.team.leads:
            self.keeper.note(self._validations())

    def _plan(self, epoch: int) -> list[np.ndarray]:
        """A step's batch is shared out among the processes, and among the passes of gradient accumulation."""
        shares = self.team.size * self.settings.accumulate
        sentences = self.settings.batch_sentences and self.settings.batch_sentences * shares
        return plan_batches(self.pairs.lengths, self.settings.batch_tokens * shares, sentences, [self.run.seed, epoch])

    def _batches(self) -> Iterator[np.ndarray]:
        while True:
            epoch, done = divmod(self.at.step, self.epoch_steps)
            yield from self._plan(epoch)[done:]

    def _learn(self, rows: np.ndarray, rate: float, chances: torch.Tensor | None) -> float:
        # Every step has a seed of its own, so a resumed run draws the very numbers of an unbroken one.
        torch.manual_seed(
            int(np.random.SeedSequence([self.run.seed, self.at.step, self.team.rank]).generate_state(1)[0])
        )
        loss, tokens = self.learner.learn(self.pairs, rows, rate, chances)
        self.at.step += 1
        self.at.pairs += len(rows)
        self.at.tokens += tokens
        self.at.unlogged_tokens += tokens
        return loss

    def _review(self, progress: float, rate: float) -> bool:
        """Log and validate when they are due. Says whether the run is over."""
        at, validations = self.at, self._validations()
        validates = _passed(progress, validations, self.settings.validations)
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
        if self.team.leads:
            write_metrics(self.bundle.folder, at.records)
        if validates and progress < 1 and self._agree(self.keeper.out_of_patience(self._validations())):
            self.display.say(f"Stopping early: {self.settings.patience} validations in a row brought no gain.")
            return True
        return progress >= 1

    def _validate(self, record: dict[str, Any]) -> None:
        began = self.clock.elapsed()
        quality = self.keeper.measure()
        self._require_finite(quality["valid_loss"])
        record |= quality
        if self.team.leads:
            self.keeper.note(self._validations())
            self.display.say(f"{record['progress']:4.0%}  {self._status(record['progress'])}")
            self._translate_samples()
        # After the last validation, loading the weights again and reporting on them costs about as much as one more.
        self.clock.reserve = self.finishing_seconds + (self.clock.elapsed() - began) * (2 + (self.settings.average > 1))

    def _translate_samples(self) -> None:
        """The user's own are shown. With none, a few validation sentences are noted for the report."""
        if self.settings.is_published and not self.run.samples:
            return  # They would cost as much as a step each, and hardly change.
        sources = self.run.samples or [source for source, _ in self.bundle.valid_pairs()[:3]]
        engine = TorchEngine(
            self.learner.network.eval(), self.team.device, self.settings.length_penalty, self.bundle.prompt
        )
        translations = TextTranslator([self.bundle], engine).translate(sources, beam=1)
        self.learner.network.train()
        self.at.samples.append({"step": self.at.step, "translations": dict(zip(sources, translations, strict=True))})
        write_bytes(self.folder / SAMPLES, json.dumps(self.at.samples, ensure_ascii=False).encode())
        for source, translation in zip(self.run.samples, translations, strict=False):
            self.display.say(f"      {source} → {translation}")

    def _validations(self) -> list[dict[str, Any]]:
        return [record for record in self.at.records if "valid_loss" in record]

    def _checkpoint_is_due(self) -> bool:
        if self.checkpoint_every:
            return self.at.step % self.checkpoint_every == 0
        return self.clock.elapsed() >= self.next_checkpoint

    def _checkpoint(self) -> None:
        self._require_finite(sum(float(weight.detach().sum()) for weight in self.learner.optimizer.weights))
        self.at.seconds = self.clock.elapsed()
        checkpoints.save_checkpoint(self.folder, self.learner, self.at)
        # However large the model, checkpoints take no more than 2% of the time.
        self.next_checkpoint = self.at.seconds + max(self.interval, 50 * (self.clock.elapsed() - self.at.seconds))

    def _save_for_later(self) -> None:
        if self.team.leads:
            self._checkpoint()
            self.keeper.publish_if_best(self.keeper.measure() | {"step": self.at.step}, self._validations())
            usable = " of the reverse model;" if self.is_helper else f". {self.bundle.folder} translates;"
            self.display.say(f"Stopped at step {self.at.step:,}{usable} --resume trains it on.")

    def _agree(self, value: float) -> float:
        """The leader's value, for all."""
        return self.team.add_up(value * self.team.leads)[0]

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


def _passed(progress: float, records: list[dict[str, Any]], parts: int) -> bool:
    """Whether the run has entered another of its `parts` equal parts since the last of the records."""
    before = records[-1]["progress"] if records else 0
    return progress >= 1 or int(progress * parts + 1e-9) > int(before * parts + 1e-9)
