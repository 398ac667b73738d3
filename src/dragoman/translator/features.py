"""What speaks for and against a translation: its tokens' probabilities, the source's coverage, the beam and length."""

import math
from collections.abc import Sequence
from statistics import fmean
from typing import NamedTuple

import numpy as np
import regex

from dragoman.bundle import Bundle
from dragoman.engines.base import Attention, Engine
from dragoman.languages import UNSPACED
from dragoman.text.spans import SLOT, SLOTS
from dragoman.text.words import WORD
from dragoman.translator.sentence import Sentence
from dragoman.translator.word_links import WordSpelling, spell_words

RUN = 5  # characters; chrF counts runs of one to six
COVERED = 0.5  # of one output token's attention, for each token of a source word
UNSEARCHED = -0.3  # added to the score of a sentence that was put together from pieces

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

_DENSE = regex.compile(rf"[{UNSPACED}\p{{Hangul}}]")  # A character of these says as much as several letters.


class Observation(NamedTuple):
    """Of a sentence's best candidate."""

    sentence: Sentence
    log_probabilities: list[float]  # of each token, and last of END
    lengths: list[int]  # of each token, in characters
    words: list[tuple[str, float]]  # of the translation, each with its probability
    omission: float  # about how many words of the source, in a row, drew no attention
    omitted: str

    @property
    def source(self) -> str:
        return _filled(self.sentence.masked, [span.wording or span.fill for span in self.sentence.spans])

    @property
    def text(self) -> str:
        return _filled(self.sentence.candidates[0].text, self.sentence.candidates[0].fills)


def observe(sentences: Sequence[Sentence], bundle: Bundle, engine: Engine) -> list[Observation]:
    """It takes two passes of the model, neither of which searches."""
    searched = [sentence for sentence in sentences if sentence.tokens and sentence.candidates[0].tokens]
    pairs = [sentence.tokens for sentence in searched], [sentence.candidates[0].tokens for sentence in searched]
    passes = zip(engine.score(*pairs), engine.attend(*pairs), strict=True) if searched else ()
    found = {sentence: _observed(sentence, *own, bundle) for sentence, own in zip(searched, passes, strict=True)}
    return [found.get(sentence) or _guessed(sentence) for sentence in sentences]


def features_of(clauses: Sequence[Observation], bundle: Bundle) -> dict[str, float]:
    """Of a sentence, from its clauses."""
    logs = np.concatenate([clause.log_probabilities for clause in clauses])
    lengths = np.concatenate([clause.lengths for clause in clauses])
    source, text = " ".join(clause.source for clause in clauses), " ".join(clause.text for clause in clauses)
    sources, outputs = WORD.findall(source) or [source], WORD.findall(text)
    is_comparable = bool(_DENSE.search(source)) == bool(_DENSE.search(text))
    shortfall = 0.1 - math.log((len(text) + 10) / (len(source) + 10)) if is_comparable else 0.0
    stems = {word[:4].casefold() for word in sources if len(word) > 3}
    alike = sum(len(word) for word in outputs if word[:4].casefold() in stems)
    return {
        "survival": _survival(logs, lengths),
        "probability": float(np.exp(logs / 2).mean()),  # The root keeps one unlikely token from counting as nothing.
        "by_characters": float(np.exp(logs) @ lengths / max(lengths.sum(), 1)),
        "disagreement": min(fmean(_disagreement(c.sentence, bundle) for c in clauses) * math.sqrt(len(text)), 3.0),
        "cognates": 0.0 if is_untranslated(clauses) else alike / max(len(text), 1),  # Names and terms seldom go wrong.
        "shortfall": min(max(shortfall, 0.0), 0.5),
        "word_length": 4.5 if _DENSE.search(source) else min(fmean(map(len, sources)), 8.0),
        "length": math.log(min(len(text), 400) + 5),
        "brevity": 1 / math.sqrt(len(logs) + 1),  # A short sentence is as likely to be all wrong as all right.
        "unknown": len(unknown_words(clauses, bundle)) / len(sources),
    }


def unknown_words(clauses: Sequence[Observation], bundle: Bundle) -> list[str]:
    """Those that its training data lacked. A published model has seen more than its vocabulary tells."""
    if bundle.settings.is_published:
        return []
    words = (word for clause in clauses for word in WORD.findall(clause.sentence.masked))
    return [word for word in words if word.isalpha() and len(word) > 1 and not bundle.source_orthography.knows(word)]


def is_untranslated(clauses: Sequence[Observation]) -> bool:
    """Whether the translation is the source again, or has most of its ordinary words."""
    sources = [word for clause in clauses for word in WORD.findall(clause.sentence.masked) if not SLOT.match(word)]
    outputs = [word for clause in clauses for word in WORD.findall(clause.sentence.candidates[0].text.casefold())]
    if [word.casefold() for word in sources] == [word for word in outputs if not SLOT.match(word)]:
        return True
    ordinary = {word for word in sources if word.islower() and len(word) > 2}
    return len(ordinary) > 2 and len(ordinary.intersection(outputs)) > 0.7 * len(ordinary)


def _observed(sentence: Sentence, logs: list[float], attention: Attention | None, bundle: Bundle) -> Observation:
    spelling, pieces = spell_words(sentence, bundle.vocabulary), bundle.vocabulary.target.pieces
    lengths = [len(pieces[token].strip("▁")) for token in sentence.candidates[0].tokens]
    words = list(zip(spelling.outputs, np.exp(np.array(logs[:-1]) @ spelling.from_output).tolist(), strict=True))
    if attention and spelling.sources:
        omission, first, last = _uncovered(np.array(attention), spelling)
        places = [word.span() for word in WORD.finditer(sentence.masked)]
        omitted = sentence.masked[places[first][0] : places[last][1]]
    else:
        omission, omitted = 0.0, ""
    usual = bundle.length_ratio * len(sentence.tokens)
    omission += max(usual - len(lengths), 0) / math.sqrt(usual)
    omitted = _filled(omitted, [span.wording or span.fill for span in sentence.spans])
    return Observation(sentence, logs, [*lengths, 0], words, omission, omitted)


def _guessed(sentence: Sentence) -> Observation:
    lengths = [len(word) for word in sentence.candidates[0].text.split()] or [1]
    return Observation(sentence, [sentence.candidates[0].score + UNSEARCHED] * len(lengths), lengths, [], 0.0, "")


def _uncovered(attention: np.ndarray, spelling: WordSpelling) -> tuple[float, int, int]:
    """The run of source words that most lacks attention: by how much, and its first and last word."""
    sharp = attention**2  # Every source token draws a little from everywhere.
    drawn = (sharp / sharp.sum(1, keepdims=True).clip(1e-12)).sum(0)
    tokens = spelling.from_source.sum(0)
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


def _disagreement(sentence: Sentence, bundle: Bundle) -> float:
    """The share of its runs of characters in which the beam's hypotheses differ from the best."""
    if len(sentence.hypotheses) < 2:
        return 1.6 / math.sqrt(len(sentence.candidates[0].text) + 10)  # as a beam usually does
    texts = ("".join(bundle.vocabulary.target.decode(own.tokens).split()) for own in sentence.hypotheses[:5])
    best, *others = ({text[at : at + 4] for at in range(max(len(text) - 3, 1))} for text in texts)
    return fmean(len(best ^ other) / (len(best) + len(other)) for other in others)


def _filled(masked: str, fills: Sequence[str]) -> str:
    return masked.translate(str.maketrans(dict(zip(SLOTS, fills, strict=False))))
