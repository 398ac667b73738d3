"""Choosing what to translate next."""

import shutil
import textwrap

import openpyxl
import pytest
from support import TOY_PAIRS, cli

import dragoman
from dragoman.bundle import Bundle
from dragoman.picking import new_sentences, pick_sentences

FAMILIAR = [f"{who} sees the {what}." for who in ("The cat", "The dog", "My cow") for what in ("house", "book", "key")]
ZEBRAS = [f"The zebra sees the {what}." for what in ("house", "book", "key", "cat", "dog")]
OTTERS = [f"The cat finds an otter {where}." for where in ("today", "again", "every day")]


def write(path, lines):
    path.write_text("\n".join(lines), encoding="utf-8")
    return path


def test_common_new_words_come_first_and_one_example_makes_room_for_another_word(toy):
    foreign = [f"Zwei kleine Jungen spielen {word}." for word in ("hier", "dort", "heute", "gern", "oft", "nie")]
    names = [f"The cat sees Ottokar {where}." for where in ("today", "again", "every day", "near the river")]
    picked = pick_sentences([*foreign, *names, *FAMILIAR, *ZEBRAS, *OTTERS], Bundle.open(toy), 100)
    assert picked[0] in ZEBRAS
    assert set(picked[:4]) & set(OTTERS)
    assert set(picked[-len(foreign) :]) == set(foreign)


def test_only_new_sentences_are_offered_each_once(toy, tmp_path):
    model = Bundle.open(toy)
    known = [TOY_PAIRS[0][0].upper(), model.valid_pairs()[0][0]]
    path = write(tmp_path / "text.txt", [*known, "", "12.", ZEBRAS[0], ZEBRAS[0].lower(), "word " * 80, "Hi. Sit!"])
    assert [text.lower() for text in new_sentences(path, model, None, pytest.fail)] == [ZEBRAS[0].lower(), "hi. sit!"]


@pytest.mark.parametrize("width", [70, 10_000])
def test_paragraphs_are_split_also_when_their_lines_are_wrapped(toy, tmp_path, width):
    sentences = [f"The zebra number {n} sees a house that stands near the river in the north." for n in range(12)]
    path = write(tmp_path / "text.txt", textwrap.wrap(" ".join(sentences), width))
    assert new_sentences(path, Bundle.open(toy), None, pytest.fail) == sentences


@pytest.mark.parametrize("name", ["next.xlsx", "next.csv", "next.tsv"])
def test_no_draft_is_a_training_pair(toy, tmp_path, name):
    picked = dragoman.pick(toy, write(tmp_path / "text.txt", ["=1+1 is the cat", *ZEBRAS]), output=tmp_path / name)
    assert all(draft for _, draft in picked)
    assert list(dragoman.read_corpus(tmp_path / name, "en", "fr")) == [(source, "") for source, _ in picked]


def test_the_filled_sheet_is_a_corpus_and_is_not_replaced(toy, tmp_path):
    model = shutil.copytree(toy, tmp_path / "model", ignore=shutil.ignore_patterns("training"))
    words = "pick", "-m", model, write(tmp_path / "text.txt", ZEBRAS), "-n", 2, "-o", (path := tmp_path / "next.xlsx")
    assert "Picked 2 new sentences, 10 words" in cli(*words).err
    book = openpyxl.load_workbook(path)
    book.active["B2"] = "Le zèbre."
    book.save(path)
    assert "would be lost" in cli(*words).err
    assert [target for _, target in dragoman.read_corpus(path, "en", "fr")] == ["Le zèbre.", ""]


@pytest.mark.parametrize(
    ("lines", "flags", "message"),
    [
        ([f"Voici {target}" for _, target in TOY_PAIRS[:9]], [], "seems to be in fr"),
        ([source for source, _ in TOY_PAIRS[:9]], [], "no sentence that the model's corpus lacks"),
        ([], [], "no sentence"),
        (ZEBRAS, ["-n", 0], "out of range"),
        (ZEBRAS, ["-o", "text.txt"], "input file itself"),
        (ZEBRAS, ["-o", "next.tmx"], ".xlsx"),
    ],
)
def test_a_mistake_is_named(toy, tmp_path, monkeypatch, lines, flags, message):
    monkeypatch.chdir(tmp_path)
    result = cli("pick", "-m", toy, write(tmp_path / "text.txt", lines), *flags)
    assert (result.status, message in result.err, result.err.count("\n")) == (2, True, 1)
