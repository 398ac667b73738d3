"""Whether a run has improved on its base."""

import math
import shutil
import time
from collections.abc import Mapping
from dataclasses import replace

from dragoman.backends.seq2seq import Seq2SeqBackend
from dragoman.bundle import WEIGHTS, Bundle, read_metrics, write_metrics
from dragoman.engines import open_engine
from dragoman.evaluation.sampling import MOST_SENTENCES, translate_sample
from dragoman.evaluation.scores import LEAST_BLEU, score
from dragoman.files import atomic_path, move, remove
from dragoman.training.packaging import add_fast_engine
from dragoman.training.request import Hardware
from dragoman.training.selection import record_of_selection
from dragoman.training.stages import Context, Prepared
from dragoman.translator import Pipeline

SCORING_SHARE = 0.03  # of --time, for scoring a base; and as much again for the result
SCORED_AT_ONCE = 100  # validation sentences


def score_base(base: Bundle, model: Bundle, seconds: float | None, context: Context) -> dict[str, float]:
    return score_sample(base, model, context.hardware, seconds=SCORING_SHARE * (seconds or math.inf))


def score_sample(
    translating: Bundle, model: Bundle, hardware: Hardware, most: int = MOST_SENTENCES, seconds: float = math.inf
) -> dict[str, float]:
    """On a fair sample of the validation pairs of `model`'s direction: the same sample, given the same `most`."""
    began = time.monotonic()
    translator = Pipeline(
        Seq2SeqBackend([translating], open_engine([translating], None, hardware.device, hardware.threads))
    )
    at_once = SCORED_AT_ONCE // (5 if translating.settings.is_published else 1)
    sample = translate_sample(translator, model.valid_pairs(), at_once, began + seconds, most)
    _, references, outputs = zip(*sample, strict=True)
    scores = score(outputs, references, model.direction.target)
    return {"bleu": scores.bleu, "chrf": scores.chrf, "sentences": len(outputs), "seconds": time.monotonic() - began}


def select_over_base(model: Bundle, prepared: Prepared, context: Context) -> Bundle:
    """A lower loss need not mean better translations, so the base has the last word in BLEU."""
    base, before = prepared.base, prepared.plan.before
    if not (base and before):
        return model
    add_fast_engine(model)
    after = score_sample(model, model, context.hardware, int(before["sentences"]))
    context.display.say(f"Validation before: {describe(before)}. After: {describe(after)}.")
    measure = "bleu" if before["bleu"] >= LEAST_BLEU else "chrf"
    if after[measure] >= before[measure]:
        return model
    context.display.say(
        "That is no gain, so the model keeps the base's weights. More pairs or a longer --time may help."
    )
    if model.fast_weights.exists():
        remove(model.fast_weights)
    with atomic_path(model.folder / WEIGHTS) as partial:
        shutil.copyfile(base.folder / WEIGHTS, partial)
    lengths = base.manifest.model_dump(include={"longest_source", "length_ratio"})
    replace(base, folder=model.folder, manifest=model.manifest.model_copy(update=lengths)).save()
    if base.fast_weights.exists():
        move(shutil.copytree(base.fast_weights, base.folder / "copy", dirs_exist_ok=True), model.fast_weights)
    records = read_metrics(model.folder)[:-1]
    write_metrics(model.folder, [*records, record_of_selection([0], records[0])])
    return Bundle.open(model.folder)


def describe(scores: Mapping[str, float]) -> str:
    return f"BLEU {scores['bleu']:.1f}, chrF {scores['chrf']:.1f} on {scores['sentences']:,} sentences"
