"""Android's `strings.xml`.

Strings, arrays and plurals are translated. `translatable="false"`, references such as `@string/name`, and `<xliff:g>`
stay. XML whose root is not `<resources>` is refused.
"""

import re
from dataclasses import replace
from typing import BinaryIO

from dragoman.formats.document import Document
from dragoman.formats.messages.codes import CodeTable
from dragoman.formats.messages.plurals import CATEGORIES
from dragoman.formats.options import Options
from dragoman.formats.strings.escapes import INVISIBLE, escape, join_surrogates, unescape
from dragoman.formats.strings.rewriter import PluralItem, Rewriter, Value, bracketed
from dragoman.formats.strings.styles import printf_style
from dragoman.formats.strings.xml_tree import XmlElement, content_of, read_xml

_LETTERS = {"n": "\n", "t": "\t"}
_TOKEN = re.compile(r'(?s)\\u[0-9a-fA-F]{4}|\\.?|"|[ \t\n\r]+|[^\\" \t\n\r]+')
_SPECIAL = rf"""^[@?]|["'\\]|[^\S ]|{INVISIBLE}"""
_LOOSE_SPACE = re.compile(r"^ | $|(?<= ) ")  # what would be trimmed, or run together
_VALUES = ("bool", "integer", "dimen", "color")
_COMMENT = re.compile(r"(?s)<!--(.*?)-->")
_TAG = re.compile(r"<[A-Za-z][^<>]*+>")
_BARE_QUOTE = re.compile(r"""(?<!\\)["']""")
_WHITE = " \t\n\r"


def read(source: BinaryIO, options: Options) -> Document:
    text, file, root = read_xml(source, options, "resources", "an Android resource file")
    for element, before in zip(
        root.children, [root.inner_start, *(child.end for child in root.children)], strict=False
    ):
        kind = element.get("type") if element.name == "item" else element.name
        key = "@".join(filter(None, [element.get("name"), element.get("product")]))
        notes = [comment.strip() for comment in _COMMENT.findall(file.text, before, element.start)[-1:]]
        if "false" in (element.get("translatable"), root.get("translatable")) or kind in _VALUES:
            file.keep(f"{kind}/{key}", element.inner_start, element.inner_end)
        elif kind == "string":
            _add(file, key, element, notes)
        elif kind == "string-array":
            for index, item in enumerate(element.all("item")):
                _add(file, f"{key}[{index}]", item, notes)
        elif kind == "plurals":
            _add_plural(file, key, element)
    return file.document(text.encode)


def _add(file: Rewriter, key: str, element: XmlElement, notes: list[str]) -> None:
    if element.get("translatable") != "false":
        file.add(key, replace(_value(file, element), notes=notes))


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
    # Authors seldom escape the quotes of HTML's attributes, and such a tag goes back as they wrote it.
    has_bare_quotes = any(map(_BARE_QUOTE.search, _TAG.findall(spelling)))
    escaped = _TAG.sub(lambda tag: _BARE_QUOTE.sub(r"\\\g<0>", tag[0]), spelling) if has_bare_quotes else spelling
    string = "" if is_reference else _unescape(escaped)

    def spell(new: str) -> str:
        pieces = content.codes.split(new)
        new = "".join(escape(it, _SPECIAL, _LETTERS) if isinstance(it, str) else it.spelling for it in pieces)
        if has_bare_quotes:
            new = _TAG.sub(lambda tag: re.sub(r"""\\(["'])""", r"\1", tag[0]) if tag[0] in escaped else tag[0], new)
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
