"""Telling apart the fuzzy entries of a catalogue: our drafts, a person's, and those that msgmerge has left behind.

When a message changes, msgmerge gives it the translation and the comments of the old one, and marks it fuzzy. So each
draft carries a comment with checksums of its message and of its translation, which show whether either has changed.
"""

import re
import zlib
from collections.abc import Iterable
from datetime import datetime

from dragoman.content.units import Author, State
from dragoman.formats.bilingual.po_catalog import Catalog, PoEntry

_OURS = "# dragoman: "
_MARK = re.compile(_OURS + "([0-9a-f]{8}) ([0-9a-f]{8})")


class Drafts:
    def __init__(self, catalog: Catalog) -> None:
        self._catalog = catalog
        # msgmerge copies the first date from the template, and a translator's editor sets the second.
        merged, revised = (_date(catalog.field(name)) for name in ("POT-Creation-Date", "PO-Revision-Date"))
        self._is_dated = merged is not None
        self._is_newly_merged = merged is not None and (revised is None or revised < merged)

    def status(self, entry: PoEntry) -> tuple[State, Author | None]:
        """The state of the translation that the entry has, and who wrote it."""
        if "fuzzy" not in entry.flags:
            return "approved", "person"
        if not (mark := _mark(entry)) or self.is_outdated(entry) or mark[2] == _checksum(()):
            return "draft", None
        return "draft", "machine" if mark[2] == _checksum(entry.translations.values()) else "person"

    def is_outdated(self, entry: PoEntry) -> bool:
        """Whether its translation is that of another message."""
        if "fuzzy" not in entry.flags or not any(entry.translations.values()):
            return False
        if mark := _mark(entry):
            return mark[1] != _checksum([entry.key])
        return bool(entry.previous_rows) or self._is_newly_merged

    def is_doubtful(self, entry: PoEntry) -> bool:
        is_filled = "fuzzy" in entry.flags and all(entry.translations.values())
        return self._is_dated and is_filled and not _mark(entry) and not self.is_outdated(entry)

    def protect(self, entry: PoEntry) -> bool:
        """Keep a translation against which only the header's dates speak. Says whether this is one."""
        if is_suspected := self.is_outdated(entry) and not (entry.previous_rows or _mark(entry)):
            self._catalog.set_comments(entry, [*entry.comments.values(), _new_mark(entry)])
        return is_suspected

    def write(self, entry: PoEntry, draft: dict[str, str], notes: Iterable[str]) -> None:
        """An outdated translation stays in a comment, unless it is a draft that nobody has touched."""
        comments, mark = [line for line in entry.comments.values() if not line.startswith(_OURS)], _mark(entry)
        comments += [f"{_OURS}{note}" for note in notes]
        old = {keyword: string for keyword, string in entry.translations.items() if string}
        is_outdated = self.is_outdated(entry)
        if not is_outdated:
            draft = draft | old
        elif old != draft and not (mark and mark[2] == _checksum(old.values())):
            comments += [f'# was: {keyword} "{string}"' for keyword, string in old.items()]
        if is_outdated or (entry.previous_rows and "fuzzy" in entry.flags):
            self._catalog.remove_previous(entry)
        own = draft.values() if is_outdated or not old else ()
        self._catalog.set_comments(entry, [*comments, _new_mark(entry, own)])
        self._catalog.set_translations(entry, draft)
        self._catalog.set_flags(entry, entry.flags if "fuzzy" in entry.flags else ["fuzzy", *entry.flags])


def _new_mark(entry: PoEntry, draft: Iterable[str] = ()) -> str:
    """Without a `draft`, it says that the translation belongs to this message, and is not ours to discard."""
    return f"{_OURS}{_checksum([entry.key])} {_checksum(draft)}"


def _mark(entry: PoEntry) -> re.Match[str] | None:
    return next(filter(None, map(_MARK.fullmatch, entry.comments.values())), None)


def _checksum(strings: Iterable[str]) -> str:
    return format(zlib.crc32("\n".join(strings).encode()), "08x")


def _date(field: str) -> datetime | None:
    try:
        return datetime.strptime(field, "%Y-%m-%d %H:%M%z")
    except ValueError:
        return None
