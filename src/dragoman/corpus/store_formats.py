"""How a store starts, and where a correction goes in it, for each format. What it held stays as it was written."""

import json
import re
from collections.abc import Sequence
from pathlib import Path

from dragoman import safe_xml
from dragoman.content.issues import Problem
from dragoman.corpus import formats, formulas, table
from dragoman.corpus.entry import Entry
from dragoman.corpus.formats import delimited, jsonl, tmx
from dragoman.corpus.lines import encoding_of
from dragoman.corpus.request import Request
from dragoman.corpus.translation_unit import STORE_VERSION, TranslationUnit
from dragoman.corpus.writing import csv_line, sides_named, tsv_line
from dragoman.errors import DragomanError

Units = Sequence[TranslationUnit]

# A line; or, in TMX, a unit or what stands before the next
_RECORD = {
    False: re.compile(r"[^\n]*\n|[^\n]+"),
    True: re.compile(r"(?s)<tu[\s>].*?</tu>(?:\r?\n)?|(?:[^<]++|<(?!tu[\s>]))++"),
}
UNFIT_STORE = Problem(
    "unfit-store",
    "{0} {1}",
    terminal_cure="keep corrections in a new file, such as corrections.tmx, and give that as the first --memory",
    page_cure="whoever runs the server can keep corrections in a new file, such as corrections.tmx",
)


def is_own_store(content: bytes) -> bool:
    """Whether `learn` made the file that opens so."""
    return any(mark.encode() in content[:500] for mark in (f'o-tmf="{tmx.STORE_FORMAT}', f'"{jsonl.STORE_KEY}"'))


def empty_store(path: Path, request: Request) -> str:
    header, suffix = (*sides_named(request), "context", "date"), path.suffix.lower()
    if suffix == ".tmx":
        return tmx.opening(request, f"{tmx.STORE_FORMAT}{STORE_VERSION}") + tmx.CLOSING
    if suffix == ".csv":
        return "\ufeff" + csv_line(header)
    if suffix in (".tsv", ".tab", ".txt"):
        return tsv_line(header)
    return json.dumps({jsonl.STORE_KEY: STORE_VERSION}) + "\n"


def with_added(content: bytes, new: Units, name: str, request: Request) -> bytes:
    entry, quiet = Entry.in_memory(content, Path(name)), Request(*request.languages)
    kind = formats.name_of(entry, quiet)
    if kind == "tmx":
        return _in_tmx(content, new, name, request)
    if kind not in ("jsonl", "delimited") or jsonl.is_one_document(entry, quiet):
        raise refusal(name, "is not TMX, a table or JSON Lines, and only those can be added to")
    codec = encoding_of(entry, quiet)
    text = content.decode(codec)
    text = _in_json_lines(text, new, request) if kind == "jsonl" else _in_table(text, new, entry, request)
    try:
        return text.encode(codec)
    except UnicodeEncodeError as error:
        letter = error.object[error.start]
        raise DragomanError(f"{name} is in {codec}, which has no {letter!r}; save it as UTF-8") from None


def without(content: bytes, unwanted: Units, name: str, request: Request) -> bytes:
    """The store without those of its units, each of which must have its lines to itself."""
    entry, quiet = Entry.in_memory(content, Path(name)), Request(*request.languages)
    is_tmx, numbers = formats.name_of(entry, quiet) == "tmx", {unit.place.line for unit in unwanted}
    codec = _codec_of_tmx(content).replace("ascii", "latin-1") if is_tmx else encoding_of(entry, quiet)
    kept, line = [], 1
    for record in _RECORD[is_tmx].findall(content.decode(codec)):
        is_unwanted = line in numbers and (not is_tmx or record.lstrip().startswith("<tu"))
        if is_unwanted and record.count("</tuv>") > 2:
            raise DragomanError(f"{name}, line {line}: this unit has other languages too; remove it in an editor")
        if not is_unwanted:
            kept.append(record)
        elif record.startswith("\ufeff"):
            kept.append("\ufeff")
        line += record.count("\n")
    return "".join(kept).encode(codec)


def _codec_of_tmx(content: bytes) -> str:
    if safe_xml.is_utf16(content):
        return "utf-16-le" if content.startswith((b"\xff\xfe", b"<")) else "utf-16-be"
    return "ascii" if re.search(rb"(?i)encoding=.(?!utf-8)", content[:100]) else "utf-8"


def _in_tmx(content: bytes, new: Units, name: str, request: Request) -> bytes:
    codec = _codec_of_tmx(content)
    for empty in ("<body/>", "<body />"):
        content = content.replace(empty.encode(codec), "<body></body>".encode(codec))
    before, closing, after = content.rpartition("</body>".encode(codec))
    if not closing:
        raise refusal(name, "has no </body> to add before")
    added = "".join(tmx.spell(unit, request) for unit in new)
    return before + added.encode(codec, "xmlcharrefreplace") + closing + after


def _in_json_lines(text: str, new: Units, request: Request) -> str:
    keys = *sides_named(request), "context", "date"
    records = ({key: value for key, value in zip(keys, unit, strict=False) if value} for unit in new)
    return text.removesuffix("\n") + "\n" + "".join(json.dumps(one, ensure_ascii=False) + "\n" for one in records)


def _in_table(text: str, new: Units, entry: Entry, request: Request) -> str:
    """At the top, since a table may have no dates, and then the first of two rows wins."""
    quiet = Request(*request.languages)
    rows, separator, quoted = delimited.cells(entry, quiet)
    layout = table.find_layout(table.take_sample(rows), entry.name, quiet)
    if layout.context is None and any(unit.context for unit in new):
        request.tell(f"{entry.name} has no column named context, so the corrections' contexts are not kept")
    mark = "\ufeff" * text.startswith("\ufeff")
    lines = re.findall("[^\n]+\n?|\n", text.removeprefix(mark))
    added = ""
    for unit in new:
        cells = dict(zip((layout.source, layout.target, layout.context, layout.date), unit[:4], strict=True))
        row = [cells.get(column, "") for column in range(layout.width)]
        added += _row(row, separator, quoted)
        added += "\r\n" if lines[0].endswith("\r\n") else "\n"
    above = "".join(line.removesuffix("\n") + "\n" for line in lines[: layout.start])
    return mark + above + added + "".join(lines[layout.start :])


def _row(cells: Sequence[str], separator: str, quoted: bool) -> str:
    if separator != "\t":
        return csv_line(cells, separator).rstrip()
    # Excel's "Unicode text" is known by having quotes only where it needs them.
    return "\t".join(csv_line([cell]).rstrip() if quoted and '"' in cell else formulas.escape(cell) for cell in cells)


def refusal(name: str, cause: str) -> DragomanError:
    return UNFIT_STORE.error(name, cause)
