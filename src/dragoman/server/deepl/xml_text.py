"""Texts with XML tags, as units to translate. Each tag comes back as it was written."""

import html
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from dragoman.content.serialiser import spell
from dragoman.content.units import Unit
from dragoman.formats import Options
from dragoman.formats.limits import check_passage
from dragoman.formats.markup_unit import MarkupUnit
from dragoman.server.deepl.parameters import TextRequest

# A `<` or `&` that starts no markup is text. What is left open runs to the end, so that the time is linear.
_TOKEN = re.compile(
    r"<!\[CDATA\[(?P<cdata>.*?)(?:\]\]>|\Z)"
    r"|(?P<aside><!--.*?(?:-->|\Z)|<[?!][^<>]*+>)"
    r"|</(?P<end>[^\W\d][\w:.-]*+)\s*+>"
    r"""|<(?P<start>[^\W\d][\w:.-]*+)(?:[^<>"']++|"[^<"]*+"|'[^<']*+')*+>"""
    r"|(?P<entity>&(?:#x?[0-9a-fA-F]{1,8}|[^\W\d][\w.-]*+);)"
    r"|(?P<text>.[^<&]*+)",
    re.DOTALL,
)


@dataclass(eq=False)
class _Element:
    name: str
    parent: "_Element | None" = None
    is_kept: bool = False  # It is one of `ignore_tags`, or inside one.
    has_words: bool = False  # outside its children
    is_inline: bool = False  # It is part of a sentence.


class XmlTexts:
    """Several texts as one document. A text needs no single root, but its tags must pair off."""

    def __init__(self, texts: Sequence[str], asked: TextRequest, options: Options) -> None:
        self._options, self._asked = options, asked
        self._kept, self._splitting = set(asked.ignore_tags), set(asked.splitting_tags)
        self._joining = set(asked.non_splitting_tags)
        self._texts = [list(self._parts(text)) for text in texts]

    @property
    def units(self) -> list[MarkupUnit[str]]:
        return [part for parts in self._texts for part in parts if not isinstance(part, str) and part.has_letters]

    def reread(self) -> list[Unit]:
        return [unit for unit in self.units if unit.split_if_line_is_lost()]

    def write(self) -> list[str]:
        return ["".join(part if isinstance(part, str) else _written(part) for part in parts) for parts in self._texts]

    def _parts(self, text: str) -> Iterator[str | MarkupUnit[str]]:
        """Its passages, and the tags that part them."""
        flowing = self._asked.split_sentences == "nonewlines"
        unit, kept_from, line = MarkupUnit[str](flowing=flowing), 0, 1
        for token, element in self._tokens(text):
            kind, markup = token.lastgroup, token[0]
            is_tag, is_empty = kind in ("start", "end"), kind == "start" and markup.endswith("/>")
            if kind == "start":
                element.is_inline = self._is_inline(element)
            if element.is_kept:
                if is_tag and element.parent and not element.parent.is_kept:
                    kept_from = token.start() if kind == "start" else kept_from
                    if kind == "end" or is_empty:
                        unit.add_tag("word", text[kept_from : token.end()])
            elif is_tag and not element.is_inline:
                check_passage(unit, line, self._options)
                yield from (unit, markup)
                unit = MarkupUnit[str](flowing=flowing)
            elif is_empty and element.name == "br":
                unit.add_break(markup)
            elif is_empty or (kind == "entity" and len(html.unescape(markup)) != 1):
                unit.add_tag("word", markup)
            elif is_tag:
                (unit.open if kind == "start" else unit.close)(markup, element.name)
            elif kind == "aside":
                unit.add_tag("mark", markup)
            else:
                unit.add_text(html.unescape(markup) if kind == "entity" else token["cdata"] or token["text"] or "")
            line += markup.count("\n")
        check_passage(unit, line, self._options)
        yield unit

    def _tokens(self, text: str) -> list[tuple[re.Match[str], _Element]]:
        """Each with the element that it starts, ends or stands in."""
        tokens, element = [], _Element("")
        for token in _TOKEN.finditer(text):
            if name := token["start"]:
                element = _Element(name, element, element.is_kept or name in self._kept)
            elif token["end"] and token["end"] != element.name:
                line = text.count("\n", 0, token.start()) + 1
                cure = f"close <{element.name[:40]}> first" if element.name else "open it first"
                raise self._options.error(line, f"not well-formed XML at {token[0][:40]}; {cure}")
            element.has_words |= any(map(str.isalpha, token["text"] or token["cdata"] or ""))
            tokens.append((token, element))
            if element.parent and (token["end"] or (name and token[0].endswith("/>"))):
                element = element.parent
        if element.parent:
            raise self._options.error(text.count("\n") + 1, f"not well-formed XML; close <{element.name[:40]}>")
        return tokens

    def _is_inline(self, element: _Element) -> bool:
        """Unless the client has named it, an element is part of a sentence if words stand round it."""
        if element.name in self._splitting or element.name in self._joining:
            return element.name in self._joining
        assert element.parent is not None
        return element.parent.has_words or element.parent.is_inline or not self._asked.outline_detection


def _written(unit: MarkupUnit[str]) -> str:
    pieces = unit.translation if unit.changed else unit.as_written
    return spell(pieces, unit.markup.__getitem__, lambda text: html.escape(text, quote=False))
