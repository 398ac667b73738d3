"""A run as its folder holds it. Each stage's result is stored here, and found here again by a resumed run."""

import json
import time
from collections.abc import Callable
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Self

from dragoman.bundle import REPORT, RUN, TRAINING, WEIGHTS, Bundle, read_metrics
from dragoman.directions import describe_directions, each_direction
from dragoman.errors import DragomanError
from dragoman.files import atomic_write, write_bytes
from dragoman.training import folder
from dragoman.training.checkpoints import Checkpoint, last_checkpoint
from dragoman.training.chunks import seconds_spent
from dragoman.training.corpus import TrainingCorpus, checksums
from dragoman.training.display import Display
from dragoman.training.folder import BASE, INITIAL, REVERSE, TEXT, WAITING
from dragoman.training.request import TrainingRequest
from dragoman.training.stages import Context, Plan, Prepared

# The checksums of the starters of earlier releases. A run that began with one goes on under the same command.
EARLIER_STARTERS = {3527869224: "en-fr", 3312420682: "en-de", 3411791861: "en-fr", 3890211199: "en-de"}


@dataclass
class StoredRun:
    out: Path
    started: float  # by time.monotonic(); a resumed run's lies as far back as the time that it has used
    display: Display
    plan: Plan | None = None  # until the run has been prepared
    checkpoint: Checkpoint | None = None
    scratch: Path = Path()  # where a new model is laid out
    samples: tuple[str, ...] = ()  # given now, in place of the plan's
    is_back_translator: bool = False
    has_news: bool = False  # whether this command has changed the model

    @classmethod
    def for_request(cls, request: TrainingRequest, scratch: Path, context: Context) -> Self:
        out, display = request.output.folder, context.display
        if request.output.resume and folder.holds_model(out):
            stored = cls.open(out, request.started, display)
            _check_same_request(request, stored.load(), context.group.size)
        else:
            if request.output.resume:
                display.say(f"{out} holds no run to resume, so this one starts anew, with the flags given now.")
            stored = cls(out, request.started, display)
        return replace(stored, scratch=scratch, samples=tuple(request.output.samples))

    @classmethod
    def open(cls, out: Path, started: float, display: Display) -> Self:
        try:
            plan = Plan(**json.loads((out / TRAINING / RUN).read_bytes()))
        except (OSError, ValueError, TypeError):
            raise DragomanError(
                f"{out} cannot be resumed without its {TRAINING}/{RUN}; start anew with --overwrite"
            ) from None
        checkpoint = last_checkpoint(out / TRAINING, display.say) if plan.stage == "training" else None
        if (waiting := out / TRAINING / WAITING).exists():
            fitting = max((record.get("seconds", 0) for record in read_metrics(waiting / REVERSE)), default=0)
            used = fitting + seconds_spent(waiting)
        else:
            used = checkpoint.position.seconds if checkpoint else plan.spent
        return cls(out, started - used, display, plan, checkpoint)

    def of_back_translator(self) -> "StoredRun":
        """A run inside this one, with a clock of its own."""
        out, now = self.out / TRAINING / WAITING / REVERSE, time.monotonic()
        inner = self.open(out, now, self.display) if folder.holds_model(out) else StoredRun(out, now, self.display)
        return replace(inner, scratch=self.scratch / REVERSE, is_back_translator=True)

    def check_same_corpus(self, corpus: TrainingCorpus) -> None:
        if self.plan and corpus.fingerprint != self.plan.fingerprint:
            counts = f"from {self.plan.pairs:,} pairs to {corpus.pairs_read:,}"
            how = counts if corpus.pairs_read != self.plan.pairs else "in its text or its order"
            raise DragomanError(
                f"cannot resume {self.out}: the corpus changed {how}; give the same one, or use --overwrite"
            )

    def load(self) -> Prepared:
        assert self.plan is not None
        training, text = self.out / TRAINING, self.out / TRAINING / WAITING / TEXT
        initial = (path for path in (training / INITIAL, training / BASE / WEIGHTS) if path.exists())
        return Prepared(
            Bundle.open(self.out, trained=False),
            replace(self.plan, samples=list(self.samples or self.plan.samples)),
            base=Bundle.open(training / BASE) if self.plan.stage != "finished" and (training / BASE).is_dir() else None,
            initial_weights=next(initial, None),
            needs_synthesis=text.parent.exists(),
            target_text=[json.loads(line) for line in text.read_bytes().splitlines()] if text.exists() else [],
            is_back_translator=self.is_back_translator,
        )

    def prepared(self, prepare: Callable[[Path], Prepared]) -> Prepared:
        """`prepare` is given an empty folder. Whatever model is here stays until the new one is whole."""
        if self.plan is None:
            (staging := self.scratch / "model" / TRAINING).mkdir(parents=True)
            prepared = prepare(staging.parent)
            if prepared.needs_synthesis:
                (staging / WAITING).mkdir()
                with atomic_write(staging / WAITING / TEXT) as stream:
                    stream.writelines(f"{json.dumps(sentence)}\n".encode() for sentence in prepared.target_text)
            self._save(prepared.plan, staging.parent)
            folder.move_in(staging.parent, self.out)
        return self.load()

    def synthesised(self, prepared: Prepared) -> Prepared:
        self._save(replace(prepared.plan, spent=time.monotonic() - self.started), self.out)
        folder.drop_waiting(self.out)
        return self.load()

    def trained(self, stage: Callable[[], Bundle]) -> Bundle:
        assert self.plan is not None
        if self.plan.stage != "training":
            return Bundle.open(self.out)
        folder.drop_fast_engine(self.out)
        model = stage()
        self._save(replace(self.plan, stage="trained"), self.out)
        return model

    def finished(self, stage: Callable[[], Bundle]) -> Bundle:
        assert self.plan is not None
        if self.plan.stage == "finished":
            return Bundle.open(self.out)
        model, self.has_news = stage(), True
        self._save(replace(self.plan, stage="finished"), self.out)
        return model

    def unless_reported(self, stage: Callable[[], None]) -> None:
        if self.has_news or not (self.out / TRAINING / REPORT).exists():
            stage()
        else:
            self.display.say(f"{self.out} has finished its training; there is nothing to resume.")

    def _save(self, plan: Plan, out: Path) -> None:
        write_bytes(out / TRAINING / RUN, json.dumps(asdict(plan), indent=2).encode())
        self.plan = plan


def _check_same_request(request: TrainingRequest, stored: Prepared, processes: int) -> None:
    """Whatever the user says again must be what they said before."""
    plan, manifest, recipe = stored.plan, stored.model.manifest, request.recipe
    directions = [direction[:2] for direction in each_direction(manifest.directions)]
    source = directions[0][0]
    comparisons = [
        ("--from", source, request.corpus.source_lang),
        ("--to", ",".join(to for start, to in directions if start == source), ",".join(request.corpus.target_langs)),
        ("--seed", plan.seed, plan.seed if recipe.seed is None else recipe.seed),
        ("the number of processes", plan.processes, processes),
        ("--time", plan.seconds, recipe.seconds or plan.seconds),
        *((key, getattr(manifest.settings, key), value) for key, value in recipe.choices.items()),
    ]
    changes = [f"{name} was {_shown(old)} and is now {_shown(new)}" for name, old, new in comparisons if old != new]
    if not changes and directions != request.corpus.directions:
        changes.append(f"--both-ways differs, for it translates {describe_directions(manifest.directions)}")
    names = {"--base": request.reuse.base, "--teacher": request.reuse.teacher}
    upgraded = [
        flag for flag, model in names.items() if model and EARLIER_STARTERS.get(plan.helpers.get(flag, 0)) == model.name
    ]
    changes += [
        f"it began without this {flag}"
        for flag, now in checksums(request.reuse).items()
        if plan.helpers.get(flag) != now and flag not in upgraded
    ]
    if "--teacher" in plan.helpers and not request.reuse.teacher and stored.needs_synthesis:
        changes.append("it still needs its --teacher")
    if changes:
        out = request.output.folder
        raise DragomanError(f"cannot resume {out}: {', '.join(changes)}; change it back, or use --overwrite")


def _shown(value: object) -> object:
    return "not given" if value is None else value
