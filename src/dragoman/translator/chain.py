"""The models that lead from one language to another: one, two with a language between them, or none at all."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Self

from dragoman.engines.base import Engine
from dragoman.languages import name_of
from dragoman.text.glossary import Glossary
from dragoman.text.markup import Passage
from dragoman.text.spans import Span
from dragoman.translator import Order, Result, TextPipeline, Translation, assignment_of
from dragoman.translator.rendition import Assignment
from dragoman.translator.results import Step, to_passages, to_results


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
            return [(Translation(order.text), [[]]) for order in orders]
        return to_results(orders, self._run(list(map(assignment_of, orders)), n_best, beam, explain))

    def translate_passages(
        self,
        passages: Sequence[Passage],
        beam: int | None = None,
        warn: Callable[[str], None] | None = None,
        glossary: Glossary | None = None,
        assess: bool = False,
    ) -> list[Passage]:
        if not self.models:
            return list(passages)
        return to_passages(self._run([Assignment(passage, glossary) for passage in passages], 1, beam), warn, assess)

    def _run(self, assignments: list[Assignment], n_best: int, beam: int | None, explain: bool = False) -> list[Step]:
        """The first of two models puts in the final translations of terms, and the second leaves those as they are."""
        *earlier, last = self.models
        steps = []
        for model in earlier:
            steps.append(model.run(assignments, 1, beam, explain))
            is_final = bool(model.memory) and not model.memory.steers
            assignments = [
                Assignment(
                    done.outputs[0].passage,
                    own.glossary and _settled(own.glossary.find(done.draft.text, model.bundle.direction[:2])),
                    own.align,
                    done.remembered() if is_final else (),
                )
                for own, done in zip(assignments, steps[-1].renditions, strict=True)
            ]
        return [*steps, last.run(assignments, n_best, beam, explain)]


def _settled(terms: Sequence[Span]) -> Glossary:
    return Glossary((form, "") for term in terms for form in (term.fill, *term.variants))
