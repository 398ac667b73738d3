"""CommonMark with its common extensions, set up to remember how each inline construct was spelt."""

import re
from collections.abc import Callable
from functools import partial
from typing import Literal

from markdown_it import MarkdownIt, rules_inline
from markdown_it.parser_block import RuleFuncBlockType
from markdown_it.rules_block import StateBlock
from markdown_it.rules_core import StateCore
from markdown_it.rules_inline import StateInline
from mdit_py_plugins.dollarmath import dollarmath_plugin
from mdit_py_plugins.footnote import footnote_plugin

from dragoman.formats.limits import has_too_many_signs
from dragoman.formats.note_marks import is_note
from dragoman.formats.web import markdown_blocks, markdown_maths, markdown_mdx, markdown_myst
from dragoman.formats.web.html_tree import UNTOUCHED
from dragoman.formats.web.markdown_blocks import INTERRUPTS, text_of_line
from dragoman.formats.web.markdown_templates import STAND_IN, TemplateTags

MAX_NESTING = 100
_LONGEST_UNTOUCHED = 5_000  # Characters. Without a bound, many unclosed tags would take quadratic time.

InlineRule = Callable[[StateInline, bool], bool]
Dialect = Literal["markdown", "myst", "mdx", "mdx in .md"]


class TooManySignsError(Exception):
    """Its argument is the index of the line."""


_ATTRIBUTE = r"""(?:[\#.][^\s{}]++|[\w:-]++=(?:"[^"\n]{0,500}"|'[^'\n]{0,500}'|[^\s{}]++))"""
_ATTRIBUTES = rf"\{{:?\ *+(?:[\w-]++\ ++){{0,9}}{_ATTRIBUTE}(?:,?\ *+(?:{_ATTRIBUTE}|[\w-]++)){{0,30}}+\ *+\}}"
_SPAN = re.compile(rf"\[(?P<words>[^\[\]]{{1,500}})\]{_ATTRIBUTES}")
_SUPERSCRIPT = r"<sup\b[^<>]{0,200}>.{1,300}?</sup>"

# What site generators and forges add to Markdown. A translated name would stop it from working.
_EXTENSION = re.compile(
    rf"""(?P<attributes> (?<=[)\]`*_~>:])(?:{_ATTRIBUTES}|\{{:?\ [\w-]+\ \}}) | {_ATTRIBUTES}(?=\ *(?:\n|\Z)) )
      | (?P<superscript> \[{_SUPERSCRIPT}\]\([^\s()]*\) | <a\s[^<>]{{1,300}}>{_SUPERSCRIPT}</a> | {_SUPERSCRIPT}
                       | \^[\w,*†-]{{1,20}}\^ | (?<=\S)\[\\?\[?\d{{1,3}}\\?\]?\]\(\#[^\s()]*\) )"""
    r"""
      | (?P<note> \[\^[^\]\s]{1,99}\] )
      | (?P<mark> \A\[[ xX]\](?=\s)                         # a task's box
                | \{:?\ ?[\#.][^{}\n]{1,200}\} )            # attributes amid the text
      | (?P<word> \[\[[^\[\]\n]{1,200}\]\](?![(\[])         # a wiki link
                | (?<!\w):(?:[a-z][a-z0-9_+-]{1,40}|x):(?!\w)  # an emoji's name
                | (?<![\w+])\+\+[\w-]{1,30}(?:\+[\w-]{1,30}){0,5}\+\+(?!\w)  # keys, in MkDocs
                | \$\$[^$]{1,2000}\$\$ | \$(?!\s)(?:[^$`\\]|\\.){1,500}+(?<!\s)\$(?!\d) )  # mathematics""",
    re.VERBOSE,
)
_UNTOUCHED_START = re.compile(
    rf"""<({"|".join(sorted(UNTOUCHED))})[\s>]|<([\w-]+)\s.*?(?:translate\s*=\s*["']?no\b|\bnotranslate\b)""",
    re.I | re.S,
)


def make_parser(dialect: Dialect, tags: TemplateTags) -> MarkdownIt:
    """A parser for text that `tags` has masked. What cannot be mistaken for prose is known in every dialect."""
    parser = MarkdownIt("commonmark", {"maxNesting": MAX_NESTING}).enable(["table", "strikethrough"])
    parser.use(footnote_plugin, inline=False, move_to_end=False)
    parser.use(dollarmath_plugin, allow_blank_lines=False)
    parser.disable(["footnote_ref", "math_inline", "text_join"])
    parser.block.ruler.before("table", "statement", markdown_mdx.statement)
    parser.block.ruler.before("table", "extension", _block_extensions(dialect, tags), {"alt": INTERRUPTS})
    parser.block.ruler.before("paragraph", "term", markdown_blocks.term)
    parser.core.ruler.before("inline", "check_signs", _check_signs)
    parser.inline.ruler.after("link", "span", _span)
    parser.inline.ruler.before("link", "extension", _remembering(_extension))
    parser.inline.ruler.before("extension", "role", markdown_myst.role)
    parser.inline.ruler.before("escape", "formula", markdown_maths.formula)
    if tags.by_stand_in:
        parser.inline.ruler.before("escape", "template_tag", partial(_template_tag, tags=tags))
    parser.inline.ruler.at("backticks", _remembering(rules_inline.backtick))
    parser.inline.ruler.at("html_inline", _html)
    for name in ("link", "image", "autolink"):
        parser.inline.ruler.at(name, _remembering(getattr(rules_inline, name)))
    if dialect in ("mdx", "mdx in .md"):
        markdown_mdx.use_mdx(parser, has_indented_code=dialect != "mdx")
    return parser


def _block_extensions(dialect: Dialect, tags: TemplateTags) -> RuleFuncBlockType:
    """One rule for them all, which picks by a line's first character, since it is tried on every line."""
    fields = [markdown_myst.field] if dialect == "myst" else []
    rules: dict[str, list[RuleFuncBlockType]] = {
        **{sign: [markdown_blocks.container] for sign in "=!?"},
        **{sign: [markdown_blocks.keyword_line] for sign in "/*-[(+<"},
        **{sign: [markdown_myst.directive] for sign in "`~"},
        ":": [markdown_myst.directive, markdown_blocks.keyword_line, markdown_blocks.definition, *fields],
        "%": [partial(markdown_myst.comment, in_myst=dialect == "myst")],
        "{": [partial(markdown_blocks.template_line, tags=tags), markdown_myst.glossary, _block_attributes],
        "\\": [markdown_maths.display],
    }

    def extension(state: StateBlock, line: int, end_line: int, silent: bool) -> bool:
        start = state.bMarks[line] + state.tShift[line]
        fitting = rules.get(state.src[start : start + 1])
        return fitting is not None and any(rule(state, line, end_line, silent) for rule in fitting)

    return extension


def _block_attributes(state: StateBlock, line: int, end_line: int, silent: bool) -> bool:
    """`{.class}` under a quote or a list describes all of it, so it is no lazy line of the last paragraph there."""
    is_outside = state.parentType == "blockquote" or state.sCount[line] < state.blkIndent
    return silent and is_outside and bool(re.fullmatch(_ATTRIBUTES, text_of_line(state, line).rstrip(), re.VERBOSE))


def _label_of(superscript: str) -> str:
    """What the reader sees of a superscript, or of a link to a note."""
    return re.sub(r"<[^<>]*>|[\\^]", "", re.sub(r"\[(.*?)\]\([^\s()]*\)", r"\1", superscript))


def _remembering(rule: InlineRule) -> InlineRule:
    """The same rule, which also leaves the source of its match, and of a link's label, on its last token."""

    def remembering(state: StateInline, silent: bool) -> bool:
        start, count = state.pos, len(state.tokens)
        matched = rule(state, silent)
        if matched and len(state.tokens) > count:
            meta = state.tokens[-1].meta
            meta["raw"] = state.src[start : state.pos]
            if rule in (rules_inline.link, rules_inline.image):
                bracket = state.src.index("[", start)
                meta["label"] = state.src[bracket + 1 : state.md.helpers.parseLinkLabel(state, bracket)]
        return matched

    return remembering


def _extension(state: StateInline, silent: bool) -> bool:
    match = _EXTENSION.match(state.src, state.pos, state.posMax)
    if match is None or (match["superscript"] and not is_note(_label_of(match[0]), "", linked=True)):
        return False
    if silent and match["superscript"] and match[0].startswith("["):  # It is a link, which no other link may hold.
        return False
    if not silent:
        state.push(f"extension_{match.lastgroup}", "", 0)
    state.pos = match.end()
    return True


def _template_tag(state: StateInline, silent: bool, *, tags: TemplateTags) -> bool:
    """A tag's stand-in. A backslash before it is kept with it, lest it be read as escaping the stand-in's brace."""
    match = STAND_IN.match(state.src, state.pos + (state.src[state.pos] == "\\"), state.posMax)
    if match is None or (tag := tags.by_stand_in.get(match[0])) is None:
        return False
    if not silent:
        state.push("template_tag", "", 0).meta = {"raw": state.src[state.pos : match.end()], "tag": tag}
    state.pos = match.end()
    return True


def _html(state: StateInline, silent: bool) -> bool:
    """An HTML tag. An element whose text is not for translating becomes one token, from its start to its end."""
    start = state.pos
    if not rules_inline.html_inline(state, silent):
        return False
    tag = _UNTOUCHED_START.match(state.src, start, state.pos)
    reach = min(state.posMax, state.pos + _LONGEST_UNTOUCHED)
    if tag and (end := re.compile(rf"</{tag[1] or tag[2]}\s*>", re.I).search(state.src, state.pos, reach)):
        state.pos = end.end()
        if not silent:
            state.tokens[-1].content = state.src[start : state.pos]
    return True


def _span(state: StateInline, silent: bool) -> bool:
    """Pandoc's `[words]{.class}`."""
    if silent or state.src[state.pos] != "[" or not (match := _SPAN.match(state.src, state.pos, state.posMax)):
        return False
    limit = state.posMax
    state.push("span_open", "span", 1)
    state.pos, state.posMax = match.span("words")
    state.md.inline.tokenize(state)
    state.push("span_close", "span", -1).meta["raw"] = state.src[match.end("words") : match.end()]
    state.pos, state.posMax = match.end(), limit
    return True


def _check_signs(state: StateCore) -> None:
    """Runs before the inline rules, which take long over a great many brackets or asterisks."""
    for token in state.tokens:
        if token.type == "inline" and token.map and has_too_many_signs(token.content):
            raise TooManySignsError(token.map[0])
