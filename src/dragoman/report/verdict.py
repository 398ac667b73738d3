"""How good a model is and what to do next, in a few plain lines."""

import re
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from dragoman.evaluation.scores import Estimate, chrf_by_chance, estimate_scores
from dragoman.languages import parse, primary
from dragoman.report.findings import is_still_learning
from dragoman.report.validation import Example, Validation

FEWEST_TO_SCORE, FEWEST_TO_TRUST = 10, 50  # sentences
ABOVE_CHANCE = 5  # chrF; less, and the translations have little to do with their sources
SMALL_GAIN = 1  # chrF
LARGE_CORPUS = 100_000  # pairs; a laptop runs out of time before it runs out of these
SHOWN_CHARACTERS = 160

# Up to which chrF. These are rules of thumb, for a language that is written in an alphabet.
MEANINGS = (
    (20, "a word here and there is right, and the sentences are wrong: it is of no use as a translator yet"),
    (30, "some words are right, but most sentences are wrong: a speaker is quicker without its drafts"),
    (45, "short, familiar sentences are often right, and the rest are not: a speaker must check every one"),
    (60, "most sentences can be understood, and many have errors: its drafts are worth correcting"),
    (100, "most sentences are good, and a few are still wrong: have what matters checked"),
)
_DENSE_SCRIPTS = {"zh", "yue", "ja", "ko"}
_CONTROLS = re.compile(r"[\x00-\x1f\x7f-\x9f]")


class Verdict(NamedTuple):
    statements: list[str]
    examples: dict[str, Example]  # by how they rank
    advice: str


def judge(validation: Validation, records: Sequence[Mapping[str, Any]]) -> Verdict:
    """`records` are the lines of the model's metrics file."""
    examples, language = validation.examples, validation.model.direction.target
    if len(examples) < FEWEST_TO_SCORE or validation.is_learnt:
        return Verdict([describe_scores(validation)], _three_of(examples), _advice(validation, records))
    outputs, references = [own.output for own in examples], [own.reference for own in examples]
    chrf, bleu = estimate_scores(outputs, references, language)
    statements = [_scores(validation, chrf, bleu), _meaning(chrf.score, chrf_by_chance(outputs, references), language)]
    if records and "half_pairs" in records[-1]:
        statements.append(_twice_the_data(records[-1]))
    return Verdict(statements, _three_of(examples), _advice(validation, records))


def describe_scores(validation: Validation) -> str:
    examples, count = validation.examples, len(validation.examples)
    if validation.is_learnt:
        return "No chrF or BLEU is given: it was validated on pairs that it has learnt, which says nothing of new text."
    if count < FEWEST_TO_SCORE <= validation.pairs:
        return f"The time allowed only {count} validation sentences, too few for chrF or BLEU; run `dragoman report`."
    if count < FEWEST_TO_SCORE:
        return f"There are too few validation pairs ({count}) for chrF or BLEU to say anything."
    outputs, references = [own.output for own in examples], [own.reference for own in examples]
    return _scores(validation, *estimate_scores(outputs, references, validation.model.direction.target))


def as_lines(verdict: Verdict) -> list[str]:
    """For a terminal, on which the user's text must not act."""
    lines = list(verdict.statements)
    for rank, example in verdict.examples.items():
        texts = {"source": example.source, "reference": example.reference, "model": example.output}
        lines += [f"{rank}:", *(f"  {label:<10} {_shown(text)}" for label, text in texts.items())]
    return [*lines, f"Most likely to help: {verdict.advice}"]


def _scores(validation: Validation, chrf: Estimate, bleu: Estimate) -> str:
    count = len(validation.examples)
    part, rough = f" of the {validation.pairs:,}" * (count < validation.pairs), ""
    if count < FEWEST_TO_TRUST:
        rough = f" So few give only a rough idea{'; `dragoman report` scores more' * bool(part)}."
    return f"chrF {chrf}, BLEU {bleu} (95% confidence intervals), on {count:,}{part} validation sentences.{rough}"


def _meaning(chrf: float, by_chance: float, language: str) -> str:
    """Long words and a narrow subject raise chrF by themselves, so it is set against what chance gives."""
    if chrf < by_chance + ABOVE_CHANCE:
        return (
            f"Its translations of other sentences would score chrF {by_chance:.0f}, so it has learnt little more than "
            "what the language looks like: it is of no use as a translator yet."
        )
    meaning = next(text for top, text in MEANINGS if round(chrf) <= top)
    is_dense = parse(primary(language)).language in _DENSE_SCRIPTS
    dense = " In this script chrF runs low, so it may be better than that." * is_dense
    return f"Such a score usually means that {meaning}.{dense} On text unlike the corpus it will do worse."


def _twice_the_data(record: Mapping[str, Any]) -> str:
    gain = Estimate(record["gain_over_half"], record["gain_margin"])
    measured = f"On half of the pairs ({record['half_pairs']:,}), in half the time, chrF was {record['half_chrf']:.1f}."
    if gain.score <= gain.margin:
        return f"{measured} The gap, {gain}, is no clear gain: this run does not show that twice the data would help."
    return f"{measured} So twice the data, trained for twice as long, should bring about {gain} more."


def _three_of(examples: Sequence[Example]) -> dict[str, Example]:
    """From across the ranking, so that they neither flatter the model nor shame it."""
    short = [own for own in examples if len(own.source) <= SHOWN_CHARACTERS]
    ranked = sorted(short if len(short) > len(examples) / 2 else examples, key=lambda own: -own.chrf)
    if len(ranked) < 3:
        return {f"Example {number}": own for number, own in enumerate(ranked, 1)}
    sixths = {"One of the better": 1, "A typical one": 3, "One of the worse": 5}
    return {rank: ranked[len(ranked) * sixth // 6] for rank, sixth in sixths.items()}


def _advice(validation: Validation, records: Sequence[Mapping[str, Any]]) -> str:
    model = validation.model
    pairs = model.manifest.pairs // len(model.manifest.directions)
    which = f" --from {model.direction.source} --to {model.direction.target}" * (len(model.manifest.directions) > 1)
    if validation.is_learnt:
        return "new pairs, some of them to validate on."
    if validation.pairs >= FEWEST_TO_SCORE:
        if is_still_learning(records) or pairs >= LARGE_CORPUS:
            return "a longer --time, since it had more to learn from these pairs."
        if records and records[-1].get("gain_over_half", SMALL_GAIN) + records[-1].get("gain_margin", 0) < SMALL_GAIN:
            return "better pairs, since more did not help. `dragoman inspect` names the suspect ones."
    return f"more pairs. `dragoman pick -m {model.folder}{which} TEXT_FILE -o next.xlsx` chooses what to translate."


def _shown(text: str) -> str:
    text = text if len(text) <= SHOWN_CHARACTERS else f"{text[: SHOWN_CHARACTERS - 1]}…"
    return _CONTROLS.sub("\ufffd", text)
