"""A second run translates what has changed, and loses no edit."""

import io
import json
import shutil
import subprocess
import tempfile
from contextlib import chdir
from pathlib import Path

import docx
import polib
import pytest
from formats.test_contract import SUFFIXES, sample
from formats.translators import hostile, run
from hypothesis import given, settings
from hypothesis import strategies as st
from projects.project import assert_settled, edit, in_empty_folder, read, sync, tree, write  # noqa: F401

STATE = "site/.dragoman-state"


def each(form, start="", end="", separator=""):
    return lambda texts: start + separator.join(form.format(key=k, text=t) for k, t in texts.items()) + end


XLIFF = '<xliff version="1.2" xmlns="urn:oasis:names:tc:xliff:document:1.2"><file source-language="en"><body>\n'
XLIFF_2 = '<xliff version="2.0" xmlns="urn:oasis:names:tc:xliff:document:2.0" srcLang="en"><file id="f">\n'
WRITERS = {
    "a.txt": each("{text}\n"),
    "a.md": each("{text}\n\n"),
    "a.html": each("<p>{text}</p>\n", '<html lang="en">', "</html>"),
    "a.json": lambda texts: json.dumps(texts, indent=1),
    "a.yml": each("{key}: {text}\n"),
    "a.properties": each("{key}={text}\n"),
    "a.strings": each('"{key}" = "{text}";\n'),
    "a.xml": each('<string name="{key}">{text}</string>\n', "<resources>\n", "</resources>"),
    "a.resx": each('<data name="{key}"><value>{text}</value></data>\n', "<root>\n", "</root>"),
    "a.xlf": each('<trans-unit id="{key}"><source>{text}</source></trans-unit>\n', XLIFF, "</body></file></xliff>"),
    "a.xliff": each('<unit id="{key}"><segment><source>{text}</source></segment></unit>\n', XLIFF_2, "</file></xliff>"),
    "a.xcstrings": lambda texts: json.dumps(
        {
            "sourceLanguage": "en",
            "strings": {key: {"localizations": {"en": {"stringUnit": {"value": it}}}} for key, it in texts.items()},
        }
    ),
    "template.ts": each(
        '<message id="{key}"><source/><translation>{text}</translation></message>\n',
        '<TS version="2.1" language="en"><context><name>c</name>\n',
        "</context></TS>",
    ),
    "a.po": each('msgid "{text}"\nmsgstr ""\n\n'),
    "a.ts": each(
        '<message><source>{text}</source><translation type="unfinished"/></message>\n',
        '<TS version="2.1"><context><name>c</name>\n',
        "</context></TS>",
    ),
}
NAMED_BY_SOURCE = ("a.po", "a.ts")
TEXTS = {"cat": "The cat sleeps.", "dog": "A dog barks at night.", "hen": "Our hen sings.", "fox": "No fox came."}


def without(key):
    return {other: text for other, text in TEXTS.items() if other != key}


@pytest.mark.parametrize("name", WRITERS)
def test_new_and_changed_strings_are_translated_and_an_edit_stays(name):
    write(f"docs/{name}", WRITERS[name](TEXTS))
    assert sync().seen == list(TEXTS.values())
    edit(f"site/fr/{name}", "A DOG BARKS AT NIGHT.", "Un chien aboie.")
    write(f"docs/{name}", WRITERS[name]({"ant": "An ant works.", **without("fox"), "hen": "Our hen is quiet."}))
    before = tree()
    assert (sync(check=True).outdated, tree()) == ([Path("site/fr", name)], before)
    assert sync().seen == ["An ant works.", "Our hen is quiet."]
    output = read(f"site/fr/{name}")
    assert all(text in output for text in ("AN ANT WORKS.", "THE CAT SLEEPS.", "Un chien aboie.", "OUR HEN IS QUIET."))
    assert "FOX CAME" not in output
    assert "SINGS" not in output
    assert_settled()


@pytest.mark.parametrize("name", [name for name in WRITERS if name not in NAMED_BY_SOURCE])
def test_an_edit_whose_source_changes_stays_and_is_outdated_until_it_is_corrected(name):
    write(f"docs/{name}", WRITERS[name](TEXTS))
    sync()
    edit(f"site/fr/{name}", "A DOG BARKS AT NIGHT.", "Un chien aboie.")
    edit(f"docs/{name}", "A dog barks", "A dog never barks")
    for summary in sync(), sync(check=True), sync():
        assert (summary.seen, summary.outdated) == ([], [Path("site/fr", name)])
        assert "Un chien aboie." in summary.notes[0]
    edit(f"site/fr/{name}", "Un chien aboie.", "Jamais un chien.")
    assert sync(check=True).outdated == sync().outdated == []
    assert_settled()


@pytest.mark.parametrize("name", WRITERS)
def test_an_edit_whose_source_is_gone_is_put_aside(name):
    write(f"docs/{name}", WRITERS[name](TEXTS))
    sync()
    edit(f"site/fr/{name}", "A DOG BARKS AT NIGHT.", "Un chien aboie.")
    write(f"docs/{name}", WRITERS[name](without("dog")))
    sync()
    if name == "a.po":
        assert [entry.msgstr for entry in polib.pofile("site/fr/a.po").obsolete_entries()] == ["Un chien aboie."]
    else:
        assert ("Un chien" in read(f"site/fr/{name}"), "Un chien" in read(STATE)) == (False, True)
    assert_settled()


@pytest.mark.parametrize("name", WRITERS)
def test_a_translation_that_was_there_before_is_a_persons(name):
    write(f"docs/{name}", WRITERS[name](TEXTS))
    write(f"site/fr/{name}", own := run(Path(name).suffix, WRITERS[name](TEXTS)).replace("CAT SLEEPS", "chat dort"))
    assert (sync().seen, read(f"site/fr/{name}")) == ([], own)
    write(f"docs/{name}", WRITERS[name](TEXTS | {"ant": "An ant works."}))
    assert sync().seen == ["An ant works."]
    assert "chat dort" in read(f"site/fr/{name}")
    assert_settled()


@pytest.mark.parametrize("suffix", SUFFIXES.values())
def test_every_format_gives_what_it_gives_alone_and_then_settles(suffix):
    write(f"docs/a{suffix}", sample(suffix))
    first = sync()
    assert (len(first.written), first.failed) == (1, {})
    if suffix not in (".po", ".xlf", ".ts") and not sample(suffix).startswith(b"PK"):
        assert tree("site/fr") == {f"a{suffix}": run(suffix, sample(suffix))}
    assert_settled()
    # With no checksum to go by, each string is read back, and none may seem to have been edited.
    state = json.loads(read(STATE))
    state["files"][f"fr/a{suffix}"] |= {"output_checksum": "", "source_checksum": ""}
    write(STATE, json.dumps(state))
    again = sync()
    assert (again.seen, again.written, again.failed, '"person"' in read(STATE)) == ([], [], {}, False)
    assert again.outdated == []


@pytest.mark.parametrize("suffix", [".md", ".html", ".json", ".srt"])
@settings(max_examples=5)
@given(seed=st.integers(0, 999))
def test_any_translation_is_remembered_exactly(suffix, seed):
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        write(f"docs/a{suffix}", sample(suffix))
        assert sync(translator=hostile(seed)).failed == {}
        first = read(f"site/fr/a{suffix}")
        write(f"docs/a{suffix}", sample(suffix) + b"\n")
        assert (sync().seen, read(f"site/fr/a{suffix}").rstrip()) == ([], first.rstrip())


def test_an_edit_keeps_its_own_markup_and_its_place_among_equal_paragraphs():
    write("docs/a.md", "# One\n\nSee this.\n\n# Two\n\n> See this.\n")
    sync()
    edit("site/fr/a.md", "> SEE THIS.", "> Voir [*ceci*](b.md)\n> et `cela`.")
    write("docs/a.md", "# Zero\n\nSee this.\n\n" + read("docs/a.md"))
    assert sync().seen == ["Zero"]
    assert read("site/fr/a.md").endswith("# ONE\n\nSEE THIS.\n\n# TWO\n\n> Voir [*ceci*](b.md)\n> et `cela`.\n")


@pytest.mark.parametrize(("old", "new"), [("ONE.\n", "ONE.\n\nUne note.\n"), ("# code", "# du code")])
def test_a_file_with_edits_between_its_strings_is_kept(old, new):
    write("docs/a.md", "One.\n\n```\n# code\n```\n")
    sync()
    edit("site/fr/a.md", old, new)
    assert sync().written == []
    assert_settled()
    edit("docs/a.md", "One.", "One.\n\nTwo.")
    own = read("site/fr/a.md")
    for summary in sync(), sync(check=True), sync():
        assert (summary.outdated, read("site/fr/a.md")) == ([Path("site/fr/a.md")], own)
        assert "is kept" in summary.notes[0]
    edit("site/fr/a.md", "ONE.", "ONE.\n\nDeux.")
    assert sync().outdated == []
    assert_settled()


def test_missing_keys_are_added_to_a_persons_file_whatever_its_layout():
    own = {"c": "{n, plural, =0 {Rien} other {<b>#</b> choses}}", "a": "Un", "d": ""}
    write("locales/en.json", json.dumps({"a": "One", "b": "Two", "c": "{n} things", "d": "Four"}, indent=2))
    write("locales/fr.json", json.dumps(own))
    assert sync("locales/en.json", "locales/{lang}.json").seen == ["Two", "Four"]
    assert json.loads(read("locales/fr.json")) == own | {"b": "TWO", "d": "FOUR"}


@pytest.mark.parametrize(("own", "reason"), [("# Relu par Zoé\na: Un\n", "Relu"), ("a: Un\nz: Zut\n", "the key z")])
def test_a_keyed_file_with_more_than_its_source_is_kept(own, reason):
    write("docs/a.yml", "a: The first one\nb: The second one\n")
    write("site/fr/a.yml", own)
    for summary in sync(), sync():
        assert (read("site/fr/a.yml"), len(summary.outdated), reason in summary.notes[0]) == (own, 1, True)


def test_a_renamed_key_keeps_its_edit_and_a_deleted_one_is_translated_anew():
    write("docs/a.json", '{"a": "One", "b": "Two"}')
    sync()
    write("site/fr/a.json", '{"a": "Un"}')
    edit("docs/a.json", '"a"', '"first"')
    assert (sync().seen, json.loads(read("site/fr/a.json"))) == (["Two"], {"first": "Un", "b": "TWO"})


def test_an_output_that_no_longer_parses_is_kept():
    write("docs/a.json", '{"a": "One"}')
    sync()
    write("site/fr/a.json", '{"a": "Un" oops}')
    edit("docs/a.json", "One", "Two")
    assert "a.json, line 1" in sync().failed[Path("site/fr/a.json")]
    assert "oops" in read("site/fr/a.json")


@pytest.mark.parametrize("restyled", [False, True])
def test_an_edit_in_a_word_document_stays(restyled):
    def save(*texts):
        document = docx.Document()
        for text in texts:
            document.add_paragraph(text)
        document.save(stream := io.BytesIO())
        write("docs/a.docx", stream.getvalue())

    save("One.", "Two.")
    sync()
    document = docx.Document("site/fr/a.docx")
    document.paragraphs[1].runs[0].text = "Deux."
    if restyled:
        document.paragraphs[0].style = "Title"
    document.save("site/fr/a.docx")
    save("Zero.", "One.", "Two.")
    assert len(sync().outdated) == restyled
    texts = [paragraph.text for paragraph in docx.Document("site/fr/a.docx").paragraphs]
    assert texts == ["ZERO.", "ONE.", "Deux."][restyled:]


def test_an_edit_in_subtitles_follows_new_times():
    write("docs/a.srt", "1\n00:00:01,000 --> 00:00:02,000\nOne.\n\n2\n00:00:03,000 --> 00:00:04,000\nTwo.\n")
    sync()
    edit("site/fr/a.srt", "TWO.", "Deux.")
    edit("docs/a.srt", "04,000", "05,000")
    assert (sync().seen, read("site/fr/a.srt").endswith("05,000\nDeux.\n")) == ([], True)


@pytest.mark.skipif(not shutil.which("msgfmt"), reason="GNU gettext is not installed")
def test_a_catalogue_keeps_its_header_its_reviews_and_its_comments():
    header = 'msgid ""\nmsgstr "Language: en\\nPOT-Creation-Date: 2026-01-01 12:00+0000\\n"\n\n'
    plural = '#, c-format\nmsgid "%d hen"\nmsgid_plural "%d hens"\nmsgstr[0] ""\nmsgstr[1] ""\n\n'
    write("docs/a.pot", f'{header}#: a.c:1\nmsgid "Cat"\nmsgstr "Cat"\n\n{plural}')
    sync(languages=["ru"])
    catalogue = polib.pofile("site/ru/a.po")
    assert (catalogue.metadata["Language"], catalogue[0].msgstr, len(catalogue[1].msgstr_plural)) == ("ru", "CAT", 3)
    catalogue.metadata["Last-Translator"] = "Zoë"
    catalogue[0].fuzzy, catalogue[0].tcomment = False, "Reviewed."
    catalogue.save()
    edit("docs/a.pot", "#: a.c:1", 'msgid "Dog"\nmsgstr ""\n\n#: b.c:2')
    assert sync(languages=["ru"]).seen == ["Dog"]
    cat = (catalogue := polib.pofile("site/ru/a.po")).find("Cat")
    assert (cat.fuzzy, cat.tcomment, cat.occurrences) == (False, "Reviewed.", [("b.c", "2")])
    assert catalogue.metadata["Last-Translator"] == "Zoë"
    for old, new in ("Cat", "Lion"), ("Lion", "Cat"):  # It becomes obsolete, and comes back.
        edit("docs/a.pot", old, new)
        sync(languages=["ru"])
        subprocess.run(["msgfmt", "--check", "--use-fuzzy", "-o", "-", "site/ru/a.po"], check=True, capture_output=True)
    assert polib.pofile("site/ru/a.po").find("Cat").tcomment == "Reviewed."
