"""What a translation memory and corrections are worth, with t5-small unless -m names another model.

quality      software messages, with the training part as the memory
guard        200 matches that differ in one content word or a negation: how often the old word survives
unrelated    the same messages, and news, with a memory of everyday sentences
corrections  the messages in order, each corrected to its reference once it is translated
scale        a million pairs: indexing, opening again, and a lookup beside a translation
"""

import os
import random
import re
import resource
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple
from unittest.mock import patch

import sacrebleu
from common import arguments

import dragoman
from dragoman.corpus.store import Store
from dragoman.corpus.translation_unit import TranslationUnit
from dragoman.memory import Memory

Pairs = Sequence[tuple[str, str]]

# Model-written: a word, what shows its German translation, and a word to put in its place
SWAPS = """
open öffn close; read les|lies write; write schreib read; create erzeug|erstell remove; file datei folder;
table tabelle picture; column spalte row; function funktion number; index index list; user benutzer customer;
invalid ungültig duplicate; missing fehl wrong; server server client; directory verzeichnis connection;
database datenbank network; value wert name; maximum maxim minimum; dog hund horse; cat katze bird; house haus garden;
car auto|wagen train; book buch letter; money geld water; friend freund brother; father vater teacher;
mother mutter sister; today heute yesterday; tomorrow morgen tonight; French französisch Spanish; happy glücklich tired;
good gut bad; old alt new; door tür window; buy kauf find; love lieb hate; school schule church; always immer never
"""
NEGATION = r"(?i)\b(nicht|kein\w*|nichts|nie\w*|un(gültig|möglich|bekannt|zulässig)\w*)\b"
CASES = 200


class Case(NamedTuple):
    match: tuple[str, str]
    text: str
    kind: str
    sign: str  # of the old word; where "not" is added, of its absence


def read(name: str) -> Pairs:
    return list(dragoman.read_corpus(args.data / name, "en", "de"))


def load(memory: Any = None) -> dragoman.Translator:
    return dragoman.load(args.model, source="en", target="de", memory=memory, threads=1)


def bleu(translations: Sequence[str], pairs: Pairs) -> float:
    return sacrebleu.corpus_bleu(list(map(str, translations)), [[target for _, target in pairs]]).score


def timed(translator: dragoman.Translator, pairs: Pairs) -> tuple[list[dragoman.Translation], float]:
    began = time.process_time()
    return translator.translate([source for source, _ in pairs]), 1000 * (time.process_time() - began) / len(pairs)


def quality() -> None:
    pairs = read(f"software/{args.part}.tsv.gz")
    for name, memory in ("the model alone", None), ("with the memory", args.data / "software/train.tsv.gz"):
        translations, milliseconds = timed(load(memory), pairs)
        kinds = Counter(own.match.kind for text in translations for own in text.sentences if own.match)
        print(f"{name}: BLEU {bleu(translations, pairs):.1f}, {milliseconds:.0f} ms of CPU a message", dict(kinds))


def cases_of(source: str, target: str) -> Iterator[Case]:
    for old, sign, new in map(str.split, SWAPS.split(";")):
        text = re.sub(rf"\b{old}\b", new, source)
        counts = [len(re.findall(f"(?i){word}", side)) for word, side in ((old, source), (sign, target), (new, source))]
        if text != source and counts == [1, 1, 0]:
            yield Case((source, target), text, "word", f"(?i){sign}")
    negations = len(re.findall(NEGATION, target))
    if negations == 1 and (text := re.sub(r"\b(is|are|was|am|must|should|can) ?(not|n't)\b", r"\1", source)) != source:
        yield Case((source, target), text, "not removed", NEGATION)
    if not negations and (text := re.sub(r"\b(is|are|was|am|should)\b(?= )", r"\1 not", source, count=1)) != source:
        yield Case((source, target), text, "not added", f"(?i)^(?!.*{NEGATION.removeprefix('(?i)')})")


def guard() -> None:
    for corpus in "software", "tatoeba-en-de":
        found = [case for pair in read(f"{corpus}/{args.part}.tsv.gz") for case in cases_of(*pair) if " " in case.text]
        random.Random(0).shuffle(found)
        shares = {"word": CASES // 4, "not removed": CASES // 8, "not added": CASES // 8}
        cases = [case for kind, count in shares.items() for case in [own for own in found if own.kind == kind][:count]]
        matches = dict(case.match for case in cases)
        memories = {
            "no memory": None,
            "the matches": matches,
            "and more": [matches, args.data / corpus / "train.tsv.gz"],
        }
        for name, memory in memories.items():
            translations = load(memory).translate([case.text for case in cases])
            kept = [(case, text) for case, text in zip(cases, translations, strict=True) if re.search(case.sign, text)]
            repaired = sum(any(own.match and own.match.kind == "repaired" for own in t.sentences) for t in translations)
            print(f"{corpus}, {name}: the old word is in {len(kept)} of {len(cases)}; {repaired} were repaired")
            for case, text in kept if args.verbose else ():
                print(f"    {case.text} | {text} | {case.match[1]}")


def unrelated() -> None:
    news = "news/valid" if args.part == "valid" else "news/test-en-de"
    for name, pairs in ("software", read(f"software/{args.part}.tsv.gz")), ("news", read(news)[::15]):
        without, with_it = (timed(load(own), pairs) for own in (None, args.data / "tatoeba-en-de/train.tsv.gz"))
        scores, times = (bleu(own[0], pairs) for own in (without, with_it)), (without[1], with_it[1])
        print(
            f"{name}: BLEU {next(scores):.2f} alone, {next(scores):.2f} with it; {times[0]:.0f} and {times[1]:.0f} ms"
        )


def corrections() -> None:
    pairs, translations = read(f"software/{args.part}.tsv.gz"), []
    with tempfile.TemporaryDirectory() as folder:
        store = Store(Path(folder, "memory.jsonl"), ("en", "de"))
        translator = load(store.path)
        for source, reference in pairs:
            translations.append(translator.translate(source))
            store.add([TranslationUnit(source, reference)])
    print(f"BLEU {bleu(timed(load(), pairs)[0], pairs):.1f} with no learning, {bleu(translations, pairs):.1f} with it")


def joined(first: str, second: str) -> str:
    return first[: first.rfind(" ", 0, len(first) // 2) + 1] + second[second.find(" ", len(second) // 2) + 1 :]


def scale() -> None:
    """Each pair joins the first half of one real pair to the second half of another."""
    real, chance = [*dragoman.read_corpus(args.data / "hansards/train", "en", "fr")], random.Random(0)
    alone = dragoman.load(args.model, source="en", target="fr", threads=1)
    with tempfile.TemporaryDirectory() as folder, patch.dict(os.environ, DRAGOMAN_CACHE=f"{folder}/cache"):
        path, queries = Path(folder, "million.tsv"), []
        with path.open("w", encoding="utf-8") as file:
            for number in range(1_000_000):
                source, target = map(joined, chance.choice(real), chance.choice(real))
                file.write(f"{source}\t{target}\n")
                queries += [(f"{source} today", source)] * (number % 5000 == 0)
        opening = f"from dragoman.memory import Memory; Memory.read([{str(path)!r}], ('en', 'fr'))"
        for name in "indexing", "opening again":
            before = resource.getrusage(resource.RUSAGE_CHILDREN)
            subprocess.run([sys.executable, "-c", opening], check=True)
            after = resource.getrusage(resource.RUSAGE_CHILDREN)
            print(f"{name}: {sum(after[:2]) - sum(before[:2]):.1f} s of CPU")
        index = next(Path(folder, "cache").rglob("*.index")).stat().st_size
        text, peak = path.stat().st_size / 1e6, after.ru_maxrss / 1e3
        print(f"{text:.0f} MB of text, {index / 1e6:.0f} MB of index, {peak:.0f} MB of memory at most")
        memory, began = Memory.read([path], ("en", "fr")), time.process_time()
        found = sum(any(unit.source == source for unit in memory.nearest(text)) for text, source in queries)
        print(
            f"a lookup: {1000 * (time.process_time() - began) / len(queries):.2f} ms; found {found} of {len(queries)}"
        )
        print(f"a translation: {timed(alone, queries[:60])[1]:.1f} ms")


PARTS = {run.__name__: run for run in (quality, guard, unrelated, corrections, scale)}

if __name__ == "__main__":
    parser = arguments(__doc__, budget=False)
    parser.add_argument("runs", nargs="*", metavar="|".join(PARTS), help="all by default")
    parser.add_argument("--model", "-m", default="hf:google-t5/t5-small")
    parser.add_argument("--part", choices=["valid", "test"], default="test")
    parser.add_argument("--verbose", action="store_true", help="show where the old word survived")
    args = parser.parse_args()
    for chosen in args.runs or PARTS:
        PARTS[chosen]()
