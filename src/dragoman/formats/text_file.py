"""A text document read whole. Formats see LF only; the file's own line ends come back when it is written."""

from dataclasses import dataclass, replace
from typing import BinaryIO

from dragoman.content.refusals import BAD_CHARACTER
from dragoman.errors import DragomanError
from dragoman.files import SAMPLE_BYTES, choose_encoding, decode_chunks
from dragoman.formats.options import Options

MAX_BYTES = 20_000_000


def read_at_most(stream: BinaryIO, limit: int, name: str) -> bytes:
    """All of a file, unless it has more bytes than the limit."""
    if len(data := stream.read(limit + 1)) > limit:
        raise DragomanError(f"{name} is larger than {limit // 10**6} MB; split it into smaller files")
    return data


@dataclass(frozen=True)
class TextFile:
    text: str
    line_end: str
    encoding: str = "utf-8"  # that it was read in

    @classmethod
    def read(cls, stream: BinaryIO, options: Options) -> "TextFile":
        data = read_at_most(stream, MAX_BYTES, options.name)
        encoding = choose_encoding(data[:SAMPLE_BYTES], options.name, options.encoding)
        raw = "".join(decode_chunks([data], options.name, encoding, guessed=not options.encoding))
        return replace(cls.of(raw, options), encoding=encoding)

    @classmethod
    def of(cls, raw: str, options: Options) -> "TextFile":
        crlf = raw.count("\r\n")
        counts = {"\n": raw.count("\n") - crlf, "\r\n": crlf, "\r": raw.count("\r") - crlf}
        text = raw.replace("\r\n", "\n").replace("\r", "\n")
        if "\0" in text:
            line = text.count("\n", 0, text.index("\0")) + 1
            raise BAD_CHARACTER.error(f"{options.name}, line {line}: a NUL character is not text", "remove it")
        return cls(text, max(counts, key=counts.__getitem__))

    def encode(self, translation: str, encoding: str = "utf-8") -> bytes:
        return translation.replace("\n", self.line_end).encode(encoding)
