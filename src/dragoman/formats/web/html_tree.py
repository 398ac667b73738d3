"""HTML as a tree that remembers how every piece was spelt, so that what is not translated comes back unchanged."""

import html
import re
from dataclasses import dataclass, field
from html.parser import HTMLParser

from dragoman.formats.options import Options

MAX_DEPTH = 200


def _names(text: str) -> frozenset[str]:
    return frozenset(text.split())


VOID = _names("area base br col embed hr img input link meta param source track wbr")
BLOCKS = _names(
    "address article aside blockquote body caption center col colgroup dd details dialog dir div dl dt fieldset "
    "figcaption figure footer form frame frameset h1 h2 h3 h4 h5 h6 head header hgroup hr html legend li main menu nav "
    "noscript ol optgroup option p pre search section summary table tbody td template tfoot th thead title tr ul"
)
UNTOUCHED = _names("script style code pre kbd samp var tt textarea svg math iframe xmp noembed noframes")

# A start tag ends these open elements, whose end tags HTML lets an author leave out.
_ENDS = {
    "li": _names("li"),
    **dict.fromkeys(("dt", "dd"), _names("dt dd")),
    **dict.fromkeys(("td", "th"), _names("td th caption")),
    "tr": _names("tr td th caption"),
    **dict.fromkeys(("thead", "tbody", "tfoot"), _names("thead tbody tfoot tr td th caption colgroup")),
    "option": _names("option"),
    "optgroup": _names("option optgroup"),
    "body": _names("head"),
}


@dataclass
class Text:
    raw: str
    line: int = 1


@dataclass
class Element:
    """`start` and `end` are the tags as written. A comment or a stray end tag is an element with no name."""

    start: str
    name: str = ""
    attributes: dict[str, str | None] = field(default_factory=dict)
    children: list["Element | Text"] = field(default_factory=list)
    end: str = ""
    holds_blocks: bool = False
    line: int = 1

    def translates(self, inherited: bool) -> bool:
        """Whether the text inside is for translating. The `translate` attribute is inherited until it is set anew."""
        switch = (self.attributes.get("translate") or "").strip().lower()
        if self.name in UNTOUCHED or switch == "no" or "notranslate" in (self.attributes.get("class") or "").split():
            return False
        return inherited or switch == "yes"


def source_of(node: Element | Text) -> str:
    return node.raw if isinstance(node, Text) else node.start + "".join(map(source_of, node.children)) + node.end


def without_tags(markup: str) -> str:
    """What a reader sees of a piece of HTML, or of Markdown's inline code."""
    return html.unescape(re.sub(r"(?<!`)</?[A-Za-z][\w-]*(?:\s[^<>]*)?/?>", "", markup)).strip("`")


def parse(text: str, options: Options, *, first_line: int = 1, fragment: bool = False) -> Element:
    """A nameless root. A `fragment` may stop anywhere; a page that stops inside a tag or a script is refused."""
    tokens = _Tokenizer(text)
    try:
        tokens.feed(text)
    except AssertionError:  # How the standard parser rejects an unknown <![section.
        raise options.error(first_line - 1 + tokens.getpos()[0], "not HTML; write the < as &lt;") from None
    if tokens.cdata_elem or re.match(r"<[A-Za-z/!?]", tokens.rawdata):
        if not fragment:
            line = tokens.events[-1][1] if tokens.cdata_elem else tokens.getpos()[0]
            opened = f"<{tokens.cdata_elem}>" if tokens.cdata_elem else "a tag, quote or comment"
            raise options.error(line, f"{opened} starts here and never ends; close it")
        tokens.note("other")
    elif tokens.rawdata:
        tokens.note("text")

    stack = [Element("")]
    ends = [offset for offset, *_ in tokens.events[1:]] + [len(text)]
    start = 0
    for (_, line, kind, name, attributes), end in zip(tokens.events, ends, strict=False):
        _grow(stack, text[start:end], first_line - 1 + line, kind, name, attributes)
        start = end
        if len(stack) > MAX_DEPTH:
            raise options.error(
                first_line - 1 + line, f"elements nested more than {MAX_DEPTH} deep; close some of them"
            )
    return stack[0]


def _grow(stack: list[Element], raw: str, line: int, kind: str, name: str, attributes: dict[str, str | None]) -> None:
    """Add one token to the tree, whose open elements are on the `stack`."""
    if kind == "text":
        stack[-1].children.append(Text(raw, line))
    elif kind in ("start", "empty"):
        if name in BLOCKS:
            _imply_ends(stack, _ENDS.get(name, frozenset()) | {"p"})
            for ancestor in stack:
                ancestor.holds_blocks = True
        element = Element(raw, name, attributes, line=line)
        stack[-1].children.append(element)
        if kind == "start" and name not in VOID:
            stack.append(element)
    elif kind == "end" and any(element.name == name for element in stack):
        while (element := stack.pop()).name != name:
            pass
        element.end = raw
    else:
        stack[-1].children.append(Element(raw, holds_blocks=name in BLOCKS, line=line))


def _imply_ends(stack: list[Element], names: frozenset[str]) -> None:
    for depth in range(len(stack) - 1, 0, -1):
        if stack[depth].name in names:
            del stack[depth:]
        elif stack[depth].name in BLOCKS:
            break


class _Tokenizer(HTMLParser):
    """Notes where each token starts. It ends where the next one starts, so no character is lost."""

    CDATA_CONTENT_ELEMENTS = ("script", "style", "textarea", "title", "xmp", "iframe", "noembed", "noframes")  # type: ignore[misc]

    def __init__(self, text: str) -> None:
        super().__init__()
        self.events: list[tuple[int, int, str, str, dict[str, str | None]]] = []
        self._line_starts = [0, *(match.end() for match in re.finditer("\n", text))]

    def note(self, kind: str, name: str = "", attributes: list[tuple[str, str | None]] | None = None) -> None:
        line, column = self.getpos()
        # Of two attributes with one name, the first counts.
        self.events.append((self._line_starts[line - 1] + column, line, kind, name, dict(reversed(attributes or []))))

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self.note("start", tag, attrs)

    def handle_startendtag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self.note("empty", tag, attrs)

    def handle_endtag(self, tag: str) -> None:
        self.note("end", tag)

    def handle_data(self, data: str) -> None:
        self.note("text")

    def handle_comment(self, data: str) -> None:
        self.note("other")

    def handle_decl(self, decl: str) -> None:
        self.note("other")

    def handle_pi(self, data: str) -> None:
        self.note("other")

    def unknown_decl(self, data: str) -> None:
        self.note("other")
