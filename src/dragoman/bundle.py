"""The model folder. `docs/architecture.md` describes its files."""

import json
from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, Self

from pydantic import BaseModel, ConfigDict

from dragoman import tokenizers
from dragoman.config import Settings
from dragoman.errors import DragomanError
from dragoman.files import write_bytes
from dragoman.text.habits import Habits
from dragoman.tokenizers import Vocabulary

FORMAT = 1

MANIFEST, HABITS, WEIGHTS, METRICS = "manifest.json", "habits.json", "weights.safetensors", "metrics.jsonl"
CT2 = "ct2"  # the weights again, for the fast engine
TRAINING = "training"  # all that only training needs, and every sentence of the user's
RUN, VALID, SAMPLES, REPORT = "run.json", "valid.json", "samples.json", "report.html"  # inside TRAINING
CONTENTS = (MANIFEST, HABITS, WEIGHTS, METRICS, CT2, TRAINING, *tokenizers.FILES)


class Manifest(BaseModel):
    model_config = ConfigDict(frozen=True)

    format: int = FORMAT
    source_lang: str
    target_lang: str
    pairs: int  # trained on, after cleaning
    longest_source: int  # in tokens; the model saw too few longer sentences to be trusted with one
    length_ratio: float  # target tokens for each source token
    credit: str = ""  # whose work it is built on, and under what licence
    settings: Settings


@dataclass(frozen=True)
class Bundle:
    """Everything in a model folder but the weights, which each engine reads in its own way."""

    folder: Path
    manifest: Manifest
    vocabulary: Vocabulary
    source_habits: Habits
    target_habits: Habits

    @classmethod
    def open(cls, model: str | Path, *, trained: bool = True) -> Self:
        folder = Path(model).expanduser()
        if not (folder / MANIFEST).is_file():
            cause = f"it has no {MANIFEST}" if folder.is_dir() else "it is not a folder"
            raise DragomanError(f"{model} is not a model: {cause}; make one with `dragoman train`")
        try:
            manifest = Manifest(**_read_manifest(folder))
            habits = json.loads((folder / HABITS).read_bytes())
            vocabulary = Vocabulary.load(folder, manifest.settings)
            bundle = cls(folder, manifest, vocabulary, Habits(**habits["source"]), Habits(**habits["target"]))
        except (OSError, ValueError, KeyError, TypeError, RuntimeError) as error:
            raise damaged(folder, error) from error
        if trained and not (folder / WEIGHTS).is_file():
            raise DragomanError(f"{model} has no {WEIGHTS}; if its training was cut short, run it again with --resume")
        return bundle

    def save(self) -> None:
        self.vocabulary.save(self.folder)
        habits = {"source": asdict(self.source_habits), "target": asdict(self.target_habits)}
        write_bytes(self.folder / HABITS, json.dumps(habits, ensure_ascii=False).encode())
        write_bytes(self.folder / MANIFEST, self.manifest.model_dump_json(indent=2).encode())

    def valid_pairs(self) -> list[tuple[str, str]]:
        """Empty once the training folder has been deleted."""
        path = self.folder / TRAINING / VALID
        return [(source, target) for source, target in json.loads(path.read_bytes())] if path.exists() else []

    @property
    def settings(self) -> Settings:
        return self.manifest.settings


def read_metrics(folder: Path) -> list[dict[str, Any]]:
    """A record for each logged step and, once the run is over, one of the weights that were kept."""
    try:
        return [json.loads(line) for line in (folder / METRICS).read_bytes().splitlines()]
    except FileNotFoundError:
        return []
    except ValueError as error:
        raise damaged(folder, error) from error


def write_metrics(folder: Path, records: Iterable[Mapping[str, Any]]) -> None:
    write_bytes(folder / METRICS, "".join(f"{json.dumps(record)}\n" for record in records).encode())


def damaged(folder: Path, cause: Exception) -> DragomanError:
    reason = " ".join(str(cause).split())[:160]
    return DragomanError(f"the model {folder} is damaged ({reason}); copy it again, or train it anew")


def _read_manifest(folder: Path) -> dict[str, Any]:
    stored: dict[str, Any] = json.loads((folder / MANIFEST).read_bytes())
    if stored["format"] > FORMAT:
        raise DragomanError(
            f"{folder} is a model of format {stored['format']}, and this Dragoman reads up to {FORMAT}; upgrade it"
        )
    return stored
