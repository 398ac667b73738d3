"""The command line. Each command is a thin module that imports its machinery only when it runs."""

import errno
import importlib
import io
import os
import sys
from collections import Counter
from pathlib import Path
from typing import Annotated, Any

import typer
from typer.core import TyperCommand

from dragoman.errors import DragomanError
from dragoman.files import cause_of, cleanup_on_signals, windows
from dragoman.installation import LEFT_OUT, not_installed, version

COMMANDS = (
    "train",
    "translate",
    "models",
    "evaluate",
    "pick",
    "inspect",
    "convert",
    "align",
    "learn",
    "report",
    "serve",
    "export",
)
NAMES_OF_FILES = ("FILE", "CORPUS", "MODEL", "PATH")  # in an option's metavar
_OUT_OF_SPACE = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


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
        print("dragoman", version())
        raise typer.Exit


def _before_any_command(
    _: Annotated[bool, typer.Option("--version", help="Show the version.", callback=_print_version)] = False,
) -> None:
    """Train a neural translator from a file of sentence pairs, and translate with it."""


def main() -> None:
    if sys.stdout is None:  # Started with it closed, as some service managers do.
        sys.stdout = Path(os.devnull).open("w")  # noqa: SIM115
    for stream in (sys.stdout, sys.stderr):  # Into a file or a pipe, Windows would write its old code page.
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace" if stream is sys.stderr else "strict")
    try:
        with cleanup_on_signals():
            status = build_app()(sys.argv[1:] or ["--help"], prog_name="dragoman", standalone_mode=False)
            sys.stdout.flush()
        sys.exit(status or 0)
    except DragomanError as error:
        _refuse(str(error))
    except ModuleNotFoundError as error:
        if (library := str(error.name).partition(".")[0]) not in LEFT_OUT:
            raise
        _refuse(str(not_installed("this command", library)))
    except typer.TyperException as error:
        _refuse(f"{error.format_message().rstrip('.')}; see --help")
    except OSError as error:
        if _is_broken_pipe(error):  # Its reader has had enough, as `head` does. Typer gives the same status.
            _flush_or_discard_output()
            sys.exit(1)
        # Every file that we write explains its own failure, which leaves standard output.
        is_output = error.filename is None and error.errno in _OUT_OF_SPACE
        problem = "cannot write standard output" if is_output else f"cannot use {error.filename or 'a file'}"
        _refuse(f"{problem}: {cause_of(error)}")


def _is_broken_pipe(error: OSError) -> bool:
    as_on_windows = windows.ON_WINDOWS and error.errno == errno.EINVAL and error.filename is None
    return isinstance(error, BrokenPipeError) or as_on_windows


def _flush_or_discard_output() -> None:
    """Python would otherwise try again as it exits, and fail with a message and a status of its own."""
    try:
        sys.stdout.flush()
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def _refuse(message: str) -> None:
    _flush_or_discard_output()
    print("dragoman:", *message.splitlines(), file=sys.stderr)
    sys.exit(2)
