"""The command line. Each command is a thin module that imports its machinery only when it runs."""

import importlib
import sys
from collections import Counter
from typing import Annotated, Any

import typer
from typer.core import TyperCommand

from dragoman.errors import DragomanError

COMMANDS = ("train", "translate", "models", "evaluate", "inspect", "convert", "report", "serve", "export")
NAMES_OF_FILES = ("FILE", "CORPUS", "MODEL", "PATH")  # in an option's metavar


class _Command(TyperCommand):
    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        """Of a repeated option only the last counts, and a file or a model must not be passed over in silence."""
        _, _, given = self.make_parser(ctx).parse_args(list(args))
        for option, times in Counter(given).items():
            if times > 1 and not option.multiple and any(name in (option.metavar or "") for name in NAMES_OF_FILES):
                raise DragomanError(f"{option.opts[0]} was given {times} times; {self.name} takes only one")
        return super().parse_args(ctx, args)


def build_app() -> typer.Typer:
    app = typer.Typer(
        add_completion=False,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 120},
    )
    app.callback()(_before_any_command)
    for name in COMMANDS:
        app.command(name, cls=_Command)(importlib.import_module(f"dragoman.cli.{name}").command)
    return app


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print("dragoman", version("dragoman"))
        raise typer.Exit


def _before_any_command(
    _: Annotated[bool, typer.Option("--version", help="Show the version.", callback=_print_version)] = False,
) -> None:
    """Train a neural translator from a file of sentence pairs, and translate with it."""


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
