"""`dragoman translate`."""

import os
import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from dragoman.cli import options
from dragoman.errors import DragomanError

PER_LINE_FLAGS = "--json, --n-best, --explain, --check-with and --round-trip"


def command(
    texts: Annotated[
        list[str] | None,
        Argument(
            metavar="[TEXT]...", help="With none, standard input is read. Put -- before a text that starts with a dash."
        ),
    ] = None,
    models: options.Models = None,
    source_lang: options.From = None,
    target_lang: Annotated[
        str | None, Option("--to", metavar="CODE", help="The target language, such as de; with {lang} in -o, fr,de.")
    ] = None,
    source: Annotated[
        Path | None, Option("--input", "-i", metavar="FILE", help="A text file, a document or a folder.")
    ] = None,
    output: Annotated[
        Path | None,
        Option("--output", "-o", metavar="FILE", help="Where to write. {lang} stands for each target language."),
    ] = None,
    check: Annotated[bool, Option("--check", help="Write nothing, and fail if a translation is out of date.")] = False,
    redo: Annotated[bool, Option("--redo", help="In a project, translate all the machine's strings again.")] = False,
    accept: Annotated[bool, Option("--accept", help="In a project, accept a person's outdated translations.")] = False,
    format_name: Annotated[
        str | None,
        Option(
            "--format", metavar="NAME", help="Such as txt, md, html, docx, po or json. By default, the input's suffix."
        ),
    ] = None,
    quality: options.Quality = "fast",
    formality: options.Formality = None,
    context: options.Context = "",
    beam: options.Beam = None,
    n_best: Annotated[int, Option(metavar="N", help="Give up to N translations, separated by tabs.")] = 1,
    numbers: options.Numbers = None,
    glossary: Annotated[
        list[str] | None, Option(metavar="FILE", help="Terms and their translations. Of several, the first wins.")
    ] = None,
    memory: Annotated[
        list[str] | None, Option(metavar="CORPUS", help="Earlier translations to reuse. Of several, the first wins.")
    ] = None,
    review: Annotated[
        Path | None,
        Option(metavar="FILE", help="Also write the sentences side by side, as .xlsx or .xliff, the doubtful first."),
    ] = None,
    notes: Annotated[
        bool, Option("--notes", help="Put the confidence into comments in a PO, XLIFF or DOCX file.")
    ] = False,
    engine: options.Engine = None,
    explain: Annotated[
        bool, Option("--explain", help="Show each token's probability, alternatives and source.")
    ] = False,
    check_with: Annotated[
        str | None, Option(metavar="REVERSE_MODEL", help="Translate back, and warn of differences.")
    ] = None,
    round_trip: Annotated[
        bool, Option("--round-trip", help="The same, with a model that has both directions.")
    ] = False,
    as_json: options.AsJson = False,
    encoding: options.Encoding = None,
    device: options.Device = "auto",
    threads: options.Threads = None,
) -> None:
    """Translate arguments, standard input, a document or a folder."""
    source, output = (None if path == Path("-") else path for path in (source, output))
    if texts and source:
        raise DragomanError("both TEXT and -i were given; give only one")
    if explain and engine == "ct2":
        raise DragomanError("the ct2 engine cannot explain; use --engine torch")
    engine = "torch" if explain else engine
    if texts and len(texts) == 1 and "." in texts[0][:-1] and os.path.isfile(texts[0]):  # noqa: PTH113
        print(f"warning: {texts[0]} is taken as text; to translate that file, put -i before it", file=sys.stderr)
    if source and not models and not source.exists():  # before any download
        raise DragomanError(f"cannot read {source}: there is no such file; name a file to translate")
    per_line = bool(as_json or explain or check_with or round_trip or n_best != 1)
    wishes = {"numbers": numbers, "glossary": glossary, "memory": memory, "formality": formality, "context": context}
    if source and output and (source.is_dir() or "{lang}" in str(output)):
        from dragoman.cli.project import translate_project
        from dragoman.projects.layout import ProjectLayout
        from dragoman.projects.run import ProjectTask

        if per_line:
            raise DragomanError(f"{PER_LINE_FLAGS} need plain text, and no folder or {{lang}}; leave them out")
        if notes:
            raise DragomanError("--notes is for one file in one language, with no {lang} in -o")
        loading = {**wishes, "engine": engine, "device": device, "threads": threads}
        layout, languages = ProjectLayout(source, output, format_name), (source_lang, target_lang)
        translate_project(
            layout,
            models or [],
            languages,
            ProjectTask(check, redo, accept, review, encoding),
            beam,
            quality,
            **loading,
        )
        return
    if source and source.is_dir():
        raise DragomanError(f"{source} is a folder; name one for its translation, as in -o 'site/{{lang}}/'")
    of_projects = {
        "--check": check,
        "--redo": redo,
        "--accept": accept,
        f"--to {target_lang}": "," in (target_lang or ""),
    }
    if flag := next((flag for flag, is_given in of_projects.items() if is_given), None):
        raise DragomanError(f"{flag} needs -i, and -o with {{lang}} in it, as in -i en.json -o '{{lang}}.json'")

    from dragoman.api.finding import find_route, named_backend
    from dragoman.cli import translating
    from dragoman.cli.task import Task

    task = Task(texts, source, output, format_name, encoding, review, notes)
    task.check(per_line, as_json, n_best)
    route = find_route(models or [], source_lang, target_lang, quality=quality)
    machine = {"device": device, "threads": threads}
    translator = options.load(route, engine=engine, asked=(source_lang, target_lang), **wishes, **machine)
    reverse = None
    if check_with:
        back = named_backend([check_with], translator.target_lang, translator.source_lang, nearest=True)
        reverse = options.load([back], **machine)
    elif round_trip:
        back_route = find_route(models or [], translator.target_lang, translator.source_lang, quality=quality)
        reverse = options.load(back_route, **machine)
    if task.is_document and not per_line:
        translating.translate_document(translator, task, beam)
    else:
        translating.LineJob(translator, reverse, beam, n_best, explain, as_json).run(task)
