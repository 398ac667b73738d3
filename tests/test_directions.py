"""A model is not a direction."""

import json
import shutil

import pytest
from support import ROOT

import dragoman
from dragoman.bundle import Bundle
from dragoman.directions import Direction, DirectionSet, choose_direction, each_direction

TAGS = {"en": "__en__", "de": "__de__", "no": "__no__"}
MANY = [DirectionSet(sources=TAGS, targets=TAGS, source_prefix="{source}", target_tag="{target}")]


def test_a_set_stands_for_every_pair_of_two_languages():
    assert len(list(each_direction(MANY))) == 6
    assert choose_direction(MANY, "deu", "nb-NO", "m") == ("de", "no", "__de__", "__no__")
    for source, target, message in [
        ("en", None, "--to one of de no"),
        (None, "en", "--from"),
        ("en", "en", "does not"),
    ]:
        with pytest.raises(dragoman.DragomanError, match=message):
            choose_direction(MANY, source, target, "m")


def test_a_model_that_names_no_languages_is_asked_in_words():
    offered = [DirectionSet(sources={"mul": ""}, targets={"mul": ""}, source_prefix="{source} to {target}:")]
    assert choose_direction(offered, "en", "es", "m").source_prefix == "English to Spanish:"
    assert choose_direction(offered, "en", "sr-Latn", "m").source_prefix == "English to Serbian (Latin):"
    with pytest.raises(dragoman.DragomanError, match="give --from and --to"):
        choose_direction(offered, None, "es", "m")


@pytest.mark.parametrize(
    ("written", "taken", "refused"),
    [
        ("zh", "zh zh-Hans zh-CN cmn", "zh-Hant zh-TW zh_HK zho_Hant"),
        ("sr", "sr sr-Cyrl sr-RS", "sr-Latn sr-ME sh"),
        ("sr-Latn", "sr sr-Latn sr-ME sh", "sr-Cyrl"),
        ("pa", "pa-IN pa-Guru", "pa-PK pa-Arab"),
        ("ko", "ko-KR kor_Hang", "ko-Latn"),
        ("qaa", "qaa-Latn qaa-Cyrl", ""),
    ],
)
def test_a_target_is_written_in_the_script_that_its_code_states(written, taken, refused):
    there, back = ([DirectionSet.of(Direction(*pair))] for pair in (("en", written), (written, "en")))
    assert {choose_direction(there, "en", code, "m").target for code in taken.split()} == {written}
    for code in refused.split():
        with pytest.raises(dragoman.DragomanError, match=r"m does not write \w+ \(\w.*give --to"):
            choose_direction(there, "en", code, "m")
        assert "-" in written or choose_direction(back, code, "en", "m").source == written


def test_format_1_is_migrated_on_reading_and_left_as_it_is(tmp_path):
    folder = shutil.copytree(ROOT / "tests/release/format-1/opus-mt", tmp_path / "model")
    lists = json.loads((folder / "pieces.json").read_bytes())
    lists["source"][-1] = lists["prefix"] = ">>fra<<"
    (folder / "pieces.json").write_text(json.dumps(lists))
    before = {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}
    bundle = Bundle.open(folder)
    assert list(each_direction(bundle.manifest.directions)) == [("en", "fr", ">>fra<<", "")]
    assert bundle.prompt.source == (len(lists["source"]) - 1,)
    assert dragoman.load(folder, source="en", target="fr", engine="torch").translate("12") == "12"
    assert {path: path.read_bytes() for path in before} == before
