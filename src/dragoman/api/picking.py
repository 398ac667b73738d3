"""`pick`."""

from collections.abc import Callable
from pathlib import Path
from typing import IO

from dragoman.api.finding import Route, find_route, only_bundle
from dragoman.api.loading import PathLike, as_list, load_route
from dragoman.corpus import Pair, read_pairs
from dragoman.corpus.request import Request
from dragoman.corpus.writing import csv_line, sides_named, tsv_line
from dragoman.errors import DragomanError
from dragoman.files import atomic_write, check_output
from dragoman.picking import new_sentences, pick_sentences

SUFFIXES = ".xlsx", ".csv", ".tsv", ".txt"


def pick(
    model: PathLike,
    text: PathLike,
    n: int = 500,
    *,
    source: str | None = None,
    target: str | None = None,
    output: PathLike | None = None,
    encoding: str | None = None,
) -> list[Pair]:
    """The `n` sentences of a text file whose translations would teach the model most, best first, each with a draft.

    `output` gets them as a table to fill in, which is then a corpus.
    """
    route = find_route(as_list(model), source, target)
    return pick_by_route(route, Path(text), n, None if output is None else Path(output), encoding, lambda _: None)


def pick_by_route(
    route: Route,
    text: Path,
    n: int,
    output: Path | None,
    encoding: str | None,
    notify: Callable[[str], None],
    device: str = "auto",
    threads: int | None = None,
) -> list[Pair]:
    model = only_bundle(route, "picking")
    if n < 1:
        raise DragomanError(f"-n {n} is out of range; give a whole number from 1 up")
    if output:
        _check_table(output, [text, *model.files()], model.direction[:2])
    sentences = pick_sentences(new_sentences(text, model, encoding, notify), model, n)
    drafts = load_route(route, device=device, threads=threads).translate(sentences)
    picked = [Pair(sentence, draft.text) for sentence, draft in zip(sentences, drafts, strict=True)]
    if output:
        with atomic_write(output) as stream:
            write_table(stream, output.suffix.lower(), picked, model.direction[:2])
    return picked


def _check_table(output: Path, inputs: list[Path], languages: tuple[str, str]) -> None:
    if output.suffix.lower() not in SUFFIXES:
        raise DragomanError(f"-o {output}: give a name that ends in one of {', '.join(SUFFIXES)}")
    check_output(output, inputs)
    try:  # The same command is run round after round, and a speaker's work must not be lost to it.
        is_filled = output.is_file() and any(pair.target for pair in read_pairs([output], *languages))
    except DragomanError:
        is_filled = False
    if is_filled:
        raise DragomanError(f"{output} holds translations, which would be lost; give -o another name")


def write_table(stream: IO[bytes], suffix: str, picked: list[Pair], languages: tuple[str, str]) -> None:
    """The target's column is empty and the drafts stand apart, so only what a person has put there is ever learnt."""
    header = (*sides_named(Request(*languages)), "draft")
    rows = [(source, "", draft) for source, draft in picked]
    if suffix == ".xlsx":
        from dragoman.corpus.sheets import Column, write_sheet

        write_sheet(stream, "To translate", [Column(name) for name in header], rows)
    elif suffix == ".csv":
        stream.write("".join(map(csv_line, [header, *rows])).encode("utf-8-sig"))
    else:
        stream.write("".join(map(tsv_line, [header, *rows])).encode())
