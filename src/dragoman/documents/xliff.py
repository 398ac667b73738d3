"""XLIFF 1.2 and 2. Untranslated units get a target that is marked for review; the others are left alone."""

import io
import re
from collections.abc import Iterator, Mapping, Sequence
from copy import deepcopy
from typing import BinaryIO

from lxml import etree

from dragoman import safe_xml
from dragoman.content.passages import TranslatedSentence
from dragoman.corpus.formats.xliff import context_of_unit
from dragoman.documents import xliff_states, xliff_trados
from dragoman.documents.job import Job
from dragoman.documents.message import fault_of, translate_messages
from dragoman.documents.message_markup import Markup
from dragoman.documents.text_file import TextFile
from dragoman.documents.unit import Unit
from dragoman.documents.xliff_inline import XML, XliffText, inherited
from dragoman.documents.xliff_states import MEMOQ, Matches
from dragoman.errors import DragomanError

MAX_BYTES = 200_000_000  # with attachments; the rest has the limit of any text file

_MEMOQ_STATES = {
    "NotStarted": "initial",
    "ManuallyConfirmed": "final",
    "Reviewer1Confirmed": "final",
    "Proofread": "final",
}
_ATTACHMENT = re.compile(rb"(<internal-file\b[^<>]*+(?<!/)>)([\w\s+/=]{1000,}+)(?=</)")
_SET_ASIDE = re.compile(rb"<\?attachment (\d++)\s*+\?>")
_DECLARATION = re.compile(r"\s*<\?xml\s[^>]*>")


def translate(source: BinaryIO, output: BinaryIO, job: Job) -> None:
    document, attachments = _without_attachments(source, job)
    file = TextFile.read(io.BytesIO(document), job)
    tree = _parse(file.text, job)
    root = tree.getroot()
    is_version_2 = root.get("version", "").startswith("2") or "document:2" in root.tag
    holders = list(_untranslated(root, "segment" if is_version_2 else "trans-unit", job))
    segments = [(segment, holder) for holder in holders for segment in _segments(_new_target(holder))]
    drafts = list(xliff_trados.new_drafts(root, job))
    segments += [(XliffText(draft), draft) for draft in drafts]
    messages = [segment.message(holder.sourceline, job, context_of_unit(holder)) for segment, holder in segments]
    translate_messages(messages, job)
    units: dict[etree._Element, list[Unit[Markup]]] = {}
    for (segment, holder), message in zip(segments, messages, strict=True):
        segment.write(message.write())
        units.setdefault(holder, []).extend(message.units)

    for holder in holders:
        mark = xliff_states.mark_version_2 if is_version_2 else xliff_states.mark_version_1
        mark(holder, _matches(units[holder]))
    for draft in drafts:
        xliff_trados.mark_origin(draft, xliff_states.percentage_of(_matches(units[draft])))
    if job.notes:
        _add_notes(units)
    declare = _declare_version_2 if is_version_2 else _declare_version_1
    declared = [declare(holder, job.target_lang) for holder in (*holders, *drafts)]
    for languages in dict.fromkeys(declared):
        job.warn_of_other_languages(*languages)
    if not holders and not drafts:
        job.notify(f"{job.name} has no untranslated unit, so nothing was filled")
    written = file.encode(f'<?xml version="1.0" encoding="UTF-8"?>\n{etree.tostring(tree, encoding="unicode")}\n')
    output.write(_SET_ASIDE.sub(lambda found: attachments.get(found[1], found[0]), written))


def _without_attachments(source: BinaryIO, job: Job) -> tuple[bytes, dict[bytes, bytes]]:
    """Trados keeps the original document in the file, in Base64, and that may be far larger than the text."""
    data = source.read(MAX_BYTES + 1)
    if len(data) > MAX_BYTES:
        raise DragomanError(f"{job.name} is larger than {MAX_BYTES // 10**6} MB; split it into smaller files")
    attachments: dict[bytes, bytes] = {}

    def set_aside(found: re.Match[bytes]) -> bytes:
        attachments[key := b"%d" % len(attachments)] = found[2]
        line_end = b"\r\n" if b"\r" in found[2] else b"\n"
        return b"%b<?attachment %b%b?>" % (found[1], key, line_end * found[2].count(b"\n"))  # Lines still count.

    return _ATTACHMENT.sub(set_aside, data), attachments


def _parse(text: str, job: Job) -> etree._ElementTree:
    if declaration := _DECLARATION.match(text):  # It may name the encoding that the text was in. Its lines still count.
        text = "\n" * declaration[0].count("\n") + text[declaration.end() :]
    tree = safe_xml.parse(text.encode(), job.name, job.notify)
    if safe_xml.local_name(root := tree.getroot()) != "xliff":
        raise job.error(root.sourceline, "the outermost element is not <xliff>; export the file as XLIFF 1.2 or 2.0")
    return tree


def _untranslated(root: etree._Element, name: str, job: Job) -> Iterator[etree._Element]:
    """The elements that hold a source, and no translation of it."""
    holders = [node for node in root.iter(f"{{*}}{name}") if inherited(node, "translate") != "no"]
    holders = [node for node in holders if not xliff_trados.is_segmented(node) and not _is_locked(node)]
    for holder in holders:
        if holder.find("{*}source") is None:
            raise job.error(holder.sourceline, f"this <{name}> has no <source>; add one or export the file again")
    # Some tools start every target as a copy of its source. Among real translations, a copy is a real one too.
    unmarked = [holder for holder in holders if not _state(holder) and _words(holder, "target")]
    prefilled = 2 * sum(_words(holder, "target") == _words(holder, "source") for holder in unmarked) > len(unmarked)
    for holder in holders:
        state, source, target = _state(holder), _words(holder, "source"), _words(holder, "target")
        is_copy = target == source and (state == "initial" or (prefilled and not state))
        is_empty = not target and state not in ("approved", "reviewed", "signed-off", "final")
        if not (is_empty or is_copy or state in ("new", "needs-translation")):
            continue
        if faults := [fault for segment in _segments(_model(holder)) if (fault := fault_of(segment.string))]:
            job.notify(f"{job.name}, line {holder.sourceline}: {faults[0]}")
        elif source or (holder.find("{*}source/*") is not None and holder.find("{*}target/*") is None):
            yield holder


def _is_locked(holder: etree._Element) -> bool:
    return holder.get(f"{MEMOQ}locked") in ("locked", "true", "yes")


def _state(holder: etree._Element) -> str | None:
    if status := holder.get(f"{MEMOQ}status"):
        return _MEMOQ_STATES.get(status, "translated")
    target = holder.find("{*}target")
    if holder.get("approved") == "yes":
        return "approved"
    return holder.get("state") or (None if target is None else target.get("state"))


def _words(holder: etree._Element, name: str) -> str:
    node = holder.find(f"{{*}}{name}")
    return "" if node is None else "".join("".join(node.itertext()).split())


def _model(holder: etree._Element) -> etree._Element:
    """The source, in its segmented form if it has one."""
    segmented = holder.find("{*}seg-source")
    return holder.find("{*}source") if segmented is None else segmented


def _new_target(holder: etree._Element) -> etree._Element:
    """A copy of the source, in the place of the old target and with its attributes."""
    model, old = _model(holder), holder.find("{*}target")
    target = deepcopy(model)
    target.tag = etree.QName(etree.QName(model).namespace, "target").text
    target.attrib.pop(f"{XML}lang", None)
    if old is None:
        indent = holder.text if model.getprevious() is None else model.getprevious().tail
        holder.insert(holder.index(model) + 1, target)
        model.tail = indent
    else:
        target.attrib.update(old.attrib)
        target.tail = old.tail
        holder.replace(old, target)
    return target


def _segments(target: etree._Element) -> list[XliffText]:
    marked = [node for node in target.iter("{*}mrk") if node.get("mtype") == "seg"]
    return [XliffText(node) for node in marked or [target]]


def _matches(units: Sequence[Unit[Markup]]) -> Matches:
    return [match for unit in units for match in unit.matches]


def _add_notes(units: Mapping[etree._Element, Sequence[Unit[Markup]]]) -> None:
    """The segments of Trados share the notes of their paragraph."""
    sentences: dict[etree._Element, list[TranslatedSentence]] = {}
    for holder, held_units in units.items():
        noted = next(holder.iterancestors("{*}trans-unit"), holder)
        sentences.setdefault(noted, []).extend(sentence for unit in held_units for sentence in unit.sentences)
    for holder, noted_sentences in sentences.items():
        xliff_states.add_notes(holder, noted_sentences)


def _declare_version_1(node: etree._Element, target_lang: str) -> tuple[str | None, str | None]:
    """Returns the languages that the file declares."""
    file, target = next(node.iterancestors("{*}file"), node), node.find("{*}target")
    declared = None if target is None else target.get(f"{XML}lang")
    file.set("target-language", file.get("target-language") or declared or target_lang)
    return file.get("source-language"), file.get("target-language")


def _declare_version_2(segment: etree._Element, target_lang: str) -> tuple[str | None, str | None]:
    root = segment.getroottree().getroot()
    root.set("trgLang", root.get("trgLang") or target_lang)
    return root.get("srcLang"), root.get("trgLang")
