"""`dragoman report`."""

import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from dragoman.cli import options
from dragoman.files import check_output


def command(
    model: Annotated[str, Argument(metavar="MODEL", help="A folder, or a name such as en-fr.")],
    output: Annotated[Path | None, Option("--output", "-o", metavar="FILE", help="By default, in its folder.")] = None,
    source: options.From = None,
    target: options.To = None,
    device: options.Device = "auto",
    threads: options.Threads = None,
) -> None:
    """Write an HTML page on how a model learnt and where it fails."""
    from dragoman.api.finding import is_own, open_model
    from dragoman.report import write_report

    bundle = open_model(model).for_pair(source, target)
    check_output(sys.stdout, bundle.files())
    options.show_licences([bundle])
    print(write_report(bundle, output or (None if is_own(model) else Path("report.html")), device, threads))
