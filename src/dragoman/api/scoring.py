"""`evaluate` and `read_ratings`."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import compress
from pathlib import Path
from typing import Any, Literal

import numpy as np

from dragoman.api.finding import Quality, named_backend
from dragoman.api.loading import (
    BATCH_LINES_IN_CONTEXT,
    PathLike,
    Tables,
    Translator,
    as_list,
    files_read_by,
    load,
    load_route,
    only_model,
    pipeline_of,
)
from dragoman.backends.seq2seq.calibration import Calibration
from dragoman.content.passages import Formality
from dragoman.corpus import Pair, read_pairs
from dragoman.errors import DragomanError
from dragoman.evaluation import calibrating, ratings
from dragoman.evaluation.overlap import LEARNT, trained_on
from dragoman.evaluation.ratings import Ratings
from dragoman.evaluation.scores import Overlap, Scores, score
from dragoman.files import check_output
from dragoman.languages import closeness, closest
from dragoman.translator import Translation

Model = Translator | PathLike | Sequence[PathLike]


def evaluate(
    model: Model | None,
    corpus: PathLike,
    *,
    source: str | None = None,
    target: str | None = None,
    quality: Quality = "fast",
    formality: Formality | None = None,
    context: str | None = None,
    compare: Model | None = None,
    beam: int | None = None,
    memory: Tables | None = None,
    calibrate: bool = False,
    review: PathLike | None = None,
    review_size: int = 100,
    part: Literal["train", "valid", "test"] = "test",
    columns: str | None = None,
    encoding: str | None = None,
) -> Scores:
    """BLEU and chrF on a corpus. With `compare`, also whether that other model really differs.

    `model`, `source`, `target`, `quality`, `formality`, `context` and `memory` are as in `load`. `calibrate` fits the
    model's confidence to the corpus, and stores that in its folder.
    `review` gets a workbook of `review_size` sentences for speakers to rate.
    """
    if memory is not None and (isinstance(model, Translator) or isinstance(compare, Translator)):
        raise DragomanError("a loaded translator keeps the memory that it was loaded with; give `memory` to `load`")
    first = (
        model
        if isinstance(model, Translator)
        else load(model, source=source, target=target, quality=quality, memory=memory)
    )
    languages = first.source_lang, first.target_lang
    if not all(code is None or closest([known], code) for known, code in zip(languages, (source, target), strict=True)):
        raise DragomanError(f"{first.model} was loaded to translate {' to '.join(languages)}; load it again")
    if compare is None or isinstance(compare, Translator):
        other = compare
    else:
        other = load_route([named_backend(as_list(compare), *languages, nearest=True)], memory=memory)
    inputs = files_read_by(first, other)
    pairs = read_pairs(as_list(corpus), *languages, part=part, columns=columns, encoding=encoding, files=inputs)
    sheet = None if review is None else Path(review)
    check_options(first, calibrate, memory is not None, sheet, review_size, inputs)
    outputs = translate_pairs(first, other, pairs, corpus, beam=beam, formality=formality, context=context)
    if calibrate:
        outputs.calibrate()
    if sheet:
        outputs.write_review(sheet, review_size)
    return outputs.scores()


def read_ratings(sheet: PathLike, *, encoding: str | None = None) -> Ratings:
    """What speakers have made of a sheet that `evaluate` wrote for `review`."""
    found = ratings.read_sheet(Path(sheet), encoding)
    if found is None:
        raise DragomanError(f"{sheet} is no sheet of ratings; make one with `dragoman evaluate --review`")
    if not found.sentences:
        both = " for both translations" * (len(found.models) > 1)
        raise DragomanError(f"{sheet} has no row with a rating{both} yet; have a speaker fill it in, from 1 to 5")
    return found


def check_options(
    first: Translator, calibrate: bool, has_memory: bool, review: Path | None, review_size: int, inputs: list[Path]
) -> None:
    """Before the work, so that a refusal costs none."""
    if calibrate:
        only_model(first)
        if has_memory:
            raise DragomanError("--calibrate judges the model's own translations; leave --memory out")
    if review:
        if review.suffix.lower() != ".xlsx":
            raise DragomanError(f"--review {review}: give a name that ends in .xlsx")
        if review_size < 1:
            raise DragomanError(f"--review-size {review_size} is out of range; give a whole number from 1 up")
        check_output(review, inputs)
        if ratings.has_ratings(review):
            raise DragomanError(
                f"{review} holds ratings, which would be lost; "
                f"read them with `dragoman evaluate {review}`, or give --review another name"
            )


@dataclass(frozen=True)
class Outputs:
    """One or two models' translations of a corpus."""

    translators: list[Translator]
    pairs: list[Pair]
    translations: list[list[Translation]]  # each translator's
    unseen: np.ndarray  # for each pair, whether it is new to both

    def scores(self) -> Scores:
        whole = self._score(np.ones_like(self.unseen))
        if self.unseen.all():
            return whole
        rest = self._score(self.unseen) if self.unseen.any() else None
        return replace(whole, overlap=Overlap(int((~self.unseen).sum()), rest))

    def calibrate(self) -> Calibration:
        self._require_unseen("--calibrate")
        pairs, outputs = list(compress(self.pairs, self.unseen)), list(compress(self.translations[0], self.unseen))
        fitted = calibrating.calibrate(only_model(self.translators[0]), pairs, translations=outputs)
        if not fitted.pairs:
            raise DragomanError("the corpus has no sentence that needs the model; --calibrate needs real text")
        return fitted

    def write_review(self, path: Path, size: int) -> int:
        self._require_unseen("--review")
        rows = compress(zip((source for source, _ in self.pairs), *self.translations, strict=True), self.unseen)
        return ratings.write_sample(path, [translator.model for translator in self.translators], rows, size)

    def _require_unseen(self, flag: str) -> None:
        if not self.unseen.any():
            raise DragomanError(f"every pair of the corpus was trained on; {flag} needs some that were not")

    def _score(self, chosen: np.ndarray) -> Scores:
        first, *other = (list(compress(outputs, chosen)) for outputs in self.translations)
        references = [target for _, target in compress(self.pairs, chosen)]
        return score(first, references, self.translators[0].target_lang, *other)


def translate_pairs(
    first: Translator,
    other: Translator | None,
    pairs: Iterable[Pair],
    corpus: PathLike,
    progress: Callable[[float], None] = lambda _: None,
    **options: Any,
) -> Outputs:
    """`options` are those of `Translator.translate`."""
    languages = first.source_lang, first.target_lang
    if other and not all(map(closeness, languages, (other.source_lang, other.target_lang))):
        raise DragomanError(
            f"--compare needs a model from {' to '.join(languages)}, "
            f"and this one is from {other.source_lang} to {other.target_lang}"
        )
    whole = [pair for pair in pairs if all(pair)]
    if not whole:
        raise DragomanError(f"{corpus} holds no sentence with a translation; give a corpus of pairs")
    translators = [first, other] if other else [first]
    models = [file.parent.parent for file in files_read_by(*translators) if file.name == LEARNT]
    unseen = ~trained_on(whole, models)
    sources = [source for source, _ in whole]
    outputs: list[list[Translation]] = [[] for _ in translators]
    is_slow = any(pipeline_of(translator).backend.reads_context for translator in translators)
    size = BATCH_LINES_IN_CONTEXT if is_slow else len(sources)
    for start in range(0, len(sources), size):
        for translator, done in zip(translators, outputs, strict=True):
            done += translator.translate(sources[start : start + size], **options)
        progress(len(outputs[0]) / len(sources))
    return Outputs(translators, whole, outputs, unseen)
