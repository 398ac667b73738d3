"""What speaks for and against a translation: its tokens' probabilities, the source's coverage, the beam and length."""

import math
from collections.abc import Sequence
from statistics import fmean
from typing import NamedTuple

import numpy as np
import regex

from dragoman.backends.base import Pair
from dragoman.backends.seq2seq.search import Search, Trace
from dragoman.backends.seq2seq.word_links import Spelling, spell_words
from dragoman.bundle import Bundle
from dragoman.checks.untranslated import SAME, UNTRANSLATED
from dragoman.content import Range
from dragoman.engines.base import Attention
from dragoman.text.words import CLINGING, WORD

RUN = 5  # characters; chrF counts runs of one to six
COVERED = 0.5  # of one output token's attention, for each token of a source word
UNSEARCHED = -0.3  # added to the score of a sentence that was put together from pieces
USUAL_SCORE = -0.4  # for such a sentence, if its engine tells none

# How far each feature usually strays from its mean, which sets how far calibration may move its weight.
SPREADS = {
    "survival": 0.14,
    "probability": 0.06,
    "by_characters": 0.11,
    "disagreement": 0.7,
    "cognates": 0.17,
    "shortfall": 0.08,
    "word_length": 1.0,
    "length": 0.6,
    "brevity": 0.08,
    "unknown": 0.08,
}

_DENSE = regex.compile(f"[{CLINGING}]")  # A character of these says as much as several letters.


class Observation(NamedTuple):
    """What two forced passes of the model show of one translation."""

    pair: Pair
    trace: Trace
    log_probabilities: list[float]  # of each token, and last of END
    lengths: list[int]  # of each token, in characters
    words: list[tuple[str, float]]  # of the translation, each with its probability
    omission: float = 0.0  # about how many words of the source, in a row, drew no attention
    omitted: Range = (0, 0)  # those words


def observe(pairs: Sequence[Pair], search: Search) -> list[Observation]:
    """One for each pair. Of a translation that was put together from pieces, there is only the score to go by."""
    whole = [at for at, pair in enumerate(pairs) if not pair.target.trace or pair.target.trace.target]
    traced = zip(whole, search.traces([pairs[at] for at in whole]), strict=True)
    traces = {at: trace for at, trace in traced if trace.source and trace.target}
    tokens = [trace.source for trace in traces.values()], [trace.target for trace in traces.values()]
    passes = zip(search.engine.score(*tokens), search.engine.attend(*tokens), strict=True) if traces else ()
    found = {
        at: _observed(pairs[at], traces[at], *seen, search.bundle) for at, seen in zip(traces, passes, strict=True)
    }
    return [found.get(at) or _guessed(pair, search) for at, pair in enumerate(pairs)]


def features_of(clauses: Sequence[Observation], bundle: Bundle) -> dict[str, float]:
    """The features of a sentence, from what was observed of its clauses."""
    logs = np.concatenate([clause.log_probabilities for clause in clauses])
    lengths = np.concatenate([clause.lengths for clause in clauses])
    source = " ".join(str(clause.pair.source) for clause in clauses)
    text = " ".join(str(clause.pair.target.content) for clause in clauses)
    is_copy = any(issue.problem in (SAME, UNTRANSLATED) for clause in clauses for issue in clause.pair.target.issues)
    sources, outputs = WORD.findall(source) or [source], WORD.findall(text)
    is_comparable = bool(_DENSE.search(source)) == bool(_DENSE.search(text))
    shortfall = 0.1 - math.log((len(text) + 10) / (len(source) + 10)) if is_comparable else 0.0
    stems = {word[:4].casefold() for word in sources if len(word) > 3}
    alike = sum(len(word) for word in outputs if word[:4].casefold() in stems)
    return {
        "survival": _survival(logs, lengths),
        "probability": float(np.exp(logs / 2).mean()),  # The root keeps one unlikely token from counting as nothing.
        "by_characters": float(np.exp(logs) @ lengths / max(lengths.sum(), 1)),
        "disagreement": min(fmean(_disagreement(c, bundle) for c in clauses) * math.sqrt(len(text)), 3.0),
        "cognates": 0.0 if is_copy else alike / max(len(text), 1),  # Names and terms seldom go wrong.
        "shortfall": min(max(shortfall, 0.0), 0.5),
        "word_length": 4.5 if _DENSE.search(source) else min(fmean(map(len, sources)), 8.0),
        "length": math.log(min(len(text), 400) + 5),
        "brevity": 1 / math.sqrt(len(logs) + 1),  # A short sentence is as likely to be all wrong as all right.
        "unknown": len(unknown_words(clauses, bundle)) / len(sources),
    }


def unknown_words(clauses: Sequence[Observation], bundle: Bundle) -> list[str]:
    """The source words that the training data lacked. A published model has seen more than its vocabulary tells."""
    if bundle.settings.is_published:
        return []
    words = (word for clause in clauses for word in WORD.findall(clause.trace.input.masked))
    return [word for word in words if word.isalpha() and len(word) > 1 and not bundle.source_orthography.knows(word)]


def _observed(pair: Pair, trace: Trace, logs: list[float], attention: Attention | None, bundle: Bundle) -> Observation:
    spelling, pieces = spell_words(pair, trace, bundle.vocabulary), bundle.vocabulary.target.pieces
    lengths = [len(pieces[token].strip("▁")) for token in trace.target]
    words = list(zip(spelling.outputs, np.exp(np.array(logs[:-1]) @ spelling.from_output).tolist(), strict=True))
    omission, omitted = 0.0, (0, 0)
    if attention and spelling.sources:
        omission, first, last = _uncovered(np.array(attention), spelling)
        places = [word.span() for word in WORD.finditer(pair.source.text)]
        omitted = places[first][0], places[last][1]
    usual = bundle.length_ratio * len(trace.source)
    omission += max(usual - len(lengths), 0) / math.sqrt(usual)
    return Observation(pair, trace, logs, [*lengths, 0], words, omission, omitted)


def _guessed(pair: Pair, search: Search) -> Observation:
    lengths = [len(word) for word in pair.target.content.text.split()] or [1]
    trace = pair.target.trace or Trace(search.input_for(pair.source), [], [])
    score = USUAL_SCORE if math.isnan(pair.target.score) else pair.target.score
    return Observation(pair, trace, [score + UNSEARCHED] * len(lengths), lengths, [])


def _uncovered(attention: np.ndarray, spelling: Spelling) -> tuple[float, int, int]:
    """The run of source words that most lacks attention: by how much, and its first and last word."""
    sharp = attention**2  # Every source token draws a little from everywhere.
    drawn = (sharp / sharp.sum(1, keepdims=True).clip(1e-12)).sum(0)
    tokens = spelling.from_source.sum(0)
    # A slot's one token stands for several words, of which each has that token's attention.
    lacks = np.where(tokens, 1 - (drawn @ spelling.from_source / tokens.clip(1) / COVERED).clip(max=2), 0)
    # A language may do without "is going to", but not without its long words.
    lacks *= np.where(lacks > 0, [min(len(word) / 5, 1.5) for word in spelling.sources], 1)
    totals = np.concatenate([[0], lacks.cumsum()])
    end = int((totals - np.minimum.accumulate(totals))[1:].argmax()) + 1
    start = int(totals[:end].argmin())
    return max(float(totals[end] - totals[start]), 0.0), start, end - 1


def _survival(logs: np.ndarray, lengths: np.ndarray) -> float:
    """The mean chance that all the tokens under a run of characters are right: the model's own guess at its chrF."""
    owners, totals = np.repeat(np.arange(len(logs)), lengths), np.concatenate([[0], logs.cumsum()])
    if len(owners) < RUN:
        return math.exp(totals[-1])
    return float(np.exp(totals[owners[RUN - 1 :] + 1] - totals[owners[: 1 - RUN]]).mean())


def _disagreement(clause: Observation, bundle: Bundle) -> float:
    """The share of its runs of characters in which the beam's hypotheses differ from the best."""
    if len(clause.trace.rivals) < 2:
        return 1.6 / math.sqrt(len(clause.pair.target.content.text) + 10)  # as a beam usually does
    texts = ("".join(bundle.vocabulary.target.decode(rival.tokens).split()) for rival in clause.trace.rivals[:5])
    best, *others = ({text[at : at + 4] for at in range(max(len(text) - 3, 1))} for text in texts)
    return fmean(len(best ^ other) / (len(best) + len(other)) for other in others)
