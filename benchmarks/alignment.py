"""How well `dragoman align` pairs sentences, and how its time grows.

Strict F1 is counted as Bleualign and Vecalign count it: a bead is right only if it has exactly the right sentences. A
sentence that is left out counts for precision, but not for recall.
"""

import gzip
import json
import random
import resource
import tempfile
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from common import arguments, output

Bead = tuple[tuple[int, ...], tuple[int, ...]]


class Article(NamedTuple):
    source: list[str]
    target: list[str]
    beads: list[Bead]


def lines_of(path: Path, encoding: str = "utf-8") -> list[str]:
    data = gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
    return data.decode(encoding).split("\n")[:-1]


def text_and_berg(folder: Path) -> list[Article]:
    return [
        Article(
            lines_of(gold.with_suffix(".de")),
            lines_of(gold.with_suffix(".fr")),
            [tuple(tuple(json.loads(side)) for side in line.split(":")[:2]) for line in lines_of(gold)],
        )
        for gold in sorted(folder.glob("*.defr"))
    ]


def disarranged(pairs: Sequence[tuple[str, str]], rate: float, preface: int = 0, missing: range = range(0)) -> Article:
    """With sentences joined on either side at that rate, and left out at a third of it."""
    chance, article, place = random.Random(0), Article([], [], []), 0
    while place < len(pairs):
        lot, side = chance.random() / rate, chance.randrange(2)
        taken = pairs[place : place + 1 + (lot < 1)]
        sides = [[source for source, _ in taken], [target for _, target in taken]]
        sides[side] = [] if 1 <= lot < 4 / 3 else [" ".join(sides[side])]
        sides = [[] if place < preface else sides[0], [] if place in missing else sides[1]]
        numbers = [tuple(range(len(own), len(own) + len(new))) for own, new in zip(article, sides, strict=False)]
        article.beads.append((numbers[0], numbers[1]))
        article.source.extend(sides[0])
        article.target.extend(sides[1])
        place += len(taken)
    return article


def aligned(article: Article, flags: Sequence[object]) -> set[Bead]:
    with tempfile.TemporaryDirectory() as folder:
        paths = Path(folder, "source.txt"), Path(folder, "target.txt")
        for path, side in zip(paths, article, strict=False):
            path.write_text("\n".join(side), encoding="utf-8")
        records = map(json.loads, output("align", *paths, "--lines", "--json", *flags).split("\n")[:-1])
    return {(tuple(record["source_lines"]), tuple(record["target_lines"])) for record in records}


def report(name: str, articles: Iterable[Article], source: str, target: str, model: str | None = None) -> None:
    began = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    right = found = recalled = wanted = 0
    for article in articles:
        beads = aligned(article, ["--from", source, "--to", target, *(["-m", model] if model else [])])
        pairs = set(filter(all, article.beads))
        right, found = right + len(beads.intersection(article.beads)), found + len(beads)
        recalled, wanted = recalled + len(beads & pairs), wanted + len(pairs)
    precision, recall = right / max(found, 1), recalled / wanted
    seconds = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - began
    f1 = 2 * precision * recall / (precision + recall or 1)
    print(f"{name}: F1 {f1:.3f}, precision {precision:.3f}, recall {recall:.3f}; {seconds:.1f} s of CPU", flush=True)


def main() -> None:
    parser = arguments(__doc__, budget=False)
    parser.add_argument("parts", nargs="+", choices=["articles", "hard", "scale"])
    parser.add_argument("--articles", type=Path, help="a folder of NAME.de, NAME.fr and NAME.defr")
    parser.add_argument("--model", help="between German and French, for the articles")
    given = parser.parse_args()

    def pairs_of(source: str, target: str) -> list[tuple[str, str]]:
        return list(zip(lines_of(given.data / source), lines_of(given.data / target), strict=True))

    if "articles" in given.parts:
        report("Text+Berg", text_and_berg(given.articles or given.data / "alignment"), "de", "fr", given.model)
    if "hard" in given.parts:
        japanese = [(en, ja.replace(" ", "")) for en, ja in pairs_of("en-ja/train.en.gz", "en-ja/train.ja.gz")[-2000:]]
        report("Japanese, a preface and a gap", [disarranged(japanese, 0.1, 100, range(900, 1200))], "en", "ja")
        captions = pairs_of("multi30k/test_2016_flickr.en.gz", "multi30k/test_2016_flickr.fr.gz")
        pages = [disarranged(captions[start : start + 40], 0.3) for start in range(0, 200, 40)]
        for model in None, "en-fr":
            report(f"Five pages of captions, {model or 'no model'}", pages, "en", "fr", model)
    if "scale" in given.parts:
        debates = [
            pair
            for path in sorted(given.data.glob("hansards/train/*.e.gz"))[:40]
            for pair in zip(*(lines_of(Path(str(path)[:-4] + end), "latin-1") for end in ("e.gz", "f.gz")), strict=True)
        ]
        for size in 2_500, 5_000, 20_000:
            book = disarranged(debates[:size], 0.1, size // 50, range(size // 2, size // 2 + size // 20))
            report(f"{size:,} sentences", [book], "en", "fr")


if __name__ == "__main__":
    main()
