"""The JavaScript in MDX: where a statement, an expression or a JSX tag ends, and which attributes a reader sees."""

import html
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from dragoman.content import Edit, edited
from dragoman.formats.markup_unit import MarkupUnit
from dragoman.formats.pieces import text_of
from dragoman.formats.web.html_tree import UNTOUCHED

Span = tuple[int, int]

# These bounds keep the time linear when many braces, comments or elements are left open.
_MAX_DEPTH = 30
_LONGEST_CODE_ELEMENT = 100_000  # characters

_IN_COMMENT = r"(?:[^*/]++|\*(?!/)|/(?!\*(?!/)))*+"
_TOKEN = re.compile(
    rf"""[{{}}] | \n(?=[ \t]*+\n)
      | /\*{_IN_COMMENT}(?:/\*{_IN_COMMENT}){{0,{_MAX_DEPTH}}}+\*/ | (?<![:\\\w])//[^\n]*+
      | `(?:[^`\\]++|\\.)*+` | (?<!\w)(?:"(?:[^"\\\n]++|\\.)*+" | '(?:[^'\\\n]++|\\.)*+')  # but not an apostrophe
      | [()\[\]]""",
    re.VERBOSE | re.S,
)
_IMPORT = re.compile(
    r"""import\b\s*+(?:(?:type\s++)?(?:[\w$]++\s*+,?\s*+)?(?:\{[^{}]*+\}|\*\s*+as\s++[\w$]++)?\s*+from\s*+)?
        (?:"[^"\n]++"|'[^'\n]++')(?:\s++(?:with|assert)\s*+\{[^{}]*+\})?
        \ *+(?:;.*+|//.*+|/\*.*+)?(?:\n//.*+)*+$""",
    re.VERBOSE | re.M,
)
_EXPORT = re.compile(
    r"""export\s++(?: (?:const|let|var)\s++(?:[\w$]++\s*+[=:]|[{\[]) | \{ | \*\s++(?:from|as)\s
                    | (?:default\s++)?(?:(?:async\s++)?function[\s*]*+[\w$]*+\s*+\( | class\s.{0,200}\{)
                    | default\s++(?:[({\[<"'`]|async\s*+\(|[\w$.]++(?:\(|\s*+=>|;)|[a-z]*+[A-Z]\w*+$) )""",
    re.VERBOSE | re.M,
)
# A sentence, a heading or the next export, which ends an export even if its brackets were miscounted.
_AFTER_EXPORT = re.compile(r"[ \t]*+\n(?:[A-Z][a-z]*+ |#++ |export )")
_TAG_START = re.compile(r"<(?P<slash>/?)(?P<name>[A-Za-z_$][\w$.:-]*+|(?=>))")
_ATTRIBUTE = re.compile(
    r"""\s*+(?: (?P<end>/?\s*+>) | (?=\{)
              | (?P<name>[\w$:-]++)(?:\s*+=\s*+(?:(?P<value>"[^"]*+"|'[^']*+')|(?=\{)))? )""",
    re.VERBOSE,
)
_VISIBLE = frozenset({"alt", "title", "label", "aria-label", "placeholder", "caption", "description", "summary"})
_CODE_COMPONENT = re.compile(r"Code(?:Block)?|SyntaxHighlighter|Pre|Kbd|Mermaid|(?:Inline|Block)?Math|(?:La|Ka)?Te[xX]")
_NOT_TO_TRANSLATE = re.compile(r"""\stranslate=["']no["']|\bnotranslate\b""")
# Markup, or one word that is spelt as no word of a sentence is: npm, macOS, package.json.
_NOT_WORDS = re.compile(r".*[`{<].*|[a-z]\S*|\S+[A-Z\d_/]\S*|\S*\.\w\S*")


@dataclass(frozen=True)
class JsxTag:
    """A tag, or an element that holds code, from its start tag to its end tag."""

    name: str
    end: int
    nesting: int  # 1 for a start tag, -1 for an end tag, and 0 for a whole element
    values: Sequence[Span] = ()  # of the attributes that a reader sees, with their quotes


class JsxAttributes:
    """A piece of JSX with the quoted values in it that are to be translated."""

    def __init__(self, spelling: str, values: Sequence[Span]) -> None:
        self._spelling = spelling
        texts = ((start, end, html.unescape(spelling[start + 1 : end - 1])) for start, end in values)
        self._values = [(start, end, MarkupUnit[Any](it)) for start, end, it in texts if not _NOT_WORDS.fullmatch(it)]

    @property
    def units(self) -> list[MarkupUnit[Any]]:
        return [unit for _, _, unit in self._values]

    def write(self) -> str:
        edits = [Edit(start, end, _quoted(unit)) for start, end, unit in self._values if unit.changed]
        return edited(self._spelling, edits)


def statement_end(text: str, start: int) -> int | None:
    """Where the `import` or `export` at `start` ends. None if that word only begins a sentence."""
    if match := _IMPORT.match(text, start):
        return match.end()
    if not _EXPORT.match(text, start):
        return None
    depth = 0
    for token in _TOKEN.finditer(text, start):
        depth += (token[0] in "{([") - (token[0] in "})]")
        if token[0] == "\n" and (depth <= 0 or _AFTER_EXPORT.match(text, token.end())):
            return token.start()
    return len(text.rstrip())


def expression_end(text: str, start: int, limit: int) -> int | None:
    """Where the brace at `start` is closed."""
    depth = 0
    for token in _TOKEN.finditer(text, start, limit):
        depth += (token[0] == "{") - (token[0] == "}")
        if not 0 < depth <= _MAX_DEPTH:
            return None if depth else token.end()
    return None


def read_tag(text: str, start: int, limit: int) -> JsxTag | None:
    """The tag at `start`, if there is one."""
    if not (opening := _TAG_START.match(text, start, limit)):
        return None
    position: int | None = opening.end()
    values: list[Span] = []
    while position and (attribute := _ATTRIBUTE.match(text, position, limit)):
        if attribute["end"]:
            nesting = -1 if opening["slash"] else 0 if "/" in attribute["end"] else 1
            return _with_code(JsxTag(opening["name"], attribute.end(), nesting, values), text, start, limit)
        if attribute["name"] in _VISIBLE and attribute["value"] and "\n" not in attribute["value"]:
            values.append(attribute.span("value"))
        position = attribute.end()
        if text.startswith("{", position):
            position = expression_end(text, position, limit)
    return None


def _with_code(tag: JsxTag, text: str, start: int, limit: int) -> JsxTag:
    """The whole element, if its content is not for translating."""
    if not (
        tag.name in UNTOUCHED or _CODE_COMPONENT.fullmatch(tag.name) or _NOT_TO_TRANSLATE.search(text, start, tag.end)
    ):
        return tag
    depth = tag.nesting
    others = re.compile(rf"</{re.escape(tag.name)}\s*+>|<{re.escape(tag.name)}(?=[\s>])(?![^<>]*+(?<=/)>)")
    for other in others.finditer(text, tag.end, min(limit, tag.end + _LONGEST_CODE_ELEMENT)) if depth > 0 else ():
        depth += -1 if other[0].startswith("</") else 1
        if depth == 0:
            return JsxTag(tag.name, other.end(), 0)
        if depth > _MAX_DEPTH:
            break
    return replace(tag, values=())


def _quoted(unit: MarkupUnit[Any]) -> str:
    """JSX has no backslash escapes in attributes, but it has HTML's entities."""
    words = html.escape(" ".join(text_of(unit.translation).split()), quote=False)
    return '"' + words.replace('"', "&quot;") + '"'
