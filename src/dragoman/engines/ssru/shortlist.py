"""A lexical shortlist: a search scores only the commonest pieces, the source's own, and their likely translations.

The file has six numbers of 64 bits: a magic one, a checksum, how many of the first ids are always allowed, the most
translations of a piece, and the lengths of two lists. Those are where each source id's translations start, and then
the translations' ids, in 32 bits.
"""

import struct
from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np
from sentencepiece import SentencePieceProcessor

from dragoman.firefox_files import FirefoxFiles
from dragoman.tokenizers import Tokenizer, Vocabulary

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

    def in_order(self) -> Self:
        """Sorted by the source piece, as `translations` needs it."""
        order = self.sources.argsort(kind="stable")
        return type(self)(self.always, self.sources[order], self.targets[order])

    def translations(self, source: Sequence[int]) -> np.ndarray:
        """The ids that it lists for any piece of the source, perhaps more than once."""
        ranges = zip(self.sources.searchsorted(source), self.sources.searchsorted(source, "right"), strict=True)
        return np.concatenate([self.always, *(self.targets[start:end] for start, end in ranges)])

    def joined(self, other: "Shortlist") -> Self:
        """Allows whatever either allows."""
        return type(self)(*map(np.concatenate, zip(self, other, strict=True)))


def shortlist_of(files: FirefoxFiles, vocabulary: Vocabulary) -> Shortlist:
    """In the ids of a vocabulary with the same pieces. Files without a shortlist allow every piece."""
    sides = zip((files.source_vocabulary, files.target_vocabulary), (vocabulary.source, vocabulary.target), strict=True)
    source_ids, target_ids = (_ids_in(tokenizer, pieces_of(data)) for data, tokenizer in sides)
    if not files.shortlist:
        return Shortlist(target_ids[target_ids >= 0], source_ids[:0], target_ids[:0])
    try:
        return Shortlist.from_bytes(files.shortlist).renumbered(source_ids, target_ids)
    except IndexError:
        raise ValueError("its shortlist is that of another vocabulary") from None


def pieces_of(data: bytes) -> list[str]:
    """Those of a SentencePiece model, by its own ids."""
    model = SentencePieceProcessor(model_proto=data)
    return list(model.id_to_piece(list(range(len(model)))))


def _ids_in(tokenizer: Tokenizer, pieces: list[str]) -> np.ndarray:
    ids = {piece: index for index, piece in enumerate(tokenizer.pieces)}
    return np.array([ids.get(piece, -1) for piece in pieces])


def checksum(body: bytes) -> int:
    """Boost's `hash_combine`, over its whole words of 64 bits."""
    total = 0
    for word in np.frombuffer(body, "<u8", len(body) // 8).tolist():
        total ^= (word + 0x9E3779B9 + (total << 6) + (total >> 2)) % 2**64
    return total
