"""chrF from 3,000 pairs in one budget, from Spanish into three languages of AmericasNLP 2021.

To measure another release, run this with that one's `src` in PYTHONPATH. Any other flag goes to `dragoman train`.
"""

import random
from pathlib import Path
from statistics import fmean

from common import RUNS, arguments, evaluate, measure

LANGUAGES = {"aym": "aymara", "bzd": "bribri", "nah": "nahuatl"}
PAIRS = 3000
ALIKE = {"aym": 300, "bzd": 1000, "nah": 300}  # more pairs of the training file, to score on; Bribri's are short


def read(prefix: Path, code: str) -> list[str]:
    sides = (Path(f"{prefix}.{side}").read_bytes().decode().split("\n") for side in ("es", code))
    pairs = ([text.strip().replace("\t", " ") for text in pair] for pair in zip(*sides, strict=True))
    return ["\t".join(pair) for pair in pairs if all(pair)]


def write(name: str, lines: list[str]) -> Path:
    (path := RUNS / "small" / name).parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")
    return path


if __name__ == "__main__":
    parser = arguments(__doc__)
    parser.add_argument("--americas", type=Path, required=True, help="its data folder")
    parser.add_argument("--test", action="store_true", help="score on the even rows of dev, not the odd ones")
    args, flags = parser.parse_known_args()
    scores = []
    for code, name in LANGUAGES.items():
        training, dev = (read(args.americas / f"{name}-spanish" / part, code) for part in ("train", "dev"))
        random.Random(0).shuffle(training)
        model, corpus = RUNS / "small" / code, write("train.tsv", training[:PAIRS])
        own = ["--from", "es", "--to", code, "--time", f"{round(args.budget)}s", "--out", model, "--overwrite"]
        measure("train", corpus, *own, *flags)
        parts = write("dev.tsv", dev[args.test :: 2]), write("alike.tsv", training[PAIRS:][: ALIKE[code]])
        scores.append([evaluate("-m", model, part)["chrf"] for part in parts])
        print(f"{name}: {scores[-1][0]:.1f} on dev, {scores[-1][1]:.1f} on more of its own text", flush=True)
    print("mean: {:.1f} and {:.1f}".format(*map(fmean, zip(*scores, strict=True))))
