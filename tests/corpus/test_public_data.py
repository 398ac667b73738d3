"""Public corpora as their publishers lay them out. They are not part of the project."""

import os
from collections import Counter
from pathlib import Path

import pytest
from support import ROOT

from dragoman.corpus import read_lines, read_pairs
from dragoman.corpus.summary import summarise

DATA = Path(os.environ.get("DRAGOMAN_DATA", ROOT / "data"))
pytestmark = pytest.mark.skipif(not DATA.is_dir(), reason="needs the public corpora in DRAGOMAN_DATA")


@pytest.mark.parametrize(
    ("name", "target", "part", "count"),
    [
        ("as-published/fra-eng.zip", "fr", "train", 142_787),
        ("as-published/cmn-eng.zip", "zh", "train", 22_075),
        ("as-published/fra-3-columns.txt.gz", "fr", "train", 19_998),
        ("as-published/iwslt16-en-de-excerpt.tgz", "de", "train", 192),
        ("hansards", "fr", "test", 3_023),
        ("iwslt-en-de", "de", "train", 20_000),
        ("iwslt-en-de", "de", "valid", 888),
        ("iwslt-en-de/IWSLT17.TED.tst2014.en-de", "de", "train", 1_305),
        ("multi30k/val", "de", "train", 1_014),
        ("en-ja/dev", "ja", "train", 500),
        ("formats/newstest2019-ende", "de", "train", 75),
        ("formats/omegat-mytm.tmx", "fr", "train", 25),
        ("formats/trados-utf16-html_test.tmx", "fr", "train", 11),
    ],
)
def test_counts(name, target, part, count):
    assert sum(1 for _ in read_pairs([DATA / name], "en", target, part=part)) == count


@pytest.mark.parametrize(("name", "target"), [("as-published/cmn-eng.zip", "zh"), ("en-ja/dev", "ja")])
def test_length_ratios_are_fair_to_chinese_and_japanese(name, target):
    assert "absurd length ratio" not in summarise(read_pairs([DATA / name], "en", target), Counter()).dropped


def test_the_hansards_are_latin_1():
    for file in (DATA / "hansards" / "test").iterdir():
        assert list(read_lines(file)) == list(read_lines(file, "latin-1"))
