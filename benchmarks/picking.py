"""What `pick` is worth: 2,000 pairs and the sentences that it chooses, against as many words chosen at random.

The corpus's own translations stand in for a speaker's. Each run has the same settings and steps, on one core.
"""

import random
from itertools import accumulate
from pathlib import Path
from statistics import fmean

from common import RUNS, arguments

import dragoman

FOLDER = RUNS / "picking"
START, POOL = 2000, 27_000
SETTINGS = {"batch_tokens": 768, "width": 96, "encoder_layers": 2, "decoder_layers": 1, "validations": 1}
CORPORA = {  # the target language; the parts to train, validate and test on
    "tatoeba": ("fr", *(f"tatoeba-en-fr/{part}.tsv.gz" for part in ("train", "valid", "test"))),
    "multi30k": ("de", *(f"multi30k/{part}" for part in ("train", "val", "test_2016_flickr"))),
}


def write(name: str, lines: list[str]) -> Path:
    FOLDER.mkdir(parents=True, exist_ok=True)
    (FOLDER / name).write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")
    return FOLDER / name


def gain(data: Path, corpus: str, count: int, steps: int, seed: int) -> float:
    target, *parts = CORPORA[corpus]
    pairs, held_out = (list(dragoman.read_corpus(data / part, "en", target)) for part in parts[:2])
    random.Random(seed).shuffle(pairs)
    pool, valid = dict(pairs[START : START + POOL]), write("valid.tsv", [*map("\t".join, held_out[::12])])

    def train(name: str, added: list[str], steps: int) -> Path:
        rows = write(f"{name}.tsv", [*map("\t".join, pairs[:START] + [(source, pool[source]) for source in added])])
        options = {"valid": valid, "steps": steps, "seed": seed, "settings": SETTINGS, "threads": 1}
        return dragoman.train(rows, "en", target, FOLDER / name, overwrite=True, quiet=True, **options)

    # The choice depends on what the model was given, and not on how well it has learnt that.
    picked = [source for source, _ in dragoman.pick(train("start", [], 40), write("pool.txt", list(pool)), count)]
    words = sum(len(source.split()) for source in picked)
    known = {source for source, _ in pairs[:START]}
    new = [source for source in pool if source not in known]
    drawn = new[: 1 + sum(total < words for total in accumulate(len(source.split()) for source in new))]
    chosen, by_chance = (
        dragoman.evaluate(train(name, added, steps), data / parts[2]).chrf
        for name, added in (("picked", picked), ("random", drawn))
    )
    print(f"seed {seed}, {words:,} words: chrF {chosen:.1f} picked, {by_chance:.1f} at random", flush=True)
    return chosen - by_chance


if __name__ == "__main__":
    parser = arguments(__doc__, budget=False)
    parser.add_argument("--corpus", choices=CORPORA, default="tatoeba")
    parser.add_argument("-n", type=int, default=500, help="sentences to pick")
    parser.add_argument("--steps", type=int, default=500)
    parser.add_argument("--seeds", type=int, nargs="+", default=[1, 2, 3])
    args = parser.parse_args()
    print(f"gain: {fmean(gain(args.data, args.corpus, args.n, args.steps, seed) for seed in args.seeds):.2f} chrF")
