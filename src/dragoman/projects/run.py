"""One run over a project: each source in each language, then the files whose sources are gone."""

import shutil
import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, nullcontext, suppress
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

from dragoman.documents import Progress, share_of
from dragoman.errors import DragomanError, ModelError
from dragoman.files import atomic_write, check_output, read_bytes, write_bytes
from dragoman.formats.archive import MAX_UNPACKED_BYTES
from dragoman.formats.options import ignore
from dragoman.formats.table import NoStringsError, options_for
from dragoman.projects.checksums import checksum, checksum_of_file
from dragoman.projects.drafting import Drafter
from dragoman.projects.layout import ProjectLayout, real
from dragoman.projects.links import linked_anchors, reads_heading_ids
from dragoman.projects.model import Models
from dragoman.projects.moves import follow_renamed, open_state, recorded_languages
from dragoman.projects.outline import ProjectFile
from dragoman.projects.own_translations import own_pairs
from dragoman.projects.reporting import Reporter
from dragoman.projects.reviews import corrections_of, open_review
from dragoman.projects.state import FileRecord, StringRecord
from dragoman.projects.summary import ProjectSummary
from dragoman.projects.update import Change, Strays, Update

_HEAVIEST = 1_000_000  # bytes. In a larger file they are mostly pictures, which take no time.


@dataclass(frozen=True)
class ProjectTask:
    """What a run is asked to do, beyond bringing its files up to date."""

    check: bool = False  # Nothing is written.
    redo: bool = False  # All the machine's strings are translated again.
    accept: bool = False  # A person's outdated translations are right as they stand.
    review: Path | None = None
    encoding: str | None = None


@dataclass
class ProjectRun:
    layout: ProjectLayout
    languages: Sequence[str]
    models: Models
    task: ProjectTask
    progress: Progress = ignore
    warn: Callable[[str], None] = ignore
    summary: ProjectSummary = field(default_factory=ProjectSummary)

    def run(self) -> ProjectSummary:
        self.layout.check(self.languages)
        self.check = self.task.check
        with nullcontext() if self.check else _locked(self.layout.home):
            self._state = open_state(self.layout, moves_it=not self.check)
            self._reporter = Reporter(self.summary, self.warn, self.check, self._state.path)
            self._recover()
            try:
                self._update_all()
            finally:
                if not self.check:
                    self._recover()
        return self.summary

    def _recover(self) -> None:
        """Moves the journal's records into the state file."""
        self._state.recover()
        if not self.check:
            self._state.save()

    def _update_all(self) -> None:
        earlier = {record.target_lang for record in self._state.files.values()}
        drafters = [self._drafter(language) for language in self.languages]  # A refusal comes before any work.
        reviews = {real(drafter.review.path) for drafter in drafters if drafter.review}
        self._sources = [
            it for it in self.layout.sources({*self.languages, *earlier}, self.warn) if real(it) not in reviews
        ]
        self._inputs = {real(source) for source in self._sources}
        self._by_name = {self.layout.name_of(source): source for source in self._sources}
        self._anchors = linked_anchors(self._sources) if self.layout.is_folder else {}
        self._heading_ids = bool(self._anchors) and reads_heading_ids(self.layout.source)
        self._taken: dict[Path, Path] = {}
        for number in range(len(drafters)):  # Each is let go with its model once its language is done.
            self._update_language(
                drafters.pop(0), share_of(self.progress, number / len(self.languages), 1 / len(self.languages))
            )
        self.progress(1.0)

    def _update_language(self, drafter: Drafter, progress: Progress) -> None:
        language = drafter.target_lang
        self._strays: dict[str, Strays] = {}
        if not self.check:
            follow_renamed(
                self.layout, self._state, self._sources, language, partial(self._source_file, drafter=drafter)
            )
        weights = [min(source.stat().st_size, _HEAVIEST) * self.layout.is_document(source) for source in self._sources]
        done, total = 0, max(sum(weights), 1)
        for source, weight in zip(self._sources, weights, strict=True):
            output = self.layout.output_of(source, language)
            with self._failing_alone(output):
                self._update(source, output, drafter, share_of(progress, done / total, weight / total))
            if record := self._state.files.get(self.layout.name_of(output)):
                drafter.keep_rows_of(record)
            done += weight
            progress(done / total)
        for name, record in list(self._state.files.items()):
            if record.target_lang == language and self.layout.is_left_over(name, record.source, language):
                with self._failing_alone(self.layout.home / name):
                    self._remove(name, record)
        self.summary.strings += drafter.drafted
        if drafter.review and not self.check:
            drafter.review.save()

    def _drafter(self, language: str) -> Drafter:
        source_lang = recorded_languages(self.layout, self._state).get(language) or self.models.source_lang(language)
        review = None
        if self.task.review:
            review = open_review(
                self.task.review, self.layout, (source_lang, language), self.languages, self.warn, self.check
            )
        corrections = corrections_of(review, self._state, language)

        def own_translations() -> list[tuple[str, str, str]]:
            return [pair for source in self._sources for pair in self._own_pairs(source, drafter)]

        drafter = Drafter(
            self.models, source_lang, language, corrections, own_translations, review, self.check, self.task.redo
        )
        return drafter

    def _own_pairs(self, source: Path, drafter: Drafter) -> list[tuple[str, str, str]]:
        """A person's translations in one file, with the edits that this run has yet to come to."""
        output = self.layout.output_of(source, drafter.target_lang)
        with suppress(DragomanError, OSError):  # Its own turn reports what is wrong with it.
            old = self._state.files.get(self.layout.name_of(output))
            if (
                self.layout.is_document(source)
                and output.is_file()
                and not (old and old.is_untouched(checksum_of_file(output)))
            ):
                update = self._update_of(source, output, old, drafter)
                return list(own_pairs(update.source, update.output, update.edits.held))
        return []

    def _strays_of(self, suffix: str, drafter: Drafter) -> Strays:
        """Those of the files of one format, with the strings that this run has yet to find gone."""
        if suffix not in self._strays:
            records = ((self.layout.home / name, it) for name, it in self._state.files.items() if name.endswith(suffix))
            own = ((output, it) for output, it in records if it.target_lang == drafter.target_lang)
            strings = (it for output, old in own for it in (*old.removed, *self._leaving(output, old, drafter)))
            self._strays[suffix] = {
                (it.key, it.kind, it.source): it for it in strings if it.is_persons and it.translation
            }
        return self._strays[suffix]

    def _leaving(self, output: Path, old: FileRecord, drafter: Drafter) -> list[StringRecord]:
        """A file's strings that its source no longer has."""
        if (source := self._by_name.get(old.source)) is None:
            return (
                old.strings
                if self.layout.is_left_over(self.layout.name_of(output), old.source, old.target_lang)
                else []
            )
        with suppress(DragomanError, OSError):  # Its own turn reports what is wrong with it.
            if checksum_of_file(source) != old.source_checksum and not (
                output.exists() and old.is_untouched(checksum_of_file(output))
            ):
                update = self._update_of(source, output, old, drafter)
                texts = {string.text for string in update.source.outline.strings}
                return [string for string in update.edits.merged if string.source not in texts]
        return []

    @contextmanager
    def _failing_alone(self, output: Path) -> Iterator[None]:
        try:
            yield
        except ModelError:
            raise
        except (DragomanError, OSError) as error:
            reason = f"cannot use {error.filename or output}: {error.strerror}" if isinstance(error, OSError) else error
            self.summary.failed[output] = str(reason)
            if self._state.journal.exists():  # Only the journal's last record may be in doubt.
                self._recover()

    def _update(self, source: Path, output: Path, drafter: Drafter, progress: Progress) -> None:
        language = drafter.target_lang
        if (other := self._taken.setdefault(output, source)) != source:
            raise DragomanError(f"{other} and {source} would both be written to {output}; rename one of them")
        if real(output) == real(source) and not self.layout.is_document(source):  # A link shares it already.
            self.summary.unchanged.append(output)
            return
        if real(output) in self._inputs or not real(output).is_relative_to(self.layout.limit(language)):
            raise DragomanError(f"{output} is an input, or a link to {real(output)}; write to another place")
        found = checksum_of_file(output) if output.exists() else None
        old = self._state.files.get(self.layout.name_of(output))
        if old and old.target_lang != language:
            if found:
                raise DragomanError(
                    f"{output} is a translation into {old.target_lang}; write {language} to another place"
                )
            old = old.changed(target_lang=language, strings=[], removed=[], earlier=[], replaced=old.persons_strings)
        new = self._record_of(source, checksum_of_file(source), language)
        is_same = old and found == old.output_checksum and _origin(old) == _origin(new)
        was_copied = old and not old.source_lang and self.layout.is_document(source)  # An earlier release copied more.
        if old and is_same and drafter.is_up_to(old) and not (self.task.accept or was_copied):
            self._reporter.report(output, Change(old), old)
        elif not (self.layout.is_document(source) and self._translate(source, output, old, found, drafter, progress)):
            self._copy(source, output, old, new.keeping_text_of(old), found)

    def _translate(
        self,
        source: Path,
        output: Path,
        old: FileRecord | None,
        found: str | None,
        drafter: Drafter,
        progress: Progress,
    ) -> bool:
        """Says whether the source is a document. In a folder, one that proves to hold settings is not."""
        notes, drafted = list[str](), drafter.drafted
        try:
            change = self._update_of(source, output, old, drafter, notes.append).change(drafter, progress)
        except NoStringsError:
            if not self.layout.is_folder:
                raise
            if not (old or self.check):
                self.warn(
                    f"{source} is copied, as it looks like settings; to translate it, name it alone, with --format"
                )
            return False
        if drafter.drafted > drafted and not self.check:
            for note in notes:
                self.warn(note)
        if change.data is not None and not self.check:
            self._prepare(source, output, change.record, found)
            write_bytes(output, change.data)
        self._state.files[self.layout.name_of(output)] = change.record
        self._reporter.report(output, change, old, is_behind=self.check and drafter.drafted > drafted)
        return True

    def _update_of(
        self,
        source: Path,
        output: Path,
        old: FileRecord | None,
        drafter: Drafter,
        notify: Callable[[str], None] = ignore,
    ) -> Update:
        file, language = self._source_file(source, drafter, notify), drafter.target_lang
        reading = replace(file.options, name=str(output), format=self.layout.formats_of(source, output)[1])
        reading = replace(reading, source_lang=language, encoding=None, is_translation=True)
        data = _read(output) if output.exists() else b""
        is_copy = old and not old.source_lang and old.is_untouched(checksum(data))
        translation = ProjectFile(b"" if is_copy else data, reading)
        new = self._record_of(source, checksum(file.data), language).changed(source_lang=drafter.source_lang)
        return Update(file, translation, old, new, self.task.accept, partial(self._strays_of, output.suffix, drafter))

    def _source_file(self, source: Path, drafter: Drafter, notify: Callable[[str], None] = ignore) -> ProjectFile:
        options = options_for(source, self.layout.format_name, encoding=self.task.encoding, notify=notify)
        options = replace(
            options,
            format=self.layout.formats_of(source, self.layout.output_of(source, drafter.target_lang))[0],
            source_lang=drafter.source_lang,
            target_lang=drafter.target_lang,
            chosen_by="folder" if self.layout.is_folder else options.chosen_by,
            linked=frozenset(self._anchors.get(source, ())),
            heading_ids=self._heading_ids,
        )
        return ProjectFile(_read(source), options)

    def _record_of(self, source: Path, source_checksum: str, language: str) -> FileRecord:
        name, anchors = self.layout.name_of(source), self._anchors.get(source, [])
        return FileRecord(source=name, target_lang=language, source_checksum=source_checksum, anchors=anchors)

    def _copy(self, source: Path, output: Path, old: FileRecord | None, new: FileRecord, found: str | None) -> None:
        """A picture that a person has replaced, perhaps with one in their language, stays."""
        record = new.model_copy(update={"output_checksum": new.source_checksum})
        if found == new.source_checksum:
            self.summary.unchanged.append(output)
        elif found and not (old and old.is_untouched(found)):
            record = new
            self.summary.unchanged.append(output)
            if not old or old.source_checksum != new.source_checksum:
                self.warn(f"{output} is kept, as a person has put it there; delete it to have {source} copied")
        elif self.check:
            self._reporter.find_outdated(
                output, f"{output} is {'not a copy of ' + str(source) if found else 'missing'}"
            )
        else:
            self._prepare(source, output, record, found)
            with source.open("rb") as reader, atomic_write(output) as writer:
                shutil.copyfileobj(reader, writer)
            self.summary.copied.append(output)
        self._state.files[self.layout.name_of(output)] = record

    def _prepare(self, source: Path, output: Path, record: FileRecord, found: str | None) -> None:
        check_output(output, [source, *self.models.files])
        if (checksum_of_file(output) if output.exists() else None) != found:
            raise DragomanError(f"{output} was changed while it was being translated; run the command again")
        output.parent.mkdir(parents=True, exist_ok=True)
        self._state.announce(self.layout.name_of(output), record)

    def _remove(self, name: str, record: FileRecord) -> None:
        output = self.layout.home / name
        if output in self._taken or real(output) in self._inputs:
            return
        if not output.exists():
            self._forget(name)
        elif not record.is_untouched(checksum_of_file(output)):
            self._reporter.find_outdated(
                output, f"{output} is kept for a person's work, but its source is gone; move or delete it"
            )
        elif self.check:
            self._reporter.find_outdated(output, f"{output} has no source any more")
        else:
            output.unlink()
            self._forget(name)
            self.summary.removed.append(output)
            self.layout.remove_empty_folders(output, record.target_lang)

    def _forget(self, name: str) -> None:
        """The record of a file that is gone stays for as long as it holds any of a person's text."""
        if not self._state.files[name].persons_strings:
            del self._state.files[name]


def _origin(record: FileRecord) -> tuple[object, ...]:
    return record.source, record.source_checksum, record.anchors


def _read(path: Path) -> bytes:
    if path.stat().st_size > MAX_UNPACKED_BYTES:
        raise DragomanError(f"{path} is larger than {MAX_UNPACKED_BYTES // 10**6} MB; translate it by itself")
    return read_bytes(path)


@contextmanager
def _locked(home: Path) -> Iterator[None]:
    """Two runs at once would each forget the other's files. The lock stands where nobody would commit it."""
    from filelock import FileLock, Timeout  # slow to import

    lock = FileLock(Path(tempfile.gettempdir(), f"dragoman-{checksum(bytes(real(home)))}.lock"), timeout=0, mode=0o666)
    try:
        lock.acquire()
    except Timeout:
        raise DragomanError(f"another run is writing to {home}; wait for it, or give --to several languages") from None
    try:
        yield
    finally:
        lock.release()
