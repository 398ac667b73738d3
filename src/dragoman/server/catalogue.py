"""The languages that are served, and the chain of models between each two of them."""

from collections.abc import Sequence
from itertools import permutations

from dragoman.errors import DragomanError
from dragoman.languages import ARGOS_CODES, closeness, name_of, parse
from dragoman.server.chain import Chain
from dragoman.translator import TextTranslator


class Catalogue:
    def __init__(self, models: Sequence[TextTranslator]) -> None:
        self.codes: list[str] = []
        direct: dict[tuple[str, str], Chain] = {}
        for model in models:
            pair = self._enrol(model.bundle.manifest.source_lang), self._enrol(model.bundle.manifest.target_lang)
            if pair in direct:
                rivals = f"{direct[pair].models[0].bundle.folder} and {model.bundle.folder}"
                raise DragomanError(f"{rivals} both translate {pair[0]} into {pair[1]}; serve only one of them")
            direct[pair] = Chain(*pair, (model,))
        self.chains = dict(direct)
        for first, second in permutations(direct.values(), 2):
            if first.target == second.source and first.source != second.target:
                pair = first.source, second.target
                self.chains.setdefault(pair, Chain(*pair, first.models + second.models))

    def targets(self, source: str) -> list[str]:
        return [target for start, target in self.chains if start == source]

    def meanings(self, asked: str) -> list[str]:
        """The served languages that a client may mean by a code, the closest first: `fr-CA` may mean `fr`."""
        wanted = asked if asked.lower() in map(str.lower, self.codes) else ARGOS_CODES.get(asked.lower(), asked)
        fits = {code: fit for code in self.codes if (fit := closeness(code, wanted))}
        if not fits:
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

    def _enrol(self, code: str) -> str:
        """Models may spell one language differently, as `fr` and `FRA`. The first spelling stands for all."""
        known = next((other for other in self.codes if parse(other) == parse(code)), None)
        if known is None:
            self.codes.append(code)
        return known or code


def display_name(code: str) -> str:
    """With its script or region, so that two varieties of a language can be told apart."""
    from babel import Locale

    name, (_, script, region), english = name_of(code), parse(code), Locale("en")
    variety = ", ".join(filter(None, [english.scripts.get(script, script), english.territories.get(region, region)]))
    return f"{name} ({variety})" if variety and name != code else name
