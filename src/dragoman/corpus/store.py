"""The store of corrections: a corpus that grows. It is TMX, a table or JSON Lines, as its name or its content says.

A writer holds a lock and replaces the file whole, so a kill or a second writer loses nothing, and a reader needs no
lock.
"""

import os
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from dragoman import safe_xml
from dragoman.corpus import containers, formats, naming
from dragoman.corpus.entry import COMPRESSIONS, Entry
from dragoman.corpus.locating import Corpus
from dragoman.corpus.pair import tidy
from dragoman.corpus.reading import units_of
from dragoman.corpus.request import UNAPPROVED, NoPairsError, Request, UnsuitableError
from dragoman.corpus.review_columns import IN_ANOTHER_COLUMN
from dragoman.corpus.store_formats import empty_store, is_own_store, refusal, with_added, without
from dragoman.corpus.translation_unit import TranslationUnit, as_date
from dragoman.errors import DragomanError
from dragoman.files import check_output, read_bytes, write_bytes
from dragoman.text.placeholders import lost_placeholder

MAX_BYTES = 50_000_000  # Every addition copies the file, and every translator that uses it then reads it again.
MAX_CHARACTERS = 20_000  # on one side of a correction
LOCK_SECONDS = 120


class Learnt(NamedTuple):
    """What became of the corrections that were given to a store."""

    added: int
    known: int  # that it had already
    replacing: int  # of those added, the ones that took the place of another translation
    held_back: list[TranslationUnit]  # rows of unknown author, which would have replaced a correction


class Store:
    """For one direction. A file of TMX or JSON Lines may serve several. Threads and processes may share it."""

    def __init__(self, path: Path, languages: tuple[str, str], notify: Callable[[str], None] | None = None) -> None:
        """Makes the file if it is missing, and refuses one that cannot be added to."""
        self.path, self._request = path.absolute(), Request(*languages, notify=notify)
        self._name = str(path)
        check_store_name(path, languages)
        with self._locked():
            if not self.path.exists() or not self.path.stat().st_size:
                write_bytes(self.path, empty_store(self.path, self._request).encode())
            content = self._content()
            self._read(content)
            with_added(content, [], self._name, self._request)

    def add(self, corrections: Iterable[TranslationUnit]) -> Learnt:
        """Each becomes the newest of its source and context, unless it may be the machine's and would replace one."""
        wanted = {(unit.source, unit.context): unit for unit in map(_checked, corrections)}
        with self._locked():
            content = self._content()
            newest = _newest(held := self._read(content))
            new, known, replacing, held_back = [], 0, 0, []
            for key, unit in wanted.items():
                rival = newest.get(key) or newest.get((unit.source, ""))
                if key in newest and newest[key].target == unit.target:
                    known += 1
                elif rival and rival.target != unit.target and unit.author is None:
                    held_back.append(unit)
                else:
                    new.append(unit._replace(date=_later_than(newest[key].date if key in newest else "")))
                    replacing += key in newest
            if new:
                self._write(with_added(content, new, self._name, self._request), [*held, *new])
        return Learnt(len(new), known, replacing, held_back)

    def corrections(self) -> list[TranslationUnit]:
        """The newest of each source and context, the latest first."""
        return list(reversed(_newest(self._read(self._content())).values()))

    def remove(self, source: str, context: str) -> bool:
        """Takes out every translation of that source in that context. Says whether there was one."""
        with self._locked():
            held = self._read(content := self._content())
            unwanted = [unit for unit in held if (unit.source, unit.context) == (tidy(source), tidy(context))]
            if unwanted:
                content = without(content, unwanted, self._name, self._request)
                self._write(content, [unit for unit in held if unit not in unwanted])
        return bool(unwanted)

    def _write(self, content: bytes, expected: Sequence[TranslationUnit]) -> None:
        if Counter(unit[:2] for unit in self._read(content)) != Counter(unit[:2] for unit in expected):
            raise refusal(self._name, "would not read back as it should after this change")
        write_bytes(self.path, content)

    def _content(self) -> bytes:
        if self.path.exists() and self.path.stat().st_size > MAX_BYTES:
            raise refusal(self._name, f"is over {MAX_BYTES // 10**6} MB, which makes each correction slow")
        return read_bytes(self.path)

    def _read(self, content: bytes) -> list[TranslationUnit]:
        entry = Entry.in_memory(content, Path(self._name))
        try:
            return list(units_of([Corpus(self._name, [(entry,)], Request(*self._request.languages))]))
        except NoPairsError:
            return []
        except UnsuitableError as error:
            if not is_own_store(content):
                raise refusal(str(error).partition("; ")[0] + ", so it", "cannot be added to") from None
            return []  # It has only other languages so far.

    @contextmanager
    def _locked(self) -> Iterator[None]:
        from filelock import FileLock, Timeout

        real = Path(os.path.realpath(self.path))
        try:
            with FileLock(real.with_name(f".{real.name[:100]}.lock"), timeout=LOCK_SECONDS):
                yield
        except Timeout:
            raise DragomanError(
                f"{self._name} has been locked for {LOCK_SECONDS} s by another writer; stop it"
            ) from None
        except OSError as error:
            raise DragomanError(f"cannot write {self._name}: {error.strerror or error}") from None


def read_corrections(located: Sequence[Corpus], request: Request) -> list[TranslationUnit]:
    """One for each source and context."""
    latest: dict[tuple[str, str], TranslationUnit] = {}
    for unit in _translated(located, request):
        if not (unit.source and unit.target):
            request.dropped["empty side"] += 1
            continue
        if lost := lost_placeholder(unit.source, unit.target):
            request.dropped["a correction that drops or repeats a placeholder"] += 1
            request.tell(f"{unit.place}: the correction drops or repeats {lost}, and is not learnt", "placeholder")
            continue
        rival = latest.setdefault((unit.source, unit.context), unit)
        is_weaker = (unit.date and unit.date < rival.date) or (rival.author == "person" and unit.author != "person")
        if unit.target != rival.target and not is_weaker:
            latest[unit.source, unit.context] = unit
            request.tell(f"{unit.place} has the source of {rival.place}; of two such, the later is learnt", "twice")
    if not latest and request.dropped.keys() <= {"empty side"}:
        raise DragomanError(
            f"{' and '.join(corpus.name for corpus in located)}: no sentence has a translation; fill them in first"
        )
    return list(latest.values())


def check_store_name(path: Path, languages: tuple[str, str]) -> None:
    """Refuses what can be told without reading or making the file."""
    suffix, name = path.suffix.lower(), PurePosixPath(path.name)
    if not path.parent.is_dir():
        raise DragomanError(f"cannot write {path}: there is no folder {path.parent}; make it first")
    if path.exists() and not path.is_file():
        raise refusal(str(path), "is not a file")
    if suffix in COMPRESSIONS or containers.is_archive(Entry.in_memory(b"", path)):
        raise refusal(str(path), "is compressed, and so cannot be added to")
    if suffix in formats.NOT_READ or formats.BY_SUFFIX.get(suffix, "tmx") not in ("tmx", "jsonl", "delimited"):
        raise refusal(str(path), f"is a {suffix} file, which cannot be added to")
    if suffix not in (*formats.BY_SUFFIX, ".txt") and naming.side_of(name, Request(*languages)):
        raise refusal(str(path), "is named like one of two aligned files, which cannot be added to")
    check_output(path, ())


def _newest(units: Iterable[TranslationUnit]) -> dict[tuple[str, str], TranslationUnit]:
    """By their sources and contexts, the oldest first. Of two with one date, the first in the file counts."""
    newest: dict[tuple[str, str], TranslationUnit] = {}
    for unit in sorted(units, key=lambda unit: (unit.date, -unit.place.line)):
        newest.pop((unit.source, unit.context), None)
        newest[unit.source, unit.context] = unit
    return newest


def _translated(located: Sequence[Corpus], request: Request) -> Iterator[TranslationUnit]:
    """A file in which nothing has been changed or approved yet is no mistake."""
    for corpus in located:
        waiting = request.dropped[UNAPPROVED] + request.dropped[IN_ANOTHER_COLUMN]
        try:
            yield from units_of([corpus])
        except NoPairsError:
            if request.dropped[UNAPPROVED] + request.dropped[IN_ANOTHER_COLUMN] == waiting:
                raise


def _checked(unit: TranslationUnit) -> TranslationUnit:
    texts = [tidy(safe_xml.without_controls(text)[0]) for text in unit[:3]]
    where = f"{unit.place}: " if unit.place.file else ""
    if not (texts[0] and texts[1]):
        raise DragomanError(f"{where}a correction needs both a source and a translation")
    if max(map(len, texts)) > MAX_CHARACTERS:
        raise DragomanError(f"{where}a correction may have {MAX_CHARACTERS:,} characters; give it a sentence at a time")
    if re.search("[\ud800-\udfff]", "".join(texts)):
        raise DragomanError(f"{where}{texts[0][:40]!a} or its correction is not valid Unicode; check its encoding")
    if lost := lost_placeholder(texts[0], texts[1]):
        raise DragomanError(
            f"{where}the correction drops or repeats {lost}; write each placeholder as the source has it"
        )
    return TranslationUnit(texts[0], texts[1], texts[2], place=unit.place, author=unit.author)


def _later_than(date: str) -> str:
    """Now; but two corrections may come in one second, and another machine's clock may be ahead."""
    now = as_date(datetime.now(UTC).isoformat())
    return (
        now
        if now > date
        else as_date((datetime.fromisoformat(min(date, "9999-01-01")) + timedelta(seconds=1)).isoformat())
    )
