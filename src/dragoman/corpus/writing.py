"""Pairs into files that read back as the same pairs: tables, JSON Lines, TMX or aligned files, compressed or not."""

import io
import json
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from itertools import chain, islice
from pathlib import Path
from typing import IO, Any

from dragoman import safe_xml
from dragoman.corpus import formats, formulas, table
from dragoman.corpus.entry import COMPRESSIONS, Entry
from dragoman.corpus.locating import Corpus
from dragoman.corpus.pair import Pair
from dragoman.corpus.reading import pairs_of
from dragoman.corpus.request import Request
from dragoman.corpus.translation_unit import TranslationUnit
from dragoman.errors import DragomanError
from dragoman.files import atomic_write, check_output

Units = Iterable[TranslationUnit]
Columns = Sequence[str]  # the properties that a table is to have columns for
Writer = Callable[[Units, Request, Columns, IO[bytes]], None]


def json_lines(units: Units, request: Request, columns: Columns = ()) -> Iterator[str]:
    for unit in units:
        record: dict[str, Any] = dict(zip((*Pair._fields, *columns), _row(unit, columns), strict=True))
        properties: dict[str, str] = {}
        for name, value, kind, holder in unit.properties:
            key = f"{holder} {name or kind}".removeprefix("unit ")
            if key not in columns:
                properties[key] = f"{properties[key]}\n{value}" if key in properties else value
        more = {"context": unit.context, "date": unit.date, "properties": properties}
        yield json.dumps(record | {key: value for key, value in more.items() if value}, ensure_ascii=False) + "\n"


def tsv_lines(units: Units, request: Request, columns: Columns) -> Iterator[str]:
    """With no header, as other tools expect, unless the first rows would be taken for something else without one."""
    rows = (_row(unit, columns) for unit in units)
    first = list(islice(rows, table.SAMPLE_ROWS))
    if columns or not _reads_back(first, request):
        yield tsv_line((*sides_named(request), *columns))
    yield from map(tsv_line, chain(first, rows))


def csv_lines(units: Units, request: Request, columns: Columns) -> Iterator[str]:
    yield "\ufeff"  # Without it, Excel reads the file in the system's own encoding.
    yield csv_line((*sides_named(request), *columns))
    yield from (csv_line(_row(unit, columns)) for unit in units)


def tsv_line(row: table.Row) -> str:
    return "\t".join(map(formulas.escape, row)) + "\n"


def csv_line(row: table.Row, separator: str = ",") -> str:
    """Every cell is quoted, so that a spreadsheet that splits on semicolons finds no formula after one."""
    return separator.join('"' + formulas.escape(cell).replace('"', '""') + '"' for cell in row) + "\r\n"


def _tmx_lines(units: Units, request: Request, columns: Columns) -> Iterator[str]:
    from dragoman.corpus.formats import tmx

    yield tmx.opening(request)
    for unit in _fit_for_xml(units, request):  # TMX wants an x- before the name of a property that it does not define.
        own = tuple(one._replace(name=f"x-{one.name}") if one.name in columns else one for one in unit.properties)
        yield tmx.spell(unit._replace(properties=own), request)
    yield tmx.CLOSING


def _write_workbook(units: Units, request: Request, columns: Columns, stream: IO[bytes]) -> None:
    from dragoman.corpus.formats import workbook

    rows = (_row(unit, columns) for unit in _fit_for_xml(units, request))
    workbook.write((*sides_named(request), *columns), rows, request, stream)


def _as_text(lines: Callable[[Units, Request, Columns], Iterator[str]]) -> Writer:
    return lambda units, request, columns, stream: stream.writelines(map(str.encode, lines(units, request, columns)))


WRITERS: dict[str, Writer] = {
    ".tsv": _as_text(tsv_lines),
    ".txt": _as_text(tsv_lines),
    ".csv": _as_text(csv_lines),
    ".xlsx": _write_workbook,
    ".jsonl": _as_text(json_lines),
    ".tmx": _as_text(_tmx_lines),
}
WITH_DETAILS = ".jsonl", ".tmx"  # These also hold contexts, dates and properties.


def write_pairs(
    pairs: Iterable[Pair | TranslationUnit],
    output: Path,
    request: Request,
    inputs: Collection[Path] = (),
    columns: Columns = (),
) -> list[Path]:
    """Writes the format that the suffix names, or else aligned files with `output` as their prefix."""
    paths, (suffix, compression) = output_paths(output, request, inputs), suffixes(output)
    with ExitStack() as stack:
        streams = [stack.enter_context(_open(path, compression)) for path in paths]
        if writer := WRITERS.get(suffix):
            units = (pair if isinstance(pair, TranslationUnit) else TranslationUnit(*pair) for pair in pairs)
            writer(units, request, columns, streams[0])
        else:
            for pair in pairs:
                for stream, side in zip(streams, pair, strict=False):
                    stream.write(f"{side}\n".encode())
        for stream in streams:  # a full disk should show before either of two files has taken its place
            stream.flush()
    return paths


def output_paths(output: Path, request: Request, inputs: Collection[Path] = ()) -> list[Path]:
    """The files that `write_pairs` would write. It refuses what that would, and so can come before long work."""
    if output.exists() and not output.is_file():
        raise DragomanError(f"-o {output} is not a file; name one, such as pairs.tsv, or a prefix for aligned files")
    suffix, compression = suffixes(output)
    if (suffix not in WRITERS or suffix == ".tmx") and request.source_lang == request.target_lang:
        raise DragomanError(f"-o {output}: with one language on both sides, write .tsv or .jsonl")
    plain = output.with_suffix("") if compression else output
    paths = [output] if suffix in WRITERS else _aligned_paths(plain, compression, request)
    for path in paths:
        check_output(path, inputs)
    return paths


def suffixes(output: Path) -> tuple[str, str]:
    """That of the format, and that of the compression if there is one."""
    if output.suffix.lower() in COMPRESSIONS:
        return output.with_suffix("").suffix.lower(), output.suffix
    return output.suffix.lower(), ""


def sides_named(request: Request) -> Pair:
    return Pair(*request.languages if len(set(request.languages)) == 2 else Pair._fields)


def _aligned_paths(prefix: Path, compression: str, request: Request) -> list[Path]:
    if prefix.suffix.lower() in (*formats.BY_SUFFIX, *formats.NOT_READ, ".zip", ".tar", ".tgz", ".xml", ".sgm"):
        raise DragomanError(f"{prefix.suffix} is not written; give -o one of {', '.join(WRITERS)}, or a bare prefix")
    if prefix.suffix[1:] in request.languages:
        prefix = prefix.with_suffix("")
    return [Path(f"{prefix}.{code}{compression}") for code in request.languages]


@contextmanager
def _open(path: Path, compression: str) -> Iterator[IO[bytes]]:
    with atomic_write(path) as stream:
        if compression:
            with io.BufferedWriter(COMPRESSIONS[compression.lower()][1](stream, "wb")) as compressed:
                yield compressed
        else:
            yield stream


def _row(unit: TranslationUnit, columns: Columns) -> tuple[str, ...]:
    if not columns:
        return unit[:2]
    values = {name: value for name, value, _, _ in unit.properties}
    return unit.source, unit.target, *(values.get(column, "") for column in columns)


def _fit_for_xml(units: Units, request: Request) -> Iterator[TranslationUnit]:
    count = 0
    for unit in units:
        (source, in_source), (target, in_target) = map(safe_xml.without_controls, unit[:2])
        count += in_source + in_target
        yield unit._replace(source=source, target=target) if in_source + in_target else unit
    if count:
        request.tell(safe_xml.describe_mending("the output", count))


def _reads_back(rows: list[tuple[str, ...]], request: Request) -> bool:
    entry = Entry.in_memory("".join(map(tsv_line, rows)).encode(), Path("trial.tsv"))
    try:
        return list(pairs_of([Corpus("", [(entry,)], Request(*request.languages, encoding="utf-8"))])) == rows
    except DragomanError:
        return False
