"""Do tags go round the right words, and does a glossary help?

tags: of the references' tagged phrases that the model wrote too, the share that the same tag encloses.
terms: the share of the terms whose words' stems are in the translation, and chrF, with the glossary and without.
"""

import json
import re
from pathlib import Path

from common import arguments
from sacrebleu import corpus_chrf

import dragoman
from dragoman.api.loading import pipeline_of
from dragoman.text.glossary import Glossary
from dragoman.translator import Query


def tags(translator: dragoman.Translator, path: Path) -> None:
    rows = [line.split("\t") for line in path.read_text(encoding="utf-8").splitlines()]
    placed = []
    for output, (_, reference) in zip(translator.translate([row[0] for row in rows]), rows, strict=True):
        for key, words in re.findall(r'<g id="(\d+)">(.*?)</g>', reference):
            if re.search(rf"(?<!\w){re.escape(words)}(?!\w)", re.sub("<.*?>", "", output)):
                inside = re.search(rf'<g id="{key}">(.*?)</g>', output)
                placed.append(bool(inside and words in inside[1]))
    print(f"{sum(placed) / len(placed):.1%} of {len(placed)} tags enclose the reference's words")


def terms(translator: dragoman.Translator, path: Path) -> None:
    rows = [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]
    for name in "without", "with":
        queries = [Query(row["en"], Glossary(row["terms"].items() if name == "with" else ())) for row in rows]
        outputs = pipeline_of(translator).answer(queries)
        found = [
            all(word[: max(4, len(word) - 2)] in output.lower() for word in term.lower().split())
            for row, output in zip(rows, outputs, strict=True)
            for term in row["terms"].values()
        ]
        chrf = corpus_chrf(list(map(str, outputs)), [[row["de"] for row in rows]]).score
        warned = sum(bool(output.warnings) for output in outputs)
        print(f"{name}: {sum(found) / len(found):.1%} of terms, chrF {chrf:.1f}, {warned} of {len(rows)} warned")


if __name__ == "__main__":
    parser = arguments(__doc__, budget=False)
    parser.add_argument("what", choices=["tags", "terms"])
    parser.add_argument("--model", default="hf:google-t5/t5-small")
    parser.add_argument("--to", default="de")
    args = parser.parse_args()
    loaded = dragoman.load(args.model, source="en", target=args.to)
    if args.what == "tags":
        tags(loaded, args.data / "markup" / f"en-{args.to}.tsv")
    else:
        terms(loaded, args.data / "terms" / "en-de.jsonl")
