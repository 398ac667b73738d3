"""A model that lacks only its weights: the vocabulary and the word lists of a corpus, and its directions."""

import math
from collections.abc import Sequence
from pathlib import Path

from dragoman.backends.seq2seq.slots import TAUGHT_SLOTS
from dragoman.bundle import Bundle, Manifest
from dragoman.config import Settings
from dragoman.corpus import Pair
from dragoman.directions import FORMALITY_TAGS, Direction, DirectionSet
from dragoman.errors import DragomanError
from dragoman.text.orthography import Orthography, learn_orthography, merge_orthography
from dragoman.tokenizers import Vocabulary
from dragoman.tokenizers.growth import grow
from dragoman.training import tuning
from dragoman.training.corpus import TrainingCorpus
from dragoman.training.examples import even_sample
from dragoman.training.formality import usual_formality
from dragoman.training.recipe import vocabulary_size

SAMPLE_BYTES = 20_000_000  # of text, for counting words
WORD_LIST_BYTES = 100_000_000  # more where the counts decide which words exist
SUBWORD_BYTES = 4_000_000  # of text, for learning subwords; more changes only the rarest pieces


def new_model(
    corpus: TrainingCorpus, target_text: list[str], settings: Settings, base: Bundle | None, folder: Path, threads: int
) -> Bundle:
    """What its manifest says of counts and lengths is still to be filled in."""
    text_bytes = sum(part.text_bytes for part in corpus.parts)
    sample_bytes = WORD_LIST_BYTES if settings.tokenizer == "words" else SAMPLE_BYTES
    samples = [list(part.training_pairs(math.ceil(part.pairs * sample_bytes / text_bytes))) for part in corpus.parts]
    sample = [pair for own in samples for pair in own]
    directions = _directions([part.languages for part in corpus.directions], settings, base)
    usual = [usual_formality(part, settings, base) for part in corpus.directions]
    if base:
        vocabulary = _grown_vocabulary(base, sample, corpus)
    else:
        every = 1 if settings.tokenizer == "words" else min(text_bytes, SAMPLE_BYTES) // SUBWORD_BYTES + 1
        known = sample[::every] + [("", sentence) for sentence in even_sample(target_text, SUBWORD_BYTES // 200)]
        tags = sorted({direction.source_prefix for direction in directions} - {""})
        tags += FORMALITY_TAGS.values() if any(usual) else ()
        vocabulary = Vocabulary.learn(known, corpus.parts[0].languages, settings, TAUGHT_SLOTS, threads, tags)

    orthography = [_orthography(own, part.languages, base) for own, part in zip(samples, corpus.parts, strict=True)]
    by_language = {part.languages[1]: own[1] for part, own in zip(corpus.parts, orthography, strict=True)}
    by_language = {directions[0].source: orthography[0][0], **by_language} if len(directions) > 1 else {}
    offered = list(map(DirectionSet.of, directions, usual))
    manifest = Manifest(directions=offered, pairs=0, longest_source=0, length_ratio=1, settings=settings)
    return Bundle(folder, manifest, vocabulary, *orthography[0], directions[0], orthographies=by_language)


def _directions(languages: list[tuple[str, str]], settings: Settings, base: Bundle | None) -> list[Direction]:
    if base:
        return tuning.directions_from(base, languages)
    if settings.is_published:
        raise DragomanError(
            f"tokenizer={settings.tokenizer} comes only with a published --base; choose bpe, unigram or words"
        )
    if len(languages) == 1:
        return [Direction(*languages[0])]
    if settings.tokenizer == "words":
        raise DragomanError("a model of several directions needs one vocabulary for all; set tokenizer=bpe")
    if settings.architecture == "ssru":
        raise DragomanError("Firefox's format holds one direction; train a model for each, with no --both-ways")
    # A tag before each source names the language that is wanted (Johnson et al. 2017).
    return [Direction(source, target, f"<2{target}>") for source, target in languages]


def _grown_vocabulary(base: Bundle, sample: list[Pair], corpus: TrainingCorpus) -> Vocabulary:
    first = corpus.parts[0]
    changed = tuning.changed_languages(first.languages, base)
    # The letters that the base writes as its unknown token stay so: a row of their own would have to learn anew.
    asked = [base] * (not changed[1]) if any(changed) else [base.nearest_to(*part.languages) for part in corpus.parts]
    spelt = {ord(letter): near for own in asked for letter, near in own.lacking_letters.items()}
    known = [Pair(*(text.translate(spelt) for text in pair)) for pair in sample] if spelt else sample
    return grow(base.vocabulary, known, first.languages, changed, vocabulary_size(first.pairs, first.text_bytes) // 2)


def _orthography(
    sample: Sequence[Pair], languages: tuple[str, str], base: Bundle | None
) -> tuple[Orthography, Orthography]:
    source, target = learn_orthography(sample)
    if base is None:
        return source, target
    base = base.nearest_to(*languages)
    new_source, new_target = tuning.changed_languages(languages, base)
    return (
        source if new_source else merge_orthography(base.source_orthography, source),
        target if new_target else merge_orthography(base.target_orthography, target),
    )
