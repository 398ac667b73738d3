"""The models that lead from one language to another: one, two with a language between them, or none at all."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Self

from dragoman.engines.base import Engine
from dragoman.languages import name_of
from dragoman.text.glossary import Glossary
from dragoman.text.markup import Passage
from dragoman.translator import Order, Result, TextPipeline, Translation
from dragoman.translator.origins import chain_origins


@dataclass(frozen=True)
class Chain:
    source: str
    target: str
    models: tuple[TextPipeline, ...]

    @property
    def notes(self) -> list[str]:
        """What its user should be told about every translation."""
        between = (name_of(model.bundle.direction.source) for model in self.models[1:])
        return [f"no model is direct; translated by way of {language}" for language in between]

    def on_engines(self, wrap: Callable[[Engine], Engine]) -> Self:
        return replace(self, models=tuple(model.on_engine(wrap(model.engine)) for model in self.models))

    def translate_orders(
        self, orders: Sequence[Order], n_best: int = 1, beam: int | None = None, explain: bool = False
    ) -> list[Result]:
        if not self.models:
            return [(Translation(order.text), []) for order in orders]
        if len(self.models) == 1:
            return self.models[0].translate_orders(orders, n_best, beam, explain)
        halfway = self.models[0].translate_orders(orders, 1, beam, explain)
        onward = [
            Order(middle.text, _settled(order.glossary, [order.text]), order.align)
            for order, (middle, _) in zip(orders, halfway, strict=True)
        ]
        results = []
        for (middle, first), (final, second) in zip(
            halfway, self.models[1].translate_orders(onward, n_best, beam, explain), strict=True
        ):
            final.warnings = middle.warnings + final.warnings
            final.repairs = middle.repairs + final.repairs
            final.explanation = middle.explanation + final.explanation
            results.append((final, chain_origins(first, second)))
        return results

    def translate_passages(
        self,
        passages: Sequence[Passage],
        beam: int | None = None,
        warn: Callable[[str], None] | None = None,
        glossary: Glossary | None = None,
    ) -> list[Passage]:
        texts = ("".join(piece for piece in passage if isinstance(piece, str)) for passage in passages)
        done = list(passages)
        for step, model in enumerate(self.models):
            done = model.translate_passages(done, beam, warn, _settled(glossary, texts) if step else glossary)
        return done


def _settled(glossary: Glossary | None, texts: Iterable[str]) -> Glossary | None:
    """The first model has put in the terms' final translations, so the second must leave those as they are."""
    return glossary and Glossary((term.fill, "") for text in texts for term in glossary.find(text))
