"""The one place where bytes become text."""

import codecs
import re
from collections.abc import Iterable, Iterator
from itertools import chain

from dragoman.content.refusals import BAD_CHARACTER, NOT_TEXT
from dragoman.errors import DragomanError

SAMPLE_BYTES = 200_000

# In Windows-1252, `ß“` and `é »` happen to be valid UTF-8, for a letter of another script at the end of a Latin word.
_CHANCE_LETTER = re.compile("[A-Za-z][\u0240-\u02ff\u0370-\u1dff\u3000-\ud7ff]")
_JIS_ESCAPE = b"\x1b$"  # ISO 2022 spells Japanese and Korean in bytes that are all ASCII.


def choose_encoding(head: bytes, name: str, encoding: str | None = None) -> str:
    """The encoding that the user gave, or else the one that a file's first `SAMPLE_BYTES` are in."""
    if not encoding:
        valid, invalid = _count_as_utf8(head)
        # For a single invalid byte, chardet would give up UTF-8, and every other accent would be misread.
        if valid >= invalid and b"\0" not in head and _JIS_ESCAPE not in head:
            return "utf-8"
        import chardet  # slow to import

        encoding = chardet.detect(head, prefer_superset=not head.isascii())["encoding"]
    if encoding is None:
        raise NOT_TEXT.error(name)
    try:
        "".encode(encoding)  # Some codecs, such as base64, are not for text.
    except (LookupError, ValueError):
        raise DragomanError(f"--encoding {encoding} is not known; try utf-8, utf-16 or windows-1252") from None
    codec = codecs.lookup(encoding).name
    # An ASCII opening says nothing of the rest, and UTF-8 fails loudly when it is the wrong guess.
    return "utf-8" if codec == "ascii" else codec


def decode(data: bytes, name: str, encoding: str | None = None) -> str:
    """A whole file as text, without its byte-order mark."""
    codec = choose_encoding(data[:SAMPLE_BYTES], name, encoding)
    return "".join(decode_chunks([data], name, codec, guessed=not encoding))


def decode_chunks(chunks: Iterable[bytes], name: str, codec: str, *, guessed: bool) -> Iterator[str]:
    """A piece of text for each chunk and one for the end, without the byte-order mark.

    A guess rests on the opening, whose only accent may be the stray byte of a file that proves to be UTF-8.
    """
    decoder = codecs.getincrementaldecoder(codec)()
    in_doubt = guessed and not codec.startswith("utf")
    line, last, valid, invalid, stray_line = 1, "", 0, 0, 0
    for chunk in chain(chunks, [b""]):
        if in_doubt and not chunk.isascii():
            stray_line = stray_line or _line_of_stray_byte(chunk, line)
            more_valid, more_invalid = _count_as_utf8(chunk)
            valid, invalid = valid + more_valid, invalid + more_invalid
            if valid >= invalid > 0:
                raise _not_valid(name, stray_line, "utf-8")
        try:
            text = decoder.decode(chunk, final=not chunk)
        except UnicodeError as error:
            before = error.object[: error.start] if isinstance(error, UnicodeDecodeError) else b""
            raise _not_valid(name, line + _count_line_ends(before.decode(codec, "replace"), last), codec) from None
        yield text if last else text.removeprefix("\ufeff")
        line, last = line + _count_line_ends(text, last), text[-1:] or last


def _count_as_utf8(data: bytes) -> tuple[int, int]:
    """How many characters beyond ASCII are valid, and how many are not."""
    text = data.decode(errors="replace")
    invalid = text.count("\ufffd") - data.count("\ufffd".encode())
    valid = len(text) - len(text.encode("ascii", "ignore")) - invalid
    return valid - (len(_CHANCE_LETTER.findall(text)) if invalid else 0), invalid


def _line_of_stray_byte(chunk: bytes, first_line: int) -> int:
    """Or 0, if it has none."""
    try:
        chunk.decode()
    except UnicodeDecodeError as error:
        return first_line + _count_line_ends(chunk[: error.start].decode(), "")
    return 0


def _count_line_ends(text: str, previous: str) -> int:
    """LF, CRLF and CR. A CRLF may be split between the `previous` character and the text."""
    return text.count("\n") + text.count("\r") - text.count("\r\n") - (previous == "\r" and text.startswith("\n"))


def _not_valid(name: str, line: int, codec: str) -> DragomanError:
    return BAD_CHARACTER.error(f"{name}, line {line}: not valid {codec}", "retype the odd character there")
