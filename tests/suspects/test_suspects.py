"""Bad rows, as `inspect` and training name them."""

import json

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import TOY_PAIRS, cli, write_pairs

from dragoman.cli import inspect
from dragoman.corpus.translation_unit import Place, TranslationUnit
from dragoman.suspects import ranking
from dragoman.training.bad_rows import describe_bad_rows
from dragoman.training.request import CorpusOptions

LANGUAGES = "--from", "en", "--to", "fr"
REASONS = {
    10: "swapped",
    20: "untranslated copy",
    30: "the French side seems to hold two answers",
    40: "the French side seems to be cut short",
    50: "do not seem to translate",
    60: "“maisson” is spelt “maison”",
    70: "the French side is empty",
    80: "the French side seems to be in English",
    100: "",  # Its translation is lost, which several reasons may say.
    **dict.fromkeys(range(101, 108), "its translation seems to be 1 row up"),
}


@pytest.fixture(scope="module")
def rows():
    rows = [list(pair) for pair in TOY_PAIRS[:600]]
    rows[10].reverse()
    rows[20][1] = rows[20][0].upper()
    rows[30][1] += f" / {rows[30][1].replace(' ', ' donc ', 1)}"
    rows[40] = ["The rabbit buys my apple at the market.", "Le lapin achète"]
    rows[50] = ["=The turtle draws the red book.", "Ma chèvre cache mon crayon."]
    rows[60] = ["The cat sees the house.", "Le chat voit la maisson."]
    rows[70][1] = ""
    rows[80][1] = "The rabbit buys my apple at the market."
    for row in range(100, 108):
        rows[row][1] = TOY_PAIRS[row + 1][1]
    return rows


def search(rows, **options):
    found = ranking.SuspectSearch(("en", "fr"), **options)
    for number, row in enumerate(rows):
        found.see(TranslationUnit(*row, place=Place("", number)))
    return {suspect.unit.place.line: suspect.reason for suspect in found.suspects()}


def test_each_fault_is_named_with_its_sheet_and_row(rows, tmp_path):
    workbook, path, output = openpyxl.Workbook(), tmp_path / "pairs.xlsx", tmp_path / "suspects.xlsx"
    workbook.active.title = "Stories"
    for row in [["Collected in 2024"], [], ["English", "French"], *rows]:
        workbook.active.append(row)
    workbook.active["A54"].data_type = "s"
    workbook.save(path)
    before = path.read_bytes()
    suspects = json.loads(cli("inspect", path, *LANGUAGES, "--json", "-o", output).out)["suspects"]
    reasons = {it["line"] - 4: it["reason"] for it in suspects}
    assert {row: reasons.get(row) for row, reason in REASONS.items() if reason not in reasons.get(row, "")} == {}
    assert len(reasons.keys() - REASONS.keys()) <= 6
    assert {(it["file"], it["sheet"]) for it in suspects} == {(str(path), "Stories")}
    assert [it["score"] for it in suspects] == sorted((it["score"] for it in suspects), reverse=True)
    header, *written = openpyxl.load_workbook(output).active.rows
    assert [cell.value for cell in header] == ["file", "sheet", "row", "reason", "score", "en", "fr"]
    assert [[cell.value or "" for cell in row] for row in written] == [list(it.values()) for it in suspects]
    assert all(cell.data_type != "f" for row in written for cell in row)
    assert path.read_bytes() == before


def test_a_large_corpus_is_checked_in_part_unless_all_is_asked_for(rows, tmp_path, monkeypatch):
    monkeypatch.setattr(inspect, "CHECKED_CHARACTERS", 6_000)
    monkeypatch.setattr(ranking, "BATCH_ROWS", 150)
    path = write_pairs(tmp_path / "pairs.tsv", rows[:10:-1] + rows[10:11])
    assert "among the first" in (shown := cli("inspect", path, *LANGUAGES).out)
    assert "swapped" not in shown
    assert f"{path}, row 590: the sides are swapped" in cli("inspect", path, *LANGUAGES, "--all-rows").out


def test_half_of_a_corpus_out_of_step():
    sources, targets = zip(*TOY_PAIRS[:400], strict=True)
    found = search(zip(sources[:200] + sources[202:], targets, strict=False))
    assert sum("2 rows down" in found.get(row, "") for row in range(200, 398)) >= 190
    assert sum(row < 200 for row in found) <= 4


def test_a_model_finds_what_the_corpus_is_too_small_to_show(tmp_path):
    rows = [*TOY_PAIRS[:60], ("I have not slept well this week.", "Elle travaille dans une banque.")]
    path = write_pairs(tmp_path / "pairs.tsv", rows)
    alone, helped = (
        {
            it["line"]: it["score"]
            for it in json.loads(cli("inspect", path, *LANGUAGES, "--json", *flags).out)["suspects"]
        }
        for flags in ([], ["-m", "en-fr"])
    )
    assert helped[61] > alone.get(61, 0)


@pytest.mark.parametrize(("name", "message"), [("pairs.tsv", "is being read"), ("out.csv", "workbook")])
def test_the_output_is_another_file_and_a_workbook(name, message, tmp_path):
    result = cli("inspect", write_pairs(tmp_path / "pairs.tsv", TOY_PAIRS[:5]), *LANGUAGES, "-o", tmp_path / name)
    assert result.status == 2
    assert message in result.err


@settings(max_examples=20)
@given(st.lists(st.tuples(*[st.text("ab{}é1 ./字").map(str.strip)] * 2), min_size=1, max_size=12))
@pytest.mark.filterwarnings("error")
def test_any_rows_can_be_checked(some):
    assert all(0 <= row < 40 * len(some) and reason for row, reason in search(some * 40).items())


def test_training_names_the_worst_few(rows, tmp_path):
    def lines(pairs):
        path = write_pairs(tmp_path / "pairs.tsv", pairs)
        return list(describe_bad_rows(CorpusOptions([str(path)], None, "en", ["fr"], False, None, None), [path]))

    first, *named = lines(rows)
    assert "drops none" in first
    assert [int(line.split("row ")[1].partition(":")[0]) - 1 in REASONS for line in named] == [True] * 3, named
    assert lines(TOY_PAIRS[:200]) == []
