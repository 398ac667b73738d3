"""One model for both ways, or for several targets."""

import pytest
from support import TOY_PAIRS, cli, metrics, tiny_flags, train_tiny, weights, write_pairs

import dragoman
from dragoman.bundle import Bundle
from dragoman.training import synthesis

GREEK = str.maketrans("abcdefghijlmnoprstuv", "αβψδεφγηιξλμνοπρστθω")
CIPHER = [(source, target.lower().translate(GREEK)) for source, target in TOY_PAIRS]


def directions(model):
    return [way.direction[:2] for way in Bundle.open(model).each_way()]


@pytest.fixture(scope="module")
def four_ways(once):
    def train(out):
        corpora = [
            write_pairs(out.with_name(name), pairs) for name, pairs in (("en-fr.tsv", TOY_PAIRS), ("en-el.tsv", CIPHER))
        ]
        small = {"width": 64, "encoder_layers": 1, "batch_tokens": 400, "precision": "float32", "teach": False}
        dragoman.train(corpora, "en", "fr,el", out, both_ways=True, steps=450, settings=small, quiet=True)

    return once("four-ways", train)


def test_each_direction_is_learnt(four_ways, tmp_path):
    assert directions(four_ways) == [("en", "fr"), ("en", "el"), ("fr", "en"), ("el", "en")]
    for way in Bundle.open(four_ways).each_way():
        unseen, (source, target) = write_pairs(tmp_path / "valid.tsv", way.valid_pairs()), way.direction[:2]
        assert dragoman.evaluate(four_ways, unseen, source=source, target=target).chrf > 60


def test_each_direction_has_its_own_words_and_lengths(four_ways):
    there, back = (Bundle.open(four_ways).for_pair(*codes) for codes in (("en", "el"), ("el", "en")))
    assert there.target_orthography.scripts == back.source_orthography.scripts == ["GREEK", "LATIN"]
    assert there.length_ratio * back.length_ratio == pytest.approx(1, abs=0.01)


def test_no_text_can_ask_for_a_direction(four_ways):
    model = Bundle.open(four_ways)
    (tag,) = model.prompt.source
    assert tag not in model.vocabulary.source.encode([f"{model.direction.source_prefix} a cat"])[0]


def test_a_round_trip_needs_no_second_model(four_ways):
    result = cli("translate", "-m", four_ways, "--from", "en", "--to", "fr", "--round-trip", "--json", "I see a cat.")
    assert (result.status, "chrf" in result.out) == (0, True)
    assert "does not translate from fr" in cli("translate", "-m", "en-fr", "--round-trip", "Hello.").err


def test_such_a_model_is_a_base_for_some_of_its_directions(four_ways, toy, tmp_path):
    corpus, options = write_pairs(tmp_path / "few.tsv", CIPHER[:60]), {"steps": 3, "quiet": True}
    harmful = {"settings": {"learning_rate": 1}, "both_ways": True}
    both = dragoman.train(corpus, "EN", "EL", tmp_path / "both", base=four_ways, **options | harmful)
    assert directions(both) == [("EN", "EL"), ("EL", "EN")]
    assert Bundle.open(both).for_pair("el", "en").source_orthography.scripts == ["GREEK", "LATIN"]
    one = Bundle.open(dragoman.train(corpus, "en", "el", tmp_path / "one", base=four_ways, **options))
    assert one.prompt == Bundle.open(four_ways).for_pair("en", "el").prompt
    with pytest.raises(dragoman.DragomanError, match="cannot be told of another direction"):
        dragoman.train(corpus, "en", "fr", tmp_path / "no", base=toy, both_ways=True, **options)


def test_one_table_may_hold_every_target(tmp_path):
    rows = [
        ("en", "el", "fr"),
        *((source, el, fr) for (source, fr), (_, el) in zip(TOY_PAIRS[:60], CIPHER, strict=False)),
    ]
    (tmp_path / "all.tsv").write_text("".join("\t".join(row) + "\n" for row in rows), encoding="utf-8")
    flags = "--from", "en", "--to", "fr, el", "--out", tmp_path / "m", "--steps", 1, *tiny_flags()
    assert cli("train", tmp_path / "all.tsv", *flags).status == 0
    assert [way.target_orthography.scripts for way in Bundle.open(tmp_path / "m").each_way()] == [
        ["LATIN"],
        ["GREEK", "LATIN"],
    ]


@pytest.mark.parametrize(
    ("name", "flags", "message"),
    [
        ("pairs.tsv", ["--to", "fr,de"], "does not say whether it is in fr or de"),
        ("en-fr.tsv", ["--to", "fr,de"], "none from en to de"),
        ("en-fr.tsv", ["--to", "fr,FR"], "twice"),
        ("en-fr.tsv", ["--to", "fr,"], "each need a language code"),
        ("en-fr.tsv", ["--to", "fr", "--both-ways", "--preset", "gru-basic"], "one vocabulary for all"),
        ("en-fr.tsv", ["--to", "fr,de", "--back-translate", "text.txt"], "give one --to"),
    ],
)
def test_what_cannot_be_told_apart_is_refused(name, flags, message, tmp_path):
    result = cli("train", write_pairs(tmp_path / name, TOY_PAIRS[:60]), "--from", "en", "--out", tmp_path / "m", *flags)
    assert (result.status, message in result.err) == (2, True)


def test_a_model_of_both_ways_back_translates_for_itself_and_resumes(tmp_path, monkeypatch):
    (text := tmp_path / "text.txt").write_text("\n".join(target for _, target in TOY_PAIRS[300:340]), encoding="utf-8")
    options = {"both_ways": True, "back_translate": text, "resume": True}
    whole = train_tiny(tmp_path / "whole", 20, options=options)
    assert metrics(whole)[0]["step"] == 0  # It goes on from the weights that back-translated.
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(synthesis, "training_examples", lambda *_: 1 / 0)
        train_tiny(tmp_path / "cut", 20, options=options)
    with pytest.raises(dragoman.DragomanError, match="--both-ways differs"):
        train_tiny(tmp_path / "cut", 20, options=options | {"both_ways": False})
    assert weights(train_tiny(tmp_path / "cut", 20, options=options)) == weights(whole)


def test_its_words_can_be_substituted_but_its_pairs_not_joined(tmp_path):
    corpus = write_pairs(tmp_path / "pairs.tsv", TOY_PAIRS[:150])
    flags = ["train", corpus, "--from", "en", "--to", "fr", "--both-ways", "--steps", "3", *tiny_flags()]
    assert cli(*flags, "--out", tmp_path / "a", "--set", "word_substitution=0.2").status == 0
    refused = cli(*flags, "--out", tmp_path / "b", "--set", "concatenation=0.2")
    assert "concatenation does not work with a model of several directions" in refused.err
