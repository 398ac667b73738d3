"""Files that other tools wrote. They are not part of the repository."""

import os
import re
from pathlib import Path

import polib
import pysubs2
import pytest
from formats.translators import hostile, run, shout
from lxml import etree
from support import ROOT

FOLDER = Path(os.environ.get("DRAGOMAN_DATA", ROOT / "data")) / "formats"

pytestmark = pytest.mark.skipif(not FOLDER.is_dir(), reason="needs the public files in DRAGOMAN_DATA/formats")


@pytest.mark.parametrize("name", ["hf-course-01.en.srt", "sintel-en.vtt"])
def test_subtitles(name):
    data = (FOLDER / name).read_bytes()
    before, after = (
        pysubs2.SSAFile.from_string(text.decode("utf-8-sig")) for text in (data, run(Path(name).suffix, data))
    )
    assert [(cue.start, cue.end, cue.text.upper().split()) for cue in before] == [
        (cue.start, cue.end, cue.text.upper().split()) for cue in after
    ]
    assert not any(character.islower() for cue in after for character in cue.text)


@pytest.mark.parametrize("name", ["humanize-fr_FR.po", "humanize-ru_RU.po"])
def test_catalogues(name):
    text = (FOLDER / name).read_text(encoding="utf-8")
    for old, new in zip(polib.pofile(text), polib.pofile(run(".po", text)), strict=True):
        assert old == new if old.translated() else new.fuzzy or new.obsolete
    emptied = re.sub(r'(?m)^(msgstr\S*) ".+"$', r'\1 ""', text)
    assert not polib.pofile(run(".po", emptied, hostile(0))).untranslated_entries()


@pytest.mark.parametrize(
    ("name", "filled"), [("v12-okapi-calibre.docx.xliff", 187), ("v20-untranslated-prova.md.xlf", 60)]
)
@pytest.mark.parametrize("translator", [shout, hostile(0)])
def test_xliff(name, filled, translator):
    result = run(".xlf", (FOLDER / name).read_bytes(), translator)
    assert len(etree.fromstring(result).xpath("//*[@state]")) == filled
