"""Rebuilds src/dragoman/api/catalogue.tsv from its sources. Each may be given as an address or as a file."""

import argparse
import io
import json
import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from dragoman.api import catalogue, registry
from dragoman.api.catalogue import STARTER_FOLDER, STARTERS, Offer
from dragoman.files.fetching import fetch
from dragoman.interop.firefox.reading import codes_for
from dragoman.languages import parse

GITHUB = "https://raw.githubusercontent.com"
SOURCES = {
    "registry": registry.ADDRESS,
    # Mozilla's scores of other models, among them OPUS-MT's
    "evaluation": f"{GITHUB}/mozilla/firefox-translations-models/e7957fc407441a5e3e35bbcbf9d60d9b35764618"
    "/evaluation/comet-results.json",
    # quickmt's scores of its own
    "quickmt": f"{GITHUB}/quickmt/quickmt/f6ad659ab1d8593d178ae9cbee2d30a726ed3b52"
    "/docs/blogs/libretranslate-vs-quickmt.json",
}
HUB_MODELS = Path(__file__).with_name("catalogue-hub.tsv")
QUICKMT_MEGABYTES = 400  # 200 million weights of 16 bits
TIE = 1.0  # COMET; the publishers' scores of one and the same model differ by up to half of that
HEADER = """\
# Written by scripts/make-catalogue.py, from Mozilla's registry of {date}. For any one direction, the first row is best.
# kind: how the model is published. sources, targets: BCP-47 codes; a target with no script is written in its usual one.
# comet: COMET-22 on the devtest part of FLORES, as Mozilla or quickmt measured it. The rows are ranked by that.
# bleu, test_set: another published score, for a model without one. Scores on different test sets cannot be compared.
"""


def firefox_offers(listed: dict[str, Any]) -> Iterator[Offer]:
    for pair in sorted(listed["models"]):
        # Mozilla lists its Norwegian models twice, as `no` and as `nb`.
        if (entry := registry.released(listed, pair)) and "no" not in pair.split("-"):
            sides = list(codes_for(entry.source)), list(codes_for(entry.target))
            megabytes = round(entry.files.model.size / 1e6)
            yield Offer(f"firefox:{pair}", "firefox", *sides, megabytes, registry.LICENCE, entry.comet)


def quickmt_offers(table: dict[str, dict[str, Any]]) -> Iterator[Offer]:
    for row in (row for row, system in table["system"].items() if system == "quickmt"):
        source, target, comet = (table[column][row] for column in ("src_lang", "tgt_lang", "comet22"))
        name = f"hf:quickmt/quickmt-{source}-{target}"
        yield Offer(name, "ct2", [source], [target], QUICKMT_MEGABYTES, "cc-by-4.0", round(comet, 1))


def hub_offers(evaluation: dict[str, Any]) -> Iterator[Offer]:
    """Mozilla has scored those of OPUS-MT's models that are named for their pair."""
    for row in catalogue.read_rows(HUB_MODELS):
        offer = Offer.of(row | {"model": f"hf:{row['model']}", "kind": "transformers", "comet": ""})
        scores = evaluation.get(row["model"].removeprefix("Helsinki-NLP/opus-mt-"), {})
        comet = scores.get("flores-test", {}).get("opusmt") if offer.targets != ["zh-Hant"] else None
        yield offer._replace(comet=round(100 * comet, 1), bleu=None, test_set="") if comet else offer


def starter_offers() -> Iterator[Offer]:
    for name in STARTERS:
        card, (source, target) = (STARTER_FOLDER / name / "README.md").read_text(encoding="utf-8"), name.split("-")
        bleu = float(re.findall(r"Tatoeba's test part \| BLEU ([\d.]+)", card)[0])
        size = sum(path.stat().st_size for path in (STARTER_FOLDER / name).rglob("*") if path.is_file())
        yield Offer(name, "starter", [source], [target], round(size / 1e6), "mit", None, bleu, "Tatoeba")


def ranked(offers: list[Offer]) -> list[Offer]:
    """Those of one direction: by COMET and, among those within `TIE` of the best, the smallest first.

    One without a COMET score keeps its place before the next of `HUB_MODELS`, which it is known to beat, or comes last.
    """
    scored, order = [offer for offer in offers if offer.comet], list[Offer]()
    while scored:
        best = max(offer.comet for offer in scored)
        tied = [offer for offer in scored if round(best - offer.comet, 1) <= TIE]
        order.append(min(tied, key=lambda offer: (offer.megabytes, -offer.comet)))
        scored.remove(order[-1])
    for at, offer in enumerate(offers):
        if not offer.comet:
            beaten = [order.index(other) for other in offers[at:] if other.comet and other.kind == offer.kind]
            order.insert(min(beaten, default=len(order)), offer)
    return order


def table(offers: list[Offer]) -> list[Offer]:
    """Each direction's rows together. Those of a variety, such as `pt-BR`, go with their language's."""
    directions: dict[tuple[str, str], list[Offer]] = defaultdict(list)
    for offer in offers:
        directions[" ".join(offer.sources), " ".join(parse(code).language for code in offer.targets)].append(offer)
    return [offer for rows in directions.values() for offer in ranked(rows)]


def read_json(place: str) -> Any:
    if Path(place).is_file():
        return json.loads(Path(place).read_bytes())
    fetch(place, answer := io.BytesIO())
    return json.loads(answer.getvalue())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name, address in SOURCES.items():
        parser.add_argument(f"--{name}", default=address, help=f"by default {address}")
    parser.add_argument("-o", "--output", type=Path, default=catalogue.TABLE)
    args = parser.parse_args()
    listed = read_json(args.registry)
    offers = [
        *firefox_offers(listed),
        *quickmt_offers(read_json(args.quickmt)),
        *hub_offers(read_json(args.evaluation)),
    ]
    lines = ["\t".join(["model", *Offer._fields[1:]])]
    for offer in table([*offers, *starter_offers()]):
        lines.append("\t".join(" ".join(cell) if isinstance(cell, list) else str(cell or "") for cell in offer))
    text = HEADER.format(date=listed["generated"][:10]) + "\n".join(lines) + "\n"
    args.output.write_text(text, encoding="utf-8", newline="\n")


if __name__ == "__main__":
    main()
