"""Mail.

The subject and the plain and HTML parts are translated. Other headers and attachments stay. An encrypted mail is
refused, and a signed one gets a warning.
"""

import base64
import encodings
import io
import quopri
import re
from collections.abc import Callable, Iterator
from email import message_from_bytes, policy
from email.generator import BytesGenerator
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
    r"(?i)(?:\s*+(?:(?:re|fwd?|aw|wg|tr|sv|vs|rv|res|enc|antw|odp|回复|转发) ?[:：]|\[[^\]]{1,40}\]))*+\s*+"
)


class _Body(NamedTuple):
    """A part of the mail that is read as its text."""

    part: EmailMessage
    units: list[MarkupUnit[Any]]
    write: Callable[[], bytes]


def read(source: BinaryIO, options: Options) -> Document:
    data = read_at_most(source, MAX_BYTES, options.name).removeprefix(b"\xef\xbb\xbf").lstrip(b"\r\n")
    line_end = "\r\n" if data.partition(b"\n")[0].endswith(b"\r") else "\n"
    rules = policy.default.clone(linesep=line_end, refold_source="none")  # Other headers keep their very spelling.
    try:
        message = cast(EmailMessage, message_from_bytes(data, EmailMessage, policy=rules))
        bodies = [_read_body(part, options) for part in _text_parts(message, options)]
    except RecursionError:
        raise options.error(1, f"its parts are nested more than {MAX_DEPTH} deep; forward less of it") from None
    if not message.keys():
        raise options.error(1, "a mail opens with headers such as From: and Subject:; save it again as .eml")
    written = str(message.get("Subject", ""))
    prefix = _SUBJECT_PREFIX.match(written)[0]  # type: ignore[index]
    subject = MarkupUnit[Any](written.removeprefix(prefix))

    def write() -> bytes:
        if subject.changed:
            _set_subject(message, prefix + " ".join(text_of(subject.translation).split()))
        for body in bodies:
            if any(unit.changed for unit in body.units):
                _set_text(body.part, body.write())
                if "MIME-Version" not in message:  # Without it, a reader may take the text for ASCII.
                    message["MIME-Version"] = "1.0"
        BytesGenerator(output := io.BytesIO(), mangle_from_=False).flatten(message, bool(message.get_unixfrom()))
        return output.getvalue()

    return Document(write, [subject, *(unit for body in bodies for unit in body.units)])


def _text_parts(part: EmailMessage, options: Options, depth: int = 0) -> Iterator[EmailMessage]:
    kind = part.get_content_type()
    if depth > MAX_DEPTH:
        raise RecursionError
    if kind in ("multipart/encrypted", "application/pkcs7-mime", "application/x-pkcs7-mime"):
        raise DragomanError(f"{options.name} is encrypted; decrypt it in your mail program, and save it again")
    if kind == "multipart/signed":
        options.notify(f"{options.name} is digitally signed, and the signature does not hold for a translation")
    if part.get_content_maintype() == "multipart":
        if not part.is_multipart():
            raise options.error(1, "the boundary between its parts is missing; save the mail again")
        for child in part.get_payload():
            yield from _text_parts(cast(EmailMessage, child), options, depth + 1)
    elif kind in ("text/plain", "text/html") and not (part.is_attachment() or part.get_filename()):
        yield part


def _read_body(part: EmailMessage, options: Options) -> _Body:
    """Programs that say ASCII or Latin-1 often write more than that, so those two are not believed."""
    declared = part.get_content_charset("us-ascii")
    is_believed = declared not in ("us-ascii", "iso-8859-1") and encodings.search_function(declared)
    encoding = options.encoding or (declared if is_believed else None)
    file = TextFile.of(decode(cast(bytes, part.get_payload(decode=True)), options.name, encoding), options)
    if part.get_content_subtype() == "html":
        page = Page(html_tree.parse(file.text, options, fragment=True), options)
        return _Body(part, page.units, lambda: write_page(page, file, options))
    is_flowed = str(part.get_param("format", "")).lower() == "flowed"
    lines = split_lines(file.text)
    text = PlainText(_unflowed(lines, part) if is_flowed else lines, joins_paragraphs=not is_flowed)
    return _Body(part, list(text.units.values()), lambda: file.encode(text.write()))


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


def _set_subject(message: EmailMessage, text: str) -> None:
    """A text that looks like an encoded word would be decoded, and might bring a line end with it."""
    message.replace_header("Subject", text.replace("=?", "= ?"))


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
