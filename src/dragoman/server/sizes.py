"""How large a document is, measured without parsing it: a parser needs a hundred times the time and the memory.

Most formats have a pattern that finds their text, closely enough for a limit. Every pattern takes linear time, which is
why what is left open runs to the end of the file.
"""

import re
import zipfile
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from itertools import islice
from typing import BinaryIO

from dragoman.errors import DragomanError
from dragoman.files import decode
from dragoman.formats.archive import MAX_MEMBERS, METHODS, UNREADABLE
from dragoman.formats.table import suffix_of
from dragoman.server import limits
from dragoman.server.refusals import invalid

Stretch = tuple[int, int, int]
"""Where some text to translate starts and ends, and how many characters of that are not markup."""

_CHUNK_BYTES = 1 << 20

_TAG = re.compile(r"<[^<>]*+>")
_NOT_HTML_TEXT = r"<!--.*?(?:-->|\Z)|<(?P<raw>script|style|pre|code|svg|math)\b.*?(?:</(?P=raw)|\Z)[^<>]*+>?"
_HTML_TAG = r"<[a-z/!?][^<>]*+>\s*+"
_IN_HTML = re.compile(rf"(?:{_NOT_HTML_TEXT})\s*+|(?P<tag>{_HTML_TAG})|\n\s++", re.S | re.I)
_READABLE_ATTRIBUTE = re.compile(r"""\s(?:alt|title|placeholder|label|aria-label)=("[^"]*+|'[^']*+)""", re.I)
_IN_MARKDOWN = re.compile(
    r"\n {0,3}(?P<fence>```|~~~).*?(?:\n {0,3}(?P=fence)|\Z)|\]\([^()\s]*+|\]: *+\S++|<[a-z/!][^<>]*+>", re.S | re.I
)
_IN_SUBTITLES = re.compile(r"^(?:\d++\r?\n)?[\d:,. ]++-->.*+\n?|<[^<>\n]*+>|\n\s++", re.M)
_PO_STRING = r'(?:[ \t]*+"[^\n]*+\s*+)++'
_PO_MESSAGE = re.compile(
    rf'^msgid((?:{_PO_STRING})(?:msgid_plural{_PO_STRING})?)(?P<empty>msgstr(?:\[0\])? *""(?!\s*+"))?', re.M
)
_PO_SYNTAX = re.compile(r'"\s*+(?:msgid_plural *)?"?')
_XLIFF_UNIT = re.compile(
    r"<(?:\w++:)?source\b[^<>]*+(?<!/)>(.*?)(?:</(?:\w++:)?source>|\Z)\s*+"
    r"(?:<(?:\w++:)?seg-source\b.*?(?:seg-source>|\Z)\s*+)?"
    r"(?:<(?:\w++:)?target\b([^<>]*+)(?<!/)>(.*?)(?:</(?:\w++:)?target>|\Z))?",
    re.S,
)
_TO_TRANSLATE = re.compile(r"""state=["'](?:new|needs-translation)""")
_ASS_TEXT = re.compile(r"^Dialogue:(?:[^,\n]*+,){9}(.*+)", re.M)
_ASS_OVERRIDES = re.compile(r"\{[^{}]*+\}")
_RUN_TEXT = re.compile(rb"<(?:\w++:)?t(?: [^<>]*+)?>([^<]*+)")
_ANY_TEXT = re.compile(rb"<(?!script|style\s)[^<>]*+>\s*+([^<]*+)")
_OPENS_WITH_TAG = re.compile(rb"(?:\xef\xbb\xbf|\xff\xfe|\xfe\xff\0)?\s*+<")
_ONLY_COPIED = re.compile(r"(?i)\.svg$|^customXml/|/(?:ink|theme)/|calcChain|pivotCacheRecords")
_SIGNS_OF_STRINGS = "\n<{[,"


@dataclass(frozen=True)
class Size:
    characters: int
    pieces: int
    is_complete: bool = True  # Otherwise there is more, which only parsing will show.


def most_bytes(format_: str) -> int:
    """Only pictures, fonts and attachments can account for a large file."""
    return limits.UPLOAD_BYTES if suffix_of(format_) in (".pdf", ".eml", *_ARCHIVES) else limits.TEXT_FILE_BYTES


def measure(upload: BinaryIO, name: str, format_: str) -> Size:
    """Refuses a document that is over a limit."""
    upload.seek(0)
    if suffix_of(format_) in (".pdf", ".eml"):
        return Size(0, 0, is_complete=False)
    if (suffix := suffix_of(format_)) in _ARCHIVES:
        return _measure_archive(upload, name, _ARCHIVES[suffix])
    try:
        text = decode(upload.read(), name)
    except DragomanError:  # The format's reader will say what is wrong, in its own words.
        return Size(0, 0)
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    signs, stretches = _MEASURES.get(suffix, (_SIGNS_OF_STRINGS, None))
    # This comes first, since it bounds the number of stretches.
    if (pieces := sum(map(text.count, signs))) > limits.DOCUMENT_PIECES:
        excess = next(islice(re.finditer(f"[{re.escape(signs)}]", text), limits.DOCUMENT_PIECES, None))
        raise _too_many_pieces(_line(name, text, excess.start()))
    if stretches is None:  # An app's file may be mostly keys and other languages, so its length is only a bound.
        return Size(min(len(text), limits.DOCUMENT_CHARACTERS), pieces)
    characters = 0
    for start, end, length in stretches(text):
        characters += length
        if (over := characters - limits.DOCUMENT_CHARACTERS) > 0:
            raise too_many_characters(_line(name, text, max(start, end - over)))
    return Size(characters, pieces)


def too_many_characters(where: str) -> DragomanError:
    return invalid(
        f"{where}: the document has over {limits.DOCUMENT_CHARACTERS:,} characters to translate; split it up"
    )


def _too_many_pieces(where: str) -> DragomanError:
    return invalid(f"{where}: the document has over {limits.DOCUMENT_PIECES:,} lines and pieces of markup; split it up")


def _line(name: str, text: str, position: int) -> str:
    line = text.count("\n", 0, position) + 1
    return f"{name}, line {line}"


def _all(text: str) -> Iterator[Stretch]:
    yield 0, len(text), len(text)


def _outside(markup: re.Pattern[str], text: str) -> Iterator[Stretch]:
    start = 0
    for found in markup.finditer(text):
        if (end := found.start()) > start:
            yield start, end, end - start
        start = found.end()
        if found.lastgroup == "tag" and "=" in found[0]:
            yield end, start, sum(map(len, _READABLE_ATTRIBUTE.findall(found[0])))
    yield start, len(text), len(text) - start


def _untranslated_messages(text: str) -> Iterator[Stretch]:
    for message in _PO_MESSAGE.finditer(text):
        if message["empty"]:
            yield *message.span(1), len(_PO_SYNTAX.sub("", message[1]))


def _untranslated_units(text: str) -> Iterator[Stretch]:
    for unit in _XLIFF_UNIT.finditer(text):
        source, target = _TAG.sub("", unit[1]), _TAG.sub("", unit[3] or "").strip()
        if target in ("", source.strip()) or _TO_TRANSLATE.search(unit[2]):
            yield *unit.span(1), len(source)


def _dialogue(text: str) -> Iterator[Stretch]:
    for event in _ASS_TEXT.finditer(text):
        yield *event.span(1), len(_ASS_OVERRIDES.sub("", event[1]))


# By format: the signs that each start a line or a piece of markup, and where the text is.
_MEASURES: dict[str, tuple[str, Callable[[str], Iterator[Stretch]]]] = {
    ".txt": ("\n", _all),
    ".srt": ("\n<{", partial(_outside, _IN_SUBTITLES)),
    ".vtt": ("\n<", partial(_outside, _IN_SUBTITLES)),
    ".ass": ("\n{", _dialogue),
    ".md": ("\n<{*_`[]|", partial(_outside, _IN_MARKDOWN)),
    ".mdx": ("\n<{*_`[]|", partial(_outside, _IN_MARKDOWN)),
    ".html": ("\n<", partial(_outside, _IN_HTML)),
    ".po": ("\n%{<", _untranslated_messages),
    ".xlf": ("\n<", _untranslated_units),
}


# By format that is a ZIP archive: where the text is in its XML.
_ARCHIVES = {".docx": _RUN_TEXT, ".pptx": _RUN_TEXT, ".xlsx": _RUN_TEXT, ".odt": _ANY_TEXT, ".epub": _ANY_TEXT}


def _measure_archive(upload: BinaryIO, name: str, text: re.Pattern[bytes]) -> Size:
    characters = pieces = 0
    is_complete = True
    with suppress(*UNREADABLE):  # What is damaged is left for the reader to refuse.
        archive = zipfile.ZipFile(upload)
        members = archive.infolist()
        is_complete = not any(member.filename.lower().endswith(".xlsx") for member in members)  # a chart's data
        fits = sum(member.file_size for member in members) <= limits.UNPACKED_BYTES and len(members) <= MAX_MEMBERS
        for chunk in _markup_in(archive) if fits else ():
            pieces += chunk.count(b"<") - chunk.count(b"</")
            if pieces > limits.DOCUMENT_PIECES:
                raise _too_many_pieces(name)
            characters += len(b"".join(text.findall(chunk)).decode(errors="ignore"))
            if characters > limits.DOCUMENT_CHARACTERS:
                raise too_many_characters(name)
    return Size(characters, pieces, is_complete)


def _markup_in(archive: zipfile.ZipFile) -> Iterator[bytes]:
    """In chunks that end before a tag, so that none parts a run's text from its start."""
    for member in archive.infolist():
        if member.compress_type not in METHODS:
            return
        with archive.open(member) as part:
            rest = part.read(_CHUNK_BYTES)
            if not _OPENS_WITH_TAG.match(rest) or _ONLY_COPIED.search(member.filename):
                continue
            while more := part.read(_CHUNK_BYTES):
                cut = rest.rfind(b"<") if len(rest) <= limits.DOCUMENT_CHARACTERS * 4 else len(rest)
                yield rest[: max(cut, 0)]
                rest = rest[max(cut, 0) :] + more
            yield rest
