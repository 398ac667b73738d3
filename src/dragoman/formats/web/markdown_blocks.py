"""Block rules for what MkDocs and other site generators add to Markdown."""

import re

from markdown_it.rules_block import StateBlock

INDENT = 4  # of what belongs to a tab or an admonition
MOST_TERMS = 10  # that share one definition

_CONTAINER = re.compile(
    r"""(?:===[!+]{0,2}\ +(?=["']) | (?:!!!|\?\?\?\+?)\ *(?=[\w"'])[\w\ -]*+)
        (?:(?P<quote>["'])(?P<title>.*)(?P=quote)|.*)\s*""",
    re.VERBOSE,
)
_DIRECTIVE = re.compile(
    r"""(?: /{3,}\ *[\w-]+\ *\|\ *(?P<title>\S.*?) | /{3,}[\ \w|-]* | \*\[[^\]]+\]:\ *(?P<meaning>\S.*?) | -+8<-+.*
          | :::.* | \[![A-Za-z]+\].* | \{%[^{}]*%\} | \{\{[<%][^{}]*[%>]\}\} | \[TOC\] )(?<!\s)\s*""",
    re.VERBOSE,
)
_DEFINITION = re.compile(r":[ \t]+(?=\S)")


def container(state: StateBlock, line: int, end_line: int, silent: bool) -> bool:
    """`=== "Tab"`, `!!! note "Title"` or `??? note`, and the blocks that are indented under it.

    The plugin for admonitions knows no tabs, and takes what follows two blank lines for code.
    """
    if state.is_code_block(line) or not (match := _CONTAINER.fullmatch(_text(state, line))):
        return False
    if silent:
        return True
    indent, end = state.sCount[line] + INDENT, line + 1
    while end < end_line and (state.isEmpty(end) or state.sCount[end] >= indent):
        end += 1
    state.push("container_open", "div", 1).map = [line, end]
    inside = len(state.tokens)
    outer = state.blkIndent, state.lineMax
    state.blkIndent, state.lineMax = indent, end
    state.md.block.tokenize(state, line + 1, end)
    state.blkIndent, state.lineMax = outer
    blocks = state.tokens[inside:]
    del state.tokens[inside:]
    # One word on a tab of code names a language, a tool or a system: Rust, pip, Windows.
    is_name = match[0].startswith("=") and blocks and all(token.type in ("fence", "code_block") for token in blocks)
    if match["title"] and not (is_name and " " not in match["title"]):
        _push_line(state, "title", line, match["title"])
    state.tokens += blocks
    state.push("container_close", "div", -1)
    state.line = end
    return True


def directive(state: StateBlock, line: int, end_line: int, silent: bool) -> bool:
    """A line such as `:::note` or `/// tip | Title`, which works only while it stands alone and keeps its keyword."""
    if state.is_code_block(line) or not (match := _DIRECTIVE.fullmatch(_text(state, line))):
        return False
    if not silent:
        state.push("directive", "", 0)
        if title := match["title"] or match["meaning"]:
            _push_line(state, "title", line, title)
        state.line = line + 1
    return True


def definition(state: StateBlock, line: int, end_line: int, silent: bool) -> bool:
    """`:   Words`, and the blocks that are indented under them.

    The plugin for definition lists wants exactly one term above, where real files have several, or a comment.
    """
    if state.is_code_block(line) or not (marker := _DEFINITION.match(_text(state, line))):
        return False
    if silent:
        return True
    outer = state.blkIndent, state.tShift[line], state.sCount[line]
    state.push("dd_open", "dd", 1).map = [line, line + 1]
    state.tShift[line] += marker.end()
    state.blkIndent = state.sCount[line] = state.sCount[line] + min(len(marker[0].expandtabs(INDENT)), INDENT)
    state.md.block.tokenize(state, line, end_line)
    state.blkIndent, state.tShift[line], state.sCount[line] = outer
    state.push("dd_close", "dd", -1)
    state.line = max(state.line, line + 1)
    return True


def term(state: StateBlock, line: int, end_line: int, silent: bool) -> bool:
    """Each line directly above a definition is a term of its own, and no part of a sentence."""
    for row in range(line + 1, min(line + 1 + MOST_TERMS, end_line)):
        if state.isEmpty(row) or state.sCount[row] != state.sCount[line]:
            break
        if _DEFINITION.match(_text(state, row)):
            _push_line(state, "dt", line, _text(state, line))
            state.line = line + 1
            return True
    return False


def _text(state: StateBlock, line: int) -> str:
    return state.src[state.bMarks[line] + state.tShift[line] : state.eMarks[line]]


def _push_line(state: StateBlock, name: str, line: int, text: str) -> None:
    state.push(f"{name}_open", "p", 1)
    token = state.push("inline", "", 0)
    token.content, token.map, token.children = text.strip(), [line, line + 1], []
    state.push(f"{name}_close", "p", -1)
