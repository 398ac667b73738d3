"""`dragoman align` on documents and folders."""

import gzip
import json
import textwrap
from pathlib import Path

import pytest
from alignment.story import ENGLISH, FRENCH, PAIRS
from formats.generated import word_document, word_run
from formats.generated_pdf import pdf_of
from formats.test_contract import SUFFIXES, sample
from support import TOY_PAIRS, cli

import dragoman

LANGUAGES = "--from", "en", "--to", "fr"
WRITERS = {
    ".txt": lambda paragraphs: "\n\n".join(paragraphs),
    ".wrapped": lambda paragraphs: "\r\n\r\n".join("\r\n".join(textwrap.wrap(text, 60)) for text in paragraphs),
    ".txt.gz": lambda paragraphs: gzip.compress("\n".join(paragraphs).encode()),
    ".md": lambda paragraphs: "# " + "\n\n".join(paragraphs).replace("Yann Morvan", "*Yann* `Morvan`"),
    ".html": lambda paragraphs: (
        "<p>" + "<p>".join(paragraphs).replace("Yann Morvan", "<b>Yann</b>\n<code>Morvan</code>")
    ),
    ".docx": lambda paragraphs: word_document(*map(word_run, paragraphs)),
    ".pdf": pdf_of,
}


def write(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def pairs_of(*arguments, languages=LANGUAGES):
    result = cli("align", *arguments, *languages, "--json")
    assert result.status == 0, result.err
    return [(record["source"], record["target"]) for record in map(json.loads, result.out.splitlines())]


@pytest.fixture
def story(tmp_path):
    return write(tmp_path / "en.txt", "\n\n".join(ENGLISH)), write(tmp_path / "fr.txt", "\n\n".join(FRENCH))


@pytest.mark.parametrize("suffix", WRITERS)
def test_two_documents_need_not_have_one_format(suffix, story, tmp_path):
    assert pairs_of(write(tmp_path / f"story{suffix}", WRITERS[suffix](ENGLISH)), story[1]) == PAIRS


@pytest.mark.parametrize("suffix", [suffix for suffix in SUFFIXES.values() if suffix not in (".po", ".xlf", ".ts")])
def test_every_format_is_read(suffix, tmp_path):
    path = write(tmp_path / f"a{suffix}", sample(suffix))
    pairs = dragoman.align(path, path, "en", "en")
    assert pairs
    assert all(pair.source == pair.target and "\0" not in pair.source for pair in pairs)


def test_json_numbers_the_lines_and_has_those_left_out(tmp_path):
    caption = "Photographie : collection particulière, tous droits réservés, reproduction interdite sans autorisation"
    source = write(tmp_path / "a.en", "\n".join(["", *(english for english, _ in PAIRS)]))
    target = write(tmp_path / "a.fr", "\n".join([*(french for _, french in PAIRS), caption]))
    records = list(map(json.loads, cli("align", source, target, *LANGUAGES, "--lines", "--json").out.splitlines()))
    assert [(it["source_lines"], it["target_lines"]) for it in records[:-1]] == [([n + 1], [n]) for n in range(11)]
    assert all(0.5 < it["score"] <= 1 for it in records[:-1])
    assert records[-1] == {"source": "", "target": caption, "score": 0, "source_lines": [], "target_lines": [11]}


@pytest.mark.parametrize("name", ["pairs.tmx", "pairs.tsv", "pairs.csv", "pairs.xlsx", "pairs.jsonl.gz", "pairs"])
def test_the_output_is_a_corpus(name, story, tmp_path):
    result = cli("align", *story, *LANGUAGES, "-o", tmp_path / name)
    assert (result.status, result.out) == (0, "")
    assert list(dragoman.read_corpus(tmp_path / name, "en", "fr")) == PAIRS
    assert name != "pairs.tmx" or (tmp_path / name).read_text("utf-8").count('<prop type="x-score">') == len(PAIRS)


def test_a_table_is_printed_without_the_pairs_that_score_too_little(story):
    scores = sorted(pair.score for pair in dragoman.align(*story, "en", "fr"))
    lines = cli("align", *story, *LANGUAGES, "--min-score", scores[1]).out.splitlines()
    assert lines[0] == "en\tfr\tscore"
    assert len(lines[1:]) == sum(score >= scores[1] for score in scores) < len(PAIRS)


@pytest.mark.parametrize("backwards", [False, True])
def test_a_model_serves_in_either_direction(backwards, story):
    step = -1 if backwards else 1
    pairs = dragoman.align(*story[::step], *("en", "fr")[::step], model="en-fr")
    assert [pair[:2][::step] for pair in pairs] == PAIRS
    assert sum(pair.score for pair in pairs) > sum(pair.score for pair in dragoman.align(*story, "en", "fr"))


@pytest.mark.parametrize("other", [[french for _, french in TOY_PAIRS[:14]], ENGLISH])
def test_what_is_no_translation_gets_a_warning_and_no_corpus(other, story, tmp_path):
    result = cli("align", story[0], write(tmp_path / "b.txt", "\n".join(other)), *LANGUAGES, "-o", tmp_path / "a.tmx")
    assert result.status == 0
    assert "translations of each other" in result.err
    assert not (tmp_path / "a.tmx").exists()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("en.txt fr.txt -o en.txt", "is being read"),
        ("en.txt fr.txt -o pairs.docx", "is not written"),
        ("en.txt none.txt", "no such file"),
        ("en.txt .", "two files, or two folders"),
        ("en.txt empty.txt", "has no text"),
        ("en.txt fr.txt -m en-de", "does not translate from en to fr"),
    ],
)
def test_refusals(arguments, message, story, tmp_path, monkeypatch):
    monkeypatch.chdir(write(tmp_path / "empty.txt", " \n").parent)
    result = cli("align", *arguments.split(), *LANGUAGES)
    assert result.status == 2
    assert message in result.err


def subtitles(lines, delay=0.0, rate=1.0):
    def clock(seconds):
        seconds = seconds * rate + delay
        return f"00:{int(seconds // 60):02}:{seconds % 60:06.3f}".replace(".", ",")

    return "".join(f"1\n{clock(start)} --> {clock(start + 1.5)}\n{text}\n\n" for start, text in lines)


@pytest.mark.parametrize(("delay", "rate"), [(0, 1), (12.3, 25 / 23.976)])
def test_subtitles_go_by_their_times(delay, rate, tmp_path):
    """Their words and their lengths say nothing."""
    starts = [3 * n + n * n * 7 % 11 / 4 + n * n / 9 for n in range(30)]
    english = [(start, f"Hello {'abcdef'[n % 6]}{'ghijk'[n // 6]}.") for n, start in enumerate(starts)]
    other = [(start, f"Ναι {'αβγδεζ'[n % 6]}{'ηθικλ'[n // 6]}.") for n, start in enumerate(starts)]
    source = write(tmp_path / "a.srt", subtitles(english[:7] + english[8:]))
    target = write(tmp_path / "b.srt", subtitles(other[:20] + other[21:], delay, rate))
    expected = [(english[n][1] * (n != 7), other[n][1] * (n != 20)) for n in range(30)]
    assert pairs_of(source, target, languages=("--from", "en", "--to", "el")) == expected


def qt(language, translation):
    message = f"<message><source>Open</source><translation>{translation}</translation></message>"
    return f'<?xml version="1.0"?><TS language="{language}"><context><name>A</name>{message}</context></TS>'


def po(language, *messages):
    return f'msgid ""\nmsgstr "Language: {language}\\n"\n\n' + "".join(
        'msgid "{}"\nmsgstr "{}"\n\n'.format(*m) for m in messages
    )


def xliff(language, target):
    unit = f'<trans-unit id="1"><source>Open</source>{target}</trans-unit>'
    return f'<xliff version="1.2"><file source-language="en" {language}><body>{unit}</body></file></xliff>'


CATALOGUE = {"Open": {"localizations": {"fr": {"stringUnit": {"state": "translated", "value": "Ouvrir"}}}}}
OPEN = [("Open", "Ouvrir")]
KEYED = [
    (
        ".json",
        '{"a": "Hello {name}", "b": {"c": "Say \\"no\\""}, "d": "New"}',
        '{"b": {"c": "Dites non"}, "a": "Salut {name}"}',
        [("Hello {name}", "Salut {name}"), ('Say "no"', "Dites non"), ("New", "")],
    ),
    (".yml", "en:\n  a: Open\n", "fr:\n  a: Ouvrir\n", OPEN),
    (
        ".xml",
        '<resources><string name="a">It\\\'s <b>%s</b></string></resources>',
        '<resources><string name="a">C\\\'est <b>%s</b></string></resources>',
        [("It's <b>%s</b>", "C'est <b>%s</b>")],
    ),
    (".ts", qt("", ""), qt("fr", "Ouvrir"), OPEN),
    (".po", po("", ("Open", "")), po("fr", *OPEN), OPEN),
    (".xlf", xliff("", ""), xliff('target-language="fr"', "<target>Ouvrir</target>"), OPEN),
    (".xcstrings", *[json.dumps({"sourceLanguage": "en", "strings": CATALOGUE})] * 2, OPEN),
]


@pytest.mark.parametrize(("suffix", "source", "target", "expected"), KEYED, ids=[case[0] for case in KEYED])
def test_strings_go_by_their_keys(suffix, source, target, expected, tmp_path):
    assert pairs_of(write(tmp_path / f"a{suffix}", source), write(tmp_path / f"b{suffix}", target)) == expected


def test_two_translations_of_one_template_pair_with_each_other(tmp_path):
    german = write(tmp_path / "de.po", po("de", ("Open", "Öffnen"), ("Save", "Speichern"), ("Quit", "")))
    french = write(tmp_path / "fr.po", po("fr", ("Quit", "Quitter"), ("Save", "Enregistrer"), *OPEN))
    expected = [("Öffnen", "Ouvrir"), ("Speichern", "Enregistrer"), ("", "Quitter")]
    assert pairs_of(german, french, languages=("--from", "de", "--to", "fr")) == expected


def test_folders_pair_their_files_by_name_and_then_by_content(tmp_path):
    toy = [["\n".join(side) for side in zip(*TOY_PAIRS[start : start + 20], strict=True)] for start in (0, 20)]
    files = {
        "en/guide/a_en-US.txt": toy[0][0], "en/fr/guide/a.français.txt": toy[0][1],
        "en/b.txt": toy[1][0], "en/fr/b.html": toy[1][1].replace("\n", "<p>"),
        "en/lighthouse.txt": "\n".join(ENGLISH), "en/fr/phare.txt": "\n".join(FRENCH),
        "en/new.txt": "Nobody has translated this yet.", "en/logo.png": b"\x89PNG",
        "en/bad.docx": "damaged", "en/fr/bad.docx": "damaged",
    }  # fmt: skip
    for name, content in files.items():
        write(tmp_path / name, content)
    warnings = []
    pairs = dragoman.align(tmp_path / "en", tmp_path / "en/fr", "en", "fr", warn=warnings.append)
    assert [pair[:2] for pair in pairs] == TOY_PAIRS[20:40] + TOY_PAIRS[:20] + PAIRS
    assert (Path(pairs[-1].target_file).name, pairs[-1].source_lines) == ("phare.txt", (11,))
    assert ["bad.docx" in warning or "new.txt" in warning for warning in warnings] == [True] * 3


def test_one_folder_may_hold_both_languages(story, tmp_path):
    assert pairs_of(tmp_path, tmp_path) == PAIRS
