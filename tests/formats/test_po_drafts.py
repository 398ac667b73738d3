"""Which fuzzy entries are redone."""

import shutil
import subprocess

import polib
import pytest
from formats.translators import Recorder, run

OLD, NEW = "You can close the window now.", "You cannot close the window now."

pytestmark = pytest.mark.skipif(not shutil.which("msgmerge"), reason="GNU gettext is not installed")


def catalogue(msgid, msgstr="", created="2026-01-01", revised="2026-01-02", flags=""):
    fields = [f"POT-Creation-Date: {created} 12:00+0000", f"PO-Revision-Date: {revised} 12:00+0100", "Language: fr"]
    header = "".join(f'"{field}\\n"\n' for field in [*fields, "Content-Type: text/plain; charset=UTF-8"])
    return f'msgid ""\nmsgstr ""\n{header}\n{flags}msgid "{msgid}"\nmsgstr "{msgstr}"\n'


@pytest.fixture(params=[[], ["--previous"]], ids=["plain", "previous"])
def merge(request, tmp_path):
    def merged(old, msgid):
        (tmp_path / "new.pot").write_text(catalogue(msgid, created="2026-02-01"))
        command = ["msgmerge", "-q", *request.param, "-", tmp_path / "new.pot"]
        return subprocess.run(command, input=old, capture_output=True, encoding="utf-8", check=True).stdout

    return merged


def test_the_translation_of_an_older_message_is_redone_once_and_kept_in_a_comment(merge):
    merged = merge(catalogue(OLD, "Vous pouvez fermer."), NEW)
    assert polib.pofile(merged)[0].msgstr == "Vous pouvez fermer."
    (entry,) = polib.pofile(redone := run(".po", merged))
    assert (entry.msgstr, entry.fuzzy, entry.previous_msgid) == (NEW.upper(), True, None)
    assert 'was: msgstr "Vous pouvez fermer."' in entry.tcomment
    assert (run(".po", redone, recorder := Recorder()), recorder.seen) == (redone, [])


def test_our_draft_is_redone_only_when_its_message_changes(merge):
    draft = run(".po", catalogue(OLD))
    run(".po", merge(draft, OLD), recorder := Recorder())
    assert recorder.seen == []
    (entry,) = polib.pofile(run(".po", merge(draft, NEW)))
    assert (entry.msgstr, entry.tcomment.count("dragoman"), "was:" in entry.tcomment) == (NEW.upper(), 1, False)


def test_a_draft_that_a_person_is_working_on_stays(merge):
    edited = run(".po", catalogue(OLD)).replace(OLD.upper(), "Presque fini")
    assert polib.pofile(run(".po", merge(edited, OLD)))[0].msgstr == "Presque fini"
    assert "Presque fini" in polib.pofile(run(".po", merge(edited, NEW)))[0].tcomment


def test_a_fuzzy_entry_stays_if_a_person_has_saved_the_file_since_the_merge():
    notes = []
    (entry,) = polib.pofile(run(".po", catalogue(OLD, "Pas sûr", flags="#, fuzzy\n"), notify=notes.append))
    assert entry.msgstr == "Pas sûr"
    assert "line 9: kept the fuzzy translations" in notes[0]
