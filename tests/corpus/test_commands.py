"""`inspect` and `convert`."""

import json

import pytest
import typer
from corpus.samples import OTHERS, PAIRS, aligned, read, tsv, write
from hypothesis import example, given, settings
from hypothesis import strategies as st
from typer.testing import CliRunner

from dragoman.cli import convert, inspect
from dragoman.corpus.pair import Pair, tidy
from dragoman.corpus.request import Request
from dragoman.corpus.writing import WRITERS, write_pairs
from dragoman.errors import DragomanError


def run(module, *arguments):
    app = typer.Typer()
    app.command()(module.command)
    result = CliRunner().invoke(app, [*map(str, arguments), "--from", "en", "--to", "fr"], catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result


def test_inspect_accounts_for_every_pair(tmp_path):
    file = write(tmp_path, {"a.tsv": tsv([*PAIRS, PAIRS[0], ("Alone", ""), ("a " * 60_000, "b")])})
    text = write(tmp_path, {"mine.txt": "The GARDEN is muddy, muddy and wet. 雨天 42"})
    report = json.loads(run(inspect, file, "--json", "--against", text).stdout)
    assert (report["pairs"], report["kept"]) == (7, 4)
    assert report["dropped"] == {"duplicate": 1, "empty side": 1, "line of over 100,000 characters": 1}
    assert report["source"] == {"words": 18, "median": 17, "percentile_95": 31, "longest": 31}
    assert list(report["against"]["missing"].items()) == [("muddy", 2), ("and", 1), ("wet", 1), ("雨", 1), ("天", 1)]
    assert report["against"]["covered"] == pytest.approx(3 / 9)


def test_inspect_samples_the_whole_corpus(tmp_path):
    file = write(tmp_path, {"a.tsv": tsv((f"number {at}", f"numéro {at}") for at in range(1000))})
    samples = json.loads(run(inspect, file, "--json").stdout)["samples"]
    assert max(int(source.split()[1]) for source, _ in samples) > 500


def test_inspect_shows_text_as_text(tmp_path):
    file = write(tmp_path, {"a.tsv": tsv([("[bold]Go[/x] :smile:", "Va \x1b[31m vite, s'il te plaît")])})
    shown = run(inspect, file).stdout
    assert "[bold]Go[/x] :smile:" in shown
    assert "Va \\x1b[31m" in shown


def test_convert_prints_pairs_uncleaned_and_warns_apart(tmp_path):
    write(tmp_path, {"train.tsv": tsv(PAIRS), "test.tsv": tsv(OTHERS * 2)})
    result = run(convert, tmp_path, "--part", "test")
    assert list(map(json.loads, result.stdout.splitlines())) == [{"source": a, "target": b} for a, b in OTHERS * 2]
    assert "train.tsv" in result.stderr


@pytest.mark.parametrize("output", [*(f"out{suffix}" for suffix in WRITERS), "out.tsv.gz", "out", "out.en.xz"])
def test_convert_writes_what_reads_back(tmp_path, output):
    run(convert, write(tmp_path, {"a.tsv": tsv(PAIRS)}), "-o", tmp_path / output)
    assert read(tmp_path / output) == PAIRS


def test_tsv_has_no_header_unless_it_needs_one(tmp_path):
    run(convert, write(tmp_path, aligned("a", PAIRS)), "-o", tmp_path / "out.tsv")
    assert (tmp_path / "out.tsv").read_bytes() == tsv(PAIRS).encode()


TRICKY = ["en", "French", "source", "target", "```", "sep=;", "#html:true", '{"a": 1}', '"x"', "<tmx>", "&amp;", "# 1"]
SIDES = st.one_of(st.sampled_from(TRICKY), st.text("ab é\u0301語\"'<&,;:=\\\n\u00a0", max_size=8)).map(tidy)


@pytest.mark.parametrize("output", ["out.tsv", "out.csv", "out.xlsx", "out.jsonl", "out.tmx", "out"])
@settings(derandomize=True, database=None, deadline=None, max_examples=25)
@given(pairs=st.lists(st.builds(Pair, SIDES, SIDES).filter(any), min_size=1, max_size=4))
@example(pairs=[Pair("a", "b"), Pair("French", "en")])
@example(pairs=[Pair("source", "target")])
def test_any_pairs_round_trip(tmp_path_factory, output, pairs):
    path = tmp_path_factory.getbasetemp() / output
    write_pairs(pairs, path, Request("en", "fr"))
    assert read(path) == pairs


@pytest.mark.parametrize(
    ("corpus", "output", "message"),
    [
        ("a.tsv", "a.tsv", "being read"),
        ("a.tsv", "folder/../a.tsv", "being read"),
        ("b.en", "b", "being read"),
        ("a.tsv", "out.parquet", "not written"),
        ("a.tsv", "folder", "not a file"),
        ("a.tsv", "nowhere/out.tsv", "cannot write"),
        ("broken.jsonl", "a.tsv", "line 2"),
        ("broken.jsonl", "b", "line 2"),
    ],
)
def test_a_refused_conversion_changes_nothing(tmp_path, corpus, output, message):
    files = {"a.tsv": tsv(PAIRS), "broken.jsonl": '{"en": "a", "fr": "b"}\n{'}
    files |= aligned("b", PAIRS) | {"folder/keep": ""}
    write(tmp_path, files)
    with pytest.raises(DragomanError, match=message):
        run(convert, tmp_path / corpus, "-o", tmp_path / output)
    found = {file.relative_to(tmp_path).as_posix(): file for file in tmp_path.rglob("*") if file.is_file()}
    assert {name: file.read_bytes().decode() for name, file in found.items()} == files
