"""`dragoman pick`."""

import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from dragoman.cli import options
from dragoman.files import check_output


def command(
    text: Annotated[Path, Argument(metavar="TEXT_FILE", help="Plain text in the source language.")],
    model: Annotated[str, Option("--model", "-m", metavar="MODEL", help="The model that is to learn.")],
    count: Annotated[int, Option("-n", metavar="N", help="How many sentences.")] = 500,
    output: Annotated[
        Path | None, Option("--output", "-o", metavar="FILE", help="A table to fill in: .xlsx, .csv or .tsv.")
    ] = None,
    source: options.From = None,
    target: options.To = None,
    encoding: options.Encoding = None,
    device: options.Device = "auto",
    threads: options.Threads = None,
) -> None:
    """Choose the sentences whose translation would teach a model most."""
    from dragoman.api.finding import find_route, to_stderr
    from dragoman.api.picking import pick_by_route, write_table
    from dragoman.picking import count_words

    route = find_route([model], source, target)
    options.show_route(route)
    check_output(sys.stdout, [text, *route[0].files()])
    picked = pick_by_route(route, text, count, output, encoding, to_stderr, device, threads)
    languages = route[0].source, route[0].target
    if not output:
        write_table(sys.stdout.buffer, ".tsv", picked, languages)
    words = sum(count_words(sentence) for sentence, _ in picked)
    to_stderr(
        f"Picked {'all ' * (len(picked) < count)}{len(picked):,} new sentences, {words:,} words, the best first.\n"
        f"Write each translation in the empty column, {languages[1]}, or copy the draft there and correct it. "
        "The filled table is a corpus; its drafts and its unfilled rows are never trained on."
    )
