"""A document's way: read it into units, give those to a translator, and write it with their targets."""

import io
import shutil
import tempfile
import warnings
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, replace
from pathlib import Path
from typing import BinaryIO, Protocol, cast

from dragoman import formats
from dragoman.allocator import collecting_seldom
from dragoman.content.passages import Passage, TranslatePassages
from dragoman.content.units import Unit
from dragoman.errors import DragomanError
from dragoman.files import File, atomic_write, check_output
from dragoman.formats.options import ignore
from dragoman.formats.table import PLAIN_TEXT, check_notes, check_output_suffix, format_for_output
from dragoman.languages import language_of
from dragoman.text.names import may_be_a_closing
from dragoman.text.words import has_curly_marks

BATCH_TEXTS = 256
BATCH_CHARACTERS = 100_000

Progress = Callable[[float], None]
"""It is told the share of the work that is done."""


class Translatable(Protocol):
    """What translating needs of a `Document`."""

    @property
    def units(self) -> Sequence[Unit]: ...

    def reread(self) -> Sequence[Unit]: ...


@dataclass
class UnitTranslator:
    """Gives targets to the units of one document, which may come in parts."""

    translate_passages: TranslatePassages
    source_lang: str
    _curly: bool | None = None  # whether its apostrophes are curly, once its first units have shown that
    _before: str = ""  # the last text so far

    def translate(
        self, document: Translatable, progress: Progress = ignore, units: Sequence[Unit] | None = None
    ) -> None:
        """Drafts every unit that has no target, or just those among `units`."""
        with collecting_seldom():
            self._draft(document.units if units is None else units, progress)
            while again := document.reread():
                self._draft(again, ignore)

    def _draft(self, units: Sequence[Unit], progress: Progress) -> None:
        alike = self._group(units)
        total, done = sum(len(passage.content.text) for group in alike for passage, _ in group), 0
        for batch in _batches(alike):
            translations = self.translate_passages([passage for passage, _ in batch])
            for (passage, equal), translation in zip(batch, translations, strict=True):
                done += len(passage.content.text)
                for unit in equal:
                    unit.target, unit.state, unit.author = translation.content, "draft", "machine"
                    unit.matches, unit.sentences = translation.matches, translation.sentences
            progress(done / max(total, 1))

    def _group(self, units: Sequence[Unit]) -> list[list[tuple[Passage, list[Unit]]]]:
        """For each distinct text, a passage for each context that it has, with the units that the passage stands for.

        A translator that gets those passages together can answer them as one, unless its memory tells them apart.
        """
        units = [unit for unit in units if unit.target is None]
        if self._curly is None and units:
            self._curly = has_curly_marks("\n".join(unit.source.text for unit in units))
        language = language_of(self.source_lang)
        alike: dict[Hashable, dict[Hashable, tuple[Passage, list[Unit]]]] = {}
        for unit in units:
            closing = self._before if may_be_a_closing(self._before, language) else ""
            passages, key = alike.setdefault(unit.source.identity, {}), (unit.context, *unit.notes, closing)
            if key not in passages:
                passages[key] = Passage(unit.source, unit.context, unit.notes, self._curly, closing), []
            passages[key][1].append(unit)
            self._before = unit.source.text
        return [list(passages.values()) for passages in alike.values()]


def translate_file(
    translate: TranslatePassages,
    source: Path | BinaryIO,
    output: Path | BinaryIO,
    *,
    source_lang: str,
    target_lang: str,
    format: str | None = None,
    encoding: str | None = None,
    progress: Progress | None = None,
    notify: Callable[[str], None] | None = None,
    other_inputs: Iterable[File] = (),
    notes: bool = False,
    on_translated: Callable[[Sequence[Unit]], object] | None = None,
) -> None:
    """Translate the document `source` into UTF-8. Without a `format`, its suffix names one.

    `notify` gets one-line warnings; without it they are Python warnings. `on_translated` is shown the finished units.
    The output may be neither the source nor any of `other_inputs`. For `notes`, `translate` must assess.
    """
    path, written = (file if isinstance(file, Path) else None for file in (source, output))
    options = formats.options_for(path, format, source_lang=source_lang, target_lang=target_lang, encoding=encoding)
    if notes:
        check_notes(options.format, written)
    progress, translator = progress or ignore, UnitTranslator(translate, source_lang)
    with formats.open_source(source) if isinstance(source, Path) else nullcontext(source) as reader:
        check_output(output, [source, *other_inputs])
        if written and written.is_dir():
            example = f", such as {written / path.name}" if path else ""
            raise DragomanError(f"{output} is a folder; name a file in it{example}")
        if written:
            check_output_suffix(written, options.format, path)
        options = replace(
            options, format=format_for_output(options.format, written), notify=notify or warnings.warn, notes=notes
        )
        with (
            atomic_write(output) if isinstance(output, Path) else nullcontext(output) as writer,
            nullcontext(reader) if options.format == PLAIN_TEXT or reader.seekable() else _spooled(reader) as stream,
        ):
            for document, start, end in _parts(stream, options):
                translator.translate(document, share_of(progress, start, end - start))
                if on_translated:
                    on_translated(document.units)
                formats.write(document, writer)
            writer.flush()
    progress(1.0)


def share_of(progress: Progress, start: float, width: float) -> Progress:
    """The progress of a piece of the work, which starts at that share of the whole and takes that much of it."""
    return lambda done: progress(min(start + done * width, 1.0))


def _batches(alike: Iterable[list[tuple[Passage, list[Unit]]]]) -> Iterator[list[tuple[Passage, list[Unit]]]]:
    """Groups large enough to translate quickly, and small enough to show progress."""
    batch, texts, characters = [], 0, 0
    for group in alike:
        batch += group
        texts, characters = texts + 1, characters + len(group[0][0].content.text)
        if texts == BATCH_TEXTS or characters >= BATCH_CHARACTERS:
            yield batch
            batch, texts, characters = [], 0, 0
    if batch:
        yield batch


def _parts(stream: BinaryIO, options: formats.Options) -> Iterator[tuple[formats.Document, float, float]]:
    """Each part of the file, with the shares of the whole at which it starts and ends, as far as they are known."""
    size, start = _bytes_left(stream), 0.0
    for document in formats.read_in_parts(stream, options):
        end = min(start + document.size / size, 1.0) if size and document.size else float(bool(size))
        yield document, start, end
        start = end


def _bytes_left(stream: BinaryIO) -> int:
    """Or 0, for a pipe."""
    if not stream.seekable():
        return 0
    start, end = stream.tell(), stream.seek(0, io.SEEK_END)
    return end - stream.seek(start)


@contextmanager
def _spooled(pipe: BinaryIO) -> Iterator[BinaryIO]:
    """A ZIP archive is read from its end, and an unbuffered pipe gives only what has arrived."""
    with tempfile.TemporaryFile() as copy:
        shutil.copyfileobj(pipe, copy)
        copy.seek(0)
        yield cast(BinaryIO, copy)
