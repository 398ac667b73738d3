"""The published models on offer, which `catalogue.tsv` lists, and the ways through them for a pair of languages."""

import csv
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import product
from pathlib import Path
from typing import NamedTuple

from dragoman.api.importing import is_installed
from dragoman.directions import DirectionSet, by_code, choose_direction, each_direction
from dragoman.errors import DragomanError
from dragoman.languages import ANY, closest, code_of, is_known, parse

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

    @property
    def is_multilingual(self) -> bool:
        """Whether it translates between any two of many languages. Only such a model has them all listed."""
        return len(self.sources) > 1 and len(self.targets) > 1

    def fits(self, source: str | None, target: str | None) -> bool:
        return any(each_direction([_directions([self])], source, target))


class Leg(NamedTuple):
    offer: Offer
    source: str
    target: str  # as the offer lists it, which settles the script and the region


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


def require_direction(name: str, source: str | None, target: str | None) -> None:
    """Refuses a named model before its download, where the catalogue shows that it lacks the language or the script."""
    rows = [offer for offer in offers() if offer.name == name and not offer.is_installed]
    if not (rows and target):
        return
    listed = _directions(rows)
    if rows[0].is_multilingual:
        choose_direction([listed], source, target, name)
    elif closest(listed.targets, parse(target).language):
        choose_direction([listed.model_copy(update={"sources": {ANY: ""}})], None, target, name)


def routes(source: str, target: str) -> list[tuple[Leg, ...]]:
    """In the order to try them: what is installed, then the downloads, then the starters."""
    # Two models of one pair each do better than one of a hundred languages, which never needs a second.
    direct, by_pivot = list(_legs(source, target)), []
    if not any(closest([PIVOT], code) for code in (source, target)):
        pairs = product(_legs(source, PIVOT), _legs(PIVOT, target))
        by_pivot = [pair for pair in pairs if not any(leg.offer.is_multilingual for leg in pair)]
    by_merit: list[tuple[Leg, ...]] = [(leg,) for leg in direct if not leg.offer.is_multilingual]
    by_merit += [*by_pivot, *((leg,) for leg in direct if leg.offer.is_multilingual)]

    def order(route: tuple[Leg, ...]) -> tuple[bool, ...]:
        missing = [leg.offer for leg in route if not leg.offer.is_installed]
        has_starter = any(leg.offer.is_starter for leg in route)
        return has_starter, bool(missing), any(offer.megabytes > LARGE for offer in missing)

    return sorted(by_merit, key=order)


def _legs(source: str, target: str) -> Iterator[Leg]:
    """One for each model that may be used unasked, chosen by the rules that will choose once it is downloaded."""
    fitting: dict[str, list[Offer]] = {}
    for offer in offers():
        if not offer.is_non_commercial and offer.fits(source, target):
            fitting.setdefault(offer.name, []).append(offer)
    for name, rows in fitting.items():
        listed = choose_direction([_directions(rows)], source, target, name).target_tag
        yield Leg(next(offer for offer in rows if listed in offer.targets), source, listed)


def _directions(rows: Sequence[Offer]) -> DirectionSet:
    """Those of one model's rows, as if it were imported. A direction's tag is its target as the rows list it."""
    sources = by_code(code for offer in rows for code in offer.sources)
    targets = by_code(code for offer in rows for code in offer.targets)
    return DirectionSet(sources=sources, targets=targets, target_tag="{target}")
