"""Fits the default weights of confidence, and writes them into the package. With --starters, those models' own too.

A published model starts from the weights of t5-small, and one that Dragoman has trained from those of the German
starter. Each is fitted to equal shares of the validation parts of news, Tatoeba and software messages, which
benchmarks/README.md lists. Run it from the repository's root, whenever a feature changes.
"""

import json
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parent.parent / "benchmarks"))

from common import arguments
from confidence import chrf_of, mix

import dragoman
from dragoman.api.catalogue import STARTERS
from dragoman.api.loading import only_model
from dragoman.backends.seq2seq.calibration import DEFAULTS, Calibration
from dragoman.backends.seq2seq.features import SPREADS
from dragoman.evaluation.calibrating import calibrate, features_of_worst, fit

MODELS = {"published": "hf:google-t5/t5-small", "trained": "en-de"}
EACH, EACH_FOR_A_STARTER = 640, 680  # pairs from each corpus
NO_OPINION = Calibration(bar=40, pairs=0, intercept=0, weights=dict.fromkeys(SPREADS, 0))
PRIOR_PAIRS = 20


def fitted(model: str, pairs: list[tuple[str, str]]) -> Calibration:
    translations = dragoman.load(model, source="en", target="de").translate([source for source, _ in pairs])
    features, chrf = list(map(features_of_worst, translations)), chrf_of(translations, pairs)
    judged = [at for at, row in enumerate(features) if row]
    calibration = fit([features[at] for at in judged], chrf[judged].tolist(), NO_OPINION, PRIOR_PAIRS)
    return calibration.model_copy(update={"pairs": 0})  # No model has been calibrated by having the default.


if __name__ == "__main__":
    parser = arguments(__doc__, budget=False)
    parser.add_argument("--starters", action="store_true")
    args = parser.parse_args()
    defaults = {kind: fitted(model, mix(args.data, "de", "valid", EACH)).model_dump() for kind, model in MODELS.items()}
    DEFAULTS.write_text(json.dumps(defaults, indent=2) + "\n", encoding="utf-8")
    for name in STARTERS if args.starters else ():
        source, target = name.split("-")
        pairs = mix(args.data, target if source == "en" else source, "valid", EACH_FOR_A_STARTER)
        if source != "en":
            pairs = [(other, english) for english, other in pairs]
        print(calibrate(only_model(dragoman.load(name)), pairs))
