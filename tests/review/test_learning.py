"""Only a person's work is learnt, and a review that is written again keeps it."""

import csv
import re
from pathlib import Path

import openpyxl
import pytest
from formats.translators import run
from openpyxl.comments import Comment
from scripted import ScriptedBackend
from support import cli

from dragoman.api.loading import Translator
from dragoman.corpus import read_pairs
from dragoman.corpus.entry import Entry
from dragoman.corpus.store import Store
from dragoman.corpus.translation_unit import TranslationUnit
from dragoman.review.identity import identity_of
from dragoman.text.placeholders import lost_placeholder
from dragoman.translator import Pipeline

DRAFTS = {"The cat sleeps.": "Le chat dort.", "A dog barks.": "Un chien aboie.", "No fox came.": "Pas de renard."}
CAT, DOG, FOX = DRAFTS


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def draft(review="r.xlsx", lines=DRAFTS):
    """The translation of those lines."""
    Path("a.txt").write_text("\n".join(lines))
    Translator(Pipeline(ScriptedBackend(DRAFTS)), None, []).translate_file("a.txt", "b.txt", review=review)
    return Path("b.txt").read_text().splitlines()


def fill(source, header, text, path="r.xlsx"):
    book = openpyxl.load_workbook(path)
    headers = [cell.value for cell in book.active[1]]
    column = headers.index(header) + 1 if header and header in headers else len(headers) + 1
    book.active.cell(1, column, header)
    book.active.cell(next(row[0].row for row in book.active if row[0].value == source), column, text)
    book.save(path)


def replace_in(path, old, new):
    Path(path).write_text(re.sub(old, new, Path(path).read_text(encoding="utf-8"), count=1), encoding="utf-8")


def learn(*words):
    """What the memory then has, and what was said."""
    result = cli("learn", *words, "--from", "en", "--to", "fr", "--memory", "m.tsv")
    assert result.status == 0, result.err
    return {unit.source: unit.target for unit in Store(Path("m.tsv"), ("en", "fr")).corrections()}, result.err


def test_changed_and_approved_rows_are_learnt_and_the_others_counted():
    draft()
    fill(CAT, "fr", "Minou dort.")
    fill(DOG, "approved", "Yes")
    fill(DOG, "No", "2")
    learnt, said = learn("r.xlsx")
    assert (learnt, "skipped 1: a draft" in said) == ({CAT: "Minou dort.", DOG: DRAFTS[DOG]}, True)
    assert learn("r.xlsx", "--approve-all")[0] == DRAFTS | {CAT: "Minou dort."}


@pytest.mark.parametrize("review", ["r.xlsx", "r.xliff"])
def test_an_untouched_row_replaces_no_correction_and_is_no_memory(review):
    draft(review)
    Store(Path("m.tsv"), ("en", "fr")).add([TranslationUnit(CAT, "Minou dort.")])
    assert learn(review)[0] == {CAT: "Minou dort."}
    assert cli("translate", "-m", "en-fr", "--json", "--memory", review, CAT).out.count('"origin": "model"') == 1


def test_a_sheet_that_is_saved_as_csv_or_read_in_reverse_still_tells_its_drafts():
    draft()
    fill(CAT, "fr", "Minou dort.")
    with Path("r.csv").open("w", newline="", encoding="utf-8") as file:
        csv.writer(file, delimiter=";").writerows(openpyxl.load_workbook("r.xlsx").active.values)
    assert list(read_pairs(["r.csv"], "en", "fr")) == [(CAT, "Minou dort.")]
    assert list(read_pairs(["r.xlsx"], "fr", "en")) == [("Minou dort.", CAT)]


@pytest.mark.parametrize("header", ["fr corrected", "fr (new)", "Correction", "French", "FR", "Korrektur"])
def test_a_correction_in_a_new_column_is_learnt(header):
    draft()
    fill(CAT, header, "Minou dort.")
    assert learn("r.xlsx")[0] == {CAT: "Minou dort."}


@pytest.mark.parametrize(("header", "is_named"), [("Anne", True), (None, True), ("Comments", False)])
def test_text_in_another_column_is_never_taken_for_a_correction(header, is_named):
    draft()
    fill(CAT, header, "Minou dort.")
    learnt, said = learn("r.xlsx", "--approve-all")
    assert ("Minou dort." in learnt.values(), CAT in learnt, "is not read" in said) == (False, not is_named, is_named)


def added(header, place, text=None, edited="fr"):
    """A new column, which has that text in each row or else a copy of the drafts."""

    def reshape(columns):
        columns.insert(place, [header, *([text] * 3 if text else columns[1][1:])])
        next(column for column in columns if column[0] == edited)[1] = "Minou dort."

    return reshape


def sorted_without_hidden_columns(columns):
    columns[1][1] = "Minou dort."
    for column in columns[:-2]:
        column.append(column.pop(1))


@pytest.mark.parametrize(
    "reshape",
    [
        added("ID", 0, "7"),
        added("de", 1, "Katze"),
        added("fr (corrected)", 1, edited="fr (corrected)"),
        added("fr 2", 2),
        added("Editor", 2, "Anne"),
        added("Correction", 2, "OK", edited="Correction"),
        added("Correction", 2, "-"),
        lambda columns: (added("Notes", 2)(columns), columns.reverse()),
        lambda columns: (added("Notes", 2)(columns), columns.__delitem__(slice(2, -2))),
        sorted_without_hidden_columns,
    ],
)
def test_a_sheet_that_is_rearranged_gives_just_its_correction(reshape):
    draft()
    reshape(columns := [list(column) for column in zip(*openpyxl.load_workbook("r.xlsx").active.values, strict=True)])
    with Path("r.csv").open("w", newline="", encoding="utf-8") as file:
        csv.writer(file, delimiter=";").writerows(zip(*columns, strict=True))
    assert list(read_pairs(["r.csv"], "en", "fr")) == [(CAT, "Minou dort.")]
    assert identity_of(Entry.in_memory(Path("r.csv").read_bytes(), Path("r.csv")))[:2] == ("en", "fr")


def test_a_comment_on_a_cell_is_written_again_in_a_column():
    draft()
    book = openpyxl.load_workbook("r.xlsx")
    book.active["B2"].comment = Comment("Ask Anne.", "")
    book.save("r.xlsx")
    draft(lines=["A hen sings."])
    assert (CAT, "Ask Anne.") in [(row[0], row[-1]) for row in openpyxl.load_workbook("r.xlsx").active.values]


def test_a_review_that_is_written_again_keeps_and_uses_a_persons_work():
    draft()
    fill(CAT, "fr", "Minou dort.")
    fill(FOX, "Comments", "Ask Anne.")
    before = Path("r.xlsx").read_bytes()
    assert (draft()[0], Path("r.xlsx").read_bytes()) == ("Minou dort.", before)
    draft(lines=["A hen sings."])
    header, *rows = openpyxl.load_workbook("r.xlsx").active.values
    assert {row[0]: row[header.index("Comments")] for row in rows} == {
        "A hen sings.": None,
        CAT: None,
        FOX: "Ask Anne.",
    }
    assert learn("r.xlsx")[0] == {CAT: "Minou dort."}


def test_so_does_one_in_xliff():
    draft("r.xliff")
    replace_in("r.xliff", "Le chat", "Minou")
    replace_in("r.xliff", 'state="needs-review-translation"(?=[^>]*>Un chien)', 'state="translated"')
    assert draft("r.xliff", [CAT, "A hen sings."])[0] == "Minou dort."
    assert learn("r.xliff")[0] == {CAT: "Minou dort.", DOG: DRAFTS[DOG]}


def test_a_sheet_of_version_1_is_learnt_whole_but_replaces_no_correction_in_silence():
    book = openpyxl.Workbook()
    book.active.append(["en", "fr", "confidence", "origin", "reasons", "match", "context", "number"])
    for number, pair in enumerate((DRAFTS | {FOX: "Nul goupil."}).items()):
        book.active.append([*pair, 0.5, "model", None, None, None, number])
    book.save("r.xlsx")
    Store(Path("m.tsv"), ("en", "fr")).add([TranslationUnit(CAT, "Minou dort.")])
    learnt, said = learn("r.xlsx")
    assert (learnt, "skipped 1, as in r.xlsx" in said) == (DRAFTS | {CAT: "Minou dort.", FOX: "Nul goupil."}, True)
    draft()
    assert list(read_pairs(["r.xlsx"], "en", "fr")) == [(FOX, "Nul goupil.")]


@pytest.mark.parametrize(
    ("suffix", "template", "entry", "approval"),
    [
        (".po", "@", 'msgid "@"\nmsgstr ""\n\n', ('#, fuzzy\n(?=msgid "A dog)', "")),
        (
            ".xlf",
            '<xliff version="1.2"><file>@</file></xliff>',
            '<trans-unit id="1"><source>@</source></trans-unit>',
            ("needs-review-translation(?=[^>]*>A DOG)", "final"),
        ),
        (
            ".xlf",
            '<xliff version="2.0"><file>@</file></xliff>',
            '<unit id="1"><segment><source>@</source></segment></unit>',
            ('"translated"(?=[^>]*><source>A dog)', '"reviewed"'),
        ),
    ],
)
def test_po_and_xliff_are_learnt_by_the_same_rule(suffix, template, entry, approval):
    filled = run(suffix, template.replace("@", "".join(entry.replace("@", text) for text in DRAFTS)))
    Path(name := f"a{suffix}").write_text(filled.replace("THE CAT SLEEPS.", "Minou dort."), encoding="utf-8")
    replace_in(name, *approval)
    assert learn(name)[0] == {CAT: "Minou dort.", DOG: "A DOG BARKS."}


@pytest.mark.parametrize("name", ["m.tmx", "m.tsv", "m.csv", "m.jsonl"])
def test_a_correction_is_taken_back_with_its_earlier_versions(name):
    store = Store(Path(name), ("en", "fr"))
    for unit in (CAT, "Un."), (DOG, "Deux."), (CAT, "Trois."), (CAT, "Quatre.", "menu"):
        store.add([TranslationUnit(*unit)])
    assert (store.remove(CAT, ""), store.remove(CAT, "")) == (True, False)
    assert sorted(read_pairs([name], "en", "fr")) == [(DOG, "Deux."), (CAT, "Quatre.")]


@pytest.mark.parametrize(
    ("source", "target", "lost"),
    [
        ("Copy %s to %s", "Vers %2$s, de %1$s", None),
        ("Copy %s to %s", "Copier %s", "%s"),
        ("Saved", "%d enregistrés", "%d"),
        ("{} of {}", "{1} de {0}", None),
        ("Hi {name}", "Salut {nom}", "{name}"),
        (":Attribute is empty", "Le champ :attribute est vide", None),
        ("{n, plural, one {cat} other {cats}}", "{n, plural, one {chat} other {chats}}", None),
        ("100% sure, 5%off", "Sûr à 100 %", None),
        ("%5 indirim", "5% off", None),
    ],
)
def test_which_placeholder_a_correction_has_lost(source, target, lost):
    assert lost_placeholder(source, target) == lost
