"""The languages that are served, and the models that lead from each to each other."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import permutations
from pathlib import PurePath

from dragoman.backends import Backend, Candidate, Request
from dragoman.content import Content, Issue, Range
from dragoman.errors import DragomanError
from dragoman.languages import (
    ARGOS_CODES,
    LanguageTag,
    closeness,
    closest,
    display_name,
    parse,
    script_of,
    stated_script,
)
from dragoman.translator import Pipeline
from dragoman.translator.pivot import PivotBackend


@dataclass(frozen=True)
class ServedPair:
    """Two languages, as the server spells their codes, and what translates between them."""

    source: str
    target: str
    pipeline: Pipeline
    steps: int = 1  # how many models that takes: two by way of a third language, and none from a language to itself


class _NoTranslation(Backend):
    """It finds nothing to translate, so every text stays as it is."""

    def cut(self, content: Content) -> tuple[list[Range], list[Issue]]:
        return [], []

    def translate(self, requests: Sequence[Request]) -> list[list[Candidate]]:
        return [[Candidate(request.content)] for request in requests]


class ServedLanguages:
    def __init__(self, models: Sequence[Pipeline]) -> None:
        """Of several models for one direction, the first translates unless a request names another."""
        self.models = models
        self.choices: dict[tuple[str, str], dict[str, ServedPair]] = {}  # each direction's models, by their labels
        # Models may spell one language differently, as `fr` and `FRA`. The first spelling stands for all.
        spellings: dict[LanguageTag, str] = {}
        direct: dict[tuple[str, str], ServedPair] = {}
        for model in models:
            source, target = (
                spellings.setdefault(parse(code), code) for code in (model.backend.source, model.backend.target)
            )
            own, name = self.choices.setdefault((source, target), {}), model.backend.name
            if any(rival.pipeline.backend.name == name for rival in own.values()):
                raise DragomanError(f"two models called {name} both translate {source} into {target}; serve only one")
            label = _label(name)
            own[f"{label} ({len(own) + 1})" if label in own else label] = pair = ServedPair(source, target, model)
            direct.setdefault((source, target), pair)

        self.codes, self.pairs = list(spellings.values()), dict(direct)
        for source, target in permutations(self.codes, 2):
            ways = (code for code in self.codes if (source, code) in direct and (code, target) in direct)
            if (source, target) not in direct and (middle := next(ways, None)):
                first, second = direct[source, middle].pipeline, direct[middle, target].pipeline
                self.pairs[source, target] = ServedPair(
                    source, target, Pipeline(PivotBackend(first, second), numbers=first.numbers), 2
                )
        self._targets: dict[str, list[str]] = {code: [] for code in self.codes}
        for source, target in self.pairs:
            self._targets[source].append(target)

    def targets(self, source: str) -> list[str]:
        return self._targets[source]

    def with_formality(self) -> list[str]:
        """The targets that have forms of address, or a language model to be told of a register."""
        backends = {pair.target: pair.pipeline.backend for pair in self.pairs.values()}
        return [code for code, it in backends.items() if it.reads_context or it.languages.target.address.examples]

    def meanings(self, asked: str) -> list[str]:
        """The served languages that a client may mean by a code, the closest first: `fr-CA` may mean `fr`."""
        wanted = asked if asked.lower() in map(str.lower, self.codes) else ARGOS_CODES.get(asked.lower(), asked)
        fits = {code: fit for code in self.codes if (fit := closeness(code, wanted))}
        if not (fits := fits or dict.fromkeys(closest(self.codes, wanted), 1)):
            raise DragomanError(f"{asked} is not supported")
        return sorted(fits, key=lambda code: -fits[code])

    def pair(self, source: str, target: str) -> ServedPair:
        sources, targets = self.meanings(source), self.meanings(target)
        if script := stated_script(ARGOS_CODES.get(target.lower(), target)):  # Another script would be no translation.
            targets = [code for code in targets if script_of(code) == script]
        if not targets:
            raise DragomanError(f"{target} is not supported")
        if sources[0] == targets[0]:
            return self.pairs.get((sources[0], targets[0])) or ServedPair(
                sources[0], targets[0], Pipeline(_NoTranslation("", sources[0], targets[0])), 0
            )
        for pair in ((start, end) for end in targets for start in sources):
            if pair in self.pairs:
                return self.pairs[pair]
        raise DragomanError(
            f"{display_name(targets[0])} ({targets[0]}) is not available as a target language "
            f"from {display_name(sources[0])} ({sources[0]})"
        )

    def by_model(self, pair: ServedPair, label: str) -> ServedPair:
        """The same direction, translated by the model with that label."""
        own = self.choices.get((pair.source, pair.target), {})
        if label not in own:
            others = f"; choose {' or '.join(own)}" if own else ""
            raise DragomanError(f"{label} is no model from {pair.source} into {pair.target} on this server{others}")
        return own[label]


def _label(name: str) -> str:
    """A model's name as clients see it, without the folders above it or the address of its server."""
    scheme, colon, _ = name.partition(":")
    is_path = not (colon and scheme.isalpha() and len(scheme) > 1)
    return (PurePath(name).name or name) if is_path else name.partition("@")[0]
