"""The models that lead from one language to another: one, two with a language between them, or none at all."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Self

from dragoman.languages import name_of
from dragoman.server.queued_engine import QueuedEngine, Ticket
from dragoman.text.glossary import Glossary
from dragoman.text.markup import Passage
from dragoman.translator import Order, TextTranslator, Translation
from dragoman.translator.origins import Origin, chain_origins

Result = tuple[Translation, list[Origin]]


@dataclass(frozen=True)
class Chain:
    source: str
    target: str
    models: tuple[TextTranslator, ...]

    @property
    def notes(self) -> list[str]:
        """What its user should be told about every translation."""
        between = (name_of(model.bundle.manifest.source_lang) for model in self.models[1:])
        return [f"no model is direct; translated by way of {language}" for language in between]

    def queued(self, ticket: Ticket) -> Self:
        return replace(self, models=tuple(model.on_engine(QueuedEngine(model.engine, ticket)) for model in self.models))

    def translate(self, orders: Sequence[Order], n_best: int) -> list[Result]:
        if not self.models:
            return [(Translation(order.text), []) for order in orders]
        if len(self.models) == 1:
            return self.models[0].translate_orders(orders, n_best)
        halfway = self.models[0].translate_orders(orders)
        onward = [
            Order(middle.text, _settled(order.glossary, [order.text]), order.align)
            for order, (middle, _) in zip(orders, halfway, strict=True)
        ]
        results = []
        for (middle, first), (final, second) in zip(
            halfway, self.models[1].translate_orders(onward, n_best), strict=True
        ):
            final.warnings = self.notes + middle.warnings + final.warnings
            results.append((final, chain_origins(first, second)))
        return results

    def translate_passages(
        self, passages: Sequence[Passage], glossary: Glossary | None, warn: Callable[[str], None]
    ) -> list[Passage]:
        texts = ("".join(piece for piece in passage if isinstance(piece, str)) for passage in passages)
        done = list(passages)
        for step, model in enumerate(self.models):
            done = model.translate_passages(done, warn=warn, glossary=_settled(glossary, texts) if step else glossary)
        return done


def _settled(glossary: Glossary | None, texts: Iterable[str]) -> Glossary | None:
    """The first model has put in the terms' final translations, so the second must leave those as they are."""
    return glossary and Glossary((term.fill, "") for text in texts for term in glossary.find(text))
