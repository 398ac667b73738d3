"""Validation is on unseen sentences: in either direction, as the corpus grows, and whatever a base has learnt."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import ROOT, TOY_PAIRS, write_pairs

from dragoman import DragomanError
from dragoman.bundle import Bundle
from dragoman.evaluation import overlap
from dragoman.evaluation.overlap import hash_pairs, hash_sentences, read_learnt, write_learnt
from dragoman.training import split
from dragoman.training.corpus import ALL_SEEN, read_corpus
from dragoman.training.request import CorpusOptions, Reuse

RELEASED = ROOT / "tests" / "release" / "format-3"


def held_out(pairs):
    (held,) = split.hold_out([hash_pairs(pairs)], split.History())
    return {pair for pair, is_held in zip(pairs, held, strict=True) if is_held}


def sentences(pairs):
    return {side for pair in pairs for side in pair}


@pytest.fixture
def read(tmp_path):
    """Gives the training pairs, the validation pairs, and what was said."""

    def read(pairs, languages=("en", "fr"), base=None, valid=None, resumed=None):
        corpus, said = write_pairs(tmp_path / "pairs.tsv", pairs), []
        given = valid and str(write_pairs(tmp_path / "given.tsv", valid))
        options = CorpusOptions([str(corpus)], given, languages[0], languages[1:], False, None, None)
        (part,) = read_corpus(options, tmp_path, Reuse(base and Bundle.open(base)), resumed, said.append).parts
        return set(part.training_pairs()), set(part.valid_pairs()), said

    return read


@given(st.integers(0, 2**32), st.integers(400, 1500), st.sampled_from([30, 1000]))
def test_the_split_ignores_order_and_direction_shares_no_side_and_outlasts_growth(seed, count, most):
    random = np.random.default_rng(seed)
    pairs = list(dict.fromkeys((f"s{a}", f"t{b}") for a, b in random.integers(0, 3 * count, (count, 2))))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(split, "MOST_HELD_OUT", most)
        held, earlier = held_out(pairs), pairs[: count * 3 // 4]
        assert 0 < len(held) <= most
        assert held_out([pair[::-1] for pair in pairs[::-1]]) == {pair[::-1] for pair in held}
        assert not sentences(held) & sentences(set(pairs) - held)
        assert not sentences(held) & sentences(set(earlier) - held_out(earlier))


def test_about_a_twentieth_is_held_out_and_something_of_even_twenty_pairs():
    assert 170 < len(held_out(TOY_PAIRS)) < 230
    assert all(0 < len(held_out(TOY_PAIRS[start : start + 20])) < 10 for start in range(0, 1000, 20))
    assert held_out([(source, f"{target} {n}") for source, target in TOY_PAIRS[:400] for n in range(4)])


def test_a_sentence_that_is_held_out_in_one_language_is_not_learnt_in_another():
    corpus = [hash_pairs((source, f"{target} {code}") for source, target in TOY_PAIRS[:600]) for code in "ab"]
    first, second = split.hold_out(corpus, split.History())
    assert first.any()
    assert (first == second).all()


def test_training_pairs_that_share_either_side_with_valid_are_dropped(read):
    training, _, _ = read(TOY_PAIRS[:50], valid=[("Other words.", TOY_PAIRS[0][1].upper()), (TOY_PAIRS[1][0], "Non.")])
    assert training == set(TOY_PAIRS[2:50])


@pytest.mark.parametrize("deleted", [[], ["learnt.npz"], ["learnt.npz", "valid.json"]], ids=str)
def test_the_reverse_direction_is_validated_on_what_its_base_has_not_learnt(read, toy, tmp_path, deleted):
    base = shutil.copytree(toy, tmp_path / "base", ignore=shutil.ignore_patterns("report.html", *deleted))
    _, valid, said = read([pair[::-1] for pair in TOY_PAIRS], ("fr", "en"), base)
    assert {pair[::-1] for pair in valid} == set(Bundle.open(toy).valid_pairs())
    assert bool(said) == ("valid.json" in deleted)


def test_a_released_base_hands_on_its_own_split(read, toy, tmp_path):
    base = shutil.copytree(toy, tmp_path / "base", ignore=shutil.ignore_patterns("report.html", "learnt.npz"))
    Bundle.open(base).save_valid_pairs({("en", "fr"): TOY_PAIRS[:4000:20]})
    assert read(TOY_PAIRS[:1000], base=base)[1] == set(TOY_PAIRS[:1000:20])


def test_what_a_base_has_learnt_is_left_out_of_validation_or_warned_of(read, toy):
    unseen = Bundle.open(toy).valid_pairs()
    learnt = [pair for pair in TOY_PAIRS[:200] if pair not in unseen]
    _, valid, said = read(learnt[10:], base=toy, valid=learnt[:3] + unseen[:5])
    assert (valid, "3 of the 8" in said[0]) == (set(unseen[:5]), True)
    assert read(learnt[10:], base=toy, valid=learnt[:3])[2] == read(learnt, base=toy)[2] == [ALL_SEEN]


def test_a_released_checkpoint_keeps_its_split(read):
    pairs = [tuple(line.split("\t")) for line in (RELEASED / "checkpoint.tsv").read_text("utf-8").splitlines()]
    model = Bundle.open(RELEASED / "checkpoint")
    training, valid, _ = read(pairs, resumed=model)
    assert valid == set(model.valid_pairs()) != read(pairs)[1]
    assert len(training) == json.loads((model.folder / "training" / "run.json").read_bytes())["pairs"]


def test_stored_hashes_keep_their_meaning():
    learnt = read_learnt(Path(__file__).parent / "learnt-1")
    asked = ["¿Dónde duerme el gato?", "dónde  duerme el GATO", "Où dort l’âne ?", "Donde duerme el gato"]
    assert np.isin(hash_sentences(asked), learnt).tolist() == [True, True, True, False]


def test_newer_or_damaged_hashes_are_refused(tmp_path, monkeypatch):
    (tmp_path / "training").mkdir()
    with monkeypatch.context() as patch:
        patch.setattr(overlap, "VERSION", overlap.VERSION + 1)
        write_learnt(tmp_path, [hash_sentences(["a"])])
    with pytest.raises(DragomanError, match="upgrade"):
        read_learnt(tmp_path)
    (path := tmp_path / "training" / "learnt.npz").write_bytes(path.read_bytes()[:100])
    with pytest.raises(DragomanError, match="may be deleted"):
        read_learnt(tmp_path)
