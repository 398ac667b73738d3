"""Which files a project reads, writes and removes, and what a run leaves when it fails."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from formats.translators import by_pieces, shout
from projects.project import assert_settled, edit, in_empty_folder, read, sync, tree, write  # noqa: F401
from support import ROOT, cli

import dragoman
from dragoman.errors import DragomanError
from dragoman.projects import run
from dragoman.projects.state import FORMAT

STATE = "site/.dragoman-state"
MODEL = ROOT / "tests" / "release" / "format-1" / "transformer"

posix = pytest.mark.skipif(os.name != "posix", reason="needs links and signals")


def test_a_tree_is_mirrored_in_each_language():
    others = {"img/a.png": b"\x89PNG\0", "a.pdf": b"%PDF-", "CNAME": b"a", "a.ts": b"let a", "mkdocs.yml": b"a: b c"}
    for name, content in (others | {"a.md": "One.", "b/c.txt": "Two.", ".git/a.md": "No.", ".b.md": "No."}).items():
        write(f"docs/{name}", content)
    summary = sync(languages=["fr", "de"])
    assert tree("site/fr") == tree("site/de") == others | {"a.md": b"ONE.", "b/c.txt": b"TWO."}
    assert (str(summary), sorted(path.name for path in Path("site").iterdir())) == (
        "14 files: 4 written, 10 copied",
        [Path(STATE).name, "de", "fr"],
    )
    assert (summary.progress, summary.progress[-1]) == (sorted(summary.progress), 1)
    assert_settled(languages=["fr", "de"])


def test_the_state_is_the_same_wherever_the_project_stands_and_whatever_its_line_ends():
    for folder in "one", "two":
        write(f"{folder}/docs/a.md", "One.\n\nTwo.\n")
    sync("one/docs", "one/site/{lang}")
    sync(Path("two/docs").absolute(), "two/site/{lang}")
    assert tree("one") == tree("two")
    for name, content in tree("one").items():
        write(name, content.replace(b"\n", b"\r\n"))
    assert_settled()


def test_outputs_inside_the_source_are_not_translated_again():
    write("docs/a.md", "One.")
    for language in "fr", "de", "fr":
        sync(output="docs/{lang}", languages=[language])
    assert sorted(tree("docs")) == [".dragoman-state", "a.md", "de/a.md", "fr/a.md"]


def test_a_file_whose_source_is_gone_is_removed_unless_it_holds_a_persons_work():
    for name in "a/b.md", "c.md", "d.md", "e.png", "f.png":
        write(f"docs/{name}", "One.")
    write("other/g.md", "One.")
    sync()
    sync("other")
    edit("site/fr/c.md", "ONE", "Un")
    sync()
    for name in "d.md", "f.png", "own.md":
        write(f"site/fr/{name}", "Un.")
    shutil.rmtree("docs")
    Path("docs").mkdir()
    assert (len(sync(check=True).outdated), len(tree("site/fr"))) == (5, 7)
    assert (len(sync().outdated), sorted(tree("site/fr"))) == (3, ["c.md", "d.md", "f.png", "g.md", "own.md"])
    assert not Path("site/fr/a").exists()


def test_a_picture_follows_its_source_unless_a_person_has_replaced_it():
    for name in "a.png", "b.png":
        write(f"docs/{name}", "old")
    sync()
    write("site/fr/b.png", "own")
    for name in "a.png", "b.png":
        write(f"docs/{name}", "new")
    assert (len(sync().notes), tree("site/fr")) == (1, {"a.png": b"new", "b.png": b"own"})
    assert_settled()


def test_links_between_pages_keep_working():
    write("docs/guide/setup.md", "# Set up\n\n## First steps\n\n## Later on\n")
    write("docs/index.md", "# First steps\n\n[Go](guide/setup.md#first-steps)\n")

    translator = by_pieces(lambda pieces: ["Le ", *pieces])

    sync(translator=translator)
    assert (
        read("site/fr/guide/setup.md") == '# Le Set up\n\n## <a id="first-steps"></a>Le First steps\n\n## Le Later on\n'
    )
    assert "<a" not in read("site/fr/index.md")
    edit("site/fr/guide/setup.md", "Le First steps", "Débuts")
    write("docs/more.md", "[Go](/docs/guide/setup/#later-on)")
    sync(translator=translator)
    assert read("site/fr/guide/setup.md").endswith('"first-steps"></a>Débuts\n\n## <a id="later-on"></a>Le Later on\n')
    assert_settled()


@pytest.mark.parametrize(
    ("name", "settings", "heading"),
    [
        ("docusaurus.config.ts", "", "# Un {#one}"),
        ("mkdocs.yml", "markdown_extensions:\n  - attr_list\n", "# Un {#one}"),
        ("mkdocs.yml", "markdown_extensions:\n  # - attr_list\n", '# <a id="one"></a>Un'),
    ],
)
def test_an_anchor_is_written_as_the_site_reads_it(name, settings, heading):
    write(name, settings)
    write("docs/a.md", "# One\n\n[Up](#one)\n")
    sync(translator=by_pieces(lambda pieces: ["Une"] if pieces == ["One"] else pieces))
    edit("site/fr/a.md", "Une", "Un")
    edit("docs/a.md", "Up", "Top")
    assert (sync().seen, read("site/fr/a.md")) == (["Top"], f"{heading}\n\n[TOP](#one)\n")


@posix
def test_links_lead_nothing_in_or_out():
    for name in "docs/a.md", "docs/sub/b.md", "docs/z.md", "private/c.md":
        write(name, "One.")
    Path("site/fr").mkdir(parents=True)
    links = {"docs/alias.md": "a.md", "docs/c.md": "../private/c.md", "docs/loop": ".", "docs/broken.md": "none"}
    for name, target in (links | {"site/fr/sub": "../../private", "site/fr/z.md": "../../docs/z.md"}).items():
        Path(name).symlink_to(target)
    summary = sync()
    assert ([path.name for path in summary.written], len(summary.notes)) == (["a.md", "alias.md"], 3)
    assert (len(summary.failed), tree("private"), read("docs/z.md")) == (2, {"c.md": b"One."}, "One.")


def test_a_state_file_cannot_have_a_file_removed_elsewhere():
    write("docs/a.png", "same")
    write("own.png", "same")
    sync()
    Path("docs/a.png").unlink()
    edit(STATE, '"fr/a.png"', '"../own.png"')
    assert (sync().removed, read("own.png")) == ([], "same")


def test_an_edit_made_during_the_run_stays():
    write("docs/a.md", "One.")
    sync()
    write("docs/a.md", "Two.")
    assert len(sync(translator=lambda passages: write("site/fr/a.md", "Un.") or passages).failed) == 1
    assert read("site/fr/a.md") == "Un."


def test_a_second_run_at_the_same_time_is_refused():
    write("docs/a.md", "One.")
    (reason,) = sync(translator=lambda _: sync()).failed.values()
    assert "another run is writing to site" in reason


KILLED = """
import os, signal, sys
from dragoman.projects import run
from projects.project import sync

def write_bytes(path, data, write=run.write_bytes):
    if path.name != "b.md" or sys.argv[1] == "after":
        write(path, data)
    if path.name == "b.md":
        os.kill(os.getpid(), signal.SIGKILL)

run.write_bytes = write_bytes
sync()
"""


@posix
@pytest.mark.parametrize(("moment", "left"), [("before", ["New b.", "New c."]), ("after", ["New c."])])
def test_a_killed_run_is_taken_up_where_it_stopped(moment, left):
    for age in "Old", "New":
        for name in "abc":
            write(f"docs/{name}.md", f"{age} {name}.")
        if age == "Old":
            sync()
    paths = os.pathsep.join([str(ROOT / "tests"), str(Path(dragoman.__file__).parent.parent)])
    assert (
        subprocess.run([sys.executable, "-c", KILLED, moment], env=os.environ | {"PYTHONPATH": paths}).returncode == -9
    )
    assert (sync().seen, '"person"' in read(STATE)) == (left, False)
    assert sorted(tree("site")) == [".dragoman-state", "fr/a.md", "fr/b.md", "fr/c.md"]


def test_a_file_that_cannot_be_written_is_not_recorded(monkeypatch):
    def write_bytes(path, data):
        if path.name == "a.md":
            raise DragomanError("the disk is full")
        write(path, data)

    for name in "ab":
        write(f"docs/{name}.md", "Old.")
    sync(translator=shout)
    for name in "ab":
        write(f"docs/{name}.md", f"New {name}.")
    with monkeypatch.context() as patch:
        patch.setattr(run, "write_bytes", write_bytes)
        assert len(sync().failed) == 1
    assert (sync().seen, read("site/fr/a.md")) == (["New a."], "NEW A.")


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (f'"format": {FORMAT}', f'"format": {FORMAT + 1}', "upgrade"),
        (' "files"', '<<<<<<< HEAD\n "files"', "line 3: damaged"),
        ('"translation"', '"other"', "damaged at files.fr/a.md"),
    ],
)
def test_a_state_that_cannot_be_read_stops_the_run(old, new, message):
    write("docs/a.md", "One.")
    sync()
    edit(STATE, old, new)
    before = tree()
    with pytest.raises(DragomanError, match=message):
        sync()
    assert tree() == before


def test_the_command_goes_on_past_a_bad_file_and_a_check_needs_no_model():
    write("docs/a.po", "not a catalogue")
    write("docs/b.md", "We see a bird.")
    words = ["translate", "-i", "docs/", "-o", "site/{lang}/"]
    assert (cli(*words, "--to", "fr", "--check").status, Path("site").exists()) == (2, False)
    result = cli(*words, "-m", MODEL, "--threads", 1)
    assert (result.status, result.out, "oiseau" in read("site/fr/b.md")) == (2, "", True)
    assert result.err.startswith(f"dragoman: {Path('docs/a.po')}, line 1: ")
    assert result.err.endswith("2 files: 1 written, 1 failed; 1 string translated\n")
    Path("docs/a.po").unlink()
    assert cli(*words, "--check", "-m", "missing").status == cli(*words, "-m", MODEL).status == 0
    write("docs/b.md", "We see a cat.")
    assert cli(*words, "--check").status == 1


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("-i docs", "is a folder"),
        ("-i docs -o docs --to fr", "the input itself"),
        ("-i docs -o {lang} --to docs", "the input itself"),
        ("-i docs -o site --to fr,de", "several languages"),
        ("-i docs -o site/{lang} --to fr,../a", "not a list of languages"),
        ("-i docs -o site/{lang} --to fr,ja", "Japanese|ja"),
        ("-i docs -o site/{lang} --json", "need plain text"),
        ("-i docs -o site/{lang} --format md", "leave out --format"),
        ("-i docs -o site/{lang} --glossary none.tsv", "none.tsv"),
        ("-i docs -o site/{lang} --beam 0", "out of range"),
        ("-i docs -o docs/a.md", "is a file"),
        ("-i docs/a.md -o {lang}.html", "not converted"),
        ("-i docs/a.md -o b.md --check", "--check needs"),
        ("-i docs/a.md -o b.md --to fr,de", "--to fr,de needs"),
    ],
)
def test_a_mistake_gets_one_line_and_changes_nothing(words, message):
    write("docs/a.md", "We see a bird.")
    write("docs/b.md", "We see a cat.")
    before, result = tree(), cli("translate", "-m", MODEL, *words.split())
    assert (result.status, result.err.count("\n"), tree()) == (2, 1, before)
    assert any(part in result.err for part in message.split("|"))


def test_the_python_function():
    write("en.json", '{"a": "We see a bird."}')
    summary = dragoman.translate_project("en.json", "{lang}.json", MODEL, threads=1)
    assert (summary.written, summary.strings, "oiseau" in read("fr.json")) == ([Path("fr.json")], 1, True)
    assert dragoman.translate_project("en.json", "{lang}.json", check=True).unchanged == [Path("fr.json")]
