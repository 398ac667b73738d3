"""`dragoman inspect`: is this the right data?"""

import json
import re
import sys
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict
from math import inf
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from dragoman.cli.options import AsJson, Columns, Corpora, Encoding, SourceLanguage, TargetLanguage, show_route
from dragoman.errors import DragomanError
from dragoman.files import check_output

if TYPE_CHECKING:
    from dragoman.corpus import Pair
    from dragoman.corpus.summary import Summary
    from dragoman.corpus.translation_unit import TranslationUnit
    from dragoman.suspects.ranking import Suspect, SuspectSearch

CorpusPart = Annotated[
    Literal["train", "valid", "test"], typer.Option(help="Which part of a folder, an archive or a named corpus.")
]
Against = Annotated[
    Path | None, typer.Option(metavar="TEXT_FILE", help="Your own text in the --from language, to measure coverage.")
]
Model = Annotated[
    str | None, typer.Option("--model", "-m", metavar="MODEL", help="Also judge each pair by this model's score.")
]
Workbook = Annotated[
    Path | None, typer.Option("--output", "-o", metavar="FILE", help="An .xlsx file for all the suspect rows.")
]
AllRows = Annotated[
    bool, typer.Option("--all-rows", help="Seek suspects in all of a large corpus, not only its start.")
]
CHECKED_CHARACTERS = 2_000_000  # some ten seconds' work
_SHOWN_CHARACTERS = 100
_SHOWN_SUSPECTS = 10


def command(
    corpora: Corpora,
    source_lang: SourceLanguage,
    target_lang: TargetLanguage,
    against: Against = None,
    part: CorpusPart = "train",
    columns: Columns = None,
    encoding: Encoding = None,
    as_json: AsJson = False,
    model: Model = None,
    output: Workbook = None,
    all_rows: AllRows = False,
) -> None:
    """Show what a corpus holds, which rows seem wrong, what cleaning would drop, and how it covers your text."""
    from dragoman.corpus.locating import files_of, locate
    from dragoman.corpus.reading import units_of
    from dragoman.corpus.request import Request, parse_columns
    from dragoman.corpus.summary import summarise
    from dragoman.suspects.ranking import SuspectSearch
    from dragoman.suspects.showing import as_record, write_workbook

    request = Request(source_lang, target_lang, part, parse_columns(columns), encoding, notify)
    located = locate(corpora, request)
    inputs, forced = [*files_of(located), *([against] if against else [])], None
    check_output(sys.stdout, inputs)
    if output:
        check_output(output, inputs)
        if output.suffix.lower() != ".xlsx" or output.is_dir():
            raise DragomanError(f"-o {output}: the suspects are written as a workbook; name one, such as suspects.xlsx")
    if model:
        from dragoman.api.finding import find_route, only_bundle
        from dragoman.api.inspecting import forced_scores

        show_route(route := find_route([model], source_lang, target_lang))
        forced = forced_scores(only_bundle(route, "inspect"))
    search = SuspectSearch(request.languages, inf if all_rows else CHECKED_CHARACTERS, forced)
    summary = summarise(_seen_by(search, units_of(located)), request.dropped, against)
    suspects = search.suspects()
    if output:
        write_workbook(suspects, output, request)
        notify(f"wrote {output}")
    if as_json:
        found = {"checked": search.checked, "suspects": list(map(as_record, suspects))}
        report = json.dumps(asdict(summary) | found, ensure_ascii=False)
    else:
        report = "\n".join([*_describe(summary, source_lang, target_lang), *_describe_suspects(suspects, search)])
    typer.echo(report.encode(errors="replace"))  # UTF-8, whatever the locale


def notify(message: str) -> None:
    print(message, file=sys.stderr)


def _seen_by(search: "SuspectSearch", units: Iterable["TranslationUnit"]) -> Iterator["Pair"]:
    from dragoman.corpus import Pair

    for unit in units:
        search.see(unit)
        yield Pair(unit.source, unit.target)


def _describe(summary: "Summary", source_lang: str, target_lang: str) -> Iterator[str]:
    yield f"{summary.pairs:,} pairs; training would keep {summary.kept:,}"
    for reason, count in summary.dropped.items():
        yield f"{count:>10,}  {reason}"
        if example := summary.dropped_examples.get(reason):
            yield f"{'':14}such as: {_shown(example.source, 45)} | {_shown(example.target, 45)}"
    width = max(len(source_lang), len(target_lang))
    if summary.kept:
        yield "\nLengths"
        for code, side in ((source_lang, summary.source), (target_lang, summary.target)):
            yield (
                f"  {code:{width}}  {side.words:,} words; characters in a sentence: median {side.median}, "
                f"95% within {side.percentile_95}, longest {side.longest}"
            )
        yield "\nSamples"
        yield "\n\n".join(
            f"  {source_lang:{width}}  {_shown(source)}\n  {target_lang:{width}}  {_shown(target)}"
            for source, target in summary.samples
        )
    if found := summary.against:
        yield "\nYour text"
        yield (
            f"  The corpus has {found.covered:.1%} of its {found.words:,} words, "
            f"and {found.distinct_covered:.1%} of its {found.distinct_words:,} different ones."
        )
        if found.missing:
            yield "  Commonest missing: " + ", ".join(f"{word} ({count})" for word, count in found.missing.items())


def _describe_suspects(suspects: Sequence["Suspect"], search: "SuspectSearch") -> Iterator[str]:
    from dragoman.suspects.ranking import LEAST_ROWS
    from dragoman.suspects.showing import worst_of_each_kind

    first = f" among the first {search.checked:,}; --all-rows checks the rest too" if search.is_full else ""
    yield f"\nSuspect rows: {len(suspects):,}{first}"
    if search.checked < LEAST_ROWS:
        yield f"  Most checks need at least {LEAST_ROWS} rows."
    worst = worst_of_each_kind(suspects, _SHOWN_SUSPECTS)
    for unit, reason, _ in worst:
        yield _shown(f"  {unit.place}: {reason}", 1000)
        yield f"      {_shown(unit.source, 55)} | {_shown(unit.target, 55)}"
    if len(suspects) > len(worst):
        yield f"  For the other {len(suspects) - len(worst):,}, see the workbook that -o suspects.xlsx writes."


def _shown(text: str, limit: int = _SHOWN_CHARACTERS) -> str:
    """Shortened, and with control characters spelt out, so that a corpus cannot drive the terminal."""
    text = text if len(text) <= limit else f"{text[: limit - 1]}…"
    return re.sub("[\x00-\x1f\x7f-\x9f]", lambda control: f"\\x{ord(control[0]):02x}", text) or "(nothing)"
