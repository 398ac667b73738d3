"""Template tags in Markdown: Hugo's shortcodes, and the statements and variables of Liquid, Jinja and Hexo.

A site generator fills them in before it reads the Markdown, so one may stand anywhere and hold anything: blank lines,
pipes, or the spaces that a link's address cannot have. Here, likewise, each is masked by a short stand-in first.
"""

import re
from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass, replace
from operator import itemgetter
from typing import Literal

STAND_IN = re.compile("(\\{\uffff\\d+\\})")  # U+FFFF is no character, so a text has none of these.

# No tag holds the start of another, which keeps the search linear when many are left open.
_INSIDE = r"(?!`)(?:[^{%>#`]++|(?!\{\{[<%]|\{%|\{\#\s|```|[%>]\}\}|[%#]\}).)*+"
_STATEMENT = rf"\{{\{{[<%]{_INSIDE}[%>]\}}\}}|\{{%{_INSIDE}%\}}|\{{\#\s{_INSIDE}\#\}}"
_VARIABLE = (
    r"""\{\{(?![`%])(?:[^{}"'\n]++|"[^"\n]{0,200}"|'[^'\n]{0,200}'|["']|\{[^{}\n]*+\}|\n(?!\s*?\n|```)){1,100}+\}\}"""
)
_STATEMENTS, _TAGS = re.compile(_STATEMENT, re.S), re.compile(f"{_STATEMENT}|(?P<variable>{_VARIABLE})", re.S)
_NAME = re.compile(r"(?:\{\{[<%](?:/\*)?\s*+(?P<slash>/)?|\{%-?\s*+(?P<end>end_?|/)?)\s*+(?P<name>[\w./-]*\w)")
_CODE_NAME = re.compile(
    r"""(?:.*[-_/])?
        (?: highlight | hl | (?:source)?code(?:block)? | prism | terminal | console | shell | command | kbd
          | mermaid | plantuml | graphviz | goat | kroki | markmap | wavedrom | diagram | e?charts?(?:js)?
          | math(?:jax)? | (?:ka|la)?tex | equation
          | (?:raw)?html | (?:java)?script | style(?:sheet)? | css | json | yaml | toml | schema | qr | comment
        )(?:[-_/].*)? | .*\.inline""",
    re.VERBOSE | re.I,
)
# Istio's {{< text bash >}}, a tab that names a programming language, and Docsy's panes, which hold code by default.
_CODE_TAG = re.compile(r"\{\{<\s*+(?:text\s++\w++[\s>]|tab\s[^>]*?\b(?:code)?lang=|tabpane\b)")
_SAYS_TEXT = re.compile(r'\btext="?true|\{\{%')


@dataclass(frozen=True)
class TemplateTag:
    """One tag, or a pair of them together with the code between."""

    spelling: str
    kind: Literal["word", "mark", "open", "close"]
    name: str = ""  # which the two tags of a pair share
    is_variable: bool = False  # Alone on its line, a variable is still a part of its paragraph.


class TemplateTags:
    """The tags of one file, by their stand-ins."""

    def __init__(self, *, has_variables: bool = True) -> None:
        self._pattern = _TAGS if has_variables else _STATEMENTS
        self._stand_ins: dict[TemplateTag, str] = {}
        self.by_stand_in: dict[str, TemplateTag] = {}

    def masked(self, text: str) -> str:
        """The text with a stand-in for each tag."""
        if "{" not in text:
            return text
        parts: list[str] = []
        position = 0
        for start, tag in self._find(text):
            stand_in = self._stand_ins.setdefault(tag, f"{{\uffff{len(self._stand_ins)}}}")
            self.by_stand_in[stand_in] = tag
            parts += text[position:start], stand_in
            position = start + len(tag.spelling)
        return "".join(parts) + text[position:]

    def unmasked(self, text: str) -> str:
        """The text with its tags again."""
        return STAND_IN.sub(self._spelling, text) if self.by_stand_in else text

    def on_line(self, line: str) -> list[TemplateTag]:
        """The tags of a masked line that has nothing else, and no variable."""
        tags = [self.by_stand_in.get(part) for part in STAND_IN.split(line) if part.strip()]
        statements = [tag for tag in tags if tag and not tag.is_variable]
        return statements if len(statements) == len(tags) else []

    def _spelling(self, stand_in: re.Match[str]) -> str:
        return tag.spelling if (tag := self.by_stand_in.get(stand_in[0])) else stand_in[0]

    def _find(self, text: str) -> list[tuple[int, TemplateTag]]:
        """Each tag with its offset. An end tag belongs to the nearest start tag of its name, since many need none."""
        found: list[tuple[int, TemplateTag]] = []
        unclosed: dict[tuple[str, bool], int] = {}  # the offset of the last start tag, by name and whether escaped
        for match, name, is_end in self._matches(text):
            is_shortcode, key = match[0].startswith("{{"), (name, match[0].startswith("/*", 3))
            tag = TemplateTag(match[0], "word" if is_shortcode else "mark", name, match.lastgroup == "variable")
            if not is_end:
                unclosed[key] = match.start()
            elif (start := unclosed.pop(key, None)) is not None:
                index = bisect_left(found, start, key=itemgetter(0))
                is_pair = index < len(found) and found[index][0] == start  # Otherwise the start tag was inside code.
                if is_pair and _holds_code(found[index][1], text, start, match.end()):
                    whole = TemplateTag(text[start : match.end()], "mark" if name == "comment" else "word")
                    found[index:] = [(start, whole)]
                    continue
                if is_pair and is_shortcode:
                    found[index], tag = (start, replace(found[index][1], kind="open")), replace(tag, kind="close")
            found.append((match.start(), tag))
        return found

    def _matches(self, text: str) -> Iterator[tuple[re.Match[str], str, bool]]:
        """Each tag, its name if it may be one of a pair, and whether it is an end tag."""
        for match in self._pattern.finditer(text):
            if match[0].count("`") % 2:  # It starts or ends in inline code, in a sentence about tags.
                continue
            is_quoted = text[match.start() - 1 : match.start()] == text[match.end() : match.end() + 1] == "`"
            is_single = is_quoted or match[0].rstrip("}%>").removesuffix("*/").rstrip().endswith("/")
            if is_single or not (named := _NAME.match(match[0])):
                yield match, "", False
            else:
                yield match, named["name"], bool(named["slash"] or named["end"])


def _holds_code(opening: TemplateTag, text: str, start: int, end: int) -> bool:
    if _CODE_NAME.fullmatch(opening.name):
        return True
    return bool(_CODE_TAG.match(opening.spelling)) and not _SAYS_TEXT.search(text, start, end)
