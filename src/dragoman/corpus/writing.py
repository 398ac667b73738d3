"""Pairs into files that read back as the same pairs: tables, JSON Lines, TMX or aligned files, compressed or not."""

import csv
import io
import json
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from itertools import chain, islice
from pathlib import Path, PurePosixPath
from typing import IO
from xml.sax.saxutils import escape, quoteattr

from dragoman import safe_xml
from dragoman.corpus import formats, formulas, table
from dragoman.corpus.entry import COMPRESSIONS, Entry
from dragoman.corpus.locating import Corpus
from dragoman.corpus.pair import Pair
from dragoman.corpus.reading import pairs_of
from dragoman.corpus.request import Request
from dragoman.errors import DragomanError
from dragoman.files import atomic_write, check_output

Writer = Callable[[Iterable[Pair], Request, IO[bytes]], None]


def json_lines(pairs: Iterable[Pair], request: Request) -> Iterator[str]:
    return (json.dumps(pair._asdict(), ensure_ascii=False) + "\n" for pair in pairs)


def tsv_lines(pairs: Iterable[Pair], request: Request) -> Iterator[str]:
    """With no header, as other tools expect, unless the first rows would be taken for something else without one."""
    pairs = iter(pairs)
    first = list(islice(pairs, table.SAMPLE_ROWS))
    if not _reads_back(first, request):
        yield _tsv_line(_header(request))
    yield from map(_tsv_line, chain(first, pairs))


def csv_lines(pairs: Iterable[Pair], request: Request) -> Iterator[str]:
    """Every cell is quoted, so that a spreadsheet that splits on semicolons finds no formula after one."""
    line = io.StringIO()
    writer = csv.writer(line, quoting=csv.QUOTE_ALL)
    yield "\ufeff"  # Without it, Excel reads the file in the system's own encoding.
    for row in chain([_header(request)], pairs):
        line.truncate(line.seek(0))
        writer.writerow(map(formulas.escape, row))
        yield line.getvalue()


def tmx_lines(pairs: Iterable[Pair], request: Request) -> Iterator[str]:
    source_lang, target_lang = (quoteattr(code.replace("_", "-")) for code in request.languages)
    yield '<?xml version="1.0" encoding="UTF-8"?>\n<tmx version="1.4">\n'
    yield '<header creationtool="Dragoman" creationtoolversion="1" segtype="sentence" o-tmf="none" adminlang="en"'
    yield f' srclang={source_lang} datatype="plaintext"/>\n<body>\n'
    for source, target in _fit_for_xml(pairs, request):
        yield f"<tu><tuv xml:lang={source_lang}><seg>{escape(source)}</seg></tuv>"
        yield f"<tuv xml:lang={target_lang}><seg>{escape(target)}</seg></tuv></tu>\n"
    yield "</body>\n</tmx>\n"


def _write_workbook(pairs: Iterable[Pair], request: Request, stream: IO[bytes]) -> None:
    from dragoman.corpus.formats import workbook

    workbook.write(_header(request), _fit_for_xml(pairs, request), request, stream)


def _as_text(lines: Callable[[Iterable[Pair], Request], Iterator[str]]) -> Writer:
    return lambda pairs, request, stream: stream.writelines(line.encode() for line in lines(pairs, request))


WRITERS: dict[str, Writer] = {
    ".tsv": _as_text(tsv_lines),
    ".txt": _as_text(tsv_lines),
    ".csv": _as_text(csv_lines),
    ".xlsx": _write_workbook,
    ".jsonl": _as_text(json_lines),
    ".tmx": _as_text(tmx_lines),
}


def write_pairs(pairs: Iterable[Pair], output: Path, request: Request, inputs: Collection[Path] = ()) -> list[Path]:
    """Writes the format that the suffix names, or else aligned files with `output` as their prefix."""
    if output.exists() and not output.is_file():
        raise DragomanError(f"-o {output} is not a file; name one, such as pairs.tsv, or a prefix for aligned files")
    compression = output.suffix if output.suffix.lower() in COMPRESSIONS else ""
    plain = output.with_suffix("") if compression else output
    writer = WRITERS.get(plain.suffix.lower())
    if (writer is None or plain.suffix.lower() == ".tmx") and request.source_lang == request.target_lang:
        raise DragomanError(f"-o {output}: with one language on both sides, write .tsv or .jsonl")
    paths = [output] if writer else _aligned_paths(plain, compression, request)
    for path in paths:
        check_output(path, inputs)
    with ExitStack() as stack:
        streams = [stack.enter_context(_open(path, compression)) for path in paths]
        if writer:
            writer(pairs, request, streams[0])
        else:
            for pair in pairs:
                for stream, side in zip(streams, pair, strict=True):
                    stream.write(f"{side}\n".encode())
        for stream in streams:  # a full disk should show before either of two files has taken its place
            stream.flush()
    return paths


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


def _header(request: Request) -> Pair:
    return Pair(*request.languages if len(set(request.languages)) == 2 else Pair._fields)


def _fit_for_xml(pairs: Iterable[Pair], request: Request) -> Iterator[Pair]:
    count = 0
    for pair in pairs:
        (source, in_source), (target, in_target) = map(safe_xml.without_controls, pair)
        count += in_source + in_target
        yield Pair(source, target)
    if count:
        request.tell(safe_xml.describe_mending("the output", count))


def _tsv_line(pair: Pair) -> str:
    return f"{formulas.escape(pair.source)}\t{formulas.escape(pair.target)}\n"


def _reads_back(pairs: list[Pair], request: Request) -> bool:
    content = "".join(map(_tsv_line, pairs)).encode()
    entry = Entry("", PurePosixPath("trial.tsv"), Path(), len(content), lambda: io.BytesIO(content))
    try:
        return list(pairs_of([Corpus("", [(entry,)], Request(*request.languages, encoding="utf-8"))])) == pairs
    except DragomanError:
        return False
