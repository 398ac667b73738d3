"""gettext catalogues and templates. Empty and outdated translations are filled and marked fuzzy; the rest stay."""

from typing import BinaryIO

from dragoman.content.passages import describe
from dragoman.documents.job import Job
from dragoman.documents.message import fault_of, translate_messages
from dragoman.documents.po_catalog import Catalog, PoEntry
from dragoman.documents.po_drafts import Drafts
from dragoman.documents.po_message import PoMessage, unescaped
from dragoman.documents.po_plurals import Plurals
from dragoman.documents.text_file import TextFile


def translate(source: BinaryIO, output: BinaryIO, job: Job) -> None:
    file = TextFile.read(source, job)
    catalog = Catalog.with_header(file.text, job)
    drafts = Drafts(catalog)
    entries = [entry for entry in catalog.entries if not entry.is_header]
    if doubtful := [entry for entry in entries if drafts.is_doubtful(entry)]:
        job.notify(
            f"{job.name}, line {doubtful[0].line}: kept the fuzzy translations that may be a person's "
            f"({len(doubtful):,} in all); empty those that are to be redone, or merge with msgmerge --previous"
        )
    entries = [entry for entry in entries if drafts.is_outdated(entry) or not all(entry.translations.values())]
    entries = [entry for entry in entries if _can_be_read(entry, job)]
    messages = [
        [PoMessage(string, entry.flags, entry.line, job, entry.strings.get("msgctxt", "")) for string in entry.sources]
        for entry in entries
    ]
    translate_messages([form.message for forms in messages for form in forms], job)

    plurals = Plurals.from_header(catalog.field("Plural-Forms"))
    if plurals is None and any("msgid_plural" in entry.strings for entry in catalog.entries):
        plurals = Plurals.of_target(job)
    for entry, forms in zip(entries, messages, strict=True):
        notes = describe([sentence for form in forms for sentence in form.message.sentences]) if job.notes else []
        drafts.write(entry, _filled(forms, plurals), notes)
    if entries:
        job.warn_of_other_languages(catalog.field("X-Source-Language"), catalog.language)
    else:
        job.notify(f"{job.name} has no untranslated message, so nothing was filled")
    _update_header(catalog, plurals, job)
    output.write(file.encode(str(catalog)))


def _can_be_read(entry: PoEntry, job: Job) -> bool:
    for string in entry.sources:
        if fault := fault_of(unescaped(string)[0]):
            job.notify(f"{job.name}, line {entry.line}: {fault}")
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


def _update_header(catalog: Catalog, plurals: Plurals | None, job: Job) -> None:
    header, changes = catalog.header, {}
    if not catalog.language:
        changes["Language"] = job.target_lang.replace("-", "_")
        catalog.set_flags(header, [flag for flag in header.flags if flag != "fuzzy"])  # It is a template no more.
    if not catalog.field("Content-Type").lower().endswith("charset=utf-8"):
        changes["Content-Type"] = "text/plain; charset=UTF-8"
    if not catalog.field("Content-Transfer-Encoding").endswith("bit"):
        changes["Content-Transfer-Encoding"] = "8bit"
    if plurals is None and "INTEGER" in catalog.field("Plural-Forms"):
        plurals = Plurals.of_target(job)
    if plurals and plurals.header != catalog.field("Plural-Forms"):
        changes["Plural-Forms"] = plurals.header
    if changes:
        catalog.set_fields(changes)
