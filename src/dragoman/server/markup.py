"""HTML in a request, and uploaded documents, as things that can be read through and then translated."""

import hashlib
import io
import math
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, closing, contextmanager, nullcontext
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import PurePosixPath
from typing import BinaryIO, Generic, Protocol, TypeVar

from dragoman import formats
from dragoman.content.units import Unit
from dragoman.documents import Translatable, UnitTranslator
from dragoman.formats.table import FORMATS, OPENING_BYTES, PLAIN_TEXT
from dragoman.formats.text_file import TextFile
from dragoman.formats.web import html
from dragoman.review import Review
from dragoman.server import limits, sizes
from dragoman.server.detection import SAMPLE
from dragoman.server.document_process import DocumentInProcess
from dragoman.server.languages import ServedPair
from dragoman.server.queued_backend import Ticket
from dragoman.server.refusals import invalid, too_large
from dragoman.text.glossary import Glossary

T = TypeVar("T", covariant=True)
SHEETS = ".xlsx", ".csv", ".tsv", ".xliff", ".xlf", ".po", ".tmx"
_LONGEST_STEM, _LONGEST_SUFFIX = 100, 20
_UNKNOWN_SECTION = re.compile(r"<(?=!\[(?!CDATA\[|if\b|else\b|endif\b))", re.I)


class Writable(Translatable, Protocol[T]):
    def write(self) -> T: ...


@dataclass
class Marked(Generic[T]):
    """A request's text with its markup. It is read anew for each use, since the languages decide its plural forms."""

    options: formats.Options
    read: Callable[[formats.Options], AbstractContextManager[Writable[T]]]
    ticket: Ticket
    checksum: str = ""  # of a document, by which its review sheet is known again
    warnings: list[str] = field(default_factory=list)
    characters: int = 0  # that were translated
    opening: str = ""  # its first words, once it has been read

    def sample(self) -> str:
        """Its first words, to tell its language by."""
        with self._opened(replace(self.options, source_lang="en", target_lang="en")):
            return self.opening

    def translate(self, pair: ServedPair, glossary: Glossary | None, review: Review | None = None) -> T:
        warn, queued = self.warnings.append, self.ticket.queue(pair.pipeline)

        def progress(done: float) -> None:
            self.ticket.check()  # Text that is in the memory, or has no letters, never waits in the queue.
            self.ticket.characters_left = self.characters * (1 - done)

        translate = partial(queued.translate_passages, warn=warn, glossary=glossary, assess=review is not None)
        options = replace(self.options, source_lang=pair.source, target_lang=pair.target, notify=warn)
        with self._opened(options) as (document, units):
            progress(0)
            UnitTranslator(translate, pair.source, queued.backend.reads_context).translate(document, progress, units)
            if review:
                review.add_units(document.units, options.name, self.checksum)
            return document.write()

    @contextmanager
    def _opened(self, options: formats.Options) -> Iterator[tuple[Writable[T], Sequence[Unit]]]:
        """With its untranslated units. What is malformed or too long is refused before it has cost a translation."""
        with self.read(options) as document:
            units = [unit for unit in document.units if unit.target is None]
            self.ticket.check()
            self.opening = " ".join(str(unit.source) for unit in units[:SAMPLE])[:SAMPLE]
            self.characters = sum(len(unit.source.text) for unit in units)
            if self.characters > limits.DOCUMENT_CHARACTERS:  # The measure before parsing is only close.
                raise sizes.too_many_characters(options.name)
            yield document, units


class _Fragments:
    """Several pieces of HTML as one document, so that many small ones share their batches."""

    def __init__(self, texts: Sequence[str], options: formats.Options) -> None:
        files = (TextFile.of(_with_strays_escaped(text), options) for text in texts)
        self._pages = [html.read_page(file, options, fragment=True) for file in files]
        self.units = [unit for page in self._pages for unit in page.units]

    def reread(self) -> list[Unit]:
        return [unit for page in self._pages for unit in page.reread()]

    def write(self) -> list[str]:
        return [page.write().decode() for page in self._pages]


def fragments(texts: Sequence[str], ticket: Ticket) -> Marked[list[str]]:
    return Marked(
        formats.Options("q", FORMATS[".html"]), lambda options: nullcontext(_Fragments(texts, options)), ticket
    )


def _with_strays_escaped(text: str) -> str:
    """Clients send what people typed, such as `a<b`. A file that ends in that way has more likely been cut short."""
    closed, bracket, rest = text.rpartition(">")
    return _UNKNOWN_SECTION.sub("&lt;", closed) + bracket + rest.replace("<", "&lt;")


@dataclass(frozen=True)
class Upload:
    name: PurePosixPath
    options: formats.Options
    file: BinaryIO

    @classmethod
    def of(cls, given_name: str, format_name: str | None, file: BinaryIO) -> "Upload":
        """Refuses what its name and its length are enough to refuse."""
        name = _harmless_name(given_name)
        file.seek(0)
        options = formats.options_for(name, format_name, file.read(OPENING_BYTES), unpacked_limit=limits.UNPACKED_BYTES)
        if not (size := file.seek(0, io.SEEK_END)):
            raise invalid("empty file")
        if size > (most := sizes.most_bytes(options.format)):
            if options.chosen_by == "default":  # It may be a film, which no splitting would help.
                raise invalid(f"file format not supported: {name} is of no known kind, and too large to try as text")
            raise too_large(str(name), most)
        return cls(name, options, file)

    def document(self, ticket: Ticket) -> Marked[bytes]:
        size = sizes.measure(self.file, str(self.name), self.options.format)
        is_slow = size.characters > limits.THREAD_CHARACTERS or size.pieces > limits.THREAD_PIECES
        is_slow = is_slow or not size.is_complete
        if size.characters > limits.CHARACTERS or size.pieces > limits.DOCUMENT_PIECES // 10:
            ticket.characters_left = math.inf  # until it has been parsed
        self.file.seek(0)
        data = self.file.read()

        def read(options: formats.Options) -> AbstractContextManager[Writable[bytes]]:
            if is_slow:
                return closing(DocumentInProcess(data, options, ticket.on_abandon))
            return nullcontext(formats.read(io.BytesIO(data), options))

        return Marked(self.options, read, ticket, hashlib.sha256(data).hexdigest()[:16])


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
