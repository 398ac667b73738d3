"""A document of any format as a list of strings and the structure around them.

Some formats hand over each string as they spell it, with `Job.string`. Of the others, the strings are the passages that
they send to the translator.
"""

import io
from collections import defaultdict, deque
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from dragoman.allocator import collecting_seldom
from dragoman.content import Code, Content
from dragoman.content.passages import Passage
from dragoman.content.serialiser import from_stored, to_stored
from dragoman.formats.options import DocumentString, Job
from dragoman.formats.table import load_format
from dragoman.projects import passages
from dragoman.projects.checksums import checksum
from dragoman.projects.state import StringRecord

Identity = tuple[str | None, str, str]


def identity(string: DocumentString | StringRecord) -> Identity:
    return string.key, string.kind, string.source


@dataclass(frozen=True)
class Outline:
    strings: list[DocumentString]
    structure: bytes  # the file, with a stand-in for each string

    @property
    def checksum(self) -> str:
        """An editor may add or take away the white space at the ends of lines."""
        if b"\0" in self.structure:
            return checksum(self.structure)
        return checksum(b"\n".join(line.rstrip() for line in self.structure.rstrip().splitlines()))

    @property
    def has_keys(self) -> bool:
        return bool(self.strings) and all(string.key is not None for string in self.strings)


@dataclass(frozen=True)
class Document:
    data: bytes
    format: str
    job: Job

    def outline(self) -> Outline:
        strings: list[DocumentString] = []

        def blank_string(string: DocumentString) -> None:
            strings.append(replace(string))
            string.target = "x"

        def blank_passage(passage: Passage) -> Passage:
            strings.append(DocumentString(to_stored(passage.content.pieces()), kind=passages.KIND))
            word = f"x{len(strings)}"  # A format may ask once for passages that are equal. The number shows which were.
            codes = (piece for piece in passage.content.pieces() if isinstance(piece, Code))
            return Passage(Content.of([word, *(piece for code in codes for piece in (code, word))]))

        structure = self.run(
            replace(
                self.job,
                recall=blank_string,
                translator=lambda batch: list(map(blank_passage, batch)),
                notify=lambda _: None,
                progress=lambda _: None,
                linked=None,
            )
        )
        return Outline(strings, structure)

    def translate(self, known: Iterable[StringRecord]) -> tuple[bytes, list[StringRecord]]:
        """The translated file and its strings, of which only those that are not `known` go to the translator."""
        waiting: dict[Identity, deque[StringRecord]] = defaultdict(deque)
        for record in known:
            waiting[identity(record)].append(record)
        met: list[tuple[DocumentString, StringRecord | None]] = []

        def recall(string: DocumentString) -> None:
            record = queue.popleft() if (queue := waiting.get(identity(string))) else None
            string.target = record.translation if record else None
            met.append((string, record))

        def translate_passages(batch: Sequence[Passage]) -> list[Passage]:
            if met and met[0][0].kind != passages.KIND:  # These are the parts of strings that have been met already.
                return self.job.translator(batch)
            strings = [DocumentString(to_stored(passage.content.pieces()), kind=passages.KIND) for passage in batch]
            for string in strings:
                recall(string)
            if new := [at for at, string in enumerate(strings) if string.target is None]:
                for at, translation in zip(new, self.job.translator([batch[at] for at in new]), strict=True):
                    strings[at].target = to_stored(translation.content.pieces())
            return [Passage(Content.of(from_stored(string.target or ""))) for string in strings]

        data = self.run(replace(self.job, recall=recall, translator=translate_passages))
        return data, [record or record_of(string) for string, record in met]

    def run(self, job: Job) -> bytes:
        with collecting_seldom():
            load_format(self.format)(io.BytesIO(self.data), output := io.BytesIO(), job)
        return output.getvalue()


def record_of(string: DocumentString, translation: str | None = None, *, edited: bool = False) -> StringRecord:
    translation = next(text for text in (translation, string.target, string.source) if text is not None)
    return StringRecord(key=string.key, kind=string.kind, source=string.source, translation=translation, edited=edited)
