"""A lexical shortlist: a search scores only the commonest pieces, the source's own, and their likely translations.

The file has six numbers of 64 bits: a magic one, a checksum, how many of the first ids are always allowed, the most
translations of a piece, and the lengths of two lists. Those are where each source id's translations start, and then
the translations' ids, in 32 bits.
"""

import struct
from typing import NamedTuple, Self

import numpy as np

MAGIC = 0xF11A48D5013417F5
_HEADER = struct.Struct("<6Q")


class Shortlist(NamedTuple):
    always: np.ndarray  # the target ids that any translation may use
    sources: np.ndarray  # A source that has `sources[n]` also allows `targets[n]`.
    targets: np.ndarray

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        magic, _, first, _, starts, entries = _HEADER.unpack_from(data)
        if magic != MAGIC or len(data) != _HEADER.size + 8 * starts + 4 * entries:
            raise ValueError("its shortlist is cut off, or is none")
        offsets = np.frombuffer(data, "<i8", starts, _HEADER.size)
        targets = np.frombuffer(data, "<u4", entries, _HEADER.size + 8 * starts)
        return cls(np.arange(first), np.repeat(np.arange(starts - 1), np.diff(offsets)), targets.astype(np.int64))

    def to_bytes(self, source_size: int) -> bytes:
        """`always` must be the first ids. Marian wants a translation of every piece, so each gets the id 0."""
        listed = self.targets >= len(self.always)
        sources = np.concatenate([self.sources[listed], np.arange(source_size)], dtype=np.int64)
        keys = np.unique(sources << 32 | np.pad(self.targets[listed], (0, source_size)))
        offsets = np.searchsorted(keys >> 32, np.arange(source_size + 1))
        body = struct.pack("<4Q", len(self.always), np.diff(offsets).max(), len(offsets), len(keys))
        body += offsets.astype("<u8").tobytes() + (keys & 0xFFFFFFFF).astype("<u4").tobytes()
        return struct.pack("<2Q", MAGIC, checksum(body)) + body

    def renumbered(self, source_ids: np.ndarray, target_ids: np.ndarray) -> Self:
        """By a new id for each old one, less the pieces whose new id is -1."""
        always, sources, targets = target_ids[self.always], source_ids[self.sources], target_ids[self.targets]
        kept = (sources >= 0) & (targets >= 0)
        return type(self)(always[always >= 0], sources[kept], targets[kept])

    def joined(self, other: "Shortlist") -> Self:
        """Allows whatever either allows."""
        return type(self)(*map(np.concatenate, zip(self, other, strict=True)))


def checksum(body: bytes) -> int:
    """Boost's `hash_combine`, over its whole words of 64 bits."""
    total = 0
    for word in np.frombuffer(body, "<u8", len(body) // 8).tolist():
        total ^= (word + 0x9E3779B9 + (total << 6) + (total >> 2)) % 2**64
    return total
