"""How many planted faults `dragoman inspect` names among 3,000 pairs, and how many other rows it accuses.

Every row without a planted fault counts as sound, though real corpora have faults of their own. `--tuning` takes the
corpora and seeds that the checks were tuned on; the others are only for reporting.
"""

import json
import random
import re
import resource
import tempfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from unicodedata import normalize

from alignment import lines_of
from common import arguments, output

ROWS, EACH = 3_000, 15  # rows with each kind of fault
RUNS = 2, 2, 4, 7  # rows out of step
KINDS = "out of step", "swapped", "two answers", "wrong", "truncated", "copy", "spelling"

Rows = list[list[str]]


def corpora(data: Path, americas: Path | None, tuning: bool) -> Iterator[tuple[str, str, str, Rows]]:
    def aligned(stem: Path, source: str, target: str, end: str = "") -> Rows:
        sides = (lines_of(Path(f"{stem}.{code}{end}")) for code in (source, target))
        return [[" ".join(cell.split()) for cell in row] for row in zip(*sides, strict=True)]

    def table(path: Path) -> Rows:
        return [line.split("\t")[:2] for line in lines_of(path)]

    if tuning:
        yield "Tatoeba", "en", "de", random.Random(0).sample(table(data / "tatoeba-en-de/train.tsv.gz"), 2 * ROWS)
        yield "news", "en", "fr", aligned(data / "news/valid", "en", "fr", ".gz")
    else:
        yield "Tatoeba", "en", "fr", random.Random(0).sample(table(data / "tatoeba-en-fr/train.tsv.gz"), 2 * ROWS)
        yield "talks", "en", "de", aligned(data / "iwslt-en-de/train", "en", "de", ".gz")
        yield "software", "en", "de", table(data / "software/train.tsv.gz")
        japanese = aligned(data / "en-ja/train", "en", "ja", ".gz")
        yield "Tanaka", "en", "ja", [[english, other.replace(" ", "")] for english, other in japanese]
    for name, code in [("aymara", "aym"), ("bribri", "bzd")] if tuning else [("nahuatl", "nah")]:
        if americas:
            yield name, "es", code, aligned(americas / f"{name}-spanish/train", "es", code)


def misspelt(word: str, chance: random.Random) -> str:
    place = chance.randrange(1, len(word) - 1)
    forms = {
        normalize("NFC", re.sub("[\u0300-\u036f'’]", "", normalize("NFD", word))),
        word[: place + 1] + word[place:],
        word[:place] + word[place + 1 :],
        word.replace("k", "c") if "k" in word else word.replace("c", "k"),
    }
    return chance.choice(sorted(forms - {word}))


def plant(corpus: Rows, seed: int) -> tuple[Rows, dict[int, str]]:
    """A stretch of the corpus, and the kind of fault in each row that has one."""
    chance = random.Random(seed)
    corpus = [row for row in corpus if all(row) and row[0] != row[1]]
    start = chance.randrange(max(len(corpus) - ROWS, 1))
    rows, faults = [list(row) for row in corpus[start : start + ROWS]], {}
    counts = Counter(word for row in rows for word in row[1].split() if len(word) >= 5)
    for first, run in zip(chance.sample(range(0, len(rows) - EACH, EACH), len(RUNS)), RUNS, strict=True):
        targets = [row[1] for row in rows[first : first + run]]
        for place, target in enumerate([*targets[1:], targets[0]], first):
            rows[place][1], faults[place] = target, KINDS[0]
    for kind in KINDS[1:]:
        free = [place for place in chance.sample(range(len(rows)), len(rows)) if place not in faults]
        planted = 0
        for place in free:
            (source, target), stranger = rows[place], chance.choice(corpus)[1]
            words = target.split() if " " in target else list(target)
            common = [word for word in words if counts[word] >= 6 and word[1:-1].isalpha()]
            if (kind == "spelling" and not common) or (kind == "truncated" and len(words) < 4):
                continue
            cut = (" " * (" " in target)).join(words[: round(len(words) * chance.uniform(0.3, 0.6))])
            word = chance.choice(common) if kind == "spelling" else "word"
            rows[place] = {
                "swapped": [target, source],
                "two answers": [source, target + chance.choice([" / ", "; ", " ", " | "]) + stranger],
                "wrong": [source, stranger],
                "truncated": [source, cut],
                "copy": [source, source],
                "spelling": [source, target.replace(word, misspelt(word, chance), 1)],
            }[kind]
            faults[place], planted = kind, planted + 1
            if planted == EACH:
                break
    return rows, faults


def describe(named: set[int], faults: dict[int, str], rows: int) -> str:
    planted, found = Counter(faults.values()), Counter(faults[row] for row in named if row in faults)
    kinds = ", ".join(f"{kind} {found[kind]}/{planted[kind]}" for kind in KINDS)
    accused = len(named - faults.keys()) / (rows - len(faults))
    return f"{found.total() / planted.total():.0%} named, {accused:.1%} of the sound accused ({kinds})"


def main() -> None:
    parser = arguments(__doc__, budget=False)
    parser.add_argument("--americas", type=Path, help="the data folder of the AmericasNLP 2021 shared task")
    parser.add_argument("--tuning", action="store_true")
    parser.add_argument("--starters", action="store_true", help="give -m, and take only the corpora of the starters")
    given = parser.parse_args()
    for name, source, target, corpus in corpora(given.data, given.americas, given.tuning):
        if given.starters and target not in ("de", "fr"):
            continue
        for seed in (1, 2) if given.tuning else (11, 12):
            rows, faults = plant(corpus, seed)
            began = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
            with tempfile.TemporaryDirectory() as folder:
                path = Path(folder, "pairs.jsonl")
                path.write_text("".join(json.dumps({"source": row[0], "target": row[1]}) + "\n" for row in rows))
                flags = ["--from", source, "--to", target, *(["-m", f"{source}-{target}"] if given.starters else [])]
                named = {it["line"] - 1 for it in json.loads(output("inspect", path, *flags, "--json"))["suspects"]}
            seconds = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - began
            print(
                f"{name}, {source}-{target}, {seconds:.1f} s of CPU: {describe(named, faults, len(rows))}", flush=True
            )


if __name__ == "__main__":
    main()
