"""Mail.

The subject and the plain and HTML parts are translated, also in a forwarded mail that is shown inside it. Other
headers and attachments stay. An encrypted mail is refused, and a signed one gets a warning.
"""

import base64
import encodings
import io
import quopri
import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from email import message_from_bytes, policy
from email.errors import HeaderParseError
from email.generator import BytesGenerator
from email.header import Header, decode_header
from email.message import EmailMessage
from typing import Any, BinaryIO, NamedTuple, cast

from dragoman.errors import DragomanError
from dragoman.files import decode
from dragoman.formats.document import Document
from dragoman.formats.markup_unit import MarkupUnit
from dragoman.formats.options import Options
from dragoman.formats.pieces import text_of
from dragoman.formats.plain import PlainText, split_lines
from dragoman.formats.text_file import TextFile, read_at_most
from dragoman.formats.web import html_tree
from dragoman.formats.web.html import write_page
from dragoman.formats.web.html_page import Page

MAX_BYTES = 200_000_000  # with attachments
MAX_DEPTH = 50

# Mail programs find a thread by these, and lists sort by their tags: "Re: Fwd: [team] ".
_SUBJECT_PREFIX = re.compile(
    r"(?i)(?:\s*+(?:(?:re|fwd?|aw|wg|tr|sv|vs|rv|res|enc|antw|odp|回复|转发)(?:\[\d+\])? ?[:：]"
    r"|\[(?![^\W\d]+(?: [^\W\d]+)+\])[^\]]{1,40}\]))*+\s*+"  # "[Action required]" is no tag.
)
# Mail programs write more characters than the charset that they name has, and browsers read it as these.
_SUPERSETS = {
    "iso-8859-1": "cp1252",
    "gb2312": "gb18030",
    "shift_jis": "cp932",
    "euc-kr": "cp949",
    "ks_c_5601-1987": "cp949",
    "windows-874": "cp874",
}


class _Body(NamedTuple):
    """A part of the mail that is read as its text."""

    part: EmailMessage
    units: list[MarkupUnit[Any]]
    write: Callable[[], bytes]


class _FoldedSubject(str):
    """The policy's own folding loses the space between two encoded words."""

    name = "Subject"

    def fold(self, *, policy: policy.Policy) -> str:
        return f"Subject: {Header(self, header_name=self.name).encode(linesep=policy.linesep)}{policy.linesep}"


class _Subject:
    """That of a mail, less its prefixes."""

    def __init__(self, message: EmailMessage, options: Options) -> None:
        raw = next(value for name, value in message.raw_items() if name.lower() == "subject")
        unfolded = re.sub("[\r\n]", "", raw).encode("ascii", "surrogateescape").decode("latin-1")
        try:
            words = decode_header(unfolded) if "=?" in unfolded else [(unfolded, None)]
        except HeaderParseError:
            raise options.error(1, "its subject is damaged; save the mail again") from None
        # Old programs write a subject as it is, in the charset of the body.
        usual = next((it for it in message.get_charsets() if it not in (None, "utf-8")), "iso-8859-1")
        text = "".join(
            _decode(word.encode("latin-1") if isinstance(word, str) else word, charset or usual, options)
            for word, charset in words
        )
        self._message, self._prefix = message, _SUBJECT_PREFIX.match(text)[0]  # type: ignore[index]
        self.unit = MarkupUnit[Any](text.removeprefix(self._prefix))

    def write(self) -> None:
        """A text that looks like an encoded word would be decoded, and might bring a line end with it."""
        if self.unit.changed:
            text = " ".join((self._prefix + text_of(self.unit.translation)).split())
            self._message.replace_header("Subject", _FoldedSubject(text.replace("=?", "= ?")))


def read(source: BinaryIO, options: Options) -> Document:
    data = read_at_most(source, MAX_BYTES, options.name).removeprefix(b"\xef\xbb\xbf").lstrip(b"\r\n")
    line_end = "\r\n" if data.partition(b"\n")[0].endswith(b"\r") else "\n"
    rules = policy.default.clone(linesep=line_end, refold_source="none")  # Other headers keep their very spelling.
    try:
        message = cast(EmailMessage, message_from_bytes(data, EmailMessage, policy=rules))
        parts = list(_shown_parts(message, options))
    except RecursionError:
        raise options.error(1, f"its parts are nested more than {MAX_DEPTH} deep; forward less of it") from None
    if not message.keys():
        raise options.error(1, "a mail opens with headers such as From: and Subject:; save it again as .eml")
    subjects = [_Subject(part, options) for part in parts if "Subject" in part]
    bodies = [_read_body(part, options) for part in parts if _is_text(part)]

    def write() -> bytes:
        for subject in subjects:
            subject.write()
        for body in bodies:
            if any(unit.changed for unit in body.units):
                _set_text(body.part, body.write())
                if "MIME-Version" not in message:  # Without it, a reader may take the text for ASCII.
                    message["MIME-Version"] = "1.0"
        BytesGenerator(output := io.BytesIO(), mangle_from_=False).flatten(message, bool(message.get_unixfrom()))
        return output.getvalue()

    return Document(write, [*(subject.unit for subject in subjects), *(unit for body in bodies for unit in body.units)])


def _shown_parts(part: EmailMessage, options: Options, depth: int = 0) -> Iterator[EmailMessage]:
    """The part and all that it holds, but for attachments."""
    if depth and (part.is_attachment() or part.get_filename()):
        return
    kind = part.get_content_type()
    if depth > MAX_DEPTH:
        raise RecursionError
    if kind in ("multipart/encrypted", "application/pkcs7-mime", "application/x-pkcs7-mime"):
        raise DragomanError(f"{options.name} is encrypted; decrypt it in your mail program, and save it again")
    if kind == "multipart/signed":
        options.notify(f"{options.name} is digitally signed, and the signature does not hold for a translation")
    yield part
    if part.get_content_maintype() == "multipart" or kind == "message/rfc822":
        if not part.is_multipart():
            raise options.error(1, "the boundary between its parts is missing; save the mail again")
        for child in part.get_payload():
            yield from _shown_parts(cast(EmailMessage, child), options, depth + 1)


def _is_text(part: EmailMessage) -> bool:
    return part.get_content_type() in ("text/plain", "text/html") and not (part.is_attachment() or part.get_filename())


def _decode(data: bytes, charset: str | None, options: Options) -> str:
    """Programs that say ASCII write anything, and some that say Latin-1 write UTF-8."""
    if charset == "iso-8859-1" and "\ufffd" not in data.decode(errors="replace"):
        charset = "utf-8"
    codec = _SUPERSETS.get(charset or "", charset)
    is_believed = codec and codec != "us-ascii" and encodings.search_function(codec)
    return decode(data, options.name, options.encoding or (codec if is_believed else None))


def _read_body(part: EmailMessage, options: Options) -> _Body:
    if (transfer := part.get("Content-Transfer-Encoding", "")) != transfer.strip():  # It would not be decoded.
        part.replace_header("Content-Transfer-Encoding", transfer.strip())
    file = TextFile.of(
        _decode(cast(bytes, part.get_payload(decode=True)), part.get_content_charset(), options), options
    )
    if part.get_content_subtype() == "html":
        _mark_plain_text(root := html_tree.parse(file.text, options, fragment=True))
        page = Page(root, options)
        return _Body(part, page.units, lambda: write_page(page, file, options))
    is_flowed = str(part.get_param("format", "")).lower() == "flowed"
    lines = split_lines(file.text)
    text = PlainText(_unflowed(lines, part) if is_flowed else lines, joins_paragraphs=not is_flowed)
    return _Body(part, list(text.units.values()), lambda: file.encode(text.write()))


def _mark_plain_text(element: html_tree.Element) -> None:
    """Thunderbird puts quoted plain text and signatures in <pre>. They are read as prose, with a break at each line."""
    if element.name == "pre" and "moz-" in (element.attributes.get("class") or ""):
        element.name = "div"
        element.children = [part for child in element.children for part in _with_breaks(child)]
    for child in element.children:
        if isinstance(child, html_tree.Element):
            _mark_plain_text(child)


def _with_breaks(node: html_tree.Element | html_tree.Text) -> list[html_tree.Element | html_tree.Text]:
    if isinstance(node, html_tree.Element):
        return [node]
    pieces = filter(None, re.split("(\n)", node.raw))
    return [html_tree.Element(it, "br") if it == "\n" else replace(node, raw=it) for it in pieces]


def _unflowed(lines: list[str], part: EmailMessage) -> list[str]:
    """In `format=flowed`, a line that ends in a space goes on in the next. A reader wraps a long one by itself."""
    joint = "" if str(part.get_param("delsp", "")).lower() == "yes" else " "
    paragraphs: list[list[str]] = []
    open_depth = None
    for line in lines:
        depth = len(line) - len(line.lstrip(">"))
        if depth == open_depth:
            paragraphs[-1][-1] = paragraphs[-1][-1].removesuffix(" \n") + joint
            paragraphs[-1].append(line[depth:].removeprefix(" "))
        else:
            paragraphs.append([line])
        open_depth = depth if line.endswith(" \n") and line.lstrip("> ") not in ("-- \n", "\n") else None
    return ["".join(paragraph) for paragraph in paragraphs]


def _set_text(part: EmailMessage, data: bytes) -> None:
    """The part gets UTF-8, in a transfer encoding that can hold it. Its other headers stay."""
    is_base64 = part.get("Content-Transfer-Encoding", "").lower() == "base64"
    encoding, encode = ("base64", base64.encodebytes) if is_base64 else ("quoted-printable", quopri.encodestring)
    part.set_payload(encode(data).decode())
    if part.get_content_charset() != "utf-8":
        part.set_param("charset", "utf-8", replace="Content-Type" in part)
    if "Content-Transfer-Encoding" in part:
        part.replace_header("Content-Transfer-Encoding", encoding)
    else:
        part["Content-Transfer-Encoding"] = encoding
