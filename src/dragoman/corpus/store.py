"""The store of corrections: a corpus that grows. It is TMX, a table or JSON Lines, as its name or its content says.

A writer holds a lock and replaces the file whole, so a kill or a second writer loses nothing, and a reader needs no
lock. What the file held stays as it was written, with whatever Dragoman does not read.
"""

import json
import os
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from pathlib import Path, PurePosixPath

from dragoman import safe_xml
from dragoman.corpus import containers, formats, formulas, naming, table
from dragoman.corpus.entry import COMPRESSIONS, Entry
from dragoman.corpus.formats import delimited, jsonl, tmx
from dragoman.corpus.lines import encoding_of
from dragoman.corpus.locating import Corpus
from dragoman.corpus.pair import tidy
from dragoman.corpus.reading import units_of
from dragoman.corpus.request import NoPairsError, Request, UnsuitableError
from dragoman.corpus.translation_unit import STORE_VERSION, TranslationUnit, as_date
from dragoman.corpus.writing import csv_line, sides_named, tsv_line
from dragoman.errors import DragomanError
from dragoman.files import check_output, read_bytes, write_bytes

MAX_BYTES = 50_000_000  # Every addition copies the file, and every translator that uses it then reads it again.
MAX_CHARACTERS = 20_000  # on one side of a correction
LOCK_SECONDS = 120

Units = Sequence[TranslationUnit]


class Store:
    """For one direction. A file of TMX or JSON Lines may serve several. Threads and processes may share it."""

    def __init__(self, path: Path, languages: tuple[str, str], notify: Callable[[str], None] | None = None) -> None:
        """Makes the file if it is missing, and refuses one that cannot be added to."""
        self.path, self._request = path.absolute(), Request(*languages, notify=notify)
        self._name = str(path)
        check_store_name(path, languages)
        with self._locked():
            if not self.path.exists() or not self.path.stat().st_size:
                write_bytes(self.path, self._empty().encode())
            content = self._content()
            self._read(content)
            self._with(content, [])

    def add(self, corrections: Iterable[TranslationUnit]) -> int:
        """Each becomes the newest of its source and context. Gives how many the store did not say already."""
        wanted = {(unit.source, unit.context): unit for unit in map(_checked, corrections)}
        with self._locked():
            content = self._content()
            held = self._read(content)
            by_age = sorted(held, key=lambda unit: (unit.date, -unit.place.line))
            newest = {(unit.source, unit.context): unit for unit in by_age}
            new = [
                unit._replace(date=_later_than(newest[key].date if key in newest else ""))
                for key, unit in wanted.items()
                if key not in newest or newest[key].target != unit.target
            ]
            if new:
                content = self._with(content, new)
                if Counter(unit[:2] for unit in self._read(content)) != Counter(unit[:2] for unit in [*held, *new]):
                    raise _refusal(self._name, "would not read back as it should with these corrections")
                write_bytes(self.path, content)
        return len(new)

    def _empty(self) -> str:
        header, suffix = (*sides_named(self._request), "context", "date"), self.path.suffix.lower()
        if suffix == ".tmx":
            return tmx.opening(self._request, f"{tmx.STORE_FORMAT}{STORE_VERSION}") + tmx.CLOSING
        if suffix == ".csv":
            return "\ufeff" + csv_line(header)
        if suffix in (".tsv", ".tab", ".txt"):
            return tsv_line(header)
        return json.dumps({jsonl.STORE_KEY: STORE_VERSION}) + "\n"

    def _content(self) -> bytes:
        if self.path.exists() and self.path.stat().st_size > MAX_BYTES:
            raise _refusal(self._name, f"is over {MAX_BYTES // 10**6} MB, which makes each correction slow")
        return read_bytes(self.path)

    def _read(self, content: bytes) -> list[TranslationUnit]:
        entry = Entry.in_memory(content, Path(self._name))
        try:
            return list(units_of([Corpus(self._name, [(entry,)], Request(*self._request.languages))]))
        except NoPairsError:
            return []
        except UnsuitableError as error:
            if not is_own_store(content):
                raise _refusal(str(error).partition("; ")[0] + ", so it", "cannot be added to") from None
            return []  # It has only other languages so far.

    def _with(self, content: bytes, new: Units) -> bytes:
        entry, quiet = Entry.in_memory(content, Path(self._name)), Request(*self._request.languages)
        name = formats.name_of(entry, quiet)
        if name == "tmx":
            return self._in_tmx(content, new)
        if name not in ("jsonl", "delimited") or jsonl.is_one_document(entry, quiet):
            raise _refusal(self._name, "is not TMX, a table or JSON Lines, and only those can be added to")
        codec = encoding_of(entry, quiet)
        text = content.decode(codec)
        try:
            return (self._in_json_lines(text, new) if name == "jsonl" else self._in_table(text, new, entry)).encode(
                codec
            )
        except UnicodeEncodeError as error:
            letter = error.object[error.start]
            raise DragomanError(f"{self._name} is in {codec}, which has no {letter!r}; save it as UTF-8") from None

    def _in_tmx(self, content: bytes, new: Units) -> bytes:
        if safe_xml.is_utf16(content):
            codec = "utf-16-le" if content.startswith((b"\xff\xfe", b"<")) else "utf-16-be"
        else:
            codec = "ascii" if re.search(rb"(?i)encoding=.(?!utf-8)", content[:100]) else "utf-8"
        for empty in ("<body/>", "<body />"):
            content = content.replace(empty.encode(codec), "<body></body>".encode(codec))
        before, closing, after = content.rpartition("</body>".encode(codec))
        if not closing:
            raise _refusal(self._name, "has no </body> to add before")
        added = "".join(tmx.spell(unit, self._request) for unit in new)
        return before + added.encode(codec, "xmlcharrefreplace") + closing + after

    def _in_json_lines(self, text: str, new: Units) -> str:
        keys = *sides_named(self._request), "context", "date"
        records = ({key: value for key, value in zip(keys, unit, strict=False) if value} for unit in new)
        return text.removesuffix("\n") + "\n" + "".join(json.dumps(one, ensure_ascii=False) + "\n" for one in records)

    def _in_table(self, text: str, new: Units, entry: Entry) -> str:
        """At the top, since a table may have no dates, and then the first of two rows wins."""
        quiet = Request(*self._request.languages)
        rows, separator, quoted = delimited.cells(entry, quiet)
        layout = table.find_layout(table.take_sample(rows), self._name, quiet)
        if layout.context is None and any(unit.context for unit in new):
            self._request.tell(f"{self._name} has no column named context, so the corrections' contexts are not kept")
        mark = "\ufeff" * text.startswith("\ufeff")
        lines = re.findall("[^\n]+\n?|\n", text.removeprefix(mark))
        added = ""
        for unit in new:
            cells = dict(zip((layout.source, layout.target, layout.context, layout.date), unit, strict=False))
            row = [cells.get(column, "") for column in range(layout.width)]
            added += _row(row, separator, quoted)
            added += "\r\n" if lines[0].endswith("\r\n") else "\n"
        above = "".join(line.removesuffix("\n") + "\n" for line in lines[: layout.start])
        return mark + above + added + "".join(lines[layout.start :])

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
    for unit in units_of(located):
        if not (unit.source and unit.target):
            request.dropped["empty side"] += 1
            continue
        rival = latest.setdefault((unit.source, unit.context), unit)
        if unit.target != rival.target and not (unit.date and unit.date < rival.date):
            latest[unit.source, unit.context] = unit
            request.tell(f"{unit.place} has the source of {rival.place}; of two such, the later is learnt", "twice")
    if not latest:
        raise DragomanError(
            f"{' and '.join(corpus.name for corpus in located)}: no sentence has a translation; fill them in first"
        )
    return list(latest.values())


def is_own_store(content: bytes) -> bool:
    """Whether `learn` made the file that opens so."""
    return any(mark.encode() in content[:500] for mark in (f'o-tmf="{tmx.STORE_FORMAT}', f'"{jsonl.STORE_KEY}"'))


def check_store_name(path: Path, languages: tuple[str, str]) -> None:
    """Refuses what can be told without reading or making the file."""
    suffix, name = path.suffix.lower(), PurePosixPath(path.name)
    if not path.parent.is_dir():
        raise DragomanError(f"cannot write {path}: there is no folder {path.parent}; make it first")
    if path.exists() and not path.is_file():
        raise _refusal(str(path), "is not a file")
    if suffix in COMPRESSIONS or containers.is_archive(Entry.in_memory(b"", path)):
        raise _refusal(str(path), "is compressed, and so cannot be added to")
    if suffix in formats.NOT_READ or formats.BY_SUFFIX.get(suffix, "tmx") not in ("tmx", "jsonl", "delimited"):
        raise _refusal(str(path), f"is a {suffix} file, which cannot be added to")
    if suffix not in (*formats.BY_SUFFIX, ".txt") and naming.side_of(name, Request(*languages)):
        raise _refusal(str(path), "is named like one of two aligned files, which cannot be added to")
    check_output(path, ())


def _checked(unit: TranslationUnit) -> TranslationUnit:
    texts = [tidy(safe_xml.without_controls(text)[0]) for text in unit[:3]]
    where = f"{unit.place}: " if unit.place.file else ""
    if not (texts[0] and texts[1]):
        raise DragomanError(f"{where}a correction needs both a source and a translation")
    if max(map(len, texts)) > MAX_CHARACTERS:
        raise DragomanError(f"{where}a correction may have {MAX_CHARACTERS:,} characters; give it a sentence at a time")
    if re.search("[\ud800-\udfff]", "".join(texts)):
        raise DragomanError(f"{where}{texts[0][:40]!a} or its correction is not valid Unicode; check its encoding")
    return TranslationUnit(texts[0], texts[1], texts[2])


def _row(cells: Sequence[str], separator: str, quoted: bool) -> str:
    if separator != "\t":
        return csv_line(cells, separator).rstrip()
    # Excel's "Unicode text" is known by having quotes only where it needs them.
    return "\t".join(csv_line([cell]).rstrip() if quoted and '"' in cell else formulas.escape(cell) for cell in cells)


def _later_than(date: str) -> str:
    """Now; but two corrections may come in one second, and another machine's clock may be ahead."""
    now = as_date(datetime.now(UTC).isoformat())
    return (
        now
        if now > date
        else as_date((datetime.fromisoformat(min(date, "9999-01-01")) + timedelta(seconds=1)).isoformat())
    )


def _refusal(name: str, cause: str) -> DragomanError:
    return DragomanError(
        f"{name} {cause}; keep corrections in a new file, such as corrections.tmx, and give that as the first --memory"
    )
