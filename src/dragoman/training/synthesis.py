"""Pairs that a model writes: a teacher's translations of the sources, and sources made up for plain target text.

Made-up sources carry a tag, and the real pairs are repeated by the square root of how far they are outnumbered. A
translation that needed a repair is left out.
"""

import math
import shutil
import zlib
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain, islice
from pathlib import Path

from dragoman.backends.seq2seq.style import straighten
from dragoman.bundle import TRAINING, WEIGHTS, Bundle
from dragoman.corpus import Pair, clean
from dragoman.directions import describe_directions, each_direction
from dragoman.errors import DragomanError
from dragoman.files import atomic_path
from dragoman.tokenizers import START
from dragoman.training.chunks import translate_in_chunks
from dragoman.training.corpus import ParallelText, TrainingCorpus, checksums, require_pairs
from dragoman.training.data import Encoded, EncodedPairs
from dragoman.training.examples import share_of_pairs, training_examples
from dragoman.training.folder import DISTILLED, INITIAL, WAITING
from dragoman.training.plain_text import is_much_in_source_language, new_sentences
from dragoman.training.request import Reuse, Teacher, TrainingRequest
from dragoman.training.stages import Context, Prepared

# Shares of --time: to fit the back-translator; at most, for it to translate; at most, for a teacher to.
REVERSE_SHARE, BACK_SHARE, TEACHER_SHARE = 0.3, 0.15, 0.4
BACK_BEAM, TEACHER_BEAM = 1, 2
MOST_A_SECOND, MOST_SENTENCES = 1000, 5_000_000  # of plain text for a teacher: reading more would waste time, or memory


def synthesise(
    prepared: Prepared, corpus: TrainingCorpus, back_translator: Bundle | None, reuse: Reuse, context: Context
) -> Prepared:
    """The same run, with synthetic pairs among its own or in their place."""
    model, seconds = prepared.model, prepared.plan.seconds or math.inf
    waiting = model.folder / TRAINING / WAITING
    back_translated = []
    if back_translator:
        asked = back_translator.for_pair(*corpus.parts[0].languages[::-1])
        back_translated = _back_translate(asked, prepared.target_text, BACK_SHARE * seconds, waiting, context)
        if corpus.both_ways:  # It was this very model, which now learns on.
            with atomic_path(model.folder / TRAINING / INITIAL) as partial:
                shutil.copyfile(back_translator.folder / WEIGHTS, partial)

    def real_examples(number: int, part: ParallelText) -> Iterator[Encoded]:
        pairs = list(part.training_pairs(share_of_pairs(part, corpus, model.settings)))
        if reuse.teacher and number < len(corpus.parts):
            share, stem = TEACHER_SHARE * seconds / len(corpus.parts), waiting / f"teacher{number or ''}"
            pairs = _distil(reuse.teacher.for_pair(*part.languages), pairs, share, stem, context)
        pairs *= repeats(len(pairs), len(back_translated)) if number == 0 else 1
        return training_examples(model.for_pair(*part.languages), lambda: pairs, len(pairs), Counter())

    real = chain.from_iterable(real_examples(*numbered) for numbered in enumerate(corpus.directions))
    # A back-translated source opens with START, as no other does, so the model can tell which to trust less.
    made_up = training_examples(model, lambda: back_translated, len(back_translated), Counter())
    EncodedPairs.write(chain(real, (([START, *source], target) for source, target in made_up)), model.folder / TRAINING)
    return replace(prepared, needs_synthesis=False, target_text=[])


def with_distilled_text(
    corpus: TrainingCorpus, request: TrainingRequest, seconds: float, context: Context
) -> TrainingCorpus:
    """The teacher's translations of the plain text, as more pairs. The vocabulary and the recipe wait for them."""
    teacher, names = request.reuse.teacher, " and ".join(map(str, corpus.source_texts))
    assert teacher is not None
    (folder := request.output.folder / TRAINING / DISTILLED).mkdir(exist_ok=True)
    parts, seconds = [], seconds / len(corpus.parts)
    for part in corpus.parts:
        most = int(min(MOST_SENTENCES, MOST_A_SECOND * seconds + 1))
        text = list(islice(new_sentences(corpus.source_texts, part, request.corpus.encoding), most))
        if part.pairs and is_much_in_source_language(text, part.reversed().training_pairs(5000)):
            raise DragomanError(
                f"{names} holds much text in the target language, {part.languages[1]}; "
                f"a --teacher takes text in {part.languages[0]}, and --back-translate the other"
            )
        # The chunks of another text or another teacher, which a stopped run has left, must not be taken for these.
        key = zlib.crc32(repr((corpus.fingerprint, checksums(request.reuse), part.languages)).encode())
        asked = teacher.for_pair(*part.languages)
        translated = translate_in_chunks(asked, text, TEACHER_BEAM, seconds, folder / f"{key:08x}", context)
        context.display.say(f"The teacher made {len(translated):,} pairs of {len(text):,} sentences of {names}.")
        parts.append(part.with_more((Pair(*pair) for pair in translated), corpus.dropped))
        require_pairs(parts[-1], corpus.source_texts, corpus.dropped, context.display.say)
    return replace(corpus, parts=parts)


def check_teacher(teacher: Teacher, corpus: TrainingCorpus) -> None:
    if not isinstance(teacher, Bundle):  # A language model takes any direction.
        return
    offered = teacher.manifest.directions
    for source, target in (part.languages for part in corpus.parts):
        if not any(each_direction(offered, source, target)):
            raise DragomanError(
                f"the --teacher translates {describe_directions(offered)}; give one from {source} to {target}"
            )


def repeats(pairs: int, made_up: int) -> int:
    """How often an epoch holds each real pair, so that the made-up ones do not drown them."""
    return max(1, round(math.sqrt(made_up / pairs)))


def _distil(teacher: Teacher, pairs: list[Pair], seconds: float, stem: Path, context: Context) -> list[Pair]:
    """The teacher's translations in place of the corpus's own, as far as the time lets it get."""
    sources = list(dict.fromkeys(source for source, _ in pairs))
    translated = dict(translate_in_chunks(teacher, sources, TEACHER_BEAM, seconds, stem, context))
    context.display.say(f"The teacher translated {len(translated):,} of the {len(sources):,} sources.")
    return [Pair(source, translated.get(source, target)) for source, target in pairs]


def _back_translate(model: Bundle, text: list[str], seconds: float, folder: Path, context: Context) -> list[Pair]:
    translated = translate_in_chunks(model, text, BACK_BEAM, seconds, folder / "reverse", context)
    pairs = list(clean((Pair(straighten(source), target) for target, source in translated), Counter()))
    context.display.say(f"Back-translation made {len(pairs):,} pairs of the {len(text):,} sentences.")
    if len(pairs) < len(text) / 2:
        slow = "the time ran out, or the reverse model is too weak and its translations needed repairs"
        context.display.say(f"warning: most of the text went unused: {slow}; a longer run would use more.")
    return pairs
