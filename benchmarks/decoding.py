"""The two engines against each other, and the time to start, on the validation set of a corpus."""

import subprocess
import sys
import time

from common import arguments, command
from quality import CORPORA
from real_text import bleu, speeds

import dragoman


def seconds(words: list[str]) -> float:
    began = time.perf_counter()
    subprocess.run(words, check=True, stdout=subprocess.DEVNULL)
    return time.perf_counter() - began


if __name__ == "__main__":
    parser = arguments(__doc__, budget=False)
    parser.add_argument("corpus", choices=CORPORA)
    parser.add_argument("model")
    args = parser.parse_args()
    source, target, _, valid, _ = CORPORA[args.corpus]
    model = args.model
    sources, references = zip(*dragoman.read_corpus(args.data / valid, source, target), strict=True)
    engines = {name: dragoman.load(model, engine=name).translate for name in ("ct2", "torch")}
    for name, speed in speeds(engines, sources, rounds=2).items():
        print(f"{name}: {speed:.0f} sentences a second, BLEU {bleu(engines[name](sources), references)}")
    starts = {
        "translate": command("translate", "-m", "en-fr", "Hello."),
        "import torch": [sys.executable, "-c", "import torch"],
    }
    for name, words in starts.items():
        print(f"{name}: {min(seconds(words) for _ in range(4)):.2f} s")
