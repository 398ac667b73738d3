"""A model is weights and a vocabulary. A direction is a way of asking it, and one model may offer many."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple, Self

from pydantic import BaseModel, ConfigDict, Field

from dragoman.content.passages import Formality
from dragoman.errors import DragomanError
from dragoman.languages import ANY, closest, display_name, name_of, parse, primary, script_of, stated_script

MOST_LISTED = 60  # codes in one message
FORMALITY_TAGS: dict[Formality, str] = {"formal": "<formal>", "informal": "<informal>"}  # after the source prefix

# Tags that CLDR does not know, or that it takes for a neighbour with a tag of its own
_TAGS = {"pob": "pt-BR", "ns": "nso", "pbt": "ps", "quy": "qu", "fuv": "ff", "twi": "tw"}
_NO_ALIASES = {"hbs", "cnr", "prs", "twi", "tw", "ajp"}
_PRIVATE = "x-"  # opens a code that stands for no other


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
    usual_formality: Formality | None = None  # the commoner register of its corpus, if it has learnt their tags

    @classmethod
    def of(cls, direction: Direction, usual_formality: Formality | None = None) -> Self:
        source, target, prefix, tag = direction
        sources, targets = {source: ""}, {target: ""}
        return cls(
            sources=sources, targets=targets, source_prefix=prefix, target_tag=tag, usual_formality=usual_formality
        )

    def between(self, source: str, target: str) -> Direction:
        """A language that it does not list goes by its English name, with the script if a target names one."""
        words = {
            "{source}": self.sources[source] if source in self.sources else name_of(source),
            "{target}": self.targets[target] if target in self.targets else _with_script(target),
        }
        prefix, tag = self.source_prefix, self.target_tag
        for field, word in words.items():
            prefix, tag = prefix.replace(field, word), tag.replace(field, word)
        return Direction(source, target, prefix, tag)


def by_code(tags: Iterable[str]) -> dict[str, str]:
    """A model's own names for languages, such as `deu_Latn`, by the codes that users know, such as `de`.

    A code keeps its script where the model has several for the language, or an unusual one.
    """
    meanings = {tag: parse(_TAGS.get(primary(tag), tag)) for tag in tags}
    languages = [meaning.language for meaning in meanings.values()]
    codes: dict[str, str] = {}
    for tag, (language, script, region) in meanings.items():
        is_plain = languages.count(language) == 1 and script_of(language) in (script_of(tag), "")
        code = "-".join(filter(None, [language, "" if is_plain else script, region]))
        codes[_PRIVATE + tag.replace("_", "-") if code in codes or primary(tag) in _NO_ALIASES else code] = tag
    return codes


def each_direction(
    offered: Sequence[DirectionSet], source: str | None = None, target: str | None = None
) -> Iterator[Direction]:
    """All of them, or those that a given source or target may mean. A target is never in another script than it states.

    A source may be, since a model often reads several scripts under one code.
    """
    sources = _meant({code: word for group in offered for code, word in group.sources.items()}, source)
    words = {code: word for group in offered for code, word in group.targets.items()}
    if target and target not in words and (script := stated_script(target)):
        words = {code: word for code, word in words.items() if code == ANY or script_of(code) in (script, "")}
    targets = _meant(words, target)
    for group in offered:
        is_one = len(group.sources) == len(group.targets) == 1  # It may turn a language into itself, as a corrector.
        for start in (code for code in group.sources if code in sources):
            for end in (code for code in group.targets if code in targets):
                if sources[start] != targets[end] or is_one:
                    codes = sources[start] if start == ANY else start, targets[end] if end == ANY else end
                    yield group.between(*codes)._replace(source=sources[start], target=targets[end])


def choose_direction(offered: Sequence[DirectionSet], source: str | None, target: str | None, name: str) -> Direction:
    """The one direction that the codes mean. `name` is the model's. Of a target's scripts it takes the usual one."""
    found = list(each_direction(offered, source, target))
    if not found and target and (script := stated_script(target)):
        language = parse(target).language
        if any(each_direction(offered, source, language)):
            raise DragomanError(
                f"{name} does not write {display_name(f'{language}-{script}')}; "
                f"choose another model, or give --to {language} for the script that it does write"
            )
    if not found:
        asked = " ".join(f"{word} {code}" for word, code in (("from", source), ("to", target)) if code)
        raise DragomanError(f"{name} does not translate {asked}; it offers {describe_directions(offered)}")
    if target and len(found) > 1:
        found = [direction for direction in found if script_of(direction.target) == script_of(target)] or found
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
    return "; ".join(f"{sources} to {_listed(codes)}" for sources, codes in targets.items())


def _meant(words: Mapping[str, str], wanted: str | None) -> dict[str, str]:
    """The model's codes that fit, each with the code that the direction will go by. `words` has its word for each."""
    if wanted is None:
        return {code: code for code in words}
    if wanted in words:
        return {wanted: wanted}
    # Where `by_code` has renamed a tag, as `fuv_Latn` to `ff`, the tag's language still means it before any other.
    renamed = {
        word: code
        for code, word in words.items()
        if primary(wanted) in (primary(word), _TAGS.get(primary(word))) and parse(word).language != parse(code).language
    }
    found = [renamed[word] for word in closest(renamed, wanted)] or closest(words, wanted)
    meant = {code: wanted if code.startswith(_PRIVATE) and len(found) == 1 else code for code in found}
    return meant or ({ANY: wanted} if ANY in words else {})


def _with_script(code: str) -> str:
    """The English name of a language, and of its script if the code has one."""
    return display_name(code) if parse(code).script else name_of(code)


def _listed(codes: Collection[str]) -> str:
    more = f" and {len(codes) - MOST_LISTED} more" if len(codes) > MOST_LISTED else ""
    return " ".join(sorted(codes)[:MOST_LISTED]) + more
