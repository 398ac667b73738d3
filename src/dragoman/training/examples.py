"""From a corpus's pairs to the examples that a model learns from, and is validated on."""

import math
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, islice
from typing import TypeVar

from dragoman.bundle import Bundle
from dragoman.config import Settings
from dragoman.corpus import Pair
from dragoman.errors import DragomanError
from dragoman.languages import language_of
from dragoman.training.augmentation import DICTIONARY_PAIRS, Augmenter
from dragoman.training.corpus import ParallelText, TrainingCorpus
from dragoman.training.data import Encoded, EncodedPairs, encode
from dragoman.training.formality import formality_tagger

T = TypeVar("T")


def share_of_pairs(part: ParallelText, corpus: TrainingCorpus, settings: Settings) -> int:
    """How many of one direction's pairs are used, under `max_pairs`."""
    total = sum(direction.pairs for direction in corpus.directions)
    return math.ceil(part.pairs * min(settings.max_pairs or total, total) / total)


def training_examples(
    model: Bundle, pairs: Callable[[], Iterable[Pair]], count: int, dropped: Counter[str]
) -> Iterator[Encoded]:
    """The `count` pairs, in the model's direction, and those that augmentation makes of them."""
    tags_for = formality_tagger(model)
    yield from encode(pairs(), model.vocabulary, model.prompt, model.settings, dropped, tags_for)
    if model.settings.teach:
        sample = list(islice(pairs(), 0, None, count // DICTIONARY_PAIRS + 1))
        more = Augmenter(
            sample, model.source_orthography, model.target_orthography, language_of(model.direction.source)
        ).pairs_from(pairs(), count)
        yield from encode(more, model.vocabulary, model.prompt, model.settings, Counter(), tags_for)


def validation_examples(model: Bundle) -> EncodedPairs:
    """Of every direction. They are filtered as the training pairs were, unless that leaves none."""
    settings = model.settings
    for rules in (settings, settings.model_copy(update={"max_length": 1000, "drop_unknown": False})):
        parts = (encode(own.valid_pairs(), own.vocabulary, own.prompt, rules, Counter()) for own in model.each_way())
        if encoded := list(chain.from_iterable(parts)):
            return EncodedPairs.in_memory(even_sample(encoded, settings.valid_pairs))
    raise DragomanError("no validation pair has words on both sides; give others with --valid")


def even_sample(items: list[T], most: int) -> list[T]:
    return items if len(items) <= most else [items[index * len(items) // most] for index in range(most)]
