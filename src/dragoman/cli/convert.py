"""`dragoman convert`: any corpus into a table, JSON Lines, TMX or aligned files."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from dragoman.cli.inspect import CorpusPart, notify
from dragoman.cli.options import Columns, Corpora, Encoding, SourceLanguage, TargetLanguage
from dragoman.files import check_output

Output = Annotated[
    Path | None,
    typer.Option(
        "--output",
        "-o",
        metavar="FILE",
        help="A .tsv, .csv, .xlsx, .jsonl or .tmx file, or the prefix of two aligned files. Else JSON Lines.",
    ),
]


def command(
    corpora: Corpora,
    source_lang: SourceLanguage,
    target_lang: TargetLanguage,
    output: Output = None,
    part: CorpusPart = "train",
    columns: Columns = None,
    encoding: Encoding = None,
) -> None:
    """Write a corpus's pairs in another format, as they were read, with no cleaning.

    A .tmx or .jsonl file also gets their contexts, dates and properties.
    """
    from dragoman.corpus.locating import files_of, locate
    from dragoman.corpus.reading import pairs_of, units_of
    from dragoman.corpus.request import Request, parse_columns
    from dragoman.corpus.translation_unit import TranslationUnit
    from dragoman.corpus.writing import WITH_DETAILS, json_lines, suffixes, write_pairs

    request = Request(source_lang, target_lang, part, parse_columns(columns), encoding, notify)
    located = locate(corpora, request)
    if output is None or str(output) == "-":
        check_output(sys.stdout, files_of(located))
        bare = (TranslationUnit(*pair) for pair in pairs_of(located))
        sys.stdout.buffer.writelines(line.encode() for line in json_lines(bare, request))
        sys.stdout.buffer.flush()
    else:
        read = units_of if suffixes(output)[0] in WITH_DETAILS else pairs_of
        written = write_pairs(read(located), output, request, files_of(located))
        notify(f"wrote {' and '.join(map(str, written))}")
    for reason, count in request.dropped.items():
        notify(f"skipped {count:,}: {reason}")
