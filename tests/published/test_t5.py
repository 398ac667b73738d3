"""t5-small with its real weights. The sentences are model-written."""

import json
import quopri
import re

import pytest
from formats.generated import members
from formats.test_contract import BINARY_SUFFIXES, KINDS, MODULES, SUFFIXES, sample
from formats.translators import run
from hypothesis import given, settings
from hypothesis import strategies as st
from interop.comparing import assert_same_as_transformers
from support import ROOT, cli, write_pairs

import dragoman
from dragoman.api.finding import open_model
from dragoman.api.loading import pipeline_of
from dragoman.engines import open_engine
from dragoman.training import comparison

CASES = [json.loads(line) for line in (ROOT / "tests/translator/real-text.jsonl").read_text("utf-8").splitlines()]
SOURCES = ["The house is small.", "Prices rose by 3.5% in May, the ministry said.", "Where is the station?"]
TARGETS = ["Das Haus ist klein.", "Die Preise stiegen im Mai um 3,5 %, sagte das Ministerium.", "Wo ist der Bahnhof?"]
SPANS = [
    "https://example.org/a_b?x=1&y=2#top", "o'hara+news@mail.example.org", "KX0088801017", "snake_case_name",
    "C:\\Users\\me\\a.txt", "👨‍👩‍👧", "{x}", "{{ user.name }}", "%s", "%(who)s", "%1$s", "${HOME}", "東京", "Москва",
    "Łukasz", "Muñoz", "©", "\ue000", "<b>", "X1",
]  # fmt: skip


def test_tokens_logits_and_greedy_output_are_those_of_transformers(t5):
    from transformers import AutoModelForSeq2SeqLM, AutoTokenizer

    bundle, repository = open_model(t5).for_pair("en", "de"), t5.removeprefix("hf:")
    theirs, tokenizer = (kind.from_pretrained(repository) for kind in (AutoModelForSeq2SeqLM, AutoTokenizer))
    assert_same_as_transformers(bundle, theirs, tokenizer, SOURCES, TARGETS)


def test_eight_bits_change_the_probabilities_little(t5):
    bundle = open_model(t5).for_pair("en", "de")
    pairs = bundle.vocabulary.source.encode(SOURCES), bundle.vocabulary.target.encode(TARGETS)
    fast, slow = (open_engine([bundle], name, "cpu", 1) for name in ("ct2", "torch"))
    fast.search(pairs[0], [16] * 3, 1)  # Its shortlist must not outlast the search.
    errors = [
        abs(a - b)
        for rows in zip(fast.score(*pairs), slow.score(*pairs), strict=True)
        for a, b in zip(*rows, strict=True)
    ]
    assert sum(errors) / len(errors) < 0.03


def test_each_direction_writes_its_language_whatever_its_batch(t5, german):
    outputs = [dragoman.load(t5, target=code).translate("The house is small.") for code in ("de", "fr", "ro")]
    assert [output.split()[-1][:3] for output in outputs] == ["kle", "pet", "mic"]
    texts = [*SOURCES, "She speaks French and Romanian."]
    assert german.translate(texts) == [german.translate(text) for text in texts]


def test_the_shared_cases_hold(french):
    for case, output in zip(CASES, french.translate([case["text"] for case in CASES]), strict=True):
        assert all(output.count(text) == 1 for text in case.get("once", [])), output
        assert any(text in output for text in case.get("any", [""])), output
        assert output == case.get("equals", output)
        assert len(output.split()) <= case.get("max_words", 1000)
        assert not case.get("digits") or re.findall(r"\d", output) == re.findall(r"\d", case["text"])


def test_every_span_comes_out_once_and_the_sentence_stays_whole(german):
    outputs = german.translate([f"Yesterday I sent {span} to the teacher." for span in SPANS])
    for span, output in zip(SPANS, outputs, strict=True):
        assert (output.count(span), "Lehrer" in output, output.warnings) == (1, True, []), output


@pytest.mark.parametrize(
    ("text", "pattern"),
    [
        ("The shop closes at 5 pm.", r"17(:00|\.00)? Uhr"),
        ("The car costs $21,250.50.", r"21[. ]250,50"),
        ("Sales rose by 3.5% in the mid-1990s.", r"3,5 ?%.*Mitte der (19)?90er|Mitte der (19)?90er.*3,5 ?%"),
        ("It takes 4-5 days.", r"4(-| bis )5 Tage"),
        ("We now need Python 3.11.", r"Python 3\.11"),
        ("The room has 50 m² and two windows.", r"50 m²"),
        ("Open the file in Austria.", r"^Öffnen .* Österreich"),
        ('"We are ready," she said.', r'^"Wir sind bereit", sagte sie\.$'),
        ("paragraphs and words", r"^Absätze und W"),
        ("Delete %d files?", r"%d Dateien"),
        ("sent you a letter:", r"^[a-zäöü]"),
        ("table %s.%s is empty", r"^Tabelle %s\.%s "),
        ("backup was verified", r"^(Sicherung|[Bb]ackup)"),
        ("The ON CONFLICT clause is not supported.", r"ON CONFLICT"),
        ("IF YOU ARE LATE, please call the office and tell us when you will arrive.", r"^WENN .* Büro"),
        ('The code is "{pin}"', r"\bist .\{pin\}"),
        ("The library is open 9am-5pm.", r"^(?!.*\d ?[ap]m).*17"),
    ],
)
def test_real_text(german, text, pattern):
    assert re.search(pattern, german.translate(text))


@pytest.mark.parametrize(
    ("text", "pattern"),
    [
        ("No.", r"^\D+$"),
        ("Help for New Members", r"^[A-ZÉ][^A-Z]+$"),
        ("The plan costs $9.99/month.", r"9,99.*mois"),
        ("%s's %s", r"%2\$s.*%1\$s|^[^$]*$"),
    ],
)
def test_real_text_into_french(french, text, pattern):
    assert re.search(pattern, french.translate(text))


def test_a_placeholder_in_an_apps_string_is_read_as_in_plain_text(french):
    output = run(".json", '{"a": "{n} files"}', pipeline_of(french).translate_passages)
    assert json.loads(output)["a"] == french.translate("{n} files") == "{n} fichiers"


@pytest.mark.parametrize(
    ("target", "terms", "text", "pattern"),
    [
        (
            "de",
            {"intellectual property": "geistiges Eigentum"},
            "We deal with intellectual property.",
            "geistige[mn] E",
        ),
        ("de", {"Company": "Unternehmen"}, "Keep all Company information secret.", "^(?!.*Unternehmen-).*Unternehmen"),
        ("fr", {"credit card": "carte"}, "She paid with her credit card.", "carte(?! de)"),
        ("fr", {"car": "bagnole"}, "He sold the car.", "la bagnole"),
    ],
)
def test_the_model_inflects_a_term(t5, target, terms, text, pattern):
    output = dragoman.load(t5, target=target, glossary=terms).translate(text)
    assert (bool(re.search(pattern, output)), output.warnings) == (True, []), output


def test_numbers_can_be_kept(t5):
    text = "The car costs 21,250.50 euros and weighs 1.5 tonnes."
    assert re.search(r"21,250\.50 .* 1\.5 ", cli("translate", "-m", t5, "--to", "de", "--numbers", "keep", text).out)


def test_fine_tuning_forgets_no_letter(t5, tmp_path, monkeypatch):
    monkeypatch.setattr(comparison, "score_sample", lambda *_, **__: {"bleu": 0, "chrf": 0, "sentences": 5})
    monkeypatch.setattr("dragoman.training.packaging.write_report", lambda *_, **__: tmp_path)
    pairs = [("The change {a}.", "Die Änderung {a}."), ("A <b> house.", "Ein <b> Haus.")]
    dragoman.train(write_pairs(tmp_path / "a.tsv", pairs), "en", "de", tmp_path / "m", steps=1, base=t5, quiet=True)
    assert re.match(r"Öffnen.* Österreich", dragoman.load(tmp_path / "m").translate("Open the file in Austria."))


def test_terms_appear_in_a_whole_sentence(t5):
    terms = {"dashboard": "Übersichtsseite", "sign in": "anmelden", "Sky": "", "widget": "Bauſtein™"}
    translate = dragoman.load(t5, target="de", glossary=terms).translate
    output = translate("After you sign in to Sky, the dashboard shows a new widget.")
    assert [output.count(term) for term in ("Übersichtsseite", "anmelden", "Sky", "Bauſtein™")] == [1] * 4
    assert not any("piece by piece" in warning for warning in output.warnings)


@pytest.mark.parametrize(
    ("page", "expected"),
    [
        (
            'The <b>black</b> <i>cat</i> sees <a href="x">a white house</a> today.',
            ["<b>schwarze</b>", "<i>Katze</i>", '<a href="x">ein weißes Haus</a>'],
        ),
        ("It costs $<b>5.50</b> now.", ["<b>5,50</b>"]),
        ("Do <b>not</b> open the door with <code>ls</code>.", ["<b>nicht</b>", "<code>ls</code>"]),
        ("Prices rose by <b>3.5%</b> because of <i>the war</i>.", ["<b>3,5", "%</b>", "Krieges</i>"]),
    ],
)
def test_tags_follow_their_words(german, page, expected):
    output = run(".html", f"<p>{page}</p>", pipeline_of(german).translate_passages, target_lang="de")
    assert all(part in output for part in expected), output


@pytest.mark.parametrize("suffix", [".srt", ".md", ".html", ".docx", ".po", ".xml"])
@settings(max_examples=3)
@given(data=st.data())
def test_the_structure_of_every_format_survives(french, suffix, data):
    kind = KINDS[MODULES[suffix]]
    document = data.draw(kind.documents)
    assert kind.structure(run(suffix, document, pipeline_of(french).translate_passages)) == kind.structure(document)


@pytest.mark.parametrize("suffix", SUFFIXES.values())
def test_every_format_is_translated(french, suffix):
    output = run(suffix, sample(suffix), pipeline_of(french).translate_passages)
    output = quopri.decodestring(output) if suffix == ".eml" else output
    assert "café est ouvert".encode() in (b"".join(members(output).values()) if suffix in BINARY_SUFFIXES else output)
