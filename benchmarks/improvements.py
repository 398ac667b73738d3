"""The second tutorial's six improvements, added one at a time, and then Dragoman's own: a table and a plot.

The model is small enough to converge in minutes on one core. Its constant rate is the preset's, scaled to its width.
"""

from pathlib import Path
from statistics import stdev
from typing import Any, NamedTuple

from arms import train_all
from common import RUNS, arguments

import dragoman
from dragoman.config import gather_choices
from dragoman.evaluation.scores import SIGNIFICANT, score

OUT, PLOT = RUNS / "improvements", Path("docs/improvements.svg")
PAIRS, EPOCHS, WIDTH, WARMUP = 6000, 20, 64, 500
PEAK = 0.002  # The paper's formula would give 0.0056, at which this model scores 5 BLEU less on validation.
SIZE = {"width": WIDTH, "heads": 2, "feed_forward": 4 * WIDTH, "encoder_layers": 2, "decoder_layers": 2}
BASIC = gather_choices("transformer-basic", None, SIZE) | {
    "epochs": EPOCHS,
    "batch_sentences": 64,
    "learning_rate": 1e-4 * 512 / WIDTH,
    "valid_pairs": 300,
}
IMPROVED = gather_choices("transformer-2017", None, {})
UNVARIED = "word_dropout word_substitution concatenation reverse_share guided_alignment embedding_sharing"


def as_in_2017(keys: str) -> dict[str, Any]:
    return {key: IMPROVED[key] for key in keys.split()}


# Each changes the one before. A setting of None is left to the recipe.
STEPS: dict[str, dict[str, Any]] = {
    "transformer-basic": BASIC,
    "all the data": as_in_2017("max_length") | {"batch_sentences": None, "batch_tokens": 1024},
    "byte-pair encoding": as_in_2017(f"tokenizer tie_embeddings {UNVARIED}")
    | {"vocab_size": 4000, "min_frequency": None},
    "warm-up and inverse square root": as_in_2017("schedule") | {"warmup_steps": WARMUP, "learning_rate": PEAK},
    "KL-divergence loss": as_in_2017("label_smoothing"),
    "beam search": as_in_2017("beam"),
    "checkpoint ensembling": as_in_2017("average average_of"),
    "pre-norm, rotary, gated layers": dict.fromkeys(["norm", "positions", "bias", "init", "gated", "activation"])
    | {"feed_forward": None},
    "Kron, a rate that falls to zero, a sampled softmax": {"optimizer": "kron"}
    | dict.fromkeys(["schedule", "learning_rate", "warmup_steps", "weight_decay", "average", "average_of"]),
    "varied pairs, guided attention, shared embeddings": dict.fromkeys([*UNVARIED.split(), "dropout", "keep_by"]),
}
SAME_RUN = "beam search", "checkpoint ensembling"  # They change no step of training, so seeds add no noise.
SEEDS = 1, 2, 3  # for the first arm; the others have the first seed


class Row(NamedTuple):
    name: str
    bleu: float
    is_noise: bool


def arms() -> dict[str, dict[str, Any]]:
    settings, found = {}, {}
    for name, changes in STEPS.items():
        settings = found[name] = {key: value for key, value in (settings | changes).items() if value is not None}
    return found


def folder_of(name: str, seed: int = 1) -> Path:
    """A beam changes only the search, so that arm has the model of the one before."""
    return OUT / f"{'KL-divergence loss' if name == 'beam search' else name} {seed}"


def measure(data: Path) -> tuple[list[Row], float]:
    """The rows, and the standard deviation of BLEU between seeds."""
    corpus, first = OUT / "train.tsv", next(iter(STEPS))
    pairs = list(dragoman.read_corpus(data / "multi30k/train", "en", "de"))[:PAIRS]
    corpus.write_text("".join("\t".join(" ".join(side.split()) for side in pair) + "\n" for pair in pairs), "utf-8")
    shared = {"corpus": corpus, "valid": data / "multi30k/val", "source_lang": "en", "target_lang": "de"}
    runs = [(name, 1) for name in STEPS if name != "beam search"] + [(first, seed) for seed in SEEDS[1:]]
    train_all({folder_of(name, seed): shared | {"settings": arms()[name], "seed": seed} for name, seed in runs})

    sources, references = zip(*dragoman.read_corpus(data / "multi30k/test_2016_flickr", "en", "de"), strict=True)

    def translated(name: str, seed: int = 1) -> list[str]:
        return list(dragoman.load(folder_of(name, seed)).translate(sources, beam=arms()[name]["beam"]))

    noise = stdev(score(translated(first, seed), references, "de").bleu for seed in SEEDS)
    rows, before = [], None
    for name in STEPS:
        scores = score(outputs := translated(name), references, "de", before)
        gap = scores.comparison and abs(scores.bleu - scores.comparison.bleu)
        is_noise = bool(
            scores.comparison and (gap < 2 * noise * (name not in SAME_RUN) or scores.comparison.bleu_p >= SIGNIFICANT)
        )
        rows.append(Row(name, scores.bleu, is_noise))
        before = outputs
    return rows, noise


def plot(rows: list[Row], noise: float) -> str:
    """A dot for each row, on a line that reaches two standard deviations to either side."""
    least, most = min(row.bleu for row in rows) - 2 * noise, max(row.bleu for row in rows) + 2 * noise

    def x(bleu: float) -> int:
        return round(330 + 290 * (bleu - least) / (most - least))

    height = 26 * len(rows) + 44
    parts = [f'<rect width="680" height="{height}" fill="white"/>', '<text x="330" y="20">Test BLEU</text>']
    for y, row in zip(range(44, height, 26), rows, strict=True):
        parts += [
            f'<text x="316" y="{y + 4}" text-anchor="end">{"+ " * (row is not rows[0])}{row.name}</text>',
            f'<path d="M{x(row.bleu - 2 * noise)} {y}H{x(row.bleu + 2 * noise)}" stroke="#9db8d9" stroke-width="6"/>',
            f'<circle cx="{x(row.bleu)}" cy="{y}" r="5" fill="#1f4e8c"/>',
            f'<text x="{x(row.bleu + 2 * noise) + 8}" y="{y + 4}">{row.bleu:.1f}</text>',
        ]
    opening = (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 680 {height}" font-family="sans-serif" font-size="12">'
    )
    return "\n".join([opening, *parts, "</svg>\n"])


if __name__ == "__main__":
    OUT.mkdir(parents=True, exist_ok=True)
    rows, noise = measure(arguments(__doc__, budget=False).parse_args().data)
    print("| Added | BLEU | Gain |\n|---|--:|---|")
    for before, row in zip([None, *rows], rows, strict=False):
        gain = f"{row.bleu - before.bleu:+.1f}{', noise' * row.is_noise}" if before else ""
        print(f"| {row.name} | {row.bleu:.1f} | {gain} |")
    print(f"\nThe standard deviation between {len(SEEDS)} seeds is {noise:.2f}.")
    PLOT.write_text(plot(rows, noise), encoding="utf-8")
