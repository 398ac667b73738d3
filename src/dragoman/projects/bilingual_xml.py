"""Bringing the translations of an XLIFF or Qt Linguist file into a new export of its source."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from copy import deepcopy

from lxml import etree

from dragoman import safe_xml
from dragoman.formats.options import DocumentString, Job
from dragoman.formats.text_file import TextFile
from dragoman.languages import closeness
from dragoman.projects.edits import UnmatchedEditError

_ENTRIES = ("{*}trans-unit", "{*}unit", "message")
_SOURCES = ("{*}source", "{*}seg-source")
_TARGETS = ("{*}target", "translation")
_LANGUAGES = {"file": "target-language", "xliff": "trgLang", "TS": "language"}
_DECLARATION = re.compile(r"\s*<\?xml\s[^>]*>")


class XmlFile:
    keeps_removed = False

    def __init__(self, file: TextFile, job: Job) -> None:
        self._file, self._job = file, job
        text = _DECLARATION.sub(lambda found: "\n" * found[0].count("\n"), file.text, count=1)
        self._tree = safe_xml.parse(text.encode(), job.name, lambda _: None)
        self._entries = dict(_keyed(self._tree.getroot()))
        root = self._tree.getroot()
        # In Qt's file for the source language, the translations are the true wording of the sources.
        self._is_template = (
            root.tag == "TS" and not self._fits(root) and closeness(root.get("language"), job.source_lang)
        )
        self.strings = [self._string(key, entry) for key, entry in self._entries.items()]

    def merged(self, old: "XmlFile | None", kept: Mapping[str, bool], fill: Callable[[bytes], bytes]) -> bytes:
        if not self._is_template:
            self._declare_language()
        carried = {
            key: _updated(old._entries[key], self._entries[key], key)
            for key, is_edited in kept.items()
            if old and (is_edited or self._is_template or not _translation(self._entries[key]))
        }
        if not self._is_template:
            return fill(self._with(carried))
        for key in carried:  # The format passes over these, and would take their translations for the wording.
            for translation in self._entries[key].iter("translation"):
                translation.set("type", "vanished")
        text = fill(self._with({})).decode()
        return XmlFile(TextFile.of(text, self._job), self._job)._with(carried)

    def _string(self, key: str, entry: etree._Element) -> DocumentString:
        source, translation = "".join(map(_spelling, _sources(entry))), _translation(entry)
        if self._is_template:
            return DocumentString(source + (translation or ""), key)
        return DocumentString(source, key, target=translation)

    def _with(self, entries: Mapping[str, etree._Element]) -> bytes:
        for key, entry in entries.items():
            self._entries[key].getparent().replace(self._entries[key], entry)
        text = etree.tostring(self._tree, encoding="unicode")
        return self._file.encode(f'<?xml version="1.0" encoding="UTF-8"?>\n{text}\n')

    def _fits(self, node: etree._Element) -> bool:
        declared = node.get(_LANGUAGES[safe_xml.local_name(node)])
        return not declared or bool(closeness(declared, self._job.target_lang))

    def _declare_language(self) -> None:
        """Translations into another language are of no use."""
        for node in self._tree.iter("{*}file", "{*}xliff", "TS"):
            name, language = _LANGUAGES[safe_xml.local_name(node)], self._job.target_lang
            if not self._fits(node):
                node.set(name, language.replace("-", "_") if node.tag == "TS" else language)
                for target in list(node.iter(*_TARGETS)):
                    _clear(target)
            elif not node.get(name) and (node.get("source-language") or node.get("srcLang")):
                node.set(name, language)


def _clear(target: etree._Element) -> None:
    parent = target.getparent()
    for attribute in "approved", "state", "subState":
        parent.attrib.pop(attribute, None)
    if target.tag != "translation":
        parent.remove(target)
    elif target.get("type") not in ("vanished", "obsolete"):
        target.clear(keep_tail=True)
        target.set("type", "unfinished")


def _keyed(root: etree._Element) -> Iterator[tuple[str, etree._Element]]:
    seen: Counter[str] = Counter()
    for entry in root.iter(*_ENTRIES):
        if entry.tag == "message":
            names = [entry.getparent().findtext("name"), entry.get("id") or entry.findtext("source")]
            names.append(entry.findtext("comment"))
        else:
            file = next(entry.iterancestors("{*}file"), root)
            names = [file.get("original") or file.get("id"), entry.get("resname") or entry.get("id")]
        seen[key := "/".join(filter(None, names))] += 1
        yield key if seen[key] == 1 else f"{key} ({seen[key]})", entry


def _own(entry: etree._Element, names: tuple[str, ...]) -> list[etree._Element]:
    """Not those of the suggestions that a translation memory has left."""
    suggestions = "{*}alt-trans", "{*}match"
    return [node for node in entry.iter(*names) if next(node.iterancestors(*suggestions), None) is None]


def _sources(entry: etree._Element) -> list[etree._Element]:
    return _own(entry, ("{*}source",))


def _translation(entry: etree._Element) -> str | None:
    """With all that a reviewer may change: its state and the notes."""
    targets = _own(entry, _TARGETS)
    if not any(len(target.findall("{*}*[@id]")) or "".join(target.itertext()).strip() for target in targets):
        return None
    states = (f"[{value}]" for node in entry.iter("{*}trans-unit", "{*}segment") for value in _states(node))
    return "".join([*map(_spelling, [*targets, *entry.iter("{*}note", "translatorcomment")]), *states])


def _states(node: etree._Element) -> list[str]:
    return [value for name, value in node.attrib.items() if name.endswith(("approved", "state", "status"))]


def _updated(old: etree._Element, new: etree._Element, key: str) -> etree._Element:
    """The old entry, with the source and the places in the program that the new one has."""
    entry = deepcopy(old)
    entry.tail = new.tail
    if list(map(_spelling, _sources(old))) != list(map(_spelling, _sources(new))):
        stale, fresh = _own(entry, _SOURCES), _own(new, _SOURCES)
        if [node.tag for node in stale] != [node.tag for node in fresh]:
            raise UnmatchedEditError(f"divides {key} into other segments than its source")
        for node, replacement in zip(stale, fresh, strict=True):
            node.getparent().replace(node, deepcopy(replacement))
    for location in entry.findall("location"):
        entry.remove(location)
    entry[:0] = map(deepcopy, new.findall("location"))
    return entry


def _spelling(node: etree._Element) -> str:
    return re.sub(r' xmlns(?::[\w.-]+)?="[^"]*"', "", etree.tostring(node, encoding="unicode", with_tail=False))
