"""Finding what a person has changed in a translated file, string by string, and which source they had before them."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

from dragoman.formats.document import PASSAGE
from dragoman.projects.history import Base, Fingerprint, base_of, digest, fingerprint_of
from dragoman.projects.matching import MISSING
from dragoman.projects.outline import FileString, Outline
from dragoman.projects.pairing import Item, gaps, pair_up
from dragoman.projects.rearranging import rearranged
from dragoman.projects.state import UNKNOWN_SOURCE, FileRecord, StringRecord
from dragoman.projects.wording import quoted, reads_the_same, with_tags_of, wording

OTHER_STRUCTURE = "has been changed in more than the words of its strings"

_EMPTY = ("", '""', "''")


@dataclass
class Edits:
    """What a translated file holds, beside the record of what it held."""

    held: list[StringRecord]
    """The file's own strings, in its order, each with the source that it was made from."""
    merged: list[StringRecord]
    """The recorded strings, with the edits that the file has. They are the same as `held`, unless it is an old copy."""
    homeless: list[StringRecord] = field(default_factory=list)
    """Edits that were made in an old copy, of strings that have gone or have a newer translation by a person."""
    obstacle: str = ""
    """What the file has that writing it anew would lose, in words that follow its name."""
    is_old_copy: bool = False
    adopted: int = 0
    """How many strings nothing is recorded of, which are taken for a person's translations of the present source."""


def find_edits(found: Outline, source: Outline, record: FileRecord, is_bilingual: bool) -> Edits:
    has_keys = is_bilingual or source.has_keys or found.has_keys
    is_new = not record.strings
    if is_new and not has_keys:  # Each string is taken for an edit of a copy of the source.
        copies = [StringRecord(kind=it.kind, source=it.text, translation=it.text) for it in source.strings]
        record = record.changed(strings=copies, structure_checksum=source.checksum, earlier=[])
    base, fingerprints = base_of(found, record, has_keys)
    if not is_bilingual and (moved := rearranged(record.strings, found, source)):
        rival, _ = base_of(found, moved_record := record.changed(strings=moved, earlier=[]), has_keys)
        if rival.unchanged_in(fingerprints) > base.unchanged_in(fingerprints):
            base, record = rival, moved_record
    reader = _EditReader(found, source, record, has_keys)
    edits = reader.read_latest(base) if base.is_latest else reader.read_old_copy(base, fingerprints)
    if is_new and not has_keys:
        edits.held = edits.merged = [it.changed(author="person") for it in edits.held]
        edits.adopted = len(found.strings)
    is_known = found.checksum in (base.structure, source.checksum)
    if not has_keys and not (is_known and len(found.strings) == len(base.pairs)):
        edits.obstacle = OTHER_STRUCTURE
    elif has_keys and not is_known and not edits.obstacle:
        edits.obstacle = _lost_words(found, source)
    has_additions = any(it.translation and not it.source and it.outdated is None for it in edits.held)
    if has_additions and not has_keys:
        edits.obstacle = OTHER_STRUCTURE
    return edits


class _EditReader:
    def __init__(self, found: Outline, source: Outline, record: FileRecord, has_keys: bool) -> None:
        self._found, self._recorded, self._has_keys = found.strings, record.strings, has_keys
        self._wanted = {string.key: string for string in source.strings} if has_keys else {}
        self._edits = Edits([], [])

    def read_latest(self, base: Base) -> Edits:
        """The file was made from the recorded strings. One that a person has deleted or emptied has no translation."""
        recorded_at, edits, position = {new: old for old, new in base.pairs}, self._edits, 0
        if not self._has_keys:
            recorded_at = self._with_gaps_filled(recorded_at)
        found = set(recorded_at.values())

        def deleted(start: int, end: int) -> list[StringRecord]:
            return [gone for old in range(start, end) if old not in found for gone in _deleted(self._recorded[old])]

        for place, string in enumerate(self._found):
            if (at := recorded_at.get(place)) is None:
                edits.held += self._unrecorded(string)
                continue
            if not self._has_keys:
                edits.held += deleted(position, at)
            edits.held += self._recorded_as(self._recorded[at], string)
            position = max(position, at + 1)
        if not self._has_keys:
            edits.held += deleted(position, len(self._recorded))
        edits.merged = edits.held
        return edits

    def _with_gaps_filled(self, recorded_at: dict[int, int]) -> dict[int, int]:
        """A string that a kept file lacked may have been added on either side of a person's own notes."""
        sourced = sorted((old, new) for new, old in recorded_at.items() if self._recorded[old].source)
        filled = dict(recorded_at)
        for before, after in gaps(sourced, len(self._recorded), len(self._found)):
            lacking = (old for old in before if self._recorded[old].outdated == MISSING)
            filled.update(zip((new for new in after if new not in recorded_at), lacking, strict=False))
        return filled

    def read_old_copy(self, base: Base, fingerprints: Sequence[Fingerprint]) -> Edits:
        """As in a merge of branches, what has changed since the copy was made stays, as does what was changed in it."""
        then = {new: base.strings[old] for old, new in base.pairs}
        edited = {at for at, was in then.items() if was.translation != fingerprints[at].translation}
        now_at = self._descendants(then, edited)
        is_undoing = len(base.strings) == len(self._recorded) and not edited and self._differs_in_one_text(base)
        edits, by_key = self._edits, {string.key: at for at, string in enumerate(self._recorded)}
        merged: dict[object, StringRecord] = dict(enumerate(self._recorded))
        for place, string in enumerate(self._found):
            at = now_at.get(place) if place in then or not self._has_keys else by_key.get(string.key)
            now = None if at is None else self._recorded[at]
            if place not in then or (now and reads_the_same(now, string.text)):
                edits.held += (held := self._recorded_as(now, string) if now else self._unrecorded(string))
                merged |= {(place,) if at is None else at: it for it in held}
                continue
            edits.held.append(held_one := self._from_old_copy(string, then[place], now, place in edited))
            # With no other edit in the file, an earlier wording is a person's way of taking an edit back.
            is_taken_back = then[place].is_persons or (is_undoing and now is not None and now.is_persons)
            is_wanted = place in edited or (is_taken_back and held_one.outdated is None and not edited)
            if not is_wanted or string.text in _EMPTY:
                continue
            if now is None or (now.is_persons and now.outdated is None and held_one.outdated is not None):
                edits.homeless.append(held_one.changed(source=UNKNOWN_SOURCE, outdated=None))
            else:
                merged[at] = held_one.changed(key=now.key)
        edits.merged = list(merged.values())
        edits.is_old_copy = [it.translation for it in edits.merged] != [it.translation for it in edits.held]
        if not self._has_keys:  # What the copy lacks is to be added to it, if it cannot be written anew.
            edits.held = [string for string in edits.held if string.translation]
        return edits

    def _differs_in_one_text(self, base: Base) -> bool:
        """Whether that version has the recorded sources, and all the recorded translations but one."""
        pairs = list(zip(base.strings, map(fingerprint_of, self._recorded), strict=True))
        is_of_this_source = all(was.source == now.source for was, now in pairs)
        return is_of_this_source and sum(was.translation != now.translation for was, now in pairs) == 1

    def _descendants(self, then: dict[int, Fingerprint], edited: set[int]) -> dict[int, int]:
        """For each string of an old copy, the place of the recorded string that it has become."""
        places = sorted(then)
        found = ((self._found[place], place) for place in places)
        before = [Item(it.key, it.kind, then[at].source, it.text, at in edited) for it, at in found]
        after = [Item(it.key, it.kind, digest(it.source), it.translation) for it in self._recorded]
        return {places[old]: new for new, old in pair_up(before, after).items()}

    def _from_old_copy(
        self, string: FileString, was: Fingerprint, now: StringRecord | None, is_edited: bool
    ) -> StringRecord:
        record = StringRecord(
            key=string.key, kind=string.kind, source=now.source if now else "", translation=string.text
        )
        if now and (is_edited or was.is_persons):
            record = self._as_edited(now, string).changed(key=string.key)
        is_current = now is not None and was.source == digest(now.source) and (is_edited or now.outdated is None)
        author = "person" if is_edited or was.is_persons else "machine"
        return record.changed(author=author, outdated=None if is_current else UNKNOWN_SOURCE)

    def _recorded_as(self, old: StringRecord, string: FileString) -> list[StringRecord]:
        if reads_the_same(old, string.text):
            return [old]
        if string.text in _EMPTY and self._has_keys and not getattr(self._wanted.get(string.key), "is_setting", False):
            return []
        if string.beside is not None and not _is_shown(old.source, string.beside):  # an earlier source
            return [] if string.author == "machine" else [self._as_edited(old, string).changed(outdated=string.beside)]
        return [self._as_edited(old, string)]

    def _as_edited(self, old: StringRecord, string: FileString) -> StringRecord:
        """Only deleting it mends the translation of a source that is gone."""
        text = string.text
        if old.kind == PASSAGE and (text := with_tags_of(old.translation or old.source, string.text) or "") == "":
            text, self._edits.obstacle = string.text, f"has other markup than its source in {quoted(string.text)}"
        outdated = None if old.source or self._has_keys else old.outdated
        return StringRecord(
            key=old.key, kind=old.kind, source=old.source, translation=text, author="person", outdated=outdated
        )

    def _unrecorded(self, string: FileString) -> list[StringRecord]:
        """A person has added it. With a key that the source has, it is taken to translate that."""
        record = StringRecord(key=string.key, kind=string.kind, source="", translation=string.text, author="person")
        if (wanted := self._wanted.get(string.key)) is None:
            if self._has_keys and not (string.beside == "" or string.author == "machine"):  # PO keeps it as obsolete.
                self._edits.obstacle = f"has the key {string.key}, which its source lacks"
            return [] if string.author == "machine" else [record]
        record = record.changed(source=wanted.text)
        if string.beside is not None and not _is_shown(wanted.text, string.beside):
            record = record.changed(outdated=string.beside)
        has_words = not wanted.is_setting and any(map(str.isalpha, wanted.text))
        is_copy = wording(wanted.key, "", wanted.text) == wording(string.key, "", string.text)
        if string.author == "machine" or (is_copy and not has_words and string.beside is None):
            return [record.changed(author="machine")]
        if string.text in _EMPTY and not wanted.is_setting:
            return []
        self._edits.adopted += not wanted.is_setting
        return [record]


def _deleted(old: StringRecord) -> list[StringRecord]:
    """In a file with no keys, a string that a person has left out is remembered as such."""
    if not old.translation:
        return [old]
    return [StringRecord(kind=old.kind, source=old.source, translation="", author="person")] if old.source else []


def _is_shown(source: str, beside: str) -> bool:
    """Whether a bilingual file has that source beside a translation. A source may have more than the file repeats."""
    whole, shown = ("".join(re.sub("<[^<>]*>", "", text).split()) for text in (source, beside))
    return whole == shown or source.startswith(beside)


def _lost_words(found: Outline, source: Outline) -> str:
    """Keys may be missing, reordered or laid out otherwise. But a comment or a value of its own would be lost."""
    old, new = (Counter(re.findall(r"\w+", it.structure.decode(errors="replace"))) for it in (found, source))
    wanted = {string.key for string in source.strings}
    gone = [string.key or "" for string in found.strings if string.key not in wanted]
    excused = {*new, *re.findall(r"\w+", " ".join(gone))} if gone else {"x"}
    lost = next((word for word in old - new if word not in excused), None)
    return f"has words outside its strings that its source lacks, such as {quoted(lost)}" if lost else ""
