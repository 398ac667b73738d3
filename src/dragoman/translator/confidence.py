"""How far each sentence of a translation can be trusted, and why."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from dragoman.bundle import Bundle
from dragoman.engines.base import Engine
from dragoman.memory import Match
from dragoman.text.annotations import Provenance
from dragoman.text.spans import Span
from dragoman.translator.calibration import Calibration, read_calibration
from dragoman.translator.features import Observation, features_of, observe
from dragoman.translator.segments import Clause, Segment
from dragoman.translator.sentence import Sentence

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
            judged = assess_observed([next(observed) for _ in sentences], bundle, calibration)
            assessments.append(judged._replace(match=segment.match))
        else:
            clauses = [clause for clause in segment.clauses if clause.is_worded] or segment.clauses
            assessments.append(min(map(_without_the_model, clauses), key=lambda own: own.confidence))
    return assessments


def assess_observed(clauses: Sequence[Observation], bundle: Bundle, calibration: Calibration) -> Assessment:
    features = features_of(clauses, bundle)
    repairs = [repair for clause in clauses for repair in clause.sentence.repairs]
    return Assessment(calibration.confidence(features), repairs, None, "model", features)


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
        reason = f"the words that differ from a {match.percentage}% match were translated anew"
        return Assessment(ADAPTED * match.percentage / 100, [reason], match, "near match")
    span = clause.content
    assert isinstance(span, Span)
    if span.kind in ("term", "memory"):
        return Assessment(1.0, [], None, "glossary" if span.kind == "term" else "memory")
    if span.kind in COPIED:
        confidence, why = COPIED[span.kind]
        return Assessment(confidence, [f"copied {span.fill[:40]!r}, {why}"], None, "copied")
    return Assessment(COPIED_CODE, ["there was nothing for the model to translate"], None, "copied")
