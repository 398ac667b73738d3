import csv
from collections import Counter

import pytest
from corpus.samples import OTHERS, PAIRS, as_csv, read, swapped, tsv, workbook, write

from dragoman.errors import DragomanError

HEADED = [("en", "fr"), *PAIRS]
NUMBERED = [(str(at), *pair) for at, pair in enumerate(PAIRS)]
AS_SAVED = {
    "commas.csv": as_csv(PAIRS),
    "semicolons.csv": as_csv(PAIRS, delimiter=";"),
    "semicolons.txt": as_csv(PAIRS, delimiter=";"),
    "tabs.CSV": as_csv(PAIRS, delimiter="\t"),
    "all-quoted.tsv": as_csv(PAIRS, delimiter="\t", quoting=csv.QUOTE_ALL),
    "spaced.csv": "".join(f'"{en}", "{fr}"\n' for en, fr in PAIRS),
    "hint.csv": "sep=|\n" + as_csv(PAIRS, delimiter="|"),
    "mac.tsv": tsv(PAIRS).replace("\n", "\r"),
    "mac.csv": as_csv(HEADED, lineterminator="\r"),
    "doubled-cr.csv": as_csv(HEADED, lineterminator="\r\r\n"),
    "windows.csv": as_csv(HEADED).encode("cp1252"),
    "unicode.txt": as_csv(HEADED, delimiter="\t").encode("utf-16"),
    "title.tsv": "Phrases\n\n" + tsv(PAIRS),
    "title.csv": "Phrases,\n,\n" + as_csv(PAIRS) + ",\n,\n",
    "details.tsv": "# Exported: 2020-01-01\n# Source: us\n" + tsv(PAIRS),
    "groups.csv": as_csv([("Source", "Target"), *HEADED]),
    "fenced.tsv": f"```\n{tsv(PAIRS)}```\n",
    "gaps.tsv": "\n" + tsv(PAIRS).replace("\n", "\n \n\t\n"),
    "far-down.tsv": "\n" * 1000 + tsv(HEADED),
    "numbered.tsv": tsv(NUMBERED),
    "unknown-header.csv": as_csv([("id", "question", "answer"), *NUMBERED]),
    "pandas.csv": as_csv([("", "en", "fr"), *NUMBERED]),
    "provenance.csv": as_csv([("source", "en", "fr"), *(("web", *pair) for pair in PAIRS)]),
    "credits.txt": tsv((*pair, "CC-BY 2.0") for pair in PAIRS),
    "offset.xlsx": workbook(Notes=[["Read me"]], Data=[[], *((None, *pair) for pair in PAIRS)]),
    "sheets.xlsx": workbook(Notes=[("By", "us")], One=HEADED[:3], Two=swapped([HEADED[0], *PAIRS[2:]])),
}


@pytest.mark.parametrize("name", AS_SAVED)
def test_tables_as_people_save_them(tmp_path, name):
    assert read(write(tmp_path, {name: AS_SAVED[name]})) == PAIRS


@pytest.mark.parametrize(
    "header",
    [
        ("EN ", "FR"),
        ("eng", "fre"),
        ("en-US", "fr_CA"),
        ("eng_Latn", "fra_Latn"),
        ("English", "Français"),
        ("anglais", "francais"),
        ("English (US)", "French (Canada)"),
        ("text_en", "fr_text"),
        ("English words/sentences", "French words/sentences"),
        ("Source", "Target"),
        ("source term", "target term"),
        ("Source (en)", "Target (fr)"),
        ("English", "Translation"),
    ],
)
def test_headers_name_the_columns(tmp_path, header):
    assert read(write(tmp_path, {"a.tsv": tsv(swapped([header, *PAIRS]))})) == PAIRS


@pytest.mark.parametrize(
    "rows",
    [
        [("kettle", "bouilloire")],
        [("Dragoman", "")],
        [("Dragoman", ""), ("Acme", "Acme"), ("kettle", "bouilloire")],
        [("French", "français"), ("source", "source")],
        [("it is", "es"), ("he is", "il est")],
        [("in", "dans"), ("back", "dos")],
        [("12", "douze"), ("13", "treize"), ("14", "quatorze")],
        [("Name:", "Nom :"), ('"Stop."', '"Halte."')],
    ],
)
def test_short_terms_are_data(tmp_path, rows):
    assert read(write(tmp_path, {"a.tsv": tsv(rows)})) == read(write(tmp_path, {"a.csv": as_csv(rows)})) == rows


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.tsv", tsv([("English", "German"), *PAIRS]), "row 1.*English, German.*--columns"),
        ("a.tsv", tsv([("en", "fr-CA", "fr-FR")]), "fr-CA and fr-FR.*--to"),
        ("a.csv", "en,fr\nGo.,Va.\nWell, go.,Va donc.\n", "row 3.*quotes"),
        ("a.csv", 'en,fr\n"Go,Va.\nYes.,Oui.\nA 12" plate,Un plat\n', "line 2.*quote"),
        ("a.txt", "Well, go.\nYes, sir.\nNo, thanks.\n", "one column"),
        ("a.csv", "Well, go.\nYes, sir.\nNo.\n", "one column"),
        ("a.xlsx", workbook(One=PAIRS, Two=OTHERS), "several sheets.*--columns"),
        ("a.xls", b"\xd0\xcf\x11\xe0", r"\.xlsx"),
        ("a.tsv", bytes(range(256)) * 9, "not a text file"),
    ],
    ids=lambda value: value[:20] if isinstance(value, str) else "",
)
def test_what_is_ambiguous_is_refused(tmp_path, name, content, message):
    with pytest.raises(DragomanError, match=f"{name}.*{message}"):
        read(write(tmp_path, {name: content}))


@pytest.mark.parametrize(
    ("name", "content", "warning"),
    [
        ("a.tsv", tsv([*PAIRS, ("A stray", "tab.", "Une tabulation.")]), "row 5 has more cells"),
        ("a.tsv", tsv(("easy", *pair) for pair in PAIRS), "column 1 is read as en"),
        ("a.fr-en.tsv", tsv(swapped(PAIRS)), "--columns 2,1"),
        ("a.tsv", tsv([('"Say ""no""."', "Dis non.")]), "rename the file to .csv"),
    ],
)
def test_what_is_doubtful_is_said(tmp_path, name, content, warning):
    notes = []
    read(write(tmp_path, {name: content}), notify=notes.append)
    assert len(notes) == 1
    assert warning in notes[0]


def test_columns_by_number_and_by_name(tmp_path):
    assert read(write(tmp_path, {"a.tsv": tsv(PAIRS)}), columns="2,1") == swapped(PAIRS)
    assert read(write(tmp_path, {"a.tsv": tsv([("de", "it"), *PAIRS])}), columns="1,2") == PAIRS
    assert read(write(tmp_path, {"a.csv": as_csv([("q", "a"), *PAIRS])}), columns="A, q") == swapped(PAIRS)


@pytest.mark.parametrize("columns", ["1", "1,1", "0,1", "1,3", "a,b", "1,2,3", "-1,2"])
def test_wrong_columns_are_refused(tmp_path, columns):
    with pytest.raises(DragomanError, match="--columns"):
        read(write(tmp_path, {"a.tsv": tsv(PAIRS)}), columns=columns)


def test_regions_tell_columns_apart(tmp_path):
    file = write(tmp_path, {"a.tsv": "en-GB\ten\tzh-TW\tzh-CN\ncolour\tcolor\t顏色\t颜色\n"})
    assert read(file, languages=("en", "en-GB")) == [("color", "colour")]
    assert read(file, languages=("en-US", "zh-Hant")) == [("color", "顏色")]


def test_excel_quotes_its_unicode_text(tmp_path):
    text = 'en\tfr\r\n"Say ""no""."\t"Dis\nnon."\r\n'
    assert read(write(tmp_path, {"a.txt": text.encode("utf-16")})) == [('Say "no".', "Dis non.")]
    text = '"Come in.\tEntrez.\r\n"Stop."\tHalte.\r\n'
    assert read(write(tmp_path, {"a.txt": text.encode("utf-16")})) == [('"Come in.', "Entrez."), ('"Stop."', "Halte.")]


def test_anki_notes_lose_their_markup_and_bookkeeping(tmp_path):
    text = (
        "#separator:tab\n#html:true\n#guid column:1\n#deck column:2\n#tags column:5\n"
        'xY\tFrench\t"<b class=""a"">Salt</b> &amp; pepper"\tSel<br>et poivre [sound:a.mp3]\tfood\n'
    )
    assert read(write(tmp_path, {"deck.txt": text})) == [("Salt & pepper", "Sel et poivre")]


def test_one_enormous_row_is_skipped_and_counted(tmp_path):
    dropped = Counter()
    file = write(tmp_path, {"a.tsv": tsv([("word " * 300_000, "mot"), *PAIRS])})
    assert read(file, dropped=dropped) == PAIRS
    assert dropped == {"line of over 100,000 characters": 1}


@pytest.mark.parametrize("header", [("fr", "confidence", "origin"), ("note", "count", "English")])
def test_a_column_headed_with_one_side_is_never_read_as_the_other(tmp_path, header):
    rows = [header, *((target, "0.9", "model") for _, target in PAIRS)]
    with pytest.raises(DragomanError, match=f"the header has {', '.join(header)}, where en and fr are wanted"):
        read(write(tmp_path, {"review.csv": as_csv(rows)}))


def test_a_header_may_name_only_one_side(tmp_path):
    assert read(write(tmp_path, {"own.csv": as_csv([("id", "English", "ours"), *NUMBERED])})) == PAIRS
