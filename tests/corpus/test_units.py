"""A pair's place, context, date and properties."""

import json

import pytest
from corpus.samples import PAIRS, aligned, as_csv, jsonl, po, read, tsv, workbook, write, xliff
from support import cli

from dragoman.corpus.locating import locate
from dragoman.corpus.reading import units_of
from dragoman.corpus.request import Request
from dragoman.corpus.translation_unit import as_date

ROWS = [("Our pairs",), (), ("en", "fr"), ("One\nline more", "Un"), (), ("Two", "Deux")]
TMX = """<tmx version="1.4"><header/><body>
<tu tuid="7" creationdate="20190101T000000Z" creationid="ana"><note>a &lt; b</note><prop type="x-client">Acme</prop>
<prop type="x-context">menu</prop><tuv xml:lang="en"><seg>Open</seg></tuv>
<tuv xml:lang="fr" changedate="20210304T050607Z"><prop type="x-state">final</prop><seg>Ouvrir</seg></tuv></tu>
</body></tmx>"""


def units(path, languages=("en", "fr")):
    return list(units_of(locate([path], Request(*languages))))


@pytest.mark.parametrize(
    ("files", "place"),
    [
        ({"a.csv": as_csv(ROWS)}, "a.csv, row 6"),
        ({"a.xlsx": workbook(Words=ROWS)}, "a.xlsx, sheet Words, row 6"),
        ({"a.tsv": tsv([(), PAIRS[0], (), PAIRS[1]])}, "a.tsv, row 4"),
        (aligned("a", [PAIRS[0], ("", ""), PAIRS[1]]), "a.en, line 3"),
        ({"a.jsonl": "\n\n" + jsonl([{"en": "a", "fr": "b"}])}, "a.jsonl, line 3"),
        ({"a.tmx": TMX}, "a.tmx, line 2"),
    ],
)
def test_the_place_is_the_one_that_the_user_sees(tmp_path, files, place):
    found = units(path := write(tmp_path, files))
    assert str(found[-1].place) == str(tmp_path / place)
    assert [unit[:2] for unit in found] == read(path)


@pytest.mark.parametrize(
    "files",
    [
        {"a.csv": as_csv([("Context ", "fr", "en"), ("menu", "Ouvrir", "Open")])},
        {"a.jsonl": jsonl([{"en": "Open", "fr": "Ouvrir", "key": "menu"}])},
        {"a.po": po('msgctxt "menu"\nmsgid "Open"\nmsgstr "Ouvrir"\n')},
        {"a.xlf": xliff('<trans-unit id="1" resname="menu"><source>Open</source><target>Ouvrir</target></trans-unit>')},
        {"a.tmx": TMX},
    ],
)
def test_the_context_is_read(tmp_path, files):
    assert [unit[:3] for unit in units(write(tmp_path, files))] == [("Open", "Ouvrir", "menu")]


def test_dates_sort_by_time_whatever_their_form():
    written = "20240301T093000Z", "2024-03-01 10:30+0100", "2024/03/01 09:30:00"
    assert set(map(as_date, written)) == {"2024-03-01T09:30:00Z"}
    assert as_date("1/2/2024") == as_date("YEAR-MO-DA HO:MI+ZONE") == ""


def test_convert_keeps_dates_and_properties(tmp_path):
    (before,) = units(write(tmp_path, {"a.tmx": TMX}))
    assert (before.date, len(before.properties)) == ("2021-03-04T05:06:07Z", 8)
    for name in "b.tmx", "b.jsonl":
        assert cli("convert", tmp_path / "a.tmx", "--from", "fr", "--to", "en", "-o", tmp_path / name).status == 0
    assert units(tmp_path / "b.tmx")[0][:5] == before[:5]
    record = json.loads((tmp_path / "b.jsonl").read_text())
    assert (record["date"], record["context"], record["properties"]["x-client"]) == (before.date, "menu", "Acme")


def test_a_termbase_gives_each_synonym_its_preferred_term(tmp_path):
    def term(text, status=""):
        return f'<termSec><term>{text}</term><termNote type="administrativeStatus">{status}</termNote></termSec>'

    french = term("mail", "deprecatedTerm-admn-sts") + term("mél") + term("courriel", "preferredTerm-admn-sts")
    content = (
        '<tbx xmlns="urn:iso:std:iso:30042:ed-2"><text><body><conceptEntry>'
        f'<langSec xml:lang="en-GB">{term("email")}{term("e-mail")}</langSec><langSec xml:lang="fr">{french}</langSec>'
        "</conceptEntry></body></text></tbx>"
    )
    assert read(write(tmp_path, {"terms.xml": content})) == [("email", "courriel"), ("e-mail", "courriel")]
