"""HTML in a request, and uploaded documents, as things that can be read through and then translated."""

import io
import math
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import PurePosixPath
from typing import BinaryIO, Generic, TypeVar

from dragoman.content.passages import Passage, TranslatePassages
from dragoman.documents import html
from dragoman.documents.formats import (
    FORMATS,
    OPENING_BYTES,
    PLAIN_TEXT,
    choose_format,
    is_assumed_plain,
)
from dragoman.documents.job import Job
from dragoman.documents.review import Review
from dragoman.documents.text_file import TextFile
from dragoman.server import document_process, limits, sizes
from dragoman.server.detection import SAMPLE
from dragoman.server.languages import ServedPair
from dragoman.server.queued_backend import Ticket
from dragoman.server.refusals import invalid, too_large
from dragoman.text.glossary import Glossary

T = TypeVar("T")

SHEETS = ".xlsx", ".csv", ".tsv", ".xliff", ".xlf", ".po", ".tmx"

_LONGEST_STEM, _LONGEST_SUFFIX = 100, 20
_UNKNOWN_SECTION = re.compile(r"<(?=!\[(?!CDATA\[|if\b|else\b|endif\b))", re.I)


@dataclass
class Survey:
    """A translator that changes nothing, and notes what it is given."""

    name: str
    characters: int = 0
    sample: str = ""

    def __call__(self, passages: Sequence[Passage]) -> list[Passage]:
        text = " ".join(str(passage.content) for passage in passages)
        self.characters += len(text)
        self.sample = f"{self.sample} {text}"[:SAMPLE]
        if self.characters > limits.DOCUMENT_CHARACTERS:  # The measure before parsing is only close.
            raise sizes.too_many_characters(self.name)
        return list(passages)


@dataclass
class Marked(Generic[T]):
    name: str
    rewrite: Callable[[Job], T]
    ticket: Ticket
    assumed_plain: bool = False
    warnings: list[str] = field(default_factory=list)
    _characters: int = 0

    def survey(self) -> Survey:
        """Finds what is malformed or too long before any of it has cost a translation."""
        survey = Survey(self.name)
        self._run(survey, "en", "en", lambda _: self.ticket.check(), lambda _: None)
        self._characters = survey.characters
        return survey

    def translate(self, pair: ServedPair, glossary: Glossary | None, review: Review | None = None) -> T:
        warn, queued = self.warnings.append, self.ticket.queue(pair.pipeline)

        def progress(done: float) -> None:
            self.ticket.check()  # Text that is in the memory, or has no letters, never waits in the queue.
            self.ticket.characters_left = self._characters * (1 - done)

        progress(0)
        translate = partial(queued.translate_passages, warn=warn, glossary=glossary, assess=review is not None)
        return self._run(review.recording(translate) if review else translate, pair.source, pair.target, progress, warn)

    def _run(
        self,
        translate: TranslatePassages,
        source: str,
        target: str,
        progress: Callable[[float], None],
        warn: Callable[[str], None],
    ) -> T:
        job = Job(translate, self.name, source, target, None, progress, warn, limits.UNPACKED_BYTES, self.assumed_plain)
        return self.rewrite(job)


def fragments(texts: Sequence[str], ticket: Ticket) -> Marked[list[str]]:
    def rewrite(job: Job) -> list[str]:
        files = [TextFile.of(_with_strays_escaped(text), job) for text in texts]
        return [page.decode() for page in html.translate_pages(files, job, fragment=True)]

    return Marked("q", rewrite, ticket)


def _with_strays_escaped(text: str) -> str:
    """Clients send what people typed, such as `a<b`. A file that ends in that way has more likely been cut short."""
    closed, bracket, rest = text.rpartition(">")
    return _UNKNOWN_SECTION.sub("&lt;", closed) + bracket + rest.replace("<", "&lt;")


@dataclass(frozen=True)
class Upload:
    name: PurePosixPath
    format: str
    assumed_plain: bool
    file: BinaryIO

    @classmethod
    def of(cls, given_name: str, format_name: str | None, file: BinaryIO) -> "Upload":
        """Refuses what its name and its length are enough to refuse."""
        name = _harmless_name(given_name)
        file.seek(0)
        format_ = choose_format(name, format_name, file.read(OPENING_BYTES))
        if not (size := file.seek(0, io.SEEK_END)):
            raise invalid("empty file")
        assumed_plain = is_assumed_plain(name, format_name)
        if size > (most := sizes.most_bytes(format_)):
            if assumed_plain:  # It may be a film, which no splitting would help.
                raise invalid(f"file format not supported: {name} is of no known kind, and too large to try as text")
            raise too_large(str(name), most)
        return cls(name, format_, assumed_plain, file)

    def document(self, ticket: Ticket) -> Marked[bytes]:
        size = sizes.measure(self.file, str(self.name), self.format)
        is_slow = size.characters > limits.THREAD_CHARACTERS or size.pieces > limits.THREAD_PIECES
        is_slow = is_slow or not size.is_complete
        if size.characters > limits.CHARACTERS or size.pieces > limits.DOCUMENT_PIECES // 10:
            ticket.characters_left = math.inf  # until it has been parsed
        self.file.seek(0)
        data = self.file.read()

        def rewrite(job: Job) -> bytes:
            if is_slow:
                return document_process.rewrite_in_process(self.format, data, job, ticket.on_abandon)
            return document_process.rewrite(self.format, data, job)

        return Marked(str(self.name), rewrite, ticket, self.assumed_plain)


def read_sheet(given_name: str, file: BinaryIO) -> tuple[str, bytes]:
    """The name and the content of a corrected sheet, which is held to the limits of a document."""
    name = _harmless_name(given_name)
    if name.suffix not in SHEETS:
        raise invalid(f"file format not supported: {name} is no review sheet; save it as one of {', '.join(SHEETS)}")
    format_ = FORMATS.get(name.suffix, PLAIN_TEXT)
    if file.seek(0, io.SEEK_END) > (most := sizes.most_bytes(format_)):
        raise too_large(str(name), most)
    sizes.measure(file, str(name), format_)
    file.seek(0)
    return str(name), file.read()


def _harmless_name(given: str) -> PurePosixPath:
    """A client's name for its file, less its folders and all that could mislead in a header or a message."""
    name = "".join(filter(str.isprintable, re.split(r"[/\\]", given)[-1]))
    stem, dot, extension = name.rpartition(".")
    if not (dot and extension.isalnum() and len(extension) <= _LONGEST_SUFFIX):
        stem, dot, extension = name.replace(".", "_"), "", ""
    return PurePosixPath(f"{stem.strip(' .')[:_LONGEST_STEM] or 'document'}{dot}{extension.lower()}")
