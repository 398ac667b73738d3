"""How far the model's translation of a sentence can be trusted, and why."""

from collections.abc import Iterator, Sequence
from textwrap import shorten

from dragoman.backends.base import UNSURE, Judgement, Pair
from dragoman.backends.seq2seq.calibration import Calibration, read_calibration
from dragoman.backends.seq2seq.features import Observation, features_of, observe, unknown_words
from dragoman.backends.seq2seq.search import Search
from dragoman.bundle import Bundle
from dragoman.content import Issue, Problem
from dragoman.content.passages import DOUBTFUL
from dragoman.text.words import LETTERS

UNATTENDED = Problem("unattended", "{0} may have been left out", "remark")
UNLIKE_TRAINING = Problem("unlike-training", "unlike the training data, which lacks {0}", "remark", 1.0)
# No model has judged what is copied. A word that was taken for a name may be none.
COPIED = {
    "foreign": Problem(
        "copied-script", "copied {0!r}, which is in a script that the model does not know", "warning", 0.05
    ),
    "name": Problem("copied-name", "copied {0!r}, as a name", "remark", 0.4),
}

OMISSION = 2.2  # words; about one sentence in forty has more
UNLIKELY = 0.25  # a word's probability
MOST_NAMED = 3  # words in one reason
UNJUDGED = 0.8  # the confidence in a sentence that was all slots


def judge(sentences: Sequence[Sequence[Pair]], search: Search) -> list[Judgement]:
    """For each sentence, given as its clauses. It takes two passes of the model, neither of which searches."""
    worded = [[pair for pair in clauses if not _is_all_slots(pair)] for clauses in sentences]
    observed = iter(observe([pair for clauses in worded for pair in clauses], search))
    calibration = read_calibration(search.bundle)
    return [
        _judged([next(observed) for _ in clauses], search.bundle, calibration)
        if clauses
        else Judgement(UNJUDGED, origin="copied")
        for clauses in worded
    ]


def _is_all_slots(pair: Pair) -> bool:
    return bool(pair.target.trace and not LETTERS.search(pair.target.trace.input.masked))


def _judged(clauses: Sequence[Observation], bundle: Bundle, calibration: Calibration) -> Judgement:
    """The calibration knows what usually goes wrong. An omission is too rare for it, and sets a ceiling instead."""
    features, omission = features_of(clauses, bundle), max(clause.omission for clause in clauses)
    confidence = calibration.confidence(features)
    if omission > OMISSION:
        confidence = min(confidence, UNATTENDED.confidence * OMISSION / omission)
    return Judgement(confidence, tuple(_doubts(clauses, bundle, confidence)), features)


def _doubts(clauses: Sequence[Observation], bundle: Bundle, confidence: float) -> Iterator[Issue]:
    """Their ranges are in the clause that each concerns, or are the first clause."""
    whole = 0, len(clauses[0].pair.source.text)
    for clause in clauses:
        if clause.omission > OMISSION:
            words = shorten(clause.pair.source.spelt(clause.omitted), 60, placeholder="…")
            yield UNATTENDED.at(clause.omitted, repr(words) if words else "some words")
    if unknown := unknown_words(clauses, bundle):
        yield UNLIKE_TRAINING.at(whole, _listed(unknown))
    unlikely = UNLIKELY if confidence < DOUBTFUL else UNLIKELY / 3
    chances = sorted((chance, word) for clause in clauses for word, chance in clause.words if chance < unlikely)
    if doubtful := [word for _, word in chances if word.isalpha() and (len(word) > 2 or not word.isascii())]:
        yield UNSURE.at(whole, _listed(doubtful))
    elif confidence < DOUBTFUL and not unknown:
        yield UNSURE.at(whole, "the wording")


def _listed(words: Sequence[str]) -> str:
    distinct = list(dict.fromkeys(words))
    return ", ".join(repr(word[:40]) for word in distinct[:MOST_NAMED]) + " and more" * (len(distinct) > MOST_NAMED)
