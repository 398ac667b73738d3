"""The languages that are served, and the chain of models between each two of them."""

from collections.abc import Sequence
from itertools import permutations

from dragoman.errors import DragomanError
from dragoman.languages import ARGOS_CODES, LanguageTag, closeness, closest, name_of, parse
from dragoman.translator import TextPipeline
from dragoman.translator.chain import Chain


class ServedLanguages:
    def __init__(self, models: Sequence[TextPipeline]) -> None:
        # Models may spell one language differently, as `fr` and `FRA`. The first spelling stands for all.
        spellings: dict[LanguageTag, str] = {}
        direct: dict[tuple[str, str], Chain] = {}
        for model in models:
            source, target = (spellings.setdefault(parse(code), code) for code in model.bundle.direction[:2])
            if (pair := (source, target)) in direct:
                rivals = f"{direct[pair].models[0].bundle.name} and {model.bundle.name}"
                raise DragomanError(f"{rivals} both translate {pair[0]} into {pair[1]}; serve only one of them")
            direct[pair] = Chain(*pair, (model,))
        self.codes, self.chains = list(spellings.values()), dict(direct)
        for source, target in permutations(self.codes, 2):
            ways = (code for code in self.codes if (source, code) in direct and (code, target) in direct)
            if (source, target) not in direct and (middle := next(ways, None)):
                steps = direct[source, middle].models + direct[middle, target].models
                self.chains[source, target] = Chain(source, target, steps)
        self._targets: dict[str, list[str]] = {code: [] for code in self.codes}
        for source, target in self.chains:
            self._targets[source].append(target)

    def targets(self, source: str) -> list[str]:
        return self._targets[source]

    def meanings(self, asked: str) -> list[str]:
        """The served languages that a client may mean by a code, the closest first: `fr-CA` may mean `fr`."""
        wanted = asked if asked.lower() in map(str.lower, self.codes) else ARGOS_CODES.get(asked.lower(), asked)
        fits = {code: fit for code in self.codes if (fit := closeness(code, wanted))}
        if not (fits := fits or dict.fromkeys(closest(self.codes, wanted), 1)):
            raise DragomanError(f"{asked} is not supported")
        return sorted(fits, key=lambda code: -fits[code])

    def chain(self, source: str, target: str) -> Chain:
        sources, targets = self.meanings(source), self.meanings(target)
        if sources[0] == targets[0]:
            return self.chains.get((sources[0], targets[0])) or Chain(sources[0], targets[0], ())
        for pair in ((start, end) for end in targets for start in sources):
            if pair in self.chains:
                return self.chains[pair]
        raise DragomanError(
            f"{display_name(targets[0])} ({targets[0]}) is not available as a target language "
            f"from {display_name(sources[0])} ({sources[0]})"
        )


def display_name(code: str) -> str:
    """With its script or region, so that two varieties of a language can be told apart."""
    from babel import Locale

    name, (_, script, region), english = name_of(code), parse(code), Locale("en")
    variety = ", ".join(filter(None, [english.scripts.get(script, script), english.territories.get(region, region)]))
    return f"{name} ({variety})" if variety and name != code else name
