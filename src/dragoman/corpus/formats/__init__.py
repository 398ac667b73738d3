"""The formats of corpora, one module each. A module is imported only when a file needs it."""

import importlib
import re
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from dragoman.corpus.entry import Entry
from dragoman.corpus.lines import lines_or_gaps, opening
from dragoman.corpus.request import Request, UnsuitableError
from dragoman.corpus.translation_unit import Reading
from dragoman.installation import require

Reader = Callable[[Entry, Request], Iterator[Reading]]
SideReader = Callable[[Entry, Request], Iterator[str | None]]


class Format(NamedTuple):
    suffixes: tuple[str, ...]
    signature: str | None = None  # how such a file starts, for when its name does not tell


# Files that hold both languages. Each module has `read(entry, request)`, a `Reader`.
FORMATS = {
    "delimited": Format((".tsv", ".csv", ".tab")),
    "anki": Format((), r"#(separator|html):"),
    "workbook": Format((".xlsx", ".xlsm")),
    "jsonl": Format((".jsonl", ".ndjson", ".json"), r'\s*(\[\s*)?\{\s*"[^"\t\n]*"\s*:[^\t\n]*(\n|$)'),
    "parquet": Format((".parquet",)),
    "tmx": Format((".tmx",), r"\s*(<[?!][^>]*>\s*)*<tmx\b"),
    "xliff": Format((".xliff", ".xlf", ".sdlxliff", ".mqxliff", ".mxliff"), r"\s*(<[?!][^>]*>\s*)*<xliff\b"),
    "tbx": Format((".tbx",), r"\s*(<[?!][^>]*>\s*)*<(martif|tbx)\b"),
    "po": Format((".po",)),
}
# One of two aligned files that is more than plain lines, by its name. Each module has a `SideReader` called `read`.
SIDE_FORMATS = {
    "segments": r".*\.(sgml?|xml)",
    "talks": r".*\.tags\..*",
}
BY_SUFFIX = {suffix: name for name, format_ in FORMATS.items() for suffix in format_.suffixes}
NOT_READ = (".xls", ".ods", ".numbers", ".apkg", ".doc", ".docx", ".pdf", ".srt", ".vtt", ".7z", ".rar", ".zst")


def reader(entry: Entry, request: Request) -> Reader:
    return _load(name_of(entry, request))


def name_of(entry: Entry, request: Request) -> str:
    """The suffix decides, except that a file of any other name, or a table, may prove to be something else."""
    name = BY_SUFFIX.get(entry.suffix, "delimited")
    if entry.suffix in NOT_READ:
        raise UnsuitableError(f"{entry.name}: {entry.suffix} files are not read; give the pairs as .tsv, .csv or .xlsx")
    if name == "delimited":
        text = opening(entry, request)
        name = next((key for key, form in FORMATS.items() if form.signature and re.match(form.signature, text)), name)
    return name


def side_reader(entry: Entry) -> SideReader:
    for name, pattern in SIDE_FORMATS.items():
        if re.fullmatch(pattern, entry.plain_path.name, re.IGNORECASE):
            return _load(name)
    return lines_or_gaps


def _load(name: str) -> Any:
    if name == "parquet":
        require("reading Parquet", "pyarrow")
    return importlib.import_module(f"{__name__}.{name}").read
