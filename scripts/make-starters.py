"""Trains the starter models, and packs each with its card into the package. Run it again to resume.

DATA holds tatoeba-en-fr/ and tatoeba-en-de/, each with train.tsv.gz, valid.tsv.gz and test.tsv.gz, and news/ with
test-en-fr and test-en-de, which are newstest2014. EUROPARL is its English and French as a table of two columns.

The French model learns from Tatoeba and from the 320,000 pairs of Europarl that hold most ordinary English for their
length. It closes on a corpus with more everyday language, which gains 4 BLEU on Tatoeba and costs none on news. The
German one has only 74,000 sentences of Europarl, since t5-small must translate them, and so starts from the French.
"""

import argparse
import json
import shutil
from dataclasses import replace
from pathlib import Path
from typing import Any

from safetensors.torch import load_file
from starter_corpus import by_teacher, chosen_europarl, read_europarl, write_table
from starter_phrases import (
    common_words,
    messages,
    set_phrases,
    with_dates,
    with_endings,
    without_doubtful_words,
)
from starter_transfer import transfer

import dragoman
from dragoman.api.catalogue import STARTER_FOLDER, STARTERS
from dragoman.backends.seq2seq.slots import TAUGHT_SLOTS
from dragoman.bundle import CT2, METRICS, ORTHOGRAPHY, WEIGHTS, Bundle
from dragoman.engines.torch_engine import load_network, save_weights
from dragoman.interop import ct2
from dragoman.languages import name_of

EUROPARL = {"en-fr": 320_000, "en-de": 74_000}  # sentences
SHAPE = {"vocab_size": 12_000, "width": 192, "max_length": 128}
FRENCH = SHAPE | {
    "batch_tokens": 2560,
    "shortlist": 1600,
    "dropout": 0,
    "word_dropout": 0,
    "guided_alignment": 0.2,
    "learning_rate": 0.005,
    "weight_decay": 0.05,
    "warmup_steps": 300,
    "validations": 10,
    "valid_pairs": 600,
}
FURTHER = FRENCH | {"guided_alignment": 0, "embedding_rate": 2, "weight_decay": 0.02}  # for a model that has a base
GERMAN = FURTHER | {"learning_rate": 0.003}
# The French model closes on a corpus in which everyday language has the larger share.
CLOSING, CLOSING_EUROPARL = FURTHER | {"learning_rate": 0.001, "warmup_steps": 50, "validations": 4}, 20_000
CREDIT = (
    "sentences by Tatoeba's contributors (tatoeba.org, through manythings.org), licence: CC BY 2.0; "
    "the proceedings of the European Parliament (Europarl, Koehn 2005); "
    "translations by google-t5/t5-small, licence: apache-2.0"
)
DATA = {
    "en-fr": "Tatoeba's export of April 2020, and {:,} pairs of Europarl",
    "en-de": "Tatoeba's export of 2018, and {:,} English sentences of Europarl as t5-small translates them. "
    "It starts from the weights of `en-fr`",
}
PROBES = [
    "Could you close the window, please?",
    "The tenant shall indemnify the landlord against all claims.",
    "Mitochondria convert glucose into energy.",
    "The meeting is on November 3.",
    "Officials said that the storm had damaged hundreds of homes along the coast.",
    "Click Save to keep your changes.",
    "It's raining cats and dogs.",
]


class Starters:
    def __init__(self, data: Path, europarl: Path, runs: Path, threads: int | None) -> None:
        self.data, self.table, self.runs, self.threads = data, europarl, runs, threads
        runs.mkdir(parents=True, exist_ok=True)
        self.europarl = chosen_europarl(europarl, EUROPARL["en-fr"], runs / "europarl.tsv")

    def train_french(self) -> Bundle:
        table = write_table(self.runs / "europarl-fr.tsv", self.europarl)
        first = self._train("en-fr", [table], "en-fr", settings=FRENCH, epochs=2)
        tables = [
            write_table(self.runs / "closing.tsv", self.europarl[:CLOSING_EUROPARL]),
            self._phrases("fr", self.europarl),
        ]
        return self._train("en-fr", tables, "en-fr-closed", settings=CLOSING, epochs=1, base=first.folder)

    def train_german(self) -> Bundle:
        english = [sentence for sentence, _ in self.europarl[: EUROPARL["en-de"]]]
        pairs = by_teacher(english, "de", self.runs / "german", self.threads)
        table, first = write_table(self.runs / "europarl-de.tsv", pairs), self.runs / "transferred"
        if not (self.runs / "en-de").exists():
            # One step makes a folder with a German vocabulary, and its weights are then replaced.
            german = self._train("en-de", [table], first.name, settings=SHAPE, steps=1)
            french_pairs = self._tatoeba("en-fr") + self.europarl[: len(english)]
            transfer(Bundle.open(self.runs / "en-fr"), french_pairs, german, self._tatoeba("en-de") + pairs)
        return self._train("en-de", [table, self._phrases("de", pairs)], "en-de", settings=GERMAN, epochs=3, base=first)

    def pack(self, name: str, trained: Bundle) -> None:
        """Half-precision weights keep the package small; both engines are made from those same weights."""
        shutil.rmtree(folder := STARTER_FOLDER / name, ignore_errors=True)
        folder.mkdir(parents=True)
        packed = replace(trained, folder=folder, manifest=trained.manifest.model_copy(update={"credit": CREDIT}))
        packed.save()
        shutil.copy(trained.folder / METRICS, folder)
        weights = load_file(trained.folder / WEIGHTS)
        save_weights({key: weight.half() for key, weight in weights.items()}, folder / WEIGHTS)
        tables = [self._part(name, "train"), *self.runs.glob(f"*-{name[3:]}.tsv")]
        pairs = dragoman.read_corpus(tables, "en", name[3:])
        written = {token for row in packed.vocabulary.target.encode([target for _, target in pairs]) for token in row}
        written |= {token for slot in packed.vocabulary.target.encode(list(TAUGHT_SLOTS)) for token in slot}
        ct2.write_model(packed, shortlists={packed.prompt: sorted(written)})
        for path in (folder / ORTHOGRAPHY, *(folder / CT2).glob("*.json")):  # Their white space takes 0.2 MB.
            path.write_bytes(
                json.dumps(json.loads(path.read_bytes()), ensure_ascii=False, separators=(",", ":")).encode()
            )

    def write_card(self, name: str) -> None:
        folder = STARTER_FOLDER / name
        bundle, translator = Bundle.open(folder), dragoman.load(folder, threads=self.threads)
        card = (Path(__file__).parent / "starter-card.md").read_text(encoding="utf-8")
        card = card.format(
            name=name,
            language=name_of(bundle.direction.target),
            manifest=bundle.manifest,
            settings=bundle.settings,
            data=DATA[name].format(EUROPARL[name]),
            weights=sum(weight.numel() for weight in load_network(bundle).parameters()) / 1e6,
            samples="\n".join(f"| {probe} | {translator.translate(probe)} |" for probe in PROBES),
            tatoeba=dragoman.evaluate(translator, self._part(name, "test")),
            news=dragoman.evaluate(translator, self.data / "news" / f"test-{name}"),
        )
        (folder / "README.md").write_text(card, encoding="utf-8")

    def _phrases(self, language: str, europarl: list[tuple[str, str]]) -> Path:
        if not (table := self.runs / f"phrases-{language}.tsv").exists():
            dated = with_dates(read_europarl(self.table))
            english = [*common_words(), *messages(), *(source for source, _ in dated if language != "fr")]
            pairs = by_teacher(english, language, self.runs / f"phrases-{language}", self.threads)
            pairs = without_doubtful_words(pairs, self._tatoeba(f"en-{language}") + europarl)
            write_table(
                table,
                with_endings((dict(pairs + dated * (language == "fr")) | set_phrases(language)).items(), language),
            )
        return table

    def _train(self, name: str, tables: list[Path], out: str, **options: Any) -> Bundle:
        options |= {"valid": self._part(name, "valid"), "threads": self.threads}
        corpus = [self._part(name, "train"), *tables]
        return Bundle.open(dragoman.train(corpus, "en", name[3:], self.runs / out, resume=True, **options))

    def _part(self, name: str, part: str) -> Path:
        return self.data / f"tatoeba-{name}" / f"{part}.tsv.gz"

    def _tatoeba(self, name: str) -> list[tuple[str, str]]:
        return list(dragoman.read_corpus(self._part(name, "train"), "en", name[3:]))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("europarl", type=Path)
    parser.add_argument("names", nargs="*", default=STARTERS, help="en-de needs the run of en-fr")
    parser.add_argument("--runs", type=Path, default=Path("runs/starters"))
    parser.add_argument("--threads", type=int)
    args = parser.parse_args()
    starters = Starters(args.data, args.europarl, args.runs, args.threads)
    for name in args.names:
        starters.pack(name, starters.train_french() if name == "en-fr" else starters.train_german())
        starters.write_card(name)
