"""Options that several commands share."""

import sys
from typing import Annotated

import typer

Corpora = Annotated[
    list[str],
    typer.Argument(
        metavar="CORPUS...", help="A file, an archive, a folder, a prefix such as data/train, or a name: tatoeba:en-fr."
    ),
]
SourceLanguage = Annotated[str, typer.Option("--from", metavar="CODE", help="The source language, such as en.")]
TargetLanguage = Annotated[str, typer.Option("--to", metavar="CODE", help="The target language, such as fr.")]
Columns = Annotated[str | None, typer.Option(metavar="N,M", help="A table's source and target columns, such as 2,1.")]
Encoding = Annotated[str | None, typer.Option(metavar="NAME", help="The files' encoding, where detection errs.")]
AsJson = Annotated[bool, typer.Option("--json", help="Print JSON.")]
Models = Annotated[
    list[str],
    typer.Option(
        "--model", "-m", metavar="MODEL", help="A folder, en-fr, en-de or hf:OWNER/NAME. Several make an ensemble."
    ),
]
Beam = Annotated[int | None, typer.Option(metavar="N", help="Beam width; 1 is greedy. The model's own by default.")]
Device = Annotated[str, typer.Option(metavar="NAME", help="auto, cpu, cuda, cuda:N or mps.")]
Threads = Annotated[int | None, typer.Option(metavar="N", help="CPU threads. All cores by default.")]
Engine = Annotated[str | None, typer.Option(metavar="torch|ct2", help="By default ct2, wherever it can run the model.")]


def show_licences(*models: str | None) -> None:
    """Of the models that were imported from elsewhere."""
    from dragoman.api.finding import imported_credit

    for credit in filter(None, map(imported_credit, filter(None, models))):
        print(f"Using {credit}.", file=sys.stderr)
