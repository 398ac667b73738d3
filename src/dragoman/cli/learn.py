"""`dragoman learn`: corrections into a memory, for the next translation to use."""

from pathlib import Path
from typing import Annotated

import typer

from dragoman.cli.inspect import notify
from dragoman.cli.options import Columns, Encoding, SourceLanguage, TargetLanguage
from dragoman.files import check_output


def command(
    corrected: Annotated[
        list[str], typer.Argument(metavar="CORRECTED...", help="A corrected review sheet, XLIFF, PO or any corpus.")
    ],
    source_lang: SourceLanguage,
    target_lang: TargetLanguage,
    memory: Annotated[
        Path, typer.Option(metavar="FILE", help="The memory to add to, such as memory.tmx. A missing one is made.")
    ],
    columns: Columns = None,
    encoding: Encoding = None,
) -> None:
    """Add corrected translations to a memory. Translate with that --memory, and they are used, with no training."""
    from dragoman.corpus.locating import files_of, locate
    from dragoman.corpus.request import Request, parse_columns
    from dragoman.corpus.store import Store, check_store_name, read_corrections

    request = Request(source_lang, target_lang, "train", parse_columns(columns), encoding, notify)
    located = locate(corrected, request)
    check_store_name(memory, request.languages)
    check_output(memory, files_of(located))
    corrections = read_corrections(located, request)
    added = Store(memory, request.languages, notify).add(corrections)
    known = f"; it had the other {len(corrections) - added:,} already" if added < len(corrections) else ""
    notify(f"added {added:,} to {memory}{known}")
    for reason, count in request.dropped.items():
        notify(f"skipped {count:,}: {reason}")
