"""Bringing the translations of a Qt Linguist file into a new export of its source."""

from collections.abc import Mapping
from copy import deepcopy

from lxml import etree

from dragoman.formats.bilingual.keys import numbered
from dragoman.formats.bilingual.merging import BilingualEntry, Carried
from dragoman.formats.bilingual.xliff_units import words
from dragoman.formats.bilingual.xml_merge import XmlFile, spelling
from dragoman.formats.options import Options
from dragoman.formats.strings.qt import entry_name, is_template
from dragoman.formats.text_file import TextFile
from dragoman.languages import closeness


class QtFile(XmlFile):
    def __init__(self, file: TextFile, options: Options) -> None:
        super().__init__(file, options)
        self._is_template = is_template(self._tree.getroot().get("language", ""), options)
        self._waiting: dict[str, etree._Element] = {}  # A template's translations go in once it has been filled.
        self.entries = [self._entry(key, message) for key, message in self._elements.items()]

    def merged(self, old: XmlFile | None, carried: Mapping[str, Carried]) -> bytes:
        if not self._is_template:
            self._declare_language()
        messages = self._carried_elements(old, carried)
        for key, message in messages.items():
            for location in message.findall("location"):
                message.remove(location)
            message[:0] = map(deepcopy, self._elements[key].findall("location"))
        if not self._is_template:
            return self._with(messages)
        self._waiting = messages
        for key in messages:  # The format passes over these, and would take their translations for the wording.
            for translation in self._elements[key].iter("translation"):
                translation.set("type", "vanished")
        return self._with({})

    def finished(self, filled: bytes) -> bytes:
        if not self._is_template:
            return filled
        return QtFile(TextFile.of(filled.decode(), self._options), self._options)._with(self._waiting)

    def _keyed(self, root: etree._Element) -> dict[str, etree._Element]:
        messages = list(root.iter("message"))
        names = (
            entry_name(it.getparent().findtext("name"), it.get("id") or it.findtext("source"), it.findtext("comment"))
            for it in messages
        )
        return dict(zip(numbered(names), messages, strict=True))

    def _brings_translation(self, key: str) -> bool:
        return self._entry(key, self._elements[key]).translation is not None

    def _entry(self, key: str, message: etree._Element) -> BilingualEntry:
        source = "".join(map(spelling, message.iter("source")))
        nodes = [*message.iter("translation"), *message.iter("translatorcomment")]
        translation = "".join(map(spelling, nodes)) if words(message.find("translation")) else None
        if self._is_template:
            return BilingualEntry(key, source + (translation or ""), None)
        return BilingualEntry(key, source, translation)

    def _declare_language(self) -> None:
        """Translations into another language are of no use."""
        root, language = self._tree.getroot(), self._options.target_lang
        if root.get("language") and not closeness(root.get("language"), language):
            root.set("language", language.replace("-", "_"))
            for translation in root.iter("translation"):
                if translation.get("type") not in ("vanished", "obsolete"):
                    translation.clear(keep_tail=True)
                    translation.set("type", "unfinished")
