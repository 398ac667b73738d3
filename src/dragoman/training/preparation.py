"""The first stage: from a corpus to a recipe, a model without weights, and the examples that it will learn from."""

import json
import math
import shutil
import time
from collections import Counter
from collections.abc import Collection, Iterator, Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from dragoman.backends import Backend
from dragoman.bundle import TRAINING, VALID, WEIGHTS, Bundle
from dragoman.config import Settings
from dragoman.errors import DragomanError
from dragoman.training import comparison, recipe, synthesis, tuning
from dragoman.training.corpus import TrainingCorpus, checksums
from dragoman.training.data import Encoded, EncodedPairs
from dragoman.training.display import duration
from dragoman.training.examples import even_sample, share_of_pairs, training_examples
from dragoman.training.folder import INITIAL
from dragoman.training.machine import Machine
from dragoman.training.new_model import new_model
from dragoman.training.plain_text import read_target_text
from dragoman.training.request import RecipeOptions, Reuse, TrainingRequest
from dragoman.training.stages import Context, Plan, Prepared

MOST_VALID = 5000  # pairs that the folder keeps for each direction


def prepare(corpus: TrainingCorpus, request: TrainingRequest, context: Context, folder: Path) -> Prepared:
    options, reuse, text, share = request.recipe, request.reuse, [], 1.0
    if reuse.teacher:
        synthesis.check_teacher(reuse.teacher, corpus)
        # A student grows surer than any human's translation warrants, and its loss on those rises as it gets better.
        options = replace(options, choices={"keep_by": "accuracy", **options.choices})
        share -= synthesis.TEACHER_SHARE / 2
    if reuse.back_translate:
        if corpus.source_texts:
            raise DragomanError(f"{corpus.source_texts[0]} is plain text, and so is --back-translate; give only one")
        text = read_target_text(reuse.back_translate, corpus.parts[0], request.corpus.encoding, context.display.say)
        share -= synthesis.REVERSE_SHARE * (not corpus.both_ways) + synthesis.BACK_SHARE / 2
    if corpus.source_texts:
        options = options if options.has_length else replace(options, seconds=recipe.LONGEST_DEFAULT)
        seconds = options.seconds or math.inf
        corpus = synthesis.with_distilled_text(corpus, request, synthesis.TEACHER_SHARE * seconds, context)
        share = max(0.1, 1 - (time.monotonic() - request.started) / seconds)
    prepared = _prepare(corpus, text, options, reuse, share, context, folder)
    if prepared.plan.seconds and not request.recipe.seconds:
        length = duration(prepared.plan.seconds)
        context.display.say(f"No length was given, so it trains for {length}. --time, --steps or --epochs sets one.")
    return replace(
        prepared,
        plan=replace(prepared.plan, samples=list(request.output.samples)),
        needs_synthesis=bool(text or (reuse.teacher and not corpus.source_texts)),
        target_text=text,
    )


def prepare_back_translator(prepared: Prepared, corpus: TrainingCorpus, context: Context, folder: Path) -> Prepared:
    """A model of the real pairs, the other way round. A model of both ways is its own, early in its training."""
    model, seconds = prepared.model, prepared.plan.seconds and synthesis.REVERSE_SHARE * prepared.plan.seconds
    steps = model.settings.steps and max(1, model.settings.steps // 2)
    if not corpus.both_ways:
        context.display.say(f"First a reverse model, from {model.direction.target} to {model.direction.source}.")
        length = {} if seconds else {"steps": steps, "epochs": model.settings.epochs}
        reverse = replace(corpus, parts=[corpus.parts[0].reversed()], dropped=Counter())
        return _prepare(reverse, [], RecipeOptions(length, seconds, prepared.plan.seed), Reuse(), 1, context, folder)
    context.display.say("First it learns the real pairs; then it back-translates, and learns on.")
    manifest = model.manifest.model_copy(update={"settings": model.settings.model_copy(update={"steps": steps})})
    (early := replace(model, folder=folder, manifest=manifest)).save()
    for name in (VALID, *EncodedPairs.FILES):
        shutil.copyfile(model.folder / TRAINING / name, folder / TRAINING / name)
    if prepared.base:
        shutil.copyfile(prepared.base.folder / WEIGHTS, folder / TRAINING / INITIAL)
    return Prepared(early, replace(prepared.plan, seconds=seconds, processes=1, samples=[], before=None))


def _prepare(
    corpus: TrainingCorpus,
    text: list[str],
    options: RecipeOptions,
    reuse: Reuse,
    share: float,
    context: Context,
    folder: Path,
) -> Prepared:
    """`text` will be back-translated. `share` is the part of the time that is for fitting this model."""
    machine = Machine.probe(context.group, context.cores, is_timed=bool(options.seconds or not options.has_length))
    settings, seconds = _choose_recipe(corpus, text, options, reuse.base, machine, share)
    model = new_model(corpus, text, settings, reuse.base, folder, context.cores)
    dropped = Counter(corpus.dropped)
    model = _with_examples(model, corpus, reuse, dropped)
    model.save()
    valid = {part.languages: even_sample(part.valid_pairs(), MOST_VALID) for part in corpus.directions}
    model.save_valid_pairs(valid)
    corpus.save_hashes(folder, text)
    base = reuse.base and tuning.copy_base(reuse.base, model)
    before = comparison.score_base(base, model, seconds, context) if base else None

    say = context.display.say
    say(f"Corpus: {model.manifest.pairs:,} pairs to train on, and {sum(map(len, valid.values())):,} for validation.")
    if dropped:
        say(f"Dropped: {_describe(dropped)}.")
    for way in (way for way in model.each_way() if way.usual_formality):
        say(f"It learns --formality for {way.direction.target}. Without that, a document is {way.usual_formality}.")
    if model.manifest.credit:
        say(f"Built on {model.manifest.credit}.")
    if before:
        say(f"The base, on validation: {comparison.describe(before)}.")
    chosen = recipe.worth_showing(settings, options.choices)
    say("Settings: " + " ".join(f"{key}={json.dumps(value).strip(chr(34))}" for key, value in chosen.items()))
    seed = 1 if options.seed is None else options.seed
    plan = Plan(
        corpus.fingerprint, corpus.pairs_read, seed, context.group.size, seconds, [], checksums(reuse), 0, before
    )
    return Prepared(model, plan, base)


def _choose_recipe(
    corpus: TrainingCorpus, text: list[str], options: RecipeOptions, base: Bundle | None, machine: Machine, share: float
) -> tuple[Settings, float | None]:
    """For the corpus as it will be once the text has been back-translated."""
    choices, limit, first = options.choices, None, corpus.parts[0]
    more = synthesis.repeats(first.pairs, len(text)) - 1
    pairs = sum(part.pairs for part in corpus.directions) + more * first.pairs + len(text)
    text_bytes = sum(part.text_bytes for part in corpus.directions) + more * first.text_bytes
    text_bytes += 2 * len("".join(text).encode())
    if base:
        transfer = any(tuning.changed_languages(first.languages, base))
        limit = recipe.FineTuningRate.of(base.settings, transfer, first.pairs + len(text))
        if base.settings.is_published:
            choices = recipe.for_published(base.settings, transfer, choices)
        choices = tuning.with_shape_of(base.settings, choices)
    elif choices.get("rank"):
        raise DragomanError("the setting rank has no effect without --base")
    if corpus.both_ways:  # Turning the pairs round brings no new word.
        choices = {"vocab_size": recipe.vocabulary_size(pairs // 2, text_bytes // 2), **choices}
    variations = _possible_variations(choices, len(corpus.directions), bool(text), base)
    return recipe.choose(choices, options.seconds, pairs, text_bytes, machine, share, limit, variations)


def _possible_variations(
    choices: Mapping[str, Any], directions: int, back_translates: bool, base: Bundle | None
) -> Collection[str]:
    """Joining or reversing pairs would misplace their tags. Refuses the user's choice of one that is not possible."""
    possible: Collection[str] = recipe.VARIATIONS
    if back_translates or (base and any(base.direction[2:])):
        possible, obstacle = (), "--back-translate" if back_translates else "a base of several directions"
    elif directions > 1:
        possible, obstacle = ("word_substitution",), "a model of several directions"
    for key in recipe.VARIATIONS:
        if choices.get(key) and key not in possible:
            raise DragomanError(f"the setting {key} does not work with {obstacle}; leave it out")
    return possible


def _with_examples(model: Bundle, corpus: TrainingCorpus, reuse: Reuse, dropped: Counter[str]) -> Bundle:
    """Writes them into its folder, and notes their lengths in its manifest. `dropped` counts what the filters drop."""
    counts = [share_of_pairs(part, corpus, model.settings) for part in corpus.directions]
    filtered: Counter[str] = Counter()
    tokens = np.zeros((len(counts), 2), int)  # of each direction's sources and targets

    def examples() -> Iterator[Encoded]:
        for asked, part, count, total in zip(model.each_way(), corpus.directions, counts, tokens, strict=True):
            sources = targets = 0
            for source, target in training_examples(asked, partial(part.training_pairs, count), count, filtered):
                opening = len(asked.prompt.source)
                sources += len(source) - opening - (source[opening] in asked.formality_tags.values())
                targets += len(target) - len(asked.prompt.target)
                yield source, target
            total += sources, targets

    EncodedPairs.write(examples(), model.folder / TRAINING)
    dropped += filtered
    if filtered.total() == sum(counts) or not tokens.all():
        raise DragomanError(f"no pair is left to train on ({_describe(dropped)}); loosen those settings")

    lengths = EncodedPairs.open(model.folder / TRAINING).lengths[:, 0] - len(model.prompt.source)
    longest = min(int(lengths.max()), int(1.3 * np.quantile(lengths, 0.998)))
    if reuse.base:  # A little training teaches new words sooner than it teaches the longest sentences.
        longest = max(reuse.base.manifest.longest_source, int(np.quantile(lengths, 0.85)))
    ratios = [round(float(targets / sources), 3) for sources, targets in tokens]
    credits = [other.manifest.credit for other in (reuse.base, reuse.teacher) if isinstance(other, Bundle)]
    credits += reuse.teacher.credits if isinstance(reuse.teacher, Backend) else ()
    facts = {
        "directions": [
            group.model_copy(update={"length_ratio": ratio if len(ratios) > 1 else None})
            for group, ratio in zip(model.manifest.directions, ratios, strict=True)
        ],
        "pairs": sum(counts) - filtered.total(),
        "longest_source": max(20, longest),
        "length_ratio": ratios[0],
        "credit": "; ".join(dict.fromkeys(filter(None, credits))),
    }
    return replace(model, manifest=model.manifest.model_copy(update=facts))


def _describe(dropped: Counter[str]) -> str:
    return ", ".join(f"{count:,} {reason}" for reason, count in dropped.most_common())
