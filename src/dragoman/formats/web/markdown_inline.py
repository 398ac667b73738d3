"""The inline tokens of a Markdown paragraph, heading or cell, as one passage."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

from markdown_it.token import Token

from dragoman.content import Code
from dragoman.formats.markup_unit import MarkupUnit
from dragoman.formats.note_marks import is_note
from dragoman.formats.options import Options
from dragoman.formats.web import html_tree
from dragoman.formats.web.html_page import Page
from dragoman.formats.web.html_tree import Element
from dragoman.formats.web.markdown_html import read_html
from dragoman.formats.web.markdown_jsx import JsxAttributes, JsxTag
from dragoman.formats.web.markdown_templates import TemplateTag, TemplateTags

_EMPHASES = ("em", "strong", "s")
_KEPT_ESCAPES = ("\\$", "\\{", "\\}", "\\<")  # A site may need them for its mathematics, or because it reads MDX.


@dataclass(frozen=True)
class Markup:
    spelling: str
    plain_spelling: str | None = None  # Means the same next to any character, as <em> does and * does not.
    alt: "Inline | None" = None  # An image's description, which stands before its `spelling`.
    page: Page | JsxAttributes | None = None  # An HTML or JSX tag, whose attributes may be for translating.
    superscript: bool = False  # Whether it is a note or an exponent depends on the word before it.
    opens_verbatim: bool = False  # Whether a backslash escapes nothing in the text that it opens, as in a role.


SOFT_BREAK, HARD_BREAK = Markup("\n", " "), Markup("  \n", "<br />")


class Inline:
    def __init__(self, tokens: list[Token], options: Options, tags: TemplateTags) -> None:
        def spelling(markup: Markup) -> str:
            """An image has none that a person could tell it by."""
            return "" if markup.alt else tags.unmasked(markup.spelling)

        self.unit = MarkupUnit[Markup](
            flowing=True, spelling_of=spelling, text_of_word=lambda markup: html_tree.without_tags(spelling(markup))
        )
        self.entities: dict[str, str] = {}  # Characters that the author chose to write as &copy; or \$.
        self._options, self._tags, self._in_link = options, tags, False
        self._component_end = -1  # the number of pieces when a shortcode or a JSX component was last closed
        remaining = iter(tokens)
        for token in remaining:
            self._read(token, remaining)

    @property
    def units(self) -> Iterator[MarkupUnit[Any]]:
        yield self.unit
        for markup in self.unit.markup.values():
            if inner := markup.alt or markup.page:
                yield from inner.units

    def _read(self, token: Token, remaining: Iterator[Token]) -> None:
        unit = self.unit
        if token.type in ("link_open", "link_close") and token.markup != "autolink":
            self._in_link = token.type == "link_open"
        if token.type in ("text", "text_special"):
            unit.add_text(token.content)
            if token.markup in _KEPT_ESCAPES or (
                token.info == "entity" and not re.search(r"[\w \t\n\r\f]", token.content)
            ):
                self.entities[token.content] = token.markup
        elif token.type == "softbreak" and self._in_link:  # In a translation it might come to stand against a bracket.
            unit.add_text(" ")
        elif token.type == "softbreak" and self._component_end == len(unit.pieces):  # Tabs or cards, one to a line.
            unit.add_break(SOFT_BREAK)
        elif token.type == "softbreak":
            unit.add_wrap(SOFT_BREAK)
        elif token.type == "hardbreak":
            unit.add_break(HARD_BREAK)
        elif token.tag in _EMPHASES and token.nesting == 1:
            unit.open(Markup(token.markup, f"<{token.tag}>"), token.markup)
        elif token.tag in _EMPHASES:
            unit.close(Markup(token.markup, f"</{token.tag}>"), token.markup)
        elif token.markup == "autolink":
            _, closing = next(remaining), next(remaining)
            unit.add_tag("word", Markup(closing.meta["raw"]))
        elif token.type in ("link_open", "span_open"):
            unit.open(Markup("["), "[")
        elif token.type == "span_close":
            unit.close(Markup(token.meta["raw"]), "[")
        elif token.type == "role_open":
            unit.open(Markup(token.meta["raw"], opens_verbatim=True), "`")
        elif token.type == "role_close":
            unit.close(Markup(token.meta["raw"]), "`")
        elif token.type == "template_tag":
            self._read_template_tag(token.meta["raw"], token.meta["tag"])
        elif token.type == "jsx":
            self._read_jsx(token.meta["raw"], token.meta["tag"], token.meta["start"])
        elif token.type == "link_close":
            unit.close(Markup(_link_target(token)), "[")
        elif token.type == "image":
            alt = Inline(token.children or [], self._options, self._tags)
            unit.add_tag("word", Markup(_link_target(token), alt=alt))
        elif token.type == "html_inline":
            self._read_html(token.content)
        elif token.type == "extension_note":
            unit.add_note(Markup(token.meta["raw"]))
        elif token.type == "extension_superscript":
            self._read_superscript(token.meta["raw"])
        elif token.type == "extension_attributes":
            self._read_attributes(token.meta["raw"])
        elif token.type == "code_inline":  # A line that it wraps onto may look like the start of a block.
            unit.add_tag("word", Markup(token.meta["raw"], token.meta["raw"].replace("\n", " ")))
        else:
            unit.add_tag("mark" if token.type == "extension_mark" else "word", Markup(token.meta["raw"]))

    def _read_attributes(self, raw: str) -> None:
        """They apply to the link, image or emphasis that they touch, so they become a part of it."""
        last = self.unit.pieces[-1] if self.unit.pieces else ""
        if isinstance(last, Code) and last.kind in ("close", "word") and not self.unit.markup[last].page:
            old = self.unit.markup[last]
            self.unit.markup[last] = replace(old, spelling=old.spelling + raw, plain_spelling=None)
        else:
            self.unit.add_tag("mark", Markup(raw))

    def _read_superscript(self, raw: str) -> None:
        plain = re.fullmatch(r"(<sup[^<>]*>|\^)([\w,-]+)(</sup>|\^)", raw)
        if plain is None or is_note(plain[2], self.unit.ending):
            self.unit.add_note(Markup(raw, superscript=True))
            return
        self.unit.open(Markup(plain[1], superscript=True), "sup")
        self.unit.add_text(plain[2])
        self.unit.close(Markup(plain[3], superscript=True), "sup")

    def _read_template_tag(self, raw: str, tag: TemplateTag) -> None:
        if tag.kind == "open":
            self.unit.open(Markup(raw), f"{{{tag.name}")
        elif tag.kind == "close":
            self.unit.close(Markup(raw), f"{{{tag.name}")
            self._component_end = len(self.unit.pieces)
        else:
            self.unit.add_tag(tag.kind, Markup(raw))

    def _read_jsx(self, raw: str, tag: JsxTag, offset: int) -> None:
        markup = Markup(raw, page=JsxAttributes(raw, [(start - offset, end - offset) for start, end in tag.values]))
        if tag.name == "br" or tag.name in html_tree.BLOCKS:
            self.unit.add_break(markup)
        elif tag.nesting == 0:
            self.unit.add_tag("word", markup)
        elif tag.nesting == 1:
            self.unit.open(markup, tag.name)
        else:
            self.unit.close(markup, tag.name)
            self._component_end = len(self.unit.pieces) if tag.name[:1].isupper() else -1

    def _read_html(self, raw: str) -> None:
        if closing := re.fullmatch(r"</([\w-]+)\s*>", raw):
            self.unit.close(Markup(raw), closing[1].lower())
            return
        page = read_html(raw, self._options, self._tags)
        element = page.root.children[0]
        assert isinstance(element, Element)
        markup = Markup(raw, page=page)
        if element.name == "br":
            self.unit.add_break(markup)
        elif element.name == "img" or not element.translates(True):
            self.unit.add_tag("word", markup)
        elif element.name in html_tree.VOID or not element.name or element.start.endswith("/>"):
            self.unit.add_tag("mark", markup)
        else:
            self.unit.open(markup, element.name)


def _link_target(token: Token) -> str:
    """What follows a link's words. `[docs]` finds its address by those words, so it becomes `[words][docs]`."""
    label = token.meta["label"]
    target = token.meta["raw"].removeprefix("!")[1 + len(label) :]
    return f"][{label}]" if target in ("]", "][]") else target
