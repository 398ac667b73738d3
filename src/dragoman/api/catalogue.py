"""The published models on offer, which `catalogue.tsv` lists, and the ways through them for a pair of languages."""

import csv
from functools import cache
from itertools import product
from pathlib import Path
from typing import NamedTuple

from dragoman.api.importing import is_installed
from dragoman.errors import DragomanError
from dragoman.languages import closest, code_of, is_known

STARTERS = ("en-fr", "en-de")
STARTER_FOLDER = Path(__file__).parents[1] / "starters"

PIVOT = "en"
LARGE = 500  # MB. A larger model is also several times slower, so it is downloaded only when no smaller one will do.


class Offer(NamedTuple):
    name: str  # as -m takes it
    sources: list[str]
    targets: list[str]
    megabytes: int
    licence: str
    bleu: float | None = None
    test_set: str = ""

    @property
    def is_starter(self) -> bool:
        return self.name in STARTERS

    @property
    def is_installed(self) -> bool:
        return self.is_starter or is_installed(self.name.removeprefix("hf:"))

    @property
    def is_non_commercial(self) -> bool:
        return "nc" in self.licence.split("-")

    def fits(self, source: str | None, target: str | None) -> bool:
        sides = (self.sources, source), (self.targets, target)
        return all(code is None or closest(codes, code) for codes, code in sides)


class Leg(NamedTuple):
    offer: Offer
    source: str
    target: str


@cache
def offers() -> list[Offer]:
    """For any one direction, the best comes first."""
    lines = Path(__file__).with_suffix(".tsv").read_text(encoding="utf-8").splitlines()
    rows = csv.reader((line for line in lines if not line.startswith("#")), delimiter="\t")
    return [
        Offer(name, sources.split(), targets.split(), int(size), licence, float(bleu) if bleu else None, test_set)
        for model, sources, targets, size, licence, bleu, test_set in list(rows)[1:]
        for name in [model if model in STARTERS else f"hf:{model}"]
    ]


def full_name(name: str) -> str:
    """With the hf: or the owner that a user may have left out."""
    listed = (offer.name for offer in offers() if name in (offer.name, offer.name.rpartition("/")[2]))
    return next(listed, name if name.startswith("hf:") or Path(name).expanduser().exists() else f"hf:{name}")


def require_codes(source: str | None, target: str | None) -> None:
    for flag, code in (("--from", source), ("--to", target)):
        if code and len(code) > 3 and not is_known(code) and (meant := code_of(code)):
            raise DragomanError(f"{flag} takes a language's code; for {code}, give {meant}")


def routes(source: str, target: str) -> list[tuple[Leg, ...]]:
    """In the order to try them: what is installed, then the downloads, then the starters."""

    def legs(source: str, target: str) -> list[Leg]:
        fitting = {
            offer.name: offer for offer in offers() if not offer.is_non_commercial and offer.fits(source, target)
        }
        return [Leg(offer, source, target) for offer in fitting.values()]

    def is_multilingual(leg: Leg) -> bool:
        return len(leg.offer.sources) > 1

    # Two models of one pair each do better than one of a hundred languages, which never needs a second.
    direct, by_pivot = legs(source, target), []
    if not closest([source, target], PIVOT):
        by_pivot = [
            pair for pair in product(legs(source, PIVOT), legs(PIVOT, target)) if not any(map(is_multilingual, pair))
        ]
    by_merit: list[tuple[Leg, ...]] = [(leg,) for leg in direct if not is_multilingual(leg)]
    by_merit += [*by_pivot, *((leg,) for leg in direct if is_multilingual(leg))]

    def order(route: tuple[Leg, ...]) -> tuple[bool, ...]:
        missing = [leg.offer for leg in route if not leg.offer.is_installed]
        has_starter = any(leg.offer.is_starter for leg in route)
        return has_starter, bool(missing), any(offer.megabytes > LARGE for offer in missing)

    return sorted(by_merit, key=order)
