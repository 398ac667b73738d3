"""Trains the starter models on Tatoeba, and packs each with its card into the package. Run it again to resume.

--data holds tatoeba-en-fr/ and tatoeba-en-de/, each with train.tsv.gz, valid.tsv.gz and test.tsv.gz.
"""

import argparse
import shutil
from dataclasses import replace
from pathlib import Path

from safetensors.torch import load_file, save_file

import dragoman
from dragoman.api.catalogue import STARTER_FOLDER, STARTERS
from dragoman.bundle import CT2, METRICS, WEIGHTS, Bundle
from dragoman.engines.torch_engine import load_network
from dragoman.interop import ct2
from dragoman.languages import name_of

STEPS = 5600
SETTINGS = {
    "tokenizer": "bpe",
    "vocab_size": 12_000,
    "shortlist": 1200,
    "width": 160,
    "batch_tokens": 1792,
    "dropout": 0,
    "learning_rate": 0.0085,
    "warmup_steps": 200,
    "validations": 6,
    "valid_pairs": 2000,
}
CREDIT = "sentences by Tatoeba's contributors (tatoeba.org, through manythings.org), licence: CC BY 2.0"
EXPORTED = {"en-fr": "April 2020", "en-de": "2018"}
PROBES = [
    "I learned a lot today.",
    "Could you close the window, please?",
    "The tenant shall indemnify the landlord against all claims.",
    "Mitochondria convert glucose into energy.",
    "It's raining cats and dogs.",
]


def pack(trained: Bundle, folder: Path) -> None:
    """Half-precision weights keep the package small; both engines are made from those same weights."""
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    packed = replace(trained, folder=folder, manifest=trained.manifest.model_copy(update={"credit": CREDIT}))
    packed.save()
    shutil.copy(trained.folder / METRICS, folder)
    save_file({name: weight.half() for name, weight in load_file(trained.folder / WEIGHTS).items()}, folder / WEIGHTS)
    ct2.convert(load_network(packed), packed, folder / CT2)


def write_card(name: str, corpus: Path, threads: int) -> None:
    folder = STARTER_FOLDER / name
    bundle, translator = Bundle.open(folder), dragoman.load(folder, threads=threads)
    scores = {part: dragoman.evaluate(translator, corpus / f"{part}.tsv.gz") for part in ("valid", "test")}
    card = (Path(__file__).parent / "starter-card.md").read_text(encoding="utf-8")
    card = card.format(
        name=name,
        language=name_of(bundle.direction.target),
        manifest=bundle.manifest,
        settings=bundle.settings,
        exported=EXPORTED[name],
        weights=sum(weight.numel() for weight in load_network(bundle).parameters()) / 1e6,
        samples="\n".join(f"| {probe} | {translator.translate(probe)} |" for probe in PROBES),
        **scores,
    )
    (folder / "README.md").write_text(card, encoding="utf-8")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", default=STARTERS)
    parser.add_argument("--data", type=Path, default=Path("../shared/data"))
    parser.add_argument("--threads", type=int, default=1)
    args = parser.parse_args()
    for name in args.names:
        corpus, out = args.data / f"tatoeba-{name}", Path("runs/starters") / name
        options = {"steps": STEPS, "settings": SETTINGS, "threads": args.threads, "resume": True}
        dragoman.train(corpus / "train.tsv.gz", *name.split("-"), out, valid=corpus / "valid.tsv.gz", **options)
        pack(Bundle.open(out), STARTER_FOLDER / name)
        write_card(name, corpus, args.threads)
