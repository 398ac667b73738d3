"""The one pass over the user's corpora: read, clean, count, and set validation pairs aside."""

import hashlib
import zlib
from array import array
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import numpy as np

from dragoman.corpus import Pair, clean, read_pairs, source_key
from dragoman.errors import DragomanError
from dragoman.text.style import straighten
from dragoman.training.request import Request

MOST_HELD_OUT = 1000
HELD_OUT_SHARE = 0.05


@dataclass(frozen=True)
class Survey:
    """The cleaned corpus waits on disk, so memory does not grow with it."""

    spool: Path
    held_out: np.ndarray  # for each line of the spool
    valid: list[Pair]
    text_bytes: int
    fingerprint: str
    dropped: Counter[str]
    files: list[Path]  # that were read

    @property
    def pairs(self) -> int:
        return int((~self.held_out).sum())

    def training_pairs(self, most: int | None = None) -> Iterator[Pair]:
        """All of them, or so many, spread evenly."""
        lines = np.flatnonzero(~self.held_out)
        count = min(most or len(lines), len(lines))
        wanted = np.zeros_like(self.held_out)
        wanted[lines[np.arange(count) * len(lines) // count]] = True
        return _read_spool(self.spool, wanted)


def survey(request: Request, spool: Path, notify: Callable[[str], None]) -> Survey:
    languages = request.source_lang, request.target_lang
    dropped: Counter[str] = Counter()
    valid: list[Pair] = []
    files: list[Path] = []
    if request.valid is not None:
        read = read_pairs([request.valid], *languages, part="valid", notify=notify, files=files, **request.reading)
        valid = [Pair(straighten(source), target) for source, target in clean(read, Counter())]
        if not valid:
            raise DragomanError(f"{request.valid} holds no usable pairs; give another --valid, or leave it out")

    pairs = read_pairs(request.corpora, *languages, notify=notify, dropped=dropped, files=files, **request.reading)
    held_out_keys = {source_key(source) for source, _ in valid}
    digest, lots = hashlib.sha256(repr(valid).encode()), array("I")
    with spool.open("wb") as stream:
        plain = (pair._replace(source=straighten(pair.source)) if not pair.source.isascii() else pair for pair in pairs)
        for source, target in clean(plain, dropped, held_out=held_out_keys):
            line = f"{source}\t{target}\n".encode()
            stream.write(line)
            digest.update(line)
            lots.append(0 if valid else zlib.crc32(source_key(source).encode()))
    if not lots:
        why = "; ".join(f"{count:,} dropped: {reason}" for reason, count in dropped.items()) or "it is empty"
        names = ", ".join(map(str, request.corpora))
        raise DragomanError(f"{names} holds no pairs to train on ({why}); see what is in it with `dragoman inspect`")

    held_out = np.zeros(len(lots), bool) if valid else _lowest_lots(np.array(lots))
    valid = valid or list(_read_spool(spool, held_out))
    if not valid:
        notify("There are too few pairs to set any aside, so validation uses the training pairs.")
        valid = list(islice(_read_spool(spool, ~held_out), MOST_HELD_OUT))
    return Survey(spool, held_out, valid, spool.stat().st_size, digest.hexdigest(), dropped, files)


def _lowest_lots(lots: np.ndarray) -> np.ndarray:
    """A pair's lot is a hash of its source, so all translations of one sentence fall on one side of the split."""
    wanted = min(MOST_HELD_OUT, int(HELD_OUT_SHARE * len(lots)))
    return np.asarray(lots < np.partition(lots, wanted)[wanted])


def _read_spool(spool: Path, wanted: np.ndarray) -> Iterator[Pair]:
    with spool.open(encoding="utf-8", newline="\n") as stream:
        for line, is_wanted in zip(stream, wanted, strict=True):
            if is_wanted:
                source, _, target = line[:-1].partition("\t")
                yield Pair(source, target)
