"""BLEU and chrF by sacreBLEU, and whether two systems really differ."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from sacrebleu.metrics import BLEU, CHRF

from dragoman.languages import parse, primary

RESAMPLES, INTERVAL_RESAMPLES = 1000, 300
SIGNIFICANT = 0.05
LEAST_BLEU = 5  # Below this a few lucky phrases decide it, and chrF is the judge.

# Scripts without spaces need their own idea of a word. Characters need no dictionary to be installed.
_TOKENIZERS = {"zh": "zh", "yue": "zh"} | dict.fromkeys(["ja", "th", "lo", "km", "my"], "char")


@dataclass(frozen=True)
class Comparison:
    """The other model's scores, and the chance of a gap this large between two equally good models."""

    bleu: float
    chrf: float
    bleu_p: float
    chrf_p: float

    @property
    def differs(self) -> bool:
        """By BLEU or, where the other model has hardly any, by chrF."""
        return (self.bleu_p if self.bleu >= LEAST_BLEU else self.chrf_p) < SIGNIFICANT


@dataclass(frozen=True)
class Scores:
    bleu: float
    chrf: float
    sentences: int
    signature: str
    chrf_signature: str
    comparison: Comparison | None = None
    overlap: "Overlap | None" = None
    """Set if the corpus overlaps the training data of a model that keeps a record of that."""


@dataclass(frozen=True)
class Overlap:
    """How many of the pairs a model was trained on, and the first model's scores on the rest, if there are any."""

    sentences: int
    rest: Scores | None


class Estimate(NamedTuple):
    score: float
    margin: float  # half of a 95% confidence interval

    def __str__(self) -> str:
        return f"{self.score:.1f} ± {self.margin:.1f}"


def score(
    outputs: Sequence[str], references: Sequence[str], language: str, other: Sequence[str] | None = None
) -> Scores:
    bleu, chrf = _metrics(language, references)
    return Scores(
        bleu=bleu.corpus_score(outputs, None).score,
        chrf=chrf.corpus_score(outputs, None).score,
        sentences=len(outputs),
        signature=str(bleu.get_signature()),
        chrf_signature=str(chrf.get_signature()),
        comparison=None if other is None else _compare(outputs, other, bleu, chrf),
    )


def estimate_scores(outputs: Sequence[str], references: Sequence[str], language: str) -> tuple[Estimate, Estimate]:
    """chrF and BLEU, with their margins by the bootstrap."""
    # Not by `corpus_score(n_bootstrap=...)`, which raises a TypeError when only some resamples score zero.
    (bleu,), (chrf,) = _bootstrap([outputs], *_metrics(language, references), INTERVAL_RESAMPLES)
    return Estimate(float(chrf.score), float(chrf.ci)), Estimate(float(bleu.score), float(bleu.ci))


def chrf_by_chance(outputs: Sequence[str], references: Sequence[str]) -> float:
    """Of each output against the reference of a sentence far from its own."""
    shift = len(outputs) // 2
    return float(CHRF().corpus_score([*outputs[shift:], *outputs[:shift]], [references]).score)


def sentence_chrf(output: str, reference: str) -> float:
    return float(CHRF(lowercase=True).sentence_score(output, [reference]).score)


def _metrics(language: str, references: Sequence[str]) -> tuple[BLEU, CHRF]:
    tokenizer = _TOKENIZERS.get(parse(primary(language)).language, "13a")  # OPUS-MT says zho, jpn and tha.
    return BLEU(tokenize=tokenizer, force=True, references=[references]), CHRF(references=[references])


def _compare(outputs: Sequence[str], other: Sequence[str], bleu: BLEU, chrf: CHRF) -> Comparison:
    """Paired bootstrap: score both on many test sets drawn from this one, and see how much the gap varies."""
    pairs = _bootstrap([outputs, other], bleu, chrf, RESAMPLES)
    # sacreBLEU counts the resampled gaps that are greater than the real one, so it finds a gap of zero significant.
    chances = [1.0 if first.score == second.score else float(second.p_value) for first, second in pairs]
    return Comparison(*(float(second.score) for _, second in pairs), *chances)


def _bootstrap(systems: Sequence[Sequence[str]], bleu: BLEU, chrf: CHRF, resamples: int) -> list[Any]:
    """sacreBLEU's results for each system's outputs: a list by BLEU, and a list by chrF."""
    from sacrebleu.significance import PairedTest

    named = [(str(number), outputs) for number, outputs in enumerate(systems)]
    _, table = PairedTest(named, {"BLEU": bleu, "chrF2": chrf}, None, test_type="bs", n_samples=resamples)()
    return [table["BLEU"], table["chrF2"]]
