"""gettext catalogues and templates. Empty translations are filled and marked fuzzy; the others are left alone."""

import re
from typing import BinaryIO

from dragoman.documents.job import Job
from dragoman.documents.message import fault_of, translate_messages
from dragoman.documents.po_catalog import Catalog, Entry
from dragoman.documents.po_message import PoMessage, unescaped
from dragoman.documents.po_plurals import Plurals
from dragoman.documents.text_file import TextFile

_EMPTY_HEADER = 'msgid ""\nmsgstr ""\n\n'


def translate(source: BinaryIO, output: BinaryIO, job: Job) -> None:
    file = TextFile.read(source, job)
    catalog = Catalog(file.text, job)
    if not any(map(_is_header, catalog.entries)):
        catalog = Catalog(_EMPTY_HEADER + file.text, job)
    header = next(filter(_is_header, catalog.entries))
    entries = [entry for entry in catalog.entries if not _is_header(entry) and not all(entry.translations.values())]
    entries = [entry for entry in entries if _can_be_read(entry, job)]
    messages = [[PoMessage(string, entry.flags, entry.line, job) for string in entry.sources] for entry in entries]
    translate_messages([form.message for forms in messages for form in forms], job)

    plurals = Plurals.from_header(_field(header, "Plural-Forms"))
    if plurals is None and any("msgid_plural" in entry.strings for entry in catalog.entries):
        plurals = Plurals.of_target(job)
    for entry, forms in zip(entries, messages, strict=True):
        catalog.set_translations(entry, _filled(entry, forms, plurals))
        catalog.set_flags(entry, entry.flags if "fuzzy" in entry.flags else ["fuzzy", *entry.flags])
    if entries:
        job.warn_of_other_languages(_field(header, "X-Source-Language"), _language(header))
    else:
        job.notify(f"{job.name} has no untranslated message, so nothing was filled")
    _update_header(catalog, header, plurals, job)
    output.write(file.encode(str(catalog)))


def _is_header(entry: Entry) -> bool:
    return entry.strings["msgid"] == "" and entry.strings.keys() == {"msgid", "msgstr"}


def _can_be_read(entry: Entry, job: Job) -> bool:
    for string in entry.sources:
        if fault := fault_of(unescaped(string)[0]):
            job.notify(f"{job.name}, line {entry.line}: {fault}")
            return False
    return True


def _filled(entry: Entry, messages: list[PoMessage], plurals: Plurals | None) -> dict[str, str]:
    if plurals is None or len(messages) == 1:
        return {"msgstr": messages[0].write()}
    singular, plural = messages
    filled = {}
    for form, numbers in enumerate(plurals.numbers):
        # Russian's first form also serves 21 and 31, where "One file" would be wrong and "%d file" is right.
        fits = max(numbers, default=0) <= 1 or singular.placeholders == plural.placeholders
        is_singular = 1 in numbers and len(plurals.numbers) > 1 and fits
        filled[f"msgstr[{form}]"] = (singular if is_singular else plural).write()
    return filled | {keyword: string for keyword, string in entry.translations.items() if string}


def _field(header: Entry, name: str) -> str:
    match = re.search(rf"(?i)(?:^|\\n){name}:(.*?)(?:\\n|$)", header.strings["msgstr"])
    return match[1].strip() if match else ""


def _language(header: Entry) -> str:
    """Without a variant such as `@latin`, and empty for a template's stand-in."""
    code = re.split("[@.]", _field(header, "Language"))[0]
    return "" if code in ("LANGUAGE", "LL") else code


def _update_header(catalog: Catalog, header: Entry, plurals: Plurals | None, job: Job) -> None:
    changes = {}
    if not _language(header):
        changes["Language"] = job.target_lang.replace("-", "_")
        catalog.set_flags(header, [flag for flag in header.flags if flag != "fuzzy"])  # It is a template no more.
    if not _field(header, "Content-Type").lower().endswith("charset=utf-8"):
        changes["Content-Type"] = "text/plain; charset=UTF-8"
    if not _field(header, "Content-Transfer-Encoding").endswith("bit"):
        changes["Content-Transfer-Encoding"] = "8bit"
    if plurals is None and "INTEGER" in _field(header, "Plural-Forms"):
        plurals = Plurals.of_target(job)
    if plurals and plurals.header != _field(header, "Plural-Forms"):
        changes["Plural-Forms"] = plurals.header
    if changes:
        lines = {line.partition(":")[0].lower(): line for line in header.strings["msgstr"].split("\\n") if line}
        lines |= {name.lower(): f"{name}: {value}" for name, value in changes.items()}
        catalog.set_translations(header, {"msgstr": "".join(f"{line}\\n" for line in lines.values())})
