"""`dragoman inspect`: is this the right data?"""

import json
import re
import sys
from collections import Counter
from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from dragoman.cli.options import AsJson, Columns, Corpora, Encoding, SourceLanguage, TargetLanguage
from dragoman.files import check_output

if TYPE_CHECKING:
    from dragoman.corpus.summary import Summary

CorpusPart = Annotated[
    Literal["train", "valid", "test"], typer.Option(help="Which part of a folder, an archive or a named corpus.")
]
Against = Annotated[
    Path | None, typer.Option(metavar="TEXT_FILE", help="Your own text in the --from language, to measure coverage.")
]
_SHOWN_CHARACTERS = 100


def command(
    corpora: Corpora,
    source_lang: SourceLanguage,
    target_lang: TargetLanguage,
    against: Against = None,
    part: CorpusPart = "train",
    columns: Columns = None,
    encoding: Encoding = None,
    as_json: AsJson = False,
) -> None:
    """Show what a corpus holds, what cleaning would drop, and how well it covers your own text."""
    from dragoman.corpus import read_pairs
    from dragoman.corpus.summary import summarise

    dropped, inputs = Counter[str](), [against] if against else []
    pairs = read_pairs(
        corpora,
        source_lang,
        target_lang,
        part=part,
        columns=columns,
        encoding=encoding,
        notify=notify,
        dropped=dropped,
        files=inputs,
    )
    check_output(sys.stdout, inputs)
    summary = summarise(pairs, dropped, against)
    if as_json:
        report = json.dumps(asdict(summary), ensure_ascii=False)
    else:
        report = "\n".join(_describe(summary, source_lang, target_lang))
    typer.echo(report.encode(errors="replace"))  # UTF-8, whatever the locale


def notify(message: str) -> None:
    print(message, file=sys.stderr)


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


def _shown(text: str, limit: int = _SHOWN_CHARACTERS) -> str:
    """Shortened, and with control characters spelt out, so that a corpus cannot drive the terminal."""
    text = text if len(text) <= limit else f"{text[: limit - 1]}…"
    return re.sub("[\x00-\x1f\x7f-\x9f]", lambda control: f"\\x{ord(control[0]):02x}", text) or "(nothing)"
