"""The parser's rules for MyST, the Markdown of Sphinx and Jupyter Book: directives, comments, fields and roles."""

import re

from markdown_it.rules_block import StateBlock
from markdown_it.rules_inline import StateInline

from dragoman.formats.web import markdown_blocks
from dragoman.formats.web.markdown_blocks import holds_only_code, push_title, read_blocks, text_of_line
from dragoman.formats.web.markdown_templates import STAND_IN

# Directives, by what is prose in them. Of any other, backticks hold code and colons hold prose, as MyST advises.
_TITLE_AND_BODY = re.compile(
    r"""admonition | attention | caution | danger | error | hint | important | note | seealso | tip | todo | warning
      | topic | sidebar | margin | aside | rubric | centered | epigraph | highlights | pull-quote | table | list-table
      | dropdown | toggle | card | grid-item-card | tab | tab-item | tabbed | exercise | prf:\w+""",
    re.VERBOSE,
)
_VERSION_AND_BODY = re.compile(r"version-?(?:added|changed|removed|deprecated)|deprecated")
_BODY = re.compile(
    r"""figure | figure-md | subfigure | glossary | div | container | compound | only | hlist | solution | blockquote
      | grid | grid-item | tab-set | card-carousel | button-link | button-ref
      | (?:py|c|cpp|js|rst):[\w:]+ | function | class | method | attribute | option | envvar | confval | describe""",
    re.VERBOSE,
)
_TITLE = re.compile(r"csv-table|contents")
_CODE = re.compile(
    r"""(?:source)?code(?:-block|-cell)? | (?:literal)?include | parsed-literal | toctree | math | eval-rst | raw
      | mermaid | graphviz | uml | doctest | test(?:code|output|setup) | ipython | jupyter-execute | auto[\w-]+
      | line-block | index | meta | productionlist | bibliography | csv-table | contents | glue:\w+""",
    re.VERBOSE,
)

_OPENING = re.compile(
    r"(?P<fence>`{3,}+(?!.*`)|~{3,}+|:{3,}+)\ *+\{(?P<name>[A-Za-z][\w:+.-]*+)\}\s*+"
    r"(?P<argument>(?P<first>\S*+)\s*+(?P<rest>.*))"
)
_OPTION = re.compile(r":[\w-]++:(?:\s|$)")
_FIELD = re.compile(r":(?:r|var)?type\b[^:`]*+:.*|:\w[^:`]*+:(?:[ \t]++|$)")  # Of a type's field, all is the marker.
_ROLE = re.compile(r"\{(?P<name>[\w:+.-]++)\}(?P<ticks>`++)(?P<content>.{1,2000}?)(?<!`)(?P=ticks)(?!`)", re.S)
_REFERENCE = re.compile(r"(?:.*:)?(?:ref|numref|doc|term|any|download)|external(?:\+[\w-]+)?|button")
_TITLED = re.compile(r"(?P<title>[^<>`]*[^<>`\s])\s*+<[^<>]++>")
_ONLY_IN_MYST = re.compile(r"(?:```|:::)\{[a-z-]{4,}\}|\{[a-z:]++\}`|^\([^()\n]++\)=$", re.M)


def is_myst(text: str) -> bool:
    """Whether the text has a directive, a role or a target."""
    return bool(_ONLY_IN_MYST.search(text))


def directive(state: StateBlock, line: int, end_line: int, silent: bool) -> bool:
    """A fence such as ```{note} or :::{figure} a.png, with its options and its body."""
    if not (opening := _OPENING.fullmatch(text_of_line(state, line))) or state.is_code_block(line):
        return False
    if silent:
        return True
    name, end = opening["name"].lower(), _closing_line(state, line, end_line, opening["fence"])
    title = "argument" if _TITLE_AND_BODY.fullmatch(name) or _TITLE.fullmatch(name) else ""
    title = "rest" if _VERSION_AND_BODY.fullmatch(name) else title
    has_prose = not _CODE.fullmatch(name) and (title or _BODY.fullmatch(name) or opening["fence"][0] == ":")
    after = end + (end < end_line and state.sCount[end] >= state.blkIndent)
    if not title and not has_prose:
        state.push("fence", "code", 0)
        state.line = after
        return True
    state.push("container_open", "div", 1).map = [line, end]
    heading = push_title(state, line, opening, title, {"`": "&#96;"}) if title and opening[title] else None
    inside = len(state.tokens)
    if has_prose:
        read_body = _read_glossary if name == "glossary" else read_blocks
        read_body(state, _after_options(state, line + 1, end), end, state.sCount[line])
    if heading and name in ("tab", "tab-item", "tabbed"):
        heading.meta["is_name"] = " " not in heading.content and holds_only_code(state.tokens[inside:])
    state.push("container_close", "div", -1)
    state.line = after
    return True


def glossary(state: StateBlock, line: int, end_line: int, silent: bool) -> bool:
    """`{.glossary}`, which makes a glossary of the list of definitions under it."""
    if silent or text_of_line(state, line).rstrip() != "{.glossary}":
        return False
    indent, end = state.sCount[line], line + 1
    while end < end_line and (
        state.isEmpty(end)
        or state.sCount[end] > indent
        or any(text_of_line(state, row).startswith(": ") for row in (end, end + 1))
    ):
        end += 1
    state.push("container_open", "div", 1).map = [line, end]
    _read_glossary(state, line + 1, end, indent)
    state.push("container_close", "div", -1)
    state.line = end
    return True


def comment(state: StateBlock, line: int, end_line: int, silent: bool, *, in_myst: bool) -> bool:
    """`% A comment`. In a file with no other sign of MyST, `%PATH%` or the end of `50 %` may start a line of prose."""
    start = state.bMarks[line] + state.tShift[line]
    if not state.src.startswith("%", start) or state.is_code_block(line):
        return False
    follows_number = line > 0 and text_of_line(state, line - 1)[-1:].isdigit() and silent
    if not in_myst and (follows_number or state.src[start + 1 : start + 2].strip()):
        return False
    if not silent:
        state.line = line + 1
    return True


def field(state: StateBlock, line: int, end_line: int, silent: bool) -> bool:
    """`:param name: Words`."""
    return markdown_blocks.definition(state, line, end_line, silent, _FIELD)


def role(state: StateInline, silent: bool) -> bool:
    """{name}`content`, which is one word, unless it is a reference with a title: {ref}`title <target>`."""
    if not (match := _ROLE.match(state.src, state.pos, state.posMax)):
        return False
    titled = _REFERENCE.fullmatch(match["name"]) and _TITLED.fullmatch(state.src, *match.span("content"))
    if not silent and titled and not STAND_IN.search(titled["title"]):
        state.push("role_open", "a", 1).meta["raw"] = state.src[match.start() : titled.start()]
        state.push("text", "", 0).content = titled["title"].replace("\n", " ")
        state.push("role_close", "a", -1).meta["raw"] = state.src[titled.end("title") : match.end()].replace("\n", " ")
    elif not silent:
        state.push("code_inline", "code", 0).meta["raw"] = match[0]
    state.pos = match.end()
    return True


def _closing_line(state: StateBlock, line: int, end_line: int, fence: str) -> int:
    """Or else the first line after the block that holds the directive."""
    for row in range(line + 1, end_line):
        text = text_of_line(state, row).rstrip()
        if text and state.sCount[row] < state.blkIndent:
            return row
        if text.startswith(fence) and not text.strip(fence[0]) and not state.is_code_block(row):
            return row
    return end_line


def _after_options(state: StateBlock, line: int, end: int) -> int:
    """Options are lines such as `:class: tip`, whose value may go on indented, or YAML between two `---`."""
    if line < end and text_of_line(state, line).rstrip() == "---":
        return next((row + 1 for row in range(line + 1, end) if text_of_line(state, row).startswith("---")), end)
    first = row = state.skipEmptyLines(line)
    while row < end and not state.isEmpty(row):
        if not _OPTION.match(text := text_of_line(state, row)) and not (
            row > first and (text.startswith(": ") or state.sCount[row] > state.sCount[first])
        ):
            break
        row += 1
    return min(row, end)


def _read_glossary(state: StateBlock, line: int, end: int, indent: int) -> None:
    """The terms stay, since {term}`word` finds them by their spelling. Their definitions are prose."""
    while (line := state.skipEmptyLines(line)) < end:
        last = line + 1
        while last < end and (state.isEmpty(last) or state.sCount[last] > indent):
            last += 1
        if text_of_line(state, line).startswith(": "):
            read_blocks(state, line, last, indent)
        elif (first := state.skipEmptyLines(line + 1)) < last:
            read_blocks(state, first, last, state.sCount[first])
        line = last
