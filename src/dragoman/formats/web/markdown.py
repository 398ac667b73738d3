"""Markdown. Only the words of paragraphs, headings, cells and HTML blocks are replaced; the rest is not rewritten."""

import re
from collections import ChainMap
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from itertools import accumulate, pairwise
from pathlib import PurePath
from typing import Any, BinaryIO

from markdown_it.token import Token

from dragoman.content import Edit, edited
from dragoman.formats.document import Document, DocumentString
from dragoman.formats.limits import TOO_MANY_SIGNS, check_passage
from dragoman.formats.markup_unit import MarkupUnit
from dragoman.formats.options import Options
from dragoman.formats.text_file import TextFile
from dragoman.formats.web import html_tree, markdown_writer
from dragoman.formats.web.html_page import Page
from dragoman.formats.web.html_tree import Element
from dragoman.formats.web.markdown_anchors import links_in, lost_anchors, page_name, with_anchors, without_anchors
from dragoman.formats.web.markdown_front_matter import read_front_matter
from dragoman.formats.web.markdown_inline import Inline
from dragoman.formats.web.markdown_parser import MAX_NESTING, TooManySignsError, make_parser

_CELLS = ("th_open", "td_open")
_PROSE = ("paragraph_open", "heading_open", "dt_open", "title_open")
_KINDS = {"heading_open": "heading", "dt_open": "term", "title_open": "title", "html_block": "html"}


@dataclass(frozen=True)
class MarkdownBlock:
    """A stretch of the file that holds words."""

    kind: str  # One of `_PROSE` or `_CELLS`, or "html_block"
    line: int
    start: int
    end: int
    margin: str  # What stands before it on its first line: quote marks, a bullet, earlier cells.
    content: Inline | Page
    string: DocumentString


def read(source: BinaryIO, options: Options) -> Document:
    file = TextFile.read(source, options)
    page = _MarkdownPage(file.text, options)
    return Document(
        lambda: file.encode(page.write()),
        strings=[*(it.string for it in page.fields), *(it.string for it in page.blocks)],
    )


class _MarkdownPage:
    def __init__(self, text: str, options: Options) -> None:
        self.text = text
        self.options = options
        self.parser = make_parser()
        self.definitions: dict[str, Any] = {}
        self.line_starts = [0, *accumulate(len(line) + 1 for line in text.split("\n"))]
        body, self.fields = read_front_matter(text)
        try:
            self.blocks = list(self._blocks(body))
        except TooManySignsError as error:
            raise options.error(error.args[0], TOO_MANY_SIGNS) from None
        for block in self.blocks:
            for unit in block.content.units:
                check_passage(unit, block.line + 1, options)
            block.string.read, block.string.spell = partial(_units_of, block.content), partial(self._spell, block)

    def write(self) -> str:
        changes = [Edit(field.start, field.end, field.string.written()) for field in self.fields]
        written = [self._write(block) for block in self.blocks]
        anchors = self._anchors([block for block in self.blocks if block.kind == "heading_open"])
        for block, text in zip(self.blocks, written, strict=True):
            text = with_anchors(text, anchors.get(block.start, ()), self.options.heading_ids)
            changes.append(Edit(block.start, block.end, text))
        return edited(self.text, changes)

    def _anchors(self, headings: list[MarkdownBlock]) -> dict[int, list[str]]:
        """The names that each heading is to keep, by the place where it starts."""
        if self.options.linked is None:
            return {}
        path = PurePath(self.options.name)
        linked = self.options.linked | {anchor for page, anchor in links_in(self.text, path) if page == page_name(path)}
        linked -= set(re.findall(r"""<a (?:id|name)=["']([^"'<>]*)""", self.text))
        if not linked:
            return {}
        headings = [block for block in headings if not self.text.startswith(" {#", block.end)]
        old, new = [block.string.source for block in headings], [block.string.target or "" for block in headings]
        return dict(zip((block.start for block in headings), lost_anchors(old, new, linked, self.parser), strict=True))

    def _blocks(self, body: int) -> Iterator[MarkdownBlock]:
        tokens = self.parser.parse("\n" * self.text.count("\n", 0, body) + self.text[body:], self.definitions)
        position = 0
        untouched = ""  # The end tag of an open <div translate="no">, which may hold many blocks of Markdown.
        for opening, token in pairwise([Token("", "", 0), *tokens]):
            if token.map is None:
                continue
            line = token.map[0]
            if token.level >= MAX_NESTING - 1:
                raise self.options.error(
                    line + 1, f"nested more than {MAX_NESTING} deep, with a list counting twice; flatten it"
                )
            if untouched:
                untouched = "" if token.type == "html_block" and untouched in token.content.lower() else untouched
            elif token.type == "html_block":
                for block in self._html_blocks(token.content, line):
                    assert isinstance(block.content, Page)
                    untouched = _untouched_end(block.content.root)
                    yield block
            elif token.type == "inline" and opening.type in _CELLS and token.content:
                spelling = token.content.replace("|", "\\|")
                start = self.text.index(spelling, max(position, self.line_starts[line]))
                position = start + len(spelling)
                margin = self.text[self.line_starts[line] : start]
                string = DocumentString(spelling, kind="cell")
                yield MarkdownBlock(
                    opening.type, line, start, position, margin, Inline(token.children or [], self.options), string
                )
            elif opening.type == "heading_open" and token.type == "inline":
                yield self._heading(token, line)
            elif token.type == "inline" and opening.type in _PROSE:
                yield self._block(opening.type, token.content, line, Inline(token.children or [], self.options))

    def _heading(self, token: Token, line: int) -> MarkdownBlock:
        """Its anchors stay where they are, and are no part of its string."""
        before, words, after = without_anchors(token.content)
        children = self.parser.parseInline(words, self.definitions)[0].children if before or after else token.children
        block = self._block("heading_open", token.content, line, Inline(children or [], self.options), words)
        return replace(block, start=block.start + len(before), end=block.end - len(after))

    def _html_blocks(self, content: str, line: int) -> Iterator[MarkdownBlock]:
        # <img> or <span> starts an HTML block only when alone on its line, so no word may move next to it.
        lone = re.match(r"\s*</?([\w-]+)[^<>\n]*> *\n", content)
        alone = lone and lone[1].lower() not in html_tree.BLOCKS | html_tree.UNTOUCHED and "translate" not in lone[0]
        parts = content.split("\n", 1) if alone else [content]
        for row, part in enumerate(parts, line):
            if part.strip():
                page = Page(
                    html_tree.parse(part.strip(), self.options, first_line=row + 1, fragment=True), self.options
                )
                yield self._block("html_block", part.rstrip(), row, page)

    def _block(self, kind: str, text: str, line: int, content: Inline | Page, words: str = "") -> MarkdownBlock:
        """The parser gives lines, not columns. But each line of a block's text ends the line it came from."""
        lines = text.split("\n")

        def find(row: int) -> int:
            return self.text.rindex(lines[row].strip(), self.line_starts[line + row], self.line_starts[line + row + 1])

        start, end = find(0), find(len(lines) - 1) + len(lines[-1].strip())
        indent = len(lines[0]) - len(lines[0].lstrip())
        margin = self.text[self.line_starts[line] : max(start - indent, 0)]
        string = DocumentString(words or text.strip(), kind=_KINDS.get(kind, ""))
        return MarkdownBlock(kind, line, start, end, margin, content, string)

    def _write(self, block: MarkdownBlock) -> str:
        if (target := block.string.written()) == block.string.source:
            return self.text[block.start : block.end]
        return target.replace("\n", "\n" + re.sub(r"[^>\t]", " ", block.margin))

    def _spell(self, block: MarkdownBlock) -> str:
        if not any(unit.changed for unit in block.content.units):
            return block.string.source
        text = block.content.write() if isinstance(block.content, Page) else self._write_inline(block, block.content)
        if text is None:
            self.options.notify(
                f"{self.options.name}, line {block.line + 1}: left untranslated, as Markdown cannot hold the "
                "translation with its markup; translate it by hand"
            )
            return block.string.source
        return text

    def _write_inline(self, block: MarkdownBlock, inline: Inline) -> str | None:
        in_cell = block.kind in _CELLS
        starts_line = block.kind != "title_open" and ("|" if in_cell else "#") not in block.margin
        if starts_line:
            setting = "{}\n---" if block.kind == "heading_open" else "{}"
        else:
            setting = "# {} #" if in_cell else "# {}"

        def read_back(text: str) -> Inline | None:
            definitions = {"references": ChainMap({}, self.definitions.get("references", {}))}
            try:
                tokens = self.parser.parse(setting.format(text), definitions)
            except TooManySignsError:
                return None
            fits = len(tokens) == 3 and tokens[0].type == ("paragraph_open" if setting == "{}" else "heading_open")
            return Inline(tokens[1].children or [], self.options) if fits else None

        text = markdown_writer.write(inline, read_back, starts_line=starts_line)
        if text is None or not in_cell:
            return text
        # A table takes one backslash from each pipe before the cell is read, even in code.
        return text.replace("|", "\\|") + (" " if text.endswith("\\") else "")


def _units_of(content: Inline | Page) -> Iterable[MarkupUnit[Any]]:
    return content.units


def _untouched_end(root: Element) -> str:
    element = root
    while element.children and isinstance(last := element.children[-1], Element) and not last.end:
        element = last
        if element.name in html_tree.BLOCKS - html_tree.VOID and not element.translates(True):
            return f"</{element.name}"
    return ""
