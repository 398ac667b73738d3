"""gettext catalogues and templates.

Empty translations are filled and marked `fuzzy`, so gettext ignores them until a person removes that flag. The result
passes `msgfmt --check`, also with `--use-fuzzy`. `Plural-Forms` decides how many forms are filled, and a template gets
the target's rule. A language with several plural forms gets the same plural in all of them.

After `msgmerge`, a fuzzy entry whose message has changed is translated again, and a person's old text is kept in a `#
was:` comment. Dragoman knows its own drafts by their `# dragoman:` comment. For other entries, run `msgmerge
--previous`; without that, they are redone only if `PO-Revision-Date` is before `POT-Creation-Date`, and never in a
project.
"""

from collections.abc import Iterable
from functools import partial
from typing import BinaryIO

from dragoman.content.passages import describe
from dragoman.content.units import Unit
from dragoman.formats.bilingual.po_catalog import Catalog, PoEntry
from dragoman.formats.bilingual.po_drafts import Drafts
from dragoman.formats.bilingual.po_message import PoMessage, unescaped
from dragoman.formats.bilingual.po_plurals import Plurals
from dragoman.formats.bilingual.po_units import units_of
from dragoman.formats.document import Document, DocumentString
from dragoman.formats.messages.message import fault_of, reread
from dragoman.formats.options import Options
from dragoman.formats.text_file import TextFile


def read(source: BinaryIO, options: Options) -> Document:
    file = _PoFile(TextFile.read(source, options), options)
    strings = [DocumentString("", entry.key, read=partial(file.units, entry)) for entry in file.entries]
    return Document(file.write, (), strings, file.reread, [file.catalog.languages])


class _PoFile:
    def __init__(self, file: TextFile, options: Options) -> None:
        self._file, self._options = file, options
        self.catalog = Catalog.with_header(file.text, options)
        self.entries = [entry for entry in self.catalog.entries if not entry.is_header]
        self._drafts = Drafts(self.catalog)
        self._messages: dict[int, list[PoMessage]] = {}  # of the entries that are to be filled, by their lines

    def units(self, entry: PoEntry) -> Iterable[Unit]:
        """An entry that is to be filled is read as a message, which may be several units."""
        if entry.line not in self._messages:
            if all(entry.translations.values()) and not self._drafts.is_outdated(entry):
                return units_of(entry, self.catalog, self._drafts)
            sources = entry.sources if _can_be_read(entry, self._options) else []
            self._messages[entry.line] = [PoMessage(string, entry, self._options) for string in sources]
        return [unit for form in self._messages[entry.line] for unit in form.message.units]

    def reread(self) -> Iterable[Unit]:
        return reread(form.message for forms in self._messages.values() for form in forms)

    def write(self) -> bytes:
        catalog, options = self.catalog, self._options
        if doubtful := [entry for entry in self.entries if self._drafts.is_doubtful(entry)]:
            options.notify(
                f"{options.name}, line {doubtful[0].line}: kept the fuzzy translations that may be a person's "
                f"({len(doubtful):,} in all); empty those that are to be redone"
            )
        plurals = Plurals.from_header(catalog.field("Plural-Forms"))
        if plurals is None and any("msgid_plural" in entry.strings for entry in self.entries):
            plurals = Plurals.of_target(options)
        for entry in self.entries:
            if (forms := self._messages.get(entry.line)) and all(form.message.is_translated for form in forms):
                sentences = [sentence for form in forms for sentence in form.message.sentences]
                self._drafts.write(entry, _filled(forms, plurals), describe(sentences) if options.notes else [])
        if any(self._messages.values()):
            options.warn_of_other_languages(*catalog.languages)
        else:
            options.notify(f"{options.name} has no untranslated message, so nothing was filled")
        _update_header(catalog, plurals, options)
        return self._file.encode(str(catalog))


def _can_be_read(entry: PoEntry, options: Options) -> bool:
    for string in entry.sources:
        if fault := fault_of(unescaped(string)[0]):
            options.notify(f"{options.name}, line {entry.line}: {fault}")
            return False
    return True


def _filled(messages: list[PoMessage], plurals: Plurals | None) -> dict[str, str]:
    if plurals is None or len(messages) == 1:
        return {"msgstr": messages[0].write()}
    singular, plural = messages
    filled = {}
    for form, numbers in enumerate(plurals.numbers):
        # Russian's first form also serves 21 and 31, where "One file" would be wrong and "%d file" is right.
        fits = max(numbers, default=0) <= 1 or singular.placeholders == plural.placeholders
        is_singular = 1 in numbers and len(plurals.numbers) > 1 and fits
        filled[f"msgstr[{form}]"] = (singular if is_singular else plural).write()
    return filled


def _update_header(catalog: Catalog, plurals: Plurals | None, options: Options) -> None:
    header, changes = catalog.header, {}
    if not catalog.language:
        changes["Language"] = options.target_lang.replace("-", "_")
        catalog.set_flags(header, [flag for flag in header.flags if flag != "fuzzy"])  # It is a template no more.
    if not catalog.field("Content-Type").lower().endswith("charset=utf-8"):
        changes["Content-Type"] = "text/plain; charset=UTF-8"
    if not catalog.field("Content-Transfer-Encoding").endswith("bit"):
        changes["Content-Transfer-Encoding"] = "8bit"
    if plurals is None and "INTEGER" in catalog.field("Plural-Forms"):
        plurals = Plurals.of_target(options)
    if plurals and plurals.header != catalog.field("Plural-Forms"):
        changes["Plural-Forms"] = plurals.header
    if changes:
        catalog.set_fields(changes)
