"""`dragoman export`."""

from pathlib import Path
from typing import Annotated, Literal

from typer import Option

from dragoman.cli import options


def command(
    model: Annotated[str, Option("--model", "-m", metavar="MODEL", help="A folder, en-fr, en-de or hf:OWNER/NAME.")],
    kind: Annotated[Literal["ct2", "argos"], Option("--format", help="CTranslate2, or Argos and LibreTranslate.")],
    output: Annotated[Path, Option("--output", "-o", metavar="PATH", help="A new folder, or a FILE.argosmodel.")],
) -> None:
    """Write a model out for other programs."""
    from dragoman.api.finding import open_model
    from dragoman.interop.export import export

    options.show_licences(model)
    export(open_model(model), kind, output.expanduser())
    print(output)
