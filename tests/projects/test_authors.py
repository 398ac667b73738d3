"""A person's text beats the machine's, and nothing is called current that is not."""

import json
import shutil
from pathlib import Path

import openpyxl
import pytest
from projects.project import assert_settled, edit, in_empty_folder, read, sync, tree, write  # noqa: F401
from projects.test_changes import STATE, TEXTS, WRITERS, without
from scripted import ScriptedBackend

from dragoman.api.projects import LazyModels
from dragoman.content import Content
from dragoman.content.passages import Passage
from dragoman.projects.layout import ProjectLayout
from dragoman.projects.run import ProjectRun, ProjectTask
from dragoman.translator import Pipeline

CAT, DOG, HEN, FOX = TEXTS.values()
FORMATS = ["a.json", "a.md", "a.html", "a.po", "a.xlf", "a.ts", "a.xcstrings"]


def with_tables(languages=("fr",), glossary=None, memory=None, **task):
    """A run by the whole translator. The summary has the texts that its model has `seen`."""
    backend = ScriptedBackend({text: text.replace(" ", " la ", 1) for text in [*TEXTS.values(), "An ant works."]})
    models = LazyModels([], "en", {"glossary": glossary, "memory": memory}, None, task.get("check", False), None)
    models._pipeline, models.name = lambda *_: Pipeline(backend), lambda *_: "scripted"
    models.reads_context = lambda *_: False
    summary = ProjectRun(ProjectLayout(Path("docs"), Path("site/{lang}")), languages, models, ProjectTask(**task)).run()
    assert summary.failed == {}
    summary.seen = list(dict.fromkeys(request.content.text for request in backend.requests))
    return summary


@pytest.mark.parametrize(
    ("name", "source", "old", "new"),
    [
        ("a.yml", "en:\n  a: Good day\n  date:\n    order: [:year, :day]\n", ":year, :day", ":day, :year"),
        ("a.yml", 'en:\n  a: Good day\n  number:\n    format:\n      delimiter: ","\n', '","', '""'),
        ("a.json", '{"a": "Good day", "b": "Hello there", "c": "See you", "week": 0}', "0", "1"),
        (
            "a.xml",
            '<resources><string name="a">Good day</string><bool name="b">true</bool></resources>',
            "true",
            "false",
        ),
    ],
)
def test_an_edit_of_a_value_with_no_words_stays(name, source, old, new):
    write(f"docs/{name}", source)
    sync()
    edit(f"site/fr/{name}", old, new)
    edit(f"docs/{name}", "Good day", "Good night")
    assert (sync().outdated, "GOOD NIGHT" in read(f"site/fr/{name}"), new in read(f"site/fr/{name}")) == (
        [],
        True,
        True,
    )


@pytest.mark.parametrize("name", FORMATS)
def test_of_an_old_copy_only_the_edit_is_taken(name):
    write(f"docs/{name}", WRITERS[name](TEXTS))
    sync()
    copy = read(output := f"site/fr/{name}")
    edit(output, FOX.upper(), "Nul renard.")
    write(f"docs/{name}", WRITERS[name]({"ant": "An ant works."} | TEXTS | {"cat": "The cat wakes."}))
    sync()
    write(output, copy.replace(DOG.upper(), "Un chien aboie."))
    assert sync(check=True).outdated == [Path(output)]
    sync()
    assert all(text in read(output) for text in ("AN ANT WORKS.", "THE CAT WAKES.", "Un chien aboie.", "Nul renard."))
    assert_settled()


@pytest.mark.parametrize("name", ["a.json", "a.md", "a.xlf"])
def test_an_edit_of_a_translation_that_was_already_stale_is_outdated_until_it_is_accepted(name):
    write(f"docs/{name}", WRITERS[name](TEXTS))
    sync()
    copy = read(output := f"site/fr/{name}")
    edit(f"docs/{name}", "barks at night", "is quiet")
    sync()
    write(output, copy.replace("AT NIGHT", "LA NUIT AT NIGHT"))
    assert sync().outdated == sync(check=True).outdated == [Path(output)]
    assert (sync(accept=True).outdated, "LA NUIT" in read(output)) == ([], True)
    assert_settled()


def test_a_file_that_is_only_saved_in_another_way_has_no_edits():
    write("docs/a.json", '{"a": "The café is open.", "b": "Yes/no."}')
    sync()
    write("site/fr/a.json", json.dumps(json.loads(read("site/fr/a.json")), indent=4).replace("/", "\\/"))
    edit("docs/a.json", "open", "shut")
    assert (sync().outdated, '"person"' in read(STATE)) == ([], False)


@pytest.mark.parametrize(
    ("change", "mend"),
    [(("cat sleeps", "cat wakes"), ("CAT SLEEPS", "chat veille")), ((f"{DOG}\n\n", ""), (f"{DOG.upper()}\n\n", ""))],
)
def test_a_kept_file_is_out_of_date_until_the_very_string_is_seen_to(change, mend):
    write("docs/a.md", WRITERS["a.md"](TEXTS))
    sync()
    write("site/fr/a.md", stale := read("site/fr/a.md") + "Traduit par Anne.\n")
    sync()
    edit("docs/a.md", *change)
    for old, new in ("Anne", "Anna"), ("OUR HEN", "Ma poule"):
        assert sync().outdated
        edit("site/fr/a.md", old, new)
    assert sync(check=True).outdated
    edit("site/fr/a.md", *mend)
    assert sync().outdated == []
    assert_settled()
    write("site/fr/a.md", stale)
    assert sync().outdated


def test_strings_that_are_adopted_are_counted():
    write("docs/a.json", WRITERS["a.json"](TEXTS))
    sync()
    Path(STATE).unlink()
    summary = sync()
    assert (summary.adopted, "4 strings adopted" in str(summary), len(summary.notes), sync().adopted) == (4, True, 1, 0)


@pytest.mark.parametrize(
    ("name", "change"),
    [
        ("list.json", lambda texts, new: {"ant": new, **texts}),
        ("list.json", lambda texts, new: dict(list(texts.items())[1:])),
        ("list.json", lambda texts, new: dict(reversed(texts.items()))),
        ("a.md", lambda texts, new: dict(reversed(texts.items()))),
        ("a.xml", lambda texts, new: {f"the_{key}": text for key, text in texts.items()}),
    ],
)
def test_strings_that_are_moved_in_both_files_keep_their_sources_and_authors(name, change):
    spell = WRITERS.get(name, lambda texts: json.dumps({"steps": list(texts.values())}))
    write(f"docs/{name}", spell(TEXTS))
    sync()
    translations = change({key: text.upper() for key, text in TEXTS.items()}, "Une fourmi.")
    write(f"docs/{name}", spell(sources := change(TEXTS, "An ant works.")))
    write(f"site/fr/{name}", spell(translations))
    assert (sync().outdated, read(f"site/fr/{name}")) == ([], spell(translations))
    assert sync(redo=True).seen == [text for text in sources.values() if text in TEXTS.values()]


def test_an_item_that_is_deleted_from_a_translated_list_is_translated_anew():
    write("docs/a.json", json.dumps({"steps": [CAT, DOG, HEN]}))
    sync()
    edit("site/fr/a.json", f'"{CAT.upper()}", ', "")
    assert (sync().seen, read("site/fr/a.json")) == (
        [CAT],
        json.dumps({"steps": [CAT.upper(), DOG.upper(), HEN.upper()]}),
    )


@pytest.mark.parametrize(("name", "other"), [("a.json", "0.json"), ("a.md", "z.md"), ("a.po", "z.po")])
def test_an_edit_follows_its_string_into_another_file(name, other):
    write(f"docs/{name}", WRITERS[name](TEXTS))
    sync()
    edit(f"site/fr/{name}", CAT.upper(), "Minou dort.")
    write(f"docs/{name}", WRITERS[name](without("cat")))
    write(f"docs/{other}", WRITERS[name]({"cat": CAT}))
    assert (sync().seen, "Minou dort." in read(f"site/fr/{other}")) == ([], True)
    assert_settled()


def test_a_kept_file_that_lacks_a_correction_is_out_of_date():
    write("docs/a.md", WRITERS["a.md"](TEXTS))
    with_tables()
    write("site/fr/a.md", read("site/fr/a.md") + "Une note.\n")
    memory = {DOG: "A la dog barks at night."}
    assert with_tables().outdated == with_tables(memory=memory).outdated == []
    memory |= {CAT: "Minou dort.", HEN: "Cocotte chante."}
    assert with_tables(memory=memory, check=True).outdated == with_tables(memory=memory).outdated != []
    edit("site/fr/a.md", "The la cat sleeps.", "Minou dort.")
    assert with_tables(memory=memory).outdated != with_tables(memory=memory, accept=True).outdated == []
    assert with_tables(memory=memory | {"Hi.": "Salut."}, check=True).outdated == []


def test_an_edit_follows_its_string_in_a_list():
    write("docs/a.json", json.dumps({"steps": [CAT, DOG]}))
    sync()
    edit("site/fr/a.json", DOG.upper(), "Un chien aboie.")
    write("docs/a.json", json.dumps({"steps": [HEN, FOX, DOG.replace("night", "noon"), CAT]}))
    assert sync().outdated
    assert json.loads(read("site/fr/a.json"))["steps"] == [HEN.upper(), FOX.upper(), "Un chien aboie.", CAT.upper()]


@pytest.mark.parametrize("name", ["a.md", "a.json", "a.po"])
@pytest.mark.parametrize("output_too", [False, True])
def test_an_edit_follows_a_renamed_file(name, output_too):
    write(f"docs/{name}", WRITERS[name](TEXTS))
    sync()
    edit(f"site/fr/{name}", DOG.upper(), "Un chien aboie.")
    Path(f"docs/{name}").unlink()
    write(f"docs/b{name}", WRITERS[name](TEXTS | {"cat": "The cat wakes."}))
    if output_too:
        Path(f"site/fr/{name}").rename(f"site/fr/b{name}")
    assert (sync().seen, list(tree("site/fr"))) == (["The cat wakes."], [f"b{name}"])
    assert "Un chien aboie." in read(f"site/fr/b{name}")
    assert_settled()


@pytest.mark.parametrize("name", FORMATS)
def test_a_deleted_output_gets_its_edits_back_and_keeps_those_that_were_removed(name):
    write(f"docs/{name}", WRITERS[name](TEXTS))
    sync()
    edit(f"site/fr/{name}", DOG.upper(), "Un chien aboie.")
    edit(f"site/fr/{name}", FOX.upper(), "Nul renard.")
    write(f"docs/{name}", WRITERS[name](without("fox")))
    sync()
    shutil.rmtree("site/fr")
    assert (sync().seen, "Un chien aboie." in read(f"site/fr/{name}")) == ([CAT, HEN], True)
    write(f"docs/{name}", WRITERS[name](TEXTS))
    assert (sync().seen, "Nul renard." in read(f"site/fr/{name}")) == ([], True)


@pytest.mark.parametrize("name", FORMATS)
def test_a_new_term_or_match_redoes_just_the_machines_strings_that_it_affects(name):
    write(f"docs/{name}", WRITERS[name](TEXTS))
    with_tables()
    edit(f"site/fr/{name}", "A la dog barks", "Un chien aboie")
    tables = {"glossary": {"hen": "poule", "dog": "toutou"}, "memory": {CAT: "Minou dort.", DOG: "Non."}}
    assert with_tables(check=True, **tables).outdated
    summary = with_tables(**tables)
    assert (summary.strings, summary.seen) == (2, [HEN])
    assert all(text in read(f"site/fr/{name}") for text in ("Minou dort.", "poule", "Un chien aboie", "No la fox"))
    assert (with_tables(**tables).strings, with_tables().strings, with_tables(check=True, **tables).outdated) == (
        0,
        0,
        [],
    )
    assert with_tables(redo=True, **tables).strings == 3
    assert "Un chien aboie" in read(f"site/fr/{name}")


@pytest.mark.parametrize("name", ["z.json", "z.md", "z.po"])
def test_a_new_string_gets_what_a_person_wrote_for_its_like_in_any_file(name):
    write(f"docs/{name}", WRITERS[f"a{name[1:]}"](TEXTS))
    with_tables()
    edit(f"site/fr/{name}", "The la cat sleeps.", "Minou dort.")
    write("docs/a.html", f"<p>{CAT}</p><p>{DOG}</p>")
    assert (with_tables().seen, read("site/fr/a.html")) == ([DOG], "<p>Minou dort.</p><p>A la dog barks at night.</p>")


def test_each_language_has_a_review_whose_corrections_flow_back():
    def rows(language):
        return [row[:2] for row in openpyxl.load_workbook(f"review.{language}.xlsx").active.values][1:]

    write("docs/a.json", WRITERS["a.json"](without("fox")))
    with_tables(languages := ["fr", "de"])
    edit("site/fr/a.json", "Our la hen sings.", "Ma poule chante.")
    with_tables(languages, review=(review := Path("review.xlsx")))
    assert (len(rows("fr")), len(rows("de"))) == (2, 3)
    book = openpyxl.load_workbook("review.fr.xlsx")
    next(row for row in book.active if row[0].value == CAT)[1].value = "Minou dort."
    book.save("review.fr.xlsx")
    write("docs/b.md", FOX)
    assert with_tables(languages, review=review).seen == [FOX]
    assert sorted(rows("fr")) == [(DOG, "A la dog barks at night."), (FOX, "No la fox came."), (CAT, "Minou dort.")]
    assert with_tables(languages, review=review).strings == 0
    with_tables(redo=True)
    assert "Minou dort." in read("site/fr/a.json")


def test_with_no_lang_the_state_stands_outside_the_output_and_an_older_one_moves_there():
    write("docs/a.md", "One.\n\nThe secret plan.\n")
    sync(output="site")
    edit("site/a.md", "ONE.", "Un.")
    sync(output="site")
    record = json.loads(read(".dragoman-state"))["files"]["site/a.md"]
    strings = [
        {"source": "One.", "translation": "Un.", "edited": True},
        {"source": "The secret plan.", "translation": "THE SECRET PLAN."},
    ]
    released = {key: record[key] for key in record if "checksum" in key or "lang" in key}
    Path(".dragoman-state").unlink()
    write(
        STATE, json.dumps({"format": 1, "files": {"a.md": released | {"source": "../docs/a.md", "strings": strings}}})
    )
    write("docs/a.md", "One.\n")
    assert (sync(output="site").seen, tree("site")) == ([], {"a.md": b"Un.\n"})
    assert "secret" not in read(".dragoman-state").lower()


@pytest.mark.parametrize("name", ["a.json", "a.md"])
def test_an_edit_that_breaks_a_placeholder_is_named_and_can_be_undone(name):
    write(
        f"docs/{name}", '{"a": "Hello {NAME}.", "b": "Save it."}' if name == "a.json" else "Hello {NAME}.\n\nSave it."
    )
    sync()
    first = read(f"site/fr/{name}")
    edit(f"site/fr/{name}", "{NAME}", "{NOM}")
    assert "drops or repeats {NAME}" in sync().notes[0]
    write(f"site/fr/{name}", first)
    assert (sync().notes, read(f"site/fr/{name}"), "{NOM}" in read(STATE)) == ([], first, True)
    assert_settled()


def test_a_string_that_a_language_model_failed_on_is_not_current_and_is_asked_for_again():
    def run(has_failed, **task):
        models = LazyModels([], "en", {}, None, task.get("check", False), None)
        answer = Content.of(["The cat." if has_failed else "Le chat."])
        models.translator = lambda *_: lambda passages, assess: [Passage(answer, has_failed=has_failed)] * len(passages)
        models.name, models.reads_context = lambda *_: "scripted", lambda *_: True
        return ProjectRun(ProjectLayout(Path("docs"), Path("site/{lang}")), ["fr"], models, ProjectTask(**task)).run()

    write("docs/a.md", "The cat.")
    assert run(True).outdated == run(True, check=True).outdated == [Path("site/fr/a.md")]
    assert (run(False).outdated, read("site/fr/a.md"), run(True, check=True).outdated) == ([], "Le chat.", [])
    assert run(True, redo=True, accept=True).outdated == run(True, check=True).outdated == []
