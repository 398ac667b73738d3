"""From records that label their own texts (JSON objects, TMX units, Parquet rows) to pairs."""

from collections.abc import Iterable, Iterator, Mapping
from typing import TypeVar

from dragoman.corpus import labels
from dragoman.corpus.request import Request

Value = TypeVar("Value")
Origin = TypeVar("Origin")


def sides(
    records: Iterable[tuple[Mapping[str, Value], Origin]], name: str, request: Request, cure: str
) -> Iterator[tuple[Value, Value, Origin]]:
    """The source and the target of each record, and its origin. In a multilingual file, some lack a side."""
    chosen: dict[tuple[str, ...], tuple[str, str] | None] = {}
    lacking = 0
    for record, origin in records:
        keys = tuple(record)
        if keys not in chosen:
            found = labels.pick(keys, request, name)
            chosen[keys] = found and (keys[found[0]], keys[found[1]])
        if both := chosen[keys]:
            yield record[both[0]], record[both[1]], origin
        else:
            lacking += 1
    if chosen and not any(chosen.values()):
        raise labels.not_found(list(dict.fromkeys(key for keys in chosen for key in keys)), request, name, cure)
    if lacking:
        request.dropped["missing one of the two languages"] += lacking
