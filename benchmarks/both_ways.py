"""One Multi30k model for both directions, against a model for each in half the time."""

from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from common import RUNS, arguments, evaluate, measure

WAYS = ("en", "de"), ("de", "en")

if __name__ == "__main__":
    parser = arguments(__doc__)
    parser.add_argument("--test", action="store_true", help="score on the test part; never tune on it")
    parser.add_argument("--one-core", action="store_true", help="train the two sides at once, each on one core")
    args = parser.parse_args()
    corpus = args.data / "multi30k"

    def train(source: str, target: str, budgets: int, *more: str) -> Path:
        model = RUNS / f"{source}-{target}{''.join(more)}"
        flags = ["--from", source, "--to", target, "--time", f"{round(budgets * args.budget)}s", *more]
        flags += ["--threads", "1"] * args.one_core
        measure("train", corpus / "train", "--valid", corpus / "val", *flags, "--out", model, "--overwrite")
        return model

    with ThreadPoolExecutor(1 + args.one_core) as pool:
        both = pool.submit(train, *WAYS[0], 2, "--both-ways")
        single = [pool.submit(train, *way, 1) for way in WAYS]
    for (source, target), own in zip(WAYS, single, strict=True):
        part = corpus / ("test_2016_flickr" if args.test else "val")
        scores = [evaluate("-m", run.result(), part, "--from", source, "--to", target)["bleu"] for run in (own, both)]
        print(f"{source} to {target}: {scores[0]:.1f} alone, {scores[1]:.1f} both ways")
