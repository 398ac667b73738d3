"""A text document read whole. Formats see LF only; the file's own line ends come back when it is written."""

from dataclasses import dataclass, replace
from typing import BinaryIO

from dragoman.content.refusals import BAD_CHARACTER
from dragoman.documents.job import Job
from dragoman.errors import DragomanError
from dragoman.files import SAMPLE_BYTES, choose_encoding, decode_chunks

MAX_BYTES = 20_000_000


@dataclass(frozen=True)
class TextFile:
    text: str
    line_end: str
    encoding: str = "utf-8"  # that it was read in

    @classmethod
    def read(cls, stream: BinaryIO, job: Job) -> "TextFile":
        data = stream.read(MAX_BYTES + 1)
        if len(data) > MAX_BYTES:
            raise DragomanError(f"{job.name} is larger than {MAX_BYTES // 10**6} MB; split it into smaller files")
        encoding = choose_encoding(data[:SAMPLE_BYTES], job.name, job.encoding)
        raw = "".join(decode_chunks([data], job.name, encoding, guessed=not job.encoding))
        return replace(cls.of(raw, job), encoding=encoding)

    @classmethod
    def of(cls, raw: str, job: Job) -> "TextFile":
        crlf = raw.count("\r\n")
        counts = {"\n": raw.count("\n") - crlf, "\r\n": crlf, "\r": raw.count("\r") - crlf}
        text = raw.replace("\r\n", "\n").replace("\r", "\n")
        if "\0" in text:
            line = text.count("\n", 0, text.index("\0")) + 1
            raise BAD_CHARACTER.error(f"{job.name}, line {line}: a NUL character is not text", "remove it")
        return cls(text, max(counts, key=counts.__getitem__))

    def encode(self, translation: str, encoding: str = "utf-8") -> bytes:
        return translation.replace("\n", self.line_end).encode(encoding)
