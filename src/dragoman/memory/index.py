"""An inverted index of one corpus, as one block of bytes that can be mapped from a file.

A posting is one number: 24 bits for a word of a source, 16 for the word after it, and 24 for the unit. So in one sorted
array the units that have a word lie together, and among them those that have a pair of words.
"""

import re
import unicodedata
from array import array
from collections.abc import Iterable, Sequence
from itertools import islice
from typing import IO, Any, NamedTuple
from zlib import crc32

import numpy as np

from dragoman.errors import DragomanError
from dragoman.text.words import WORD

MAX_UNITS = 1 << 24
MAX_WORDS = 150  # A longer source is matched only exactly.
POSTINGS_READ = 6000  # for one search; the commonest pairs of words say least, and are left out

_EDGE = b"."  # It stands before the first word and after the last.
_ASCII_WORD = re.compile(r"\w+", re.ASCII)


class StoredUnit(NamedTuple):
    source: str
    target: str
    context: str = ""
    date: str = ""


def exact_key(text: str) -> str:
    return " ".join(unicodedata.normalize("NFC", text).split())


def index_words(text: str) -> list[str]:
    """In lower case, and with all numbers alike."""
    words = (_ASCII_WORD if text.isascii() else WORD).findall(text.casefold())
    return ["0" if word.isdigit() else word for word in words]


class Index:
    def __init__(self, block: Any) -> None:
        """`block` holds what `write_index` wrote. If it is cut short, that is a ValueError."""
        text_bytes, units, postings = np.frombuffer(block[-24:], np.uint64).reshape(3).tolist()
        if text_bytes + 8 * (3 * units + 1 + postings) + 24 != len(block):
            raise ValueError("not a whole index")
        numbers = np.frombuffer(block, np.uint64, offset=text_bytes)[:-3]
        self._text = block
        self._offsets, self._lengths, self._exact, self._postings = np.split(
            numbers, np.cumsum([units + 1, units, units])
        )

    def __len__(self) -> int:
        return len(self._exact)

    def __getitem__(self, number: int) -> StoredUnit:
        start, end = self._offsets[number : number + 2].tolist()
        return StoredUnit(*self._text[start:end].decode(errors="surrogatepass").split("\0", 3))

    def checksum(self) -> str:
        """Of its units."""
        return f"{crc32(memoryview(self._text)[: int(self._offsets[-1])]):08x}"

    def with_source(self, source: str) -> list[StoredUnit]:
        """In the corpus's order."""
        key = exact_key(source)
        first = _checksum(key) << 24
        start, end = self._exact.searchsorted(np.array([first, first + MAX_UNITS], np.uint64)).tolist()
        units = (self[posting % MAX_UNITS] for posting in self._exact[start:end].tolist())
        return [unit for unit in units if exact_key(unit.source) == key]

    def candidates(self, words: Sequence[str], count: int) -> list[int]:
        """The units that share most pairs of words with these, for their length."""
        keys = np.unique(_keys([_EDGE, *map(_bytes, words), _EDGE]))
        starts, ends = self._postings.searchsorted(keys), self._postings.searchsorted(keys + np.uint64(MAX_UNITS))
        runs, left = list[np.ndarray](), POSTINGS_READ
        for size, start in sorted(zip((ends - starts).tolist(), starts.tolist(), strict=True)):
            if size and (size <= left or not runs):
                runs.append(self._postings[start : start + min(size, left)])
                left -= len(runs[-1])
        if not runs:
            return []
        units, shared = np.unique(np.concatenate(runs).astype(np.uint32) & np.uint32(MAX_UNITS - 1), return_counts=True)
        if len(units) > 4 * count:  # Most share only one pair, and looking up their lengths would take longest.
            likely = shared >= min(np.partition(shared, -count)[-count], 2)
            units, shared = units[likely], shared[likely]
        shares = shared.clip(max=len(keys)) / (self._lengths[units] + len(keys))
        best = np.argpartition(-shares, count)[:count] if len(units) > count else slice(None)
        return list(units[best].tolist())

    def with_words(self, words: Sequence[str], count: int) -> list[int]:
        """Up to so many units, spread evenly over those that have this word, or this pair of words."""
        first, width = int(_keys([_bytes(words[0]), _bytes(words[-1])])[0]), MAX_UNITS
        if len(words) == 1:
            first, width = first >> 40 << 40, 1 << 40
        start, end = self._postings.searchsorted(np.array([first, first + width - 1], np.uint64)).tolist()
        postings = self._postings[start : end : max(1, (end - start) // count)][:count]
        return [posting % MAX_UNITS for posting in postings.tolist()]


def write_index(units: Iterable[Sequence[Any]], stream: IO[bytes]) -> None:
    """Each unit opens with the fields of a `StoredUnit`. Their texts go straight to the stream."""
    offsets, lengths, exact, postings = array("Q", [0]), array("Q"), array("Q"), array("Q")
    translated = (unit for unit in units if unit[0] and unit[1])
    while batch := list(islice(translated, 4096)):
        first, words = len(exact), [_EDGE]
        if first + len(batch) >= MAX_UNITS:
            raise DragomanError(f"a memory may have {MAX_UNITS:,} pairs; split it, and give --memory for each part")
        for number, unit in enumerate(batch, first):
            record = "\0".join([text.replace("\0", " ") for text in unit[:4]])
            offsets.append(offsets[-1] + stream.write(_bytes(record)))
            exact.append(_checksum(exact_key(unit[0])) << 24 | number)
            own = index_words(unit[0])
            own = own if len(own) <= MAX_WORDS else []
            lengths.append(len(own) + 1)
            words += _bytes(" ".join(own)).split()
            words.append(_EDGE)
        numbers = np.repeat(np.arange(first, len(exact), dtype=np.uint64), lengths[first:].tolist())
        postings.frombytes((_keys(words) | numbers).tobytes())
    padding = stream.write(bytes(-offsets[-1] % 8))
    for unsorted in exact, postings:
        np.frombuffer(unsorted, np.uint64).sort()
    for part in offsets, lengths, exact, postings, array("Q", [offsets[-1] + padding, len(exact), len(postings)]):
        stream.write(part)


def _keys(words: Sequence[bytes]) -> np.ndarray:
    """The posting of each word with the next, less the unit."""
    hashes = np.fromiter(map(crc32, words), np.uint64, len(words))
    return np.asarray(hashes[:-1] >> np.uint64(8) << np.uint64(40) | hashes[1:] >> np.uint64(16) << np.uint64(24))


def _bytes(text: str) -> bytes:
    return text.encode(errors="surrogatepass")


def _checksum(text: str) -> int:
    return crc32(_bytes(text))
