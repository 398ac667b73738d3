"""The one pass over the user's corpora: read, clean, count, and set validation pairs aside."""

import hashlib
import tempfile
import zlib
from array import array
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain, islice
from pathlib import Path
from typing import Any, Self

import numpy as np

from dragoman.bundle import WEIGHTS
from dragoman.corpus import Pair, clean, read_pairs, source_key
from dragoman.corpus.contents import corpora_by_target, is_plain_text
from dragoman.errors import DragomanError
from dragoman.text.style import straighten
from dragoman.training.request import CorpusOptions, Reuse

MOST_HELD_OUT = 1000
HELD_OUT_SHARE = 0.05
CHECKED_BYTES = 1 << 22  # of a file that a run draws on


@dataclass(frozen=True)
class ParallelText:
    """The clean pairs of one direction. They wait on disk, so memory does not grow with them."""

    languages: tuple[str, str]
    spool: Path
    held_out: np.ndarray  # for each line of the spool
    given_valid: list[Pair]  # by --valid
    digest: str
    is_reversed: bool = False  # whether the spool has its targets first

    @classmethod
    def of(
        cls, pairs: Iterable[Pair], valid: list[Pair], languages: tuple[str, str], folder: Path, dropped: Counter[str]
    ) -> Self:
        digest, lots = hashlib.sha256(repr(valid).encode()), array("I")
        plain = (pair._replace(source=straighten(pair.source)) if not pair.source.isascii() else pair for pair in pairs)
        with tempfile.NamedTemporaryFile(dir=folder, suffix=".tsv", delete=False) as stream:
            for source, target in clean(plain, dropped, held_out={source_key(source) for source, _ in valid}):
                line = f"{source}\t{target}\n".encode()
                stream.write(line)
                digest.update(line)
                lots.append(0 if valid else zlib.crc32(source_key(source).encode()))
        held_out = np.zeros(len(lots), bool) if valid or not lots else _lowest_lots(np.array(lots))
        return cls(languages, Path(stream.name), held_out, valid, digest.hexdigest())

    def with_more(self, pairs: Iterable[Pair], dropped: Counter[str]) -> Self:
        own = self._read(np.ones_like(self.held_out))
        more = self.of(chain(own, pairs), self.given_valid, self.languages, self.spool.parent, dropped)
        self.spool.unlink()
        return more

    def reversed(self) -> Self:
        return replace(self, languages=self.languages[::-1], is_reversed=not self.is_reversed)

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

    @property
    def directions(self) -> list[ParallelText]:
        return self.parts + [part.reversed() for part in self.parts if self.both_ways]

    def delete(self) -> None:
        for spool in self.parts[0].spool.parent.glob("*.tsv"):
            spool.unlink()


def read_corpus(
    options: CorpusOptions, folder: Path, takes_text: bool, notify: Callable[[str], None]
) -> TrainingCorpus:
    """With `takes_text`, a file that has no translations is kept as plain text."""
    source, targets = options.source_lang, options.target_langs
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
        if not texts:
            require_pairs(parts[-1], options.names, dropped, notify)
    digests = [part.digest for part in parts] + [str(_checksum(Path(name))) for name in texts]
    pairs = sum(part.pairs for part in parts)
    return TrainingCorpus(parts, options.both_ways, [*map(Path, texts)], " ".join(digests), pairs, dropped, files)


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
        "--teacher": reuse.teacher and reuse.teacher.folder / WEIGHTS,
        "--back-translate": reuse.back_translate,
    }
    return {flag: _checksum(path) for flag, path in files.items() if path}


def _checksum(path: Path) -> int:
    if not path.is_file():  # A pipe can be read only once, and that is for its sentences.
        return 0
    with path.open("rb") as stream:
        return zlib.crc32(stream.read(CHECKED_BYTES), path.stat().st_size % 2**32)


def _lowest_lots(lots: np.ndarray) -> np.ndarray:
    """A pair's lot is a hash of its source, so all translations of one sentence fall on one side of the split."""
    wanted = min(MOST_HELD_OUT, int(HELD_OUT_SHARE * len(lots)))
    return np.asarray(lots < np.partition(lots, wanted)[wanted])
