"""Does confidence find the poor sentences, mean what it says, and notice a clause that was left out?

On equal shares of news, Tatoeba and software messages.
"""

import random
import re
import time
from pathlib import Path

import numpy as np
from common import arguments
from sacrebleu.metrics import CHRF

import dragoman
from dragoman.api.loading import only_model
from dragoman.backends import Backend, Candidate
from dragoman.backends.base import Pair
from dragoman.content import Content
from dragoman.content.passages import DOUBTFUL
from dragoman.translator import Translation

_CLAUSE_END = re.compile(r"(?<=[,;:]) ")


def mix(data: Path, target: str, part: str, each: int) -> list[tuple[str, str]]:
    """From English."""
    news = "news/valid" if part == "valid" else f"news/test-en-{target}"
    corpora = [news, f"tatoeba-en-{target}/{part}.tsv.gz", *[f"software/{part}.tsv.gz"] * (target == "de")]
    pairs: list[tuple[str, str]] = []
    for corpus in corpora:
        found = list(dragoman.read_corpus(data / corpus, "en", target))
        random.Random(0).shuffle(found)
        pairs += found[:each]
    return pairs


def auc(values: np.ndarray, is_good: np.ndarray) -> float:
    """The chance that a good sentence has a higher value than a poor one."""
    return float((np.sign(values[is_good, None] - values[~is_good]).mean() + 1) / 2)


def calibration_error(chances: np.ndarray, is_good: np.ndarray) -> float:
    """The expected one, over ten bins of equal width."""
    bins = np.minimum((10 * chances).astype(int), 9)
    return float(np.abs(np.bincount(bins, chances - is_good)).sum() / len(chances))


def without_clause(text: str, place: int) -> str:
    """With its capital and its full stop, so that neither gives it away."""
    body, clauses = text.rstrip(".!?"), _CLAUSE_END.split(text.rstrip(".!?"))
    rest = " ".join(clauses[:place] + clauses[place + 1 :]).rstrip(",;:") + text[len(body) :]
    return rest[0].upper() + rest[1:] if text[0].isupper() else rest


def report_omissions(model: Backend, good: list[tuple[str, str]]) -> None:
    """Each translation loses one of its clauses of three words or more, if it has several."""
    chance, intact, cut = random.Random(0), [], []
    for source, text in good:
        clauses = _CLAUSE_END.split(text)
        places = [place for place, clause in enumerate(clauses) if len(clause.split()) >= 3]
        if places and len(clauses) > 1:
            intact.append([Pair(Content(source), Candidate(Content(text)))])
            cut.append([Pair(Content(source), Candidate(Content(without_clause(text, chance.choice(places)))))])
    before, after = model.judge(intact), model.judge(cut)
    threshold = np.quantile([judged.confidence for judged in before], 0.1)
    print(f"{len(cut)} good translations, with a clause removed and (false alarms) without:")
    for name, is_flagged in {
        f"confidence below {threshold:.2f}": lambda judged: judged.confidence < threshold,
        "marked as doubtful": lambda judged: judged.confidence < DOUBTFUL,
        "said to have words left out": lambda judged: any(issue.code == "unattended" for issue in judged.issues),
    }.items():
        print(f"  {name}: {np.mean(list(map(is_flagged, after))):.0%} ({np.mean(list(map(is_flagged, before))):.0%})")


def measure(translator: dragoman.Translator, pairs: list[tuple[str, str]]) -> None:
    began = time.process_time()
    translations, translated = translator.translate([source for source, _ in pairs]), time.process_time()
    confidences = np.array([translation.confidence for translation in translations])
    print(
        f"{len(pairs)} pairs: {translated - began:.1f} CPU seconds, and {time.process_time() - translated:.1f} to judge"
    )

    chrf = chrf_of(translations, pairs)
    is_good, scores = chrf > np.quantile(chrf, 0.25), np.array([text.score for text in translations])
    draws = np.random.default_rng(0).integers(len(pairs), size=(50, len(pairs)))
    error = np.std([auc(confidences[at], is_good[at]) - auc(scores[at], is_good[at]) for at in draws])
    print(f"the worst quarter is below chrF {np.quantile(chrf, 0.25):.1f}")
    print(
        f"AUC: confidence {auc(confidences, is_good):.3f}, score {auc(scores, is_good):.3f}, difference ± {error:.3f}"
    )
    print(f"calibration error: {calibration_error(confidences, is_good):.3f}")
    doubtful = confidences < DOUBTFUL
    print(f"marked as doubtful: {doubtful.mean():.0%}, of which {1 - is_good[doubtful].mean():.0%} are in that quarter")

    good = [at for at in np.flatnonzero(chrf > np.median(chrf)) if len(translations[at].sentences) == 1]
    report_omissions(only_model(translator), [(pairs[at][0], translations[at].text) for at in good])


def chrf_of(translations: list[Translation], pairs: list[tuple[str, str]]) -> np.ndarray:
    chrf = CHRF()
    return np.array(
        [chrf.sentence_score(text, [pair[1]]).score for text, pair in zip(translations, pairs, strict=True)]
    )


def main() -> None:
    parser = arguments(__doc__, budget=False)
    parser.add_argument("--model", default="hf:google-t5/t5-small")
    parser.add_argument("--to", default="de")
    parser.add_argument("--each", type=int, default=640, help="pairs from each corpus")
    parser.add_argument("--part", default="test", choices=["valid", "test"])
    given = parser.parse_args()
    measure(dragoman.load(given.model, source="en", target=given.to), mix(given.data, given.to, given.part, given.each))


if __name__ == "__main__":
    main()
