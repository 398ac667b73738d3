"""All the text of a document in several parts, gathered so that it is translated at once and written back."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any, Protocol, TypeVar

from lxml import etree

from dragoman.formats.limits import check_passage
from dragoman.formats.markup_unit import MarkupUnit
from dragoman.formats.options import Options
from dragoman.formats.pieces import text_of


class Item(Protocol):
    node: etree._Element
    unit: MarkupUnit[Any]

    def write(self) -> None: ...


AnyItem = TypeVar("AnyItem", bound=Item)


class Label:
    """Text with no markup: that of an element, or of one of its attributes."""

    def __init__(
        self, node: etree._Element, attribute: str | None = None, *, text: str = "", flowing: bool = False
    ) -> None:
        """A `text` is translated instead of what stands there now."""
        self.node, self._attribute = node, attribute
        self.unit = MarkupUnit[Any](text or (node.get(attribute) if attribute else node.text) or "", flowing=flowing)

    @property
    def translation(self) -> str:
        return text_of(self.unit.translation)

    def write(self) -> None:
        if self._attribute:
            self.node.set(self._attribute, self.translation)
        else:
            self.node.text = self.translation


class Contents:
    """The paragraphs and labels of a document, from all its parts."""

    def __init__(self) -> None:
        self._alike: dict[object, list[MarkupUnit[Any]]] = {}
        self._items: list[Item] = []

    def add(self, items: Iterable[AnyItem], options: Options) -> list[AnyItem]:
        """`options` names the part that holds the items."""
        added = list(items)
        for number, item in enumerate(added, 1):
            if len(item.unit.pieces) > 1:  # Office programs write a whole part on one line.
                check_passage(
                    item.unit, item.node.sourceline, replace(options, name=f"{options.name}, paragraph {number}")
                )
        self._items += added
        return added

    def add_attributes(self, nodes: Iterable[etree._Element], *names: str) -> list[Label]:
        labels = [Label(node, name) for node in nodes for name in names if node.get(name)]
        self._items += labels
        return labels

    def units(self) -> list[MarkupUnit[Any]]:
        """One for each distinct text, so that a cell, the chart that shows it and the lookup that seeks it agree."""
        self._alike.clear()
        for unit in (item.unit for item in self._items):
            self._alike.setdefault((tuple(unit.pieces), tuple(unit.core), unit.break_count), []).append(unit)
        return [first for first, *_ in self._alike.values()]

    def share_targets(self) -> None:
        """Gives the target of each of `units` to the others that have its text. It comes before `write`."""
        for first, *rest in self._alike.values():
            for unit in rest:
                unit.target, unit.sentences = first.target, first.sentences

    def untranslated(self) -> set[etree._Element]:
        """The elements whose words have been given no target."""
        return {item.node for item in self._items if item.unit.target is None and item.unit.has_letters}

    def write(self) -> None:
        for item in self._items:
            if item.unit.changed:
                item.write()


def describe(texts: Iterable[str]) -> str:
    """How many texts there are, with the first few, for a warning."""
    distinct = list(dict.fromkeys(" ".join(text.split()) for text in texts))
    examples = ", ".join(f'"{text[:40]}{"…" * (len(text) > 40)}"' for text in distinct[:3])
    return f"{len(distinct):,} text{'s' * (len(distinct) > 1)} ({examples}{', …' * (len(distinct) > 3)})"
