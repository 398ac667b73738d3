"""`dragoman models`."""

import json
from collections.abc import Iterable
from typing import Annotated, Any, Literal

from typer import Argument

from dragoman.cli import options
from dragoman.errors import DragomanError

MOST_CODES = 6  # on one side of a row of the table
RANKING = "Models are ranked by their published COMET-22 on FLORES. Within one point, the smaller comes first."


def command(
    action: Annotated[
        Literal["download", "remove"] | None, Argument(metavar="[download|remove]", help="With neither, it lists.")
    ] = None,
    names: Annotated[
        list[str] | None, Argument(metavar="[MODEL]...", help="Names from the list. Or give --from and --to.")
    ] = None,
    source: options.From = None,
    target: options.To = None,
    as_json: options.AsJson = False,
) -> None:
    """List the models that are installed and on offer, or download or remove one."""
    if action == "download":
        _download(names or [], source, target)
    elif action == "remove":
        _remove(names or [])
    else:
        from dragoman.api.listing import list_models

        rows = list_models(source, target)
        print(json.dumps(rows, ensure_ascii=False) if as_json else _table(rows))


def _download(names: list[str], source: str | None, target: str | None) -> None:
    from dragoman.api import language_models
    from dragoman.api.catalogue import full_name, routes_by_merit
    from dragoman.api.finding import best_models, open_model, to_stderr
    from dragoman.bundle import Bundle

    if not names and not (source and target):
        raise DragomanError("say what to download: a name from `dragoman models`, or --from and --to")
    names = list(map(full_name, names))
    for name in filter(language_models.is_on_hub, names):
        language_models.download(name, to_stderr)
        print(f"{name} is installed.")
    found: Iterable[Bundle] = (open_model(name) for name in names if not language_models.is_on_hub(name))
    if source and target and not names:
        found = best_models(source, target, routes=routes_by_merit)
    for bundle in found:
        options.show_licences([bundle])
        print(f"{bundle.name} is installed.")


def _remove(names: list[str]) -> None:
    from dragoman.api import importing, language_models
    from dragoman.api.catalogue import STARTERS, full_name

    if not names:
        raise DragomanError("say what to remove: the name of an installed model, from `dragoman models`")
    for name in names:
        if name.lower() in STARTERS:
            raise DragomanError(f"{name} is part of the package, and cannot be removed")
        remove = language_models.remove if language_models.is_on_hub(full_name(name)) else importing.remove
        if not (importing.remove(name) or remove(name := full_name(name))):
            raise DragomanError(f"{name} is not installed; `dragoman models` lists those that are")
        print(f"{name} is removed.")


def _table(rows: list[dict[str, Any]]) -> str:
    def codes(own: list[str]) -> str:
        return " ".join(own) if len(own) <= MOST_CODES else f"{len(own)} languages"

    def cells(row: dict[str, Any]) -> Iterable[str]:
        yield from (row["model"], codes(row["sources"]), codes(row["targets"]), f"{row['megabytes']:,}", row["licence"])
        yield str(row["comet"] or "")
        yield f"{row['bleu']} ({row['test_set']})" if row["bleu"] else ""
        yield ", ".join(word for word in ("installed", "default") if row[word])

    if not rows:
        return "No model is installed or on offer for that; `dragoman train` makes one from your own pairs."
    header = "model", "from", "to", "MB", "licence", "COMET", "or BLEU", "status"
    lines = [header, *(tuple(cells(row)) for row in rows)]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    return "\n".join([*("  ".join(map(str.ljust, line, widths)).rstrip() for line in lines), "", RANKING])
