"""`dragoman translate` on a folder, or into several languages."""

import sys
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

import typer

from dragoman.api.projects import LazyModels, run_project
from dragoman.cli import options
from dragoman.cli.progress import progress_bar, warn
from dragoman.projects.layout import ProjectLayout
from dragoman.projects.run import ProjectTask

OUT_OF_DATE, FAILED = 1, 2


def translate_project(
    layout: ProjectLayout,
    names: Sequence[str],
    languages: tuple[str | None, str | None],
    task: ProjectTask,
    beam: int | None,
    quality: options.Quality,
    **loading: Any,
) -> None:
    (source_lang, target_langs), check = languages, task.check
    announce = partial(options.announce, formality=loading["formality"], context=loading["context"])
    models = LazyModels(names, source_lang, loading, beam, check, warn, quality, announce)
    with progress_bar(Path(layout.source).name, sys.stderr.isatty()) as progress:
        summary = run_project(layout, target_langs, models, task, progress)
    for reason in dict.fromkeys(summary.failed.values()):
        print("dragoman:", *reason.splitlines(), file=sys.stderr)
    strings = f"{summary.strings:,} string{'s' * (summary.strings != 1)} {'to translate' if check else 'translated'}"
    print(f"{summary}; {strings}", file=sys.stderr)
    if summary.failed or (check and summary.outdated):
        raise typer.Exit(FAILED if summary.failed else OUT_OF_DATE)
