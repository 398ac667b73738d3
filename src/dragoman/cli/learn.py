"""`dragoman learn`: corrections into a memory, for the next translation to use."""

from pathlib import Path
from typing import Annotated

import typer

from dragoman.cli.inspect import notify
from dragoman.cli.options import Columns, Encoding, SourceLanguage, TargetLanguage
from dragoman.errors import DragomanError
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
    from dragoman.corpus.reading import units_of
    from dragoman.corpus.request import Request, parse_columns
    from dragoman.corpus.store import Store, check_store_name
    from dragoman.corpus.translation_unit import TranslationUnit

    request = Request(source_lang, target_lang, "train", parse_columns(columns), encoding, notify)
    located = locate(corrected, request)
    check_store_name(memory, request.languages)
    check_output(memory, files_of(located))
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
        raise DragomanError(f"{' and '.join(corrected)}: no sentence has a translation; fill them in first")
    added = Store(memory, request.languages, notify).add(latest.values())
    known = f"; it had the other {len(latest) - added:,} already" if added < len(latest) else ""
    notify(f"added {added:,} to {memory}{known}")
    for reason, count in request.dropped.items():
        notify(f"skipped {count:,}: {reason}")
