"""From a surveyed corpus to a model folder that lacks only its weights."""

import json
import math
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import chain
from pathlib import Path
from typing import TypeVar

import numpy as np

from dragoman.bundle import TRAINING, VALID, Bundle, Manifest
from dragoman.config import Settings
from dragoman.corpus import Pair
from dragoman.directions import Direction, DirectionSet
from dragoman.errors import DragomanError
from dragoman.files import write_bytes
from dragoman.text.habits import learn_habits, merge_habits
from dragoman.text.spans import TAUGHT_SLOTS
from dragoman.tokenizers import START, Vocabulary
from dragoman.tokenizers.growth import grow
from dragoman.training import tuning
from dragoman.training.data import Encoded, Pairs, encode
from dragoman.training.recipe import vocabulary_size
from dragoman.training.request import Request
from dragoman.training.survey import Survey
from dragoman.training.synthesis import repeats
from dragoman.training.teaching import Lessons

T = TypeVar("T")

SAMPLE_BYTES = 20_000_000  # of text, for counting words
WORD_LIST_BYTES = 100_000_000  # more where the counts decide which words exist
SUBWORD_BYTES = 4_000_000  # of text, for learning subwords; more changes only the rarest pieces


def prepare(
    request: Request, corpus: Survey, text: list[str], settings: Settings, folder: Path, dropped: Counter[str]
) -> Manifest:
    """`text` is more of the target language. Counts what the tokenizer's filters drop in `dropped`."""
    sample_bytes = WORD_LIST_BYTES if settings.tokenizer == "words" else SAMPLE_BYTES
    sample = list(corpus.training_pairs(math.ceil(corpus.pairs * sample_bytes / corpus.text_bytes)))
    habits = learn_habits(sample)
    every = 1 if settings.tokenizer == "words" else min(corpus.text_bytes, SAMPLE_BYTES) // SUBWORD_BYTES + 1
    languages, base = (request.source_lang, request.target_lang), request.base
    if base is None:
        if settings.is_published:
            raise DragomanError(
                f"tokenizer={settings.tokenizer} comes only with a published --base; choose bpe, unigram or words"
            )
        known = sample[::every] + [("", sentence) for sentence in _thin(text, SUBWORD_BYTES // 200)]
        vocabulary = Vocabulary.learn(known, languages, settings, TAUGHT_SLOTS, request.threads)
    else:
        changed = tuning.changed_languages(request, base)
        # The letters that the base writes as its unknown token stay so: a row of their own would have to learn anew.
        spelt = {ord(letter): near for letter, near in ({} if changed[1] else base.lacking_letters).items()}
        known = [Pair(*(text.translate(spelt) for text in pair)) for pair in sample] if spelt else [*sample]
        vocabulary = grow(
            base.vocabulary, known, languages, changed, vocabulary_size(corpus.pairs, corpus.text_bytes) // 2
        )
        tuning.copy_base(base, vocabulary, folder)
        habits = (
            habits[0] if changed[0] else merge_habits(base.source_habits, habits[0]),
            habits[1] if changed[1] else merge_habits(base.target_habits, habits[1]),
        )

    direction = tuning.direction_from(base, *languages) if base else Direction(*languages)
    prompt = vocabulary.prompt(direction.source_prefix, direction.target_tag)
    count = min(corpus.pairs, settings.max_pairs or corpus.pairs)
    filtered: Counter[str] = Counter()
    encoded = encode(corpus.training_pairs(count), vocabulary, prompt, settings, filtered)
    if settings.teach and not (text or request.teacher):  # else `replace_pairs` will draw them from the final pairs
        lessons = Lessons(sample, *habits).drawn_from(corpus.training_pairs(count), count)
        encoded = chain(encoded, encode(lessons, vocabulary, prompt, settings, Counter()))
    Pairs.write(encoded, folder / TRAINING)
    dropped += filtered
    if filtered.total() == count:
        raise DragomanError(f"no pair is left to train on ({describe(dropped)}); loosen those settings")

    lengths = Pairs.open(folder / TRAINING).lengths - [len(prompt.source), len(prompt.target)]
    longest = min(int(lengths[:, 0].max()), int(1.3 * np.quantile(lengths[:, 0], 0.998)))
    if base:  # A little training teaches new words sooner than it teaches the longest sentences.
        longest = max(base.manifest.longest_source, int(np.quantile(lengths[:, 0], 0.85)))
    credits = (model.manifest.credit for model in (base, request.teacher) if model)
    manifest = Manifest(
        directions=[DirectionSet.of(direction)],
        pairs=count - filtered.total(),
        longest_source=max(20, longest),
        length_ratio=round(lengths[:, 1].sum() / lengths[:, 0].sum(), 3),
        credit="; ".join(dict.fromkeys(filter(None, credits))),
        settings=settings,
    )
    write_bytes(folder / TRAINING / VALID, json.dumps(_thin(corpus.valid, 5000), ensure_ascii=False).encode())
    Bundle(folder, manifest, vocabulary, *habits, direction).save()
    return manifest


def replace_pairs(bundle: Bundle, pairs: Sequence[Pair], back_translated: Sequence[Pair]) -> None:
    """A back-translated source opens with START, as no other does, so the model can tell which to trust less."""
    lessons = Lessons(pairs, bundle.source_habits, bundle.target_habits)

    def encoded(part: Sequence[Pair]) -> Iterator[Encoded]:
        taught = chain(part, lessons.drawn_from(part, len(part)) if bundle.settings.teach else ())
        return encode(taught, bundle.vocabulary, bundle.prompt, bundle.settings, Counter())

    tagged = (([START, *source], target) for source, target in encoded(back_translated))
    real = [*pairs] * repeats(len(pairs), len(back_translated))
    Pairs.write(chain(encoded(real), tagged), bundle.folder / TRAINING)


def validation_pairs(bundle: Bundle) -> Pairs:
    """Filtered as the training pairs were, unless that leaves none."""
    valid, settings = bundle.valid_pairs(), bundle.settings
    for rules in (settings, settings.model_copy(update={"max_length": 1000, "drop_unknown": False})):
        if encoded := list(encode(valid, bundle.vocabulary, bundle.prompt, rules, Counter())):
            return Pairs.in_memory(_thin(encoded, settings.valid_pairs))
    raise DragomanError("no validation pair has words on both sides; give others with --valid")


def describe(dropped: Counter[str]) -> str:
    return ", ".join(f"{count:,} {reason}" for reason, count in dropped.most_common())


def _thin(items: list[T], most: int) -> list[T]:
    return items if len(items) <= most else [items[index * len(items) // most] for index in range(most)]
