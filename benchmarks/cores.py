"""Training tokens a second of one run on every core, against as many unrelated runs, each on one core."""

import json
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from statistics import median

from common import RUNS, arguments, measure

from dragoman.cores import usable_cores

# The shape that the recipe gives Multi30k in one budget
SETTINGS = "width=128", "optimizer=kron", "embedding_sharing=1", "validations=1", "valid_pairs=50"


def tokens_a_second(model: Path) -> float:
    """Over the middle of the run, which leaves out the start, the closing steps and the validation."""
    records = [json.loads(line) for line in (model / "metrics.jsonl").read_text().splitlines()]
    first, *_, last = (record for record in records if 0.25 <= record.get("progress", 0) <= 0.85)
    return float((last["tokens"] - first["tokens"]) / (last["seconds"] - first["seconds"]))


if __name__ == "__main__":
    parser = arguments(__doc__, budget=False)
    parser.add_argument("--steps", type=int, default=200)
    parser.add_argument("--rounds", type=int, default=2)
    parser.add_argument("--batch", type=int, default=1024, help="tokens")
    args = parser.parse_args()
    flags = ["--from", "en", "--to", "de", "--steps", args.steps, "--overwrite"]
    flags += [word for setting in (*SETTINGS, f"batch_tokens={args.batch}") for word in ("--set", setting)]

    def speed(number: int, threads: int = 1) -> float:
        measure("train", args.data / "multi30k/train", *flags, "--out", RUNS / f"cores-{number}", "--threads", threads)
        return tokens_a_second(RUNS / f"cores-{number}")

    cores, shares = usable_cores(), []
    for _ in range(args.rounds):
        with ThreadPoolExecutor(cores) as pool:
            apart = sum(pool.map(speed, range(cores)))
        shares.append((together := speed(0, cores)) / apart)
        print(f"{cores} unrelated runs: {apart:.0f} tokens a second. One run on {cores} cores: {together:.0f}")
    print(f"{median(shares):.0%}")
