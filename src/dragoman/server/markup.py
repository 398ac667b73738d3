"""HTML in a request, and uploaded documents, as things that can be read through and then translated."""

import io
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import PurePosixPath
from typing import BinaryIO, Generic, TypeVar

from dragoman.documents import html
from dragoman.documents.formats import FORMATS, load_format
from dragoman.documents.job import Job
from dragoman.documents.text_file import TextFile
from dragoman.errors import DragomanError
from dragoman.server import limits
from dragoman.server.detection import SAMPLE
from dragoman.server.refusals import invalid, too_large
from dragoman.text.glossary import Glossary
from dragoman.text.markup import Passage, TranslatePassages
from dragoman.translator.chain import Chain

T = TypeVar("T")

_LONGEST_STEM = 100
_ABOUT_THE_FLAG = re.compile(r"name (the|its) encoding with --encoding")


@dataclass
class Survey:
    """A translator that changes nothing, and notes what it is given."""

    characters: int = 0
    sample: str = ""

    def __call__(self, passages: Sequence[Passage]) -> list[Passage]:
        text = " ".join("".join(piece for piece in passage if isinstance(piece, str)) for passage in passages)
        self.characters += len(text)
        self.sample = f"{self.sample} {text}"[:SAMPLE]
        if self.characters > limits.DOCUMENT_CHARACTERS:
            raise invalid(f"the document has over {limits.DOCUMENT_CHARACTERS:,} characters to translate; split it up")
        return list(passages)


@dataclass
class Marked(Generic[T]):
    name: str
    rewrite: Callable[[Job], T]
    warnings: list[str] = field(default_factory=list)

    def survey(self) -> Survey:
        """Finds what is malformed or too long before any of it has cost a translation."""
        survey = Survey()
        self._run(survey, "en", "en", lambda _: None)
        return survey

    def translate(self, chain: Chain, glossary: Glossary | None) -> T:
        self.warnings += chain.notes
        warn = self.warnings.append
        return self._run(
            lambda some: chain.translate_passages(some, None, warn, glossary), chain.source, chain.target, warn
        )

    def _run(self, translate: TranslatePassages, source: str, target: str, warn: Callable[[str], None]) -> T:
        job = Job(translate, self.name, source, target, None, lambda _: None, warn, limits.UNPACKED_BYTES)
        try:
            return self.rewrite(job)
        except DragomanError as error:  # A client has no flags to give.
            raise DragomanError(_ABOUT_THE_FLAG.sub("save it as UTF-8", str(error))) from None


def fragments(texts: Sequence[str]) -> Marked[list[str]]:
    def rewrite(job: Job) -> list[str]:
        return [page.decode() for page in html.translate_pages([TextFile.of(text, job) for text in texts], job)]

    return Marked("q", rewrite)


def document(name: PurePosixPath, upload: BinaryIO) -> Marked[bytes]:
    if not (size := upload.seek(0, io.SEEK_END)):
        raise invalid("empty file")
    if size > limits.TEXT_FILE_BYTES and name.suffix != ".docx":
        raise too_large("the file", limits.TEXT_FILE_BYTES)

    def rewrite(job: Job) -> bytes:
        upload.seek(0)
        output = io.BytesIO()
        load_format(name)(upload, output, job)
        return output.getvalue()

    return Marked(str(name), rewrite)


def upload_name(given: str) -> PurePosixPath:
    """A client's name for its file, less its folders and all that could mislead in a header or a message."""
    stem, dot, extension = re.split(r"[/\\]", given)[-1].rpartition(".")
    if (suffix := f"{dot}{extension}".lower()) not in FORMATS:
        raise invalid("file format not supported")
    stem = "".join(character for character in stem if character.isprintable()).strip(" .")
    return PurePosixPath(f"{stem[:_LONGEST_STEM] or 'document'}{suffix}")
