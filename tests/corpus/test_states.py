"""A corpus reads XLIFF and TMX as translating does: the same units count as untranslated, and codes keep their text."""

import pytest
from corpus.samples import read, write, xliff

import dragoman

REAL = '<trans-unit id="0"><source>Yes</source><target state="final">Oui</target></trans-unit>'


@pytest.mark.parametrize(
    "unit",
    [
        '<trans-unit id="1"><source>Open</source><target>Open</target></trans-unit>',
        '<trans-unit id="1"><source>Open</source><target state="needs-review-translation">Ouvre</target></trans-unit>',
        '<trans-unit id="1"><source>Open</source><target state-qualifier="mt-suggestion">Ouvre</target></trans-unit>',
        '<unit id="1"><segment state="initial"><source>Open</source><target>Open</target></segment></unit>',
        '<trans-unit xmlns:mq="MQXliff" mq:status="NotStarted"><source>Open</source><target>Open</target></trans-unit>',
    ],
)
def test_a_copy_of_the_source_or_a_draft_is_no_pair(tmp_path, unit):
    assert read(write(tmp_path, {"a.xlf": xliff(REAL + unit)})) == [("Yes", "Oui")]
    memory = write(tmp_path, {"b.xlf": xliff(unit)})
    assert dragoman.load("en-fr", memory=memory, threads=1).translate("Open").sentences[0].origin == "model"


def tmx(*variants):
    sides = "".join(f'<tuv xml:lang="{code}"><seg>{text}</seg></tuv>' for code, text in variants)
    return f'<tmx version="1.4"><header/><body><tu>{sides}</tu></body></tmx>'


@pytest.mark.parametrize(
    ("segment", "text"),
    [
        ("Vous avez <ph>{0}</ph> vues", "Vous avez {0} vues"),
        ('Vous avez <ph>&lt;mq:rxt displaytext="n" val="{0}" /&gt;</ph> vues', "Vous avez {0} vues"),
        ("Vous avez <ph>%1$s</ph>", "Vous avez %1$s"),
        ("Vous<ph>&amp;nbsp;</ph>avez", "Vous\xa0avez"),
        ("Vous<ph>&lt;br/&gt;</ph>avez", "Vous avez"),
        ('Vous<ph x="1"/>avez<ph>&lt;img src="a"&gt;</ph>.', "Vous avez."),
        ("Vo<bpt>&lt;b&gt;</bpt>us<ept>&lt;/b&gt;</ept> a<ph>&amp;shy;</ph>vez", "Vous avez"),
        ("保存<ph/>する", "保存する"),
    ],
)
def test_a_code_keeps_its_text_and_joins_no_words(tmp_path, segment, text):
    assert read(write(tmp_path, {"a.tmx": tmx(("en", "You"), ("fr", segment))})) == [("You", text)]


@pytest.mark.parametrize(("region", "text"), [("fr-FR", "Un e-mail."), ("fr_ca", "Un courriel.")])
def test_a_memory_is_read_for_the_region_that_was_asked_for(tmp_path, region, text):
    memory = write(tmp_path, {"a.tmx": tmx(("en-US", "An email."), ("fr-CA", "Un courriel."), ("fr-FR", "Un e-mail."))})
    assert dragoman.load("en-fr", target=region, memory=memory, threads=1).translate("An email.") == text
