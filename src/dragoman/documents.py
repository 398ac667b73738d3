"""A document's way: read it into units, give those to a translator, and write it with their targets."""

import io
import shutil
import tempfile
import warnings
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, field, replace
from itertools import zip_longest
from pathlib import Path
from typing import BinaryIO, Protocol, cast

from dragoman import formats
from dragoman.allocator import collecting_seldom
from dragoman.content.passages import Passage, TranslatePassages
from dragoman.content.surroundings import MOST_ANSWERS, History, is_running_text, surroundings_of_strings
from dragoman.content.units import Unit
from dragoman.errors import DragomanError
from dragoman.files import File, atomic_write, check_output
from dragoman.formats.options import ignore
from dragoman.formats.table import PLAIN_TEXT, check_notes, check_output_suffix, format_for_output
from dragoman.languages import language_of
from dragoman.text.names import may_be_a_closing
from dragoman.text.words import has_curly_marks

BATCH_TEXTS = 256
BATCH_TEXTS_IN_CONTEXT = 16  # A model that reads context is slow.
BATCH_CHARACTERS = 100_000

Progress = Callable[[float], None]
"""It is told the share of the work that is done."""


class Translatable(Protocol):
    """What translating needs of a `Document`."""

    @property
    def units(self) -> Sequence[Unit]: ...

    def reread(self) -> Sequence[Unit]: ...


Group = list[tuple[Passage, list[Unit]]]
"""The passages for one text, each with the units that it stands for."""


@dataclass
class UnitTranslator:
    """Gives targets to the units of one document, which may come in parts."""

    translate_passages: TranslatePassages
    source_lang: str
    reads_context: bool = False  # whether the model does
    has_independent_lines: bool = False  # as one side of a corpus has
    _curly: bool | None = None  # whether its apostrophes are curly, once its first units have shown that
    _before: str = ""  # the last text so far
    _history: History = field(default_factory=History)

    def translate(
        self,
        document: Translatable,
        progress: Progress = ignore,
        units: Sequence[Unit] | None = None,
        among: Sequence[Unit] | None = None,
    ) -> None:
        """Drafts every unit that has no target, or just those of `units`, in the context of those they are `among`."""
        with collecting_seldom():
            units = document.units if units is None else units
            among = units if among is None else among
            if self.reads_context and not self.has_independent_lines and is_running_text(among):
                self._draft_in_order(self._passages(units), among, progress)
            else:
                self._draft_in_batches(self._passages(units), progress)
            while again := document.reread():
                self._draft_in_batches(self._passages(again), ignore)

    def _passages(self, units: Sequence[Unit]) -> dict[Unit, Passage]:
        """One for each of the units that has no target."""
        units = [unit for unit in units if unit.target is None]
        if self._curly is None and units:
            self._curly = has_curly_marks("\n".join(unit.source.text for unit in units))
        language, passages = language_of(self.source_lang), {}
        for unit in units:
            closing = self._before if may_be_a_closing(self._before, language) else ""
            passages[unit], self._before = Passage(unit.source, unit.context, self._curly, closing), unit.source.text
        return passages

    def _draft_in_batches(self, passages: dict[Unit, Passage], progress: Progress) -> None:
        groups = self._groups(passages)
        total, done = sum(len(passage.content.text) for group in groups for passage, _ in group), 0
        for batch in _batches(groups, BATCH_TEXTS_IN_CONTEXT if self.reads_context else BATCH_TEXTS):
            translations = self.translate_passages([passage for passage, _ in batch])
            for (passage, equal), translation in zip(batch, translations, strict=True):
                done += len(passage.content.text)
                for unit in equal:
                    _set_draft(unit, translation)
            progress(done / max(total, 1))

    def _groups(self, passages: dict[Unit, Passage]) -> list[Group]:
        """For each distinct text, a passage for each context that it has.

        A translator that gets those passages together can answer them as one, unless its memory or their surroundings
        tell them apart.
        """
        by_text: dict[Hashable, list[Unit]] = {}
        for unit in passages:
            by_text.setdefault(unit.source.identity, []).append(unit)
        groups = []
        for equal in by_text.values():
            group: dict[Hashable, tuple[Passage, list[Unit]]] = {}
            told = surroundings_of_strings(equal) if self.reads_context else [None] * len(equal)
            for unit, around in zip(equal, told, strict=True):
                passage = passages[unit] if around is None else replace(passages[unit], surroundings=around)
                group.setdefault((passage.context, passage.before, around), (passage, []))[1].append(unit)
            groups.append(list(group.values()))
        return groups

    def _draft_in_order(self, passages: dict[Unit, Passage], units: Sequence[Unit], progress: Progress) -> None:
        """One after another, so that each gets the translations before it. An equal text may take an earlier answer."""
        total, done = sum(len(unit.source.text) for unit in passages), 0
        answers: dict[Hashable, dict[str, Passage]] = {}  # for each text, by its place
        for unit, following in zip_longest(units, units[1:]):
            target = unit.target
            if passage := passages.get(unit):
                known = answers.setdefault((unit.source.identity, unit.context, passage.before), {})
                if (place := self._history.place_of(unit)) not in known and len(known) < MOST_ANSWERS:
                    around = self._history.surroundings_of(unit, following)
                    (known[place],) = self.translate_passages([replace(passage, surroundings=around)])
                translation = known.get(place) or next(iter(known.values()))
                _set_draft(unit, translation)
                target, done = None if translation.has_failed else unit.target, done + len(unit.source.text)
                progress(done / max(total, 1))
            self._history.add(unit.source, target)


def _set_draft(unit: Unit, translation: Passage) -> None:
    unit.target, unit.state, unit.author = translation.content, "draft", "machine"
    unit.matches, unit.sentences, unit.has_failed = translation.matches, translation.sentences, translation.has_failed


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
    reads_context: bool = False,
) -> None:
    """Translate the document `source` into UTF-8. Without a `format`, its suffix names one.

    `notify` gets one-line warnings; without it they are Python warnings. `on_translated` is shown the finished units.
    The output may be neither the source nor any of `other_inputs`. For `notes`, `translate` must assess.
    `reads_context` says whether its model does.
    """
    path, written = (file if isinstance(file, Path) else None for file in (source, output))
    options = formats.options_for(path, format, source_lang=source_lang, target_lang=target_lang, encoding=encoding)
    if notes:
        check_notes(options.format, written)
    # A file that nothing calls text, such as test.en, may be one side of a corpus.
    is_lines = options.format == PLAIN_TEXT and options.chosen_by == "default"
    progress, translator = progress or ignore, UnitTranslator(translate, source_lang, reads_context, is_lines)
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
            collecting_seldom(),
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


def _batches(groups: Iterable[Group], most_texts: int) -> Iterator[Group]:
    """Groups large enough to translate quickly, and small enough to show progress."""
    batch, texts, characters = [], 0, 0
    for group in groups:
        batch += group
        texts, characters = texts + 1, characters + len(group[0][0].content.text)
        if texts == most_texts or characters >= BATCH_CHARACTERS:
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
