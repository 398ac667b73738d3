"""Android's strings.xml: strings, arrays of them, and plurals."""

import re
from typing import BinaryIO

from dragoman.documents.apps.escapes import INVISIBLE, escape, join_surrogates, unescape
from dragoman.documents.apps.rewriter import PluralItem, Rewriter, Value, bracketed
from dragoman.documents.apps.styles import printf_style
from dragoman.documents.apps.xml_tree import XmlElement, content_of, read_xml
from dragoman.documents.job import Job
from dragoman.documents.message_codes import CodeTable
from dragoman.documents.message_plurals import CATEGORIES

_LETTERS = {"n": "\n", "t": "\t"}
_TOKEN = re.compile(r'(?s)\\u[0-9a-fA-F]{4}|\\.?|"|[ \t\n\r]+|[^\\" \t\n\r]+')
_SPECIAL = rf"""^[@?]|["'\\]|[^\S ]|{INVISIBLE}"""
_LOOSE_SPACE = re.compile(r"^ | $|(?<= ) ")  # what would be trimmed, or run together
_WHITE = " \t\n\r"


def translate(source: BinaryIO, output: BinaryIO, job: Job) -> None:
    text, file, root = read_xml(source, job, "resources", "an Android resource file")
    for element in root.children:
        if element.get("translatable") == "false" or root.get("translatable") == "false":
            continue
        kind = element.get("type") if element.name == "item" else element.name
        key = "@".join(filter(None, [element.get("name"), element.get("product")]))
        if kind == "string":
            _add(file, key, element)
        elif kind == "string-array":
            for index, item in enumerate(element.all("item")):
                _add(file, f"{key}[{index}]", item)
        elif kind == "plurals":
            _add_plural(file, key, element)
    output.write(text.encode(file.translate()))


def _add(file: Rewriter, key: str, element: XmlElement) -> None:
    if element.get("translatable") != "false":
        file.add(key, _value(file, element))


def _add_plural(file: Rewriter, key: str, plural: XmlElement) -> None:
    items = {}
    for item in plural.all("item"):
        category = item.get("quantity")
        if category in items or category not in CATEGORIES or file.text[slice(*item.span_of("quantity"))] != category:
            raise file.error(item.start, f"each item needs its own quantity; give one of {', '.join(CATEGORIES)}")
        place, separator = item.span_of("quantity")[0], file.space_before(item.start)
        items[category] = PluralItem(item.start, item.end, place, _value(file, item), separator)
    if "other" not in items:
        raise file.error(plural.start, 'this plural has no item with quantity="other"; add one')
    file.add_plural(bracketed(key), items)


def _value(file: Rewriter, element: XmlElement) -> Value:
    content = content_of(file, element, _unescape)
    inner = file.text[element.inner_start : element.inner_end]
    start = element.inner_start + len(inner) - len(inner.lstrip(_WHITE))
    end = max(start, element.inner_start + len(inner.rstrip(_WHITE)))
    spelling = content.string.strip(_WHITE)
    is_reference = spelling.startswith(("@", "?"))
    is_quoted = not content.codes and bool(re.fullmatch(r'(?s)"(?:[^"\\]|\\.)*+"', spelling))
    string = "" if is_reference else _unescape(spelling)

    def spell(new: str) -> str:
        pieces = content.codes.split(new)
        new = "".join(escape(it, _SPECIAL, _LETTERS) if isinstance(it, str) else it.spelling for it in pieces)
        return content.spell(f'"{new}"' if is_quoted else _LOOSE_SPACE.sub(r"\\u0020", new))

    return Value(start, end, string, spell, printf_style(string), CodeTable() if is_reference else content.codes)


def _unescape(spelling: str) -> str:
    """Outside double quotes, a run of white space is one space."""
    parts, is_quoted = [], False
    for token in _TOKEN.findall(spelling):
        if token == '"':
            is_quoted = not is_quoted
        elif token[0] == "\\":
            parts.append(unescape(token, _LETTERS))
        else:
            parts.append(" " if token[0] in _WHITE and not is_quoted else token)
    return join_surrogates("".join(parts))
