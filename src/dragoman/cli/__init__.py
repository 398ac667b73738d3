"""The command line. Each command is a thin module that imports its machinery only when it runs."""

import importlib
import sys

import typer

from dragoman.errors import DragomanError

COMMANDS = ("train", "translate", "evaluate", "inspect", "convert", "report", "serve", "export")


def build_app() -> typer.Typer:
    app = typer.Typer(
        help="Train a neural translator from a file of sentence pairs, and translate with it.",
        add_completion=False,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 120},
    )
    for name in COMMANDS:
        app.command(name)(importlib.import_module(f"dragoman.cli.{name}").command)
    return app


def main() -> None:
    sys.stdout.reconfigure(encoding="utf-8")  # type: ignore[union-attr]
    try:
        sys.exit(build_app()(sys.argv[1:] or ["--help"], prog_name="dragoman", standalone_mode=False) or 0)
    except DragomanError as error:
        _refuse(str(error))
    except typer.TyperException as error:
        _refuse(f"{error.format_message().rstrip('.')}; see --help")


def _refuse(message: str) -> None:
    print("dragoman:", *message.splitlines(), file=sys.stderr)
    sys.exit(2)
