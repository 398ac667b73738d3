"""Options that several commands share."""

import sys
from collections.abc import Iterable
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from dragoman.cli.progress import warn

if TYPE_CHECKING:
    from dragoman.api.finding import Route
    from dragoman.api.loading import Translator
    from dragoman.bundle import Bundle

Corpora = Annotated[
    list[str],
    typer.Argument(
        metavar="CORPUS...", help="A file, an archive, a folder, a prefix such as data/train, or a name: tatoeba:en-fr."
    ),
]
SourceLanguage = Annotated[str, typer.Option("--from", metavar="CODE", help="The source language, such as en.")]
TargetLanguage = Annotated[str, typer.Option("--to", metavar="CODE", help="The target language, such as fr.")]
From = Annotated[str | None, typer.Option("--from", metavar="CODE", help="The source language, such as en.")]
To = Annotated[str | None, typer.Option("--to", metavar="CODE", help="The target language, such as fr.")]
Columns = Annotated[str | None, typer.Option(metavar="N,M", help="A table's source and target columns, such as 2,1.")]
Encoding = Annotated[str | None, typer.Option(metavar="NAME", help="The files' encoding, if it is detected wrongly.")]
AsJson = Annotated[bool, typer.Option("--json", help="Print JSON.")]
Models = Annotated[
    list[str] | None,
    typer.Option(
        "--model",
        "-m",
        metavar="MODEL",
        help="A folder, firefox:de-en, a starter such as en-fr, hf:OWNER/NAME, FILE.gguf, ollama:NAME or"
        " openai:NAME@URL;"
        " several make an ensemble. By default, the best for the pair.",
    ),
]
Quality = Annotated[
    Literal["fast", "best"], typer.Option(help="With no -m, best uses a language model, which is slow on a CPU.")
]
Formality = Annotated[
    Literal["formal", "informal"] | None,
    typer.Option(case_sensitive=False, help="How the reader is addressed: Sie or du, vous or tu."),
]
Context = Annotated[
    str, typer.Option(metavar="TEXT", show_default=False, help="Tells a language model what the text is, and for whom.")
]
Numbers = Annotated[
    Literal["keep", "local"] | None,
    typer.Option(help="local, the default, writes 47.95 as 47,95 in German; keep leaves it."),
]
Beam = Annotated[int | None, typer.Option(metavar="N", help="Beam width; 1 is greedy. The model's own by default.")]
Device = Annotated[str, typer.Option(metavar="NAME", help="auto, cpu, cuda, cuda:N or mps.")]
Threads = Annotated[int | None, typer.Option(metavar="N", help="CPU threads. All cores by default.")]
Engine = Annotated[
    str | None, typer.Option(metavar="NAME", help="torch, ct2, fxtranslate or numpy. By default, the model's own.")
]


def show_licences(bundles: Iterable["Bundle"]) -> None:
    """Says whose they are, of the models that were imported from elsewhere."""
    from dragoman.api.finding import backend_of

    show_route([backend_of([bundle]) for bundle in bundles])


def show_route(route: "Route") -> None:
    """Says whose models a route has, if they are not the user's own."""
    for credit in dict.fromkeys(credit for backend in route for credit in backend.credits):
        print(f"Using {credit}.", file=sys.stderr, flush=True)


def announce(route: "Route", formality: str | None, context: str) -> None:
    """Says whose models a route has, and warns of a flag that they cannot follow."""
    show_route(route)
    if (backend := route[-1]).reads_context:
        return
    if context:
        warn(f"only a language model reads --context, and {backend.name} is none; --quality best takes one")
    if formality and not backend.languages.target.address.examples:
        from dragoman.languages import name_of

        warn(f"--formality has no effect, since no forms of address are known for {name_of(backend.target)}")


def load(route: "Route", **options: Any) -> "Translator":
    """As `dragoman.load` does, and says whose models they are."""
    from dragoman.api.loading import load_route

    announce(route, options.get("formality"), options.get("context", ""))
    return load_route(route, **options)
