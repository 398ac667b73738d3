"""`dragoman report`."""

import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from dragoman.cli import options
from dragoman.files import check_output
from dragoman.installation import require


def command(
    model: Annotated[str, Argument(metavar="MODEL", help="A folder, or a name such as en-fr.")],
    output: Annotated[
        Path | None, Option("--output", "-o", metavar="FILE", help="By default, in the model's folder.")
    ] = None,
    source: options.From = None,
    target: options.To = None,
    device: options.Device = "auto",
    threads: options.Threads = None,
) -> None:
    """Write an HTML page on how a model learnt and where it fails."""
    require("the report", "torch", "plotly", "jinja2")
    from dragoman.api.finding import is_own, open_model, to_stderr
    from dragoman.bundle import read_metrics
    from dragoman.report import report_path, write_report
    from dragoman.report.validation import validate
    from dragoman.report.verdict import as_lines, judge

    bundle = open_model(model).for_pair(source, target)
    output = output or (report_path(bundle) if is_own(model) else Path("report.html"))
    for written in (sys.stdout, output):
        check_output(written, bundle.files())
    options.show_licences([bundle])
    validation = validate(bundle, device, threads)
    verdict = judge(validation, read_metrics(bundle.folder))
    write_report(validation, verdict, output, device)
    if validation.examples:
        to_stderr("\n".join(as_lines(verdict)))
    print(output)
