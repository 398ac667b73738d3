"""Bringing the translations of a gettext catalogue into its new template, as msgmerge does, but with no guessing."""

import re
from collections.abc import Mapping

from dragoman.formats.bilingual.merging import BilingualEntry, BilingualFile, Carried
from dragoman.formats.bilingual.po_catalog import Catalog, PoEntry
from dragoman.formats.bilingual.po_drafts import Drafts
from dragoman.formats.options import Options
from dragoman.formats.text_file import TextFile
from dragoman.languages import closeness

_OF_THE_SOURCE = ("#.", "#:")  # the kinds of comment that a template brings


class PoFile(BilingualFile):
    keeps_removed = True

    def __init__(self, file: TextFile, options: Options) -> None:
        self._file, self._options = file, options
        live = {entry.key for entry in Catalog(file.text, options).entries}
        self._catalog = Catalog.with_header(re.sub(r"(?m)^#~ ?", "", file.text.replace("\n#~|", "\n#|")), options)
        self._entries = {entry.key: entry for entry in reversed(self._catalog.entries) if not entry.is_header}
        self._entries = dict(reversed(self._entries.items()))
        self._obsolete = self._entries.keys() - live
        self._drafts = Drafts(self._catalog)
        self.entries = [
            BilingualEntry(key, "", _translation(entry), self._drafts.status(entry)[1])
            for key, entry in self._entries.items()
            if key in live
        ]

    def text_of(self, key: str) -> str:
        return self._catalog.text_of(self._entries[key])

    def merged(self, old: "PoFile | None", carried: Mapping[str, Carried]) -> bytes:
        """Of the messages that are gone, those that are carried become obsolete entries."""
        is_foreign = bool(self._catalog.language) and not closeness(self._catalog.language, self._options.target_lang)
        if is_foreign:
            self._catalog.set_fields({"Language": "", "Plural-Forms": "nplurals=INTEGER; plural=EXPRESSION;"})
        catalog = (old or self)._catalog
        blocks = [catalog.text_of(catalog.header)]
        texts = (it.text for it in carried.values() if it.text)
        restored = PoFile(TextFile("\n\n".join([*blocks, *texts]), "\n"), self._options)
        for key, entry in self._entries.items():
            if key in self._obsolete:
                continue
            if is_foreign:
                self._clear(entry)
            holder = restored if key in restored._entries else old if old and old._offers(key, carried) else None
            has_own = any(entry.translations.values()) and "fuzzy" not in entry.flags
            if holder and (not has_own or carried.get(key, Carried(False)).is_persons):
                holder._drafts.protect(holder._entries[key])
                blocks.append(self._updated(holder._entries[key], holder._catalog, entry))
            else:
                blocks.append(self._catalog.text_of(entry))
        for key in old._entries if old else ():
            if old and (key not in self._entries or key in self._obsolete) and (key in carried or key in old._obsolete):
                blocks.append(re.sub(r"(?m)^(?:#(?=\|)|(?=[^#\n]))", _obsolete_sign, old.text_of(key)))
        return (old or self)._file.encode("\n\n".join(blocks) + "\n")

    def _offers(self, key: str, carried: Mapping[str, Carried]) -> bool:
        """Whether its entry goes into the new file. An obsolete one returns, and an empty one may have comments."""
        entry = self._entries.get(key)
        return entry is not None and (key in carried or key in self._obsolete or _translation(entry) is None)

    def _clear(self, entry: PoEntry) -> None:
        """A translation into another language is of no use."""
        if any(entry.translations.values()):
            self._catalog.set_translations(entry, dict.fromkeys(entry.translations, ""))
            self._catalog.set_comments(entry, [])
            self._catalog.remove_previous(entry)
            entry.strings |= dict.fromkeys(entry.translations, "")

    def _updated(self, own: PoEntry, catalog: Catalog, new: PoEntry) -> str:
        """The old entry, with the references, the programmer's comments and the format flags of the new one."""
        flags = [flag for flag in own.flags if flag == "fuzzy"] + [flag for flag in new.flags if flag != "fuzzy"]
        lines = [line for line in catalog.text_of(own).split("\n") if not line.startswith((*_OF_THE_SOURCE, "#,"))]
        place = next(row for row, line in enumerate(lines) if line.strip() and not re.match(r"#(?!\|)", line))
        brought = [line for line in self._catalog.text_of(new).split("\n") if line.startswith(_OF_THE_SOURCE)]
        lines[place:place] = brought + [f"#, {', '.join(flags)}"] * bool(flags)
        return "\n".join(lines)


def _translation(entry: PoEntry) -> str | None:
    """With all that a reviewer may change."""
    if not any(entry.translations.values()):
        return None
    comments = [line for line in entry.comments.values() if not line.startswith("# dragoman:")]
    return "\n".join([*comments, *["#, fuzzy"] * ("fuzzy" in entry.flags), *entry.translations.values()])


def _obsolete_sign(match: re.Match[str]) -> str:
    return "#~" if match[0] else "#~ "
