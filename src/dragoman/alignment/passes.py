"""Sentence alignment in passes: by lengths and cognates first, then by what the sure pairs teach (Moore 2002)."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from dragoman.alignment import sentences
from dragoman.alignment.anchors import corridor_through, find_anchors
from dragoman.alignment.evidence import PRIOR_BEADS, BeadBlock, BoundaryEvidence, Evidence, LengthEvidence, WordEvidence
from dragoman.alignment.lattice import BeadPath, likeliest_path
from dragoman.alignment.sentences import DocumentSentence
from dragoman.alignment.times import TimeEvidence

SHAPES = np.array(
    [(1, 1), (1, 2), (2, 1), (2, 2), (1, 3), (3, 1), (2, 3), (3, 2), (1, 4), (4, 1), (3, 3), (1, 5), (5, 1)]
)
ROUGH_SHAPES = 3  # Only these are tried in the first pass, and while the corridor is wide:
WIDE, WIDE_CELLS = 40, 500_000  # while it has more cells than that for each sentence, and in all
MERGING = 0.2  # Each sentence more makes a bead so much rarer.
FIRST_MARGIN, MARGIN = 24, 8  # sentences
SURE = 0.85  # the probability of a bead that is learnt from, and that the next corridor passes through
OPENING = 1_400  # sentences
MOST_PASSES = 8
SETTLED = 0.97  # the share of the beads that a pass leaves as they were
DRAFT_SHARE = 0.35  # of the words' evidence, for a model's translation. It has the same names, which must count once.

MOSTLY, PARTLY = 0.65, 0.2  # shares of the shorter document
SOME_ODDS, CLEAR_ODDS = 0.5, 6.0  # mean log-odds of a bead
FEW_BEADS = 12  # Fewer teach no words, so they have the benefit of the doubt.

Sentences = Sequence[DocumentSentence]


def align_documents(documents: Sequence[tuple[Sentences, Sentences]]) -> list[BeadPath | None]:
    """For each document and its translation, or None if it is none. All learn from one another; none may be empty."""
    corners = np.cumsum([(0, 0), *((len(source), len(target)) for source, target in documents)], axis=0)
    source, target = ([sentence for pair in documents for sentence in pair[side]] for side in (0, 1))
    path = _align(source, target, corners)
    paths: list[BeadPath | None] = []
    for corner, pair in zip(corners, documents, strict=False):
        own = path.part(slice(*np.searchsorted(path.beads[:, 0], [corner[0], corner[0] + len(pair[0])])))
        own = own._replace(beads=own.beads - corner.repeat(2))
        paths.append(own if _is_translation(own, len(pair[0]), len(pair[1])) else None)
    return paths


def _align(source: Sentences, target: Sentences, corners: np.ndarray) -> BeadPath:
    words, others = _evidence(source, target)
    path = BeadPath(np.empty((0, 4), int), np.empty(0), np.empty(0))
    sure = path.beads
    shorter = min(len(source), len(target))
    if shorter > 2 * OPENING and _lacks_anchors(words[0]):
        # The straight line may miss the whole path. The openings can be searched in full, and they teach some words.
        opening = _align(source[:OPENING], target[:OPENING], np.array([(0, 0), (OPENING, OPENING)]))
        sure = opening.beads[opening.probabilities > SURE]
    for number in range(MOST_PASSES):
        for kind in [*words, *others]:
            kind.learn(sure)
        # While few beads are sure, a wrong one might shut the right path out. A short text needs no such risk.
        guides = sure[:0] if len(source) * len(target) < WIDE_CELLS and 2 * len(sure) < shorter else sure
        anchors = np.concatenate([*(find_anchors(kind.forward) for kind in words), guides[:, ::2]])
        corridor = corridor_through(anchors, corners, MARGIN if number else FIRST_MARGIN)
        is_rough = number == 0 or corridor.starts[-1] > max(WIDE_CELLS, WIDE * (len(source) + len(target)))
        score = partial(_score, [*words, *others], _shape_priors(path.beads), corners)
        before, path = path, likeliest_path(corridor, SHAPES[:ROUGH_SHAPES] if is_rough else SHAPES, score)
        were_sure, sure = len(sure), path.beads[path.probabilities > SURE]
        kept = set(map(tuple, before.beads.tolist())).intersection(map(tuple, path.beads.tolist()))
        if number and (SETTLED * len(sure) <= were_sure if is_rough else len(kept) >= SETTLED * len(path.beads)):
            break
    return path


def _lacks_anchors(words: WordEvidence) -> bool:
    """Whether names, numbers and cognates give less than one for 200 sentences."""
    words.learn(np.empty((0, 4), int))
    return len(find_anchors(words.forward)) < len(words.forward.source) / 200


def _evidence(source: Sentences, target: Sentences) -> tuple[list[WordEvidence], list[Evidence]]:
    texts = [[sentence.text for sentence in side] for side in (source, target)]
    drafts = [[sentence.draft or sentence.text for sentence in side] for side in (source, target)]
    versions = [(texts, 1.0)] if drafts == texts else [(texts, 1 - DRAFT_SHARE), (drafts, DRAFT_SHARE)]
    words = [WordEvidence(own, other, weight) for (own, other), weight in versions]
    others: list[Evidence] = [
        LengthEvidence(*texts),
        BoundaryEvidence(sentences.endings(source), sentences.endings(target), sentences.JOINING_PAST_ENDINGS),
        BoundaryEvidence([it.gap for it in source], [it.gap for it in target], sentences.JOINING_PAST_GAPS),
    ]
    if all(sentence.times for side in (source, target) for sentence in side):
        others.append(TimeEvidence(*(np.array([sentence.times for sentence in side]) for side in (source, target))))
    return words, others


def _shape_priors(beads: np.ndarray) -> np.ndarray:
    counts = (np.diff(beads)[:, None, ::2] == SHAPES).all(2).sum(0) + 2 * PRIOR_BEADS * MERGING ** (SHAPES.sum(1) - 2)
    return np.asarray(np.log(counts / counts.sum()), np.float32)


def _score(
    evidence: Sequence[Evidence],
    priors: np.ndarray,
    corners: np.ndarray,
    shapes: np.ndarray,
    rows: range,
    columns: range,
) -> np.ndarray:
    block = BeadBlock.ending_in(shapes, rows, columns)
    scores = sum((kind.score(block) for kind in evidence), priors[: len(shapes), None, None])
    firsts = [np.searchsorted(corners[:, side], start, "right") for side, start in enumerate(block[::2])]
    lasts = [np.searchsorted(corners[:, side], end) for side, end in enumerate(block[1::2])]
    return np.where((firsts[0] == lasts[1]) & (firsts[1] == lasts[0]), scores, -np.inf)  # within one document


def _is_translation(path: BeadPath, sources: int, targets: int) -> bool:
    """Even two unrelated texts have a few sentences that fit, but neither most of them nor clearly."""
    likely = path.part(path.probabilities > 0.5)
    paired = (np.diff(likely.beads)[:, ::2].sum(0) / (sources, targets)).max()
    count, odds = len(likely.odds), likely.odds.sum()
    if paired >= MOSTLY and odds >= SOME_ODDS * (count - FEW_BEADS):
        return True
    return bool(paired >= PARTLY and count >= FEW_BEADS and odds >= CLEAR_ODDS * count)
