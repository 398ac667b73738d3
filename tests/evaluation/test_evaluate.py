"""Overlap with the training data, calibration, memories, and speakers' ratings."""

import csv
import json
import shutil
from pathlib import Path

import openpyxl
import pytest
from support import TOY_PAIRS, cli, write_pairs

import dragoman
from dragoman import DragomanError, read_ratings
from dragoman.bundle import Bundle
from dragoman.evaluation.overlap import trained_on
from dragoman.evaluation.ratings import write_sample
from dragoman.evaluation.scores import Comparison

ROWS = [(f"=Sentence {n}.", f"good {n}", f"poor {n}") for n in range(30)]


@pytest.fixture
def mixed(toy, tmp_path):
    """12 pairs that `toy` has not learnt, and 8 that it has."""
    unseen = Bundle.open(toy).valid_pairs()
    return write_pairs(
        tmp_path / "mixed.tsv", unseen[:12] + [pair for pair in TOY_PAIRS[:20] if pair not in unseen][:8]
    )


def cells(path):
    return [[cell or "" for cell in row] for row in openpyxl.load_workbook(path).active.values]


def rate(path, rating=lambda output: "5 right" if output.startswith("good") else 2):
    book = openpyxl.load_workbook(path)
    for row in book.active.iter_rows(min_row=2):
        for at in range(2, len(row) - 1, 2):
            row[at + 1].value = rating(row[at].value)
    book.save(path)
    return path


def save_csv(path, rows, **form):
    with path.open("w", newline="", encoding="utf-8-sig") as stream:
        csv.writer(stream, **form).writerows(rows)
    return path


@pytest.fixture
def sheet(tmp_path):
    write_sample(tmp_path / "rate.xlsx", ["new", "old"], ROWS, 20)
    return tmp_path / "rate.xlsx"


def test_overlap_is_warned_of_and_the_rest_is_scored_apart(toy, mixed, tmp_path):
    result = cli("evaluate", "-m", toy, mixed)
    assert "8 of its 20 pairs were trained on" in result.err
    assert "On the 12 that were not trained on" in result.out
    unseen = write_pairs(tmp_path / "unseen.tsv", Bundle.open(toy).valid_pairs()[:12])
    assert cli("evaluate", "-m", toy, unseen).err == ""
    assert dragoman.evaluate(toy, mixed).overlap.rest == dragoman.evaluate(toy, unseen)
    assert (
        json.loads(cli("evaluate", "-m", "en-fr", "--compare", toy, mixed, "--json").out)["overlap"]["sentences"] == 8
    )


def test_overlap_counts_either_direction_but_not_a_stray_reference(toy):
    learnt = next(pair for pair in TOY_PAIRS if pair not in Bundle.open(toy).valid_pairs())
    new = [(f"New {n}.", f"Neuf {n}.") for n in range(20)]
    assert trained_on([(learnt[1].upper(), "Other."), *new], [toy]).sum() == 1
    assert trained_on([("Other.", learnt[1]), *new], [toy]).sum() == 0
    assert trained_on([("Other.", learnt[1]), *new[:3]], [toy]).sum() == 1


def test_weak_models_are_compared_by_chrf():
    assert Comparison(bleu=2, chrf=10, bleu_p=0.3, chrf_p=0.001).differs
    assert not Comparison(bleu=20, chrf=40, bleu_p=0.3, chrf_p=0.001).differs


def test_calibration_takes_only_unseen_pairs(toy, mixed, tmp_path):
    model = shutil.copytree(toy, tmp_path / "model", ignore=shutil.ignore_patterns("report.html"))
    assert "Calibrated on 12 pairs" in cli("evaluate", "-m", model, mixed, "--calibrate").err
    assert json.loads((model / "calibration.json").read_bytes())["directions"]["en fr"]["pairs"] == 12
    assert "leave --memory out" in cli("evaluate", "-m", model, mixed, "--calibrate", "--memory", mixed).err


def test_the_first_of_several_memories_wins(tmp_path):
    right = write_pairs(tmp_path / "right.tsv", [("The sky is blue today.", "Le firmament est tout azur.")])
    wrong = write_pairs(tmp_path / "wrong.tsv", [("The sky is blue today.", "Non, pas du tout.")])
    assert dragoman.evaluate("en-fr", right, memory=[right, wrong]).chrf == 100
    result = cli("evaluate", "-m", "en-fr", right, "--memory", wrong, "--memory", right, "--json")
    assert json.loads(result.out)["chrf"] < 30


def test_a_review_goes_to_a_speaker_and_comes_back(toy, mixed, tmp_path):
    words = "evaluate", "-m", toy, mixed, "--compare", "en-fr", "--review", (path := tmp_path / "rate.xlsx")
    assert "12 sentences for a speaker" in cli(*words).err
    assert "no row with a rating" in cli("evaluate", path).err
    own = set(dragoman.load(toy).translate([row[1] for row in cells(path)[1:]]))
    filled = rate(path, lambda output: 5 if output in own else 1).read_bytes()
    result = cli("evaluate", path)
    assert f"{toy}: 5.0 ± 0.0 out of 5; 100%" in result.out
    assert cli(*words).out == result.out
    with pytest.raises(DragomanError, match="would be lost"):
        dragoman.evaluate(toy, mixed, review=path)
    assert path.read_bytes() == filled


def test_the_sheet_is_blind_and_each_model_is_first_in_half_of_it(sheet):
    header, *rows = cells(sheet)
    assert not {"new", "old"} & {word for row in (header, *rows) for cell in row for word in cell.split()}
    assert sum(row[2].startswith("good") for row in rows) == 10
    assert [row[1] for row in rows] != [source for source, *_ in ROWS if source in {row[1] for row in rows}]
    ratings = read_ratings(rate(sheet))
    assert (ratings.models, ratings.means, ratings.wins, ratings.usable) == (["new", "old"], [5, 2], [20, 0], [1, 0])
    assert ratings.p == pytest.approx(2 / 2**20)


def test_ratings_outlast_sorting_a_title_moved_columns_and_csv(sheet, tmp_path):
    header, *rows = cells(rate(sheet, lambda output: "4,5" if output.startswith("good") else "２/5"))
    rows[0][3] = ""
    table = [["Rated in May"], [], [cell.upper() for cell in header[::-1]], *sorted(row[::-1] for row in rows[:15]), []]
    table.append(["", "48", "", "51", "", "", "Total"])
    ratings = read_ratings(save_csv(tmp_path / "rate.csv", table, delimiter=";"))
    assert (ratings.means, ratings.sentences) == ([4.5, 2], 14)


@pytest.mark.parametrize(
    ("column", "value", "message"),
    [
        (3, "7", "row 3: '7' is no rating"),
        (3, "3 or 4", "no rating"),
        (1, "Another sentence.", "row 3: the id does not fit"),
        (0, "v2-00000000", "upgrade"),
    ],
)
def test_a_row_that_cannot_be_read_is_named(sheet, tmp_path, column, value, message):
    rows = cells(rate(sheet))
    rows[2][column] = value
    with pytest.raises(DragomanError, match=message):
        read_ratings(save_csv(tmp_path / "rate.csv", rows))


def test_a_sheet_of_the_first_version_is_read():
    ratings = read_ratings(Path(__file__).parent / "ratings-1.csv")
    assert (ratings.means, ratings.wins, ratings.margins, ratings.differs) == ([5, 2], [4, 0], [None, None], False)
