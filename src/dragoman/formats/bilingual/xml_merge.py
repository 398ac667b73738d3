"""Bringing the translations of an XML file, such as XLIFF, into a new export of its source."""

import re
from abc import abstractmethod
from collections.abc import Mapping
from copy import deepcopy
from functools import cache, partial

from lxml import etree

from dragoman import safe_xml
from dragoman.formats.bilingual import xliff, xliff_units
from dragoman.formats.bilingual.merging import BilingualEntry, BilingualFile, Carried, MergeError
from dragoman.formats.options import Options
from dragoman.formats.text_file import TextFile
from dragoman.languages import closeness

_STATES = "approved", "state", "status"


class XmlFile(BilingualFile):
    """A file whose entries are elements, each of which is carried over whole."""

    def __init__(self, file: TextFile, options: Options) -> None:
        self._file, self._options = file, options
        self._tree = xliff.parse(file.text, options)
        self._elements = self._keyed(self._tree.getroot())

    @abstractmethod
    def _keyed(self, root: etree._Element) -> dict[str, etree._Element]: ...

    @abstractmethod
    def _brings_translation(self, key: str) -> bool: ...

    def text_of(self, key: str) -> str:
        return str(etree.tostring(self._elements[key], encoding="unicode", with_tail=False))

    def _carried_elements(self, old: "XmlFile | None", carried: Mapping[str, Carried]) -> dict[str, etree._Element]:
        """Each old entry, with the source that the new one has."""
        elements = {}
        for key, (is_persons, text) in carried.items():
            if is_persons or not self._brings_translation(key):
                element = (
                    safe_xml.parse(text.encode(), key).getroot() if text else deepcopy((old or self)._elements[key])
                )
                elements[key] = _with_source_of(self._elements[key], element, key)
        return elements

    def _with(self, elements: Mapping[str, etree._Element]) -> bytes:
        for key, element in elements.items():
            self._elements[key].getparent().replace(self._elements[key], element)
        return self._file.encode(xliff.spell(self._tree))


class XliffFile(XmlFile):
    def __init__(self, file: TextFile, options: Options) -> None:
        super().__init__(file, options)
        holders = list(self._tree.iter("{*}trans-unit", "{*}segment"))
        self._is_prefilled = cache(partial(xliff_units.starts_from_copies, holders))
        self.entries = [self._entry(key, element) for key, element in self._elements.items()]

    def merged(self, old: XmlFile | None, carried: Mapping[str, Carried]) -> bytes:
        for node in self._tree.iter("{*}file", "{*}xliff"):
            self._declare_language(node)
        return self._with(self._carried_elements(old, carried))

    def _keyed(self, root: etree._Element) -> dict[str, etree._Element]:
        return xliff.keyed_entries(root)

    def _brings_translation(self, key: str) -> bool:
        return self._entry(key, self._elements[key]).translation is not None

    def _entry(self, key: str, element: etree._Element) -> BilingualEntry:
        holders = list(element.iter("{*}trans-unit", "{*}segment"))
        segments = [it for holder in holders for it in xliff_units.segments_of(holder, self._is_prefilled)]
        authors = {it.author for it in segments if it.state != "new" or _has_codes(it.target)}
        source = "".join(map(spelling, own_nodes(element, "{*}source")))
        if not authors:
            return BilingualEntry(key, source, None)
        states = (f"[{value}]" for holder in holders for name, value in holder.items() if name.endswith(_STATES))
        translation = "".join([*map(spelling, [*own_nodes(element, "{*}target"), *element.iter("{*}note")]), *states])
        return BilingualEntry(key, source, translation, authors.pop() if len(authors) == 1 else None)

    def _declare_language(self, node: etree._Element) -> None:
        """Translations into another language are of no use."""
        name, language = "target-language" if node.tag.endswith("file") else "trgLang", self._options.target_lang
        if node.get(name) and not closeness(node.get(name), language):
            node.set(name, language)
            for target in list(node.iter("{*}target")):
                for attribute in "approved", "state", "subState":
                    target.getparent().attrib.pop(attribute, None)
                target.getparent().remove(target)
        elif not node.get(name) and (node.get("source-language") or node.get("srcLang")):
            node.set(name, language)


def own_nodes(entry: etree._Element, *names: str) -> list[etree._Element]:
    """Not those of the suggestions that a translation memory has left."""
    return [node for node in entry.iter(*names) if next(node.iterancestors("{*}alt-trans", "{*}match"), None) is None]


def spelling(node: etree._Element) -> str:
    """The element as it is written, less the namespaces that it inherits."""
    return re.sub(r' xmlns(?::[\w.-]+)?="[^"]*"', "", etree.tostring(node, encoding="unicode", with_tail=False))


def _has_codes(target: etree._Element | None) -> bool:
    """A target with no words is a translation if its source has none either, and has only codes."""
    return target is not None and not xliff_units.words(target) and target.find("{*}*[@id]") is not None


def _with_source_of(new: etree._Element, entry: etree._Element, key: str) -> etree._Element:
    entry.tail = new.tail
    if list(map(spelling, own_nodes(entry, "{*}source"))) != list(map(spelling, own_nodes(new, "{*}source"))):
        stale, fresh = (own_nodes(element, "{*}source", "{*}seg-source") for element in (entry, new))
        if [node.tag for node in stale] != [node.tag for node in fresh]:
            raise MergeError(f"divides {key} into other segments than its source")
        for node, replacement in zip(stale, fresh, strict=True):
            node.getparent().replace(node, deepcopy(replacement))
    return entry
