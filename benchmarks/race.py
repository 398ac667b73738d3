"""Dragoman against eole on Multi30k, after peer.py and protocol.py have run.

`train` takes Dragoman's BLEU for the time of the whole command; `compare` plots it beside that of eole's best try, and
times their decoding.
"""

import json
import time
from collections.abc import Iterator
from pathlib import Path

from common import RUNS, arguments, evaluate, measure, output
from peer import TRIES, Eole, read

RESULTS = RUNS / "race.json"
PLOT = Path("docs/race.svg")
TEST = "test_2016_flickr"
SHARES = 0.1, 0.2, 1 / 3, 1.0  # of a budget; each is a run of its own


def race(corpus: Path, budget: float) -> Iterator[tuple[float, float]]:
    for share in SHARES:
        model = RUNS / f"race-{share:.2f}"
        flags = ["--from", "en", "--to", "de", "--time", f"{round(share * budget)}s", "--out", model, "--overwrite"]
        seconds = measure("train", corpus / "train", *flags).seconds
        print(point := (seconds, evaluate("-m", model, corpus / TEST)["bleu"]), flush=True)
        yield point


def plot(points: dict[str, list[tuple[float, float]]]) -> str:
    """BLEU against seconds, as SVG."""
    seconds, scores = zip(*(point for line in points.values() for point in line), strict=True)
    longest, low, high = 1.1 * max(seconds), int(min(scores) // 5 * 5), int(max(scores) // 5 * 5 + 5)

    def at(second: float, bleu: float) -> tuple[int, int]:
        return round(60 + 560 * second / longest), round(290 - 260 * (bleu - low) / (high - low))

    def text(x: int, y: int, words: object, colour: str = "#555") -> str:
        return f'<text x="{x}" y="{y}" fill="{colour}" text-anchor="middle">{words}</text>'

    parts = ['<rect width="640" height="340" fill="white"/>', text(35, 16, "BLEU")]
    parts.append(text(340, 330, "seconds of the whole training command"))
    parts += [text(at(second, low)[0], 308, second) for second in range(0, int(longest), 60)]
    for bleu in range(low, high + 1, 5):
        y = at(0, bleu)[1]
        parts += [f'<path d="M60 {y}H620" stroke="#ddd"/>', text(40, y + 4, bleu)]
    for (name, line), colour in zip(points.items(), ("#c8553d", "#1f7a5c"), strict=True):
        places = [at(*point) for point in line]
        path = "L".join(f"{x} {y}" for x, y in places)
        parts.append(f'<path d="M{path}" fill="none" stroke="{colour}" stroke-width="2"/>')
        for (x, y), (_, bleu) in zip(places, line, strict=True):
            parts += [f'<circle cx="{x}" cy="{y}" r="4" fill="{colour}"/>', text(x, y - 9, f"{bleu:.1f}", colour)]
        parts.append(text(places[-1][0], places[-1][1] + 20, name, colour))
    opening = '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 640 340" font-family="sans-serif" font-size="13">'
    return "\n".join([opening, *parts, "</svg>\n"])


def decoding(eole: Eole, model: Path) -> None:
    """Sentences a second of each whole command, and with its start-up, the time for one sentence, taken off.

    The two models, which peer.py and protocol.py made, have one shape.
    """
    sources = read(eole.corpus / TEST, "en")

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
    parser.add_argument("part", choices=["train", "compare"])
    args = parser.parse_args()
    if args.part == "train":
        RESULTS.write_text(json.dumps(list(race(args.data / "multi30k", args.budget))))
    else:
        peers = {name: Eole(args.eole, args.data, name) for name in TRIES}
        results = {name: json.loads((peer.folder / "result.json").read_text()) for name, peer in peers.items()}
        best = max(results, key=lambda name: results[name]["valid"])
        points = {
            "eole": [(results[best]["seconds"], peers[best].bleu(TEST))],
            "Dragoman": json.loads(RESULTS.read_text()),
        }
        print(best, points, flush=True)
        PLOT.write_text(plot(points))
        decoding(peers["like ours"], RUNS / "protocol")
