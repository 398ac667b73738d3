"""`dragoman serve`."""

import sys
from contextlib import closing
from typing import Annotated

from typer import Option

from dragoman.cli import options
from dragoman.errors import DragomanError

MOST_NAMED = 30  # directions


def command(
    models: Annotated[
        list[str] | None,
        Option("--model", "-m", metavar="MODEL", help="A model to serve. By default, those that are installed."),
    ] = None,
    source: options.From = None,
    target: options.To = None,
    quality: options.Quality = "fast",
    host: Annotated[str, Option(metavar="ADDRESS", help="0.0.0.0 lets other machines in.")] = "127.0.0.1",
    port: Annotated[int, Option(metavar="N", min=0, max=65535, help="0 takes any free port.")] = 5000,
    api_key: Annotated[
        str | None, Option(metavar="KEY", envvar="DRAGOMAN_API_KEY", help="The key that clients must send.")
    ] = None,
    glossary: Annotated[
        list[str] | None, Option(metavar="FILE", help="Terms and their translations. Of several, the first wins.")
    ] = None,
    memory: Annotated[
        list[str] | None, Option(metavar="CORPUS", help="Earlier translations. A new file also stores corrections.")
    ] = None,
    suggestions: Annotated[
        bool | None,
        Option(help="Whether corrections go into the first --memory. By default, if it is new or was made for them."),
    ] = None,
    numbers: options.Numbers = None,
    device: options.Device = "auto",
    threads: options.Threads = None,
) -> None:
    """Serve a web page, and the APIs of LibreTranslate and DeepL."""
    from dragoman.api.finding import to_stderr, with_quality
    from dragoman.server import running
    from dragoman.server.access import Access
    from dragoman.server.corrections import open_corrections
    from dragoman.server.installing import Installer
    from dragoman.server.models import choose_models, open_models
    from dragoman.server.service import Service

    if api_key is not None and not api_key.strip():
        raise DragomanError("the API key is empty; give a long random one, or leave out --api-key")
    with running.listen(host, port) as listener:
        access = Access(api_key, running.is_loopback(listener))
        told: list[str] = []  # held back, so that a mistake further on is still the only line
        chosen = choose_models(with_quality(models or [], quality, source, target, to_stderr), source, target)
        options.show_route(chosen)
        directions = [(backend.source, backend.target) for backend in chosen]
        corrections = open_corrections(memory or [], suggestions, access, directions, told.append)
        settings = glossary or [], memory or [], device, threads
        opened = open_models(chosen, *settings, told.append, numbers, asked=(source, target))
        with closing(Service(opened, running.count_workers(threads), corrections)) as service:
            installer = Installer(service, lambda new: open_models(new, *settings, to_stderr, numbers, are_added=True))
            server = running.Server(service, access, installer)
            server.stop_on_signals()
            if not access.loopback and api_key is None:
                told.append("warning: anyone who can reach this machine can use the server; set --api-key")
            named = [f"{source}-{target}" for source, target in service.languages.pairs]
            pairs = ", ".join(named) if len(named) <= MOST_NAMED else f"{len(named):,} directions"
            print(*told, f"Serving {pairs} at {running.address_of(listener)}", sep="\n", file=sys.stderr, flush=True)
            server.run([listener])
