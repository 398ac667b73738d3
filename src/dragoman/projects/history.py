"""The earlier versions of a translated file, and which of them a file that comes back was made from.

A translator may return a copy that was sent before the source changed. Only what they changed in it is their work.
The state file may be published by mistake, so of an earlier version it holds no text, but a fingerprint of each string.
"""

import zlib
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple, Self

from dragoman.projects.outline import Outline
from dragoman.projects.pairing import Pairs, equal_in_order, gaps, overlap, pair_in_order, words_of
from dragoman.projects.state import FileRecord, StringRecord, Version
from dragoman.projects.wording import wording

MOST_VERSIONS = 100
EDITED = 0.5  # the share of its words that a string must have of an earlier one, to count as an edit of that


class Fingerprint(NamedTuple):
    """Checksums of a string's key, its source and its translation, and a short one of each word of the translation."""

    key: str
    source: str
    translation: str
    words: str
    is_persons: bool = False

    @classmethod
    def of(cls, key: str | None, kind: str, translation: str, source: str = "", is_persons: bool = False) -> Self:
        text = wording(key, kind, translation)
        words = "".join(sorted({digest(word)[:3] for word in words_of(text)}))
        return cls(
            digest(key) if key is not None else "", digest(source), digest("".join(text.split())), words, is_persons
        )

    @classmethod
    def parse(cls, text: str) -> Self:
        key, source, translation, words, author = [*text.split("."), *[""] * 5][:5]
        return cls(key, source, translation, words, bool(author))

    def __str__(self) -> str:
        return ".".join(self[:4]) + ".p" * self.is_persons


class Base(NamedTuple):
    """The version that a file was made from."""

    is_latest: bool
    structure: str
    strings: list[Fingerprint]
    pairs: Pairs  # of the version's strings and the file's

    def unchanged_in(self, found: Sequence[Fingerprint]) -> int:
        """How many of its strings the file has as they were."""
        return sum(self.strings[old].translation == found[new].translation for old, new in self.pairs)


def digest(text: str) -> str:
    return f"{zlib.crc32(text.encode(errors='surrogatepass')):08x}"


_NOTHING = digest("")


def base_of(found: Outline, record: FileRecord, has_keys: bool) -> tuple[Base, list[Fingerprint]]:
    """The version that has most in common with the file, and the file's own fingerprints.

    Of equals it is the latest version, if that is among them. Else it is the oldest, which calls least current.
    """
    own = [Fingerprint.of(string.key, string.kind, string.text) for string in found.strings]
    bases = (
        Base(not age, structure, strings, _pairs(strings, own, has_keys, structure == found.checksum))
        for age, (structure, strings) in enumerate(_versions(record))
    )
    ranked = ((_fit(base, own, has_keys), base.is_latest, age, base) for age, base in enumerate(bases))
    return max(ranked)[-1], own


def with_history(new: FileRecord, old: FileRecord | None) -> FileRecord:
    """The new record, with the old one as its latest earlier version, if they differ in their strings."""
    if old is None or not old.strings:
        return new
    if (old.strings, old.structure_checksum) == (new.strings, new.structure_checksum):
        return new.changed(earlier=old.earlier)
    later, earlier = (list(map(_identity, record.strings)) for record in (new, old))
    stretches = gaps(equal_in_order(later, earlier), len(later), len(earlier))
    changes = [(now.start, now.stop, [str(fingerprint_of(old.strings[at])) for at in then]) for now, then in stretches]
    if not changes and old.structure_checksum == new.structure_checksum:
        return new.changed(earlier=old.earlier)
    version = Version(structure=old.structure_checksum, changes=changes)
    return new.changed(earlier=[version, *old.earlier[: MOST_VERSIONS - 1]])


def likeness(one: Fingerprint, other: Fingerprint) -> float:
    """The share of their words that two translations have in common."""
    return overlap(_words(one.words), _words(other.words))


def _versions(record: FileRecord) -> Iterator[tuple[str, list[Fingerprint]]]:
    """The structure and the strings of each, the latest first."""
    yield record.structure_checksum, (strings := list(map(fingerprint_of, record.strings)))
    for version in record.earlier:
        later, strings, position = strings, [], 0
        for start, end, replacement in version.changes:
            strings += [*later[position:start], *map(Fingerprint.parse, replacement)]
            position = end
        strings += later[position:]
        yield version.structure, strings


def _pairs(version: Sequence[Fingerprint], found: Sequence[Fingerprint], has_keys: bool, is_alike: bool) -> Pairs:
    if has_keys:
        places: dict[str, list[int]] = {}
        for place, string in reversed(list(enumerate(version))):
            places.setdefault(string.key, []).append(place)
        return [(places[string.key].pop(), at) for at, string in enumerate(found) if places.get(string.key)]
    if is_alike and len(version) == len(found):
        return [(place, place) for place in range(len(found))]

    def fit(old: int, new: int) -> float:
        lengths = len(version[old].words), len(found[new].words)
        return likeness(version[old], found[new]) + 0.3 * min(lengths) / max(*lengths, 1)

    return pair_in_order([string.translation for string in version], [string.translation for string in found], fit)


def _fit(base: Base, found: Sequence[Fingerprint], has_keys: bool) -> tuple[int, float]:
    """How many of the version's strings the file has as they were; and then how well its other strings fit.

    Each of those counts for the version if the file has an edit of it, and else against it, unless it was empty.
    """
    changed = [(base.strings[old], found[new]) for old, new in base.pairs]
    changed = [(old, new) for old, new in changed if old.translation != new.translation]
    same, shares = len(base.pairs) - len(changed), (likeness(old, new) for old, new in changed)
    credit = sum(1 + share if share >= EDITED else float(has_keys) for share in shares)
    return same, credit - (sum(string.translation != _NOTHING for string in base.strings) - same)


def _identity(string: StringRecord) -> tuple[object, ...]:
    return string.key, string.kind, string.source, string.translation, string.author


def fingerprint_of(string: StringRecord) -> Fingerprint:
    return Fingerprint.of(string.key, string.kind, string.translation, string.source, string.is_persons)


@lru_cache(maxsize=4096)
def _words(checksums: str) -> frozenset[str]:
    return frozenset(checksums[at : at + 3] for at in range(0, len(checksums), 3))
