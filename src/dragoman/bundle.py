"""The model folder. `docs/architecture.md` describes its files."""

import json
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from functools import cached_property
from itertools import chain
from pathlib import Path
from typing import Any, Self

from pydantic import BaseModel, ConfigDict, Field

from dragoman import tokenizers
from dragoman.config import Settings
from dragoman.content.passages import Formality
from dragoman.directions import FORMALITY_TAGS, Direction, DirectionSet, choose_direction, each_direction
from dragoman.errors import DragomanError
from dragoman.files import write_bytes
from dragoman.languages import language_of, parse
from dragoman.text.orthography import Orthography
from dragoman.tokenizers import PAD, PIECE_LISTS, START, UNKNOWN, Prompt, Vocabulary

FORMAT = 5

MANIFEST, ORTHOGRAPHY, WEIGHTS, METRICS = "manifest.json", "habits.json", "weights.safetensors", "metrics.jsonl"
CALIBRATION = "calibration.json"  # of the confidence, for each direction
CT2, FIREFOX = "ct2", "firefox"  # the weights again, for the fast engine of one shape or the other
TRAINING = "training"  # all that only training needs, and every sentence of the user's
RUN, VALID, SAMPLES, REPORT = "run.json", "valid.json", "samples.json", "report.html"  # inside TRAINING
CONTENTS = (MANIFEST, ORTHOGRAPHY, WEIGHTS, METRICS, CALIBRATION, CT2, FIREFOX, TRAINING, *tokenizers.FILES)
_PUBLISHED = re.compile(r".*\.(json|safetensors|bin|model|spm)(\.gz)?|(vocab|merges)\.txt|README\.md")


class Manifest(BaseModel):
    model_config = ConfigDict(frozen=True)

    format: int = FORMAT
    directions: list[DirectionSet] = Field(min_length=1)
    pairs: int  # trained on, after cleaning
    longest_source: int  # in tokens; the model saw too few longer sentences to be trusted with one
    length_ratio: float  # target tokens for each source token
    credit: str = ""  # whose work it is built on, and under what licence
    settings: Settings


@dataclass(frozen=True)
class Bundle:
    """Everything in a model folder but the weights, which each engine reads in its own way.

    `direction` is no part of the folder: it is the one of the manifest's in which the model is being asked.
    """

    folder: Path
    manifest: Manifest
    vocabulary: Vocabulary
    source_orthography: Orthography
    target_orthography: Orthography
    direction: Direction
    name: str = ""  # what the user calls it
    imported_from: Path | None = None  # the user's folder of a published model, of which `folder` is a conversion
    orthographies: Mapping[str, Orthography] = field(default_factory=dict)  # if it was trained in several directions

    @classmethod
    def open(cls, model: str | Path, *, trained: bool = True) -> Self:
        """In its first direction."""
        folder = Path(model).expanduser()
        if not (folder / MANIFEST).is_file():
            cause = f"it has no {MANIFEST}" if folder.is_dir() else "it is not a folder"
            raise DragomanError(f"{model} is not a model: {cause}; make one with `dragoman train`")
        try:
            manifest = read_manifest(folder)
            orthography = {
                key: Orthography(**stored) for key, stored in json.loads((folder / ORTHOGRAPHY).read_bytes()).items()
            }
            vocabulary = Vocabulary.load(folder, manifest.settings)
            first = next(each_direction(manifest.directions))
            by_language = {} if set(orthography) == {"source", "target"} else orthography
            source, target = (orthography[key] for key in (first[:2] if by_language else ("source", "target")))
            bundle = cls(folder, manifest, vocabulary, source, target, first, str(model), None, by_language)
        except (OSError, ValueError, KeyError, TypeError, AttributeError, RuntimeError, StopIteration) as error:
            raise damaged(folder, error) from error
        if trained and bundle.has_float_weights and not (folder / WEIGHTS).is_file():
            raise DragomanError(f"{model} has no {WEIGHTS}; if its training was cut short, run it again with --resume")
        return bundle

    def for_pair(self, source: str | None, target: str | None) -> Self:
        """A language may be left out where the model leaves no choice."""
        return self.asked(choose_direction(self.manifest.directions, source, target, self.name))

    def nearest_to(self, source: str, target: str) -> Self:
        """In that direction, or else in one with a language of the two. Whether that will do is the caller's to say."""
        offered = self.manifest.directions
        for wanted in (target, parse(target).language):  # The language in another script is nearer than any other.
            if any(each_direction(offered, source, wanted)):
                return self.for_pair(source, wanted)
        nearest = chain(each_direction(offered, source=source), each_direction(offered, target=target))
        return self.asked(next(nearest, self.direction))

    def each_way(self) -> list[Self]:
        return [self.asked(direction) for direction in each_direction(self.manifest.directions)]

    def asked(self, direction: Direction) -> Self:
        """In one of its manifest's directions."""
        source = self.orthographies.get(direction.source, self.source_orthography)
        target = self.orthographies.get(direction.target, self.target_orthography)
        return replace(self, direction=direction, source_orthography=source, target_orthography=target)

    def only(self, direction: Direction) -> Self:
        """As a model that offers no other direction."""
        changes = {"directions": [DirectionSet.of(direction, self.usual_formality)], "length_ratio": self.length_ratio}
        manifest = self.manifest.model_copy(update=changes)
        return replace(self, manifest=manifest, direction=direction, orthographies={})

    def save(self) -> None:
        self.vocabulary.save(self.folder)
        sides = self.orthographies or {"source": self.source_orthography, "target": self.target_orthography}
        orthography = {key: asdict(side) for key, side in sides.items()}
        write_bytes(self.folder / ORTHOGRAPHY, json.dumps(orthography, ensure_ascii=False).encode())
        write_bytes(self.folder / MANIFEST, self.manifest.model_dump_json(indent=2).encode())

    def files(self) -> list[Path]:
        """All that the model consists of. Its report is an output, and whatever else lies there is the user's."""
        parts = [self.folder / name for name in (*CONTENTS, "README.md")]
        paths = [path for part in parts for path in (part.rglob("*") if part.is_dir() else [part])]
        if self.imported_from:
            paths += [path for path in self.imported_from.iterdir() if _PUBLISHED.fullmatch(path.name)]
        return [path for path in paths if path.name != REPORT and path.is_file()]

    def valid_pairs(self) -> list[tuple[str, str]]:
        """Of its direction. Empty once the training folder has been deleted."""
        path = self.folder / TRAINING / VALID
        rows = json.loads(path.read_bytes()) if path.exists() else []
        return [(source, target) for source, target, *codes in rows if codes in ([], [*self.direction[:2]])]

    def save_valid_pairs(self, by_direction: Mapping[tuple[str, str], Sequence[tuple[str, str]]]) -> None:
        """Of several directions, each pair is followed by the codes of its languages."""
        several = len(by_direction) > 1
        rows = [[*pair, *(codes if several else ())] for codes, pairs in by_direction.items() for pair in pairs]
        write_bytes(self.folder / TRAINING / VALID, json.dumps(rows, ensure_ascii=False).encode())

    @cached_property
    def length_ratio(self) -> float:
        return next((way.length_ratio for way in self._entries), None) or self.manifest.length_ratio

    @cached_property
    def usual_formality(self) -> Formality | None:
        """The commoner register of its corpus, if it has learnt to write the one that a tag asks for."""
        return next((way.usual_formality for way in self._entries), None)

    @cached_property
    def formality_tags(self) -> dict[Formality, int]:
        """The token that asks for each register, after the prompt, if it has learnt those."""
        pieces = self.vocabulary.source.pieces
        return {name: pieces.index(tag) for name, tag in FORMALITY_TAGS.items()} if self.usual_formality else {}

    @property
    def _entries(self) -> list[DirectionSet]:
        """Those of its manifest that hold its direction."""
        source, target = self.direction[:2]
        return [way for way in self.manifest.directions if source in way.sources and target in way.targets]

    @cached_property
    def prompt(self) -> Prompt:
        prompt = self.vocabulary.prompt(self.direction.source_prefix, self.direction.target_tag)
        return prompt._replace(never_written=(PAD, START)) if self.lacking_letters else prompt

    @cached_property
    def lacking_letters(self) -> dict[str, str]:
        """Those of the target language that a published model writes as its unknown token."""
        rare = language_of(self.direction.target).rare_letters if self.settings.is_published else {}
        return {letter: near for letter, near in rare.items() if UNKNOWN in self.vocabulary.target.encode([letter])[0]}

    @property
    def settings(self) -> Settings:
        return self.manifest.settings

    @property
    def fast_weights(self) -> Path:
        """The folder in which it has its 8-bit weights, once it has them."""
        return self.folder / (FIREFOX if self.settings.architecture == "ssru" else CT2)

    @property
    def has_float_weights(self) -> bool:
        """Whether it is a model that has WEIGHTS. One that is published for CTranslate2 alone is run as it is."""
        return self.settings.tokenizer != "quickmt"


def require_float_weights(bundle: Bundle, purpose: str) -> None:
    if not bundle.has_float_weights:
        raise DragomanError(
            f"{bundle.name} has only weights for CTranslate2, which do not serve for {purpose}; name another model"
        )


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


def read_manifest(folder: Path) -> Manifest:
    """Of this format or an earlier one."""
    try:
        stored = json.loads((folder / MANIFEST).read_bytes())
        if stored["format"] > FORMAT:
            raise DragomanError(
                f"{folder} is a model of format {stored['format']}, and this Dragoman reads up to {FORMAT}; upgrade it"
            )
        return Manifest(**_from_format_1(stored, folder) if stored["format"] == 1 else stored | {"format": FORMAT})
    except (OSError, ValueError, KeyError, TypeError, AttributeError) as error:
        raise damaged(folder, error) from error


def _from_format_1(stored: dict[str, Any], folder: Path) -> dict[str, Any]:
    """It named one pair of languages, and kept OPUS-MT's target tag with the vocabulary. The folder is not changed."""
    is_marian = stored["settings"].get("tokenizer") == "marian"
    prefix = json.loads((folder / PIECE_LISTS).read_bytes()).get("prefix", "") if is_marian else ""
    direction = Direction(stored.pop("source_lang"), stored.pop("target_lang"), prefix)
    return stored | {"format": FORMAT, "directions": [DirectionSet.of(direction)]}
