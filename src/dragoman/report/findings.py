"""What the curves and the translations say, in plain words."""

import math
from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise
from statistics import fmean
from typing import Any, NamedTuple

from dragoman.config import Settings
from dragoman.report.validation import Example
from dragoman.text.words import WORD


class Finding(NamedTuple):
    title: str
    advice: str


def findings(records: Sequence[Mapping[str, Any]], examples: Sequence[Example], pairs: int) -> list[Finding]:
    found = [*_from_curves(records), *_from_translations(examples)]
    if pairs < 10_000:
        advice = f"With {pairs:,} pairs a model handles only sentences much like its own."
        found.append(Finding("A small corpus", advice))
    return found or [Finding("Nothing amiss", "The curves and the sample translations show none of the usual faults.")]


def is_still_learning(records: Sequence[Mapping[str, Any]]) -> bool:
    """Whether the run ended early in its passes over the corpus, and at its best."""
    if not (validations := _validations(records)):
        return False
    *before, last = validations
    lowest = min((record["valid_loss"] for record in before), default=math.inf)
    return bool(last["epoch"] < 10 and last["valid_loss"] < lowest)


def kept_validations(records: Sequence[Mapping[str, Any]]) -> list[Mapping[str, Any]]:
    """Those whose weights the model folder holds. A run that has not ended does not say."""
    return [record for record in _validations(records) if record["step"] in records[-1].get("kept_steps", [])]


def why_kept(records: Sequence[Mapping[str, Any]], settings: Settings) -> str:
    """Which weights the model folder holds, and why those."""
    if not (kept := kept_validations(records)):
        return ""
    steps = ", ".join(f"{record['step']:,}" for record in kept)
    if len(kept) > 1:
        return f"The model is the mean of the weights at steps {steps}, which did at least as well as any one step."
    if kept[0]["valid_loss"] == min(record["valid_loss"] for record in _validations(records)):
        return f"The model has the weights of step {steps}, where the validation loss was lowest."
    if settings.keep_by == "accuracy":
        return (
            f"The model has the weights of step {steps}, which guessed the most validation tokens right "
            f"({kept[0]['valid_accuracy']:.1%}). Its loss is not the lowest: after many passes a model grows sure of "
            "itself, which raises the loss even while its translations improve."
        )
    return f"The model has the weights of step {steps}, the best of those that this run still had."


def _validations(records: Sequence[Mapping[str, Any]]) -> list[Mapping[str, Any]]:
    return [record for record in records if "valid_loss" in record and "step" in record]


def _from_curves(records: Sequence[Mapping[str, Any]]) -> Iterator[Finding]:
    if len(validations := _validations(records)) < 2:
        return
    best, last = min(validations, key=lambda record: record["valid_loss"]), validations[-1]
    if last["valid_loss"] > 1.03 * best["valid_loss"] and last["train_loss"] < best.get("train_loss", math.inf):
        yield Finding(
            "Overfitting",
            f"After step {best['step']:,} the validation loss rose from {best['valid_loss']:.2f} to "
            f"{last['valid_loss']:.2f} while the training loss fell: the model was learning its sentences by heart. "
            "Add data, raise dropout, or train for less time.",
        )
    elif is_still_learning(records):
        yield Finding(
            "Too little training",
            f"The validation loss was still falling at the end, after {last['epoch']:.1f} passes over the corpus. "
            "A longer --time will give a better model.",
        )


def _from_translations(examples: Sequence[Example]) -> Iterator[Finding]:
    if not examples:
        return
    stutters = fmean(_stutters(example.output) and not _stutters(example.reference) for example in examples)
    if stutters > 0.05:
        advice = "A model does that when it loses its place in the source. More training or attention cures it."
        yield Finding("Repeated words", f"{stutters:.0%} of the translations say a word twice running. {advice}")
    length = sum(len(example.output) for example in examples) / sum(len(example.reference) for example in examples)
    if not 0.85 < length < 1.2:
        kind, effect = ("Short", "leave things out") if length < 1 else ("Long", "add things")
        yield Finding(
            f"{kind} translations", f"They are {length:.0%} of the references' length, so they likely {effect}."
        )
    if (repaired := fmean(example.repaired for example in examples)) > 0.1:
        yield Finding("Frequent repairs", f"{repaired:.0%} of the translations needed a repair. Longer training helps.")


def _stutters(text: str) -> bool:
    return any(first == second and len(first) > 1 for first, second in pairwise(WORD.findall(text.lower())))
