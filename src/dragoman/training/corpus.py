"""The one pass over the user's corpora: read, clean, count, and set validation pairs aside."""

import hashlib
import tempfile
import zlib
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain, compress, islice
from pathlib import Path
from typing import Any, Self

import numpy as np

from dragoman.backends import Backend
from dragoman.backends.seq2seq.style import straighten
from dragoman.bundle import WEIGHTS, Bundle
from dragoman.corpus import Pair, clean, read_pairs, source_key
from dragoman.corpus.contents import corpora_by_target, is_plain_text
from dragoman.errors import DragomanError
from dragoman.evaluation.overlap import as_numbers, hash_pairs, hash_sentences, sentence_hash, write_learnt
from dragoman.training.request import CorpusOptions, Reuse
from dragoman.training.split import MOST_HELD_OUT, History, among, hold_out, validated_by

CHECKED_BYTES = 1 << 22  # of a file that a run draws on
ALL_SEEN = (
    "warning: the base has learnt every pair that could be validated on, so the scores will be too high; "
    "give --valid pairs that it has not seen."
)


@dataclass(frozen=True)
class ParallelText:
    """The clean pairs of one direction. They wait on disk, so memory does not grow with them."""

    languages: tuple[str, str]
    spool: Path
    hashes: np.ndarray  # (lines of the spool, 2)
    held_out: np.ndarray  # for each line: whether it is kept from training
    given_valid: list[Pair]  # by --valid
    digest: str
    is_reversed: bool = False  # whether the spool has its targets first

    @classmethod
    def of(
        cls, pairs: Iterable[Pair], valid: list[Pair], languages: tuple[str, str], folder: Path, dropped: Counter[str]
    ) -> Self:
        """All are for training, but for those that share a side with a pair of `valid`."""
        digest, hashed = hashlib.sha256(repr(valid).encode()), bytearray()
        plain = (pair._replace(source=straighten(pair.source)) if not pair.source.isascii() else pair for pair in pairs)
        with tempfile.NamedTemporaryFile(dir=folder, suffix=".tsv", delete=False) as stream:
            for source, target in clean(plain, dropped, held_out={source_key(source) for source, _ in valid}):
                line = f"{source}\t{target}\n".encode()
                stream.write(line)
                digest.update(line)
                hashed += sentence_hash(source) + sentence_hash(target)
        hashes = as_numbers(hashed).reshape(-1, 2)
        held_out = np.asarray(np.isin(hashes, hash_pairs(valid)).any(axis=1))
        return cls(languages, Path(stream.name), hashes, held_out, valid, digest.hexdigest())

    def with_more(self, pairs: Iterable[Pair], dropped: Counter[str]) -> Self:
        own = self._read(np.ones_like(self.held_out))
        more = self.of(chain(own, pairs), self.given_valid, self.languages, self.spool.parent, dropped)
        self.spool.unlink()
        if self.given_valid:
            return more
        history = History(self.hashes[~self.held_out].ravel(), self.hashes[self.held_out])
        return replace(more, held_out=hold_out([more.hashes], history)[0])

    def reversed(self) -> Self:
        return replace(self, languages=self.languages[::-1], is_reversed=not self.is_reversed)

    def halved(self) -> Self:
        """With the same validation pairs."""
        left_out = self.held_out | (self.hashes.sum(axis=1) % 2 == 1)
        return replace(self, held_out=left_out, given_valid=self.valid_pairs())

    @property
    def pairs(self) -> int:
        return int((~self.held_out).sum())

    @property
    def text_bytes(self) -> int:
        return self.spool.stat().st_size

    @property
    def has_unseen_pairs(self) -> bool:
        return bool(self.given_valid or self.held_out.any())

    def training_pairs(self, most: int | None = None) -> Iterator[Pair]:
        """All of them, or so many, spread evenly."""
        lines = np.flatnonzero(~self.held_out)
        count = min(most or len(lines), len(lines))
        wanted = np.zeros_like(self.held_out)
        wanted[lines[np.arange(count) * len(lines) // max(count, 1)]] = True
        return self._read(wanted)

    def valid_pairs(self) -> list[Pair]:
        if self.given_valid:
            return [self._facing(*pair) for pair in self.given_valid]
        return list(islice(self._read(self.held_out if self.has_unseen_pairs else ~self.held_out), MOST_HELD_OUT))

    def _read(self, wanted: np.ndarray) -> Iterator[Pair]:
        with self.spool.open(encoding="utf-8", newline="\n") as stream:
            for line, is_wanted in zip(stream, wanted, strict=True):
                if is_wanted:
                    yield self._facing(*line[:-1].split("\t", 1))

    def _facing(self, first: str, second: str) -> Pair:
        return Pair(straighten(second), first) if self.is_reversed else Pair(first, second)


@dataclass(frozen=True)
class TrainingCorpus:
    parts: list[ParallelText]  # one for each target language
    both_ways: bool
    source_texts: list[Path]  # plain text, for a teacher to translate
    fingerprint: str  # of what the user gave,
    pairs_read: int  # and how many training pairs that held
    dropped: Counter[str]
    files: list[Path]  # that were read
    base_history: History = field(default_factory=History)

    @property
    def directions(self) -> list[ParallelText]:
        return self.parts + [part.reversed() for part in self.parts if self.both_ways]

    def save_hashes(self, model: Path, text: Iterable[str]) -> None:
        """Of every sentence that the model will have learnt: from its base, from the pairs, and from that text."""
        own = (part.hashes[~part.held_out] for part in self.parts)
        write_learnt(model, [self.base_history.learnt, *own, hash_sentences(text)])

    def delete(self) -> None:
        for spool in self.parts[0].spool.parent.glob("*.tsv"):
            spool.unlink()


def read_corpus(
    options: CorpusOptions, folder: Path, reuse: Reuse, resumed: Bundle | None, notify: Callable[[str], None]
) -> TrainingCorpus:
    """For a teacher, a file that has no translations is kept as plain text. A `resumed` run keeps its split."""
    source, targets, takes_text = options.source_lang, options.target_langs, bool(reuse.teacher)
    reading: dict[str, Any] = {"columns": options.columns, "encoding": options.encoding}
    texts = [name for name in options.names if takes_text and is_plain_text(name, source, targets[0], **reading)]
    training = corpora_by_target([name for name in options.names if name not in texts], source, targets, **reading)
    validation = corpora_by_target(
        [] if options.valid is None else [options.valid], source, targets, "valid", **reading
    )
    dropped: Counter[str] = Counter()
    parts, files = [], [Path(name) for name in texts]
    for target in targets:
        read = read_pairs(validation[target], source, target, part="valid", notify=notify, files=files, **reading)
        valid = [Pair(straighten(pair.source), pair.target) for pair in clean(read, Counter())]
        if validation[target] and not valid:
            raise DragomanError(f"{options.valid} holds no usable pairs; give another --valid, or leave it out")
        read = read_pairs(training[target], source, target, notify=notify, dropped=dropped, files=files, **reading)
        parts.append(ParallelText.of(read, valid, (source, target), folder, dropped))
        dropped += Counter({"also in the validation set": int(parts[-1].held_out.sum())})
    history = History()
    if resumed:
        parts = [_split_as_before(part, resumed) for part in parts]
    else:
        if reuse.base:
            history = History.of_base(reuse.base, np.concatenate([part.hashes for part in parts]), notify)
        parts = _split(parts, history, notify)
    for part in [] if texts else parts:
        require_pairs(part, options.names, dropped, notify)
    digests = [part.digest for part in parts] + [str(_checksum(Path(name))) for name in texts]
    pairs = sum(part.pairs for part in parts)
    return TrainingCorpus(
        parts, options.both_ways, [*map(Path, texts)], " ".join(digests), pairs, dropped, files, history
    )


def _split(parts: list[ParallelText], history: History, notify: Callable[[str], None]) -> list[ParallelText]:
    """All target languages at once, so that a sentence that is held out in one is not learnt in another."""
    corpus = [part.hashes[:0] if part.given_valid else part.hashes for part in parts]
    split = []
    for part, held_out in zip(parts, hold_out(corpus, history), strict=True):
        if part.given_valid:
            seen = history.has_learnt(hash_pairs(part.given_valid))
            if seen.all():
                notify(ALL_SEEN)
            elif seen.any():
                notify(f"The base has learnt {seen.sum():,} of the {len(seen):,} pairs of --valid; those are left out.")
                part = replace(part, given_valid=list(compress(part.given_valid, ~seen)))
            split.append(part)
            continue
        if not held_out.any() and history.has_learnt(part.hashes).any():
            notify(ALL_SEEN)
            (held_out,) = hold_out([part.hashes], History())
        split.append(replace(part, held_out=held_out))
    return split


def _split_as_before(part: ParallelText, model: Bundle) -> ParallelText:
    """By whatever rule, base or release the run began with."""
    held_out = among(part.hashes, validated_by(model))
    return part if part.given_valid or held_out.all() else replace(part, held_out=held_out)


def require_pairs(
    part: ParallelText, names: Sequence[object], dropped: Counter[str], notify: Callable[[str], None]
) -> None:
    if not part.pairs:
        why = "; ".join(f"{count:,} dropped: {reason}" for reason, count in dropped.items())
        why = why or f"it has none from {' to '.join(part.languages)}"
        listed = ", ".join(map(str, names))
        raise DragomanError(f"{listed} holds no pairs to train on ({why}); see what is in it with `dragoman inspect`")
    if not part.has_unseen_pairs:
        notify("There are too few pairs to set any aside, so validation uses the training pairs.")


def checksums(reuse: Reuse) -> dict[str, int]:
    """By flag, so that a resumed run can tell whether it was given the same."""
    files = {
        "--base": reuse.base and reuse.base.folder / WEIGHTS,
        "--teacher": reuse.teacher.folder / WEIGHTS if isinstance(reuse.teacher, Bundle) else None,
        "--back-translate": reuse.back_translate,
    }
    found = {flag: _checksum(path) for flag, path in files.items() if path}
    if isinstance(reuse.teacher, Backend):  # Behind a server, a language model is known only by its name.
        found["--teacher"] = sum(map(_checksum, reuse.teacher.files())) or zlib.crc32(
            ascii(reuse.teacher.name).encode()
        )
    return found


def _checksum(path: Path) -> int:
    if not path.is_file():  # A pipe can be read only once, and that is for its sentences.
        return 0
    with path.open("rb") as stream:
        return zlib.crc32(stream.read(CHECKED_BYTES), path.stat().st_size % 2**32)
