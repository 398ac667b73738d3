"""Apple's plural rules.

Each rule gets the plural forms of the target language.
"""

from typing import BinaryIO

from dragoman.formats.document import Document
from dragoman.formats.messages.plurals import CATEGORIES
from dragoman.formats.options import Options
from dragoman.formats.strings.rewriter import PluralItem, Rewriter, bracketed
from dragoman.formats.strings.styles import printf_style
from dragoman.formats.strings.xml_tree import XmlElement, content_of, plain_value, read_xml

_SETTINGS = ("NSStringFormatSpecTypeKey", "NSStringFormatValueTypeKey")


def read(source: BinaryIO, options: Options) -> Document:
    text, file, root = read_xml(source, options, "plist", "a property list")
    for dictionary in root.all("dict"):
        _add_dictionary(file, dictionary, "")
    return file.document(text.encode)


def _add_dictionary(file: Rewriter, dictionary: XmlElement, path: str) -> None:
    names, values = dictionary.children[::2], dictionary.children[1::2]
    if len(names) != len(values) or any(name.name != "key" for name in names):
        raise file.error(dictionary.start, "a <dict> needs one value after each <key>; mend it")
    plural = {}
    for name, value in zip(names, values, strict=True):
        word = content_of(file, name).string
        key = f"{path}[{word}]" if path else word
        if value.name == "dict":
            _add_dictionary(file, value, key)
        elif value.name == "string" and word not in _SETTINGS:
            string = plain_value(file, value, printf_style)
            if file.text[name.inner_start : name.inner_end] in CATEGORIES and word not in plural:
                plural[word] = PluralItem(
                    name.start, value.end, name.inner_start, string, file.space_before(name.start)
                )
            else:
                file.add(key, string)
    if plural and "other" not in plural:
        raise file.error(dictionary.start, "this plural has no form named other; add one")
    if plural:
        file.add_plural(bracketed(path), plural)
