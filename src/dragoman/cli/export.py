"""`dragoman export`."""

import sys
from pathlib import Path
from typing import Annotated, Literal

from typer import Option

from dragoman.cli import options
from dragoman.files import check_output


def command(
    model: Annotated[
        str,
        Option(
            "--model", "-m", metavar="MODEL", help="A folder, firefox:de-en, a starter such as en-fr, or hf:OWNER/NAME."
        ),
    ],
    kind: Annotated[
        Literal["ct2", "argos", "hf", "firefox", "web"],
        Option(
            "--format",
            help="CTranslate2; Argos and LibreTranslate; transformers; Bergamot; a page that works offline.",
        ),
    ],
    output: Annotated[Path, Option("--output", "-o", metavar="PATH", help="A new folder, or a FILE.argosmodel.")],
    source: options.From = None,
    target: options.To = None,
) -> None:
    """Write a model out for other programs, or as a web page."""
    from dragoman.api.finding import open_model
    from dragoman.interop.export import export

    bundle = open_model(model)
    if kind != "hf" or source or target:  # A model in its own layout keeps all its directions.
        bundle = bundle.for_pair(source, target)
    check_output(sys.stdout, bundle.files())
    options.show_licences([bundle])
    export(bundle, kind, output.expanduser())
    print(output)
