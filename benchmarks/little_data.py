"""What a base, back-translation and a teacher are worth."""

from pathlib import Path

from common import RUNS, arguments, measure
from real_text import speeds

import dragoman

FOLDER = RUNS / "little-data"
STUDENT = ["--set", "width=64", "--set", "encoder_layers=2", "--set", "decoder_layers=1"]


def write(name: str, lines: list[str]) -> Path:
    FOLDER.mkdir(parents=True, exist_ok=True)
    (FOLDER / name).write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")
    return FOLDER / name


def fine_tuning(data: Path, budget: float) -> None:
    pairs = list(dragoman.read_corpus(data / "hansards/train", "en", "fr"))
    few = write("hansards.tsv", ["\t".join(pair) for pair in pairs[:: len(pairs) // 2000][:2000]])
    arms = {FOLDER / "all pairs": (data / "hansards/train", 0.6), FOLDER / "2,000 pairs": (few, 0.15)}
    for out, (corpus, share) in arms.items():
        flags = ["--base", "en-fr", "--time", f"{round(share * budget)}s", "--out", out, "--overwrite"]
        measure("train", corpus, "--from", "en", "--to", "fr", *flags)
    for model in [*arms, "en-fr"]:
        scores = [dragoman.evaluate(model, data / test).bleu for test in ("hansards/test", "tatoeba-en-fr/test.tsv.gz")]
        print(f"{Path(model).name}: Hansards {scores[0]:.1f}, Tatoeba {scores[1]:.1f}", flush=True)


def back_translation(data: Path, budget: float) -> None:
    pairs = list(dragoman.read_corpus(data / "multi30k/train", "en", "de"))
    few, text = write("5000.tsv", [*map("\t".join, pairs[:5000])]), write("text.de", [t for _, t in pairs[5000:]])
    compare(data, few, {"alone": (budget, []), "with back-translation": (budget, ["--back-translate", text])})


def distillation(data: Path, budget: float) -> None:
    arms = {
        "teacher": (budget, []),
        "student alone": (budget / 2, STUDENT),
        "distilled": (budget / 2, [*STUDENT, "--teacher", FOLDER / "teacher"]),
    }
    compare(data, data / "multi30k/train", arms)


def compare(data: Path, corpus: Path, arms: dict[str, tuple[float, list]]) -> None:
    """Each arm has its seconds, and its flags."""
    shared = ["--from", "en", "--to", "de", "--valid", data / "multi30k/val", "--overwrite"]
    for name, (seconds, flags) in arms.items():
        measure("train", corpus, *shared, *flags, "--time", f"{round(seconds)}s", "--out", FOLDER / name)
    test = data / "multi30k/test_2016_flickr"
    models = {name: dragoman.load(FOLDER / name) for name in arms}
    sources = [source for source, _ in dragoman.read_corpus(test, "en", "de")]
    for name, speed in speeds({name: model.translate for name, model in models.items()}, sources, 2).items():
        print(f"{name}: BLEU {dragoman.evaluate(models[name], test).bleu:.1f}, {speed:.0f} sentences a second")


if __name__ == "__main__":
    experiments = {"base": fine_tuning, "back-translate": back_translation, "teacher": distillation}
    parser = arguments(__doc__)
    parser.add_argument("experiment", choices=experiments)
    args = parser.parse_args()
    experiments[args.experiment](args.data, args.budget)
