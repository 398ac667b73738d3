"""All the text of a document in several parts, gathered so that it is translated at once and written back."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any, Protocol, TypeVar

from lxml import etree

from dragoman.documents.job import Job
from dragoman.documents.limits import check_passage
from dragoman.documents.unit import Unit, text_of


class Item(Protocol):
    node: etree._Element
    unit: Unit[Any]

    def write(self) -> None: ...


AnyItem = TypeVar("AnyItem", bound=Item)


class Label:
    """Text with no markup: that of an element, or of one of its attributes."""

    def __init__(self, node: etree._Element, attribute: str | None = None, *, flowing: bool = False) -> None:
        self.node, self._attribute = node, attribute
        self.unit = Unit[Any]((node.get(attribute) if attribute else node.text) or "", flowing=flowing)

    def write(self) -> None:
        if self._attribute:
            self.node.set(self._attribute, text_of(self.unit.target))
        else:
            self.node.text = text_of(self.unit.target)


class Contents:
    def __init__(self, job: Job) -> None:
        self._job = job
        self._items: list[Item] = []

    def add(self, items: Iterable[AnyItem], job: Job) -> list[AnyItem]:
        """`job` names the part that holds the items."""
        added = list(items)
        for number, item in enumerate(added, 1):
            if len(item.unit.source) > 1:  # Office programs write a whole part on one line.
                check_passage(item.unit, item.node.sourceline, replace(job, name=f"{job.name}, paragraph {number}"))
        self._items += added
        return added

    def add_attributes(self, nodes: Iterable[etree._Element], *names: str) -> list[Label]:
        labels = [Label(node, name) for node in nodes for name in names if node.get(name)]
        self._items += labels
        return labels

    def translate(self, others: Iterable[Unit[Any]] = ()) -> None:
        """Equal text is translated once, so that a cell, the chart that shows it and the lookup that seeks it agree."""
        alike: dict[object, list[Unit[Any]]] = {}
        for unit in (item.unit for item in self._items):
            alike.setdefault((tuple(unit.source), tuple(unit.core()), unit.break_count), []).append(unit)
        self._job.translate([*others, *(first for first, *_ in alike.values())])
        for first, *rest in alike.values():
            for unit in rest:
                unit.target, unit.sentences = first.target if first.changed else unit.target, first.sentences

    def write(self) -> None:
        for item in self._items:
            if item.unit.changed:
                item.write()


def describe(texts: Iterable[str]) -> str:
    """How many texts there are, with the first few, for a warning."""
    distinct = list(dict.fromkeys(" ".join(text.split()) for text in texts))
    examples = ", ".join(f'"{text[:40]}{"…" * (len(text) > 40)}"' for text in distinct[:3])
    return f"{len(distinct):,} text{'s' * (len(distinct) > 1)} ({examples}{', …' * (len(distinct) > 3)})"
