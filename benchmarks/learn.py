"""The tables of docs/learn.md: the tutorials' choices as experiments, with equal time for every arm."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from arms import train_all
from common import RUNS, arguments, last_step

import dragoman
from dragoman.evaluation.scores import SIGNIFICANT, score

OUT = RUNS / "learn"
GRU = {"width": 128, "learning_rate": 0.01, "validations": 2, "valid_pairs": 300}
LONG = {"max_length": 30, "drop_unknown": False, "teacher_forcing": 1.0}
GRU_ARMS: dict[str, dict[str, Any]] = {
    "gru-basic": {},
    "another seed": {},
    "one example at a time": {"batch_sentences": 1, "learning_rate": 0.002},
    "teacher forcing 0": {"teacher_forcing": 0.0},
    "teacher forcing 1": {"teacher_forcing": 1.0},
    "source not reversed": {"reverse_source": False},
    "the Hansards": {},
    "no attention": LONG,
    "attention": LONG | {"attention": "multiplicative"},
}


def plain_words(text: str) -> str:
    """The GRU presets write neither capitals nor punctuation, so they are scored without."""
    return " ".join(re.findall(r"\w+", text.lower()))


class Table:
    """Each row is set against the first. A gap is noise if a bootstrap says so, or if two seeds differ as much."""

    def __init__(self, title: str, pairs: Sequence[tuple[str, str]]) -> None:
        self.pairs = pairs
        self.first: list[str] | None = None
        self.seed_gap = 0.0
        print(f"\n{title}: {len(pairs)} sentences\n")
        print("| Arm | Pairs seen | BLEU | chrF | Gap in chrF |\n|---|--:|--:|--:|---|")

    def row(self, name: str, *models: Path) -> None:
        translations = dragoman.load(models).translate([source for source, _ in self.pairs])
        outputs = [plain_words(text) for text in translations]
        scores = score(outputs, [plain_words(target) for _, target in self.pairs], "fr", self.first)
        verdict = ""
        if scores.comparison is None:
            self.first = outputs
        else:
            gap = scores.chrf - scores.comparison.chrf
            self.seed_gap = abs(gap) if name == "another seed" else self.seed_gap
            noise = abs(gap) <= self.seed_gap or scores.comparison.chrf_p >= SIGNIFICANT
            verdict = f"{gap:+.1f}{', noise' * noise}"
        seen = sum(last_step(model)["pairs"] for model in models)
        print(f"| {name} | {seen:,} | {scores.bleu:.1f} | {scores.chrf:.1f} | {verdict} |", flush=True)


def arm(name: str, corpus: Path, seconds: float, settings: dict[str, Any]) -> dict[str, Any]:
    languages = {"source_lang": "en", "target_lang": "fr", "seed": 2 if name == "another seed" else 1}
    return {"corpus": corpus, "time": seconds, "preset": "gru-basic", "settings": settings} | languages


def recurrent(data: Path, seconds: float) -> None:
    tatoeba, hansards = OUT / "tatoeba.tsv", OUT / "hansards.tsv"
    for path, corpus in ((tatoeba, "tatoeba-en-fr/train.tsv.gz"), (hansards, "hansards/train")):
        pairs = list(dragoman.read_corpus(data / corpus, "en", "fr"))[::3]  # a third, to spend the time on learning
        path.write_text("".join(f"{source}\t{target}\n" for source, target in pairs), encoding="utf-8")
    models = {name: OUT / f"gru {name}" for name in GRU_ARMS}
    train_all({
        models[name]: arm(name, hansards if "Hansards" in name else tatoeba, seconds, GRU | own)
        for name, own in GRU_ARMS.items()
    })  # fmt: skip
    test = list(dragoman.read_corpus(data / "tatoeba-en-fr/test.tsv.gz", "en", "fr"))

    def of_length(least: int, most: int) -> Table:
        chosen = [pair for pair in test if least <= len(plain_words(pair.source).split()) <= most]
        return Table(f"Tatoeba test, {least} to {most} words", chosen)

    table = of_length(1, 8)
    for name in list(models)[:-2]:
        table.row(name, models[name])
    table.row("both seeds as an ensemble", models["gru-basic"], models["another seed"])
    for lengths in ((1, 5), (6, 9), (10, 30)):
        table = of_length(*lengths)
        for name in list(models)[-2:]:
            table.row(name, models[name])


if __name__ == "__main__":
    args = arguments(__doc__).parse_args()
    OUT.mkdir(parents=True, exist_ok=True)
    recurrent(args.data, round(0.12 * args.budget))
