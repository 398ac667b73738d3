"""Sentences without translations, from which a model will make pairs."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, islice
from pathlib import Path

from dragoman.corpus import Pair, read_lines, source_key
from dragoman.corpus.cleaning import MAX_CHARACTERS
from dragoman.errors import DragomanError
from dragoman.text.orthography import learn_orthography
from dragoman.text.sentences import Splitter
from dragoman.text.words import LETTERS
from dragoman.training.corpus import ParallelText

MOST_TEXT = 30  # sentences to back-translate, for each real pair
_COLOUR = re.compile(r"\x1b\[[\d;:]*[mK]")  # as in the saved output of `grep --color`


def read_target_text(path: Path, part: ParallelText, encoding: str | None, notify: Callable[[str], None]) -> list[str]:
    """The sentences of `--back-translate`."""
    if not part.has_unseen_pairs:
        raise DragomanError(f"{part.pairs} pairs are too few to train the reverse model of --back-translate; give more")
    sentences = list(islice(new_sentences([path], part.reversed(), encoding), MOST_TEXT * part.pairs))
    if len(sentences) == MOST_TEXT * part.pairs:
        notify(f"Only the first {len(sentences):,} sentences of {path} are used.")
    if not sentences:
        raise DragomanError(f"{path} holds no sentence that the corpus lacks; give other text")
    if is_much_in_source_language(sentences, part.training_pairs(5000)):
        raise DragomanError(
            f"{path} holds much text in the source language, {part.languages[0]}; "
            f"--back-translate takes text in {part.languages[1]} alone"
        )
    return sentences


def new_sentences(paths: Sequence[Path], part: ParallelText, encoding: str | None) -> Iterator[str]:
    """In the part's source language, less those that would repeat a pair or give away a validation one."""
    seen = {hash(source_key(source)) for source, _ in chain(part.valid_pairs(), part.training_pairs())}
    for line in (_COLOUR.sub("", line) for path in paths for line in read_lines(path, encoding)):
        for start, end in Splitter(line, (), part.languages[0]).sentences():
            sentence = line[start:end]
            if len(sentence) <= MAX_CHARACTERS and LETTERS.search(sentence) and hash(source_key(sentence)) not in seen:
                seen.add(hash(source_key(sentence)))
                yield sentence


def is_much_in_source_language(sentences: Sequence[str], pairs: Iterable[Pair]) -> bool:
    source, target = learn_orthography(list(pairs))
    words = LETTERS.findall(" ".join(sentences[:2000]).lower())
    foreign = sum(word in source.forms and word not in target.forms for word in words)
    return foreign > len(words) / 20 + sum(word in target.forms and word not in source.forms for word in words) / 3
