"""The parser's rules for mathematics in LaTeX's own delimiters: \\( \\), \\[ \\] and \\begin \\end."""

import re

from markdown_it.rules_block import StateBlock
from markdown_it.rules_inline import StateInline

from dragoman.formats.web.markdown_blocks import text_of_line

_MOST_LINES = 200  # of one formula. Without a bound, many unclosed ones would take quadratic time.

_BEGIN = re.compile(r"\\begin\{(?P<environment>[a-zA-Z]++\*?)\}|\\\[\s*+\Z")
# None holds its own opening sign, which keeps the search linear when many are left open.
_FORMULA = re.compile(
    r"""\\\((?P<round>(?:[^\\]++|\\[^()])++)\\\) | \\\[(?P<square>(?:[^\\]++|\\[^\[\]])++)\\\]
      | \\begin\{(?P<environment>[a-zA-Z]++\*?)\}(?:[^\\]++|\\(?!begin\{|end\{).)*+\\end\{(?P=environment)\}""",
    re.VERBOSE | re.S,
)
# Those delimiters are also Markdown's escaped brackets, which hold words.
_MATHEMATICAL = {
    "round": re.compile(r"\\[A-Za-z]|[\^_=<>+]|\A\s*+\w(?:\(\w\))?\s*+\Z"),
    "square": re.compile(r"(?<!\\)(?:\\[A-Za-z]|\^|_\{)|\A\s[^=]*+=.*\s\Z", re.S),
}


def display(state: StateBlock, line: int, end_line: int, silent: bool) -> bool:
    """A formula on lines of its own, which may start as a list's do. LaTeX allows no blank line in one."""
    if silent or state.is_code_block(line) or not (begin := _BEGIN.match(text_of_line(state, line))):
        return False
    end = f"\\end{{{begin['environment']}}}" if begin["environment"] else "\\]"
    for row in range(line, min(line + _MOST_LINES, end_line)):
        if not (text := text_of_line(state, row).rstrip()):
            break
        if text.endswith(end):
            state.push("math_block", "math", 0)
            state.line = row + 1
            return True
    return False


def formula(state: StateInline, silent: bool) -> bool:
    """A formula in a sentence, where it is a word."""
    if not (match := _FORMULA.match(state.src, state.pos, state.posMax)):
        return False
    if any(match[name] and not signs.search(match[name]) for name, signs in _MATHEMATICAL.items()):
        return False
    if not silent:
        state.push("code_inline", "code", 0).meta["raw"] = match[0]
    state.pos = match.end()
    return True
