import polib
import pytest
from formats.translators import Recorder, run, shout

from dragoman.errors import DragomanError

HEADER = r"""msgid ""
msgstr ""
"Language: fr\n"
"Content-Type: text/plain; charset=UTF-8\n"
"Content-Transfer-Encoding: 8bit\n"

"""
PLURAL = '#, c-format\nmsgid "{}"\nmsgid_plural "%d files"\nmsgstr[0] ""\nmsgstr[1] ""\n'


def test_only_empty_translations_change():
    kept = '#no space\nmsgid "a\\033"\nmsgstr ""\n  "b"\n\n#, fuzzy\nmsgid "c"\nmsgstr "d"\n\n'
    kept += '#, c-format\n#~ msgid "x"\n#~ msgstr ""\n\n'
    result = run(".po", HEADER + kept + '#: f:1\n#| msgid "old"\nmsgid "e"\nmsgstr ""\n')
    assert (
        result
        == HEADER + kept + '# dragoman: 32b3faec d4b45a92\n#: f:1\n#, fuzzy\n#| msgid "old"\nmsgid "e"\nmsgstr "E"\n'
    )


@pytest.mark.parametrize(
    ("flag", "msgid", "answers", "msgstr"),
    [
        ("c-format", "%s has %5.1f%%", {"{1} has {2}%": "{2} % de {1}"}, "%2$5.1f %% de %1$s"),
        ("python-format", "%s has %d", {"{1} has {2}": "{2} de {1}"}, "%s de %d"),
        ("python-format", "%(a)s has %(b)d", {"{1} has {2}": "{2} de {1}"}, "%(b)d de %(a)s"),
        ("python-brace-format", "{} has {:d}", {"{1} has {2}": "{2} { {1}"}, "{1:d} {{ {0}"),
        ("java-format", "it''s {0}", {"it's {1}": "c'est {1}"}, "c''est {0}"),
        ("qt-format", "%1 has %2", {"{1} has {2}": "{2} de {1}"}, "%2 de %1"),
        ("no-c-format", "50% off", {"50% off": '-50 % "\\'}, '-50 % "\\'),
        ("", "\\na long\\nline.\\nNext\\n", {"a long |line.\nNext": "une |ligne.\nSuite"}, "\nune\nligne.\nSuite\n"),
        ("", "a <b>red</b> car", {"a <1>red</1> car": "une auto <1>rouge</1>"}, "une auto <b>rouge</b>"),
        ("c-format", "%<PRIu64> of %s", {"{1} of {2}": "{2} {1}"}, "%2$s %1$<PRIu64>"),
        ("", "see http://x/a%20b", {"see http://x/a%20b": "voir http://x/a%20b"}, "voir http://x/a%20b"),
        ("", "E&xit", {"Exit": "Quitter"}, "&Quitter"),
        ("", "Save _As", {"Save As": "Garder sous"}, "G_arder sous"),
        ("", "R&D and file_name", {}, "R&D AND FILE_NAME"),
    ],
)
def test_messages(flag, msgid, answers, msgstr):
    result = run(".po", f'{HEADER}#, {flag}\nmsgid "{msgid}"\nmsgstr ""\n', Recorder(answers))
    (entry,) = polib.pofile(result)
    assert (entry.msgstr, entry.flags) == (msgstr, ["fuzzy", flag] if flag else ["fuzzy"])


@pytest.mark.parametrize(
    ("language", "singular", "forms"),
    [
        ("fr", "one file", ["ONE FILE", "%d FILES"]),
        ("pt-BR", "one file", ["ONE FILE", "%d FILES"]),
        ("ja", "one file", ["%d FILES"]),
        ("ru", "%d file", ["%d FILE", "%d FILES", "%d FILES"]),
        ("ru", "one file", ["%d FILES"] * 3),
        ("ar", "one file", ["%d FILES", "ONE FILE", *["%d FILES"] * 4]),
        ("xyz", "one file", ["ONE FILE", "%d FILES"]),
    ],
)
def test_a_template_gets_the_plural_forms_of_the_target(language, singular, forms):
    catalog = polib.pofile(run(".pot", PLURAL.format(singular), target_lang=language))
    assert list(catalog[0].msgstr_plural.values()) == forms
    assert catalog.metadata["Plural-Forms"].startswith(f"nplurals={len(forms)};")
    assert catalog.metadata["Language"] == language.replace("-", "_")


def test_the_catalogues_own_plural_rule_wins_and_filled_forms_stay():
    header = HEADER.replace("\n\n", '\n"Plural-Forms: nplurals=3; plural=n%3;\\n"\n\n')
    entry = PLURAL.format("%d file").replace('[0] ""', '[0] "%d zéro"')
    assert list(polib.pofile(run(".po", header + entry))[0].msgstr_plural.values()) == [
        "%d zéro",
        "%d FILE",
        "%d FILES",
    ]


@pytest.mark.parametrize(("language", "warned"), [("fr_CA", False), ("FR@euro", False), ("ru", True)])
def test_another_language_is_reported(language, warned):
    notes = []
    run(".po", HEADER.replace("fr", language, 1) + 'msgid "a"\nmsgstr ""\n', shout, notify=notes.append)
    assert ["into ru, but" in note for note in notes] == [True] * warned


@pytest.mark.parametrize(
    "fault", ['msgid "a\nmsgstr ""', 'msgid "a"b"\nmsgstr ""', 'msgid "a"', 'msgid "a"\nmsgstr[0] ""', "words"]
)
def test_a_malformed_catalogue_names_its_line(fault):
    with pytest.raises(DragomanError, match="line 7: "):
        run(".po", HEADER + fault)
