"""Markdown and MDX.

Prose, tables, footnotes, image descriptions and HTML are translated, as are `title`, `description` and `sidebar_label`
in the front matter. Code, link targets, `[[wiki links]]`, mathematics and template tags stay, and the rest of the file
is not rewritten.

- The extensions of MkDocs, Docusaurus, GitHub and MyST are understood, such as `!!! note`, `:::tip`, `> [!NOTE]` and
  tabs. Their titles and prose are translated, and their keywords and options stay.
- Nothing inside a Hugo, Jekyll, Hexo or Jinja tag is translated, not even a `title`.
- In MDX, the Markdown inside JSX is translated, with attributes such as `label`, `title` and `alt`. A `.md` file that
  has JSX or an `import` is read as MDX.
- A heading that is linked to keeps its old anchor. That is written `{#get-started}` near a `docusaurus.config.*` or a
  `mkdocs.yml` with `attr_list`. Elsewhere it is `<a id="get-started"></a>`, which Sphinx's link check does not find.
- A paragraph whose markup cannot be written back correctly stays untranslated, with a warning.
"""

import re
from collections import ChainMap, defaultdict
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
from dragoman.formats.web import html_tree, markdown_mdx, markdown_myst, markdown_writer
from dragoman.formats.web.html_page import Page
from dragoman.formats.web.markdown_anchors import links_in, lost_anchors, page_name, with_anchors, without_anchors
from dragoman.formats.web.markdown_front_matter import read_front_matter
from dragoman.formats.web.markdown_html import read_html, untouched_end
from dragoman.formats.web.markdown_inline import Inline
from dragoman.formats.web.markdown_jsx import JsxAttributes
from dragoman.formats.web.markdown_parser import MAX_NESTING, Dialect, TooManySignsError, make_parser
from dragoman.formats.web.markdown_templates import TemplateTags

_CELLS = ("th_open", "td_open")
_PROSE = ("paragraph_open", "heading_open", "dt_open", "title_open")
_KINDS = {
    **dict.fromkeys(_CELLS, "cell"),
    "heading_open": "heading",
    "dt_open": "term",
    "title_open": "title",
    "html_block": "html",
    "attribute": "attribute",
}

BlockContent = Inline | Page | JsxAttributes


@dataclass(frozen=True)
class MarkdownBlock:
    """A stretch of the file that holds words."""

    kind: str  # One of `_PROSE` or `_CELLS`, "html_block" or "attribute"
    line: int
    start: int
    end: int
    margin: str  # What stands before it on its first line: quote marks, a bullet, earlier cells.
    content: BlockContent
    string: DocumentString


def read(source: BinaryIO, options: Options) -> Document:
    """Markdown, or MDX if the file has what only MDX has: Docusaurus reads .md files as that."""
    file = TextFile.read(source, options)
    page = _MarkdownPage(file.text, options, "myst" if markdown_myst.is_myst(file.text) else "markdown")
    return _document(file, _MarkdownPage(file.text, options, "mdx in .md") if page.shows_mdx else page)


def read_mdx(source: BinaryIO, options: Options) -> Document:
    file = TextFile.read(source, options)
    return _document(file, _MarkdownPage(file.text, options, "mdx"))


def _document(file: TextFile, page: "_MarkdownPage") -> Document:
    return Document(
        lambda: file.encode(page.write()),
        strings=[*(it.string for it in page.fields), *(it.string for it in page.blocks)],
    )


class _MarkdownPage:
    """Its `text`, and so every offset and line, has stand-ins for template tags. Its strings have the tags."""

    def __init__(self, text: str, options: Options, dialect: Dialect) -> None:
        self.options, self.is_mdx = options, dialect in ("mdx", "mdx in .md")
        body, self.fields = read_front_matter(text)
        self.tags = TemplateTags(has_variables=not self.is_mdx)  # In JSX, {{ starts an object.
        self.text = text[:body] + self.tags.masked(text[body:])
        self.parser = make_parser(dialect, self.tags)
        self.definitions: dict[str, Any] = {}
        self.sound_shapes: defaultdict[str, set[markdown_writer.Shape]] = defaultdict(set)  # by the kind of place
        lines = self.text.split("\n")
        self.line_starts = [0, *accumulate(len(line) + 1 for line in lines)]
        self.line_numbers = list(accumulate((self.tags.unmasked(line).count("\n") + 1 for line in lines), initial=1))
        try:
            tokens = self.parser.parse(re.sub(".", " ", text[:body]) + self.text[body:], self.definitions)
        except TooManySignsError as error:
            raise options.error(self.line_numbers[error.args[0]], TOO_MANY_SIGNS) from None
        self.shows_mdx = not self.is_mdx and markdown_mdx.is_mdx(tokens)
        self.blocks = [] if self.shows_mdx else list(self._blocks(tokens))
        for block in self.blocks:
            for unit in block.content.units:
                check_passage(unit, self.line_numbers[block.line], options)
            block.string.read, block.string.spell = partial(_units_of, block.content), partial(self._spell, block)

    def write(self) -> str:
        changes = [Edit(field.start, field.end, field.string.written()) for field in self.fields]
        written = [self._write(block) for block in self.blocks]
        anchors = self._anchors([block for block in self.blocks if block.kind == "heading_open"])
        for block, text in zip(self.blocks, written, strict=True):
            text = with_anchors(text, anchors.get(block.start, ()), self.options.heading_ids)
            changes.append(Edit(block.start, block.end, text))
        return self.tags.unmasked(edited(self.text, changes))

    def _anchors(self, headings: list[MarkdownBlock]) -> dict[int, list[str]]:
        """The names that each heading is to keep, by the place where it starts."""
        if self.options.linked is None:
            return {}
        path = PurePath(self.options.name)
        links = links_in(self.tags.unmasked(self.text), path)
        linked = self.options.linked | {anchor for page, anchor in links if page == page_name(path)}
        linked -= set(re.findall(r"""<a (?:id|name)=["']([^"'<>]*)""", self.text))
        if not linked:
            return {}
        headings = [block for block in headings if not self.text.startswith(" {#", block.end)]
        old = [self.tags.masked(block.string.source) for block in headings]
        new = [self.tags.masked(block.string.target or "") for block in headings]
        return dict(zip((block.start for block in headings), lost_anchors(old, new, linked, self.parser), strict=True))

    def _blocks(self, tokens: list[Token]) -> Iterator[MarkdownBlock]:
        position = 0
        untouched = ""  # the end tag that is waited for, inside a <div translate="no">
        for opening, token in pairwise([Token("", "", 0), *tokens]):
            if token.map is None:
                continue
            line = token.map[0]
            if token.level >= MAX_NESTING - 1:
                raise self.options.error(
                    self.line_numbers[line],
                    f"nested more than {MAX_NESTING} deep, with a list counting twice; flatten it",
                )
            if untouched:
                untouched = "" if token.type == "html_block" and untouched in token.content.lower() else untouched
            elif token.type == "html_block":
                for block in self._html_blocks(token.content, line):
                    assert isinstance(block.content, Page)
                    untouched = untouched_end(block.content.root)
                    yield block
            elif token.type == "inline" and opening.type in _CELLS and token.content:
                spelling = token.content.replace("|", "\\|")
                start = self.text.index(spelling, max(position, self.line_starts[line]))
                position = start + len(spelling)
                yield self._block_at(opening.type, spelling, line, start, self._inline(token.children))
            elif "start" in token.meta:
                yield self._title_or_attribute(token, line)
            elif opening.type == "heading_open" and token.type == "inline":
                yield self._heading(token, line)
            elif token.type == "inline" and opening.type in _PROSE:
                yield self._block(opening.type, token.content, line, self._inline(token.children))

    def _inline(self, tokens: list[Token] | None) -> Inline:
        return Inline(tokens or [], self.options, self.tags)

    def _title_or_attribute(self, token: Token, line: int) -> MarkdownBlock:
        """A name has nothing to translate. It is a string all the same, since a translation may look like a name."""
        text, start, is_name = token.content, token.meta["start"], token.meta.get("is_name")
        if token.type == "attribute":
            return self._block_at(
                "attribute", text, line, start, JsxAttributes(text, [] if is_name else [(0, len(text))])
            )
        inline = self._inline([] if is_name else token.children)
        inline.entities |= token.meta["escapes"]
        return self._block_at("title_open", text, line, start, inline)

    def _heading(self, token: Token, line: int) -> MarkdownBlock:
        """Its anchors stay where they are, and are no part of its string."""
        before, words, after = without_anchors(token.content)
        children = self.parser.parseInline(words, self.definitions)[0].children if before or after else token.children
        block = self._block("heading_open", token.content, line, self._inline(children), words)
        return replace(block, start=block.start + len(before), end=block.end - len(after))

    def _html_blocks(self, content: str, line: int) -> Iterator[MarkdownBlock]:
        # <img> or <span> starts an HTML block only when alone on its line, so no word may move next to it.
        lone = re.match(r"\s*</?([\w-]+)[^<>\n]*> *\n", content)
        alone = lone and lone[1].lower() not in html_tree.BLOCKS | html_tree.UNTOUCHED and "translate" not in lone[0]
        parts = content.split("\n", 1) if alone else [content]
        for row, part in enumerate(parts, line):
            if part.strip():
                page = read_html(part.strip(), self.options, self.tags, self.line_numbers[row])
                yield self._block("html_block", part.rstrip(), row, page)

    def _block_at(self, kind: str, text: str, line: int, start: int, content: BlockContent) -> MarkdownBlock:
        """A block within one line."""
        string = DocumentString(self.tags.unmasked(text), kind=_KINDS[kind])
        margin = self.text[self.line_starts[line] : start] if kind in _CELLS else ""
        return MarkdownBlock(kind, line, start, start + len(text), margin, content, string)

    def _block(self, kind: str, text: str, line: int, content: BlockContent, words: str = "") -> MarkdownBlock:
        """The parser gives lines, not columns. But each line of a block's text ends the line it came from."""
        lines = text.split("\n")

        def find(row: int) -> int:
            return self.text.rindex(lines[row].strip(), self.line_starts[line + row], self.line_starts[line + row + 1])

        start, end = find(0), find(len(lines) - 1) + len(lines[-1].strip())
        indent = len(lines[0]) - len(lines[0].lstrip())
        margin = self.text[self.line_starts[line] : max(start - indent, 0)]
        string = DocumentString(self.tags.unmasked(words or text.strip()), kind=_KINDS.get(kind, ""))
        return MarkdownBlock(kind, line, start, end, margin, content, string)

    def _write(self, block: MarkdownBlock) -> str:
        if (target := block.string.written()) == block.string.source:
            return self.text[block.start : block.end]
        margin = re.sub(r"[^>\t]", " ", block.margin) if "\n" in target else ""
        return self.tags.masked(target).replace("\n", "\n" + margin)

    def _spell(self, block: MarkdownBlock) -> str:
        if not any(unit.changed for unit in block.content.units):
            return block.string.source
        text = self._write_inline(block, block.content) if isinstance(block.content, Inline) else block.content.write()
        if text is None:
            self.options.notify(
                f"{self.options.name}, line {self.line_numbers[block.line]}: left untranslated, as Markdown cannot "
                "hold the translation with its markup; translate it by hand"
            )
            return block.string.source
        return self.tags.unmasked(text)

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
                tokens = self.parser.parse(setting.format(self.tags.masked(text)), definitions)
            except TooManySignsError:
                return None
            fits = len(tokens) == 3 and tokens[0].type == ("paragraph_open" if setting == "{}" else "heading_open")
            return self._inline(tokens[1].children) if fits else None

        text = markdown_writer.write(
            inline, read_back, self.sound_shapes[setting], starts_line=starts_line, is_mdx=self.is_mdx
        )
        if text is None or not in_cell:
            return text
        # A table takes one backslash from each pipe before the cell is read, even in code.
        return text.replace("|", "\\|") + (" " if text.endswith("\\") else "")


def _units_of(content: BlockContent) -> Iterable[MarkupUnit[Any]]:
    return content.units
