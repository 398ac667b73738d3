"""Whether a run has improved on its base."""

import math
import shutil
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace

from dragoman.bundle import CT2, WEIGHTS, Bundle, read_metrics, write_metrics
from dragoman.engines import open_engine
from dragoman.evaluation.sampling import MOST_SENTENCES, translate_sample
from dragoman.evaluation.scores import score
from dragoman.files import atomic_path
from dragoman.training.keeper import record_of_keeping
from dragoman.training.request import Request
from dragoman.training.tuning import open_copy
from dragoman.translator import TextTranslator

JUDGED_AT_ONCE = 100  # validation sentences


def judge(
    model: Bundle,
    valid: Sequence[tuple[str, str]],
    request: Request,
    most: int = MOST_SENTENCES,
    seconds: float = math.inf,
) -> dict[str, float]:
    """Its scores on a fair sample of the validation pairs: the same sample, given the same `most`."""
    began = time.monotonic()
    translator = TextTranslator([model], open_engine([model], None, request.device, request.threads))
    at_once = JUDGED_AT_ONCE // (5 if model.settings.is_published else 1)
    _, references, outputs = zip(*translate_sample(translator, valid, at_once, began + seconds, most), strict=True)
    scores = score(outputs, references, request.target_lang)
    return {"bleu": scores.bleu, "chrf": scores.chrf, "sentences": len(outputs), "seconds": time.monotonic() - began}


def keep_the_better(model: Bundle, before: Mapping[str, float], request: Request, say: Callable[[str], None]) -> Bundle:
    """A lower loss need not mean better translations, so the base has the last word in BLEU."""
    after = judge(model, model.valid_pairs(), request, int(before["sentences"]))
    say(f"Validation before: {describe(before)}. After: {describe(after)}.")
    if after["bleu"] >= before["bleu"] or (base := open_copy(model.folder)) is None:
        return model
    say("That is no gain, so the model keeps the base's weights. More pairs or a longer --time may help.")
    shutil.rmtree(model.folder / CT2, ignore_errors=True)
    with atomic_path(model.folder / WEIGHTS) as partial:
        shutil.copyfile(base.folder / WEIGHTS, partial)
    lengths = base.manifest.model_dump(include={"longest_source", "length_ratio"})
    replace(base, folder=model.folder, manifest=model.manifest.model_copy(update=lengths)).save()
    if (base.folder / CT2).exists():
        shutil.copytree(base.folder / CT2, base.folder / "copy", dirs_exist_ok=True).rename(model.folder / CT2)
    records = read_metrics(model.folder)[:-1]
    write_metrics(model.folder, [*records, record_of_keeping([0], records[0])])
    return Bundle.open(model.folder)


def describe(scores: Mapping[str, float]) -> str:
    return f"BLEU {scores['bleu']:.1f}, chrF {scores['chrf']:.1f} on {scores['sentences']:,} sentences"
