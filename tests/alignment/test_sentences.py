"""The parts of sentence alignment, each against a slow and obvious way where it has a fast one."""

import random
from functools import cache
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import TOY_PAIRS

from dragoman.alignment import anchors, lattice, passes
from dragoman.alignment.bags import Bags
from dragoman.alignment.passes import align_documents
from dragoman.alignment.reading import join
from dragoman.alignment.sentences import DocumentPassage, DocumentSentence, split_passages
from dragoman.alignment.word_list import learn_expected_words

seeded = settings(max_examples=20)


def beads_of(source, target):
    (path,) = align_documents([[[DocumentSentence(text, 0) for text in side] for side in (source, target)]])
    return path and path.beads.tolist()


def unspaced(text):
    """Each word as an ideograph or two, in the opposite order: no cognate, number or sign is left to go by."""
    words = (random.Random(word) for word in reversed(text.lower().split()))
    return "".join(chr(0x4E00 + word.randrange(5000)) for word in words for _ in range(word.randint(2, 3))) + "。"


@pytest.mark.parametrize(
    "sentences",
    [
        ['He said: "Go."', '"Why?" she asked.', "(Nobody knew.)", "Mr. Smith paid 3.50 at example.com."],
        ["« Pars. »", "« Pourquoi ? »", "— Je ne sais pas... ou presque."],
        ["「行こう。」", "なぜですか？", "知りません。"],
    ],
)
def test_sentences_keep_their_signs(sentences):
    assert [it.text for it in split_passages([DocumentPassage(join(sentences))], "en")] == sentences


@seeded
@given(st.text('ab A.!?"«»()。…-1\n', max_size=40))
def test_splitting_loses_nothing(text):
    sentences = [it.text for it in split_passages([DocumentPassage(text)], "en")]
    assert all(sentences)
    assert "".join("".join(sentences).split()) == "".join(text.split())


@seeded
@given(st.integers(1, 5), st.integers(1, 5), st.integers(0, 99))
def test_a_bead_is_as_probable_as_the_ways_through_it(rows, columns, seed):
    shapes = np.array([(1, 1), (1, 2), (2, 1)])
    scores = np.random.default_rng(seed).normal(-1, 3, (3, rows + 1, columns + 1))

    @cache
    def ways(i, j, last):
        """To the end, as (log-odds, beads). Of two gaps side by side, the source's comes first."""
        found = [(0, ())] if (i, j) == (rows, columns) else []
        for shape, (a, b) in enumerate(shapes.tolist()):
            if i + a <= rows and j + b <= columns:
                own = scores[shape, i + a, j + b]
                found += [(own + odds, ((i, i + a, j, j + b), *beads)) for odds, beads in ways(i + a, j + b, "")]
        for gap, a, b in [("down", 1, 0)] * (last != "right" and i < rows) + [("right", 0, 1)] * (j < columns):
            own = lattice.GAP_GOES_ON if gap == last else lattice.GAP_OPENS
            found += [(own + odds, beads) for odds, beads in ways(i + a, j + b, gap)]
        return found

    corridor = lattice.Corridor(np.zeros(rows + 1, int), np.full(rows + 1, columns + 1))
    path = lattice.likeliest_path(corridor, shapes, lambda *_: scores)
    total = sum(np.exp(odds) for odds, _ in ways(0, 0, ""))
    for bead, probability in zip(map(tuple, path.beads.tolist()), path.probabilities, strict=True):
        own = sum(np.exp(odds) for odds, beads in ways(0, 0, "") if bead in beads)
        assert probability == pytest.approx(own / total, abs=1e-4)


@seeded
@given(
    st.lists(st.tuples(*[st.lists(st.text("ab 1.?", min_size=1), min_size=1, max_size=9)] * 2), min_size=1, max_size=3)
)
def test_beads_lie_in_order_within_their_documents(documents):
    sentences = [[[DocumentSentence(text, 0) for text in side] for side in pair] for pair in documents]
    for pair, path in zip(documents, align_documents(sentences), strict=True):
        for side, edges in zip(pair, np.hsplit(path.beads, 2), strict=True) if path else ():
            assert all(a <= b for a, b in pairwise([0, *edges.ravel(), len(side)]))


def test_a_pair_does_not_vouch_for_itself():
    source, target = Bags.of(["dog", "dog", "cat", "bird", "bird"], ["hund", "hund", "maus", "vogel", "vogel"])
    forward, _ = learn_expected_words(source, target, np.array([(n, n + 1, n, n + 1) for n in range(5)]))
    fits = forward.fit(range(5), range(5))[0]
    assert fits[0, 0] > 0 > fits[0, 3]
    assert fits[2] == pytest.approx(0, abs=1e-5)


def test_a_preface_and_a_missing_chapter_in_a_script_without_spaces():
    source, target = [english for english, _ in TOY_PAIRS[:400]], [unspaced(french) for _, french in TOY_PAIRS[:400]]
    beads = beads_of(source[40:], target[:200] + target[260:])
    right = [
        [n - 40, n - 39, n - 60 * (n >= 260), n + 1 - 60 * (n >= 260)] for n in [*range(40, 200), *range(260, 400)]
    ]
    assert sum(bead in right for bead in beads) >= 0.97 * max(len(beads), len(right))
    assert beads_of(source[:150], target[200:]) is None


def test_a_long_text_without_cognates_learns_from_its_opening(monkeypatch):
    monkeypatch.setattr(passes, "OPENING", 100)
    source, target = [english for english, _ in TOY_PAIRS[:300]], [unspaced(french) for _, french in TOY_PAIRS[:300]]
    assert sum(bead[:2] == bead[2:] for bead in beads_of(source, target)) >= 295


def test_anchors_lead_a_narrow_corridor_far_from_the_diagonal(monkeypatch):
    monkeypatch.setattr(anchors, "MOST_CELLS", 0)
    monkeypatch.setattr(anchors, "LEAST_REACH", 10)
    source, target = zip(*TOY_PAIRS[:700], strict=True)
    beads = beads_of(source[:500], target[200:])
    assert sum(bead == [bead[0], bead[0] + 1, bead[0] - 200, bead[0] - 199] for bead in beads) >= 295
