"""Starting from a model that exists: `--base`. A copy of it waits inside the run's folder until the run is judged."""

import json
import math
import shutil
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, cast

import torch
from safetensors.torch import save
from torch import Tensor

from dragoman import models
from dragoman.bundle import CT2, METRICS, TRAINING, WEIGHTS, Bundle
from dragoman.config import Settings
from dragoman.engines import open_engine
from dragoman.engines.torch_engine import load_network
from dragoman.errors import DragomanError
from dragoman.evaluation.scores import score
from dragoman.files import write_bytes
from dragoman.interop import ct2
from dragoman.languages import closeness
from dragoman.models.transformer import Transformer
from dragoman.tokenizers import Vocabulary
from dragoman.training.request import Request
from dragoman.translator import TextTranslator

BASE = "base"  # inside TRAINING
MOST_JUDGED, JUDGED_AT_ONCE = 1000, 100  # validation sentences

# The weights fit only these settings.
FIXED = """tokenizer vocab_size lowercase word_split architecture width encoder_layers decoder_layers heads feed_forward
activation gated norm final_norm positions bias tie_embeddings cell bidirectional attention reverse_source
embedding_relu"""
INHERITED = "teach optimizer beam length_penalty max_output"  # unless the user says otherwise


def changed_languages(request: Request, base: Bundle) -> tuple[bool, bool]:
    """Whether the source, and the target, is another than the base's. Either makes the run transfer learning."""
    old = base.manifest
    return not closeness(old.source_lang, request.source_lang), not closeness(old.target_lang, request.target_lang)


def with_shape_of(base: Settings, choices: Mapping[str, Any]) -> dict[str, Any]:
    for key in FIXED.split():
        if choices.get(key, getattr(base, key)) != getattr(base, key):
            raise DragomanError(
                f"--base keeps its shape, and its {key} is {getattr(base, key)}, not {choices[key]}; "
                "leave that setting or preset out"
            )
    return {key: getattr(base, key) for key in f"{FIXED} {INHERITED}".split()} | dict(choices)


def copy_base(base: Bundle, vocabulary: Vocabulary, out: Path) -> None:
    """The base as the run starts from it, with a row for each new piece."""
    copy = replace(base, folder=out / TRAINING / BASE, vocabulary=vocabulary)
    copy.folder.mkdir()
    copy.save()
    weights = models.get_weights(load_network(base))
    for name, weight in weights.items():
        if name.startswith(("source_embedding", "target_embedding", "output")):
            pieces = (vocabulary.source if name.startswith("source") else vocabulary.target).pieces
            weights[name] = _with_new_rows(weight, pieces)
    write_bytes(copy.folder / WEIGHTS, save(weights))
    if ct2.can_convert(copy.settings):
        ct2.convert(cast(Transformer, load_network(copy)), copy, copy.folder / CT2)


def open_copy(out: Path) -> Bundle | None:
    return Bundle.open(out / TRAINING / BASE) if (out / TRAINING / BASE).is_dir() else None


def judge(
    model: Bundle,
    valid: Sequence[tuple[str, str]],
    request: Request,
    most: int = MOST_JUDGED,
    seconds: float = math.inf,
) -> dict[str, float]:
    """Its scores on a fair sample of the validation pairs: the same sample, given the same `most`."""
    began = time.monotonic()
    translator = TextTranslator([model], open_engine([model], None, request.device, request.threads))
    rounds = math.ceil(len(valid) / JUDGED_AT_ONCE)
    pairs = [pair for start in range(rounds) for pair in valid[start::rounds]][:most]
    outputs: list[str] = []
    while len(outputs) < len(pairs) and (not outputs or time.monotonic() - began < seconds):
        outputs += translator.translate(source for source, _ in pairs[len(outputs) :][:JUDGED_AT_ONCE])
    scores = score(outputs, [target for _, target in pairs[: len(outputs)]], request.target_lang)
    return {"bleu": scores.bleu, "chrf": scores.chrf, "sentences": len(outputs), "seconds": time.monotonic() - began}


def keep_the_better(model: Bundle, before: Mapping[str, float], request: Request, say: Callable[[str], None]) -> Bundle:
    """A lower loss need not mean better translations, so the base has the last word in BLEU."""
    after = judge(model, model.valid_pairs(), request, int(before["sentences"]))
    say(f"Validation before: {describe(before)}. After: {describe(after)}.")
    if after["bleu"] >= before["bleu"] or (base := open_copy(model.folder)) is None:
        return model
    say("That is no gain, so the model keeps the base's weights. More pairs or a longer --time may help.")
    shutil.rmtree(model.folder / CT2, ignore_errors=True)
    write_bytes(model.folder / WEIGHTS, (base.folder / WEIGHTS).read_bytes())
    lengths = base.manifest.model_dump(include={"longest_source", "length_ratio"})
    replace(base, folder=model.folder, manifest=model.manifest.model_copy(update=lengths)).save()
    if (base.folder / CT2).exists():
        (base.folder / CT2).rename(model.folder / CT2)
    first, *later, _ = map(json.loads, (model.folder / METRICS).read_bytes().splitlines())
    kept = {"kept_steps": [0], "valid_loss": first["valid_loss"], "valid_accuracy": first["valid_accuracy"]}
    write_bytes(model.folder / METRICS, "".join(f"{json.dumps(line)}\n" for line in (first, *later, kept)).encode())
    return Bundle.open(model.folder)


def describe(scores: Mapping[str, float]) -> str:
    return f"BLEU {scores['bleu']:.1f}, chrF {scores['chrf']:.1f} on {scores['sentences']:,} sentences"


def _with_new_rows(weight: Tensor, pieces: Sequence[str]) -> Tensor:
    """A new piece starts as the mean of the old pieces that spell it, or else as the mean of them all."""
    old = {piece: index for index, piece in enumerate(pieces[: len(weight)])}
    rows, mean = [weight], weight.mean(0, keepdim=True)
    for rest in pieces[len(weight) :]:
        parts = []
        while rest:
            length = next((n for n in range(len(rest), 0, -1) if rest[:n] in old), 0)
            parts += [old[rest[:length]]] if length else []
            rest = rest[length or 1 :]
        rows.append(weight[parts].mean(0, keepdim=True) if parts else mean)
    return torch.cat(rows)
