"""The published models on offer, which `catalogue.tsv` lists, and the ways through them for a pair of languages."""

import csv
import re
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from itertools import product
from pathlib import Path
from typing import NamedTuple, Self

from dragoman.api.importing import is_installed
from dragoman.directions import DirectionSet, by_code, choose_direction, each_direction
from dragoman.engines import has_fxtranslate
from dragoman.errors import DragomanError
from dragoman.languages import ANY, closest, code_of, is_known, parse, script_of

TABLE = Path(__file__).with_suffix(".tsv")  # `scripts/make-catalogue.py` writes it.
LANGUAGE_MODELS = TABLE.with_name("language_models.tsv")
STARTERS = ("en-fr", "en-de", "fr-en", "de-en")
STARTER_FOLDER = Path(__file__).parents[1] / "starters"

PIVOT = "en"
LARGE = 500  # MB. A larger model is also several times slower, so it is used only when no smaller one can be had.


class Offer(NamedTuple):
    """A model in one direction, or in many."""

    name: str  # as -m takes it
    kind: str  # how it is published: firefox, ct2, transformers, gguf or starter
    sources: list[str]
    targets: list[str]
    megabytes: int
    licence: str
    comet: float | None = None
    bleu: float | None = None
    test_set: str = ""

    @classmethod
    def of(cls, row: Mapping[str, str]) -> Self:
        sides = row["sources"].split(), row["targets"].split()
        comet, bleu = (float(row[column]) if row[column] else None for column in ("comet", "bleu"))
        return cls(
            row["model"], row["kind"], *sides, int(row["megabytes"]), row["licence"], comet, bleu, row["test_set"]
        )

    @property
    def is_starter(self) -> bool:
        return self.kind == "starter"

    @property
    def is_installed(self) -> bool:
        return self.is_starter or is_installed(self.name)

    @property
    def is_non_commercial(self) -> bool:
        return "nc" in self.licence.split("-")

    @property
    def may_be_chosen(self) -> bool:
        """Whether it may translate for a user who has named no model."""
        return not self.is_non_commercial and (self.kind != "firefox" or has_fxtranslate())

    @property
    def is_multilingual(self) -> bool:
        """Whether it translates between any two of many languages. Only such a model has them all listed."""
        return len(self.sources) > 1 and len(self.targets) > 1

    def fits(self, source: str | None, target: str | None) -> bool:
        may_fit = _lists(tuple(self.sources), source) and _lists(tuple(self.targets), target)
        return may_fit and any(each_direction([_directions([self])], source, target))


class Leg(NamedTuple):
    offer: Offer
    source: str
    target: str  # as the offer lists it, which settles the script and the region


Legs = tuple[Leg, ...]
"""A way from one language to another: one model, or two with English between them."""


@cache
def offers() -> list[Offer]:
    """For any one direction, the best comes first."""
    return list(map(Offer.of, read_rows(TABLE)))


@cache
def language_models() -> list[Offer]:
    """The best first. They are large and slow, so none is on a route."""
    return list(map(Offer.of, read_rows(LANGUAGE_MODELS)))


def read_rows(table: Path) -> Iterator[dict[str, str]]:
    lines = table.read_text(encoding="utf-8").splitlines()
    return csv.DictReader((line for line in lines if not line.startswith("#")), delimiter="\t")


def full_name(name: str) -> str:
    """With the hf: or the owner that a user may have left out."""
    listed = (
        offer.name for offer in [*offers(), *language_models()] if name in (offer.name, offer.name.rpartition("/")[2])
    )
    is_whole = bool(re.match(r"\w+:", name)) or Path(name).expanduser().exists()
    return next(listed, name if is_whole else f"hf:{name}")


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


def routes(source: str, target: str) -> list[Legs]:
    """In the order to try them: as `routes_by_merit`, but among models of a size, those that are installed first."""
    return sorted(
        routes_by_merit(source, target),
        key=lambda legs: (*_last_resort(legs), not all(leg.offer.is_installed for leg in legs)),
    )


def routes_by_merit(source: str, target: str) -> list[Legs]:
    """One model before two, then the large ones, then the starters. Within each of those, by the table's order."""
    # Two models of one pair each do better than one of a hundred languages, which never needs a second.
    direct, by_pivot = _legs(source, target), []
    if not any(closest([PIVOT], code) for code in (source, target)):
        pairs = product(_legs(source, PIVOT), _legs(PIVOT, target))
        by_pivot = [pair for pair in pairs if not any(leg.offer.is_multilingual for leg in pair)]
    found: list[Legs] = [(leg,) for leg in direct if not leg.offer.is_multilingual]
    found += [*by_pivot, *((leg,) for leg in direct if leg.offer.is_multilingual)]
    return sorted(found, key=_last_resort)


def direct_routes(source: str, target: str, to_train: bool = False) -> list[Legs]:
    """Those of `routes` that have one model. `to_train` leaves out the models that have no weights for that."""
    return [
        legs for legs in routes(source, target) if len(legs) == 1 and not (to_train and legs[0].offer.kind == "ct2")
    ]


def better_route(legs: Legs) -> Legs | None:
    """The first by merit, unless that is the given one or is known to score no higher."""

    def comet(route: Legs) -> float:
        return min(leg.offer.comet or 0 for leg in route)

    best = routes_by_merit(legs[0].source, legs[-1].target)[0]
    is_same = [leg.offer.name for leg in best] == [leg.offer.name for leg in legs]
    return None if is_same or (comet(legs) and comet(legs) >= comet(best)) else best


def _last_resort(legs: Legs) -> tuple[bool, bool]:
    return any(leg.offer.is_starter for leg in legs), any(leg.offer.megabytes > LARGE for leg in legs)


def _legs(source: str, target: str) -> list[Leg]:
    """One for each model that may be chosen, by the rules that will choose its direction once it is downloaded.

    It must write the target's script. One that lists the source in another script comes last, since it may read both.
    """
    fitting: dict[str, list[Offer]] = {}
    for offer in offers():
        if offer.fits(source, target) and offer.may_be_chosen:
            fitting.setdefault(offer.name, []).append(offer)
    legs = []
    for name, rows in fitting.items():
        listed = choose_direction([_directions(rows)], source, target, name).target_tag
        if script_of(listed) in (script_of(target), ""):
            legs.append(Leg(next(offer for offer in rows if listed in offer.targets), source, listed))
    return sorted(legs, key=lambda leg: script_of(source) not in map(script_of, leg.offer.sources))


@cache
def _lists(codes: tuple[str, ...], wanted: str | None) -> bool:
    """Whether one of the codes may mean the wanted language. Many rows share their codes, so this is quick."""
    return any(each_direction([DirectionSet(sources=by_code(codes), targets={ANY: ""})], wanted))


def _directions(rows: Sequence[Offer]) -> DirectionSet:
    """Those of one model's rows, as if it were imported. A direction's tag is its target as the rows list it."""
    sources = by_code(code for offer in rows for code in offer.sources)
    targets = by_code(code for offer in rows for code in offer.targets)
    return DirectionSet(sources=sources, targets=targets, target_tag="{target}")
