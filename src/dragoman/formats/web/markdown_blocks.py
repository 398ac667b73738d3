"""Block rules for what MkDocs and other site generators add to Markdown."""

import re

from markdown_it.rules_block import StateBlock
from markdown_it.token import Token

from dragoman.formats.web.markdown_templates import STAND_IN, TemplateTags

INDENT = 4  # of what belongs to a tab or an admonition
MOST_TERMS = 10  # that share one definition
INTERRUPTS = ["paragraph", "reference", "blockquote"]  # the blocks that end where one of these starts

_CONTAINER = re.compile(
    r"""(?:===[!+]{0,2}\ +(?=["']) | (?:!!!|\?\?\?\+?)\ *(?=[\w"'])[\w\ -]*+)
        (?:(?P<quote>["'])(?P<title>.*)(?P=quote)|.*)\s*""",
    re.VERBOSE,
)
_ALONE = re.compile(
    r"""/{3,}\ *[\w-]+\ *\|\ *(?P<title>\S.*) | /{3,}[\ \w|-]* | \*\[[^\]]+\]:\ *(?P<meaning>\S.*) | -+8<-+.* | \[TOC\]
      | \[![A-Za-z][\w|-]*+\](?:[+-]?\ ++(?P<alert>\S.*)|.*)      # GitHub's and Obsidian's alerts
      | <<<\ +[@./].*                                           # VitePress's snippets
      | \([^()]{1,200}\)= | \+\+\+(?:\ *+\{.*)?                   # MyST's targets and breaks between cells
      | :{3,}+\ *+(?: [\w-]++\[\ *+(?P<bracketed>\S.*)\](?:\{.*\})?
                    | (?:[\w-]++\ *+)?\{.*?(?<![\w-])title="\ *+(?P<quoted>[^"]++)".*
                    | (?P<keyword>[\w-]++)\ ++(?![{:])(?P<words>.*?\S)(?:\ ++(?:\{[^{}\uffff]*+\}|:{3,}+))?
                    | .* )""",
    re.VERBOSE,
)
_BRACKETS = {"[": "\\[", "]": "\\]"}  # Docusaurus puts a title in brackets if its author has not.
_ESCAPES = {"bracketed": _BRACKETS, "words": _BRACKETS, "quoted": {'"': "&quot;"}}
_ADMONITION = re.compile(r"(?i)note|tip|info|warning|danger|caution|important|details|hint|success|error|example")
_PARAMETERS = re.compile(r"""[^A-Z\x80-\U0010ffff].*|.*\w=["'\w].*""")  # as in `::: grid 2` or `::: zone pivot="a"`
_MKDOCSTRINGS_OPTIONS = re.compile(r"(?:handler|options|selection|rendering):")
_DEFINITION = re.compile(r":[ \t]+(?=\S)")


def container(state: StateBlock, line: int, end_line: int, silent: bool) -> bool:
    """`=== "Tab"`, `!!! note "Title"` or `??? note`, and the blocks that are indented under it.

    The plugin for admonitions knows no tabs, and takes what follows two blank lines for code.
    """
    if state.is_code_block(line) or not (match := _CONTAINER.fullmatch(text_of_line(state, line))):
        return False
    if silent:
        return True
    indent = state.sCount[line] + INDENT
    end = _end_of_indented(state, line + 1, end_line, indent)
    state.push("container_open", "div", 1).map = [line, end]
    inside = len(state.tokens)
    read_blocks(state, line + 1, end, indent)
    blocks = state.tokens[inside:]
    del state.tokens[inside:]
    if match["title"] and not (match[0].startswith("=") and " " not in match["title"] and holds_only_code(blocks)):
        push_words(state, "title", line, match["title"])
    state.tokens += blocks
    state.push("container_close", "div", -1)
    state.line = end
    return True


def keyword_line(state: StateBlock, line: int, end_line: int, silent: bool) -> bool:
    """A line such as `:::note` or `/// tip | Title`, which works only while it stands alone and keeps its keyword."""
    if not (match := _ALONE.fullmatch(text_of_line(state, line).rstrip())) or state.is_code_block(line):
        return False
    if silent:
        return True
    state.push("keyword_line", "", 0)
    if group := match.lastgroup:
        title = push_title(state, line, match, group, _ESCAPES.get(group, {}))
        if match["keyword"] and not _ADMONITION.fullmatch(match["keyword"]):
            title.meta["is_name"] = bool(_PARAMETERS.fullmatch(title.content))
    state.line = line + 1
    if (
        match[0].startswith(":::")
        and state.line < end_line
        and _MKDOCSTRINGS_OPTIONS.match(text_of_line(state, line + 1))
    ):
        state.line = _end_of_indented(state, line + 1, end_line, state.sCount[line] + 1)
    return True


def template_line(state: StateBlock, line: int, end_line: int, silent: bool, *, tags: TemplateTags) -> bool:
    """A line of template tags. What is indented right under a shortcode's start tag is its content, and no code."""
    text = text_of_line(state, line)
    if not STAND_IN.match(text) or state.is_code_block(line) or not (found := tags.on_line(text)):
        return False
    if silent:
        return True
    end = line + 1
    state.push("container_open", "div", 1).map = [line, end]
    if found[-1].kind == "open" and end < end_line and not state.isEmpty(end) and state.is_code_block(end):
        end = _end_of_indented(state, end, end_line, state.sCount[end])
        read_blocks(state, line + 1, end, state.sCount[line + 1])
    state.push("container_close", "div", -1)
    state.line = end
    return True


def definition(state: StateBlock, line: int, end_line: int, silent: bool, sign: re.Pattern[str] = _DEFINITION) -> bool:
    """`:   Words`, and the blocks that are indented under them.

    The plugin for definition lists wants exactly one term above, where real files have several, or a comment.
    """
    if state.is_code_block(line) or not (marker := sign.match(text_of_line(state, line))):
        return False
    if silent:
        return True
    outer = state.blkIndent, state.bMarks[line], state.tShift[line], state.sCount[line]
    state.push("dd_open", "dd", 1).map = [line, line + 1]
    # The parser takes no more than the indent from a line, so the start of a longer marker is put out of its sight.
    state.bMarks[line] += max(marker.end() - INDENT, 0)
    state.tShift[line] += min(marker.end(), INDENT)
    state.blkIndent = state.sCount[line] = state.sCount[line] + min(len(marker[0].expandtabs(INDENT)), INDENT)
    state.md.block.tokenize(state, line, end_line)
    state.blkIndent, state.bMarks[line], state.tShift[line], state.sCount[line] = outer
    state.push("dd_close", "dd", -1)
    state.line = max(state.line, line + 1)
    return True


def term(state: StateBlock, line: int, end_line: int, silent: bool) -> bool:
    """Each line directly above a definition is a term of its own, and no part of a sentence."""
    for row in range(line + 1, min(line + 1 + MOST_TERMS, end_line)):
        if state.isEmpty(row) or state.sCount[row] != state.sCount[line]:
            break
        if _DEFINITION.match(text_of_line(state, row)):
            push_words(state, "dt", line, text_of_line(state, line))
            state.line = line + 1
            return True
    return False


def text_of_line(state: StateBlock, line: int) -> str:
    """The line without its indent, and without the marks of the quotes and lists that it is in."""
    return state.src[state.bMarks[line] + state.tShift[line] : state.eMarks[line]]


def read_blocks(state: StateBlock, line: int, end: int, indent: int) -> None:
    """Reads those lines as Markdown whose margin is at `indent`, or further left if some of them are."""
    outer = state.blkIndent, state.lineMax
    state.lineMax = end
    while (line := state.skipEmptyLines(line)) < end:
        state.blkIndent = min(indent, state.sCount[line])
        state.md.block.tokenize(state, line, end)
        line = state.line
    state.blkIndent, state.lineMax = outer


def holds_only_code(blocks: list[Token]) -> bool:
    """One word on a tab that holds only code names a language, a tool or a system: Rust, pip, Windows."""
    return bool(blocks) and all(token.type in ("fence", "code_block") for token in blocks)


def push_words(state: StateBlock, name: str, line: int, text: str) -> Token:
    """Adds a block of inline Markdown, and returns the token of its text."""
    state.push(f"{name}_open", "p", 1)
    token = state.push("inline", "", 0)
    token.content, token.map, token.children = text.strip(), [line, line + 1], []
    state.push(f"{name}_close", "p", -1)
    return token


def push_title(state: StateBlock, line: int, match: re.Match[str], group: str, escapes: dict[str, str]) -> Token:
    """Adds a group of a match in that line. `escapes` spells the characters that would end the title."""
    token = push_words(state, "title", line, match[group])
    start = state.bMarks[line] + state.tShift[line] + match.end(group) - len(match[group].lstrip())
    token.meta = {"start": start, "escapes": escapes}
    return token


def _end_of_indented(state: StateBlock, line: int, end_line: int, indent: int) -> int:
    while line < end_line and (state.isEmpty(line) or state.sCount[line] >= indent):
        line += 1
    return line
