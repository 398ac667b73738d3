"""XML with the place of every element, which lxml does not give. lxml has first found it well-formed."""

import html
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import BinaryIO
from xml.sax.saxutils import escape

from dragoman import safe_xml
from dragoman.content.refusals import OTHER_FORMAT
from dragoman.formats.messages.codes import CodeTable
from dragoman.formats.messages.markup import Markup
from dragoman.formats.messages.message import MessageStyle
from dragoman.formats.options import Options
from dragoman.formats.strings.rewriter import Rewriter, Value
from dragoman.formats.table import NoStringsError
from dragoman.formats.text_file import TextFile

_QUOTED = r"""(?:"[^"]*+"|'[^']*+')"""
_ASIDE = r"<!--.*?-->|<\?.*?\?>"
_DOCTYPE = rf"<!DOCTYPE(?:[^\"'\[>]|{_QUOTED}|\[(?:(?>{_ASIDE})|{_QUOTED}|[^\]\"'])*+\])*+>"
_TOKEN = re.compile(
    rf"(?P<aside>{_ASIDE}|{_DOCTYPE})|<!\[CDATA\[(?P<cdata>.*?)\]\]>|(?P<end></[^>]*+>)"
    rf"|<(?P<name>[^\s/>]++)(?:[^\"'>]++|{_QUOTED})*+>"
    r"|(?P<entity>&(?!#|(?:amp|lt|gt|quot|apos);)[^;]++;)|(?P<reference>&[^;]++;)|(?P<text>[^<&]++)",
    re.DOTALL,
)
_ATTRIBUTE = re.compile(rf"\s([^\s=]++)\s*+=\s*+({_QUOTED})")
_ENCODING = re.compile(r"""\A(<\?xml\s[^>]*?encoding\s*=\s*["'])(?!(?i:utf-8)["'])[\w.-]*""")


@dataclass(slots=True)
class XmlElement:
    name: str
    start: int
    inner_start: int
    inner_end: int
    end: int
    attributes: dict[str, re.Match[str]]
    children: list["XmlElement"] = field(default_factory=list)

    def get(self, attribute: str) -> str:
        return html.unescape(self.attributes[attribute][2][1:-1]) if attribute in self.attributes else ""

    def span_of(self, attribute: str) -> tuple[int, int]:
        """Of its value, within the quotes."""
        start, end = self.attributes[attribute].span(2)
        return start + 1, end - 1

    def all(self, name: str) -> list["XmlElement"]:
        return [child for child in self.children if child.name == name]

    def first(self, name: str) -> "XmlElement | None":
        return next((child for child in self.children if child.name == name), None)


@dataclass
class XmlContent:
    """What an element holds, as a string in which each tag, comment and entity is a marker."""

    string: str
    codes: CodeTable
    is_cdata: bool

    def spell(self, string: str) -> str:
        if self.is_cdata:
            return "<![CDATA[" + string.replace("]]>", "]]]]><![CDATA[>") + "]]>"
        return self.codes.spell(escape(string, {"\r": "&#13;"}))


def read_xml(source: BinaryIO, options: Options, root_name: str, kind: str) -> tuple[TextFile, Rewriter, XmlElement]:
    """A file whose root has another name is not of that `kind`, and is refused."""
    text = TextFile.read(source, options)
    data = _ENCODING.sub(r"\1UTF-8", text.text).encode()
    data = b"".join(safe_xml.mend_controls([data], options.name, options.notify))
    safe_xml.parse(data, options.name)
    file = Rewriter(data.decode(), options)
    root = _root(file.text)
    if root.name != root_name:
        cure = {"xliff": "xliff", "html": "html", "TS": "ts", "root": "resx", "resources": "xml"}.get(root.name, "txt")
        raise OTHER_FORMAT.error(
            f"{options.name}, line {file.line(root.start)}: this is not {kind}, whose root is <{root_name}> and not "
            f"<{root.name}>",
            f"{cure} if that is what it holds",
            kind=NoStringsError,
        )
    return text, file, root


def content_of(file: Rewriter, element: XmlElement, unescape: Callable[[str], str] = str) -> XmlContent:
    """`unescape` reads the escapes that the format has beside XML's, which stay in the string."""
    pieces: list[str | Markup] = []
    has_section = False
    for token in _content_tokens(file.text, element):
        if isinstance(token, Markup):
            pieces.append(token)
        else:
            pieces.append(_referenced(token[0]) if token["reference"] else token["text"] or token["cdata"])
            has_section |= token["cdata"] is not None
    codes = CodeTable(unescape("".join(piece for piece in pieces if isinstance(piece, str))))
    string = "".join(piece if isinstance(piece, str) else codes.add(piece) for piece in pieces)
    return XmlContent(string, codes, is_cdata=has_section and not codes)


def plain_value(
    file: Rewriter, element: XmlElement, style_of: Callable[[str], MessageStyle], has_access_key: bool = False
) -> Value:
    """For a format whose strings have no escapes but XML's."""
    content = content_of(file, element)
    start, end = element.inner_start, element.inner_end
    return Value(start, end, content.string, content.spell, style_of(content.string), content.codes, has_access_key)


def _referenced(reference: str) -> str:
    """`html.unescape` would read &#150; as Windows-1252."""
    if reference.startswith("&#"):
        digits = reference[2:-1]
        return chr(int(digits[1:], 16) if digits.startswith("x") else int(digits.lstrip("0")))
    return html.unescape(reference)


def _content_tokens(text: str, element: XmlElement) -> Iterator[re.Match[str] | Markup]:
    """Text, and the markup between it. XLIFF's `g` and an empty element stand for a word."""
    position = element.inner_start
    for child in [*element.children, None]:
        for token in _TOKEN.finditer(text, position, child.start if child else element.inner_end):
            yield (
                Markup("word" if token["entity"] else "mark", token[0]) if token["entity"] or token["aside"] else token
            )
        if child is None:
            return
        if child.name.endswith(":g") or child.inner_start == child.inner_end:
            spelling = text[child.start : child.end]
            yield Markup("mark", spelling, role="break") if child.name == "br" else Markup("word", spelling)
        else:
            yield Markup("open", text[child.start : child.inner_start], name=child.name)
            yield from _content_tokens(text, child)
            yield Markup("close", text[child.inner_end : child.end], name=child.name)
        position = child.end


def _root(text: str) -> XmlElement:
    unclosed = [XmlElement("", 0, 0, 0, 0, {})]
    for token in _TOKEN.finditer(text):
        if token["name"]:
            attributes = {found[1]: found for found in _ATTRIBUTE.finditer(text, *token.span())}
            element = XmlElement(token["name"], token.start(), token.end(), token.end(), token.end(), attributes)
            unclosed[-1].children.append(element)
            if not token[0].endswith("/>"):
                unclosed.append(element)
        elif token["end"]:
            element = unclosed.pop()
            element.inner_end, element.end = token.span()
    return unclosed[0].children[0]
