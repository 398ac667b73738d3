"""Training tokens a second on every core, against the same steps on one."""

import json
from pathlib import Path
from statistics import median

from common import RUNS, arguments, measure

from dragoman.cores import usable_cores

# The shape that the recipe gives Multi30k in one budget
SETTINGS = "width=128", "validations=1", "valid_pairs=50"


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
    flags = ["--from", "en", "--to", "de", "--steps", args.steps, "--out", RUNS / "cores", "--overwrite"]
    flags += [word for setting in (*SETTINGS, f"batch_tokens={args.batch}") for word in ("--set", setting)]
    speeds: dict[int, list[float]] = {1: [], usable_cores(): []}
    for _ in range(args.rounds):
        for cores, own in speeds.items():
            measure("train", args.data / "multi30k/train", *flags, "--threads", cores)
            own.append(tokens_a_second(RUNS / "cores"))
    for cores, own in speeds.items():
        print(
            f"{cores}: {[round(speed) for speed in own]} tokens a second, {median(own) / median(speeds[1]):.2f} times"
        )
