import pytest
from support import TOY_PAIRS, train_tiny, weights, write_pairs

import dragoman
from dragoman.bundle import Bundle
from dragoman.tokenizers import START
from dragoman.training import chunks, folder, synthesis
from dragoman.training.data import EncodedPairs
from dragoman.training.fitting import TrainingLoop

REAL, TEXT = TOY_PAIRS[:60], [target for _, target in TOY_PAIRS[300:400]]


def learnt_pairs(model):
    pairs, tokenizer = EncodedPairs.open(model / "training"), Bundle.open(model).vocabulary.source
    ends = pairs.lengths.cumsum().tolist()
    sides = [pairs.tokens[start:end].tolist() for start, end in zip([0, *ends], ends, strict=False)]
    return [
        (source[0] == START, tokenizer.decode(target)) for source, target in zip(sides[::2], sides[1::2], strict=True)
    ]


@pytest.fixture
def text(tmp_path):
    (tmp_path / "text.txt").write_text("\n".join(TEXT), encoding="utf-8")
    return tmp_path / "text.txt"


@pytest.fixture
def keep_pairs(monkeypatch):
    monkeypatch.setattr(folder, "tidy", lambda _: None)


def test_back_translated_pairs_are_tagged_and_the_real_ones_are_not(tmp_path, text, keep_pairs):
    options = {"back_translate": text}
    model = train_tiny(tmp_path / "m", 240, TOY_PAIRS[:250], options=options, teach=False, precision="float32")
    pairs = learnt_pairs(model)
    made_up, real = ({target for tagged, target in pairs if tagged == wanted} for wanted in (True, False))
    assert len(made_up) > 20
    assert made_up <= set(TEXT)
    assert real <= {target for _, target in TOY_PAIRS[:250]}
    assert not (model / "training" / folder.WAITING).exists()


def test_a_student_learns_from_the_teachers_translations(toy, tmp_path, keep_pairs):
    spoilt = [(source, f"Zut {target}") for source, target in REAL]
    model = train_tiny(tmp_path / "m", 2, spoilt, options={"teacher": toy}, teach=False)
    taught = set(dragoman.load(toy).translate([source for source, _ in REAL], beam=synthesis.TEACHER_BEAM))
    targets = [target for _, target in learnt_pairs(model)]
    assert sum(target in taught for target in targets) > 0.9 * len(targets)


@pytest.mark.parametrize(
    "where",
    [(TrainingLoop, "_validate"), (synthesis, "_distil"), (synthesis, "training_examples"), (folder, "drop_waiting")],
)
def test_a_run_cut_short_in_any_stage_resumes_to_the_same_weights(toy, once, tmp_path, text, monkeypatch, where):
    options = {"teacher": toy, "back_translate": text, "base": toy, "checkpoint_every": 1}
    corpus = write_pairs(tmp_path / "corpus.tsv", REAL)
    whole = once("every-stage", lambda out: dragoman.train(corpus, "en", "fr", out, steps=4, quiet=True, **options))

    def cut(*_):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(*where, cut)
        dragoman.train(corpus, "en", "fr", tmp_path / "cut", steps=4, quiet=True, **options)
    with pytest.raises(dragoman.DragomanError, match="still needs its --teacher"):
        dragoman.train(corpus, "en", "fr", tmp_path / "cut", resume=True)
    assert weights(dragoman.train(corpus, "en", "fr", tmp_path / "cut", resume=True, **options)) == weights(whole)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("\n".join(source for source, _ in TOY_PAIRS[300:400]), "text in the source language"),
        ("\n".join(map("\t".join, TOY_PAIRS[300:400])), "text in the source language"),
        ("\n".join(target for _, target in REAL), "no sentence that the corpus lacks"),
        ("\n\n", "no sentence"),
    ],
    ids=["source", "pairs", "known", "empty"],
)
def test_text_that_cannot_help_is_refused(tmp_path, text, content, message):
    text.write_text(content, encoding="utf-8")
    with pytest.raises(dragoman.DragomanError, match=message):
        train_tiny(tmp_path / "m", 1, REAL, options={"back_translate": text})
    assert not (tmp_path / "m").exists()


def test_a_teacher_of_other_languages_is_refused(toy, tmp_path):
    with pytest.raises(dragoman.DragomanError, match="translates en to fr"):
        train_tiny(tmp_path / "m", 1, REAL, ("en", "de"), {"teacher": toy})


def test_colour_codes_are_no_part_of_plain_text(tmp_path, text, monkeypatch):
    text.write_text("\n".join(f"\x1b[01;31m\x1b[K{line}\x1b[m\x1b[K" for line in TEXT), encoding="utf-8")
    given = []
    monkeypatch.setattr(synthesis, "_back_translate", lambda _, sentences, *__: given.extend(sentences) or [])
    train_tiny(tmp_path / "m", 1, REAL, options={"back_translate": text})
    assert set(given) == set(TEXT)


@pytest.mark.parametrize("name", ["text.txt", "text.en"])
def test_a_teacher_alone_makes_a_corpus_of_plain_text(toy, tmp_path, keep_pairs, name):
    sources = [source for source, _ in TOY_PAIRS[300:400]]
    (tmp_path / name).write_text("\n\n".join(map(" ".join, zip(sources[::2], sources[1::2], strict=True))))
    model = dragoman.train(tmp_path / name, "en", "fr", tmp_path / "m", teacher=toy, steps=2, settings={"teach": False})
    learnt = {target for _, target in [*learnt_pairs(model), *Bundle.open(model).valid_pairs()]}
    assert len(learnt) > 90
    assert learnt <= set(dragoman.load(toy).translate(sources, beam=synthesis.TEACHER_BEAM))


def test_pairs_stay_as_they_are_beside_plain_text_and_no_sentence_is_translated_twice(
    toy, tmp_path, text, keep_pairs, monkeypatch
):
    text.write_text("\n".join(source for source, _ in TOY_PAIRS[300:400]))
    corpus = write_pairs(tmp_path / "pairs.tsv", [(source, f"Zut {target}") for source, target in REAL])
    options = {"teacher": toy, "steps": 2, "settings": {"teach": False}, "resume": True}
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(synthesis, "require_pairs", lambda *_: 1 / 0)
        dragoman.train([corpus, text], "en", "fr", tmp_path / "m", **options)
    monkeypatch.setattr(chunks, "write_bytes", lambda *_: pytest.fail("a chunk was translated again"))
    learnt = learnt_pairs(dragoman.train([corpus, text], "en", "fr", tmp_path / "m", **options))
    real = sum(target.startswith("Zut") for _, target in learnt)
    assert real > 50
    assert len(learnt) - real > 80


def test_a_teacher_refuses_text_in_its_target_language(toy, tmp_path, text):
    corpus = write_pairs(tmp_path / "pairs.tsv", REAL)
    with pytest.raises(dragoman.DragomanError, match="text in the target language"):
        dragoman.train([corpus, text], "en", "fr", tmp_path / "m", teacher=toy, steps=1)
    assert not (tmp_path / "m").exists()
