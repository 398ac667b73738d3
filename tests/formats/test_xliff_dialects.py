"""The XLIFF of Trados and of memoQ."""

from formats.translators import Recorder, run
from lxml import etree


def document(*units, header=""):
    return (
        '<xliff version="1.2" xmlns:sdl="http://sdl.com/FileTypes/SdlXliff/1.0" xmlns:mq="MQXliff">'
        f'<file source-language="en"><header>{header}</header><body>{"".join(units)}</body></file></xliff>'
    )


def trados_unit(*segments):
    """Each segment is its source, its target and its status. With no target at all, the unit has none."""
    sources, targets = (
        " ".join(f'<mrk mtype="seg" mid="{n}">{segment[side] or ""}</mrk>' for n, segment in enumerate(segments))
        for side in (0, 1)
    )
    target = "" if segments[0][1] is None else f"<target>{targets}</target>"
    statuses = "".join(f'<sdl:seg id="{n}" {segment[2]}/>' for n, segment in enumerate(segments))
    texts = f"<source/><seg-source>{sources}</seg-source>{target}"
    return f"<trans-unit>{texts}<sdl:seg-defs>{statuses}</sdl:seg-defs></trans-unit>"


def filled(suffix, text, *args, **options):
    return etree.fromstring(run(suffix, text, *args, **options).encode())


def test_trados_segments_are_filled_one_by_one_as_drafts():
    unit, notes = (
        trados_unit(
            ("empty", "", 'percent="70"'),
            ("copied", "copied", 'conf="Draft" origin="source"'),
            ("drafted", "ébauché", 'conf="Draft" origin="interactive"'),
            ("same", "same", 'conf="Translated"'),
            ("locked", "", 'locked="true"'),
        ),
        [],
    )
    root = filled(".sdlxliff", document(unit), notify=notes.append)
    assert [node.text for node in root.find(".//target")] == ["EMPTY", "COPIED", "ébauché", "same", None]
    statuses = list(root.iter("{*}seg"))
    assert dict(statuses[0].attrib) == {"id": "0", "conf": "Draft", "origin": "mt", "origin-system": "Dragoman"}
    assert [node.get("origin") for node in statuses] == ["mt", "mt", "interactive", None, None]
    assert "left 1 locked segment empty" in notes[0]


def test_a_missing_trados_target_is_made_and_a_second_run_changes_nothing():
    unit = trados_unit(('The <g id="5">red</g> car', None, ""))
    result = run(".sdlxliff", document(unit), Recorder({"The <1>red</1> car": "La voiture <1>rouge</1>"}))
    assert '<target><mrk mtype="seg" mid="0">La voiture <g id="5">rouge</g></mrk></target>' in result
    assert run(".sdlxliff", result) == result


def test_locked_text_gets_a_unit_of_its_own_for_the_target():
    locked = '<trans-unit id="lockTU_1" translate="no"><source>Acme</source></trans-unit>'
    root = filled(".sdlxliff", document(locked, trados_unit(('Ask <x id="l" xid="lockTU_1"/>', "", ""))))
    assert len(names := root.xpath("//x/@xid")) == len(set(names)) == 2
    assert root.xpath("//trans-unit[source='Acme']/@id") == names


def test_the_original_document_is_copied_and_does_not_count(monkeypatch):
    monkeypatch.setattr("dragoman.formats.text_file.MAX_BYTES", 2000)
    header = f'<internal-file form="base64">{"QUJD" * 1000}\n==</internal-file>'
    assert header in run(".sdlxliff", document(trados_unit(("a", "", "")), header=header))


def test_memoq_statuses_and_locks_are_obeyed():
    def unit(status, target, lock=""):
        return f'<trans-unit mq:status="{status}" {lock}><source>a</source><target>{target}</target></trans-unit>'

    units = [unit("NotStarted", ""), unit("NotStarted", "a"), unit("PartiallyEdited", "b"), unit("Proofread", "")]
    root = filled(".mqxliff", document(*units, unit("NotStarted", "", 'mq:locked="locked"')))
    assert [(node.findtext("target"), node.get("{MQXliff}status")) for node in root.iter("trans-unit")] == [
        *[("A", "MachineTranslated")] * 2,
        *[("b", "PartiallyEdited"), ("", "Proofread"), ("", "NotStarted")],
    ]
