"""`dragoman align`: a document and its translation into a corpus."""

import json
import sys
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from dragoman.cli import options
from dragoman.cli.progress import warn
from dragoman.files import check_output

if TYPE_CHECKING:
    from dragoman.alignment.aligner import AlignedPair

Output = Annotated[
    Path | None,
    Option(
        "--output",
        "-o",
        metavar="FILE",
        help="A .tmx, .tsv, .csv, .xlsx or .jsonl file, or the prefix of two aligned files. Else a table is printed.",
    ),
]
Model = Annotated[
    str | None, Option("--model", "-m", metavar="MODEL", help="Also go by its translations, in either direction.")
]
DOUBTFUL = 0.8


def command(
    source: Annotated[Path, Argument(metavar="SOURCE", help="A document, or a folder of them.")],
    target: Annotated[Path, Argument(metavar="TARGET", help="Its translation, in any format, or a folder of them.")],
    source_lang: options.SourceLanguage,
    target_lang: options.TargetLanguage,
    output: Output = None,
    model: Model = None,
    lines: Annotated[bool, Option("--lines", help="Take each line as one sentence, as it stands.")] = False,
    min_score: Annotated[float, Option(metavar="N", min=0, max=1, help="Drop the pairs that score less.")] = 0.0,
    format_name: Annotated[str | None, Option("--format", metavar="NAME", help="Both files' format.")] = None,
    encoding: options.Encoding = None,
    as_json: Annotated[bool, Option("--json", help="Print JSON Lines, with the sentences left out too.")] = False,
) -> None:
    """Pair the sentences of a document with those of its translation."""
    from dataclasses import replace

    from dragoman.alignment.aligner import Aligner
    from dragoman.corpus.request import Request
    from dragoman.corpus.translation_unit import Property, TranslationUnit
    from dragoman.corpus.writing import output_paths, tsv_lines, write_pairs

    aligner = Aligner((source_lang, target_lang), warn, lines, format_name, encoding)
    inputs = [*chain(*aligner.files(source, target))]
    if model:
        from dragoman.api.aligning import drafter_of, route_either_way
        from dragoman.api.loading import files_read_by

        side, route = route_either_way([model], source_lang, target_lang)
        aligner = replace(aligner, drafter=drafter_of(translator := options.load(route), side))
        inputs += files_read_by(translator)
    request, output = Request(source_lang, target_lang, notify=warn), None if str(output) == "-" else output
    check_output(sys.stdout, inputs)
    if output:
        output_paths(output, request, inputs)
    counts = Counter[str]()
    pairs = _counted(aligner.align(source, target), min_score, counts)
    if as_json:
        pairs = _printed(pairs, with_files=source.is_dir())
    units = (
        TranslationUnit(pair.source, pair.target, properties=(Property("score", f"{pair.score:.2f}"),))
        for pair in pairs
        if pair.source and pair.target
    )
    if (first := next(units, None)) is None:
        warn("there are no pairs, so nothing was written")
        return
    written = []
    if output:
        written = write_pairs(chain([first], units), output, request, inputs, columns=["score"])
    else:
        for line in tsv_lines(chain([first], units), request, ["score"]):
            print("" if as_json else line, end="")
    print(_summary(counts, source_lang, target_lang), file=sys.stderr)
    if written:
        print(f"wrote {' and '.join(map(str, written))}", file=sys.stderr)


def _counted(pairs: Iterable["AlignedPair"], min_score: float, counts: Counter[str]) -> Iterator["AlignedPair"]:
    for pair in pairs:
        if not (pair.source and pair.target):
            counts["source" if pair.source else "target"] += 1
        elif pair.score < min_score:
            counts["dropped"] += 1
            continue
        else:
            joins = len(pair.source_lines) + len(pair.target_lines) > 2
            counts.update(pairs=1, joined=int(joins), doubtful=int(pair.score < DOUBTFUL))
        yield pair


def _printed(pairs: Iterable["AlignedPair"], with_files: bool) -> Iterator["AlignedPair"]:
    for pair in pairs:
        shown = {key: value for key, value in pair._asdict().items() if with_files or not key.endswith("_file")}
        print(json.dumps(shown, ensure_ascii=False))
        yield pair


def _summary(counts: Counter[str], source_lang: str, target_lang: str) -> str:
    return (
        f"pairs: {counts['pairs']:,} ({counts['joined']:,} of several sentences, "
        f"{counts['doubtful']:,} with a score under {DOUBTFUL}); "
        f"sentences left out: {counts['source']:,} in {source_lang}, {counts['target']:,} in {target_lang}"
    ) + f"; dropped for their scores: {counts['dropped']:,}" * bool(counts["dropped"])
