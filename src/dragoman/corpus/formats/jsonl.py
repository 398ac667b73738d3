"""JSON Lines, flat or as `{"translation": {…}}`, and the same records in one JSON array."""

import json
import re
from collections.abc import Iterator
from typing import Any

from dragoman.corpus import records
from dragoman.corpus.entry import Entry
from dragoman.corpus.lines import blocks, lines, opening
from dragoman.corpus.request import Request
from dragoman.corpus.translation_unit import (
    BY_LINE,
    BY_RECORD,
    CONTEXT_NAMES,
    PairDetails,
    Property,
    Reading,
    check_store_version,
)
from dragoman.errors import DragomanError

STORE_KEY = "dragoman_memory"  # The first line of a file that `learn` made holds only this, with the version.

_ONE_DOCUMENT = re.compile(r"\s*(\[\s*[{\[\]]|\{\s*\n)")
_SURROGATE = re.compile("[\ud800-\udfff]")


def read(entry: Entry, request: Request) -> Iterator[Reading]:
    plain = BY_RECORD if is_one_document(entry, request) else BY_LINE
    numbered = _in_document(entry, request) if plain is BY_RECORD else _on_lines(entry, request)
    flat = ((_flatten(found[1], entry), found) for found in numbered)
    cure = "check --from and --to, or give --columns KEY,KEY"
    for source, target, (number, record) in records.sides(flat, entry.name, request, cure):
        details = _details(record, plain) if request.detailed and isinstance(record, dict) else plain
        yield _text(source, entry), _text(target, entry), number, details


def is_one_document(entry: Entry, request: Request) -> bool:
    return bool(_ONE_DOCUMENT.match(opening(entry, request)))


def _in_document(entry: Entry, request: Request) -> Iterator[tuple[int, Any]]:
    document = _parse("".join(blocks(entry, request)), entry, 1)
    return enumerate(document if isinstance(document, list) else [document], 1)


def _on_lines(entry: Entry, request: Request) -> Iterator[tuple[int, Any]]:
    for number, line in enumerate(lines(entry, request), 1):
        if line.strip():
            record = _parse(line, entry, number)
            if isinstance(record, dict) and STORE_KEY in record:
                check_store_version(record[STORE_KEY], entry.name)
            else:
                yield number, record


def _details(record: dict[str, Any], plain: PairDetails) -> PairDetails:
    def texts(of: Any) -> dict[str, str]:
        items = of.items() if isinstance(of, dict) else ()
        return {key: text for key, text in items if isinstance(text, str) and not _SURROGATE.search(key + text)}

    own = texts(record)
    context = next((own[key] for key in CONTEXT_NAMES if key in own), "")
    properties = tuple(Property(*item) for item in texts(record.get("properties")).items())
    return plain._replace(context=context, date=own.get("date", ""), properties=properties)


def _parse(text: str, entry: Entry, first_line: int) -> Any:
    try:
        return json.loads(text, parse_int=str, parse_float=str)  # numbers stay as they were written
    except json.JSONDecodeError as error:
        raise DragomanError(
            f"{entry.name}, line {first_line + error.lineno - 1}: not valid JSON ({error.msg}, column {error.colno}); "
            "write one object on each line, with no comments or commas between them"
        ) from None
    except RecursionError:
        raise DragomanError(f"{entry.name}, line {first_line}: JSON nested too deep; flatten it") from None


def _flatten(record: Any, entry: Entry) -> dict[str, Any]:
    if isinstance(record, list) and len(record) == 2:
        return {"source": record[0], "target": record[1]}
    if not isinstance(record, dict):
        raise DragomanError(f'{entry.name}: {ascii(record)[:40]} is no record; write {{"source": ..., "target": ...}}')
    return record["translation"] if isinstance(record.get("translation"), dict) else record


def _text(value: Any, entry: Entry) -> str:
    if value is None or value != value:  # pandas writes a missing text as NaN
        return ""
    if not isinstance(value, str):
        raise DragomanError(f"{entry.name}: {ascii(value)[:40]} is not text; choose other keys with --columns")
    if not value.isascii() and _SURROGATE.search(value):
        raise DragomanError(f"{entry.name}: {ascii(value)[:60]} holds half of a \\u escape pair; mend or remove it")
    return value
