"""`dragoman serve`."""

from typing import Annotated

from typer import Option

import dragoman
from dragoman.cli import options


def command(
    models: options.Models,
    port: Annotated[int, Option(metavar="N", min=0, max=65535, help="The port to listen on.")] = 5000,
    device: options.Device = "auto",
    threads: options.Threads = None,
) -> None:
    """Serve a web page and a LibreTranslate-compatible API."""
    import uvicorn

    from dragoman.server.app import build_app

    translators = [dragoman.load(model, device=device, threads=threads) for model in models]
    uvicorn.run(build_app(translators), port=port, access_log=False)
