"""Every release opens the state files of the earlier ones. The folders `state-N` are never made again."""

import json
import shutil
from pathlib import Path

import pytest
from projects.project import edit, in_empty_folder, read, sync, tree, write  # noqa: F401

from dragoman.projects.checksums import checksum
from dragoman.projects.state import FORMAT

WITH_EDITS = {
    "index.md": "Le chien aboie.",
    "page.html": "La voiture <b>rouge</b>.",
    **dict.fromkeys(["app.json", "app.po", "app.xlf"], "Ouvrez la porte"),
}


@pytest.fixture(params=range(1, FORMAT), autouse=True)
def stored(request, in_empty_folder):  # noqa: F811
    shutil.copytree(Path(__file__).parent / f"state-{request.param}", ".", dirs_exist_ok=True)


def test_nothing_is_translated_again():
    before, summary = tree("site/fr"), sync()
    assert (summary.seen, summary.failed, summary.outdated) == ([], {}, [Path("site/fr/index.md")])
    assert tree("site/fr") == before


def test_a_change_is_translated_and_the_edits_stay():
    for name in WITH_EDITS:
        edit(f"docs/{name.replace('.po', '.pot')}", "The cat sleeps.", "The cat wakes.")
    assert sync().seen == ["The cat wakes."] * len(WITH_EDITS)
    for name, text in WITH_EDITS.items():
        assert text in read(f"site/fr/{name}")
        assert "THE CAT WAKES." in read(f"site/fr/{name}")
    assert "Un renard est venu." in read("site/.dragoman-state")


def test_a_file_that_was_only_copied_is_translated_now_that_its_format_is_read():
    state = json.loads(read("site/.dragoman-state"))
    for path in "docs/a.eml", "site/fr/a.eml":
        write(path, "Subject: The hens\n\n")
    sums = dict.fromkeys(("source_checksum", "output_checksum"), checksum(b"Subject: The hens\n\n"))
    state["files"]["fr/a.eml"] = {"source": "../docs/a.eml", "target_lang": "fr"} | sums
    write("site/.dragoman-state", json.dumps(state))
    assert (sync().seen, read("site/fr/a.eml")) == (["The hens"], "Subject: THE HENS\n\n")


def test_a_persons_own_file_goes_out_of_date_with_its_source():
    write("docs/own.md", read("docs/own.md") + "\nMore.\n")
    assert Path("site/fr/own.md") in sync().outdated
    assert sync(accept=True).outdated == []
