"""Trains the starter models, and packs each with its card into the package. A model that is finished is kept.

DATA holds tatoeba-en-fr/ and tatoeba-en-de/, each with train.tsv.gz, valid.tsv.gz and test.tsv.gz, and news/ with
valid, test-en-fr and test-en-de. EUROPARL is its English and French as a table of two columns.

All four learn on from the two starters of an earlier commit, whose own script trains those from nothing in three hours.
Each closes on a corpus in which everyday language has the larger share: that gains 4 BLEU on Tatoeba, and costs none on
news. Europarl's German is written by t5-small and, where that would take too long, by the earlier starter.
"""

import argparse
import io
import json
import random
import shutil
import subprocess
import tarfile
from dataclasses import replace
from pathlib import Path
from typing import Any

import torch
from starter_corpus import TEACHER, chosen_europarl, kept, long_addresses, read_europarl, translated_by
from starter_phrases import (
    common_words,
    in_each_form,
    messages,
    set_phrases,
    with_dates,
    without_doubtful_words,
    words_of,
)
from starter_training import Model, learn

import dragoman
from dragoman.api.catalogue import STARTER_FOLDER, STARTERS
from dragoman.backends.seq2seq.slots import TAUGHT_SLOTS
from dragoman.bundle import CT2, ORTHOGRAPHY, WEIGHTS, Bundle
from dragoman.corpus import Pair
from dragoman.engines.torch_engine import save_weights
from dragoman.interop import ct2
from dragoman.languages import name_of
from dragoman.text.orthography import merge_orthography
from dragoman.weights import quantised, read_weights, write_weights

Pairs = list[tuple[str, str]]

EARLIER = "beecbdd"
CHOSEN, BY_TEACHER = 320_000, 18_000  # sentences of Europarl
# For each part of each run, how many pairs of Tatoeba and of Europarl it has. No pair of Europarl is in two.
RUNS = {
    "en-fr": [[(55_000, 16_000)]],
    "en-de": [[(55_000, 16_000)]],
    "fr-en": [[(55_000, 95_000), (115_000, 25_000)]],
    "de-en": [[(30_000, 44_000), (120_000, 18_000)], [(20_000, 70_000), (70_000, 24_000)]],
}
POLISH, JOINED = (18_000, 4_000), 10_000
SETTINGS = {"optimizer": "kron", "precision": "float32", "embedding_rate": 1.0, "shortlist": 1200, "epochs": 1}
FROM_ENGLISH = SETTINGS | {"batch_tokens": 1536, "learning_rate": 0.0008, "warmup_steps": 60, "formality_tags": True}
INTO_ENGLISH = SETTINGS | {"batch_tokens": 1792, "learning_rate": 0.005, "warmup_steps": 60, "guided_alignment": 0.2}
KNOWN_WORDS = (
    20_000  # of each language, beside those of the phrases; the rarer ones would take the four models past 40 MB
)
CREDIT = (
    "sentences by Tatoeba's contributors (tatoeba.org, through manythings.org), licence: CC BY 2.0; "
    "the proceedings of the European Parliament (Europarl, Koehn 2005); "
    "translations by google-t5/t5-small, licence: apache-2.0"
)
DATA = {
    "fr": "Tatoeba's export of April 2020, and Europarl",
    "de": "Tatoeba's export of 2018, and English sentences of Europarl with machine translations into German",
}
PROBES = {
    "en": [
        "Could you close the window, please?",
        "The tenant shall indemnify the landlord against all claims.",
        "Mitochondria convert glucose into energy.",
        "Officials said that the storm had damaged hundreds of homes along the coast.",
        "Click Save to keep your changes.",
        "It's raining cats and dogs.",
    ],
    "fr": [
        "Pourriez-vous fermer la fenêtre, s'il vous plaît ?",
        "Le locataire indemnisera le bailleur de toute réclamation.",
        "Les mitochondries transforment le glucose en énergie.",
        "Selon les autorités, la tempête a endommagé des centaines de maisons le long de la côte.",
        "Cliquez sur Enregistrer pour conserver vos modifications.",
        "Il pleut des cordes.",
    ],
    "de": [
        "Könnten Sie bitte das Fenster schließen?",
        "Der Mieter stellt den Vermieter von allen Ansprüchen frei.",
        "Mitochondrien wandeln Glukose in Energie um.",
        "Nach Angaben der Behörden hat der Sturm Hunderte von Häusern an der Küste beschädigt.",
        "Klicken Sie auf Speichern, um Ihre Änderungen zu behalten.",
        "Es regnet in Strömen.",
    ],
}


class Starter:
    """Its pairs have the English first, until they are `in_direction`."""

    def __init__(self, name: str, data: Path, europarl: Path, runs: Path, threads: int | None) -> None:
        self.name, self.data, self.table, self.runs, self.threads = name, data, europarl, runs, threads
        self.source, self.target = name.split("-")
        self.language = self.target if self.source == "en" else self.source
        self.tatoeba = data / f"tatoeba-en-{self.language}"

    def train(self) -> Bundle:
        if (folder := self.runs / self.name).exists():
            return Bundle.open(folder)
        tatoeba, europarl = self._read("train"), self._europarl()
        random.Random(0).shuffle(tatoeba)
        model = Model.of(self._earlier())
        model = model.with_formality_tags() if self.source == "en" else model.turned_round()
        if self.name == "de-en":
            model = model.with_layers_of(Model.of(Bundle.open(self.runs / "fr-en")), *zip(*europarl, strict=True))
        for shares in RUNS[self.name]:
            model = self.run(model, shares, tatoeba, europarl)
            tatoeba, europarl = tatoeba[::-1], europarl[sum(formal for _, formal in shares) :]
        model = self.polished(model)
        folder.mkdir()
        replace(model.bundle, folder=folder).save()
        save_weights(model.weights, folder / WEIGHTS)
        return Bundle.open(folder)

    def polished(self, model: Model) -> Model:
        """After a short run at a low rate, for the set phrases and, from English, the register of long sentences."""
        (everyday, formal), tatoeba, europarl = POLISH, self._read("train"), self._europarl()
        random.Random(1).shuffle(tatoeba)
        long = long_addresses(tatoeba, europarl, self.language, JOINED) if self.source == "en" else []
        shares = [(len(long) + everyday, formal)]
        return self.run(model, shares, long + tatoeba, europarl, learning_rate=FROM_ENGLISH["learning_rate"])

    def run(self, model: Model, shares: list[tuple[int, int]], tatoeba: Pairs, europarl: Pairs, **own: Any) -> Model:
        tests = {english for part in ("valid", "test") for english, _ in self._read(part)}
        phrases, parts = self._phrases(tatoeba + europarl), []
        for everyday, formal in reversed(shares):  # The most useful of Europarl come last.
            parts.insert(0, self.in_direction([*tatoeba[:everyday], *europarl[:formal], *phrases], tests))
            tatoeba, europarl, phrases = tatoeba[everyday:], europarl[formal:], []
        rehearsed = self.in_direction(self._set_phrases(), tests)
        news = list(dragoman.read_corpus(self.data / "news/valid", self.source, self.target))
        settings = FROM_ENGLISH if self.source == "en" else INTO_ENGLISH
        return learn(model, parts, rehearsed, news[::10], **settings | own)

    def in_direction(self, pairs: Pairs, left_out: set[str]) -> list[Pair]:
        return [Pair(*(pair if self.source == "en" else pair[::-1])) for pair in pairs if pair[0] not in left_out]

    def pack(self, trained: Bundle) -> None:
        shutil.rmtree(folder := STARTER_FOLDER / self.name, ignore_errors=True)
        folder.mkdir(parents=True)
        corpus = self._read("train") + self._europarl()
        phrases = self.in_direction(self._phrases(corpus) + self._set_phrases(), set())
        orthographies = trained.source_orthography, trained.target_orthography
        source, target = (
            merge_orthography(replace(old, words=old.words[:KNOWN_WORDS]), replace(old, words=words_of(texts, old)))
            for old, texts in zip(orthographies, zip(*phrases, strict=True), strict=True)
        )
        manifest = trained.manifest.model_copy(update={"credit": CREDIT})
        packed = replace(
            trained, folder=folder, manifest=manifest, source_orthography=source, target_orthography=target
        )
        packed.save()
        shutil.copy(trained.folder / WEIGHTS, folder)
        texts = [*TAUGHT_SLOTS, *(pair.target for pair in self.in_direction(corpus, set()) + phrases)]
        written = {token for row in packed.vocabulary.target.encode(texts) for token in row}
        ct2.write_model(packed, shortlists={packed.prompt: sorted(written)})
        write_weights(quantised(read_weights(trained.folder / WEIGHTS)), folder / WEIGHTS)
        for path in (folder / ORTHOGRAPHY, *(folder / CT2).glob("*.json")):  # Their white space takes 0.1 MB.
            path.write_bytes(
                json.dumps(json.loads(path.read_bytes()), ensure_ascii=False, separators=(",", ":")).encode()
            )

    def write_card(self) -> None:
        folder = STARTER_FOLDER / self.name
        bundle, translator = Bundle.open(folder), dragoman.load(folder, threads=self.threads)
        columns = "1,2" if self.source == "en" else "2,1"
        tatoeba = dragoman.evaluate(translator, self.tatoeba / "test.tsv.gz", columns=columns)
        news = dragoman.evaluate(translator, self.data / "news" / f"test-en-{self.language}")
        card = (Path(__file__).parent / "starter-card.md").read_text(encoding="utf-8")
        card = card.format(
            name=self.name,
            source=name_of(self.source),
            target=name_of(self.target),
            manifest=bundle.manifest,
            settings=bundle.settings,
            data=DATA[self.language],
            weights=sum(weight.size for weight in read_weights(folder / WEIGHTS).values()) / 1e6,
            samples="\n".join(f"| {probe} | {translator.translate(probe)} |" for probe in PROBES[self.source]),
            tatoeba=tatoeba,
            news=news,
        )
        (folder / "README.md").write_text(card, encoding="utf-8")

    def _earlier(self) -> Bundle:
        if not (folder := self.runs / f"earlier-{self.language}").exists():
            tree = f"{EARLIER}:src/dragoman/starters/en-{self.language}"
            archive = subprocess.run(["git", "archive", tree], stdout=subprocess.PIPE, check=True).stdout
            with tarfile.open(fileobj=io.BytesIO(archive)) as files:
                files.extractall(folder, filter="data")
        return Bundle.open(folder)

    def _europarl(self) -> Pairs:
        """The most useful first."""
        chosen = kept(self.runs / "europarl.tsv", lambda: chosen_europarl(self.table, CHOSEN))
        if self.language == "fr":
            return chosen
        english = [sentence for sentence, _ in chosen[: sum(count for run in RUNS["de-en"] for _, count in run)]]
        best = translated_by(f"hf:{TEACHER}", english[:BY_TEACHER], "de", self.runs / "german", self.threads)
        earlier = str(self._earlier().folder)
        return best + translated_by(earlier, english[BY_TEACHER:], "de", self.runs / "more-german", self.threads)

    def _phrases(self, corpus: Pairs) -> Pairs:
        dated = kept(self.runs / "dated.tsv", lambda: with_dates(read_europarl(self.table)))
        is_french = self.language == "fr"
        english = [*common_words(), *messages(), *(source for source, _ in dated if not is_french)]
        pairs = translated_by(
            f"hf:{TEACHER}", english, self.language, self.runs / f"phrases-{self.language}", self.threads
        )
        known = set_phrases(self.language, True)
        found = dict(without_doubtful_words(pairs, corpus) + dated * is_french)
        taken = {text.lower() for pair in known for text in pair}
        return self._in_each_form([pair for pair in found.items() if taken.isdisjoint(map(str.lower, pair))])

    def _in_each_form(self, pairs: Pairs) -> Pairs:
        earlier = self._earlier()
        return list(in_each_form(pairs, earlier.source_orthography, earlier.target_orthography))

    def _set_phrases(self) -> Pairs:
        return self._in_each_form(set_phrases(self.language, self.source == "en"))

    def _read(self, part: str) -> Pairs:
        return list(dragoman.read_corpus(self.tatoeba / f"{part}.tsv.gz", "en", self.language))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("europarl", type=Path)
    parser.add_argument("names", nargs="*", default=STARTERS, help="de-en needs the run of fr-en")
    parser.add_argument("--runs", type=Path, default=Path("runs/starters"))
    parser.add_argument("--threads", type=int, default=1)
    args = parser.parse_args()
    args.runs.mkdir(parents=True, exist_ok=True)
    torch.set_num_threads(args.threads)
    for name in args.names:
        starter = Starter(name, args.data, args.europarl, args.runs, args.threads)
        starter.pack(starter.train())
        starter.write_card()
