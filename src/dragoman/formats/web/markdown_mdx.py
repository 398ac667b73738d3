"""The parser's rules for MDX, which has JSX in the place of HTML, and reads what is indented inside it as Markdown."""

import re
from bisect import bisect_left
from collections.abc import Iterable

from markdown_it import MarkdownIt, rules_block
from markdown_it.rules_block import StateBlock
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token

from dragoman.formats.web import html_tree, markdown_jsx
from dragoman.formats.web.markdown_blocks import INDENT, INTERRUPTS, push_words, text_of_line
from dragoman.formats.web.markdown_jsx import JsxTag

_OPEN_ELEMENTS = "open_elements"  # their number, in the parser's environment

_SPACES = re.compile(r"[ \t]*+")
_UNDERLINE = re.compile(r"(?:=++|-++)\s*+")
_FENCE_FOLLOWS = re.compile(r"\s*+(?:```|~~~)")
_COMMENT_OR_SPACE = re.compile(r"""\{\s*+(?:/\*|(["'])\s*+\1\s*+\})""")
_INLINE_CODE = re.compile(r"(`++)[^`]*+`++")
_ONLY_IN_MDX = re.compile(
    r"""\{/\* | <[A-Za-z][^<>]*?\s(?:className=|style=\{|\w++=\{(?!\uffff))  # but not a template tag's stand-in
      | ^[ \t]*+</(?P<component>[A-Z][a-z][\w.]*+)>""",
    re.VERBOSE | re.M,
)


def is_mdx(tokens: Iterable[Token]) -> bool:
    """Whether a file that was read as Markdown has, outside its code, what only MDX has."""
    for token in tokens:
        if token.type == "statement":
            return True
        if token.type in ("inline", "html_block") and ("<" in token.content or "{" in token.content):
            if token.content.lstrip().startswith(("<!--", "<script", "<pre", "<style")):
                continue
            signs = _ONLY_IN_MDX.finditer(_INLINE_CODE.sub("", token.content))
            if any((sign["component"] or "").lower() not in html_tree.BLOCKS for sign in signs):
                return True
    return False


def use_mdx(parser: MarkdownIt, *, has_indented_code: bool) -> None:
    """MDX has no indented code. A .md file may, outside its elements, since other programs read it too."""
    parser.disable(["code", "lheading"])
    if has_indented_code:
        parser.block.ruler.before("statement", "indented_code", _indented_code)
    parser.block.ruler.before("table", "jsx", _jsx_lines, {"alt": INTERRUPTS})
    parser.block.ruler.at("html_block", _comment, {"alt": INTERRUPTS})
    parser.block.ruler.at("paragraph", _paragraph)
    parser.inline.ruler.before("html_inline", "jsx", _inline_jsx)


def statement(state: StateBlock, line: int, end_line: int, silent: bool) -> bool:
    """`import` or `export`, over as many lines as it takes."""
    start = state.bMarks[line]
    if not state.src.startswith(("import", "export"), start):
        return False
    if (end := markdown_jsx.statement_end(state.src, start)) is None:
        return False
    state.push("statement", "", 0)
    state.line = min(bisect_left(state.eMarks, end, line) + 1, end_line)
    return True


def _jsx_lines(state: StateBlock, line: int, end_line: int, silent: bool) -> bool:
    """Tags and expressions with no text beside them. The value of each visible attribute is a block of its own."""
    position: int | None = state.bMarks[line] + state.tShift[line]
    limit, last = state.eMarks[end_line - 1], line
    tags: list[JsxTag] = []
    while position is not None and position < state.eMarks[last]:
        if tag := markdown_jsx.read_tag(state.src, position, limit):
            tags.append(tag)
            position = tag.end
        else:
            position = markdown_jsx.expression_end(state.src, position, limit) if state.src[position] == "{" else None
        if position is not None:
            last = bisect_left(state.eMarks, position, last)
            spaces = _SPACES.match(state.src, position)
            position = spaces.end() if spaces and position > state.bMarks[last] else None  # A quote's > ends no tag.
    if position is None:
        return False
    if silent:
        return True
    for tag in tags:
        state.env[_OPEN_ELEMENTS] = max(state.env.get(_OPEN_ELEMENTS, 0) + tag.nesting, 0)
        is_tab_of_code = "Tab" in tag.name and _FENCE_FOLLOWS.match(state.src, tag.end)
        for start, end in tag.values:
            token = state.push("attribute", "", 0)
            token.content, token.map = state.src[start:end], [line, last + 1]
            token.meta = {"start": start, "is_name": is_tab_of_code and " " not in token.content}
    state.line = last + 1
    return True


def _comment(state: StateBlock, line: int, end_line: int, silent: bool) -> bool:
    """Docusaurus allows HTML's comments."""
    return text_of_line(state, line).startswith("<!--") and rules_block.html_block(state, line, end_line, silent)


def _indented_code(state: StateBlock, line: int, end_line: int, silent: bool) -> bool:
    if state.env.get(_OPEN_ELEMENTS) or state.sCount[line] - state.blkIndent < INDENT:
        return False
    if text_of_line(state, line).startswith(("```", "~~~")):
        return False
    state.line = line + 1
    return True


def _paragraph(state: StateBlock, line: int, end_line: int, silent: bool) -> bool:
    """A paragraph or an underlined heading. Unlike CommonMark's, it ends at a block however far that is indented."""
    interrupters, parent = state.md.block.ruler.getRules("paragraph"), state.parentType
    state.parentType, end = "paragraph", line + 1
    while end < state.lineMax and not state.isEmpty(end) and not _UNDERLINE.fullmatch(text_of_line(state, end)):
        if state.sCount[end] >= 0 and any(rule(state, end, state.lineMax, True) for rule in interrupters):
            break
        end += 1
    if not rules_block.lheading(state, line, min(end + 1, end_line), False):
        push_words(state, "paragraph", line, state.getLines(line, end, state.sCount[line], False))
        state.line = end
    state.parentType = parent
    return True


def _inline_jsx(state: StateInline, silent: bool) -> bool:
    start = state.pos
    tag = markdown_jsx.read_tag(state.src, start, state.posMax)
    is_expression = state.src[start] == "{"
    end = markdown_jsx.expression_end(state.src, start, state.posMax) if is_expression else tag and tag.end
    if not end:
        return False
    if not silent:
        kind = "jsx" if tag else "extension_mark" if _COMMENT_OR_SPACE.match(state.src, start) else "extension_word"
        state.push(kind, "", 0).meta = {"raw": state.src[start:end], "tag": tag, "start": start}
    state.pos = end
    return True
