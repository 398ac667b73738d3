"""How far each sentence of a translation can be trusted, and why."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from textwrap import shorten
from typing import NamedTuple

from dragoman.bundle import Bundle
from dragoman.engines.base import Engine
from dragoman.memory import Match
from dragoman.text.annotations import DOUBTFUL, Provenance
from dragoman.text.spans import SLOT, Span
from dragoman.translator.calibration import Calibration, read_calibration
from dragoman.translator.features import Observation, features_of, is_untranslated, observe, unknown_words
from dragoman.translator.segments import Clause, Segment
from dragoman.translator.sentence import Sentence

OMISSION = 2.2  # words; about one sentence in forty has more
UNLIKELY = 0.25  # a word's probability
MOST_NAMED = 3  # words in one reason

# The confidence that each of these leaves.
UNTRANSLATED, WARNED, UNSURE_NAME = 0.2, 0.55, 0.75
ADAPTED = 0.95  # Another number may need another plural, and another name another gender.
# No model has judged what is copied. A word that was taken for a name may be none, but an address is an address.
COPIED = {"foreign": (0.05, "which is in a script that the model does not know"), "name": (0.4, "as a name")}
COPIED_CODE = 0.8


class Assessment(NamedTuple):
    confidence: float
    reasons: list[str]
    match: Match | None
    origin: Provenance
    features: Mapping[str, float] = {}


def assess_segments(segments: Sequence[Segment], rank: int, bundle: Bundle, engine: Engine) -> list[Assessment]:
    """Of each sentence's candidate of that rank."""
    own = [[at_rank(sentence, rank) for sentence in _by_the_model(segment)] for segment in segments]
    observed = iter(observe([sentence for sentences in own for sentence in sentences], bundle, engine))
    calibration = read_calibration(bundle)
    assessments = []
    for segment, sentences in zip(segments, own, strict=True):
        if sentences:
            judged = assess_observed([next(observed) for _ in sentences], bundle, calibration, segment.warnings)
            assessments.append(judged._replace(match=segment.match))
        else:
            clauses = [clause for clause in segment.clauses if clause.is_worded] or segment.clauses
            assessments.append(min(map(_without_the_model, clauses), key=lambda own: own.confidence))
    return assessments


def assess_observed(
    clauses: Sequence[Observation], bundle: Bundle, calibration: Calibration, warnings: Sequence[str] = ()
) -> Assessment:
    """The calibration knows what usually goes wrong. A grave fault is too rare for it, and sets a ceiling instead."""
    features = features_of(clauses, bundle)
    faults = sorted(_faults(clauses, warnings))
    confidence = min([calibration.confidence(features), *(ceiling for ceiling, _ in faults)])
    reasons = [reason for _, reason in faults]
    if unknown := unknown_words(clauses, bundle):
        reasons.append(f"unlike the training data, which lacks {_listed(unknown)}")
    if len(clauses) > 1:
        reasons.append(f"translated in {len(clauses)} parts")
    reasons += [repair for clause in clauses for repair in clause.sentence.repairs]
    unlikely = UNLIKELY if confidence < DOUBTFUL else UNLIKELY / 3
    words = sorted((chance, word) for clause in clauses for word, chance in clause.words if chance < unlikely)
    if doubtful := [word for _, word in words if len(word) > 2 or not (word.isascii() or SLOT.match(word))]:
        reasons.append(f"the model was unsure of {_listed(doubtful)}")
    if confidence < DOUBTFUL and not reasons:
        reasons.append("the model was unsure of the wording")
    return Assessment(confidence, list(dict.fromkeys(reasons)), None, "model", features)


def _faults(clauses: Sequence[Observation], warnings: Sequence[str]) -> Iterator[tuple[float, str]]:
    """Each with the most confidence that it leaves."""
    if is_untranslated(clauses):
        yield UNTRANSLATED, "the model seems to have left it untranslated"
    for clause in clauses:
        if clause.omission > OMISSION:
            words = repr(shorten(clause.omitted, 60, placeholder="…")) if clause.omitted else "some words"
            yield WARNED * OMISSION / clause.omission, f"{words} may have been left out"
        yield from ((WARNED, warning) for warning in clause.sentence.warnings)
    yield from ((UNSURE_NAME, warning) for warning in warnings)


def _listed(words: Sequence[str]) -> str:
    distinct = list(dict.fromkeys(words))
    return ", ".join(repr(word[:40]) for word in distinct[:MOST_NAMED]) + " and more" * (len(distinct) > MOST_NAMED)


def at_rank(sentence: Sentence, rank: int) -> Sentence:
    """As if that candidate, or else its last, were its best."""
    rank = min(rank, len(sentence.candidates) - 1)
    return replace(sentence, candidates=sentence.candidates[rank:]) if rank else sentence


def _by_the_model(segment: Segment) -> list[Sentence]:
    clauses = (clause.content for clause in segment.clauses if not clause.is_remembered)
    return [own for own in clauses if isinstance(own, Sentence)]


def _without_the_model(clause: Clause) -> Assessment:
    if match := clause.match:
        if match.kind == "exact":
            return Assessment(1.0, [], match, "memory")
        if match.kind == "adapted":
            return Assessment(ADAPTED, [], match, "near match")
        reason = f"the words that differ from a match of {match.percentage}% were translated anew"
        return Assessment(ADAPTED * match.percentage / 100, [reason], match, "near match")
    span = clause.content
    assert isinstance(span, Span)
    if span.kind in ("term", "memory"):
        return Assessment(1.0, [], None, "glossary" if span.kind == "term" else "memory")
    if span.kind in COPIED:
        confidence, why = COPIED[span.kind]
        return Assessment(confidence, [f"copied {span.fill[:40]!r}, {why}"], None, "copied")
    return Assessment(COPIED_CODE, ["there was nothing for the model to translate"], None, "copied")
