"""Finding what a person has changed in a translated file, string by string."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from dragoman.formats.options import DocumentString
from dragoman.projects import passages
from dragoman.projects.document import Outline, record_of
from dragoman.projects.state import FileRecord, StringRecord

OTHER_STRUCTURE = "has been changed in more than the words of its strings"


class UnmatchedEditError(Exception):
    """A file holds work that writing it anew would lose. The argument says what, to follow the file's name."""


def edits_by_key(found: Outline, source: Outline, record: FileRecord | None) -> list[StringRecord]:
    """The strings of the translated file. One that a person has deleted or emptied is to be translated anew."""
    recorded = {string.key: string for string in record.strings} if record else {}
    wanted = {string.key: string for string in source.strings}
    strings = []
    for string in found.strings:
        is_empty = string.source in ("", '""', "''")
        if (old := recorded.get(string.key)) and old.translation == string.source:
            strings.append(old)
        elif old and not is_empty:
            strings.append(as_edited(old, string.source))
        elif not old and string.key not in wanted:
            raise UnmatchedEditError(f"has the key {string.key}, which its source lacks")
        elif not is_empty:
            strings.append(record_of(wanted[string.key], string.source, edited=True))
    if not record or found.checksum != record.structure_checksum:
        _require_words(found, source, gone=[string.key or "" for string in strings if string.key not in wanted])
    return strings


def edits_beside_sources(
    found: Sequence[DocumentString], wanted: Mapping[str | None, str], record: FileRecord | None
) -> Iterator[StringRecord]:
    """The translations of a bilingual file, which shows a person the source that each is for."""
    recorded = {string.key: string for string in record.strings} if record else {}
    for string in found:
        if string.target is None:
            continue
        if old := recorded.get(string.key):
            yield old if old.translation == string.target else as_edited(old, string.target)
        else:  # A source may have more to it than the translated file repeats.
            source = wanted.get(string.key, "")
            yield record_of(replace(string, source=source) if source.startswith(string.source) else string, edited=True)


def edits_in_order(found: Outline, written: Sequence[StringRecord], structure_checksum: str) -> list[StringRecord]:
    """Without keys, only its place says which string is which, so all that is around the strings must be as it was."""
    if found.checksum != structure_checksum or len(found.strings) != len(written):
        raise UnmatchedEditError(OTHER_STRUCTURE)
    strings = []
    for old, string in zip(written, found.strings, strict=True):
        is_passage = old.kind == passages.KIND
        if old.translation == string.source or (is_passage and passages.reads_the_same(old.translation, string.source)):
            strings.append(old)
        elif translation := passages.with_tags_of(old.translation, string.source) if is_passage else string.source:
            strings.append(as_edited(old, translation))
        else:
            raise UnmatchedEditError(f"has other markup than its source in {quoted(string.source)}")
    return strings


def adopted(found: Outline, source: Outline, earlier: Sequence[StringRecord]) -> list[StringRecord]:
    """A file that a person has made is taken to translate the present source, if it has the same structure."""
    own = {(string.source, string.translation) for string in earlier if not string.edited}
    strings = edits_in_order(found, [record_of(string) for string in source.strings], source.checksum)
    return [it.model_copy(update={"edited": (it.source, it.translation) not in own}) for it in strings]


def require_edits(found: Outline, strings: Sequence[StringRecord]) -> None:
    """The last check before a file is replaced: every edit can be read back from the new one."""

    def words(kind: str, text: str) -> str:
        return passages.words_of(text) if kind == passages.KIND else "".join(text.split())

    present = {words(string.kind, string.source) for string in found.strings}
    for string in strings:
        if string.edited and words(string.kind, string.translation) not in present:
            raise UnmatchedEditError(f"has {quoted(string.translation)}, which does not fit into the new source")


def as_edited(old: StringRecord, translation: str) -> StringRecord:
    return old.model_copy(update={"translation": translation, "edited": True, "outdated": None})


def for_source(old: StringRecord, source: str) -> StringRecord:
    """The same translation, which is outdated unless this is the source that it was made for."""
    translated = old.source if old.outdated is None else old.outdated
    return old.model_copy(update={"source": source, "outdated": None if translated == source else translated})


def quoted(text: str) -> str:
    """Its first words, for a message."""
    text = " ".join(re.sub(r"<[^<>]*>", " ", text).split()) or text
    return f'"{text[:60]}{"…" * (len(text) > 60)}"'


def _require_words(found: Outline, source: Outline, gone: Sequence[str]) -> None:
    """Keys may be missing, reordered or laid out otherwise. But a comment or a value of its own would be lost."""
    old, new = (Counter(re.findall(r"\w+", it.structure.decode(errors="replace"))) for it in (found, source))
    excused = {*new, *re.findall(r"\w+", " ".join(gone))} if gone else {"x"}
    if lost := [word for word in old - new if word not in excused]:
        raise UnmatchedEditError(f"has words outside its strings that its source lacks, such as {quoted(lost[0])}")
