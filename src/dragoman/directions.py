"""A model is weights and a vocabulary. A direction is a way of asking it, and one model may offer many."""

from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple, Self

from pydantic import BaseModel, ConfigDict, Field

from dragoman.errors import DragomanError
from dragoman.languages import ANY, closest, name_of

MOST_LISTED = 60  # codes in one message


class Direction(NamedTuple):
    source: str
    target: str
    source_prefix: str = ""  # stands before each source, as T5's "translate English to German:" does
    target_tag: str = ""  # opens each target, as M2M-100's __de__ does


class DirectionSet(BaseModel):
    """From each of its sources to each of its targets, so that 200 languages need no list of 40,000 pairs.

    Each language's code maps to the model's word for it, which takes the place of {source} or {target}.
    """

    model_config = ConfigDict(frozen=True, extra="forbid")

    sources: dict[str, str] = Field(min_length=1)
    targets: dict[str, str] = Field(min_length=1)
    source_prefix: str = ""
    target_tag: str = ""
    length_ratio: float | None = None  # where it is not the manifest's

    @classmethod
    def of(cls, direction: Direction) -> Self:
        source, target, prefix, tag = direction
        return cls(sources={source: ""}, targets={target: ""}, source_prefix=prefix, target_tag=tag)

    def between(self, source: str, target: str) -> Direction:
        """A language that it does not list goes by its English name."""
        words = {
            "{source}": self.sources[source] if source in self.sources else name_of(source),
            "{target}": self.targets[target] if target in self.targets else name_of(target),
        }
        prefix, tag = self.source_prefix, self.target_tag
        for field, word in words.items():
            prefix, tag = prefix.replace(field, word), tag.replace(field, word)
        return Direction(source, target, prefix, tag)


def each_direction(
    offered: Sequence[DirectionSet], source: str | None = None, target: str | None = None
) -> Iterator[Direction]:
    """All of them, or those that a given source or target may mean."""
    sources = _meant({code for group in offered for code in group.sources}, source)
    targets = _meant({code for group in offered for code in group.targets}, target)
    for group in offered:
        is_one = len(group.sources) == len(group.targets) == 1  # It may turn a language into itself, as a corrector.
        for start in (sources[code] for code in group.sources if code in sources):
            for end in (targets[code] for code in group.targets if code in targets):
                if start != end or is_one:
                    yield group.between(start, end)


def choose_direction(offered: Sequence[DirectionSet], source: str | None, target: str | None, name: str) -> Direction:
    """The one direction that the codes mean. `name` is the model's."""
    found = list(each_direction(offered, source, target))
    if not found:
        asked = " ".join(f"{word} {code}" for word, code in (("from", source), ("to", target)) if code)
        raise DragomanError(f"{name} does not translate {asked}; it offers {describe_directions(offered)}")
    for flag, code, choices in (
        ("--from", source, {direction.source for direction in found}),
        ("--to", target, {direction.target for direction in found}),
    ):
        if len(choices) > 1:
            cause = f"has several kinds of {code}" if code else "offers several directions"
            raise DragomanError(f"{name} {cause}; give {flag} one of {_listed(choices)}")
    if "{target}" in offered[0].source_prefix and ANY in found[0][:2] and ANY in offered[0].targets:
        raise DragomanError(f"{name} does not name its languages; give --from and --to")
    return found[0]


def describe_directions(offered: Sequence[DirectionSet]) -> str:
    targets: dict[str, list[str]] = {}
    for group in offered:
        targets.setdefault(_listed(group.sources), []).extend(group.targets)
    return "; ".join(f"{sources} to {_listed(own)}" for sources, own in targets.items())


def _meant(codes: Collection[str], wanted: str | None) -> dict[str, str]:
    """The model's codes that fit, each with the code that the direction will go by."""
    if wanted is None:
        return {code: code for code in codes}
    return {code: code for code in closest(codes, wanted)} or ({ANY: wanted} if ANY in codes else {})


def _listed(codes: Collection[str]) -> str:
    more = f" and {len(codes) - MOST_LISTED} more" if len(codes) > MOST_LISTED else ""
    return " ".join(sorted(codes)[:MOST_LISTED]) + more
