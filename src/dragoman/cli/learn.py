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
    approve_all: Annotated[
        bool, typer.Option("--approve-all", help="Learn the drafts too that nobody has changed or marked as approved.")
    ] = False,
    columns: Columns = None,
    encoding: Encoding = None,
) -> None:
    """Add corrected translations to a memory. Translate with that --memory, and they are used, with no training."""
    from dragoman.corpus.locating import files_of, locate
    from dragoman.corpus.request import UNAPPROVED, Request, parse_columns
    from dragoman.corpus.store import Store, check_store_name, read_corrections

    request = Request(
        source_lang, target_lang, "train", parse_columns(columns), encoding, notify, with_drafts=approve_all
    )
    located = locate(corrected, request)
    check_store_name(memory, request.languages)
    check_output(memory, files_of(located))
    corrections = read_corrections(located, request)
    if approve_all:
        corrections = [unit._replace(author="person") for unit in corrections]
    learnt = Store(memory, request.languages, notify).add(corrections)
    replacing = f", of which {learnt.replacing:,} in place of an earlier translation" * bool(learnt.replacing)
    known = f"; it had the other {learnt.known:,} already" * bool(learnt.known)
    notify(f"added {learnt.added:,} to {memory}{replacing}{known}")
    if held := learnt.held_back:
        notify(
            f"skipped {len(held):,}, as in {held[0].place}: the memory has another correction, and this older sheet "
            "does not say whether a person wrote the row; --approve-all learns them"
        )
    for reason, count in request.dropped.items():
        notify(f"skipped {count:,}: {reason}" + "; --approve-all learns those too" * (reason == UNAPPROVED))
