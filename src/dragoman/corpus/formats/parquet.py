"""Parquet, with a column for each side or with Hugging Face's `translation` struct."""

from collections.abc import Iterator
from itertools import count, repeat

import pyarrow as pa
import pyarrow.parquet as pq

from dragoman.corpus import labels
from dragoman.corpus.entry import Entry
from dragoman.corpus.request import Request, UnsuitableError
from dragoman.corpus.translation_unit import BY_ROW, Reading
from dragoman.errors import DragomanError

_BATCH_ROWS = 8192


def read(entry: Entry, request: Request) -> Iterator[Reading]:
    rows = count(1)
    with entry.open() as stream:
        try:
            file = pq.ParquetFile(stream, pre_buffer=False, buffer_size=1 << 20)
            groups = map(file.metadata.row_group, range(file.num_row_groups))
            entry.check_expansion(sum(group.total_byte_size for group in groups))
            columns = _columns(file.schema_arrow, entry, request)
            for batch in file.iter_batches(_BATCH_ROWS, columns=columns, use_threads=False):
                flat = pa.Table.from_batches([batch]).flatten()
                sources, targets = (flat[column].cast(pa.large_string()).fill_null("") for column in columns)
                yield from zip(sources.to_pylist(), targets.to_pylist(), rows, repeat(BY_ROW), strict=False)
        except pa.ArrowNotImplementedError:
            raise UnsuitableError(f"{entry.name}: its columns do not hold text; choose two with --columns") from None
        except (pa.ArrowException, UnicodeError):
            raise DragomanError(f"{entry.name} is empty, damaged or not Parquet; copy or export it again") from None


def _columns(schema: pa.Schema, entry: Entry, request: Request) -> list[str]:
    nested = "translation" in schema.names and pa.types.is_struct(schema.field("translation").type)
    names = [field.name for field in schema.field("translation").type] if nested else schema.names
    if not (found := labels.pick(names, request, entry.name)):
        raise labels.not_found(names, request, entry.name, "check --from and --to, or choose with --columns")
    return [f"translation.{names[at]}" if nested else names[at] for at in found]
