import pytest
from formats.translators import Recorder, run
from lxml import etree

from dragoman.errors import DragomanError


def version_1(*units, languages='source-language="en"'):
    body = "".join(unit if unit.startswith("<group") else f"<trans-unit>{unit}</trans-unit>" for unit in units)
    return f'<xliff version="1.2"><file {languages}><body>{body}</body></file></xliff>'


def targets(document, *args, **options):
    root = etree.fromstring(run(".xlf", document, *args, **options).encode())
    return [("".join(target.itertext()), target.get("state")) for target in root.iter("{*}target")]


REVIEW = "needs-review-translation"


def test_only_untranslated_units_are_filled():
    document = version_1(
        "<source>a</source><alt-trans><target>x</target></alt-trans>",
        "<source>b</source><target> </target>",
        '<source>c</source><target state="new">c</target>',
        "<source>d</source><target>done</target>",
        "<source>ok</source><target>ok</target>",
        '<source>e</source><target state="final"/>',
        '<group translate="no"><trans-unit><source>f</source></trans-unit></group>',
    )
    assert targets(document) == [
        *[("A", REVIEW), ("x", None), ("B", REVIEW), ("C", REVIEW), ("done", None), ("ok", None), ("", "final")]
    ]


def test_a_unit_of_codes_alone_is_filled_only_once():
    source = '<source><x id="1"/></source>'
    document = version_1(source, f'{source}<target state="translated"><x id="1"/></target>')
    assert targets(document) == [("", REVIEW), ("", "translated")]


def test_targets_that_a_tool_copied_from_the_source_are_untranslated():
    segments = '<mrk mtype="seg">A cat.</mrk> <mrk mtype="seg">A dog.</mrk>'
    unit = f"<source>A cat. A dog.</source><seg-source>{segments}</seg-source><target>{segments}</target>"
    recorder = Recorder()
    assert targets(version_1(unit), recorder) == [("A CAT. A DOG.", REVIEW)]
    assert recorder.seen == ["A cat.", "A dog."]


def test_inline_codes_follow_their_words():
    source = '<bpt id="1">&lt;b></bpt>red<ept id="1">&lt;/b></ept> <g id="2">car</g> <mrk mtype="protected">Ka</mrk>'
    recorder = Recorder({"<1>red</1> <2>car</2> {3}": "<2>auto</2> & {3} <1>rouge</1>"})
    assert (
        '<g id="2">auto</g> &amp; <mrk mtype="protected">Ka</mrk> '
        '<bpt id="1">&lt;b&gt;</bpt>rouge<ept id="1">&lt;/b&gt;</ept></target>'
    ) in run(".xlf", version_1(f"<source>{source}</source>"), recorder)


def test_version_2():
    document = (
        '<xliff xmlns="urn:oasis:names:tc:xliff:document:2.0" version="2.0" srcLang="en"><file><unit>'
        '<segment><source>a <pc id="1">b</pc></source></segment><ignorable><source> </source></ignorable>'
        "<segment><source>c</source><target>done</target></segment></unit>"
        '<unit translate="no"><segment><source>d</source></segment></unit></file></xliff>'
    )
    assert run(".xlf", document).splitlines()[1] == (
        document.replace('"en"', '"en" trgLang="fr"')
        .replace("<segment>", '<segment state="translated" subState="dragoman:needs-review">', 1)
        .replace("<unit>", '<unit xmlns:dragoman="urn:dragoman:xliff" dragoman:drafts="dragoman:834f3afb">')
        .replace("</source>", '</source><target>A <pc id="1">B</pc></target>', 1)
    )


def test_warnings():
    notes = []
    units = ["<source>a</source>", "<source>b</source>", "<source>{n, plural, one {a} other {b}</source>"]
    document = version_1(*units, languages='source-language="en-US" target-language="it"')
    assert len(targets(document, notify=notes.append)) == 2
    assert len(notes) == 2
    assert "ICU plural" in notes[0]
    assert "into it, but was filled by a model that translates into fr" in notes[1]


def test_entities_are_kept_and_not_expanded(tmp_path):
    (tmp_path / "private").write_text("secret")
    doctype = f'<!DOCTYPE xliff [<!ENTITY e SYSTEM "{(tmp_path / "private").as_uri()}">]>'
    result = run(".xlf", doctype + version_1("<source>a &e; b</source>"))
    assert ">A &e; B</target>" in result
    assert "secret" not in result.lower()


@pytest.mark.parametrize("fault", ["<xliff></file>", "<html/>", version_1("<target/>"), "<xliff>" + "<g>" * 300])
def test_a_malformed_file_names_its_line(fault):
    with pytest.raises(DragomanError, match="line 3: "):
        run(".xlf", f'\n<?xml version="1.0"?>\n{fault}')
