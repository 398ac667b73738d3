"""Does confidence find the poor sentences, mean what it says, and notice a clause that was left out?

On equal shares of news, Tatoeba and software messages. With --fit it prints the default calibration that the model
would give, from the validation parts; with --calibrate it stores the model's own, as the starters' were made.
"""

import random
import re
import time
from pathlib import Path

import numpy as np
from common import arguments
from dragoman.translator.calibration import Calibration
from dragoman.translator.confidence import assess_segments
from dragoman.translator.features import SPREADS
from dragoman.translator.rendition import Rendition
from dragoman.translator.results import to_results
from dragoman.translator.sentence import Sentence
from sacrebleu.metrics import CHRF

import dragoman
from dragoman.api.loading import only_model
from dragoman.content.passages import DOUBTFUL, TranslatedSentence
from dragoman.evaluation.calibrating import calibrate, features_of_worst, fit
from dragoman.translator import Order, TextPipeline, Translation, assignment_of

_CLAUSE_END = re.compile(r"(?<=[,;:]) ")


def mix(data: Path, target: str, part: str, each: int) -> list[tuple[str, str]]:
    news = "news/valid" if part == "valid" else f"news/test-en-{target}"
    corpora = [news, f"tatoeba-en-{target}/{part}.tsv.gz", *[f"software/{part}.tsv.gz"] * (target == "de")]
    pairs: list[tuple[str, str]] = []
    for corpus in corpora:
        own = list(dragoman.read_corpus(data / corpus, "en", target))
        random.Random(0).shuffle(own)
        pairs += own[:each]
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


def drop_a_clause(sentence: Sentence, model: TextPipeline, chance: random.Random) -> bool:
    """One of three words or more, from the text and from the tokens. Says whether there was one."""
    best, tokenizer = sentence.candidates[0], model.bundle.vocabulary.target
    spelt = tokenizer.decode(best.tokens)
    clauses = _CLAUSE_END.split(spelt)
    places = [place for place, clause in enumerate(clauses) if len(clause.split()) >= 3]
    if not places or not 1 < len(clauses) == len(_CLAUSE_END.split(best.text)):
        return False
    place = chance.choice(places)
    tokens = tokenizer.encode([without_clause(spelt, place)])[0]
    sentence.candidates[0] = best._replace(text=without_clause(best.text, place), tokens=tokens)
    return True


def report_omissions(model: TextPipeline, renditions: list[Rendition], intact: list[TranslatedSentence]) -> None:
    chance = random.Random(0)
    cut = [at for at, own in enumerate(renditions) if drop_a_clause(own.draft.sentences[0], model, chance)]
    before = [intact[at] for at in cut]
    after = assess_segments([renditions[at].segments[0] for at in cut], 0, model.bundle, model.engine)
    threshold = np.quantile([own.confidence for own in before], 0.1)
    print(f"{len(cut)} good translations, with a clause removed and (false alarms) without:")
    for name, is_flagged in {
        f"confidence below {threshold:.2f}": lambda own: own.confidence < threshold,
        "marked as doubtful": lambda own: own.confidence < DOUBTFUL,
        "said to have words left out": lambda own: any("left out" in reason for reason in own.reasons),
    }.items():
        print(f"  {name}: {np.mean(list(map(is_flagged, after))):.0%} ({np.mean(list(map(is_flagged, before))):.0%})")


def measure(model: TextPipeline, pairs: list[tuple[str, str]]) -> None:
    orders, began = [Order(source) for source, _ in pairs], time.process_time()
    step = model.run(list(map(assignment_of, orders)), 1, None)
    translations, translated = [own for own, _ in to_results(orders, [step])], time.process_time()
    confidences = np.array([own.confidence for own in translations])
    print(
        f"{len(pairs)} pairs: {translated - began:.1f} CPU seconds, and {time.process_time() - translated:.1f} to judge"
    )

    chrf = chrf_of(translations, pairs)
    is_good, scores = chrf > np.quantile(chrf, 0.25), np.array([own.score for own in translations])
    draws = np.random.default_rng(0).integers(len(pairs), size=(50, len(pairs)))
    error = np.std([auc(confidences[at], is_good[at]) - auc(scores[at], is_good[at]) for at in draws])
    print(f"the worst quarter is below chrF {np.quantile(chrf, 0.25):.1f}")
    print(
        f"AUC: confidence {auc(confidences, is_good):.3f}, score {auc(scores, is_good):.3f}, difference ± {error:.3f}"
    )
    print(f"calibration error: {calibration_error(confidences, is_good):.3f}")
    doubtful = confidences < DOUBTFUL
    print(f"marked as doubtful: {doubtful.mean():.0%}, of which {1 - is_good[doubtful].mean():.0%} are in that quarter")

    good = [at for at in np.flatnonzero(chrf > np.median(chrf)) if len(step.renditions[at].draft.sentences) == 1]
    good = [at for at in good if len(translations[at].sentences) == 1]
    report_omissions(model, [step.renditions[at] for at in good], [translations[at].sentences[0] for at in good])


def chrf_of(translations: list[Translation], pairs: list[tuple[str, str]]) -> np.ndarray:
    chrf = CHRF()
    return np.array([chrf.sentence_score(own, [pair[1]]).score for own, pair in zip(translations, pairs, strict=True)])


def print_default(model: TextPipeline, pairs: list[tuple[str, str]]) -> None:
    translations = model.translate(source for source, _ in pairs)
    features, chrf = list(map(features_of_worst, translations)), chrf_of(translations, pairs)
    judged = [at for at, own in enumerate(features) if own]
    nothing = Calibration(bar=40, pairs=0, intercept=0, weights=dict.fromkeys(SPREADS, 0))
    print(repr(fit([features[at] for at in judged], chrf[judged].tolist(), nothing, prior_pairs=20)))


def main() -> None:
    parser = arguments(__doc__, budget=False)
    parser.add_argument("--model", default="hf:google-t5/t5-small")
    parser.add_argument("--to", default="de")
    parser.add_argument("--each", type=int, default=640, help="pairs from each corpus")
    parser.add_argument("--part", default="test", choices=["valid", "test"])
    parser.add_argument("--fit", action="store_true")
    parser.add_argument("--calibrate", action="store_true")
    given = parser.parse_args()
    model = only_model(dragoman.load(given.model, source="en", target=given.to))
    pairs = mix(given.data, given.to, "valid" if given.fit or given.calibrate else given.part, given.each)
    if given.fit:
        print_default(model, pairs)
    elif given.calibrate:
        print(repr(calibrate(model, pairs)))
    else:
        measure(model, pairs)


if __name__ == "__main__":
    main()
