"""Settings, the recipe, the validation split, vocabularies and teaching."""

import os
import re
from collections import Counter
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import TOY_PAIRS, cli, tiny_flags, train_tiny, write_pairs

import dragoman
from dragoman import DragomanError
from dragoman.backends.seq2seq.slots import TAUGHT_SLOTS
from dragoman.bundle import Bundle
from dragoman.config import gather_choices, make_settings, parse_duration
from dragoman.content import MARKER
from dragoman.languages import pair_of
from dragoman.text.orthography import learn_orthography, merge_orthography
from dragoman.tokenizers import UNKNOWN, Prompt, Vocabulary
from dragoman.tokenizers.subwords import Subwords
from dragoman.tokenizers.whole_words import Words
from dragoman.training import recipe
from dragoman.training.augmentation import Augmenter, learn_dictionary
from dragoman.training.data import encode
from dragoman.training.machine import Machine
from dragoman.training.shapes import KERNELS, limit_kernel_caches

LAPTOP = Machine(1e11, "float32", accelerated=False)
SUBWORDS = Subwords.learn([text for pair in TOY_PAIRS[:100] for text in pair], "unigram", 50_000, TAUGHT_SLOTS, 1)


@given(
    st.integers(1, 10**8),
    st.integers(4, 600),
    st.one_of(
        st.just({}), *(st.fixed_dictionaries({key: st.integers(1, 10**5)}) for key in ("steps", "epochs", "time"))
    ),
    st.builds(
        Machine, st.floats(1e9, 1e14), st.sampled_from(["float32", "bfloat16"]), st.booleans(), st.integers(1, 8)
    ),
)
def test_the_recipe_fits_any_corpus_length_and_machine(pairs, pair_bytes, length, machine):
    length = dict(length)
    settings, seconds = recipe.choose(length, length.pop("time", None), pairs, pairs * pair_bytes, machine)
    assert [seconds, settings.steps, settings.epochs].count(None) == 2
    assert settings.learning_rate > 0
    assert settings.precision == machine.precision


def test_more_time_buys_a_wider_model_and_a_small_corpus_more_dropout():
    (short, _), (long, _) = (recipe.choose({}, seconds, 10**6, 10**8, LAPTOP) for seconds in (60, 7200))
    assert short.width < long.width
    assert short.vocab_size == long.vocab_size
    assert recipe.choose({}, 60, 100, 6000, LAPTOP)[0].dropout > short.dropout


def test_steps_make_the_recipe_independent_of_speed():
    fast = Machine(9e11, "float32", accelerated=False)
    assert recipe.choose({"steps": 500}, None, 9000, 10**6, LAPTOP) == recipe.choose(
        {"steps": 500}, None, 9000, 10**6, fast
    )


def test_few_pairs_change_the_layers_of_a_base_less_but_not_its_embeddings():
    base = make_settings({"learning_rate": 1.0})
    few, many = (
        recipe.choose(
            {"steps": 500}, None, 9000, 10**6, LAPTOP, fine_tuning=recipe.FineTuningRate.of(base, False, pairs)
        )[0]
        for pairs in (2000, 200_000)
    )
    assert few.learning_rate < many.learning_rate
    assert few.learning_rate * few.embedding_rate == pytest.approx(many.learning_rate * many.embedding_rate, rel=0.01)


def test_the_kernel_caches_are_limited_unless_the_user_has_sized_them(monkeypatch):
    monkeypatch.setattr(os, "environ", {"LRU_CACHE_CAPACITY": "500"})
    limit_kernel_caches()
    assert os.environ == {"LRU_CACHE_CAPACITY": "500", "ONEDNN_PRIMITIVE_CACHE_CAPACITY": str(KERNELS)}


def test_set_wins_over_the_file_and_the_file_over_the_preset(tmp_path):
    (tmp_path / "my.toml").write_text("\ufeffwidth = 64\r\ndropout = 0.2\r\nepochs = 2\r\n", encoding="utf-8")
    choices = gather_choices("gru-basic", tmp_path / "my.toml", {"dropout": "0.3", "clip": "none"})
    assert [choices[key] for key in ("cell", "width", "dropout", "clip", "steps", "epochs")] == [
        "gru",
        64,
        0.3,
        None,
        None,
        2,
    ]


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"dropuot": 0.1}, "did you mean 'dropout'"),
        ({"model.width": 8}, "did you mean 'width'"),
        ({"dropout": "1.5"}, "dropout=1.5.*less than 1"),
        ({"learning_rate": "inf"}, "learning_rate.*finite"),
        ({"cell": "GRU2"}, "'rnn', 'gru' or 'lstm'"),
        ({"cell": "lstm"}, "cell has no effect without architecture=recurrent"),
        ({"width": 30, "heads": 4}, "multiple of twice the heads"),
    ],
)
def test_a_wrong_setting_is_named(given, message):
    with pytest.raises(DragomanError, match=message):
        make_settings(gather_choices(None, None, given))


def test_durations():
    assert [parse_duration(text) for text in ("90s", "5m", "2H", "1h30m", "1.5 min", 7)] == [90, 300, 7200, 5400, 90, 7]
    for text in ("", "soon", "-5s", "0", "5d"):
        with pytest.raises(DragomanError, match="90s"):
            parse_duration(text)


def test_no_source_is_on_both_sides_of_the_validation_split(tmp_path):
    spellings = (str, str.lower, lambda text: text[:-1] + "!")
    pairs = [(spell(source), target) for spell in spellings for source, target in TOY_PAIRS[:200]]
    held_out = Counter(target for _, target in Bundle.open(train_tiny(tmp_path / "m", 1, pairs)).valid_pairs())
    assert 4 <= len(held_out) <= 20
    assert set(held_out.values()) == {3}


@pytest.mark.parametrize("pairs", [TOY_PAIRS[:1], [("猫です。", "It is a cat."), ("犬です。", "It is a dog.")]])
def test_the_smallest_corpus_trains_with_any_language_code(pairs, tmp_path):
    assert dragoman.load(train_tiny(tmp_path / "m", 2, pairs, ("x-mine", "qqq"))).translate(pairs[0][0])


@given(st.text(st.characters(exclude_categories=["Cs", "Z", "Cc"], exclude_characters="▁"), max_size=20))
def test_subwords_spell_any_text_as_it_is(word):
    (ids,) = SUBWORDS.encode([f"ﬁ²{word} cat"])  # NFKC would rewrite the first two
    assert UNKNOWN not in ids
    assert SUBWORDS.decode(ids) == f"ﬁ²{word} cat"


def test_words_are_counted_cut_off_and_put_together_again():
    texts = ["J'aime l'eau, Tom!", "J'aime l'été.", "Tom (lui) aime l'eau."]
    plain = Words.learn(texts, "fr", "non-word", True, 5, 1)
    assert plain.decode(plain.encode(texts[:1])[0]) == "j'aime l'eau tom"
    assert plain.encode(["été"]) == [[UNKNOWN]]
    moses = Words.learn(texts, "fr", "moses", False, 100, 1)
    assert [moses.decode(ids) for ids in moses.encode(texts[1:])] == texts[1:]
    assert set(Words.learn(texts, "fr", "moses", False, 100, 3).pieces[4:]) == {"▁aime", "▁l'"}


def test_filters_count_what_they_drop():
    pairs = [("a b", "x"), ("a b a b", "x"), ("a c", "x"), ("?", "x")]
    settings = make_settings(gather_choices("gru-basic", None, {"vocab_size": 2, "max_length": 5}))
    dropped = Counter()
    assert (
        len(list(encode(pairs, Vocabulary.learn(pairs, ("en", "fr"), settings, ""), Prompt(), settings, dropped))) == 1
    )
    assert dropped == {"over max_length=5 tokens": 1, "a word outside the vocabulary": 1, "no words": 1}


def test_the_dictionary_finds_translations():
    assert learn_dictionary(TOY_PAIRS).items() >= {("cat", "chat"), ("umbrella", "parapluie"), ("house", "maison")}


def test_lessons_have_the_same_slots_on_both_sides():
    augmenter = Augmenter(TOY_PAIRS, *learn_orthography(TOY_PAIRS), pair_of("en", "fr").source)
    lessons = list(augmenter.pairs_from(TOY_PAIRS, len(TOY_PAIRS)))
    for source, target in lessons:
        slots = MARKER.findall(source)
        assert slots == list(TAUGHT_SLOTS[: len(slots)]) == sorted(MARKER.findall(target))
        assert not re.search(r"\d", source + target)
    slot = TAUGHT_SLOTS[0]
    assert (f"{slot} likes a cow near the river.", f"{slot} aime une vache près de la rivière.") in lessons
    assert ("house", "maison") in lessons or ("House", "Maison") in lessons
    originals = {target: source for source, target in TOY_PAIRS}
    assert any(source != originals[target] for source, target in lessons if target in originals)


def test_the_counts_of_kept_and_dropped_pairs_leave_the_lessons_out(tmp_path):
    long = [
        (f"Anna sees {'a big cat and ' * 9}{n} dogs.", f"Anna voit {'un gros chat et ' * 9}{n} chiens.")
        for n in range(7)
    ]
    corpus, valid = (
        write_pairs(tmp_path / "a.tsv", TOY_PAIRS[5:] + long),
        write_pairs(tmp_path / "b.tsv", TOY_PAIRS[:5]),
    )
    flags = "--from", "en", "--to", "fr", "--valid", valid, "--steps", 1, "--out", tmp_path / "model"
    result = cli("train", corpus, *flags, *tiny_flags(max_length=35))
    assert f"Corpus: {len(TOY_PAIRS) - 5:,} pairs" in result.err
    assert " 7 over max_length=35" in result.err


def test_merged_word_lists_keep_to_the_limit(monkeypatch):
    monkeypatch.setattr("dragoman.text.orthography.MAX_WORDS", 6)
    orthography = learn_orthography(TOY_PAIRS)[0]
    old = replace(orthography, words=list("abcdef"))
    assert merge_orthography(old, replace(orthography, words=list("axy"))).words == list("abcdxy")
    assert merge_orthography(old, replace(orthography, words=list("uvwxyz"))).words == list("abcuvw")
