"""One run over a project: each source in each language, then the files whose sources are gone."""

import shutil
import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, nullcontext, suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

from dragoman.content.passages import Passage
from dragoman.errors import DragomanError, ModelError
from dragoman.files import atomic_write, check_output, read_bytes, write_bytes
from dragoman.formats.archive import MAX_UNPACKED_BYTES
from dragoman.formats.options import Job
from dragoman.formats.table import NoStringsError, is_assumed_plain
from dragoman.projects.checksums import checksum, checksum_of_file
from dragoman.projects.document import Document
from dragoman.projects.edits import quoted
from dragoman.projects.layout import ProjectLayout, real
from dragoman.projects.links import linked_anchors, reads_heading_ids
from dragoman.projects.model import Models
from dragoman.projects.state import FileRecord, ProjectState
from dragoman.projects.summary import ProjectSummary
from dragoman.projects.update import Change, Update

_HEAVIEST = 1_000_000  # bytes. In a larger file they are mostly pictures, which take no time.


@dataclass
class ProjectRun:
    layout: ProjectLayout
    languages: Sequence[str]
    models: Models
    check: bool
    encoding: str | None
    progress: Callable[[float], None]
    warn: Callable[[str], None]
    summary: ProjectSummary = field(default_factory=ProjectSummary)

    def run(self) -> ProjectSummary:
        self.layout.check(self.languages)
        with nullcontext() if self.check else _locked(self.layout.home):
            self._state = ProjectState(self.layout.home)
            self._recover()
            try:
                self._update_all()
            finally:
                if not self.check:
                    self._recover()
        return self.summary

    def _recover(self) -> None:
        """Move the journal's records into the state file, but for that of a file which was not written after all."""
        entries = list(self._state.interrupted())
        if entries and not _holds(self.layout.home / entries[-1][0], entries[-1][1].output_checksum):
            entries.pop()
        self._state.files.update(entries)
        if not self.check:
            self._state.save()

    def _update_all(self) -> None:
        earlier = {record.target_lang for record in self._state.files.values()}
        sources = self.layout.sources({*self.languages, *earlier}, self.warn)
        self._inputs = {real(source) for source in sources}
        self._anchors = linked_anchors(sources) if self.layout.is_folder else {}
        self._heading_ids = bool(self._anchors) and reads_heading_ids(self.layout.source)
        self._taken: dict[Path, Path] = {}
        weights = [min(source.stat().st_size, _HEAVIEST) * self.layout.is_document(source) for source in sources]
        done, total = 0, max(sum(weights) * len(self.languages), 1)
        for language in self.languages:
            for source, weight in zip(sources, weights, strict=True):
                output = self.layout.output_of(source, language)
                with self._failing_alone(output):
                    self._update(source, output, language, _share(self.progress, done / total, weight / total))
                done += weight
                self.progress(done / total)
        for name, record in list(self._state.files.items()):
            if record.target_lang in self.languages and self.layout.is_left_over(
                name, record.source, record.target_lang
            ):
                with self._failing_alone(self.layout.home / name):
                    self._remove(name, record)
        self.progress(1.0)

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

    def _update(self, source: Path, output: Path, language: str, progress: Callable[[float], None]) -> None:
        if (other := self._taken.setdefault(output, source)) != source:
            raise DragomanError(f"{other} and {source} would both be written to {output}; rename one of them")
        if real(output) == real(source) and not self.layout.is_document(source):  # A link shares it already.
            self.summary.unchanged.append(output)
            return
        if real(output) in self._inputs or not real(output).is_relative_to(self.layout.limit(language)):
            raise DragomanError(f"{output} is an input, or a link to {real(output)}; write to another place")
        found = checksum_of_file(output) if output.exists() else None
        old = self._state.files.get(self.layout.name_of(output)) if found else None
        if old and old.target_lang != language:
            raise DragomanError(f"{output} is a translation into {old.target_lang}; write {language} to another place")
        new = FileRecord(
            source=self.layout.name_of(source),
            source_lang=old.source_lang if old else "",
            target_lang=language,
            source_checksum=checksum_of_file(source),
            anchors=self._anchors.get(source, []),
        )
        if old and found == old.output_checksum and all(getattr(old, it) == getattr(new, it) for it in _OF_THE_SOURCE):
            self._report(output, Change(old), old)
            return
        if self.layout.is_document(source):
            try:
                self._translate(source, output, old, new, found, progress)
                return
            except NoStringsError:
                if not self.layout.is_folder:
                    raise
        self._copy(source, output, old, new, found)

    def _translate(
        self,
        source: Path,
        output: Path,
        old: FileRecord | None,
        new: FileRecord,
        found: str | None,
        progress: Callable[[float], None],
    ) -> None:
        language, notes, strings_before = new.target_lang, list[str](), self.summary.strings
        source_lang = new.source_lang or self.models.source_lang(language)

        def translate(passages: Sequence[Passage]) -> list[Passage]:
            self.summary.strings += len(passages)
            return list(passages) if self.check else self.models.translate(passages, source_lang, language)

        job = Job(translate, str(source), source_lang, language, self.encoding, progress, notes.append)
        job = replace(
            job,
            linked=frozenset(new.anchors),
            heading_ids=self._heading_ids,
            assumed_plain=is_assumed_plain(source, self.layout.format_name),
        )
        reading = replace(job, name=str(output), source_lang=language, encoding=None, assumed_plain=False)
        formats = self.layout.formats_of(source, output)
        document = Document(_read(source), formats[0], job)
        translation = Document(_read(output) if found else b"", formats[1], reading)
        new = new.model_copy(update={"source_lang": source_lang, "source_checksum": checksum(document.data)})
        change = Update(document, translation, old if translation.data else None, new).change()
        if self.summary.strings > strings_before and not self.check:
            for note in notes:
                self.warn(note)
        if change.data is not None and not self.check:
            self._prepare(source, output, change.record, found)
            write_bytes(output, change.data)
        self._state.files[self.layout.name_of(output)] = change.record
        self._report(output, change, old)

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
            self._find_outdated(output, f"{output} is {'not a copy of ' + str(source) if found else 'missing'}")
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
            del self._state.files[name]
        elif not record.is_untouched(checksum_of_file(output)):
            self._find_outdated(
                output, f"{output} is kept for a person's work, but its source is gone; move or delete it"
            )
        elif self.check:
            self._find_outdated(output, f"{output} has no source any more")
        else:
            output.unlink()
            del self._state.files[name]
            self.summary.removed.append(output)
            with suppress(OSError):  # at the first folder that is not empty
                for folder in output.relative_to(root := self.layout.root(record.target_lang)).parents[:-1]:
                    (root / folder).rmdir()

    def _report(self, output: Path, change: Change, old: FileRecord | None) -> None:
        record, state = change.record, self._state.path
        for string in record.removed:
            if not self.check and not (old and string in old.removed):
                self.warn(
                    f"{output}: the source of a person's {quoted(string.translation)} is gone; {state} has a copy"
                )
        outdated = [string for string in record.strings if string.outdated is not None]
        for string in outdated:
            self.warn(
                f"{output}: kept a person's {quoted(string.translation)}, but its source is now "
                f'{quoted(string.source)}; correct it, or delete its "outdated" in {state}'
            )
        if change.is_outdated:
            cure = "bring it up to date by hand, or delete it to have it translated anew"
            self._find_outdated(output, f"{output} is kept, and is out of date: it {change.kept}; {cure}")
        elif change.data is not None and self.check:
            self._find_outdated(output, f"{output} is {'out of date' if output.exists() else 'missing'}")
        elif outdated:
            self.summary.outdated.append(output)
        elif change.data is not None:
            self.summary.written.append(output)
        else:
            self.summary.unchanged.append(output)
            if change.kept and not old:
                self.warn(f"{output} is kept as a person's, and will not follow its source: it {change.kept}")

    def _find_outdated(self, output: Path, message: str) -> None:
        self.summary.outdated.append(output)
        self.warn(message)


_OF_THE_SOURCE = ("source", "source_checksum", "anchors", "outdated")


def _read(path: Path) -> bytes:
    if path.stat().st_size > MAX_UNPACKED_BYTES:
        raise DragomanError(f"{path} is larger than {MAX_UNPACKED_BYTES // 10**6} MB; translate it by itself")
    return read_bytes(path)


def _holds(path: Path, wanted: str) -> bool:
    return path.is_file() and checksum_of_file(path) == wanted


def _share(progress: Callable[[float], None], start: float, width: float) -> Callable[[float], None]:
    return lambda done: progress(start + done * width)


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
