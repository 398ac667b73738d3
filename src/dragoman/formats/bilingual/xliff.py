"""XLIFF 1.2 and 2.0, and the files of Trados and memoQ.

A unit is filled if its target is missing, empty, `new`, `needs-translation` or an untouched copy of the source. Other
translations, locked units and those with `translate="no"` stay. A match from the memory is added as an `alt-trans` or
an `mtc:match`. A file that declares other languages is still filled, with a warning.

- In 1.2, a draft has the state `needs-review-translation`, with the `state-qualifier` `mt-suggestion` or `fuzzy-match`.
  An exact match is `translated`, with `exact-match`.
- In 2.0, the `subState` is `dragoman:needs-review`, `dragoman:fuzzy-match` or `dragoman:exact-match`.
- Trados gets `conf="Draft" origin="mt"`, and memoQ gets `mq:status="MachineTranslated"`.
"""

import io
import re
from collections.abc import Iterable, Iterator, Sequence
from copy import deepcopy
from functools import cache, cached_property, partial
from typing import BinaryIO, NamedTuple

from lxml import etree

from dragoman import safe_xml
from dragoman.content.passages import TranslatedSentence
from dragoman.content.units import Unit
from dragoman.formats.bilingual import xliff_marks, xliff_trados, xliff_units
from dragoman.formats.bilingual.keys import numbered
from dragoman.formats.bilingual.xliff_inline import XliffText, inherited
from dragoman.formats.bilingual.xliff_units import MEMOQ, XML_LANG, Segment, has_content, is_from_trados
from dragoman.formats.document import Document, DocumentString
from dragoman.formats.messages.message import About, Message, fault_of, reread
from dragoman.formats.options import Options
from dragoman.formats.text_file import TextFile, read_at_most

MAX_BYTES = 200_000_000  # with attachments; the rest has the limit of any text file

_ATTACHMENT = re.compile(rb"(<internal-file\b[^<>]*+(?<!/)>)([\w\s+/=]{1000,}+)(?=</)")
_SET_ASIDE = re.compile(rb"<\?attachment (\d++)\s*+\?>")
_DECLARATION = re.compile(r"\s*<\?xml\s[^>]*>")


class _Draft(NamedTuple):
    """A source that is to be filled, as a message for each of its marked sentences, or one for all of it."""

    segment: Segment
    messages: list[Message]

    @property
    def units(self) -> list[Unit]:
        return [unit for message in self.messages for unit in message.units]


def read(source: BinaryIO, options: Options) -> Document:
    file = _XliffFile(source, options)
    strings = [DocumentString("", read=partial(file.units, holder)) for holder in file.holders]
    first_of_each = {holder.getparent(): holder for holder in reversed(file.holders)}.values()
    return Document(
        file.write, (), strings, file.reread, list(dict.fromkeys(map(xliff_units.languages_of, first_of_each)))
    )


def parse(text: str, options: Options) -> etree._ElementTree:
    """The tree of a decoded XML file. Its declaration may name the encoding that it was in, and so is dropped."""
    if declaration := _DECLARATION.match(text):
        text = "\n" * declaration[0].count("\n") + text[declaration.end() :]  # Its lines still count.
    return safe_xml.parse(text.encode(), options.name, options.notify)


def spell(tree: etree._ElementTree) -> str:
    """The text of a file that holds the tree."""
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{etree.tostring(tree, encoding="unicode")}\n'


def keyed_entries(root: etree._Element) -> dict[str, etree._Element]:
    """Each <trans-unit> or <unit> by its key."""
    entries = list(root.iter("{*}trans-unit", "{*}unit"))
    return dict(zip(numbered(map(xliff_units.entry_name, entries)), entries, strict=True))


class _XliffFile:
    def __init__(self, source: BinaryIO, options: Options) -> None:
        document, self._attachments = _without_attachments(source, options)
        self._file, self._options = TextFile.read(io.BytesIO(document), options), options
        self._root = root = parse(self._file.text, options).getroot()
        if safe_xml.local_name(root) != "xliff":
            raise options.error(
                root.sourceline, "the outermost element is not <xliff>; export the file as XLIFF 1.2 or 2.0"
            )
        self._is_version_2 = root.get("version", "").startswith("2") or "document:2" in root.tag
        self.holders = list(root.iter("{*}segment" if self._is_version_2 else "{*}trans-unit"))
        self._keys = {entry: key for key, entry in keyed_entries(root).items()}
        self._is_prefilled = cache(partial(xliff_units.starts_from_copies, self.holders))
        self._read: dict[etree._Element, list[_Draft | Unit]] = {}
        self._locked = 0  # empty segments of Trados

    def units(self, holder: etree._Element) -> Iterable[Unit]:
        if holder not in self._read:
            self._read[holder] = list(self._read_holder(holder))
        return [unit for it in self._read[holder] for unit in (it.units if isinstance(it, _Draft) else [it])]

    def reread(self) -> Iterable[Unit]:
        return reread(message for _, draft in self._drafts() for message in draft.messages)

    def write(self) -> bytes:
        options, drafts = self._options, list(self._drafts())
        filled = [(holder, draft) for holder, draft in drafts if all(it.is_translated for it in draft.messages)]
        sentences: dict[etree._Element, list[TranslatedSentence]] = {}  # The segments of Trados share their notes.
        for holder, draft in filled:
            self._fill(holder, draft)
            sentences.setdefault(holder, []).extend(sentence for unit in draft.units for sentence in unit.sentences)
        for holder, noted in sentences.items() if options.notes else ():
            xliff_marks.add_notes(holder, noted)
        for languages in dict.fromkeys(map(self._declare_target, sentences)):
            options.warn_of_other_languages(*languages)
        if self._locked:
            segments = f"{self._locked:,} locked segment{'s' * (self._locked > 1)}"
            options.notify(f"{options.name}: left {segments} empty; unlock any that is to be filled")
        if not drafts:
            options.notify(f"{options.name} has no untranslated unit, so nothing was filled")
        written = self._file.encode(spell(self._root.getroottree()))
        return _SET_ASIDE.sub(lambda found: self._attachments.get(found[1], found[0]), written)

    def _drafts(self) -> Iterator[tuple[etree._Element, _Draft]]:
        return ((holder, it) for holder, read in self._read.items() for it in read if isinstance(it, _Draft))

    def _read_holder(self, holder: etree._Element) -> Iterator[_Draft | Unit]:
        is_open = inherited(holder, "translate") != "no" and holder.get(f"{MEMOQ}locked") not in (
            "locked",
            "true",
            "yes",
        )
        if is_open and holder.find("{*}source") is None:
            name = safe_xml.local_name(holder)
            raise self._options.error(
                holder.sourceline, f"this <{name}> has no <source>; add one or export the file again"
            )
        key = self._keys.get(xliff_units.entry_of(holder))
        for segment in xliff_units.segments_of(holder, self._is_prefilled):
            if segment.state != "new":
                unit = xliff_units.as_unit(segment, holder)
                unit.key = key
                yield unit
            elif is_open and (texts := self._texts_to_fill(holder, segment)):
                about = About(key, xliff_units.context_of(holder), xliff_units.notes_of(holder))
                yield _Draft(segment, [text.message(holder.sourceline, self._options, about) for text in texts])

    def _texts_to_fill(self, holder: etree._Element, segment: Segment) -> Sequence[XliffText]:
        """None where the segment is empty, locked or malformed."""
        texts: Sequence[XliffText] = [XliffText(segment.source)] if segment.name else _texts(_model(holder))
        faults = [fault for text in texts if (fault := fault_of(text.string))]
        if not segment.name:
            has_only_codes = len(segment.source) and (segment.target is None or not len(segment.target))
            texts = texts if has_only_codes or xliff_units.words(segment.source) else []
        elif not has_content(segment.source):
            return []
        elif xliff_trados.is_locked(holder, segment.name):
            self._locked += not has_content(segment.target)
            return []
        elif not xliff_trados.has_place_for(holder, segment.name):
            faults.append("the target lacks a segment; add it")
        if faults:
            self._options.notify(f"{self._options.name}, line {holder.sourceline}: {faults[0]}")
        return [] if faults else texts

    def _fill(self, holder: etree._Element, draft: _Draft) -> None:
        matches = [match for unit in draft.units for match in unit.matches]
        texts: Sequence[XliffText]
        if in_trados := is_from_trados(holder):
            percentage = xliff_marks.percentage_of(matches)
            texts = [XliffText(xliff_trados.new_draft(holder, draft.segment.name, percentage, self._by_id))]
        else:
            texts = _texts(_new_target(holder))
        for text, message in zip(texts, draft.messages, strict=True):
            text.write(message.write())
        if not in_trados:
            (xliff_marks.mark_version_2 if self._is_version_2 else xliff_marks.mark_version_1)(holder, matches)

    def _declare_target(self, holder: etree._Element) -> tuple[str | None, str | None]:
        """Gives the file the target's language if it declares none. Returns the two that it then declares."""
        source, target = xliff_units.languages_of(holder)
        file = self._root if self._is_version_2 else next(holder.iterancestors("{*}file"), holder)
        file.set("trgLang" if self._is_version_2 else "target-language", target or self._options.target_lang)
        return source, target

    @cached_property
    def _by_id(self) -> dict[str, etree._Element]:
        return {holder.get("id"): holder for holder in self.holders}


def _without_attachments(source: BinaryIO, options: Options) -> tuple[bytes, dict[bytes, bytes]]:
    """Trados keeps the original document in the file, in Base64, and that may be far larger than the text."""
    data = read_at_most(source, MAX_BYTES, options.name)
    attachments: dict[bytes, bytes] = {}

    def set_aside(found: re.Match[bytes]) -> bytes:
        attachments[key := b"%d" % len(attachments)] = found[2]
        line_end = b"\r\n" if b"\r" in found[2] else b"\n"
        return b"%b<?attachment %b%b?>" % (found[1], key, line_end * found[2].count(b"\n"))  # Lines still count.

    return _ATTACHMENT.sub(set_aside, data), attachments


def _model(holder: etree._Element) -> etree._Element:
    """The source, in its segmented form if it has one."""
    segmented = holder.find("{*}seg-source")
    return holder.find("{*}source") if segmented is None else segmented


def _new_target(holder: etree._Element) -> etree._Element:
    """A copy of the source, in the place of the old target and with its attributes."""
    model, old = _model(holder), holder.find("{*}target")
    target = deepcopy(model)
    target.tag = etree.QName(etree.QName(model).namespace, "target").text
    target.attrib.pop(XML_LANG, None)
    if old is None:
        indent = holder.text if model.getprevious() is None else model.getprevious().tail
        holder.insert(holder.index(model) + 1, target)
        model.tail = indent
    else:
        target.attrib.update(old.attrib)
        target.tail = old.tail
        holder.replace(old, target)
    return target


def _texts(node: etree._Element) -> Sequence[XliffText]:
    marked = [segment for segment in node.iter("{*}mrk") if segment.get("mtype") == "seg"] if len(node) else []
    return [XliffText(segment) for segment in marked or [node]]
