"""Dragoman against eole on Multi30k: BLEU for the time of the whole command, and the speed of decoding."""

import json
import time
from pathlib import Path

from common import RUNS, arguments, evaluate, measure, output
from peer import TRIES, Eole, read

RESULTS = RUNS / "race.json"
TEST = "test_2016_flickr"
SHARES = {"eole": [1.0], "Dragoman": [0.1, 0.2, 1 / 3]}  # of a budget; each is a run of its own


def race(eole: Eole, budget: float) -> dict[str, list[tuple[float, float]]]:
    points: dict[str, list[tuple[float, float]]] = {"eole": [], "Dragoman": []}
    for share in SHARES["Dragoman"]:
        model = RUNS / f"race-{share:.2f}"
        flags = ["--from", "en", "--to", "de", "--time", f"{round(share * budget)}s", "--out", model, "--overwrite"]
        seconds = measure("train", eole.corpus / "train", *flags).seconds
        points["Dragoman"].append((seconds, evaluate("-m", model, eole.corpus / TEST)["bleu"]))
        print(points, flush=True)
    for share in SHARES["eole"]:
        points["eole"].append((eole.train(share * budget), eole.bleu(TEST)))
    return points


def decoding(eole: Eole, model: Path) -> None:
    """Sentences a second of each whole command, and with its start-up, the time for one sentence, taken off.

    The two models, which peer.py and protocol.py made, have one shape.
    """
    sources = read(eole.corpus / TEST, "en") + read(eole.corpus / "val", "en")

    def ours(texts: list[str]) -> float:
        (file := RUNS / "input.txt").write_text("\n".join(texts) + "\n")
        began = time.monotonic()
        output("translate", "-m", model, "-i", file, "--beam", 5)
        return time.monotonic() - began

    ways = {
        "Dragoman": ours,
        "eole, its default batches": lambda texts: eole.translate(texts)[1],
        "eole, batches of 128": lambda texts: eole.translate(texts, "-batch_size", 128)[1],
    }
    for name, seconds in ways.items():
        start, whole = seconds(sources[:1]), seconds(sources)
        print(f"{name}: {len(sources) / whole:.0f} a second, or {len(sources) / (whole - start):.0f} once started")


if __name__ == "__main__":
    parser = arguments(__doc__)
    parser.add_argument("--eole", type=Path, required=True, help="its program")
    parser.add_argument("--best", choices=TRIES, required=True, help="the try that peer.py found best")
    parser.add_argument("--decoding-only", action="store_true", help="with the models of an earlier race")
    args = parser.parse_args()
    peer = Eole(args.eole, args.data, args.best)
    if not args.decoding_only:
        RESULTS.write_text(json.dumps(race(peer, args.budget)))
    print(RESULTS.read_text())
    decoding(Eole(args.eole, args.data, "like ours"), RUNS / "protocol")
